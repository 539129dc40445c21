//! One quad of a draw list.

use super::{Sprite, clip::Step};
use glam::Vec2;

/// One sprite, ready to draw: 44 bytes of plain data, laid out in the order of its fields.
///
/// [`corners`](Self::corners) places it on the CPU. To do that in a shader instead, for each
/// `corner` from (0, 0) to (1, 1):
///
/// ```text
/// p = (corner * source.zw - pivot) * scale
/// p.x -= lean * p.y
/// world = position + rotate(p, rotation)
/// texel = source.xy + corner * source.zw
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "bytemuck", derive(bytemuck::Pod, bytemuck::Zeroable))]
#[repr(C)]
#[non_exhaustive]
pub struct Instance {
    /// Where the pivot stands in the world.
    pub position: Vec2,
    /// World units per pixel.
    pub scale: Vec2,
    /// Radians about the pivot, from x towards y.
    pub rotation: f32,
    /// The shift along x per unit of height above the pivot.
    pub lean: f32,
    /// In pixels from the top left of `source`.
    pub pivot: Vec2,
    /// The left, top, width and height of its pixels in the texture.
    pub source: [u16; 4],
    /// Red, green, blue and alpha, which multiply the texture's.
    pub tint: [u8; 4],
}

impl Instance {
    #[inline]
    pub(super) fn new(position: Vec2, sprite: &Sprite, step: &Step) -> Self {
        let &Sprite { scale, rotation, lean, tint, .. } = sprite;
        Self {
            position,
            scale,
            rotation,
            lean,
            pivot: step.pivot.into(),
            source: step.source,
            tint,
        }
    }

    /// Where the top left, top right, bottom right and bottom left of `source` land in the world.
    #[inline]
    pub fn corners(&self) -> [Vec2; 4] {
        let size = Vec2::new(self.source[2].into(), self.source[3].into());
        let (sin, cos) =
            if self.rotation == 0.0 { (0.0, 1.0) } else { libm::sincosf(self.rotation) };
        [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|corner| {
            let local = (corner * size - self.pivot) * self.scale;
            self.position
                + Vec2::new(cos, sin).rotate(Vec2::new(local.x - self.lean * local.y, local.y))
        })
    }
}
