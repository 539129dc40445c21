//! A changing set of maps in a save.

use std::collections::HashMap;
use sward::{Checksum, Many, Save, Schema, World, prelude::*};

table! { struct Crop { water: u8 } enum Growth { Seed, Ripe } }
table! { struct Order { price: u32 } enum Status { Open } }

fn new_map() -> Field<Crop> {
    let mut crops = Field::new(16.0);
    crops.rules(Growth::Seed).after(60.0, Growth::Ripe);
    crops
}

type Maps = Many<HashMap<String, Field<Crop>>>;
type Books = Many<Vec<Table<Order>>>;

fn new_game() -> World<(Maps, Books)> {
    World::with_resources((Many::new(|_| new_map()), Many::new(|_| Table::new())))
}

fn with_maps(names: &[&str]) -> World<(Maps, Books)> {
    let mut game = new_game();
    let (maps, books) = game.view::<(&mut Maps, &mut Books)>().unwrap();
    for name in names {
        let crops = maps.entry((*name).into()).or_insert_with(new_map);
        crops.spawn(Growth::Seed, [0.0, 0.0], Crop { water: name.len() as u8 });
        books.push(Table::new());
    }
    books
        .iter_mut()
        .zip(0..)
        .for_each(|(book, price)| _ = book.spawn(Status::Open, Order { price }));
    game
}

#[test]
fn a_load_gives_the_maps_of_the_save_with_their_rules() {
    let (saved, mut loaded) = (with_maps(&["farm", "orchard", "shed"]), with_maps(&["cave"]));
    loaded.load_bytes(&saved.to_bytes().unwrap()).unwrap();
    assert!(loaded == saved);
    let orchard = loaded.get_mut::<Maps>().unwrap().get_mut("orchard").unwrap();
    orchard.step(61.0);
    assert_eq!(orchard.count(Growth::Ripe), 1);

    // A save from before there were any.
    let mut newer = World::with_resources((1_u8, saved.get::<Maps>().unwrap().clone()));
    newer.load_bytes(&World::with_resources((2_u8,)).to_bytes().unwrap()).unwrap();
    assert!(newer.get::<Maps>().unwrap().is_empty());
}

#[test]
fn the_hash_goes_by_keys_and_contents_and_not_by_order() {
    let (mut game, mut checksum) = (with_maps(&["a", "b", "cc"]), Checksum::new());
    let mut hashes = vec![checksum.of(&game).unwrap()];
    assert_eq!(hashes[0], with_maps(&["cc", "b", "a"]).state_hash().unwrap());
    let mut snapshot = game.clone();
    for edit in 0..4 {
        let (maps, books) = game.view::<(&mut Maps, &mut Books)>().unwrap();
        match edit {
            0 => {
                let [a, cc] = maps.get_disjoint_mut(["a", "cc"]).map(Option::unwrap);
                std::mem::swap(a, cc);
            }
            1 => _ = maps.remove("b"),
            2 => _ = maps.insert("d".into(), new_map()),
            _ => books.swap(0, 1),
        }
        snapshot.clone_from(&game);
        let hash = checksum.of(&game).unwrap();
        assert!(snapshot == game && hash == game.state_hash().unwrap() && !hashes.contains(&hash));
        hashes.push(hash);
    }
}

#[test]
fn every_map_is_migrated_and_one_that_does_not_fit_changes_nothing() {
    table! { struct Plant { moisture: u8 } enum Phase { Seed, Ripe } }
    let save = with_maps(&["farm", "shed"]).get::<Maps>().unwrap().to_bytes().unwrap();
    let mut maps = Many::<HashMap<String, Field<Plant>>>::new(|_| Field::new(16.0));
    maps.insert("cave".into(), Field::new(16.0));
    let schema = || Schema::new().type_was::<Plant>("Crop");
    let error = schema().load_bytes(&mut maps, &save).unwrap_err().to_string();
    assert!(error.contains("water") && maps.keys().eq(["cave"]), "{error}");
    schema().was(Plant::moisture, "water").load_bytes(&mut maps, &save).unwrap();
    assert!(
        maps.len() == 2
            && maps.values().all(|map| map.query(..).column(Plant::moisture).sum() == 4)
    );
}
