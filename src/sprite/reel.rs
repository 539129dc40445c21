//! A field's clips laid out so that finding the frames of many sprites is vector arithmetic.
//!
//! Each clip is cut into equal *beats*, the greatest time that divides all its frames, with a picture for each.
//!
//! ```text
//! frames    [ a: 200 ms ][ b: 100 ]        a beat is 100 ms
//! pictures  [ a  ][  a  ][   b    ]        picture = first + time / beat % beats
//! ```

use super::{Clip, Sprite};
use crate::clock::{FOREVER, UNITS_PER_SECOND};

/// A clip that would take more beats than this for each of its steps is left to [`Reel::exact`].
const MOST_BEATS_PER_STEP: u64 = 64;
/// A picture's number shares a word with a byte.
const MOST_PICTURES: usize = 1 << 24;
/// The vector form is exact for times below this, which is six years.
const MOST_TIME: f64 = (FOREVER / 2) as f64;
/// Adding this leaves a whole number in the low bits, and unlike a cast it vectorises.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// What [`Timing::picture`] gives when it cannot tell.
pub(super) const UNKNOWN: u32 = u32::MAX;

/// What a frame puts into an instance, and its batch.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(super) struct Picture {
    pub pivot: [f32; 2],
    pub rect: [u16; 4],
    pub material: u32,
}

/// One clip.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Timing {
    /// NaN for a clip that has no beat, and so has one picture for each step.
    per_beat: f64,
    beats: f64,
    per_cycle: f64,
    /// The time at which it stops, which is infinite for a loop.
    rest: f64,
    first: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Reel {
    pub timings: Vec<Timing>,
    pub pictures: Vec<Picture>,
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Reel {
    pub fn add(&mut self, clip: &Clip, material: u32) {
        let steps = clip.steps();
        let beat = steps.iter().fold(0, |beat, step| gcd(step.end, beat));
        let beats = steps[steps.len() - 1].end / beat;
        let has_beat = beats <= MOST_BEATS_PER_STEP * steps.len() as u64
            && self.pictures.len() as u64 + beats <= 1 << 18;
        let first = self.pictures.len();
        assert!(
            first + steps.len() < MOST_PICTURES,
            "the clips of a field have at most {MOST_PICTURES} frames in all"
        );
        self.timings.push(Timing {
            per_beat: if has_beat { 1.0 / beat as f64 } else { f64::NAN },
            beats: beats as f64,
            per_cycle: 1.0 / beats as f64,
            rest: clip.rest_time().map_or(f64::INFINITY, |time| time as f64),
            first: first as f64,
        });
        for (index, step) in steps.iter().enumerate() {
            let end = if has_beat { (step.end / beat) as usize } else { index + 1 };
            self.pictures
                .resize(first + end, Picture { pivot: step.pivot, rect: step.rect, material });
        }
    }

    /// The picture of any sprite, by way of its clip, which is number `index`.
    pub fn exact(&self, index: u32, clip: &Clip, sprite: &Sprite, age: u64, shift: i64) -> u32 {
        let timing = self.timings[index as usize];
        let (step, _) = sprite.pace(clip, shift).step_at(clip, age);
        let offset = if timing.per_beat.is_nan() {
            clip.steps().partition_point(|earlier| earlier.end < step.end) as u32
        } else {
            (step.end as f64 * timing.per_beat).round() as u32 - 1
        };
        timing.first as u32 + offset
    }
}

/// Exact for values that fit 51 bits, and at least that far from zero for the others.
#[inline(always)]
fn float(value: i64) -> f64 {
    f64::from_bits(ROUNDER.to_bits().wrapping_add_signed(value.clamp(-1 << 50, 1 << 50))) - ROUNDER
}

impl Timing {
    #[inline(always)]
    pub fn first(self) -> u32 {
        self.first as u32
    }

    /// As [`Reel::exact`] with no branch, or [`UNKNOWN`] for the odd sprite.
    #[inline(always)]
    pub fn picture(self, age: u64, shift: i64, speed: f32, phase: f32) -> u32 {
        let played = (float(age as i64) * f64::from(speed)).floor();
        let head_start = (f64::from(phase) * UNITS_PER_SECOND + 0.5).floor();
        let time =
            played + float(shift) + if self.rest == f64::INFINITY { head_start } else { 0.0 };
        let time = if time < self.rest { time } else { self.rest };
        // The halves keep a product that should be whole from rounding to just below it.
        let beat = ((time + 0.5) * self.per_beat).floor();
        let picture = beat - ((beat + 0.5) * self.per_cycle).floor() * self.beats + self.first;
        let is_plain = (speed >= 0.0)
            & (speed <= 1e6)
            & (phase >= 0.0)
            & (beat >= 0.0)
            & (played + head_start + float(shift).abs() + float(age as i64) < MOST_TIME);
        if is_plain { (picture + ROUNDER).to_bits() as u32 } else { UNKNOWN }
    }
}
