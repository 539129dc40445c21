//! What snapshots, checksums and saves cost, by counters of work and of memory.

use crate::{Dice, allocator};
use sward::{Checksum, Save, Work, World, prelude::*};

table! {
    struct Unit { velocity: Vec2 = Vec2::X, health: u32, gold: u64 }
    enum Order { Idle, March }
}

const ROWS: usize = 40_000;
const DT: f32 = 1.0 / 60.0;

/// A random share of its rows march.
fn army(percent: u32) -> Field<Unit> {
    let (mut field, mut dice) = (Field::new(16.0), Dice(1));
    for row in 0..ROWS {
        let order = if dice.below(100) < percent { Order::March } else { Order::Idle };
        field.spawn(order, [row as f32, 0.0], Unit::default());
    }
    field
}

fn tick(field: &mut Field<Unit>) {
    field.select(Order::March).turn(Unit::velocity, 1.0, DT).integrate(Unit::velocity, DT);
    field.step(DT);
}

#[test]
fn a_checksum_costs_the_values_that_changed_however_many_they_are() {
    for percent in [1, 15, 40] {
        let (mut field, mut checksum) = (army(percent), Checksum::new());
        field.track_changes();
        checksum.of(&field).unwrap();
        for _ in 0..3 {
            tick(&mut field);
            let mut sum = 0;
            let work = Work::measure(|| sum = checksum.of(&field).unwrap());
            assert_eq!(
                work.total(),
                2 * field.count(Order::March) as u64,
                "a position and a velocity"
            );
            assert_eq!(sum, field.state_hash().unwrap());
        }
    }
}

#[test]
fn a_map_and_its_routes_are_hashed_for_nothing_and_saved_with_no_search() {
    let mut walls = TileMap::new([512, 512], [16.0, 16.0]);
    walls.fill((0..500).map(|y| [200, y]), Layers::ALL);
    walls.set_cost([3, 3], 4);
    let mut routes = FlowField::new();
    routes.aim(&walls, [8.0, 8.0]);
    routes.finish();
    walls.set_solid([9, 9], Layers::ALL);
    routes.aim(&walls, [99.0, 8.0]);
    let (game, mut checksum) = (World::with_resources((walls, routes)), Checksum::new());
    let (work, memory) = allocator::measure(|| Work::measure(|| _ = checksum.of(&game).unwrap()));
    assert!(work.total() == 0 && memory.largest < 4000, "a mask alone is 32,768 bytes");

    let mut save = Vec::new();
    assert_eq!(Work::measure(|| save = game.to_bytes().unwrap()).tiles_visited, 0);
    let mut loaded = game.clone();
    assert!(Work::measure(|| loaded.load_bytes(&save).unwrap()).tiles_visited > 100_000);
    assert!(loaded == game);
}

#[test]
fn tracking_outlasts_a_restore_from_before_it_began() {
    let (mut field, mut table) = (army(1), Table::new());
    table.spawn_many(Order::Idle, (0..ROWS).map(|_| Unit::default()));
    let start = (field.clone(), table.clone());
    field.track_changes();
    table.track_changes();
    field.clone_from(&start.0);
    table.clone_from(&start.1);
    let mut snapshot = (field.clone(), table.clone());
    tick(&mut field);
    table.select(..9).column(Unit::gold).add(1);
    let work = Work::measure(|| (snapshot.0.clone_from(&field), snapshot.1.clone_from(&table)).0);
    assert!(work.total() < ROWS as u64 / 20 && snapshot == (field, table), "{work:?}");
}

#[test]
fn a_struct_that_derives_clone_rolls_back_at_the_cost_of_what_differs() {
    #[derive(Clone, PartialEq)]
    struct Game {
        units: Field<Unit>,
        ledger: Table<Unit>,
    }
    let mut game = Game { units: army(1), ledger: Table::new() };
    game.ledger.spawn_many(Order::Idle, (0..ROWS).map(|_| Unit::default()));
    let mut plain = game.clone();
    game.units.track_changes();
    game.ledger.track_changes();
    let mut snapshots = vec![game.clone(); 3];
    let play = |game: &mut Game| {
        tick(&mut game.units);
        game.ledger.select(..9).column(Unit::gold).add(1);
        game.ledger.commit();
    };
    for frame in 0..12 {
        let ((), memory) = allocator::measure(|| {
            game.clone_from(&snapshots[frame % 3]);
            for later in 1..3 {
                play(&mut game);
                snapshots[(frame + later) % 3].clone_from(&game);
            }
        });
        assert!(frame < 4 || memory.largest < ROWS, "a whole copy has a byte for each state");
        play(&mut plain);
        assert!(snapshots[(frame + 1) % 3] == plain);
    }
}

#[test]
fn tracking_holds_memory_only_back_to_the_oldest_snapshot() {
    let mut field = army(5);
    let one_tick = 3 * 4 * field.count(Order::March) as isize;
    let play = |field: &mut Field<Unit>, ticks| (0..ticks).for_each(|_| tick(field));
    field.track_changes();
    play(&mut field, 3);
    assert!(allocator::measure(|| play(&mut field, 200)).1.bytes < one_tick, "with no snapshot");

    let (mut snapshots, copies) = allocator::measure(|| vec![field.clone(); 4]);
    let ((), playing) = allocator::measure(|| {
        for frame in 0..200 {
            tick(&mut field);
            snapshots[frame % 4].clone_from(&field);
        }
    });
    assert!(playing.bytes < 12 * one_tick, "with four");
    let ((), after) = allocator::measure(|| {
        drop(snapshots);
        play(&mut field, 20);
    });
    assert!(copies.bytes + playing.bytes + after.bytes < one_tick, "once they are dropped");
}
