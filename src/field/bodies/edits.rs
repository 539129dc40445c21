//! Each way of changing a body.

use super::ages::Start;
use super::body::Body;
use super::columns::BodyColumns;
use super::state::{BodyState, Outfit, Passing, Place};
use super::store::{Bodies, Change};
use crate::collections::{LazyColumn, Rows, WORD, Word};
use crate::geom::{Hitbox, Layers};
use crate::grid::Entry;
use crate::kernel::{Block, Input, apply};
use crate::sprite::{Ageing, Clip, Flash, Material, Sprite};
use crate::table::Roster;
use crate::work::Counter;
use glam::Vec2;
use std::sync::Arc;

/// Rows coming and going. `roster` has the row's new state already, here and below.
impl Bodies {
    #[inline(always)]
    pub(crate) fn add(&mut self, row: usize, body: &Body, start: Start, roster: &Roster) {
        debug_assert!(!self.grid.contains(row as u32), "row {row} has no body yet");
        let columns = self.write(row, Change::Whole);
        columns.grid.add(row, body.entry());
        columns.reset_row(row, &body.sprite, start, roster);
    }

    /// As removing the row and adding it again.
    #[inline(always)]
    pub(crate) fn replace(&mut self, row: usize, body: &Body, start: Start, roster: &Roster) {
        self.tags.remove_all(row);
        let columns = self.write(row, Change::Whole);
        columns.motion.forget(row);
        columns.climb.forget(row);
        columns.grid.replace(row, body.entry());
        columns.reset_row(row, &body.sprite, start, roster);
    }

    #[inline]
    pub(crate) fn remove(&mut self, row: usize) {
        self.tags.remove_all(row);
        let BodyColumns { grid, motion, climb, reaches, walkers, .. } =
            self.write(row, Change::Whole);
        grid.delete(row);
        walkers.forget(row);
        motion.forget(row);
        climb.forget(row);
        reaches.remove(row);
    }

    /// Moves a body, with all its state, to the free row `new`.
    pub(crate) fn rename(&mut self, old: usize, new: usize, roster: &Roster) {
        let BodyState { start, place, outfit, passing } = self.state(old);
        let (Place { position, walker }, Passing { moved_from, flash, is_seen }) = (place, passing);
        let Outfit { hitbox, footprint, layers, sprite } = outfit;
        self.add(new, &Body { position, hitbox, footprint, layers, sprite }, start, roster);
        self.set_flash(new, flash);
        moved_from.into_iter().for_each(|from| self.set_moved_from(new, from));
        self.restore_walker(new, walker, is_seen);
        self.tags.copy(old, new, self.capacity());
        self.remove(old);
    }

    pub(crate) fn clear(&mut self) {
        self.tags.clear();
        let BodyColumns { grid, motion, climb, reaches, clip_table, walkers, .. } =
            self.write_everything();
        grid.clear();
        walkers.clear();
        motion.clear();
        climb.clear();
        reaches.clear(clip_table);
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        let columns = self.write_everything();
        columns.grid.shrink_to_fit();
        let rows = columns.positions().len();
        columns.motion.shrink_to(rows);
        columns.climb.shrink_to(rows);
        columns.sprites.shrink_to(rows);
        columns.flashes.shrink_to(rows);
        columns.walkers.shrink_to(rows);
        columns.reaches.shrink_to_fit();
        columns.ages.shrink_to(rows);
        self.tags.shrink_to(rows);
    }
}

impl BodyColumns {
    /// Sets all that a new occupant of `row` has outside the grid.
    #[inline(always)]
    fn reset_row(&mut self, row: usize, sprite: &Sprite, start: Start, roster: &Roster) {
        self.ages.set_start(row, start);
        self.flashes.set(row, None, 0);
        self.walkers.forget(row);
        self.store_sprite(row, sprite, roster);
    }

    fn update_reaches(&mut self, rows: impl Iterator<Item = usize>, roster: &Roster) {
        self.reaches.note_clips(&self.clip_table, roster.live());
        if self.reaches.is_mixed() {
            Counter::RowsVisited.add(rows.map(|row| self.update_reach(row, roster)).count());
        }
    }
}

/// The rules of drawing.
impl Bodies {
    pub(crate) fn set_clips(&mut self, state: usize, clips: &[Clip], roster: &Roster) {
        let columns = self.write_clips();
        columns.clip_table = Arc::new(columns.clip_table.with(state, clips));
        columns.update_reaches(roster.list(state).iter().map(|&row| row as usize), roster);
    }

    pub(crate) fn set_material(&mut self, material: Option<&Material>, roster: &Roster) {
        if material != self.clip_table.material.as_ref() {
            let columns = self.write_clips();
            columns.clip_table = Arc::new(columns.clip_table.with_material(material));
            columns.update_reaches(roster.live().iter(), roster);
        }
    }

    pub(crate) fn set_ageing(&mut self, state: usize, ageing: Ageing, roster: &Roster) {
        let old = self.clip_table.ageing(state);
        if ageing != *old {
            let grows = ageing.most_growth() != old.most_growth();
            let columns = self.write_clips();
            columns.clip_table = Arc::new(columns.clip_table.with_ageing(state, ageing));
            if grows {
                columns.update_reaches(roster.list(state).iter().map(|&row| row as usize), roster);
            }
        }
    }
}

/// Ages, shapes and looks. Every `row` is live.
impl Bodies {
    /// For a row that enters a state, or is given an age or another timer.
    #[inline(always)]
    pub(crate) fn restart(&mut self, row: usize, start: Start, roster: &Roster) {
        debug_assert!(start.since <= self.ages.now, "a row cannot enter a state in the future");
        let columns = self.write(row, Change::Start);
        columns.ages.set_start(row, start);
        columns.update_reach(row, roster);
    }

    pub(crate) fn set_hitbox(&mut self, row: usize, hitbox: Hitbox) {
        if hitbox != self.grid.hitbox(row) {
            self.disturb(row);
        }
        let grid = &mut self.write(row, Change::Shape).grid;
        grid.replace(row, Entry { hitbox, ..grid.entry(row) });
    }

    pub(crate) fn set_footprint(&mut self, row: usize, footprint: Option<Hitbox>) {
        if footprint != self.grid.footprint(row) {
            self.disturb(row);
        }
        let grid = &mut self.write(row, Change::Shape).grid;
        grid.replace(row, Entry { footprint, ..grid.entry(row) });
    }

    pub(crate) fn set_layers(&mut self, row: usize, layers: Layers) {
        if layers != self.grid.layers(row) {
            self.disturb(row);
        }
        self.write(row, Change::Shape).grid.set_layers(row as u32, layers);
    }

    #[inline]
    pub(crate) fn set_flash(&mut self, row: usize, flash: Option<Flash>) {
        let columns = self.write(row, Change::Look);
        columns.flashes.set(row, flash, columns.capacity());
        if flash.is_some() {
            columns.flashing.add(row);
        }
    }

    /// The clip carries on from where it was, whatever the new speed.
    #[inline]
    pub(crate) fn set_sprite(&mut self, row: usize, sprite: Sprite, roster: &Roster) {
        let old = self.sprite(row);
        let change = if sprite.depth == old.depth { Change::Look } else { Change::Whole };
        let columns = self.write(row, change);
        if sprite.height != old.height {
            let capacity = columns.capacity();
            columns.sprites.make_room_for_height(row, capacity);
            columns.climb.remember(Word::of(row), &columns.sprites.heights);
        }
        if sprite.speed != old.speed {
            let (age, mut start) = (columns.ages.age(row), columns.ages.start(row));
            start.shift = start.shift.saturating_add(old.played_in(age) - sprite.played_in(age));
            columns.ages.set_start(row, start);
        }
        columns.store_sprite(row, &sprite, roster);
    }

    /// Sets the rotation of the rows of some `lanes` of `block`.
    #[inline(always)]
    pub(crate) fn set_rotations(&mut self, block: Block, lanes: Word, rotations: &[f32; WORD]) {
        if lanes.mask != 0 {
            let columns = block.with_rows(lanes, |rows| self.write_rows(rows, Change::Look));
            let capacity = columns.capacity();
            lanes.for_each(|lane| {
                columns.sprites.set_rotation(block.row(lane), rotations[lane % WORD], capacity)
            });
        }
    }

    /// Negates the x scale of the rows of some `lanes` of `block`, which leaves their reaches as they are.
    #[inline(always)]
    pub(crate) fn mirror(&mut self, block: Block, lanes: Word) {
        if lanes.mask != 0 {
            let columns = block.with_rows(lanes, |rows| self.write_rows(rows, Change::Look));
            lanes.for_each(|lane| columns.sprites.mirror(block.row(lane), columns.capacity()));
        }
    }

    /// The column with the tints, of which the caller is about to change those of `rows`. It has every row.
    pub(crate) fn colors_to_tint(&mut self, rows: Rows) -> &mut LazyColumn<[u32; 2]> {
        // The positions may be lent out just now, so the rows are counted by their ages.
        let (count, capacity) = (self.ages.since.len(), self.capacity());
        let colors = &mut self.write_rows(rows, Change::Look).sprites.colors;
        colors.first_rows_mut(count, capacity);
        colors
    }
}

/// Positions. Every `row` is live.
impl Bodies {
    #[inline]
    pub(crate) fn move_to(&mut self, row: usize, position: Vec2) {
        self.write(row, Change::Travel).grid.relocate(row, position);
    }

    pub(crate) fn teleport(&mut self, row: usize, position: Vec2) {
        self.disturb(row);
        self.jump(row, position);
        self.write(row, Change::Jump).climb.forget(row);
    }

    /// Puts the row back where it stood at the last step, as if it had not moved.
    pub(super) fn undo_move(&mut self, row: usize) {
        if let Some(from) = self.moved_from(row).filter(|from| from.is_finite()) {
            self.jump(row, from);
        }
    }

    fn jump(&mut self, row: usize, position: Vec2) {
        let columns = self.write(row, Change::Jump);
        columns.motion.forget(row);
        columns.grid.relocate(row, position);
    }

    /// Moves the row and the start of its present step alike, so that it keeps that step, and no travel is drawn for the jump.
    pub(crate) fn shift(&mut self, row: usize, position: Vec2) {
        self.disturb(row);
        let BodyColumns { motion, grid, .. } = self.write(row, Change::Jump);
        let offset = position - grid.positions()[row];
        motion.previous.get_mut(row).into_iter().for_each(|previous| *previous += offset);
        grid.relocate(row, position);
    }

    /// Makes it a row that has come `from` there since the last step.
    pub(crate) fn set_moved_from(&mut self, row: usize, from: Vec2) {
        let position = self.positions()[row];
        self.jump(row, from);
        self.move_to(row, position);
    }

    /// The positions, of which the caller is about to move those of `rows`.
    pub(crate) fn positions_to_move(&mut self, rows: Rows) -> &mut Vec<Vec2> {
        self.write_rows(rows, Change::Travel).grid.positions_mut(rows)
    }

    /// `position = step(position, other)`, where `other` is in the same row of `others`. Free rows may be shown to `step` too.
    pub(crate) fn move_rows<I: Input>(
        &mut self,
        rows: Rows,
        roster: &Roster,
        others: I,
        step: impl Fn(Vec2, I::Item) -> Vec2 + Sync + Copy,
    ) {
        // When every row moves and most rows live, it is quicker to run over the holes too than to copy the old positions.
        // `work` is tested before `len` because it counts no bits.
        let length = self.positions().len();
        let are_all =
            2 * roster.len() > length && rows.work() >= roster.len() && rows.len() == roster.len();
        if !are_all || self.motion.current.len() > 0 {
            return apply::combine(rows, &mut self.positions_to_move(rows)[..], others, step);
        }
        let (positions, old) = self.write_all_positions(rows, roster);
        let all = Rows::Span(0, length.min(roster.states().len()));
        apply::combine(all, positions, (old, others), move |_, (old, other)| step(old, other));
    }
}
