use crate::{common::panic_of, dice::Dice, outline::Outline};
use std::collections::BTreeMap;
use sward::{Grid, Hit, prelude::*};

/// Often exactly on a cell border, and now and then far away or nowhere.
pub fn place(dice: &mut Dice) -> Vec2 {
    let at = dice.point(Vec2::splat(-200.0), Vec2::splat(200.0));
    match dice.below(100) {
        0..30 => (at / 8.0).round() * 8.0,
        30 => at * 1e7,
        31 => [Vec2::NAN, Vec2::INFINITY, Vec2::new(0.0, f32::NEG_INFINITY), Vec2::MAX]
            [dice.below(4) as usize],
        _ => at,
    }
}

/// Often of a size that makes it touch others exactly.
pub fn hitbox(dice: &mut Dice) -> Outline {
    let size = [2.0, 8.0, 16.0, 20.0, 150.0][dice.below(5) as usize];
    match dice.below(7) {
        0 => Outline::circle(size / 2.0),
        1 => Outline::rect(size, 16.0),
        2 => Outline::random(dice, size),
        _ => Outline::circle(0.0),
    }
}

pub fn shape(dice: &mut Dice) -> Shape {
    let at = place(dice);
    let size = [0.0, 8.0, 16.0, 23.0, 70.0, 900.0][dice.below(6) as usize];
    match dice.below(7) {
        0 | 1 => Shape::circle(at, size),
        2 => Bounds::new(at, at + Vec2::new(size, 24.0)).into(),
        3 => Shape::sector(at, size, dice.direction(), dice.between(0.0, 6.5)),
        4 => Shape::capsule(at, place(dice), size / 8.0),
        5 => Shape::rotated_rect(at, [size, 10.0], dice.between(-4.0, 4.0)),
        _ => Shape::point(at),
    }
}

pub fn ray(dice: &mut Dice) -> Ray {
    let ray = if dice.below(4) == 0 {
        Ray::new(place(dice), dice.direction())
    } else {
        Ray::between(place(dice), place(dice))
    };
    ray.with_radius([0.0, 3.0, 8.0][dice.below(3) as usize])
}

#[derive(Clone, Copy)]
struct Entry {
    at: Vec2,
    hitbox: Outline,
    mask: Layers,
}

impl Entry {
    /// From edge to edge, and NaN if either is nowhere.
    fn gap(&self, other: &Self) -> f64 {
        if !(self.at.is_finite() && other.at.is_finite()) {
            return f64::NAN;
        }
        let gap = self.hitbox.at(self.at).gap(&other.hitbox.at(other.at));
        // An outline rounds where it projects a corner on an edge.
        if gap < 1e-9 { 0.0 } else { gap }
    }

    /// A quick test that lets through all that touch.
    fn is_near(&self, other: &Self) -> bool {
        self.at.distance(other.at) < 500.0
    }
}

struct Pair(Grid, BTreeMap<u32, Entry>);

impl Pair {
    fn change(&mut self, dice: &mut Dice, keys: u32, points_only: bool) {
        let Self(grid, model) = self;
        if dice.below(6) == 0 {
            let shift = place(dice).clamp_length_max(16.0);
            let shift = if shift.is_finite() { shift } else { Vec2::ONE };
            grid.move_all(|_, at| at + shift);
            model.values_mut().for_each(|entry| entry.at += shift);
        }
        for _ in 0..[1, 5, keys / 2][dice.below(3) as usize] {
            let key = dice.below(keys);
            let at = place(dice);
            match dice.below(8) {
                0 => assert_eq!(grid.remove(key), model.remove(&key).is_some()),
                1 | 2 => assert_eq!(
                    grid.move_to(key, at),
                    model.get_mut(&key).map(|entry| entry.at = at).is_some()
                ),
                3 => assert_eq!(
                    grid.set_layers(key, Layers::only(1)),
                    model.get_mut(&key).map(|entry| entry.mask = Layers::only(1)).is_some()
                ),
                _ => {
                    let hitbox = if points_only { Outline::circle(0.0) } else { hitbox(dice) };
                    grid.insert(key, at, hitbox.hitbox);
                    model.insert(key, Entry { at, hitbox, mask: Layers::only(0) });
                }
            }
        }
        match dice.below(60) {
            0 => grid.shrink_to_fit(),
            1 => *grid = grid.clone(),
            2 => (grid.clear(), model.clear()).0,
            _ => {}
        }
        assert_eq!(grid.len(), model.len());
        grid.validate();
    }

    fn on(&self, layers: Layers) -> impl Iterator<Item = (u32, &Entry)> + Clone {
        self.1
            .iter()
            .filter(move |(_, entry)| entry.mask.intersects(layers))
            .map(|(&key, entry)| (key, entry))
    }
}

fn layers(dice: &mut Dice) -> Layers {
    [Layers::ALL, Layers::ALL, Layers::only(0), Layers::only(1)][dice.below(4) as usize]
}

fn found(grid: &Grid, shape: impl Into<Shape>, layers: Layers) -> Vec<u32> {
    let mut keys = vec![77];
    grid.query(shape, layers, &mut keys);
    keys
}

#[test]
fn queries_agree_with_brute_force() {
    for (seed, cell_size) in (0..).zip([8.0, 8.0, 16.0, 0.3, 500.0, 7.3, 0.0, 8.0]) {
        let mut dice = Dice(seed);
        let mut pair = Pair(Grid::new(cell_size), BTreeMap::new());
        let mut hits = Vec::new();
        for _ in 0..80 {
            pair.change(&mut dice, 1200, seed % 3 == 0);
            for _ in 0..3 {
                let ray = ray(&mut dice);
                let layers = layers(&mut dice);
                let mut expected: Vec<_> = pair
                    .on(layers)
                    .filter_map(|(key, entry)| {
                        Some((ray.hit(entry.at, entry.hitbox.hitbox)?.time, key))
                    })
                    .collect();
                expected.sort_by(|a, b| a.partial_cmp(b).unwrap());
                let brief = |hit: &Hit<u32>| (hit.time, hit.target);
                pair.0.cast_all(ray, layers, &mut hits);
                assert_eq!(hits.iter().map(brief).collect::<Vec<_>>(), expected, "{ray:?}");
                assert_eq!(
                    pair.0.cast(ray, layers).as_ref().map(brief),
                    expected.first().copied(),
                    "{ray:?}"
                );

                let probe =
                    Entry { at: place(&mut dice), hitbox: Outline::circle(0.0), mask: Layers::ALL };
                let range = [0.0, 8.0, 50.0, f32::INFINITY][dice.below(4) as usize];
                let gaps = pair
                    .on(layers)
                    .map(|(key, entry)| (entry.gap(&probe), key))
                    .filter(|gap| gap.0 <= range.into());
                let expected = gaps.min_by(|a, b| a.partial_cmp(b).unwrap());
                let found = pair
                    .0
                    .nearest(probe.at, range, layers)
                    .map(|key| (pair.1[&key].gap(&probe), key));
                // The two may round a tie differently.
                let is_tie = found
                    .zip(expected)
                    .is_some_and(|(a, b)| a.0 != 0.0 && (a.0 - b.0).abs() <= 1e-12 * b.0);
                assert!(found == expected || is_tie, "{found:?} for {expected:?}");
            }
            for _ in 0..dice.below(12) {
                let shape = shape(&mut dice);
                let layers = layers(&mut dice);
                let expected = pair
                    .on(layers)
                    .filter(|(_, entry)| shape.touches(entry.at, entry.hitbox.hitbox))
                    .map(|(key, _)| key);
                assert_eq!(
                    found(&pair.0, shape, layers),
                    expected.collect::<Vec<_>>(),
                    "{shape:?}"
                );
            }
        }
    }
}

#[test]
fn pairs_agree_with_brute_force() {
    let mut dice = Dice(9);
    let mut pairs = Vec::new();
    let mut total = 0;
    for few_keys in [16, 300] {
        let mut many = Pair(Grid::new(8.0), BTreeMap::new());
        let mut few = Pair(Grid::new(20.0), BTreeMap::new());
        for round in 0..60 {
            many.change(&mut dice, 500, few_keys == 16);
            few.change(&mut dice, few_keys, false);
            if round % 2 == 0 {
                many.0.move_all(|_, at| at);
            }
            let (first, second) = (layers(&mut dice), layers(&mut dice));
            let touching = |a: &Pair, b: &Pair| -> Vec<_> {
                let all = a.on(first).flat_map(|a| b.on(second).map(move |b| (a, b)));
                all.filter(|(a, b)| a.1.is_near(b.1) && a.1.gap(b.1) == 0.0)
                    .map(|(a, b)| (a.0, b.0))
                    .collect()
            };
            many.0.pairs(first, &few.0, second, &mut pairs);
            assert_eq!(pairs, touching(&many, &few));
            few.0.pairs(first, &many.0, second, &mut pairs);
            assert_eq!(pairs, touching(&few, &many));
            let both_ways = touching(&few, &few);
            few.0.pairs_within(first, second, &mut pairs);
            let once = both_ways
                .iter()
                .filter(|&&(a, b)| a < b || a > b && both_ways.binary_search(&(b, a)).is_err());
            assert_eq!(pairs, once.copied().collect::<Vec<_>>());
            total += pairs.len();
        }
    }
    assert!(total > 1000);
}

/// With enough others far away that the cells are really used.
fn grid_of(cell_size: f32, entries: &[([f32; 2], Hitbox)]) -> Grid {
    let mut grid = Grid::new(cell_size);
    (0..).zip(entries).for_each(|(key, &(at, hitbox))| grid.insert(key, at, hitbox));
    for key in 100..300 {
        grid.insert(key, [key as f32 * 3.0, -5e6], Hitbox::POINT);
        grid.set_layers(key, Layers::only(9));
    }
    grid
}

const OWN: Layers = Layers::only(0);

#[test]
fn points_round_the_origin_are_told_apart() {
    let points = [[0.5, 0.5], [-0.5, 0.5], [0.5, -0.5], [-0.5, -0.5]];
    let grid = grid_of(1.0, &points.map(|at| (at, Hitbox::POINT)));
    (0..)
        .zip(points)
        .for_each(|(key, at)| assert_eq!(found(&grid, Shape::circle(at, 0.25), OWN), [key]));
}

#[test]
fn a_box_over_several_cells_comes_once() {
    let grid = grid_of(16.0, &[([24.0, 24.0], Hitbox::rect(32.0, 32.0))]);
    assert_eq!(found(&grid, Bounds::new([0.0, 0.0], [64.0, 64.0]), OWN), [0]);
    assert_eq!(found(&grid, Shape::point([8.0, 40.0]), OWN), [0]);
}

#[test]
fn absurd_queries_find_everything_or_nothing() {
    let grid = grid_of(
        16.0,
        &[[0.0, 0.0], [1e9, 0.0], [-4.0, 7.0], [f32::NAN, 0.0], [f32::INFINITY, 0.0]]
            .map(|at| (at, Hitbox::POINT)),
    );
    for everything in [
        Shape::circle([0.0, 0.0], 1e30),
        Shape::circle([0.0, 0.0], f32::INFINITY),
        Bounds::new(Vec2::NEG_INFINITY, Vec2::INFINITY).into(),
    ] {
        assert_eq!(found(&grid, everything, OWN), [0, 1, 2]);
    }
    for nothing in [
        Shape::circle(Vec2::NAN, 5.0),
        Shape::circle([0.0, 0.0], f32::NAN),
        Shape::circle([0.0, 0.0], -1.0),
        Bounds::new([1.0, 1.0], [-1.0, -1.0]).into(),
    ] {
        assert!(found(&grid, nothing, OWN).is_empty());
    }
    assert_eq!(grid.nearest([0.0, 0.0], f32::INFINITY, Layers::NONE), None);
    assert!(
        panic_of(|| Grid::new(1.0).insert(u32::MAX, [0.0, 0.0], Hitbox::POINT))
            .contains("must be below")
    );
}

#[test]
fn far_apart_huge_and_piled_up_entries() {
    let mut grid = grid_of(
        1.0,
        &[
            ([-5e8, 0.0], Hitbox::POINT),
            ([5e8, 0.0], Hitbox::POINT),
            ([0.0, 0.0], Hitbox::rect(1e6, 1e6)),
        ],
    );
    assert_eq!(found(&grid, Shape::circle([5e8, 0.0], 100.0), OWN), [1]);
    assert_eq!(found(&grid, Shape::point([-499_999.0, 499_999.0]), OWN), [2]);
    (1000..101_000).for_each(|key| grid.insert(key, [3.0, 3.0], Hitbox::POINT));
    assert_eq!(found(&grid, Shape::point([3.0, 3.0]), OWN).len(), 100_001);
    assert!((1000..101_000).rev().all(|key| grid.remove(key)));
    assert_eq!(found(&grid, Shape::point([3.0, 3.0]), OWN), [2]);
}

#[test]
fn edits_between_queries_can_fill_one_cell() {
    let mut grid = grid_of(16.0, &[]);
    for count in 1..3000 {
        grid.insert(1000 + count, [(count % 40) as f32, 1.0], Hitbox::POINT);
        assert_eq!(found(&grid, Shape::circle([20.0, 0.0], 30.0), OWN).len(), count as usize);
    }
}

#[test]
fn a_fast_point_does_not_tunnel() {
    let hit = grid_of(4.0, &[([50.0, 0.0], Hitbox::circle(2.0))])
        .cast(Ray::between([0.0, 0.0], [100.0, 0.0]), OWN)
        .unwrap();
    assert_eq!(
        (hit.target, hit.time, hit.position, hit.normal),
        (0, 0.48, Vec2::new(48.0, 0.0), Vec2::NEG_X)
    );
}

#[test]
fn a_ray_into_the_seam_of_two_boxes_has_the_normal_of_their_wall() {
    let grid = grid_of(16.0, &[[8.0, 8.0], [24.0, 8.0]].map(|at| (at, Hitbox::rect(16.0, 16.0))));
    for slant in [0.0, -10.0, 10.0, 3.0, -40.0] {
        let hit =
            grid.cast(Ray::between([16.0 + slant, -10.0], [16.0 - slant, 10.0]), OWN).unwrap();
        assert_eq!(
            (hit.position, hit.normal),
            (Vec2::new(16.0, 0.0), Vec2::NEG_Y),
            "at a slant of {slant}"
        );
    }
}

#[test]
fn a_query_and_a_pair_agree_on_the_very_edge_of_a_circle() {
    let mut dice = Dice(4);
    let circle = grid_of(4.0, &[([0.0, 0.0], Hitbox::circle(1.0))]);
    let points: Vec<_> =
        [Vec2::new(0.6, 0.8)].into_iter().chain((1..90).map(|_| dice.direction())).collect();
    let grid =
        grid_of(4.0, &points.iter().map(|at| (at.to_array(), Hitbox::POINT)).collect::<Vec<_>>());
    let exact: Vec<_> = (0..)
        .zip(&points)
        .filter(|(_, at)| at.as_dvec2().length_squared() <= 1.0)
        .map(|(key, _)| key)
        .collect();
    let mut pairs = Vec::new();
    grid.pairs(OWN, &circle, OWN, &mut pairs);
    assert_eq!(pairs.iter().map(|pair| pair.0).collect::<Vec<_>>(), exact);
    assert_eq!(found(&grid, Shape::circle([0.0, 0.0], 1.0), OWN), exact);
    assert!((20..70).contains(&exact.len()));
}

#[test]
fn tiles_side_by_side_touch_but_do_not_overlap() {
    let tiles: Vec<_> = (0..25)
        .map(|tile| {
            ([(tile % 5) as f32 * 16.0, (tile / 5) as f32 * 16.0], Hitbox::rect(16.0, 16.0))
        })
        .collect();
    let mut grid = grid_of(16.0, &tiles);
    let tile = Shape::from(Bounds::centered([32.0, 32.0], [16.0, 16.0]));
    assert_eq!((found(&grid, tile, OWN).len(), found(&grid, tile.interior(), OWN)), (9, vec![12]));
    let mut pairs = Vec::new();
    grid.pairs_within(OWN, OWN, &mut pairs);
    assert_eq!(pairs.len(), 72);
    grid.move_to(0, [0.5, 0.0]);
    grid.overlaps_within(OWN, OWN, &mut pairs);
    assert_eq!(pairs, [(0, 1)]);
    grid_of(9.0, &[([16.0, 40.0], Hitbox::rect(16.0, 32.0))]).overlaps(OWN, &grid, OWN, &mut pairs);
    assert_eq!(pairs, [(0, 11), (0, 16)]);
}
