//! Columns of hitboxes and footprints.

use crate::collections::{Bits, LazyColumn, WORD, Word};
use crate::geom::Hitbox;
use crate::reuse::clone_reusing;
use glam::Vec2;

const ONE: u32 = 1.0_f32.to_bits();

/// Radii stand apart from the rest, so that circles take 4 bytes a row and are read in bulk.
#[derive(Debug, Default)]
pub(crate) struct Hitboxes {
    radii: LazyColumn<f32>,
    /// The bits of the half size, the offset and the axis, which are zero for a centred circle.
    cores: LazyColumn<[u32; 6]>,
}

clone_reusing!(for Hitboxes { radii, cores });

impl Hitboxes {
    #[inline(always)]
    pub fn get(&self, key: usize) -> Hitbox {
        let core = self.cores.get(key);
        let vector = |x: u32, y: u32| Vec2::new(f32::from_bits(x), f32::from_bits(y));
        Hitbox {
            half: vector(core[0], core[1]),
            radius: self.radii.get(key),
            offset: vector(core[2], core[3]),
            axis: vector(core[4] ^ ONE, core[5]),
        }
    }

    #[inline(always)]
    pub fn set(&mut self, key: usize, hitbox: Hitbox, capacity: usize) {
        let Hitbox { half, radius, offset, axis } = hitbox;
        // Adding zero turns -0 into 0, so that hitboxes which compare equal are stored with the same bits.
        let mut core =
            [half.x, half.y, offset.x, offset.y, axis.x, axis.y].map(|part| (part + 0.0).to_bits());
        core[4] ^= ONE;
        self.radii.set(key, radius, capacity);
        self.cores.set(key, core, capacity);
    }

    /// How far it reaches from its position along either axis.
    #[inline(always)]
    pub fn reach(&self, key: usize) -> f32 {
        if self.cores.is_blank() { self.radii.get(key) } else { self.get(key).reach() }
    }

    /// True only if all are points.
    #[inline(always)]
    pub fn is_blank(&self) -> bool {
        self.radii.is_blank() && self.cores.is_blank()
    }

    pub fn shrink_to(&mut self, keys: usize) {
        self.radii.shrink_to(keys);
        self.cores.shrink_to(keys);
    }
}

/// Which of an entry's two shapes a job goes by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Outline {
    Hitbox,
    /// What crowds: its footprint if it has one, and else its hitbox.
    Footprint,
}

/// One shape for each key.
#[derive(Clone, Copy)]
pub(super) struct Solids<'a> {
    pub hitboxes: &'a Hitboxes,
    /// How many keys the grid has room for.
    pub capacity: usize,
    /// The keys whose shape is in the other column.
    pub overrides: Option<(&'a Bits, &'a Hitboxes)>,
}

impl Solids<'_> {
    #[inline(always)]
    pub fn get(self, key: usize) -> Hitbox {
        match self.overrides {
            Some((keys, column)) if keys.contains(key) => column.get(key),
            _ => self.hitboxes.get(key),
        }
    }

    /// Sets `radii` to the radius of a circle about each position that holds its shape, and gives the keys for which
    /// that circle is not the shape itself.
    #[inline(always)]
    pub fn outer_radii(self, word: Word, radii: &mut [f32; WORD]) -> u64 {
        let overrides =
            self.overrides.map(|(keys, column)| (keys.mask_at(word.base) & word.mask, column));
        let (column, mut others) = match overrides {
            Some((mask, column)) if mask == word.mask => (column, 0),
            _ => (self.hitboxes, overrides.map_or(0, |(mask, _)| mask)),
        };
        *radii = *column.radii.word(word.base).unwrap_or(&[0.0; WORD]);
        if column.cores.word(word.base).is_some() {
            others = word.mask;
        }
        let mut odd = 0;
        for key in word.and(others) {
            let hitbox = self.get(key);
            radii[key % WORD] = hitbox.outer_radius();
            odd |= u64::from(!hitbox.is_disc()) << (key % WORD);
        }
        odd
    }
}
