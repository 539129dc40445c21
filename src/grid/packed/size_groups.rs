//! Rows packed in groups of like size, so that a few large ones do not make everyone's cells large.

use super::rows::Packed;
use crate::collections::{Bits, WORD};
use crate::grid::entries::Solids;
use crate::grid::plan::{GROUP_SPREAD, MOST_GROUPS};
use crate::kernel::{filter, vectorised};
use fearless_simd::Simd;
use glam::Vec2;

#[derive(Debug, Default)]
pub(crate) struct Group {
    pub packed: Packed,
    /// In cell order, each row's *outer radius*: that of a circle about its position that holds its shape.
    pub radii: Vec<f32>,
    /// The least and the greatest of those.
    pub least: f32,
    pub reach: f32,
    /// Whether those circles are the shapes themselves.
    pub is_discs: bool,
    members: Bits,
}

/// The groups of one job: first the discs and then the other shapes, each from small to large.
///
/// ```text
/// radii    0 0 0 | 3 3 4 7 | 40 | 5 6
///          discs             ...  other shapes
/// ```
#[derive(Debug, Default)]
pub(crate) struct SizeGroups {
    /// The first `used` count. The rest keep their buffers.
    groups: Vec<Group>,
    used: usize,
    /// The discs and the other shapes that are in no group yet.
    ungrouped: [Bits; 2],
}

impl SizeGroups {
    pub fn groups(&self) -> &[Group] {
        &self.groups[..self.used]
    }

    /// The reach of the smallest group that is not of points, or zero.
    pub fn least_reach(&self) -> f32 {
        let reaches = self.groups().iter().map(|group| group.reach);
        reaches.filter(|&reach| reach > 0.0).reduce(f32::min).unwrap_or(0.0)
    }

    /// Sorts `rows` into groups by their shapes. [`pack`](Self::pack) follows.
    pub fn classify(&mut self, rows: &Bits, solids: Solids) {
        let [discs, others] = &mut self.ungrouped;
        discs.insert_all(rows);
        solids.for_each_non_disc(rows, |row| {
            discs.remove(row);
            others.insert(row);
        });

        // Each group takes the smallest rows that are left, and the last one takes all.
        self.used = 0;
        for (rest, is_discs) in [(discs, true), (others, false)] {
            let last = self.used + MOST_GROUPS;
            while rest.len() > 0 {
                self.used += 1;
                self.groups.resize_with(self.groups.len().max(self.used), Group::default);
                let group = &mut self.groups[self.used - 1];
                group.is_discs = is_discs;
                let spread = (self.used < last).then_some(GROUP_SPREAD);
                vectorised!(|simd| group.take_smallest(simd, rest, solids, spread));
            }
        }
    }

    /// Packs each group, in cells of the size that `cell_size` gives for its reach.
    pub fn pack(
        &mut self,
        positions: &[Vec2],
        solids: Solids,
        cell_size: impl Fn(f32) -> f32,
        threaded: bool,
    ) {
        let all: usize = self.groups().iter().map(|group| group.members.len()).sum();
        for Group { packed, radii, least, reach, members, .. } in &mut self.groups[..self.used] {
            packed.fill(cell_size(*reach), positions, members, all - members.len(), threaded);
            if least == reach {
                radii.clear();
                radii.resize(packed.table.keys.len(), *reach);
            } else {
                packed.gather(radii, |row| solids.outer_radius(row));
            }
        }
    }
}

impl Group {
    /// Moves here those of `rest` whose radius is within `spread` times the least, or with no limit, all of them.
    #[inline(always)]
    fn take_smallest<S: Simd>(
        &mut self,
        simd: S,
        rest: &mut Bits,
        solids: Solids,
        spread: Option<f32>,
    ) {
        (self.least, self.reach) = radius_range(rest, solids);
        self.members.clear();
        let Some(limit) =
            spread.map(|spread| spread * self.least).filter(|&limit| limit < self.reach)
        else {
            self.members.insert_all(rest);
            return rest.clear();
        };
        let mut radii = [0.0; WORD];
        for word in rest.words() {
            solids.outer_radii(word, &mut radii);
            self.members
                .insert_word(word.and(filter::gather_bits(simd, |lane| radii[lane] <= limit)));
        }
        self.members.words().for_each(|word| rest.remove_word(word));
        self.reach = radius_range(&self.members, solids).1;
    }
}

/// The least and the greatest outer radius among `rows`.
#[inline(always)]
fn radius_range(rows: &Bits, solids: Solids) -> (f32, f32) {
    // The bits of floats that are not negative have the same order as the floats, and their minimum vectorises.
    let (mut least, mut most, mut radii) = (u32::MAX, 0, [0.0; WORD]);
    for word in rows.words() {
        solids.outer_radii(word, &mut radii);
        // The other lanes take the radius of the first row, so that there is no loop over a varying number of bits.
        let first = radii[word.mask.trailing_zeros() as usize % WORD].to_bits();
        for (half, radii) in radii.as_chunks::<32>().0.iter().enumerate() {
            let mask = (word.mask >> (32 * half)) as u32;
            for (lane, radius) in (0..32_u32).zip(radii) {
                let bits = if mask & 1 << lane != 0 { radius.to_bits() } else { first };
                (least, most) = (least.min(bits), most.max(bits));
            }
        }
    }
    (f32::from_bits(least), f32::from_bits(most))
}
