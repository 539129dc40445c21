//! Points to query, and to move and index again.

use crate::harness::{Contestant, contestant};
use crate::support::dice::Dice;
use sward::{Grid, Matches, prelude::*};

pub const QUERY_JOB: &str =
    "1,000 circles of radius 24 over one point per 64 square units, summing the keys";
pub const REBIN_JOB: &str = "every point moves, and the index is made ready again";
pub const RADIUS: f32 = 24.0;

#[derive(Clone)]
pub struct Points {
    pub positions: Vec<Vec2>,
    velocities: Vec<Vec2>,
    pub side: f32,
    /// Sixteen lots of 1,000, so that the processor cannot learn their branches.
    centers: Vec<Vec2>,
    turn: usize,
}

impl Points {
    pub fn new(rows: usize) -> Self {
        Self::within(rows, (rows as f32 * 64.0).sqrt())
    }

    pub fn within(rows: usize, side: f32) -> Self {
        let mut dice = Dice(5);
        let mut scatter = |count| {
            (0..count).map(|_| dice.point(Vec2::ZERO, Vec2::splat(side))).collect::<Vec<_>>()
        };
        let positions = scatter(rows);
        let centers = scatter(16_000);
        Self {
            positions,
            velocities: (0..rows).map(|_| dice.direction() * 3.0).collect(),
            side,
            centers,
            turn: 0,
        }
    }

    pub fn keyed(&self) -> impl Iterator<Item = (u32, Vec2)> {
        (0..).zip(self.positions.iter().copied())
    }

    pub fn next_centers(&mut self) -> &[Vec2] {
        self.turn += 1;
        &self.centers[self.turn % 16 * 1000..][..1000]
    }

    /// Moves every point, wrapping round the edges.
    pub fn advance(&mut self) {
        let side = self.side;
        let wrap =
            |at: f32| at + if at < 0.0 { side } else { 0.0 } - if at > side { side } else { 0.0 };
        for (position, velocity) in self.positions.iter_mut().zip(&self.velocities) {
            *position = Vec2::new(wrap(position.x + velocity.x), wrap(position.y + velocity.y));
        }
    }
}

/// A spatial index, as both scenes need it.
pub trait Index: 'static {
    /// Takes the new positions, and is then ready for queries.
    fn refresh(&mut self, points: &Points);
    /// The sum of the keys within [`RADIUS`].
    fn sum_near(&mut self, center: Vec2, points: &Points) -> u64;
}

pub fn query<I: Index>(name: &str, mut index: I, mut points: Points) -> Contestant {
    index.refresh(&points);
    let mut centers = Vec::new();
    let step = move |sum: &mut u64| {
        points.next_centers().clone_into(&mut centers);
        *sum = centers
            .iter()
            .fold(*sum, |sum, &center| sum.wrapping_add(index.sum_near(center, &points)));
    };
    contestant(name, 0, step, |sum| *sum)
}

/// All the circles in one call, and a call for each.
pub fn sward_queries(points: &Points) -> [Contestant; 2] {
    let mut grid = Sward::new(RADIUS, points).grid;
    grid.rebin();
    let mut own = points.clone();
    let mut matches = Matches::new();
    let step = move |sum: &mut u64| {
        grid.query_many(
            own.next_centers().iter().map(|&center| Shape::circle(center, RADIUS)),
            Layers::ALL,
            &mut matches,
        );
        *sum = sum.wrapping_add(matches.all().iter().map(|&key| u64::from(key)).sum());
    };
    [
        contestant("sward", 0, step, |sum| *sum),
        query("sward-one-by-one", Sward::new(RADIUS, points), points.clone()),
    ]
}

pub fn rebin<I: Index>(name: &str, mut index: I, points: Points) -> Contestant {
    index.refresh(&points);
    let step = |(index, points): &mut (I, Points)| {
        points.advance();
        index.refresh(points);
    };
    contestant(name, (index, points), step, |(index, points)| {
        points.centers[..1000].iter().map(|&center| index.sum_near(center, points)).sum()
    })
}

pub struct Sward {
    grid: Grid,
    found: Vec<u32>,
}

impl Sward {
    pub fn new(cell_size: f32, points: &Points) -> Self {
        let mut grid = Grid::new(cell_size);
        points.keyed().for_each(|(key, position)| grid.insert(key, position, Hitbox::POINT));
        Self { grid, found: Vec::new() }
    }
}

impl Index for Sward {
    fn refresh(&mut self, points: &Points) {
        self.grid.move_all(|key, _| points.positions[key as usize]);
        self.grid.rebin();
    }

    #[inline]
    fn sum_near(&mut self, center: Vec2, _: &Points) -> u64 {
        self.grid.query(Shape::circle(center, RADIUS), Layers::ALL, &mut self.found);
        self.found.iter().map(|&key| u64::from(key)).sum()
    }
}

/// The grid that a game would write for itself: a list for each cell of a world of known size.
pub struct Buckets {
    cells: Vec<Vec<(Vec2, u32)>>,
    width: usize,
}

impl Buckets {
    pub fn new(points: &Points) -> Self {
        let width = (points.side / RADIUS) as usize + 1;
        Self { cells: vec![Vec::new(); width * width], width }
    }

    fn cell(&self, at: Vec2) -> [usize; 2] {
        (at * (1.0 / RADIUS)).to_array().map(|cell| (cell as u32 as usize).min(self.width - 1))
    }
}

impl Index for Buckets {
    fn refresh(&mut self, points: &Points) {
        self.cells.iter_mut().for_each(Vec::clear);
        for (key, position) in points.keyed() {
            let [x, y] = self.cell(position);
            self.cells[y * self.width + x].push((position, key));
        }
    }

    fn sum_near(&mut self, center: Vec2, _: &Points) -> u64 {
        let [left, top] = self.cell(center - RADIUS - 0.01);
        let [right, bottom] = self.cell(center + RADIUS + 0.01);
        let entries =
            (top..=bottom).flat_map(|y| &self.cells[y * self.width..][left..=right]).flatten();
        entries
            .map(|&(at, key)| {
                u64::from(key) * u64::from(at.distance_squared(center) <= RADIUS * RADIUS)
            })
            .sum()
    }
}
