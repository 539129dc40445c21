//! A crowd that has come to rest at a shut gate, against the same crowd on its way there.

use crate::harness::{Contestant, contestant};
use crate::scenes::crowd::{DIAMETER, spacing};
use sward::prelude::*;

pub const JOB: &str = "a crowd follows routes, and has come to rest at a shut gate; the rival is that crowd on its way there";
const DT: f32 = 1.0 / 60.0;
/// The crowd that walks starts again after this many ticks, long before it is at the gate.
const LOOP: usize = 240;

table! { struct Walker { velocity: Vec2 } enum Gait { Walking } }

/// A half circle of walkers, whose straight side is `distance` before a wall with a gate. The routes were found while that was open.
fn crowd(name: &str, rows: usize, distance: f32) -> Contestant {
    let radius = (rows as f32 * 75.0 * 2.0 / std::f32::consts::PI).sqrt();
    let reach = (radius / 16.0) as i32 + 4;
    let mut walls = TileMap::new([reach as u32 + 80, 2 * reach as u32], [16.0, 16.0]);
    let (line, gate) = (reach + 60, reach - 4..reach + 4);
    walls.fill((0..2 * reach).filter(|y| !gate.contains(y)).map(|y| [line, y]), Layers::ALL);
    let (center, mut routes) = (walls.bounds_of([line, reach]).min, FlowField::new());
    routes.aim(&walls, center + Vec2::X * 200.0);
    routes.finish();
    walls.fill(gate.map(|y| [line, y]), Layers::ALL);

    let mut places = Scatter::density(1.0 / 74.0).in_shape(Shape::circle([0.0, 0.0], radius));
    places.retain(|at| at.x < 0.0);
    fastrand::Rng::with_seed(1).shuffle(&mut places);
    let body = |at: &Vec2| {
        Body::at(center + *at - Vec2::X * distance).with_hitbox(Hitbox::circle(DIAMETER / 2.0))
    };
    let mut start = Field::new(DIAMETER);
    start.spawn_many(
        Gait::Walking,
        places.iter().take(rows).map(|at| (body(at), Walker::default())),
    );
    let (field, mut ticks) = (start.clone(), 0_usize);
    let step = move |field: &mut Field<Walker>| {
        ticks += 1;
        if distance > 100.0 && ticks.is_multiple_of(LOOP) {
            field.clone_from(&start);
        }
        let walkers = field
            .select(Gait::Walking)
            .follow(&routes, Walker::velocity, 60.0)
            .face(Walker::velocity, Facing::Flip);
        walkers.integrate(Walker::velocity, DT).separate(Crowding::new()).slide(&walls);
        field.step(DT);
    };
    contestant(name, field, step, |field| spacing(field.query(..).positions()))
}

pub fn contestants(rows: usize) -> Vec<Contestant> {
    vec![crowd("sward", rows, DIAMETER), crowd("sward-walking", rows, 900.0)]
}
