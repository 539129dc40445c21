//! Lines of sight, with a memory of the walls that have lately blocked some.
//!
//! Rows that are searched one after another stand close together, and one wall often hides hundreds of targets from them all. A test
//! against a remembered wall is far cheaper than a ray.

use super::quest::Quest;
use crate::geom::Bounds;
use fearless_simd::{f32x8, mask32x8, prelude::*};
use glam::Vec2;

const REMEMBERED: usize = 4;

pub(super) struct Sight<'a> {
    obstacle: Option<&'a dyn Fn(Vec2, Vec2) -> Option<Bounds>>,
    walls: [Option<Bounds>; REMEMBERED],
}

impl<'a> Sight<'a> {
    pub fn of(quest: Quest<'a>) -> Self {
        Self { obstacle: quest.obstacle, walls: [None; REMEMBERED] }
    }

    /// Whether a row at `from` can see a target at `to`.
    #[inline]
    pub fn is_clear(&mut self, from: Vec2, to: Vec2) -> bool {
        let Some(wall) = self.obstacle.and_then(|obstacle| obstacle(from, to)) else { return true };
        if !self.walls.contains(&Some(wall)) {
            self.walls.rotate_right(1);
            self.walls[0] = Some(wall);
        }
        false
    }

    /// The lanes for which the line from `from` by `[dx, dy]` surely goes through a remembered wall.
    #[inline(always)]
    pub fn hidden<S: Simd>(&self, simd: S, from: Vec2, [dx, dy]: [f32x8<S>; 2]) -> mask32x8<S> {
        let mut hidden = mask32x8::splat(simd, false);
        for wall in self.walls.iter().map_while(|wall| *wall) {
            // A line and a box meet unless one of three axes parts them. The margins are for rounding.
            let (center, half) = (wall.center() - from, wall.size() * 0.5);
            let (across, down) = (dx.abs(), dy.abs());
            let off_line = (dx * center.y - dy * center.x).abs()
                + (across + down) * (center.abs().max_element() * 1e-6);
            hidden |= (dx * 0.5 - center.x).abs().simd_lt((across * 0.5 + half.x) * 0.9999)
                & (dy * 0.5 - center.y).abs().simd_lt((down * 0.5 + half.y) * 0.9999)
                & off_line.simd_lt(down * half.x + across * half.y);
        }
        hidden
    }
}
