//! The buffers that a field's verbs keep, so that a steady frame allocates nothing.

use crate::collections::{Bits, LazyColumn, Rows, WORD, Word};
use crate::grid::{NearestEach, Neighbors, Separation};
use crate::tiles::Sidesteps;
use glam::Vec2;

#[derive(Debug, Default)]
pub(crate) struct FieldScratch {
    pub rows: Vec<u32>,
    pub spare_rows: Vec<u32>,
    pub keyed_rows: Vec<(i64, u32)>,
    pub words: Vec<Word>,
    /// For each block of rows, the lanes that are near a wall.
    pub masks: Vec<u64>,

    pub selected: Bits,
    pub others: Bits,
    /// These are made when first needed, since most fields never use them.
    pub large: Option<Box<LargeScratch>>,
}

#[derive(Debug, Default)]
pub(crate) struct LargeScratch {
    pub crowd: CrowdSpace,
    pub neighbors: Neighbors,
    pub nearest: NearestEach,
    /// For each block of rows, the way along the route of each lane.
    pub headings: Vec<[Vec2; WORD]>,
    pub sidesteps: Sidesteps,
}

/// The buffers of `separate` and `keep_out_of`.
#[derive(Debug, Default)]
pub(crate) struct CrowdSpace {
    pub separation: Separation,
    /// For each row, its step in this tick, and how hard it is pushed back against that. The second is zero between calls.
    pub steps: LazyColumn<Vec2>,
    pub backwards: LazyColumn<f32>,
    /// The obstacles that one row overlaps, and the new position of each row that has to leave some.
    pub obstacles: Vec<usize>,
    pub moves: Vec<(usize, Vec2)>,
}

impl FieldScratch {
    /// Makes `selected` these rows.
    pub fn select(&mut self, rows: Rows) -> (&mut Bits, &mut LargeScratch) {
        self.selected.clear();
        rows.for_each_word(|word| self.selected.insert_word(word));
        (&mut self.selected, self.large.get_or_insert_default())
    }
}
