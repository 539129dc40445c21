//! Rows packed in groups of like size, so that a few large ones do not make everyone's cells large.

use super::hitboxes::Solids;
use super::packed::Packed;
use crate::collections::{Bits, LazyColumn, WORD, Word};

use crate::kernel::{filter, vectorised};
use glam::Vec2;

/// Bins of radii, two to each doubling, taken from the top bits of the float.
const BINS: usize = 512;
/// Each group is tested against every other, so there are few of each kind.
const MOST_GROUPS: usize = 6;

#[derive(Debug, Default)]
pub(super) struct Group {
    pub packed: Packed,
    /// In cell order: the radius of a circle about each position that holds its hitbox.
    pub radii: Vec<f32>,
    /// The least and the greatest of those.
    pub least: f32,
    pub reach: f32,
    /// Whether those circles are the hitboxes themselves.
    pub is_discs: bool,
    members: Bits,
}

#[derive(Debug, Default)]
pub(super) struct SizeGroups {
    /// The first `used` count. The rest keep their buffers.
    groups: Vec<Group>,
    used: usize,
    /// The outer radius of each row, unless all have the same.
    radii: LazyColumn<f32>,
}

impl SizeGroups {
    pub fn groups(&self) -> &[Group] {
        &self.groups[..self.used]
    }

    /// Sorts `rows` into groups by their shapes. [`pack`](Self::pack) follows.
    pub fn classify(&mut self, rows: &Bits, solids: Solids) {
        self.used = 0;
        if let Some(radius) = common_radius(rows, solids) {
            let group = self.add_group(true);
            group.members.insert_all(rows);
            group.least = radius;
            group.reach = radius;
            return;
        }
        let bin_of = |radius: f32, is_odd: bool| {
            (radius.to_bits() >> 22) as usize % BINS + usize::from(is_odd) * BINS
        };
        let mut bins = [(f32::INFINITY, 0.0); 2 * BINS];
        let mut radii = [0.0; WORD];
        for word in rows.words() {
            let odd = solids.outer_radii(word, &mut radii);
            self.radii.first_rows_mut(word.base + WORD, solids.capacity)[word.base..][..WORD]
                .copy_from_slice(&radii);
            for index in (Word { base: 0, ..word }) {
                let radius = radii[index];
                let (least, most) = &mut bins[bin_of(radius, odd >> index & 1 != 0)];
                // Seldom true, which is quicker than a store that the next row would wait for.
                if radius < *least || radius > *most {
                    (*least, *most) = (least.min(radius), radius.max(*most));
                }
            }
        }
        let mut group_of_bin = [0_u8; 2 * BINS];
        for (kind, bins) in bins.chunks(BINS).enumerate() {
            let first = self.used;
            for (bin, &(least, most)) in bins.iter().enumerate().filter(|(_, bin)| bin.0 <= bin.1) {
                let own = &self.groups[first..self.used];
                if own.last().is_none_or(|last| most > 1.6 * last.least && own.len() < MOST_GROUPS)
                {
                    self.add_group(kind == 0).least = least;
                }
                self.groups[self.used - 1].reach = most;
                group_of_bin[kind * BINS + bin] = self.used as u8 - 1;
            }
        }
        for word in rows.words() {
            let mut masks = [0_u64; 2 * MOST_GROUPS];
            let odd = solids.outer_radii(word, &mut radii);
            Word { base: 0, ..word }.for_each(|index| {
                masks[usize::from(group_of_bin[bin_of(radii[index], odd >> index & 1 != 0)])] |=
                    1 << index
            });
            for (group, mask) in self.groups[..self.used].iter_mut().zip(masks) {
                group.members.insert_word(Word { mask, ..word });
            }
        }
    }

    fn add_group(&mut self, is_discs: bool) -> &mut Group {
        if self.used == self.groups.len() {
            self.groups.push(Group::default());
        }
        self.used += 1;
        let group = &mut self.groups[self.used - 1];
        group.members.clear();
        group.is_discs = is_discs;
        group
    }

    /// `cell_size` is given the reach of a group.
    pub fn pack(&mut self, positions: &[Vec2], cell_size: impl Fn(f32) -> f32, threaded: bool) {
        for group in &mut self.groups[..self.used] {
            group.packed.fill(cell_size(group.reach), positions, &group.members, threaded);
            if group.least == group.reach {
                group.radii.clear();
                group.radii.resize(group.packed.sorted.keys.len(), group.reach);
            } else {
                group.packed.gather(&mut group.radii, |row| self.radii.get(row));
            }
        }
    }
}

/// The radius that all of `rows` have, if they are all one centred circle.
fn common_radius(rows: &Bits, solids: Solids) -> Option<f32> {
    let radius = solids.get(rows.iter().next()?).radius;
    let mut radii = [0.0; WORD];
    vectorised!(simd => {
        for word in rows.words() {
            let odd = solids.outer_radii(word, &mut radii);
            if odd | word.mask & filter::gather_bits(simd, |index| radii[index] != radius) != 0 {
                return None;
            }
        }
        Some(radius)
    })
}
