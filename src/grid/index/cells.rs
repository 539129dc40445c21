//! A cell table that is edited in place.
//!
//! To insert in a cell, each later cell of the strip passes its first entry to its far end, which moves
//! the hole down one cell at a time. Removing does the reverse. A strip that is full, or mostly empty,
//! moves to a block of a better size, and its old block is kept for another.
//!
//! ```text
//! before   [ a b | c d e | f g | . . ]
//! after    [ a b X | d e c | g f | . ]      X is inserted in the first cell
//! ```

use crate::collections::{Bits, WORD};
use crate::grid::binning::{CellTable, END_SLOTS, Extent, Layout, PADDING, STRIP, usual_bounds};
use crate::grid::plan;
use crate::reuse::clone_reusing;
use crate::work::{Counter, span};
use glam::Vec2;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// The slots of one strip.
const STRIDE: usize = STRIP + END_SLOTS;

#[derive(Debug, Default)]
pub(crate) struct Cells {
    pub table: CellTable,
    pub extent: Extent,
    /// The keys that have an entry. One at NaN or infinity has none, since it is never hit.
    pub binned: Bits,
    /// The index of each of those keys in the table, so that finding it does not depend on how crowded its cell is.
    /// Empty in cells that are never edited.
    places: Places,
    free_blocks: FreeBlocks,
    /// How many entries the layout was chosen for.
    planned: usize,
}

clone_reusing!(for Cells { table, extent, binned, places, free_blocks, planned });

/// The start and size of blocks that no strip uses, by the logarithm of their size. It has no lists until a strip first moves.
#[derive(Debug, Default)]
struct FreeBlocks(Vec<Vec<(u32, u32)>>);

impl Clone for FreeBlocks {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    /// Keeps its lists when the source has none, so that a rollback frees nothing.
    fn clone_from(&mut self, source: &Self) {
        if source.0.is_empty() {
            self.0.iter_mut().for_each(Vec::clear);
        } else {
            self.0.clone_from(&source.0);
        }
    }
}

/// An index for each key. They are atomic only so that the threads that bin can each write their own keys.
#[derive(Debug, Default)]
struct Places(Vec<AtomicU32>);

impl Clone for Places {
    fn clone(&self) -> Self {
        Self(self.0.iter().map(|place| place.load(Relaxed).into()).collect())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clear();
        self.0.extend(source.0.iter().map(|place| AtomicU32::new(place.load(Relaxed))));
    }
}

/// What to bin.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub cell_size: f32,
    pub positions: &'a Vec<Vec2>,
    pub members: &'a Bits,
    /// Whether the cells will be edited, and so need to know where each key is.
    pub is_editable: bool,
}

impl Cells {
    /// Replaces the contents.
    pub fn bin(&mut self, source: Source, threads: usize) {
        span!("bin");
        let Source { cell_size, positions, members, is_editable } = source;
        let usual = usual_bounds(positions, members);
        // An entry is an outlier if it is over the usual box's own size, and 32 cells more, outside that box.
        let limit = usual.expand(usual.size().max_element() + 32.0 * cell_size);
        self.extent.survey(limit, positions, members, &mut self.binned);
        let layout = Layout::editable(cell_size, usual, self.binned.len());
        self.free_blocks.0.iter_mut().for_each(Vec::clear);
        self.planned = self.binned.len();
        if is_editable && self.places.0.len() < positions.len() {
            self.places.0 = bytemuck::zeroed_vec(positions.capacity());
        }
        let places = if is_editable { self.places.0.as_slice() } else { &[] };
        self.table.fill(layout, positions, &self.binned, threads, |keys, indices| {
            if !places.is_empty() {
                keys.for_each(|key| places[key].store(indices[key % WORD], Relaxed));
            }
        });
    }

    /// Takes `by` from every position. If it gives false, the cells are spoilt and have to be built again.
    pub fn shift(&mut self, by: Vec2) -> bool {
        let CellTable { layout, xs, ys, .. } = &mut self.table;
        self.extent.shift(by);
        layout.shift(0, by.x, xs) && layout.shift(1, by.y, ys)
    }

    pub fn is_outgrown(&self) -> bool {
        plan::has_outgrown(self.planned, self.binned.len())
    }

    /// Gives `key` an entry at `position`, or none.
    pub fn update(&mut self, key: usize, position: Option<Vec2>) {
        Counter::RowsBinned.add(1);
        let position = position.filter(|position| position.is_finite());
        if self.binned.contains(key) {
            self.extent.outliers.remove(key);
            let index = *self.places.0[key].get_mut() as usize;
            let slot = self.slot_of(Vec2::new(self.table.xs[index], self.table.ys[index]));
            if let Some(position) = position.filter(|&position| self.slot_of(position) == slot) {
                return self.write(index, key, position);
            }
            self.binned.remove(key);
            self.close_hole(index, slot);
        }
        if let Some(position) = position {
            self.binned.insert(key);
            if key >= self.places.0.len() {
                self.places.0.resize_with(key + 1, AtomicU32::default);
            }
            let index = self.open_hole(self.slot_of(position));
            self.write(index, key, position);
        }
    }

    fn write(&mut self, index: usize, key: usize, position: Vec2) {
        (self.table.xs[index], self.table.ys[index]) = position.into();
        self.table.keys[index] = key as u32;
        *self.places.0[key].get_mut() = index as u32;
        self.extent.add(key, position);
    }

    fn slot_of(&self, position: Vec2) -> usize {
        self.table.layout.slot_of(position) as usize
    }

    /// Makes room for an entry at the end of a cell, and gives its index.
    fn open_hole(&mut self, slot: usize) -> usize {
        let end = slot / STRIDE * STRIDE + STRIP;
        if self.table.offsets[end] == self.table.offsets[end + 1] {
            self.move_strip(end - STRIP);
        }
        let mut hole = self.table.offsets[end] as usize;
        for later in (slot + 1..end).rev() {
            self.table.offsets[later + 1] += 1;
            hole = self.fill(hole, self.table.offsets[later] as usize);
        }
        self.table.offsets[slot + 1] += 1;
        hole
    }

    /// Removes the entry at `hole` from the cell at `slot`.
    fn close_hole(&mut self, mut hole: usize, slot: usize) {
        let end = slot / STRIDE * STRIDE + STRIP;
        for boundary in slot + 1..=end {
            self.table.offsets[boundary] -= 1;
            hole = self.fill(hole, self.table.offsets[boundary] as usize);
        }
        let [start, used, room] = [end - STRIP, end, end + 1].map(|slot| self.table.offsets[slot]);
        // A strip that is mostly empty moves to a smaller block. Otherwise a crowd that wanders about would leave a
        // large block in every strip that it had crossed.
        if room - start > 8 * (used - start) + 64 {
            self.move_strip(end - STRIP);
        }
    }

    /// Moves the entry at `from` into `hole`, and gives the new hole.
    #[inline(always)]
    fn fill(&mut self, hole: usize, from: usize) -> usize {
        if hole != from {
            let CellTable { xs, ys, keys, .. } = &mut self.table;
            (xs[hole], ys[hole]) = (xs[from], ys[from]);
            keys[hole] = keys[from];
            *self.places.0[keys[hole] as usize].get_mut() = hole as u32;
        }
        from
    }

    /// Moves a strip to a block that fits it with some room to spare: a free one, or a new one at the end of the arrays.
    #[cold]
    fn move_strip(&mut self, first_slot: usize) {
        let [old, used, room] =
            [0, STRIP, STRIP + 1].map(|slot| self.table.offsets[first_slot + slot]);
        Counter::RowsBinned.add((used - old) as usize);
        let size = (used - old + (used - old) / 8 + 4).next_power_of_two();
        self.free_blocks.0.resize_with(u32::BITS as usize, Vec::new);

        let (new, size) = self.free_blocks.0[size.ilog2() as usize].pop().unwrap_or_else(|| {
            let end = self.table.keys.len();
            self.table.resize(end + size as usize);
            ((end - PADDING) as u32, size)
        });
        self.free_blocks.0[(room - old).ilog2() as usize].push((old, room - old));
        for index in 0..used - old {
            self.fill((new + index) as usize, (old + index) as usize);
        }
        let offsets = &mut self.table.offsets[first_slot..][..STRIDE];
        offsets.iter_mut().for_each(|offset| *offset = *offset - old + new);
        offsets[STRIP + 1] = new + size;
    }

    /// `position_of` gives where a key should be, unless its entry may be out of date.
    pub fn validate(&self, position_of: impl Fn(usize) -> Option<Vec2>) {
        let CellTable { offsets, xs, ys, keys, .. } = &self.table;
        let mut blocks = self.free_blocks.0.concat();
        let mut seen = Bits::default();
        for (strip, offsets) in offsets.as_chunks::<STRIDE>().0.iter().enumerate() {
            assert!(offsets.is_sorted(), "the cells of strip {strip} follow each other");
            blocks.push((offsets[0], offsets[STRIP + 1] - offsets[0]));
            for (slot, span) in (strip * STRIDE..).zip(offsets[..=STRIP].windows(2)) {
                for index in span[0] as usize..span[1] as usize {
                    let key = keys[index] as usize;
                    let position = Vec2::new(xs[index], ys[index]);
                    assert!(!seen.contains(key), "key {key} is binned once");
                    seen.insert(key);
                    assert_eq!(
                        self.table.layout.slot_of(position) as usize,
                        slot,
                        "key {key} is in its cell"
                    );
                    assert_eq!(
                        position_of(key).unwrap_or(position),
                        position,
                        "key {key} is up to date"
                    );
                    assert!(
                        self.places
                            .0
                            .get(key)
                            .is_none_or(|place| place.load(Relaxed) as usize == index),
                        "key {key} knows its index"
                    );
                    assert!(
                        self.extent.bounds.contains(position) || self.extent.outliers.contains(key),
                        "key {key} is in the extent"
                    );
                }
            }
        }
        assert!(seen == self.binned, "the cells know their keys");
        blocks.sort_unstable();
        let end =
            blocks.iter().try_fold(0, |end, &(start, size)| (start == end).then_some(start + size));
        assert_eq!(end, Some((keys.len() - PADDING) as u32), "the blocks tile the arrays");
    }
}
