//! Shapes and their exact tests.
//!
//! Tests run in `f64`, where no product of two `f32` values overflows. Trigonometry comes from
//! `libm`, which gives the same bits on every platform.

mod bounds;
mod hitbox;
mod ray;
mod shape;

pub use bounds::Bounds;
pub use hitbox::Hitbox;
pub use ray::{Hit, Ray};
pub use shape::Shape;
pub(crate) use shape::{PointTest, circle_touches};

use glam::Vec2;

#[inline(always)]
pub(crate) fn point(value: impl Into<[f32; 2]>) -> Vec2 {
    Vec2::from(value.into())
}
