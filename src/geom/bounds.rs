//! Upright rectangles.

use super::point;
use glam::Vec2;

/// An upright rectangle, edges included: a view, an arena, or a box to select by.
///
/// A rectangle whose `min` is past its `max`, or that has a NaN, contains nothing.
///
/// ```
/// let view = sward::Bounds::centered([0.0, 0.0], [320.0, 180.0]);
/// assert!(view.contains([160.0, 0.0]) && !view.contains([170.0, 0.0]));
/// assert!(view.expand(10.0).contains([170.0, 0.0]));
/// ```
#[doc(alias = "aabb", alias = "rect")]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    /// The corner with the least coordinates.
    pub min: Vec2,
    /// The corner with the greatest coordinates.
    pub max: Vec2,
}

impl Bounds {
    pub(crate) const NOTHING: Self = Self { min: Vec2::INFINITY, max: Vec2::NEG_INFINITY };
    const FINITE: Self = Self { min: Vec2::MIN, max: Vec2::MAX };

    /// From its least and greatest corners.
    #[inline]
    pub fn new(min: impl Into<[f32; 2]>, max: impl Into<[f32; 2]>) -> Self {
        Self { min: point(min), max: point(max) }
    }

    /// From its centre and its full width and height.
    #[inline]
    pub fn centered(center: impl Into<[f32; 2]>, size: impl Into<[f32; 2]>) -> Self {
        let center = point(center);
        let half = point(size) / 2.0;
        Self { min: center - half, max: center + half }
    }

    /// Its centre.
    pub fn center(self) -> Vec2 {
        self.min / 2.0 + self.max / 2.0
    }

    /// Its width and height.
    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    /// Whether `position` is inside or on the edge.
    #[inline(always)]
    pub fn contains(self, position: impl Into<[f32; 2]>) -> bool {
        let [x, y] = position.into();
        (x >= self.min.x) & (x <= self.max.x) & (y >= self.min.y) & (y <= self.max.y)
    }

    /// Whether `position` is inside, or on an edge at `min`. Boxes that lie side by side then share no position.
    #[inline(always)]
    pub(crate) fn owns(self, position: Vec2) -> bool {
        (position.x >= self.min.x)
            & (position.x < self.max.x)
            & (position.y >= self.min.y)
            & (position.y < self.max.y)
    }

    /// With each side moved outwards by `margin`.
    #[inline]
    #[must_use]
    pub fn expand(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    #[inline]
    pub(crate) fn is_empty(self) -> bool {
        !(self.min.x <= self.max.x && self.min.y <= self.max.y)
    }

    #[inline]
    pub(crate) fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// Cut to finite coordinates, so that it contains nothing that is at infinity.
    #[inline]
    pub(crate) fn finite(self) -> Self {
        if self.is_empty() {
            return Self::NOTHING;
        }
        Self { min: self.min.max(Self::FINITE.min), max: self.max.min(Self::FINITE.max) }
    }

    /// Expanded by `margin` and cut to finite coordinates. An empty rectangle stays empty.
    #[inline]
    pub(crate) fn widened(self, margin: f32) -> Self {
        if self.is_empty() { self } else { self.expand(margin) }.finite()
    }

    /// Expanded by `reach`, and by enough more that no rounding can lose a hit.
    #[inline]
    pub(crate) fn loosened(self, reach: f32) -> Self {
        if self.is_empty() {
            return Self::NOTHING;
        }
        let slack = (self.min.abs().max(self.max.abs()) + reach) * 1e-6 + reach + 1e-18;
        // An infinite side gives NaN here, which `max` and `min` replace with the finite limit.
        Self {
            min: (self.min - slack).max(Self::FINITE.min),
            max: (self.max + slack).min(Self::FINITE.max),
        }
    }

    /// Reflected in the x axis. Subtracting from zero avoids a negative zero.
    pub(crate) fn mirrored(self) -> Self {
        Self {
            min: Vec2::new(self.min.x, 0.0 - self.max.y),
            max: Vec2::new(self.max.x, 0.0 - self.min.y),
        }
    }
}
