//! The window and the keys.

use crate::game::{Game, Tally, hero::Input};
use crate::support::cli::{self, Result, RunFlags};
use crate::{SIZE, Screen, ZOOM, offscreen, wgpu};
use std::{collections::HashSet, sync::Arc, time::Instant};
use sward::{Clock, Vec2};
use winit::application::ApplicationHandler;
use winit::event::{KeyEvent, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::keyboard::{KeyCode, PhysicalKey};
use winit::window::{Window, WindowId};

struct App {
    game: Game,
    flags: RunFlags,
    clock: Clock,
    last_frame: Instant,
    held: HashSet<KeyCode>,
    /// The keys that have been down at any time since the last tick, so that no tap is missed.
    pressed: HashSet<KeyCode>,
    open: Option<Open>,
}

struct Open {
    window: Arc<Window>,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    screen: Screen,
}

pub fn play(game: Game, flags: RunFlags) -> Result {
    let events = EventLoop::new().map_err(|_| "there is no display; try --headless")?;
    let (clock, last_frame) = (Clock::new(60.0), Instant::now());
    let (held, pressed, open) = Default::default();
    let mut app = App { game, flags, clock, last_frame, held, pressed, open };
    events.run_app(&mut app)?;
    app.open.map_or(Ok(()), |mut open| open.screen.finish(&app.game, &app.flags))
}

impl Open {
    fn new(events: &ActiveEventLoop) -> Result<Self> {
        let size = winit::dpi::LogicalSize::new(SIZE[0], SIZE[1]);
        let attributes =
            Window::default_attributes().with_title("sward: meadow").with_inner_size(size);
        let window = Arc::new(events.create_window(attributes)?);
        let instance = offscreen::instance();
        let surface = instance.create_surface(window.clone())?;
        let (adapter, device, queue) = offscreen::open(&instance, Some(&surface))?;
        let mut config = surface
            .get_default_config(&adapter, 1, 1)
            .ok_or("the GPU cannot draw to this window")?;
        // The art was made to blend on its own numbers.
        let formats = surface.get_capabilities(&adapter).formats;
        if formats.contains(&config.format.remove_srgb_suffix()) {
            config.format = config.format.remove_srgb_suffix();
        }
        surface.configure(&device, &config);
        Ok(Self { window, surface, config, screen: Screen::new(device, queue) })
    }

    fn draw(&mut self, game: &Game, alpha: f32) -> Result {
        use wgpu::CurrentSurfaceTexture::{Outdated, Suboptimal, Success};
        let size = self.window.inner_size();
        let size = (size.width.max(1), size.height.max(1));
        if size != (self.config.width, self.config.height) {
            (self.config.width, self.config.height) = size;
            self.surface.configure(&self.screen.device, &self.config);
        }
        match self.surface.get_current_texture() {
            Success(frame) | Suboptimal(frame) => {
                let zoom = (ZOOM * self.window.scale_factor() as f32).round();
                self.screen.draw(game, alpha, zoom, &frame.texture)?;
                self.screen.queue.present(frame);
            }
            Outdated => self.surface.configure(&self.screen.device, &self.config),
            _ => {}
        }
        self.window.request_redraw();
        Ok(())
    }
}

impl App {
    fn input(&mut self) -> Input {
        use KeyCode::*;
        let pressed = std::mem::replace(&mut self.pressed, self.held.clone());
        let any = |keys: [KeyCode; 2]| f32::from(keys.iter().any(|key| pressed.contains(key)));
        let x = any([ArrowRight, KeyD]) - any([ArrowLeft, KeyA]);
        let y = any([ArrowDown, KeyS]) - any([ArrowUp, KeyW]);
        let (swing, cast) = (pressed.contains(&Space), pressed.contains(&KeyF));
        Input { walk: Vec2::new(x, y).normalize_or_zero(), aim: None, swing, cast }
    }

    fn catch_up(&mut self, events: &ActiveEventLoop) {
        let seconds = std::mem::replace(&mut self.last_frame, Instant::now()).elapsed();
        for _ in 0..self.clock.advance(seconds.as_secs_f32()) {
            let input = match self.flags.ticks {
                Some(last) if self.game.get::<Tally>().ticks >= last => return events.exit(),
                Some(_) => self.game.tour_input(),
                None => self.input(),
            };
            self.game.tick(input);
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.open = Some(cli::or_exit(Open::new(events)));
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match event {
            WindowEvent::CloseRequested => events.exit(),
            WindowEvent::KeyboardInput {
                event: KeyEvent { physical_key: PhysicalKey::Code(key), state, .. },
                ..
            } => {
                if key == KeyCode::Escape {
                    events.exit();
                } else if state.is_pressed() {
                    self.held.insert(key);
                    self.pressed.insert(key);
                } else {
                    self.held.remove(&key);
                }
            }
            WindowEvent::RedrawRequested => {
                self.catch_up(events);
                if let Some(open) = &mut self.open {
                    cli::or_exit(open.draw(&self.game, self.clock.alpha()));
                }
            }
            _ => {}
        }
    }
}
