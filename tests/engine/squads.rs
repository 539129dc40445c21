//! Many routes at once, against a whole flow field for each.

use crate::tile_maps::{TILE, random_map};
use crate::{common::panic_of, dice::Dice};
use sward::{Work, prelude::*};

table! {
    struct Unit { velocity: Vec2, squad: u16 }
    enum Orders { Marching }
}

#[derive(Clone, PartialEq)]
struct Game {
    units: Field<Unit>,
    routes: FlowFields,
    map: TileMap,
}

impl Game {
    fn new(map: TileMap, routes: FlowFields) -> Self {
        Self { units: Field::new(16.0), routes, map }
    }

    fn send(&mut self, squad: u16, from: Vec2, to: Vec2) {
        let body =
            Body::at(from).with_hitbox(Hitbox::circle(self.map.tile_size().min_element() / 4.0));
        self.units.spawn(Orders::Marching, body, Unit { squad, ..Unit::default() });
        self.routes.aim(squad.into(), to);
    }

    /// Rows go a third of a tile. It gives the tiles that were searched.
    fn tick(&mut self) -> u64 {
        let Self { units, routes, map } = self;
        let speed = map.tile_size().min_element() / 3.0;
        let work = Work::measure(|| {
            _ = units.select(..).follow_routes(routes, map, Unit::squad, Unit::velocity, speed)
        });
        units.select(..).integrate(Unit::velocity, 1.0).slide(map);
        units.step(1.0);
        work.tiles_visited
    }
}

fn open_place(map: &TileMap, dice: &mut Dice) -> Vec2 {
    let mut tiles = std::iter::repeat_with(|| map.size().map(|side| dice.below(side) as i32));
    map.bounds_of(tiles.find(|&tile| map.solid(tile) == Layers::NONE).unwrap()).center()
}

/// Long walls, so that many routes have to leave the box round their ends.
fn fenced(dice: &mut Dice, side: u32) -> TileMap {
    let mut map = TileMap::new([side, side], [TILE; 2]);
    for _ in 0..side / 8 {
        let ([x, y], is_across) = ([(); 2].map(|()| dice.below(side) as i32), dice.below(2) == 0);
        map.fill(
            (-45..45).map(|along| if is_across { [x + along, y] } else { [x, y + along] }),
            Layers::ALL,
        );
    }
    map
}

#[test]
fn each_row_gets_to_its_own_goal_if_a_whole_flow_field_would_take_it_there() {
    let mut outcomes = [0; 2];
    for seed in 0..16 {
        let mut dice = Dice(seed);
        let map = if seed % 2 == 0 { fenced(&mut dice, 150) } else { random_map(&mut dice, 30) };
        let mut game =
            Game::new(map.clone(), FlowFields::new().with_budget(2000 + dice.below(50_000)));
        let trips: Vec<_> =
            (0..12).map(|_| [(); 2].map(|()| open_place(&map, &mut dice))).collect();
        (0..).zip(&trips).for_each(|(squad, &[from, to])| game.send(squad * 3, from, to));
        let mut walked = vec![0.0; trips.len()];
        for _ in 0..2200 {
            let before: Vec<_> = game.units.query(..).positions().collect();
            game.tick();
            game.units
                .query(..)
                .positions()
                .zip(before)
                .zip(&mut walked)
                .for_each(|((now, before), sum)| *sum += now.distance(before));
        }
        for ((&[from, to], end), walked) in
            trips.iter().zip(game.units.query(..).positions()).zip(walked)
        {
            let mut whole = FlowField::new();
            whole.aim(&map, to);
            match whole.distance(from) {
                Some(shortest) => assert!(
                    end.distance(to) < 0.01 && walked <= 1.6 * shortest + TILE,
                    "seed {seed}: {walked} for {shortest}"
                ),
                None => assert_eq!(end, from, "seed {seed}"),
            }
            outcomes[usize::from(end != from)] += 1;
        }
    }
    assert!(outcomes[0] > 5 && outcomes[1] > 100, "{outcomes:?}");
}

#[test]
fn all_routes_share_one_budget_and_each_searches_only_its_own_part() {
    let mut game =
        Game::new(TileMap::new([2000, 2000], [TILE; 2]), FlowFields::new().with_budget(5000));
    (0..20).for_each(|squad| {
        game.send(
            squad,
            Vec2::splat(1500.0 * f32::from(squad)),
            Vec2::splat(1500.0 * f32::from(squad) + 500.0),
        )
    });
    let work: Vec<_> = (0..60).map(|_| game.tick()).collect();
    assert!(
        work.iter().all(|&tiles| tiles < 5500) && work.iter().sum::<u64>() < 20 * 11_000,
        "{work:?}"
    );
    assert!((0..20).all(|route| game.routes.is_ready(route)) && !game.routes.is_ready(20));

    let mut edit = |tile, layers| {
        game.map.set_solid(tile, layers);
        (0..9).map(|_| game.tick()).sum::<u64>()
    };
    assert_eq!([edit([1500, 5], Layers::ALL), edit([110, 105], Layers::only(3))], [0, 0]);
    assert!(
        (1..11_000).contains(&edit([110, 105], Layers::ALL)),
        "just one route is searched again"
    );
}

#[test]
fn a_flow_field_searches_again_just_for_the_edits_that_it_would_see() {
    let mut outcomes = [0; 2];
    for seed in 0..40 {
        let mut dice = Dice(seed);
        let mut map = random_map(&mut dice, [10, 70][seed as usize % 2]);
        let unit = map.tile_size().x;
        let fresh = FlowField::new()
            .with_range(unit * dice.between(1.0, 9.0))
            .with_clearance(unit * dice.between(0.0, 1.3));
        let (goal, mut routes) = (dice.point(map.bounds().min, map.bounds().max), fresh.clone());
        routes.aim(&map, goal);
        for _ in 0..30 {
            let (tile, layers) =
                (map.size().map(|side| dice.below(side) as i32), Layers::from_bits(dice.below(4)));
            let is_ignored = layers.intersects(Layers::only(0))
                == map.solid(tile).intersects(Layers::only(0))
                && seed % 5 != 0;
            if seed % 5 == 0 {
                map.set_cost(tile, 1 + dice.below(5) as u8)
            } else {
                map.set_solid(tile, layers)
            }
            let (work, mut expected) =
                (Work::measure(|| routes.aim(&map, goal)).tiles_visited, fresh.clone());
            expected.aim(&map, goal);
            let mut places = map.tiles_in(map.bounds()).map(|tile| map.bounds_of(tile).center());
            assert!(
                places.all(|at| (routes.distance(at), routes.direction(at))
                    == (expected.distance(at), expected.direction(at))),
                "seed {seed}"
            );
            assert!(!is_ignored || work == 0, "seed {seed}");
            outcomes[usize::from(work > 0)] += usize::from(!is_ignored);
        }
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}

#[test]
fn a_rollback_or_a_save_in_the_middle_of_searches_changes_nothing() {
    let mut game = Game::new(fenced(&mut Dice(1), 120), FlowFields::new().with_budget(6000));
    let play = |game: &mut Game, tick: u64| {
        let mut dice = Dice(tick);
        let (squad, [from, to]) =
            (dice.below(5), [(); 2].map(|()| open_place(&game.map, &mut dice)));
        match dice.below(16) {
            0 | 1 => game.send(squad as u16, from, to),
            2 => game.routes.aim(squad, game.routes.goal(squad).map_or(to, |goal| goal + 20.0)),
            3 => game.routes.aim(squad, Vec2::NAN),
            4 | 5 => game.map.set_solid(game.map.tile_at(to), Layers::ALL),
            _ => {}
        }
        game.tick();
    };
    let history: Vec<_> = (0..160).map(|tick| (game.clone(), play(&mut game, tick)).0).collect();
    assert!(
        history.iter().any(|past| past.routes.is_ready(1))
            && history.iter().any(|past| past.routes.goal(1).is_some() && !past.routes.is_ready(1))
    );
    for start in (0..150).step_by(3) {
        game.clone_from(&history[start]);
        #[cfg(feature = "serde")]
        if start % 2 == 0 {
            game.routes =
                serde_json::from_str(&serde_json::to_string(&game.routes).unwrap()).unwrap();
        }
        for (tick, past) in history.iter().enumerate().skip(start).take(10) {
            assert!(game == *past, "from {start}, at {tick}");
            play(&mut game, tick as u64);
        }
    }
}

#[test]
fn a_route_past_the_limit_is_refused() {
    let message = panic_of(|| FlowFields::new().aim(FlowFields::MAX_ROUTES, [0.0, 0.0]));
    assert_eq!(message, "routes are numbered below 65536, and this one is 65536");
}
