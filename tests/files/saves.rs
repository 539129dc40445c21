use crate::common::scratch_folder;
use crate::support::dice::Dice;
use serde::{Deserialize, Serialize};
use std::fs;
use sward::{Save, SaveError, World, prelude::*};

table! {
    pub struct Bug { pub velocity: Vec2, pub health: i16 = 3, name: String, pub friend: Id<Bug> }
    pub enum Mood { Calm, Angry, Dying }
    pub tags Ailment { Stung }
}

table! {
    pub struct Note { pitch: u8 }
    pub enum Key { Up, Down }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Extras(Clock, Bounds, Layers, Hitbox, Sprite);

pub type Game = World<(Field<Bug>, Table<Note>, Dice, Extras)>;

fn clip(name: &str) -> Clip {
    let x = u32::from(name.as_bytes()[0] - b'a');
    Clip::new(&Texture::external(26, 1).unwrap(), [Frame::new([x, 0, 1, 1], 0.25)])
        .unwrap()
        .with_name(name)
}

pub fn new_game() -> Game {
    let mut bugs = Field::new(16.0);
    bugs.rules(Mood::Calm).clips(["ant", "bee", "cricket"].map(clip));
    bugs.rules(Mood::Angry).after(0.5, Mood::Calm);
    bugs.rules(Mood::Dying).clip(clip("dust")).after_clip(Despawn);
    World::with_resources((bugs, Table::new(), Dice(7), Extras::default()))
}

/// What it does depends on ids, free rows, the order of state lists, timers and arrivals.
pub fn play(game: &mut Game, ticks: usize) {
    let (bugs, notes, dice, extras) =
        game.view::<(&mut Field<Bug>, &mut Table<Note>, &mut Dice, &mut Extras)>().unwrap();
    for _ in 0..ticks {
        let at = dice.point(Vec2::splat(-60.0), Vec2::splat(60.0));
        let sprite = Sprite::new()
            .with_variant(dice.below(3) as u16)
            .with_speed(dice.between(0.5, 2.0))
            .with_flash(9)
            .with_depth(at.x);
        let fancy = Body::at(at)
            .with_hitbox(Hitbox::circle(3.0))
            .with_layers(Layers::only(5))
            .with_sprite(sprite);
        let friend =
            bugs.spawn(Mood::Calm, fancy, Bug { velocity: dice.direction(), ..Bug::default() });
        bugs.spawn(
            Mood::Calm,
            Body::at(-at).with_hitbox(Hitbox::rect(2.0, 5.0)),
            Bug { friend, name: format!("{friend:?}"), ..Bug::default() },
        );
        bugs.select(Shape::circle(at, 12.0))
            .in_state(Mood::Calm)
            .count_down(Bug::health, 1)
            .switch(Mood::Dying);
        bugs.select(Mood::Dying).each(|bug, _| *bug.velocity = dice.direction());
        bugs.select(Entered(Mood::Calm))
            .each(|_, row| _ = notes.spawn(Key::Up, Note { pitch: row.id().row() as u8 }));
        notes.select(Key::Up).count_down(Note::pitch, 9).despawn();
        bugs.select(..).integrate(Bug::velocity, 0.5);
        bugs.step(extras.0.dt());
        bugs.switch(friend, Mood::Angry);
        *extras = Extras(
            extras.0.clone(),
            Bounds::centered(at, [1.0, 2.0]),
            Layers::ALL,
            Hitbox::rect(1.0, 2.0),
            sprite,
        );
        _ = extras.0.advance(0.01);
    }
}

pub fn played(ticks: usize) -> Game {
    let mut game = new_game();
    play(&mut game, ticks);
    game
}

#[test]
fn a_loaded_game_continues_bit_for_bit() {
    let mut original = played(150);
    let mut loaded = played(3);
    loaded.load_bytes(&original.to_bytes().unwrap()).unwrap();
    assert_eq!(loaded, original);
    let before = original.state_hash().unwrap();
    [&mut original, &mut loaded].into_iter().for_each(|game| play(game, 150));
    assert_eq!(loaded.to_bytes().unwrap(), original.to_bytes().unwrap());
    assert_ne!(loaded.state_hash().unwrap(), before);
}

/// The file is never to be written again: it stands for the saves that players have.
#[test]
fn version_1_still_opens() {
    let mut loaded = new_game();
    loaded.load_bytes(include_bytes!("../fixtures/version-1.save")).unwrap();
    assert_eq!(loaded, played(80));
    assert_eq!(loaded.to_bytes().unwrap(), played(80).to_bytes().unwrap());
}

/// Half way through a tick, with all that version 2 added.
pub fn crowded(ticks: usize) -> Game {
    let mut game = played(60);
    let bugs = game.get_mut::<Field<Bug>>().unwrap();
    bugs.rules(Mood::Dying).after(0.1, Despawn);
    for index in 0..40 {
        let chest = Hitbox::capsule([0.0, -4.0], [1.0, -9.0], 2.0);
        let body =
            Body::at([index as f32, 0.5]).with_hitbox(chest).with_footprint(Hitbox::circle(3.0));
        bugs.spawn(Mood::ALL[index % 3], body, Bug::default());
    }
    bugs.select(..9).flash(0.5);
    bugs.select(..).aim(Bug::velocity, [0.0, 0.0], 30.0).integrate(Bug::velocity, 0.02);
    finish_ticks(&mut game, ticks);
    game
}

fn finish_ticks(game: &mut Game, ticks: usize) {
    let bugs = game.get_mut::<Field<Bug>>().unwrap();
    for _ in 0..ticks {
        bugs.select(..).separate(Crowding::new());
        bugs.step(0.02);
        bugs.select(..).aim(Bug::velocity, [0.0, 0.0], 30.0).integrate(Bug::velocity, 0.02);
    }
}

/// A hash of where the rows stood at the last step, stand now and are going.
fn motion_of(bugs: &Field<Bug>) -> u64 {
    let points = bugs
        .query(..)
        .iter()
        .flat_map(|(id, bug)| {
            [bugs.drawn_position(id, 0.0).unwrap(), bugs.position(id).unwrap(), *bug.velocity]
        })
        .collect::<Vec<_>>();
    points
        .iter()
        .flat_map(|at| at.to_array())
        .fold(0, |hash, value| Dice(hash ^ u64::from(value.to_bits())).bits())
}

/// As version 1's, this file is never to be written again.
#[test]
fn version_2_opens_and_a_crowd_carries_on_from_the_middle_of_a_tick() {
    let (original, mut loaded) = (crowded(5), crowded(0));
    loaded.load_bytes(include_bytes!("../fixtures/version-2.save")).unwrap();
    let [now, then] = [&original, &loaded].map(|game| game.get::<Field<Bug>>().unwrap());
    then.validate();
    assert!(!then.expired(Mood::Dying).is_empty());

    // The build that wrote the file had another crowd solver, so this value is from that build.
    assert_eq!(motion_of(then), 9697068045302017464);
    assert!(now.query(..).ids().eq(then.query(..).ids()));
    for id in now.query(..).ids() {
        let [own, others] = [now, then].map(|bugs| {
            let bug = bugs.get(id).unwrap();
            let body = (bugs.hitbox(id), bugs.footprint(id), bugs.layers(id), bugs.sprite(id));
            (bugs.state(id), body, *bug.health, bug.name.clone(), *bug.friend)
        });
        assert_eq!(own, others);
        // That build dropped a timer's remainder, so the rows that have calmed down are up to a tick younger.
        let late = now.age(id).unwrap() - then.age(id).unwrap();
        assert!((0.0..0.02).contains(&late), "{id:?} is {late} s late");
    }
    assert_eq!(loaded.get::<Table<Note>>().unwrap(), original.get::<Table<Note>>().unwrap());
    assert_eq!(loaded.get::<Extras>().unwrap(), original.get::<Extras>().unwrap());

    let mut saved_again = new_game();
    saved_again.get_mut::<Field<Bug>>().unwrap().rules(Mood::Dying).after(0.1, Despawn);
    saved_again.load_bytes(&loaded.to_bytes().unwrap()).unwrap();
    [&mut saved_again, &mut loaded].into_iter().for_each(|game| finish_ticks(game, 9));
    assert_eq!(loaded, saved_again);
}

#[test]
fn a_flash_and_a_footprint_reach_the_hash() {
    let hashes = [0, 1, 2].map(|change| {
        let mut game = played(5);
        let bugs = game.get_mut::<Field<Bug>>().unwrap();
        let id = bugs.query(..).ids().next().unwrap();
        bugs.select(id).flash(if change == 1 { 1.0 } else { 0.0 });
        bugs.set_footprint(id, (change == 2).then_some(Hitbox::POINT));
        game.state_hash().unwrap()
    });
    assert!(
        hashes[0] == played(5).state_hash().unwrap()
            && hashes[1] != hashes[0]
            && hashes[2] != hashes[0]
    );
}

#[test]
fn free_rows_come_back_in_the_same_order() {
    let mut table = Table::new();
    let mut loaded = Table::new();
    let ids: Vec<_> = table.spawn_many(Key::Up, (0..5).map(|pitch| Note { pitch })).ids().collect();
    assert!(table.despawn(ids[1]) && table.despawn(ids[3]));
    loaded.load_bytes(&table.to_bytes().unwrap()).unwrap();
    let more = |table: &mut Table<Note>| {
        table.spawn_many(Key::Up, (0..3).map(|pitch| Note { pitch })).ids().collect::<Vec<_>>()
    };
    assert_eq!(more(&mut loaded), more(&mut table));
    assert!(loaded == table && !loaded.contains(ids[1]));
}

#[test]
fn the_next_patch_of_a_game_opens_old_saves_or_says_why_not() {
    mod old {
        sward::table! { pub struct Unit { pub hp: u8, pub speed: f32 } pub enum Job { Dig, Rest } }
    }
    let mut table = Table::new();
    let id = table.spawn(old::Job::Rest, old::Unit { hp: 4, speed: 1.5 });
    let save = table.to_bytes().unwrap();
    macro_rules! error_of {
        ($($declaration:tt)*) => {{
            table! { $($declaration)* }
            Table::<Unit>::new().load_bytes(&save).unwrap_err().to_string()
        }};
    }
    assert!(
        error_of!(
            struct Unit {
                hp: u8,
            }
            enum Job {
                Dig,
                Rest,
            }
        )
        .ends_with("`speed` is not a column of `Unit`")
    );
    assert!(
        error_of!(
            struct Unit {
                hp: u8,
                speed: u32,
            }
            enum Job {
                Dig,
                Rest,
            }
        )
        .ends_with("`speed` was saved as `f32` and is now `u32`")
    );
    assert!(
        error_of!(
            struct Unit {
                hp: u8,
                speed: f32,
            }
            enum Job {
                Dig,
                Nap,
            }
        )
        .ends_with("`Rest` is not a state of `Unit`")
    );
    assert!(
        Table::<Note>::new()
            .load_bytes(&save)
            .unwrap_err()
            .to_string()
            .contains("`Table<Unit>` is in the save but not in the game")
    );

    table! { struct Unit { speed: f32, mana: u16 = 50, hp: u8 } enum Job { Rest, Fight, Dig } }
    let mut patched = World::with_resources((Dice(3), Table::<Unit>::new()));
    patched.load_bytes(&save).unwrap();
    let (dice, units) = patched.into_resources();
    let id = Id::from_bits(id.to_bits()).unwrap();
    assert_eq!(
        format!("{:?} {:?} {dice:?}", units.state(id), units.get(id).unwrap()),
        "Some(Rest) Unit { speed: 1.5, mana: 50, hp: 4 } Dice(3)"
    );
}

#[test]
fn a_bad_file_is_refused_and_the_game_is_untouched() {
    let save = played(20).to_bytes().unwrap();
    let mut game = played(5);
    let mut error = |bytes: &[u8]| game.load_bytes(bytes).unwrap_err();
    assert!(
        (1..save.len()).all(|length| matches!(error(&save[..length]), SaveError::CutOff { .. }))
    );
    for index in 0..save.len() {
        let flipped = [&save[..index], &[save[index] ^ 0x10], &save[index + 1..]].concat();
        match (index, error(&flipped)) {
            (0..8, SaveError::NotASave)
            | (8..12, SaveError::Newer { .. })
            | (12..20, _)
            | (20.., SaveError::Corrupt { .. }) => {}
            (_, other) => panic!("byte {index}: {other}"),
        }
    }
    assert!(matches!(
        [error(b""), error(b"\x89PNG"), error(&[&save[..], b"x"].concat())],
        [SaveError::NotASave, SaveError::NotASave, SaveError::Corrupt { .. }]
    ));

    // Here the first resources are sound, and only the last does not fit.
    let (bugs, notes, dice, _) = played(20).into_resources();
    #[derive(Serialize, Deserialize)]
    struct Extras(u8);
    let other = World::with_resources((bugs, notes, dice, Extras(1))).to_bytes().unwrap();
    assert!(error(&other).to_string().contains("`Extras` does not have the fields"));
    assert_eq!(game, played(5));
}

#[test]
fn saving_in_the_middle_of_a_tick_is_an_error() {
    let mut bugs = played(2).into_resources().0;
    bugs.select(..).each(|_, row| row.despawn());
    assert!(bugs.to_bytes().unwrap_err().to_string().contains("wait for `step`"));
}

#[test]
fn a_failed_save_leaves_the_old_one_whole_and_the_next_removes_what_a_crash_left() {
    let folder = scratch_folder("saves");
    let path = folder.join("slot 1");
    for name in [".sward.0.tmp", ".sward.913.tmp", ".sward.7.tmp", ".sward.notes.tmp"] {
        fs::write(folder.join(name), "left by a crash, in use, or another's").unwrap();
    }
    let in_use = fs::File::open(folder.join(".sward.7.tmp")).unwrap();
    in_use.lock().unwrap();
    played(3).save(&path).unwrap();
    let old = fs::File::open(&path).unwrap();
    played(9).save(&path).unwrap();
    #[cfg(unix)]
    assert_eq!(
        old.metadata().unwrap().len(),
        played(3).to_bytes().unwrap().len() as u64,
        "it was replaced, not written over"
    );
    drop(old);
    for bad in [folder.join("absent/slot"), folder.clone()] {
        assert!(played(1).save(&bad).unwrap_err().to_string().contains(bad.to_str().unwrap()));
        assert!(matches!(new_game().load(&bad), Err(SaveError::Io { .. })));
    }
    let mut game = new_game();
    game.load(&path).unwrap();
    let mut names: Vec<_> =
        fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert!(
        game == played(9) && names == [".sward.7.tmp", ".sward.notes.tmp", "slot 1"],
        "{names:?}"
    );
}

#[test]
fn writers_in_one_folder_leave_each_others_files_alone() {
    let folder = scratch_folder("writers");
    std::thread::scope(|scope| {
        for writer in 0..4 {
            let path = folder.join(format!("slot {}", writer % 2));
            scope.spawn(move || {
                for _ in 0..25 {
                    played(writer).save(&path).unwrap();
                    new_game().load(&path).unwrap();
                }
            });
        }
    });
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 2);
}

/// A hitbox, a sprite, arrivals that stand for many, timers, tags, sleepers and a count of conversions, as version 3 has them.
fn offline() -> (Game, sward::Schema) {
    let mut game = crowded(90);
    let bugs = game.get_mut::<Field<Bug>>().unwrap();
    bugs.rules(Mood::Calm).after(0.25, Mood::Angry);
    bugs.select(..).separate(Crowding::new());
    bugs.select(..9).set_timer_rate(0.5).tag(Ailment::Stung, 90_000.0);
    bugs.select(9..12).tag(Ailment::Stung, 1.0);
    bugs.step(86_400.0);
    (game, sward::Schema::new().with_version(2).convert(Bug::health, |old: i16| old * 10))
}

/// As the others, this file is never to be written again.
#[test]
fn version_3_opens() {
    let ((original, schema), mut loaded) = (offline(), new_game());
    let save = include_bytes!("../fixtures/version-3.save");
    schema.with_version(3).load_bytes(&mut loaded, save).unwrap();
    assert_eq!(loaded, original);
    assert!(
        loaded
            .get::<Field<Bug>>()
            .unwrap()
            .entered(Mood::Calm)
            .iter()
            .any(|own| own.times > 100_000)
    );
}

type Parcels = sward::Many<std::collections::BTreeMap<[i32; 2], sward::Parcel<Bug>>>;

/// The same, for what the other lacks: heights, an origin, parcels, and a fine map with routes over it.
#[test]
fn version_3_opens_with_an_open_world() {
    let new = || {
        let bugs = new_game().into_resources().0;
        let empty = bugs.empty_parcel();
        let map = TileMap::new([1, 1], [1.0, 1.0]);
        World::with_resources((bugs, Parcels::new(move |_| empty.clone()), map, FlowField::new()))
    };
    let (mut original, mut loaded) = (new(), new());
    let (bugs, away, walls, routes) =
        original.view::<(&mut Field<Bug>, &mut Parcels, &mut TileMap, &mut FlowField)>().unwrap();
    bugs.spawn_many(Mood::Angry, (0..6).map(|x| ([x as f32, 0.0], Bug::default()))).lift_to(2.5);
    bugs.step(0.25);
    away.insert([-1, 2], bugs.take_out(..2));
    bugs.shift_origin([4096.0, -32.0]);
    let level = crate::walls::level(
        r#"<objectgroup name="walls"><object x="26" width="12" height="64"/></objectgroup>"#,
    );
    *walls = level.tile_map();
    walls.fill(level.tiles_of_layer("walls").unwrap(), Layers::ALL);
    routes.aim(walls, [60.0, 8.0]);

    loaded.load_bytes(&std::fs::read("tests/fixtures/version-3-open-world.save").unwrap()).unwrap();
    assert!(loaded == original);
}

#[test]
fn a_world_of_plain_values_works_with_any_serde_format() {
    let world = World::with_resources((Dice(1), String::from("x"), Layers::only(1)));
    let json = serde_json::to_string(&world).unwrap();
    assert_eq!(
        (json.as_str(), serde_json::from_str::<World<(Dice, String, Layers)>>(&json).unwrap()),
        (r#"[1,"x",2]"#, world)
    );
}

#[test]
fn a_value_that_would_not_read_back_is_not_saved() {
    #[derive(Serialize, Deserialize)]
    struct Forgetful {
        #[serde(skip_serializing)]
        _needed: u8,
    }
    let error =
        World::with_resources((Forgetful { _needed: 1 },)).to_bytes().unwrap_err().to_string();
    assert!(error.starts_with("cannot save `Forgetful`") && error.contains("_needed"), "{error}");
}

#[cfg(unix)]
#[test]
fn a_save_keeps_its_files_mode_and_can_have_the_longest_name() {
    use std::os::unix::fs::PermissionsExt;
    let path = scratch_folder("modes").join("s".repeat(252));
    played(3).save(&path).unwrap();
    for (mode, is_written) in [(0o600, true), (0o444, false)] {
        fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
        assert_eq!(
            played(5).save(&path).map_err(|error| error.to_string().ends_with("read-only")),
            if is_written { Ok(()) } else { Err(true) }
        );
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, mode);
    }
}

#[test]
fn negative_zero_changed_speeds_and_trailing_free_rows_survive() {
    let mut bugs = new_game().into_resources().0;
    let mut loaded = new_game().into_resources().0;
    let ids: Vec<_> = bugs
        .spawn_many(Mood::Dying, (0..100).map(|_| ([0.0, 0.0], Bug::default())))
        .ids()
        .collect();
    bugs.select(2..).despawn();
    bugs.step(0.1);
    for (lean, speed) in [(-0.3, 0.5), (-0.0, 0.0)] {
        bugs.sprite_mut(ids[0]).unwrap().lean = lean;
        bugs.sprite_mut(ids[1]).unwrap().speed = speed;
    }
    loaded.load_bytes(&bugs.to_bytes().unwrap()).unwrap();
    for field in [&mut bugs, &mut loaded] {
        assert!(
            field
                .spawn_many(Mood::Calm, [] as [(Vec2, Bug); 0])
                .outside(Bounds::default())
                .is_empty()
        );
        field.sprite_mut(ids[0]).unwrap().flash = 9;
    }
    assert_eq!(loaded.state_hash().unwrap(), bugs.state_hash().unwrap());
    loaded.step(5.0);
    loaded.sprite_mut(ids[1]).unwrap().speed = 1.0;
    assert_eq!([0.14, 0.02].map(|dt| (loaded.step(dt), loaded.contains(ids[1])).1), [true, false]);
}
