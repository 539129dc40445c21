//! Columns, ids, free rows, state lists, selections and bulk operations.

mod columns;
mod commands;
mod container;
mod declare;
mod id;
mod pass;
mod picked;
mod query;
mod region;
mod roster;
mod selection;
mod selector;
mod written;

pub use columns::{
    AnyColumn, CloneColumns, Column, ColumnDefault, ColumnVisitor, Columns, EqColumns, Row, RowMut,
    RowRef, State, VisitColumns, clone_rows,
};
pub(crate) use commands::{CommandBuffer, ExtraCommands};
pub use container::Container;
pub(crate) use container::{Host, Parts, by_id};
pub use id::Id;
pub use pass::{Cursor, Run};
pub(crate) use picked::Picked;
pub use query::{Ids, Query};
pub use region::{Region, RegionMut, RegionSource};
pub use roster::MAX_ROWS;
pub(crate) use roster::{Roster, StateSet};
pub use selection::Selection;
pub(crate) use selector::{Pick, StateBits};
pub use selector::{Selector, States};

use crate::collections::Pool;
use crate::reuse::Scratch;
use std::fmt;
use written::Written;

/// Rows of `R`, stored column by column, each in one state.
///
/// A table has no positions, timers or sprites. For those use a [`Field`](crate::Field), which
/// has every method here too.
///
/// Calls on the table or on a [`Selection`] act at once. What a pass asks for through its
/// [`Cursor`] waits for [`commit`](Self::commit).
///
/// ```
/// use sward::prelude::*;
///
/// table! {
///     struct Order { wait: f32, price: u32 }
///     enum Stage { Cooking, Served }
/// }
///
/// let mut orders = Table::<Order>::new();
/// let soup = orders.spawn(Stage::Cooking, Order { wait: 1.0, price: 4 });
/// orders.spawn(Stage::Cooking, Order { wait: 9.0, price: 12 });
///
/// orders.select(Stage::Cooking).count_down(Order::wait, 2.0).switch(Stage::Served);
/// assert_eq!(orders.state(soup), Some(Stage::Served));
/// assert_eq!(orders.query(Stage::Served).column(Order::price).sum(), 4);
/// ```
///
/// # Costs and limits
/// A row takes 13 bytes beside its columns, and never moves while it lives. Spawning, despawning,
/// switching and access by id are O(1). A table holds at most [`MAX_ROWS`] rows.
///
/// `clone_from` reuses buffers, so it both takes and restores a snapshot without allocating.
#[doc(alias = "soa", alias = "struct of arrays", alias = "ds_grid", alias = "arena")]
pub struct Table<R: Row> {
    pub(crate) roster: Roster,
    pub(crate) columns: R::Columns,
    pub(crate) written: Written,
    pub(crate) commands: CommandBuffer<R, ()>,
    scratch: Scratch<Workspace>,
}

/// Buffers that are kept, so that a steady frame allocates nothing.
#[derive(Default)]
struct Workspace {
    /// The rows of the current [`Selection`]. It is lent out while a closure runs.
    picked: Option<Box<Picked>>,
    queries: Pool<Picked>,
    /// The source of a copy between regions, as raw words so that it serves every type.
    copied: Vec<u64>,
    /// The rows in which it differs from a snapshot.
    differing: Vec<u32>,
}

impl<R: Row> Clone for Table<R>
where
    R::Columns: CloneColumns,
{
    fn clone(&self) -> Self {
        Self {
            roster: self.roster.clone(),
            columns: self.columns.clone(),
            written: self.written.clone(),
            commands: self.commands.clone(),
            scratch: Scratch::default(),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        let (space, count) = (&mut self.scratch.0.differing, source.roster.states().len());
        match self.roster.history().few_differing(source.roster.history(), count, space) {
            Some(rows) => self.roster.clone_rows_from(&source.roster, rows),
            None => self.roster.clone_from(&source.roster),
        }
        let columns = (&mut self.columns, &source.columns);
        self.written.clone_columns_from(&source.written, columns, count, space);
        self.commands.clone_from(&source.commands);
    }
}

impl<R: Row> Table<R> {
    /// An empty table.
    pub fn new() -> Self {
        Self::from_parts(Roster::new(R::State::ALL.len()), R::Columns::default())
    }

    pub(crate) fn from_parts(roster: Roster, columns: R::Columns) -> Self {
        let (written, commands, scratch) = Default::default();
        Self { roster, columns, written, commands, scratch }
    }

    /// As [`Field::track_changes`](crate::Field::track_changes). A table's tick ends at each [`commit`](Self::commit).
    pub fn track_changes(&mut self) {
        let count = self.roster.states().len();
        self.roster.history_mut().turn_on(count);
        self.written.turn_on(R::Columns::NAMES, count);
    }

    #[inline]
    pub(crate) fn end_tick(&mut self) {
        if self.written.is_on() {
            let count = self.roster.states().len();
            self.roster.history_mut().end_tick(count);
            self.written.end_tick(count);
        }
    }

    /// Adds a row in `state`, reusing a free row if there is one. It is O(1) while there is [room](Self::reserve).
    ///
    /// # Panics
    /// Past [`MAX_ROWS`].
    #[inline]
    pub fn spawn(&mut self, state: R::State, values: R) -> Id<R> {
        let row = self.roster.add(state.index());
        values.store(&mut self.columns, row);
        self.written.note(row);
        self.roster.id(row)
    }

    /// Adds many rows in `state`, and selects them. In a table with no free rows they are
    /// neighbours, in the order given. It costs those rows, and if it has to grow, leaves room for a sixteenth more.
    ///
    /// # Panics
    /// Past [`MAX_ROWS`].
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
    /// Past [`MAX_ROWS`].
    pub fn reserve(&mut self, additional: usize) {
        self.make_room(None, additional);
    }

    /// Says how many new rows there is now room for.
    pub(crate) fn make_room(&mut self, state: Option<R::State>, additional: usize) -> usize {
        let fresh = self.roster.reserve(state.map(State::index), additional);
        self.columns.for_each(&mut |column| column.reserve(fresh));
        fresh
    }

    /// Carries out what passes have asked for: despawns, then switches, then spawns, each in the
    /// order asked. It costs the requests.
    #[inline]
    pub fn commit(&mut self) {
        if !self.commands.is_empty() {
            CommandBuffer::commit(self, |table, (), _, state, values| {
                _ = table.spawn(state, values)
            });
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
        self.columns.for_each(&mut |column| column.shrink_to_fit());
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
            R::borrow(&self.columns, last);
        }
    }

    /// Gives the old and the new id of each row moved, ascending.
    pub(crate) fn fill_holes(&mut self) -> Vec<(Id<R>, Id<R>)> {
        self.trim();
        let strays: Vec<_> = self.query(self.len()..).ids().collect();
        let mut vacated = Vec::new();
        for old in strays {
            if self.roster.next_row() < old.row() {
                let state = self.roster.state(old.row());
                let values = R::take(&mut self.columns, old.row());
                let new = self.spawn(state, values);
                vacated.push((old, new));
            }
        }
        // Only now, or the rows just left would be the next ones handed out.
        vacated.iter().for_each(|(old, _)| self.roster.remove(old.row()));
        vacated
    }

    fn trim(&mut self) {
        let rows = self.roster.trim();
        self.written.restart(rows);
        self.columns.for_each(&mut |column| column.truncate(rows));
    }

    #[inline]
    fn lend_picked(&mut self) -> Box<Picked> {
        self.scratch.0.picked.take().unwrap_or_default()
    }

    /// For a container that keeps its own context and commands.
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
        self.written.note(row);
        if std::mem::needs_drop::<R>() {
            drop(R::take(&mut self.columns, row));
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

/// Equal tables have the same ids, states, values and waiting requests, and hand out the same
/// rows next.
impl<R: Row> PartialEq for Table<R>
where
    R::Columns: EqColumns,
{
    fn eq(&self, other: &Self) -> bool {
        self.roster == other.roster
            && self.roster.live().iter().all(|row| self.columns.same(&other.columns, row))
            && self.commands == other.commands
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
