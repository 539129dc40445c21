//! Scenes in which a crowd could lock, overshoot or flicker.

use crate::dice::Dice;
use crate::tile_maps::{TILE, drawn, random_map};
use sward::{Work, prelude::*};

pub const DT: f32 = 1.0 / 60.0;
pub const DISC: Hitbox = Hitbox::circle(4.0);

table! {
    pub struct Walker { pub velocity: Vec2, pub goal: u8, pub slot: Vec2 }
    pub enum Gait { Walking, Idle }
}

pub fn room(columns: i32, lines: i32) -> TileMap {
    let mut map = TileMap::new([columns as u32, lines as u32], [TILE; 2]);
    let rim = map
        .tiles_in(map.bounds())
        .filter(|&[x, y]| x.min(y).min(columns - 1 - x).min(lines - 1 - y) == 0);
    map.fill(rim, Layers::ALL);
    map
}

/// Two rooms, with a door of this many tiles from tile (24, 20) down.
pub fn doorway(width: i32) -> TileMap {
    let mut map = room(50, 40);
    map.fill((0..40).filter(|y| !(20..20 + width).contains(y)).map(|y| [24, y]), Layers::ALL);
    map
}

#[derive(Clone)]
pub struct Scene {
    pub field: Field<Walker>,
    pub map: TileMap,
    pub routes: Vec<FlowField>,
    pub speed: f32,
    pub dt: f32,
}

impl Scene {
    pub fn new(map: TileMap) -> Self {
        Self { field: Field::new(16.0), map, routes: Vec::new(), speed: 60.0, dt: DT }
    }

    pub fn add(
        mut self,
        hitbox: Hitbox,
        starts: impl IntoIterator<Item: Into<[f32; 2]>>,
        goal: impl Into<[f32; 2]>,
    ) -> Self {
        let (mut routes, number) = (FlowField::new(), self.routes.len() as u8);
        routes.aim(&self.map, goal);
        self.routes.push(routes);
        let rows = starts.into_iter().map(|at| {
            (Body::at(at).with_hitbox(hitbox), Walker { goal: number, ..Walker::default() })
        });
        self.field.spawn_many(Gait::Walking, rows);
        self
    }

    pub fn tick(&mut self) {
        for (number, routes) in (0..).zip(&self.routes) {
            let rows =
                self.field.select(Gait::Walking).filter(Walker::goal, |&goal| goal == number);
            rows.follow(routes, Walker::velocity, self.speed).face(Walker::velocity, Facing::Flip);
        }
        self.field
            .select(..)
            .integrate(Walker::velocity, self.dt)
            .separate(Crowding::new())
            .slide(&self.map);
        self.field.step(self.dt);
    }

    pub fn run(&mut self, ticks: u32) -> Vec<Vec2> {
        (0..ticks).for_each(|_| self.tick());
        self.field.validate();
        self.field.query(..).positions().collect()
    }
}

pub fn block(corner: [f32; 2], [columns, lines]: [u32; 2], gap: f32) -> impl Iterator<Item = Vec2> {
    (0..columns * lines).map(move |index| {
        Vec2::from(corner) + Vec2::new((index % columns) as f32, (index / columns) as f32) * gap
    })
}

fn assert_near(positions: &[Vec2], goal: impl Into<Vec2>, within: f32) {
    let goal = goal.into();
    assert!(
        !positions.is_empty() && positions.iter().all(|at| at.distance(goal) <= within),
        "{positions:?} for {goal}"
    );
}

#[test]
fn two_crowds_pass_in_a_corridor_in_lanes() {
    let (east, west) = ([1240.0, 40.0], [40.0, 40.0]);
    let mut scene = Scene::new(room(80, 5))
        .add(DISC, block([170.0, 22.0], [40, 5], 9.0), east)
        .add(DISC, block([750.0, 22.0], [40, 5], 9.0), west);
    // Half way through, most rows in a strip along the corridor go one way. Mixed at random, they would score about 0.25.
    let mut strips = [[0_i32; 2]; 12];
    for (row, at) in
        scene.run(800).iter().enumerate().filter(|(_, at)| (540.0..740.0).contains(&at.x))
    {
        strips[(at.y as usize - 16) / 8 + if at.x < 640.0 { 0 } else { 6 }][row / 200] += 1;
    }
    let [order, rows] = [-1, 1]
        .map(|sign| strips.iter().map(|[east, west]| (east + sign * west).abs()).sum::<i32>());
    assert!(rows > 60 && 2 * order > rows, "{strips:?}");
    let positions = scene.run(2800);
    assert_near(&positions[..200], east, 500.0);
    assert_near(&positions[200..], west, 500.0);
}

#[test]
fn a_squad_passes_one_that_has_arrived() {
    for lines in [3, 5] {
        let squad = |left| block([left, 20.5], [20, 2 * lines as u32 - 5], 8.1);
        let mut scene = Scene::new(room(80, lines)).add(DISC, squad(300.0), [600.0, 24.0]).add(
            DISC,
            squad(30.0),
            [1240.0, 24.0],
        );
        let positions = scene.run(3600);
        let (first, second) = positions.split_at(positions.len() / 2);
        assert_near(first, [600.0, 24.0], 220.0);
        assert_near(second, [1240.0, 24.0], 220.0);
    }
}

#[test]
fn rows_that_are_dead_in_line_step_round() {
    let (left, right) = ([40.0, 72.0], [216.0, 72.0]);
    let positions =
        Scene::new(room(16, 9)).add(DISC, [left], right).add(DISC, [right], left).run(260);
    assert_near(&positions[..1], right, 0.02);
    assert_near(&positions[1..], left, 0.02);

    // A post as an obstacle, as a row that cannot be pushed, and as the goal itself.
    for (is_obstacle, goal) in [(true, 200.0), (false, 200.0), (true, 100.0), (false, 100.0)] {
        let mut field = Field::new(16.0);
        let id =
            field.spawn(Gait::Walking, Body::at([0.0, 0.0]).with_hitbox(DISC), Walker::default());
        field.spawn(
            Gait::Idle,
            Body::at([100.0, 0.0]).with_hitbox(Hitbox::circle(12.0)),
            Walker::default(),
        );
        let mut before = Vec2::ZERO;
        for _ in 0..420 {
            before = field.position(id).unwrap();
            let walker = field
                .select(Gait::Walking)
                .approach(Walker::velocity, [goal, 0.0], 60.0, 0.0)
                .integrate(Walker::velocity, DT);
            _ = if is_obstacle {
                walker.keep_out_of_own(Gait::Idle)
            } else {
                field.select(..).separate(Crowding::new())
            };
            field.step(DT);
        }
        let at = field.position(id).unwrap();
        assert_near(&[at], [if goal == 200.0 { 200.0 } else { 84.0 }, 0.0], 2.0);
        assert_near(&[at], before, 1e-3);
    }
}

#[test]
fn equals_yield_at_a_door() {
    let goal = [700.0, 328.0];
    assert_near(
        &Scene::new(doorway(1))
            .add(Hitbox::rect(12.0, 12.0), [[358.0, 341.0], [358.0, 315.0]], goal)
            .run(500),
        goal,
        20.0,
    );
    let discs = [[358.0, 343.0], [358.0, 313.0], [340.0, 328.0]];
    assert_near(&Scene::new(doorway(1)).add(Hitbox::circle(7.0), discs, goal).run(500), goal, 30.0);
    for seed in 0..8 {
        let mut dice = Dice(seed);
        let starts = (0..20).map(|_| dice.point(Vec2::new(250.0, 250.0), Vec2::new(370.0, 400.0)));
        assert_near(
            &Scene::new(doorway(1)).add(Hitbox::rect(12.0, 12.0), starts, goal).run(1000),
            goal,
            150.0,
        );
    }
}

#[test]
fn a_heap_leaves_its_corner() {
    assert_near(
        &Scene::new(room(40, 40)).add(DISC, [[20.0, 20.0]; 100], [500.0, 500.0]).run(1200),
        [500.0, 500.0],
        120.0,
    );
}

#[test]
fn offset_shapes_and_exact_fits_get_through_a_gap() {
    let map = drawn(&[
        "#########",
        "#...#...#",
        "#...#...#",
        "#.......#",
        "#...#...#",
        "#...#...#",
        "#########",
    ]);
    let chest = Hitbox::circle(7.0).with_offset([0.0, -10.0]);
    assert_near(
        &Scene::new(map.clone()).add(chest, [[24.0, 88.0]], [120.0, 88.0]).run(300),
        [120.0, 88.0],
        0.02,
    );
    // Where its position cannot get to the goal, its shape does.
    assert_near(
        &Scene::new(map.clone()).add(chest, [[24.0, 88.0]], [120.0, 24.0]).run(300),
        [120.0, 34.0],
        0.02,
    );
    for hitbox in [Hitbox::rect(16.0, 16.0), Hitbox::circle(8.0)] {
        assert_near(
            &Scene::new(map.clone()).add(hitbox, [[24.0, 24.0]], [120.0, 88.0]).run(300),
            [120.0, 88.0],
            0.02,
        );
    }
}

#[test]
fn a_row_slows_to_a_stop_on_its_goal_at_any_tick_rate() {
    for rate in [2.0, 10.0, 60.0, 500.0] {
        let mut scene = Scene { dt: 1.0 / rate, ..Scene::new(room(8, 4)) }.add(
            DISC,
            [[24.0, 32.0]],
            [94.5, 32.0],
        );
        let path: Vec<_> = (0..3 * rate as u32).map(|_| scene.run(1)[0].x).collect();
        let (id, last) = (scene.field.query(..).ids().next().unwrap(), path[path.len() - 1]);
        assert!(path.is_sorted() && (94.4..=94.5001).contains(&last), "{rate}: {last}");
        assert_eq!(*scene.field.get(id).unwrap().velocity, Vec2::ZERO);
        assert!(scene.field.sprite(id).unwrap().scale.x > 0.0);
        let slow_steps = path
            .windows(2)
            .filter(|pair| (1e-4..0.9).contains(&((pair[1] - pair[0]) * rate / 60.0)))
            .count();
        assert!(rate < 60.0 || slow_steps as f32 > 0.08 * rate, "{rate}: {slow_steps}");
    }
}

#[test]
fn every_row_takes_its_slot_in_a_formation() {
    let capsule = Hitbox::capsule([-2.0, 0.0], [2.0, 0.0], 2.0);
    for (seed, shape) in (0..18).zip([DISC, Hitbox::rect(8.0, 8.0), capsule].into_iter().cycle()) {
        let (mut dice, mut field) = (Dice(seed), Field::new(16.0));
        let soldier = |slot| {
            (
                Body::at(dice.point(Vec2::splat(-150.0), Vec2::splat(250.0))).with_hitbox(shape),
                Walker { slot, ..Walker::default() },
            )
        };
        field.spawn_many(
            Gait::Walking,
            block([0.0, 0.0], [10, 10], [8.5, 12.0][seed as usize % 2]).map(soldier),
        );
        for _ in 0..1500 {
            field
                .select(..)
                .approach(Walker::velocity, Walker::slot, 60.0, 0.0)
                .integrate(Walker::velocity, DT)
                .separate(Crowding::new());
            field.step(DT);
        }
        assert_eq!(field.select(..).within_reach(Walker::slot, 0.05).len(), 100, "seed {seed}");
        assert!(field.query(..).iter().all(|(_, soldier)| *soldier.velocity == Vec2::ZERO));
    }
}

#[test]
fn facing_does_not_flicker_on_a_border() {
    for (facing, goal) in
        [(Facing::FourWay, [430.3, 420.7]), (Facing::EightWay, [1030.3, 20.7 + 414.213_57])]
    {
        let mut field = Field::new(16.0);
        let id = field.spawn(Gait::Walking, [30.3, 20.7], Walker::default());
        let mut variants = vec![0];
        for _ in 0..300 {
            field
                .select(..)
                .aim(Walker::velocity, goal, 60.0)
                .face(Walker::velocity, facing)
                .integrate(Walker::velocity, DT);
            variants.push(field.sprite(id).unwrap().variant);
        }
        variants.dedup();
        assert!(variants.len() <= 2, "{variants:?}");
    }
}

#[test]
fn fast_followers_miss_no_turning() {
    let mut arrivals = 0;
    for seed in 0..30 {
        let mut dice = Dice(seed);
        let map = random_map(&mut dice, 25);
        let unit = map.tile_size().min_element();
        let open: Vec<_> = map
            .tiles_in(map.bounds())
            .filter(|&tile| map.solid(tile) == Layers::NONE)
            .map(|tile| map.bounds_of(tile).center())
            .collect();
        let (goal, mut routes, mut field) =
            (open[dice.below(open.len() as u32) as usize], FlowField::new(), Field::new(unit));
        routes.aim(&map, goal);
        let starts = open.iter().filter(|&&at| routes.distance(at).is_some());
        field.spawn_many(
            Gait::Walking,
            starts.map(|&at| {
                (Body::at(at).with_hitbox(Hitbox::circle(unit / 4.0)), Walker::default())
            }),
        );
        for _ in 0..250 {
            field
                .select(..)
                .follow(&routes, Walker::velocity, [1.25, 3.0][seed as usize % 2] * unit / DT)
                .integrate(Walker::velocity, DT)
                .slide(&map);
            field.step(DT);
        }
        assert_eq!(
            field.select(..).within_reach(goal, unit / 10.0).len(),
            field.len(),
            "seed {seed}"
        );
        arrivals += field.len();
    }
    assert!(arrivals > 3000, "{arrivals}");
}

#[test]
fn a_giant_shoves_its_way_through() {
    let [giant, small] = [60.0, 4.0].map(|radius| {
        let mut scene =
            Scene::new(room(60, 30)).add(Hitbox::circle(radius), [[100.0, 240.0]], [900.0, 240.0]);
        scene.field.spawn_many(
            Gait::Idle,
            block([165.0, 60.0], [70, 41], 9.0)
                .map(|at| (Body::at(at).with_hitbox(DISC), Walker::default())),
        );
        scene.run(600)[0].x - 100.0
    });
    assert!(giant > 420.0 && giant > small, "{giant} and {small}");
}

#[test]
fn knockback_lands() {
    let mut scene =
        Scene::new(room(120, 120)).add(DISC, block([860.0, 860.0], [20, 20], 10.0), [960.0, 960.0]);
    let (before, mut dice) = (scene.run(400), Dice(1));
    for row in (0..400).step_by(7) {
        let (mut scene, push) = (scene.clone(), dice.direction() * 500.0);
        let id = scene.field.query(row..row + 1).ids().next().unwrap();
        match row % 3 {
            0 => _ = scene.field.move_to(id, before[row] + push),
            1 => _ = scene.field.select(id).move_by(push),
            _ => {
                scene.field.switch(id, Gait::Idle);
                *scene.field.get_mut(id).unwrap().velocity = push / DT;
            }
        }
        assert_near(&scene.run(1)[row..=row], before[row] + push, 2.1);
    }
}

#[test]
fn the_flow_through_a_door_hardly_depends_on_the_tick_rate() {
    for width in [1, 3] {
        let [slow, fast] = [30, 120].map(|rate| {
            let through = |seed| {
                let mut dice = Dice(seed);
                let starts =
                    (0..500).map(|_| dice.point(Vec2::new(230.0, 220.0), Vec2::new(378.0, 440.0)));
                let scene = Scene { dt: 1.0 / rate as f32, ..Scene::new(doorway(width)) };
                scene
                    .add(DISC, starts, [760.0, 328.0])
                    .run(10 * rate)
                    .iter()
                    .filter(|at| at.x > 400.0)
                    .count()
            };
            (0..3).map(through).sum::<usize>() as f32 / 3.0
        });
        assert!(slow > 90.0 * width as f32 && (slow / fast - 1.0).abs() < 0.1, "{slow} and {fast}");
    }
}

#[test]
fn a_heap_costs_its_rows_and_spreads_at_about_walking_speed() {
    let heap = |rows: u32, hitbox: fn(u32) -> Hitbox, gap: f32| {
        let mut field = Field::new(16.0);
        let places = block([0.0, 0.0], [100, rows / 100], gap).zip(0..);
        field.spawn_many(
            Gait::Idle,
            places.map(|(at, row)| (Body::at(at).with_hitbox(hitbox(row)), Walker::default())),
        );
        field
    };
    let tick = |field: &mut Field<Walker>, crowding| {
        let work = Work::measure(|| _ = field.select(..).separate(crowding));
        field.step(DT);
        work.entries_tested
    };
    let mixed = |row: u32| {
        if row.is_multiple_of(3) {
            Hitbox::rect(7.0, 5.0)
        } else {
            Hitbox::circle(2.0 + (row % 4) as f32)
        }
    };
    for (hitbox, crowding) in [
        (mixed as fn(u32) -> Hitbox, Crowding::new()),
        (|_| DISC, Crowding::new()),
        (|_| DISC, Crowding::new().without_queueing()),
    ] {
        let [few, many] = [5000, 20_000].map(|rows| {
            let mut field = heap(rows, hitbox, 0.0);
            (0..25).map(|_| tick(&mut field, crowding)).max().unwrap()
        });
        let usual = tick(&mut heap(20_000, hitbox, 7.5), crowding);
        assert!(many < 5 * few && many < 8 * usual, "{few}, {many} and {usual}, {:?}", hitbox(0));
    }

    // Side by side they fill a circle of radius 300.
    let mut field = heap(5000, |_| DISC, 0.0);
    (0..300).for_each(|_| _ = tick(&mut field, Crowding::new()));
    let mut pairs = Vec::new();
    field
        .select(..)
        .ids()
        .collect::<Vec<_>>()
        .into_iter()
        .for_each(|id| _ = field.set_hitbox(id, Hitbox::circle(3.0)));
    field.overlaps_within(.., .., &mut pairs);
    assert!(pairs.len() < 500, "{} pairs overlap by a quarter", pairs.len());
    assert_near(&field.query(..).positions().collect::<Vec<_>>(), [0.0, 0.0], 420.0);
}

#[test]
fn a_body_that_does_not_fit_stays_where_it_is_at_little_cost() {
    let map = drawn(&["#########", "#.......#", "#.#####.#", "#.......#", "#########"]);
    let mut field = Field::new(16.0);
    let [wedged, buried] = [[72.0, 24.0], [72.0, 38.0]].map(|at| {
        field.spawn(Gait::Walking, Body::at(at).with_hitbox(Hitbox::circle(8.5)), Walker::default())
    });
    for tick in 0..5 {
        let work =
            Work::measure(|| _ = field.select(..).move_by([1.0, 0.0]).slide(&map)).tiles_visited;
        field.step(DT);
        assert!(tick == 0 || work < 200, "{work}");
    }
    assert_eq!(field.position(wedged), Some(Vec2::new(72.0, 24.0)));
    assert!(!map.overlaps(field.position(buried).unwrap(), Hitbox::POINT, Layers::ALL));
}

#[test]
fn no_step_passes_through_an_obstacle() {
    let mut trees = Field::new(16.0);
    trees.spawn(
        Gait::Idle,
        Body::at([0.0, 0.0]).with_hitbox(Hitbox::rect(8.0, 400.0)),
        Walker::default(),
    );
    let mut dice = Dice(1);
    for hitbox in [Hitbox::POINT, Hitbox::circle(0.5), DISC, Hitbox::rect(2.0, 9.0)] {
        let mut field = Field::new(16.0);
        let runner = |_| {
            (
                Body::at([dice.between(-30.0, -9.0), 0.0]).with_hitbox(hitbox),
                Walker { velocity: Vec2::new(dice.between(5.0, 90.0), 1.0), ..Walker::default() },
            )
        };
        field.spawn_many(Gait::Walking, (0..100).map(runner));
        for _ in 0..20 {
            field.select(..).integrate(Walker::velocity, 1.0).keep_out_of(&trees, ..);
            field.step(1.0);
        }
        assert!(
            field
                .query(..)
                .positions()
                .all(|at| (-8.01..-3.99).contains(&at.x) && (at.y - 20.0).abs() < 0.01),
            "{hitbox:?}"
        );
    }
}

#[test]
fn neither_compact_nor_a_second_wall_verb_loses_a_move() {
    let mut bounces = 0;
    for seed in 0..40 {
        let mut dice = Dice(seed);
        let map = random_map(&mut dice, 15);
        let (unit, mut field) = (map.tile_size().min_element(), Field::new(16.0));
        let ball = |_| {
            let body = Body::at(dice.point(map.bounds().min, map.bounds().max))
                .with_hitbox(Hitbox::circle(unit / 4.0));
            (body, Walker { velocity: dice.direction() * unit * 4.0, ..Walker::default() })
        };
        field.spawn_many(Gait::Walking, (0..200).map(ball)).slide(&map);
        field.select(0..100).despawn();
        field.step(DT);
        field.select(..).integrate(Walker::velocity, 1.0);
        let sorted = |field: &mut Field<Walker>| {
            let mut positions: Vec<_> = field
                .select(..)
                .slide(&map)
                .positions()
                .map(|at| at.to_array().map(f32::to_bits))
                .collect();
            positions.sort_unstable();
            positions
        };
        let mut compacted = field.clone();
        compacted.compact(|_, _| {});
        assert_eq!(sorted(&mut compacted), sorted(&mut field.clone()), "seed {seed}");

        bounces += field.select(..).hitting(&map).len();
        let bounced: Vec<_> =
            field.select(..).bounce(&map, Walker::velocity, 1.0).positions().collect();
        assert!(
            field
                .select(..)
                .slide(&map)
                .positions()
                .zip(bounced)
                .all(|(slid, bounced)| slid.distance(bounced) < unit * 1e-3),
            "seed {seed}"
        );
    }
    assert!(bounces > 1000, "{bounces}");
}

#[test]
fn a_stray_row_costs_a_lane_nothing() {
    let [alone, with_stray] = [None, Some(Vec2::new(0.0, 1e6))].map(|stray| {
        let mut field = Field::new(16.0);
        let places = block([0.0, 0.0], [5000, 4], 7.5).chain(stray);
        field.spawn_many(
            Gait::Walking,
            places.map(|at| (Body::at(at).with_hitbox(DISC), Walker::default())),
        );
        Work::measure(|| _ = field.select(..).separate(Crowding::new())).entries_tested
    });
    assert!(with_stray < alone + alone / 20, "{with_stray} against {alone}");
}

#[test]
fn the_front_between_two_fields_stays_in_the_middle() {
    let army = |side: f32| {
        let mut field = Field::new(16.0);
        let places = block([20.0, -90.0], [20, 21], 9.0).map(|at| Vec2::new(at.x * side, at.y));
        field.spawn_many(
            Gait::Walking,
            places.map(|at| {
                (
                    Body::at(at).with_hitbox(DISC),
                    Walker { velocity: Vec2::X * -60.0 * side, ..Walker::default() },
                )
            }),
        );
        field
    };
    let (mut left, mut right) = (army(-1.0), army(1.0));
    for _ in 0..300 {
        let mut others = right.select(..).integrate(Walker::velocity, DT);
        left.select(..).integrate(Walker::velocity, DT).separate_with(
            Crowding::new(),
            &mut others,
            Crowding::new(),
        );
        [&mut left, &mut right].into_iter().for_each(|field| field.step(DT));
    }
    let [west, east] = [&left, &right]
        .map(|field| field.query(..).positions().map(|at| at.x).sum::<f32>() / 420.0);
    // Unhindered, each would have gone from 105 behind the middle to 195 past it.
    assert!((west + east).abs() < 10.0 && (-60.0..170.0).contains(&west), "{west} and {east}");
}

#[test]
fn a_row_learns_which_tile_stopped_it() {
    let mut scene =
        Scene::new(doorway(2)).add(DISC, block([300.0, 300.0], [6, 6], 9.0), [700.0, 336.0]);
    scene.map.fill([[24, 20], [24, 21]], Layers::ALL);
    scene.run(300);
    // Those at the front are still awake, however long they have pressed on the gate.
    let (mut hits, Scene { field, map, .. }) = (Vec::new(), &mut scene);
    assert_eq!(
        field
            .select(..)
            .integrate(Walker::velocity, DT)
            .separate(Crowding::new())
            .wall_hits(map, &mut hits)
            .len(),
        36
    );
    assert!(
        hits.iter().any(|(_, hit)| hit.target == [24, 20] || hit.target == [24, 21])
            && hits.len() < 18,
        "{hits:?}"
    );
    assert!(hits.iter().all(|(_, hit)| hit.target[0] == 24
        && hit.normal == Vec2::NEG_X
        && (hit.position.x - 380.0).abs() < 1e-3));
}
