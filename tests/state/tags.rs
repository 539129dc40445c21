//! Timers, pauses and tags through the patches of a game.

use sward::{Save, Schema, prelude::*};

mod old {
    sward::table! { pub struct Crop {} pub enum Growth { Seed, Sprout, Ripe } pub tags Care { Wet, Damp, Cursed, Unused } }
}

fn old_save() -> (Vec<u8>, [u64; 2]) {
    use old::{Care, Crop, Growth};
    let mut crops = Field::new(16.0);
    crops.rules(Growth::Seed).after(100.0, Growth::Ripe);
    crops.rules(Growth::Sprout).after(100.0, Growth::Ripe);
    let ids = [Growth::Seed, Growth::Sprout].map(|state| crops.spawn(state, [0.0, 0.0], Crop {}));
    crops.select(..).tag(Care::Wet, 50.0).tag(Care::Cursed, f32::INFINITY);
    crops.tag(ids[1], Care::Damp, 90.0);
    crops.step(10.0);
    crops.set_paused(Growth::Sprout, true);
    crops.step(30.0);
    (crops.to_bytes().unwrap(), ids.map(Id::to_bits))
}

#[test]
fn tags_are_renamed_folded_or_dropped_and_never_lost_in_silence() {
    table! { struct Crop {} enum Growth { Ripe, Seed } tags Care { Blessed, Watered } }
    let ((save, ids), mut crops) = (old_save(), Field::<Crop>::new(16.0));
    crops.rules(Growth::Seed).after(100.0, Growth::Ripe);
    let schema = || {
        Schema::new()
            .was(Growth::Seed, "Sprout")
            .was(Care::Watered, "Wet")
            .was(Care::Watered, "Damp")
    };
    let error = schema().load_bytes(&mut crops, &save).unwrap_err().to_string();
    assert!(
        error.contains("Cursed") && error.contains("is not a tag of `Crop`") && crops.is_empty(),
        "{error}"
    );

    schema().dropped("Care::Cursed").load_bytes(&mut crops, &save).unwrap();
    let ids = ids.map(|bits| Id::from_bits(bits).unwrap());
    assert_eq!(ids.map(|id| crops.tag_time_left(id, Care::Watered)), [Some(10.0), Some(50.0)]);
    // The paused state has been folded into one that runs, and its row keeps the time that it had run.
    assert!(!crops.is_paused(Growth::Seed) && crops.count(Care::Blessed) == 0);
    assert_eq!(ids.map(|id| crops.time_left(id)), [Some(60.0), Some(90.0)]);
    crops.validate();
}

#[test]
fn a_game_can_give_up_its_tags_and_take_to_waits_by_row() {
    table! { struct Crop { seconds: f32 = 45.0 } enum Growth { Seed, Shoot, Ripe } }
    let ((save, ids), mut crops) = (old_save(), Field::<Crop>::new(16.0));
    crops.rules(Growth::Seed).after(Crop::seconds, Growth::Ripe);
    crops.rules(Growth::Shoot).after(20.0..21.0, Growth::Ripe);
    let schema = ["Care::Wet", "Care::Damp", "Care::Cursed"]
        .into_iter()
        .fold(Schema::new(), Schema::dropped);
    schema.was(Growth::Shoot, "Sprout").load_bytes(&mut crops, &save).unwrap();
    let [seed, shoot] = ids.map(|bits| crops.time_left(Id::from_bits(bits).unwrap()).unwrap());
    assert!(seed == 5.0 && (10.0..11.0).contains(&shoot) && crops.is_paused(Growth::Shoot));
    crops.validate();
}

#[test]
fn rules_can_be_set_after_a_load() {
    table! { struct Crop { seconds: f32 = 45.0 } enum Growth { Seed, Sprout } }
    let set_rules = |crops: &mut Field<Crop>| {
        crops.rules(Growth::Seed).after(sward::Random(9).between(60.0..90.0), Growth::Sprout);
        crops.rules(Growth::Sprout).after(Crop::seconds, Despawn);
    };
    let [mut crops, mut loaded] = [(); 2].map(|()| Field::new(16.0));
    set_rules(&mut crops);
    let ids =
        [Growth::Seed, Growth::Sprout].map(|state| crops.spawn(state, [0.0, 0.0], Crop::default()));
    crops.select(..).column(Crop::seconds).set(999.0);
    loaded.load_bytes(&crops.to_bytes().unwrap()).unwrap();
    set_rules(&mut loaded);
    assert!(
        loaded == crops && ids.map(|id| loaded.time_left(id)) == ids.map(|id| crops.time_left(id))
    );
}

#[test]
fn every_timer_and_tag_reaches_equality_the_hash_and_the_save() {
    use old::{Care, Crop, Growth};
    let changes: [fn(&mut Field<Crop>); 10] = [
        |_| {},
        |crops| _ = crops.select(..).set_timer_rate(2.0),
        |crops| _ = crops.select(..).set_time_left(4.0),
        |crops| _ = crops.select(..).set_time_left(5.0),
        |crops| crops.set_paused(Growth::Seed, true),
        |crops| crops.set_paused(Growth::Ripe, true),
        |crops| _ = crops.select(..).tag(Care::Wet, 1.0),
        |crops| _ = crops.select(..).tag(Care::Wet, 2.0),
        |crops| _ = crops.select(..).tag(Care::Damp, 1.0),
        |crops| _ = crops.select(..).tag(Care::Damp, 1.0).untag(Care::Damp),
    ];
    let games = changes.map(|change| {
        let mut crops = Field::new(16.0);
        crops.rules(Growth::Seed).after(9.0, Growth::Ripe);
        crops.spawn(Growth::Seed, [0.0, 0.0], Crop {});
        change(&mut crops);
        crops
    });
    for (index, game) in games.iter().enumerate() {
        let mut loaded = Field::<Crop>::new(16.0);
        loaded.load_bytes(&game.to_bytes().unwrap()).unwrap();
        for (place, other) in games.iter().enumerate() {
            let same_hash = loaded.state_hash().unwrap() == other.state_hash().unwrap();
            assert_eq!([loaded == *other, same_hash], [index == place; 2], "{index}, {place}");
        }
    }
}
