//! The columns that every field has, and reading them.

use super::ages::{Ages, Start};
use super::flashing::Flashing;
use super::motion::Motion;
use super::walkers::Walkers;
use crate::collections::{Bits, WORD};
use crate::geom::Bounds;
use crate::grid::Grid;
use crate::kernel::Block;
use crate::reuse::clone_reusing;
use crate::sprite::{ClipTable, Countdown, Flash, Flashes, Locate, Reaches, Sprite, SpriteColumns};
use crate::table::Roster;
use glam::{DVec2, Vec2};
use std::sync::Arc;

/// A field's [`Bodies`](super::Bodies) dereference to this, for reading. Every `row` given to these methods is live.
#[derive(Debug)]
pub(crate) struct BodyColumns {
    /// The grid owns the positions, hitboxes, footprints and layers.
    pub(super) grid: Grid,
    pub(super) motion: Motion,
    /// The same for the heights of sprites.
    pub(super) climb: Motion<f32>,
    pub(super) walkers: Walkers,
    pub(super) ages: Ages,
    pub(super) sprites: SpriteColumns,
    pub(super) flashes: Flashes,
    pub(super) flashing: Flashing,
    /// How far each sprite sticks out from its position, which follows from its state, its sprite and `clip_table`.
    pub(super) reaches: Reaches,
    pub(super) clip_table: Arc<ClipTable>,
    /// The sum of all shifts of the origin.
    pub(super) origin: DVec2,
}

clone_reusing!(for BodyColumns { grid, motion, climb, walkers, ages, sprites, flashes, flashing, reaches, clip_table, origin });

impl BodyColumns {
    pub(super) fn new(cell_size: f32, states: usize, clip_table: Arc<ClipTable>) -> Self {
        Self {
            grid: Grid::new(cell_size),
            motion: Motion::default(),
            climb: Motion::default(),
            walkers: Walkers::default(),
            ages: Ages::new(states),
            sprites: SpriteColumns::default(),
            flashes: Flashes::default(),
            flashing: Flashing::default(),
            reaches: Reaches::new(&clip_table),
            clip_table,
            origin: DVec2::ZERO,
        }
    }

    pub fn origin(&self) -> DVec2 {
        self.origin
    }

    /// Brings the reach of `row` up to date. `roster` has the row's new state already, here and below.
    #[inline]
    pub(super) fn update_reach(&mut self, row: usize, roster: &Roster) {
        if self.reaches.is_mixed() {
            // A row that comes down is still drawn on its way from higher up.
            let mut sprite = self.sprite(row);
            if self.climb.current.contains(row) || self.climb.last.contains(row) {
                sprite.height = sprite
                    .lift()
                    .abs()
                    .max(sprite.with_height(self.climb.previous[row]).lift().abs());
            }
            self.reaches.set(row, self.clip_table.reach_of(roster.states()[row], &sprite));
        }
    }

    #[inline(always)]
    pub(super) fn store_sprite(&mut self, row: usize, sprite: &Sprite, roster: &Roster) {
        self.sprites.set(row, sprite, self.capacity());
        self.reaches.note_scale(sprite.max_scale(), roster.live());
        if sprite.height != 0.0 {
            self.reaches.mix(roster.live());
        }
        self.update_reach(row, roster);
    }

    #[inline]
    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    #[inline]
    pub fn ages(&self) -> &Ages {
        &self.ages
    }

    #[inline]
    pub fn clip_table(&self) -> &Arc<ClipTable> {
        &self.clip_table
    }

    #[inline]
    pub fn positions(&self) -> &[Vec2] {
        self.grid.positions()
    }

    #[inline(always)]
    pub fn sprites(&self) -> &SpriteColumns {
        &self.sprites
    }

    #[inline]
    pub fn sprite(&self, row: usize) -> Sprite {
        self.sprites.get(row)
    }

    /// How many rows the dense columns have room for.
    #[inline]
    pub fn capacity(&self) -> usize {
        self.ages.since.capacity()
    }

    /// How long the timer of `row` has to run in `state` from `start`, if it ever ends.
    #[inline(always)]
    pub fn wait(&self, row: usize, state: usize, start: Start) -> Option<u64> {
        let clip_end = || self.age_at_clip_end(row, state, start.shift);
        start.timer.wait(self.ages.exits[state].wait, clip_end)
    }

    fn age_at_clip_end(&self, row: usize, state: usize, shift: i64) -> Option<u64> {
        let sprite = self.sprite(row);
        sprite.age_at_end(self.clip_table.clip(state as u8, sprite.variant)?, shift)
    }

    /// The time left on the timer of `row`, which is in `state`, if it ever ends.
    pub fn time_left(&self, row: usize, state: usize) -> Option<u64> {
        let start = self.ages.start(row);
        let run = start.timer.time_run(start.since, self.ages.reading(state));
        Some(self.wait(row, state, start)?.saturating_sub(run))
    }

    /// The timed flash of `row`, unless it is over.
    #[inline]
    pub fn flash(&self, row: usize) -> Option<Flash> {
        self.flashes.get(row, self.ages.now)
    }

    #[inline]
    pub fn walkers(&self) -> &Walkers {
        &self.walkers
    }

    /// The rows that have moved since the last step.
    #[inline]
    pub fn moved(&self) -> &Bits {
        &self.motion.current
    }

    /// Where `row` stood at the last step, if it has moved since.
    #[inline(always)]
    pub fn moved_from(&self, row: usize) -> Option<Vec2> {
        self.motion.current.contains(row).then(|| self.motion.previous[row])
    }

    /// Where the rows of `block` stood at the last step, given where they stand `now`. The answer may be put together in `space`.
    #[inline(always)]
    pub fn starts_of<'a>(
        &'a self,
        block: Block,
        now: &'a [Vec2; WORD],
        space: &'a mut [Vec2; WORD],
    ) -> &'a [Vec2; WORD] {
        let moved = block.lanes_in(&self.motion.current);
        if moved == block.lanes() {
            return block.read(&self.motion.previous, space);
        }
        *space = *now;
        moved.for_each(|lane| space[lane % WORD] = self.motion.previous[block.row(lane)]);
        space
    }

    pub fn validate(&self, roster: &Roster) {
        self.grid.validate();
        self.motion.validate(roster.live());
        self.climb.validate(roster.live());
        self.walkers.validate(roster.live());
        assert_eq!(self.grid.len(), roster.len(), "the grid holds only live rows");
        for row in roster.live().iter() {
            assert!(self.grid.contains(row as u32), "row {row} is in the grid");
            assert!(
                self.ages.since[row] <= self.ages.now,
                "row {row} entered its state in the past"
            );
            assert!(
                self.flash(row).is_none() || self.flashing.rows().contains(row),
                "row {row} is listed while it flashes"
            );
            let reach = self.clip_table.reach_of(roster.states()[row], &self.sprite(row));
            assert!(
                reach <= self.reaches.margin_of(row),
                "row {row} is culled with room for its sprite"
            );
        }
    }
}

impl Locate for BodyColumns {
    fn locate(&self, area: Bounds, out: &mut Vec<u32>) {
        self.grid.positioned_in(area, 1, out);
    }

    fn cost_of(&self, area: Bounds) -> (usize, usize) {
        self.grid.estimate(area)
    }

    #[inline]
    fn timer(&self, row: usize, state: usize) -> Option<Countdown> {
        let start = self.ages.start(row);
        let whole = self.wait(row, state, start)?;
        let due = start.timer.due(start.since, whole);
        Some(match due.and_then(|due| self.ages.exits[state].clock.moment(due)) {
            Some(due) => Countdown { whole: whole as f32, due, rate: start.timer.rate, held: 0.0 },
            None => {
                let held = self.time_left(row, state)? as f32;
                Countdown { whole: whole as f32, due: 0, rate: 0.0, held }
            }
        })
    }
}
