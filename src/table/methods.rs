//! The methods of a table.

use super::{
    CloneColumns, CommandBuffer, Container, EqColumns, Host, Id, Parts, Picked, Query, Roster, Row,
    Selection, Selector, State, Store, Table, by_id, commit,
};
use crate::collections::Bits;
use crate::reuse::Scratch;
use std::fmt;

impl<R: Row> Clone for Table<R>
where
    R::Columns: CloneColumns,
{
    fn clone(&self) -> Self {
        if let Some(mut copy) = self.spare.take_copy() {
            copy.clone_from(self);
            return copy;
        }
        Self {
            roster: self.roster.clone(),
            columns: self.columns.clone_whole(),
            commands: self.commands.clone(),
            scratch: Scratch::default(),
            spare: self.spare.clone(),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        let (space, count) = (&mut self.scratch.0.differing, source.roster.states().len());
        match self.roster.history().few_differing(source.roster.history(), count, space) {
            Some(rows) => self.roster.clone_rows_from(&source.roster, rows),
            None => self.roster.clone_from(&source.roster),
        }
        self.columns.clone_changes_from(&source.columns, count, space);
        self.commands.clone_from(&source.commands);
        self.spare.clone_from(&source.spare);
    }
}

/// A table that tracks its changes leaves its buffers for the next `clone` of one of its copies.
impl<R: Row> Drop for Table<R> {
    fn drop(&mut self) {
        std::mem::take(&mut self.spare).keep(|| std::mem::take(self));
    }
}

impl<R: Row> Table<R> {
    /// An empty table.
    pub fn new() -> Self {
        Self::from_parts(Roster::new(R::State::ALL.len()), R::Columns::default())
    }

    pub(crate) fn from_parts(roster: Roster, columns: R::Columns) -> Self {
        let (commands, scratch, spare) = Default::default();
        Self { roster, columns: Store::new(columns), commands, scratch, spare }
    }

    /// As [`Field::track_changes`](crate::Field::track_changes). A table's tick ends at each [`commit`](Self::commit).
    pub fn track_changes(&mut self) {
        self.start_histories();
        self.spare.turn_on();
    }

    pub(crate) fn start_histories(&mut self) {
        let count = self.roster.states().len();
        self.roster.history_mut().turn_on(count);
        self.columns.track_changes(count);
    }

    #[inline]
    pub(crate) fn end_tick(&mut self) {
        if self.columns.is_tracking() {
            let count = self.roster.states().len();
            self.spare.end_tick();
            self.roster.history_mut().end_tick(count);
            self.columns.end_tick(count);
        }
    }

    /// Adds a row in `state`, reusing a free row if there is one. It is O(1) while there is [room](Self::reserve).
    ///
    /// # Panics
    /// Past [`MAX_ROWS`](super::MAX_ROWS).
    #[inline]
    pub fn spawn(&mut self, state: R::State, values: R) -> Id<R> {
        let row = self.roster.add(state.index());
        values.store(self.columns.write_row(row), row);
        self.roster.id(row)
    }

    /// Adds many rows in `state`, and selects them. In a table with no free rows they are
    /// neighbours, in the order given. It costs O(new rows). If the table has to grow, it reserves 1/16 more rows than it then has.
    ///
    /// # Panics
    /// Past [`MAX_ROWS`](super::MAX_ROWS).
    pub fn spawn_many(
        &mut self,
        state: R::State,
        rows: impl IntoIterator<Item = R>,
    ) -> Selection<'_, Self> {
        let rows = rows.into_iter();
        self.make_room(Some(state), rows.size_hint().0);
        Selection::of_spawned(self, rows, |table, values| table.spawn(state, values))
    }

    /// Makes room for `additional` more rows, so that no spawn has to copy the columns to grow them. It may cost that copy now.
    ///
    /// # Panics
    /// Past [`MAX_ROWS`](super::MAX_ROWS).
    pub fn reserve(&mut self, additional: usize) {
        self.make_room(None, additional);
    }

    /// Reserves the roster and the columns, and gives the number of rows beyond the present ones that there is now room for.
    pub(crate) fn make_room(&mut self, state: Option<R::State>, additional: usize) -> usize {
        let fresh = self.roster.reserve(state.map(State::index), additional);
        self.columns.reserve(fresh);
        fresh
    }

    /// Carries out what passes have asked for: despawns, then switches, then spawns, each in the
    /// order asked. It costs the requests.
    #[inline]
    pub fn commit(&mut self) {
        if !self.commands.is_empty() {
            commit(self, |table, (), _, state, values| _ = table.spawn(state, values));
        }
        self.end_tick();
    }

    /// Despawns every row, and forgets what passes have asked for. Memory is kept, and rows are
    /// handed out from zero again. It costs O(rows).
    pub fn clear(&mut self) {
        self.select(..).despawn();
        self.commands.clear();
        self.trim();
    }

    /// Gives back the memory past the last live row, in O(rows). See also [`compact`](Self::compact).
    pub fn shrink_to_fit(&mut self) {
        self.trim();
        self.roster.shrink_to_fit();
        self.columns.shrink_to_fit();
        self.commands.shrink_to_fit();
        self.scratch = Scratch::default();
    }

    /// Commits, then gives back all spare memory by respawning the rows at the far end into the
    /// free rows before them. Each gets a new id, and `renamed` is told the old and the new. It costs O(rows).
    pub fn compact(&mut self, mut renamed: impl FnMut(Id<R>, Id<R>)) {
        self.commit();
        let renames = self.fill_holes();
        self.shrink_to_fit();
        renames.into_iter().for_each(|(old, new)| renamed(old, new));
    }

    /// Checks every invariant, in O(rows): for tests, and for reporting a fault in sward.
    ///
    /// # Panics
    /// With the first that is broken.
    pub fn validate(&self) {
        self.roster.validate();
        let rows = self.roster.states().len();
        if let Some(last) = rows.checked_sub(1) {
            // This panics if a column is too short.
            R::borrow(self.columns.read(), last);
        }
    }

    /// Moves the rows at the far end into the free rows before them. It gives the old and the new id of each, in order of the old.
    pub(crate) fn fill_holes(&mut self) -> Vec<(Id<R>, Id<R>)> {
        self.trim();
        let strays: Vec<_> = self.query(self.len()..).ids().collect();
        let mut vacated = Vec::new();
        for old in strays {
            if self.roster.next_row() < old.row() {
                let state = self.roster.state(old.row());
                let values = R::take(self.columns.write_row(old.row()), old.row());
                let new = self.spawn(state, values);
                vacated.push((old, new));
            }
        }
        // The old rows are freed last, because `spawn` would otherwise hand them out again.
        vacated.iter().for_each(|(old, _)| self.roster.remove(old.row()));
        vacated
    }

    fn trim(&mut self) {
        let rows = self.roster.trim();
        self.columns.truncate(rows);
    }

    #[inline]
    pub(super) fn lend_picked(&mut self) -> Box<Picked> {
        self.scratch.0.picked.take().unwrap_or_default()
    }

    /// The parts that a pass needs, for a field, which has its own context and commands.
    #[inline]
    pub(crate) fn parts_with<'a, C, N>(
        &'a mut self,
        context: &'a C,
        commands: &'a mut CommandBuffer<R, N>,
    ) -> Parts<'a, R, C, N> {
        let queries = &self.scratch.0.queries;
        Parts { columns: &mut self.columns, roster: &self.roster, queries, context, commands }
    }

    by_id!();
}

impl<R: Row> Container for Table<R> {
    type Row = R;
}

impl<R: Row> Host<R> for Table<R> {
    type Context = ();
    type ExtraCommands = ();

    #[inline]
    fn table(&self) -> &Self {
        self
    }

    #[inline]
    fn table_mut(&mut self) -> &mut Self {
        self
    }

    #[inline]
    fn note_switch(&mut self, _: usize, _: R::State, _: R::State) {}

    #[inline]
    fn despawn_row(&mut self, row: usize) {
        self.roster.remove(row);
        let columns = self.columns.write_row(row);
        if std::mem::needs_drop::<R>() {
            drop(R::take(columns, row));
        }
    }

    #[inline]
    fn parts(&mut self) -> Parts<'_, R, (), ()> {
        Parts {
            columns: &mut self.columns,
            roster: &self.roster,
            queries: &self.scratch.0.queries,
            context: &(),
            commands: &mut self.commands,
        }
    }

    #[inline]
    fn tagged(&self, _: usize) -> Option<&Bits> {
        None
    }

    #[inline]
    fn end_pass(&mut self) {}

    #[inline(always)]
    fn prefetch(&self, row: usize) {
        self.roster.prefetch(row);
    }
}

impl<R: Row> Default for Table<R> {
    fn default() -> Self {
        Self::new()
    }
}

/// Equal tables have the same ids, states, values and waiting requests, and hand out the same rows next. Columns of floats are
/// compared as [`state_hash`](crate::Save::state_hash) sees them: NaN equals NaN, and zero does not equal negative zero.
impl<R: Row> PartialEq for Table<R>
where
    R::Columns: EqColumns,
{
    fn eq(&self, other: &Self) -> bool {
        let Self { roster, columns, commands, scratch: _, spare: _ } = self;
        *roster == other.roster
            && roster.live().iter().all(|row| columns.read().same(other.columns.read(), row))
            && *commands == other.commands
    }
}

/// Shows the number of rows in each state.
impl<R: Row> fmt::Debug for Table<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ", R::NAME)?;
        f.debug_map()
            .entries(R::State::ALL.iter().map(|&state| (state, self.count(state))))
            .finish()
    }
}
