//! Keeping rows apart. The solver is in `grid/crowd/`, and sleep in `bodies/walkers.rs`.

use crate::collections::{Bits, Rows, WORD};
use crate::field::Field;
use crate::field::bodies::Bodies;
use crate::field::parts::{FieldScratch, Part};
use crate::geom::Edges;
use crate::grid::{Outline, Pushing, Separation, Side};
use crate::table::{Column, Picked, Roster, Row, Selection};
use crate::work::span;
use std::fmt;

/// Looking up the sleepers that one row touches costs about as much as packing this many.
const LOOK_UP_COST: usize = 12;

/// How rows push each other, for [`Selection::separate`].
pub struct Crowding<R: Row> {
    mass: Option<Column<R, f32>>,
    stiffness: f32,
    queues: bool,
}

impl<R: Row> Crowding<R> {
    /// Rows queue, weigh as the square of their size, and undo half of each overlap in a call.
    pub fn new() -> Self {
        Self { mass: None, stiffness: 0.5, queues: true }
    }

    /// Of two rows, the lighter gives way in proportion, and one that walks is not held up by any of under an eighth of its mass. One
    /// of infinite mass is never pushed, nor can any force its way through it. Zero, negative and NaN count as next to nothing.
    #[must_use]
    pub fn with_mass(self, mass: Column<R, f32>) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// Sets the share of each overlap that one call undoes, which is held within 0 to 1. Much past a half, a dense crowd
    /// shakes.
    #[must_use]
    pub fn with_stiffness(self, stiffness: f32) -> Self {
        Self { stiffness: if stiffness > 0.0 { stiffness.min(1.0) } else { 0.0 }, ..self }
    }

    /// Rows only push, keep their whole step and never fall asleep: for a flock, or for a second call in one tick. A crowd that all walks
    /// to one place then packs ever tighter.
    #[must_use]
    pub fn without_queueing(self) -> Self {
        Self { queues: false, ..self }
    }
}

impl<R: Row> Default for Crowding<R> {
    fn default() -> Self {
        Self::new()
    }
}

impl<R: Row> Copy for Crowding<R> {}

impl<R: Row> Clone for Crowding<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R: Row> fmt::Debug for Crowding<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { mass, stiffness, queues } = self;
        f.debug_struct("Crowding")
            .field("mass", mass)
            .field("stiffness", stiffness)
            .field("queues", queues)
            .finish()
    }
}

impl<R: Row> Selection<'_, Field<R>> {
    /// Pushes apart the selected rows that overlap and share a layer, by their
    /// [footprints](crate::Body::with_footprint) or else their hitboxes. Points do not push each other.
    ///
    /// Call it once a tick, after moving them. It goes by the step that each has taken in this tick, and by the goal that
    /// [`follow`](Self::follow), [`approach`](Self::approach) or [`aim`](Self::aim) has given it:
    ///
    /// | a row that meets | does this |
    /// | --- | --- |
    /// | one ahead that goes its way, or has reached the same goal | it queues: it slows down, and does not push that one |
    /// | any other | it pushes by mass and veers, so that streams form lanes. If it stays blocked while it could have walked some four diameters, it squeezes through |
    /// | a heap | it drifts out in a direction of its own, at up to a third of its radius in a call |
    ///
    /// A row that stands, or is stuck in a queue, falls *asleep*. Then neither this, `integrate` nor `slide` moves it or spends time on
    /// it, until its step or its goal changes, the row ahead moves on, something pushes it, or a tick passes without this call. What
    /// rows remember of the crowd takes 32 bytes each, and is saved and rolled back with the field.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// # table! { struct Enemy { velocity: Vec2 } enum Life { Chasing } }
    /// # table! { struct Tree {} enum Growth { Standing } }
    /// # let (mut enemies, trees, dt) = (Field::<Enemy>::new(16.0), Field::<Tree>::new(16.0), 1.0 / 60.0);
    /// let body = Body::at([100.0, 0.0]).with_hitbox(Hitbox::circle(4.0));
    /// enemies.spawn_many(Life::Chasing, (0..50).map(|_| (body, Enemy::default())));
    /// for _ in 0..600 {
    ///     enemies.select(Life::Chasing)
    ///         .aim(Enemy::velocity, [0.0, 0.0], 40.0)
    ///         .integrate(Enemy::velocity, dt)
    ///         .separate(Crowding::new())
    ///         .keep_out_of(&trees, ..);
    ///     enemies.step(dt);
    /// }
    /// assert!(enemies.query(Shape::circle([0.0, 0.0], 3.0)).len() <= 4);
    /// ```
    ///
    /// It costs the rows that are awake, on all threads, however they are heaped. Circles, offset or not, are several times as fast as
    /// other shapes. The result is the same at any cell size, vector width and number of threads.
    #[doc(alias = "crowd", alias = "avoid")]
    pub fn separate(mut self, crowding: Crowding<R>) -> Self {
        span!("separate");
        self.change(|field, picked| {
            let mut side = Member::of(field, picked, crowding);
            let share_a_layer = side.bodies.grid().share_a_layer(side.scratch.selected.words());
            let Crowding { stiffness, queues, mass } = crowding;
            solve(
                &mut [&mut side],
                Pushing { stiffness, queues, has_masses: mass.is_some(), share_a_layer },
            );
        });
        self
    }

    /// As [`separate`](Self::separate), for these rows and those of a selection of another field as one crowd. Neither side has the
    /// advantage, as it would by `keep_out_of`. The stiffness is the mean of the two, and rows queue if both say so.
    ///
    /// It costs the sleepers of both sides too, though far less than the rest.
    ///
    /// ```
    /// # use sward::prelude::*;
    /// # table! { struct Elf {} enum Dance { Idle } }
    /// # table! { struct Orc {} enum March { Idle } }
    /// let (mut elves, mut orcs) = (Field::<Elf>::new(16.0), Field::<Orc>::new(16.0));
    /// let elf = elves.spawn(Dance::Idle, Body::at([-2.0, 0.0]).with_hitbox(Hitbox::circle(4.0)), Elf {});
    /// let orc = orcs.spawn(March::Idle, Body::at([2.0, 0.0]).with_hitbox(Hitbox::circle(4.0)), Orc {});
    /// elves.select(..).separate_with(Crowding::new(), &mut orcs.select(..), Crowding::new());
    /// assert_eq!((elves.position(elf).unwrap().x, orcs.position(orc).unwrap().x), (-3.0, 3.0));
    /// ```
    pub fn separate_with<O: Row>(
        mut self,
        crowding: Crowding<R>,
        other: &mut Selection<'_, Field<O>>,
        other_crowding: Crowding<O>,
    ) -> Self {
        span!("separate_with");
        let settings = Pushing {
            stiffness: crowding.stiffness.midpoint(other_crowding.stiffness),
            queues: crowding.queues && other_crowding.queues,
            has_masses: crowding.mass.is_some() || other_crowding.mass.is_some(),
            share_a_layer: false,
        };
        self.change(|field, picked| {
            other.change(|other, other_picked| {
                solve(
                    &mut [
                        &mut Member::of(field, picked, crowding),
                        &mut Member::of(other, other_picked, other_crowding),
                    ],
                    settings,
                );
            });
        });
        self
    }
}

/// One field's part of a crowd.
struct Member<'a> {
    roster: &'a Roster,
    bodies: &'a mut Bodies,
    /// Its `selected` are the rows.
    scratch: &'a mut FieldScratch,
    rows: Rows<'a>,
    masses: Option<&'a [f32]>,
    /// Whether some of the rows sleep. The others are then the first of the scratch's parts, and the sleepers that matter the second.
    is_split: bool,
    /// The first slot of the rows that are awake, that of the sleepers, and the one after those.
    slots: [usize; 3],
}

/// Separates the rows of all `members`, in the buffers of the first.
fn solve(members: &mut [&mut Member], settings: Pushing) {
    let mut crowd =
        std::mem::take(&mut members[0].scratch.large.get_or_insert_default().separation);
    let is_alone = members.len() == 1;
    crowd.begin(settings);
    members.iter_mut().for_each(|member| member.join(&mut crowd, settings.queues, is_alone));
    crowd.solve();
    members.iter_mut().for_each(|member| member.leave(&crowd, settings.queues));
    members[0].scratch.large.get_or_insert_default().separation = crowd;
}

impl<'a> Member<'a> {
    fn of<R: Row>(field: &'a mut Field<R>, picked: &'a mut Picked, crowding: Crowding<R>) -> Self {
        let Field { table, bodies, scratch, .. } = field;
        picked.make_ascending(&table.roster);
        scratch.0.select(picked.detached());
        let masses = crowding.mass.map(|mass| table.columns.column(mass));
        Self {
            roster: &table.roster,
            bodies,
            scratch: &mut scratch.0,
            rows: picked.detached(),
            masses,
            is_split: false,
            slots: [0; 3],
        }
    }

    fn join(&mut self, crowd: &mut Separation, queues: bool, is_alone: bool) {
        let (bodies, FieldScratch { selected, rows: space, large, .. }) =
            (&mut *self.bodies, &mut *self.scratch);
        let [awake, sleepers] = &mut large.get_or_insert_default().parts;
        if queues {
            bodies.check_moved_sleepers(selected, space);
        }
        let asleep = bodies.walkers().asleep();
        sleepers.set.refill(asleep.words().map(|word| word.and(selected.mask_at(word.base))));
        self.is_split = sleepers.set.len() > 0;
        if self.is_split {
            awake.set.refill(selected.words().map(|word| word.and(!asleep.mask_at(word.base))));
        }
        self.slots = [crowd.next_slot(); 3];
        bodies.join_crowd(
            if self.is_split { awake.pick(self.roster) } else { self.rows },
            self.masses,
            queues,
            crowd,
        );
        self.slots[1] = crowd.next_slot();
        if self.is_split && queues {
            if is_alone && awake.set.len() * LOOK_UP_COST < sleepers.set.len() {
                keep_touched(bodies, &awake.set, sleepers);
            }
            bodies.show_sleepers(sleepers.pick(self.roster), self.masses, crowd);
        }
        self.slots[2] = crowd.next_slot();
    }

    fn leave(&mut self, crowd: &Separation, queues: bool) {
        let (bodies, FieldScratch { selected, rows: sleepy, large, .. }) =
            (&mut *self.bodies, &mut *self.scratch);
        let [awake, sleepers] = &large.get_or_insert_default().parts;
        let (awake, [first, first_sleeper, end]) =
            (if self.is_split { awake.rows() } else { self.rows }, self.slots);
        let row_in = |slot: usize| {
            let (rows, first) = if slot < first_sleeper {
                (awake, first)
            } else {
                (sleepers.rows(), first_sleeper)
            };
            rows.block((slot - first) / WORD).row(slot % WORD)
        };
        let own_row_in = |slot: usize| (first..end).contains(&slot).then(|| row_in(slot));
        sleepy.clear();
        bodies.leave_crowd(awake, first, queues, crowd, sleepy);
        for slot in sleepy.iter().map(|&slot| slot as usize) {
            // A row cannot watch a leader in another field, and so stays awake behind one.
            match crowd.leader_of(slot).map(own_row_in) {
                Some(None) => {}
                leader => bodies.put_to_sleep(row_in(slot), leader.flatten()),
            }
        }
        crowd.woken().filter_map(own_row_in).for_each(|row| bodies.wake(row));
        if queues {
            // This comes last, since a sleeper has taken no step in this tick, and would pass for an idle row.
            bodies.check_sleepers(sleepy);
            bodies.see(|word| word.and(selected.mask_at(word.base)));
        }
    }
}

/// Keeps the `sleepers` that one of the rows in `awake` overlaps.
fn keep_touched(bodies: &Bodies, awake: &Bits, sleepers: &mut Part) {
    let pairs = bodies.grid().find_pairs_by(
        awake,
        Side(bodies.grid(), &sleepers.set),
        Edges::Excluded,
        Outline::Footprint,
    );
    sleepers.set.clear();
    pairs.iter().for_each(|(_, sleeper)| sleepers.set.insert(sleeper));
}
