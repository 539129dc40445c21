//! Runs a search a slice at a time, so that a large one can be spread over several ticks.

use super::lookup::Lookup;
use super::nodes::{Nodes, SEARCH_WORK, STEP, UNREACHED, WALL};
use super::rules::Rules;
use super::search::Frontier;
use super::sight::Sight;
use super::waypoints;
use crate::tiles::map::TileMap;
use crate::work::{Counter, span};
use glam::Vec2;
use std::sync::Arc;

/// The phases, in order. Each can stop when the slice's work is spent, and go on in the next.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Phase {
    Seeding,
    Filling,
    Searching,
    Pointing,
    /// With the number of goals that have begun to cast their light.
    Sighting(usize),
    Done,
}

/// A search: what was asked for, and how far it has come.
#[derive(Clone, Debug)]
pub(crate) struct Routes {
    pub map: TileMap,
    pub rules: Rules,
    pub goals: Vec<[i32; 2]>,

    nodes: Nodes,
    frontier: Frontier,
    sight: Sight,
    phase: Phase,
    /// How many slices have been run.
    slices: u32,
    finished: Option<Arc<Finished>>,
}

/// The waypoints of a finished search, without all that led to them.
#[derive(Clone, Debug, Default)]
pub(crate) struct Finished {
    nodes: Nodes,
    origin: Vec2,
    tile_size: Vec2,
    /// How long the route from one node is, if it has one.
    pub tiles_from_start: Option<f32>,
}

impl Finished {
    /// For when `map`, which it was searched over, has had its origin shifted.
    pub fn follow(&mut self, map: &TileMap, rules: Rules) {
        self.origin = rules.origin(map);
    }
    /// For goals that now stand at `goals`. It has no distances.
    #[inline(always)]
    pub fn lookup<'a>(&'a self, goals: &'a [Vec2]) -> Lookup<'a> {
        Lookup::new(&self.nodes, goals, self.origin, self.tile_size)
    }
}

impl Routes {
    pub fn new(map: &TileMap, rules: Rules) -> Self {
        Self {
            map: map.clone(),
            rules,
            goals: Vec::new(),
            nodes: Nodes::default(),
            frontier: Frontier::default(),
            sight: Sight::default(),
            phase: Phase::Seeding,
            slices: 0,
            finished: None,
        }
    }

    pub fn shift_origin(&mut self, by: Vec2) {
        self.map.shift_origin(by);
        if let Some(finished) = &mut self.finished {
            Arc::make_mut(finished).follow(&self.map, self.rules);
        }
    }

    /// Starts again, and keeps the buffers.
    pub fn restart(&mut self, map: &TileMap, rules: Rules, goals: &[[i32; 2]]) {
        self.map.clone_from(map);
        self.rules = rules;
        goals.clone_into(&mut self.goals);
        self.nodes.clear();
        self.sight.clear();
        self.phase = Phase::Seeding;
        self.slices = 0;
    }

    /// Whether `slices` slices are enough to finish. It does only those that have not been done, so the answer is the same
    /// when a rollback asks again.
    pub fn finishes_in(&mut self, slices: u32) -> bool {
        span!("search_routes");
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

    /// As [`finishes_in`](Self::finishes_in), and if so gives up all but the waypoints. `start` is a node of its area.
    pub fn finished_in(&mut self, slices: u32, start: [i32; 2]) -> Option<Arc<Finished>> {
        self.finishes_in(slices).then_some(())?;
        let finished = self.finished.get_or_insert_with(|| {
            let mut nodes = std::mem::take(&mut self.nodes);
            let distance = std::mem::take(&mut nodes.distances)[nodes.index(start)];
            (nodes.costs, self.frontier) = Default::default();
            let tiles_from_start =
                (distance != WALL && distance != UNREACHED).then(|| distance as f32 / STEP as f32);
            Arc::new(Finished {
                nodes,
                origin: self.rules.origin(&self.map),
                tile_size: self.map.tile_size,
                tiles_from_start,
            })
        });
        Some(finished.clone())
    }

    /// Does one small step of the present phase, and takes its cost off `work`.
    fn advance(&mut self, work: &mut isize) {
        let Self { map, rules, goals, nodes, frontier, sight, phase, .. } = self;
        match *phase {
            Phase::Seeding => match goals.get(nodes.seeds.len()) {
                Some(&goal) => nodes.add_seed(map, *rules, goal, work),
                None => {
                    let seeds = nodes.seeds.iter().flatten().copied();
                    let window = match rules.area {
                        Some(area) => Self::window(map, 0.0, seeds.chain(area)),
                        None => Self::window(map, rules.range, seeds),
                    };
                    nodes.set_window(map, window);
                    *phase = Phase::Filling;
                }
            },
            Phase::Filling if nodes.costs.len() < nodes.count() => {
                nodes.fill_line(map, *rules, work)
            }
            Phase::Filling => {
                frontier.start(nodes, if map.costs.is_some() { u8::MAX } else { 1 });
                *phase = Phase::Searching;
            }
            Phase::Searching if !frontier.is_empty() => {
                frontier.search(nodes, rules.range / map.tile_size.min_element(), work)
            }
            Phase::Searching => *phase = Phase::Pointing,
            Phase::Pointing if nodes.waypoints.len() < nodes.count() => {
                waypoints::point_line(nodes, map.tile_size, work)
            }
            Phase::Pointing => *phase = Phase::Sighting(0),
            Phase::Sighting(_) if !sight.is_done() => sight.scan_column(nodes, work),
            Phase::Sighting(goal) if goal < nodes.seeds.len() => {
                sight.look_from(nodes, goal);
                *phase = Phase::Sighting(goal + 1);
            }
            Phase::Sighting(_) => *phase = Phase::Done,
            Phase::Done => {}
        }
    }

    /// The first node and the size of the window that holds all within `range` of `nodes`. It has one node
    /// to spare, so that a position beyond it is clamped to a node that is unreached.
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

    /// The finished routes, for goals that now stand at `goals`.
    pub fn lookup<'a>(&'a self, goals: &'a [Vec2]) -> Lookup<'a> {
        debug_assert_eq!(self.phase, Phase::Done);
        Lookup::new(&self.nodes, goals, self.rules.origin(&self.map), self.map.tile_size)
    }
}
