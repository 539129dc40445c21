//! Targeting, approaching and piercing, against a double loop.

use crate::tile_maps::random_map;
use crate::{dice::Dice, outline::Outline};
use std::collections::HashMap;
use sward::{Work, prelude::*};

const DT: f32 = 1.0 / 60.0;

table! {
    struct Unit { velocity: Vec2, range: f32, health: f32, gold: i64, target: Option<Id<Unit>> }
    enum Side { Red, Blue }
}
table! {
    struct Bolt { velocity: Vec2, struck: [Option<Id<Unit>>; 5] }
    enum Flight { Flying }
}

fn army(dice: &mut Dice, count: u32, area: Bounds, unit: f32) -> Field<Unit> {
    let (mut field, is_varied) = (Field::new(unit * dice.between(0.3, 5.0)), dice.below(2) == 0);
    for _ in 0..count {
        let at = dice.point(area.min, area.max);
        let at = [Vec2::NAN, (at / unit).round() * unit, at * 1e3]
            .get(dice.below(40) as usize)
            .map_or(at, |&odd| odd);
        let hitbox =
            if is_varied { Outline::random(dice, unit).hitbox } else { Hitbox::circle(unit / 4.0) };
        let range = [f32::NAN, -1.0, 0.0]
            .get(dice.below(30) as usize)
            .map_or(unit * dice.between(0.0, 7.0), |&odd| odd);
        let health = if dice.below(20) == 0 { f32::NAN } else { dice.below(9) as f32 - 4.0 };
        let values =
            Unit { range, health, gold: (dice.bits() as i64) >> dice.below(64), ..Unit::default() };
        field.spawn(Side::ALL[dice.below(2) as usize], Body::at(at).with_hitbox(hitbox), values);
    }
    field.select(0..count as usize / 9).despawn();
    field
}

#[test]
fn the_best_target_agrees_with_a_double_loop() {
    let mut outcomes = [0; 2];
    for seed in 0..160 {
        let mut dice = Dice(seed);
        let percent = dice.below(12);
        let map = random_map(&mut dice, percent);
        let (unit, area, is_own) = (map.tile_size().x, map.bounds(), seed % 3 == 0);
        let counts = [(); 2].map(|()| [4, 60, 400][dice.below(3) as usize]);
        let apart = Vec2::X * area.size().x * [0.0, 0.9][dice.below(2) as usize];
        let mut seekers = army(&mut dice, counts[0], area, unit);
        let targets = if is_own {
            seekers.clone()
        } else {
            army(&mut dice, counts[1], Bounds::new(area.min + apart, area.max + apart), unit)
        };
        let (mut routes, order, needs_sight) =
            (FlowField::new(), dice.below(5), dice.below(2) == 0);
        routes.aim(&map, area.center());
        let shared_range = [None, Some(unit * 3.0), Some(f32::INFINITY)][dice.below(3) as usize];
        shared_range
            .into_iter()
            .for_each(|range| _ = seekers.select(..).column(Unit::range).set(range));
        if seed % 2 == 0 {
            targets.query(Shape::circle(area.center(), unit)).len();
        }

        macro_rules! find {
            ($targeting:expr) => {{
                let targeting =
                    if needs_sight { $targeting.in_sight(&map, Layers::ALL) } else { $targeting };
                match is_own {
                    true => {
                        _ = seekers.select(..).find_own_target(
                            Side::Blue,
                            Unit::range,
                            targeting,
                            Unit::target,
                        )
                    }
                    false => {
                        _ = seekers.select(..).find_target(
                            &targets,
                            Side::Blue,
                            Unit::range,
                            targeting,
                            Unit::target,
                        )
                    }
                }
            }};
        }
        match order {
            0 => find!(Targeting::nearest()),
            1 => find!(Targeting::most(Unit::health)),
            2 => find!(Targeting::least(Unit::health)),
            3 => find!(Targeting::most(Unit::gold)),
            _ => find!(Targeting::first_along(&routes)),
        }

        for (id, seeker) in seekers.query(..).iter() {
            let from = seekers.position(id).unwrap();
            let mut eligible: Vec<_> = (targets.query(Side::Blue).ids())
                .filter(|&other| {
                    !(is_own && other == id)
                        && targets
                            .nearest(from, *seeker.range, sward::Where(|only| only == other))
                            .is_some()
                })
                .filter(|&other| {
                    !needs_sight
                        || map.is_in_sight(from, targets.position(other).unwrap(), Layers::ALL)
                })
                .collect();
            eligible.sort_by_key(|id| id.row());
            let score = |id: Id<Unit>| {
                let (unit, at) = (targets.get(id).unwrap(), targets.position(id).unwrap());
                match order {
                    1 | 2 => (!unit.health.is_nan())
                        .then(|| *unit.health as i128 * if order == 1 { -1 } else { 1 }),
                    3 => Some(-i128::from(*unit.gold)),
                    _ => routes.distance(at).map(|distance| (f64::from(distance) * 1e9) as i128),
                }
            };
            let expected = match order {
                0 => targets.nearest(
                    from,
                    f32::INFINITY,
                    sward::Where(|other| eligible.contains(&other)),
                ),
                _ => eligible
                    .iter()
                    .copied()
                    .filter(|&id| score(id).is_some())
                    .min_by_key(|&id| score(id)),
            };
            assert_eq!(*seeker.target, expected, "seed {seed}, order {order}, {id:?}");
            outcomes[usize::from(expected.is_some())] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 4000), "{outcomes:?}");
}

fn ranks(field: &mut Field<Unit>, side: Side, depth: u32) {
    let sign = if side == Side::Red { -1.0 } else { 1.0 };
    let place = |index: u32| [sign * (20.0 + (index / 40) as f32 * 9.0), (index % 40) as f32 * 9.0];
    field.spawn_many(
        side,
        (0..40 * depth).map(|index| {
            (Body::at(place(index)).with_hitbox(Hitbox::circle(4.0)), Unit::default())
        }),
    );
}

#[test]
fn only_the_front_of_an_army_is_searched_and_a_wall_hides_many_at_once() {
    let mut wall = TileMap::new([1, 40], [16.0, 16.0]).with_origin([-8.0, -100.0]);
    wall.fill(wall.tiles_in(wall.bounds()), Layers::ALL);
    let [shallow, deep] = [40, 300].map(|depth| {
        let mut field = Field::new(16.0);
        Side::ALL.iter().for_each(|&side| ranks(&mut field, side, depth));
        let targeting = Targeting::nearest().in_sight(&wall, Layers::ALL);
        Work::measure(|| {
            _ = field.select(Side::Red).find_own_target(Side::Blue, 100.0, targeting, Unit::target)
        })
    });
    assert!(
        deep.entries_tested < 2 * shallow.entries_tested
            && deep.rows_binned < 2 * shallow.rows_binned,
        "{deep:?} and {shallow:?}"
    );
    // About 300 rows have some 70 foes in range each.
    assert!((1..15_000).contains(&deep.tiles_visited), "{deep:?}");
}

#[test]
fn rows_stop_within_reach_of_a_target_and_keep_their_course_without_one() {
    let mut field = Field::new(16.0);
    let ogre = field.spawn(
        Side::Blue,
        Body::at([300.0, 40.0]).with_hitbox(Hitbox::circle(30.0)),
        Unit::default(),
    );
    let unit = |target, range| Unit { velocity: Vec2::Y, range, target, ..Unit::default() };
    let [archer, knight, lost] = [unit(Some(ogre), 100.0), unit(Some(ogre), 5.0), unit(None, 5.0)]
        .map(|unit| field.spawn(Side::Red, [0.0, 0.0], unit));
    assert_eq!(field.select(..).within_reach(Chosen(Unit::target), Unit::range).len(), 0);
    for _ in 0..400 {
        field
            .select(Side::Red)
            .approach(Unit::velocity, Chosen(Unit::target), 60.0, Unit::range)
            .integrate(Unit::velocity, DT);
        field.step(DT);
    }
    assert!(
        field.select(..).within_reach(Chosen(Unit::target), Unit::range).ids().eq([archer, knight])
    );
    let gap = |id| field.position(id).unwrap().distance(Vec2::new(300.0, 40.0)) - 30.0;
    assert!(gap(archer) > 97.9 && gap(knight) > 4.8);
    assert_eq!(
        [archer, knight, lost].map(|id| *field.get(id).unwrap().velocity),
        [Vec2::ZERO, Vec2::ZERO, Vec2::Y]
    );
}

#[test]
fn those_with_a_short_reach_get_past_those_with_a_long_one() {
    let (mut field, mut forts) = (Field::new(16.0), Field::new(16.0));
    let fort = forts.spawn(
        Side::Blue,
        Body::at([200.0, 180.0]).with_hitbox(Hitbox::circle(40.0)),
        Unit::default(),
    );
    ranks(&mut field, Side::Red, 5);
    field.select(..).column(Unit::range).set(90.0);
    field.select(180..200).column(Unit::range).set(6.0);
    field.select(..).each(|unit, _| *unit.target = Some(fort));
    for _ in 0..1200 {
        let units = field.select(..).approach(
            Unit::velocity,
            forts.positions_of(Unit::target),
            60.0,
            Unit::range,
        );
        units.integrate(Unit::velocity, DT).separate(Crowding::new());
        field.step(DT);
    }
    assert_eq!(
        field.select(180..200).within_reach(forts.positions_of(Unit::target), 45.0).len(),
        20
    );
}

#[test]
fn a_piercing_shot_hits_each_row_in_its_way_once() {
    let mut total = 0;
    for seed in 0..60 {
        let mut dice = Dice(seed);
        let (mut units, mut bolts, mut hits, mut counts) =
            (Field::new(16.0), Field::new(16.0), Vec::new(), HashMap::new());
        let count = 1 + dice.below(8) as usize;
        let unit = |number: usize| {
            let body = Body::at([80.0 + 70.0 * number as f32, dice.between(-5.0, 5.0)])
                .with_hitbox(Hitbox::circle(4.0));
            (body, Unit { velocity: Vec2::X * dice.between(-200.0, 60.0), ..Unit::default() })
        };
        units.spawn_many(Side::Blue, (0..count).map(unit));
        units.spawn(
            Side::Red,
            Body::at([50.0, 0.0]).with_hitbox(Hitbox::circle(4.0)),
            Unit::default(),
        );
        let bolt = Bolt { velocity: Vec2::X * dice.between(150.0, 2000.0), ..Bolt::default() };
        let bolt = bolts.spawn(
            Flight::Flying,
            Body::at([0.0, 0.0]).with_hitbox(Hitbox::circle(2.0)),
            bolt,
        );
        for _ in 0..600 {
            units.select(..).integrate(Unit::velocity, DT);
            bolts
                .select(..)
                .integrate(Bolt::velocity, DT)
                .pierce(&units, Side::Blue, Bolt::struck, &mut hits)
                .despawn();
            hits.iter()
                .for_each(|&(shot, hit)| *counts.entry((shot, hit.target)).or_insert(0) += 1);
            units.step(DT);
            bolts.step(DT);
        }
        assert!(
            counts.len() == count.min(5) && counts.values().all(|&times| times == 1),
            "seed {seed}: {counts:?}"
        );
        assert_eq!(bolts.contains(bolt), count < 5);
        total += counts.len();
    }
    assert!(total > 150);
}
