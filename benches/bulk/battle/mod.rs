//! Two armies in one field, against the same rules on plain `Vec`s.

mod plain;

use crate::harness::{Contestant, contestant, measure};
use crate::support::dice::Dice;
use sward::prelude::*;

pub const JOB: &str = "two armies in one field each find the nearest foe in sight, approach, crowd and strike, among pillars";
pub const MEASURE: &str = "share with a foe";
const DT: f32 = 1.0 / 60.0;
const RADIUS: f32 = 4.0;
const SPEED: f32 = 40.0;
const RANGE: f32 = 100.0;
const REACH: f32 = 6.0;
const TEAMS: [Layers; 2] = [Layers::only(1), Layers::only(2)];
/// Each army is this many ranks deep, and as wide as it has to be.
const RANKS: f32 = 50.0;
/// The armies first march for this long, so that they have met. Then each contestant plays the next ticks over and over.
const WARM_UP: usize = 90;
const LOOP: usize = 60;

table! {
    struct Soldier { velocity: Vec2, march: Vec2, health: f32, target: Option<Id<Soldier>> }
    enum Life { Alive }
}

fn tick(soldiers: &mut Field<Soldier>, walls: &TileMap) {
    let nearest = Targeting::nearest().in_sight(walls, Layers::ALL);
    for [own, foes] in [TEAMS, [TEAMS[1], TEAMS[0]]] {
        soldiers.select(own).find_own_target(foes, RANGE, nearest, Soldier::target);
    }
    soldiers
        .select(..)
        .update(Soldier::velocity, Soldier::march, |_, march| march)
        .approach(Soldier::velocity, Chosen(Soldier::target), SPEED, REACH)
        .integrate(Soldier::velocity, DT)
        .separate(Crowding::new())
        .slide(walls)
        .within_reach(Chosen(Soldier::target), REACH)
        .subtract_from_targets(Soldier::target, Soldier::health, DT);
    soldiers.step(DT);
}

/// Plays `tick` from `start`, and from there again after each [`LOOP`].
fn looped<T: Clone + 'static>(
    name: &str,
    start: T,
    tick: impl Fn(&mut T) + 'static,
    engaged: fn(&T) -> f64,
) -> Contestant {
    let (first, mut ticks) = (start.clone(), 0_usize);
    let step = move |game: &mut T| {
        if ticks.is_multiple_of(LOOP) {
            game.clone_from(&start);
        }
        ticks += 1;
        tick(game);
    };
    contestant(name, first, step, move |game| measure(engaged(game)))
}

pub fn contestants(rows: usize) -> Vec<Contestant> {
    let (depth, length, mut dice) = (RANKS * 8.5, rows as f32 / 2.0 / RANKS * 8.5, Dice(1));
    let size = [2.0 * depth + 200.0, length + 128.0].map(|side| (side / 16.0) as u32);
    let mut walls = TileMap::new(size, [16.0, 16.0]);
    walls.fill(walls.tiles_in(walls.bounds()).filter(|_| dice.below(100) == 0), Layers::ALL);
    let (middle, mut soldiers) = (walls.bounds().center().x, Field::new(16.0));
    let soldier = |_| {
        let team = dice.below(2) as usize;
        let (facing, place) = (
            [1.0, -1.0][team],
            dice.point(Vec2::new(30.0, 64.0), Vec2::new(30.0 + depth, 64.0 + length)),
        );
        let body =
            Body::at([middle - facing * place.x, place.y]).with_hitbox(Hitbox::circle(RADIUS));
        (
            body.with_layers(Layers::default() | TEAMS[team]),
            Soldier { march: Vec2::X * facing * SPEED, ..Soldier::default() },
        )
    };
    soldiers.spawn_many(Life::Alive, (0..rows).map(soldier));
    (0..WARM_UP).for_each(|_| tick(&mut soldiers, &walls));
    let plain = looped(
        "plain",
        plain::Game::like(&soldiers, &walls),
        plain::Game::tick,
        plain::Game::engaged,
    );
    let engaged = |soldiers: &Field<Soldier>| {
        soldiers.query(..).filter(Soldier::target, Option::is_some).len() as f64
            / soldiers.len() as f64
    };
    vec![looped("sward", soldiers, move |soldiers| tick(soldiers, &walls), engaged), plain]
}
