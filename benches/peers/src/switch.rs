//! Changing state in hecs and bevy_ecs: by a marker, by a sparse set, and by an enum column.

use crate::harness::{Contestant, contestant};
use crate::scenes::switch::{self, Turns, digest};
use bevy_ecs::prelude::*;

#[derive(Component)]
struct Visits(u32);
#[derive(Component, Default)]
struct Marker;
#[derive(Component, Default)]
#[component(storage = "SparseSet")]
struct Sparse;
#[derive(Component, Clone, Copy, PartialEq)]
enum Mode {
    Off,
    On,
}

/// With no branch, so that a sweep of the whole column runs as vectors.
#[inline(always)]
fn visit_and_leave(visits: &mut [Visits], modes: &mut [Mode]) {
    for (visits, mode) in visits.iter_mut().zip(modes) {
        visits.0 += u32::from(std::mem::replace(mode, Mode::Off) == Mode::On);
    }
}

fn hecs<B: hecs::Bundle + 'static>(
    name: &str,
    rows: usize,
    row: fn() -> B,
    step: fn(&mut hecs::World, &[hecs::Entity]),
) -> Contestant {
    let mut world = hecs::World::new();
    let ids: Vec<_> = world.spawn_batch((0..rows).map(|_| row())).collect();
    let mut turns = Turns::new(&ids);
    contestant(
        name,
        world,
        move |world| step(world, turns.next()),
        move |world| digest(ids.iter().map(|&id| world.get::<&Visits>(id).expect("it lives").0)),
    )
}

fn hecs_marker(world: &mut hecs::World, entrants: &[hecs::Entity]) {
    entrants.iter().for_each(|&id| world.insert_one(id, Marker).expect("it lives"));
    world.query_mut::<&mut Visits>().with::<&Marker>().into_iter().for_each(|visits| visits.0 += 1);
    entrants.iter().rev().for_each(|&id| _ = world.remove_one::<Marker>(id));
}

fn hecs_enum(world: &mut hecs::World, entrants: &[hecs::Entity]) {
    let mut modes = world.view_mut::<&mut Mode>();
    entrants.iter().for_each(|&id| *modes.get_mut(id).expect("it lives") = Mode::On);
    drop(modes);
    for archetype in world.archetypes() {
        if let Some((mut visits, mut modes)) =
            archetype.get::<&mut Visits>().zip(archetype.get::<&mut Mode>())
        {
            visit_and_leave(&mut visits, &mut modes);
        }
    }
}

fn bevy(
    name: &str,
    world: World,
    ids: Vec<Entity>,
    mut step: impl FnMut(&mut World, &[Entity]) + 'static,
) -> Contestant {
    let mut turns = Turns::new(&ids);
    contestant(
        name,
        world,
        move |world| step(world, turns.next()),
        move |world| digest(ids.iter().map(|&id| world.get::<Visits>(id).expect("it lives").0)),
    )
}

fn bevy_tag<T: Component + Default>(name: &str, rows: usize) -> Contestant {
    let mut world = World::new();
    let ids = world.spawn_batch((0..rows).map(|_| Visits(0))).collect();
    let mut tagged = world.query_filtered::<&mut Visits, With<T>>();
    bevy(name, world, ids, move |world, entrants| {
        world.insert_batch(entrants.iter().map(|&id| (id, T::default())));
        tagged.iter_mut(world).for_each(|mut visits| visits.bypass_change_detection().0 += 1);
        entrants.iter().rev().for_each(|&id| _ = world.entity_mut(id).remove::<T>());
        world.clear_trackers();
    })
}

fn bevy_enum(rows: usize) -> Contestant {
    let mut world = World::new();
    let ids = world.spawn_batch((0..rows).map(|_| (Visits(0), Mode::Off))).collect();
    let mut modes = world.query::<&mut Mode>();
    let mut both = world.query::<(&mut Visits, &mut Mode)>();
    bevy("bevy-enum", world, ids, move |world, entrants| {
        let mut query = modes.query_mut(&mut *world);
        entrants.iter().for_each(|&id| {
            *query.get_mut(id).expect("it lives").bypass_change_detection() = Mode::On
        });
        for (mut visits, mut modes) in both.contiguous_iter_mut(world).expect("it is dense") {
            visit_and_leave(visits.bypass_change_detection(), modes.bypass_change_detection());
        }
    })
}

pub fn contestants(rows: usize) -> Vec<Contestant> {
    vec![
        switch::sward(rows),
        hecs("hecs-marker", rows, || (Visits(0),), hecs_marker),
        hecs("hecs-enum", rows, || (Visits(0), Mode::Off), hecs_enum),
        bevy_tag::<Marker>("bevy-marker", rows),
        bevy_tag::<Sparse>("bevy-sparse", rows),
        bevy_enum(rows),
    ]
}
