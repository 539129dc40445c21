//! Noting the rows that enter a state, expire or lose a tag, and selecting them.

use crate::field::{Arrival, Field};
use crate::table::{Id, Pick, Picked, Row};
use std::collections::HashMap;

/// A list of arrivals that outgrows this, and four entries for each row besides, belongs to a field that is not being stepped.
const MOST_ARRIVALS: usize = 1 << 16;

/// Selects the rows that [`Field::entered`] lists for this state and that are still in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entered<S>(pub S);

/// Selects the rows that [`Field::ended`] lists for this tag, that are alive, and that have not been given it again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ended<T>(pub T);

impl<R: Row> Pick<Field<R>> for Entered<R::State> {
    fn pick(self, field: &Field<R>, picked: &mut Picked) {
        pick_listed(field.entered(self.0), |id| field.state(id) == Some(self.0), picked);
    }
}

impl<R: Row> Pick<Field<R>> for Ended<R::Tag> {
    fn pick(self, field: &Field<R>, picked: &mut Picked) {
        pick_listed(
            field.ended(self.0),
            |id| field.contains(id) && !field.has_tag(id, self.0),
            picked,
        );
    }
}

fn pick_listed<R>(list: &[Arrival<R>], keep: impl Fn(Id<R>) -> bool, picked: &mut Picked) {
    let ids = list.iter().map(|arrival| arrival.id).filter(|&id| keep(id));
    picked.start_list().extend(ids.map(|id| id.row() as u32));
    picked.sort_list();
}

impl<R: Row> Field<R> {
    #[inline]
    fn arrival(&self, row: usize, times: u32) -> Arrival<R> {
        Arrival { id: self.table.roster.id(row), position: self.bodies.positions()[row], times }
    }

    /// Adds `row` to a list of [`Arrivals`](crate::field::parts::Arrivals). The list stays bounded by the rows, however many
    /// calls there are with no step.
    #[inline]
    pub(in crate::field) fn note_arrival(&mut self, row: usize, list: usize) {
        let arrival = self.arrival(row, 1);
        self.arrivals.pending[list].push(arrival);
        if self.arrivals.pending[list].len() > MOST_ARRIVALS + 4 * self.table.roster.states().len()
        {
            self.merge_arrivals(list);
        }
    }

    /// Notes that a timer has brought `row` into `state` so many `times`. A step carries one row at a time, so that row's entries
    /// are the last in the list, and once it has `most` of them its last one takes the rest.
    #[inline]
    pub(super) fn note_round(&mut self, row: usize, state: usize, times: u32, most: usize) {
        let arrival = self.arrival(row, times);
        let list = &mut self.arrivals.pending[state];
        let recent = list.len().checked_sub(most).map_or(&[][..], |first| &list[first..]);
        let has_most = [recent.first(), recent.last()]
            .iter()
            .all(|own| own.is_some_and(|own| own.id == arrival.id));
        match list.last_mut().filter(|_| has_most) {
            Some(last) => last.times = last.times.saturating_add(times),
            None => list.push(arrival),
        }
    }

    #[inline]
    pub(in crate::field) fn note_expiry(&mut self, row: usize, state: usize) {
        let expiry = self.arrival(row, 1);
        self.arrivals.expired[state].push(expiry);
    }

    /// Leaves one entry for each live row.
    #[cold]
    fn merge_arrivals(&mut self, list: usize) {
        let (list, mut times) = (&mut self.arrivals.pending[list], HashMap::new());
        for arrival in list.iter().filter(|arrival| self.table.roster.find(arrival.id).is_some()) {
            let sum: &mut u32 = times.entry(arrival.id).or_default();
            *sum = sum.saturating_add(arrival.times);
        }
        list.retain_mut(|arrival| {
            times.remove(&arrival.id).map(|sum| arrival.times = sum).is_some()
        });
    }
}
