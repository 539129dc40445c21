//! Snapshots and checksums that cost what changed, against those that cost everything.

use crate::cost_model::{CALLS, Flight, Game, Shot};
use crate::costs::{DT, Grass, SIDES, Tuft, meadow};
use crate::{dice::Dice, draw_list::instances};
use sward::{Checksum, Save, Work, World, prelude::*};

const MORE_CALLS: u32 = 21;

/// The ways of changing a row that the cost model has no use for.
fn call_more(Game { field, dice, .. }: &mut Game, call: u32) {
    let (at, way) = (dice.point(Vec2::splat(-300.0), Vec2::splat(300.0)), dice.direction());
    let (near, id) = (Shape::circle(at, 20.0), field.nearest(at, 50.0, ..).unwrap_or_default());
    let mut walls = TileMap::new([8, 8], [16.0, 16.0]).with_origin(at - 64.0);
    walls.fill([[4, 4], [3, 4]], Layers::ALL);
    match call {
        0 => field.get_mut(id).into_iter().for_each(|tuft| *tuft.velocity = way),
        1 => _ = field.select(near).column(Tuft::velocity).add(way),
        2 => _ = field.select(near).column(Tuft::velocity).add_scaled(Tuft::velocity, 0.5),
        3 => _ = field.select(near).each(|tuft, _| *tuft.velocity = way),
        4 => _ = field.select(near).par_each(|tuft, _| *tuft.velocity = way),
        5 => {
            _ = field
                .select(near)
                .update((Tuft::velocity, sward::Tint), (), |_, ()| (way, [at.x as u8; 4]))
        }
        6 => _ = field.select(near).bounce(Bounds::centered(at, [9.0, 9.0]), Tuft::velocity, 0.5),
        7 => _ = field.select(near).move_by(way * 9.0).bounce(&walls, Tuft::velocity, 0.5),
        8 => {
            let mut routes = FlowField::new();
            routes.aim(&walls, at - 50.0);
            _ = field.select(near).follow(&routes, Tuft::velocity, 9.0);
        }
        9 => field
            .contacts_within(Grass::Rare, .., |a, b, _| (*a.velocity, *b.velocity) = (way, -way)),
        10 => _ = field.select(near).face(Tuft::velocity, Facing::Rotation),
        11 => _ = field.select(near).face(Tuft::velocity, Facing::Flip),
        12 => _ = field.select(near).despawn(),
        13 => _ = field.select(near).each(|_, row| row.sprite_mut().depth = Some(way.x)),
        14 => _ = field.select(near).move_by(way).separate(Crowding::new()),
        15 if dice.below(9) == 0 => field.compact(|_, _| {}),
        16 if dice.below(9) == 0 => field.load_bytes(&field.to_bytes().unwrap()).unwrap(),
        17 if dice.below(9) == 0 => _ = field.select(..).integrate(Tuft::velocity, DT),
        18 if dice.below(9) == 0 => _ = field.select(Grass::Burning).switch(Grass::Rare),
        19 => _ = field.select(Grass::Burning).column(Tuft::velocity).add(way),
        20 => _ = field.select(near).each(|_, row| row.sprite_mut().speed = 1.0 + way.x.abs()),
        _ => {}
    }
}

#[test]
fn any_calls_between_any_snapshots_give_what_whole_copies_do() {
    for seed in 0..3 {
        let mut games = [(); 2].map(|()| Game::new(80, seed));
        games[0].field.track_changes();
        let mut snapshots = games.each_ref().map(|game| vec![game.field.clone(); 4]);
        let (mut dice, mut checksum, mut sums) =
            (Dice(seed + 50), Checksum::new(), std::collections::HashMap::new());
        for turn in 0..700 {
            let (kind, slot, call) =
                (dice.below(12), dice.below(4) as usize, dice.below(CALLS + MORE_CALLS));
            for (game, snapshots) in games.iter_mut().zip(&mut snapshots) {
                match kind {
                    0 => game.field.clone_from(&snapshots[slot]),
                    1 | 2 => snapshots[slot].clone_from(&game.field),
                    3 | 4 => game.end_frame(),
                    _ if call < CALLS => game.call(call),
                    _ => call_more(game, call - CALLS),
                }
            }
            let [tracked, plain] = &mut games;
            let (place, sum) = (
                format!("seed {seed}, turn {turn}, kind {kind}, call {call}"),
                checksum.of(&tracked.field).unwrap(),
            );
            assert_eq!(sum, Checksum::new().of(&plain.field).unwrap(), "{place}");
            if kind <= 4 {
                tracked.field.validate();
                assert!(
                    tracked.field.to_bytes().unwrap() == plain.field.to_bytes().unwrap(),
                    "{place}"
                );
                let [a, b] = [tracked, plain].map(|game| {
                    let mut sprites =
                        instances(game.list.begin(game.view).interpolate(0.5).add(&game.field));
                    // How many are listed from just outside depends on what the field has held.
                    sprites.retain(|sprite| game.view.contains(sprite.position));
                    sprites
                });
                assert!(a == b, "{place}");
                let hash = games[1].field.state_hash().unwrap();
                assert_eq!(*sums.entry(hash).or_insert(sum), sum, "{place}");
            }
        }
        assert!(sums.values().collect::<std::collections::HashSet<_>>().len() > 100);
    }
}

#[test]
fn a_table_and_both_sides_of_a_contact_are_tracked_too() {
    let mut shots = Field::<Shot>::new(16.0);
    shots.spawn(
        Flight::Flying,
        Body::at([0.0, 0.0]).with_hitbox(Hitbox::circle(20.0)),
        Shot::default(),
    );
    let (mut table, mut field) = (Table::<Shot>::new(), meadow(80));
    table.spawn_many(Flight::Flying, (0..900).map(|count| Shot { count, ..Shot::default() }));
    table.track_changes();
    shots.track_changes();
    field.track_changes();
    let mut game = World::with_resources((table, shots, field));
    let (snapshot, mut checksum) = (game.clone(), Checksum::new());
    let before = checksum.of(&game).unwrap();
    for change in 0..5 {
        let (table, shots, field) =
            game.view::<(&mut Table<Shot>, &mut Field<Shot>, &mut Field<Tuft>)>().unwrap();
        match change {
            0 => shots.contacts(.., field, .., |shot, _, _| *shot.count += 1),
            1 => shots.contacts(.., field, .., |_, tuft, _| *tuft.velocity = Vec2::X),
            2 => _ = table.select(5..9).count_down(Shot::count, 1),
            3 => _ = table.select(5..9).respawn(Flight::Flying, Shot::default),
            _ => _ = table.select(5..9).despawn(),
        }
        table.commit();
        assert_ne!(checksum.of(&game).unwrap(), before, "{change}");
        game.clone_from(&snapshot);
        assert!(game == snapshot && checksum.of(&game).unwrap() == before, "{change}");
    }
}

#[test]
fn a_rollback_costs_the_same_in_a_world_ten_times_as_large() {
    let [small, large] = SIDES.map(|side| {
        let mut field = meadow(side);
        field.rules(Grass::Burning).after(0.05, Grass::Idle);
        field.track_changes();
        let (mut snapshots, mut checksum) = (vec![field.clone(); 9], Checksum::new());
        checksum.of(&field).unwrap();
        let work = Work::measure(|| {
            for round in 0..20 {
                field.clone_from(&snapshots[round % 9]);
                for tick in round + 1..round + 9 {
                    field
                        .select(Shape::circle([tick as f32 * 9.0, round as f32], 12.0))
                        .switch(Grass::Burning);
                    field.select(Grass::Burning).column(Tuft::velocity).add(Vec2::X);
                    field.step(DT);
                    snapshots[tick % 9].clone_from(&field);
                    checksum.of(&field).unwrap();
                }
            }
        });
        work.total()
    });
    assert!(small > 1000 && large < small + small / 4, "{small} {large}");
}

/// A state's list changes little from tick to tick, which is what lets a history skip most of it.
#[test]
fn busy_rows_are_copied_once_however_many_ticks_lie_between() {
    let (mut field, mut dice) = (meadow(200), Dice(3));
    let ids: Vec<_> = field.query(..).ids().collect();
    field.rules(Grass::Burning).after(100.0 * DT, Grass::Idle);
    field.track_changes();
    let mut tick = |field: &mut Field<Tuft>| {
        let ids = [(); 6].map(|()| ids[dice.below(ids.len() as u32) as usize]);
        field.select(&ids).switch(Grass::Burning);
        // An age out of turn puts the row in its state's heap.
        field.set_age(ids[0], dice.between(0.0, 1.0));
        field.select(Grass::Burning).column(Tuft::velocity).add(dice.direction());
        field.step(DT);
    };
    (0..120).for_each(|_| tick(&mut field));
    let (mut snapshots, mut checksum) = (vec![field.clone(); 9], Checksum::new());
    for frame in 0..12 {
        field.clone_from(&snapshots[frame % 9]);
        for slot in (frame + 1..frame + 9).map(|tick| tick % 9) {
            tick(&mut field);
            let work = Work::measure(|| snapshots[slot].clone_from(&field)).total();
            let busy = field.count(Grass::Burning) as u64;
            assert!(busy > 400 && work < 4 * busy, "{work} for {busy} rows");
            checksum.of(&field).unwrap();
        }
        let newest = &snapshots[(frame + 8) % 9];
        newest.validate();
        assert!(*newest == field);
        assert_eq!(checksum.of(&field).unwrap(), Checksum::new().of(newest).unwrap());
    }
}

#[test]
fn copies_that_parted_long_ago_or_never_met_are_copied_whole() {
    let [mut field, mut stranger] = [40, 30].map(meadow);
    [&mut field, &mut stranger].into_iter().for_each(Field::track_changes);
    let (mut old, mut checksum) = (field.clone(), Checksum::new());
    checksum.of(&stranger).unwrap();
    for row in 0..300 {
        field.select(row..row + 1).switch(Grass::Rare);
        field.step(DT);
    }
    old.clone_from(&field);
    stranger.clone_from(&field);
    assert!(old == field && stranger == field);
    assert_eq!(checksum.of(&stranger).unwrap(), Checksum::new().of(&field).unwrap());
}
