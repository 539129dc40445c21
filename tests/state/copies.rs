//! Random calls from the whole mutating API. Whatever a game has been through, its copies must then play as it does.

use crate::Dice;
use sward::{Checksum, Direction, Position, Random, Save, Tint, Within, World, prelude::*};

table! {
    pub struct Ant { velocity: Vec2, mass: f32 = 1.0, heat: f32, count: u32, target: Option<Id<Ant>>, struck: [Option<Id<Ant>>; 2] }
    pub enum Job { Walk, Rest, Dig, Blink, Die, Nap, Brood }
    pub tags Mark { Wet, Hot }
}

table! {
    pub struct Note { pitch: i32, drift: Vec2 }
    pub enum Key { Up, Down }
}

/// The second field has the rocks, which are also the ants' targets.
struct Rocks {
    field: Field<Ant>,
}
sward::save_members!(Rocks { field });

impl Clone for Rocks {
    fn clone(&self) -> Self {
        Self { field: self.field.clone() }
    }
}

type Game = World<(Field<Ant>, Rocks, Table<Note>, TileMap, FlowField, FlowFields)>;
type Parts<'a> = (
    &'a mut Field<Ant>,
    &'a mut Rocks,
    &'a mut Table<Note>,
    &'a mut TileMap,
    &'a mut FlowField,
    &'a mut FlowFields,
);

const DT: f32 = 1.0 / 60.0;
const CALLS: u32 = 91;

fn parts(game: &mut Game) -> Parts<'_> {
    game.view::<(
        &mut Field<Ant>,
        &mut Rocks,
        &mut Table<Note>,
        &mut TileMap,
        &mut FlowField,
        &mut FlowFields,
    )>()
    .unwrap()
}

fn clip(frames: u32) -> Clip {
    Clip::strip(&Texture::external(4 * frames, 4).unwrap(), frames, 0.03).unwrap()
}

/// Rules are code and not state, so a loaded game is given the same ones. `edition` says which.
fn set_rules(ants: &mut Field<Ant>, edition: u32) {
    let walk = clip(3).with_direction(Direction::Forward);
    ants.rules(Job::Walk).clips([walk.clone(), clip(5)]).keep_playhead();
    ants.rules(Job::Rest).clip(walk).keep_playhead().after(0.04 + edition as f32 * 0.07, Job::Dig);
    ants.rules(Job::Dig).clip(clip(2 + edition).once()).after_clip(Job::Walk).fade_in(0.1);
    ants.rules(Job::Blink).after([0.005, 0.0, f32::INFINITY][edition as usize], Job::Blink);
    ants.rules(Job::Die).after(0.11, Despawn).fade_out(0.05);
    ants.rules(Job::Nap).after(Random(edition.into()).between(0.01..0.3), Job::Brood);
    ants.rules(Job::Brood).after([Ant::mass, Ant::heat][edition as usize % 2], Job::Nap);
}

fn empty(cell_size: f32, edition: u32) -> Game {
    let mut ants = Field::new(cell_size);
    set_rules(&mut ants, edition);
    let (rocks, walls) = (Rocks { field: Field::new(cell_size) }, TileMap::new([1, 1], [1.0, 1.0]));
    World::with_resources((ants, rocks, Table::new(), walls, FlowField::new(), FlowFields::new()))
}

fn place(dice: &mut Dice) -> Vec2 {
    dice.point(Vec2::splat(-70.0), Vec2::splat(70.0))
}

fn disc(at: Vec2) -> Body {
    Body::at(at).with_hitbox(Hitbox::circle(4.0))
}

/// Many rows stand far off and never change, so that the changed ones are few enough to be copied one by one.
fn new_game(dice: &mut Dice) -> Game {
    let mut game = empty(16.0, 0);
    let (ants, rocks, notes, walls, routes, squads) = parts(&mut game);
    let idle = [0, 9000][dice.below(2) as usize];
    let far = |index: u32| Vec2::new(500.0 + (index % 90 * 9) as f32, (index / 90 * 9) as f32);
    ants.spawn_many(Job::Walk, (0..260).map(|_| (disc(place(dice)), Ant::default())));
    ants.spawn_many(Job::Walk, (0..idle).map(|index| (disc(far(index)), Ant::default())));
    rocks.field.spawn_many(Job::Rest, (0..9).map(|_| (disc(place(dice)), Ant::default())));
    notes.spawn_many(Key::Up, (0..300).map(|pitch| Note { pitch, drift: Vec2::ZERO }));
    *walls = TileMap::new([24, 24], [8.0, 8.0]).with_origin([-96.0, -96.0]);
    walls.fill((0..30).map(|_| [(); 2].map(|()| dice.below(24) as i32)), Layers::ALL);
    (*routes, *squads) = (FlowField::new().with_budget(300), FlowFields::new().with_budget(200));
    game
}

fn track(game: &mut Game) {
    let (ants, rocks, notes, ..) = parts(game);
    ants.track_changes();
    rocks.field.track_changes();
    notes.track_changes();
}

fn hitbox(dice: &mut Dice) -> Hitbox {
    let size = dice.between(0.5, 14.0);
    match dice.below(4) {
        0 => Hitbox::circle(size),
        1 => Hitbox::rect(size, 5.0).rotated(dice.between(0.0, 3.0)),
        2 => Hitbox::capsule([0.0, 0.0], dice.direction() * size, 2.0),
        _ => Hitbox::circle(3.0).with_offset([size, -2.0]),
    }
}

/// With `undo`, the calls that make a row odd put it right again, so that only the game's history knows of them.
fn call(game: &mut Game, call: u32, undo: bool, dice: &mut Dice) {
    let (ants, Rocks { field: rocks }, notes, walls, routes, squads) = parts(game);
    let (at, way, amount) = (place(dice), dice.direction(), dice.between(0.0, 2.0));
    let (near, arena) = (Shape::circle(at, 25.0), Bounds::centered([0.0, 0.0], [170.0, 170.0]));
    let id = ants.nearest(at, 200.0, ..).unwrap_or_default();
    let (job, shape) = (Job::ALL[dice.below(7) as usize], hitbox(dice));
    let (layers, rows) = (Layers::from_bits(dice.below(8)), dice.below(290) as usize);
    let (rows, tile) = (rows..rows + 9, walls.tile_at(at));
    let odd = [Vec2::NAN, way * 1e7, Vec2::new(-0.0, 0.0), Vec2::INFINITY][dice.below(4) as usize];
    let ant = || Ant { velocity: way * 40.0, mass: 0.5 + amount, ..Ant::default() };
    let (mark, seconds) =
        (Mark::ALL[dice.below(2) as usize], [amount / 5.0, odd.x][dice.below(2) as usize]);
    let old_position = ants.position(id).unwrap_or_default();
    match call {
        0 => {
            let body = Body::at(odd).with_hitbox(shape).with_layers(layers).with_footprint(shape);
            let id = ants.spawn(job, body.with_sprite(Sprite::new().with_scale([9.0, 9.0])), ant());
            _ = undo && ants.despawn(id);
        }
        1 => _ = ants.set_layers(id, layers) && undo && ants.set_layers(id, Layers::default()),
        2 => _ = ants.set_hitbox(id, shape) && undo && ants.set_hitbox(id, Hitbox::circle(4.0)),
        3 => _ = ants.set_footprint(id, shape) && undo && ants.set_footprint(id, None),
        4 => _ = ants.teleport(id, odd) && undo && ants.teleport(id, old_position),
        5 => _ = ants.move_to(id, odd) && undo && ants.move_to(id, old_position),
        6 => {
            let old = walls.solid(tile);
            walls.set_solid(tile, layers);
            walls.set_solid(tile, if undo { old } else { layers });
        }
        7 => {
            walls.set_cost(tile, 9);
            walls.fill_cost([tile], if undo { 1 } else { 3 });
        }
        8 => _ = ants.select(near).flash(amount).flash(if undo { 0.0 } else { amount / 9.0 }),
        9 => _ = ants.spawn(job, disc(at), ant()),
        10 => _ = ants.spawn_many(job, (0..9).map(|step| (disc(at + way * step as f32), ant()))),
        11 => _ = ants.despawn(id),
        12 => _ = ants.select(near).in_state(job).despawn(),
        13 => _ = ants.switch(id, job),
        14 => _ = ants.switch_many(&[id, Id::default(), id], job),
        15 => _ = ants.select(near).switch(job),
        16 => _ = ants.select(Job::Blink).switch(Job::Rest),
        17 => _ = ants.select(Entered(job)).move_by(way),
        18 => _ = ants.set_age(id, amount),
        19 => ants.get_mut(id).into_iter().for_each(|ant| *ant.heat = odd.x),
        20 => ants.sprite_mut(id).into_iter().for_each(|mut sprite| {
            *sprite = sprite.with_speed(amount).with_variant(7).with_lean(odd.x).with_depth(at.y)
        }),
        21 => _ = ants.select(near).respawn(job, || (disc(at), ant())),
        22 => _ = ants.select(near).count_down(Ant::heat, amount).switch(Job::Rest),
        23 => _ = ants.select(near).column(Ant::heat).add(amount).multiply(1.5).wrap(0.0..9.0),
        24 => _ = ants.select(near).columns([Ant::heat, Ant::mass]).add_scaled(Ant::mass, 0.1),
        25 => _ = ants.select(near).column(Ant::heat).copy_from((rows, Ant::mass)).clamp(0.0..=4.0),
        26 => {
            _ = ants.select(near).each(|ant, row| match row.id().row() % 7 {
                0 => row.switch(job),
                1 => row.despawn(),
                2 => row.spawn(job, disc(row.position()), Ant::default()),
                3 => row.move_to(row.position() + way),
                4 => row.teleport(row.position() - way),
                5 => row.sprite_mut().speed = amount,
                _ => *ant.count += row.neighbors(near, ..).count() as u32,
            })
        }
        27 => _ = ants.select(job).par_each(|ant, _| *ant.count += 1),
        28 => {
            let outputs = (Ant::velocity, Position, Tint);
            _ = ants.select(near).update(outputs, Random(7), |(_, at, tint), chance| {
                (way * 30.0, at + way * chance, tint.map(|byte| byte ^ 9))
            })
        }
        29 => {
            _ = ants.select(near).accelerate(Ant::velocity, way * 99.0, DT).drag(
                Ant::velocity,
                amount,
                DT,
            )
        }
        30 => {
            _ = ants.select(near).turn(Ant::velocity, amount, DT).limit_speed(Ant::velocity, 50.0)
        }
        31 => _ = ants.select(near).aim(Ant::velocity, at, 9.0).set_speed(Ant::velocity, Ant::mass),
        32 => _ = ants.select(near).flee(Ant::velocity, at, 3.0, DT).integrate(Ant::velocity, DT),
        33 => {
            _ = ants.select(near).find_nearest(rocks, .., 60.0, Ant::target).seek(
                Ant::velocity,
                rocks.positions_of(Ant::target),
                3.0,
                DT,
            )
        }
        34 => _ = ants.select(..).integrate(Ant::velocity, DT),
        35 => _ = ants.select(near).move_by(way * 9.0).slide(walls),
        36 => _ = ants.select(near).move_by(way * 9.0).bounce(&*walls, Ant::velocity, 0.5),
        37 => _ = ants.select(near).move_by(way * 9.0).stop_at(walls).switch(Job::Die),
        38 => _ = ants.select(..260).bounce(arena, Ant::velocity, 0.9),
        39 => _ = ants.select(near).move_by(way * 30.0).wrap(arena),
        40 => _ = ants.select(near).separate(Crowding::new().with_mass(Ant::mass)),
        41 => {
            _ = ants.select(arena).separate(Crowding::new().without_queueing().with_stiffness(0.3))
        }
        42 => _ = ants.select(near).keep_out_of(rocks, ..).keep_out_of_own(Job::Dig),
        43 => {
            _ = ants
                .select(near)
                .face(Ant::velocity, Facing::Rotation)
                .face(Ant::velocity, Facing::Flip)
        }
        44 => _ = ants.select(near).face(Ant::velocity, Facing::FourWay),
        45 => {
            _ = ants.select(near).neighborhood(14.0, ..).sum(Ant::mass, Ant::heat).count(Ant::count)
        }
        46 => _ = ants.select(arena).neighborhood(9.0, Job::Walk).mean_offset(Ant::velocity),
        47 => ants.contacts(job, rocks, .., |ant, rock, contact| {
            (*ant.heat, *rock.heat) = (*rock.heat + contact.depth, *ant.heat)
        }),
        48 => ants.contacts_within(Job::Dig, .., |a, b, contact| {
            (*a.velocity, *b.velocity) = (contact.normal, -contact.normal)
        }),
        49 => _ = rocks.select(..).touching(ants, job).move_by(way),
        50 => ants.step([0.0, 0.013, 0.4, 3600.0][dice.below(4) as usize]),
        51 => ants.reserve(dice.below(3000) as usize),
        52 if dice.below(3) == 0 => ants.shrink_to_fit(),
        53 if dice.below(3) == 0 => ants.compact(|_, _| {}),
        54 if dice.below(9) == 0 => rocks.clear(),
        55 => _ = rocks.spawn(job, Body::at(at).with_hitbox(shape), ant()),
        56 => routes.aim_at_many(walls, [at, -at]),
        57 => routes.finish(),
        58 => _ = notes.select(rows).respawn(Key::Down, Note::default).column(Note::drift).set(odd),
        59 => _ = notes.select(rows).count_down(Note::pitch, 90).despawn(),
        60 => {
            _ = notes
                .select(Key::Down)
                .each(|_, row| row.spawn(Key::Up, Note::default()))
                .switch(Key::Up)
        }
        61 if dice.below(3) == 0 => notes.compact(|_, _| {}),
        62 => {
            _ = ants.select(near).set_timer_rate(seconds).set_timer_rate(if undo {
                1.0
            } else {
                amount
            })
        }
        63 => _ = ants.select(job).in_state([Job::Nap, Job::Dig]).set_timer_rate(Ant::mass),
        64 => _ = ants.select(near).set_time_left(0.0..amount),
        65 => _ = ants.set_time_left(id, seconds),
        66 => ants.set_paused(job, !ants.is_paused(job)),
        67 => _ = ants.select(near).tag(mark, 0.0..amount),
        68 => _ = ants.tag(id, mark, seconds) && undo && ants.untag(id, mark),
        69 => _ = ants.select((mark, near)).untag(mark).tag(Mark::Hot, Ant::mass),
        70 => _ = ants.select(Ended(mark)).switch(job),
        71 => {
            _ = ants.select(near).each(|_, row| {
                if row.has_tag(mark) { row.untag(mark) } else { row.tag(mark, amount) }
            })
        }
        72 => {
            _ = ants
                .select([Mark::Wet, Mark::Hot])
                .update_and_keep(Ant::count, (), |count, ()| (count + 1, count % 3 == 0))
                .switch(Job::Nap)
        }
        86 => _ = ants.select(near).lift_to(odd.x).lift_to(if undo { 0.0 } else { amount }),
        73 => _ = ants.subtract_many(Ant::heat, [(id, amount), (id, odd.x)]).flash(0.1),
        74 => {
            _ = ants.select(near).update(Ant::target, (), |_, ()| Some(id)).add_to_targets(
                Ant::target,
                Ant::heat,
                Ant::mass,
            )
        }
        75 => _ = ants.select(near).switch(Job::Nap),
        76 | 77 => squads.aim(dice.below(3), [at, odd][(call - 76) as usize]),
        78 => {
            _ = ants
                .select(near)
                .update(Ant::count, (), |count, ()| count % 2 + 1)
                .switch(Job::Brood)
        }
        79 => {
            _ = ants.select(near).find_own_target(
                job,
                40.0,
                Targeting::nearest().in_sight(walls, Layers::ALL),
                Ant::target,
            )
        }
        80 => {
            _ = ants.select(near).find_own_target(
                ..,
                Ant::heat,
                Targeting::first_along(routes),
                Ant::target,
            )
        }
        81 => {
            _ = ants
                .select(near)
                .approach(Ant::velocity, Chosen(Ant::target), 50.0, amount)
                .integrate(Ant::velocity, DT)
        }
        82 => {
            _ = ants
                .select(near)
                .move_by(way * 20.0)
                .pierce(rocks, .., Ant::struck, &mut Vec::new())
                .switch(Job::Dig)
        }
        83 => {
            _ = ants.select(near).separate_with(
                Crowding::new(),
                &mut rocks.select(..),
                Crowding::new(),
            )
        }
        84 => {
            _ = ants.select(near).move_by(way * 9.0).wall_hits(walls, &mut Vec::new()).slide(walls)
        }
        87 => {
            let by = if undo { Vec2::new(32.0, -64.0) } else { way * 9.0 };
            for by in [by, -by].into_iter().take(1 + usize::from(undo)) {
                ants.shift_origin(by);
                rocks.shift_origin(by);
                walls.shift_origin(by);
                routes.shift_origin(by);
                squads.shift_origin(by);
            }
        }
        88 => {
            let parcel = ants.take_out(near);
            ants.put_back_after(parcel, amount);
        }
        89 => _ = rocks.put_back(ants.take_out(Within(Bounds::centered(at, [12.0, 12.0])))),
        90 => walls.scroll([dice.below(3) as i32 - 1, dice.below(3) as i32 - 1]),
        // Long enough for some rows to fall asleep.
        85 => return (0..30).for_each(|_| tick(game)),
        _ => {}
    }
    ants.commit();
    notes.commit();
}

/// A tick as the manual's games have it, from `separate` on, since a copy may have been taken after its moves.
fn tick(game: &mut Game) {
    let (ants, rocks, _, walls, routes, squads) = parts(game);
    let arena = Bounds::centered([0.0, 0.0], [400.0, 400.0]);
    ants.select(arena).separate(Crowding::new()).slide(walls);
    ants.select(arena).neighborhood(12.0, ..).mean(Ant::mass, Ant::heat);
    ants.step(DT);
    rocks.field.step(DT);
    routes.aim(walls, [(ants.time() % 2.0) as f32 * 30.0, 0.0]);
    ants.select((Job::Walk, arena))
        .follow(routes, Ant::velocity, 60.0)
        .integrate(Ant::velocity, DT);
    ants.select([Job::Nap, Job::Brood])
        .follow_routes(squads, walls, Ant::count, Ant::velocity, 60.0)
        .integrate(Ant::velocity, DT);
}

#[test]
fn a_clone_a_restore_and_a_loaded_save_play_as_the_original_does() {
    for seed in 0..24 {
        let mut dice = Dice(seed);
        let (mut original, mut edition) = (new_game(&mut dice), 0);
        track(&mut original);
        let (mut restored, mut checksum) = (original.clone(), Checksum::new());
        // Some games undo every odd call, which leaves them on the fast paths for rows that are all alike.
        let always_undoes = seed % 2 == 0;
        for round in 0..3 {
            for _ in 0..40 {
                let undo = always_undoes || dice.below(2) == 0;
                call(&mut original, dice.below(CALLS), undo, &mut dice);
                match dice.below(30) {
                    0..5 => tick(&mut original),
                    5..9 => restored.clone_from(&original),
                    9 => {
                        edition = dice.below(3);
                        set_rules(parts(&mut original).0, edition);
                    }
                    // The copy that is to be restored has a future of its own.
                    10..20 => call(&mut restored, dice.below(CALLS), false, &mut dice),
                    _ => {}
                }
            }
            restored.clone_from(&original);
            let mut loaded = empty([3.0, 40.0, 300.0][round], edition);
            loaded.load_bytes(&original.to_bytes().unwrap()).unwrap();
            let mut copies = [original.clone(), restored, loaded];

            for turn in 0..14 {
                let (chosen, same_dice) = (dice.below(CALLS), Dice(dice.bits()));
                let play = |game: &mut Game| {
                    tick(game);
                    call(game, chosen, always_undoes, &mut same_dice.clone());
                };
                play(&mut original);
                let (save, hash) = (original.to_bytes().unwrap(), checksum.of(&original).unwrap());
                for (copy, name) in copies.iter_mut().zip(["clone", "restored", "loaded"]) {
                    play(copy);
                    let place =
                        format!("seed {seed}, round {round}, turn {turn}, call {chosen}: {name}");
                    assert!(copy.to_bytes().unwrap() == save, "{place}");
                    if turn % 4 == 0 {
                        assert_eq!(copy.state_hash().unwrap(), hash, "{place}");
                        assert!(parts(copy).0 == parts(&mut original).0, "{place}");
                    }
                }
            }
            copies.iter_mut().for_each(|copy| parts(copy).0.validate());
            [_, restored, _] = copies;
        }
    }
}
