//! Small helpers for making vectors.

use glam::{DVec2, Vec2};

/// Takes a position in any form that the public API accepts.
#[inline(always)]
pub(crate) fn point(value: impl Into<[f32; 2]>) -> Vec2 {
    Vec2::from(value.into())
}

/// The unit vector at `angle`.
pub(super) fn unit(angle: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(angle);
    DVec2::new(cos, sin)
}
