//! Puts entries in cell order with a counting sort.
//!
//! Cells come in *lines*, and a line of `n` cells has `n + 1` offsets or more, so that lines do not
//! share any. The count of cell `i` is kept one slot late, and that slot then does three jobs in turn:
//!
//! ```text
//! slot           0   1   2   3
//! counted        .   2   0   3     cells 0, 1 and 2 have 2, 0 and 3 entries
//! laid out      10  10  12  12     where the next entry of the cell before goes
//! filled        10  12  12  15     which is the start of each cell, and the end of the last
//! ```
//!
//! Each thread takes a band of lines and picks its own entries out of all of them, so the result is the
//! same for any number of threads and no buffer is needed in between. Keys ascend within a cell.

use crate::collections::{Bits, WORD, Word};
use crate::kernel::{filter, prefetch, vectorised};
use crate::parallel;
use crate::reuse::clone_reusing;
use crate::work::Counter;
use glam::Vec2;
use smallvec::SmallVec;

/// The fewest entries worth a thread.
pub(super) const GRAIN: usize = 32_768;
/// With more entries than this, random access leaves the second-level cache, and is asked for ahead.
const UNCACHED: usize = 150_000;
/// Readable entries past the last, so that a vector load never leaves the arrays.
pub(super) const PADDING: usize = 32;

/// Entries in cell order, as parallel arrays.
#[derive(Debug, Default)]
pub(super) struct Sorted {
    pub offsets: Vec<u32>,
    pub xs: Vec<f32>,
    pub ys: Vec<f32>,
    pub keys: Vec<u32>,
}

clone_reusing!(for Sorted { offsets, xs, ys, keys });

/// How positions map to offsets.
pub(super) trait Lines: Copy + Sync {
    fn lines(self) -> usize;
    /// Offsets per line.
    fn stride(self) -> usize;
    fn slot_of(self, position: Vec2) -> u32;
    /// Turns the counts of a line into starts from `start` on, and gives the start of the next.
    fn lay_out(self, line: &mut [u32], start: u32) -> u32;
}

/// One thread's lines, and its part of the arrays.
struct Band<'a> {
    first_slot: usize,
    offsets: &'a mut [u32],
    first_entry: usize,
    xs: &'a mut [f32],
    ys: &'a mut [f32],
    keys: &'a mut [u32],
}

impl Sorted {
    /// `placed` is told the keys of a word, and the index of each.
    pub fn sort(
        &mut self,
        lines: impl Lines,
        positions: &[Vec2],
        members: &Bits,
        threads: usize,
        placed: impl Fn(Word, &[u32; WORD]) + Sync,
    ) {
        Counter::RowsBinned.add(members.len());
        let band_slots = lines.lines().div_ceil(threads) * lines.stride();
        let mut offsets = std::mem::take(&mut self.offsets);
        offsets.resize(lines.lines() * lines.stride(), 0);

        let mut counts: SmallVec<[_; 16]> = offsets.chunks_mut(band_slots).enumerate().collect();
        parallel::for_each(&mut counts, &|(band, counts)| {
            let counts = &mut **counts;
            counts.fill(0);
            for_each_word(
                lines,
                positions,
                members,
                *band * band_slots,
                counts,
                #[inline(always)]
                |counts, _, own, slots| {
                    own.for_each(
                        #[inline(always)]
                        |index| counts[slots[index % WORD] as usize + 1] += 1,
                    );
                },
            );
        });
        drop(counts);

        let length = offsets
            .chunks_exact_mut(lines.stride())
            .fold(0, |start, line| lines.lay_out(line, start));
        self.resize(length as usize + PADDING);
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
        parallel::for_each(&mut bands, &|band| band.fill(lines, positions, members, &placed));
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
    fn fill(
        &mut self,
        lines: impl Lines,
        positions: &[Vec2],
        members: &Bits,
        placed: &impl Fn(Word, &[u32; WORD]),
    ) {
        let offsets = &mut *self.offsets;
        let keys = &mut *self.keys;
        let first_entry = self.first_entry;
        for_each_word(
            lines,
            positions,
            members,
            self.first_slot,
            offsets,
            #[inline(always)]
            |offsets, base, own, slots| {
                let (keys, first_entry) = (&mut *keys, first_entry);
                // All the places first, so that the stores do not each wait for the last to reach the cache.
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
        // One scattered write and one scattered read an entry beat three scattered writes.
        for (index, ((x, y), &key)) in self.xs.iter_mut().zip(&mut *self.ys).zip(&*keys).enumerate()
        {
            if members.len() > UNCACHED {
                prefetch(positions, keys.get(index + 32).map_or(0, |&key| key as usize));
            }
            // Spare room holds any old key.
            (*x, *y) = positions.get(key as usize).copied().unwrap_or_default().into();
        }
    }
}

/// Visits the members that fall in the slots of `offsets`, which start at `first_slot`, a word at a time and ascending. `visit` is
/// given the word's base, which of its 64 places those are, and the slot of each, counted from `first_slot`.
#[inline]
fn for_each_word(
    lines: impl Lines,
    positions: &[Vec2],
    members: &Bits,
    first_slot: usize,
    offsets: &mut [u32],
    mut visit: impl FnMut(&mut [u32], usize, Word, &mut [u32; WORD]),
) {
    let slots = offsets.len();
    let is_whole = slots == lines.lines() * lines.stride();
    vectorised!(|simd| {
        let mut found = [0; WORD];
        for word in members.words() {
            let local = Word { base: 0, ..word };
            filter::map_word(word, positions, &mut found, move |at| {
                lines.slot_of(at).wrapping_sub(first_slot as u32)
            });
            let own = if is_whole {
                local
            } else {
                filter::passing(simd, local, &found, |slot| slot < slots as u32)
            };
            if members.len() > UNCACHED {
                own.for_each(
                    #[inline(always)]
                    |index| prefetch(offsets, found[index % WORD] as usize),
                );
            }
            visit(offsets, word.base, own, &mut found);
        }
    });
}
