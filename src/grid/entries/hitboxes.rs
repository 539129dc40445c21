//! Columns of hitboxes and footprints.

use crate::collections::{Bits, LazyColumn, WORD, Word};
use crate::geom::Hitbox;
use crate::kernel::Block;
use crate::reuse::clone_reusing;
use glam::Vec2;

const ONE: u32 = 1.0_f32.to_bits();

/// A column of hitboxes. Radii are stored apart from the rest, so that circles take 4 bytes a row and can be read in bulk.
#[derive(Debug, Default)]
pub(crate) struct Hitboxes {
    radii: LazyColumn<f32>,
    /// The bits of the half size, the offset and the axis. The axis's x is XORed with 1.0, so that a centred circle is
    /// all zeros and needs no memory.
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

    /// Whether nothing but points has ever been stored.
    #[inline(always)]
    pub fn is_blank(&self) -> bool {
        self.radii.is_blank() && self.cores.is_blank()
    }

    /// Makes every key a centred circle.
    pub fn clear(&mut self) {
        self.cores.clear();
    }

    /// Sets the radii of the 64 keys from `first`.
    #[inline(always)]
    pub fn set_radii(&mut self, first: usize, radii: &[f32; WORD]) {
        self.radii.first_rows_mut(first + WORD, 2 * first)[first..][..WORD].copy_from_slice(radii);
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

/// A view of the entries that gives one shape for each key, chosen by an [`Outline`].
#[derive(Clone, Copy)]
pub(crate) struct Solids<'a> {
    pub hitboxes: &'a Hitboxes,
    /// The keys whose shape is in the other column.
    pub overrides: Option<(&'a Bits, &'a Hitboxes)>,
}

impl<'a> Solids<'a> {
    #[inline(always)]
    fn column_of(self, key: usize) -> &'a Hitboxes {
        match self.overrides {
            Some((keys, column)) if keys.contains(key) => column,
            _ => self.hitboxes,
        }
    }

    #[inline(always)]
    pub fn get(self, key: usize) -> Hitbox {
        self.column_of(key).get(key)
    }

    /// The radius of a circle about the position of `key` that holds its shape.
    #[inline(always)]
    pub fn outer_radius(self, key: usize) -> f32 {
        let column = self.column_of(key);
        if column.cores.is_blank() { column.radii.get(key) } else { column.get(key).outer_radius() }
    }

    /// The column that serves most cheaply for `word`, and the keys of `word` that may be anything but a disc of that column.
    #[inline(always)]
    fn split(self, word: Word) -> (&'a Hitboxes, Word) {
        let (column, others) = match self.overrides {
            Some((keys, column)) if word.and(keys.mask_at(word.base)) == word => (column, 0),
            Some((keys, _)) => (self.hitboxes, keys.mask_at(word.base)),
            None => (self.hitboxes, 0),
        };
        (column, if column.cores.word(word.base).is_some() { word } else { word.and(others) })
    }

    /// Sets the [`outer_radius`](Self::outer_radius) of each key of `word` in `radii`. The other lanes are junk.
    #[inline(always)]
    pub fn outer_radii(self, word: Word, radii: &mut [f32; WORD]) {
        let (column, others) = self.split(word);
        *radii = *column.radii.word(word.base).unwrap_or(&[0.0; WORD]);
        for key in others {
            radii[key % WORD] = self.outer_radius(key);
        }
    }

    /// As [`outer_radii`](Self::outer_radii), for the lanes of `block`.
    #[inline(always)]
    pub fn outer_radii_of(self, block: Block, radii: &mut [f32; WORD]) {
        match block {
            Block::InPlace(word) => self.outer_radii(word, radii),
            Block::Gathered(_) => {
                block.for_each(|lane, key| radii[lane] = self.outer_radius(key));
                block.prefetch_next(
                    self.overrides.map_or(self.hitboxes, |(_, column)| column).radii.written(),
                );
            }
        }
    }

    /// The lanes of `block` whose shape is not a centred circle.
    #[inline(always)]
    pub fn non_discs(self, block: Block) -> Word {
        let has_cores = !self.hitboxes.cores.is_blank()
            || self.overrides.is_some_and(|(_, column)| !column.cores.is_blank());
        let candidates = match block {
            _ if !has_cores => 0,
            Block::InPlace(word) => self.split(word).1.mask,
            Block::Gathered(_) => u64::MAX,
        };
        let is_odd = |key: usize| self.column_of(key).cores.get(key) != [0; 6];
        let lanes = block.lanes().and(candidates);
        lanes.and(lanes.fold(0, |mask, lane| mask | u64::from(is_odd(block.row(lane))) << lane))
    }

    /// Calls `visit` with each of `keys` whose shape is not a centred circle.
    pub fn for_each_non_disc(self, keys: &Bits, visit: impl FnMut(usize)) {
        let candidates = keys.words().flat_map(|word| self.split(word).1);
        candidates.filter(|&key| !self.get(key).is_disc()).for_each(visit);
    }
}
