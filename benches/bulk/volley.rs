//! Bullets fly, expire and are replaced, and are tested against 100 targets.

use crate::harness::{Contestant, contestant};
use sward::prelude::*;

pub const JOB: &str =
    "a field of bullets flies, expires, is refilled, and is tested against 100 targets";
const DT: f32 = 1.0 / 60.0;
const RADIUS: f32 = 16.0;

table! { struct Bullet { velocity: Vec2, life: f32 } enum Flight { Flying } }
table! { struct Target {} enum Life { Alive } }

#[derive(Clone)]
struct Gun {
    random: fastrand::Rng,
    side: f32,
}

impl Gun {
    /// A position and the rest. They live 90 ticks on average.
    #[inline]
    fn fire(&mut self) -> (Vec2, Bullet) {
        let mut point = || Vec2::new(self.random.f32(), self.random.f32());
        (
            point() * self.side,
            Bullet { velocity: (point() - 0.5) * 200.0, life: self.random.f32() * 3.0 },
        )
    }
}

fn sward(name: &str, rows: usize, mut gun: Gun, spots: &[Vec2], respawns: bool) -> Contestant {
    let mut bullets = Field::new(32.0);
    let mut targets = Field::new(32.0);
    let mut hits = Vec::new();
    bullets.spawn_many(Flight::Flying, (0..rows).map(|_| gun.fire()));
    targets.spawn_many(
        Life::Alive,
        spots.iter().map(|&at| (Body::at(at).with_hitbox(Hitbox::circle(RADIUS)), Target {})),
    );
    let step = move |total: &mut u64| {
        let mut expired =
            bullets.select(..).integrate(Bullet::velocity, DT).count_down(Bullet::life, DT);
        if respawns {
            expired.respawn(Flight::Flying, || gun.fire());
        } else {
            let count = expired.despawn();
            bullets.spawn_many(Flight::Flying, (0..count).map(|_| gun.fire()));
        }
        bullets.pairs(.., &targets, .., &mut hits);
        bullets.step(DT);
        *total += hits.len() as u64;
    };
    contestant(name, 0, step, |total| *total)
}

/// Structs that are written over when they expire, and the targets in a coarse grid.
fn plain(rows: usize, mut gun: Gun, spots: &[Vec2]) -> Contestant {
    let width = (gun.side / 32.0) as usize + 1;
    let cell = move |value: f32| ((value / 32.0) as usize).min(width - 1);
    let mut near = vec![Vec::new(); width * width];
    for &spot in spots {
        for y in cell(spot.y - RADIUS)..=cell(spot.y + RADIUS) {
            (cell(spot.x - RADIUS)..=cell(spot.x + RADIUS))
                .for_each(|x| near[y * width + x].push(spot));
        }
    }
    let mut bullets: Vec<_> = (0..rows).map(|_| gun.fire()).collect();
    let mut hits = Vec::new();
    let step = move |total: &mut u64| {
        hits.clear();
        for (index, (position, bullet)) in bullets.iter_mut().enumerate() {
            *position += bullet.velocity * DT;
            bullet.life -= DT;
            if bullet.life <= 0.0 {
                (*position, *bullet) = gun.fire();
            }
            let spots = near[cell(position.y) * width + cell(position.x)].iter();
            hits.extend(
                spots
                    .filter(|spot| spot.distance_squared(*position) <= RADIUS * RADIUS)
                    .map(|&spot| (index, spot)),
            );
        }
        *total += hits.len() as u64;
    };
    contestant("plain", 0, step, |total| *total)
}

pub fn contestants(rows: usize) -> Vec<Contestant> {
    let mut gun = Gun { random: fastrand::Rng::with_seed(3), side: (rows as f32 * 64.0).sqrt() };
    let spots: Vec<_> = (0..100).map(|_| gun.fire().0).collect();
    vec![
        sward("sward", rows, gun.clone(), &spots, true),
        sward("sward-despawn", rows, gun.clone(), &spots, false),
        plain(rows, gun, &spots),
    ]
}
