//! One tick of the game. No rule loops over the horde: each picks rows and says what happens to them.

use super::*;
use crate::support::dice::heading;
use sward::{Hit, Schedule};

pub const HERO_SPEED: f32 = 70.0;
pub const SHOT_SPEED: f32 = 420.0;
pub const SHOT_RADIUS: f32 = 2.0;
pub const SHOT_DAMAGE: f32 = 12.0;
pub const PIERCE: usize = 6;
pub const AURA_DAMAGE: f32 = 6.0;
pub const MAGNET_RADIUS: f32 = 90.0;
/// In ticks.
pub const SHOT_EVERY: u64 = 8;
pub const AURA_EVERY: u64 = 30;
/// The grass is looked over in this many strips, one in each tick. Nothing crosses a tuft in that time.
pub const STRIPS: u64 = 8;
/// More would only hide each other.
pub const MOST_AURA_NUMBERS: usize = 10;

pub fn schedule() -> Schedule {
    let mut hits = Vec::new();
    let fly =
        move |shots: &mut Field<Shot>,
              enemies: &mut Field<Enemy>,
              effects: &mut Field<Effect>,
              walls: &TileMap,
              player: &Player| { fly(shots, enemies, effects, (walls, player), &mut hits) };
    Schedule::new()
        .with(walk)
        .with(route)
        .with(fire)
        .with(fly)
        .named("shots")
        .with(aura)
        .with(reap)
        .with(horde)
        .with(trample)
        .with(loot)
        .with(timers)
}

fn walk(
    hero: &mut Field<Hero>,
    player: &mut Player,
    walls: &mut TileMap,
    doors: &mut Doors,
    input: &Input,
) {
    if input.uses_door {
        doors.are_open ^= true;
        walls.fill(
            doors.tiles.iter().copied(),
            if doors.are_open { Layers::NONE } else { Layers::ALL },
        );
    }
    let steer = if player.is_dead() { Vec2::ZERO } else { input.steer };
    let [from, to] = if steer == Vec2::ZERO {
        [Gait::Walking, Gait::Standing]
    } else {
        [Gait::Standing, Gait::Walking]
    };
    hero.select(from).switch(to);
    hero.select(..).column(Hero::velocity).set(steer * HERO_SPEED);
    let moved = hero
        .select(..)
        .integrate(Hero::velocity, DT)
        .slide(walls)
        .face(Hero::velocity, Facing::Flip);
    player.position = moved.positions().next().unwrap_or(player.position);
    player.ticks += 1;
}

fn route(routes: &mut FlowField, walls: &TileMap, player: &Player) {
    routes.aim(walls, player.position);
}

/// A fan of shots, which widens as the player gains levels.
fn fire(shots: &mut Field<Shot>, enemies: &Field<Enemy>, player: &Player, input: &Input) {
    if player.is_dead() || !player.ticks.is_multiple_of(SHOT_EVERY) {
        return;
    }
    let nearest =
        || Some(enemies.position(enemies.nearest(player.position, 240.0, ..)?)? - player.position);
    let Some(aim) = input.aim.try_normalize().or_else(|| nearest()?.try_normalize()) else {
        return;
    };
    let count = player.level().min(5);
    let body =
        Body::at(player.position).with_hitbox(Hitbox::circle(SHOT_RADIUS)).with_layers(SHOTS);
    let shot = |number| Shot {
        velocity: heading(0.16 * (number as f32 - (count - 1) as f32 / 2.0)).rotate(aim)
            * SHOT_SPEED,
        ..Shot::default()
    };
    shots
        .spawn_many(Flight::Flying, (0..count).map(|number| (body, shot(number))))
        .face(Shot::velocity, Facing::Rotation);
}

fn fly(
    shots: &mut Field<Shot>,
    enemies: &mut Field<Enemy>,
    effects: &mut Field<Effect>,
    (walls, player): (&TileMap, &Player),
    hits: &mut Vec<(Id<Shot>, Hit<Id<Enemy>>)>,
) {
    // One that meets a wall still hits those before it.
    shots.select(..).integrate(Shot::velocity, DT).stop_at(walls).switch(Flight::Spent);
    shots.select(..).pierce(enemies, .., Shot::struck, hits).switch(Flight::Spent);
    let damage = SHOT_DAMAGE / player.fury();
    for (shot, hit) in hits {
        let mut struck = enemies.select(hit.target).flash(0.08);
        struck.column(Enemy::health).subtract(damage);
        struck
            .column(Enemy::velocity)
            .set(shots.get(*shot).map_or(Vec2::ZERO, |shot| *shot.velocity * 0.15));
        struck.switch(Life::Reeling);
        show_damage(effects, hit.position, SHOT_DAMAGE, [255, 226, 120, 255]);
    }
    shots.select(Flight::Spent).despawn();
}

/// It hurts all round the hero and knocks them back, and those that get through it bite.
fn aura(enemies: &mut Field<Enemy>, effects: &mut Field<Effect>, player: &mut Player) {
    if player.is_dead() {
        return;
    }
    let bites = enemies.query(Shape::circle(player.position, HERO_RADIUS + 1.0)).len() as f32;
    player.health =
        (player.health + (1.0 - 9.0 * bites) * DT).clamp(f32::from(!player.is_mortal), FULL_HEALTH);
    if player.ticks.is_multiple_of(AURA_EVERY) {
        let struck = enemies.select(Shape::circle(player.position, player.aura_radius()));
        let mut struck = struck.aim(Enemy::velocity, player.position, Enemy::recoil).flash(0.1);
        struck.column(Enemy::health).subtract(AURA_DAMAGE / player.fury());
        struck.column(Enemy::velocity).multiply(1.0 / player.fury());
        struck.switch(Life::Reeling);
        struck
            .positions()
            .take(MOST_AURA_NUMBERS)
            .for_each(|at| show_damage(effects, at, AURA_DAMAGE, [170, 235, 255, 255]));
    }
}

fn show_damage(effects: &mut Field<Effect>, at: Vec2, damage: f32, color: [u8; 4]) {
    let damage = damage as u16;
    let digits = (0..=damage.max(1).ilog10()).map(|place| {
        let sprite = Sprite::new().with_variant(damage / 10_u16.pow(place) % 10).with_tint(color);
        (
            Body::at(at - Vec2::new(4.0 * place as f32, 8.0)).with_sprite(sprite),
            Effect { velocity: Vec2::new(0.0, -28.0) },
        )
    });
    effects.spawn_many(Show::Digit, digits);
}

/// Only those that were just hit can have died. Each leaves a gem, and another comes from far away.
fn reap(
    enemies: &mut Field<Enemy>,
    gems: &mut Field<Gem>,
    effects: &mut Field<Effect>,
    spawner: &mut Spawner,
    player: &Player,
) {
    let dead = enemies.select(Life::Reeling).filter(Enemy::health, |&health| health <= 0.0);
    spawner.killed += dead.len() as u64;
    gems.spawn_many(Loot::Lying, dead.positions().map(|at| (at, Gem::default())));
    effects.spawn_many(Show::Puff, dead.positions().map(|at| (at, Effect::default())));
    dead.respawn(Life::Chasing, || spawner.enemy(player.position));
}

fn horde(enemies: &mut Field<Enemy>, hero: &Field<Hero>, routes: &FlowField, walls: &TileMap) {
    enemies.select(Life::Reeling).drag(Enemy::velocity, 6.0, DT);
    enemies
        .select(Life::Chasing)
        .follow(routes, Enemy::velocity, Enemy::speed)
        .face(Enemy::velocity, Facing::Flip);
    enemies
        .select(..)
        .integrate(Enemy::velocity, DT)
        .separate(Crowding::new())
        .keep_out_of(hero, ..)
        .slide(walls);
}

fn trample(
    grass: &mut Field<Tuft>,
    enemies: &Field<Enemy>,
    hero: &Field<Hero>,
    walls: &TileMap,
    player: &Player,
) {
    let Bounds { min, max } = walls.bounds();
    let [top, bottom] = [0, 1].map(|edge| {
        min.y + (max.y - min.y) * (player.ticks % STRIPS + edge) as f32 / STRIPS as f32
    });
    grass
        .select((Grass::Idle, Bounds::new([min.x, top], [max.x, bottom])))
        .touching(enemies, ..)
        .switch(Grass::Bending);
    grass
        .select((Grass::Idle, Shape::circle(player.position, 2.0 * HERO_RADIUS)))
        .touching(hero, ..)
        .switch(Grass::Bending);
}

fn loot(gems: &mut Field<Gem>, player: &mut Player) {
    gems.select((Loot::Lying, Shape::circle(player.position, MAGNET_RADIUS))).switch(Loot::Flying);
    gems.select(Loot::Flying)
        .aim(Gem::velocity, player.position, 150.0)
        .integrate(Gem::velocity, DT);
    player.gems += gems.select(Shape::circle(player.position, HERO_RADIUS)).despawn() as u32;
}

fn timers(
    hero: &mut Field<Hero>,
    enemies: &mut Field<Enemy>,
    shots: &mut Field<Shot>,
    grass: &mut Field<Tuft>,
    gems: &mut Field<Gem>,
    effects: &mut Field<Effect>,
) {
    effects.select(Show::Digit).integrate(Effect::velocity, DT);
    hero.step(DT);
    enemies.step(DT);
    shots.step(DT);
    grass.step(DT);
    gems.step(DT);
    effects.step(DT);
}
