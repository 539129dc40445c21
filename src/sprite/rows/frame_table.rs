//! A field's clips laid out so that finding the frames of many sprites is vector arithmetic.
//!
//! Each clip is cut into equal *beats*, the longest time that divides all its frames, with a picture for each.
//!
//! ```text
//! frames    [ a: 200 ms ][ b: 100 ]        a beat is 100 ms
//! pictures  [ a  ][  a  ][   b    ]        picture = first + time / beat % beats
//! ```
//!
//! A clip whose beats would be too many has one picture for each step, and is searched instead.

use super::columns::{self, Part};
use crate::clock::{FOREVER, UNITS_PER_SECOND};
use crate::collections::WORD;
use crate::sprite::art::{Clip, Pace};
use crate::sprite::tuning;

/// A picture's index has 24 bits, since a rebuild packs it into a `u32` with the flash.
const MOST_PICTURES: usize = 1 << 24;
/// The arithmetic is exact for times below this many clock units, which is six years.
const MOST_TIME: f64 = (FOREVER / 2) as f64;
/// Adding this to a whole number leaves that number in the low bits of the sum. Unlike a cast between `f64`
/// and a 64-bit integer, that vectorises.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// What a frame puts into an instance.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(crate) struct Picture {
    pub pivot: [f32; 2],
    pub rect: [u16; 4],
}

/// The numbers that turn a time into one of a clip's pictures. They are `f64`s, to be used in vectors.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Timing {
    /// Clock units for each second of a sprite's phase. It is zero unless the clip loops.
    per_phase: f64,
    /// One over the length of a beat, or zero for a clip that is searched.
    per_beat: f64,
    /// The beats in a cycle, and one over that.
    beats: f64,
    per_cycle: f64,
    /// The time at which it stops, which is infinite for a loop.
    rest: f64,
    /// The index of its first picture.
    first: f64,
}

/// The pictures of all of a field's clips, one clip after another.
#[derive(Clone, Debug, Default)]
pub(crate) struct FrameTable {
    /// One for each clip.
    pub timings: Vec<Timing>,
    pub pictures: Vec<Picture>,
    /// The batch id of each picture.
    pub batch_ids: Vec<u32>,
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl FrameTable {
    pub fn add(&mut self, clip: &Clip, batch: u32) {
        let steps = clip.steps();
        let beat = steps.iter().fold(0, |beat, step| gcd(step.end, beat));
        let beats = steps[steps.len() - 1].end / beat;
        let has_beat = tuning::tabulates_clip(beats, steps.len(), self.pictures.len());
        let first = self.pictures.len();
        assert!(
            first + steps.len() < MOST_PICTURES,
            "the clips of a field have at most {MOST_PICTURES} frames in all"
        );
        self.timings.push(Timing {
            per_beat: if has_beat { 1.0 / beat as f64 } else { 0.0 },
            per_phase: if clip.rest_time().is_some() { 0.0 } else { UNITS_PER_SECOND },
            beats: beats as f64,
            per_cycle: 1.0 / beats as f64,
            rest: clip.rest_time().map_or(f64::INFINITY, |time| time as f64),
            first: first as f64,
        });
        for (index, step) in steps.iter().enumerate() {
            let end = if has_beat { (step.end / beat) as usize } else { index + 1 };
            self.pictures.resize(first + end, Picture { pivot: step.pivot, rect: step.rect });
        }
        self.batch_ids.resize(self.pictures.len(), batch);
    }

    /// The picture that a sprite of this pace and age shows, by a search that works for any clip. `index` is the
    /// number of `clip` in the table.
    pub fn search(&self, index: usize, clip: &Clip, pace: Pace, age: u64) -> u32 {
        let timing = self.timings[index];
        let (step, _) = pace.step_at(clip, age);
        let offset = if !timing.has_beat() {
            clip.steps().partition_point(|earlier| earlier.end < step.end) as u32
        } else {
            (step.end as f64 * timing.per_beat).round() as u32 - 1
        };
        timing.first as u32 + offset
    }
}

/// `value as f64` in a form that vectorises, for a value that fits in 51 bits.
#[inline(always)]
fn float(value: i64) -> f64 {
    f64::from_bits(ROUNDER.to_bits().wrapping_add_signed(value)) - ROUNDER
}

/// How far 64 sprites are into their clips.
pub(crate) struct Playheads<'a> {
    pub now: u64,
    pub since: &'a [u64; WORD],
    /// `None` if all are zero.
    pub shifts: Option<&'a [i64; WORD]>,
    /// Each sprite's speed and phase.
    pub timings: &'a [Part; WORD],
}

impl Playheads<'_> {
    /// Finds the same pictures as [`FrameTable::search`], for 64 sprites whose clips all have a beat. `timing`
    /// gives that of each one's clip.
    ///
    /// It returns false, and finds none, if any time is too large for the arithmetic to be exact, or any speed or
    /// phase is negative. Each step is a loop of its own, since the processor overlaps short loops better.
    #[inline(always)]
    pub fn find_pictures(
        &self,
        timing: impl Fn(usize) -> Timing,
        pictures: &mut [u32; WORD],
    ) -> bool {
        // Bound the greatest time. ORing values together gives at least their maximum, and is quicker.
        let ages = self.since.iter().fold(0, |bits, since| bits | self.now.wrapping_sub(*since));
        let shifts = self
            .shifts
            .map_or(0, |shifts| shifts.iter().fold(0, |bits, shift| bits | shift ^ shift >> 63));
        let has_speeds = self.timings.iter().fold(0, |bits, timing| bits | timing[0]) != 0;
        // As integers, negative floats and NaN are greater than any other.
        let greatest = |value: fn(Part) -> f32| {
            self.timings.iter().fold(0, |most, &timing| value(timing).to_bits().max(most))
        };
        let speed = if has_speeds { f32::from_bits(greatest(columns::speed)) } else { 1.0 };
        let phase = f32::from_bits(greatest(columns::phase));
        let most = (ages | shifts as u64) as f64 * f64::from(speed.max(1.0) + 1.0)
            + f64::from(phase) * UNITS_PER_SECOND;
        if !(most < MOST_TIME
            && speed <= 1e6
            && speed.is_sign_positive()
            && phase.is_sign_positive())
        {
            return false;
        }

        // Turn each age into time in the clip: scale it by the speed, and add the phase and the shift.
        let mut times = [0.0; WORD];
        for (time, since) in times.iter_mut().zip(self.since) {
            *time = float(self.now.wrapping_sub(*since) as i64);
        }
        if has_speeds {
            for (time, &timing) in times.iter_mut().zip(self.timings) {
                *time = (*time * f64::from(columns::speed(timing))).floor();
            }
        }
        for (lane, time) in times.iter_mut().enumerate() {
            *time += (f64::from(columns::phase(self.timings[lane])) * timing(lane).per_phase + 0.5)
                .floor();
        }
        for (time, &shift) in times.iter_mut().zip(self.shifts.into_iter().flatten()) {
            *time = (*time + float(shift)).max(0.0);
        }

        // Divide by the beat, and take the remainder by the cycle. Both multiply by a reciprocal, and adding a half
        // first keeps a quotient that should be whole from rounding to just below it.
        for (lane, time) in times.iter_mut().enumerate() {
            let Timing { rest, per_beat, .. } = timing(lane);
            *time = ((if *time < rest { *time } else { rest } + 0.5) * per_beat).floor();
        }
        for (lane, (picture, beat)) in pictures.iter_mut().zip(&times).enumerate() {
            let Timing { per_cycle, beats, first, .. } = timing(lane);
            *picture = (beat + (first + ROUNDER) - ((beat + 0.5) * per_cycle).floor() * beats)
                .to_bits() as u32;
        }
        true
    }
}

impl Timing {
    #[inline(always)]
    pub fn first(self) -> u32 {
        self.first as u32
    }

    #[inline(always)]
    pub fn has_beat(self) -> bool {
        self.per_beat > 0.0
    }
}
