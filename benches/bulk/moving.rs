//! Whole frames of fields that move.

use crate::harness::{Contestant, contestant, threaded};
use crate::scenes::grass::digest_of;
use crate::scenes::points::Points;
use crate::scenes::screen::Screen;
use crate::support::{dice::Dice, hash};
use sward::prelude::*;

const DT: f32 = 1.0 / 60.0;

table! { struct Bullet { velocity: Vec2 } enum Flight { Still, Flying } }
table! { struct Target {} enum Life { Alive } }

fn dot() -> Clip {
    Clip::strip(&Texture::new(4, 4, [255; 64]).expect("it is 4 x 4"), 1, 1.0)
        .expect("it has one frame")
}

fn field(points: &Points, flying: usize) -> Field<Bullet> {
    let mut bullets = Field::new(24.0);
    let mut dice = Dice(8);
    bullets.rules(Flight::Still).clip(dot());
    bullets.rules(Flight::Flying).clip(dot());
    for (row, at) in points.keyed() {
        let state = if (row as usize) < flying { Flight::Flying } else { Flight::Still };
        bullets.spawn(state, at, Bullet { velocity: dice.direction() * 120.0 });
    }
    bullets
}

struct Barrage {
    bullets: Field<Bullet>,
    targets: Field<Target>,
    arena: Bounds,
    hits: Vec<(Id<Bullet>, Id<Target>)>,
    screen: Screen,
}

impl Barrage {
    fn new(rows: usize) -> Self {
        let points = Points::new(rows);
        let mut targets = Field::new(48.0);
        let mut dice = Dice(9);
        let arena = Bounds::new([0.0, 0.0], [points.side; 2]);
        let target = |_| {
            (
                Body::at(dice.point(arena.min, arena.max)).with_hitbox(Hitbox::circle(16.0)),
                Target {},
            )
        };
        targets.spawn_many(Life::Alive, (0..100).map(target));
        Self {
            bullets: field(&points, rows),
            targets,
            arena,
            hits: Vec::new(),
            screen: Screen::stored(),
        }
    }

    /// Bullets that hit something are replaced, and those that leave come back at the other side.
    fn frame(&mut self) {
        let Self { bullets, targets, arena, hits, screen } = self;
        bullets.select(..).integrate(Bullet::velocity, DT);
        bullets
            .select(..)
            .outside(*arena)
            .each(|_, row| row.teleport(row.position().rem_euclid(arena.max)));
        bullets.pairs(.., targets, .., hits);
        for &(id, _) in hits.iter() {
            if bullets.despawn(id) {
                let mut dice = Dice(id.to_bits());
                bullets.spawn(
                    Flight::Flying,
                    dice.point(arena.min, arena.max),
                    Bullet { velocity: dice.direction() * 120.0 },
                );
            }
        }
        bullets.step(DT);
        let view = Bounds::centered(arena.center(), arena.size() * 0.05_f32.sqrt());
        screen.list.begin(view).interpolate(0.5).add(bullets);
        screen.finish();
    }
}

pub fn barrage(rows: usize) -> Vec<Contestant> {
    let digest = |barrage: &mut Barrage| {
        hash([digest_of(&mut barrage.screen.list), barrage.hits.len() as u64])
    };
    [("sward", 1), ("sward-2-threads", 2)]
        .map(|(name, threads)| threaded(name, threads, Barrage::new(rows), Barrage::frame, digest))
        .into()
}

/// The movers circle in view. The rival moves the same three with no cleverness: by touching every row.
pub fn few(rows: usize) -> Vec<Contestant> {
    let points = Points::new(rows);
    let with = |name, all: bool| {
        let mut bullets = field(&points, 3);
        let center = Vec2::splat(points.side / 2.0);
        bullets.select(Flight::Still).column(Bullet::velocity).set(Vec2::ZERO);
        bullets.select(Flight::Flying).each(|_, row| row.teleport(center));
        let step = move |(bullets, screen, near): &mut (Field<Bullet>, Screen, usize)| {
            bullets
                .select(Flight::Flying)
                .column(Bullet::velocity)
                .map(|velocity| (velocity + velocity.perp() * 0.05).normalize() * 120.0);
            let moved = if all { bullets.select(..) } else { bullets.select(Flight::Flying) };
            moved.integrate(Bullet::velocity, DT);
            *near += bullets.query(Shape::circle(center, 40.0)).len();
            bullets.step(DT);
            screen.list.begin(Bounds::centered(center, [240.0, 240.0])).add(bullets);
            screen.finish();
        };
        contestant(name, (bullets, Screen::stored(), 0), step, |(_, screen, near)| {
            hash([digest_of(&mut screen.list), *near as u64])
        })
    };
    vec![with("sward", false), with("sward-moving-all", true)]
}
