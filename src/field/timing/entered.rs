//! Noting the rows that enter a state or expire, and selecting them.

use crate::field::{Arrival, Field};
use crate::table::{Pick, Picked, Row};
use std::collections::HashMap;

/// A list of arrivals that outgrows this, and four entries for each row besides, belongs to a field that is not being stepped.
const MOST_ARRIVALS: usize = 1 << 16;

/// Selects the rows that [`Field::entered`] lists for this state and that are still in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entered<S>(pub S);

impl<R: Row> Pick<Field<R>> for Entered<R::State> {
    fn pick(self, field: &Field<R>, picked: &mut Picked) {
        let ids = field.entered(self.0).iter().map(|arrival| arrival.id);
        picked
            .start_list()
            .extend(ids.filter(|&id| field.state(id) == Some(self.0)).map(|id| id.row() as u32));
        picked.sort_list();
    }
}

impl<R: Row> Field<R> {
    #[inline]
    fn arrival(&self, row: usize, times: u32) -> Arrival<R> {
        Arrival { id: self.table.roster.id(row), position: self.bodies.positions()[row], times }
    }

    #[inline]
    pub(in crate::field) fn note_arrival(&mut self, row: usize, state: usize, times: u32) {
        let arrival = self.arrival(row, times);
        self.arrivals.pending[state].push(arrival);
    }

    #[inline]
    pub(in crate::field) fn note_expiry(&mut self, row: usize, state: usize) {
        let expiry = self.arrival(row, 1);
        self.arrivals.expired[state].push(expiry);
    }

    /// Bounds the arrivals in `state` by the rows, however many switches there are with no step.
    #[inline]
    pub(in crate::field) fn bound_arrivals(&mut self, state: usize) {
        let most = MOST_ARRIVALS + 4 * self.table.roster.states().len();
        if self.arrivals.pending[state].len() > most {
            self.merge_arrivals(state);
        }
    }

    /// Leaves one entry for each live row.
    #[cold]
    fn merge_arrivals(&mut self, state: usize) {
        let (list, mut times) = (&mut self.arrivals.pending[state], HashMap::new());
        for arrival in list.iter().filter(|arrival| self.table.roster.find(arrival.id).is_some()) {
            let sum: &mut u32 = times.entry(arrival.id).or_default();
            *sum = sum.saturating_add(arrival.times);
        }
        list.retain_mut(|arrival| {
            times.remove(&arrival.id).map(|sum| arrival.times = sum).is_some()
        });
    }
}
