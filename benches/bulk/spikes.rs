//! Ten minutes of a bit of everything, to find the slowest frames.

use crate::harness::{Contestant, contestant};
use crate::scenes::screen::Screen;
use std::hint::black_box;
use sward::prelude::*;

pub const JOB: &str =
    "ten minutes of fires, walkers, shots, rays and a moving camera, with about 1% active";
pub const FRAMES: usize = 36_000;
const DT: f32 = 1.0 / 60.0;

table! {
    struct Thing { velocity: Vec2 }
    enum Life { Idle, Bent, Burning, Ash, Walking, Beam }
}
table! { struct Shot { velocity: Vec2, life: f32 } enum Flight { Flying } }

struct Game {
    things: Field<Thing>,
    shots: Field<Shot>,
    screen: Screen,
    random: fastrand::Rng,
    world: Bounds,
    player: Vec2,
    frame: usize,
    clip: Clip,
    pairs: Vec<(Id<Thing>, Id<Thing>)>,
    hits: Vec<(Id<Shot>, Id<Thing>)>,
    ids: Vec<Id<Thing>>,
}

fn within(random: &mut fastrand::Rng, bounds: Bounds) -> Vec2 {
    bounds.min + Vec2::new(random.f32(), random.f32()) * bounds.size()
}

fn shot(random: &mut fastrand::Rng, player: Vec2) -> (Vec2, Shot) {
    (
        player,
        Shot {
            velocity: Vec2::from_angle(random.f32() * 6.3) * 300.0,
            life: 1.0 + 2.0 * random.f32(),
        },
    )
}

impl Game {
    fn new(rows: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(5);
        let world = Bounds::centered([0.0, 0.0], [(rows as f32 * 64.0).sqrt(); 2]);
        let clip = Clip::strip(&Texture::external(64, 16).expect("it is small"), 4, 0.2)
            .expect("it divides");
        let mut things = Field::new(24.0);
        Life::ALL.iter().for_each(|&state| _ = things.rules(state).clip(&clip));
        things.rules(Life::Idle).after(3600.0, Life::Ash);
        things.rules(Life::Bent).after(1.0, Life::Idle);
        things.rules(Life::Burning).after(0.5, Life::Ash);
        things.rules(Life::Ash).after(4.0, Life::Idle).fade_in(0.3);
        things.rules(Life::Beam).after(0.2, Despawn);
        // In no order, which is the unkind way to plant a field.
        let mut tuft = || {
            (
                Body::at(within(&mut random, world))
                    .with_sprite(Sprite::new().with_phase(random.f32())),
                Thing::default(),
            )
        };
        things.spawn_many(Life::Idle, (0..rows).map(|_| tuft()));
        let mut walker = || {
            (
                Body::at(within(&mut random, world) / 3.0).with_hitbox(Hitbox::circle(5.0)),
                Thing::default(),
            )
        };
        things.spawn_many(Life::Walking, (0..rows / 500).map(|_| walker()));
        things.reserve(1000);
        let mut shots = Field::new(32.0);
        shots.rules(Flight::Flying).clip(&clip);
        shots.spawn_many(Flight::Flying, (0..rows / 1000).map(|_| shot(&mut random, Vec2::ZERO)));
        let (pairs, hits, ids) = Default::default();
        Self {
            things,
            shots,
            screen: Screen::stored(),
            random,
            world,
            player: Vec2::ZERO,
            frame: 0,
            clip,
            pairs,
            hits,
            ids,
        }
    }

    /// What happens now and then.
    fn surprise(&mut self) {
        let Self { things, random, player, .. } = self;
        let near = Shape::circle(*player, 120.0);
        match random.u32(0..600) {
            0 => *player = within(random, self.world) / 2.0,
            1..4 => {
                _ = things.spawn(
                    Life::Beam,
                    Body::at(*player)
                        .with_hitbox(Hitbox::capsule([0.0, 0.0], [900.0, 0.0], 4.0))
                        .with_sprite(Sprite::new().with_scale([100.0, 1.0])),
                    Thing::default(),
                )
            }
            4..7 => _ = things.select(near).flash(0.2),
            7..10 => {
                _ = things
                    .select((Life::Idle, near))
                    .each(|_, row| row.sprite_mut().speed = 0.5 + random.f32())
            }
            10..13 => _ = things.select((Life::Idle, near)).move_by([1.0, 0.0]),
            13..16 => {
                let count = things.select((Life::Idle, near)).despawn();
                things.spawn_many(
                    Life::Bent,
                    (0..count).map(|_| (within(random, self.world), Thing::default())),
                );
            }
            16..30 => _ = things.rules(Life::Idle).after(3600.0, Life::Ash).clip(&self.clip),
            _ => {}
        }
    }

    fn frame(&mut self) {
        self.frame += 1;
        self.surprise();
        let Self { things, shots, random, player, pairs, hits, ids, .. } = self;
        let way = Vec2::from_angle(self.frame as f32 / 400.0);
        *player += way * 120.0 * DT;

        let rows = things.len();
        for _ in 0..rows.div_ceil(100_000) {
            things
                .select((Life::Idle, Shape::circle(within(random, self.world), 12.0)))
                .switch(Life::Bent);
        }
        let start = random.usize(0..rows);
        things.select(start..start + rows / 1000).in_state(Life::Idle).switch(Life::Idle);
        things
            .select((Life::Idle, Shape::circle(within(random, self.world), 14.0)))
            .switch(Life::Burning);
        things.pairs_within(Life::Walking, Life::Burning, pairs);
        ids.clear();
        ids.extend(pairs.iter().map(|pair| pair.0));

        things
            .select(Life::Walking)
            .aim(Thing::velocity, *player, 70.0)
            .integrate(Thing::velocity, DT)
            .separate(Crowding::new());
        shots
            .select(..)
            .integrate(Shot::velocity, DT)
            .count_down(Shot::life, DT)
            .respawn(Flight::Flying, || shot(random, *player));
        shots.pairs(.., things, Life::Walking, hits);
        ids.extend(hits.iter().map(|hit| hit.1));
        things.select(&*ids).flash(0.1);
        black_box((
            things.cast(Ray::new(*player, way), Life::Walking),
            things.nearest(*player, f32::INFINITY, Life::Beam),
        ));
        black_box(things.cast(Ray::new(self.world.max, [1.0, 1.0]), ..));

        things.step(DT);
        shots.step(DT);
        let view = Bounds::centered(*player, [960.0, 540.0]);
        self.screen.list.begin(view).interpolate(0.5).add(things).add_unsorted(shots, f32::MIN);
        self.screen.finish();
    }
}

pub fn contestants(rows: usize) -> Vec<Contestant> {
    vec![contestant("sward", Game::new(rows), Game::frame, |game| {
        let active = game.things.len() - game.things.count(Life::Idle) + game.shots.len();
        if game.frame > 0 {
            eprint!(" ({:.1}% active)", 100.0 * active as f32 / game.things.len() as f32);
        }
        active as u64
    })]
}
