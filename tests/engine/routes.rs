//! Flow fields against Dijkstra's method with a heap, and against walking them.

use crate::dice::Dice;
use crate::tile_maps::{Solid, TILE, all_tiles, drawn, random_map};
use crate::walls::{Gait, Walker};
use std::{cmp::Reverse, collections::BinaryHeap, collections::HashMap};
use sward::{Work, prelude::*};

fn middle(map: &TileMap, tile: [i32; 2]) -> Vec2 {
    map.bounds_of(tile).center()
}

fn aimed(routes: FlowField, map: &TileMap, goals: &[Vec2]) -> FlowField {
    let mut routes = routes;
    routes.aim_at_many(map, goals.iter().copied());
    routes.finish();
    routes
}

/// With true lengths, for a body that takes up the tiles within `margin` of its own.
fn dijkstra(map: &TileMap, goals: &[[i32; 2]], margin: i32) -> HashMap<[i32; 2], f32> {
    let is_open = |[x, y]: [i32; 2]| {
        map.contains([x, y])
            && (-margin..=margin).all(|down| {
                (-margin..=margin).all(|across| map.solid([x + across, y + down]) == Layers::NONE)
            })
    };
    let mut heap: BinaryHeap<_> = goals.iter().map(|&goal| Reverse((0_u32, goal))).collect();
    let mut settled = HashMap::new();
    while let Some(Reverse((bits, [x, y]))) = heap.pop() {
        if settled.contains_key(&[x, y]) {
            continue;
        }
        settled.insert([x, y], f32::from_bits(bits));
        for (across, down) in (0..9).map(|index| (index % 3 - 1, index / 3 - 1)) {
            let next = [x + across, y + down];
            if is_open(next) && is_open([x + across, y]) && is_open([x, y + down]) {
                let length = (Vec2::new(across as f32, down as f32) * map.tile_size()).length()
                    * f32::from(map.cost(next));
                heap.push(Reverse(((f32::from_bits(bits) + length).to_bits(), next)));
            }
        }
    }
    settled
}

fn random_goals(
    dice: &mut Dice,
    map: &TileMap,
    is_open: impl Fn([i32; 2]) -> bool,
) -> Vec<[i32; 2]> {
    let open: Vec<_> = all_tiles(map).filter(|&tile| is_open(tile)).collect();
    (0..[1, 1, 2, 9][dice.below(4) as usize].min(open.len()))
        .map(|_| open[dice.below(open.len() as u32) as usize])
        .collect()
}

fn with_random_costs(dice: &mut Dice, mut map: TileMap) -> TileMap {
    let dearest = [1, 1, 4, 255][dice.below(4) as usize];
    all_tiles(&map).for_each(|tile| {
        map.set_cost(tile, if dice.below(3) == 0 { 1 + dice.below(dearest) as u8 } else { 1 })
    });
    map
}

#[test]
fn distances_agree_with_dijkstra() {
    for seed in 0..200 {
        let mut dice = Dice(seed);
        let is_wide = seed % 4 == 0;
        let map = random_map(&mut dice, if is_wide { 3 } else { 28 });
        let map = with_random_costs(&mut dice, map);
        let (unit, margin) =
            (map.tile_size().x, i32::from(is_wide && map.tile_size().x == map.tile_size().y));
        let body = Solid(map.tile_size() * (0.4 + margin as f32), 0.0);
        let goals = random_goals(&mut dice, &map, |tile| body.gap(&map, middle(&map, tile)) > 0.0);
        let range = if seed % 3 == 0 { dice.between(0.0, 20.0) * unit } else { f32::INFINITY };
        let routes = FlowField::new()
            .with_range(range)
            .with_clearance(1.4 * unit * margin as f32)
            .with_budget(1 + dice.below(500));
        let routes =
            aimed(routes, &map, &goals.iter().map(|&goal| middle(&map, goal)).collect::<Vec<_>>());
        let expected = dijkstra(&map, &goals, margin);
        for tile in all_tiles(&map) {
            match (routes.distance(middle(&map, tile)), expected.get(&tile)) {
                (Some(found), Some(&right)) => assert!(
                    (found - right).abs() <= right * 0.008 && found <= range,
                    "seed {seed}: {found} for {right}"
                ),
                (None, right) => assert!(
                    right.is_none_or(|&right| right > range * 0.99),
                    "seed {seed}: {tile:?} has no route"
                ),
                (found, None) => panic!("seed {seed}: {tile:?} cannot be {found:?} away"),
            }
        }
    }
}

#[test]
fn every_row_that_has_a_route_arrives_and_the_rest_stand() {
    let mut arrivals = 0;
    for seed in 0..60 {
        let mut dice = Dice(seed);
        let is_wide = seed % 3 == 0;
        let map = random_map(&mut dice, if is_wide { 7 } else { 25 });
        let map = with_random_costs(&mut dice, map);
        let unit = map.tile_size().min_element();
        let half = if is_wide { dice.between(0.55, 1.4) } else { dice.between(0.0, 0.45) } * unit;
        let solid =
            if seed % 2 == 0 { Solid(Vec2::ZERO, half) } else { Solid(Vec2::splat(half), 0.0) };
        let roomy = Solid(map.tile_size() * if is_wide { 1.49 } else { 0.49 }, 0.0);
        let goals = random_goals(&mut dice, &map, |tile| roomy.gap(&map, middle(&map, tile)) > 0.0);
        let goals: Vec<_> = goals.into_iter().map(|goal| middle(&map, goal)).collect();
        let routes = aimed(FlowField::new().with_clearance(half), &map, &goals);
        let mut field = Field::<Walker>::new(unit);
        let starts = (0..300)
            .map(|_| dice.point(map.bounds().min, map.bounds().max))
            .filter(|&at| solid.gap(&map, at) > unit * 0.01);
        field.spawn_many(
            Gait::Walking,
            starts.map(|at| (Body::at(at).with_hitbox(solid.hitbox()), Walker::default())),
        );
        let starts: Vec<_> = field.query(..).positions().collect();
        for tick in 0..1500 {
            let moved = field.select(..).follow(&routes, Walker::velocity, unit * 0.2);
            for (at, (_, walker)) in moved.positions().zip(moved.iter()).filter(|_| tick % 100 == 0)
            {
                assert!(
                    goals.iter().any(|goal| goal.distance(at) < unit * 0.2)
                        || walker.velocity.distance(routes.direction(at) * unit * 0.2)
                            < unit * 1e-5,
                    "seed {seed}"
                );
            }
            moved.integrate(Walker::velocity, 1.0).slide(&map);
            field.step(1.0);
        }
        for (start, end) in starts.into_iter().zip(field.query(..).positions()) {
            if routes.distance(start).is_some() {
                assert!(
                    goals.iter().any(|goal| goal.distance(end) < unit * 0.3),
                    "seed {seed}: {solid:?} from {start} is stuck at {end}"
                );
                arrivals += 1;
            } else {
                assert!(is_wide || start == end, "seed {seed}");
            }
        }
    }
    assert!(arrivals > 5000, "{arrivals}");
}

#[test]
fn in_the_open_they_head_straight_for_the_goal() {
    let (map, mut dice, mut routes) =
        (TileMap::new([700, 300], [TILE; 2]), Dice(1), FlowField::new());
    let goal = Vec2::new(3005.0, 1000.0);
    routes.aim(&map, goal - 3.0);
    routes.finish();
    assert_eq!(Work::measure(|| routes.aim(&map, goal)).total(), 0, "it has not changed tile");
    for _ in 0..5000 {
        let at = dice.point(map.bounds().min - 200.0, map.bounds().max + 200.0);
        assert!(routes.direction(at).distance((goal - at).normalize()) < 1e-5, "{at}");
    }
}

#[test]
fn they_head_straight_where_there_is_a_clear_view_and_never_through_a_wall() {
    let mut outcomes = [0; 2];
    for seed in 0..100 {
        let mut dice = Dice(seed);
        let map = random_map(&mut dice, 2);
        let tile = random_goals(&mut dice, &map, |tile| map.solid(tile) == Layers::NONE)[0];
        let goal = middle(&map, tile);
        let routes = aimed(FlowField::new(), &map, &[goal]);
        for tile in all_tiles(&map).filter(|&tile| routes.distance(middle(&map, tile)).is_some()) {
            let at = middle(&map, tile) + map.tile_size() * Vec2::new(0.137, -0.211);
            let is_straight = routes.direction(at).distance((goal - at).normalize()) < 1e-7;
            let size = map.tile_size() * 1.1;
            let is_clear = map
                .cast(
                    Ray::between(middle(&map, tile), goal)
                        .with_hitbox(Hitbox::rect(size.x, size.y)),
                    Layers::ALL,
                )
                .is_none();
            assert!(
                !is_straight || map.is_in_sight(at, goal, Layers::ALL),
                "seed {seed}: {tile:?} heads into a wall"
            );
            assert!(
                !is_clear || routes.direction(at).distance((goal - at).normalize()) < 1e-3,
                "seed {seed}: {tile:?} has a clear view"
            );
            outcomes[usize::from(is_clear)] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 5000), "{outcomes:?}");
}

fn walk(routes: &FlowField, map: &TileMap, from: [i32; 2], radius: f32) -> Vec<Vec2> {
    let next = |&at: &Vec2| {
        Some(map.slide(
            Ray::between(at, at + routes.direction(at)).with_radius(radius),
            Layers::only(0),
        ))
    };
    std::iter::successors(Some(middle(map, from)), next).take(700).collect()
}

#[test]
fn goals_that_cannot_be_stood_on() {
    let mut map = drawn(&["........", "....###.", "....#.#.", "....###.", "###.....", "###....."]);
    let end = |map: &TileMap, goal: Vec2| {
        walk(&aimed(FlowField::new(), map, &[goal]), map, [0, 0], 4.0)[699]
    };
    let walled_in = middle(&map, [5, 2]);
    assert_eq!(end(&map, walled_in), middle(&map, [0, 0]));
    assert!(
        end(&map, middle(&map, [2, 5])).distance(Vec2::new(52.0, 88.0)) < 1.5,
        "beside a goal in a wall"
    );
    assert!(end(&map, Vec2::new(200.0, 88.0)).x > 120.0, "towards one off the map");
    assert_eq!(end(&map, Vec2::NAN), middle(&map, [0, 0]));

    let mut routes = aimed(FlowField::new(), &map, &[walled_in]);
    map.set_solid([6, 2], Layers::NONE);
    routes.aim(&map, walled_in);
    assert!(walk(&routes, &map, [0, 0], 4.0)[699].distance(walled_in) < 1.5, "a door has opened");
    assert!(walk(&routes, &map, [-4, 2], 4.0)[699].distance(walled_in) < 1.5, "from off the map");
    assert_eq!(
        (FlowField::new().direction([0.0, 0.0]), routes.direction(Vec2::NAN)),
        (Vec2::ZERO, Vec2::ZERO)
    );
}

#[test]
fn corners_costs_layers_and_clearance_choose_the_route() {
    let route = |routes: FlowField, rows: &[&str], radius| {
        let map = drawn(rows);
        let goal = middle(&map, [rows[0].len() as i32 - 2, 1]);
        let path = walk(&aimed(routes, &map, &[goal]), &map, [1, 1], radius);
        (path[699].distance(goal) < 1.5)
            .then(|| path.iter().map(|&at| map.tile_at(at)[1]).max().unwrap())
    };
    assert_eq!(route(FlowField::new(), &["...#..", "..#...", ".#...."], 0.0), None);
    assert_eq!(route(FlowField::new(), &["..99..", "..99..", "..99..", "......"], 2.0), Some(3));
    assert_eq!(
        route(FlowField::new(), &["..22..", "..12..", "..22..", "..22..", "......"], 2.0),
        Some(1)
    );
    let river = drawn(&[".~.", ".~."]);
    let crosses = |layers| {
        aimed(FlowField::new().with_layers(layers), &river, &[Vec2::ZERO]).distance([40.0, 8.0])
    };
    assert_eq!([Layers::only(0), Layers::only(1)].map(crosses), [None, Some(32.0)]);
    let gaps =
        ["....#....", ".........", "....#....", "....#....", ".........", ".........", "....#...."];
    assert_eq!(route(FlowField::new().with_clearance(8.0), &gaps, 8.0), Some(1));
    assert!(route(FlowField::new().with_clearance(12.0), &gaps, 12.0) >= Some(4));
    assert_eq!(route(FlowField::new().with_clearance(17.0), &gaps, 17.0), None);
}

fn pillars(side: u32) -> TileMap {
    let (mut map, mut dice) = (TileMap::new([side, side], [TILE; 2]), Dice(1));
    map.fill(
        (0..side * side / 10).map(|_| [dice.below(side) as i32, dice.below(side) as i32]),
        Layers::ALL,
    );
    map
}

#[test]
fn a_huge_map_is_searched_a_slice_at_a_time_and_near_routes_stay_fresh() {
    let (map, mut routes) = (pillars(2048), FlowField::new());
    let far = middle(
        &map,
        all_tiles(&map)
            .find(|&tile| tile[0] > 5 && tile[1] > 5 && map.solid(tile) == Layers::NONE)
            .unwrap(),
    );
    for tick in 0..70 {
        let goal = Vec2::new(16_000.0 + tick as f32 * TILE, 16_000.0);
        let work = Work::measure(|| routes.aim(&map, goal)).tiles_visited;
        assert!(work < 115_000, "tick {tick} takes {work}");
        assert!(routes.distance(goal).is_none_or(|distance| distance == 0.0));
        assert!(tick > 30 || routes.distance(far).is_none());
    }
    assert!(routes.distance(far).is_some() && !routes.is_ready());
    let within = |side| {
        Work::measure(|| FlowField::new().with_range(500.0).aim(&pillars(side), [800.0, 800.0]))
            .tiles_visited
    };
    assert!(
        within(1500) < within(100) * 3 / 2,
        "a range makes the size of the map count for nothing"
    );
}

#[test]
fn a_rollback_or_a_save_in_the_middle_of_a_search_changes_nothing() {
    let tick = |(routes, map): &mut (FlowField, TileMap), tick: u64| {
        let mut dice = Dice(tick / 7);
        map.set_solid([dice.below(90) as i32, dice.below(90) as i32], Layers::ALL);
        let work = Work::measure(|| {
            routes.aim(map, Dice(tick / 11).point(Vec2::ZERO, Vec2::splat(1400.0)))
        })
        .tiles_visited;
        let seen: Vec<_> = (0..50)
            .map(|_| routes.direction(dice.point(Vec2::ZERO, Vec2::splat(1400.0))))
            .collect();
        (seen, routes.is_ready(), work)
    };
    let mut game = (FlowField::new().with_budget(2500), pillars(90));
    let history: Vec<_> = (0..80).map(|number| (game.clone(), tick(&mut game, number))).collect();
    assert!(history.iter().any(|past| past.1.1) && history.iter().any(|past| !past.1.1));
    for start in 0..72 {
        game.0.clone_from(&history[start].0.0);
        game.1.clone_from(&history[start].0.1);
        #[cfg(feature = "serde")]
        if start % 2 == 0 {
            game = serde_json::from_str(&serde_json::to_string(&game).unwrap()).unwrap();
        }
        for (number, (before, (seen, is_ready, _))) in
            history.iter().enumerate().skip(start).take(8)
        {
            assert!(game == *before, "from {start}, at {number}");
            let now = tick(&mut game, number as u64);
            assert!(
                (&now.0, now.1) == (seen, *is_ready) && now.2 < 11_000,
                "from {start}, at {number}"
            );
        }
    }
}
