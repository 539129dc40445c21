//! What a search for targets is asked.

use crate::collections::{Bits, WORD, Word};
use crate::geom::Bounds;
use crate::grid::{query::Subset, store::Grid};
use glam::Vec2;

/// Each of `rows` wants the best member of `subset` whose edge is within its range. Of equals, that is the lowest key.
#[derive(Clone, Copy)]
pub(crate) struct Quest<'a> {
    pub rows: &'a Bits,
    pub positions: &'a [Vec2],
    pub range_of: &'a dyn Fn(usize) -> f32,
    /// The greatest of the ranges.
    pub longest: f32,
    pub grid: &'a Grid,
    pub subset: &'a dyn Subset,
    /// Whether the rows are keys of `grid`, and so must not choose themselves.
    pub is_own: bool,
    /// With none, the nearest is the best.
    pub scores: Option<Scores<'a>>,
    /// For two points that cannot see each other, a box that nothing is seen through.
    pub obstacle: Option<&'a dyn Fn(Vec2, Vec2) -> Option<Bounds>>,
}

/// Fills in a score for each key of a word, and gives the mask of those that have one. The lowest is the best.
pub(crate) type Scores<'a> = &'a dyn Fn(Word, &mut [u64; WORD]) -> u64;

impl Quest<'_> {
    /// How far the edge of a target is from a row. A row is at NaN from itself, so that it is never in range.
    #[inline(always)]
    pub(super) fn distance(&self, row: usize, key: usize) -> f64 {
        if self.is_own && key == row {
            f64::NAN
        } else {
            self.grid.solid(key).distance(self.positions[row].as_dvec2())
        }
    }
}
