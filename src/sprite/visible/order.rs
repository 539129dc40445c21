//! The order of one field's sprites.

use crate::kernel::sort;
use crate::sprite::rows::ClipTable;

/// Ages are ranked in steps of this many bits, which is 1.4 ms.
const AGE_STEP: u32 = 10;
/// A list keeps its times as 32 bits from its epoch, so it starts afresh after this: some 50 minutes.
pub(crate) const EPOCH_LENGTH: u64 = 1 << 31;

/// How a field was added to a list.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Order {
    #[default]
    ByDepth,
    /// All at the depth of this rank, with the newest on top.
    Flat { rank: u32, is_grouped: bool },
}

/// Gives each sprite the *rank* that it is sorted on. Equal ranks go by row.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Ranking {
    pub order: Order,
    pub epoch: u64,
    /// How many of a flat rank's top bits hold the batch.
    batch_bits: u32,
}

impl Ranking {
    pub fn new(order: Order, clip_table: &ClipTable, epoch: u64) -> Self {
        let batch_bits = match order {
            Order::Flat { is_grouped: true, .. } => {
                clip_table.batch_keys.len().next_power_of_two().ilog2()
            }
            _ => 0,
        };
        Self { order, epoch, batch_bits }
    }

    #[inline(always)]
    pub fn by_depth(y: f32, depth: Option<f32>) -> u32 {
        sort::rank(depth.map_or(y, |depth| -depth))
    }

    /// Rows that are older than the bits can tell, which takes an hour at the least, count as equally old.
    #[inline(always)]
    pub fn by_age(self, since: u64, batch: u32) -> u32 {
        let latest = u32::MAX >> self.batch_bits;
        let steps = ((self.epoch + EPOCH_LENGTH) >> AGE_STEP).wrapping_sub(since >> AGE_STEP);
        let steps = steps >> self.batch_bits.saturating_sub(9);
        let group = if self.batch_bits == 0 { 0 } else { batch << (32 - self.batch_bits) };
        group | (latest - ((steps | (steps >> 32).wrapping_neg() >> 32) as u32).min(latest))
    }
}
