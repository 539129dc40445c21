//! The entries, as a column for each of their parts.

use super::hitboxes::{Hitboxes, Outline, Solids};
use crate::collections::{Bits, LazyColumn, Word};
use crate::geom::{Hitbox, Layers};
use crate::grid::plan::{CLASS_GROWTH, LAST_CLASS};
use crate::reuse::clone_reusing;
use glam::Vec2;

/// All that the grid knows of one key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Entry {
    pub position: Vec2,
    pub hitbox: Hitbox,
    pub footprint: Option<Hitbox>,
    pub layers: Layers,
}

/// A column for each part of an [`Entry`], indexed by key. All but `positions` take no memory until they are used.
///
/// ```text
/// key         0    1    2    3
/// present     1    0    1    1
/// positions   p    ?    p    p      the values of absent keys are left over, and no result may depend on them
/// hitboxes    h    ?    h    h
/// ```
#[derive(Debug)]
pub(crate) struct Entries {
    pub cell_size: f32,
    pub positions: Vec<Vec2>,
    pub hitboxes: Hitboxes,
    /// Valid for the keys in `has_footprint`.
    footprints: Hitboxes,
    has_footprint: Bits,
    pub present: Bits,
    /// The bits of each key's layers, with that of layer 0 flipped so that the default is zero.
    layers: LazyColumn<u32>,
    /// The keys on each layer, so that a rare one is found at once. Empty until an entry first leaves the default layers.
    by_layer: Vec<Bits>,
}

clone_reusing!(for Entries { cell_size, positions, hitboxes, footprints, has_footprint, present, layers, by_layer });

impl Entries {
    pub fn new(cell_size: f32) -> Self {
        Self {
            cell_size,
            positions: Vec::new(),
            hitboxes: Hitboxes::default(),
            footprints: Hitboxes::default(),
            has_footprint: Bits::default(),
            present: Bits::default(),
            layers: LazyColumn::default(),
            by_layer: Vec::new(),
        }
    }

    pub fn cell_size_of(&self, class: usize) -> f32 {
        (1..class).fold(self.cell_size, |size, _| size * CLASS_GROWTH)
    }

    /// The size class of an entry, and its *reach*: how far its hitbox or its footprint sticks out from its position,
    /// along either axis. Class 0 is the points.
    #[inline(always)]
    pub fn class_of(&self, key: usize) -> (usize, f32) {
        if self.hitboxes.is_blank() && self.has_footprint.len() == 0 {
            return (0, 0.0);
        }
        let footprint =
            if self.has_footprint.contains(key) { self.footprints.reach(key) } else { 0.0 };
        match self.hitboxes.reach(key).max(footprint) {
            0.0 => (0, 0.0),
            reach => (
                (1..LAST_CLASS)
                    .find(|&class| reach <= self.cell_size_of(class))
                    .unwrap_or(LAST_CLASS),
                reach,
            ),
        }
    }

    #[inline(always)]
    pub fn footprint(&self, key: usize) -> Option<Hitbox> {
        self.has_footprint.contains(key).then(|| self.footprints.get(key))
    }

    #[inline(always)]
    pub fn solids(&self, outline: Outline) -> Solids<'_> {
        let is_overridden = outline == Outline::Footprint && self.has_footprint.len() > 0;
        Solids {
            hitboxes: &self.hitboxes,
            overrides: is_overridden.then_some((&self.has_footprint, &self.footprints)),
        }
    }

    #[inline(always)]
    pub fn layers(&self, key: usize) -> Layers {
        Layers::from_bits(self.layers.get(key) ^ 1)
    }

    /// Whether no entry has ever left the default layers. That depends on history, so it may only choose between
    /// paths that give the same bits.
    #[inline]
    pub fn has_one_layer(&self) -> bool {
        self.by_layer.is_empty()
    }

    /// Whether some layer has every one of `keys` on it.
    pub fn share_a_layer(&self, keys: impl Iterator<Item = Word> + Clone) -> bool {
        let holds_all =
            |layer: &Bits| keys.clone().all(|word| word.mask & !layer.mask_at(word.base) == 0);
        self.has_one_layer() || self.by_layer.iter().any(holds_all)
    }

    /// The keys on each of `layers`.
    pub fn on(&self, layers: Layers) -> impl Iterator<Item = &Bits> {
        let sets =
            if self.has_one_layer() { std::slice::from_ref(&self.present) } else { &self.by_layer };
        numbers(layers).filter_map(|layer| sets.get(layer))
    }

    #[inline(always)]
    pub fn add(&mut self, key: usize, Entry { position, hitbox, footprint, layers }: Entry) {
        debug_assert!(!self.present.contains(key), "key {key} is absent");
        if key >= self.positions.len() {
            self.positions.resize(key + 1, Vec2::ZERO);
        }
        self.positions[key] = position;
        self.hitboxes.set(key, hitbox, self.positions.capacity());
        if let Some(footprint) = footprint {
            self.footprints.set(key, footprint, self.positions.capacity());
            self.has_footprint.insert(key);
        }
        self.join_layers(key, layers);
        self.present.insert(key);
    }

    #[inline(always)]
    pub fn remove(&mut self, key: usize) {
        debug_assert!(self.present.contains(key), "key {key} is present");
        self.leave_layers(key);
        self.has_footprint.remove(key);
        self.present.remove(key);
    }

    #[inline]
    pub fn set_layers(&mut self, key: usize, layers: Layers) {
        debug_assert!(self.present.contains(key), "key {key} is present");
        if layers != self.layers(key) {
            self.list_layers();
            self.leave_layers(key);
            self.join_layers(key, layers);
        }
    }

    #[inline(always)]
    fn join_layers(&mut self, key: usize, layers: Layers) {
        self.layers.set(key, layers.to_bits() ^ 1, self.positions.capacity());
        if layers != Layers::default() || !self.has_one_layer() {
            self.list_layers();
            numbers(layers).for_each(|layer| self.by_layer[layer].insert(key));
        }
    }

    #[inline(always)]
    fn leave_layers(&mut self, key: usize) {
        if !self.has_one_layer() {
            numbers(self.layers(key)).for_each(|layer| self.by_layer[layer].remove(key));
        }
    }

    /// Fills in `by_layer`, if it is still empty.
    fn list_layers(&mut self) {
        if self.has_one_layer() {
            self.by_layer.push(self.present.clone());
            self.by_layer.resize_with(32, Bits::default);
        }
    }

    pub fn clear(&mut self) {
        self.present.clear();
        self.has_footprint.clear();
        self.by_layer.iter_mut().for_each(Bits::clear);
    }

    pub fn shrink_to_fit(&mut self) {
        let length = self.present.iter().last().map_or(0, |last| last + 1);
        self.positions.truncate(length);
        self.positions.shrink_to_fit();
        self.hitboxes.shrink_to(length);
        self.footprints.shrink_to(length);
        self.layers.shrink_to(length);
        self.by_layer
            .iter_mut()
            .chain([&mut self.present, &mut self.has_footprint])
            .for_each(Bits::shrink_to_fit);
    }

    pub fn validate(&self) {
        self.present.validate();
        for layer in 0..32 {
            let layers = Layers::only(layer);
            let expected = self.present.iter().filter(|&key| self.layers(key).intersects(layers));
            assert!(
                self.on(layers).flat_map(Bits::iter).eq(expected),
                "layer {layer} lists its keys"
            );
        }
    }
}

/// The number of each of `layers`.
#[inline(always)]
fn numbers(layers: Layers) -> Word {
    Word { base: 0, mask: layers.to_bits().into() }
}
