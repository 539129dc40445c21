//! The gate that every write to a body passes.

use super::columns::BodyColumns;
use super::state::BodyState;
use super::tags::Tags;
use super::walkers::Walkers;
use crate::clock::Exit;
use crate::collections::{History, LazyColumn, Rows, Word};
use crate::kernel::{prefetch, with_later};
use crate::reuse::clone_reusing;
use crate::sprite::{ClipTable, DrawSource, Journal};
use crate::table::{Roster, Row, State, Tag};
use crate::work::Counter;
use glam::{DVec2, Vec2};
use std::ops::Deref;
use std::sync::Arc;

/// What a write is about to change, which decides who is told.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Change {
    /// Anything: the row comes, goes or is replaced, or its depth changes.
    Whole,
    /// Its hitbox, footprint or layers, which are not drawn.
    Shape,
    /// Its sprite or its flash, but not its depth.
    Look,
    /// The moment from which its age and its clip are counted, or its timer.
    Start,
    /// Its position, by a move that is drawn and swept. Draw lists find moving rows in `Motion`, and not in the journal.
    Travel,
    /// Its position, with no travel.
    Jump,
    /// What it remembers of the crowd.
    Pace,
}

/// The columns are private to this file. Anyone can read them, but whoever wants to write says which rows and what kind of
/// [`Change`], and that is what notes it for snapshots, checksums and draw lists.
#[derive(Debug)]
pub(crate) struct Bodies {
    columns: BodyColumns,
    /// These are a gate of their own.
    pub tags: Tags,
    journal: Journal,
    histories: Histories,
}

clone_reusing!(for Bodies { columns, tags, journal, histories });

/// The two commonest changes each have a history of their own, so that a snapshot or a checksum can leave the rest of the row alone.
#[derive(Debug, Default)]
pub(crate) struct Histories {
    /// The rows of which anything may have changed.
    pub whole: History,
    /// The rows of which only the start may have.
    pub starts: History,
    /// The rows of which only the position and the walker may have.
    pub places: History,
}

clone_reusing!(for Histories { whole, starts, places });

impl Histories {
    #[inline(always)]
    fn of(&mut self, change: Change) -> &mut History {
        match change {
            Change::Whole | Change::Shape | Change::Look => &mut self.whole,
            Change::Start => &mut self.starts,
            Change::Travel | Change::Jump | Change::Pace => &mut self.places,
        }
    }

    fn all_mut(&mut self) -> [&mut History; 3] {
        [&mut self.whole, &mut self.starts, &mut self.places]
    }
}

impl Deref for Bodies {
    type Target = BodyColumns;

    #[inline(always)]
    fn deref(&self) -> &BodyColumns {
        &self.columns
    }
}

/// The gate.
impl Bodies {
    #[inline(always)]
    pub(super) fn write(&mut self, row: usize, change: Change) -> &mut BodyColumns {
        self.histories.of(change).note(row);
        self.tell_drawing(Word::of(row), change);
        &mut self.columns
    }

    #[inline(always)]
    pub(super) fn write_rows(&mut self, rows: Rows, change: Change) -> &mut BodyColumns {
        self.histories.of(change).note_rows(rows);
        let BodyColumns { grid, motion, .. } = &mut self.columns;
        match change {
            Change::Shape | Change::Pace => {}
            Change::Travel => motion.remember_rows(rows, grid.position_column()),
            _ => rows.for_each_word(|word| self.tell_drawing(word, change)),
        }
        &mut self.columns
    }

    #[inline(always)]
    fn tell_drawing(&mut self, word: Word, change: Change) {
        let BodyColumns { grid, motion, .. } = &mut self.columns;
        match change {
            Change::Whole => self.journal.replaced(word),
            Change::Jump => self.journal.moved(word),
            Change::Look | Change::Start => self.journal.restyled(word),
            Change::Travel => motion.remember(word, grid.position_column()),
            Change::Shape | Change::Pace => {}
        }
    }

    /// [`Change::Travel`] for `rows`, which are all the live ones, none of which has moved yet in this tick. It gives a buffer
    /// to fill with the new positions, and the old ones. The two have changed places, so the old are remembered with no copy.
    pub(super) fn write_all_positions(
        &mut self,
        rows: Rows,
        roster: &Roster,
    ) -> (&mut [Vec2], &[Vec2]) {
        let BodyColumns { grid, motion, .. } = &mut self.columns;
        debug_assert!(rows.len() == roster.len() && motion.current.len() == 0);
        self.histories.places.note_rows(rows);
        motion.remember_all(roster.live(), grid.position_column());
        let positions = grid.positions_mut(rows);
        std::mem::swap(positions, &mut motion.previous);
        (positions, &motion.previous)
    }

    /// Puts back the positions that were taken out of what [`positions_to_move`](Self::positions_to_move) gave.
    pub(crate) fn put_back_positions(&mut self, positions: Vec<Vec2>) {
        self.columns.grid.put_back_positions(positions);
    }

    /// Puts back the column that was taken out of what [`colors_to_tint`](Self::colors_to_tint) gave.
    pub(crate) fn put_back_colors(&mut self, colors: LazyColumn<[u32; 2]>) {
        self.columns.sprites.colors = colors;
    }

    /// For changing the clip table, and the reaches that follow from it. Snapshots compare that table by its address.
    pub(super) fn write_clips(&mut self) -> &mut BodyColumns {
        self.journal.all_changed();
        &mut self.columns
    }

    /// For changing the wait or the clock of `state`. Snapshots and checksums always take those whole, and draw lists see them only
    /// through looks that change with age.
    pub(crate) fn write_exit(&mut self, state: usize) -> &mut Exit {
        if self.clip_table.ageing(state).reads_timer() {
            self.journal.all_changed();
        }
        &mut self.columns.ages.exits[state]
    }

    /// For changing the sets and the stride of the walkers. Snapshots and checksums always take those whole, or have no need of them.
    pub(super) fn walker_sets_mut(&mut self) -> &mut Walkers {
        &mut self.columns.walkers
    }

    /// Takes `by` from every position that the rows have or remember, so that nothing sees them move.
    pub(crate) fn shift_origin(&mut self, by: Vec2, roster: &Roster) {
        self.histories.places.restart();
        self.journal.all_moved(roster.live());
        let BodyColumns { grid, motion, walkers, origin, .. } = &mut self.columns;
        grid.shift_origin(by);
        motion.previous.iter_mut().for_each(|position| *position -= by);
        walkers.shift_origin(by);
        *origin += by.as_dvec2();
    }

    /// For a field with no rows. Snapshots and checksums always take the origin whole.
    pub(crate) fn set_origin(&mut self, origin: DVec2) {
        self.columns.origin = origin + 0.0;
    }

    /// For a change to every row at once.
    pub(super) fn write_everything(&mut self) -> &mut BodyColumns {
        self.histories.all_mut().into_iter().for_each(History::restart);
        self.write_clips()
    }
}

/// Upkeep, which changes no row.
impl Bodies {
    pub(crate) fn new<R: Row>(cell_size: f32, clip_table: Arc<ClipTable>) -> Self {
        let (journal, histories) = Default::default();
        let columns = BodyColumns::new(cell_size, R::State::ALL.len(), clip_table);
        Self { columns, tags: Tags::new(R::Tag::ALL.len()), journal, histories }
    }

    pub(crate) fn reserve(&mut self, additional: usize) {
        self.columns.grid.reserve(additional);
        self.columns.ages.since.reserve(additional);
    }

    pub(crate) fn rebin(&mut self) {
        self.columns.grid.rebin();
    }

    /// Bins on all threads, if the next query would otherwise do it on one.
    #[inline]
    pub(crate) fn prepare_for_query(&mut self) {
        self.columns.grid.prepare(1);
    }

    /// Ends a tick, and advances the clock by `elapsed` units.
    pub(crate) fn end_tick(&mut self, elapsed: u64) {
        let BodyColumns { motion, climb, grid, ages, flashes, flashing, .. } = &mut self.columns;
        motion.end_tick(&mut self.journal);
        climb.end_tick(&mut self.journal);
        grid.end_tick();
        ages.advance(elapsed);
        flashing.prune(flashes, ages.now);
    }

    /// As [`Tags::remove_due`], now. It prefetches the id and the position of each row, for the list of those that lost the tag.
    #[inline]
    pub(crate) fn remove_due_tag(&mut self, tag: usize, rows: &mut Vec<u32>, roster: &Roster) {
        self.tags.remove_due(tag, self.columns.ages.now, rows, |row| {
            roster.prefetch(row);
            prefetch(self.columns.positions(), row);
        });
    }

    pub(crate) fn draw_source<'a>(&'a self, roster: &'a Roster) -> DrawSource<'a> {
        DrawSource {
            live: roster.live(),
            allowed: None,
            states: roster.states(),
            positions: self.positions(),
            travelling: self.motion.travelling(),
            unsettled: [
                &self.motion.current,
                &self.motion.last,
                &self.climb.current,
                &self.climb.last,
            ],
            heights: &self.sprites.heights,
            climbing: self.climb.travelling(),
            previous_heights: &self.climb.previous,
            previous: &self.motion.previous,
            alpha: 1.0,
            down: 1.0,
            sprites: &self.sprites,
            flashes: &self.flashes,
            reaches: &self.reaches,
            since: &self.ages.since,
            shifts: &self.ages.shifts,
            now: self.ages.now,
            origin: self.origin,
            clip_table: &self.clip_table,
            journal: &self.journal,
            locator: &self.columns,
        }
    }
}

/// Snapshots. They write past the gate, since they take over the source's histories with its rows.
impl Bodies {
    pub(crate) fn track_changes(&mut self, table_rows: usize) {
        self.histories.all_mut().into_iter().for_each(|history| history.turn_on(table_rows));
        self.tags.histories_mut().for_each(|history| history.turn_on(table_rows));
    }

    #[inline]
    pub(crate) fn end_history_tick(&mut self, table_rows: usize) {
        self.histories.all_mut().into_iter().for_each(|history| history.end_tick(table_rows));
        self.tags.histories_mut().for_each(|history| history.end_tick(table_rows));
    }

    #[cfg(feature = "serde")]
    pub(crate) fn histories(&self) -> &Histories {
        &self.histories
    }

    /// As `clone_from`, at the cost of the rows that differ if those are known and few. `roster` is the source's.
    pub(crate) fn clone_changes_from(
        &mut self,
        source: &Self,
        roster: &Roster,
        space: &mut Vec<u32>,
    ) {
        if self.try_to_patch(source, roster, space).is_none() {
            Counter::RowsVisited.add(roster.states().len());
            self.columns.clone_from(&source.columns);
        }
        self.tags.clone_changes_from(&source.tags, roster.states().len(), space);
        // A draw list compares each row that it shows with what it has kept, and sends only those that differ.
        self.journal.all_changed();
        self.histories.clone_from(&source.histories);
    }

    /// If it gives `None`, the columns are left half patched, and have to be copied whole.
    fn try_to_patch(&mut self, source: &Self, roster: &Roster, space: &mut Vec<u32>) -> Option<()> {
        let (own, ours, theirs) = (&mut self.columns, &self.histories, &source.histories);
        let count = roster.states().len();
        Arc::ptr_eq(&own.clip_table, &source.clip_table).then_some(())?;
        // This comes first, since the reach of a row allows for its climb.
        own.climb.clone_moving_from(&source.climb, &source.sprites.heights);
        if let Some(last) = source.sprites.heights.len().checked_sub(1) {
            own.sprites.make_room_for_height(last, 0);
        }
        // These two also edit the grid's cells, so only half as many rows as usual are worth copying one by one.
        for &row in &*ours.whole.few_differing(&theirs.whole, count / 2, space)? {
            own.clone_row_from(source, row as usize, roster);
        }
        let moved = ours.places.few_differing(&theirs.places, count / 2, space)?;
        for row in moved.iter().map(|&row| row as usize).filter(|&row| roster.live().contains(row))
        {
            own.grid.relocate(row, source.positions()[row]);
            let capacity = own.capacity();
            own.walkers.set(row, source.walkers.get(row), capacity);
        }
        for (row, later) in with_later(ours.starts.few_differing(&theirs.starts, count, space)?) {
            prefetch(&own.ages.since, later);
            prefetch(&source.ages.since, later);
            if roster.live().contains(row) {
                own.ages.set_start(row, source.ages.start(row));
                own.update_reach(row, roster);
            }
        }
        own.motion.clone_moving_from(&source.motion, own.grid.position_column());
        own.flashing.clone_rows_from(&source.flashing);
        own.walkers.seen.refill(source.walkers.seen.words());
        own.walkers.stride = source.walkers.stride;
        own.walkers.doubt_leaders();
        own.ages.now = source.ages.now;
        own.origin = source.origin;
        own.ages.exits.clone_from(&source.ages.exits);
        Some(())
    }
}

impl BodyColumns {
    fn clone_row_from(&mut self, source: &Self, row: usize, roster: &Roster) {
        match (self.grid.contains(row as u32), roster.live().contains(row)) {
            (false, false) => return,
            (true, false) => {
                self.grid.delete(row);
                self.walkers.forget(row);
                return self.reaches.remove(row);
            }
            (false, true) => self.grid.add(row, source.grid.entry(row)),
            (true, true) => self.grid.replace(row, source.grid.entry(row)),
        }
        // A new member of `BodyState` fails to compile here, until it is copied too. `Motion` is copied apart from the rows.
        let _ = |BodyState { start: _, place: _, outfit: _, passing: _ }| {};
        self.ages.set_start(row, source.ages.start(row));
        // A flash that is over is copied too, since the next restore may go back to a time when it was not.
        self.flashes.set(row, source.flashes.get(row, 0), self.capacity());
        let capacity = self.capacity();
        self.walkers.set(row, source.walkers.get(row), capacity);
        self.store_sprite(row, &source.sprite(row), roster);
    }
}
