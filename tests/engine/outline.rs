//! Hitboxes as polygons with a radius, measured edge by edge. It shares no code with the library.

use crate::dice::{Dice, heading};
use glam::DVec2;
use sward::prelude::*;

#[derive(Clone, Copy, Debug)]
pub struct Outline {
    pub hitbox: Hitbox,
    pub corners: [DVec2; 4],
    pub radius: f64,
}

fn to_segment(point: DVec2, from: DVec2, to: DVec2) -> f64 {
    let along = (point - from).dot(to - from) / from.distance_squared(to);
    point.distance(from + (to - from) * if along > 0.0 { along.min(1.0) } else { 0.0 })
}

impl Outline {
    pub fn circle(radius: f32) -> Self {
        Self { hitbox: Hitbox::circle(radius), corners: [DVec2::ZERO; 4], radius: radius.into() }
    }

    pub fn rect(width: f32, height: f32) -> Self {
        let half = Vec2::new(width, height).as_dvec2() / 2.0;
        let corners = [half, DVec2::new(-half.x, half.y), -half, DVec2::new(half.x, -half.y)];
        Self { hitbox: Hitbox::rect(width, height), corners, radius: 0.0 }
    }

    /// Of any kind, and up to about `size` across.
    pub fn random(dice: &mut Dice, size: f32) -> Self {
        let [from, to, offset] =
            [(); 3].map(|()| dice.point(Vec2::splat(-0.5), Vec2::splat(0.5)) * size);
        let sizes = dice.point(Vec2::splat(0.1), Vec2::ONE) * size;
        let mut own = match dice.below(6) {
            0 => Self::circle(0.0),
            1 | 2 => Self::circle(sizes.x / 2.0),
            3 | 4 => Self::rect(sizes.x, sizes.y),
            _ => Self {
                hitbox: Hitbox::capsule(from, to, sizes.x / 4.0),
                corners: [from, to, to, from].map(|end| end.as_dvec2()),
                radius: (sizes.x / 4.0).into(),
            },
        };
        if dice.below(3) == 0 {
            own = Self { hitbox: own.hitbox.with_offset(offset), ..own.at(offset) };
        }
        if dice.below(3) == 0 {
            let angle = dice.between(-7.0, 7.0);
            own.hitbox = own.hitbox.rotated(angle);
            own.corners = own.corners.map(|corner| heading(angle).as_dvec2().rotate(corner));
        }
        own
    }

    /// Moves the corners, and not the hitbox.
    pub fn at(self, position: Vec2) -> Self {
        Self { corners: self.corners.map(|corner| corner + position.as_dvec2()), ..self }
    }

    fn edges(&self) -> [(DVec2, DVec2); 4] {
        [0, 1, 2, 3].map(|index| (self.corners[index], self.corners[(index + 1) % 4]))
    }

    fn holds(&self, point: DVec2) -> bool {
        self.edges().iter().all(|&(from, to)| (to - from).perp_dot(point - from) > 0.0)
    }

    /// From edge to edge, and zero if they overlap.
    pub fn gap(&self, other: &Self) -> f64 {
        let parts = |(a, b): (DVec2, DVec2), (c, d): (DVec2, DVec2)| {
            (b - a).perp_dot(c - a) * (b - a).perp_dot(d - a) < 0.0
        };
        let mut least = f64::INFINITY;
        for own in self.edges() {
            for theirs in other.edges() {
                if parts(own, theirs) && parts(theirs, own)
                    || self.holds(theirs.0)
                    || other.holds(own.0)
                {
                    return 0.0;
                }
                least = least
                    .min(to_segment(own.0, theirs.0, theirs.1))
                    .min(to_segment(theirs.0, own.0, own.1));
            }
        }
        (least - self.radius - other.radius).max(0.0)
    }

    pub fn distance(&self, point: Vec2) -> f32 {
        self.gap(&Self::circle(0.0).at(point)) as f32
    }
}
