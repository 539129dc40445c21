//! The demo in a window.

use crate::game::hero::{Hero, Input};
use crate::game::{Game, art::Level, rewind::Rewind};
use crate::hud::{self, BUTTONS, Costs, KEYS};
use crate::sound::Sounds;
use crate::support::times::{TickTimes, now};
use crate::support::{
    cli::Result, controls::Controls, font::Font, hud::Panels, window, zoom::Zoom,
};
use crate::{Flags, ZOOM, saves};
use macroquad::prelude::*;
use sward::prelude::*;

const ZOOMS: &[f32] = &[0.08, 0.125, 0.2, 0.33, 0.5, 1.0, 1.5, 2.0, ZOOM, 4.0, 6.0];
/// The most by which the zoom changes in a second, as a factor.
const ZOOM_SPEED: f32 = 12.0;
/// How many times as fast as it was played.
const REWIND_SPEED: u32 = 2;

struct Session {
    game: Game,
    flags: Flags,
    controls: Controls,
    clock: Clock,
    /// It runs while the game is paused.
    rewind_clock: Clock,
    rewind: Rewind,
    sounds: Sounds,
    painter: Painter,
    list: DrawList,
    font: Font,
    hud: DrawList,
    overlay: DrawList,
    costs: Costs,
    times: TickTimes,
    /// Attacks wait here for a tick, since a quick tap can fall between two.
    input: Input,
    ticks_left: Option<u64>,
    zoom: Zoom,
    /// It glides towards `zoom`, so that the tufts that come into view are spread over many frames.
    shown_zoom: f32,
    shows_cells: bool,
    shows_hud: bool,
    /// Whether the other level is on its way.
    is_loading: bool,
    /// The signs that last showed, so that each is reported once.
    signs: Vec<&'static str>,
    notice: String,
    notice_until: f64,
}

pub async fn play(mut game: Game, flags: Flags) -> Result {
    let zoom = Zoom::new(ZOOMS, if window::size().min_element() < 440.0 { 2.0 } else { ZOOM });
    let mut session = Session {
        sounds: Sounds::new(&mut game.assets)?,
        ticks_left: flags.run.ticks,
        game,
        flags,
        controls: Controls::new(BUTTONS),
        clock: Clock::default(),
        rewind_clock: Clock::default(),
        rewind: Rewind::default(),
        painter: Painter::new(),
        list: DrawList::new(),
        font: Font::new(),
        hud: DrawList::new(),
        overlay: DrawList::new(),
        costs: Costs::default(),
        times: TickTimes::default(),
        input: Input::default(),
        zoom,
        shown_zoom: zoom.get(),
        shows_cells: false,
        shows_hud: true,
        is_loading: false,
        signs: Vec::new(),
        notice: String::new(),
        notice_until: 0.0,
    };
    crate::report("ready");
    loop {
        session.controls.poll();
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
        if self.zoom.change(self.controls.zoom_steps(), self.controls.notches()) {
            self.announce(format!("zoom {}", (self.zoom.get() * 100.0).round() / 100.0));
        }
        saves::news().into_iter().for_each(|news| self.announce(news.into()));
        if let Some(outcome) = saves::finish_load(&mut self.game) {
            self.rewind.forget();
            self.announce(outcome.unwrap_or_else(|error| error.to_string()));
        }
        for key in self.controls.presses().to_vec() {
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
        let notice = match key {
            KeyCode::P => {
                self.clock.set_paused(!self.clock.is_paused());
                either(self.clock.is_paused(), "paused", "playing")
            }
            KeyCode::T => {
                self.clock.set_scale(if self.clock.scale() < 1.0 { 1.0 } else { 0.2 });
                either(self.clock.scale() < 1.0, "slow motion", "full speed")
            }
            KeyCode::O if self.game.is_endless() => crate::NO_OBJECTS.into(),
            KeyCode::O => {
                self.game.set_per_object(!self.game.is_per_object());
                self.costs = Costs::default();
                either(
                    self.game.is_per_object(),
                    "each tuft updates itself",
                    "the field updates in bulk",
                )
            }
            KeyCode::I => {
                self.painter.set_instancing(!self.painter.is_instancing());
                self.costs.paint = Default::default();
                either(self.painter.is_instancing(), "instancing on", "instancing off")
            }
            KeyCode::G => either(flip(&mut self.shows_cells), "cells shown", "cells hidden"),
            KeyCode::H => either(flip(&mut self.shows_hud), "display shown", "display hidden"),
            KeyCode::M => either(flip(&mut self.sounds.muted), "sound off", "sound on"),
            KeyCode::L => {
                self.is_loading = true;
                format!("loading the {}", self.game.get::<Level>().other().name())
            }
            KeyCode::K => saves::save(&mut self.game, &self.flags)?,
            KeyCode::J => saves::load(&mut self.game, &self.flags)?,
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
        self.game.view(window::size(), self.shown_zoom, self.alpha())
    }

    fn alpha(&self) -> f32 {
        if self.ticks_left == Some(0) || self.is_rewinding() { 1.0 } else { self.clock.alpha() }
    }

    fn is_rewinding(&self) -> bool {
        self.controls.is_down(KeyCode::R) && self.ticks_left.is_none()
    }

    fn read_input(&mut self) {
        let key = |key| self.controls.is_down(key);
        let [left, right] = [MouseButton::Left, MouseButton::Right]
            .map(|button| self.controls.is_mouse_down(button));
        self.input.walk = self.controls.steering();
        self.input.swing |= left || key(KeyCode::Space);
        self.input.cast |= right || key(KeyCode::F);
        if left || right {
            self.input.aim = Some(window::mouse(self.view()) - self.game.get::<Hero>().position);
        }
    }

    fn advance(&mut self) {
        if self.is_rewinding() {
            self.rewind_clock.set_scale(self.clock.scale());
            let ticks = self.rewind_clock.advance(get_frame_time());
            return self.rewind.back(&mut self.game, REWIND_SPEED * ticks);
        }
        let ticks = self.clock.advance(get_frame_time());
        if !self.clock.is_paused() {
            self.read_input();
        }
        for _ in 0..self.ticks_left.unwrap_or(u64::MAX).min(ticks.into()) {
            let pressed = std::mem::replace(
                &mut self.input,
                Input { walk: self.controls.steering(), ..Input::default() },
            );
            let input = if self.ticks_left.is_some() { self.game.tour_input() } else { pressed };
            self.ticks_left = self.ticks_left.map(|left| left - 1);
            self.rewind.record(&self.game, input);
            self.times.time(|| self.costs.tick(&mut self.game, input));
            self.sounds.hear(self.game.get(), self.game.get::<Hero>().position);
        }
    }

    fn draw(&mut self) -> Result {
        let most = ZOOM_SPEED.powf(get_frame_time());
        self.shown_zoom = self.zoom.get().clamp(self.shown_zoom / most, self.shown_zoom * most);
        let view = self.view();
        let alpha = self.alpha();
        self.costs.draw(&self.game, &mut self.list, view, alpha);
        self.costs.paint.time(|| window::paint(&mut self.painter, &mut self.list, view))?;
        if self.shows_cells {
            hud::fill_overlay(&self.font, &mut self.overlay, &self.game, view, self.shown_zoom);
            window::paint(&mut self.painter, &mut self.overlay, view)?;
        }
        self.fill_hud();
        window::paint(&mut self.painter, &mut self.hud, self.controls.screen())
    }

    /// Whatever is not as it started has a sign, for as long as that lasts.
    fn update_signs(&mut self) {
        let signs = [
            (self.clock.is_paused(), "paused"),
            (self.clock.scale() < 1.0, "slow motion"),
            (self.is_rewinding() && !self.rewind.is_empty(), "rewinding"),
            (self.is_rewinding() && self.rewind.is_empty(), "nothing to rewind"),
            (self.sounds.muted, "sound off"),
            (!self.painter.is_instancing(), "instancing off"),
            (!self.shows_hud && self.game.is_per_object(), "per-object"),
            (!self.shows_hud, "[H] show"),
        ];
        let shown = signs.into_iter().filter(|sign| sign.0).map(|sign| sign.1);
        if !shown.clone().eq(self.signs.iter().copied()) {
            self.signs = shown.collect();
            crate::report(&format!("signs: {}", self.signs.join(", ")));
        }
    }

    fn fill_hud(&mut self) {
        self.update_signs();
        let panels = &mut Panels::begin(&self.font, &mut self.hud, self.controls.screen());
        // A finger has no key to bring them back with.
        if self.shows_hud || self.controls.is_touch() {
            self.controls.draw(panels, KEYS);
            hud::add_figures(panels, &self.game, &self.costs);
        }
        let is_new = now() < self.notice_until && !self.signs.contains(&self.notice.as_str());
        for note in self.signs.iter().copied().chain(is_new.then_some(self.notice.as_str())) {
            panels.add(Vec2::ZERO, note);
        }
        if self.shows_cells {
            hud::add_legend(panels);
        }
        self.controls.add_hint(panels);
        if self.is_loading {
            hud::add_progress(panels, self.game.assets.progress());
        }
    }
}
