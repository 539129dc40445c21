//! Worlds with no edge: taking rows out of a field and putting them back, and shifting its origin.

use super::bodies::{Bodies, BodyState, ENDLESS, Outfit, Place, Start};
use super::{Body, Field};
use crate::clock::{self, FOREVER, Timer};
use crate::geom::finite_shift;
use crate::kernel::sort;
use crate::sprite::Flash;
use crate::table::{CloneColumns, Host, Id, Row, Selection, Selector, State, Tag};
use crate::work::{Counter, span};
use glam::DVec2;
use std::sync::{Arc, OnceLock};
use std::{fmt, ops::Deref};

/// Rows that have been [taken out](Field::take_out) of a field, with their columns, states, bodies, ages, timers, tags and playheads.
/// Time stands still for them, and costs nothing.
///
/// It dereferences to a field that can only be read, whose [`time`](Field::time) and [`origin`](Field::origin) are those at which the
/// rows left. It can be saved as a field can, by itself or in [`Many`](crate::Many). Clones share the rows.
#[doc(alias = "chunk")]
pub struct Parcel<R: Row>(Arc<Contents<R>>);

type CloneField<R> = fn(&Field<R>) -> Field<R>;

struct Contents<R: Row> {
    field: Field<R>,
    /// It is set by the first `clone`, which is the only place that knows the columns to be `Clone`.
    copy: OnceLock<CloneField<R>>,
    #[cfg_attr(not(feature = "serde"), expect(dead_code))]
    hash: OnceLock<u64>,
}

impl<R: Row> Parcel<R> {
    pub(crate) fn of(field: Field<R>) -> Self {
        Self(Arc::new(Contents { field, copy: OnceLock::new(), hash: OnceLock::new() }))
    }

    /// What `hash` gives. If that `is_usual`, it is worked out only once, since a parcel never changes.
    #[cfg(feature = "serde")]
    pub(crate) fn remembered_hash<E>(
        &self,
        is_usual: bool,
        hash: impl FnOnce() -> Result<u64, E>,
    ) -> Result<u64, E> {
        match self.0.hash.get().filter(|_| is_usual) {
            Some(&known) => Ok(known),
            None => hash().inspect(|&hash| _ = is_usual.then(|| self.0.hash.set(hash))),
        }
    }

    fn into_field(self) -> Field<R> {
        Arc::try_unwrap(self.0).map_or_else(
            |shared| shared.copy.get().expect("a shared parcel has been cloned")(&shared.field),
            |own| own.field,
        )
    }
}

impl<R: Row<Columns: CloneColumns>> Clone for Parcel<R> {
    fn clone(&self) -> Self {
        self.0.copy.get_or_init(|| Field::clone);
        Self(self.0.clone())
    }
}

impl<R: Row> Deref for Parcel<R> {
    type Target = Field<R>;

    fn deref(&self) -> &Field<R> {
        &self.0.field
    }
}

impl<R: Row> PartialEq for Parcel<R>
where
    Field<R>: PartialEq,
{
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || **self == **other
    }
}

impl<R: Row> fmt::Debug for Parcel<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Parcel").field("rows", &**self).field("time", &self.time()).finish()
    }
}

/// Streaming, which docs/open-worlds.md walks through.
impl<R: Row> Field<R> {
    /// Carries out what passes have asked for, and then removes some rows and gives them as a parcel. For a chunk of the world, select
    /// [`Within`](crate::Within). It costs those rows.
    ///
    /// ```
    /// use sward::{Within, prelude::*};
    /// table! { struct Crop {} enum Growth { Seed, Ripe } }
    /// let mut crops = Field::<Crop>::new(16.0);
    /// crops.rules(Growth::Seed).after(60.0, Growth::Ripe);
    /// crops.spawn(Growth::Seed, [5.0, 5.0], Crop {});
    ///
    /// let parcel = crops.take_out(Within(Bounds::new([0.0, 0.0], [256.0, 256.0])));
    /// crops.step(100.0);
    /// let wheat = crops.put_back(parcel).ids().next().unwrap();
    /// assert_eq!((crops.state(wheat), crops.age(wheat)), (Some(Growth::Ripe), Some(40.0)));
    /// ```
    #[doc(alias = "unload", alias = "stream")]
    pub fn take_out(&mut self, selector: impl Selector<Self>) -> Parcel<R> {
        span!("take_out");
        self.commit();
        let mut rows: Vec<_> = self.select(selector).ids().map(|id| id.row() as u32).collect();
        sort::rows(&mut rows, &mut self.scratch.0.spare_rows);
        let mut parcel = self.without_rules();
        parcel.make_room(rows.len());
        for row in rows.iter().map(|&row| row as usize) {
            parcel.take_over(self, row, [0; 2], DVec2::ZERO);
            self.despawn_row(row);
        }
        Counter::RowsVisited.add(rows.len());
        Parcel::of(parcel)
    }

    /// A parcel with no rows, to load a saved one into. It knows the names of this field's clips, by which a load follows a patch.
    pub fn empty_parcel(&self) -> Parcel<R> {
        Parcel::of(self.without_rules())
    }

    /// Adds the rows of a parcel, and selects those that still live. They catch up on the time by which this field's clock is ahead of
    /// the parcel's, and come to where they were in the whole world, whatever the two [origins](Self::origin). It costs those rows.
    ///
    /// They catch up as in one long [`step`](Self::step), by this field's rules, but [`entered`](Self::entered) and its like list none of
    /// that. Each row gets a new id, and so other waits from a range once its present one ends. It forgets its place in a crowd.
    ///
    /// # Panics
    /// Past [`MAX_ROWS`](crate::MAX_ROWS).
    #[doc(alias = "load")]
    pub fn put_back(&mut self, parcel: Parcel<R>) -> Selection<'_, Self> {
        let [own, theirs] = [self.bodies.ages(), parcel.bodies.ages()];
        let away = own.now.saturating_sub(theirs.now);
        let run = |state| (own.reading(state) - theirs.reading(state)).clamp(0, away as i64);
        let runs: Vec<_> = (0..own.exits.len()).map(run).collect();
        self.unpack(parcel, away, &runs)
    }

    /// As [`put_back`](Self::put_back), for a field whose clock has nothing to do with the parcel's: the rows catch up on `seconds`,
    /// but for the timers of a state that is paused. Negative and NaN count as zero.
    ///
    /// # Panics
    /// Past [`MAX_ROWS`](crate::MAX_ROWS).
    pub fn put_back_after(
        &mut self,
        parcel: Parcel<R>,
        seconds: impl Into<f64>,
    ) -> Selection<'_, Self> {
        let away = clock::units(seconds);
        let exits = self.bodies.ages().exits.iter();
        let runs: Vec<_> =
            exits.map(|exit| if exit.clock.is_paused() { 0 } else { away as i64 }).collect();
        self.unpack(parcel, away, &runs)
    }

    /// `runs` has the time for which the clock of each state ran, of the time `away`.
    fn unpack(&mut self, parcel: Parcel<R>, away: u64, runs: &[i64]) -> Selection<'_, Self> {
        span!("put_back");
        let mut parcel = parcel.into_field();
        let (now, offset) = (self.bodies.ages().now, parcel.bodies.origin() - self.bodies.origin());
        let later = now as i64 - away as i64 - parcel.bodies.ages().now as i64;
        let rows: Vec<_> = parcel.table.roster.live().iter().collect();
        self.make_room(rows.len());
        let listed: Vec<_> = self.arrivals.lists_mut().map(|list| list.len()).collect();
        let (mut ids, mut added) = (Vec::with_capacity(rows.len()), Vec::with_capacity(rows.len()));
        for row in rows {
            let state = usize::from(parcel.table.roster.states()[row]);
            let ahead = self.bodies.ages().reading(state)
                - runs[state]
                - parcel.bodies.ages().reading(state);
            let id = self.take_over(&mut parcel, row, [later, ahead], offset);
            self.give_own_wait(id.row(), state, false);
            if away > 0 {
                self.catch_up_if_due(id.row());
            }
            ids.push(id);
        }
        // A row that died on the way has left its place to a later one, so the ids say which live.
        added.extend(ids.iter().filter(|&&id| self.contains(id)).map(|id| id.row() as u32));
        self.queue_all(&added, &mut Vec::new());
        self.arrivals.lists_mut().zip(listed).for_each(|(list, len)| list.truncate(len));
        Counter::RowsVisited.add(ids.len());
        self.select(&ids)
    }

    /// A field with no rows or rules, whose clocks and origin are those of this one.
    fn without_rules(&self) -> Self {
        let (mut field, ages) = (Self::new(self.cell_size()), self.bodies.ages());
        field.bodies =
            Bodies::new::<R>(self.cell_size(), self.bodies.clip_table().names_only().clone());
        field.bodies.end_tick(ages.now - field.bodies.ages().now);
        field.bodies.set_origin(self.bodies.origin());
        for (state, exit) in ages.exits.iter().enumerate() {
            field.bodies.write_exit(state).clock = exit.clock;
        }
        field
    }

    fn make_room(&mut self, rows: usize) {
        let fresh = self.table.make_room(None, rows);
        self.bodies.reserve(fresh);
    }

    /// Adds a row of `source`, whose columns it empties, and does not queue it. That row's moments come `later` here, and the clock of its
    /// state is `ahead`.
    fn take_over(
        &mut self,
        source: &mut Self,
        row: usize,
        [later, ahead]: [i64; 2],
        offset: DVec2,
    ) -> Id<R> {
        // A walker's leader and a move that is under way mean nothing among other rows, or at another time.
        let BodyState { start, place: Place { position, walker: _ }, outfit, passing } =
            source.bodies.state(row);
        let Outfit { hitbox, footprint, layers, sprite } = outfit;
        let position =
            if offset == DVec2::ZERO { position } else { (position.as_dvec2() + offset).as_vec2() };
        let (now, capacity) = (self.bodies.ages().now, self.bodies.capacity());
        let since = start.since.saturating_add_signed(later).min(now);
        let delay = start.timer.delay.saturating_add(ahead - (since as i64 - start.since as i64));
        let start = Start { since, shift: start.shift, timer: Timer { delay, ..start.timer } };

        let state = R::State::ALL[usize::from(source.table.roster.states()[row])];
        let id = self.table.spawn(state, R::take(source.table.columns.write_row(row), row));
        self.bodies.add(
            id.row(),
            &Body { position, hitbox, footprint, layers, sprite },
            start,
            &self.table.roster,
        );
        let flash = passing
            .flash
            .map(|flash| Flash { end: flash.end.saturating_add_signed(later), ..flash });
        if flash.is_some_and(|flash| flash.end > now) {
            self.bodies.set_flash(id.row(), flash);
        }
        let has_waited = source.bodies.ages().now.saturating_add_signed(later) < now;
        for tag in 0..R::Tag::ALL.len() {
            let moved = |end: u64| {
                if end == ENDLESS {
                    end
                } else {
                    end.saturating_add_signed(later).min(now + FOREVER - 1)
                }
            };
            if let Some(end) =
                source.bodies.tags.end(tag, row).map(moved).filter(|&end| end > now || !has_waited)
            {
                self.bodies.tags.extend(tag, id.row(), end, capacity);
            }
        }
        id
    }

    /// Where the zero of its positions is in the whole world: the sum of its shifts.
    pub fn origin(&self) -> [f64; 2] {
        self.bodies.origin().into()
    }

    /// Moves the zero of its positions to `by`, so that they stay small enough for an `f32` however far the player goes. No row is
    /// seen to move: none is drawn travelling, or swept against walls. Columns of your own and [depths](crate::Sprite::depth) that rows
    /// set for themselves are not touched.
    ///
    /// It costs about a nanosecond for each row, if `by` is an even number of cells whose size is a power of two. Otherwise the next
    /// query bins every row too. A draw list then sorts the rows in view again.
    ///
    /// # Panics
    /// Unless `by` is finite.
    #[track_caller]
    #[doc(alias = "floating origin", alias = "rebase")]
    pub fn shift_origin(&mut self, by: impl Into<[f32; 2]>) {
        span!("shift_origin");
        let by = finite_shift(by);
        self.bodies.shift_origin(by, &self.table.roster);
        self.arrivals.lists_mut().flatten().for_each(|arrival| arrival.position -= by);
        self.commands.extra.bodies.iter_mut().for_each(|body| body.position -= by);
    }
}
