//! Turns a position into a heading, by the waypoint of its node.

use super::nodes::{Nodes, STEP, UNREACHED, WALL};
use super::waypoints::{GOAL, KEEP, STOP, in_sight};
use crate::collections::WORD;
use crate::kernel::Output;
use crate::tiles::guide::Courses;
use crate::tiles::math::{floor_within, pick};
use glam::Vec2;

/// Finished routes, with what it takes to find the node under a position.
#[derive(Clone, Copy)]
pub(crate) struct Lookup<'a> {
    nodes: &'a Nodes,
    /// Where the goals stand now, which may have changed since the search.
    goals: &'a [Vec2],
    /// The top left of the window.
    origin: Vec2,
    tile_size: Vec2,
    size: Vec2,
    stride: u32,
}

impl<'a> Lookup<'a> {
    /// `origin` is the top left of the map's node `[0, 0]`.
    #[inline(always)]
    pub(super) fn new(nodes: &'a Nodes, goals: &'a [Vec2], origin: Vec2, tile_size: Vec2) -> Self {
        let pair = |[x, y]: [i32; 2]| Vec2::new(x as f32, y as f32);
        Self {
            nodes,
            goals: if goals.len() == nodes.seeds.len() { goals } else { &[] },
            origin: origin + pair(nodes.first) * tile_size,
            tile_size,
            size: pair(nodes.size),
            stride: nodes.stride() as u32,
        }
    }

    /// Whether `position` is in the window.
    #[inline(always)]
    pub fn covers(&self, position: Vec2) -> bool {
        let nodes = (position - self.origin) / self.tile_size;
        (nodes.x >= 0.0) & (nodes.y >= 0.0) & (nodes.x < self.size.x) & (nodes.y < self.size.y)
    }

    /// The nearest node of the window.
    #[inline(always)]
    fn node(&self, position: Vec2) -> [u32; 2] {
        let nodes = (position - self.origin) / self.tile_size;
        [floor_within(nodes.x, self.size.x - 1.0), floor_within(nodes.y, self.size.y - 1.0)]
    }

    #[inline(always)]
    fn index(&self, position: Vec2) -> u32 {
        let [x, y] = self.node(position);
        (y + 1) * self.stride + x + 1
    }

    /// The point to head for, for a waypoint that names a goal. Only the goal's seed node is known to be in
    /// sight, so from any other node the goal's position is clamped to that node.
    #[inline]
    fn target(&self, waypoint: u32) -> Vec2 {
        let goal = ((waypoint & !GOAL) >> 1) as usize;
        let seed = self.nodes.seeds.get(goal).copied().flatten().unwrap_or_default();
        let corner = self.origin
            + Vec2::from([0, 1].map(|axis| (seed[axis] - self.nodes.first[axis]) as f32))
                * self.tile_size;
        match self.goals.get(goal).filter(|goal| goal.is_finite()) {
            Some(&goal) if waypoint & 1 == 1 => goal,
            Some(&goal) => goal.clamp(corner, corner + self.tile_size),
            None => corner + self.tile_size / 2.0,
        }
    }

    /// The heading along one axis. `target` is used only if the waypoint names a goal.
    #[inline(always)]
    fn follow(&self, axis: usize, position: Vec2, waypoint: u32, target: Vec2) -> f32 {
        // Sign-extend the byte of this axis. From outside the window the step is zero, which leads to the
        // nearest node inside.
        let step = pick(self.covers(position), waypoint, 0).cast_signed() << (24 - 8 * axis) >> 24;
        let node = (self.node(position)[axis] as i32 + step) as f32;
        let ahead = self.origin[axis] + (node + 0.5) * self.tile_size[axis];
        // This selects by bit masks, since the compiler turns nested `if`s here into branches.
        let or = |condition: bool, first: f32, second: f32| {
            let mask = u32::from(condition).wrapping_neg();
            f32::from_bits(first.to_bits() & mask | second.to_bits() & !mask)
        };
        or(
            waypoint == STOP,
            0.0,
            or(
                waypoint == KEEP,
                f32::NAN,
                or(waypoint & GOAL == 0, ahead, target[axis]) - position[axis],
            ),
        )
    }

    /// Where the goal is that a waypoint names, or else infinitely far off.
    #[inline(always)]
    fn goal(&self, waypoint: u32) -> Vec2 {
        let goal = self.goals.get(((waypoint & !GOAL) >> 1) as usize);
        goal.copied().filter(|goal| goal.is_finite()).unwrap_or(Vec2::INFINITY)
    }

    /// The heading and the remaining distance at `position`, as in [`Courses`], and whether there is a route from there.
    #[inline(always)]
    pub fn course(&self, position: Vec2) -> (Vec2, f32, bool) {
        let waypoint = self.nodes.waypoints[self.index(position) as usize];
        let is_routed = self.covers(position) & (waypoint != STOP) & (waypoint != KEEP);
        if waypoint & GOAL != 0 {
            return (
                self.target(waypoint) - position,
                self.goal(waypoint).distance_squared(position),
                is_routed,
            );
        }
        let [x, y] = [
            self.follow(0, position, waypoint, Vec2::ZERO),
            self.follow(1, position, waypoint, Vec2::ZERO),
        ];
        (Vec2::new(x, y), f32::INFINITY, is_routed)
    }

    /// As [`course`](Self::course) for each. The loads have a loop to themselves, so that the rest is vector code.
    #[inline(always)]
    pub fn courses(
        &self,
        positions: &[Vec2; WORD],
        Courses { headings, remaining, .. }: &mut Courses,
    ) {
        let mut waypoints = [0; WORD];
        for lane in 0..WORD {
            waypoints[lane] = self.index(positions[lane]);
        }
        for waypoint in &mut waypoints {
            *waypoint = self.nodes.waypoints.get(*waypoint as usize).copied().unwrap_or(STOP);
        }
        // The vector loops assume that any goal is the first. The few lanes with another are redone below.
        let first_in_sight = in_sight(STOP, 0);
        let target = self.target(first_in_sight);
        // The axes have a loop each, or the compiler would vectorise over one row's x and y and not over rows.
        let [mut xs, mut ys] = [[0.0; WORD]; 2];
        for lane in 0..WORD {
            xs[lane] = self.follow(0, positions[lane], waypoints[lane], target);
        }
        for lane in 0..WORD {
            ys[lane] = self.follow(1, positions[lane], waypoints[lane], target);
        }
        for lane in 0..WORD {
            headings[lane] = Vec2::new(xs[lane], ys[lane]);
        }
        let goal = self.goal(first_in_sight);
        for lane in 0..WORD {
            remaining[lane] = pick(
                waypoints[lane] & GOAL == 0,
                f32::INFINITY,
                goal.distance_squared(positions[lane]),
            );
        }
        if waypoints.iter().fold(0, |most, &waypoint| waypoint.max(most)) > first_in_sight {
            for lane in (0..WORD).filter(|&lane| waypoints[lane] > first_in_sight) {
                (headings[lane], remaining[lane], _) = self.course(positions[lane]);
            }
        }
    }

    /// Sets each of `distances` to the [`distance`](Self::distance) of its position, if it has one.
    #[inline(always)]
    pub fn distances(&self, positions: &[Vec2; WORD], distances: &mut [f32; WORD]) {
        let (mut found, unit) = ([0; WORD], self.tile_size.min_element());
        for lane in 0..WORD {
            found[lane] = pick(self.covers(positions[lane]), self.index(positions[lane]), 0);
        }
        // The first node is of the rim, and so a wall.
        for found in &mut found {
            *found = self.nodes.distances.get(*found as usize).copied().unwrap_or(WALL);
        }
        let zero = std::hint::black_box(0);
        for lane in 0..WORD {
            let distance = found[lane].wrapping_sub(1) as f32 / STEP as f32 * unit;
            let has_one = (found[lane] != WALL) & (found[lane] != UNREACHED);
            distances[lane] =
                <&mut [f32]>::disguise(pick(has_one, distance, distances[lane]), zero);
        }
    }

    pub fn distance(&self, position: Vec2) -> Option<f32> {
        let distance = self.nodes.distances[self.index(position) as usize];
        (self.covers(position) && distance != WALL && distance != UNREACHED)
            .then(|| (distance - 1) as f32 / STEP as f32 * self.tile_size.min_element())
    }
}
