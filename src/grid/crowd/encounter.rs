//! The rules for two rows that touch. `mod.rs` explains the words.

use super::lanes::{Points, columns, constant, either, flag, has, only};
use super::tuning::*;
use super::walker::{DISTANCE, FAR, Pair};
use crate::grid::packed::LANES;
use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*};

/// What others need to know of a row's state: its heading along x and y, its party, and its distance to go above the flags below.
pub(super) type Signal = [f32; 4];
/// A row as the contact step reads it: x, y, radius and mass, and then its [`Signal`].
pub(super) type Record = [f32; 8];

pub(super) const IDLE: u32 = 1;
pub(super) const PARKED: u32 = 1 << 1;
pub(super) const STILL: u32 = 1 << 2;
pub(super) const HOME: u32 = 1 << 3;
/// It is getting somewhere, or is trying to pass.
pub(super) const RESTLESS: u32 = 1 << 4;
pub(super) const ASLEEP: u32 = 1 << 5;
pub(super) const FORCES: u32 = 1 << 6;
/// It would step out from behind a leader.
pub(super) const ROAMS: u32 = 1 << 7;

/// It forces, and is getting somewhere by that.
pub(super) const BARGES: u32 = 1 << 8;

/// The signal of a row that does not queue. Two idle rows are strangers, and so only push.
pub(super) const NO_SIGNAL: Signal =
    [0.0, 0.0, 0.0, f32::from_bits(FAR.to_bits() & DISTANCE | IDLE)];

/// The flags of a [`Report`]. Its low 16 bits say how deep its worst obstacle is, and the next 8 which way to veer.
pub(super) const MEETS_STRANGER: u32 = 1 << 24;
pub(super) const IS_JOSTLED: u32 = 1 << 25;
pub(super) const FOLLOWS_PARKED: u32 = 1 << 26;
pub(super) const IS_HOME: u32 = 1 << 27;
pub(super) const IS_HEAPED: u32 = 1 << 28;
pub(super) const IS_CRAMPED: u32 = 1 << 29;
pub(super) const BLOCKED_UNITS: f32 = 32_768.0;
pub(super) const VEER_UNITS: f32 = 64.0;

/// What a row's contacts add up to, beside the push: a word of flags and numbers, and the record of a leader that is still, or 0.
pub(super) type Report = Pair;

/// The records of eight rows.
#[derive(Clone, Copy)]
pub(super) struct Rows<S: Simd> {
    pub index: i32x8<S>,
    pub center: Points<S>,
    pub radius: f32x8<S>,
    pub mass: f32x8<S>,
    heading: Points<S>,
    party: i32x8<S>,
    flags: i32x8<S>,
}

impl<S: Simd> Rows<S> {
    #[inline(always)]
    pub fn load(simd: S, records: &[Record], indices: [u32; LANES]) -> Self {
        let [mut bodies, mut signals]: [[&[f32]; LANES]; 2] = [[&[]; LANES]; 2];
        for lane in 0..LANES {
            (bodies[lane], signals[lane]) = records[indices[lane] as usize].split_at(4);
        }
        let [x, y, radius, mass] = columns(simd, bodies);
        let [across, down, party, flags] = columns(simd, signals);
        Self {
            index: i32x8::from_slice(simd, bytemuck::cast_slice(&indices)),
            center: Points { x, y },
            radius,
            mass,
            heading: Points { x: across, y: down },
            party: party.bitcast(),
            flags: flags.bitcast(),
        }
    }

    #[inline(always)]
    pub fn has(&self, flag: u32) -> mask32x8<S> {
        has(self.flags, flag)
    }

    #[inline(always)]
    fn remaining(&self) -> f32x8<S> {
        (self.flags & DISTANCE as i32).bitcast()
    }

    /// Where its centre will be at its goal, if it can walk straight there.
    #[inline(always)]
    pub fn goal(&self) -> Points<S> {
        self.center + self.heading * self.remaining()
    }

    /// Whether the row has a step to take, and `other` stands on its goal, as far as their outer circles tell. `apart` runs from that one
    /// to this.
    #[inline(always)]
    pub fn finds_goal_taken(&self, other: &Self, apart: Points<S>, limit: f32x8<S>) -> mask32x8<S> {
        let beyond = apart + self.heading * self.remaining();
        has(other.flags & !self.flags, IDLE)
            & beyond.dot(beyond).simd_lt(limit * limit * COVERS_GOAL)
    }
}

/// How one other row touches each of eight. A lane that is not touched has a depth of zero.
#[derive(Clone, Copy)]
pub(super) struct Touch<S: Simd> {
    /// From the other's centre to the row's.
    pub apart: Points<S>,
    pub distance: f32x8<S>,
    /// The row's shortest way out.
    pub normal: Points<S>,
    pub depth: f32x8<S>,
    /// Whether the other stands on the row's goal, and whether the row stands on the other's.
    pub goals_taken: [mask32x8<S>; 2],
}

/// What the contacts of eight rows have added up to so far.
pub(super) struct Totals<S: Simd> {
    push: Points<S>,
    /// The sum of the overlaps, each as a share of the two radii.
    pub load: f32x8<S>,
    /// The greatest such share among the rows ahead.
    blocked: f32x8<S>,
    veer: f32x8<S>,
    /// The leader that is still and most squarely ahead, and how squarely.
    leader: (i32x8<S>, f32x8<S>),
    flags: i32x8<S>,
    shares_a_spot: mask32x8<S>,
}

impl<S: Simd> Totals<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let (zero, none) = (f32x8::splat(simd, 0.0), i32x8::splat(simd, 0));
        Self {
            push: Points { x: zero, y: zero },
            load: zero,
            blocked: zero,
            veer: zero,
            leader: (none, zero),
            flags: none,
            shares_a_spot: mask32x8::splat(simd, false),
        }
    }

    /// Adds one contact for each lane, and gives the lanes whose other row is a sleeper that has to wake.
    #[inline(always)]
    pub fn add(&mut self, own: &Rows<S>, other: &Rows<S>, touch: Touch<S>) -> mask32x8<S> {
        let Touch { apart, distance, normal, depth, goals_taken } = touch;
        let (touches, limit) = (depth.simd_gt(0.0), own.radius + other.radius);
        let overlap = depth / limit.max(1e-18);
        let by_mass = other.mass / (own.mass + other.mass);
        let ahead = only(touches, (-normal.dot(own.heading)).max(0.0));
        let is_ahead = ahead.simd_gt(0.0);

        // 1. Are they mates? Every test here and in the next step comes out the same from the other's side.
        let (cosine, is_one_party) =
            (own.heading.dot(other.heading), own.party.simd_eq(other.party));
        let is_parked = other.has(PARKED);
        let either_is_parked = own.has(PARKED) | is_parked;
        let (waits, is_waited_for) = (own.has(HOME) & is_parked, other.has(HOME) & own.has(PARKED));
        let both = own.flags | other.flags;
        let are_mates = either(
            is_one_party,
            cosine.simd_gt(SAME_GOAL_COSINE) | either_is_parked,
            cosine.simd_gt(SAME_WAY_COSINE) & (both & (PARKED | BARGES) as i32).simd_eq(0)
                | waits
                | is_waited_for,
        ) & !has(own.flags & other.flags, IDLE);

        // 2. If so, which follows? It is the one that is behind along the sum of their headings, but for three exceptions.
        let lead = apart.dot(own.heading + other.heading);
        let follows = lead.simd_lt(0.0) | lead.simd_eq(0.0) & own.index.simd_gt(other.index);
        let follows = either(!is_one_party & (waits ^ is_waited_for), waits, follows);
        let is_light = (own.mass * MUCH_HEAVIER).simd_lt(other.mass);
        let is_heavy = (other.mass * MUCH_HEAVIER).simd_lt(own.mass);
        let is_shut_out = goals_taken[0] & !is_heavy;
        let shuts_out = goals_taken[1] & !is_light;
        let are_mates = are_mates | is_shut_out | shuts_out;
        let follows = are_mates & ((follows | is_light) & !is_heavy & !shuts_out | is_shut_out);

        // 3. Take a share of the push, and note how hard the way is blocked.
        let forces = own.has(FORCES);
        let is_unhindered =
            are_mates | forces & other.mass.simd_lt(IMMOVABLE) | is_heavy & !own.has(IDLE);
        let share = constant(follows, 1.0) + only(!is_unhindered, by_mass);
        let weight = (by_mass + by_mass).min(1.0);
        self.push = self.push + normal * (depth * share);
        self.load += overlap * weight;
        self.blocked = self.blocked.max(overlap * ahead * (share + share).min(1.0));
        self.shares_a_spot |= touches & distance.simd_le(0.0);

        // 4. Veer round strangers, and out from behind a leader that has stopped.
        let (has_leader, meets_stranger) = (follows & is_ahead, !are_mates & is_ahead);
        let is_still = other.has(STILL);
        let round_stranger = only(meets_stranger & !forces & !own.has(STILL), ahead * weight);
        let steps_out =
            has_leader & (is_still | is_parked) & ahead.simd_gt(IN_LINE_COSINE) & own.has(ROAMS);
        self.veer += round_stranger.copysign(own.heading.cross(normal) + LANE_BIAS)
            + constant(steps_out, 1.0).copysign(own.heading.cross(apart));

        // 5. Note what decides who parks, sleeps and wakes.
        let (is_felt, is_deep) =
            (overlap.simd_gt(WAKING_DEPTH), !are_mates & overlap.simd_gt(SLEEPLESS_DEPTH));
        let is_jostled = (follows | !is_unhindered) & (is_felt & other.has(RESTLESS) | is_deep);
        let squarely = only(follows & is_still, ahead);
        self.leader = (
            squarely.simd_gt(self.leader.1).select(other.index, self.leader.0),
            squarely.max(self.leader.1),
        );
        self.flags |= flag(meets_stranger, MEETS_STRANGER)
            | flag(is_jostled, IS_JOSTLED)
            | flag(has_leader & is_parked, FOLLOWS_PARKED)
            | flag(has_leader & is_parked & (is_one_party | is_shut_out), IS_HOME);
        other.has(ASLEEP)
            & !follows
            & (is_felt & own.has(RESTLESS) | is_deep)
            & other.mass.simd_lt(IMMOVABLE)
    }

    /// The pushes and the reports. No push is longer than `most`. It is NaN for a row that has no way out but to drift.
    #[inline(always)]
    pub fn finish(self, own: &Rows<S>, stiffness: f32, most: f32x8<S>) -> [Points<S>; 2] {
        let (simd, can_move) = (most.token(), own.mass.simd_lt(IMMOVABLE));
        let mut push = (self.push * f32x8::splat(simd, stiffness)).limited(most);
        push.x = (self.shares_a_spot | self.load.simd_ge(SATURATED))
            .select(f32x8::splat(simd, f32::NAN), push.x);
        let veer = (self.veer.max(-1.0).min(1.0) * VEER_UNITS).to_int::<i32x8<S>>();
        let report = (self.blocked.min(1.0) * BLOCKED_UNITS).to_int::<i32x8<S>>()
            | (veer & 0xff) << 16
            | self.flags
            | flag(self.load.simd_ge(HEAPED), IS_HEAPED)
            | flag(self.load.simd_ge(CRAMPED), IS_CRAMPED);
        [push.only(can_move), Points::from_words([report, self.leader.0]).only(can_move)]
    }
}
