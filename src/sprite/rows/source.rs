//! A field as a draw list sees it: columns by row, and no table.

use super::{ClipTable, Fade, Flashes, Journal, Reaches, SpriteColumns};
use crate::clock::FOREVER;
use crate::collections::{Bits, LazyColumn};
use crate::geom::Bounds;
use crate::kernel::prefetch;
use glam::Vec2;
use std::sync::Arc;

/// What [`DrawList::add`](crate::DrawList::add) takes: a [`Field`](crate::Field). This trait is
/// sealed.
pub trait Drawable: AsDrawSource {}

impl<T: AsDrawSource> Drawable for T {}

pub(crate) trait AsDrawSource {
    fn draw_source(&self) -> DrawSource<'_>;
}

// A system has its field by reference already, and `add(&field)` should work there too.
impl<T: AsDrawSource> AsDrawSource for &T {
    fn draw_source(&self) -> DrawSource<'_> {
        T::draw_source(self)
    }
}

impl<T: AsDrawSource> AsDrawSource for &mut T {
    fn draw_source(&self) -> DrawSource<'_> {
        T::draw_source(self)
    }
}

pub(crate) trait Locate: Sync {
    /// Appends the rows whose position is in `area`, in any order.
    fn locate(&self, area: Bounds, out: &mut Vec<u32>);
    /// About how many rows that would look at.
    fn cost_of(&self, area: Bounds) -> usize;
}

#[derive(Clone, Copy)]
pub(crate) struct DrawSource<'a> {
    pub(crate) live: &'a Bits,
    pub(crate) states: &'a [u8],
    pub(crate) positions: &'a [Vec2],
    /// The rows that are drawn on their way from `previous`.
    pub(crate) travelling: &'a Bits,
    /// The rows whose moves are not in the journal yet, those among them.
    pub(crate) unsettled: [&'a Bits; 2],
    pub(crate) previous: &'a [Vec2],
    /// How far between `previous` and `positions` to draw.
    pub(crate) alpha: f32,
    /// The sign of y down the screen.
    pub(crate) down: f32,
    pub(crate) sprites: &'a SpriteColumns,
    pub(crate) flashes: &'a Flashes,
    pub(crate) reaches: &'a Reaches,
    /// When each row entered its state.
    pub(crate) since: &'a [u64],
    pub(crate) shifts: &'a LazyColumn<i64>,
    pub(crate) now: u64,
    pub(crate) clip_table: &'a Arc<ClipTable>,
    pub(crate) journal: &'a Journal,
    pub(crate) locator: &'a dyn Locate,
}

/// Where something is drawn, `alpha` of the way through a move.
#[inline(always)]
pub(crate) fn between(previous: Vec2, position: Vec2, alpha: f32) -> Vec2 {
    previous + (position - previous) * alpha
}

impl DrawSource<'_> {
    /// Any `alpha` is held within 0 to 1, and NaN is 1.
    pub(crate) fn interpolated(self, alpha: f32) -> Self {
        Self { alpha: if alpha < 1.0 { alpha.max(0.0) } else { 1.0 }, ..self }
    }

    /// Those of the 64 rows from `base` that are not drawn where they stand.
    #[inline(always)]
    pub(crate) fn travelling_at(&self, base: usize) -> u64 {
        if self.alpha == 1.0 { 0 } else { self.travelling.mask_at(base) }
    }

    #[inline(always)]
    pub(crate) fn position(&self, row: usize) -> Vec2 {
        let position = self.positions[row];
        if self.alpha != 1.0 && self.travelling.contains(row) {
            between(self.previous[row], position, self.alpha)
        } else {
            position
        }
    }

    /// Asks ahead for all that a sprite is made from, which in a large field is as many cache misses.
    #[inline(always)]
    pub(crate) fn prefetch(&self, row: usize) {
        let SpriteColumns { colors, scales, turns, timings, depths, .. } = self.sprites;
        for column in
            [colors, scales, turns, timings, depths].into_iter().filter(|column| !column.is_blank())
        {
            prefetch(column.written(), row);
        }
        prefetch(self.positions, row);
        prefetch(self.since, row);
        prefetch(self.states, row);
        if !self.shifts.is_blank() {
            prefetch(self.shifts.written(), row);
        }
        self.flashes.prefetch(row);
    }

    /// Whether any sprite may flash or fade.
    #[inline]
    pub(crate) fn has_effects(&self) -> bool {
        self.clip_table.has_fades() || !self.flashes.is_blank()
    }

    /// Gives the tint and the flash of a row their timed effects, and a time within which those will not change.
    #[inline]
    pub(crate) fn apply_effects(&self, row: usize, tint: &mut [u8; 4], flash: &mut u8) -> u64 {
        let state = self.states[row];
        let fade = self.clip_table.fade(state.into());
        let mut steady = FOREVER;
        if fade != Fade::default() {
            let sprite = self.sprites.get(row);
            if let Some(clip) = self.clip_table.clip(state, sprite.variant) {
                steady = fade.apply(
                    self.now - self.since[row],
                    (&sprite, clip, self.shifts.get(row)),
                    &mut tint[3],
                );
            }
        }
        if let Some(timed) = self.flashes.get(row, self.now) {
            *flash = timed.strength(self.now).max(*flash);
            steady = 1;
        }
        steady
    }
}
