//! The uniform cell grid and its queries, over plain keys.

mod batch;
mod binning;
mod cast;
mod cells;
mod circles;
mod class;
mod close_pairs;
mod entries;
mod extent;
mod hitboxes;
mod layout;
mod lazy_cells;
mod nearest;
mod nearest_each;
mod neighborhood;
mod packed;
mod pairs;
mod pushes;
mod scan;
mod search;
mod separation;
mod size_groups;
mod stencil;
mod subset;
mod upkeep;

pub use batch::Matches;
pub(crate) use entries::Entry;
pub(crate) use hitboxes::Outline;
pub(crate) use nearest_each::NearestEach;
pub(crate) use neighborhood::{Neighbors, Term};
pub(crate) use pairs::Side;
pub(crate) use separation::{Pushing, Separation};
pub(crate) use subset::{OnLayers, Subset};

use crate::collections::{Bits, Pool, WORD, Word};
use crate::geom::{Hitbox, Layers, RoundedBox, point};
use crate::reuse::Scratch;
use class::Class;
use entries::Entries;
use glam::Vec2;
use std::fmt;
use upkeep::Activity;

const MAX_KEYS: u32 = 1 << 28;

/// Finds things by where they are. A [`Field`](crate::Field) has one built in;
/// this is for things kept elsewhere, such as in an ECS.
///
/// Results are exact, and each hit comes once. Any finite coordinate works, though beyond four million
/// cells from the origin, where an `f32` can no longer tell cells apart, entries share the outermost
/// cells and queries slow down. An entry at NaN or infinity is kept but never hit.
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
/// 2²⁸. A point takes about 28 bytes, whatever the extent of the world.
///
/// Nothing is binned until the first query. After that an insert, removal or move costs O(1).
/// Entries that change in a burst are binned apart from those that stand still, and when most change, all
/// are binned afresh by the next query. Queries fill a `Vec` of yours, and allocate nothing once it has grown.
///
/// # Choosing the cell size
/// Take about the radius of your usual query. Cells that are too small add rows to look through and
/// cells that are too large add entries to test, but no query costs more than a few vector scans of
/// every entry.
#[doc(alias = "spatial hash", alias = "broadphase", alias = "quadtree")]
pub struct Grid {
    entries: Entries,
    /// By size.
    classes: Vec<Class>,
    activity: Activity,
    workspaces: Scratch<Pool<Workspace>>,
}

/// The buffers of one query.
#[derive(Debug, Default)]
struct Workspace {
    keys: Vec<u32>,
    sets: [Bits; 2],
    class_keys: Bits,
    pairs: pairs::PairSpace,
    batch: batch::BatchSpace,
}

impl Grid {
    /// An empty grid.
    ///
    /// The cell size only affects speed. It is held within 10⁻⁶ to 10⁹, and if it is zero,
    /// negative or NaN, 32 is used.
    pub fn new(cell_size: f32) -> Self {
        let cell_size = if cell_size > 0.0 { cell_size.clamp(1e-6, 1e9) } else { 32.0 };
        Self {
            entries: Entries::new(cell_size),
            classes: Vec::new(),
            activity: Activity::default(),
            workspaces: Scratch::default(),
        }
    }

    /// The width of a cell.
    pub fn cell_size(&self) -> f32 {
        self.entries.cell_size
    }

    /// The number of entries.
    #[inline]
    pub fn len(&self) -> usize {
        self.entries.present.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether `key` has an entry, in O(1).
    #[inline]
    pub fn contains(&self, key: u32) -> bool {
        self.entries.present.contains(key as usize)
    }

    /// Where `key` is, if it has an entry, in O(1).
    #[inline]
    pub fn position(&self, key: u32) -> Option<Vec2> {
        self.contains(key).then(|| self.entries.positions[key as usize])
    }

    /// Adds an entry on layer 0, replacing any that has this key, in O(1).
    ///
    /// # Panics
    /// If `key` is 2²⁸ or more.
    #[track_caller]
    pub fn insert(&mut self, key: u32, position: impl Into<[f32; 2]>, hitbox: Hitbox) {
        assert!(key < MAX_KEYS, "grid keys must be below {MAX_KEYS}, and this one is {key}");
        self.remove(key);
        self.add(
            key as usize,
            Entry { position: point(position), hitbox, footprint: None, layers: Layers::default() },
        );
    }

    /// Removes an entry, in O(1), and says whether it was there.
    pub fn remove(&mut self, key: u32) -> bool {
        self.contains(key).then(|| self.delete(key as usize)).is_some()
    }

    /// Moves an entry, in O(1), and says whether it was there.
    #[inline]
    pub fn move_to(&mut self, key: u32, position: impl Into<[f32; 2]>) -> bool {
        self.contains(key).then(|| self.relocate(key as usize, point(position))).is_some()
    }

    /// Gives every entry the position that `place` returns for its key and present position, in O(entries).
    /// It visits the keys in ascending order.
    pub fn move_all(&mut self, mut place: impl FnMut(u32, Vec2) -> Vec2) {
        self.classes.iter_mut().for_each(Class::all_moved);
        let positions = self.entries.positions.as_mut_slice();
        for word in self.entries.present.words() {
            word.for_each(|key| positions[key] = place(key as u32, positions[key]));
        }
    }

    /// Puts an entry on these layers, in O(1), and says whether it was there.
    pub fn set_layers(&mut self, key: u32, layers: Layers) -> bool {
        self.contains(key).then(|| self.entries.set_layers(key as usize, layers)).is_some()
    }

    /// Bins now, on all threads, what the next query would otherwise bin on one. It is never needed
    /// for a right answer.
    pub fn rebin(&mut self) {
        self.prepare(lazy_cells::SCANS_PER_BINNING + 1);
    }

    /// Removes every entry, in O(entries), keeping the memory.
    pub fn clear(&mut self) {
        self.entries.clear();
        for class in &mut self.classes {
            class.discard();
            class.members.clear();
        }
    }

    /// Gives back the memory past the greatest key, and that of the cells until the next query. It costs
    /// O(entries).
    pub fn shrink_to_fit(&mut self) {
        self.entries.shrink_to_fit();
        self.classes.iter_mut().for_each(Class::shrink_to_fit);
        self.workspaces = Scratch::default();
    }

    /// Checks every invariant, in O(entries): for tests, and for reporting a fault in sward.
    ///
    /// # Panics
    /// With the first that is broken.
    pub fn validate(&self) {
        self.entries.validate();
        self.classes.iter().for_each(|class| class.validate(&self.entries));
        for key in self.entries.present.iter() {
            let (class, reach) = self.entries.class_of(key);
            assert!(self.classes[class].members.contains(key), "key {key} is in its size class");
            assert!(reach <= self.classes[class].reach, "key {key} is within its class's reach");
        }
        let members: usize = self.classes.iter().map(|class| class.members.len()).sum();
        assert_eq!(members, self.len(), "the size classes hold nothing else");
    }
}

/// For a field, which knows which keys are present.
impl Grid {
    #[inline(always)]
    pub(crate) fn positions(&self) -> &[Vec2] {
        &self.entries.positions
    }

    /// The same, for a column that is to grow as they do.
    #[inline(always)]
    pub(crate) fn position_column(&self) -> &Vec<Vec2> {
        &self.entries.positions
    }

    #[inline(always)]
    pub(crate) fn hitbox(&self, key: usize) -> Hitbox {
        self.entries.hitboxes.get(key)
    }

    #[inline(always)]
    pub(crate) fn entry(&self, key: usize) -> Entry {
        Entry {
            position: self.positions()[key],
            hitbox: self.hitbox(key),
            footprint: self.footprint(key),
            layers: self.layers(key),
        }
    }

    #[cfg(feature = "serde")]
    #[inline(always)]
    pub(crate) fn footprint(&self, key: usize) -> Option<Hitbox> {
        self.entries.footprint(key)
    }

    #[inline(always)]
    pub(crate) fn outer_radii(&self, word: Word, outline: Outline, radii: &mut [f32; WORD]) {
        self.entries.solids(outline).outer_radii(word, radii);
    }

    /// The layers that any entry is on, and perhaps more.
    pub(crate) fn layers_in_use(&self) -> Layers {
        if self.entries.has_one_layer() {
            return Layers::default();
        }
        let used = (0..32)
            .map(Layers::only)
            .filter(|&layer| self.entries.on(layer).any(|keys| keys.len() > 0));
        used.fold(Layers::NONE, |all, layer| all | layer)
    }

    #[inline(always)]
    pub(crate) fn outline(&self, key: usize, outline: Outline) -> Hitbox {
        self.entries.solids(outline).get(key)
    }

    #[inline(always)]
    pub(crate) fn solid(&self, key: usize) -> RoundedBox {
        self.hitbox(key).at(self.positions()[key])
    }

    #[inline(always)]
    pub(crate) fn layers(&self, key: usize) -> Layers {
        self.entries.layers(key)
    }

    /// The classes that have members.
    #[inline(always)]
    fn filled(&self) -> impl Iterator<Item = &Class> {
        self.classes.iter().filter(|class| class.members.len() > 0)
    }

    /// The furthest that any entry reaches from its position.
    fn reach(&self) -> f32 {
        self.filled().fold(0.0, |reach, class| reach.max(class.reach))
    }

    /// How many entries a query that would cost `scans` would have to scan.
    fn unbinned(&self, scans: usize) -> usize {
        self.filled().map(|class| class.unbinned(scans)).sum()
    }

    fn note_scans(&self, scans: usize) {
        self.filled().for_each(|class| class.note_scans(scans));
    }
}

impl Clone for Grid {
    fn clone(&self) -> Self {
        Self {
            entries: self.entries.clone(),
            classes: self.classes.clone(),
            activity: self.activity.clone(),
            workspaces: Scratch::default(),
        }
    }

    fn clone_from(&mut self, source: &Self) {
        for (own, theirs) in self.classes.iter().zip(&source.classes) {
            theirs.bin_for_rollback(&source.entries, own);
        }
        self.entries.clone_from(&source.entries);
        // A class that the source lacks is emptied and not dropped, so that it keeps its buffers.
        for (index, class) in source.classes.iter().enumerate() {
            match self.classes.get_mut(index) {
                Some(own) => own.clone_from(class),
                None => self.classes.push(class.clone()),
            }
        }
        for (index, class) in self.classes.iter_mut().enumerate().skip(source.classes.len()) {
            class.clone_from(&Class::new(source.entries.cell_size_of(index)));
        }
        self.activity = source.activity.clone();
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
