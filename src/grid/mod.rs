//! The uniform cell grid and its queries, over plain keys.

mod binning;
mod cells;
mod entries;
mod index;
mod layers;
mod layout;
mod pairs;
mod search;

pub(crate) use index::EDIT_COST;
pub use layers::Layers;

use crate::collections::Pool;
use crate::geom::{Hitbox, point};
use crate::reuse::{Scratch, clone_reusing};
use entries::Entries;
use glam::Vec2;
use index::Index;
use std::fmt;

const MAX_KEYS: u32 = 1 << 28;

/// Finds points, circles and boxes by where they are. A [`Field`](crate::Field) has one built in;
/// this is for things kept elsewhere, such as in an ECS.
///
/// Results are exact, each hit comes once, and the same calls give the same order. Any finite
/// coordinate works. An entry at NaN or infinity is kept but never hit.
///
/// ```
/// use sward::{Grid, Hitbox, Layers, Shape};
///
/// let mut grid = Grid::new(16.0);
/// grid.insert(7, [100.0, 40.0], Hitbox::circle(8.0));
/// grid.insert(9, [-300.0, 0.0], Hitbox::POINT);
///
/// let mut found = Vec::new();
/// grid.query(Shape::circle([80.0, 40.0], 12.0), Layers::ALL, &mut found);
/// assert_eq!(found, [7]);
/// ```
///
/// # Costs and limits
/// Keys index arrays, so keep them dense, like row numbers or `hecs::Entity::id`. They are below
/// 2²⁸. A point takes about 24 bytes, whatever the extent of the world.
///
/// Nothing is binned until the first query. After that an insert, removal or move is an edit in
/// place, in O(1) for cells that are not crowded; when most entries change they are binned afresh
/// by the next query. Queries fill a `Vec` of yours, and allocate nothing once it has grown.
///
/// # Choosing the cell size
/// Take about the radius of your usual query. Cells that are too small add rows to look through and
/// cells that are too large add entries to test, but no query costs more than a few vector scans of
/// every entry.
pub struct Grid {
    entries: Entries,
    index: Index,
    buffers: Scratch<Pool<Vec<u32>>>,
}

clone_reusing!(for Grid { entries, index, buffers });

impl Grid {
    /// An empty grid.
    ///
    /// The cell size only affects speed. It is held within 10⁻⁶ to 10⁹, and if it is zero,
    /// negative or NaN, 32 is used.
    pub fn new(cell_size: f32) -> Self {
        let cell_size = if cell_size > 0.0 { cell_size.clamp(1e-6, 1e9) } else { 32.0 };
        Self {
            entries: Entries::new(cell_size),
            index: Index::default(),
            buffers: Scratch::default(),
        }
    }

    /// The width of a cell.
    pub fn cell_size(&self) -> f32 {
        self.entries.cell_size
    }

    /// The number of entries.
    pub fn len(&self) -> usize {
        self.entries.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether `key` has an entry.
    #[inline]
    pub fn contains(&self, key: u32) -> bool {
        self.entries.contains(key as usize)
    }

    /// Where `key` is, if it has an entry.
    #[inline]
    pub fn position(&self, key: u32) -> Option<Vec2> {
        self.contains(key).then(|| self.entries.positions[key as usize])
    }

    /// Adds an entry on layer 0, replacing any that has this key.
    ///
    /// # Panics
    /// If `key` is 2²⁸ or more.
    #[track_caller]
    pub fn insert(&mut self, key: u32, position: impl Into<[f32; 2]>, hitbox: Hitbox) {
        assert!(key < MAX_KEYS, "grid keys must be below {MAX_KEYS}, and this one is {key}");
        self.remove(key);
        self.add(key as usize, point(position), hitbox, Layers::default());
    }

    /// Removes an entry, and says whether it was there.
    pub fn remove(&mut self, key: u32) -> bool {
        self.contains(key).then(|| self.delete(key as usize)).is_some()
    }

    /// Moves an entry, and says whether it was there.
    #[inline]
    pub fn move_to(&mut self, key: u32, position: impl Into<[f32; 2]>) -> bool {
        self.contains(key).then(|| self.relocate(key as usize, point(position))).is_some()
    }

    /// Gives every entry the position that `place` returns for its key and present position.
    pub fn move_all(&mut self, mut place: impl FnMut(u32, Vec2) -> Vec2) {
        self.index.all_moved();
        let positions = self.entries.positions.as_mut_slice();
        for word in self.entries.classes.iter().flat_map(|class| class.members.words()) {
            word.for_each(|key| positions[key] = place(key as u32, positions[key]));
        }
    }

    /// Puts an entry on these layers, and says whether it was there.
    pub fn set_layers(&mut self, key: u32, layers: Layers) -> bool {
        let capacity = self.entries.positions.capacity();
        self.contains(key)
            .then(|| self.entries.layers.set(key as usize, layers, capacity))
            .is_some()
    }

    /// Bins now, on all threads, what the next query would otherwise bin on one. It is never needed
    /// for a right answer.
    pub fn rebin(&mut self) {
        self.index.build_now(&self.entries);
    }

    /// Removes every entry, keeping the memory.
    pub fn clear(&mut self) {
        self.index.discard();
        self.entries.classes.iter_mut().for_each(|class| class.members.clear());
        self.entries.len = 0;
    }

    /// Gives back the memory past the greatest key, and that of the cells until the next query.
    pub fn shrink_to_fit(&mut self) {
        self.entries.shrink_to_fit();
        (self.index, self.buffers) = Default::default();
    }
}

/// For a field, which knows which keys are present.
impl Grid {
    #[inline]
    pub(crate) fn add(&mut self, key: usize, position: Vec2, hitbox: Hitbox, layers: Layers) {
        let class = self.entries.add(key, position, hitbox, layers);
        self.index
            .edit(class, self.entries.len, |cells| cells.insert(key as u32, position).then_some(0));
    }

    #[inline]
    pub(crate) fn delete(&mut self, key: usize) {
        let class = self.entries.remove(key);
        let positions = &self.entries.positions;
        self.index
            .edit(class, self.entries.len, |cells| Some(cells.remove(key as u32, positions[key])));
    }

    #[inline]
    pub(crate) fn relocate(&mut self, key: usize, to: Vec2) {
        let from = std::mem::replace(&mut self.entries.positions[key], to);
        self.index.edit(self.entries.class_of(key), self.entries.len, |cells| {
            cells.nudge(key as u32, from, to).or_else(|| {
                let searched = cells.remove(key as u32, from);
                cells.insert(key as u32, to).then_some(searched)
            })
        });
    }

    #[inline]
    pub(crate) fn positions(&self) -> &[Vec2] {
        &self.entries.positions
    }

    pub(crate) fn positions_mut(&mut self) -> &mut [Vec2] {
        self.index.all_moved();
        &mut self.entries.positions
    }

    #[inline]
    pub(crate) fn hitbox(&self, key: usize) -> Hitbox {
        self.entries.hitboxes.get(key)
    }

    #[inline]
    pub(crate) fn layers(&self, key: usize) -> Layers {
        self.entries.layers.get(key)
    }

    pub(crate) fn reserve(&mut self, additional: usize) {
        self.entries.positions.reserve(additional);
    }

    #[inline]
    pub(crate) fn prepare(&mut self) {
        self.index.prepare(&self.entries);
    }

    #[inline]
    pub(crate) fn end_tick(&mut self) {
        self.index.end_tick();
    }
}

impl fmt::Debug for Grid {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Grid")
            .field("cell_size", &self.cell_size())
            .field("len", &self.len())
            .finish()
    }
}
