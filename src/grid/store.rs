//! The grid itself: what it is made of, and how it is read and cloned.

use super::entries::{Entries, Entry, Outline};
use super::index::Class;
use super::workspace::Workspace;
use crate::collections::{Pool, WORD, Word};
use crate::geom::{Hitbox, Layers, RoundedBox};
use crate::kernel::Block;
use crate::reuse::Scratch;
use glam::Vec2;
use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// Finds things by where they are. A [`Field`](crate::Field) has one built in;
/// this is for things kept elsewhere, such as in an ECS.
///
/// Results are exact, each hit comes once, and their order depends only on the entries. Any finite coordinate works, though beyond four
/// million cells from the origin, where an `f32` can no longer tell cells apart, entries share the outermost cells and queries slow
/// down. An entry at NaN or infinity is kept but never hit.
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
    pub(super) entries: Entries,
    /// The index of the entries, by size class. It is a cache: no result depends on its state.
    pub(super) classes: Vec<Class>,
    pub(super) activity: Activity,
    pub(super) workspaces: Scratch<Pool<Workspace>>,
}

/// How edits and queries have been taking turns, which tells a burst of edits from a trickle.
#[derive(Debug, Default)]
pub(super) struct Activity {
    /// Whether there has been a query since the last edit.
    pub queried: AtomicBool,
    /// Edits since the last query or tick.
    pub edits: usize,
    /// Whether an owner says when a tick ends. If not, the first edit after a query stands for that.
    pub has_ticks: bool,
}

impl Clone for Activity {
    fn clone(&self) -> Self {
        Self { queried: self.queried.load(Relaxed).into(), ..*self }
    }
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

/// Reads that do not check whether a key is present, for queries and for a field.
impl Grid {
    #[inline(always)]
    pub(crate) fn positions(&self) -> &[Vec2] {
        &self.entries.positions
    }

    /// The positions as a `Vec`, so that a column beside them can match their capacity.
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

    #[inline(always)]
    pub(crate) fn footprint(&self, key: usize) -> Option<Hitbox> {
        self.entries.footprint(key)
    }

    #[inline(always)]
    pub(crate) fn outer_radii(&self, block: Block, outline: Outline, radii: &mut [f32; WORD]) {
        self.entries.solids(outline).outer_radii_of(block, radii);
    }

    /// The radius of a circle about the position of `key` that holds its outline.
    #[inline(always)]
    pub(crate) fn outer_radius(&self, key: usize, outline: Outline) -> f32 {
        self.entries.solids(outline).outer_radius(key)
    }

    /// The lanes of `block` whose footprint is not a centred circle.
    #[inline(always)]
    pub(crate) fn odd_footprints(&self, block: Block) -> Word {
        self.entries.solids(Outline::Footprint).non_discs(block)
    }

    /// The keys of `word` that are on one of `layers`.
    #[inline]
    pub(crate) fn on_layers(&self, word: Word, layers: Layers) -> Word {
        word.and(self.entries.on(layers).fold(0, |mask, keys| mask | keys.mask_at(word.base)))
    }

    /// Whether some layer has every key of `words` on it.
    pub(crate) fn share_a_layer(&self, words: impl Iterator<Item = Word> + Clone) -> bool {
        self.entries.share_a_layer(words)
    }

    /// The layers that any entry is on. An empty grid may give layer 0.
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

    #[inline(always)]
    pub(super) fn note_query(&self) {
        // Reading first keeps the cache line shared between threads that query.
        if !self.activity.queried.load(Relaxed) {
            self.activity.queried.store(true, Relaxed);
        }
    }

    /// The classes that have members.
    #[inline(always)]
    pub(super) fn filled(&self) -> impl Iterator<Item = &Class> {
        self.classes.iter().filter(|class| class.members.len() > 0)
    }

    /// The furthest that any entry reaches from its position.
    pub(super) fn reach(&self) -> f32 {
        self.filled().fold(0.0, |reach, class| reach.max(class.reach))
    }

    /// How many entries a query would have to scan, if it added `scans` to the demand for cells.
    pub(super) fn unbinned(&self, scans: usize) -> usize {
        self.filled().map(|class| class.unbinned(scans)).sum()
    }

    /// Adds to the demand for cells, after a pass that they would have saved.
    pub(super) fn note_scans(&self, scans: usize) {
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
