//! The layout of one kept sprite. None of it changes as time passes, so it is sent to the GPU only when its row is edited.
//!
//! A *cell* is four 32-bit words. A sprite has one cell for its place, and from two to six for its look, which are stored apart since
//! a row that moves changes only the first. Times are 64 bits of the field's clock, with the low word first.
//!
//! ```text
//! place     x           y             x before the move   y before it
//!
//! look 0    tint        flash, data   clip                phase
//!      1    rate .................    when it comes to rest .........     or a picture, if `clip` is zero
//!      2    scale x     scale y       rotation            lean            from `Detail::Pose` on
//!      3    when its flash ends ..    the flash's length  ageing          from `Detail::Flash` on
//!      4    when its state began .    when its timer ends ...........     with `Detail::Age`
//!      5    the wait    timer's rate  time left if held   spin's phase
//!
//! picture   pivot x     pivot y       left, top           width, height
//! ```
//!
//! `clip` and `ageing` are addresses in the layer's table. A *phase* is a fraction of a cycle in 32 bits, and a *rate* is the cycles
//! in a clock unit as a fraction in 64 bits. Whole cycles overflow and are lost, so `phase + now × rate` is as exact after a year as
//! after a second, and no clock ever has to be set back.

use crate::sprite::art::{Instance, Step};
use glam::Vec2;

pub(crate) type Cell = [u32; 4];

/// The bit of a `clip` word that says that the clip comes to rest. The address is in the bits below it.
pub(super) const RESTS: u32 = 1 << 24;

/// How much of a look the sprites of a layer have. Its value is the number of cells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Detail {
    #[default]
    Basic = 2,
    Pose = 3,
    Flash = 4,
    Age = 6,
}

/// What a frame puts into an instance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Picture {
    pub pivot: [f32; 2],
    pub rect: [u16; 4],
}

/// Which picture a sprite shows at any time.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Animation {
    Still(Picture),
    Playing { clip: u32, phase: u32, rate: u64, rest: Option<u64> },
}

/// A timer, as a line against the field's clock: `held + (due - now) × rate` is left of it. The times are in clock units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Countdown {
    pub whole: f32,
    pub due: u64,
    pub rate: f32,
    pub held: f32,
}

impl Countdown {
    /// For a row with no timer. Nothing of it has run, and its end is further off than any fade is long.
    pub const NEVER: Self = Self { whole: 1e30, due: 0, rate: 0.0, held: 1e30 };
}

/// The cells of a look, each by a function of its own.
pub(crate) struct Look;

impl Look {
    #[inline(always)]
    pub fn basic(tint: [u8; 4], flash: u8, data: [u8; 3], animation: Animation) -> [Cell; 2] {
        let [tint, extra] = [tint, [flash, data[0], data[1], data[2]]].map(u32::from_le_bytes);
        match animation {
            Animation::Still(picture) => [[tint, extra, 0, 0], picture.cell()],
            Animation::Playing { clip, phase, rate, rest } => {
                let clip = clip | if rest.is_some() { RESTS } else { 0 };
                [[tint, extra, clip, phase], pair(rate, rest.unwrap_or(0))]
            }
        }
    }

    #[inline(always)]
    pub fn pose(scale: Vec2, rotation: f32, lean: f32) -> Cell {
        [scale.x, scale.y, rotation, lean].map(f32::to_bits)
    }

    #[inline(always)]
    pub fn flash(end: u64, length: u64, ageing: u32) -> Cell {
        [end as u32, (end >> 32) as u32, (length as f32).to_bits(), ageing]
    }

    #[inline(always)]
    pub fn age(since: u64, timer: Countdown, spin_phase: u32) -> [Cell; 2] {
        let [whole, rate, held] = [timer.whole.max(1.0), timer.rate, timer.held].map(f32::to_bits);
        [pair(since, timer.due), [whole, rate, held, spin_phase]]
    }

    /// The look of an instance, with `animation` in place of its picture.
    #[inline(always)]
    pub fn of(instance: &Instance, animation: Animation) -> [Cell; 3] {
        let [first, second] = Self::basic(instance.tint, instance.flash, instance.data, animation);
        [first, second, Self::pose(instance.scale, instance.rotation, instance.lean)]
    }
}

#[inline(always)]
pub(crate) fn place(position: Vec2, previous: Vec2) -> Cell {
    [position.x, position.y, previous.x, previous.y].map(f32::to_bits)
}

/// Two times or rates as a cell.
#[inline(always)]
pub(super) fn pair(first: u64, second: u64) -> Cell {
    [first as u32, (first >> 32) as u32, second as u32, (second >> 32) as u32]
}

/// The reverse of [`pair`].
#[inline(always)]
pub(super) fn halves(cell: Cell) -> [u64; 2] {
    [0, 2].map(|low| u64::from(cell[low]) | u64::from(cell[low + 1]) << 32)
}

/// The fraction of a cycle that `rate` has covered by `now`.
#[inline(always)]
pub(super) fn turned(rate: u64, now: u64) -> u32 {
    (now.wrapping_mul(rate) >> 32) as u32
}

impl Picture {
    #[inline(always)]
    pub fn cell(self) -> Cell {
        let [left, top, width, height] = self.rect.map(u32::from);
        [self.pivot[0].to_bits(), self.pivot[1].to_bits(), left | top << 16, width | height << 16]
    }

    #[inline(always)]
    pub fn from_cell([x, y, corner, size]: Cell) -> Self {
        let rect = [corner, corner >> 16, size, size >> 16].map(|half| half as u16);
        Self { pivot: [x, y].map(f32::from_bits), rect }
    }
}

impl From<&Step> for Picture {
    #[inline(always)]
    fn from(step: &Step) -> Self {
        Self { pivot: step.pivot, rect: step.rect }
    }
}

impl From<&Instance> for Picture {
    #[inline(always)]
    fn from(instance: &Instance) -> Self {
        Self { pivot: instance.pivot.into(), rect: instance.rect }
    }
}
