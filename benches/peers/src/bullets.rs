//! Bullets in hecs and bevy_ecs, either despawned and spawned, or written over in place.

use crate::harness::{Contestant, contestant};
use crate::scenes::bullets::{self, Bullet, DT, Magazine, digest, input};
use bevy_ecs::prelude::*;
use sward::Vec2;

#[derive(Component)]
struct Position(Vec2);
#[derive(Component)]
struct Velocity(Vec2);
#[derive(Component)]
struct Life(f32);

fn components(bullet: Bullet) -> (Position, Velocity, Life) {
    (Position(bullet.position), Velocity(bullet.velocity), Life(bullet.life))
}

fn values((position, velocity, life): (&Position, &Velocity, &Life)) -> (Vec2, Vec2, f32) {
    (position.0, velocity.0, life.0)
}

/// Moves and ages whole columns in loops that vectorise, then lists the expired without a branch.
#[inline(always)]
fn advance(
    positions: &mut [Position],
    velocities: &[Velocity],
    lives: &mut [Life],
    expired: &mut Vec<u32>,
) {
    positions
        .iter_mut()
        .zip(velocities)
        .for_each(|(position, velocity)| position.0 += velocity.0 * DT);
    expired.clear();
    for (block, lives) in lives.chunks_mut(32).enumerate() {
        let mut mask = lives.iter_mut().enumerate().fold(0_u32, |mask, (lane, life)| {
            life.0 -= DT;
            mask | u32::from(life.0 <= 0.0) << lane
        });
        while mask != 0 {
            expired.push(block as u32 * 32 + mask.trailing_zeros());
            mask &= mask - 1;
        }
    }
}

fn hecs(name: &str, rows: usize, step: impl FnMut(&mut hecs::World) + 'static) -> Contestant {
    let mut world = hecs::World::new();
    world.spawn_batch(input(rows).map(components));
    contestant(name, world, step, |world| {
        digest(world.query_mut::<(&Position, &Velocity, &Life)>().into_iter().map(values))
    })
}

fn hecs_by_query(rows: usize) -> Contestant {
    let mut magazine = Magazine::new();
    let mut expired = Vec::new();
    hecs("hecs", rows, move |world| {
        for (id, position, velocity, life) in
            world.query_mut::<(hecs::Entity, &mut Position, &Velocity, &mut Life)>()
        {
            position.0 += velocity.0 * DT;
            life.0 -= DT;
            if life.0 <= 0.0 {
                expired.push(id);
            }
        }
        expired.iter().for_each(|&id| world.despawn(id).expect("it lives"));
        world.spawn_batch(expired.drain(..).map(|_| components(magazine.next())));
    })
}

fn hecs_by_column(name: &str, rows: usize, recycles: bool) -> Contestant {
    let mut magazine = Magazine::new();
    let mut expired = Vec::new();
    let mut ids = Vec::new();
    hecs(name, rows, move |world| {
        for archetype in world.archetypes() {
            let columns = (
                archetype.get::<&mut Position>(),
                archetype.get::<&mut Velocity>(),
                archetype.get::<&mut Life>(),
            );
            let (Some(mut positions), Some(mut velocities), Some(mut lives)) = columns else {
                continue;
            };
            advance(&mut positions, &velocities, &mut lives, &mut expired);
            for row in expired.iter().map(|&row| row as usize) {
                if recycles {
                    (positions[row], velocities[row], lives[row]) = components(magazine.next());
                } else {
                    // SAFETY: the id comes from an archetype, so it is alive.
                    ids.push(unsafe { world.find_entity_from_id(archetype.ids()[row]) });
                }
            }
        }
        ids.iter().for_each(|&id| world.despawn(id).expect("it lives"));
        world.spawn_batch(ids.drain(..).map(|_| components(magazine.next())));
    })
}

fn bevy(name: &str, rows: usize, recycles: bool) -> Contestant {
    let mut world = World::new();
    let mut magazine = Magazine::new();
    let mut expired = Vec::new();
    let mut ids = Vec::new();
    world.spawn_batch(input(rows).map(components));
    let mut all = world.query::<(Entity, &mut Position, &mut Velocity, &mut Life)>();
    let step = move |world: &mut World| {
        for (entities, mut positions, mut velocities, mut lives) in
            all.contiguous_iter_mut(world).expect("it is dense")
        {
            let positions = positions.bypass_change_detection();
            let velocities = velocities.bypass_change_detection();
            let lives = lives.bypass_change_detection();
            advance(positions, velocities, lives, &mut expired);
            for row in expired.iter().map(|&row| row as usize) {
                if recycles {
                    (positions[row], velocities[row], lives[row]) = components(magazine.next());
                } else {
                    ids.push(entities[row]);
                }
            }
        }
        ids.iter().for_each(|&id| _ = world.despawn(id));
        world.spawn_batch(ids.drain(..).map(|_| components(magazine.next())));
        world.clear_trackers();
    };
    contestant(name, world, step, |world| {
        digest(world.query::<(&Position, &Velocity, &Life)>().iter(world).map(values))
    })
}

pub fn contestants(rows: usize) -> Vec<Contestant> {
    let respawning = [
        hecs_by_query(rows),
        hecs_by_column("hecs-columns", rows, false),
        bevy("bevy", rows, false),
    ];
    let recycling = [
        bullets::structs(rows),
        hecs_by_column("hecs-recycle", rows, true),
        bevy("bevy-recycle", rows, true),
    ];
    bullets::sward(rows).into_iter().chain(respawning).chain(recycling).collect()
}
