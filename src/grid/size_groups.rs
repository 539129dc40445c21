//! Rows packed in groups of like size, so that a few large ones do not make everyone's cells large.

use super::hitboxes::Solids;
use super::packed::Packed;
use crate::collections::{Bits, LazyColumn, WORD, Word};

use crate::kernel::{filter, vectorised};
use glam::Vec2;
use smallvec::SmallVec;

/// Bins of radii, two to each doubling, taken from the top bits of the float.
const BINS: usize = 512;
/// Each group is tested against every other, so there are few of each kind.
const MOST_GROUPS: usize = 6;
const FEW_SIZES: usize = 8;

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
        // Most fields have a few sizes, and a row of one that has been seen needs no look of its own.
        let mut seen = SmallVec::<[f32; FEW_SIZES]>::new();
        vectorised!(|simd| for word in rows.words() {
            let odd = solids.outer_radii(word, &mut radii);
            self.radii.first_rows_mut(word.base + WORD, solids.capacity)[word.base..][..WORD]
                .copy_from_slice(&radii);
            let mut known = 0;
            for &size in &seen {
                known |= filter::gather_bits(simd, |index| radii[index] == size);
            }
            for index in (Word { base: 0, mask: word.mask & (!known | odd) }) {
                let (radius, is_odd) = (radii[index], odd >> index & 1 != 0);
                let (least, most) = &mut bins[bin_of(radius, is_odd)];
                // Seldom true, which is quicker than a store that the next row would wait for.
                if radius < *least || radius > *most {
                    (*least, *most) = (least.min(radius), radius.max(*most));
                    seen.extend((!is_odd && seen.len() < FEW_SIZES).then_some(radius));
                }
            }
        });
        for (kind, bins) in bins.chunks(BINS).enumerate() {
            let first = self.used;
            for &(least, most) in bins.iter().filter(|bin| bin.0 <= bin.1) {
                let own = &self.groups[first..self.used];
                if own.last().is_none_or(|last| most > 1.6 * last.least && own.len() < MOST_GROUPS)
                {
                    self.add_group(kind == 0).least = least;
                }
                self.groups[self.used - 1].reach = most;
            }
        }
        vectorised!(|simd| for word in rows.words() {
            let odd = solids.outer_radii(word, &mut radii);
            for group in &mut self.groups[..self.used] {
                let (least, most) = (group.least, group.reach);
                let fits = filter::gather_bits(simd, |index| {
                    (radii[index] >= least) & (radii[index] <= most)
                });
                group.members.insert_word(word.and(fits & if group.is_discs { !odd } else { odd }));
            }
        });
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
        let all: usize = self.groups().iter().map(|group| group.members.len()).sum();
        for group in &mut self.groups[..self.used] {
            group.packed.fill(
                cell_size(group.reach),
                positions,
                &group.members,
                all - group.members.len(),
                threaded,
            );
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
    vectorised!(|simd| {
        for word in rows.words() {
            let odd = solids.outer_radii(word, &mut radii);
            if odd | word.mask & filter::gather_bits(simd, |index| radii[index] != radius) != 0 {
                return None;
            }
        }
        Some(radius)
    })
}
