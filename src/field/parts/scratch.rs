//! The buffers that a field's verbs keep, so that a steady frame allocates nothing.

use crate::collections::{Bits, LazyColumn, Rows, Word};
use crate::geom::Hit;
use crate::grid::{Neighbors, Separation, TargetSearch};
use crate::table::{Picked, Roster};
use crate::tiles::{Courses, Sidesteps};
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

    /// These are made when first needed, since most fields never use them.
    pub large: Option<Box<LargeScratch>>,
}

#[derive(Debug, Default)]
pub(crate) struct LargeScratch {
    pub separation: Separation,
    /// Two parts of a selection, such as the rows that are awake and the sleepers that those touch.
    pub parts: [Part; 2],
    /// The obstacles near one row, and the new position of each row that has to leave some.
    pub near: Vec<u32>,
    pub moves: Vec<(usize, Vec2)>,

    pub neighbors: Neighbors,
    pub targets: TargetSearch,
    /// Each row that has found a target, and that target.
    pub choices: Vec<[u32; 2]>,
    /// What one shot has met.
    pub met: Vec<Hit<u32>>,

    /// For each block of rows, where its routes lead.
    pub courses: Vec<Courses>,
    pub route_numbers: LazyColumn<u32>,
    pub sidesteps: Sidesteps,
}

/// Some rows of a selection.
#[derive(Debug, Default)]
pub(crate) struct Part {
    pub set: Bits,
    picked: Picked,
}

impl Part {
    /// Brings [`rows`](Self::rows) up to date with the set.
    pub fn pick(&mut self, roster: &Roster) -> Rows<'_> {
        self.picked.pick_set(roster, &self.set);
        self.picked.make_ascending(roster);
        self.rows()
    }

    pub fn rows(&self) -> Rows<'_> {
        self.picked.detached()
    }
}

impl FieldScratch {
    /// Those of `rows` that `narrow` leaves in their set.
    pub fn part_of(
        &mut self,
        rows: Rows,
        roster: &Roster,
        narrow: impl FnOnce(&mut Bits),
    ) -> Rows<'_> {
        let part = &mut self.large.get_or_insert_default().parts[0];
        part.set.clear();
        rows.for_each_word(|word| part.set.insert_word(word));
        narrow(&mut part.set);
        part.pick(roster)
    }

    /// Makes `selected` these rows.
    pub fn select(&mut self, rows: Rows) -> (&mut Bits, &mut LargeScratch) {
        self.selected.clear();
        rows.for_each_word(|word| self.selected.insert_word(word));
        (&mut self.selected, self.large.get_or_insert_default())
    }
}
