//! All the pairs of entries that touch.

use super::subset::{OnLayers, Subset};
use crate::collections::{Bits, Lease};
use crate::geom::{Bounds, Edges, Layers, RoundedBox};
use crate::grid::entries::{Outline, Solids};
use crate::grid::packed::{ClosePairs, SizeGroups};
use crate::grid::plan::{self, PairMethod, STENCIL_SCANS};
use crate::grid::{store::Grid, workspace::Workspace};
use crate::kernel::sort;
use crate::work::Counter;

/// The result of a search, in ascending order.
pub(crate) struct Pairs<'a>(Lease<'a, Workspace>);

impl Pairs<'_> {
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (usize, usize)> {
        self.0.pairs.iter().map(|&pair| ((pair >> 32) as usize, pair as u32 as usize))
    }

    fn copy_to(&self, pairs: &mut Vec<(u32, u32)>) {
        pairs.clear();
        pairs.extend(self.iter().map(|(a, b)| (a as u32, b as u32)));
    }
}

/// One side of a search for pairs: some entries of a grid.
#[derive(Clone, Copy)]
pub(crate) struct Side<'a>(pub &'a Grid, pub &'a dyn Subset);

impl Grid {
    /// Fills `pairs` with each entry on `layers` here and entry on `other_layers` there that
    /// touch, in ascending order.
    ///
    /// It costs O(smaller side + pairs) if the larger side stands still, and otherwise O(both sides + pairs).
    ///
    /// ```
    /// # use sward::{Grid, Hitbox, Layers};
    /// let (mut shots, mut ships) = (Grid::new(16.0), Grid::new(16.0));
    /// shots.insert(0, [99.0, 0.0], Hitbox::POINT);
    /// shots.insert(1, [5.0, 0.0], Hitbox::POINT);
    /// ships.insert(7, [0.0, 0.0], Hitbox::circle(8.0));
    ///
    /// let mut hits = Vec::new();
    /// shots.pairs(Layers::ALL, &ships, Layers::ALL, &mut hits);
    /// assert_eq!(hits, [(1, 7)]);
    /// ```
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
    /// `second`, in ascending order. A pair that fits both ways comes once, lower key first. It costs
    /// O(both sides + pairs) at most.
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
        let Workspace { pairs: found, spare_pairs: spare, .. } = &mut *lease;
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
        let Workspace { pairs: found, spare_pairs: spare, .. } = &mut *lease;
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
    /// Fills `self.pairs`, in no order.
    ///
    /// If the sides are `within` one grid and turn out to be the same set, each pair is found once, with the lower key
    /// first, and it returns true. Otherwise a pair that fits both ways is found both ways.
    fn search(&mut self, sides: [Side; 2], edges: Edges, outline: Outline, within: bool) -> bool {
        let Self { keys, sets: [few_keys, many_keys], pairs, groups, close, stencil, .. } = self;
        pairs.clear();
        let is_swapped = sides[0].1.listed() > sides[1].1.listed();
        let [Side(few_grid, few_subset), Side(many_grid, many_subset)] =
            if is_swapped { [sides[1], sides[0]] } else { sides };
        let [few, many] =
            [few_grid, many_grid].map(|grid| Bodies { grid, solids: grid.entries.solids(outline) });
        few_subset.collect(few_keys);
        if few_keys.len() == 0 {
            return false;
        }

        // Every method finds candidates, one from each side, and gives them to this exact test.
        let mut test = |own: usize, theirs: usize, is_reversed: bool| {
            let meets = few.solid(own).meets(&many.solid(theirs), edges);
            let (first, second) = if is_reversed { (theirs, own) } else { (own, theirs) };
            // Pushing the pair and taking it back is cheaper than a branch that cannot be predicted.
            pairs.push((first as u64) << 32 | second as u64);
            pairs.truncate(pairs.len() - usize::from(!meets));
        };

        let scans = few_keys.len().min(STENCIL_SCANS);
        let unbinned = many_grid.unbinned(scans);
        let method = plan::pair_method(few_keys.len(), many_subset.listed(), unbinned);
        if method == PairMethod::LookUp {
            Counter::RowsVisited.add(few_keys.len());
            many_grid.note_scans(few_keys.len() / 2);
            for own in few_keys.iter() {
                keys.clear();
                many_grid.close_to(few.bounds(own), 1, keys);
                many_subset.retain(0, keys);
                keys.iter().for_each(|&theirs| test(own, theirs as usize, is_swapped));
            }
            return false;
        }

        many_subset.collect(many_keys);
        if method == PairMethod::Stencil {
            // Cells would have saved this pass, so a larger side that stops moving gets them in the end.
            many_grid.note_scans(scans.min(many_keys.len() * STENCIL_SCANS / unbinned.max(1)));
            for class in many_grid.filled() {
                let boxes =
                    few_keys.iter().map(|own| (few.bounds(own).loosened(class.reach), own as u32));
                let points =
                    many_keys.words().map(|word| word.and(class.members.mask_at(word.base)));
                stencil.for_each_pair(boxes, points, many_grid.positions(), |own, theirs| {
                    test(own, theirs, is_swapped)
                });
            }
            return false;
        }

        let is_one_set = within && few_keys == many_keys;
        let theirs = (!is_one_set).then_some((many, &*many_keys));
        sweep(groups, close, (few, few_keys), theirs, |own, theirs| {
            test(own, theirs, if is_one_set { own > theirs } else { is_swapped })
        });
        is_one_set
    }
}

/// The entries of a grid, each with the shape that this search goes by.
#[derive(Clone, Copy)]
struct Bodies<'a> {
    grid: &'a Grid,
    solids: Solids<'a>,
}

impl Bodies<'_> {
    #[inline(always)]
    fn solid(self, key: usize) -> RoundedBox {
        self.solids.get(key).at(self.grid.positions()[key])
    }

    #[inline(always)]
    fn bounds(self, key: usize) -> Bounds {
        self.solids.get(key).bounds(self.grid.positions()[key])
    }
}

/// Packs both sides by size and by cell, and calls `visit` with each two keys that may touch. With no `other` side, it
/// finds each such pair within the first side once.
fn sweep(
    [own_groups, other_groups]: &mut [SizeGroups; 2],
    close: &mut ClosePairs,
    (own, own_keys): (Bodies, &Bits),
    other: Option<(Bodies, &Bits)>,
    mut visit: impl FnMut(usize, usize),
) {
    own_groups.classify(own_keys, own.solids);
    let mut partner = own_groups.least_reach();
    if let Some((other, keys)) = other {
        other_groups.classify(keys, other.solids);
        partner = partner.max(other_groups.least_reach());
    }
    // A group's cells are as wide as the distance at which it touches a usual partner. Between points, any size serves.
    let partner = if partner > 0.0 { partner } else { own.grid.cell_size() };
    own_groups.pack(own.grid.positions(), own.solids, |reach| reach + partner, false);
    if let Some((other, _)) = other {
        other_groups.pack(other.grid.positions(), other.solids, |reach| reach + partner, false);
    }
    for (index, first) in own_groups.groups().iter().enumerate() {
        for second in
            if other.is_some() { other_groups.groups() } else { &own_groups.groups()[index..] }
        {
            let (first_keys, second_keys) = (first.packed.keys(), second.packed.keys());
            close.for_each(first, second, |a, b| {
                visit(first_keys[a] as usize, second_keys[b] as usize)
            });
        }
    }
}
