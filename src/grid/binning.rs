//! Packs entries into cells with a counting sort.
//!
//! Each thread takes a band of strips and picks its own entries out of all of them, so the
//! result is the same for any number of threads and no buffer is needed in between.

use super::cells::{Cells, PADDING};
use super::layout::{Layout, STRIDE, STRIP};
use crate::collections::{Bits, WORD, Word};
use crate::kernel::{filter, vectorised};
use crate::parallel;
use crate::work::Counter;
use glam::Vec2;
use smallvec::SmallVec;

/// The fewest entries worth a thread.
pub(super) const GRAIN: usize = 32_768;

struct Band<'a> {
    first_slot: usize,
    offsets: &'a mut [u32],
    first_entry: usize,
    xs: &'a mut [f32],
    ys: &'a mut [f32],
    keys: &'a mut [u32],
}

impl Cells {
    pub fn bin(&mut self, cell_size: f32, positions: &[Vec2], members: &Bits, threads: usize) {
        Counter::RowsBinned.add(members.len());
        let layout = Layout::fit(cell_size, positions, members);
        let band_slots = layout.strips().div_ceil(threads) * STRIDE;
        let mut offsets = std::mem::take(&mut self.offsets);
        offsets.clear();
        offsets.resize(layout.strips() * STRIDE, 0);

        let mut counts: SmallVec<[_; 16]> = offsets.chunks_mut(band_slots).enumerate().collect();
        parallel::for_each(&mut counts, &|(band, counts)| {
            let slots = counts.len();
            for_each_entry(layout, positions, members, *band * band_slots, slots, |_, slot| {
                counts[slot + 1] += 1
            });
        });
        drop(counts);

        let length = lay_out(&mut offsets);
        self.resize(length + PADDING);
        let mut xs = &mut self.xs[..];
        let mut ys = &mut self.ys[..];
        let mut keys = &mut self.keys[..];
        let mut bands = SmallVec::<[Band; 16]>::new();
        for (band, offsets) in offsets.chunks_mut(band_slots).enumerate() {
            let first_entry = offsets[0] as usize;
            let own = ..offsets[offsets.len() - 1] as usize - first_entry;
            let parts = (xs.split_off_mut(own), ys.split_off_mut(own), keys.split_off_mut(own));
            let (Some(xs), Some(ys), Some(keys)) = parts else {
                unreachable!("the bands fit the arrays")
            };
            bands.push(Band { first_slot: band * band_slots, offsets, first_entry, xs, ys, keys });
        }
        parallel::for_each(&mut bands, &|band| band.fill(layout, positions, members));
        drop(bands);
        self.layout = layout;
        self.offsets = offsets;
        self.rebuild_at_len = 4 * length + 1024;
    }
}

/// Turns the count of cell `i`, held in slot `i + 1`, into its start. Filling the cell then
/// advances that slot to its end, which is the start of cell `i + 1`.
fn lay_out(offsets: &mut [u32]) -> usize {
    let mut next = 0;
    for strip in offsets.as_chunks_mut::<STRIDE>().0 {
        strip[0] = next;
        for count in &mut strip[1..=STRIP] {
            next += std::mem::replace(count, next);
        }
        next += 2 + (next - strip[0]) / 32;
        strip[STRIP + 1] = next;
    }
    next as usize
}

impl Band<'_> {
    fn fill(&mut self, layout: Layout, positions: &[Vec2], members: &Bits) {
        let offsets = &mut *self.offsets;
        let keys = &mut *self.keys;
        let first_entry = self.first_entry;
        for_each_entry(layout, positions, members, self.first_slot, offsets.len(), |key, slot| {
            keys[offsets[slot + 1] as usize - first_entry] = key as u32;
            offsets[slot + 1] += 1;
        });
        // One scattered write and one scattered read an entry beat three scattered writes.
        for ((x, y), &key) in self.xs.iter_mut().zip(&mut *self.ys).zip(&*keys) {
            // The spare room holds any old key.
            (*x, *y) = positions.get(key as usize).copied().unwrap_or_default().into();
        }
    }
}

/// Visits the members that fall in the `slots` slots from `first_slot`, by ascending key, with
/// their slot counted from there.
#[inline]
pub(super) fn for_each_entry(
    layout: Layout,
    positions: &[Vec2],
    members: &Bits,
    first_slot: usize,
    slots: usize,
    mut visit: impl FnMut(usize, usize),
) {
    let slot_of =
        move |position| Layout::slot(layout.cell(position)).wrapping_sub(first_slot as u32);
    vectorised!(simd => {
        for word in members.words() {
            let local = Word { base: 0, ..word };
            let mut found = [0; WORD];
            match positions[word.base..].first_chunk::<WORD>() {
                Some(block) if word.mask.count_ones() > 4 => {
                    for (slot, &position) in found.iter_mut().zip(block) {
                        *slot = slot_of(position);
                    }
                }
                _ => local.for_each(|index| found[index] = slot_of(positions[word.base + index])),
            }
            let own = filter::passing(simd, local, &found, |slot| slot < slots as u32);
            own.for_each(|index| visit(word.base + index, found[index] as usize));
        }
    });
}
