//! Move and age every bullet, and replace those that expire.

use crate::harness::{Contestant, bits, contestant, unordered};
use crate::support::{dice::Dice, hash};
use sward::prelude::*;

pub const JOB: &str = "move and age every row, and replace the 1.1% that expire";
pub const DT: f32 = 1.0 / 60.0;

table! {
    #[derive(Clone, Copy)]
    pub struct Bullet { pub position: Vec2, pub velocity: Vec2, pub life: f32 }
    pub enum Flight { Flying }
}

table! {
    struct Placed { velocity: Vec2, life: f32 }
    enum Travel { Flying }
}

/// Fresh bullets, made ahead so that making them is not timed. They live 90 ticks on average.
pub struct Magazine {
    bullets: Box<[Bullet; 1024]>,
    next: usize,
}

impl Magazine {
    pub fn new() -> Self {
        let mut dice = Dice(3);
        let bullets = std::array::from_fn(|_| Bullet {
            position: dice.point(Vec2::ZERO, Vec2::splat(2000.0)),
            velocity: dice.direction() * 200.0,
            life: dice.between(1.0, 2.0),
        });
        Self { bullets: Box::new(bullets), next: 0 }
    }

    #[inline]
    pub fn next(&mut self) -> Bullet {
        self.next += 1;
        self.bullets[self.next % 1024]
    }
}

/// Bullets at every stage of their lives.
pub fn input(rows: usize) -> impl Iterator<Item = Bullet> {
    let mut magazine = Magazine::new();
    let mut dice = Dice(4);
    (0..rows).map(move |_| Bullet { life: dice.between(0.0, 1.5), ..magazine.next() })
}

pub fn digest(bullets: impl IntoIterator<Item = (Vec2, Vec2, f32)>) -> u64 {
    unordered(bullets.into_iter().map(|(position, velocity, life)| {
        hash([bits(position), bits(velocity), life.to_bits().into()])
    }))
}

/// Respawning in a table; the same by despawning and spawning; and respawning in a field, which
/// also keeps each row's last position, age and place in the grid.
pub fn sward(rows: usize) -> Vec<Contestant> {
    let table = || {
        let mut table = Table::new();
        table.spawn_many(Flight::Flying, input(rows));
        (table, Magazine::new())
    };
    let of_table = |(table, _): &mut (Table<Bullet>, Magazine)| {
        digest(
            table
                .query(..)
                .iter()
                .map(|(_, bullet)| (*bullet.position, *bullet.velocity, *bullet.life)),
        )
    };
    let respawn = |(table, magazine): &mut (Table<Bullet>, Magazine)| {
        table.select(..).column(Bullet::position).add_scaled(Bullet::velocity, DT);
        table.select(..).count_down(Bullet::life, DT).respawn(Flight::Flying, || magazine.next());
    };
    let despawn = |(table, magazine): &mut (Table<Bullet>, Magazine)| {
        table.select(..).column(Bullet::position).add_scaled(Bullet::velocity, DT);
        let expired = table.select(..).count_down(Bullet::life, DT).despawn();
        table.spawn_many(Flight::Flying, (0..expired).map(|_| magazine.next()));
    };

    let placed = |Bullet { position, velocity, life }| (position, Placed { velocity, life });
    let mut field = Field::new(32.0);
    let mut magazine = Magazine::new();
    field.spawn_many(Travel::Flying, input(rows).map(placed));
    let in_field = move |field: &mut Field<Placed>| {
        field.select(..).integrate(Placed::velocity, DT);
        field
            .select(..)
            .count_down(Placed::life, DT)
            .respawn(Travel::Flying, || placed(magazine.next()));
        field.step(DT);
    };
    let of_field = |field: &mut Field<Placed>| {
        let all = field.query(..);
        digest(
            all.positions()
                .zip(all.iter())
                .map(|(position, (_, bullet))| (position, *bullet.velocity, *bullet.life)),
        )
    };
    vec![
        contestant("sward", table(), respawn, of_table),
        contestant("sward-despawn", table(), despawn, of_table),
        contestant("sward-field", field, in_field, of_field),
    ]
}

/// One struct per bullet. An expired one is simply written over.
pub fn structs(rows: usize) -> Contestant {
    let mut magazine = Magazine::new();
    let step = move |bullets: &mut Vec<Bullet>| {
        for bullet in bullets {
            bullet.position += bullet.velocity * DT;
            bullet.life -= DT;
            if bullet.life <= 0.0 {
                *bullet = magazine.next();
            }
        }
    };
    contestant("structs", input(rows).collect(), step, |bullets| {
        digest(bullets.iter().map(|bullet| (bullet.position, bullet.velocity, bullet.life)))
    })
}
