//! A table, a cell grid and sprites, kept in step.

mod ages;
mod arrivals;
mod bodies;
mod body;
mod collide;
mod confine;
mod contacts;
mod crowd;
mod cursor;
mod drawing;
mod expiry;
mod facing;
mod filter;
mod motion;
mod neighborhood;
mod per_row;
mod properties;
mod rules;
mod scratch;
mod select;
mod snapshot;
mod steering;
mod timers;
mod walls;

#[cfg(feature = "serde")]
pub(crate) use ages::{Start, TIME_ORIGIN};
pub use arrivals::{Arrival, Entered};
pub use body::Body;
pub use confine::Barrier;
pub use contacts::Contact;
pub use crowd::Crowding;
#[cfg(feature = "serde")]
pub(crate) use crowd::MOST_SLOWNESS;
pub use facing::Facing;
pub use filter::{Filter, Where};
pub use neighborhood::{Neighborhood, Summable};
pub use per_row::{PerRow, Targets, Vector};
pub use properties::SpriteMut;
pub use rules::{Despawn, Next, StateRules};

use crate::clock;
use crate::reuse::Scratch;
use crate::sprite::{AsDrawSource, ClipTable, DrawSource, Wait};
use crate::table::{
    CommandBuffer, Container, EqColumns, Host, Id, Parts, Query, Row, Selection, Selector, State,
    Table, by_id,
};
use arrivals::Arrivals;
use bodies::Bodies;
use cursor::Requests;
use rules::Rule;
use scratch::FieldScratch;
use std::{fmt, sync::Arc};
use timers::Timers;

/// Rows of `R` that stand somewhere, can be hit, and are drawn. This is what most games use.
///
/// It is a [`Table`] in which each row also has a position, a [`Hitbox`](crate::Hitbox), a
/// [`Sprite`](crate::Sprite) and an age in its state. One call spawns all of that and one removes it,
/// and no query or draw list ever sees a stale position.
///
/// ```
/// use sward::prelude::*;
///
/// table! {
///     struct Bullet { velocity: Vec2 }
///     enum Flight { Flying, Bursting }
/// }
///
/// let mut bullets = Field::<Bullet>::new(16.0);
/// bullets.rules(Flight::Bursting).after(0.25, Despawn);
/// bullets.spawn(Flight::Flying, [0.0, 0.0], Bullet { velocity: Vec2::new(60.0, 0.0) });
///
/// let (wall, dt) = (Bounds::new([30.0, -9.0], [40.0, 9.0]), 1.0 / 60.0);
/// let mut bangs = 0;
/// for _ in 0..60 {
///     bullets.select(Flight::Flying).integrate(Bullet::velocity, dt);
///     bullets.select(wall).in_state(Flight::Flying).switch(Flight::Bursting);
///     bullets.step(dt);
///     bangs += bullets.entered(Flight::Bursting).len();
/// }
/// assert_eq!((bangs, bullets.len()), (1, 0));
/// ```
///
/// Calls on the field or on a [`Selection`] act at once. What a pass asks for through its
/// [`Cursor`](crate::Cursor) waits for [`step`](Self::step).
///
/// # Costs and limits
/// A tick costs the rows that are selected, move or expire; the rest are never visited. Beside its
/// columns a row takes 29 bytes, and more for each thing that the field uses: about 19 once it is
/// queried or drawn, 8 to 40 for sprites, 4 for circles and 28 for other hitboxes or footprints, 4 for layers, 8 for
/// motion, 8 for timers and 16 for flashes. It holds at most [`MAX_ROWS`](crate::MAX_ROWS) rows.
///
/// `clone_from` reuses buffers, so it both takes and restores a snapshot without allocating. That is O(rows), unless it
/// [tracks its changes](Self::track_changes).
#[doc(alias = "entities", alias = "object pool", alias = "particle system")]
pub struct Field<R: Row> {
    pub(crate) table: Table<R>,
    pub(crate) bodies: Bodies,
    rules: Vec<Rule<R::State>>,
    timers: Timers,
    /// No timer is due before this.
    next_deadline: u64,
    pub(crate) arrivals: Arrivals<R>,
    pub(crate) commands: CommandBuffer<R, Requests>,
    scratch: Scratch<FieldScratch>,
}

impl<R: Row> Field<R> {
    /// An empty field. For `cell_size` take about the radius of your usual query: it only affects
    /// speed, as [`Grid`](crate::Grid#choosing-the-cell-size) explains.
    pub fn new(cell_size: f32) -> Self {
        let states = R::State::ALL;
        Self {
            table: Table::new(),
            bodies: Bodies::new(cell_size, Arc::new(ClipTable::new(states.len()))),
            rules: vec![
                Rule { wait: Wait::Never, next: None, keeps_playhead: false };
                states.len()
            ],
            timers: Timers::new(states.len()),
            next_deadline: u64::MAX,
            arrivals: Arrivals::new(),
            commands: CommandBuffer::default(),
            scratch: Scratch::default(),
        }
    }

    /// An empty field with this one's cell size, clips and exits.
    #[cfg(feature = "serde")]
    pub(crate) fn with_same_rules(&self) -> Self {
        let mut field = Self::new(self.cell_size());
        field.bodies = Bodies::new(self.cell_size(), self.bodies.clip_table().clone());
        field.rules = self.rules.clone();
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
        self.bodies.add(id.row(), body, self.bodies.ages().fresh(), &self.table.roster);
        self.start_timer(state.index(), id.row());
        id
    }

    /// Adds many rows in `state`, and selects them. In a field with no free rows they are
    /// neighbours, in the order given. It costs those rows, and if it has to grow, leaves room for a sixteenth more.
    ///
    /// # Panics
    /// Past [`MAX_ROWS`](crate::MAX_ROWS).
    pub fn spawn_many(
        &mut self,
        state: R::State,
        rows: impl IntoIterator<Item = (impl Into<Body>, R)>,
    ) -> Selection<'_, Self> {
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
    /// that timers and clips run on, moves on the rows whose time is up, and updates
    /// [`entered`](Self::entered).
    ///
    /// It costs the requests, the rows that moved and those whose time is up. A negative or NaN `dt` counts as zero. However long it is, a timer moves a row on only once.
    #[doc(alias = "update", alias = "tick")]
    #[inline]
    pub fn step(&mut self, dt: f32) {
        self.commit();
        self.bodies.end_tick(clock::units(dt));
        self.arrivals.expired.iter_mut().for_each(Vec::clear);
        if self.next_deadline <= self.bodies.ages().now {
            self.expire();
        }
        self.arrivals.publish();
        self.end_history_tick();
    }

    /// Carries out now what passes have asked for: despawns, then switches, then spawns. [`step`](Self::step) does
    /// this too. Call it when a query later in the tick should see them, or before saving between steps. It costs
    /// the requests.
    #[inline]
    pub fn commit(&mut self) {
        if !self.commands.is_empty() {
            CommandBuffer::commit(self, |field, requests: &Requests, index, state, values| {
                field.spawn(state, requests.bodies[index], values);
            });
        }
    }

    /// The seconds that it has been stepped in all.
    pub fn time(&self) -> f64 {
        (self.bodies.ages().now - ages::TIME_ORIGIN) as f64 / clock::UNITS_PER_SECOND
    }

    /// The rows that switched to `state` in the tick that the last [`step`](Self::step) ended, and
    /// where: for sounds and score. To act on them, select [`Entered`].
    ///
    /// Spawns are not listed, nor is a row that was in the state already, unless its timer leads back to it.
    #[inline]
    pub fn entered(&self, state: R::State) -> &[Arrival<R>] {
        &self.arrivals.published[state.index()]
    }

    /// The rows that a [`Despawn`] rule removed from `state` in the last [`step`](Self::step), in row order, and
    /// where they were: for loot and puffs of smoke. Their ids are dead.
    #[inline]
    pub fn expired(&self, state: R::State) -> &[Arrival<R>] {
        &self.arrivals.expired[state.index()]
    }

    /// Despawns every row, and forgets what passes have asked for. Rules, time and memory are kept,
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
        self.commit();
        let renames = self.table.fill_holes();
        for &(old, new) in &renames {
            let state = self.table.roster.states()[new.row()].into();
            self.timers.stop(state, old.row());
            self.bodies.rename(old.row(), new.row(), &self.table.roster);
            self.start_timer(state, new.row());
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
        let mut start = self.bodies.ages().fresh();
        if self.rules[to.index()].keeps_playhead {
            start.shift = self.bodies.playhead_kept(row, from.index(), to.index());
        }
        self.bodies.restart(row, start, &self.table.roster);
        self.start_timer(to.index(), row);
        if from != to {
            self.note_arrival(row, to);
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

/// Compares rows, time, arrivals and waiting requests, but not rules or cell size.
impl<R: Row> PartialEq for Field<R>
where
    R::Columns: EqColumns,
{
    fn eq(&self, other: &Self) -> bool {
        let row_of = |Self { bodies, .. }: &Self, row| {
            (bodies.body(row), bodies.ages().start(row), bodies.slowness(row), bodies.flash(row))
        };
        (&self.table, self.bodies.ages().now, &self.commands)
            == (&other.table, other.bodies.ages().now, &other.commands)
            && self.arrivals.published == other.arrivals.published
            && self.arrivals.pending == other.arrivals.pending
            && self.table.roster.live().iter().all(|row| row_of(self, row) == row_of(other, row))
    }
}

/// Shows the number of rows in each state.
impl<R: Row> fmt::Debug for Field<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.table.fmt(f)
    }
}
