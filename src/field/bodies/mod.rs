//! The columns that every field has, and the one place where they change.

mod read;
mod snapshot;

use super::Body;
use super::ages::{Ages, Start};
use super::motion::Motion;
use crate::collections::{History, LazyColumn, Rows, WORD, Word};
use crate::geom::{Hitbox, Layers};
use crate::grid::{Entry, Grid};
use crate::kernel::{Input, apply};
use crate::reuse::clone_reusing;
use crate::sprite::{
    Clip, ClipTable, Fade, Flash, Flashes, Journal, Material, Reaches, Sprite, SpriteColumns,
};
use crate::table::Roster;
use crate::work::Counter;
use glam::Vec2;
use std::sync::Arc;

/// The parts are private and lent out only to be read, so that no change can miss the grid or the
/// journal. Every `row` given to these methods is live, except that of `add`.
#[derive(Debug)]
pub(crate) struct Bodies {
    /// Owns the positions, hitboxes and layers.
    grid: Grid,
    motion: Motion,
    /// The share of its step that each row gives up, for the crowd ahead of it.
    slowness: LazyColumn<f32>,
    ages: Ages,
    sprites: SpriteColumns,
    flashes: Flashes,
    reaches: Reaches,
    clip_table: Arc<ClipTable>,
    journal: Journal,
    /// Of all that is kept for each row, but for `motion` and what `restarted` has.
    history: History,
    /// Of rows that only entered a state, which is the commonest change and touches little.
    restarted: History,
}

clone_reusing!(for Bodies { grid, motion, slowness, ages, sprites, flashes, reaches, clip_table, journal, history, restarted });

impl Bodies {
    pub(crate) fn new(cell_size: f32, clip_table: Arc<ClipTable>) -> Self {
        Self {
            grid: Grid::new(cell_size),
            motion: Motion::default(),
            slowness: LazyColumn::default(),
            ages: Ages::new(),
            sprites: SpriteColumns::default(),
            flashes: Flashes::default(),
            reaches: Reaches::new(&clip_table),
            clip_table,
            journal: Journal::default(),
            history: History::default(),
            restarted: History::default(),
        }
    }

    pub(crate) fn reserve(&mut self, additional: usize) {
        self.grid.reserve(additional);
        self.ages.since.reserve(additional);
    }

    /// `roster` has the row's state already, here and below.
    #[inline(always)]
    pub(crate) fn add(&mut self, row: usize, body: &Body, start: Start, roster: &Roster) {
        self.grid.add(row, body.entry());
        self.dress(row, body, start, roster);
    }

    /// Whether every row has the default [`Body`] but for its position, no other state, and no cells to keep up. Then
    /// [`replace_plain`](Self::replace_plain) will do.
    pub(crate) fn is_plain(&self) -> bool {
        self.grid.is_plain()
            && self.sprites.is_blank()
            && self.flashes.is_blank()
            && self.slowness.is_blank()
            && self.ages.shifts.is_blank()
            && !self.reaches.is_mixed()
    }

    #[inline(always)]
    pub(crate) fn replace_plain(&mut self, row: usize, position: Vec2) {
        self.motion.forget(row);
        self.grid.relocate_plain(row, position);
        self.ages.since[row] = self.ages.now;
        self.journal.moved(Word::of(row));
        self.history.note(row);
    }

    /// As removing and adding it.
    #[inline(always)]
    pub(crate) fn replace(&mut self, row: usize, body: &Body, roster: &Roster) {
        self.motion.forget(row);
        self.grid.replace(row, body.entry());
        self.dress(row, body, self.ages.fresh(), roster);
    }

    /// All that a new occupant of `row` needs outside the grid.
    #[inline(always)]
    fn dress(&mut self, row: usize, body: &Body, start: Start, roster: &Roster) {
        self.ages.set_start(row, start);
        self.flashes.set(row, None, 0);
        self.slowness.set(row, 0.0, 0);
        self.store_sprite(row, &body.sprite, roster);
        self.journal.moved(Word::of(row));
        self.history.note(row);
    }

    #[inline]
    pub(crate) fn remove(&mut self, row: usize) {
        self.grid.delete(row);
        self.motion.forget(row);
        self.reaches.remove(row);
        self.journal.moved(Word::of(row));
        self.history.note(row);
    }

    /// Moves a body to the free row `new`.
    pub(crate) fn rename(&mut self, old: usize, new: usize, roster: &Roster) {
        self.add(new, &self.body(old), self.ages.start(old), roster);
        self.set_flash(new, self.flash(old));
        self.set_slowness(new, self.slowness(old));
        self.remove(old);
    }

    pub(crate) fn clear(&mut self) {
        self.grid.clear();
        self.motion.clear();
        self.reaches.clear(&self.clip_table);
        self.history.restart(self.positions().len());
        self.journal.all_changed();
    }

    #[inline]
    pub(crate) fn restart(&mut self, row: usize, start: Start, roster: &Roster) {
        self.ages.set_start(row, start);
        self.classify(row, roster);
        self.journal.restyled(Word::of(row));
        self.restarted.note(row);
    }

    #[inline]
    fn classify(&mut self, row: usize, roster: &Roster) {
        if self.reaches.is_mixed() {
            self.reaches
                .set(row, self.clip_table.reach_of(roster.states()[row], &self.sprite(row)));
        }
    }

    pub(crate) fn set_clips(&mut self, state: usize, clips: &[Clip], roster: &Roster) {
        self.clip_table = Arc::new(self.clip_table.with(state, clips));
        self.reaches.note_clips(&self.clip_table, roster.live());
        if self.reaches.is_mixed() {
            Counter::RowsVisited.add(roster.list(state).len());
            roster.list(state).iter().for_each(|&row| self.classify(row as usize, roster));
        }
        self.journal.all_changed();
    }

    pub(crate) fn set_material(&mut self, material: Option<&Material>, roster: &Roster) {
        if material == self.clip_table.material.as_ref() {
            return;
        }
        self.clip_table = Arc::new(self.clip_table.with_material(material));
        self.reaches.note_clips(&self.clip_table, roster.live());
        if self.reaches.is_mixed() {
            Counter::RowsVisited.add(roster.live().len());
            roster.live().iter().for_each(|row| self.classify(row, roster));
        }
        self.journal.all_changed();
    }

    pub(crate) fn set_fade(&mut self, state: usize, fade: Fade) {
        if fade != self.clip_table.fade(state) {
            Arc::make_mut(&mut self.clip_table).set_fade(state, fade);
            self.journal.all_changed();
        }
    }

    #[inline]
    pub(crate) fn set_flash(&mut self, row: usize, flash: Option<Flash>) {
        self.flashes.set(row, flash, self.capacity());
        self.journal.restyled(Word::of(row));
        self.history.note(row);
    }

    pub(crate) fn set_hitbox(&mut self, row: usize, hitbox: Hitbox) {
        self.grid.replace(row, Entry { hitbox, ..self.grid.entry(row) });
        self.history.note(row);
    }

    pub(crate) fn set_footprint(&mut self, row: usize, footprint: Option<Hitbox>) {
        self.grid.replace(row, Entry { footprint, ..self.grid.entry(row) });
        self.history.note(row);
    }

    pub(crate) fn set_slowness(&mut self, row: usize, slowness: f32) {
        self.slowness.set(row, slowness, self.capacity());
        self.history.note(row);
    }

    /// Sets the rotation of the rows of `word`.
    #[inline(always)]
    pub(crate) fn set_rotations(&mut self, word: Word, rotations: &[f32; WORD]) {
        let changed = self.sprites.set_rotations(word, rotations, self.capacity());
        if changed.mask != 0 {
            self.journal.restyled(changed);
        }
        self.history.note_rows(Rows::Words(&[word]));
    }

    #[inline(always)]
    pub(crate) fn sprites(&self) -> &SpriteColumns {
        &self.sprites
    }

    pub(crate) fn set_layers(&mut self, row: usize, layers: Layers) {
        self.grid.set_layers(row as u32, layers);
        self.history.note(row);
    }

    /// The clip carries on from where it was, whatever the new speed.
    #[inline]
    pub(crate) fn set_sprite(&mut self, row: usize, sprite: Sprite, roster: &Roster) {
        let old = self.sprite(row);
        if sprite.speed != old.speed {
            let age = self.ages.age(row);
            let mut start = self.ages.start(row);
            start.shift = start.shift.saturating_add(old.played_in(age) - sprite.played_in(age));
            self.ages.set_start(row, start);
        }
        self.store_sprite(row, &sprite, roster);
        self.history.note(row);
        if sprite.depth == old.depth {
            self.journal.restyled(Word::of(row));
        } else {
            self.journal.moved(Word::of(row));
        }
    }

    /// Negates the x scales, which leaves each sprite's reach as it is.
    #[inline(always)]
    pub(crate) fn mirror(&mut self, word: Word) {
        if word.mask != 0 {
            let capacity = self.capacity();
            word.for_each(|row| self.sprites.mirror(row, capacity));
            self.journal.restyled(word);
            self.history.note_rows(Rows::Words(&[word]));
        }
    }

    #[inline(always)]
    fn store_sprite(&mut self, row: usize, sprite: &Sprite, roster: &Roster) {
        self.sprites.set(row, sprite, self.capacity());
        self.reaches.note_scale(sprite.max_scale(), roster.live());
        self.classify(row, roster);
    }

    #[inline]
    pub(crate) fn move_to(&mut self, row: usize, position: Vec2) {
        self.motion.begin(self.grid.position_column());
        self.motion.remember(Word::of(row), self.grid.positions());
        self.grid.relocate(row, position);
        self.history.note(row);
    }

    pub(crate) fn teleport(&mut self, row: usize, position: Vec2) {
        self.motion.forget(row);
        self.grid.relocate(row, position);
        self.journal.moved(Word::of(row));
        self.history.note(row);
    }

    /// Moves it with no travel drawn, and keeps the step that it is taking.
    pub(crate) fn shift(&mut self, row: usize, position: Vec2) {
        let offset = position - self.positions()[row];
        self.motion.previous.get_mut(row).into_iter().for_each(|previous| *previous += offset);
        self.grid.relocate(row, position);
        self.journal.moved(Word::of(row));
        self.history.note(row);
    }

    /// Sets `steps` to how far each of `rows` has moved in this tick, and takes back its slowness's share of that.
    pub(crate) fn hold_back(&mut self, rows: Rows, steps: &mut [Vec2]) {
        self.positions_to_move(rows);
        let positions = self.grid.positions_mut(rows);
        let slowness = &*self.slowness.first_rows_mut(positions.len(), self.ages.since.capacity());
        apply::combine(
            rows,
            steps,
            (positions.as_slice(), self.motion.previous.as_slice()),
            |_, (to, from)| {
                let step = to - from;
                if step.length_squared() < f32::INFINITY { step } else { Vec2::ZERO }
            },
        );
        apply::combine(rows, positions, (&*steps, slowness), |position, (step, slowness)| {
            position - step * if slowness < 1.0 { slowness } else { 1.0 }
        });
    }

    /// `slowness = change(slowness, pressure)`, after [`hold_back`](Self::hold_back).
    pub(crate) fn change_slowness(
        &mut self,
        rows: Rows,
        pressures: &[f32],
        change: impl Fn(f32, f32) -> f32 + Sync + Copy,
    ) {
        self.history.note_rows(rows);
        apply::combine(rows, self.slowness.first_rows_mut(0, 0), pressures, change);
    }

    /// The positions, of which the caller is about to move those of `rows`.
    pub(crate) fn positions_to_move(&mut self, rows: Rows) -> &mut [Vec2] {
        self.motion.begin(self.grid.position_column());
        self.history.note_rows(rows);
        rows.for_each_word(|word| self.motion.remember(word, self.grid.positions()));
        self.grid.positions_mut(rows)
    }

    /// `position = step(position, other)`, where `other` is in the same row of `others`. Free rows may be
    /// shown to `step` too.
    pub(crate) fn move_rows<I: Input>(
        &mut self,
        rows: Rows,
        roster: &Roster,
        others: I,
        step: impl Fn(Vec2, I::Item) -> Vec2 + Sync + Copy,
    ) {
        let length = self.positions().len();
        let are_all =
            2 * roster.len() > length && rows.work() >= roster.len() && rows.len() == roster.len();
        if !are_all || self.motion.current.len() > 0 {
            return apply::combine(rows, self.positions_to_move(rows), others, step);
        }
        // The new positions go into the other buffer, which leaves the old ones remembered with no copy.
        self.motion.begin(self.grid.position_column());
        self.motion.remember_all(roster.live());
        self.history.note_rows(rows);
        let positions = self.grid.positions_mut(rows);
        std::mem::swap(positions, &mut self.motion.previous);
        let old = (self.motion.previous.as_slice(), others);
        let all = Rows::Span(0, length.min(roster.states().len()));
        apply::combine(all, positions, old, move |_, (position, other)| step(position, other));
    }

    pub(crate) fn rebin(&mut self) {
        self.grid.rebin();
    }

    /// Bins on all threads, if the next query would otherwise do it on one.
    #[inline]
    pub(crate) fn prepare_for_query(&mut self) {
        self.grid.prepare(1);
    }

    #[inline]
    pub(crate) fn end_tick(&mut self, elapsed: u64) {
        self.motion.end_tick(&mut self.journal);
        self.grid.end_tick();
        self.ages.advance(elapsed);
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.journal.all_changed();
        self.history.restart(self.positions().len());
        self.motion = Motion::default();
        self.grid.shrink_to_fit();
        let rows = self.positions().len();
        self.sprites.shrink_to(rows);
        self.flashes.shrink_to(rows);
        self.slowness.shrink_to(rows);
        self.reaches.shrink_to_fit();
        self.ages.shrink_to(rows);
    }
}
