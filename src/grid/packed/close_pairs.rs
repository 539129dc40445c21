//! Finds the rows of two packed groups that are close enough for an exact test.

use super::rows::LANES;
use super::size_groups::Group;
use crate::collections::Word;
use crate::kernel::vectorised;
use crate::work::Counter;
use fearless_simd::{f32x8, prelude::*};
use std::ops::Range;

/// Rows per batch, so that what is found is still in the cache when it is used.
const BATCH: usize = 32 * LANES;

/// A candidate, and which of the eight rows from `first` it is close to.
#[derive(Clone, Copy, Debug, Default)]
struct Close {
    first: u32,
    candidate: u32,
    lanes: u32,
}

/// The buffer of a search for close rows. Every candidate is written to it, and then kept only if some lane is close, so
/// that the search has no branch.
#[derive(Debug, Default)]
pub(crate) struct ClosePairs(Vec<Close>);

impl ClosePairs {
    /// Calls `visit` with the indices, in `own` and in `other`, of each two rows whose outer circles may touch.
    /// If they are one group, each pair comes once, with the lower index first.
    #[inline]
    pub fn for_each(&mut self, own: &Group, other: &Group, mut visit: impl FnMut(usize, usize)) {
        for start in (0..own.packed.len()).step_by(BATCH) {
            let rows = start..(start + BATCH).min(own.packed.len());
            let count = vectorised!(|simd| self.find(simd, own, rows, other));
            for &Close { first, candidate, lanes } in &self.0[..count] {
                for index in (Word { base: first as usize, mask: lanes.into() }) {
                    visit(index, candidate as usize);
                }
            }
        }
    }

    /// Fills the start of the buffer for these `rows` of `own`, and gives how much of it counts.
    #[inline(always)]
    fn find<S: Simd>(&mut self, simd: S, own: &Group, rows: Range<usize>, other: &Group) -> usize {
        let is_same = std::ptr::eq(own, other);
        let reach = own.reach + other.reach;
        let spread = own.packed.spread_for(&other.packed, reach);
        let (mut count, mut tested) = (0, 0);
        for first in rows.step_by(LANES) {
            let [x, y] = own.packed.positions(simd, first);
            let radius = f32x8::from_slice(simd, &own.radii[first..][..LANES]);
            own.packed.for_each_cluster(
                simd,
                first,
                spread,
                #[inline(always)]
                |cluster, bounds| {
                    let rows = Discs { first, x, y, radius, lanes: cluster.to_bitmask() as u32 };
                    other.packed.for_each_span(
                        bounds,
                        reach,
                        #[inline(always)]
                        |mut span| {
                            // Within one group, a row is only paired with later ones.
                            if is_same {
                                span.start = span.start.max(first + 1).min(span.end);
                            }
                            tested += span.len() * rows.lanes.count_ones() as usize;
                            count = self.test_span(count, &rows, other, span, is_same);
                        },
                    );
                },
            );
        }
        Counter::EntriesTested.add(tested);
        count
    }

    /// Writes the close candidates of `span` to the buffer from `count` on, and gives the new count.
    #[inline(always)]
    fn test_span<S: Simd>(
        &mut self,
        mut count: usize,
        rows: &Discs<S>,
        other: &Group,
        span: Range<usize>,
        is_same: bool,
    ) -> usize {
        if self.0.len() < count + span.len() {
            self.0.resize(count + span.len(), Close::default());
        }
        let table = &other.packed.table;
        let discs = table.xs[span.clone()]
            .iter()
            .zip(&table.ys[span.clone()])
            .zip(&other.radii[span.clone()]);
        for (candidate, ((&x, &y), &radius)) in span.zip(discs) {
            let (dx, dy, limit) = (rows.x - x, rows.y - y, rows.radius + radius);
            // The margin is for rounding, so that the exact test sees every pair that touches.
            let close =
                (dx * dx + dy * dy).simd_le(limit * limit * (1.0 + 2e-6) + f32::MIN_POSITIVE);
            let earlier =
                if is_same { (1 << (candidate - rows.first).min(LANES)) - 1 } else { u32::MAX };
            let lanes = close.to_bitmask() as u32 & rows.lanes & earlier;
            self.0[count] = Close { first: rows.first as u32, candidate: candidate as u32, lanes };
            count += usize::from(lanes != 0);
        }
        count
    }
}

/// The outer circles of the eight rows from `first`, and a bit for each that is in the cluster at hand.
struct Discs<S: Simd> {
    first: usize,
    x: f32x8<S>,
    y: f32x8<S>,
    radius: f32x8<S>,
    lanes: u32,
}
