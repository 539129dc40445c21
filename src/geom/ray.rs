//! Rays, segments and sweeps.

use super::{Bounds, Edges, Hitbox, RoundedBox, point, sweep};
use glam::{DVec2, Vec2};
use std::ops::Range;

/// The path of a point, a circle or any hitbox, for finding what it hits first. Nothing tunnels through it,
/// however fast it moves.
///
/// ```
/// use sward::{Hitbox, Ray};
///
/// let shot = Ray::between([0.0, 0.0], [100.0, 0.0]);
/// let hit = shot.hit([50.0, 0.0], Hitbox::circle(2.0)).unwrap();
/// assert_eq!(hit.time, 0.48);
/// ```
///
/// A ray with a NaN or infinite coordinate, or a negative radius, hits nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    origin: DVec2,
    /// The distance covered from time 0 to time 1.
    motion: DVec2,
    /// The time at which the ray ends.
    end: f64,
    /// What is swept. Unlike other hitboxes it can have a negative or NaN radius, which marks the ray
    /// as invalid.
    body: Hitbox,
    edges: Edges,
}

/// Where a [`Ray`] first touches something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit<K = ()> {
    /// What was hit: an id, or a grid key.
    pub target: K,
    /// From 0 to 1 for [`Ray::between`]; the distance for [`Ray::new`]. Zero if they start out
    /// touching.
    pub time: f32,
    /// How far the ray has come by then. A hitbox that is swept would stand here.
    pub position: Vec2,
    /// The unit vector out of the target's surface. Zero where there is none, such as deep inside
    /// a box.
    pub normal: Vec2,
}

impl<K> Hit<K> {
    /// The same hit, with `target` as what was hit.
    pub(crate) fn on<T>(self, target: T) -> Hit<T> {
        Hit { target, time: self.time, position: self.position, normal: self.normal }
    }
}

impl Ray {
    /// An endless ray. `direction` need not have unit length.
    pub fn new(origin: impl Into<[f32; 2]>, direction: impl Into<[f32; 2]>) -> Self {
        let direction = point(direction).as_dvec2();
        let motion =
            if direction == DVec2::ZERO { direction } else { direction / direction.length() };
        Self {
            origin: point(origin).as_dvec2(),
            motion,
            end: f64::INFINITY,
            body: Hitbox::POINT,
            edges: Edges::Included,
        }
    }

    /// A segment, such as one tick of a bullet's flight.
    #[inline]
    pub fn between(from: impl Into<[f32; 2]>, to: impl Into<[f32; 2]>) -> Self {
        let origin = point(from).as_dvec2();
        Self {
            origin,
            motion: point(to).as_dvec2() - origin,
            end: 1.0,
            body: Hitbox::POINT,
            edges: Edges::Included,
        }
    }

    /// Sweeps a circle along the path instead of a point.
    #[inline]
    #[must_use]
    pub fn with_radius(self, radius: f32) -> Self {
        self.with_hitbox(Hitbox { radius, ..Hitbox::POINT })
    }

    /// Sweeps any hitbox along the path instead of a point, such as a box.
    #[inline]
    #[must_use]
    pub fn with_hitbox(self, hitbox: Hitbox) -> Self {
        Self { body: hitbox, ..self }
    }

    /// Hits only what it goes into, and not what it grazes, slides along, leaves or stops at. So a thing
    /// can move to a hit, bounce or slide, and cast again without hitting the same wall.
    ///
    /// ```
    /// # use sward::{Hitbox, Ray};
    /// let wall = Hitbox::rect(20.0, 20.0);
    /// let from_its_side = |to| Ray::between([12.0, 0.0], to).with_radius(2.0).entering().hit([0.0, 0.0], wall);
    /// assert!(from_its_side([20.0, 0.0]).is_none() && from_its_side([12.0, 30.0]).is_none());
    /// assert!(from_its_side([11.0, 0.0]).is_some());
    /// ```
    ///
    /// One that starts inside hits at time zero, with the normal of the nearest way out, if it is going
    /// deeper. A ray with no width can pass along the seam between two hitboxes, so give it a radius.
    #[inline]
    #[must_use]
    pub fn entering(self) -> Self {
        Self { edges: Edges::Excluded, ..self }
    }

    /// Where it first touches `hitbox` standing at `position`, if it does.
    pub fn hit(&self, position: impl Into<[f32; 2]>, hitbox: Hitbox) -> Option<Hit> {
        self.hit_at_corner(point(position), hitbox).map(|(hit, _)| hit)
    }

    /// As [`hit`](Self::hit), and also says whether the ray met a sharp corner, where either face's
    /// normal would do.
    pub(crate) fn hit_at_corner(&self, position: Vec2, hitbox: Hitbox) -> Option<(Hit, bool)> {
        if !(self.is_valid() && position.is_finite()) {
            return None;
        }
        let mover = RoundedBox {
            center: self.origin + self.body.offset.as_dvec2(),
            ..self.body.at(Vec2::ZERO)
        };
        let target = hitbox.at(position);
        let impact = match self.edges {
            Edges::Included => {
                sweep::impact(&mover, self.motion, &target).filter(|impact| impact.time <= self.end)
            }
            Edges::Excluded => sweep::penetration(&mover, self.motion, &target)
                .filter(|impact| impact.time < self.end),
        }?;
        let position = (self.origin + self.motion * impact.time).as_vec2();
        let hit =
            Hit { target: (), time: impact.time as f32, position, normal: impact.normal.as_vec2() };
        Some((hit, impact.is_corner))
    }

    /// Its origin, its motion, what it sweeps and what counts as a hit, if it is valid.
    pub(crate) fn parts(&self) -> Option<(DVec2, DVec2, Hitbox, Edges)> {
        self.is_valid().then_some((self.origin, self.motion, self.body, self.edges))
    }

    /// Where it is at times 0 and 1, and what it sweeps, with a bad radius as zero.
    pub(crate) fn as_step(&self) -> (Vec2, Vec2, Hitbox) {
        let hitbox = Hitbox { radius: self.body.radius.max(0.0), ..self.body };
        (self.origin.as_vec2(), (self.origin + self.motion).as_vec2(), hitbox)
    }

    /// Undoes [`entering`](Self::entering).
    pub(crate) fn touching(self) -> Self {
        Self { edges: Edges::Included, ..self }
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.origin.is_finite() && self.motion.is_finite() && self.body.radius >= 0.0
    }

    /// How far the swept hitbox extends from the path, along either axis.
    pub(crate) fn reach(&self) -> f32 {
        self.body.reach()
    }

    /// The time at which it ends.
    pub(crate) fn end(&self) -> f64 {
        self.end
    }

    /// The time that it takes to cover `distance`.
    pub(crate) fn time_for(&self, distance: f64) -> f64 {
        distance / self.motion.length()
    }

    /// The times at which the path is within `margin` of `bounds`.
    pub(crate) fn times_near(&self, bounds: Bounds, margin: f32) -> Option<Range<f64>> {
        let bounds = Some(bounds.loosened(margin)).filter(|bounds| !bounds.is_empty())?;
        let (min, max) = (bounds.min.as_dvec2(), bounds.max.as_dvec2());
        let times =
            sweep::through_box(self.origin - (min + max) / 2.0, self.motion, (max - min) / 2.0)?;
        // The range is widened to cover the rounding of a ray that starts from very far away.
        Some(times.start * (1.0 - 1e-12)..(times.end * (1.0 + 1e-12)).min(self.end))
    }

    /// A box round all that is within `margin` of the path between two times.
    pub(crate) fn bounds(&self, times: Range<f64>, margin: f32) -> Bounds {
        let [start, end] = [times.start, times.end]
            .map(|time| (self.origin + self.motion * time.min(1e80)).as_vec2());
        Bounds::new(start.min(end), start.max(end))
            .loosened(margin + self.origin.abs().max_element() as f32 * 1e-12)
    }

    /// A test that vectorises, and lets through every position within `margin` of the path along either axis.
    pub(crate) fn corridor(&self, margin: f32) -> impl Fn(Vec2) -> bool + Copy + use<> {
        let Self { origin, motion, .. } = *self;
        let bounds = self.bounds(0.0..self.end, margin);
        let width = f64::from(margin) * motion.abs().element_sum() * (1.0 + 1e-6);
        let slack = motion.length() * 1e-9;
        move |position| {
            let apart = position.as_dvec2() - origin;
            bounds.contains(position)
                & (apart.perp_dot(motion).abs() <= width + apart.abs().element_sum() * slack)
        }
    }
}
