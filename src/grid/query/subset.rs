//! Which entries a query may find.

use crate::collections::Bits;
use crate::geom::Layers;
use crate::grid::store::Grid;
use crate::kernel::filter;
use crate::work::Counter;

/// Some of a grid's entries, as a query's filter gives them. A query can either search by place and keep the members among
/// what it finds, or start from the subset's own *list*.
pub(crate) trait Subset {
    fn contains(&self, key: usize) -> bool;

    /// The length of the list, which holds every member and may hold more. It depends only on the present contents.
    fn listed(&self) -> usize;

    /// Adds the list to `keys`.
    fn list(&self, keys: &mut Bits);

    /// True only if the list holds nothing but members.
    fn is_listed_exactly(&self) -> bool {
        true
    }

    /// Keeps the members among the keys from `start` on. This is one dynamic call for a whole query, inside
    /// which `contains` is inlined.
    fn retain(&self, start: usize, keys: &mut Vec<u32>) {
        filter::retain_from(start, keys, |key| self.contains(key));
    }
}

impl dyn Subset + '_ {
    /// Makes `keys` its members.
    pub(crate) fn collect(&self, keys: &mut Bits) {
        keys.clear();
        self.list(keys);
        if !self.is_listed_exactly() {
            Counter::RowsVisited.add(keys.len());
            keys.retain(|key| self.contains(key));
        }
    }
}

impl Subset for Bits {
    #[inline]
    fn contains(&self, key: usize) -> bool {
        self.contains(key)
    }

    fn listed(&self) -> usize {
        self.len()
    }

    fn list(&self, keys: &mut Bits) {
        keys.insert_all(self);
    }
}

/// The entries on one of some layers.
pub(crate) struct OnLayers<'a>(pub &'a Grid, pub Layers);

impl OnLayers<'_> {
    /// True only if every entry is a member.
    #[inline]
    pub(super) fn is_everything(&self) -> bool {
        self.0.entries.has_one_layer() && self.1.intersects(Layers::default())
    }
}

impl Grid {
    /// The keys on each of these layers.
    pub(crate) fn keys_on(&self, layers: Layers) -> impl Iterator<Item = &Bits> {
        self.entries.on(layers)
    }
}

impl Subset for OnLayers<'_> {
    #[inline]
    fn contains(&self, key: usize) -> bool {
        self.0.layers(key).intersects(self.1)
    }

    fn listed(&self) -> usize {
        if self.0.entries.has_one_layer() {
            return self.0.len() * usize::from(self.1.intersects(Layers::default()));
        }
        self.0.entries.on(self.1).map(Bits::len).sum::<usize>().min(self.0.len())
    }

    fn list(&self, keys: &mut Bits) {
        self.0.entries.on(self.1).flat_map(Bits::words).for_each(|word| keys.insert_word(word));
    }

    #[inline]
    fn retain(&self, start: usize, keys: &mut Vec<u32>) {
        if !self.is_everything() {
            filter::retain_from(start, keys, |key| self.contains(key));
        }
    }
}
