//! What each row of a crowd does by itself, before and after its contacts are known.

use super::encounter::{self, Report, Signal};
use super::lanes::{Points, constant, flag, has, only, transpose};
use super::tuning::*;
use super::walker::{self, BYSTANDERS, DISTANCE, FAR, FRESH, LAST_PARTY, Minds, Pair};
use crate::collections::WORD;
use crate::grid::packed::LANES;
use crate::kernel::trig;
use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*};
use glam::Vec2;

/// The positions and the [walkers](super::Walker) of one block of rows. Only those of its `lanes` may change.
pub(crate) struct WalkerBlock<'a> {
    pub lanes: u64,
    pub positions: &'a mut [Vec2; WORD],
    pub steps: &'a mut [Pair; WORD],
    pub anchors: &'a mut [Pair; WORD],
    pub minds: &'a mut [Pair; WORD],
    pub goals: &'a mut [Pair; WORD],
}

/// A bit for each lane of a block.
#[derive(Default)]
pub(crate) struct Outcome {
    pub still: u64,
    pub sleepy: u64,
    pub(super) drifting: u64,
}

/// The length by which a row measures. A point has none of its own, and goes by its step.
#[inline(always)]
fn size<S: Simd>(radius: f32x8<S>, step: f32x8<S>) -> f32x8<S> {
    radius.simd_gt(0.0).select(radius, step * 4.0).max(1e-15)
}

/// Whether a row still looks for a way round those ahead.
#[inline(always)]
fn roams<S: Simd>(mind: &Minds<S>, remaining: f32x8<S>, size: f32x8<S>) -> mask32x8<S> {
    let patience =
        constant(mind.is_parked, PARKED_GIVES_UP_AFTER - GIVES_UP_AFTER) + GIVES_UP_AFTER;
    mind.waited.simd_lt(patience) & remaining.simd_gt(size * NEAR_GOAL)
}

impl WalkerBlock<'_> {
    /// Takes back the part of each step that the row is not expected to manage. The rows are awake, and were at `starts` at the last step.
    #[inline(always)]
    pub(super) fn hold_back<S: Simd>(
        &mut self,
        simd: S,
        starts: &[Vec2; WORD],
        radii: &[f32; WORD],
        signals: &mut [Signal],
    ) {
        for first in (0..WORD).step_by(LANES) {
            let used = mask32x8::from_bitmask(simd, self.lanes >> first);
            let (from, to) =
                (Points::load(simd, starts, first), Points::load(simd, self.positions, first));
            let step = to - from;
            let step = step.only(step.dot(step).simd_lt(1e30));
            let (length, last) = (step.length(), Points::load(simd, self.steps, first));
            let (heading, last_length) = (step.unit(length), last.length());
            let size = size(f32x8::from_slice(simd, &radii[first..][..LANES]), length);
            let mut mind = Minds::load(simd, self.minds, first);

            // 1. Take the goal that a steering verb has left. A new one ends the row's place among the parked.
            let [party, goal] = Points::load(simd, self.goals, first).words();
            let is_fresh = has(goal, FRESH);
            let party = party & is_fresh.to_vector();
            let distance =
                is_fresh.select(goal, i32x8::splat(simd, FAR.to_bits() as i32)) & DISTANCE as i32;
            let remaining: f32x8<S> = distance.bitcast();
            let keeps_goal = ((party ^ goal) & LAST_PARTY as i32).simd_eq(0);
            let is_ordinary = length.simd_le(last_length * SAME_STEP_RATIO);
            let is_at_goal = remaining.simd_lt(size * AT_GOAL);
            mind.is_idle = length.simd_le(0.0) | is_ordinary & remaining.simd_lt(length * ON_GOAL);

            // 2. See whether it has got anywhere.
            let anchor = Points::load(simd, self.anchors, first);
            let gone = (from - anchor).length();
            let leash = size * LEASH + only(mind.is_queued | mind.has_turned, length);
            let advances = (from - anchor).dot(heading).simd_gt(size * ADVANCE)
                & !(mind.is_parked | mind.is_queued);
            let stays = gone.simd_le(leash) & !advances & mind.is_member;
            let least = constant(is_at_goal | mind.is_idle | mind.is_spilling, LEAST_TICK);
            mind.waited = only(stays, mind.waited + (length / size).max(least).min(MOST_TICK));
            let home = mind.home - only(!stays, gone / size);
            mind.home = only(keeps_goal & home.simd_gt(0.0), home);
            mind.is_queued &= stays & keeps_goal;
            let turns_round = step.dot(last).simd_lt(length * last_length * -0.5);
            mind.has_turned =
                mind.has_turned & stays | turns_round & (party.simd_eq(0) | is_at_goal);
            let is_placed = from.dot(from).simd_lt(f32::INFINITY);
            anchor.or_unless(stays, from.only(is_placed)).store_where(used, self.anchors, first);

            // 3. A row that parks or leaves is no longer still, since those who sleep behind it may now have to pass it.
            let is_parked = mind.is_idle | is_at_goal | mind.has_turned | mind.is_queued;
            mind.waited = only(!(is_parked ^ mind.is_parked), mind.waited);
            mind.is_parked = is_parked;

            // 4. Hold back no more than it gave up of its last step, so that a knockback lands. No row steps past its goal.
            let held =
                (mind.slowness * last.dot(heading)).max(only(is_ordinary, length - remaining));
            let held = mind.is_idle.select(length, held.min(length).max(0.0));
            mind.slowness = only(!mind.is_idle, held / length.max(1e-18));
            (to - heading * held).store_where(used, self.positions, first);

            step.store_where(used, self.steps, first);
            mind.packed().store_where(used, self.minds, first);
            Points::from_words([party, distance | party & LAST_PARTY as i32])
                .store_where(used, self.goals, first);
            signal(
                &mind,
                (heading, length),
                roams(&mind, remaining, size),
                [party, distance],
                &mut signals[first..],
            );
        }
    }

    /// Moves the rows, and updates their minds.
    #[inline(always)]
    pub(super) fn respond<S: Simd>(
        &mut self,
        simd: S,
        radii: &[f32; WORD],
        pushes: &[Vec2],
        reports: &[Report],
    ) -> Outcome {
        let mut outcome = Outcome::default();
        for first in (0..WORD).step_by(LANES) {
            let used = mask32x8::from_bitmask(simd, self.lanes >> first);
            let [report, leader] = Points::load(simd, reports, first).words();
            let mut mind = Minds::load(simd, self.minds, first);
            let step = Points::load(simd, self.steps, first).only(!mind.is_idle);
            let length = step.length();
            let size = size(f32x8::from_slice(simd, &radii[first..][..LANES]), length);
            let (per_length, elapsed) =
                (f32x8::splat(simd, 1.0) / length.max(1e-18), length / size);
            let remaining: f32x8<S> =
                (Points::load(simd, self.goals, first).words()[1] & DISTANCE as i32).bitcast();

            // 1. A row in a heap spills until it has room. If a wall stops it, it tries another direction.
            let push = Points::load(simd, pushes, first);
            let has_push = push.x.simd_eq(push.x);
            let spills = has(report, encounter::IS_HEAPED)
                | mind.is_spilling & has(report, encounter::IS_CRAMPED);
            let push = push
                .only(has_push)
                .limited(spills.select(size * SPILLING_PUSH, f32x8::splat(simd, FAR)));
            let rolls_again = spills & mind.is_still();
            mind.rolls = (mind.rolls - rolls_again.to_vector()) & 15;
            mind.waited = only(!rolls_again, mind.waited);
            mind.is_spilling = spills;
            let report = report & (!spills).to_vector();

            // 2. Slow down for what is ahead. A longer step has a greater effect on the overlap, and so goes less of the way to the
            // slowness that this overlap calls for. That keeps a fast queue from shuddering. A heap on a goal stops walking, or it
            // would never spread.
            let blocked =
                (report & 0xffff).to_float::<f32x8<S>>() * (1.0 / encounter::BLOCKED_UNITS);
            let wanted = (blocked * (1.0 / STOPPING_DEPTH)
                + constant(spills & mind.is_parked, 1.5))
            .min(1.5);
            let slowness =
                mind.slowness + (wanted - mind.slowness) / (elapsed * (0.5 / STOPPING_DEPTH) + 1.0);
            let for_goal = ((length - remaining.min(length)) * per_length).min(mind.slowness);
            let slowness = slowness.max(for_goal).min(1.0);
            let pushed_back = (-push.dot(step) * per_length * per_length).max(-1.0);
            let lost = (slowness + pushed_back).max(constant(mind.is_still(), 1.0)).min(1.0);
            let veer = (report << 8 >> 24).to_float::<f32x8<S>>() * (VEER / encounter::VEER_UNITS);
            let moved = push
                + step * (mind.slowness - slowness)
                + step.perp() * (veer * lost.max(LEAST_VEER));
            (Points::load(simd, self.positions, first) + moved).store_where(
                used,
                self.positions,
                first,
            );
            mind.slowness = only(slowness.simd_gt(1e-3), slowness);

            // 3. Frustration grows while strangers take over a quarter of its step, and fades when there are none, or when it has a
            // leader to wait for.
            let elapsed = elapsed.max(constant(mind.is_parked, LEAST_TICK)).min(1.0);
            let grown = (mind.frustration + (lost + lost - 0.5) * elapsed).max(LEAST_FRUSTRATION);
            let grown = (mind.is_forcing() | grown.simd_ge(FORCING))
                .select(f32x8::splat(simd, MOST_FRUSTRATION), grown);
            mind.frustration = (has(report, encounter::MEETS_STRANGER)
                & leader.simd_eq(0)
                & remaining.simd_gt(size * CLOSE_ENOUGH))
            .select(grown, (mind.frustration - elapsed).max(0.0));

            // 4. It sleeps if it has nothing to do but wait. One that presses on a wall has no leader, and so stays awake to see it open.
            let follows_parked = has(report, encounter::FOLLOWS_PARKED);
            mind.is_queued |= follows_parked;
            mind.home = mind.home.max(constant(has(report, encounter::IS_HOME), HOME_RANGE));
            let is_calm = !has(report, encounter::IS_JOSTLED)
                & !spills
                & has_push
                & mind.frustration.simd_le(0.0);
            let has_waited = mind.waited.simd_ge(
                constant(mind.is_parked, PARKED_GIVES_UP_AFTER - STILL_AFTER)
                    + (STILL_AFTER + SLEEPS_AFTER),
            );
            let waits =
                mind.is_idle | leader.simd_ne(0) & has_waited & (mind.is_parked | !follows_parked);
            // One that is in a lane among strangers keeps to it.
            mind.steps_aside = mind.slowness.simd_gt(0.0)
                & mind.frustration.simd_le(0.0)
                & roams(&mind, remaining, size);
            mind.packed().store_where(used, self.minds, first);
            outcome.still |= mind.is_still().to_bitmask() << first;
            outcome.sleepy |= (mind.is_still() & is_calm & waits).to_bitmask() << first;
            outcome.drifting |= (spills | !has_push).to_bitmask() << first;
        }
        outcome
    }
}

/// The signals of rows that are asleep, from their steps, minds and goals.
#[inline(always)]
pub(super) fn describe_sleepers<S: Simd>(
    simd: S,
    [steps, minds, goals]: [&[Pair; WORD]; 3],
    signals: &mut [Signal],
) {
    for first in (0..WORD).step_by(LANES) {
        let (step, mind) = (Points::load(simd, steps, first), Minds::load(simd, minds, first));
        let (length, goal) = (step.length(), Points::load(simd, goals, first).words());
        signal(
            &mind,
            (step.unit(length), length),
            mask32x8::splat(simd, false),
            goal,
            &mut signals[first..],
        );
    }
}

/// Moves some `lanes` of rows that do not queue, and gives the lanes that have to drift.
#[inline(always)]
pub(super) fn take_pushes<S: Simd>(
    simd: S,
    lanes: u64,
    pushes: &[Vec2],
    positions: &mut [Vec2; WORD],
) -> u64 {
    let mut drifting = 0;
    for first in (0..WORD).step_by(LANES) {
        let (push, used) =
            (Points::load(simd, pushes, first), mask32x8::from_bitmask(simd, lanes >> first));
        let has_push = push.x.simd_eq(push.x);
        (Points::load(simd, positions, first) + push.only(has_push))
            .store_where(used, positions, first);
        drifting |= (!has_push).to_bitmask() << first;
    }
    drifting
}

/// A step of up to [`DRIFT`] in a direction of the row's own, for one with this `mind`.
///
/// The angle and the speed are the row's number times two irrational shares. Rows from one spot therefore fill a growing disc evenly.
#[cold]
pub(super) fn drift(row: usize, mind: Pair) -> Vec2 {
    let seed = (row as u32).wrapping_add(walker::rolls(mind).wrapping_mul(0x0100_0001));
    let fraction = |step: u32| (seed.wrapping_mul(step) >> 8) as f32 / (1 << 24) as f32;
    trig::unit(fraction(0xc13f_a9a9) * std::f32::consts::TAU)
        * ((0.001 + fraction(0x91e1_0da5)).sqrt() * DRIFT)
}

/// Writes the signals of eight rows.
#[inline(always)]
fn signal<S: Simd>(
    mind: &Minds<S>,
    (heading, length): (Points<S>, f32x8<S>),
    roams: mask32x8<S>,
    [party, goal]: [i32x8<S>; 2],
    signals: &mut [Signal],
) {
    let flags = goal & DISTANCE as i32
        | flag(mind.is_idle, encounter::IDLE)
        | flag(mind.is_parked, encounter::PARKED)
        | flag(mind.is_still(), encounter::STILL)
        | flag(mind.home.simd_gt(0.0), encounter::HOME)
        | flag(!mind.is_still() | mind.frustration.simd_gt(0.0), encounter::RESTLESS)
        | flag(roams, encounter::ROAMS)
        | flag(mind.is_forcing() & !mind.is_still(), encounter::BARGES)
        | flag(mind.is_asleep, encounter::ASLEEP)
        | flag(
            mind.is_forcing() | mind.waited.simd_ge(STUCK_AFTER) & !mind.is_parked,
            encounter::FORCES,
        );
    // One that stands short of its goal is not waited behind, any more than one that has none.
    let is_short = (goal & DISTANCE as i32).bitcast::<f32x8<S>>().simd_gt(length);
    let party =
        (mind.is_idle & is_short).select(i32x8::splat(length.token(), BYSTANDERS as i32), party);
    let (heading, words) = (heading.only(!mind.is_idle), Points::from_words([party, flags]));
    let parts = [heading.x.split(), heading.y.split(), words.x.split(), words.y.split()];
    let low = transpose([parts[0].0, parts[1].0, parts[2].0, parts[3].0]);
    let high = transpose([parts[0].1, parts[1].1, parts[2].1, parts[3].1]);
    for lane in 0..LANES / 2 {
        low[lane].store_slice(&mut signals[lane]);
        high[lane].store_slice(&mut signals[lane + LANES / 2]);
    }
}
