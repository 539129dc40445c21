//! `==`, the save, `state_hash` and `Checksum` all see the same state.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::sync::Mutex;
use sward::{Checksum, Command, Save, Schema, World, prelude::*};

table! {
    struct Moth { weight: f32, velocity: Vec2 }
    enum Life { Flying, Fading }
}

fn moths() -> (Field<Moth>, Id<Moth>) {
    let mut field = Field::new(16.0);
    field.rules(Life::Flying).clip(Clip::strip(&Texture::external(1, 1).unwrap(), 1, 1.0).unwrap());
    field.rules(Life::Fading).after(0.5, Despawn);
    let body = |x| (Body::at([x as f32, 0.0]).with_hitbox(Hitbox::circle(2.0)), Moth::default());
    let id = field.spawn_many(Life::Flying, (1..400).map(body)).ids().next().unwrap();
    (field, id)
}

fn hash_of<T: Serialize + DeserializeOwned + 'static>(value: T) -> u64 {
    Schema::new().type_key::<T>("it").state_hash(&World::with_resources((value,))).unwrap()
}

#[test]
fn every_difference_shows_in_all_four_and_survives_a_save() {
    fn sprite(field: &mut Field<Moth>, id: Id<Moth>, change: fn(Sprite) -> Sprite) {
        let mut sprite = field.sprite_mut(id).unwrap();
        *sprite = change(*sprite);
    }
    fn expire_at(field: &mut Field<Moth>, x: f32) {
        field.spawn(Life::Fading, [x, 0.0], Moth::default());
        field.step(1.0);
    }
    type Change = fn(&mut Field<Moth>, Id<Moth>);
    let changes: &[Change] = &[
        |_, _| {},
        |field, id| _ = field.teleport(id, [5.0, 5.0]),
        |field, id| _ = field.move_to(id, [5.0, 5.0]),
        |field, id| _ = field.teleport(id, [4.0, 4.0]) && field.move_to(id, [5.0, 5.0]),
        |field, id| _ = field.teleport(id, [1.0, -0.0]),
        |field, id| _ = field.teleport(id, Vec2::NAN),
        |field, _| expire_at(field, 1.0),
        |field, _| expire_at(field, 2.0),
        |field, _| field.step(1.0),
        |field, id| _ = field.switch(id, Life::Flying),
        |field, id| _ = field.switch(id, Life::Fading),
        |field, id| _ = field.despawn(id),
        |field, id| _ = field.set_age(id, 1.0),
        |field, id| _ = field.set_hitbox(id, Hitbox::circle(3.0)),
        |field, id| _ = field.set_hitbox(id, Hitbox::circle(2.0).with_offset([1.0, 0.0])),
        |field, id| _ = field.set_footprint(id, Hitbox::POINT),
        |field, id| _ = field.set_layers(id, Layers::NONE),
        |field, id| _ = field.select(id).flash(1.0),
        |field, id| _ = field.select(id).flash(2.0),
        |field, id| *field.get_mut(id).unwrap().weight = -0.0,
        |field, id| *field.get_mut(id).unwrap().weight = f32::NAN,
        |field, id| *field.get_mut(id).unwrap().velocity = Vec2::new(1.0, f32::NAN),
        |field, id| *field.get_mut(id).unwrap().velocity = Vec2::new(f32::NAN, 1.0),
        |field, id| sprite(field, id, |own| own.with_tint([1, 255, 255, 255])),
        |field, id| sprite(field, id, |own| own.with_flash(1)),
        |field, id| sprite(field, id, |own| own.with_scale([1.0, 2.0])),
        |field, id| sprite(field, id, |own| own.with_rotation(2.0)),
        |field, id| sprite(field, id, |own| own.with_lean(2.0)),
        |field, id| sprite(field, id, |own| own.with_speed(f32::NAN)),
        |field, id| sprite(field, id, |own| own.with_phase(2.0)),
        |field, id| sprite(field, id, |own| own.with_depth(0.0)),
        |field, id| sprite(field, id, |own| own.with_variant(1)),
        |field, id| sprite(field, id, |own| own.with_data([0, 0, 1])),
    ];
    let ((mut start, id), mut checksum) = (moths(), Checksum::new());
    start.track_changes();
    let games = changes.iter().map(|change| {
        let (mut field, mut loaded) = (start.clone(), moths().0);
        change(&mut field, id);
        let (save, hash) = (field.to_bytes().unwrap(), checksum.of(&field).unwrap());
        loaded.load_bytes(&save).unwrap();
        assert!(loaded == field && loaded.state_hash().unwrap() == hash);
        (field, save, hash)
    });
    let games: Vec<_> = games.collect();
    for (first, a) in games.iter().enumerate() {
        for (second, b) in games[..first].iter().enumerate() {
            assert!(a.0 != b.0 && a.1 != b.1 && a.2 != b.2, "changes {first} and {second}");
        }
    }
}

#[test]
fn a_flash_or_a_move_that_is_over_leaves_no_trace_until_time_is_turned_back() {
    let [(mut plain, id), (mut field, _)] = [moths(), moths()];
    let mut checksum = Checksum::new();
    field.select(id).flash(0.5).move_by([0.0, 0.0]);
    field.track_changes();
    let (snapshot, before) = (field.clone(), checksum.of(&field).unwrap());
    [&mut plain, &mut field].into_iter().for_each(|field| field.step(1.0));
    assert!(field == plain && checksum.of(&field).unwrap() == plain.state_hash().unwrap());
    field.clone_from(&snapshot);
    field.validate();
    assert_eq!(checksum.of(&field).unwrap(), before);
}

#[test]
fn compacting_keeps_the_moves_that_walls_have_yet_to_sweep() {
    let mut walls = TileMap::new([9, 9], [16.0, 16.0]);
    walls.fill((0..9).map(|y| [4, y]), Layers::ALL);
    let (mut field, _) = moths();
    let mut id = field.spawn(Life::Flying, [8.0, 8.0], Moth::default());
    field.select(1..399).despawn();
    field.move_to(id, [120.0, 8.0]);
    field.compact(|_, new| id = new);
    field.select(id).slide(&walls);
    assert!(id.row() == 1 && field.position(id).unwrap().x <= 64.0);
}

#[test]
fn members_count_by_name_and_in_any_order() {
    #[derive(Serialize, Deserialize)]
    struct Hands {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        left: Option<u8>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        right: Option<u8>,
    }
    #[derive(Serialize, Deserialize)]
    struct Reordered {
        right: Option<u8>,
        left: Option<u8>,
    }
    let hands = |left, right| hash_of(Hands { left, right });
    assert_ne!(hands(Some(5), None), hands(None, Some(5)));
    assert_ne!(hands(Some(5), Some(6)), hands(Some(6), Some(5)));
    assert_eq!(hands(Some(5), Some(6)), hash_of(Reordered { right: Some(6), left: Some(5) }));

    macro_rules! game {
        ($($declaration:tt)*) => {{
            table! { $($declaration)* }
            let mut table = Table::new();
            table.spawn(Job::Dig, Unit { a: 1, b: 2 });
            table
        }};
    }
    let first = World::with_resources((
        game!(
            struct Unit {
                a: u8,
                b: u8,
            }
            enum Job {
                Dig,
                Nap,
            }
        ),
        7_u8,
    ));
    let second = World::with_resources((
        7_u8,
        game!(
            struct Unit {
                b: u8,
                a: u8,
            }
            enum Job {
                Nap,
                Dig,
            }
        ),
    ));
    assert_eq!(first.state_hash().unwrap(), second.state_hash().unwrap());
}

#[test]
fn the_order_of_a_hash_map_or_a_hash_set_does_not_count_and_that_of_a_list_does() {
    type Bags = (HashMap<u32, HashSet<String>>, Vec<u8>);
    let bags = |list: &[u8]| -> Bags {
        let words = |count| (0..count).map(|word: u32| word.to_string()).collect();
        ((0..40).map(|key| (key, words(key))).collect(), list.to_vec())
    };
    let (world, mut loaded) =
        (World::with_resources((bags(&[1, 2]),)), World::with_resources((Bags::default(),)));
    loaded.load_bytes(&world.to_bytes().unwrap()).unwrap();
    assert_eq!(Checksum::new().of(&loaded).unwrap(), world.state_hash().unwrap());
    assert_ne!(hash_of(bags(&[1, 2])), hash_of(bags(&[2, 1])));
    assert_ne!(hash_of(HashMap::from([(1, 2), (3, 4)])), hash_of(HashMap::from([(1, 4), (3, 2)])));
    assert_eq!(hash_of([f32::NAN, 1.0]), hash_of([-f32::NAN, 1.0]));
}

#[test]
fn values_that_differ_a_little_never_share_a_hash() {
    let mut hashes = HashSet::new();
    for code in 0..4096_u32 {
        let [a, b, c, d] = [0, 3, 6, 9].map(|shift| code >> shift & 7);
        assert!(hashes.insert(hash_of((a, vec![b], Some((c, vec![vec![d]]))))), "{code}");
        let mut table = Table::new();
        table.spawn_many(
            Life::Flying,
            [[a, b], [c, d]].map(|[x, y]| Moth { weight: x as f32, velocity: Vec2::X * y as f32 }),
        );
        assert!(hashes.insert(table.state_hash().unwrap()), "{code}");
    }
}

#[test]
fn a_map_has_one_hash_however_it_was_built() {
    let mut dice = crate::Dice(4);
    let (mut map, mut by_bytes) = (TileMap::new([11, 3], [1.0, 1.0]), HashMap::new());
    for _ in 0..3000 {
        let tile = [dice.below(3) as i32 * 5, 2];
        match dice.below(3) {
            0 => map.set_cost(tile, dice.below(3) as u8),
            _ => map
                .set_solid(tile, Layers::from_bits([0, 1, 2, 3, u32::MAX][dice.below(5) as usize])),
        }
        let (save, mut loaded) = (
            World::with_resources((map.clone(),)).to_bytes().unwrap(),
            World::with_resources((TileMap::new([1, 1], [1.0, 1.0]),)),
        );
        loaded.load_bytes(&save).unwrap();
        let hash = hash_of(map.clone());
        assert_eq!(hash_of(loaded.into_resources().0), hash);
        assert_eq!(*by_bytes.entry(save).or_insert(hash), hash);
    }
    assert!(
        by_bytes.len() > 300 && by_bytes.values().collect::<HashSet<_>>().len() == by_bytes.len()
    );
}

#[test]
fn a_column_that_changes_behind_a_shared_reference_is_rolled_back_and_hashed() {
    table! { struct Purse { coins: Vec<Cell<u32>> = vec![Cell::new(1)] } enum Use { Held } }
    table! { struct Vault { coins: Mutex<u32> } enum Door { Shut } }
    let (mut purses, mut vaults, mut checksum) = (Table::new(), Table::new(), Checksum::new());
    let purse =
        purses.spawn_many(Use::Held, (0..900).map(|_| Purse::default())).ids().last().unwrap();
    purses.track_changes();
    let (snapshot, before) = (purses.clone(), checksum.of(&purses).unwrap());
    purses.get(purse).unwrap().coins[0].set(9);
    assert_ne!(checksum.of(&purses).unwrap(), before);
    purses.clone_from(&snapshot);
    assert_eq!(
        (purses.get(purse).unwrap().coins[0].get(), checksum.of(&purses).unwrap()),
        (1, before)
    );

    let vault = vaults.spawn(Door::Shut, Vault::default());
    vaults.track_changes();
    let before = checksum.of(&vaults).unwrap();
    *vaults.get(vault).unwrap().coins.lock().unwrap() = 9;
    assert_ne!(checksum.of(&vaults).unwrap(), before);
}

#[test]
fn a_restored_field_is_drawn_as_its_snapshot_would_be() {
    let drawn_at = |field: &Field<Moth>| {
        let mut list = DrawList::<()>::new();
        list.begin(Bounds::centered([0.0, 50.0], [900.0, 60.0])).interpolate(0.5).add(field);
        let batches = list.commands().filter_map(|command| match command {
            Command::Batch(batch) => Some(batch.instances.to_vec()),
            _ => None,
        });
        batches.flatten().map(|instance| instance.position.x).collect::<Vec<_>>()
    };
    for is_tracked in [false, true] {
        let (mut field, id) = moths();
        field.teleport(id, [1.0, 50.0]);
        field.select(5..9).move_by([0.0, 1.0]);
        is_tracked.then(|| field.track_changes());
        field.step(0.1);
        field.move_to(id, [101.0, 50.0]);
        let mut snapshot = field.clone();
        assert_eq!(drawn_at(&field), [101.0]);
        field.clone_from(&snapshot);
        [&mut field, &mut snapshot].into_iter().for_each(|field| field.step(0.1));
        assert_eq!([drawn_at(&field), drawn_at(&snapshot)], [[51.0], [51.0]]);
    }
}
