//! Keys, the wheel and touch, as one set of controls.
//!
//! It listens to miniquad's own events, since macroquad forgets a key's modifiers and all but a frame's last scroll.

use super::hud::Panels;
use super::touch::{Button, TouchPad};
use super::{hud, window};
use macroquad::input::utils::{register_input_subscriber, repeat_all_miniquad_input};
use macroquad::miniquad::{self, EventHandler, KeyMods};
use macroquad::prelude::*;
use sward::Bounds;

/// What one notch of a wheel counts for. A trackpad sends small parts of one.
const NOTCH: f32 = if cfg!(target_family = "wasm") {
    // As web/page.js sends it.
    1000.0
} else if cfg!(windows) {
    120.0
} else if cfg!(target_os = "macos") {
    40.0
} else {
    1.0
};

/// The finger that the mouse counts as, on a button.
const MOUSE: u64 = u64::MAX;

pub struct Controls {
    subscriber: usize,
    held: Vec<KeyCode>,
    /// In this frame, as are the clicks and the notches.
    pressed: Vec<KeyCode>,
    clicks: Vec<(MouseButton, bool, Vec2)>,
    taps: Vec<Vec2>,
    notches: f32,
    /// The mouse buttons that are down, but not on a touch button.
    buttons: Vec<MouseButton>,
    pad: TouchPad,
    /// Whether a finger was used last, or is all there is.
    is_touch: bool,
}

impl Controls {
    /// On a touch screen, `buttons` stand in for keys.
    pub fn new(buttons: &'static [Button]) -> Self {
        simulate_mouse_with_touch(buttons.is_empty());
        Self {
            subscriber: register_input_subscriber(),
            held: Vec::new(),
            pressed: Vec::new(),
            clicks: Vec::new(),
            taps: Vec::new(),
            notches: 0.0,
            buttons: Vec::new(),
            pad: TouchPad::new(buttons),
            #[cfg(target_family = "wasm")]
            is_touch: super::web::is_touch_screen(),
            #[cfg(not(target_family = "wasm"))]
            is_touch: false,
        }
    }

    /// Sets what the hint says that a drag does.
    pub fn with_drag(mut self, verb: &'static str) -> Self {
        self.pad.drag = verb;
        self
    }

    /// Call this at the start of each frame.
    pub fn poll(&mut self) {
        self.pressed.clear();
        self.clicks.clear();
        self.taps.clear();
        self.notches = 0.0;
        self.pad.begin_frame(hud::screen(window::size(), true));
        repeat_all_miniquad_input(self, self.subscriber);
    }

    /// The keys that went down in this frame, but for those of a shortcut such as Ctrl+L.
    pub fn presses(&self) -> &[KeyCode] {
        &self.pressed
    }

    /// Each mouse button that went down or up in this frame, whether it went down, and where in the window.
    pub fn clicks(&self) -> &[(MouseButton, bool, Vec2)] {
        &self.clicks
    }

    /// Where in the window a finger was lifted in this frame that had only tapped, on no button.
    pub fn taps(&self) -> &[Vec2] {
        &self.taps
    }

    /// Whether `panel`, which is in the units of the text, was clicked or tapped in this frame.
    pub fn is_chosen(&self, panel: Bounds) -> bool {
        let clicks = self
            .clicks
            .iter()
            .filter(|click| click.0 == MouseButton::Left && click.1)
            .map(|click| &click.2);
        clicks
            .chain(&self.taps)
            .any(|&at| panel.contains(at * self.screen().size() / window::size()))
    }

    /// A click counts, however quick.
    pub fn is_mouse_down(&self, button: MouseButton) -> bool {
        self.buttons.contains(&button)
            || self.clicks.iter().any(|click| click.0 == button && click.1)
    }

    pub fn is_pressed(&self, key: KeyCode) -> bool {
        self.pressed.contains(&key)
    }

    /// A tap counts, however quick.
    pub fn is_down(&self, key: KeyCode) -> bool {
        self.held.contains(&key) || self.is_pressed(key) || self.pad.is_down(key)
    }

    /// WASD, the arrows or a dragging finger, at unit length or zero.
    pub fn steering(&self) -> Vec2 {
        let held = |keys: [KeyCode; 2]| f32::from(keys.iter().any(|key| self.held.contains(key)));
        let x = held([KeyCode::D, KeyCode::Right]) - held([KeyCode::A, KeyCode::Left]);
        let y = held([KeyCode::S, KeyCode::Down]) - held([KeyCode::W, KeyCode::Up]);
        (vec2(x, y) + self.pad.steering()).normalize_or_zero()
    }

    /// How far the wheel or a pinch has zoomed in, in notches.
    pub fn notches(&self) -> f32 {
        self.notches
    }

    /// How many steps the keys have zoomed in.
    pub fn zoom_steps(&self) -> i32 {
        let step = |key: &KeyCode| match key {
            KeyCode::X | KeyCode::Equal => 1,
            KeyCode::Z | KeyCode::Minus => -1,
            _ => 0,
        };
        self.pressed.iter().map(step).sum()
    }

    /// The window, in the units of its text.
    pub fn screen(&self) -> Bounds {
        hud::screen(window::size(), self.is_touch)
    }

    pub fn is_touch(&self) -> bool {
        self.is_touch
    }

    /// Shows the buttons, or else the `keys`.
    pub fn draw(&self, panels: &mut Panels, keys: &str) {
        if self.is_touch { self.pad.draw(panels) } else { panels.add_keys(keys) }
    }

    /// Says how to walk by touch, if there is room left for that.
    pub fn add_hint(&self, panels: &mut Panels) {
        if self.is_touch {
            self.pad.add_hint(panels);
        }
    }
}

impl EventHandler for Controls {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn key_down_event(&mut self, key: KeyCode, modifiers: KeyMods, is_repeat: bool) {
        if !(modifiers.ctrl || modifiers.alt || modifiers.logo || self.held.contains(&key)) {
            self.is_touch = false;
            self.held.push(key);
            self.pressed.extend((!is_repeat).then_some(key));
        }
    }

    fn key_up_event(&mut self, key: KeyCode, _: KeyMods) {
        self.held.retain(|&held| held != key);
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        let at = vec2(x, y) / screen_dpi_scale();
        if self.is_touch && button == MouseButton::Left && self.pad.has_button_at(at / hud::SCALE) {
            self.pressed.extend(self.pad.press(MOUSE, at / hud::SCALE));
        } else {
            self.buttons.push(button);
            self.clicks.push((button, true, at));
        }
    }

    fn mouse_button_up_event(&mut self, button: MouseButton, x: f32, y: f32) {
        if button == MouseButton::Left {
            self.pad.release(MOUSE);
        }
        if self.buttons.contains(&button) {
            self.buttons.retain(|&held| held != button);
            self.clicks.push((button, false, vec2(x, y) / screen_dpi_scale()));
        }
    }

    fn mouse_wheel_event(&mut self, _: f32, y: f32) {
        self.notches += (y / NOTCH).clamp(-1.0, 1.0);
    }

    fn touch_event(&mut self, phase: miniquad::TouchPhase, id: u64, x: f32, y: f32) {
        let at = vec2(x, y) / screen_dpi_scale() / hud::SCALE;
        let has_seen_buttons = std::mem::replace(&mut self.is_touch, self.pad.has_buttons());
        match phase {
            // The first touch only shows them, or it might hit one unseen.
            miniquad::TouchPhase::Started if !has_seen_buttons => {}
            miniquad::TouchPhase::Started => self.pressed.extend(self.pad.press(id, at)),
            miniquad::TouchPhase::Moved => self.notches += self.pad.drag(id, at),
            _ => self.taps.extend(self.pad.release(id).map(|at| at * hud::SCALE)),
        }
    }

    /// It has lost the focus, and will not hear of any release.
    fn window_minimized_event(&mut self) {
        self.held.clear();
        self.buttons.clear();
        self.pad.release_all();
    }
}
