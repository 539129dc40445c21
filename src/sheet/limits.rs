//! The limits of a sheet, each checked before the memory is taken.

use super::error::{Result, refuse};
use crate::sprite::Clip;

pub(super) const MAX_SIDE: u32 = 8192;
/// The pixels in the largest image.
pub(super) const IMAGE_PIXELS: u64 = (MAX_SIDE * MAX_SIDE) as u64;
pub(super) const MAX_TEXT_BYTES: usize = 64 << 20;
pub(super) const MAX_TAGGED_FRAMES: usize = 1 << 20;
/// The most tags, and the most keys over all slices.
pub(super) const MAX_ITEMS: usize = 1 << 17;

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

pub(super) fn check_items(what: &str, count: usize) -> Result<()> {
    if count > MAX_ITEMS {
        refuse!(TooLarge, "it has more than the limit of {MAX_ITEMS} {what}");
    }
    Ok(())
}

/// Counts pixels against a limit.
#[derive(Clone, Copy, Debug)]
pub(super) struct PixelBudget {
    spent: u64,
    limit: u64,
    /// What is being counted, as the end of the error message.
    place: &'static str,
}

impl PixelBudget {
    pub fn new(limit: u64, place: &'static str) -> Self {
        Self { spent: 0, limit, place }
    }

    pub fn spend(&mut self, [width, height]: [u32; 2], times: u32) -> Result<()> {
        let pixels = (u64::from(width) * u64::from(height)).saturating_mul(times.into());
        self.spent = self.spent.saturating_add(pixels);
        if self.spent > self.limit {
            refuse!(TooLarge, "it has more than the limit of {} pixels {}", self.limit, self.place);
        }
        Ok(())
    }
}
