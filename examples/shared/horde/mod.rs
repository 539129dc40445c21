//! A survivors game: its world, and how a level becomes one. It needs no window.
#![allow(dead_code, reason = "each program uses a part")]

pub mod art;
mod autopilot;
pub mod ground;
#[cfg(feature = "macroquad")]
pub mod hud;
pub mod measure;
pub mod rules;

#[allow(unused_imports, reason = "each program uses a part")]
pub use autopilot::{Autopilot, Tactic};

use crate::support::{cli::Result, dice::Dice};
use serde::{Deserialize, Serialize};
use sward::{Level, World, prelude::*};

pub const DT: f32 = 1.0 / 60.0;
/// Water stops the first and not the second.
pub const WALKERS: Layers = Layers::only(0);
pub const SHOTS: Layers = Layers::only(1);
pub const HERO_RADIUS: f32 = 6.0;
pub const FULL_HEALTH: f32 = 100.0;
/// The horde starts to grow stronger after this long, and then gains its first strength again at this interval.
const CALM_TICKS: u64 = 15 * 60;
const TICKS_PER_FURY: f32 = 7.0 * 60.0;
/// Enemies appear at least this far from the hero, if there is room.
const OUT_OF_SIGHT: f32 = 380.0;

table! {
    pub struct Enemy {
        pub velocity: Vec2,
        pub speed: f32,
        pub health: f32,
        /// The speed at which a hit sends it towards the hero, so negative.
        pub recoil: f32,
    }
    pub enum Life { Chasing, Reeling }
}
table! { pub struct Hero { pub velocity: Vec2 } pub enum Gait { Standing, Walking } }
table! { pub struct Shot { pub velocity: Vec2, pub struck: [Option<Id<Enemy>>; rules::PIERCE] } pub enum Flight { Flying, Spent } }
table! { pub struct Tuft {} pub enum Grass { Idle, Bending, Flat, Growing } }
table! { pub struct Gem { pub velocity: Vec2 } pub enum Loot { Lying, Flying } }
table! { pub struct Effect { pub velocity: Vec2 } pub enum Show { Digit, Puff } }

pub struct Kind {
    /// Of a hundred enemies.
    pub share: u32,
    pub radius: f32,
    pub speed: f32,
    pub health: f32,
}

impl Kind {
    /// Each kind has two looks.
    pub fn of(variant: u16) -> &'static Self {
        &KINDS[usize::from(variant / 2)]
    }
}

pub const KINDS: [Kind; 3] = [
    Kind { share: 80, radius: 3.0, speed: 38.0, health: 10.0 },
    Kind { share: 17, radius: 4.5, speed: 32.0, health: 30.0 },
    Kind { share: 3, radius: 7.5, speed: 26.0, health: 120.0 },
];

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Input {
    pub steer: Vec2,
    /// Zero to aim at the nearest enemy.
    pub aim: Vec2,
    pub uses_door: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Player {
    pub position: Vec2,
    pub health: f32,
    pub is_mortal: bool,
    pub gems: u32,
    pub ticks: u64,
}

impl Player {
    pub fn level(&self) -> u32 {
        1 + (self.gems / 40).isqrt()
    }

    pub fn aura_radius(&self) -> f32 {
        30.0 + 3.0 * self.level().min(10) as f32
    }

    /// How many times as hard the enemies are to hurt and to knock back as at the start.
    pub fn fury(&self) -> f32 {
        1.0 + self.ticks.saturating_sub(CALM_TICKS) as f32 / TICKS_PER_FURY
    }

    pub fn is_dead(&self) -> bool {
        self.health <= 0.0
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Doors {
    pub tiles: Vec<[i32; 2]>,
    pub are_open: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spawner {
    /// The tiles from which the start can be reached.
    pub ground: Vec<Bounds>,
    pub dice: Dice,
    pub spawned: u64,
    pub killed: u64,
}

impl Spawner {
    pub fn enemy(&mut self, hero: Vec2) -> (Body, Enemy) {
        let (at, sprite, enemy) = self.roll(hero);
        (
            Body::at(at)
                .with_hitbox(Hitbox::circle(Kind::of(sprite.variant).radius))
                .with_sprite(sprite),
            enemy,
        )
    }

    pub fn roll(&mut self, hero: Vec2) -> (Vec2, Sprite, Enemy) {
        let Self { ground, dice, .. } = self;
        let mut tile = || ground[dice.below(ground.len() as u32) as usize];
        let far = (0..8).map(|_| tile()).find(|tile| tile.center().distance(hero) > OUT_OF_SIGHT);
        let Bounds { min, max } = far.unwrap_or_else(tile);
        let roll = dice.below(100);
        let size = usize::from(roll >= KINDS[0].share)
            + usize::from(roll >= KINDS[0].share + KINDS[1].share);
        let Kind { radius, speed, health, .. } = KINDS[size];
        let sprite = Sprite::new()
            .with_variant(2 * size as u16 + dice.below(2) as u16)
            .with_phase(dice.between(0.0, 1.0));
        self.spawned += 1;
        (
            dice.point(min, max),
            sprite,
            Enemy {
                velocity: Vec2::ZERO,
                speed: speed * dice.between(0.85, 1.15),
                health,
                recoil: -420.0 / radius,
            },
        )
    }
}

pub type Game = World<(
    TileMap,
    FlowField,
    Doors,
    Input,
    Player,
    Spawner,
    Field<Hero>,
    Field<Enemy>,
    Field<Shot>,
    Field<Tuft>,
    Field<Gem>,
    Field<Effect>,
)>;

/// The tiles `grass` and the object `start` are used if there are any, beside what [`ground`] reads.
pub fn new(level: &Level, count: u32, seed: u64, is_mortal: bool) -> Result<Game> {
    let mut walls = ground::walls(level, WALKERS)?;
    let marked = ["start", "player", "Player"].iter().find_map(|name| level.object(name).ok());
    let start = marked.map_or(level.bounds(), |object| object.bounds()).center();
    let start = walls.slide(Ray::between(start, start).with_radius(HERO_RADIUS), WALKERS);

    let mut routes = FlowField::new().with_clearance(KINDS[2].radius);
    routes.aim(&walls, start);
    routes.finish();
    let doors = Doors { tiles: ground::door_tiles(level), are_open: false };
    walls.fill(doors.tiles.iter().copied(), Layers::ALL);
    let is_open = |&tile: &[i32; 2]| !walls.solid(tile).intersects(WALKERS);
    let ground = walls.tiles_in(level.bounds()).filter(is_open).map(|tile| walls.bounds_of(tile));
    let ground: Vec<_> = ground.filter(|tile| routes.distance(tile.center()).is_some()).collect();
    if ground.is_empty() {
        return Err(format!("the level {} has no open ground", level.name()).into());
    }

    let mut spawner = Spawner { ground, dice: Dice(seed), spawned: 0, killed: 0 };
    let mut enemies = Field::new(16.0);
    enemies.rules(Life::Reeling).after(0.25, Life::Chasing).keep_playhead();
    enemies.rules(Life::Chasing).keep_playhead();
    enemies.spawn_many(Life::Chasing, (0..count).map(|_| spawner.enemy(start))).slide(&walls);

    let mut grass = Field::new(16.0);
    grass.rules(Grass::Bending).after(0.2, Grass::Flat);
    grass.rules(Grass::Flat).after(5.0, Grass::Growing);
    grass.rules(Grass::Growing).after(1.2, Grass::Idle);
    let spots = Scatter::spacing(9.0)
        .with_seed(seed)
        .in_tiles(&walls, level.tiles_with("grass").into_iter().filter(is_open));
    let dice = &mut spawner.dice;
    let mut look = || {
        Sprite::new().with_variant(if dice.below(14) == 0 { 5 + dice.below(4) } else { dice.below(3) } as u16).with_phase(dice.between(0.0, 2.0))
    };
    grass.spawn_many(
        Grass::Idle,
        spots.into_iter().map(|at| (Body::at(at).with_sprite(look()), Tuft {})),
    );

    let (mut hero, mut shots, mut gems, mut effects) =
        (Field::new(16.0), Field::new(16.0), Field::new(32.0), Field::new(32.0));
    hero.spawn(
        Gait::Standing,
        Body::at(start).with_hitbox(Hitbox::circle(HERO_RADIUS)),
        Hero::default(),
    );
    shots.rules(Flight::Flying).after(1.2, Despawn);
    gems.rules(Loot::Lying).after(20.0, Despawn).fade_out(1.0);
    effects.rules(Show::Digit).after(0.6, Despawn).fade_out(0.25);
    effects.rules(Show::Puff).after(0.33, Despawn);
    let player = Player { position: start, health: FULL_HEALTH, is_mortal, gems: 0, ticks: 0 };
    Ok(World::with_resources((
        walls,
        routes,
        doors,
        Input::default(),
        player,
        spawner,
        hero,
        enemies,
        shots,
        grass,
        gems,
        effects,
    )))
}
