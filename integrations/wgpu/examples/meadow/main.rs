//! The grass demo's game, drawn with wgpu: `cargo run --release --example meadow`.

mod offscreen;
mod window;

use game::Game;
use meadow::land::Land;
use support::cli::{self, Result, RunFlags};
use sward::{Assets, DrawList, Vec2};
use sward_examples::{game, meadow, support};
use sward_wgpu::v31::{Renderer, View, wgpu};

const SIZE: [u32; 2] = [1280, 720];
const ZOOM: f32 = 3.0;
const USAGE: &str = "\
A meadow to walk in with the arrows or WASD, cut with Space and burn with F.

  --tufts N          how many tufts, up to 50,000,000 (100,000)
  --seed S           which meadow (1)
  --ticks T          follow a scripted tour for T ticks, then exit
  --headless         run the tour with no window (600 ticks, unless --ticks)
  --screenshot FILE  write a PNG of the last frame
  --json             print the totals as one last line";

/// All that it takes to draw with wgpu.
struct Screen {
    device: wgpu::Device,
    queue: wgpu::Queue,
    renderer: Renderer,
    list: DrawList,
    view: View,
}

impl Screen {
    fn new(device: wgpu::Device, queue: wgpu::Queue) -> Self {
        let renderer = Renderer::new(&device, &queue);
        Self { device, queue, renderer, list: DrawList::new(), view: View::new() }
    }

    fn draw(&mut self, game: &Game, alpha: f32, zoom: f32, target: &wgpu::Texture) -> Result {
        let shown =
            game.view(Vec2::new(target.width() as f32, target.height() as f32), zoom, alpha);
        game.draw(&mut self.list, shown, alpha);
        let camera = sward_wgpu::orthographic(shown);
        self.renderer.prepare(&mut self.view, &mut self.list, camera, target.format())?;
        offscreen::run_pass(
            (&self.device, &self.queue),
            target,
            None,
            wgpu::Color::BLACK,
            |pass| self.view.render(pass, |_, ()| {}),
        );
        Ok(())
    }

    /// Writes the screenshot and the totals, if they were asked for.
    fn finish(&mut self, game: &Game, flags: &RunFlags) -> Result {
        let target = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: SIZE[0], height: SIZE[1], depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        self.draw(game, 1.0, ZOOM, &target)?;
        flags.write_screenshot(|| offscreen::read((&self.device, &self.queue), &target))?;
        if flags.json {
            println!("{{\"hash\":\"{:016x}\"}}", game.hash());
        }
        Ok(())
    }
}

fn run() -> Result {
    let mut tufts = 100_000;
    let flags = RunFlags::parse(USAGE, |flag, parser| {
        if flag == "tufts" {
            tufts = cli::number(parser, "--tufts", 0..=50_000_000)?;
        }
        Ok(flag == "tufts")
    })?;
    let mut game = Game::new(Land { seed: flags.seed, tufts }, Assets::new(game::art::embedded()))?;
    if !flags.headless {
        return window::play(game, flags);
    }
    let (_, device, queue) = offscreen::open(&offscreen::instance(), None)?;
    for _ in 0..flags.ticks.unwrap_or(600) {
        game.tick(game.tour_input());
    }
    Screen::new(device, queue).finish(&game, &flags)
}

fn main() {
    cli::or_exit(run());
}
