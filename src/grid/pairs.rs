//! All the pairs of entries that touch.

use super::{Grid, Layers, layout::Layout};
use crate::collections::{WORD, Word};
use crate::geom::{Bounds, Edges};
use crate::kernel::{filter, sort, vectorised};
use crate::work::Counter;

/// The stencil is 512 cells square, at a bit each: it fits the first-level cache.
const STENCIL_BITS: u32 = 9;

impl Grid {
    /// Fills `pairs` with each entry on `layers` here and entry on `other_layers` there that
    /// touch, in ascending order.
    pub fn pairs(
        &self,
        layers: Layers,
        other: &Self,
        other_layers: Layers,
        pairs: &mut Vec<(u32, u32)>,
    ) {
        pairs.clear();
        self.for_each_pair(self.on(layers), other, other.on(other_layers), |a, b| {
            pairs.push((a as u32, b as u32))
        });
        pairs.sort_unstable();
    }

    /// Fills `pairs` with each two entries here that touch, the first on `first` and the second on
    /// `second`, in ascending order. A pair that fits both ways comes once, lower key first.
    pub fn pairs_within(&self, first: Layers, second: Layers, pairs: &mut Vec<(u32, u32)>) {
        pairs.clear();
        self.for_each_pair_within(self.on(first), self.on(second), |a, b| {
            pairs.push((a as u32, b as u32))
        });
        pairs.sort_unstable();
    }

    pub(crate) fn for_each_pair(
        &self,
        keep: impl Fn(usize) -> bool,
        other: &Self,
        keep_other: impl Fn(usize) -> bool,
        mut visit: impl FnMut(usize, usize),
    ) {
        if self.len() <= other.len() {
            self.pair_with_more(keep, other, keep_other, visit);
        } else {
            other.pair_with_more(keep_other, self, keep, |theirs, own| visit(own, theirs));
        }
    }

    pub(crate) fn for_each_pair_within(
        &self,
        first: impl Fn(usize) -> bool,
        second: impl Fn(usize) -> bool,
        mut visit: impl FnMut(usize, usize),
    ) {
        self.probe(
            self.entries.keys().filter(|&key| first(key)),
            self.len(),
            self,
            |a, b| {
                // Where both orders fit, the one that starts with the lower key stands for the pair.
                second(b) & ((a < b) | (a > b) & !(first(b) & second(a)))
            },
            &mut visit,
        );
    }

    fn pair_with_more(
        &self,
        keep: impl Fn(usize) -> bool,
        many: &Self,
        keep_many: impl Fn(usize) -> bool,
        mut visit: impl FnMut(usize, usize),
    ) {
        let own = self.entries.keys().filter(|&key| keep(key));
        if many.index.is_moving() && self.len() > 2 && self.len() * 16 < many.len() {
            // Binning the many would cost several times more than one look at each.
            let mut suspects = many.buffers.0.lease();
            self.stencil(own, many, &mut suspects);
            let keys = suspects.iter().map(|&key| key as usize).filter(|&key| keep_many(key));
            many.probe(
                keys,
                suspects.len(),
                self,
                |_, own| keep(own),
                |theirs, own| visit(own, theirs),
            );
        } else {
            self.probe(own, self.len(), many, |_, theirs| keep_many(theirs), visit);
        }
    }

    /// Looks up each of `keys`, which number at most `count`, in `other`.
    fn probe(
        &self,
        keys: impl Iterator<Item = usize>,
        count: usize,
        other: &Self,
        wanted: impl Fn(usize, usize) -> bool,
        mut visit: impl FnMut(usize, usize),
    ) {
        let access = other.access(count);
        let mut close = other.buffers.0.lease();
        let mut spare = other.buffers.0.lease();
        Counter::RowsVisited.add(count);
        for key in keys {
            let position = self.positions()[key];
            let hitbox = self.hitbox(key);
            other.close_to(access, self.bounds_of(key), &mut close);
            filter::retain_from(0, &mut close, |found| wanted(key, found));
            filter::retain_from(0, &mut close, |found| {
                hitbox
                    .at(position)
                    .meets(&other.hitbox(found).at(other.positions()[found]), Edges::Included)
            });
            // Then the pairs usually come in order already, and the caller's sort has nothing to do.
            sort::distinct_rows(&mut close, &mut spare);
            close.iter().for_each(|&found| visit(key, found as usize));
        }
    }

    fn bounds_of(&self, key: usize) -> Bounds {
        self.hitbox(key).bounds(self.positions()[key])
    }

    /// Marks the cells round each of `keys`, and finds the entries of `many` in a marked cell.
    fn stencil(&self, keys: impl Iterator<Item = usize>, many: &Self, suspects: &mut Vec<u32>) {
        let reach = many.entries.reach();
        let cell_size = (self.entries.reach() + reach).max(many.cell_size() / 2.0).min(1e30);
        let layout = Layout::new(cell_size, STENCIL_BITS, STENCIL_BITS);
        let mut marks = [0_u32; (1 << (2 * STENCIL_BITS)) / 32];
        for bounds in
            keys.map(|key| self.bounds_of(key).loosened(reach)).filter(|bounds| !bounds.is_empty())
        {
            layout.for_each_cell_run(bounds, |cell, count| {
                marks[cell as usize / 32] |= u32::MAX >> (32 - count) << (cell % 32);
            });
        }
        Counter::EntriesTested.add(many.len());
        suspects.clear();
        let positions = many.positions();
        vectorised!(_ => {
            for word in many.entries.classes.iter().flat_map(|class| class.members.words()) {
                let mut cells = [0; WORD];
                for (cell, &position) in cells.iter_mut().zip(&positions[word.base..]) {
                    *cell = layout.cell(position);
                }
                let marked = cells.iter().rev().fold(0, |bits, &cell| {
                    bits << 1 | u64::from(marks[cell as usize / 32 % marks.len()] >> (cell % 32) & 1)
                });
                suspects.extend(Word { mask: word.mask & marked, ..word }.map(|key| key as u32));
            }
        });
    }
}
