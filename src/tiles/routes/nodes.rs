//! The arrays that a search fills in, and the first two phases, which read the map into them.

use super::rules::{FURTHEST_SEED, NOWHERE, Rules};
use crate::tiles::{map::TileMap, math::ring};
use glam::Vec2;

/// The distance across the narrow side of a tile of cost 1. A diagonal is then 17, which is within 0.2% of 12√2.
pub(super) const STEP: u32 = 12;
/// The distance of a wall. Goals are at 1, so no route is ever shorter and the search needs no test for walls.
pub(super) const WALL: u32 = 0;
pub(super) const UNREACHED: u32 = u32::MAX;
/// The work of searching one node. The unit of work is one node of a vector pass.
pub(super) const SEARCH_WORK: isize = 8;

/// Routes run between *nodes*. A node is a tile, or for a large body a block of tiles round one, which is open
/// only if they all are. A block of even width is centred on the edge of a tile, which is how such a body fits
/// a corridor of that width.
///
/// The arrays cover only the *window* of nodes that can be in range, line by line. It has a rim of walls, so
/// that no loop checks for an edge.
///
/// ```text
/// # # # # # #
/// # F . . . #     F is `first`, and `size` is [4, 2]
/// # . . . . #
/// # # # # # #
/// <- stride ->
/// ```
#[derive(Clone, Debug, Default)]
pub(super) struct Nodes {
    /// For each goal, the nearest open node, from which the search starts.
    pub seeds: Vec<Option<[i32; 2]>>,
    pub first: [i32; 2],
    pub size: [i32; 2],
    /// The length of a step across, down and along the diagonal.
    pub steps: [u32; 3],
    /// Zero for a wall.
    pub costs: Vec<u8>,
    pub distances: Vec<u32>,
    /// Packed as `waypoints.rs` describes.
    pub waypoints: Vec<u32>,
}

impl Nodes {
    pub fn clear(&mut self) {
        self.seeds.clear();
        self.costs.clear();
        self.distances.clear();
        self.waypoints.clear();
    }

    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.size[0] as usize + 2
    }

    /// The length of each array once it is full.
    pub fn count(&self) -> usize {
        self.stride() * (self.size[1] as usize + 2)
    }

    /// Where a node of the window or its rim is in the arrays.
    #[inline(always)]
    pub fn index(&self, [x, y]: [i32; 2]) -> usize {
        (y - self.first[1] + 1) as usize * self.stride() + (x - self.first[0] + 1) as usize
    }

    /// Adds the seed of the next goal. It tries ever larger rings round the goal, until no node of the next
    /// ring could be nearer than the best so far.
    pub fn add_seed(&mut self, map: &TileMap, rules: Rules, goal: [i32; 2], work: &mut isize) {
        let block = rules.block(map);
        let mut best: Option<(i32, [i32; 2])> = None;
        for radius in 0..if goal == NOWHERE { 0 } else { FURTHEST_SEED + 1 } {
            if best.is_some_and(|(squared, _)| squared <= radius * radius) {
                break;
            }
            for node in ring(goal, radius).filter(|&node| map.contains(node)) {
                *work -= SEARCH_WORK * block[1] as isize;
                let squared = (node[0] - goal[0]).pow(2) + (node[1] - goal[1]).pow(2);
                let is_better =
                    best.is_none_or(|best| squared < best.0) && rules.is_open(map, node);
                best = if is_better { Some((squared, node)) } else { best };
            }
        }
        self.seeds.push(best.map(|(_, node)| node));
    }

    /// Sizes the arrays for a window, given as its first node and its size.
    pub fn set_window(&mut self, map: &TileMap, window: [[i32; 2]; 2]) {
        [self.first, self.size] = window;
        let sides = (map.tile_size / map.tile_size.min_element()).min(Vec2::splat(16.0));
        let step = sides * STEP as f32;
        self.steps = [step.x, step.y, step.length()].map(|length| (length + 0.5) as u32);
        // The memory is only reserved, so that the cost of touching its pages is spread over the slices.
        self.costs.reserve(self.count());
        self.distances.reserve(self.count());
        self.waypoints.reserve(self.count());
    }

    /// Appends the costs and the starting distances of the next line.
    pub fn fill_line(&mut self, map: &TileMap, rules: Rules, work: &mut isize) {
        let (start, width) = (self.costs.len(), self.size[0] as usize);
        let line = (start / self.stride()) as i32 - 1;
        let [left, y] = [self.first[0], self.first[1] + line];
        self.costs.resize(start + self.stride(), 0);
        if (0..self.size[1]).contains(&line) {
            let costs = &mut self.costs[start + 1..][..width];
            match &map.costs {
                Some(all) => costs.copy_from_slice(&all[map.index([left, y])..][..width]),
                None => costs.fill(1),
            }
            // A wall closes every node whose block would cover it.
            let block = rules.block(map);
            let [before, after] =
                [block.map(|tiles| (tiles - 1) / 2), block.map(|tiles| tiles / 2)];
            let last = self.size[0] - 1;
            let walls = map.walls(rules.layers);
            walls.for_each_between(
                [left - before[0], y - before[1]],
                [left + last + after[0], y + after[1]],
                |[x, _]| match block[0] {
                    1 => costs[(x - left) as usize] = 0,
                    _ => costs[(x - left - after[0]).max(0) as usize
                        ..=(x - left + before[0]).min(last) as usize]
                        .fill(0),
                },
            );
            *work -= width as isize * block[1] as isize;
        }
        self.distances.extend(
            self.costs[start..].iter().map(|&cost| if cost == 0 { WALL } else { UNREACHED }),
        );
    }
}
