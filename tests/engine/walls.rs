//! The wall verbs against the same calls for one body at a time, and crowds that press on walls.

use crate::dice::Dice;
use crate::tile_maps::{Solid, TILE, drawn, random_map};
use sward::{Work, prelude::*};

const DT: f32 = 1.0 / 60.0;

table! {
    pub struct Walker { pub velocity: Vec2 }
    pub enum Gait { Walking, Resting }
}

#[test]
fn agree_with_one_body_at_a_time() {
    let mut hits = 0;
    for seed in 0..120 {
        let mut dice = Dice(seed);
        let mut map = random_map(&mut dice, 8);
        let (unit, around) =
            (map.tile_size().min_element(), map.bounds().expand(map.tile_size().x));
        (0..20).for_each(|_| {
            map.set_solid(map.tile_at(dice.point(around.min, around.max)), Layers::only(1))
        });
        let mut field = Field::<Walker>::new(unit);
        let ids: Vec<_> = (0..1 + dice.below(400))
            .map(|_| {
                let hitbox = Solid::random(&mut dice, unit).hitbox();
                let mut body = Body::at(dice.point(around.min, around.max)).with_hitbox(hitbox);
                match dice.below(12) {
                    0 if seed % 2 == 0 => body = body.with_layers(Layers::from_bits(dice.below(4))),
                    1 if seed % 3 == 0 => {
                        body =
                            body.with_footprint(Hitbox::circle(unit / 3.0).with_offset([unit, 0.0]))
                    }
                    2 => body = body.with_hitbox(hitbox.rotated(1.0)),
                    _ => {}
                }
                let velocity =
                    dice.direction() * unit * [0.0, 0.1, 0.7, 30.0][dice.below(4) as usize];
                field.spawn(
                    if dice.below(10) > seed as u32 % 10 { Gait::Walking } else { Gait::Resting },
                    body,
                    Walker { velocity },
                )
            })
            .collect();
        let ids: Vec<_> =
            ids.into_iter().filter(|&id| dice.below(9) > 0 || !field.despawn(id)).collect();
        field.step(DT);
        let before = field.clone();
        field.select(Gait::Walking).integrate(Walker::velocity, 1.0);
        let [mut slid, mut bounced, mut stopped] = [(); 3].map(|()| field.clone());
        slid.select(..).slide(&map);
        bounced.select(..).bounce(&map, Walker::velocity, 0.5);
        let struck: Vec<_> = stopped.select(..).stop_at(&map).ids().collect();
        assert!(field.select(..).hitting(&map).ids().eq(struck.iter().copied()));
        for id in ids {
            let (from, to, layers) = (
                before.position(id).unwrap(),
                field.position(id).unwrap(),
                field.layers(id).unwrap(),
            );
            let hitbox = field.footprint(id).or(field.hitbox(id)).unwrap();
            let step = Ray::between(from, to).with_hitbox(hitbox);
            assert_eq!(slid.position(id), Some(map.slide(step, layers)), "seed {seed}");
            let bounce = map.bounce(step, layers, *field.get(id).unwrap().velocity, 0.5);
            assert_eq!(
                (bounced.position(id).unwrap(), *bounced.get(id).unwrap().velocity),
                bounce,
                "seed {seed}"
            );
            let stop = if map.overlaps(from, hitbox, layers) {
                Some(from)
            } else {
                map.cast(step.entering(), layers).map(|hit| hit.position)
            };
            assert_eq!(
                (struck.contains(&id), stopped.position(id).unwrap()),
                (stop.is_some(), stop.unwrap_or(to)),
                "seed {seed}"
            );
            hits += usize::from(stop.is_some());
        }
        slid.validate();
    }
    assert!(hits > 3000, "{hits}");
}

#[test]
fn a_fast_row_stops_and_a_teleport_does_not() {
    let mut map = TileMap::new([100, 3], [TILE; 2]);
    map.fill((0..3).map(|y| [20, y]), Layers::ALL);
    let mut field = Field::<Walker>::new(16.0);
    let body = |x| Body::at([x, 24.0]).with_hitbox(Hitbox::circle(4.0));
    let [fast, jumper, buried] =
        [8.0, 8.0, 332.0].map(|x| field.spawn(Gait::Walking, body(x), Walker::default()));
    field.select(fast).move_by([50.0 * TILE, 0.0]);
    field.teleport(jumper, [800.0, 24.0]);
    field.select(..).slide(&map);
    assert_eq!(
        [fast, jumper, buried].map(|id| field.position(id).unwrap().x),
        [316.0, 800.0, 340.0]
    );
}

fn crowd(count: usize, area: Bounds, hitbox: impl Fn(usize) -> Hitbox) -> Field<Walker> {
    let (mut field, mut dice) = (Field::new(16.0), Dice(3));
    field.spawn_many(
        Gait::Walking,
        (0..count).map(|row| {
            (Body::at(dice.point(area.min, area.max)).with_hitbox(hitbox(row)), Walker::default())
        }),
    );
    field
}

#[test]
fn a_crowd_that_presses_on_a_thin_wall_or_into_a_corner_stays_out() {
    let mut map = TileMap::new([40, 40], [TILE; 2]);
    map.fill((0..40).flat_map(|along| [[30, along], [along, 30]]), Layers::ALL);
    let radius = |row: usize| [2.0, 4.0, 9.0][row % 10 / 4];
    for (goal, crowding) in [
        ([600.0, 240.0], Crowding::new()),
        ([600.0, 600.0], Crowding::new()),
        ([600.0, 600.0], Crowding::new().without_queueing().with_stiffness(1.0)),
    ] {
        let mut field = crowd(1000, Bounds::new([200.0, 200.0], [470.0, 470.0]), |row| {
            Hitbox::circle(radius(row))
        });
        for tick in 0..240 {
            field
                .select(..)
                .aim(Walker::velocity, goal, 120.0)
                .integrate(Walker::velocity, DT)
                .separate(crowding)
                .slide(&map);
            field.step(DT);
            for (row, at) in field.query(..).positions().enumerate() {
                assert!(
                    at.max_element() + radius(row) < 480.01,
                    "row {row} is at {at} in tick {tick}"
                );
            }
        }
        assert!(
            field.query(Bounds::new([479.0, 0.0], [480.0, 480.0])).len() > 10,
            "they do press on it"
        );
    }
}

#[test]
fn thousands_go_round_a_corner_and_through_a_door() {
    // They start at the top left, go down past the end of one wall, and turn up again to a door in the next.
    let mut map = TileMap::new([70, 60], [TILE; 2]);
    map.fill((0..70).flat_map(|x| [[x, 0], [x, 59]]).chain((0..60).map(|y| [0, y])), Layers::ALL);
    map.fill(
        (0..40).map(|y| [35, y]).chain((0..60).filter(|y| !(24..27).contains(y)).map(|y| [50, y])),
        Layers::ALL,
    );
    let mut field = crowd(5000, Bounds::new([24.0, 24.0], [540.0, 620.0]), |_| Hitbox::circle(3.0));
    let (mut routes, mut lanes, mut last_arrival) = (FlowField::new(), [0; 3], 0);
    for tick in 0.. {
        routes.aim(&map, [68.0 * TILE, 25.5 * TILE]);
        field
            .select(..)
            .follow(&routes, Walker::velocity, 90.0)
            .integrate(Walker::velocity, DT)
            .separate(Crowding::new())
            .slide(&map);
        let mut through =
            field.select(..).outside(Bounds::new([0.0, 0.0], [50.9 * TILE, 60.0 * TILE]));
        through.positions().for_each(|at| lanes[(at.y / TILE) as usize - 24] += 1);
        last_arrival = if through.despawn() > 0 { tick } else { last_arrival };
        field.step(DT);
        assert!(
            tick - last_arrival < if last_arrival == 0 { 600 } else { 90 },
            "{} are stuck at tick {tick}",
            field.len()
        );

        if tick == 6000 || field.is_empty() {
            // In single file at full speed, they would take 20,000 ticks.
            assert!(
                tick < 6000 && lanes.iter().all(|&count| count > 1000),
                "{tick} ticks, by {lanes:?}"
            );
            break;
        }
    }
}

#[test]
fn rows_far_from_walls_are_not_swept() {
    let map = drawn(&["#.........", "..........", "..........", "..........", ".........."]);
    let mut field = crowd(6400, Bounds::new([40.0, 30.0], [150.0, 70.0]), |row| {
        if row % 2 == 0 { Hitbox::rect(4.0, 4.0) } else { Hitbox::POINT }
    });
    field.select(..).move_by([2.0, 1.0]);
    assert_eq!(Work::measure(|| _ = field.select(..).slide(&map)).tiles_visited, 0);
    field.select(..).move_by([-40.0, -30.0]);
    assert!(Work::measure(|| _ = field.select(..).slide(&map)).tiles_visited > 0);
}

#[test]
fn touching_agrees_with_a_double_loop() {
    let area = Bounds::new([0.0, 0.0], [400.0, 400.0]);
    for (points, discs) in [(5, 900), (900, 5), (3000, 700)] {
        let mut grass = crowd(points, area, |_| Hitbox::POINT);
        let mut feet =
            crowd(discs, area.expand(9.0), |row| Hitbox::circle(3.0 + (row % 3) as f32 * 4.0));
        feet.select(0..discs / 3).switch(Gait::Resting);
        let is_under = |at: Vec2| {
            feet.query(Gait::Walking).ids().any(|id| {
                feet.position(id).unwrap().distance(at) <= 3.0 + (id.row() % 3) as f32 * 4.0
            })
        };
        let expected: Vec<_> =
            grass.query(1..points).positions().filter(|&at| is_under(at)).collect();
        assert!(
            !expected.is_empty()
                && grass.select(1..points).touching(&feet, Gait::Walking).positions().eq(expected)
        );
    }
}

#[test]
fn a_crowd_that_follows_routes_comes_to_rest_at_the_goal() {
    let map = TileMap::new([70, 70], [TILE; 2]);
    let mut field =
        crowd(5000, Bounds::new([200.0, 250.0], [800.0, 850.0]), |_| Hitbox::circle(3.0));
    let mut routes = FlowField::new();
    routes.aim(&map, [555.0, 560.0]);
    let mut before = Vec::new();
    for _ in 0..1500 {
        before = field.query(..).positions().collect();
        field
            .select(..)
            .follow(&routes, Walker::velocity, 45.0)
            .integrate(Walker::velocity, DT)
            .separate(Crowding::new());
        field.step(DT);
    }
    let still = field
        .query(..)
        .positions()
        .zip(before)
        .filter(|(now, then)| now.distance(*then) < 0.15)
        .count();
    let furthest = field
        .query(..)
        .positions()
        .fold(0.0, |most, at| at.distance(Vec2::new(555.0, 560.0)).max(most));
    // Touching in a honeycomb, they would fill a circle of radius 223.
    assert!(
        still >= 4950 && (180.0..300.0).contains(&furthest),
        "{still} are still, within {furthest}"
    );
}
