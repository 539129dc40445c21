//! The sprites of a field's rows.

use super::Sprite;
use crate::collections::LazyColumn;
use crate::reuse::clone_reusing;
use glam::Vec2;

const ONE: u32 = 1.0_f32.to_bits();

/// Eight bytes of a sprite, as their difference from the default, so that the default is zero.
pub(super) type Part = [u32; 2];

/// A sprite in five parts, each a column that exists only once some row needs it. Most fields use two
/// or three, and so a draw list reads half as much as whole sprites would take.
#[derive(Debug, Default)]
pub(crate) struct SpriteColumns {
    /// The tint, then the variant below the flash.
    pub(super) colors: LazyColumn<Part>,
    pub(super) scales: LazyColumn<Part>,
    /// The rotation and the lean.
    pub(super) turns: LazyColumn<Part>,
    /// The speed and the phase.
    pub(super) timings: LazyColumn<Part>,
    /// Whether it has a depth, and the depth.
    pub(super) depths: LazyColumn<Part>,
}

clone_reusing!(for SpriteColumns { colors, scales, turns, timings, depths });

#[inline(always)]
pub(super) fn tint(color: Part) -> [u8; 4] {
    (!color[0]).to_ne_bytes()
}

#[inline(always)]
pub(super) fn variant(color: Part) -> u16 {
    color[1] as u16
}

#[inline(always)]
pub(super) fn flash(color: Part) -> u8 {
    (color[1] >> 16) as u8
}

#[inline(always)]
pub(super) fn scale(scale: Part) -> Vec2 {
    Vec2::new(f32::from_bits(scale[0] ^ ONE), f32::from_bits(scale[1] ^ ONE))
}

#[inline(always)]
pub(super) fn speed(timing: Part) -> f32 {
    f32::from_bits(timing[0] ^ ONE)
}

#[inline(always)]
pub(super) fn phase(timing: Part) -> f32 {
    f32::from_bits(timing[1])
}

#[inline(always)]
pub(super) fn depth(depth: Part) -> Option<f32> {
    (depth[0] != 0).then_some(f32::from_bits(depth[1]))
}

/// Without a negative zero, which compares equal to zero and yet hashes differently.
#[inline(always)]
fn bits(value: f32) -> u32 {
    (value + 0.0).to_bits()
}

impl SpriteColumns {
    #[inline(always)]
    pub fn get(&self, row: usize) -> Sprite {
        let color = self.colors.get(row);
        let timing = self.timings.get(row);
        let [rotation, lean] = self.turns.get(row).map(f32::from_bits);
        Sprite {
            tint: tint(color),
            flash: flash(color),
            scale: scale(self.scales.get(row)),
            rotation,
            lean,
            speed: speed(timing),
            phase: phase(timing),
            depth: depth(self.depths.get(row)),
            variant: variant(color),
        }
    }

    /// `capacity` is that of the dense columns beside these.
    #[inline(always)]
    pub fn set(&mut self, row: usize, sprite: &Sprite, capacity: usize) {
        let color = [
            !u32::from_ne_bytes(sprite.tint),
            u32::from(sprite.variant) | u32::from(sprite.flash) << 16,
        ];
        self.colors.set(row, color, capacity);
        self.scales.set(row, [bits(sprite.scale.x) ^ ONE, bits(sprite.scale.y) ^ ONE], capacity);
        self.turns.set(row, [bits(sprite.rotation), bits(sprite.lean)], capacity);
        self.timings.set(row, [bits(sprite.speed) ^ ONE, bits(sprite.phase)], capacity);
        self.depths.set(row, sprite.depth.map_or([0; 2], |depth| [1, bits(depth)]), capacity);
    }

    pub fn shrink_to(&mut self, rows: usize) {
        for column in [
            &mut self.colors,
            &mut self.scales,
            &mut self.turns,
            &mut self.timings,
            &mut self.depths,
        ] {
            column.shrink_to(rows);
        }
    }
}
