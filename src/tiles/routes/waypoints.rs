//! Works out each node's *waypoint*, the point that a row there heads for, from the distances round it.
//!
//! A waypoint is packed into 32 bits, in one of two forms:
//!
//! ```text
//! 1 | goal number | is the goal's own node                 straight for a goal
//! 0 | KEEP | CORNER | nodes down: i8 | nodes across: i8    the centre of another node
//! ```
//!
//! On open ground that node is [`FAR`] away down the slope of the distances. Neighbouring rows then walk side
//! by side, where heading for the next node would put them in single file.

use super::nodes::{Nodes, UNREACHED, WALL};
use crate::kernel::vectorised;
use crate::tiles::math::{floor_within, pick};
use glam::Vec2;

/// The node has no route.
pub(super) const STOP: u32 = 0;
/// Marks a sidestep that takes a box-shaped body clear of a wall's corner. A goal in sight does not replace such
/// a waypoint, since heading straight for it would catch the body on that corner.
const CORNER: u32 = 1 << 16;
/// The node is deep in a wall. A row there keeps its course, since `slide` is about to put it out.
pub(super) const KEEP: u32 = 1 << 17;
pub(super) const GOAL: u32 = 1 << 31;
/// The most nodes that an `i8` can hold.
const FAR: f32 = 127.0;

/// The waypoint of a goal's own node.
pub(super) fn at_goal(goal: usize) -> u32 {
    GOAL | (goal as u32) << 1 | 1
}

/// What `waypoint` becomes when a goal is in sight.
#[inline]
pub(super) fn in_sight(waypoint: u32, goal: usize) -> u32 {
    if waypoint & (GOAL | CORNER) == 0 { GOAL | (goal as u32) << 1 } else { waypoint }
}

#[inline(always)]
fn pack(across: i32, down: i32) -> u32 {
    (across & 0xff | (down & 0xff) << 8) as u32
}

/// The waypoint of the middle node of these 3 × 3 distances. It has no branch, so that it vectorises. `aspect`
/// makes up for tiles that are not square.
#[inline(always)]
fn waypoint_from(around: [[u32; 3]; 3], aspect: Vec2) -> u32 {
    // Subtracting one wraps a wall's distance round to the greatest value, so that no slope leads into it.
    const BLOCKED: u32 = WALL.wrapping_sub(1);
    let at = |x: usize, y: usize| around[y][x].wrapping_sub(1);
    let own = at(1, 1);

    // 1. Find how far the distance falls towards the lower neighbour on each axis.
    let (is_west, is_north) = (at(0, 1) < at(2, 1), at(1, 0) < at(1, 2));
    let (east, south) = (pick(is_west, -1, 1), pick(is_north, -1, 1));
    let column = |y| pick(is_west, at(0, y), at(2, y));
    let line = |x| pick(is_north, at(x, 0), at(x, 2));
    let (across, down) = (own - own.min(column(1)), own - own.min(line(1)));
    // If the diagonal between those two is no lower, routes part here, as before a pillar. Take the steeper.
    let is_ridge = pick(is_west, line(0), line(2)) >= own;
    let is_steeper_across = across >= down;
    let across = pick(is_ridge & !is_steeper_across, 0, across);
    let down = pick(is_ridge & is_steeper_across, 0, down);

    // 2. Scale that slope until its longer part is `FAR` nodes.
    let slope = Vec2::new(across as i32 as f32, down as i32 as f32) * aspect;
    let scale = FAR / pick(slope.x > slope.y, slope.x, slope.y);
    let nodes = |slope: f32| floor_within(slope * scale + 0.5, FAR) as i32;
    let downhill = pack(nodes(slope.x) * east, nodes(slope.y) * south);

    // 3. If the slope runs along an axis and a wall juts out diagonally ahead, head for the centre of the next
    // node instead, which lines the body up with the gap.
    let juts = |ahead, beside| (ahead == BLOCKED) & (beside != BLOCKED);
    let waypoint = pick(
        (across == 0) & (juts(line(0), at(0, 1)) | juts(line(2), at(2, 1))),
        CORNER | pack(0, south),
        downhill,
    );
    let waypoint = pick(
        (down == 0) & (juts(column(0), at(1, 0)) | juts(column(2), at(1, 2))),
        CORNER | pack(east, 0),
        waypoint,
    );

    // 4. A node in a wall has no slope, nor has one on a cheap diagonal through dear ground. Those head for the
    // lowest of their eight neighbours.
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
    pick(
        own == UNREACHED - 1,
        STOP,
        pick((own == BLOCKED) | (across | down == 0), otherwise, waypoint),
    )
}

/// Appends the waypoints of the next line.
pub(super) fn point_line(nodes: &mut Nodes, tile_size: Vec2, work: &mut isize) {
    let (start, stride) = (nodes.waypoints.len(), nodes.stride());
    nodes.waypoints.resize(start + stride, STOP);
    if start == 0 || start + stride == nodes.distances.len() {
        return;
    }
    let narrow = tile_size.min_element() / tile_size;
    let waypoints = &mut nodes.waypoints[start + 1..][..stride - 2];
    let distances = &nodes.distances[start - stride..];
    vectorised!(|_| find_waypoints(distances, narrow * narrow, waypoints));
    *work -= stride as isize - 2;
}

/// `distances` starts with three whole lines, and `waypoints` is the middle one without its rim.
#[inline(always)]
fn find_waypoints(distances: &[u32], aspect: Vec2, waypoints: &mut [u32]) {
    // Nine slices of one length let the compiler drop the bounds checks and vectorise.
    let width = waypoints.len();
    let near = |x: usize, y: usize| &distances[y * (width + 2) + x..][..width];
    let above = [near(0, 0), near(1, 0), near(2, 0)];
    let level = [near(0, 1), near(1, 1), near(2, 1)];
    let below = [near(0, 2), near(1, 2), near(2, 2)];
    for x in 0..width {
        let around = [
            [above[0][x], above[1][x], above[2][x]],
            [level[0][x], level[1][x], level[2][x]],
            [below[0][x], below[1][x], below[2][x]],
        ];
        waypoints[x] = waypoint_from(around, aspect);
    }
}
