//! Making a field, adding and removing rows, and stepping it.

use super::bodies::{self, Bodies};
use super::parts::{Arrivals, Requests, Rule};
use super::queues::Queues;
use super::{Arrival, Body, Field, StateRules};
use crate::clock;
use crate::collections::Bits;
use crate::reuse::{Scratch, Spare};
use crate::sprite::{AsDrawSource, ClipTable, DrawSource};
use crate::table::{
    CommandBuffer, Container, EqColumns, Host, Id, Parts, Query, Row, Selection, Selector, State,
    Table, by_id, commit,
};
use crate::work::span;
use std::{fmt, sync::Arc};

impl<R: Row> Field<R> {
    /// An empty field. For `cell_size` take about the radius of your usual query: it only affects
    /// speed, as [`Grid`](crate::Grid#choosing-the-cell-size) explains.
    pub fn new(cell_size: f32) -> Self {
        let states = R::State::ALL;
        Self {
            table: Table::new(),
            bodies: Bodies::new::<R>(cell_size, Arc::new(ClipTable::new(states.len()))),
            rules: vec![Rule { length: None, next: None, keeps_playhead: false }; states.len()],
            timers: Queues::new(states.len()),
            next_deadline: u64::MAX,
            arrivals: Arrivals::new(),
            commands: CommandBuffer::default(),
            scratch: Scratch::default(),
            spare: Spare::default(),
        }
    }

    /// An empty field with this one's cell size, clips and exits.
    #[cfg(feature = "serde")]
    pub(crate) fn with_same_rules(&self) -> Self {
        let mut field = Self::new(self.cell_size());
        field.bodies = Bodies::new::<R>(self.cell_size(), self.bodies.clip_table().clone());
        field.rules = self.rules.clone();
        for (state, exit) in self.bodies.ages().exits.iter().enumerate() {
            field.bodies.write_exit(state).wait = exit.wait;
        }
        field
    }

    /// The width of a grid cell.
    pub fn cell_size(&self) -> f32 {
        self.bodies.grid().cell_size()
    }

    /// Sets what `state` shows and what follows it.
    pub fn rules(&mut self, state: R::State) -> StateRules<'_, R> {
        StateRules { field: self, state: state.index() }
    }

    /// Adds a row in `state`. `body` is a position or a [`Body`]. It is O(1) while there is [room](Self::reserve).
    ///
    /// # Panics
    /// Past [`MAX_ROWS`](crate::MAX_ROWS).
    #[doc(alias = "insert", alias = "add", alias = "create")]
    #[inline]
    pub fn spawn(&mut self, state: R::State, body: impl Into<Body>, values: R) -> Id<R> {
        self.add_row(state, &body.into(), values)
    }

    /// Always inlined, so that the parts of a body that are constant cost nothing.
    #[inline(always)]
    fn add_row(&mut self, state: R::State, body: &Body, values: R) -> Id<R> {
        let id = self.table.spawn(state, values);
        let start = self.start_of_new(id.row(), state.index());
        self.bodies.add(id.row(), body, start, &self.table.roster);
        self.queue(state.index(), id.row(), start);
        id
    }

    /// Adds many rows in `state`, and selects them. In a field with no free rows they are
    /// neighbours, in the order given. It costs O(new rows). If the field has to grow, it reserves 1/16 more rows than it then has.
    ///
    /// # Panics
    /// Past [`MAX_ROWS`](crate::MAX_ROWS).
    pub fn spawn_many(
        &mut self,
        state: R::State,
        rows: impl IntoIterator<Item = (impl Into<Body>, R)>,
    ) -> Selection<'_, Self> {
        span!("spawn_many");
        let rows = rows.into_iter();
        let fresh = self.table.make_room(Some(state), rows.size_hint().0);
        self.bodies.reserve(fresh);
        Selection::of_spawned(self, rows, |field, (body, values)| {
            field.add_row(state, &body.into(), values)
        })
    }

    /// Makes room for `additional` more rows, so that no spawn has to copy the columns to grow them, and bins the rows there are, so
    /// that no query has to. Call it as a level finishes loading: it costs O(rows).
    ///
    /// # Panics
    /// Past [`MAX_ROWS`](crate::MAX_ROWS).
    pub fn reserve(&mut self, additional: usize) {
        let fresh = self.table.make_room(None, additional);
        self.bodies.reserve(fresh);
        self.bodies.rebin();
    }

    /// Ends a tick of `dt` seconds. It carries out what passes have asked for, advances the clock
    /// that timers and clips run on, moves on the rows whose time is up, takes off the tags that have run out, and updates
    /// [`entered`](Self::entered).
    ///
    /// A negative or NaN `dt` counts as zero, and one over 12 years as 12 years. Timers keep their remainder, so one long step leaves
    /// rows in the same states, at the same ages, as many short ones:
    ///
    /// ```
    /// # use sward::prelude::*;
    /// table! { struct Crop {} enum Growth { Seed, Sprout, Ripe } }
    /// let mut crops = Field::<Crop>::new(16.0);
    /// crops.rules(Growth::Seed).after(3600.0, Growth::Sprout);
    /// crops.rules(Growth::Sprout).after(3600.0, Growth::Ripe);
    /// let wheat = crops.spawn(Growth::Seed, [0.0, 0.0], Crop {});
    ///
    /// crops.step(8.0 * 3600.0); // a night away
    /// assert_eq!((crops.state(wheat), crops.age(wheat)), (Some(Growth::Ripe), Some(6.0 * 3600.0)));
    /// assert_eq!(crops.entered(Growth::Sprout).len(), 1);
    /// ```
    ///
    /// It costs O(requests + rows that moved + rows whose time is up). Rows that go round a cycle of states skip whole laps, so
    /// years cost no more than hours.
    #[doc(alias = "update", alias = "tick")]
    #[inline]
    pub fn step(&mut self, dt: f32) {
        span!("step");
        self.commit();
        self.bodies.end_crowd_tick(&mut self.scratch.0.rows);
        self.bodies.end_tick(clock::units(dt));
        self.arrivals.expired.iter_mut().for_each(Vec::clear);
        if self.next_deadline <= self.bodies.ages().now {
            self.expire();
        }
        self.end_tags();
        self.arrivals.publish();
        self.end_history_tick();
    }

    /// Carries out now what passes have asked for: despawns, then switches, then spawns. [`step`](Self::step) does
    /// this too. Call it when a query later in the tick should see them, or before saving between steps. It costs
    /// the requests.
    #[inline]
    pub fn commit(&mut self) {
        if !self.commands.is_empty() {
            commit(self, |field, requests: &Requests, index, state, values| {
                field.spawn(state, requests.bodies[index], values);
            });
        }
    }

    /// The seconds that it has been stepped in all.
    pub fn time(&self) -> f64 {
        clock::exact_seconds(self.bodies.ages().now - bodies::TIME_ORIGIN)
    }

    /// The rows that switched to `state` in the tick that the last [`step`](Self::step) ended, and
    /// where: for sounds and score. To act on them, select [`Entered`](crate::Entered).
    ///
    /// Spawns are not listed, nor is a row that was in the state already, unless its timer leads back to it. A row is listed each
    /// time that it entered, even if it left again within the step. Only when that would be very many times does one entry
    /// stand for several: see [`Arrival::times`].
    #[inline]
    pub fn entered(&self, state: R::State) -> &[Arrival<R>] {
        &self.arrivals.published[state.index()]
    }

    /// The rows that a [`Despawn`](crate::Despawn) rule removed from `state` in the last [`step`](Self::step), in row order, and
    /// where they were: for loot and puffs of smoke. Their ids are dead.
    #[inline]
    pub fn expired(&self, state: R::State) -> &[Arrival<R>] {
        &self.arrivals.expired[state.index()]
    }

    /// Despawns every row, and forgets what passes have asked for. Rules, time, the origin and memory are kept,
    /// and rows are handed out from zero again. It costs O(rows).
    pub fn clear(&mut self) {
        for row in self.table.roster.live().iter() {
            self.timers.stop(self.table.roster.states()[row].into(), row);
        }
        self.bodies.clear();
        self.commands.clear();
        self.arrivals.lists_mut().for_each(Vec::clear);
        self.table.clear();
    }

    /// Gives back the memory past the last live row, in O(rows). See also [`compact`](Self::compact).
    pub fn shrink_to_fit(&mut self) {
        self.table.shrink_to_fit();
        self.bodies.shrink_to_fit();
        self.timers.shrink_to(self.table.roster.states().len());
        self.arrivals.lists_mut().for_each(Vec::shrink_to_fit);
        self.commands.shrink_to_fit();
        self.scratch = Scratch::default();
    }

    /// Carries out what passes have asked for, then gives back all spare memory by respawning the rows
    /// at the far end into the free rows before them. Each keeps all but its id, and `renamed` is told
    /// the old and the new. It costs O(rows).
    pub fn compact(&mut self, mut renamed: impl FnMut(Id<R>, Id<R>)) {
        span!("compact");
        self.commit();
        // A sleeper behind a dead row must not take the row that fills that hole for its leader.
        self.bodies.check_sleepers(&mut self.scratch.0.rows);
        let renames = self.table.fill_holes();
        for &(old, new) in &renames {
            let state = self.table.roster.states()[new.row()].into();
            self.timers.stop(state, old.row());
            self.bodies.rename(old.row(), new.row(), &self.table.roster);
            self.queue(state, new.row(), self.bodies.ages().start(new.row()));
        }
        for arrival in self.arrivals.lists_mut().flatten() {
            if let Ok(index) = renames.binary_search_by_key(&arrival.id, |&(old, _)| old) {
                arrival.id = renames[index].1;
            }
        }
        self.shrink_to_fit();
        renames.into_iter().for_each(|(old, new)| renamed(old, new));
    }

    /// Checks every invariant, in O(rows): for tests, and for reporting a fault in sward.
    ///
    /// # Panics
    /// With the first that is broken.
    pub fn validate(&self) {
        self.table.validate();
        self.bodies.validate(&self.table.roster);
        self.bodies.tags.validate(self.table.roster.live());
        self.validate_timers();
    }

    by_id!();
}

impl<R: Row> Container for Field<R> {
    type Row = R;
}

impl<R: Row> Host<R> for Field<R> {
    type Context = Bodies;
    type ExtraCommands = Requests;

    #[inline]
    fn table(&self) -> &Table<R> {
        &self.table
    }

    #[inline]
    fn table_mut(&mut self) -> &mut Table<R> {
        &mut self.table
    }

    #[inline]
    fn note_switch(&mut self, row: usize, from: R::State, to: R::State) {
        self.timers.stop(from.index(), row);
        let start = self.start_after_switch(row, from.index(), to.index());
        self.bodies.restart(row, start, &self.table.roster);
        self.queue(to.index(), row, start);
        if from != to {
            self.note_arrival(row, to.index());
        }
    }

    #[inline]
    fn despawn_row(&mut self, row: usize) {
        self.timers.stop(self.table.roster.states()[row].into(), row);
        self.bodies.remove(row);
        self.table.despawn_row(row);
    }

    #[inline]
    fn parts(&mut self) -> Parts<'_, R, Bodies, Requests> {
        self.table.parts_with(&self.bodies, &mut self.commands)
    }

    #[inline]
    fn tagged(&self, tag: usize) -> Option<&Bits> {
        Some(self.bodies.tags.rows(tag))
    }

    #[inline]
    fn end_pass(&mut self) {
        self.grant_requests();
    }

    #[inline(always)]
    fn prefetch(&self, row: usize) {
        self.table.prefetch(row);
        self.timers.prefetch(row);
        crate::kernel::prefetch(&self.bodies.ages().since, row);
        crate::kernel::prefetch(self.bodies.positions(), row);
    }
}

impl<R: Row> AsDrawSource for Field<R> {
    fn draw_source(&self) -> DrawSource<'_> {
        self.bodies.draw_source(&self.table.roster)
    }
}

/// Two fields are equal if they will play alike under the same rules. That is just when they have the same
/// [`state_hash`](crate::Save::state_hash). Rules and the cell size are not compared.
impl<R: Row> PartialEq for Field<R>
where
    R::Columns: EqColumns,
{
    fn eq(&self, other: &Self) -> bool {
        let Self { table, bodies, arrivals, commands, .. } = self;
        (table, bodies.ages().now, arrivals, commands)
            == (&other.table, other.bodies.ages().now, &other.arrivals, &other.commands)
            && bodies
                .ages()
                .exits
                .iter()
                .zip(&other.bodies.ages().exits)
                .all(|(own, other)| own.clock == other.clock)
            && bodies.origin() == other.bodies.origin()
            && bodies.tags == other.bodies.tags
            && bodies.walkers().stride() == other.bodies.walkers().stride()
            && table.roster.live().iter().all(|row| bodies.state(row) == other.bodies.state(row))
    }
}

/// Shows the number of rows in each state.
impl<R: Row> fmt::Debug for Field<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.table.fmt(f)
    }
}
