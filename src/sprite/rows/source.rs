//! A field as a draw list sees it: columns by row, and no table.

use super::{ClipTable, Flashes, Journal, Reaches, SpriteColumns};

use crate::collections::{Bits, LazyColumn};
use crate::geom::Bounds;
use crate::sprite::art::Sprite;
use crate::sprite::kept::Countdown;
use glam::{DVec2, Vec2};
use std::ops::{Add, Mul, Sub};
use std::sync::Arc;

/// What [`DrawList::add`](crate::DrawList::add) takes: a [`Field`](crate::Field). This trait is
/// sealed.
pub trait Drawable: AsDrawSource {}

impl<T: AsDrawSource> Drawable for T {}

/// The sealed half of [`Drawable`].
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

/// What drawing has to ask a field.
pub(crate) trait Locate: Sync {
    /// Appends the rows whose position is in `area`, in any order.
    fn locate(&self, area: Bounds, out: &mut Vec<u32>);
    /// About how many rows that would look at: those that are not binned, and those in the cells under `area`.
    fn cost_of(&self, area: Bounds) -> (usize, usize);
    /// The timer of `row`, if that ends.
    fn timer(&self, row: usize, state: usize) -> Option<Countdown>;
}

/// All that a draw list reads of a field. The slices are columns, indexed by row.
#[derive(Clone, Copy)]
pub(crate) struct DrawSource<'a> {
    pub(crate) live: &'a Bits,
    /// If it is given, only these rows are drawn.
    pub(crate) allowed: Option<&'a Bits>,
    pub(crate) states: &'a [u8],
    pub(crate) positions: &'a [Vec2],
    /// The rows that are drawn part of the way from `previous` to `positions`.
    pub(crate) travelling: &'a Bits,
    /// The rows that are moving, which include the travelling and the climbing ones. Their moves are written in the journal only
    /// once they stop, so until then a list treats them as moved in every frame.
    pub(crate) unsettled: [&'a Bits; 4],
    /// Where each travelling row stood before its move. It is meaningless for other rows.
    pub(crate) previous: &'a [Vec2],
    /// The height of each row, which is zero past the end. The `climbing` rows are drawn on their way from `previous_heights`.
    pub(crate) heights: &'a [f32],
    pub(crate) climbing: &'a Bits,
    pub(crate) previous_heights: &'a [f32],
    /// How far between `previous` and `positions` to draw.
    pub(crate) alpha: f32,
    /// The sign of y down the screen.
    pub(crate) down: f32,
    pub(crate) sprites: &'a SpriteColumns,
    pub(crate) flashes: &'a Flashes,
    pub(crate) reaches: &'a Reaches,
    /// When each row entered its state.
    pub(crate) since: &'a [u64],
    /// The clip time that each row gained or lost while it had other speeds.
    pub(crate) shifts: &'a LazyColumn<i64>,
    pub(crate) now: u64,
    /// Where the zero of `positions` is in the whole world.
    pub(crate) origin: DVec2,
    pub(crate) clip_table: &'a Arc<ClipTable>,
    pub(crate) journal: &'a Journal,
    pub(crate) locator: &'a dyn Locate,
}

/// Where something is drawn, `alpha` of the way through a move.
#[inline(always)]
pub(crate) fn between<T>(previous: T, position: T, alpha: f32) -> T
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
{
    previous + (position - previous) * alpha
}

impl DrawSource<'_> {
    /// The same, drawn `alpha` of the way through each move. `alpha` is held within 0 to 1, and NaN is 1.
    pub(crate) fn interpolated(self, alpha: f32) -> Self {
        Self { alpha: if alpha < 1.0 { alpha.max(0.0) } else { 1.0 }, ..self }
    }

    pub(crate) fn moving_count(&self) -> usize {
        self.unsettled.iter().map(|rows| rows.len()).sum()
    }

    /// The mask of those of the 64 rows from `base` that are not drawn where they stand.
    #[inline(always)]
    pub(crate) fn travelling_at(&self, base: usize) -> u64 {
        if self.alpha == 1.0 { 0 } else { self.travelling.mask_at(base) }
    }

    /// Where `row` is drawn, on the ground.
    pub(crate) fn position(&self, row: usize) -> Vec2 {
        let is_travelling = self.alpha != 1.0 && self.travelling.contains(row);
        let position = self.positions[row];
        if is_travelling { between(self.previous[row], position, self.alpha) } else { position }
    }

    /// How far above the ground `row` is, and how far it was before its climb.
    #[inline(always)]
    pub(crate) fn heights_of(&self, row: usize) -> [f32; 2] {
        let Some(&height) = self.heights.get(row) else { return [0.0; 2] };
        let before = if self.climbing.contains(row) { self.previous_heights[row] } else { height };
        [height, before].map(|height| Sprite::new().with_height(height).lift())
    }

    /// How far past the view to look for rows, if they show a clip of this `reach`. The field's margins allow for its own clips, and
    /// this needs at most the widest of them, times the factor by which `reach` exceeds the smallest of those clips.
    pub(crate) fn extra_margin(&self, reach: f32) -> f32 {
        self.reaches.most() * (reach / self.clip_table.least_reach() - 1.0).max(0.0)
    }
}
