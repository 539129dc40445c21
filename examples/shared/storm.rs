//! A bullet storm: its world and its systems. It needs no window.
#![allow(dead_code, reason = "each program uses a part")]

use crate::support::dice::{Dice, heading};
use serde::{Deserialize, Serialize};
use std::f32::consts::TAU;
use sward::{Hit, Schedule, Sheet, SheetError, World, prelude::*};

pub const DT: f32 = 1.0 / 60.0;
/// Bullets live about this many ticks, so that this share of them is replaced in each.
const LIFE_TICKS: u32 = 420;
const BULLETS_PER_ENEMY: u32 = 260;
const AREA_PER_BULLET: f32 = 520.0;
const BULLET_RADIUS: f32 = 3.0;
const SHIP: Hitbox = Hitbox::circle(3.0);
const MAX_BULLET_SPEED: f32 = 130.0;
const GLOW: f32 = -1e9;

table! {
    pub struct Bullet { pub velocity: Vec2, life: f32 }
    pub enum Flight { Straight, Homing }
}

table! {
    pub struct Shot {
        velocity: Vec2,
        /// How many more enemies it can pass through.
        pierce: u8 = 3,
        /// So that it hits each enemy once, however many ticks it spends inside.
        last_hit: Id<Enemy>,
    }
    pub enum Beam { Flying, Sparking }
}

table! {
    pub struct Enemy { health: u8 = 6, volleys: u32, velocity: Vec2 }
    pub enum Life { Alive, Bursting, Gone }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Input {
    pub steer: Vec2,
    pub aim: Vec2,
    pub fire: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Ship {
    pub position: Vec2,
    pub stride: Vec2,
    pub facing: Vec2,
    pub ticks: u64,
    pub hits_taken: u64,
    pub last_hurt: Option<u64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Storm {
    wanted: u32,
    half_width: f32,
    dice: Dice,
    next_enemy: usize,
    pub spawned: u64,
    pub despawned: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Score {
    pub hits: u64,
    pub kills: u64,
}

pub type Game = World<(Input, Ship, Storm, Score, Field<Bullet>, Field<Shot>, Field<Enemy>)>;

impl Storm {
    fn arena(&self) -> Bounds {
        Bounds::new(Vec2::splat(-self.half_width), Vec2::splat(self.half_width))
    }

    /// Enemies take turns to fire until `count` bullets have left, as if `ticks_ago`.
    fn fire(
        &mut self,
        bullets: &mut Field<Bullet>,
        enemies: &mut Field<Enemy>,
        mut count: u32,
        ticks_ago: u32,
    ) {
        while count > 0 && enemies.count(Life::Alive) > 0 {
            self.next_enemy = (self.next_enemy + 1) % enemies.len();
            enemies.select(self.next_enemy..=self.next_enemy).in_state(Life::Alive).each(
                |enemy, row| {
                    *enemy.volleys += 1;
                    let kind = row.sprite().variant;
                    let turn = (*enemy.volleys % 4096) as f32;
                    let (flight, arms, twist, speed) = match kind {
                        0 if *enemy.volleys % 14 == 0 => (Flight::Straight, 42, 0.37, 62.0),
                        1 => (Flight::Straight, 4, 0.11, 78.0),
                        2 if *enemy.volleys % 5 == 0 => (Flight::Homing, 3, 0.9, 105.0),
                        _ => return,
                    };
                    let arms = count.min(arms);
                    let age = ticks_ago as f32 * DT;
                    let life = LIFE_TICKS as f32 * DT * self.dice.between(0.95, 1.05) - age;
                    for arm in 0..arms {
                        let velocity =
                            heading(turn * twist + arm as f32 / arms as f32 * TAU) * speed;
                        let body = Body::at(row.position() + velocity * age)
                            .with_sprite(Sprite::new().with_variant(kind));
                        bullets.spawn(flight, body, Bullet { velocity, life });
                    }
                    count -= arms;
                    self.spawned += u64::from(arms);
                },
            );
        }
    }
}

/// A storm that has been blowing for a while already.
pub fn new(wanted: u32, seed: u64) -> Game {
    let half_width = (wanted as f32 * AREA_PER_BULLET).sqrt().max(900.0) / 2.0;
    let mut storm =
        Storm { wanted, half_width, dice: Dice(seed), next_enemy: 0, spawned: 0, despawned: 0 };
    let mut bullets = Field::new(32.0);
    let mut shots = Field::new(64.0);
    let mut enemies = Field::new(96.0);
    shots.rules(Beam::Flying).after(0.6, Despawn);
    shots.rules(Beam::Sparking).after(0.36, Despawn);
    enemies.rules(Life::Bursting).after(0.36, Life::Gone);
    enemies.rules(Life::Gone).after(4.0, Life::Alive);
    for index in 0..3 + wanted / BULLETS_PER_ENEMY {
        let sprite =
            Sprite::new().with_variant((index % 3) as u16).with_phase(storm.dice.between(0.0, 1.0));
        let body = Body::at(storm.dice.point(storm.arena().min, storm.arena().max))
            .with_hitbox(Hitbox::circle(16.0));
        enemies.spawn(
            Life::Alive,
            body.with_sprite(sprite),
            Enemy { velocity: storm.dice.direction() * 7.0, ..Enemy::default() },
        );
    }
    for ticks_ago in (0..LIFE_TICKS).rev() {
        let due = (wanted - bullets.len() as u32) / (ticks_ago + 1);
        storm.fire(&mut bullets, &mut enemies, due, ticks_ago);
    }
    World::with_resources((
        Input::default(),
        Ship::default(),
        storm,
        Score::default(),
        bullets,
        shots,
        enemies,
    ))
}

pub fn schedule() -> Schedule {
    // Kept by the system, so that a steady tick allocates nothing.
    let mut hits = Vec::new();
    Schedule::new()
        .with(fly_ship)
        .with(fly_bullets)
        .with(move |shots: &mut Field<Shot>, enemies: &mut Field<Enemy>, score: &mut Score| {
            fly_shots(shots, enemies, score, &mut hits)
        })
        .named("fly_shots")
        .with(graze)
        .with(refill)
}

/// Hunts the nearest enemy.
pub fn autopilot(game: &Game) -> Input {
    let (ship, enemies) =
        game.get::<Ship>().zip(game.get::<Field<Enemy>>()).expect("they are resources");
    let prey = enemies
        .nearest(ship.position, f32::INFINITY, Life::Alive)
        .and_then(|id| enemies.position(id));
    let aim = prey.map_or(Vec2::X, |prey| prey - ship.position);
    let steer = if aim.length() > 240.0 { aim } else { aim.perp() }.normalize_or_zero();
    Input { steer, aim, fire: ship.ticks % 120 >= 70 }
}

fn fly_ship(ship: &mut Ship, shots: &mut Field<Shot>, input: &Input, storm: &Storm) {
    let from = ship.position;
    ship.position = (from + input.steer * 210.0 * DT).clamp(storm.arena().min, storm.arena().max);
    ship.stride = ship.position - from;
    ship.ticks += 1;
    ship.facing = input.aim.try_normalize().unwrap_or(Vec2::X);
    if input.fire && ship.ticks.is_multiple_of(5) {
        let sprite = Sprite::new()
            .with_rotation(libm::atan2f(ship.facing.y, ship.facing.x))
            .with_depth(GLOW);
        // Faster than an enemy is wide in a tick: only a swept test can be sure to hit.
        let shot = Shot { velocity: ship.facing * 2400.0, ..Shot::default() };
        shots.spawn(Beam::Flying, Body::at(ship.position).with_sprite(sprite), shot);
    }
}

fn fly_bullets(bullets: &mut Field<Bullet>, ship: &Ship, storm: &mut Storm) {
    bullets.select(Shape::circle(ship.position, 420.0)).in_state(Flight::Homing).par_each(
        |bullet, row| {
            let pull = (ship.position - row.position()).normalize_or_zero() * 70.0 * DT;
            *bullet.velocity = (*bullet.velocity + pull).clamp_length_max(MAX_BULLET_SPEED);
        },
    );
    bullets.select(..).integrate(Bullet::velocity, DT);
    storm.despawned += bullets.select(..).count_down(Bullet::life, DT).despawn() as u64;
    storm.despawned += bullets.select(..).outside(storm.arena().expand(420.0)).despawn() as u64;
}

fn fly_shots(
    shots: &mut Field<Shot>,
    enemies: &mut Field<Enemy>,
    score: &mut Score,
    hits: &mut Vec<Hit<Id<Enemy>>>,
) {
    shots.select(Beam::Flying).each(|shot, row| {
        let (from, to) = (row.position(), row.position() + *shot.velocity * DT);
        enemies.cast_all(Ray::between(from, to).with_radius(4.0), Life::Alive, hits);
        row.move_to(to);
        let last_hit = *shot.last_hit;
        for hit in hits.iter().filter(|hit| hit.target != last_hit).take(usize::from(*shot.pierce))
        {
            *shot.pierce -= 1;
            *shot.last_hit = hit.target;
            score.hits += 1;
            let spark = Sprite::new().with_scale([0.4, 0.4]).with_depth(GLOW);
            row.spawn(Beam::Sparking, Body::at(hit.position).with_sprite(spark), Shot::default());
            score.kills +=
                enemies.select(hit.target).count_down(Enemy::health, 1).switch(Life::Bursting)
                    as u64;
        }
        if *shot.pierce == 0 {
            row.despawn();
        }
    });
    shots.step(DT);
}

/// Sweeps each nearby bullet's last move, as seen from the ship, so that none slips through.
fn graze(bullets: &mut Field<Bullet>, ship: &mut Ship, storm: &mut Storm) {
    let reach = ship.stride.length() + MAX_BULLET_SPEED * DT + 2.0 * BULLET_RADIUS;
    bullets.select(Shape::circle(ship.position, reach + 1.0)).each(|bullet, row| {
        let path =
            Ray::between(row.position() - *bullet.velocity * DT + ship.stride, row.position());
        if path.with_radius(BULLET_RADIUS).hit(ship.position, SHIP).is_some() {
            row.despawn();
            ship.hits_taken += 1;
            ship.last_hurt = Some(ship.ticks);
            storm.despawned += 1;
        }
    });
    bullets.step(DT);
}

fn refill(bullets: &mut Field<Bullet>, enemies: &mut Field<Enemy>, storm: &mut Storm) {
    enemies
        .select(..)
        .outside(storm.arena())
        .each(|enemy, row| *enemy.velocity = row.position().normalize_or_zero() * -7.0);
    enemies.select(Life::Alive).integrate(Enemy::velocity, DT);
    enemies.step(DT);
    enemies.select(Entered(Life::Alive)).column(Enemy::health).set(Enemy::default().health);
    storm.fire(bullets, enemies, storm.wanted - bullets.len() as u32, 0);
}

/// Gives the fields their clips, and returns the ship's.
pub fn dress(game: &mut Game) -> Result<Clip, SheetError> {
    let sheet = Sheet::from_json(
        include_bytes!("../../assets/storm.json"),
        include_bytes!("../../assets/storm.png"),
    )?;
    let solid = |name: &str| sheet.clip(name).map(|clip| clip.with_anchor([0.5, 0.5]));
    let glowing = |name: &str| solid(name).map(|clip| clip.with_blend(Blend::Additive));
    let fields = game.view::<(&mut Field<Bullet>, &mut Field<Shot>, &mut Field<Enemy>)>();
    let (bullets, shots, enemies) = fields.expect("they are resources");
    bullets.rules(Flight::Straight).clips([glowing("bullet 0")?, glowing("bullet 1")?]);
    bullets.rules(Flight::Homing).clip(glowing("bullet 2")?);
    shots.rules(Beam::Flying).clip(glowing("shot")?);
    shots.rules(Beam::Sparking).clip(glowing("burst")?);
    enemies.rules(Life::Alive).clips([solid("enemy 0")?, solid("enemy 1")?, solid("enemy 2")?]);
    enemies.rules(Life::Bursting).clip(glowing("burst")?);
    solid("ship")
}
