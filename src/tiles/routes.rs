//! The routes to some goals: what was asked for, the result, and the steps from one to the other.

use super::search::Frontier;
use super::sight::Wedge;
use super::{TileMap, ring};
use crate::geom::Layers;
use crate::work::Counter;
use glam::Vec2;

/// A step across the narrow side of a tile of cost 1. Seventeen twelfths is within 0.2% of √2.
pub(super) const STEP: u32 = 12;
/// Distances count from 1, so that a wall is 0 and nothing ever improves on it.
pub(super) const WALL: u32 = 0;
pub(super) const UNREACHED: u32 = u32::MAX;
/// Work is counted in tiles of a vector pass. Searching one takes as long as this many.
pub(super) const SEARCH_WORK: isize = 8;
/// A body can be this many tiles wide.
const WIDEST: f32 = 32.0;
/// How many tiles away a goal in a wall looks for open ground.
const FURTHEST_STAND_IN: i32 = 64;
/// The node of a goal that is at NaN.
pub(super) const NOWHERE: [i32; 2] = [-1; 2];

/// Who the routes are for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Rules {
    pub layers: Layers,
    pub clearance: f32,
    pub range: f32,
    /// Tiles to search in a slice.
    pub budget: u32,
}

impl Rules {
    /// How many tiles a body takes up, across and down.
    pub fn block(self, map: &TileMap) -> [i32; 2] {
        (2.0 * self.clearance / map.tile_size)
            .ceil()
            .clamp(Vec2::ONE, Vec2::splat(WIDEST))
            .to_array()
            .map(|tiles| tiles as i32)
    }

    /// The top left of node `[0, 0]`.
    pub fn origin(self, map: &TileMap) -> Vec2 {
        map.origin
            + Vec2::from(self.block(map).map(|tiles| if tiles % 2 == 0 { 0.5 } else { 0.0 }))
                * map.tile_size
    }

    /// The node that is nearest to each of `positions`.
    pub fn nodes_at(self, map: &TileMap, positions: &[Vec2]) -> impl Iterator<Item = [i32; 2]> {
        let origin = self.origin(map);
        positions.iter().map(move |&position| match (position - origin) / map.tile_size {
            tiles if tiles.is_nan() => NOWHERE,
            tiles => [0, 1].map(|axis| (tiles[axis] as i32).clamp(0, map.size[axis] - 1)),
        })
    }
}

/// The steps, in order. Each can stop and go on later.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    Seeding,
    Filling,
    Searching,
    Pointing,
    /// With the number of goals that have looked round.
    Sighting(usize),
    Done,
}

/// Routes run between *nodes*. A node is a tile, or for a large body a block of tiles round one, which is open only if they all
/// are. A block of even width is centred on the edge of a tile, which is how such a body fits a corridor of that width.
///
/// The arrays cover only the window of nodes that can be in range, with a rim of walls so that no loop checks an edge.
#[derive(Debug)]
pub(super) struct Routes {
    pub map: TileMap,
    pub rules: Rules,
    pub goals: Vec<[i32; 2]>,

    /// For each goal, the open node that stands for it.
    pub seeds: Vec<Option<[i32; 2]>>,
    /// The window's first node and its size, without the rim.
    pub first: [i32; 2],
    pub size: [i32; 2],
    /// Zero for a wall.
    pub costs: Vec<u8>,
    pub distances: Vec<u32>,
    /// As `ways.rs` has them.
    pub ways: Vec<u32>,

    pub frontier: Frontier,
    pub wedges: Vec<Wedge>,
    phase: Phase,
    slices: u32,
}

impl Routes {
    pub fn new(map: &TileMap, rules: Rules) -> Self {
        Self {
            map: map.clone(),
            rules,
            goals: Vec::new(),
            seeds: Vec::new(),
            first: [0; 2],
            size: [1; 2],
            costs: Vec::new(),
            distances: Vec::new(),
            ways: Vec::new(),
            frontier: Frontier::default(),
            wedges: Vec::new(),
            phase: Phase::Seeding,
            slices: 0,
        }
    }

    /// Starts again, and keeps the buffers.
    pub fn restart(&mut self, map: &TileMap, rules: Rules, goals: &[[i32; 2]]) {
        self.map.clone_from(map);
        self.rules = rules;
        goals.clone_into(&mut self.goals);
        self.seeds.clear();
        self.costs.clear();
        self.distances.clear();
        self.ways.clear();
        self.wedges.clear();
        self.phase = Phase::Seeding;
        self.slices = 0;
    }

    /// Whether `slices` slices are enough to finish. It does only those that have not been done, so the answer is the same
    /// when a rollback asks again.
    pub fn finishes_in(&mut self, slices: u32) -> bool {
        while self.phase != Phase::Done && self.slices < slices {
            let whole = (self.rules.budget.min(1 << 27) as isize) * SEARCH_WORK;
            let mut work = whole;
            while work > 0 && self.phase != Phase::Done {
                self.advance(&mut work);
            }
            Counter::TilesVisited.add((whole - work) as usize / SEARCH_WORK as usize);
            self.slices += 1;
        }
        self.phase == Phase::Done && self.slices <= slices
    }

    fn advance(&mut self, work: &mut isize) {
        let lines = self.size[1] as usize + 2;
        match self.phase {
            Phase::Seeding => match self.goals.get(self.seeds.len()) {
                Some(&goal) => self.seeds.push(self.stand_in(goal, work)),
                None => {
                    self.choose_window();
                    self.phase = Phase::Filling;
                }
            },
            Phase::Filling if self.costs.len() < lines * self.stride() => self.fill_line(work),
            Phase::Filling => {
                self.start_search();
                self.phase = Phase::Searching;
            }
            Phase::Searching if !self.frontier.is_empty() => self.search(work),
            Phase::Searching => self.phase = Phase::Pointing,
            Phase::Pointing if self.ways.len() < lines * self.stride() => self.point_line(work),
            Phase::Pointing => self.phase = Phase::Sighting(0),
            Phase::Sighting(_) if !self.wedges.is_empty() => self.widen_wedge(work),
            Phase::Sighting(goal) if goal < self.seeds.len() => {
                self.look_from(goal);
                self.phase = Phase::Sighting(goal + 1);
            }
            Phase::Sighting(_) => self.phase = Phase::Done,
            Phase::Done => {}
        }
    }

    #[inline(always)]
    pub fn stride(&self) -> usize {
        self.size[0] as usize + 2
    }

    /// Of a node in the window or its rim.
    #[inline(always)]
    pub fn index(&self, [x, y]: [i32; 2]) -> usize {
        (y - self.first[1] + 1) as usize * self.stride() + (x - self.first[0] + 1) as usize
    }

    /// The length of a step across, down and along the diagonal.
    pub fn steps(&self) -> [u32; 3] {
        let size = (self.map.tile_size / self.map.tile_size.min_element()).min(Vec2::splat(16.0))
            * STEP as f32;
        [size.x, size.y, size.length()].map(|length| (length + 0.5) as u32)
    }

    /// The open node that is nearest to `goal`.
    fn stand_in(&self, goal: [i32; 2], work: &mut isize) -> Option<[i32; 2]> {
        let (walls, block) = (self.map.walls(self.rules.layers), self.rules.block(&self.map));
        let mut best: Option<(i32, [i32; 2])> = None;
        for radius in 0..if goal == NOWHERE { 0 } else { FURTHEST_STAND_IN + 1 } {
            if best.is_some_and(|(squared, _)| squared <= radius * radius) {
                break;
            }
            for node in ring(goal, radius).filter(|&node| self.map.contains(node)) {
                *work -= SEARCH_WORK * block[1] as isize;
                let squared = (node[0] - goal[0]).pow(2) + (node[1] - goal[1]).pow(2);
                let mut is_better = best.is_none_or(|best| squared < best.0);
                let first = [0, 1].map(|axis| node[axis] - (block[axis] - 1) / 2);
                walls.for_each_between(
                    first,
                    [0, 1].map(|axis| first[axis] + block[axis] - 1),
                    |_| is_better = false,
                );
                best = if is_better { Some((squared, node)) } else { best };
            }
        }
        best.map(|(_, node)| node)
    }

    /// The first node and the size of what is within `range` of `nodes`, and one node more, so that all that is beyond
    /// counts as an unreached one on its edge.
    pub fn window(
        map: &TileMap,
        range: f32,
        nodes: impl Iterator<Item = [i32; 2]> + Clone,
    ) -> [[i32; 2]; 2] {
        let [across, down] = [0, 1].map(|axis| {
            let margin =
                (range / map.tile_size[axis] * 1.05).min(TileMap::MAX_SIDE as f32) as i32 + 2;
            let along = nodes.clone().map(|node| node[axis]);
            let first = along.clone().min().map_or(0, |least| (least - margin).max(0));
            [
                first,
                along.max().map_or(0, |most| (most + margin).min(map.size[axis] - 1)) - first + 1,
            ]
        });
        [[across[0], down[0]], [across[1], down[1]]]
    }

    fn choose_window(&mut self) {
        [self.first, self.size] =
            Self::window(&self.map, self.rules.range, self.seeds.iter().flatten().copied());
        // Untouched, so that the pages are paid for a line at a time.
        let nodes = self.stride() * (self.size[1] as usize + 2);
        self.costs.reserve(nodes);
        self.distances.reserve(nodes);
        self.ways.reserve(nodes);
    }

    fn fill_line(&mut self, work: &mut isize) {
        let (start, width) = (self.costs.len(), self.size[0] as usize);
        let line = (start / self.stride()) as i32 - 1;
        let [left, y] = [self.first[0], self.first[1] + line];
        self.costs.resize(start + self.stride(), 0);
        if (0..self.size[1]).contains(&line) {
            let costs = &mut self.costs[start + 1..][..width];
            match &self.map.costs {
                Some(all) => costs.copy_from_slice(&all[self.map.index([left, y])..][..width]),
                None => costs.fill(1),
            }
            let block = self.rules.block(&self.map);
            let [before, after] =
                [block.map(|tiles| (tiles - 1) / 2), block.map(|tiles| tiles / 2)];
            let last = self.size[0] - 1;
            let walls = self.map.walls(self.rules.layers);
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
