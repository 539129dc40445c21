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

/// How far an origin is to be shifted.
#[track_caller]
pub(crate) fn finite_shift(by: impl Into<[f32; 2]>) -> Vec2 {
    let by = point(by);
    assert!(by.is_finite(), "an origin cannot be shifted by {by}");
    by
}
