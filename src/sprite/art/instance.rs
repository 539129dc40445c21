//! One quad of a draw list.

use super::{Sprite, clip::Step};
use glam::Vec2;

/// One sprite, ready to draw: 48 bytes of plain data, laid out in the order of its fields.
///
/// [`corners`](Self::corners) places it on the CPU. To do that in a shader instead, for each
/// `corner` from (0, 0) to (1, 1):
///
/// ```text
/// p = (corner * rect.zw - pivot) * scale
/// p.x -= lean * p.y
/// world = position + rotate(p, rotation)
/// texel = rect.xy + corner * rect.zw
/// color = tint * mix(texture(texel), white, flash), with alpha from the texture
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "bytemuck", derive(bytemuck::Pod, bytemuck::Zeroable))]
#[repr(C)]
#[non_exhaustive]
pub struct Instance {
    /// Where the pivot is in the world, after any [height](Sprite::height).
    pub position: Vec2,
    /// World units per pixel.
    pub scale: Vec2,
    /// Radians about the pivot, from x towards y.
    pub rotation: f32,
    /// The shift along x per unit of height above the pivot.
    pub lean: f32,
    /// In pixels from the top left of `rect`.
    pub pivot: Vec2,
    /// The left, top, width and height of its pixels in the texture.
    pub rect: [u16; 4],
    /// Red, green, blue and alpha, which multiply the texture's.
    pub tint: [u8; 4],
    /// How far its colour goes towards white before the tint, from 0 to 255.
    pub flash: u8,
    /// For the hooks of its batch's material.
    pub data: [u8; 3],
}

impl Instance {
    /// `down` is the sign of y down the screen.
    #[inline]
    pub(crate) fn new(position: Vec2, sprite: &Sprite, step: &Step, down: f32) -> Self {
        let &Sprite { scale, rotation, lean, tint, flash, data, .. } = sprite;
        Self {
            position: Vec2::new(position.x, position.y - sprite.lift() * down),
            scale: Vec2::new(scale.x, scale.y * down),
            rotation,
            lean: lean * down,
            pivot: step.pivot.into(),
            rect: step.rect,
            tint,
            flash,
            data,
        }
    }

    /// Where the top left, top right, bottom right and bottom left of `rect` land in the world.
    #[inline]
    pub fn corners(&self) -> [Vec2; 4] {
        self.padded_corners(0.0)
    }

    /// The texel of its texture that lies under `point` in the world, if any does.
    pub(crate) fn texel_at(&self, point: Vec2) -> Option<[u32; 2]> {
        let [origin, right, _, below] = self.corners();
        let (across, down, at) = (right - origin, below - origin, point - origin);
        let share = Vec2::new(at.perp_dot(down), across.perp_dot(at)) / across.perp_dot(down);
        let [left, top, width, height] = self.rect.map(u32::from);
        let texel = |first: u32, length: u32, share: f32| {
            (0.0..1.0)
                .contains(&share)
                .then(|| first + ((share * length as f32) as u32).min(length - 1))
        };
        Some([texel(left, width, share.x)?, texel(top, height, share.y)?])
    }

    /// As [`corners`](Self::corners), with `padding` more pixels on every side.
    #[inline]
    pub(crate) fn padded_corners(&self, padding: f32) -> [Vec2; 4] {
        let size = Vec2::new(self.rect[2].into(), self.rect[3].into()) + 2.0 * padding;
        let (sin, cos) = match self.rotation {
            0.0 => (0.0, 1.0),
            // A quarter turn has to be exact, or there would be cracks round a turned tile.
            angle if angle.abs() == std::f32::consts::FRAC_PI_2 => (angle.signum(), 0.0),
            angle => libm::sincosf(angle),
        };
        [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| {
            let local = (corner * size - padding - self.pivot) * self.scale;
            self.position
                + Vec2::new(cos, sin).rotate(Vec2::new(local.x - self.lean * local.y, local.y))
        })
    }
}
