//! Bars that show a column, such as health.

use crate::field::{Field, Filter, PerRow};
use crate::geom::Bounds;
use crate::kernel::Input;
use crate::sprite::{DrawList, Instance, Showing};
use crate::table::Row;
use glam::Vec2;

/// How the bars of [`DrawList::add_bars`] look.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bars {
    area: Bounds,
    /// For a bar that is empty, half full and full.
    colors: [[u8; 4]; 3],
    background: [u8; 4],
    depth: f32,
}

impl Bars {
    /// Each bar covers `area`, which is in world units right of its row and down the screen from it. They go from red through yellow to
    /// green, on a dark background, in front of everything.
    pub fn new(area: impl Into<Bounds>) -> Self {
        let colors = [[235, 70, 60, 255], [245, 210, 70, 255], [90, 220, 90, 255]];
        Self { area: area.into(), colors, background: [24, 16, 30, 255], depth: f32::MIN }
    }

    /// The colours of a bar that is empty, half full and full. Those between are mixed.
    #[must_use]
    pub fn with_colors(self, colors: [[u8; 4]; 3]) -> Self {
        Self { colors, ..self }
    }

    /// The colour behind each bar.
    #[must_use]
    pub fn with_background(self, background: impl Into<[u8; 4]>) -> Self {
        Self { background: background.into(), ..self }
    }

    /// Puts them all at this depth.
    #[must_use]
    pub fn with_depth(self, depth: f32) -> Self {
        Self { depth, ..self }
    }

    fn color_at(&self, share: f32) -> [u8; 4] {
        let half = usize::from(share > 0.5);
        let (from, to, along) =
            (self.colors[half], self.colors[half + 1], 2.0 * share - half as f32);
        std::array::from_fn(|channel| {
            let [from, to] = [from[channel], to[channel]].map(f32::from);
            (from + (to - from) * along + 0.5) as u8
        })
    }

    /// Turns a row's sprite into the left `share` of its bar. Only its position and its alpha are kept.
    fn shape(
        &self,
        sprite: &mut Instance,
        share: f32,
        [red, green, blue, alpha]: [u8; 4],
        down: f32,
    ) {
        let alpha = (u16::from(alpha) * u16::from(sprite.tint[3]) / 255) as u8;
        *sprite = Instance {
            position: sprite.position + self.area.min * Vec2::new(1.0, down),
            scale: self.area.size() * Vec2::new(share, down),
            rect: sprite.rect,
            tint: [red, green, blue, alpha],
            ..Instance::default()
        };
    }
}

impl<M> DrawList<M> {
    /// Adds a bar for each row that is drawn and passes `filter`, filled by its `value` over `full`. Each of those is one number or a
    /// column. A bar follows its row's interpolation, height and fades. A share that is NaN shows as empty.
    ///
    /// ```
    /// use sward::{Bars, prelude::*};
    /// table! { struct Knight { health: f32 } enum Life { Alive } tags Mark { Wounded } }
    /// # let (mut knights, view) = (Field::<Knight>::new(16.0), Bounds::new([0.0, 0.0], [99.0, 99.0]));
    /// # let mut list = DrawList::<()>::new();
    /// # knights.rules(Life::Alive).clip(Clip::strip(&Texture::external(8, 8)?, 1, 1.0)?);
    /// let bars = Bars::new(Bounds::centered([0.0, -12.0], [10.0, 2.0]));
    /// list.begin(view).add(&knights).add_bars(&knights, Mark::Wounded, Knight::health, 20.0, bars);
    /// # Ok::<(), sward::SpriteError>(())
    /// ```
    ///
    /// They are all one batch. It costs the bars in view in every frame, and the filter as in [`Style::only`](crate::Style::only).
    #[doc(alias = "health bar")]
    pub fn add_bars<R: Row>(
        &mut self,
        field: &Field<R>,
        filter: impl Filter<R>,
        value: impl PerRow<R, f32>,
        full: impl PerRow<R, f32>,
        bars: Bars,
    ) -> &mut Self {
        if bars.area.is_empty() || !bars.area.size().is_finite() {
            return self;
        }
        let (pixel, down, allow) = (self.pixel(), self.down(), field.allow(filter, false));
        let margin = bars.area.min.abs().max(bars.area.max.abs()).max_element();
        let showing = Showing {
            clip: Some(&pixel),
            allow: Some(&allow),
            margin,
            ..Showing::flat(bars.depth, false)
        };
        self.add_altered(field, showing, &[], |_, sprite| {
            bars.shape(sprite, 1.0, bars.background, down)
        });
        let columns = field.table.columns.read();
        let (values, fulls) = (value.input(columns), full.input(columns));
        self.add_altered(field, showing, &[], |row, sprite| {
            let share = values.at(row) / fulls.at(row);
            let share = if share > 0.0 { share.min(1.0) } else { 0.0 };
            bars.shape(sprite, share, bars.color_at(share), down);
        });
        self
    }
}
