//! The areas that a query can ask about.

use super::rounded_box::{gap, unturn};
use super::{Bounds, Edges, Hitbox, RoundedBox, point, sweep, unit, within};
use glam::{DVec2, Vec2};

/// An area to select or query by. Touching counts as a hit. For an upright box, use [`Bounds`].
///
/// A shape with a NaN or a negative size touches nothing. A radius may be infinite.
///
/// ```
/// use sward::{Hitbox, Shape};
///
/// let swing = Shape::sector([0.0, 0.0], 30.0, [1.0, 0.0], 2.0);
/// assert!(swing.touches([20.0, 5.0], Hitbox::POINT));
/// assert!(!swing.touches([-20.0, 5.0], Hitbox::circle(4.0)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    kind: Kind,
    edges: Edges,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Nothing,
    Circle {
        center: Vec2,
        radius: f32,
    },
    Rect(Bounds),
    /// `facing` is a unit vector; `edge` is the cosine and sine of half the angle.
    Sector {
        center: Vec2,
        radius: f32,
        facing: DVec2,
        edge: DVec2,
    },
    Capsule {
        from: Vec2,
        to: Vec2,
        radius: f32,
    },
    /// `axis` is the unit vector along its width.
    Rotated {
        center: Vec2,
        half: Vec2,
        axis: DVec2,
    },
}

/// A quick `f32` test that vectorises. Every point that the shape touches passes it.
#[derive(Clone, Copy, Debug)]
pub(crate) enum PointTest {
    /// `f32` cannot tell on which side of the edge the closest points lie, so there are two squared
    /// radii. A point within `inner` is a hit, one beyond `outer` is a miss, and one between them needs
    /// the exact test.
    Circle {
        center: Vec2,
        outer: f32,
        inner: f32,
    },
    Rect(Bounds),
}

impl Shape {
    /// A single point, such as the mouse.
    pub fn point(position: impl Into<[f32; 2]>) -> Self {
        let position = point(position);
        Bounds::new(position, position).into()
    }

    /// The upright box that it is, if it is one.
    pub(crate) fn as_box(&self) -> Option<Bounds> {
        if let Kind::Rect(bounds) = self.kind { Some(bounds) } else { None }
    }

    /// A circle.
    #[inline]
    pub fn circle(center: impl Into<[f32; 2]>, radius: f32) -> Self {
        let center = point(center);
        Self::only_if(center.is_finite() && radius >= 0.0, Kind::Circle { center, radius })
    }

    /// A box of full `size`, turned about its centre by `angle` radians from x towards y.
    pub fn rotated_rect(
        center: impl Into<[f32; 2]>,
        size: impl Into<[f32; 2]>,
        angle: f32,
    ) -> Self {
        let center = point(center);
        let size = point(size);
        let valid = center.is_finite() && size.cmpge(Vec2::ZERO).all() && angle.is_finite();
        let half = size.min(Vec2::MAX) / 2.0;
        Self::only_if(valid, Kind::Rotated { center, half, axis: unit(angle.into()) })
    }

    /// A slice of a circle, such as a sword swing: `angle` radians in all, centred on the
    /// direction `facing`. With a zero `facing` it touches nothing.
    pub fn sector(
        center: impl Into<[f32; 2]>,
        radius: f32,
        facing: impl Into<[f32; 2]>,
        angle: f32,
    ) -> Self {
        let center = point(center);
        let facing = point(facing).as_dvec2().normalize_or_zero();
        if angle >= std::f32::consts::TAU && facing != DVec2::ZERO {
            return Self::circle(center, radius);
        }
        let valid = center.is_finite() && radius >= 0.0 && angle >= 0.0 && facing != DVec2::ZERO;
        Self::only_if(
            valid,
            Kind::Sector { center, radius, facing, edge: unit(f64::from(angle) / 2.0) },
        )
    }

    /// All within `radius` of a segment, such as a beam.
    pub fn capsule(from: impl Into<[f32; 2]>, to: impl Into<[f32; 2]>, radius: f32) -> Self {
        let (from, to) = (point(from), point(to));
        Self::only_if(
            from.is_finite() && to.is_finite() && radius >= 0.0,
            Kind::Capsule { from, to, radius },
        )
    }

    #[inline]
    fn only_if(valid: bool, kind: Kind) -> Self {
        Self { kind: if valid { kind } else { Kind::Nothing }, edges: Edges::Included }
    }

    /// The same without its edge, so that what only touches it is not hit.
    ///
    /// ```
    /// # use sward::{Bounds, Hitbox, Shape};
    /// let tile = Shape::from(Bounds::new([0.0, 0.0], [16.0, 16.0]));
    /// assert!(tile.touches([24.0, 8.0], Hitbox::rect(16.0, 16.0)));
    /// assert!(!tile.interior().touches([24.0, 8.0], Hitbox::rect(16.0, 16.0)));
    /// ```
    #[inline]
    #[must_use]
    pub fn interior(self) -> Self {
        Self { edges: Edges::Excluded, ..self }
    }

    /// Whether it touches `hitbox` standing at `position`. Nothing touches a position that is NaN
    /// or infinite.
    #[inline]
    pub fn touches(&self, position: impl Into<[f32; 2]>, hitbox: Hitbox) -> bool {
        let position = point(position);
        match self.kind {
            Kind::Circle { center, radius } => RoundedBox::circle(center.as_dvec2(), radius.into())
                .meets(&hitbox.at(position), self.edges),
            _ => position.is_finite() && self.meets(&hitbox.at(position)),
        }
    }

    /// The exact test. Each kind of shape either answers directly, or becomes a rounded box and takes
    /// the test between two of those.
    fn meets(&self, solid: &RoundedBox) -> bool {
        // Converts a point to the hitbox's own frame, in which the hitbox is upright at the origin.
        let local = |point: Vec2| unturn(solid.axis, point.as_dvec2() - solid.center);
        let crosses = |from, motion, radius| {
            sweep::entry(from, motion, solid.half, radius).is_some_and(|time| time <= 1.0)
        };
        let own = match self.kind {
            Kind::Nothing => return false,
            Kind::Circle { center, radius } => RoundedBox::circle(center.as_dvec2(), radius.into()),
            Kind::Rotated { center, half, axis } => {
                RoundedBox { center: center.as_dvec2(), half: half.as_dvec2(), axis, radius: 0.0 }
            }
            Kind::Rect(Bounds { min, max }) if solid.axis == DVec2::X => {
                // The sides are compared directly. In the form of a centre and a size, a very distant
                // side would round away the position of the near one.
                let apart = (local(min) - solid.half).max(-local(max) - solid.half);
                let outside = apart.max(DVec2::ZERO);
                return match self.edges {
                    Edges::Included => within(outside, solid.radius),
                    Edges::Excluded => outside.length() < solid.radius || apart.max_element() < 0.0,
                };
            }
            Kind::Rect(Bounds { min, max }) => {
                // The hitbox is turned, so the rectangle does need a centre and a size. Cutting it to the
                // neighbourhood of the hitbox first keeps those precise.
                let reach = 2.0 * (solid.half.element_sum() + solid.radius);
                if (min.as_dvec2() - solid.center).max(solid.center - max.as_dvec2()).max_element()
                    > reach
                {
                    return false;
                }
                let [min, max] = [min, max].map(|corner| {
                    corner.as_dvec2().clamp(solid.center - reach, solid.center + reach)
                });
                RoundedBox {
                    center: (min + max) / 2.0,
                    half: (max - min) / 2.0,
                    axis: DVec2::X,
                    radius: 0.0,
                }
            }
            Kind::Capsule { from, to, radius } => {
                // A capsule touches whatever a circle meets on its way along the segment.
                let motion = to.as_dvec2() - from.as_dvec2();
                let touches = crosses(
                    local(from),
                    unturn(solid.axis, motion),
                    f64::from(radius) + solid.radius,
                );
                if !touches || self.edges == Edges::Included {
                    return touches;
                }
                let axis = motion.try_normalize().unwrap_or(DVec2::X);
                RoundedBox {
                    center: from.as_dvec2() + motion / 2.0,
                    half: DVec2::new(motion.length() / 2.0, 0.0),
                    axis,
                    radius: radius.into(),
                }
            }
            Kind::Sector { center, radius, facing, edge } => {
                let facing = unturn(solid.axis, facing);
                // The interior is the sector made smaller all round, by less than an `f32` can show.
                let inset = if self.edges == Edges::Included { 0.0 } else { 1e-9 };
                let apex = local(center) + facing * inset * f64::from(radius).min(1e6);
                let radius = f64::from(radius).min(1e40) * (1.0 - 2.0 * inset);
                let nearest = -gap(solid.half, apex);
                let crosses_edge = |side: f64| {
                    crosses(
                        apex,
                        facing.rotate(edge * DVec2::new(1.0, side)) * radius,
                        solid.radius,
                    )
                };
                // The part of the hitbox that lies in the disc is convex. So if it crosses neither straight
                // edge, any one of its points tells whether all of that part is in the wedge.
                return within(nearest, radius + solid.radius)
                    && (nearest.dot(facing) >= nearest.length() * edge.x
                        || crosses_edge(1.0)
                        || crosses_edge(-1.0));
            }
        };
        own.meets(solid, self.edges)
    }

    /// A box round it, to within rounding.
    #[inline]
    pub(crate) fn bounds(&self) -> Bounds {
        match self.kind {
            Kind::Nothing => Bounds::NOTHING,
            Kind::Rect(bounds) => bounds,
            Kind::Circle { center, radius } | Kind::Sector { center, radius, .. } => {
                Bounds::new(center, center).expand(radius)
            }
            Kind::Capsule { from, to, radius } => {
                Bounds::new(from.min(to), from.max(to)).expand(radius)
            }
            Kind::Rotated { center, half, axis } => {
                let reach = turned(half.as_dvec2(), axis).as_vec2();
                Bounds::new(center - reach, center + reach)
            }
        }
    }

    /// Its centre and radius, if it is a circle with its edge.
    #[inline(always)]
    pub(crate) fn as_circle(&self) -> Option<(Vec2, f32)> {
        if let Self { kind: Kind::Circle { center, radius }, edges: Edges::Included } = *self {
            Some((center, radius))
        } else {
            None
        }
    }

    /// The quick test for points, and whether passing it proves a hit, apart from a circle's thin
    /// margin of rounding. If not, every point that passes needs the exact test.
    #[inline]
    pub(crate) fn point_test(&self) -> (PointTest, bool) {
        let settles = self.edges == Edges::Included;
        match self.kind {
            Kind::Circle { center, radius } => match PointTest::circle(center, radius) {
                Some(test) => (test, true),
                None => (PointTest::Rect(self.bounds().loosened(0.0)), false),
            },
            Kind::Rect(bounds) => (PointTest::Rect(bounds), settles),
            _ => (PointTest::Rect(self.bounds().loosened(0.0)), false),
        }
    }
}

impl PointTest {
    /// `None` if the square of the radius does not fit an `f32`.
    #[inline(always)]
    pub(crate) fn circle(center: Vec2, radius: f32) -> Option<Self> {
        let squared = radius * radius;
        let test =
            Self::Circle { center, outer: squared * (1.0 + 1e-6), inner: squared * (1.0 - 1e-6) };
        (1e-15..1e18).contains(&radius).then_some(test)
    }

    /// A box round the part of `bounds` that can pass the test. For a large circle that only just
    /// reaches into `bounds`, that is far smaller than the overlap of their boxes.
    pub(crate) fn within(self, bounds: Bounds) -> Bounds {
        let Self::Circle { center, outer, .. } = self else { return bounds };
        if bounds.is_empty() {
            return bounds;
        }
        let gap = (center.clamp(bounds.min, bounds.max) - center).as_dvec2();
        let chord = |gap: f64| (f64::from(outer) * (1.0 + 2e-6) - gap * gap).max(0.0).sqrt() as f32;
        let half = Vec2::new(chord(gap.y), chord(gap.x));
        bounds.intersection(Bounds::new(center - half, center + half).loosened(0.0))
    }
}

impl From<Bounds> for Shape {
    #[inline]
    fn from(bounds: Bounds) -> Self {
        let bounds = bounds.finite();
        Self::only_if(!bounds.is_empty(), Kind::Rect(bounds))
    }
}

/// The half size of the upright box round a box that is turned to `axis`.
fn turned(half: DVec2, axis: DVec2) -> DVec2 {
    let axis = axis.abs();
    DVec2::new(half.x * axis.x + half.y * axis.y, half.x * axis.y + half.y * axis.x)
}
