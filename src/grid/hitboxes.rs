//! A column of hitboxes.

use crate::collections::LazyColumn;
use crate::geom::Hitbox;
use crate::reuse::clone_reusing;
use glam::Vec2;

const ONE: u32 = 1.0_f32.to_bits();

/// Radii stand apart from the rest, so that circles take 4 bytes a row and are read in bulk.
#[derive(Debug, Default)]
pub(crate) struct Hitboxes {
    pub(super) radii: LazyColumn<f32>,
    /// The bits of the half size, the offset and the axis, which are zero for a centred circle.
    pub(super) cores: LazyColumn<[u32; 6]>,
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
        let mut core = [half.x, half.y, offset.x, offset.y, axis.x, axis.y].map(f32::to_bits);
        core[4] ^= ONE;
        self.radii.set(key, radius, capacity);
        self.cores.set(key, core, capacity);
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
