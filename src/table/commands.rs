//! What passes have asked for, until the commit.

use super::{Columns, EqColumns, Id, Roster, Row, State};

use crate::reuse::{Scratch, clone_reusing};
use bitvec::vec::BitVec;
use std::collections::HashSet;

/// More waiting switches and despawns than this for each row means that the game is not committing them.
const MOST_REQUESTS_PER_ROW: usize = 4;

/// A container's own additions to [`CommandBuffer`].
pub(crate) trait ExtraCommands: Default + Send {
    /// Moves what another thread noted to the end of these.
    fn append(&mut self, other: &mut Self);
    /// Drops what was to take effect at the end of a pass that panicked instead.
    fn begin_pass(&mut self);
    fn clear(&mut self);
}

impl ExtraCommands for () {
    fn append(&mut self, (): &mut Self) {}
    #[inline]
    fn begin_pass(&mut self) {}
    fn clear(&mut self) {}
}

/// A request to switch a row. It lapses if the row has left `from` by the commit.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Switch<I, S> {
    pub id: I,
    pub from: S,
    pub to: S,
}

/// One list for each kind of request, in the order asked. They hold ids and not rows, so that a request
/// never reaches a later occupant.
pub(crate) struct CommandBuffer<R: Row, N> {
    pub(super) despawns: Vec<Id<R>>,
    pub(super) switches: Vec<Switch<Id<R>, R::State>>,
    pub(super) spawn_states: Vec<R::State>,
    /// The new rows' values are kept in columns, so that they can be cloned whenever the table can.
    pub(super) spawn_values: R::Columns,
    pub(crate) extra: N,
    /// For [`keep_last_switches`](Self::keep_last_switches): the rows whose last request has been found.
    settled: Scratch<BitVec>,
    /// One for each further thread of a parallel pass.
    pub(super) helpers: Scratch<Vec<Self>>,
}

clone_reusing!(impl[R: Row, N: Clone] for CommandBuffer<R, N> where [R::Columns: Clone] {
    despawns, switches, spawn_states, spawn_values, extra, settled, helpers
});

impl<R: Row, N: Default> Default for CommandBuffer<R, N> {
    fn default() -> Self {
        Self {
            despawns: Vec::new(),
            switches: Vec::new(),
            spawn_states: Vec::new(),
            spawn_values: R::Columns::default(),
            extra: N::default(),
            settled: Scratch::default(),
            helpers: Scratch::default(),
        }
    }
}

impl<R: Row, N: ExtraCommands> CommandBuffer<R, N> {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.despawns.len() | self.switches.len() | self.spawn_states.len() == 0
    }

    #[inline]
    pub(crate) fn spawn(&mut self, state: R::State, values: R) {
        values.store(&mut self.spawn_values, self.spawn_states.len());
        self.spawn_states.push(state);
    }

    pub(super) fn append(&mut self, other: &mut Self) {
        self.despawns.append(&mut other.despawns);
        self.switches.append(&mut other.switches);
        self.spawn_states.append(&mut other.spawn_states);
        self.spawn_values.append(&mut other.spawn_values);
        self.extra.append(&mut other.extra);
    }

    pub(crate) fn clear(&mut self) {
        self.despawns.clear();
        self.switches.clear();
        self.spawn_states.clear();
        self.spawn_values.for_each(&mut |column| column.truncate(0));
        self.extra.clear();
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        let mut old = std::mem::take(self);
        self.append(&mut old);
    }

    /// Bounds the lists by the rows, however many passes run with no commit. It drops only requests that would have no effect:
    /// those of dead rows, a second despawn, and a switch that a later one from the same state overrides.
    #[inline]
    pub(super) fn drop_repeats(&mut self, roster: &Roster) {
        let most = MOST_REQUESTS_PER_ROW * roster.states().len() + 1024;
        if self.switches.len() + self.despawns.len() > most {
            let mut seen = HashSet::new();
            let mut is_first = |id, from| roster.find(id).is_some() && seen.insert((id, from));
            self.despawns.retain(|&id| is_first(id, None));
            self.switches.reverse();
            self.switches.retain(|switch| is_first(switch.id, Some(switch.from.index())));
            self.switches.reverse();
        }
    }

    /// Leaves one switch for each row that is still alive and in the state that it asked from.
    pub(super) fn keep_last_switches(&mut self, roster: &Roster) {
        let settled = &mut self.settled.0;
        settled.resize(roster.states().len(), false);
        self.switches.reverse();
        self.switches.retain(|switch| {
            let row =
                roster.find(switch.id).filter(|&row| roster.state::<R::State>(row) == switch.from);
            row.is_some_and(|row| !settled.replace(row, true))
        });
        self.switches.reverse();
        self.switches.iter().for_each(|switch| settled.set(switch.id.row(), false));
    }
}

impl<R: Row<Columns: EqColumns>, N: PartialEq> PartialEq for CommandBuffer<R, N> {
    fn eq(&self, other: &Self) -> bool {
        (&self.despawns, &self.switches, &self.spawn_states, &self.extra)
            == (&other.despawns, &other.switches, &other.spawn_states, &other.extra)
            && (0..self.spawn_states.len())
                .all(|row| self.spawn_values.same(&other.spawn_values, row))
    }
}
