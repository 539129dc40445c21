//! The demo in a window.

use crate::game::hero::{Hero, Input};
use crate::game::{Game, art::Level, rewind::Rewind};
use crate::hud::{Costs, Hud, smooth};
use crate::sound::Sounds;
use crate::support::{TickTimes, cli::Result, now, window};
use crate::{Flags, ZOOM};
use macroquad::prelude::*;
use sward::prelude::*;

const ZOOMS: [f32; 8] = [0.33, 0.5, 1.0, 1.5, 2.0, ZOOM, 4.0, 6.0];

struct Session {
    game: Game,
    flags: Flags,
    clock: Clock,
    rewind: Rewind,
    sounds: Sounds,
    painter: Painter,
    list: DrawList,
    hud: Hud,
    costs: Costs,
    times: TickTimes,
    /// Attacks wait here for a tick, since a quick tap can fall between two.
    input: Input,
    ticks_left: Option<u64>,
    zoom: usize,
    shows_cells: bool,
    shows_hud: bool,
    /// Whether the other level is on its way.
    is_loading: bool,
    notice: String,
    notice_until: f64,
}

pub async fn play(mut game: Game, flags: Flags) -> Result {
    let mut session = Session {
        sounds: Sounds::new(&mut game.assets)?,
        ticks_left: flags.run.ticks,
        game,
        flags,
        clock: Clock::default(),
        rewind: Rewind::default(),
        painter: Painter::new(),
        list: DrawList::new(),
        hud: Hud::new(),
        costs: Costs::default(),
        times: TickTimes::default(),
        input: Input::default(),
        zoom: 5,
        shows_cells: false,
        shows_hud: true,
        is_loading: false,
        notice: String::new(),
        notice_until: 0.0,
    };
    crate::report("ready");
    loop {
        session.obey_keys();
        session.go_on_loading();
        session.advance();
        session.draw()?;
        session.game.assets.drain();
        if session.ticks_left == Some(0) || window::wants_to_quit() {
            session.flags.run.write_screenshot(window::screenshot)?;
            crate::finish(&mut session.game, &session.flags, &session.times)?;
            // A page has nowhere to exit to, so the player takes over.
            if !cfg!(target_family = "wasm") {
                return Ok(());
            }
            session.ticks_left = None;
        }
        next_frame().await;
    }
}

impl Session {
    fn obey_keys(&mut self) {
        let wheel = mouse_wheel().1;
        let closer = usize::from(
            wheel > 0.0 || is_key_pressed(KeyCode::X) || is_key_pressed(KeyCode::Equal),
        );
        let farther = usize::from(
            wheel < 0.0 || is_key_pressed(KeyCode::Z) || is_key_pressed(KeyCode::Minus),
        );
        if closer != farther {
            self.zoom = (self.zoom + closer).saturating_sub(farther).min(ZOOMS.len() - 1);
            self.announce(format!("zoom {}", ZOOMS[self.zoom]));
        }
        for key in get_keys_pressed() {
            match self.obey(key) {
                Ok(None) => {}
                Ok(Some(notice)) => self.announce(notice),
                Err(error) => self.announce(error.to_string()),
            }
        }
        #[cfg(feature = "hot-reload")]
        for report in self.game.assets.reload() {
            self.game.dress();
            self.rewind.forget();
            self.announce(
                report.map_or_else(|error| error.to_string(), |name| format!("reloaded {name}")),
            );
        }
    }

    fn obey(&mut self, key: KeyCode) -> Result<Option<String>> {
        fn flip(flag: &mut bool) -> bool {
            *flag = !*flag;
            *flag
        }
        let either = |on: bool, yes: &str, no: &str| if on { yes } else { no }.to_owned();
        let file = self
            .flags
            .save
            .as_deref()
            .or(self.flags.load.as_deref())
            .unwrap_or("grass.save".as_ref());
        let notice = match key {
            KeyCode::P => {
                self.clock.set_paused(!self.clock.is_paused());
                either(self.clock.is_paused(), "paused", "playing")
            }
            KeyCode::T => {
                self.clock.set_scale(if self.clock.scale() < 1.0 { 1.0 } else { 0.2 });
                either(self.clock.scale() < 1.0, "slow motion", "full speed")
            }
            KeyCode::O => {
                self.game.set_per_object(!self.game.is_per_object());
                either(
                    self.game.is_per_object(),
                    "each tuft updates itself",
                    "the field updates in bulk",
                )
            }
            KeyCode::I => {
                self.painter.set_instancing(!self.painter.is_instancing());
                either(self.painter.is_instancing(), "drawing instances", "drawing quads")
            }
            KeyCode::G => either(flip(&mut self.shows_cells), "cells shown", "cells hidden"),
            KeyCode::H => either(flip(&mut self.shows_hud), "display shown", "display hidden"),
            KeyCode::M => either(flip(&mut self.sounds.muted), "sound off", "sound on"),
            KeyCode::L => {
                self.is_loading = true;
                format!("loading the {}", self.game.get::<Level>().other().name())
            }
            KeyCode::K => self.game.save(file).map(|()| format!("saved {}", file.display()))?,
            KeyCode::J => self.game.load(file).map(|()| format!("loaded {}", file.display()))?,
            KeyCode::R => "rewinding".to_owned(),
            _ => return Ok(None),
        };
        if matches!(key, KeyCode::O | KeyCode::J) {
            self.rewind.forget();
        }
        Ok(Some(notice))
    }

    /// The game plays on meanwhile.
    fn go_on_loading(&mut self) {
        let notice = match self.is_loading.then(|| self.game.try_next_level()) {
            None | Some(Ok(false)) => return,
            Some(Ok(true)) => format!("the {}", self.game.get::<Level>().name()),
            Some(Err(error)) => error.to_string(),
        };
        self.is_loading = false;
        self.rewind.forget();
        self.announce(notice);
    }

    fn announce(&mut self, notice: String) {
        crate::report(&notice);
        self.notice = notice;
        self.notice_until = now() + 3.0;
    }

    fn view(&self) -> Bounds {
        self.game.view(window::size(), ZOOMS[self.zoom], self.alpha())
    }

    fn alpha(&self) -> f32 {
        if self.ticks_left == Some(0) || is_key_down(KeyCode::R) { 1.0 } else { self.clock.alpha() }
    }

    fn read_input(&mut self) {
        let key = |key| is_key_down(key) || is_key_pressed(key);
        let [left, right] = [MouseButton::Left, MouseButton::Right]
            .map(|button| is_mouse_button_down(button) || is_mouse_button_pressed(button));
        self.input.walk = window::steering();
        self.input.swing |= left || key(KeyCode::Space);
        self.input.cast |= right || key(KeyCode::F);
        if left || right {
            self.input.aim = Some(window::mouse(self.view()) - self.game.get::<Hero>().position);
        }
    }

    fn advance(&mut self) {
        let ticks = self.clock.advance(get_frame_time());
        if is_key_down(KeyCode::R) && self.ticks_left.is_none() {
            return self.rewind.back(&mut self.game, 2 * ticks);
        }
        if !self.clock.is_paused() {
            self.read_input();
        }
        for _ in 0..self.ticks_left.unwrap_or(u64::MAX).min(ticks.into()) {
            let pressed = std::mem::replace(
                &mut self.input,
                Input { walk: window::steering(), ..Input::default() },
            );
            let input = if self.ticks_left.is_some() { self.game.tour_input() } else { pressed };
            self.ticks_left = self.ticks_left.map(|left| left - 1);
            self.rewind.record(&self.game, input);
            self.times.time(|| self.costs.tick(&mut self.game, input));
            self.sounds.hear(self.game.get(), self.game.get::<Hero>().position);
        }
    }

    fn draw(&mut self) -> Result {
        let view = self.view();
        let alpha = self.alpha();
        self.costs.draw(&self.game, &mut self.list, view, alpha);
        let start = now();
        window::paint(&mut self.painter, &mut self.list, view)?;
        smooth(self.costs.paint.get_or_insert(0.0), now() - start);
        if self.shows_cells {
            self.hud.fill_overlay(&self.game, view, ZOOMS[self.zoom]);
            window::paint(&mut self.painter, &mut self.hud.list, view)?;
        }
        if self.shows_hud {
            let notice = if now() < self.notice_until { &self.notice } else { "" };
            let view = self.hud.fill(&self.game, &self.costs, window::size(), notice);
            window::paint(&mut self.painter, &mut self.hud.list, view)?;
        }
        if self.is_loading {
            let view = self.hud.fill_progress(self.game.assets.progress(), window::size());
            window::paint(&mut self.painter, &mut self.hud.list, view)?;
        }
        Ok(())
    }
}
