//! What a row of a crowd remembers from one tick to the next.

use super::lanes::{Points, flag, has};
use super::tuning::{
    FORCING, PARKED_GIVES_UP_AFTER, SAME_STEP_COSINE, SAME_STEP_RATIO, STILL_AFTER, STUCK_AFTER,
};
use fearless_simd::{f32x8, i32x8, mask32x8, prelude::*};
use glam::Vec2;

/// Each part of a [`Walker`] is two words, and has a column of its own.
pub(crate) type Pair = [u32; 2];

/// The distance to a goal that is not known.
pub(super) const FAR: f32 = 1e15;

/// All zero for a row that has never been in a crowd. Saves hold these words as they are.
///
/// ```text
/// mind[0]   | waited: 16 | slowness: 16 |
/// mind[1]   | rolls: 4 | flags: 7 | home: 5 | steps aside | frustration: 15 |
/// goal[0]   | party |
/// goal[1]   | the high half of the distance left, as a float | 15 bits of the party when it was last separated | is fresh |
/// ```
///
/// A *party* is a hash of a goal. Steering verbs write it, and it counts for the next `separate` only.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Walker {
    /// The step that it last tried to take.
    pub step: Pair,
    /// Where it was when it last got somewhere. For a sleeper it is its leader's row instead, and then 1 if it has one.
    pub anchor: Pair,
    pub mind: Pair,
    pub goal: Pair,
}

// The units of the numbers in a mind.
const SLOWNESS: f32 = 32_768.0;
const WAITED: f32 = 8192.0;
const FRUSTRATION: f32 = 1024.0;
const HOME: f32 = 4.0;

const STEPS_ASIDE: u32 = 1 << 15;
const MEMBER: u32 = 1 << 21;
const PARKED: u32 = 1 << 22;
const QUEUED: u32 = 1 << 23;
const TURNED: u32 = 1 << 24;
const SPILLING: u32 = 1 << 25;
const IDLE: u32 = 1 << 26;
const ASLEEP: u32 = 1 << 27;
const ROLLS: u32 = 28;

pub(super) const FRESH: u32 = 1;
pub(super) const LAST_PARTY: u32 = 0xfffe;
pub(super) const DISTANCE: u32 = 0xffff_0000;
/// The party of a row that takes no step, and is not at a goal. One that has no goal and walks is in party 0.
pub(super) const BYSTANDERS: u32 = 1;

impl Walker {
    /// Whether it has lately got nowhere.
    #[inline]
    pub fn is_still(self) -> bool {
        self.mind[0] >> 16 >= (STILL_AFTER * WAITED) as u32
    }

    #[inline]
    pub fn is_asleep(self) -> bool {
        self.mind[1] & ASLEEP != 0
    }

    #[inline]
    pub fn is_parked(self) -> bool {
        self.mind[1] & PARKED != 0
    }

    /// The row that it sleeps behind.
    #[inline]
    pub fn leader(self) -> Option<usize> {
        (self.is_asleep() && self.anchor[1] != 0).then_some(self.anchor[0] as usize)
    }

    /// Whether it is parked, and has since been sent somewhere else.
    #[inline]
    pub fn is_recalled(self) -> bool {
        self.is_parked() && (self.goal[0] ^ self.goal[1]) & LAST_PARTY != 0
    }

    pub fn asleep_behind(self, leader: Option<usize>) -> Self {
        let anchor = leader.map_or([0; 2], |row| [row as u32, 1]);
        Self { anchor, mind: [self.mind[0], self.mind[1] | ASLEEP], ..self }
    }

    /// It stays still, so that those behind it sleep on until it really moves.
    pub fn woken(self, position: Vec2) -> Self {
        if !self.is_asleep() {
            return self;
        }
        let waited = if self.is_parked() { PARKED_GIVES_UP_AFTER } else { STILL_AFTER };
        Self {
            anchor: bytemuck::cast(if position.is_finite() { position } else { Vec2::ZERO }),
            mind: [
                self.mind[0] & 0xffff | ((waited * WAITED) as u32) << 16,
                self.mind[1] & !ASLEEP,
            ],
            ..self
        }
    }

    /// It is awake, and no longer still.
    pub fn disturbed(self, position: Vec2) -> Self {
        let woken = self.woken(position);
        Self { mind: [woken.mind[0] & 0xffff, woken.mind[1]], ..woken }
    }

    /// One that gives up this share of its step, which is all that saves of format 2 have.
    #[cfg(feature = "serde")]
    pub fn slowed_by(share: f32) -> Self {
        Self { mind: [(share.min(1.0) * SLOWNESS) as u32, MEMBER], ..Self::default() }
    }

    /// Whether the solver could have left it so.
    pub fn is_possible(self) -> bool {
        let is_finite = |pair: Pair| bytemuck::cast::<_, Vec2>(pair).is_finite();
        is_finite(self.step)
            && self.mind[0] & 0xffff <= SLOWNESS as u32
            && (0.0..2.0 * FAR).contains(&f32::from_bits(self.goal[1] & DISTANCE))
            && if self.is_asleep() { self.is_still() } else { is_finite(self.anchor) }
    }
}

/// Whether a row with this `mind` has been in a crowd.
#[inline(always)]
pub(crate) fn is_member(mind: Pair) -> bool {
    mind[1] & MEMBER != 0
}

/// Whether a row with this `mind` is held up in a queue, and so looks for more room.
#[inline(always)]
pub(crate) fn steps_aside(mind: Pair) -> bool {
    mind[1] & STEPS_ASIDE != 0
}

/// What `goal` becomes when the row is steered. The distance is rounded up, so that no row is stopped short. Bit 1 of the
/// party tells it from those of rows with no goal.
#[inline(always)]
pub(crate) fn goal_words(goal: Pair, party: u32, remaining: f32) -> Pair {
    let remaining = if remaining < FAR { remaining } else { FAR };
    [party | 2, (remaining.abs().to_bits() + !DISTANCE) & DISTANCE | goal[1] & LAST_PARTY | FRESH]
}

/// Whether a sleeper that last tried the step `old` can sleep through `new`. It always can through none.
#[inline(always)]
pub(crate) fn is_same_step(old: Pair, new: Vec2) -> bool {
    let old = Vec2::new(f32::from_bits(old[0]), f32::from_bits(old[1]));
    let (along, own, other) = (old.dot(new), old.length_squared(), new.length_squared());
    let ratio = SAME_STEP_RATIO * SAME_STEP_RATIO;
    let is_parallel =
        (along > 0.0) & (along * along >= SAME_STEP_COSINE * SAME_STEP_COSINE * own * other);
    (other == 0.0) | is_parallel & (own <= ratio * other) & (other <= ratio * own)
}

/// The minds of eight rows, unpacked. Lengths and times are in radii.
#[derive(Clone, Copy)]
pub(super) struct Minds<S: Simd> {
    /// The share of its step that it gives up.
    pub slowness: f32x8<S>,
    /// How long it has been near its anchor.
    pub waited: f32x8<S>,
    /// It grows while strangers are in the way.
    pub frustration: f32x8<S>,
    /// How much further it can be moved, and still count as one of those at its goal.
    pub home: f32x8<S>,
    /// How often it has chosen a new direction to spill in.
    pub rolls: i32x8<S>,
    pub is_member: mask32x8<S>,
    pub is_parked: mask32x8<S>,
    /// It has followed a parked row since it left its last anchor.
    pub is_queued: mask32x8<S>,
    /// It has turned right round since then, as one does that overshoots its goal.
    pub has_turned: mask32x8<S>,
    pub is_spilling: mask32x8<S>,
    /// It has no step to take.
    pub is_idle: mask32x8<S>,
    pub is_asleep: mask32x8<S>,
    pub steps_aside: mask32x8<S>,
}

impl<S: Simd> Minds<S> {
    #[inline(always)]
    pub fn load(simd: S, minds: &[Pair], first: usize) -> Self {
        let [low, high] = Points::load(simd, minds, first).words();
        Self {
            slowness: (low & 0xffff).to_float::<f32x8<S>>() * (1.0 / SLOWNESS),
            waited: (low >> 16 & 0xffff).to_float::<f32x8<S>>() * (1.0 / WAITED),
            frustration: (high & 0x7fff).to_float::<f32x8<S>>() * (1.0 / FRUSTRATION),
            home: (high >> 16 & 31).to_float::<f32x8<S>>() * (1.0 / HOME),
            rolls: high >> ROLLS & 15,
            is_member: has(high, MEMBER),
            is_parked: has(high, PARKED),
            is_queued: has(high, QUEUED),
            has_turned: has(high, TURNED),
            is_spilling: has(high, SPILLING),
            is_idle: has(high, IDLE),
            is_asleep: has(high, ASLEEP),
            steps_aside: has(high, STEPS_ASIDE),
        }
    }

    #[inline(always)]
    pub fn packed(self) -> Points<S> {
        let low = (self.slowness * SLOWNESS).to_int::<i32x8<S>>()
            | (self.waited.min(STUCK_AFTER) * WAITED).to_int::<i32x8<S>>() << 16;
        let high = (self.frustration * FRUSTRATION).to_int::<i32x8<S>>()
            | (self.home * HOME).to_int::<i32x8<S>>() << 16
            | self.rolls << ROLLS
            | flag(self.is_parked, PARKED)
            | flag(self.is_queued, QUEUED)
            | flag(self.has_turned, TURNED)
            | flag(self.is_spilling, SPILLING)
            | flag(self.is_idle, IDLE)
            | flag(self.steps_aside, STEPS_ASIDE)
            | MEMBER as i32;
        Points::from_words([low, high])
    }

    #[inline(always)]
    pub fn is_still(&self) -> mask32x8<S> {
        self.waited.simd_ge(STILL_AFTER)
    }

    #[inline(always)]
    pub fn is_forcing(&self) -> mask32x8<S> {
        self.frustration.simd_ge(FORCING)
    }
}

/// How often a row with this `mind` has chosen a new direction to spill in.
pub(super) fn rolls(mind: Pair) -> u32 {
    mind[1] >> ROLLS
}
