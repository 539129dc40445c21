//! Where text goes on a screen of any size.

use super::font::{self, Font};
use sward::{Bounds, DrawList, Vec2};

/// The pixels to a unit of text, in all but a tiny window.
pub const SCALE: f32 = 2.0;
pub const MARGIN: f32 = 4.0;
/// The least room between two panels.
const GAP: f32 = 2.0;

/// A window of `size`, in the units of its text.
pub fn screen(size: Vec2, is_touch: bool) -> Bounds {
    let is_tiny = !is_touch && (size.x < 480.0 || size.y < 400.0);
    Bounds::new(Vec2::ZERO, if is_tiny { size } else { size / SCALE })
}

/// The middle of the screen, where the hero is. Nothing covers it.
pub fn hero_on(screen: Bounds) -> Bounds {
    Bounds::centered(screen.center(), [26.0, 38.0])
}

pub fn overlap(a: Bounds, b: Bounds) -> bool {
    a.min.cmplt(b.max).all() && b.min.cmplt(a.max).all()
}

/// Lists the keys along the bottom, with two spaces between them, and the way out if there is one.
pub fn key_bar(font: &Font, list: &mut DrawList, screen: Bounds, keys: &str) -> Bounds {
    let quit = if cfg!(target_family = "wasm") { "" } else { "  [Esc] quit" };
    font.panel_in(list, screen.expand(-MARGIN), Vec2::new(0.5, 1.0), &format!("{keys}{quit}"))
}

/// The panels of one frame. Each goes as near to its own place as it can without covering an earlier one.
pub struct Panels<'a> {
    pub font: &'a Font,
    pub list: &'a mut DrawList,
    pub screen: Bounds,
    taken: Vec<Bounds>,
}

impl<'a> Panels<'a> {
    /// It empties the list, which is then to be painted with `screen` as its view.
    pub fn begin(font: &'a Font, list: &'a mut DrawList, screen: Bounds) -> Self {
        Self { font, list: list.begin(screen), screen, taken: vec![hero_on(screen)] }
    }

    /// Keeps later panels off something that has been drawn.
    pub fn avoid(&mut self, area: Bounds) {
        self.taken.push(area);
    }

    pub fn add_keys(&mut self, keys: &str) {
        let bar = key_bar(self.font, self.list, self.screen, keys);
        self.avoid(bar);
    }

    /// Shows the first of `texts` that there is room for, and gives its panel. `anchor` is its place as a share of the screen.
    pub fn add_first(&mut self, anchor: Vec2, texts: &[impl AsRef<str>]) -> Option<Bounds> {
        let fitted = |text: &'_ _| {
            Some((
                self.place(font::panel_size(AsRef::<str>::as_ref(text)), anchor)?,
                AsRef::<str>::as_ref(text).to_owned(),
            ))
        };
        let (corner, text) = texts.iter().find_map(fitted)?;
        let panel = self.font.panel(self.list, corner, Vec2::ZERO, &text);
        self.avoid(panel);
        Some(panel)
    }

    /// Shows a text in lines as long as there is room for.
    pub fn add(&mut self, anchor: Vec2, text: &str) -> Option<Bounds> {
        self.add_first(anchor, &[80, 48, 32, 23, 16, 11].map(|columns| font::wrap(text, columns)))
    }

    /// The best place lies against the edge of the screen or of another panel, unless it is the wanted one.
    fn place(&self, size: Vec2, anchor: Vec2) -> Option<Vec2> {
        let room = self.screen.expand(-MARGIN);
        let (first, last) = (room.min.ceil(), (room.max - size).floor());
        let wanted = (first + (last - first) * anchor).round();
        let along = |axis: usize| {
            let beside = self.taken.iter().flat_map(move |area| {
                [(area.min[axis] - GAP - size[axis]).floor(), (area.max[axis] + GAP).ceil()]
            });
            beside
                .chain([wanted[axis], first[axis], last[axis]])
                .filter(move |edge| (first[axis]..=last[axis]).contains(edge))
        };
        let corners = along(1).flat_map(|y| along(0).map(move |x| Vec2::new(x, y)));
        let free = corners.filter(|&corner| {
            self.taken.iter().all(|&area| !overlap(area, Bounds::new(corner, corner + size)))
        });
        free.min_by_key(|corner| corner.distance_squared(wanted) as u32)
    }
}
