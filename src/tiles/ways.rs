//! Which way to go from each node: working it out from the distances, and looking it up.
//!
//! A way is always a point to head for, packed into 32 bits:
//!
//! ```text
//! 1 | goal number | is the goal's own node                 straight for a goal
//! 0 | KEEP | CORNER | nodes down: i8 | nodes across: i8    a node near or far; zero is to stop
//! ```
//!
//! A far one stands for the slope of the distances, so that neighbours walk side by side instead of falling into single file.

use super::floor_within;
use super::routes::{Routes, STEP, UNREACHED, WALL};
use crate::collections::WORD;
use crate::kernel::vectorised;
use glam::Vec2;

pub(super) const STOP: u32 = 0;
/// It is just so that a box clears a corner that it would otherwise walk into, and has to stay so.
pub(super) const CORNER: u32 = 1 << 16;
/// Deep in a wall, where the body is about to be put out anyway.
const KEEP: u32 = 1 << 17;
pub(super) const GOAL: u32 = 1 << 31;
pub(super) const FAR: f32 = 127.0;

pub(super) fn at_goal(goal: usize) -> u32 {
    GOAL | (goal as u32) << 1 | 1
}

/// What `way` becomes when a goal is in sight.
#[inline]
pub(super) fn in_sight(way: u32, goal: usize) -> u32 {
    if way & (GOAL | CORNER) == 0 { GOAL | (goal as u32) << 1 } else { way }
}

#[inline(always)]
pub(super) fn pack(across: i32, down: i32) -> u32 {
    (across & 0xff | (down & 0xff) << 8) as u32
}

#[inline(always)]
pub(super) fn pick<T>(condition: bool, first: T, second: T) -> T {
    if condition { first } else { second }
}

/// From the distances of a node and its neighbours, with no branch. `aspect` makes up for tiles that are not square.
#[inline(always)]
fn way_from(around: [[u32; 3]; 3], aspect: Vec2) -> u32 {
    // Counting from zero again makes a wall the greatest of all.
    const BLOCKED: u32 = WALL.wrapping_sub(1);
    let at = |x: usize, y: usize| around[y][x].wrapping_sub(1);
    let own = at(1, 1);
    let (is_west, is_north) = (at(0, 1) < at(2, 1), at(1, 0) < at(1, 2));
    let (east, south) = (pick(is_west, -1, 1), pick(is_north, -1, 1));
    let column = |y| pick(is_west, at(0, y), at(2, y));
    let line = |x| pick(is_north, at(x, 0), at(x, 2));
    let (across, down) = (own - own.min(column(1)), own - own.min(line(1)));
    // Where two routes part, round a pillar say, take one of them.
    let is_ridge = pick(is_west, line(0), line(2)) >= own;
    let is_steeper_across = across >= down;
    let across = pick(is_ridge & !is_steeper_across, 0, across);
    let down = pick(is_ridge & is_steeper_across, 0, down);

    let slope = Vec2::new(across as i32 as f32, down as i32 as f32) * aspect;
    let scale = FAR / pick(slope.x > slope.y, slope.x, slope.y);
    let nodes = |slope: f32| floor_within(slope * scale + 0.5, FAR) as i32;
    let downhill = pack(nodes(slope.x) * east, nodes(slope.y) * south);
    let juts = |ahead, beside| (ahead == BLOCKED) & (beside != BLOCKED);
    let way = pick(
        (across == 0) & (juts(line(0), at(0, 1)) | juts(line(2), at(2, 1))),
        CORNER | pack(0, south),
        downhill,
    );
    let way = pick(
        (down == 0) & (juts(column(0), at(1, 0)) | juts(column(2), at(1, 2))),
        CORNER | pack(east, 0),
        way,
    );

    // For a node in a wall, or on a cheap diagonal through dear ground.
    let mut lowest = (own, pick(own == BLOCKED, KEEP, STOP));
    for (x, y) in [(0, 1), (2, 1), (1, 0), (1, 2), (0, 0), (2, 0), (0, 2), (2, 2)] {
        let cuts_corner = (own != BLOCKED) & ((at(x, 1) == BLOCKED) | (at(1, y) == BLOCKED));
        let is_lower = (at(x, y) < lowest.0) & !cuts_corner;
        lowest = (
            pick(is_lower, at(x, y), lowest.0),
            pick(is_lower, pack(x as i32 - 1, y as i32 - 1), lowest.1),
        );
    }
    let otherwise = pick(lowest.0 == UNREACHED - 1, STOP, lowest.1);
    pick(own == UNREACHED - 1, STOP, pick((own == BLOCKED) | (across | down == 0), otherwise, way))
}

impl Routes {
    pub(super) fn point_line(&mut self, work: &mut isize) {
        let (start, stride) = (self.ways.len(), self.stride());
        self.ways.resize(start + stride, STOP);
        if start == 0 || start + stride == self.distances.len() {
            return;
        }
        let width = stride - 2;
        let narrow = self.map.tile_size.min_element() / self.map.tile_size;
        let ways = &mut self.ways[start + 1..][..width];
        let near = |x: usize, y: usize| &self.distances[start + y * stride + x - stride..][..width];
        vectorised!(|_| {
            let [above, level, below] = [
                [near(0, 0), near(1, 0), near(2, 0)],
                [near(0, 1), near(1, 1), near(2, 1)],
                [near(0, 2), near(1, 2), near(2, 2)],
            ];
            for x in 0..width {
                let around = [
                    [above[0][x], above[1][x], above[2][x]],
                    [level[0][x], level[1][x], level[2][x]],
                    [below[0][x], below[1][x], below[2][x]],
                ];
                ways[x] = way_from(around, narrow * narrow);
            }
        });
        *work -= width as isize;
    }

    /// For finished routes, and goals that now stand at `goals`.
    pub fn lookup<'a>(&'a self, goals: &'a [Vec2]) -> Lookup<'a> {
        let tile_size = self.map.tile_size;
        let pair = |[x, y]: [i32; 2]| Vec2::new(x as f32, y as f32);
        Lookup {
            routes: self,
            goals: if goals.len() == self.seeds.len() { goals } else { &[] },
            origin: self.rules.origin(&self.map) + pair(self.first) * tile_size,
            tile_size,
            size: pair(self.size),
            stride: self.stride() as u32,
        }
    }
}

/// Finished routes, as positions see them.
#[derive(Clone, Copy)]
pub(super) struct Lookup<'a> {
    routes: &'a Routes,
    goals: &'a [Vec2],
    /// The top left of the window.
    origin: Vec2,
    tile_size: Vec2,
    size: Vec2,
    stride: u32,
}

impl Lookup<'_> {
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

    /// The point of a way that leads to a goal. What is in sight is only the goal's node, so from elsewhere it is held to that.
    #[inline]
    fn target(&self, way: u32) -> Vec2 {
        let goal = ((way & !GOAL) >> 1) as usize;
        let seed = self.routes.seeds.get(goal).copied().flatten().unwrap_or_default();
        let corner = self.origin
            + Vec2::from([0, 1].map(|axis| (seed[axis] - self.routes.first[axis]) as f32))
                * self.tile_size;
        match self.goals.get(goal).filter(|goal| goal.is_finite()) {
            Some(&goal) if way & 1 == 1 => goal,
            Some(&goal) => goal.clamp(corner, corner + self.tile_size),
            None => corner + self.tile_size / 2.0,
        }
    }

    /// One part of the heading.
    #[inline(always)]
    fn follow(&self, axis: usize, position: Vec2, way: u32, target: Vec2) -> f32 {
        // From off the map, the first thing is to get on to it.
        let step = pick(self.covers(position), way, 0).cast_signed() << (24 - 8 * axis) >> 24;
        let node = (self.node(position)[axis] as i32 + step) as f32;
        let ahead = self.origin[axis] + (node + 0.5) * self.tile_size[axis];
        // By bits, or it would be a branch.
        let or = |condition: bool, first: f32, second: f32| {
            let mask = u32::from(condition).wrapping_neg();
            f32::from_bits(first.to_bits() & mask | second.to_bits() & !mask)
        };
        or(
            way == STOP,
            0.0,
            or(way == KEEP, f32::NAN, or(way & GOAL == 0, ahead, target[axis]) - position[axis]),
        )
    }

    /// From `position` to the point that it should head for. Zero is to stop, and NaN to keep its course.
    #[inline]
    pub fn heading(&self, position: Vec2) -> Vec2 {
        let way = self.routes.ways[self.index(position) as usize];
        let target = if way & GOAL == 0 { Vec2::ZERO } else { self.target(way) };
        Vec2::new(self.follow(0, position, way, target), self.follow(1, position, way, target))
    }

    /// As [`heading`](Self::heading), if there is a route from there.
    #[inline]
    pub fn heading_if_routed(&self, position: Vec2) -> Option<Vec2> {
        let way = self.routes.ways[self.index(position) as usize];
        (self.covers(position) && way != STOP && way != KEEP).then(|| self.heading(position))
    }

    /// As [`heading`](Self::heading) for each. The loads have a loop to themselves, so that the rest is vector code.
    #[inline(always)]
    pub fn headings(&self, positions: &[Vec2; WORD], headings: &mut [Vec2; WORD]) {
        let mut ways = [0; WORD];
        for lane in 0..WORD {
            ways[lane] = self.index(positions[lane]);
        }
        for way in &mut ways {
            *way = self.routes.ways.get(*way as usize).copied().unwrap_or(STOP);
        }
        let first_in_sight = in_sight(STOP, 0);
        let target = self.target(first_in_sight);
        // Apart, since the compiler would otherwise make a vector of one row's x and y.
        let [mut xs, mut ys] = [[0.0; WORD]; 2];
        for lane in 0..WORD {
            xs[lane] = self.follow(0, positions[lane], ways[lane], target);
        }
        for lane in 0..WORD {
            ys[lane] = self.follow(1, positions[lane], ways[lane], target);
        }
        for lane in 0..WORD {
            headings[lane] = Vec2::new(xs[lane], ys[lane]);
        }
        if ways.iter().fold(0, |most, &way| way.max(most)) > first_in_sight {
            for lane in (0..WORD).filter(|&lane| ways[lane] > first_in_sight) {
                headings[lane] = self.target(ways[lane]) - positions[lane];
            }
        }
    }

    pub fn distance(&self, position: Vec2) -> Option<f32> {
        let distance = self.routes.distances[self.index(position) as usize];
        (self.covers(position) && distance != WALL && distance != UNREACHED)
            .then(|| (distance - 1) as f32 / STEP as f32 * self.tile_size.min_element())
    }
}
