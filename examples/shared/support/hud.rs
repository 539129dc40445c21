//! Where text goes on a screen of any size.

use super::font::Font;
use sward::{Bounds, DrawList, Vec2};

/// The pixels to a unit of text, in all but a tiny window.
pub const SCALE: f32 = 2.0;
pub const MARGIN: f32 = 4.0;

/// A window of `size`, in the units of its text.
pub fn screen(size: Vec2, is_touch: bool) -> Bounds {
    let is_tiny = !is_touch && (size.x < 480.0 || size.y < 400.0);
    Bounds::new(Vec2::ZERO, if is_tiny { size } else { size / SCALE })
}

/// Whether it has room for only the main figures.
pub fn is_small(screen: Bounds) -> bool {
    screen.size().x < 320.0 || screen.size().y < 280.0
}

/// Lists the keys along the bottom, with two spaces between them, and the way out if there is one.
pub fn key_bar(font: &Font, list: &mut DrawList, screen: Bounds, keys: &str) {
    let quit = if cfg!(target_family = "wasm") { "" } else { "  [Esc] quit" };
    font.panel_in(list, screen.expand(-MARGIN), Vec2::new(0.5, 1.0), &format!("{keys}{quit}"));
}
