//! Parcels and shifts of the origin, against a world that stays loaded and never shifts.

use crate::{Dice, common::panic_of};
use std::collections::BTreeMap;
use sward::{Command, Many, Parcel, Random, Save, Schema, Within, Work, prelude::*};

table! {
    #[derive(Clone, Debug)]
    struct Plant { serial: u32, patience: f32, name: String }
    enum Stage { Seed, Shoot, Bloom, Fruit, Rot, Dormant, Stone }
    tags Care { Wet, Fed }
}

const CHUNK: f32 = 64.0;
type Chunk = [i32; 2];

fn clip(name: &str, frames: u32) -> Clip {
    Clip::strip(&Texture::external(4 * frames, 4).unwrap(), frames, 0.13).unwrap().with_name(name)
}

fn garden(cell_size: f32) -> Field<Plant> {
    let (mut plants, sway) = (Field::new(cell_size), clip("sway", 5));
    plants
        .rules(Stage::Seed)
        .clip(sway.clone())
        .keep_playhead()
        .after(Plant::patience, Stage::Shoot);
    plants.rules(Stage::Shoot).clip(sway).keep_playhead().after(1.7, Stage::Bloom);
    plants.rules(Stage::Bloom).clip(clip("open", 7).once()).after_clip(Stage::Fruit);
    plants.rules(Stage::Fruit).clips([clip("apple", 2), clip("pear", 3)]).after(3.1, Stage::Seed);
    plants.rules(Stage::Rot).clip(clip("rot", 3)).after(2.5, Despawn).fade_out(2.0);
    plants.rules(Stage::Dormant).after(Random(3).between(0.5..9.0), Stage::Stone);
    plants
}

#[derive(Clone)]
struct Streamed {
    plants: Field<Plant>,
    away: Many<BTreeMap<Chunk, Parcel<Plant>>>,
}
sward::save_members!(Streamed { plants, away });

fn streamed(cell_size: f32) -> Streamed {
    let plants = garden(cell_size);
    let empty = plants.empty_parcel();
    Streamed { plants, away: Many::new(move |_| empty.clone()) }
}

fn area(plants: &Field<Plant>, chunk: Chunk) -> Bounds {
    let corner =
        Vec2::from([0, 1].map(|axis| chunk[axis] as f32 * CHUNK - plants.origin()[axis] as f32));
    Bounds::new(corner, corner + CHUNK)
}

/// All that can be seen of the rows in a chunk, by their serial numbers.
fn census(plants: &Field<Plant>, chunk: Chunk) -> BTreeMap<u32, String> {
    let bounds = area(plants, chunk);
    let mut list = DrawList::<()>::new();
    list.begin(bounds.expand(20.0)).add(plants);
    let mut drawn = BTreeMap::new();
    for command in list.commands() {
        let Command::Batch(batch) = command else { continue };
        drawn.extend(batch.instances.iter().map(|own| (own.data, (own.rect, own.tint, own.flash))));
    }
    let rows = plants.query(..);
    let inside = rows.iter().filter(|(id, _)| {
        let at = plants.position(*id).unwrap();
        at.cmpge(bounds.min).all() && at.cmplt(bounds.max).all()
    });
    let describe = |(id, plant): (Id<Plant>, <Plant as sward::Row>::Ref<'_>)| {
        let sprite = plants.sprite(id).unwrap();
        let timers = (
            plants.age(id),
            plants.time_left(id),
            [Care::Wet, Care::Fed].map(|tag| plants.tag_time_left(id, tag)),
        );
        let body = (
            plants.position(id).unwrap() - bounds.min,
            plants.hitbox(id),
            plants.layers(id),
            sprite,
            drawn.get(&sprite.data),
        );
        (*plant.serial, format!("{:?} {timers:?} {body:?} {plant:?}", plants.state(id)))
    };
    inside.map(describe).collect()
}

#[test]
fn a_world_that_streams_equals_one_that_stays_loaded() {
    let (mut compared, mut returned) = (0, 0);
    for seed in 0..30 {
        let (mut dice, mut serial) = (Dice(seed), 0);
        let (mut whole, mut game) = (garden(16.0), streamed(16.0));
        for turn in 0..250 {
            let chunk = [(); 2].map(|()| dice.below(3) as i32 - 1);
            let (is_loaded, seconds) = (!game.away.contains_key(&chunk), dice.between(0.0, 4.0));
            match dice.below(12) {
                0..2 if is_loaded => {
                    let parcel = game.plants.take_out(Within(area(&game.plants, chunk)));
                    game.away.insert(chunk, parcel);
                }
                0..4 if !is_loaded => {
                    returned += game.plants.put_back(game.away.remove(&chunk).unwrap()).len()
                }
                2..5 if is_loaded => {
                    // On eighths of a unit, which a shift leaves exact. Many stand on an edge, and reach over it.
                    let spot = Vec2::from(
                        [(); 2].map(|()| (dice.below(512) * dice.below(3).min(1)) as f32 / 8.0),
                    );
                    serial += 1;
                    let sprite = Sprite::new()
                        .with_variant(dice.below(2) as u16)
                        .with_phase(seconds)
                        .with_speed(0.5 + dice.below(3) as f32 / 2.0);
                    let (state, patience) =
                        (Stage::ALL[dice.below(7) as usize], dice.between(0.1, 5.0));
                    let [a, b] = [&mut whole, &mut game.plants].map(|plants| {
                        let body = Body::at(area(plants, chunk).min + spot)
                            .with_hitbox(Hitbox::circle(9.0))
                            .with_layers(Layers::from_bits(serial % 8));
                        let body = body.with_sprite(sprite.with_data([serial as u8, 0, 0]));
                        plants.spawn(
                            state,
                            body,
                            Plant { serial, patience, name: format!("plant {serial}") },
                        )
                    });
                    // A wait from a range goes by the id, which is not the same in both.
                    if state == Stage::Dormant {
                        assert!(
                            whole.set_time_left(a, seconds)
                                && game.plants.set_time_left(b, seconds)
                        );
                    }
                }
                5..7 if is_loaded => {
                    let (verb, share) = (dice.below(7), dice.below(3));
                    for plants in [&mut whole, &mut game.plants] {
                        let mut some = plants
                            .select(Within(area(plants, chunk)))
                            .filter(Plant::serial, |serial| serial % 3 == share);
                        match verb {
                            0 => some.tag(Care::Wet, seconds),
                            1 => some.tag(Care::Fed, f32::INFINITY),
                            2 => some.set_timer_rate(seconds),
                            3 => some.set_timer_rate(0.0),
                            4 => some.flash(seconds),
                            5 => some.set_time_left(seconds),
                            _ => {
                                some.switch(Stage::Seed);
                                continue;
                            }
                        };
                    }
                }
                7 => game.plants.shift_origin(
                    [(); 2].map(|()| (dice.below(2001) as f32 - 1000.0) * [32.0, 0.125][turn % 2]),
                ),
                8 => {
                    let mut loaded = streamed([5.0, 16.0, 90.0][turn % 3]);
                    loaded.load_bytes(&game.to_bytes().unwrap()).unwrap();
                    assert_eq!(loaded.state_hash().unwrap(), game.state_hash().unwrap());
                    game = if turn % 2 == 0 { loaded } else { loaded.clone() };
                }
                _ => {
                    let step = [1.0 / 60.0, seconds, seconds / 9.0, seconds * 1e4]
                        [dice.below(16).min(12) as usize / 4];
                    [&mut whole, &mut game.plants].into_iter().for_each(|plants| plants.step(step));
                }
            }
            game.plants.validate();
            let seen = census(&game.plants, chunk);
            compared += seen.len();
            let expected = if game.away.contains_key(&chunk) {
                BTreeMap::new()
            } else {
                census(&whole, chunk)
            };
            assert_eq!(seen, expected, "seed {seed}, turn {turn}");
            assert_eq!(game.plants.query(Within(area(&game.plants, chunk))).len(), seen.len());
        }
    }
    assert!(compared > 5000 && returned > 500, "{compared} {returned}");
}

fn one_plant(plants: &mut Field<Plant>, state: Stage) -> Id<Plant> {
    plants.spawn(state, [8.0, 8.0], Plant { serial: 7, patience: 1.0, name: "ivy".into() })
}

#[test]
fn a_parcel_goes_into_another_field_at_its_place_in_the_world() {
    let (mut from, mut to) = (garden(16.0), garden(50.0));
    from.step(500.0);
    from.shift_origin([1024.0, 0.0]);
    to.shift_origin([0.0, -64.0]);
    one_plant(&mut from, Stage::Shoot);
    let parcel = from.take_out(..);
    assert_eq!((from.len(), parcel.len(), parcel.time()), (0, 1, 500.0));
    for (seconds, age) in [(1.0, 1.0), (f32::NAN, 0.0), (-5.0, 0.0)] {
        let id = to.put_back_after(parcel.clone(), seconds).ids().next().unwrap();
        assert_eq!((to.position(id), to.age(id)), (Some(Vec2::new(1032.0, 72.0)), Some(age)));
    }
    to.step(0.0);
    assert!(to.entered(Stage::Shoot).is_empty());
}

#[test]
fn rows_that_are_away_miss_the_time_for_which_their_state_was_paused() {
    let mut plants = garden(16.0);
    one_plant(&mut plants, Stage::Shoot);
    let parcel = plants.take_out(..);
    plants.step(0.5);
    plants.set_paused(Stage::Shoot, true);
    plants.step(100.0);
    plants.set_paused(Stage::Shoot, false);
    let id = plants.put_back(parcel).ids().next().unwrap();
    assert!((plants.time_left(id).unwrap() - 1.2).abs() < 1e-4);
}

#[test]
fn a_saved_parcel_is_migrated_and_a_damaged_one_is_refused() {
    table! {
        struct Weed { number: u32, height: f32 = 2.0 }
        enum Phase { Young, Old }
    }
    let mut plants = garden(16.0);
    one_plant(&mut plants, Stage::Shoot);
    let save = plants.take_out(..).to_bytes().unwrap();

    let mut parcel = plants.empty_parcel();
    for place in 0..save.len() {
        let mut damaged = save.clone();
        damaged[place] ^= 0x10;
        assert!(parcel.load_bytes(&damaged).is_err() && parcel.load_bytes(&save[..place]).is_err());
        assert!(parcel.is_empty());
    }

    let mut weeds = Field::<Weed>::new(16.0);
    weeds.rules(Phase::Young).after(1.0, Phase::Old);
    weeds.step(3.0);
    let mut parcel = weeds.empty_parcel();
    assert!(parcel.load_bytes(&save).is_err());
    let schema = Schema::new()
        .type_was::<Weed>("Plant")
        .was(Weed::number, "serial")
        .was(Phase::Young, "Shoot");
    schema.dropped("Weed::patience").dropped("Weed::name").load_bytes(&mut parcel, &save).unwrap();
    let id = weeds.put_back(parcel).ids().next().unwrap();
    let weed = weeds.get(id).unwrap();
    assert_eq!(
        (*weed.number, *weed.height, weeds.state(id), weeds.age(id)),
        (7, 2.0, Some(Phase::Old), Some(2.0))
    );
}

#[test]
fn a_chunk_and_a_shift_cost_no_more_in_a_large_field() {
    let mut plants = garden(16.0);
    let spots = (0..200_000).map(|index| [index % 500, index / 500].map(|part| part as f32 * 8.0));
    plants.spawn_many(Stage::Stone, spots.map(|at| (at, Plant::default())));
    plants.reserve(1000);
    let work = Work::measure(|| {
        let parcel = plants.take_out(Within(area(&plants, [3, 3])));
        plants.shift_origin([2048.0, -64.0]);
        assert_eq!(plants.put_back(parcel).len(), 64);
        assert_eq!(plants.select(Within(area(&plants, [3, 3]))).len(), 64);
    });
    assert!(work.rows_visited + work.entries_tested + work.rows_binned < 3000, "{work:?}");
}

table! { struct Runner { velocity: Vec2 } enum Gait { Running } }

#[test]
fn a_walk_far_from_the_middle_goes_as_far_after_a_shift() {
    for x in [1e6, 4e6, 1e7] {
        let mut runners = Field::new(16.0);
        let id = runners.spawn(Gait::Running, [x, 0.0], Runner { velocity: Vec2::X * 20.0 });
        runners.shift_origin([x, 0.0]);
        for _ in 0..600 {
            runners.select(..).integrate(Runner::velocity, 1.0 / 60.0);
            runners.step(1.0 / 60.0);
        }
        let gone = runners.origin()[0] + f64::from(runners.position(id).unwrap().x) - f64::from(x);
        assert!((gone - 200.0).abs() < 0.01, "{gone}");
    }
    assert!(panic_of(|| garden(16.0).shift_origin([f32::NAN, 0.0])).contains("cannot be shifted"));
}

/// A shift may come between a move and its `slide`, or between a tick and its frame.
#[test]
fn a_shift_is_not_travel() {
    let picture = Clip::strip(&Texture::external(4, 4).unwrap(), 1, 1.0).unwrap();
    let play = |shift_at: u32| {
        let mut walls = TileMap::new([40, 40], [16.0, 16.0]);
        walls.fill((0..36).map(|y| [20, y]), Layers::ALL);
        let (mut runners, mut routes, mut dice) = (Field::new(16.0), FlowField::new(), Dice(1));
        let (mut list, mut ground) =
            (DrawList::<()>::new(), sward::TileLayer::new(&tileset(), [16.0, 16.0]));
        ground.set([2, 2], Some(sward::Tile::new(0)));
        runners.rules(Gait::Running).clip(picture.clone());
        let body = |_| {
            Body::at(dice.point(Vec2::splat(20.0), Vec2::splat(300.0)))
                .with_hitbox(Hitbox::circle(3.0))
        };
        runners.spawn_many(Gait::Running, (0..50).map(body).map(|body| (body, Runner::default())));
        let (mut zero, mut drawn) = (Vec2::ZERO, Vec::new());
        for tick in 0..120 {
            let work = Work::measure(|| routes.aim(&walls, Vec2::new(600.0, 40.0) - zero));
            routes.finish();
            assert!(tick == 0 || work.tiles_visited == 0);
            runners
                .select(..)
                .follow(&routes, Runner::velocity, 90.0)
                .integrate(Runner::velocity, 1.0 / 60.0);
            for phase in 0..2 {
                if 2 * tick + phase == shift_at {
                    zero = Vec2::new(512.0, -256.0);
                    runners.shift_origin(zero);
                    walls.shift_origin(zero);
                    routes.shift_origin(zero);
                }
                if phase == 0 {
                    runners.select(..).slide(&walls);
                    runners.step(1.0 / 60.0);
                }
            }
            list.begin(Bounds::new(-zero, 640.0 - zero)).set_origin(runners.origin());
            list.interpolate(0.25).add_tiles(&ground, 0.0).add(&runners);
            let mut frame = Vec::new();
            for command in list.commands() {
                let Command::Batch(batch) = command else { continue };
                frame.extend(batch.instances.iter().map(|own| own.position + zero));
            }
            assert_eq!(frame.len(), 51);
            drawn.push(frame);
        }
        drawn
    };
    let still = play(u32::MAX);
    for shift_at in [60, 61] {
        for (shifted, still) in play(shift_at).iter().zip(&still) {
            assert!(shifted.iter().all(|at| still.iter().any(|other| other.distance(*at) < 0.05)));
        }
    }
}

fn tileset() -> sward::Tileset {
    sward::Tileset::from_grid(&Texture::external(16, 16).unwrap(), [16, 16]).unwrap()
}

#[test]
fn a_map_that_scrolls_keeps_its_walls_where_they_are_in_the_world() {
    let (mut dice, mut world) = (Dice(2), BTreeMap::new());
    let (mut map, mut corner) = (TileMap::new([21, 13], [8.0, 4.0]), [0, 0]);
    for _ in 0..200 {
        for _ in 0..20 {
            let tile = [dice.below(21) as i32, dice.below(13) as i32];
            let (layers, cost) = (Layers::from_bits(dice.below(4)), 1 + dice.below(3) as u8);
            map.set_solid(tile, layers);
            map.set_cost(tile, cost);
            world.insert([tile[0] + corner[0], tile[1] + corner[1]], (layers, cost));
        }
        let by = [(); 2]
            .map(|()| (dice.below(9) as i32 - 4) * if dice.below(20) == 0 { 100 } else { 1 });
        map.scroll(by);
        corner = [corner[0] + by[0], corner[1] + by[1]];
        let mut expected = TileMap::new([21, 13], [8.0, 4.0])
            .with_origin([corner[0] as f32 * 8.0, corner[1] as f32 * 4.0]);
        world.retain(|[x, y], (layers, cost)| {
            let tile = [x - corner[0], y - corner[1]];
            expected.set_solid(tile, *layers);
            expected.set_cost(tile, *cost);
            (0..21).contains(&tile[0]) && (0..13).contains(&tile[1])
        });
        assert!(map == expected);
        let [own, other] = [&map, &expected]
            .map(|map| sward::World::with_resources((map.clone(),)).state_hash().unwrap());
        assert_eq!(own, other);
    }
}
