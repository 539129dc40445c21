use super::{Renderer, Target, View, offscreen, wgpu};
use crate::reference::{BACKGROUND, shown};
use crate::support::picture::Picture;
use sward::{Bounds, DrawList};
use sward_wgpu::{RenderError, orthographic};

pub const PLAIN: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub renderer: Renderer,
    pub view: View,
}

impl Gpu {
    pub fn new() -> Self {
        // Some drivers crash when two threads load them at once.
        static OPENING: std::sync::Mutex<()> = std::sync::Mutex::new(());
        static INSTANCE: std::sync::LazyLock<wgpu::Instance> = std::sync::LazyLock::new(offscreen::instance);
        let _turn = OPENING.lock();
        let (_, device, queue) = offscreen::open(&INSTANCE, None).unwrap();
        let renderer = Renderer::new(&device, &queue);
        Self { device, queue, renderer, view: View::new() }
    }

    pub fn prepare(&mut self, list: &mut DrawList, target: impl Into<Target>) -> Result<(), RenderError> {
        self.renderer.prepare(&mut self.view, list, orthographic(shown()), target)
    }

    /// What `draw` draws on the usual background.
    pub fn picture(&self, draw: impl FnOnce(&mut wgpu::RenderPass)) -> Picture {
        let [r, g, b, a] = BACKGROUND.map(|value| f64::from(value) / 255.0);
        self.read(&self.drawn(PLAIN, 1, wgpu::Color { r, g, b, a }, draw))
    }

    pub fn drawn(
        &self,
        format: wgpu::TextureFormat,
        samples: u32,
        clear: wgpu::Color,
        draw: impl FnOnce(&mut wgpu::RenderPass),
    ) -> wgpu::Texture {
        let target = super::target(&self.device, format, samples);
        let resolved = (samples > 1).then(|| super::target(&self.device, format, 1));
        offscreen::run_pass((&self.device, &self.queue), &target, resolved.as_ref(), clear, draw);
        resolved.unwrap_or(target)
    }

    pub fn read(&self, texture: &wgpu::Texture) -> Picture {
        offscreen::read((&self.device, &self.queue), texture)
    }

    pub fn render(&self, pass: &mut wgpu::RenderPass) {
        self.view.render(pass, |_, ()| {});
    }

    pub fn draw(&mut self, list: &mut DrawList) -> Picture {
        self.draw_in(list, shown())
    }

    pub fn draw_in(&mut self, list: &mut DrawList, shown: Bounds) -> Picture {
        self.renderer.prepare(&mut self.view, list, orthographic(shown), PLAIN).unwrap();
        self.picture(|pass| self.render(pass))
    }
}
