//! A load drops no value in silence and carries no play over, and whatever is written opens.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::collections::HashMap;
use sward::{Save, Schedule, Schema, World, prelude::*};

macro_rules! plain {
    ($($item:item)*) => {$(#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)] $item)*};
}

trait Value: Serialize + DeserializeOwned + Default + 'static {}
impl<T: Serialize + DeserializeOwned + Default + 'static> Value for T {}

fn reread<Old: Value, New: Value>(old: Old, schema: Schema) -> Result<New, String> {
    let save = Schema::new().type_key::<Old>("it").to_bytes(&World::with_resources((old,)));
    let mut world = World::with_resources((New::default(),));
    let loaded = save.and_then(|save| schema.type_key::<New>("it").load_bytes(&mut world, &save));
    loaded.map(|()| world.into_resources().0).map_err(|error| error.to_string())
}

fn is_zero(value: &u16) -> bool {
    *value == 0
}

#[test]
fn a_column_of_tuple_structs_can_skip_and_gain_members() {
    plain! { struct Slot(u16, #[serde(default, skip_serializing_if = "is_zero")] u16); }
    table! { struct Chest { slot: Slot } enum Lid { Shut } }
    for counts in [[0, 0, 0], [0, 3, 0], [1, 2, 3]] {
        let (mut chests, mut loaded) = (Table::new(), Table::new());
        chests.spawn_many(Lid::Shut, counts.map(|count| Chest { slot: Slot(7, count) }));
        let save = chests.to_bytes().unwrap();
        loaded.load_bytes(&save).unwrap();
        assert!(loaded == chests);

        mod next {
            use super::*;
            plain! { pub struct Slot(pub u16, #[serde(default)] pub u16, #[serde(default)] pub u8); }
            table! { pub struct Chest { pub slot: Slot } pub enum Lid { Shut } }
        }
        let mut next = Table::<next::Chest>::new();
        next.load_bytes(&save).unwrap();
        assert!(
            next.query(..)
                .iter()
                .map(|(_, own)| own.slot.clone())
                .eq(counts.map(|count| next::Slot(7, count, 0)))
        );
    }
}

/// For each way of having serde buffer a value: the member `gold` is removed, renamed, renamed with an alias, and dropped.
macro_rules! buffered {
    ($($test:ident: $declare:ident;)*) => {$(
        #[test]
        fn $test() {
            $declare!(old { gold: u32, });
            $declare!(removed {});
            $declare!(renamed { #[serde(default)] coins: u32, });
            $declare!(aliased { #[serde(alias = "gold")] coins: u32, });
            $declare!(quiet { #[serde(default, skip_serializing)] gold: u32, });
            let old = || -> Vec<old::Outer> { serde_json::from_str(old::JSON).unwrap() };
            let errors = [
                reread::<_, Vec<removed::Outer>>(old(), Schema::new()).unwrap_err(),
                reread::<_, Vec<renamed::Outer>>(old(), Schema::new()).unwrap_err(),
            ];
            assert!(errors.iter().all(|error| error.ends_with("gold` is in the save but not in the game")), "{errors:?}");
            assert_eq!(reread(old(), Schema::new()), Ok(old()));
            assert!(format!("{:?}", reread::<_, Vec<aliased::Outer>>(old(), Schema::new())).contains("coins: 900"));
            assert!(format!("{:?}", reread::<_, Vec<quiet::Outer>>(old(), Schema::new())).contains("gold: 900"));
            assert!(reread::<_, Vec<removed::Outer>>(old(), Schema::new().dropped("Chest::gold")).is_ok());
        }
    )*};
}

macro_rules! under {
    ($name:ident $json:literal $($item:item)*) => {
        mod $name {
            use super::*;
            #[allow(dead_code)]
            pub const JSON: &str = $json;
            plain! { $($item)* }
        }
    };
}

/// Another variant has gold too, and keeps it.
macro_rules! tagged {
    ($name:ident { $($gold:tt)* }) => {
        under!($name r#"[{"is":"Purse","gold":1,"keys":1},{"is":"Chest","gold":900,"keys":2}]"#
            #[serde(tag = "is")]
            pub enum Outer { #[default] Nothing, Purse { gold: u32, keys: u8 }, Chest { $($gold)* keys: u8 } });
    };
}

macro_rules! adjacent {
    ($name:ident { $($gold:tt)* }) => {
        under!($name r#"[{"is":"Chest","has":{"gold":900,"keys":2}}]"#
            #[serde(tag = "is", content = "has")]
            pub enum Outer { #[default] Nothing, Chest { $($gold)* keys: u8 } });
    };
}

macro_rules! untagged {
    ($name:ident { $($gold:tt)* }) => {
        under!($name r#"[{"gold":1,"owner":"x"},{"gold":900,"keys":2},null]"#
            #[serde(untagged)]
            pub enum Outer { #[default] Nothing, Purse { gold: u32, owner: String }, Chest { $($gold)* keys: u8 } });
    };
}

macro_rules! flattened {
    ($name:ident { $($gold:tt)* }) => {
        under!($name r#"[{"level":3,"gold":900,"keys":2}]"#
            pub struct Outer { level: u8, #[serde(flatten)] chest: Chest }
            pub struct Chest { $($gold)* keys: u8 });
    };
}

macro_rules! deep_inside {
    ($name:ident { $($gold:tt)* }) => {
        under!($name r#"[{"is":"Room","chests":[{"gold":900,"keys":2}]}]"#
            #[serde(tag = "is")]
            pub enum Outer { #[default] Nothing, Room { chests: Vec<Option<Chest>> } }
            pub struct Chest { $($gold)* keys: u8 });
    };
}

buffered! {
    nothing_is_lost_under_tag: tagged;
    nothing_is_lost_under_tag_and_content: adjacent;
    nothing_is_lost_under_untagged: untagged;
    nothing_is_lost_under_flatten: flattened;
    nothing_is_lost_deep_inside_a_buffered_value: deep_inside;
}

#[test]
fn members_that_are_written_but_never_read_are_no_loss() {
    plain! {
        #[serde(tag = "type")]
        struct Tagged { gold: u32, #[serde(skip_deserializing)] cache: Vec<Spot> }
        struct Spot { x: u8 }
        struct Flat { #[serde(flatten)] tagged: Tagged, #[serde(flatten)] rest: Spot }
        struct Open { #[serde(flatten)] rest: HashMap<String, serde_json::Value> }
    }
    let [full, bare] = [vec![Spot { x: 1 }], vec![]].map(|cache| Tagged { gold: 9, cache });
    assert_eq!(reread(full.clone(), Schema::new()), Ok(bare.clone()));
    let flat = |tagged| Flat { tagged, rest: Spot { x: 4 } };
    assert_eq!(reread(flat(full), Schema::new()), Ok(flat(bare)));
    let open = Open {
        rest: (0..5000).map(|key| (key.to_string(), serde_json::json!({ "a": [key] }))).collect(),
    };
    assert_eq!(reread(open.clone(), Schema::new()), Ok(open));
}

#[test]
fn what_serde_would_read_back_wrong_is_not_written() {
    plain! {
        #[serde(untagged)]
        enum Size { #[default] None, Small { a: u8 }, Big { a: u8, b: u8 } }
        #[serde(try_from = "u8")]
        struct Even(u8);
    }
    impl TryFrom<u8> for Even {
        type Error = &'static str;

        fn try_from(value: u8) -> Result<Self, Self::Error> {
            if value.is_multiple_of(2) { Ok(Self(value)) } else { Err("it is odd") }
        }
    }
    let error = reread::<_, Size>(Size::Big { a: 1, b: 2 }, Schema::new()).unwrap_err();
    assert!(
        error.starts_with("cannot save `Size`: serde cannot read it back") && error.contains("`b`"),
        "{error}"
    );

    table! { struct Pair { even: Even } enum Use { Held } }
    let mut pairs = Table::new();
    pairs.spawn_many(Use::Held, [2, 4, 5].map(|value| Pair { even: Even(value) }));
    let error = pairs.to_bytes().unwrap_err().to_string();
    assert!(error.starts_with("cannot save `even`") && error.ends_with("it is odd"), "{error}");
}

#[test]
fn a_conversion_within_one_type_is_applied_once_to_each_older_save() {
    mod first {
        sward::table! { pub struct Bug { pub health: u8 } pub enum Mood { Calm } }
    }
    table! { struct Bug { health: u32 } enum Mood { Calm } }
    let schema = |version: u32| {
        let mut schema =
            Schema::new().with_version(version).convert(Bug::health, |old: u8| u32::from(old) + 1);
        for factor in [10, 3].into_iter().take(version as usize - 2) {
            schema = schema.convert(Bug::health, move |old: u32| old * factor);
        }
        schema
    };
    let mut oldest = Table::new();
    oldest.spawn(first::Mood::Calm, first::Bug { health: 4 });
    let mut saves = vec![oldest.to_bytes().unwrap()];
    for (version, expected) in [(2, 5), (3, 50), (4, 150), (5, 150)] {
        let mut bugs = Table::<Bug>::new();
        for save in saves.clone() {
            schema(version).load_bytes(&mut bugs, &save).unwrap();
            assert_eq!(bugs.query(..).column(Bug::health).sum(), expected, "version {version}");
        }
        saves.push(schema(version).to_bytes(&bugs).unwrap());
        schema(version).load_bytes(&mut bugs, saves.last().unwrap()).unwrap();
        assert_eq!(bugs.query(..).column(Bug::health).sum(), expected, "its own save");
    }
}

table! { struct Tuft {} enum Grass { Idle, Cut } }
table! { struct Bee {} enum Flight { Flying } }

plain! { struct Score(u32); }

#[test]
fn a_resource_that_a_save_lacks_carries_no_play_over() {
    let mut tufts = Field::new(16.0);
    tufts.spawn(Grass::Idle, [0.0, 0.0], Tuft {});
    let save = tufts.to_bytes().unwrap();
    let new_game = || {
        let mut bees = Field::new(16.0);
        bees.rules(Flight::Flying).after(1.0, Despawn);
        World::with_resources((Field::<Tuft>::new(16.0), bees, Table::<Bee>::new(), Score(3)))
    };
    let play = |bees: &mut Field<Bee>, hive: &mut Table<Bee>, _: &Score| {
        bees.spawn(Flight::Flying, [0.0, 0.0], Bee {});
        hive.spawn(Flight::Flying, Bee {});
        bees.step(0.1);
    };
    let [mut fresh, mut played] = [new_game(), new_game()];
    Schedule::new().with(play).run(&mut played).unwrap();
    [&mut fresh, &mut played].into_iter().for_each(|game| game.load_bytes(&save).unwrap());
    assert!(
        played == fresh
            && played.get::<Field<Bee>>().unwrap().is_empty()
            && played.get() == Some(&Score(3))
    );
    let bees = played.get_mut::<Field<Bee>>().unwrap();
    bees.spawn(Flight::Flying, [0.0, 0.0], Bee {});
    bees.step(1.0);
    assert!(bees.is_empty(), "it has kept its rules");

    type Game = World<(Field<Tuft>, Field<Bee>, Table<Bee>, Score)>;
    let ways_to_score: [fn(&mut Game); 4] = [
        |game| game.get_mut::<Score>().unwrap().0 = 50,
        |game| game.view::<(&mut Score,)>().unwrap().0.0 = 50,
        |game| Schedule::new().with(|score: &mut Score| score.0 = 50).run(game).unwrap(),
        |game| game.load_bytes(&World::with_resources((Score(50),)).to_bytes().unwrap()).unwrap(),
    ];
    for score in ways_to_score {
        let (mut game, mut copy) = (new_game(), new_game());
        score(&mut game);
        copy.clone_from(&game);
        let error = copy.load_bytes(&save).unwrap_err().to_string();
        assert!(error.contains("`Score` is not in the save") && copy == game, "{error}");
        Schema::new().added(|| Score(3)).load_bytes(&mut game, &save).unwrap();
        assert!(game == fresh);
    }
}

#[test]
fn a_resource_that_was_never_written_can_be_missing_from_one_save_after_another() {
    let (save, mut game) = (World::new().to_bytes().unwrap(), World::with_resources((Score(3),)));
    (0..2).for_each(|_| game.load_bytes(&save).unwrap());
    assert_eq!(game.get(), Some(&Score(3)));
}

#[test]
fn a_member_that_a_save_lacks_starts_afresh() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Luck(u8);
    struct Old {
        score: u32,
    }
    struct Stage {
        score: u32,
        bees: Field<Bee>,
        kills: u32,
        lives: u8,
        inner: Inner,
    }
    struct Inner {
        luck: Luck,
    }
    struct Unlucky {
        score: u32,
        luck: Luck,
    }
    sward::save_members!(Old { score });
    sward::save_members!(Stage { score, bees, kills, lives = 3, inner });
    sward::save_members!(Inner { luck = Luck(7) });
    sward::save_members!(Unlucky { score, luck });
    let save = Old { score: 1 }.to_bytes().unwrap();
    let mut stage = Stage {
        score: 9,
        bees: Field::new(16.0),
        kills: 9,
        lives: 9,
        inner: Inner { luck: Luck(9) },
    };
    stage.bees.spawn(Flight::Flying, [0.0, 0.0], Bee {});
    Schema::new().type_was::<Stage>("Old").load_bytes(&mut stage, &save).unwrap();
    assert_eq!(
        (stage.score, stage.bees.len(), stage.kills, stage.lives, stage.inner.luck),
        (1, 0, 0, 3, Luck(7))
    );

    let mut unlucky = Unlucky { score: 9, luck: Luck(9) };
    let error =
        Schema::new().type_was::<Unlucky>("Old").load_bytes(&mut unlucky, &save).unwrap_err();
    assert!(
        error.to_string().contains("`Unlucky::luck` is not in the save") && unlucky.score == 9,
        "{error}"
    );
}
