//! What the grid holds, by key. The cells are only ever an index of this.

use super::Layers;
use crate::collections::{Bits, LazyColumn};
use crate::geom::Hitbox;
use crate::reuse::clone_reusing;
use glam::Vec2;

/// How much wider the cells of each size class are than those of the one before.
const GROWTH: f32 = 8.0;
const CLASSES: usize = 10;

/// Entries of like size. Each is binned once, by its centre, in cells at least as wide as its
/// reach, and a query looks that much further. Class 0 is the points.
#[derive(Debug, Default)]
pub(super) struct Class {
    pub members: Bits,
    /// The greatest reach since the class was last empty.
    pub reach: f32,
}

clone_reusing!(for Class { members, reach });

#[derive(Debug)]
pub(super) struct Entries {
    pub cell_size: f32,
    pub positions: Vec<Vec2>,
    pub hitboxes: LazyColumn<Hitbox>,
    pub layers: LazyColumn<Layers>,
    pub classes: Vec<Class>,
    pub len: usize,
}

clone_reusing!(for Entries { cell_size, positions, hitboxes, layers, classes, len });

impl Entries {
    pub fn new(cell_size: f32) -> Self {
        let (hitboxes, layers) = Default::default();
        Self {
            cell_size,
            positions: Vec::new(),
            hitboxes,
            layers,
            classes: vec![Class::default()],
            len: 0,
        }
    }

    pub fn cell_size_of(&self, class: usize) -> f32 {
        (1..class).fold(self.cell_size, |size, _| size * GROWTH)
    }

    #[inline]
    pub fn class_of(&self, key: usize) -> usize {
        match self.hitboxes.get(key).reach() {
            0.0 => 0,
            reach => {
                (1..CLASSES).find(|&class| reach <= self.cell_size_of(class)).unwrap_or(CLASSES)
            }
        }
    }

    #[inline]
    pub fn contains(&self, key: usize) -> bool {
        self.classes.get(self.class_of(key)).is_some_and(|class| class.members.contains(key))
    }

    /// `key` must be absent. Gives its class.
    #[inline]
    pub fn add(&mut self, key: usize, position: Vec2, hitbox: Hitbox, layers: Layers) -> usize {
        if key >= self.positions.len() {
            self.positions.resize(key + 1, Vec2::ZERO);
        }
        self.positions[key] = position;
        self.hitboxes.set(key, hitbox, self.positions.capacity());
        self.layers.set(key, layers, self.positions.capacity());
        let index = self.class_of(key);
        if index >= self.classes.len() {
            self.classes.resize_with(index + 1, Class::default);
        }
        let class = &mut self.classes[index];
        if class.members.len() == 0 || hitbox.reach() > class.reach {
            class.reach = hitbox.reach();
        }
        class.members.insert(key);
        self.len += 1;
        index
    }

    /// `key` must be present. Gives its class.
    #[inline]
    pub fn remove(&mut self, key: usize) -> usize {
        let class = self.class_of(key);
        self.classes[class].members.remove(key);
        self.len -= 1;
        class
    }

    /// The classes that have members, with their numbers.
    #[inline]
    pub fn filled(&self) -> impl Iterator<Item = (usize, &Class)> {
        self.classes.iter().enumerate().filter(|(_, class)| class.members.len() > 0)
    }

    pub fn keys(&self) -> impl Iterator<Item = usize> {
        self.classes.iter().flat_map(|class| class.members.iter())
    }

    pub fn reach(&self) -> f32 {
        self.filled().fold(0.0, |reach, (_, class)| reach.max(class.reach))
    }

    pub fn shrink_to_fit(&mut self) {
        let length = self.keys().max().map_or(0, |last| last + 1);
        self.positions.truncate(length);
        self.positions.shrink_to_fit();
        self.hitboxes.shrink_to(length);
        self.layers.shrink_to(length);
        self.classes.iter_mut().for_each(|class| class.members.shrink_to_fit());
    }
}
