//! One quad of a draw list.

use super::{Sprite, clip::Step};
use glam::Vec2;

/// One sprite, ready to draw: 48 bytes of plain data, laid out in the order of its fields, the last
/// three of them unused.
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
pub struct Instance {
    /// Where the pivot stands in the world.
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
    /// Zero, and room to grow.
    spare: [u8; 3],
}

impl Instance {
    #[inline]
    pub(super) fn new(position: Vec2, sprite: &Sprite, step: &Step) -> Self {
        let &Sprite { scale, rotation, lean, tint, flash, .. } = sprite;
        Self {
            position,
            scale,
            rotation,
            lean,
            pivot: step.pivot.into(),
            rect: step.rect,
            tint,
            flash,
            spare: [0; 3],
        }
    }

    /// Where the top left, top right, bottom right and bottom left of `rect` land in the world.
    #[inline]
    pub fn corners(&self) -> [Vec2; 4] {
        let size = Vec2::new(self.rect[2].into(), self.rect[3].into());
        let (sin, cos) = match self.rotation {
            0.0 => (0.0, 1.0),
            // Exactly, or there would be cracks round a turned tile.
            std::f32::consts::FRAC_PI_2 => (1.0, 0.0),
            angle => libm::sincosf(angle),
        };
        [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| {
            let local = (corner * size - self.pivot) * self.scale;
            self.position
                + Vec2::new(cos, sin).rotate(Vec2::new(local.x - self.lean * local.y, local.y))
        })
    }
}
