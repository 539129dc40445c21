//! What a draw list merges: a sorted run of sprites, and how it has changed.

use crate::sprite::art::{BatchKey, Instance};

/// The sprites of one field, of one tile layer, or the single sprites, from back to front.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Run<'a> {
    /// One for each sprite. Unless the run is flat, its high half is the rank of that sprite's depth.
    pub keys: &'a [u64],
    /// The rank of the depth of all its sprites, if the run is a flat layer.
    pub flat: Option<u32>,
    pub instances: &'a [Instance],
    /// For each sprite, an index into `batch_keys`. It may be empty if there is only one key.
    pub batch_ids: &'a [u32],
    pub batch_keys: &'a [BatchKey],
    pub changed: Changed,
    /// The indices of the instances that have changed, if `changed` is [`Changed::Touched`].
    pub touched: &'a [u32],
}

/// How much of a run has changed since the list last merged it, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Changed {
    /// Only the instances in [`Run::touched`], which may be none.
    Touched,
    /// Any instance, but not their order or their batch keys.
    Looks,
    /// Anything.
    #[default]
    Order,
}
