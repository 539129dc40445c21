//! A field as a draw list sees it: columns by row, and no table.

use super::{ClipTable, Journal, SpriteColumns};
use crate::collections::{Bits, LazyColumn, Word};
use crate::geom::Bounds;
use crate::kernel::{filter, vectorised};
use glam::Vec2;
use std::sync::Arc;

/// What [`DrawList::add`](super::DrawList::add) takes: a [`Field`](crate::Field). This trait is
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
}

#[derive(Clone, Copy)]
pub(crate) struct DrawSource<'a> {
    pub(crate) live: &'a Bits,
    pub(crate) states: &'a [u8],
    pub(crate) positions: &'a [Vec2],
    /// The rows that moved in the last tick. Only they have a `previous`.
    pub(crate) moving: &'a Bits,
    pub(crate) previous: &'a [Vec2],
    /// How far between `previous` and `positions` to draw.
    pub(crate) alpha: f32,
    pub(crate) sprites: &'a SpriteColumns,
    /// The greatest [`Sprite::max_scale`].
    pub(crate) max_scale: f32,
    /// When each row entered its state.
    pub(crate) since: &'a [u64],
    pub(crate) shifts: &'a LazyColumn<i64>,
    pub(crate) now: u64,
    pub(crate) clip_table: &'a Arc<ClipTable>,
    pub(crate) journal: &'a Journal,
    pub(crate) locator: &'a dyn Locate,
}

#[inline(always)]
fn between(previous: Vec2, position: Vec2, alpha: f32) -> Vec2 {
    if alpha == 1.0 { position } else { previous + (position - previous) * alpha }
}

impl DrawSource<'_> {
    #[inline]
    pub(super) fn position(&self, row: usize) -> Vec2 {
        let position = self.positions[row];
        if self.moving.contains(row) {
            between(self.previous[row], position, self.alpha)
        } else {
            position
        }
    }

    /// Its depth rank above its row, if it lives and has a clip.
    #[inline]
    pub(super) fn key(&self, row: usize) -> Option<u64> {
        let state = *self.states.get(row)?;
        let sprite = self.sprites.get(row);
        self.clip_table.index_of(state, sprite.variant)?;
        Some(u64::from(sprite.rank(self.position(row).y)) << 32 | row as u64)
    }

    /// Fills `rows` with those that are drawn in `area`, in any order.
    pub(super) fn rows_in(&self, area: Bounds, rows: &mut Vec<u32>) {
        rows.clear();
        if self.moving.len() * 2 < self.live.len() {
            self.locator.locate(area, rows);
            if self.moving.len() > 0 {
                rows.retain(|&row| !self.moving.contains(row as usize));
                self.scan(self.moving, area, rows);
            }
        } else {
            self.scan(self.live, area, rows);
        }
    }

    fn scan(&self, among: &Bits, area: Bounds, rows: &mut Vec<u32>) {
        let alpha = self.alpha;
        vectorised!(simd => {
            for word in among.words() {
                let moving = if alpha == 1.0 { 0 } else { word.mask & self.moving.mask_at(word.base) };
                let mut mask = 0;
                if moving != word.mask {
                    let still = Word { mask: word.mask & !moving, ..word };
                    mask |= filter::passing(simd, still, self.positions, |at| area.contains(at)).mask;
                }
                if moving != 0 {
                    let inside = |from: Vec2, to: Vec2| area.contains(from + (to - from) * alpha);
                    mask |= filter::passing_both(simd, Word { mask: moving, ..word }, self.previous, self.positions, inside).mask;
                }
                filter::append(Word { mask, ..word }, rows);
            }
        });
    }
}
