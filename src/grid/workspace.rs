//! The buffers of one query. A grid keeps a pool of them, so that queries allocate nothing.

use super::index::Circles;
use super::matches::Matches;
use super::packed::{ClosePairs, SizeGroups, Stencil};
use crate::collections::Bits;

#[derive(Debug, Default)]
pub(super) struct Workspace {
    /// The candidates of one look-up, and room to sort them.
    pub keys: Vec<u32>,
    pub spare_keys: Vec<u32>,
    /// The members of a subset. A search for pairs has one set for each side.
    pub sets: [Bits; 2],

    /// Pairs of keys, each packed with the first key in the high 32 bits, and room to sort them.
    pub pairs: Vec<u64>,
    pub spare_pairs: Vec<u64>,
    pub groups: [SizeGroups; 2],
    pub close: ClosePairs,
    pub stencil: Stencil,

    /// Boxed, since most grids never need it.
    pub circles: Option<Box<Circles>>,
    /// What a batch of shapes touches, before the filter is applied.
    pub unfiltered: Matches<u32>,
}
