//! Rays, segments and swept circles.

use super::{Bounds, Hitbox, point};
use glam::{DVec2, Vec2};

/// The path of a point or a circle, for finding what it hits first. Nothing tunnels through it,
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
    end: f64,
    radius: f64,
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
    /// Where the ray's centre is at that time.
    pub position: Vec2,
    /// The unit vector out of the target's surface. Zero where there is none, such as deep inside
    /// a box.
    pub normal: Vec2,
}

impl<K> Hit<K> {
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
        Self { origin: point(origin).as_dvec2(), motion, end: f64::INFINITY, radius: 0.0 }
    }

    /// A segment, such as one tick of a bullet's flight.
    #[inline]
    pub fn between(from: impl Into<[f32; 2]>, to: impl Into<[f32; 2]>) -> Self {
        let origin = point(from).as_dvec2();
        Self { origin, motion: point(to).as_dvec2() - origin, end: 1.0, radius: 0.0 }
    }

    /// Sweeps a circle along the path instead of a point.
    #[inline]
    #[must_use]
    pub fn with_radius(self, radius: f32) -> Self {
        Self { radius: radius.into(), ..self }
    }

    /// Where it first touches `hitbox` standing at `position`, if it does.
    pub fn hit(&self, position: impl Into<[f32; 2]>, hitbox: Hitbox) -> Option<Hit> {
        let position = point(position);
        if !(self.is_valid() && position.is_finite()) {
            return None;
        }
        let from = self.origin - position.as_dvec2();
        let half = hitbox.half.as_dvec2();
        let radius = self.radius + f64::from(hitbox.radius);
        let time = entry(from, self.motion, half, radius).filter(|&time| time <= self.end)?;
        let contact = from + self.motion * time;
        let normal = if radius > 0.0 {
            hitbox.gap(contact).normalize_or_zero()
        } else if time > 0.0 {
            let inside = half - contact.abs();
            -self.motion.signum() * if inside.x <= inside.y { DVec2::X } else { DVec2::Y }
        } else {
            DVec2::ZERO
        };
        let position = (self.origin + self.motion * time).as_vec2();
        Some(Hit { target: (), time: time as f32, position, normal: normal.as_vec2() })
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.origin.is_finite() && self.motion.is_finite() && self.radius >= 0.0
    }

    /// Cuts the path into at most `most` segments of `length`, the last of which takes all the
    /// rest. Each comes with the time at which it ends.
    pub(crate) fn segments(self, length: f32, most: usize) -> impl Iterator<Item = (Bounds, f64)> {
        let step = (f64::from(length) + 2.0 * self.radius) / self.motion.length();
        let count = ((self.end / step).ceil() as usize).clamp(1, most);
        let at = move |time: f64| (self.origin + self.motion * time.min(1e80)).as_vec2();
        let mut from = at(0.0);
        (1..=count).map(move |index| {
            let time = if index == count { self.end } else { step * index as f64 };
            let (start, end) = (std::mem::replace(&mut from, at(time)), at(time));
            (Bounds::new(start.min(end), start.max(end)).loosened(self.radius as f32), time)
        })
    }
}

/// The first time at or after zero when `from + motion * time` is within `radius` of the box
/// from `-half` to `half`.
pub(super) fn entry(from: DVec2, motion: DVec2, half: DVec2, radius: f64) -> Option<f64> {
    if half == DVec2::ZERO {
        return enter_circle(from, motion, radius);
    }
    if radius == 0.0 {
        return enter_box(from, motion, half);
    }
    let sides = [DVec2::new(radius, 0.0), DVec2::new(0.0, radius)];
    let corners = [half, -half, DVec2::new(half.x, -half.y), DVec2::new(-half.x, half.y)];
    let sides = sides.map(|side| enter_box(from, motion, half + side));
    let corners = corners.map(|corner| enter_circle(from - corner, motion, radius));
    sides.into_iter().chain(corners).flatten().reduce(f64::min)
}

fn enter_circle(from: DVec2, motion: DVec2, radius: f64) -> Option<f64> {
    if from.length_squared() <= radius * radius {
        return Some(0.0);
    }
    let closing = -from.dot(motion);
    let speed = motion.length_squared();
    // Written with the cross product, which does not cancel for a distant circle.
    let across = from.perp_dot(motion);
    let spare = speed * radius * radius - across * across;
    (closing > 0.0 && spare >= 0.0).then(|| ((closing - spare.sqrt()) / speed).max(0.0))
}

fn enter_box(from: DVec2, motion: DVec2, half: DVec2) -> Option<f64> {
    let (mut enter, mut leave) = (0.0_f64, f64::INFINITY);
    for axis in 0..2 {
        if motion[axis] != 0.0 {
            let low = (-half[axis] - from[axis]) / motion[axis];
            let high = (half[axis] - from[axis]) / motion[axis];
            enter = enter.max(low.min(high));
            leave = leave.min(low.max(high));
        } else if from[axis].abs() > half[axis] {
            return None;
        }
    }
    (enter <= leave).then_some(enter + 0.0)
}
