//! The areas that a query can ask about.

use super::{Bounds, Hitbox, point, ray};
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
pub struct Shape(Kind);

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

/// A test of many points that vectorises. It lets through all that the shape touches.
#[derive(Clone, Copy, Debug)]
pub(crate) enum PointTest {
    Circle { center: Vec2, radius_squared: f32 },
    Rect(Bounds),
}

impl Shape {
    /// A single point, such as the mouse.
    pub fn point(position: impl Into<[f32; 2]>) -> Self {
        let position = point(position);
        Bounds::new(position, position).into()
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
        Self(if valid { kind } else { Kind::Nothing })
    }

    /// Whether it touches `hitbox` standing at `position`. Nothing touches a position that is NaN
    /// or infinite.
    pub fn touches(&self, position: impl Into<[f32; 2]>, hitbox: Hitbox) -> bool {
        let position = point(position);
        if !position.is_finite() {
            return false;
        }
        let offset = |point: Vec2| point.as_dvec2() - position.as_dvec2();
        let half = hitbox.half.as_dvec2();
        let rounding = f64::from(hitbox.radius);
        let within = |gap: DVec2, radius: f64| gap.length_squared() <= radius * radius;
        let crosses = |from, motion, radius| {
            ray::entry(from, motion, half, radius).is_some_and(|time| time <= 1.0)
        };
        match self.0 {
            Kind::Nothing => false,
            Kind::Circle { center, radius } => match self.point_test() {
                (test, true) if hitbox == Hitbox::POINT => test.passes(position),
                _ => circle_touches(center, radius, position, hitbox),
            },
            Kind::Rect(bounds) => {
                let gap = (offset(bounds.min) - half).max(-offset(bounds.max) - half);
                within(gap.max(DVec2::ZERO), rounding)
            }
            Kind::Capsule { from, to, radius } => {
                crosses(offset(from), to.as_dvec2() - from.as_dvec2(), f64::from(radius) + rounding)
            }
            Kind::Sector { center, radius, facing, edge } => {
                let apex = offset(center);
                let radius = f64::from(radius).min(1e40);
                let nearest = -hitbox.gap(apex);
                // What lies in the disc is convex: if it crosses neither straight edge, any one
                // of its points tells whether all of it is in the wedge.
                within(nearest, radius + rounding)
                    && (nearest.dot(facing) >= nearest.length() * edge.x
                        || crosses(apex, facing.rotate(edge) * radius, rounding)
                        || crosses(
                            apex,
                            facing.rotate(DVec2::new(edge.x, -edge.y)) * radius,
                            rounding,
                        ))
            }
            Kind::Rotated { center, half: own, axis } => {
                let apart = offset(center);
                let own = own.as_dvec2();
                let along = DVec2::new(apart.dot(axis), apart.perp_dot(axis)).abs();
                within((along - own - turned(half, axis)).max(DVec2::ZERO), rounding)
                    && (rounding > 0.0 || apart.abs().cmple(half + turned(own, axis)).all())
            }
        }
    }

    /// Its centre and radius, if it is a circle.
    #[inline]
    pub(crate) fn as_circle(&self) -> Option<(Vec2, f32)> {
        if let Kind::Circle { center, radius } = self.0 { Some((center, radius)) } else { None }
    }

    /// A box round it, to within rounding.
    #[inline]
    pub(crate) fn bounds(&self) -> Bounds {
        match self.0 {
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

    /// The quick test for points, and whether it is the whole answer.
    #[inline]
    pub(crate) fn point_test(&self) -> (PointTest, bool) {
        match self.0 {
            // Outside this range the square of the radius does not fit an `f32`.
            Kind::Circle { center, radius } if (1e-15..1e18).contains(&radius) => {
                (PointTest::Circle { center, radius_squared: radius * radius }, true)
            }
            Kind::Rect(bounds) => (PointTest::Rect(bounds), true),
            _ => (PointTest::Rect(self.bounds().loosened(0.0)), false),
        }
    }
}

impl PointTest {
    #[inline(always)]
    pub(crate) fn passes(self, position: Vec2) -> bool {
        match self {
            Self::Circle { center, radius_squared } => {
                position.distance_squared(center) <= radius_squared
            }
            Self::Rect(bounds) => bounds.contains(position),
        }
    }
}

impl From<Bounds> for Shape {
    #[inline]
    fn from(bounds: Bounds) -> Self {
        let bounds = bounds.finite();
        Self::only_if(!bounds.is_empty(), Kind::Rect(bounds))
    }
}

/// For a finite `position`.
#[inline(always)]
pub(crate) fn circle_touches(center: Vec2, radius: f32, position: Vec2, hitbox: Hitbox) -> bool {
    let reach = f64::from(radius) + f64::from(hitbox.radius);
    hitbox.gap(center.as_dvec2() - position.as_dvec2()).length_squared() <= reach * reach
}

fn unit(angle: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(angle);
    DVec2::new(cos, sin)
}

/// The half size of the upright box round a box that is turned to `axis`.
fn turned(half: DVec2, axis: DVec2) -> DVec2 {
    let axis = axis.abs();
    DVec2::new(half.x * axis.x + half.y * axis.y, half.x * axis.y + half.y * axis.x)
}
