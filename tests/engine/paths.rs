//! Forces each choice of `grid/plan.rs`. The work that a call counts shows which path it took, and its answer is checked
//! against brute force.

use crate::dice::Dice;
use sward::{Grid, Matches, Work, prelude::*};

const ENTRIES: u64 = 20_000;
const SIDE: f32 = 1000.0;
/// The layer of the first 100 keys, and that of the first 20.
const RARE: Layers = Layers::only(1);
const RAREST: Layers = Layers::only(2);

fn layers_of(key: u32) -> Layers {
    Layers::from_bits(1 | u32::from(key < 100) << 1 | u32::from(key < 20) << 2)
}

/// A grid of equal circles, whose every method checks the answer and gives the work.
struct World {
    grid: Grid,
    hitbox: Hitbox,
}

impl World {
    fn new(entries: u64, radius: f32) -> Self {
        let (mut dice, mut grid, hitbox) = (Dice(entries), Grid::new(16.0), Hitbox::circle(radius));
        for key in 0..entries as u32 {
            grid.insert(key, dice.point(Vec2::ZERO, Vec2::splat(SIDE)), hitbox);
            grid.set_layers(key, layers_of(key));
        }
        Self { grid, hitbox }
    }

    fn binned(entries: u64, radius: f32) -> Self {
        let mut world = Self::new(entries, radius);
        world.grid.rebin();
        world
    }

    fn on(&self, layers: Layers) -> impl Iterator<Item = (u32, Vec2)> {
        let keys =
            (0..self.grid.len() as u32).filter(move |&key| layers_of(key).intersects(layers));
        keys.map(|key| (key, self.grid.position(key).unwrap()))
    }

    fn touching(&self, shape: Shape, layers: Layers) -> Vec<u32> {
        self.on(layers)
            .filter(|&(_, at)| shape.touches(at, self.hitbox))
            .map(|(key, _)| key)
            .collect()
    }

    fn query(&self, shape: Shape, layers: Layers) -> Work {
        let mut found = Vec::new();
        let work = Work::measure(|| self.grid.query(shape, layers, &mut found));
        assert_eq!(found, self.touching(shape, layers));
        work
    }

    fn query_many(&self, shapes: &[Shape], layers: Layers) -> Work {
        let mut matches = Matches::new();
        let work =
            Work::measure(|| self.grid.query_many(shapes.iter().copied(), layers, &mut matches));
        assert!(matches.iter().eq(shapes.iter().map(|&shape| self.touching(shape, layers))));
        work
    }

    fn nearest(&self, from: Vec2, layers: Layers) -> Work {
        let mut found = None;
        let work = Work::measure(|| found = self.grid.nearest(from, f32::INFINITY, layers));
        let expected =
            self.on(layers).min_by(|a, b| a.1.distance(from).total_cmp(&b.1.distance(from)));
        assert_eq!(found, expected.map(|(key, _)| key));
        work
    }

    fn cast(&self, ray: Ray, layers: Layers) -> Work {
        let mut found = None;
        let work = Work::measure(|| found = self.grid.cast(ray, layers));
        let hits =
            self.on(layers).filter_map(|(key, at)| Some((ray.hit(at, self.hitbox)?.time, key)));
        let expected = hits.min_by(|a, b| a.0.total_cmp(&b.0));
        assert!(expected.is_some() && found.map(|hit| (hit.time, hit.target)) == expected);
        work
    }

    /// With the circles of `other`, which have this radius.
    fn pairs(&self, other: &Self, radius: f32) -> Work {
        let mut found = Vec::new();
        let work =
            Work::measure(|| other.grid.pairs(Layers::ALL, &self.grid, Layers::ALL, &mut found));
        let touched = |(first, at)| {
            let keys = self.touching(Shape::circle(at, radius), Layers::ALL);
            keys.into_iter().map(move |second| (first, second))
        };
        assert!(!found.is_empty() && found.into_iter().eq(other.on(Layers::ALL).flat_map(touched)));
        work
    }

    fn move_each(&mut self, keys: u32) -> Work {
        Work::measure(|| {
            for key in 0..keys {
                self.grid.move_to(key, self.grid.position(key).unwrap() * 0.9);
            }
        })
    }
}

fn circle(radius: f32) -> Shape {
    Shape::circle([400.0, 400.0], radius)
}

#[test]
fn cells_are_built_once_queries_pay_for_them() {
    let ask = |world: &World| world.query(circle(20.0), Layers::ALL);
    let tiny = World::new(30, 0.0);
    assert!((0..50).all(|_| ask(&tiny).rows_binned == 0));

    let mut world = World::new(ENTRIES, 0.0);
    assert_eq!(ask(&world).rows_binned, ENTRIES, "the first query bins");
    world.grid.move_all(|_, at| at + 1.0);
    for _ in 0..24 {
        let work = ask(&world);
        assert_eq!(
            (work.rows_binned, work.entries_tested),
            (0, ENTRIES),
            "one query did not pay, so these scan"
        );
    }
    assert_eq!(ask(&world).rows_binned, ENTRIES, "the scans have cost a binning");
    assert!(ask(&world).total() < 200);
    world.grid.move_all(|_, at| at + 1.0);
    assert_eq!(ask(&world).rows_binned, ENTRIES, "the last cells paid off");
}

#[test]
fn edits_are_made_in_place_or_put_off() {
    // How many entries the next 30 queries bin, after these edits.
    let left_over = |keys| {
        let mut world = World::binned(ENTRIES, 0.0);
        assert!(world.move_each(keys).rows_binned >= u64::from(keys.min(256)));
        (0..30).map(|_| world.query(circle(20.0), Layers::ALL).rows_binned).sum::<u64>()
    };
    assert_eq!(left_over(100), 0, "in place");
    assert_eq!(left_over(3000), 3000 - 256, "the rest of a burst gets cells of its own");
    assert_eq!(left_over(15_000), ENTRIES, "the cells are dropped");
}

#[test]
fn a_shape_starts_from_the_cells_or_from_a_list() {
    for radius in [0.0, 3.0] {
        let world = World::binned(ENTRIES, radius);
        let tested = |shape, layers| world.query(shape, layers).entries_tested;
        assert!(tested(circle(1.0), RARE) < 50, "cells");
        assert_eq!(tested(circle(200.0), RARE), 100, "the list of a rare layer");
        assert!(tested(circle(100.0), Layers::ALL) < ENTRIES / 10, "cells");
        assert_eq!(tested(circle(400.0), Layers::ALL), ENTRIES, "a scan, which needs no sort");
        assert!(
            tested(Shape::circle([-5000.0, 500.0], 5020.0), Layers::ALL) < ENTRIES / 10,
            "cut to the extent"
        );
    }
}

#[test]
fn circles_over_points_are_searched_in_batches() {
    // They find from none to some 80 points, which takes every size of the sort.
    let shapes: Vec<_> = (0..96)
        .map(|index| Shape::circle([50.0 + 9.1 * index as f32, 333.3], 0.01 + 0.37 * index as f32))
        .collect();
    for (radius, layers, is_batched) in
        [(0.0, Layers::ALL, true), (0.0, RARE, false), (3.0, Layers::ALL, false)]
    {
        let world = World::binned(ENTRIES, radius);
        let alone: u64 =
            shapes.iter().map(|&shape| world.query(shape, layers).entries_tested).sum();
        // A batch tests whole blocks of entries, and so counts more.
        assert_eq!(world.query_many(&shapes, layers).entries_tested > alone, is_batched);
    }
}

#[test]
fn rays_and_nearest_fall_back_on_a_list() {
    let mut world = World::new(ENTRIES, 2.0);
    let far = Vec2::splat(SIDE - 5.0);
    (0..100).for_each(|key| _ = world.grid.move_to(key, far - key as f32 * 0.1));
    world.grid.rebin();
    let calls: [&dyn Fn(Layers) -> Work; 2] =
        [&|layers| world.nearest(Vec2::splat(50.0), layers), &|layers| {
            world.cast(Ray::new([50.0, 50.0], [1.0, 1.0]), layers)
        }];
    for call in calls {
        assert!(call(Layers::ALL).entries_tested < 400, "by place");
        assert!((101..2000).contains(&call(RARE).entries_tested), "by place, and then the list");
        assert_eq!(call(RAREST).entries_tested, 20, "the list at once");
    }
}

#[test]
fn pairs_are_looked_up_or_stencilled_or_swept() {
    for radius in [0.0, 3.0] {
        let (mut many, few) = (World::binned(ENTRIES, radius), World::new(40, 9.0));
        let work = many.pairs(&few, 9.0);
        assert_eq!((work.rows_visited, work.rows_binned), (40, 0), "looked up");

        let mut many_more = World::new(ENTRIES / 4, radius);
        many_more.grid.move_all(|_, at| at);
        assert_eq!(
            many_more.pairs(&World::new(1000, 2.0), 2.0).rows_binned,
            ENTRIES / 4 + 1000,
            "swept"
        );

        // Two moves with one query between them show that cells do not pay.
        for _ in 0..2 {
            many.grid.move_all(|_, at| at - 500.0);
            many.query(circle(1.0), Layers::ALL);
            many.grid.move_all(|_, at| at + 500.0);
        }
        let work = many.pairs(&few, 9.0);
        assert!(work.entries_tested == ENTRIES && work.rows_binned == 0, "by a stencil: {work:?}");
    }
}

table! {
    struct Dot { mass: f32 = 1.0, count: u32, target: Option<Id<Dot>> }
    enum Life { Alive }
}

fn dots(rows: usize, layers: Layers) -> Field<Dot> {
    let (mut dice, mut field) = (Dice(rows as u64), Field::new(16.0));
    let mut body = || {
        Body::at(dice.point(Vec2::ZERO, Vec2::splat(400.0)))
            .with_hitbox(Hitbox::circle(3.0))
            .with_layers(layers)
    };
    field.spawn_many(Life::Alive, (0..rows).map(|_| (body(), Dot::default())));
    assert!(field.query(circle(1.0)).len() < 9);
    field
}

fn placed(field: &Field<Dot>) -> Vec<(Id<Dot>, Vec2)> {
    let all = field.query(..);
    all.ids().zip(all.positions()).collect()
}

#[test]
fn a_few_rows_look_up_their_neighbors_and_many_pack_them_all() {
    for (rows, packs_all) in [(20, false), (1000, true)] {
        let (mut field, targets) = (dots(3000, Layers::ALL), dots(2000, Layers::ALL));
        let sums =
            Work::measure(|| _ = field.select(0..rows).neighborhood(9.0, ..).count(Dot::count));
        let nearest = Work::measure(|| {
            _ = field.select(0..rows).find_nearest(&targets, .., f32::INFINITY, Dot::target)
        });
        assert_eq!([sums.rows_binned >= 3000, nearest.rows_binned >= 2000], [packs_all; 2]);

        let (all, targets) = (placed(&field), placed(&targets));
        for &(id, at) in &all[..rows] {
            let row = field.get(id).unwrap();
            let near =
                all.iter().filter(|other| other.0 != id && other.1.distance_squared(at) <= 81.0);
            // Within a target the distance is zero, and the lowest row wins.
            let gap = |to: Vec2| (to.as_dvec2().distance(at.as_dvec2()) - 3.0).max(0.0);
            let target = targets.iter().min_by(|a, b| gap(a.1).total_cmp(&gap(b.1)));
            assert_eq!(
                (*row.count as usize, *row.target),
                (near.count(), target.map(|target| target.0))
            );
        }
    }
}

#[test]
fn equal_discs_on_any_one_layer_take_the_uniform_kernel() {
    let start = placed(&dots(3000, Layers::ALL));
    let pushed = |layers, crowding| {
        let mut field = dots(3000, layers);
        field.select(..).separate(crowding);
        let ends = placed(&field);
        for (&(_, from), &(_, to)) in start.iter().zip(&ends) {
            let gaps = start
                .iter()
                .map(|other| from - other.1)
                .filter(|gap| (1e-9..6.0).contains(&gap.length()));
            let push: Vec2 = gaps.map(|gap| gap.normalize() * (6.0 - gap.length()) / 4.0).sum();
            assert!(to.distance(from + push.clamp_length_max(6.0)) < 1e-3);
        }
        ends
    };
    // The two kernels can be told apart by their rounding.
    let pushing = Crowding::new().without_queueing();
    let uniform = pushed(Layers::default(), pushing);
    assert!(uniform == pushed(RARE, pushing));
    assert!(uniform != pushed(Layers::default(), pushing.with_mass(Dot::mass)));
}
