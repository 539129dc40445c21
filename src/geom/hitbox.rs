//! The extent of a thing that can be hit.

use super::{Bounds, RoundedBox, point, unit};
use glam::{DVec2, Vec2};

/// What a row or a grid entry occupies, measured from its position.
///
/// ```
/// use sward::{Hitbox, Shape};
///
/// let chest = Hitbox::circle(6.0).with_offset([0.0, -14.0]);
/// assert!(Shape::point([0.0, -12.0]).touches([0.0, 0.0], chest));
///
/// let laser = Hitbox::capsule([0.0, 0.0], [300.0, 0.0], 2.0).rotated(std::f32::consts::FRAC_PI_2);
/// assert!(Shape::point([1.0, 250.0]).touches([0.0, 0.0], laser));
/// ```
///
/// A negative or NaN size counts as zero, as does an offset or an angle that is not finite.
#[doc(alias = "collider")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hitbox {
    // Every kind is a box with rounded corners, so one set of tests serves them all. A circle has a
    // `half` of zero, a box a `radius` of zero, and a capsule a `half.y` of zero.
    //
    //                        .-------------.
    //                       /  +---------+  \   <- `radius` beyond the inner box
    //   position --offset---|--|--> c ---|--|--> axis
    //                       \  +---------+  /   <- the inner box reaches `half` from its centre c
    //                        '-------------'
    pub(crate) half: Vec2,
    pub(crate) radius: f32,
    /// From the position to the centre.
    pub(crate) offset: Vec2,
    /// The unit vector along its width.
    pub(crate) axis: Vec2,
}

impl Hitbox {
    /// The position alone. This is the default, and the fastest to query.
    pub const POINT: Self =
        Self { half: Vec2::ZERO, radius: 0.0, offset: Vec2::ZERO, axis: Vec2::X };

    /// A circle.
    #[inline]
    pub const fn circle(radius: f32) -> Self {
        Self { radius: length(radius), ..Self::POINT }
    }

    /// An upright box of this full width and height.
    #[inline]
    pub const fn rect(width: f32, height: f32) -> Self {
        Self { half: Vec2::new(length(width) / 2.0, length(height) / 2.0), ..Self::POINT }
    }

    /// All within `radius` of a segment, whose ends are measured from the position.
    pub fn capsule(from: impl Into<[f32; 2]>, to: impl Into<[f32; 2]>, radius: f32) -> Self {
        let [from, to] = [from.into(), to.into()].map(|end| finite(end.into()).as_dvec2());
        let half = Vec2::new(length((from.distance(to) / 2.0) as f32), 0.0);
        Self { half, ..Self::circle(radius) }
            .along((to - from).normalize_or_zero())
            .with_offset(((from + to) / 2.0).as_vec2())
    }

    /// Moves it by `offset`: up to the chest of a sprite that stands on its feet, say.
    #[inline]
    #[must_use]
    pub fn with_offset(self, offset: impl Into<[f32; 2]>) -> Self {
        Self { offset: finite(self.offset + finite(point(offset))), ..self }
    }

    /// Turns it about the position, offset and all, by `angle` radians from x towards y.
    #[must_use]
    pub fn rotated(self, angle: f32) -> Self {
        let turn = unit(if angle.is_finite() { angle.into() } else { 0.0 });
        let offset = finite(turn.rotate(self.offset.as_dvec2()).as_vec2());
        Self { offset, ..self }.along(turn.rotate(self.axis.as_dvec2()).normalize())
    }

    /// The width and height of its core, before it is turned. Every hitbox is all that lies within [`radius`](Self::radius) of such a
    /// box: one of no size for a circle, and of no height or no width for a capsule.
    pub fn size(self) -> Vec2 {
        2.0 * self.half
    }

    /// How far it reaches beyond its [core](Self::size). It is zero for a box.
    pub fn radius(self) -> f32 {
        self.radius
    }

    /// From the position to its centre.
    pub fn offset(self) -> Vec2 {
        self.offset
    }

    /// The radians by which its core is turned about its centre, from x towards y. It is zero for an upright one.
    pub fn angle(self) -> f32 {
        libm::atan2f(self.axis.y, self.axis.x)
    }

    /// Sets the axis. An upright hitbox always gets the axis `X`, so that equal hitboxes compare equal
    /// and take the quick tests.
    fn along(self, axis: DVec2) -> Self {
        match axis.as_vec2() {
            _ if self.half == Vec2::ZERO => Self { axis: Vec2::X, ..self },
            Vec2 { y: 0.0, .. } => Self { axis: Vec2::X, ..self },
            Vec2 { x: 0.0, .. } => {
                Self { half: Vec2::new(self.half.y, self.half.x), axis: Vec2::X, ..self }
            }
            axis => Self { axis, ..self },
        }
    }

    /// Whether it is a circle or a point, centred on the position.
    #[inline]
    pub(crate) fn is_disc(self) -> bool {
        self.half == Vec2::ZERO && self.offset == Vec2::ZERO
    }

    /// The radius of a circle about the position that holds it.
    #[inline]
    pub(crate) fn outer_radius(self) -> f32 {
        if self.is_disc() {
            return self.radius;
        }
        let corner = self.half.as_dvec2().length() + self.offset.as_dvec2().length();
        (((corner + f64::from(self.radius)) * (1.0 + 1e-6)) as f32).min(f32::MAX)
    }

    /// Half the size of the upright box round it.
    #[inline]
    fn extent(self) -> Vec2 {
        let Self { half, axis, .. } = self;
        Vec2::new(half.dot(axis.abs()), half.dot(axis.perp().abs())) + self.radius
    }

    /// How far it reaches from its position along either axis.
    #[inline]
    pub(crate) fn reach(self) -> f32 {
        (self.extent() + self.offset.abs()).max_element().min(f32::MAX)
    }

    /// An upright box that holds it when it stands at `position`, whatever the rounding.
    #[inline]
    pub(crate) fn bounds(self, position: Vec2) -> Bounds {
        if !position.is_finite() {
            return Bounds::NOTHING;
        }
        let extent = self.extent() + self.offset.abs() * 1e-6;
        Bounds::new(position + (self.offset - extent), position + (self.offset + extent))
            .loosened(0.0)
    }

    /// The solid that it occupies when it stands at `position`.
    #[inline(always)]
    pub(crate) fn at(self, position: Vec2) -> RoundedBox {
        self.at_exactly(position.as_dvec2())
    }

    #[inline(always)]
    pub(crate) fn at_exactly(self, position: DVec2) -> RoundedBox {
        RoundedBox {
            center: position + self.offset.as_dvec2(),
            half: self.half.as_dvec2(),
            axis: self.axis.as_dvec2(),
            radius: self.radius.into(),
        }
    }

    /// Rebuilds a hitbox from a save. `None` if no constructor could have made these values.
    #[cfg(feature = "serde")]
    pub(crate) fn from_parts(half: Vec2, radius: f32, offset: Vec2, axis: Vec2) -> Option<Self> {
        let sizes = [half.x, half.y, radius].iter().all(|&size| length(size) == size);
        (sizes && offset.is_finite() && axis.is_normalized()).then_some(Self {
            half,
            radius,
            offset,
            axis,
        })
    }
}

impl Default for Hitbox {
    #[inline]
    fn default() -> Self {
        Self::POINT
    }
}

/// A size, with negative and NaN as zero and infinity as the greatest finite value.
const fn length(value: f32) -> f32 {
    if value > 0.0 { value.min(f32::MAX) } else { 0.0 }
}

/// The value, or zero if it is not finite. Negative zeros are made positive, since they would compare
/// equal to the default and yet hash differently.
#[inline]
fn finite(value: Vec2) -> Vec2 {
    if value.is_finite() { value + 0.0 } else { Vec2::ZERO }
}
