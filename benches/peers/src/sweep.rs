//! The sweep in hecs and bevy_ecs. A marker keeps the active rows together in a table of their own.

use crate::harness::{Contestant, contestant};
use crate::scenes::sweep::{self, DT, advance, digest, input};
use bevy_ecs::prelude::*;

#[derive(Component)]
struct Phase(f32);
#[derive(Component)]
struct Timer(f32);
#[derive(Component)]
struct Active;

fn rows_where(rows: usize, active: bool) -> impl Iterator<Item = (Phase, Timer)> {
    input(rows, 1)
        .filter(move |row| row.1 == active)
        .map(|(blade, _)| (Phase(blade.phase), Timer(blade.timer)))
}

fn hecs(name: &str, rows: usize, step: fn(&mut hecs::World)) -> Contestant {
    let mut world = hecs::World::new();
    world.spawn_batch(rows_where(rows, false));
    world.spawn_batch(rows_where(rows, true).map(|(phase, timer)| (phase, timer, Active)));
    contestant(name, world, step, |world| {
        digest(
            world
                .query_mut::<(&Phase, &Timer)>()
                .into_iter()
                .map(|(phase, timer)| (phase.0, timer.0)),
        )
    })
}

fn by_query(world: &mut hecs::World) {
    world.query_mut::<&mut Phase>().into_iter().for_each(|phase| phase.0 = advance(phase.0));
    world.query_mut::<&mut Timer>().with::<&Active>().into_iter().for_each(|timer| timer.0 -= DT);
}

fn by_column(world: &mut hecs::World) {
    for archetype in world.archetypes() {
        if let Some(mut phases) = archetype.get::<&mut Phase>() {
            phases.iter_mut().for_each(|phase| phase.0 = advance(phase.0));
        }
        if let Some(mut timers) =
            archetype.get::<&mut Timer>().filter(|_| archetype.has::<Active>())
        {
            timers.iter_mut().for_each(|timer| timer.0 -= DT);
        }
    }
}

fn bevy(rows: usize) -> Contestant {
    let mut world = World::new();
    world.spawn_batch(rows_where(rows, false));
    world.spawn_batch(rows_where(rows, true).map(|(phase, timer)| (phase, timer, Active)));
    let (mut phases, mut timers) =
        (world.query::<&mut Phase>(), world.query_filtered::<&mut Timer, With<Active>>());
    let step = move |world: &mut World| {
        for mut run in phases.contiguous_iter_mut(world).expect("it is dense") {
            run.bypass_change_detection().iter_mut().for_each(|phase| phase.0 = advance(phase.0));
        }
        for mut run in timers.contiguous_iter_mut(world).expect("it is dense") {
            run.bypass_change_detection().iter_mut().for_each(|timer| timer.0 -= DT);
        }
    };
    contestant("bevy", world, step, |world| {
        digest(
            world.query::<(&Phase, &Timer)>().iter(world).map(|(phase, timer)| (phase.0, timer.0)),
        )
    })
}

pub fn contestants(rows: usize) -> Vec<Contestant> {
    vec![
        sweep::sward(sweep::table(rows, 1)),
        hecs("hecs", rows, by_query),
        hecs("hecs-columns", rows, by_column),
        bevy(rows),
    ]
}
