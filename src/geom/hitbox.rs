//! The extent of a thing that can be hit.

use glam::{DVec2, Vec2};

/// What a row or a grid entry occupies, centred on its position.
///
/// A negative or NaN size counts as zero.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hitbox {
    // A box with rounded corners covers all three kinds with one set of tests.
    pub(crate) half: Vec2,
    pub(crate) radius: f32,
}

impl Hitbox {
    /// The position alone. This is the default, and the fastest to query.
    pub const POINT: Self = Self { half: Vec2::ZERO, radius: 0.0 };

    /// A circle.
    #[inline]
    pub const fn circle(radius: f32) -> Self {
        Self { half: Vec2::ZERO, radius: length(radius) }
    }

    /// An upright box of this full width and height.
    #[inline]
    pub const fn rect(width: f32, height: f32) -> Self {
        Self { half: Vec2::new(length(width) / 2.0, length(height) / 2.0), radius: 0.0 }
    }

    /// How far it reaches from its position along either axis.
    #[inline]
    pub(crate) fn reach(self) -> f32 {
        self.half.x.max(self.half.y) + self.radius
    }

    /// From its box to the point at `offset` from its centre. Zero inside the box.
    #[inline]
    pub(crate) fn gap(self, offset: DVec2) -> DVec2 {
        positive(offset.abs() - self.half.as_dvec2()).copysign(offset)
    }

    /// From its edge, when it stands at `position`, to `point`. Zero inside.
    pub(crate) fn distance(self, position: Vec2, point: Vec2) -> f64 {
        (self.gap(point.as_dvec2() - position.as_dvec2()).length() - f64::from(self.radius))
            .max(0.0)
    }

    /// Whether this at `position` touches `other` at `other_position`. It is symmetric.
    #[inline]
    pub(crate) fn touches(self, position: Vec2, other: Self, other_position: Vec2) -> bool {
        let apart = (position.as_dvec2() - other_position.as_dvec2()).abs();
        let gap = positive(apart - (self.half.as_dvec2() + other.half.as_dvec2()));
        let radius = f64::from(self.radius) + f64::from(other.radius);
        ((apart.x + apart.y) < f64::INFINITY) & (gap.length_squared() <= radius * radius)
    }
}

/// One instruction, where `max` takes several over NaN.
#[inline(always)]
fn positive(value: DVec2) -> DVec2 {
    DVec2::from(value.to_array().map(|value| if value > 0.0 { value } else { 0.0 }))
}

const fn length(value: f32) -> f32 {
    if value > 0.0 { value.min(f32::MAX) } else { 0.0 }
}
