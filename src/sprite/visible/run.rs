//! What a draw list merges: a sorted run of sprites, and how it has changed.

use crate::sprite::art::{BatchKey, Instance};

/// One field, or the loose sprites.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run<'a> {
    /// The high halves are the ranks of their depths, unless it is flat.
    pub keys: &'a [u64],
    /// The rank of all of them, if it is.
    pub flat: Option<u32>,
    pub instances: &'a [Instance],
    /// Ignored if it has only one batch.
    pub batch_ids: &'a [u32],
    pub batch_keys: &'a [BatchKey],
    pub changed: Changed,
    pub touched: &'a [u32],
}

/// What has changed since the list last merged its sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub(crate) enum Changed {
    /// The instances that [`Run::touched`] lists.
    Listed,
    /// Any instance, but not their order or their batch_keys.
    Looks,
    #[default]
    Order,
}
