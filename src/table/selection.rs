//! Rows picked for changing.

use super::query::narrowing_and_reading;
use super::{
    Column, Container, Cursor, Host, Id, Picked, Row, Selector, State, States, Table, pass,
};
use crate::collections::Rows;
use crate::kernel::{Scalar, filter};
use crate::work::{Counter, span};
use std::fmt;

/// Rows picked for changing, from `select` on a table or a field.
///
/// Narrow it with [`in_state`](Self::in_state) or [`filter`](Self::filter), then act with a verb:
/// [`column`](Self::column) or [`update`](Self::update) for arithmetic, [`each`](Self::each) for anything else, and
/// [`switch`](Self::switch) or [`despawn`](Self::despawn). Steps chain in any order, and each costs the rows that are
/// selected at that point unless it says otherwise.
///
/// ```
/// # use sward::prelude::*;
/// table! {
///     struct Spark { life: f32, size: f32 }
///     enum Phase { Bright, Dim }
/// }
/// let mut sparks = Table::<Spark>::new();
/// sparks.spawn_many(Phase::Bright, (1..=4).map(|i| Spark { life: i as f32, size: 8.0 }));
///
/// sparks.select(..).count_down(Spark::life, 1.5).despawn();
/// sparks.select(..).filter(Spark::life, |&life| life < 1.0).switch(Phase::Dim);
/// sparks.select(Phase::Dim).column(Spark::size).multiply(0.5);
/// assert_eq!(sparks.query(..).column(Spark::size).sum(), 20.0);
/// ```
pub struct Selection<'a, S: Container> {
    container: &'a mut S,
}

impl<'a, S: Container> Selection<'a, S> {
    #[inline]
    pub(crate) fn new(container: &'a mut S, selector: impl Selector<S>) -> Self {
        span!("select");
        selector.prepare(container);
        Self { container }.narrow(|container, picked| selector.pick(container, picked))
    }

    #[inline]
    pub(crate) fn of_spawned<T>(
        container: &'a mut S,
        items: impl Iterator<Item = T>,
        mut spawn: impl FnMut(&mut S, T) -> Id<S::Row>,
    ) -> Self {
        let mut selection = Self { container };
        selection.change(|container, picked| {
            // New rows are neighbours, so a large batch needs no list.
            let first_new = container.table().roster.states().len();
            let reused = picked.start_list();
            for item in items {
                let row = spawn(container, item).row();
                if row < first_new {
                    reused.push(row as u32);
                }
            }
            let new = first_new..container.table().roster.states().len();
            if reused.is_empty() {
                picked.pick_span(new);
            } else {
                reused.extend(new.map(|row| row as u32));
            }
        });
        selection
    }

    /// Lends a verb the container and the selected rows, both to change. Every verb starts here.
    #[inline]
    pub(crate) fn change<T>(&mut self, change: impl FnOnce(&mut S, &mut Picked) -> T) -> T {
        let mut picked = self.container.table_mut().lend_picked();
        let result = change(self.container, &mut picked);
        self.container.table_mut().scratch.0.picked = Some(picked);
        result
    }

    #[inline]
    pub(crate) fn narrow(mut self, change: impl FnOnce(&S, &mut Picked)) -> Self {
        self.change(|container, picked| change(container, picked));
        self
    }

    #[inline]
    pub(crate) fn view(&self) -> (&S, Rows<'_>) {
        let table = self.container.table();
        (
            self.container,
            table
                .scratch
                .0
                .picked
                .as_ref()
                .map_or(Rows::Span(0, 0), |picked| picked.rows(&table.roster)),
        )
    }

    /// The same rows, borrowed for a shorter time.
    #[inline]
    pub(super) fn reborrow(&mut self) -> Selection<'_, S> {
        Selection { container: self.container }
    }

    #[inline]
    pub(crate) fn container_mut(&mut self) -> &mut S {
        self.container
    }

    /// Calls `replace` with each selected row, and selects the rows that it gives back. Those are the same rows, unless one has
    /// used up its generations.
    #[inline]
    pub(crate) fn replace_each(mut self, mut replace: impl FnMut(&mut S, usize) -> usize) -> Self {
        self.change(|container, picked| {
            picked.make_list(&container.table().roster);
            Counter::RowsVisited.add(picked.list().len());
            let rows = picked.list_mut();
            for index in 0..rows.len() {
                rows.get(index + 12)
                    .into_iter()
                    .for_each(|&later| container.prefetch(later as usize));
                rows[index] = replace(container, rows[index] as usize) as u32;
            }
        });
        self
    }

    narrowing_and_reading!();

    /// Subtracts `amount` from `column` in every row, and keeps the rows that are then at or below
    /// zero. Follow it with `switch`, `despawn` or `ids`. An amount of NaN counts as zero.
    ///
    /// It suits health, ammunition and lives of some seconds. An `f32` rounds at each subtraction, and past three days a tick no
    /// longer changes it at all. So in a field, wait by a [rule](crate::StateRules::after) or a [tag](crate::Tag), which are exact and
    /// cost nothing meanwhile. In a table, count ticks in an integer.
    #[inline]
    pub fn count_down<T: Scalar>(mut self, column: Column<S::Row, T>, amount: T) -> Self {
        span!("count_down");
        // A time step of NaN would otherwise wipe out every timer.
        let amount = if amount.is_at_most(amount) { amount } else { T::zeroed() };
        self.change(|container, picked| {
            let table = container.table_mut();
            let values = table.columns.write_column(column, picked.rows(&table.roster));
            picked.replace(&table.roster, |rows, expired| {
                filter::count_down(rows, values, amount, expired)
            });
        });
        self
    }

    /// A pass: calls `visit` with the values of each row, and a [`Cursor`] for everything else
    /// about it.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// # table! { struct Cell { food: u32 } enum Life { Growing } }
    /// # let mut cells = Table::<Cell>::new();
    /// # cells.spawn(Life::Growing, Cell { food: 9 });
    /// cells.select(Life::Growing).each(|cell, row| {
    ///     *cell.food += 1;
    ///     if *cell.food == 10 {
    ///         *cell.food = 5;
    ///         row.spawn(Life::Growing, Cell { food: 5 });
    ///     }
    /// });
    /// cells.commit();
    /// assert_eq!(cells.len(), 2);
    /// ```
    ///
    /// If `visit` panics the container stays whole. Values already written stay, as do the requests
    /// that wait for the commit; that pass's moves and sprite changes are lost.
    #[doc(alias = "for_each", alias = "iter_mut")]
    #[inline]
    pub fn each(mut self, visit: impl FnMut(<S::Row as Row>::Mut<'_>, &mut Cursor<'_, S>)) -> Self {
        span!("each");
        self.change(|container, picked| pass::serial(container, picked, visit));
        self
    }

    /// As [`each`](Self::each), on all threads once there are 4,096 rows. Requests land in row
    /// order, however many threads there are. If `visit` panics, they may all be lost.
    pub fn par_each(
        mut self,
        visit: impl Fn(<S::Row as Row>::Mut<'_>, &mut Cursor<'_, S>) + Sync,
    ) -> Self
    where
        <S::Row as Row>::Columns: Send,
        for<'s> <S::Row as Row>::Slices<'s>: Send,
    {
        span!("par_each");
        self.change(|container, picked| pass::parallel(container, picked, &visit));
        self
    }

    /// Moves every row to `state` at once, and says how many there were. It costs O(selected rows): some 10 ns for each row of a table.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// # table! { struct Lamp { oil: f32 } enum Light { Lit, Out } }
    /// # let mut lamps = Table::<Lamp>::new();
    /// lamps.spawn_many(Light::Lit, [0.0, 3.0].map(|oil| Lamp { oil }));
    /// assert_eq!(lamps.select(Light::Lit).filter(Lamp::oil, |&oil| oil <= 0.0).switch(Light::Out), 1);
    /// ```
    #[inline]
    pub fn switch(&mut self, state: <S::Row as Row>::State) -> usize {
        span!("switch");
        self.change(|container, picked| {
            let whole_state = picked.whole_state();
            picked.detach(&container.table().roster);
            match whole_state {
                Some(from) => {
                    container.table_mut().roster.switch_all(from, state.index());
                    let from = <S::Row as Row>::State::ALL[from];
                    picked.detached().for_each(|row| container.note_switch(row, from, state));
                }
                None => for_each_prefetched(container, picked.detached(), |container, row| {
                    container.switch_row(row, state)
                }),
            }
            picked.detached().len()
        })
    }

    /// Removes every row at once, in O(selected rows), and says how many there were. The selection is then empty.
    #[doc(alias = "remove", alias = "delete", alias = "kill")]
    #[inline]
    pub fn despawn(&mut self) -> usize {
        span!("despawn");
        self.change(|container, picked| {
            picked.detach(&container.table().roster);
            for_each_prefetched(container, picked.detached(), |container, row| {
                container.despawn_row(row)
            });
            let count = picked.detached().len();
            picked.start_list();
            count
        })
    }
}

/// A loop for a `visit` that takes rows out of their states' lists. For a scattered row that is a chain of two cache misses,
/// which this starts 16 and 8 rows early.
#[inline(always)]
fn for_each_prefetched<S: Container>(
    container: &mut S,
    rows: Rows,
    mut visit: impl FnMut(&mut S, usize),
) {
    let (Rows::List(list) | Rows::Scattered(_, list)) = rows else {
        return rows.for_each(|row| visit(container, row));
    };
    for (index, &row) in list.iter().enumerate() {
        if let Some(&later) = list.get(index + 16) {
            container.prefetch(later as usize);
            container.table().roster.prefetch_place(list[index + 8] as usize);
        }
        visit(container, row as usize);
    }
}

impl<R: Row> Selection<'_, Table<R>> {
    /// Replaces each row with a new one in `state`, whose values `make` gives, and selects those. Each has a new id, as if it had
    /// been despawned and spawned, but takes the place of the old one, which is much quicker.
    #[inline]
    pub fn respawn(self, state: R::State, mut make: impl FnMut() -> R) -> Self {
        span!("respawn");
        self.replace_each(|table, row| {
            let values = make();
            if !table.roster.renew(row, state.index()) {
                table.despawn_row(row);
                return table.spawn(state, values).row();
            }
            values.store(table.columns.write_row(row), row);
            row
        })
    }
}

impl<S: Container> fmt::Debug for Selection<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.ids()).finish()
    }
}
