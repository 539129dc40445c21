//! The spatial crates, each through its fastest calls.

use crate::harness::Contestant;
use crate::scenes::points::{Buckets, Index, Points, RADIUS, Sward, query, rebin, sward_queries};
use flat_spatial::grid::GridHandle;
use rstar::{RTree, primitives::GeomWithData};
use static_aabb2d_index::{StaticAABB2DIndex, StaticAABB2DIndexBuilder};
use sward::{Bounds, Vec2};

#[inline(always)]
fn key_if_near(key: u32, position: Vec2, center: Vec2) -> u64 {
    u64::from(key) * u64::from(position.distance_squared(center) <= RADIUS * RADIUS)
}

pub struct Flat {
    grid: flat_spatial::Grid<u32, [f32; 2]>,
    handles: Vec<GridHandle>,
}

impl Flat {
    pub fn new(cell_size: i32, positions: &[Vec2]) -> Self {
        let mut grid = flat_spatial::Grid::new(cell_size);
        let handles = (0..)
            .zip(positions)
            .map(|(key, position)| grid.insert(position.to_array(), key))
            .collect();
        Self { grid, handles }
    }

    pub fn move_to(&mut self, positions: &[Vec2]) {
        self.handles
            .iter()
            .zip(positions)
            .for_each(|(&handle, position)| self.grid.set_position(handle, position.to_array()));
        self.grid.maintain();
    }

    /// Nothing is ever removed, so a handle's slot gives its key with no look-up.
    #[inline(always)]
    pub fn visit(&self, area: Bounds, mut visit: impl FnMut(u32, Vec2)) {
        use slotmapd::Key;
        self.grid.query_visitor(area.min.into(), area.max.into(), |(handle, position)| {
            visit(handle.data().as_ffi() as u32 - 1, position.into())
        });
    }
}

impl Index for Flat {
    fn refresh(&mut self, points: &Points) {
        self.move_to(&points.positions);
    }

    fn sum_near(&mut self, center: Vec2, _: &Points) -> u64 {
        let mut sum = 0;
        self.visit(Bounds::new(center, center).expand(RADIUS + 0.01), |key, position| {
            sum += key_if_near(key, position, center)
        });
        sum
    }
}

#[derive(Default)]
struct Star(RTree<GeomWithData<[f32; 2], u32>>);

impl Index for Star {
    fn refresh(&mut self, points: &Points) {
        self.0 = RTree::bulk_load(
            points.keyed().map(|(key, position)| GeomWithData::new(position.into(), key)).collect(),
        );
    }

    fn sum_near(&mut self, center: Vec2, _: &Points) -> u64 {
        let mut sum = 0;
        let reach = RADIUS + 0.01;
        _ = self.0.locate_in_envelope_int(
            rstar::AABB::from_corners((center - reach).into(), (center + reach).into()),
            |found| {
                sum += key_if_near(found.data, (*found.geom()).into(), center);
                std::ops::ControlFlow::<()>::Continue(())
            },
        );
        sum
    }
}

pub struct Packed {
    index: StaticAABB2DIndex<f32>,
    stack: Vec<usize>,
}

impl Packed {
    pub fn new(positions: &[Vec2]) -> Self {
        let mut builder = StaticAABB2DIndexBuilder::new(positions.len());
        positions.iter().for_each(|at| _ = builder.add(at.x, at.y, at.x, at.y));
        Self { index: builder.build().expect("the count is right"), stack: Vec::new() }
    }

    #[inline(always)]
    pub fn visit(&mut self, Bounds { min, max }: Bounds, mut visit: impl FnMut(usize)) {
        self.index.visit_query_with_stack(min.x, min.y, max.x, max.y, &mut visit, &mut self.stack);
    }
}

impl Index for Packed {
    fn refresh(&mut self, points: &Points) {
        *self = Self::new(&points.positions);
    }

    fn sum_near(&mut self, center: Vec2, points: &Points) -> u64 {
        let mut sum = 0;
        self.visit(Bounds::new(center, center).expand(RADIUS + 0.01), |key| {
            sum += key_if_near(key as u32, points.positions[key], center)
        });
        sum
    }
}

macro_rules! contestants {
    ($scene:ident, $rows:ident, $sward:expr) => {{
        let points = Points::new($rows);
        let mut all = Vec::from($sward(&points));
        all.extend([16, 24, 32, 48, 96].map(|cell| {
            $scene(
                &format!("flat_spatial-{cell}"),
                Flat::new(cell, &points.positions),
                points.clone(),
            )
        }));
        all.push($scene("rstar", Star::default(), points.clone()));
        all.push($scene("static_aabb2d_index", Packed::new(&points.positions), points.clone()));
        all.push($scene("buckets", Buckets::new(&points), points));
        all
    }};
}

pub fn queries(rows: usize) -> Vec<Contestant> {
    contestants!(query, rows, sward_queries)
}

pub fn rebins(rows: usize) -> Vec<Contestant> {
    contestants!(rebin, rows, |points: &Points| [rebin(
        "sward",
        Sward::new(RADIUS, points),
        points.clone()
    )])
}
