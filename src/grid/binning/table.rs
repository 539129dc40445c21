//! Entries in cell order, and the counting sort that puts them so.
//!
//! The count of a strip's cell `i` is kept in slot `i + 1`, which then does three jobs in turn:
//!
//! ```text
//! slot           0   1   2   3
//! counted        .   2   0   3     cells 0, 1 and 2 have 2, 0 and 3 entries
//! laid out      10  10  12  12     where the next entry of the cell before goes
//! filled        10  12  12  15     which is the start of each cell, and the end of the last
//! ```
//!
//! Each thread takes a band of strips and picks its own entries out of all of them, so the result is the
//! same for any number of threads and no buffer is needed in between. Keys ascend within a cell.

use super::layout::{END_SLOTS, Layout};
use crate::collections::{Bits, WORD, Word};
use crate::kernel::sort::counts_to_starts;
use crate::kernel::{filter, prefetch, vectorised};
use crate::parallel;
use crate::reuse::clone_reusing;
use crate::work::Counter;
use glam::Vec2;
use smallvec::SmallVec;
use std::ops::Range;

/// Readable entries past the last, so that a vector load never leaves the arrays.
pub(crate) const PADDING: usize = 32;

/// Entries in cell order, as parallel arrays. The [`Layout`] says which offset belongs to which cell.
///
/// ```text
/// offsets   0     2  2        5     7      a strip of three cells, its end, and the end of its spare room
/// keys    [ a  b  |  c  d  e  .  . ]       `xs` and `ys` are alike
/// ```
#[derive(Debug, Default)]
pub(crate) struct CellTable {
    pub layout: Layout,
    pub offsets: Vec<u32>,
    pub xs: Vec<f32>,
    pub ys: Vec<f32>,
    pub keys: Vec<u32>,
}

clone_reusing!(for CellTable { layout, offsets, xs, ys, keys });

/// One thread's strips, and its part of the arrays.
struct Band<'a> {
    first_slot: usize,
    offsets: &'a mut [u32],
    first_entry: usize,
    xs: &'a mut [f32],
    ys: &'a mut [f32],
    keys: &'a mut [u32],
}

impl CellTable {
    /// Calls `visit` with spans of the arrays that hold each entry of a [`Layout::cell_box`] once.
    #[inline(always)]
    pub fn for_each_span(&self, cell_box: [u32; 4], mut visit: impl FnMut(Range<usize>)) {
        let offsets = self.offsets.as_slice();
        self.layout.for_each_run(
            cell_box,
            #[inline(always)]
            |slot, cells| visit(offsets[slot] as usize..offsets[slot + cells] as usize),
        );
    }

    /// Replaces the contents with `members`, whose positions are finite. `placed` is called with each word of keys,
    /// and the index that each was given.
    pub fn fill(
        &mut self,
        layout: Layout,
        positions: &[Vec2],
        members: &Bits,
        threads: usize,
        placed: impl Fn(Word, &[u32; WORD]) + Sync,
    ) {
        Counter::RowsBinned.add(members.len());
        self.layout = layout;
        let input = Input { layout, positions, members };
        let band_slots =
            (layout.slots() / layout.strip_slots()).div_ceil(threads) * layout.strip_slots();
        let mut offsets = std::mem::take(&mut self.offsets);
        offsets.resize(layout.slots(), 0);

        // 1. Count the entries of each cell.
        let mut counts: SmallVec<[_; 16]> = offsets.chunks_mut(band_slots).enumerate().collect();
        parallel::for_each(&mut counts, &|(band, counts)| input.count(*band * band_slots, counts));
        drop(counts);

        // 2. Turn the counts into offsets. An editable table leaves a little room after each strip.
        let mut length = 0;
        for strip in offsets.chunks_exact_mut(layout.strip_slots()) {
            let cells = strip.len() - END_SLOTS;
            strip[0] = length;
            let end = counts_to_starts(&mut strip[1..=cells], length);
            length = end + if layout.is_editable() { 2 + (end - length) / 32 } else { 0 };
            strip[cells + 1] = length;
        }
        self.resize(length as usize + PADDING);

        // 3. Give each thread its own part of the arrays, and let it put its entries there.
        let mut xs = &mut self.xs[..];
        let mut ys = &mut self.ys[..];
        let mut keys = &mut self.keys[..];
        let mut bands = SmallVec::<[Band; 16]>::new();
        let mut rest = offsets.as_mut_slice();
        while let Some(offsets) =
            rest.split_off_mut(..band_slots.min(rest.len())).filter(|band| !band.is_empty())
        {
            let first_entry = offsets[0] as usize;
            let own = ..*rest.first().unwrap_or(&length) as usize - first_entry;
            let parts = (xs.split_off_mut(own), ys.split_off_mut(own), keys.split_off_mut(own));
            let (Some(xs), Some(ys), Some(keys)) = parts else {
                unreachable!("the bands fit the arrays")
            };
            bands.push(Band {
                first_slot: bands.len() * band_slots,
                offsets,
                first_entry,
                xs,
                ys,
                keys,
            });
        }
        parallel::for_each(&mut bands, &|band| band.fill(input, &placed));
        drop(bands);
        self.offsets = offsets;
    }

    /// Grows by a sixteenth at a time: doubling would waste 12 bytes an entry.
    pub fn resize(&mut self, length: usize) {
        fn resize<T: Copy + Default>(values: &mut Vec<T>, length: usize) {
            if length > values.capacity() {
                values.reserve_exact(length + length / 16 + 256 - values.len());
            }
            values.resize(length, T::default());
        }
        resize(&mut self.xs, length);
        resize(&mut self.ys, length);
        resize(&mut self.keys, length);
    }
}

impl Band<'_> {
    fn fill(&mut self, input: Input, placed: &impl Fn(Word, &[u32; WORD])) {
        let offsets = &mut *self.offsets;
        let keys = &mut *self.keys;
        let first_entry = self.first_entry;
        input.for_each_word(
            self.first_slot,
            offsets,
            #[inline(always)]
            |offsets, base, own, slots| {
                let (keys, first_entry) = (&mut *keys, first_entry);
                // Take all the indices before storing any key, so that the cache misses of the stores overlap.
                own.for_each(
                    #[inline(always)]
                    |index| {
                        let next = &mut offsets[slots[index % WORD] as usize + 1];
                        slots[index % WORD] = std::mem::replace(next, *next + 1);
                        prefetch(keys, (slots[index % WORD] as usize).wrapping_sub(first_entry));
                    },
                );
                own.for_each(
                    #[inline(always)]
                    |index| {
                        keys[slots[index % WORD] as usize - first_entry] = (base + index) as u32
                    },
                );
                placed(Word { base, ..own }, slots);
            },
        );
        // Fetch the positions by key. One scattered write and one scattered read for each entry are quicker than
        // three scattered writes.
        for ((x, y), &key) in self.xs.iter_mut().zip(&mut *self.ys).zip(&*keys) {
            // Spare room holds any old key.
            (*x, *y) = input.positions.get(key as usize).copied().unwrap_or_default().into();
        }
    }
}

/// What is being binned.
#[derive(Clone, Copy)]
struct Input<'a> {
    layout: Layout,
    positions: &'a [Vec2],
    members: &'a Bits,
}

impl Input<'_> {
    /// Counts the members of the band of slots that starts at `first_slot`.
    fn count(self, first_slot: usize, counts: &mut [u32]) {
        counts.fill(0);
        self.for_each_word(
            first_slot,
            counts,
            #[inline(always)]
            |counts, _, own, slots| {
                own.for_each(
                    #[inline(always)]
                    |index| counts[slots[index % WORD] as usize + 1] += 1,
                );
            },
        );
    }

    /// Visits the members of the band whose `offsets` start at `first_slot`, a word at a time and in ascending order.
    /// `visit` is given the offsets, the word's first key, which of its 64 keys are in the band, and the slot of each
    /// within the band.
    #[inline]
    fn for_each_word(
        self,
        first_slot: usize,
        offsets: &mut [u32],
        mut visit: impl FnMut(&mut [u32], usize, Word, &mut [u32; WORD]),
    ) {
        let Self { layout, positions, members } = self;
        let slots = offsets.len();
        let is_whole = slots == layout.slots();
        vectorised!(|simd| {
            let mut found = [0; WORD];
            for word in members.words() {
                let local = Word { base: 0, ..word };
                filter::map_word(word, positions, &mut found, move |at| {
                    layout.slot_of(at).wrapping_sub(first_slot as u32)
                });
                let own = if is_whole {
                    local
                } else {
                    filter::passing(simd, local, &found, |slot| slot < slots as u32)
                };
                visit(offsets, word.base, own, &mut found);
            }
        });
    }
}
