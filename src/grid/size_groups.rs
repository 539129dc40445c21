//! Rows packed in groups of like size, so that a few large ones do not make everyone's cells large.

use super::Hitboxes;
use super::packed::Packed;
use crate::collections::{Bits, WORD, Word};
use crate::geom::Hitbox;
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
}

/// The radius of a circle about the position that holds `hitbox`.
#[inline(always)]
fn outer_radius(hitbox: Hitbox) -> f32 {
    if hitbox.is_disc() {
        hitbox.radius
    } else {
        let corner = hitbox.half.as_dvec2().length() + hitbox.offset.as_dvec2().length();
        (((corner + f64::from(hitbox.radius)) * (1.0 + 1e-6)) as f32).min(f32::MAX)
    }
}

impl SizeGroups {
    pub fn groups(&self) -> &[Group] {
        &self.groups[..self.used]
    }

    /// Sorts `rows` into groups by their hitboxes. [`pack`](Self::pack) follows.
    pub fn classify(&mut self, rows: &Bits, hitboxes: &Hitboxes) {
        self.used = 0;
        if let Some(radius) = common_radius(rows, hitboxes) {
            let group = self.add_group(true);
            group.members.refill(rows.words());
            (group.least, group.reach) = (radius, radius);
            return;
        }
        let bin_of = |row| {
            let hitbox = hitboxes.get(row);
            let radius = outer_radius(hitbox);
            (
                (radius.to_bits() >> 22) as usize % BINS + if hitbox.is_disc() { 0 } else { BINS },
                radius,
            )
        };
        let mut bins = [(f32::INFINITY, 0.0); 2 * BINS];
        for (bin, radius) in rows.iter().map(bin_of) {
            let (least, most) = &mut bins[bin];
            *least = if radius < *least { radius } else { *least };
            *most = if radius > *most { radius } else { *most };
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
            word.for_each(|row| {
                masks[usize::from(group_of_bin[bin_of(row).0])] |= 1 << (row % WORD)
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
    pub fn pack(
        &mut self,
        positions: &[Vec2],
        hitboxes: &Hitboxes,
        cell_size: impl Fn(f32) -> f32,
        threaded: bool,
    ) {
        for group in &mut self.groups[..self.used] {
            group.packed.fill(cell_size(group.reach), positions, &group.members, threaded);
            if group.least == group.reach {
                group.radii.clear();
                group.radii.resize(group.packed.sorted.keys.len(), group.reach);
            } else {
                group.packed.gather(&mut group.radii, |row| outer_radius(hitboxes.get(row)));
            }
        }
    }
}

/// The radius that all of `rows` have, if they are all one centred circle.
fn common_radius(rows: &Bits, hitboxes: &Hitboxes) -> Option<f32> {
    let radius = hitboxes.radii.get(rows.iter().next()?);
    let are_discs =
        hitboxes.cores.is_blank() || rows.iter().all(|row| hitboxes.cores.get(row) == [0; 6]);
    let are_alike = vectorised!(simd => {
        let mut differ = 0;
        for word in rows.words() {
            let radii = hitboxes.radii.word(word.base).unwrap_or(&[0.0; WORD]);
            differ |= word.mask & filter::gather_bits(simd, |index| radii[index] != radius);
        }
        differ == 0
    });
    (are_discs && are_alike).then_some(radius)
}
