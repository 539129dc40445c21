//! Shapes and their exact tests.
//!
//! The exact tests run in `f64`, where no product of two `f32` values overflows. The quick tests before them are in `f32`.
//! Trigonometry comes from `libm`, which gives the same bits on every platform.

mod bounds;
mod hitbox;
mod layers;
pub(crate) mod polygon;
mod ray;
mod rounded_box;
mod shape;
pub(crate) mod sweep;

pub use bounds::Bounds;
pub use hitbox::Hitbox;
pub use layers::Layers;
pub use ray::{Hit, Ray};
pub(crate) use rounded_box::{Edges, RoundedBox, within};
pub(crate) use shape::PointTest;
pub use shape::Shape;

use glam::{DVec2, Vec2};

#[inline(always)]
pub(crate) fn point(value: impl Into<[f32; 2]>) -> Vec2 {
    Vec2::from(value.into())
}

/// The unit vector at `angle`.
fn unit(angle: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(angle);
    DVec2::new(cos, sin)
}
