//! Reading the bodies.

use super::Bodies;
use crate::collections::{LazyColumn, WORD, Word};
use crate::field::{Body, ages::Ages};
use crate::geom::Bounds;
use crate::grid::{Entry, Grid};
use crate::sprite::{ClipTable, DrawSource, Flash, Locate, Sprite};
use crate::table::Roster;
use glam::Vec2;
use std::sync::Arc;

impl Bodies {
    #[inline]
    pub(crate) fn grid(&self) -> &Grid {
        &self.grid
    }

    #[inline]
    pub(crate) fn ages(&self) -> &Ages {
        &self.ages
    }

    #[inline]
    pub(crate) fn clip_table(&self) -> &Arc<ClipTable> {
        &self.clip_table
    }

    #[inline]
    pub(crate) fn positions(&self) -> &[Vec2] {
        self.grid.positions()
    }

    #[inline]
    pub(crate) fn sprite(&self, row: usize) -> Sprite {
        self.sprites.get(row)
    }

    #[inline]
    pub(crate) fn body(&self, row: usize) -> Body {
        let Entry { position, hitbox, footprint, layers } = self.grid.entry(row);
        Body { position, hitbox, footprint, layers, sprite: self.sprite(row) }
    }

    /// How many rows the dense columns have room for.
    #[inline]
    pub(crate) fn capacity(&self) -> usize {
        self.ages.since.capacity()
    }

    #[inline]
    pub(crate) fn flash(&self, row: usize) -> Option<Flash> {
        self.flashes.get(row, self.ages.now)
    }

    #[inline]
    pub(crate) fn slowness(&self, row: usize) -> f32 {
        self.slowness.get(row)
    }

    #[inline]
    pub(crate) fn slownesses(&self) -> &LazyColumn<f32> {
        &self.slowness
    }

    /// Where `row` stood at the last step, if it has moved since.
    #[inline(always)]
    pub(crate) fn moved_from(&self, row: usize) -> Option<Vec2> {
        self.motion.current.contains(row).then(|| self.motion.previous[row])
    }

    /// Where the rows of `word` stood at the last step, given where they stand now. `space` may hold the answer.
    #[inline(always)]
    pub(crate) fn starts_of<'a>(
        &'a self,
        word: Word,
        now: &'a [Vec2; WORD],
        space: &'a mut [Vec2; WORD],
    ) -> &'a [Vec2; WORD] {
        let moved = word.and(self.motion.current.mask_at(word.base));
        match self.motion.previous.get(word.base..).and_then(<[_]>::first_chunk) {
            Some(previous) if moved == word => previous,
            _ => {
                *space = *now;
                moved.for_each(|row| space[row % WORD] = self.motion.previous[row]);
                space
            }
        }
    }

    /// How much of its clip `row` has played, if both states show it the same one. Else zero.
    pub(crate) fn playhead_kept(&self, row: usize, from: usize, to: usize) -> i64 {
        let sprite = self.sprite(row);
        match [from, to].map(|state| self.clip_table.clip(state as u8, sprite.variant)) {
            [Some(old), Some(new)] if old.is_same(new) => {
                self.ages.shifts.get(row).saturating_add(sprite.played_in(self.ages.age(row)))
            }
            _ => 0,
        }
    }

    #[cfg(feature = "serde")]
    pub(crate) fn has_flashes(&self) -> bool {
        !self.flashes.is_blank()
    }

    /// Since the last step.
    #[cfg(feature = "serde")]
    pub(crate) fn moved_rows(&self) -> &crate::collections::Bits {
        &self.motion.current
    }

    pub(crate) fn validate(&self, roster: &Roster) {
        self.grid.validate();
        self.motion.validate(roster.live());
        assert_eq!(self.grid.len(), roster.len(), "the grid holds only live rows");
        for row in roster.live().iter() {
            assert!(self.grid.contains(row as u32), "row {row} is in the grid");
            assert!(
                self.ages.since[row] <= self.ages.now,
                "row {row} entered its state in the past"
            );
            let reach = self.clip_table.reach_of(roster.states()[row], &self.sprite(row));
            assert!(
                reach <= self.reaches.margin_of(row),
                "row {row} is culled with room for its sprite"
            );
        }
    }

    pub(crate) fn draw_source<'a>(&'a self, roster: &'a Roster) -> DrawSource<'a> {
        DrawSource {
            live: roster.live(),
            states: roster.states(),
            positions: self.positions(),
            travelling: self.motion.travelling(),
            unsettled: [&self.motion.current, &self.motion.last],
            previous: &self.motion.previous,
            alpha: 1.0,
            down: 1.0,
            sprites: &self.sprites,
            flashes: &self.flashes,
            reaches: &self.reaches,
            since: &self.ages.since,
            shifts: &self.ages.shifts,
            now: self.ages.now,
            clip_table: &self.clip_table,
            journal: &self.journal,
            locator: self,
        }
    }
}

impl Locate for Bodies {
    fn locate(&self, area: Bounds, out: &mut Vec<u32>) {
        self.grid.positioned_in(area, 1, out);
    }

    fn cost_of(&self, area: Bounds) -> usize {
        self.grid.cost_of(area)
    }
}
