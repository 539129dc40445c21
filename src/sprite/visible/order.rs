//! The order of one field's sprites.

use crate::kernel::sort;
use crate::sprite::rows::ClipTable;

/// The low bits of a time that a flat layer ignores. Ages are ranked in steps of 2¹⁰ clock units, or 1.4 ms.
const AGE_STEP_BITS: u32 = 10;
/// The clock is cut into *epochs* of this many units, which is some 50 minutes. A flat layer ranks its rows by their age at the end
/// of the epoch, and ranks them again when the next one begins.
const EPOCH_LENGTH: u64 = 1 << 31;
/// If a batch id takes more bits of a rank than this, the steps of age grow, so that the bits that are left
/// still span three hours.
const FREE_BATCH_BITS: u32 = 9;

/// How a field was added to a list.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Order {
    #[default]
    ByDepth,
    /// All at the depth that has this rank, with the newest on top. If grouped, by batch key first.
    Flat { rank: u32, is_grouped: bool },
}

impl Order {
    pub fn flat(depth: f32, is_grouped: bool) -> Self {
        Self::Flat { rank: sort::rank(-depth), is_grouped }
    }
}

/// Gives each sprite the *rank* that it is sorted on: a `u32` that grows towards the front. Equal ranks go
/// by row. It depends only on the field's present state, so a kept list ranks as a new one does.
///
/// ```text
/// by depth   [ the bits of -depth, in integer order             ]
/// flat       [ when the row entered its state                   ]
/// grouped    [ batch id ][ when the row entered its state       ]
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Ranking {
    pub order: Order,
    /// When the present epoch began.
    epoch: u64,
    /// How many of a flat rank's high bits hold the batch id.
    batch_bits: u32,
}

impl Ranking {
    pub fn new(order: Order, clip_table: &ClipTable, now: u64) -> Self {
        let batch_bits = match order {
            Order::Flat { is_grouped: true, .. } => {
                clip_table.batch_keys.len().next_power_of_two().ilog2()
            }
            _ => 0,
        };
        let epoch = if order == Order::ByDepth { 0 } else { now - now % EPOCH_LENGTH };
        Self { order, epoch, batch_bits }
    }

    /// `y` is measured down the screen, and is used if the sprite has no depth of its own.
    #[inline(always)]
    pub fn by_depth(y: f32, depth: Option<f32>) -> u32 {
        sort::rank(depth.map_or(y, |depth| -depth))
    }

    /// The rank in a flat layer of a row that entered its state at `since`. Rows that are too old for the
    /// bits to tell apart count as equally old. That takes 70 days, or in a grouped layer at least 2 hours.
    #[inline(always)]
    pub fn by_age(self, since: u64, batch: u32) -> u32 {
        let newest = u32::MAX >> self.batch_bits;
        // The age that the row will have at the end of the epoch does not change from frame to frame.
        let end = self.epoch + EPOCH_LENGTH;
        let age = (end >> AGE_STEP_BITS).wrapping_sub(since >> AGE_STEP_BITS);
        let age = age >> self.batch_bits.saturating_sub(FREE_BATCH_BITS);
        let age = age.min(u32::MAX.into()) as u32;
        let group = if self.batch_bits == 0 { 0 } else { batch << (32 - self.batch_bits) };
        group | (newest - age.min(newest))
    }
}
