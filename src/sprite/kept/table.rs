//! The clips and the rules of ageing of one layer, as cells that a shader can read with no loop.
//!
//! A cycle is cut into equal *buckets*, none longer than its shortest step, so at most one step begins inside each. A bucket has the
//! address of the picture at its start, and the last fraction of it at which that picture shows.
//!
//! ```text
//! steps      [ a: 250 ms        ][ b: 100 ms ]
//! buckets    [ a       ][ a      ][ a | b   ][ b      ]
//!
//! clip       buckets    picture at rest                   then two buckets to a cell, and then the pictures
//! ageing     fade in    fade out    tints    scales       the lengths as floats, and the numbers of stops
//!            spin's rate .......                          then two cells of tints, and two of scales
//! ```

use super::cells::{Animation, Cell, Picture, RESTS, pair, turned};
use crate::clock::UNITS_PER_SECOND;
use crate::sprite::art::Pace;

/// The most buckets in a cycle. GLSL 100 has only floats, which place a time to within 2⁻¹⁸ of a cycle, so a shorter step could not be
/// told from its neighbours.
const MOST_BUCKETS: u64 = 1 << 12;
/// Added to a phase for what is cut off as it is worked out, so that a frame never starts late. It starts at most 2⁻³⁰ of a cycle early.
const PHASE_ROUNDING: u32 = 3;

/// How the look of one state's rows changes as they age.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Ageing {
    /// In clock units, and zero for no fade.
    pub fade_in: u64,
    pub fade_out: u64,
    /// Factors at even steps from the start of a row's timer to its end. Either list may be empty.
    pub tints: Vec<[u8; 4]>,
    pub scales: Vec<f32>,
    /// In radians a second.
    pub spin: f32,
}

impl Ageing {
    pub const NONE: &Self =
        &Self { fade_in: 0, fade_out: 0, tints: Vec::new(), scales: Vec::new(), spin: 0.0 };
    /// As many stops as two cells hold.
    pub const MOST_STOPS: usize = 8;

    #[inline]
    pub fn reads_timer(&self) -> bool {
        self.fade_out > 0 || !self.tints.is_empty() || !self.scales.is_empty()
    }

    /// The greatest factor by which it stretches a sprite's reach, which is at least 1.
    #[inline]
    pub fn most_growth(&self) -> f32 {
        self.scales.iter().fold(1.0, |most, scale| scale.abs().max(most))
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    /// The first is unused, so that an address of zero can mean none.
    cells: Vec<Cell>,
}

/// A clip in a table.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cycle {
    address: u32,
    /// The cycles in a clock unit, rounded up, with 96 bits after the point.
    per_unit: u128,
}

/// A rule of ageing in a table.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rule {
    pub address: u32,
    /// The rate of its spin.
    rate: u64,
}

impl Table {
    pub fn cells(&self) -> &[Cell] {
        &self.cells
    }

    fn next_address(&mut self) -> u32 {
        self.cells.resize(self.cells.len().max(1), [0; 4]);
        self.cells.len() as u32
    }

    /// Adds a cycle of pictures, each with the time at which it ends. `rest` is the index of the one that it may stay on. It gives
    /// `None` if a step is too short beside the whole, or the table is full, and the CPU then has to choose the pictures.
    pub fn add_cycle(&mut self, steps: &[(Picture, u64)], rest: usize) -> Option<Cycle> {
        let period = steps.last()?.1;
        let lengths =
            steps.iter().scan(0, |start, &(_, end)| Some(end - std::mem::replace(start, end)));
        let buckets = period.div_ceil(lengths.min().filter(|&shortest| shortest > 0)?);
        let address = self.next_address();
        let pictures = u64::from(address) + 1 + buckets.div_ceil(2);
        if buckets > MOST_BUCKETS || pictures + steps.len() as u64 > RESTS.into() {
            return None;
        }
        self.cells.push([buckets as u32, (pictures + rest as u64) as u32, 0, 0]);
        // Times are multiplied by the number of buckets, so that each bucket starts at a whole number.
        let scaled = |step: usize| u128::from(steps[step].1) * u128::from(buckets);
        let bucket = |number: u64| {
            let start = u128::from(number.min(buckets - 1)) * u128::from(period);
            let step =
                steps.partition_point(|&(_, end)| u128::from(end) * u128::from(buckets) <= start);
            let last = ((scaled(step) - start) << 32).div_ceil(period.into()) - 1;
            (pictures + step as u64) | (last.min(u32::MAX.into()) as u64) << 32
        };
        self.cells
            .extend((0..buckets).step_by(2).map(|first| pair(bucket(first), bucket(first + 1))));
        self.cells.extend(steps.iter().map(|(picture, _)| picture.cell()));
        Some(Cycle { address, per_unit: (1_u128 << 96).div_ceil(period.into()) })
    }

    pub fn add_ageing(&mut self, ageing: &Ageing) -> Rule {
        let Ageing { fade_in, fade_out, ref tints, ref scales, spin } = *ageing;
        let turns = f64::from(spin) / std::f64::consts::TAU / UNITS_PER_SECOND;
        let rate = (turns.fract() * 2_f64.powi(64)) as i128 as u64;
        let address = self.next_address();
        let [fade_in, fade_out] = [fade_in, fade_out].map(|length| (length as f32).to_bits());
        self.cells
            .extend([[fade_in, fade_out, tints.len() as u32, scales.len() as u32], pair(rate, 0)]);
        let mut stops = [[0; Ageing::MOST_STOPS]; 2];
        stops[0].iter_mut().zip(tints).for_each(|(word, &tint)| *word = u32::from_le_bytes(tint));
        stops[1].iter_mut().zip(scales).for_each(|(word, scale)| *word = scale.to_bits());
        self.cells.extend(stops.as_flattened().as_chunks().0);
        Rule { address, rate }
    }
}

impl Cycle {
    /// The animation of a sprite that began at `since`, and stops at the moment `rest`. Its speed is from 0 to a million.
    #[inline(always)]
    pub fn played(self, pace: Pace, since: u64, rest: Option<u64>) -> Animation {
        let rate = if pace.speed == 1.0 {
            self.per_unit >> 32
        } else {
            // The speed is its mantissa over a power of two, so this product is exact.
            let bits = pace.speed.to_bits();
            let mantissa = u128::from(bits & 0x7f_ffff | 0x80_0000);
            (self.per_unit * mantissa).unbounded_shr(32 + 150 - (bits >> 23))
        };
        let rate = (rate as u64).wrapping_add(1);
        let start = ((pace.head_start as u128).wrapping_mul(self.per_unit) >> 32) as u64;
        let phase = (start.wrapping_sub(since.wrapping_mul(rate)) >> 32) as u32;
        Animation::Playing {
            clip: self.address,
            phase: phase.wrapping_add(PHASE_ROUNDING),
            rate,
            rest,
        }
    }
}

impl Rule {
    /// The phase that leaves a sprite unturned at `since`.
    #[inline(always)]
    pub fn spin_phase(self, since: u64) -> u32 {
        turned(self.rate, since).wrapping_neg()
    }
}
