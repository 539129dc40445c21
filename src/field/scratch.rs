//! The buffers that a field's verbs keep, so that a steady frame allocates nothing.

use super::crowd::CrowdSpace;
use crate::collections::{Bits, LazyColumn, Rows, Word};
use crate::grid::{NearestEach, Neighbors};
use crate::tiles::Sidesteps;
use glam::Vec2;

#[derive(Debug, Default)]
pub(super) struct FieldScratch {
    pub rows: Vec<u32>,
    pub spare_rows: Vec<u32>,
    pub words: Vec<Word>,
    /// By word.
    pub masks: LazyColumn<u64>,

    pub selected: Bits,
    pub others: Bits,
    /// Made when first needed, since most fields never do.
    pub large: Option<Box<LargeScratch>>,
}

#[derive(Debug, Default)]
pub(super) struct LargeScratch {
    pub crowd: CrowdSpace,
    pub neighbors: Neighbors,
    pub nearest: NearestEach,
    /// By row.
    pub headings: LazyColumn<Vec2>,
    pub sidesteps: Sidesteps,
}

impl FieldScratch {
    /// Makes `selected` these rows.
    pub fn select(&mut self, rows: Rows) -> (&mut Bits, &mut LargeScratch) {
        self.selected.clear();
        rows.for_each_word(|word| self.selected.insert_word(word));
        (&mut self.selected, self.large.get_or_insert_default())
    }
}
