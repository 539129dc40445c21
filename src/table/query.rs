//! Rows picked for reading, and the methods that it shares with `Selection`.

use super::{Column, Container, Id, Picked, Roster, Row, Selector, States};
use crate::collections::{Lease, Rows};
use crate::kernel::Scalar;
use std::{fmt, marker::PhantomData};

/// The methods that `Query` and `Selection` share. The type that uses it needs the methods `narrow` and `view`.
macro_rules! narrowing_and_reading {
    () => {
        /// Keeps the rows that are in a state, or in one of an array of states.
        #[inline]
        #[must_use = "this only narrows or orders the rows"]
        pub fn in_state(self, states: impl States<<S::Row as Row>::State>) -> Self {
            let states = states.set();
            self.narrow(|container, picked| {
                let roster = &container.table().roster;
                picked.retain(roster, |row| states.contains(roster.states()[row]));
            })
        }

        /// Keeps the rows whose value in `column` passes `test`.
        #[inline]
        #[must_use = "this only narrows or orders the rows"]
        pub fn filter<T>(
            self,
            column: Column<S::Row, T>,
            mut test: impl FnMut(&T) -> bool,
        ) -> Self {
            self.narrow(|container, picked| {
                let values = container.table().columns.column(column);
                picked.retain(&container.table().roster, |row| test(&values[row]));
            })
        }

        /// Orders the rows by `column`, ascending. Ties keep row order, and NaN comes last.
        #[must_use = "this only narrows or orders the rows"]
        pub fn sorted_by<T: Scalar>(self, column: Column<S::Row, T>) -> Self {
            self.narrow(|container, picked| {
                picked.sort_by(&container.table().roster, container.table().columns.column(column));
            })
        }

        /// The number of rows.
        #[inline]
        pub fn len(&self) -> usize {
            self.view().1.len()
        }

        /// Whether there are none.
        #[inline]
        pub fn is_empty(&self) -> bool {
            self.view().1.work() == 0
        }

        /// The id of each row.
        #[inline]
        pub fn ids(&self) -> impl Iterator<Item = Id<S::Row>> {
            let (container, rows) = self.view();
            rows.iter().map(|row| container.table().roster.id(row))
        }

        /// The id and the values of each row.
        #[inline]
        pub fn iter(&self) -> impl Iterator<Item = (Id<S::Row>, <S::Row as Row>::Ref<'_>)> {
            let table = self.view().0.table();
            let rows = self.view().1;
            rows.iter().map(|row| (table.roster.id(row), S::Row::borrow(table.columns.read(), row)))
        }
    };
}
pub(super) use narrowing_and_reading;

/// Rows picked for reading, from `query` on a table or a field. A `for` loop over it gives ids.
///
/// It borrows a buffer from its container, so it allocates nothing once that has grown. Each method costs at most the rows
/// picked, and `sorted_by` a sort of them.
#[must_use = "a query does nothing until it is read"]
pub struct Query<'a, S: Container> {
    container: &'a S,
    picked: Lease<'a, Picked>,
}

impl<'a, S: Container> Query<'a, S> {
    #[inline]
    pub(crate) fn new(container: &'a S, selector: impl Selector<S>) -> Self {
        let mut picked = container.table().scratch.0.queries.lease();
        selector.pick(container, &mut picked);
        Self { container, picked }
    }

    #[inline]
    pub(crate) fn narrow(mut self, change: impl FnOnce(&S, &mut Picked)) -> Self {
        change(self.container, &mut self.picked);
        self
    }

    #[inline]
    pub(crate) fn view(&self) -> (&S, Rows<'_>) {
        (self.container, self.picked.rows(&self.container.table().roster))
    }

    narrowing_and_reading!();
}

impl<S: Container> fmt::Debug for Query<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.ids()).finish()
    }
}

impl<'a, S: Container> IntoIterator for Query<'a, S> {
    type Item = Id<S::Row>;
    type IntoIter = Ids<'a, S::Row>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        Ids::new(&self.container.table().roster, self.picked)
    }
}

/// The ids of a [`Query`], as a `for` loop takes them.
#[derive(Debug)]
pub struct Ids<'a, R> {
    roster: &'a Roster,
    picked: Lease<'a, Picked>,
    next: usize,
    table: PhantomData<fn() -> R>,
}

impl<'a, R> Ids<'a, R> {
    #[inline]
    pub(crate) fn new(roster: &'a Roster, mut picked: Lease<'a, Picked>) -> Self {
        picked.make_list(roster);
        Self { roster, picked, next: 0, table: PhantomData }
    }
}

impl<R> Iterator for Ids<'_, R> {
    type Item = Id<R>;

    #[inline]
    fn next(&mut self) -> Option<Id<R>> {
        let row = *self.picked.list().get(self.next)?;
        self.next += 1;
        Some(self.roster.id(row as usize))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.picked.list().len() - self.next;
        (left, Some(left))
    }
}

impl<R> ExactSizeIterator for Ids<'_, R> {}
