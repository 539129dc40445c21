//! Discs walk, and then push each other apart once.

use crate::harness::{Contestant, measure, threaded};
use sward::{Grid, prelude::*};

pub const JOB: &str = "discs of diameter 8, one per 56 square units, walk and push apart once";
pub const MEASURE: &str = "mean spacing";
pub const DIAMETER: f32 = 8.0;

table! { struct Walker { velocity: Vec2 } enum Gait { Walking } }

/// The side of the square, and each position and velocity.
pub fn input(rows: usize) -> (f32, Vec<(Vec2, Vec2)>) {
    let side = (rows as f32 * 56.0).sqrt();
    let mut random = fastrand::Rng::with_seed(1);
    let mut point = || Vec2::new(random.f32(), random.f32());
    (side, (0..rows).map(|_| (point() * side, (point() - 0.5) * 60.0)).collect())
}

/// Time steps that turn back every half second, so that the contestant that runs most often is left no thinner a crowd.
#[derive(Default)]
pub struct ToAndFro(u32);

impl ToAndFro {
    pub fn next(&mut self) -> f32 {
        self.0 += 1;
        if self.0 % 60 < 30 { 1.0 / 60.0 } else { -1.0 / 60.0 }
    }
}

/// How far a neighbour that is `gap` away pushes.
#[inline(always)]
pub fn push(gap: Vec2) -> Vec2 {
    let squared = gap.length_squared();
    if squared < DIAMETER * DIAMETER && squared > 1e-6 {
        gap * ((DIAMETER / squared.sqrt() - 1.0) * 0.25)
    } else {
        Vec2::ZERO
    }
}

/// The mean distance to the nearest neighbour, in diameters, counting none as more than one.
pub fn spacing(positions: impl Iterator<Item = Vec2>) -> u64 {
    let positions: Vec<_> = positions.collect();
    let mut grid = Grid::new(DIAMETER);
    (0..).zip(&positions).for_each(|(key, &at)| grid.insert(key, at, Hitbox::POINT));
    let mut near = Vec::new();
    let nearest = (0..).zip(&positions).map(|(own, &at)| {
        grid.query(Shape::circle(at, DIAMETER), Layers::ALL, &mut near);
        let others = near.iter().filter(|&&key| key != own);
        f64::from(
            others.map(|&key| at.distance(positions[key as usize])).fold(DIAMETER, f32::min)
                / DIAMETER,
        )
    });
    measure(nearest.sum::<f64>() / positions.len() as f64)
}

type Crowd = (Field<Walker>, ToAndFro);

fn with(
    name: &str,
    threads: usize,
    rows: usize,
    hitbox: Hitbox,
    step: fn(&mut Crowd),
) -> Contestant {
    let mut field = Field::new(DIAMETER);
    let walkers = input(rows).1.into_iter();
    field.spawn_many(
        Gait::Walking,
        walkers.map(|(at, velocity)| (Body::at(at).with_hitbox(hitbox), Walker { velocity })),
    );
    threaded(name, threads, (field, ToAndFro::default()), step, |(field, _)| {
        spacing(field.query(..).positions())
    })
}

fn separate((field, steps): &mut Crowd, crowding: Crowding<Walker>) {
    field.select(..).integrate(Walker::velocity, steps.next()).separate(crowding);
    field.step(1.0 / 60.0);
}

const DISC: Hitbox = Hitbox::circle(DIAMETER / 2.0);

/// Just the job.
pub fn sward(name: &str, threads: usize, rows: usize) -> Contestant {
    with(name, threads, rows, DISC, |crowd| separate(crowd, Crowding::new().without_queueing()))
}

/// As a game would, with rows that also queue.
pub fn queueing(rows: usize) -> Contestant {
    with("sward-queueing", 1, rows, DISC, |crowd| separate(crowd, Crowding::new())).within(0.15)
}

/// With a query for each row.
pub fn by_neighbors(rows: usize) -> Contestant {
    with("sward-neighbors", 1, rows, Hitbox::POINT, |(field, steps)| {
        field.select(..).integrate(Walker::velocity, steps.next()).each(|_, row| {
            let at = row.position();
            let shove: Vec2 = row
                .neighbors(Shape::circle(at, DIAMETER), ..)
                .map(|(_, other)| push(at - other))
                .sum();
            row.move_to(at + shove);
        });
        field.step(1.0 / 60.0);
    })
}
