//! Shapes and their exact tests.
//!
//! The exact tests run in `f64`, where no product of two `f32` values overflows. The quick tests that
//! filter candidates for them run in `f32`, and are padded so that rounding never loses a hit.
//! Trigonometry comes from `libm`, which gives the same bits on every platform.

mod bounds;
mod hitbox;
mod layers;
pub(crate) mod polygon;
mod ray;
mod rounded_box;
mod shape;
pub(crate) mod sweep;
mod vector;

pub use bounds::Bounds;
pub use hitbox::Hitbox;
pub use layers::Layers;
pub use ray::{Hit, Ray};
pub(crate) use rounded_box::{Edges, RoundedBox, within};
pub(crate) use shape::PointTest;
pub use shape::Shape;
use vector::unit;
pub(crate) use vector::{finite_shift, point};
