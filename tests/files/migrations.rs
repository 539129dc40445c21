//! Saves across patches of a game, in both formats.

use crate::saves;
use crate::support::dice::Dice;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::collections::BTreeMap;
use sward::{Save, Schema, World, prelude::*};

/// Saves `old` as a resource, and loads it as another type of the same key.
fn reread<Old, New>(old: Old, schema: Schema) -> Result<New, String>
where
    Old: Serialize + DeserializeOwned + 'static,
    New: Serialize + DeserializeOwned + Default + 'static,
{
    let save = Schema::new()
        .type_key::<Old>("it")
        .to_bytes(&World::with_resources((old,)))
        .map_err(|error| error.to_string())?;
    let mut world = World::with_resources((New::default(),));
    schema
        .type_key::<New>("it")
        .load_bytes(&mut world, &save)
        .map_err(|error| error.to_string())?;
    Ok(world.into_resources().0)
}

macro_rules! plain {
    ($($item:item)*) => {$(#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)] $item)*};
}

#[test]
fn fields_and_variants_go_by_name() {
    plain! {
        struct Old { gold: u32, lives: u32, class: OldClass }
        enum OldClass { #[default] Knight, Mage(u8) }
        struct New { class: Class, #[serde(default)] bonus: u8, lives: Option<u64>, #[serde(alias = "gold")] coins: u32 }
        enum Class { #[default] Thief, Mage(u8), Knight }
        struct Fewer { gold: u32, class: Class }
        struct Rounded { gold: f32, lives: u32, class: Class }
        struct Narrow { gold: u8, lives: u32, class: Class }
        struct More { gold: u32, lives: u32, class: Class, mana: u8 }
    }
    let old = || Old { gold: 900, lives: 3, class: OldClass::Mage(7) };
    assert_eq!(
        reread(old(), Schema::new()),
        Ok(New { class: Class::Mage(7), bonus: 0, lives: Some(3), coins: 900 })
    );
    assert_eq!(
        reread(old(), Schema::new().dropped("Fewer::lives")),
        Ok(Fewer { gold: 900, class: Class::Mage(7) })
    );
    for (error, cause) in [
        (
            reread::<_, Fewer>(old(), Schema::new()).unwrap_err(),
            "`Fewer::lives` is in the save but not in the game",
        ),
        (
            reread::<_, Rounded>(old(), Schema::new()).unwrap_err(),
            "in `gold`, invalid type: integer `900`, expected f32",
        ),
        (reread::<_, Narrow>(old(), Schema::new()).unwrap_err(), "in `gold`, invalid value"),
        (reread::<_, More>(old(), Schema::new()).unwrap_err(), "missing field `mana`"),
        (
            reread::<_, OldClass>(Class::Thief, Schema::new()).unwrap_err(),
            "unknown variant `Thief`",
        ),
        (
            reread::<_, Old>((1_u32, 2_u32, OldClass::Knight), Schema::new()).unwrap_err(),
            "expected struct Old",
        ),
        (reread::<_, [u8; 2]>([1_u8; 3], Schema::new()).unwrap_err(), "more items"),
    ] {
        assert!(error.contains(cause), "{cause}: {error}");
    }
}

plain! {
    pub struct Everything {
        tagged: Vec<Tagged>,
        adjacent: Vec<Adjacent>,
        untagged: Vec<Untagged>,
        #[serde(flatten)]
        inner: Inner,
        #[serde(default, skip_serializing_if = "String::is_empty")]
        note: String,
    }
    #[serde(tag = "kind")]
    enum Tagged { #[default] Bare, Full { at: Vec2, plain: Plain } }
    #[serde(tag = "t", content = "c")]
    enum Adjacent { #[default] Bare, Pair(i8, char) }
    #[serde(untagged)]
    enum Untagged { #[default] Nothing, Number(i64), Text(String), Plain { plain: Plain } }
    enum Plain { #[default] Unit, Wrap(Option<u8>), Named { x: f64 } }
    struct Inner { map: BTreeMap<String, (bool, u16)> }
}

pub fn everything() -> Everything {
    Everything {
        tagged: vec![
            Tagged::Bare,
            Tagged::Full { at: Vec2::X, plain: Plain::Wrap(None) },
            Tagged::Full { at: Vec2::Y, plain: Plain::Unit },
        ],
        adjacent: vec![Adjacent::Pair(-3, 'é'), Adjacent::Pair(3, 'x'), Adjacent::Bare],
        untagged: vec![
            Untagged::Text("t".into()),
            Untagged::Number(i64::MIN),
            Untagged::Nothing,
            Untagged::Plain { plain: Plain::Named { x: 0.1 } },
        ],
        inner: Inner { map: [("k".into(), (true, 999))].into() },
        note: String::new(),
    }
}

#[test]
fn every_part_of_serdes_model_and_its_attributes_read_back() {
    assert_eq!(reread(everything(), Schema::new()), Ok(everything()));
    let odd = (
        vec![Some(None), None, Some(Some(()))],
        u128::MAX,
        i128::MIN,
        vec![vec![1_u16; 300], vec![], vec![2, 3], vec![4, 5]],
        [(); 3],
    );
    assert_eq!(reread(odd.clone(), Schema::new()), Ok(odd));
    let hash = |note: &str| {
        World::with_resources((Everything { note: note.into(), ..everything() },))
            .state_hash()
            .unwrap()
    };
    assert!(hash("") == hash("") && hash("") != hash("a"));
}

#[test]
fn a_column_is_described_once_unless_its_values_differ_in_shape() {
    plain! { struct Health { now: u8, most: u8 } }
    table! { struct Bare {} enum A { One } }
    table! { struct Unit { speed: f32, health: Health } enum B { One } }
    table! { struct Bag { items: Vec<Option<u8>> } enum C { One } }
    let (mut bare, mut units, mut bags) = (Table::new(), Table::new(), Table::new());
    let mut dice = Dice(1);
    for _ in 0..1000 {
        bare.spawn(A::One, Bare {});
        units.spawn(B::One, Unit::default());
        bags.spawn(
            C::One,
            Bag {
                items: (0..dice.below(300)).map(|_| (dice.below(2) == 0).then_some(7)).collect(),
            },
        );
    }
    assert!(units.to_bytes().unwrap().len() < bare.to_bytes().unwrap().len() + 6000 + 100);
    let mut loaded = Table::new();
    loaded.load_bytes(&bags.to_bytes().unwrap()).unwrap();
    assert_eq!(loaded, bags);
}

pub fn sealed(format: u32, body: &[u8]) -> Vec<u8> {
    let (length, checksum) = (body.len() as u64, xxhash_rust::xxh3::xxh3_64(body));
    [&b"SWARDSAV"[..], &format.to_le_bytes(), &length.to_le_bytes(), &checksum.to_le_bytes(), body]
        .concat()
}

#[test]
fn a_value_nested_a_million_deep_is_an_error_and_one_a_hundred_deep_is_not() {
    plain! { struct Chain(Option<Box<Chain>>); }
    let save = |format, depth: usize| {
        let mut shape =
            [vec![if format == 1 { 1 } else { 12 }; depth], vec![if format == 1 { 0 } else { 11 }]]
                .concat();
        if format == 2 {
            let length = [0, 7, 14].map(|shift| {
                (shape.len() >> shift) as u8 & 0x7f | if shift < 14 { 0x80 } else { 0 }
            });
            let whole = [0, 7, 14].map(|shift| {
                ((shape.len() + 3) >> shift) as u8 & 0x7f | if shift < 14 { 0x80 } else { 0 }
            });
            shape = [&[0, 0, 1, 255][..], &whole, &length, &shape].concat();
        }
        let version = if format == 1 { &[][..] } else { &[0] };
        sealed(
            format,
            &[version, b"\x01\x05Chain", &(shape.len() as u32).to_le_bytes(), &shape].concat(),
        )
    };
    for format in [1, 2] {
        let mut world = World::with_resources((Chain(None),));
        world.load_bytes(&save(format, 100)).unwrap();
        assert_eq!(
            std::iter::successors(world.get::<Chain>(), |chain| chain.0.as_deref()).count(),
            101
        );
        let error = world.load_bytes(&save(format, 1_000_000)).unwrap_err().to_string();
        assert!(error.contains("nested too deep"), "{error}");
    }
}

mod patched {
    use super::*;

    pub type Speed = Vec2;
    table! {
        pub struct Beetle { pub health: f32, pub pal: Id<Beetle>, pub velocity: Speed }
        pub enum Temper { Fading, Awake }
    }
    plain! { pub struct Luck(pub u64); }
}

#[test]
fn every_kind_of_migration_at_once_works_on_both_formats() {
    use patched::*;
    let old = saves::played(80);
    let steps: [fn(Schema) -> Schema; 11] = [
        |schema| schema.type_was::<Beetle>("Bug"),
        |schema| schema.was(Beetle::pal, "friend"),
        |schema| schema.convert(Beetle::health, |old: i16| f32::from(old) / 2.0),
        |schema| schema.dropped("Beetle::name"),
        |schema| schema.was(Temper::Awake, "Calm"),
        |schema| schema.was(Temper::Awake, "Angry"),
        |schema| schema.key(Temper::Fading, "Dying"),
        |schema| schema.type_was::<Luck>("Dice"),
        |schema| schema.dropped("Table<Note>"),
        |schema| schema.dropped("Extras"),
        |schema| schema,
    ];
    let names = [
        "Field<Bug>",
        "friend",
        "health",
        "name",
        "Calm",
        "Angry",
        "Dying",
        "Dice",
        "Table<Note>",
        "Extras",
    ];
    for save in [old.to_bytes().unwrap(), include_bytes!("../fixtures/version-1.save").to_vec()] {
        let mut game = World::with_resources((Luck(0), Field::<Beetle>::new(16.0)));
        for left_out in 0..steps.len() {
            let schema = steps
                .iter()
                .enumerate()
                .filter(|step| step.0 != left_out)
                .fold(Schema::new(), |schema, step| step.1(schema));
            let error = schema.load_bytes(&mut game, &save).err().map(|error| error.to_string());
            assert_eq!(
                error.as_ref().map(|error| error.split('`').nth(1).unwrap()),
                names.get(left_out).copied(),
                "{error:?}"
            );
        }
        let ((luck, beetles), bugs) =
            (game.into_resources(), old.get::<Field<saves::Bug>>().unwrap());
        beetles.validate();
        assert_eq!((luck.0, beetles.len()), (old.get::<Dice>().unwrap().0, bugs.len()));
        for (id, bug) in bugs.query(..).iter() {
            let new = Id::from_bits(id.to_bits()).unwrap();
            let beetle = beetles.get(new).unwrap();
            assert_eq!(
                (*beetle.health * 2.0, beetle.pal.to_bits(), beetle.velocity),
                (f32::from(*bug.health), bug.friend.to_bits(), bug.velocity)
            );
            assert_eq!(
                beetles.state(new) == Some(Temper::Fading),
                bugs.state(id) == Some(saves::Mood::Dying)
            );
            assert_eq!(
                (beetles.position(new), beetles.age(new)),
                (bugs.position(id), bugs.age(id))
            );
        }
    }
}

#[test]
fn keys_keep_the_bytes_and_the_hash_whatever_the_code_says() {
    mod old {
        sward::table! { pub struct Unit { pub hp: u8, pub pal: sward::Id<Unit> } pub enum Job { Dig, Rest } }
    }
    table! { struct Dwarf { health: u8, pal: Id<Dwarf> } enum Task { Mine, Rest } }
    let (mut units, mut dwarves) = (Table::new(), Table::new());
    units.spawn(old::Job::Dig, old::Unit { hp: 4, pal: Id::default() });
    dwarves.spawn(Task::Mine, Dwarf { health: 4, pal: Id::default() });
    let (old, new) =
        (World::with_resources((units, Dice(3))), World::with_resources((dwarves, 3_u64)));
    let schema = || {
        Schema::new()
            .type_key::<Dwarf>("Unit")
            .type_key::<u64>("Dice")
            .key(Dwarf::health, "hp")
            .key(Task::Mine, "Dig")
    };
    assert_eq!(schema().to_bytes(&new).unwrap(), old.to_bytes().unwrap());
    assert_eq!(schema().with_version(9).state_hash(&new).unwrap(), old.state_hash().unwrap());
    assert!(
        schema()
            .key(Task::Rest, "Dig")
            .to_bytes(&new)
            .unwrap_err()
            .to_string()
            .contains("two states have this name")
    );

    let saves = [
        schema().with_version(900).to_bytes(&new).unwrap(),
        include_bytes!("../fixtures/version-1.save").to_vec(),
    ];
    assert_eq!(saves.map(|save| Schema::version_of(&save).unwrap()), [900, 0]);
}

#[test]
fn a_struct_of_fields_keeps_their_rules_and_loads_whole_or_not_at_all() {
    struct Stage {
        bugs: Field<saves::Bug>,
        inner: Inner,
        unsaved: u8,
    }
    struct Inner {
        notes: Table<saves::Note>,
        score: u32,
    }
    struct Patched {
        points: u32,
    }
    sward::save_members!(Stage { bugs, inner });
    sward::save_members!(Inner { notes, score });
    sward::save_members!(Patched { points });
    let stage = |ticks, unsaved| {
        let (bugs, notes, ..) = saves::played(ticks).into_resources();
        Stage { bugs, inner: Inner { notes, score: ticks as u32 }, unsaved }
    };
    let (mut saved, mut world) = (stage(40, 1), World::with_resources((stage(3, 2),)));
    world.load_bytes(&saved.to_bytes().unwrap()).unwrap();
    let (mut loaded,) = world.into_resources();
    [&mut saved, &mut loaded].into_iter().for_each(|stage| stage.bugs.step(0.6));
    assert!(
        loaded.bugs == saved.bugs
            && loaded.inner.notes == saved.inner.notes
            && (loaded.inner.score, loaded.unsaved) == (40, 2)
    );

    let (save, mut patched) = (saved.inner.to_bytes().unwrap(), Patched { points: 0 });
    let schema = || Schema::new().type_was::<Patched>("Inner").was("Patched::points", "score");
    let error = schema().load_bytes(&mut patched, &save).unwrap_err().to_string();
    assert!(error.contains("`Patched::notes` is in the save") && patched.points == 0, "{error}");
    schema().dropped("Patched::notes").load_bytes(&mut patched, &save).unwrap();
    assert_eq!(patched.points, 40);
}
