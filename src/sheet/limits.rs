//! The limits of a sheet, each checked before the memory is taken.

use super::error::{Result, refuse};
use crate::sprite::Clip;

pub(super) const MAX_SIDE: u32 = 8192;
/// Of all the pages, cels or frames of one file together.
const MAX_PIXELS: u64 = 1 << 28;
pub(super) const MAX_JSON_BYTES: usize = 64 << 20;
pub(super) const MAX_TAGGED_FRAMES: usize = 1 << 20;

pub(super) fn check_size(what: &str, [width, height]: [u32; 2]) -> Result<()> {
    if width.max(height) > MAX_SIDE {
        refuse!(TooLarge, "{what} is {width} x {height}, over the limit of {MAX_SIDE} a side");
    }
    Ok(())
}

pub(super) fn check_frames(count: usize) -> Result<()> {
    match count {
        0 => refuse!(Invalid, "it has no frames"),
        1..=Clip::MAX_FRAMES => Ok(()),
        _ => refuse!(TooLarge, "it has {count} frames, over the limit of {}", Clip::MAX_FRAMES),
    }
}

/// Counts the pixels that reading one file decodes.
#[derive(Debug, Default)]
pub(super) struct PixelBudget(u64);

impl PixelBudget {
    pub fn spend(&mut self, [width, height]: [u32; 2], times: u32) -> Result<()> {
        self.0 = self
            .0
            .saturating_add((u64::from(width) * u64::from(height)).saturating_mul(times.into()));
        if self.0 > MAX_PIXELS {
            refuse!(TooLarge, "it has more than the limit of {MAX_PIXELS} pixels in all");
        }
        Ok(())
    }
}
