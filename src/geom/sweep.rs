//! When a moving solid first touches a still one.

use super::Edges;
use super::rounded_box::{RoundedBox, from_box, unturn, within};
use glam::DVec2;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Impact {
    pub time: f64,
    /// The unit vector out of the still solid, or zero deep inside it.
    pub normal: DVec2,
    /// Whether it met a sharp corner head on, so that either face's normal would do.
    pub is_corner: bool,
}

/// The first touch at or after time zero, where `mover` covers `motion` in each unit of time.
#[inline]
pub(crate) fn impact(mover: &RoundedBox, motion: DVec2, target: &RoundedBox) -> Option<Impact> {
    let Some(axis) = target.shared_axis(mover) else {
        return between_turned(mover, motion, target);
    };
    let from = unturn(axis, mover.center - target.center);
    let motion = unturn(axis, motion);
    let half = mover.half + target.half;
    let radius = mover.radius + target.radius;
    let time = entry(from, motion, half, radius)?;
    let (normal, is_corner) = if radius == 0.0 && time > 0.0 {
        face_entered(from, motion, half)
    } else {
        let (distance, normal) = from_box(half, from + motion * time);
        let has_surface = distance > 0.0 || distance == 0.0 && half != DVec2::ZERO;
        (if has_surface { normal } else { DVec2::ZERO }, false)
    };
    Some(Impact { time, normal: axis.rotate(normal) + 0.0, is_corner })
}

/// The normal of the face through which a point enters a box, and whether it enters at a corner.
///
/// The point is inside once it is between both pairs of sides, so the face belongs to the pair that it
/// reaches last. The nearest face would be wrong for a path that runs along an edge.
fn face_entered(from: DVec2, motion: DVec2, half: DVec2) -> (DVec2, bool) {
    let [x, y] = [0, 1].map(|axis| match motion[axis] {
        0.0 => f64::NEG_INFINITY,
        speed => (-half[axis] * speed.signum() - from[axis]) / speed,
    });
    let face = if x >= y { DVec2::X } else { DVec2::Y };
    (-motion.signum() * face, (x - y).abs() <= 1e-6 * x.max(y))
}

/// As [`impact`], for solids at different angles. Two convex solids first touch at a corner of one or
/// the other, so each corner is swept against the other solid.
fn between_turned(mover: &RoundedBox, motion: DVec2, target: &RoundedBox) -> Option<Impact> {
    let radius = mover.radius + target.radius;
    let corners_against = |moving: &RoundedBox, motion, still: &RoundedBox| {
        let local = |vector| unturn(still.axis, vector);
        let apart = moving.center - still.center;
        moving
            .corners()
            .map(|corner| entry(local(apart + corner), local(motion), still.half, radius))
    };
    let time = if mover.meets(target, Edges::Included) {
        0.0
    } else {
        let times =
            [corners_against(mover, motion, target), corners_against(target, -motion, mover)];
        times.into_iter().flatten().flatten().reduce(f64::min)?
    };
    let (distance, normal) =
        target.separation(&RoundedBox { center: mover.center + motion * time, ..*mover });
    let is_deep = time == 0.0 && distance + radius < 0.0;
    Some(Impact { time, normal: if is_deep { DVec2::ZERO } else { normal }, is_corner: false })
}

/// As [`impact`], but only if the mover goes on into the target, and does not merely graze or leave it.
pub(crate) fn penetration(
    mover: &RoundedBox,
    motion: DVec2,
    target: &RoundedBox,
) -> Option<Impact> {
    let mut first = impact(mover, motion, target)?;
    if first.time == 0.0 {
        // The distance along a straight path is convex: if it does not fall at first, it never does.
        first.normal = target.separation(mover).1;
        if first.normal.dot(motion) >= -1e-6 * motion.length() {
            return None;
        }
    }
    // The position that an earlier hit gave was rounded to `f32`, perhaps to just inside the target. So
    // the hit counts only if it still happens with both solids shrunk by that much.
    let slop =
        (mover.center + motion * first.time).abs().max_element().max(mover.radius) * 2.5e-7 + 1e-30;
    let shrunk = |solid: &RoundedBox| {
        let half = (solid.half - (slop - solid.radius).max(0.0)).max(DVec2::ZERO);
        RoundedBox { half, radius: (solid.radius - slop).max(0.0), ..*solid }
    };
    impact(&shrunk(mover), motion, &shrunk(target)).map(|_| first)
}

/// The first time at or after zero when `from + motion * time` is within `radius` of the box
/// from `-half` to `half`.
pub(crate) fn entry(from: DVec2, motion: DVec2, half: DVec2, radius: f64) -> Option<f64> {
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
    if within(from, radius) {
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
    through_box(from, motion, half).map(|times| times.start)
}

/// The times, from zero on, at which `from + motion * time` is in the box from `-half` to `half`.
pub(crate) fn through_box(from: DVec2, motion: DVec2, half: DVec2) -> Option<std::ops::Range<f64>> {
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
    (enter <= leave).then_some(enter + 0.0..leave)
}
