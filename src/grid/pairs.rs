//! All the pairs of entries that touch.
//!
//! | the two sides | method | cost |
//! | --- | --- | --- |
//! | of like size | pack both in cell order | both sides |
//! | a few against many that are binned | look up each of the few | the few |
//! | a few against many that move | a stencil of the few | one quick look at each of the many |

use super::close_pairs::ClosePairs;
use super::size_groups::SizeGroups;
use super::stencil::{MOST_BOXES, Stencil};
use super::{Grid, OnLayers, Outline, Subset, Workspace};
use crate::collections::{Bits, Lease};
use crate::geom::{Bounds, Edges, Layers};
use crate::kernel::{filter, sort, vectorised};
use crate::work::Counter;

/// One side is "a few" if the other has this many times as many.
const LOPSIDED: usize = 8;
/// A pass with a stencil costs about as much as this many scans.
const STENCIL_SCANS: usize = 4;

/// The buffers of one search for pairs.
#[derive(Debug, Default)]
pub(super) struct PairSpace {
    /// The first key above the second.
    found: Vec<u64>,
    spare: Vec<u64>,
    groups: [SizeGroups; 2],
    close: ClosePairs,
    stencil: Stencil,
}

/// The result of a search, in ascending order.
pub(crate) struct Pairs<'a>(Lease<'a, Workspace>);

impl Pairs<'_> {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, usize)> {
        self.0.pairs.found.iter().map(|&pair| ((pair >> 32) as usize, pair as u32 as usize))
    }

    fn copy_to(&self, pairs: &mut Vec<(u32, u32)>) {
        pairs.clear();
        pairs.extend(self.iter().map(|(a, b)| (a as u32, b as u32)));
    }
}

/// Some entries of a grid.
#[derive(Clone, Copy)]
pub(crate) struct Side<'a>(pub &'a Grid, pub &'a dyn Subset);

impl Grid {
    /// Fills `pairs` with each entry on `layers` here and entry on `other_layers` there that
    /// touch, in ascending order. It costs the smaller side if the other stands still, and else both.
    pub fn pairs(
        &self,
        layers: Layers,
        other: &Self,
        other_layers: Layers,
        pairs: &mut Vec<(u32, u32)>,
    ) {
        self.find_pairs(
            &OnLayers(self, layers),
            Side(other, &OnLayers(other, other_layers)),
            Edges::Included,
        )
        .copy_to(pairs);
    }

    /// Fills `pairs` with each two entries here that touch, the first on `first` and the second on
    /// `second`, in ascending order. A pair that fits both ways comes once, lower key first. It costs what
    /// [`pairs`](Self::pairs) does.
    pub fn pairs_within(&self, first: Layers, second: Layers, pairs: &mut Vec<(u32, u32)>) {
        self.find_pairs_within(&OnLayers(self, first), &OnLayers(self, second), Edges::Included)
            .copy_to(pairs);
    }

    /// As [`pairs`](Self::pairs), without those that only touch at their edges.
    pub fn overlaps(
        &self,
        layers: Layers,
        other: &Self,
        other_layers: Layers,
        pairs: &mut Vec<(u32, u32)>,
    ) {
        self.find_pairs(
            &OnLayers(self, layers),
            Side(other, &OnLayers(other, other_layers)),
            Edges::Excluded,
        )
        .copy_to(pairs);
    }

    /// As [`pairs_within`](Self::pairs_within), without those that only touch at their edges.
    pub fn overlaps_within(&self, first: Layers, second: Layers, pairs: &mut Vec<(u32, u32)>) {
        self.find_pairs_within(&OnLayers(self, first), &OnLayers(self, second), Edges::Excluded)
            .copy_to(pairs);
    }

    pub(crate) fn find_pairs(&self, subset: &dyn Subset, other: Side, edges: Edges) -> Pairs<'_> {
        self.find_pairs_by(subset, other, edges, Outline::Hitbox)
    }

    pub(crate) fn find_pairs_by(
        &self,
        subset: &dyn Subset,
        other: Side,
        edges: Edges,
        outline: Outline,
    ) -> Pairs<'_> {
        let mut lease = self.workspaces.0.lease();
        lease.search([Side(self, subset), other], edges, outline, false);
        let PairSpace { found, spare, .. } = &mut lease.pairs;
        sort::pairs(found, spare);
        Pairs(lease)
    }

    pub(crate) fn find_pairs_within(
        &self,
        first: &dyn Subset,
        second: &dyn Subset,
        edges: Edges,
    ) -> Pairs<'_> {
        let mut lease = self.workspaces.0.lease();
        let is_once_each =
            lease.search([Side(self, first), Side(self, second)], edges, Outline::Hitbox, true);
        let PairSpace { found, spare, .. } = &mut lease.pairs;
        if !is_once_each {
            found.retain(|&pair| {
                let (a, b) = ((pair >> 32) as usize, pair as u32 as usize);
                // Where both orders fit, the one that starts with the lower key stands for the pair.
                a < b || a > b && !(first.contains(b) && second.contains(a))
            });
        }
        sort::pairs(found, spare);
        Pairs(lease)
    }
}

impl Workspace {
    /// Finds the pairs, in no order. It says whether it took the short cut for two sides that are the
    /// same set `within` one grid, which gives each pair once with the lower key first.
    fn search(&mut self, sides: [Side; 2], edges: Edges, outline: Outline, within: bool) -> bool {
        self.pairs.found.clear();
        let swapped = sides[0].1.listed() > sides[1].1.listed();
        let [Side(few, few_subset), Side(many, many_subset)] =
            if swapped { [sides[1], sides[0]] } else { sides };
        let [few_solids, many_solids] = [few, many].map(|grid| grid.entries.solids(outline));
        let [few_keys, many_keys] = &mut self.sets;
        few_subset.collect(few_keys);
        if few_keys.len() == 0 {
            return false;
        }
        let PairSpace { found, groups, close, stencil, .. } = &mut self.pairs;
        let mut test = |own: usize, theirs: usize, ascending: bool| {
            let solid = few_solids.get(own).at(few.positions()[own]);
            let meets = solid.meets(&many_solids.get(theirs).at(many.positions()[theirs]), edges);
            let reverse = if ascending { own > theirs } else { swapped };
            let (a, b) = if reverse { (theirs, own) } else { (own, theirs) };
            // Taking it back is cheaper than a branch that cannot be predicted.
            found.push((a as u64) << 32 | b as u64);
            found.truncate(found.len() - usize::from(!meets));
        };

        let scans = few_keys.len().min(STENCIL_SCANS);
        let is_lopsided = few_keys.len() * LOPSIDED < many_subset.listed();
        // Scanning the rows that move is only worth it while the subset's own list is no shorter.
        let unbinned = many.unbinned(scans);
        if is_lopsided && (unbinned * few_keys.len()) < STENCIL_SCANS * many_subset.listed() {
            Counter::RowsVisited.add(few_keys.len());
            many.note_scans(few_keys.len() / 2);
            for own in few_keys.iter() {
                self.keys.clear();
                many.close_to(few_solids.get(own).bounds(few.positions()[own]), 1, &mut self.keys);
                many_subset.retain(0, &mut self.keys);
                self.keys.iter().for_each(|&theirs| test(own, theirs as usize, false));
            }
            return false;
        }
        many_subset.collect(many_keys);
        if is_lopsided && few_keys.len() <= MOST_BOXES {
            many.note_scans(scans.min(many_keys.len() * STENCIL_SCANS / unbinned.max(1)));
            for class in many.filled() {
                let points: &Bits = if many.filled().count() == 1 {
                    many_keys
                } else {
                    self.class_keys.refill(
                        many_keys.words().map(|word| word.and(class.members.mask_at(word.base))),
                    );
                    &self.class_keys
                };
                let boxes = few_keys.iter().map(|own| {
                    (
                        few_solids.get(own).bounds(few.positions()[own]).loosened(class.reach),
                        own as u32,
                    )
                });
                stencil.boxes.clear();
                stencil.boxes.extend(boxes.filter(|(bounds, _)| !bounds.is_empty()));
                stencil.for_each_pair(points, many.positions(), |own, theirs| {
                    test(own, theirs, false)
                });
            }
            return false;
        }

        let is_one_set = within && few_keys == many_keys;
        // Where the few keep to one part of the world, a quick look spares packing the rest of the many.
        if few_keys.len() * 2 < many_keys.len() {
            let each = few_keys
                .iter()
                .map(|own| few_solids.get(own).bounds(few.positions()[own]))
                .filter(|own| !own.is_empty());
            let area = each
                .fold(Bounds::NOTHING, |all, own| Bounds {
                    min: all.min.min(own.min),
                    max: all.max.max(own.max),
                })
                .loosened(many.reach());
            Counter::EntriesTested.add(many_keys.len());
            vectorised!(|simd| self.class_keys.refill(many_keys.words().map(
                #[inline(always)]
                |word| filter::passing(simd, word, many.positions(), |at| area.contains(at))
            )));
            std::mem::swap(many_keys, &mut self.class_keys);
        }
        let [own_groups, their_groups] = groups;
        own_groups.classify(few_keys, few_solids);
        their_groups.classify(many_keys, many_solids);
        let least = |groups: &SizeGroups| {
            groups
                .groups()
                .iter()
                .map(|group| group.reach)
                .filter(|&reach| reach > 0.0)
                .reduce(f32::min)
        };
        let partner = least(own_groups)
            .into_iter()
            .chain(least(their_groups))
            .reduce(f32::max)
            .unwrap_or(many.cell_size());
        own_groups.pack(few.positions(), |reach| reach + partner, false);
        if !is_one_set {
            their_groups.pack(many.positions(), |reach| reach + partner, false);
        }
        for (index, own) in own_groups.groups().iter().enumerate() {
            for theirs in
                if is_one_set { &own_groups.groups()[index..] } else { their_groups.groups() }
            {
                let (own_keys, their_keys) = (own.packed.keys(), theirs.packed.keys());
                close.for_each(own, theirs, |a, b| {
                    test(own_keys[a] as usize, their_keys[b] as usize, is_one_set)
                });
            }
        }
        is_one_set
    }
}
