//! Some rows walk with the manual's verbs, and the rest stand idle between them in row order.

use crate::harness::{Contestant, bits, contestant, measure, unordered};
use crate::support::dice::Dice;
use sward::{Checksum, World, prelude::*};

pub const JOB: &str =
    "a tenth of the rows follow routes, crowd and slide; the rival is those walkers alone";
pub const CHECKSUM_JOB: &str = "15% of the rows follow routes, crowd and slide on 512 x 512 tiles, and then the field, the map and the \
    routes are summed by a Checksum; the rival is that tick alone";
/// Rows drift out of a heap in a direction that comes from their number, which the two fields do not share. Their positions
/// therefore agree to the bit only in a thin crowd.
pub const MEASURE: &str = "mean progress";
const DT: f32 = 1.0 / 60.0;
const SIDE: f32 = 8192.0;

table! { struct Zombie { velocity: Vec2 } enum Mind { Walking, Idle } }

type Game = World<(Field<Zombie>, TileMap, FlowField)>;

/// The rows within a circle round the goal walk, which is `share` of them. The others are left out unless `keeps_idle`.
fn new_game(rows: usize, share: f32, keeps_idle: bool) -> Game {
    let mut walls = TileMap::new([512, 512], [16.0, 16.0]);
    let posts = (0..512).step_by(9).flat_map(|x| (0..512).step_by(9).map(move |y| [x, y]));
    walls.fill(posts, Layers::ALL);
    let (middle, mut routes, mut dice) = (Vec2::splat(SIDE / 2.0), FlowField::new(), Dice(5));
    routes.aim(&walls, middle);
    routes.finish();

    let (mut field, radius) = (Field::new(16.0), SIDE * (share / std::f32::consts::PI).sqrt());
    for _ in 0..rows {
        let at = dice.point(Vec2::ZERO, Vec2::splat(SIDE));
        let mind = if at.distance(middle) < radius { Mind::Walking } else { Mind::Idle };
        if keeps_idle || mind == Mind::Walking {
            field.spawn(mind, Body::at(at).with_hitbox(Hitbox::circle(4.0)), Zombie::default());
        }
    }
    World::with_resources((field, walls, routes))
}

fn tick(game: &mut Game) {
    let (field, walls, routes) =
        game.view::<(&mut Field<Zombie>, &TileMap, &FlowField)>().expect("it has all three");
    field
        .select(Mind::Walking)
        .follow(routes, Zombie::velocity, 40.0)
        .face(Zombie::velocity, Facing::Flip)
        .integrate(Zombie::velocity, DT)
        .separate(Crowding::new())
        .slide(walls);
    field.step(DT);
}

fn digest(game: &mut Game) -> u64 {
    let field = game.get::<Field<Zombie>>().expect("it has a field");
    unordered(field.query(Mind::Walking).positions().map(bits))
}

fn mean_distance_to_goal(game: &Game) -> f64 {
    let field = game.get::<Field<Zombie>>().expect("it has a field");
    let walkers = field.query(Mind::Walking);
    let distances = walkers.positions().map(|at| f64::from(at.distance(Vec2::splat(SIDE / 2.0))));
    distances.sum::<f64>() / field.count(Mind::Walking).max(1) as f64
}

pub fn contestants(rows: usize) -> Vec<Contestant> {
    let game = |name, keeps_idle| {
        let game = new_game(rows, 0.1, keeps_idle);
        let start = mean_distance_to_goal(&game);
        contestant(name, game, tick, move |game| measure(start - mean_distance_to_goal(game)))
    };
    vec![game("sward", true), game("alone", false)]
}

pub fn checksum(rows: usize) -> Vec<Contestant> {
    let (mut tracked, mut checksum) = (new_game(rows, 0.15, true), Checksum::new());
    tracked.get_mut::<Field<Zombie>>().expect("it has a field").track_changes();
    let summed = move |game: &mut Game| {
        tick(game);
        std::hint::black_box(checksum.of(game).expect("it is between ticks"));
    };
    vec![
        contestant("sward", tracked, summed, digest),
        contestant("tick", new_game(rows, 0.15, true), tick, digest),
    ]
}
