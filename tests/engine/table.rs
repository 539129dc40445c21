use crate::{common::panic_of, dice::Dice};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use sward::prelude::*;

table! {
    #[derive(Debug)]
    struct Item { value: i32, label: String = "none".into() }
    enum Phase { A, B, C }
}

fn item(value: i32) -> Item {
    Item { value, label: value.to_string() }
}

fn numbered(count: i32) -> (Table<Item>, Vec<Id<Item>>) {
    let mut table = Table::new();
    let ids = table.spawn_many(Phase::A, (0..count).map(item)).ids().collect();
    (table, ids)
}

type Model = BTreeMap<Id<Item>, (Phase, i32)>;

fn assert_same(table: &Table<Item>, model: &Model, ever: &BTreeSet<Id<Item>>, dice: &mut Dice) {
    table.validate();
    let rows: Vec<_> = table
        .query(..)
        .iter()
        .map(|(id, item)| (id, (table.state(id).unwrap(), *item.value)))
        .collect();
    assert_eq!(rows, model.clone().into_iter().collect::<Vec<_>>());
    assert_eq!(table.len(), model.len());
    assert!(table.query(..).iter().all(|(_, item)| *item.label == item.value.to_string()));
    assert!(ever.iter().all(|id| table.contains(*id) == model.contains_key(id)
        && table.get(*id).is_some() == table.contains(*id)));

    let expect = |keep: &dyn Fn(Id<Item>, Phase) -> bool| -> Vec<_> {
        model.iter().filter(|(id, row)| keep(**id, row.0)).map(|(id, _)| *id).collect()
    };
    let sorted = |mut ids: Vec<_>| {
        ids.sort();
        ids
    };
    for &phase in Phase::ALL {
        let expected = expect(&|_, found| found == phase);
        assert_eq!(table.count(phase), expected.len());
        assert_eq!(sorted(table.query(phase).into_iter().collect()), expected);
    }
    assert_eq!(
        sorted(table.query([Phase::B, Phase::C]).ids().collect()),
        expect(&|_, phase| phase != Phase::A)
    );
    let range = dice.below(300) as usize..dice.below(600) as usize;
    let ids: Vec<_> = table.query(range.clone()).in_state(Phase::A).ids().collect();
    assert_eq!(ids, expect(&|id, phase| range.contains(&id.row()) && phase == Phase::A));
    let twice: Vec<_> = ever.iter().rev().chain(ever).copied().collect();
    assert_eq!(table.query(&twice).ids().collect::<Vec<_>>(), expect(&|_, _| true));
}

#[test]
fn agrees_with_a_naive_model() {
    for seed in 0..12 {
        let mut dice = Dice(seed);
        let mut table = Table::new();
        let mut model = Model::new();
        let mut ever = BTreeSet::new();
        for _ in 0..150 {
            let phase = Phase::ALL[[0, 0, 0, 0, 1, 2][dice.below(6) as usize]];
            let any = ever
                .iter()
                .nth(dice.below(ever.len() as u32) as usize)
                .copied()
                .unwrap_or_default();
            match dice.below(24) {
                0..6 => {
                    let values: Vec<_> =
                        (0..dice.below(70)).map(|_| dice.below(1000) as i32).collect();
                    let ids: Vec<_> =
                        table.spawn_many(phase, values.iter().copied().map(item)).ids().collect();
                    assert_eq!(ids.len(), values.len());
                    for (id, value) in ids.into_iter().zip(values) {
                        assert!(ever.insert(id), "an id came twice");
                        model.insert(id, (phase, value));
                    }
                }
                6..9 => assert_eq!(table.despawn(any), model.remove(&any).is_some()),
                9..14 => assert_eq!(
                    table.switch(any, phase),
                    model.get_mut(&any).map(|row| row.0 = phase).is_some()
                ),
                14..16 => {
                    let to = Phase::ALL[dice.below(3) as usize];
                    let count = model
                        .values_mut()
                        .filter(|row| row.0 == phase)
                        .map(|row| row.0 = to)
                        .count();
                    assert_eq!(table.select(phase).switch(to), count);
                }
                16 => {
                    let limit = dice.below(1000) as i32;
                    table.select(..).filter(Item::value, |&value| value < limit).despawn();
                    model.retain(|_, row| row.1 >= limit);
                }
                17..21 => {
                    table.select(phase).each(|values, row| {
                        let value = *values.value;
                        (value % 3 == 0).then(|| row.despawn());
                        (value % 2 == 0).then(|| row.switch(Phase::C));
                        (value % 7 == 0).then(|| row.spawn(Phase::B, item(value + 1)));
                    });
                    assert_same(&table, &model, &ever, &mut dice);
                    table.commit();
                    let mut children: Vec<_> = model
                        .values()
                        .filter(|row| row.0 == phase && row.1 % 7 == 0)
                        .map(|row| row.1 + 1)
                        .collect();
                    model.retain(|_, row| row.0 != phase || row.1 % 3 != 0);
                    model
                        .values_mut()
                        .filter(|row| row.0 == phase && row.1 % 2 == 0)
                        .for_each(|row| row.0 = Phase::C);
                    for (id, values) in table.query(..).iter().filter(|(id, _)| ever.insert(*id)) {
                        children.swap_remove(
                            children.iter().position(|child| child == values.value).unwrap(),
                        );
                        model.insert(id, (Phase::B, *values.value));
                    }
                    assert!(children.is_empty());
                }
                21 => table.shrink_to_fit(),
                22 => {
                    table.compact(|old, new| {
                        let row = model.remove(&old).unwrap();
                        assert!(ever.insert(new) && model.insert(new, row).is_none());
                    });
                    assert_eq!(table.query(table.len()..).len(), 0);
                }
                _ => {
                    table.clear();
                    model.clear();
                }
            }
            assert_same(&table, &model, &ever, &mut dice);
        }
    }
}

#[test]
fn four_neighbours_all_despawn_in_one_pass() {
    let (mut table, ids) = numbered(6);
    table.select(1..5).each(|_, row| row.despawn());
    table.commit();
    assert_eq!(table.query(..).ids().collect::<Vec<_>>(), [ids[0], ids[5]]);
}

#[test]
fn a_row_despawned_twice_is_freed_once() {
    let (mut table, ids) = numbered(3);
    table.select(ids[1]).each(|_, row| row.despawn()).each(|_, row| row.despawn());
    table.commit();
    assert!(!table.despawn(ids[1]));
    let (first, second) = (table.spawn(Phase::A, item(7)), table.spawn(Phase::A, item(8)));
    assert_eq!((first.row(), second.row()), (1, 3));
}

#[test]
fn a_request_never_reaches_the_next_occupant() {
    let (mut table, ids) = numbered(1);
    table.select(..).each(|_, row| row.despawn());
    table.despawn(ids[0]);
    let next = table.spawn(Phase::A, item(1));
    table.commit();
    assert!(table.contains(next) && next.row() == ids[0].row());
}

#[test]
fn rows_count_from_zero_after_a_clear() {
    let (mut table, old) = numbered(5);
    table.clear();
    let new: Vec<_> = table.spawn_many(Phase::A, (0..3).map(item)).ids().collect();
    assert_eq!(new.iter().map(|id| id.row()).collect::<Vec<_>>(), [0, 1, 2]);
    assert!(old.iter().all(|&id| !table.contains(id)));
}

#[test]
fn values_are_dropped_exactly_once() {
    table! { struct Holder { token: Option<Rc<()>> } enum Only { Only } }
    let token = Rc::new(());
    let mut table = Table::new();
    let holder = || Holder { token: Some(token.clone()) };
    let ids: Vec<_> = table.spawn_many(Only::Only, (0..6).map(|_| holder())).ids().collect();
    table.despawn(ids[0]);
    assert_eq!(Rc::strong_count(&token), 1 + 5);
    table.select(1..3).each(|_, row| row.despawn());
    table.compact(|_, _| {});
    assert_eq!(Rc::strong_count(&token), 1 + 3);
    table.select(..).each(|_, row| row.spawn(Only::Only, holder()));
    assert_eq!(Rc::strong_count(&token), 1 + 6);
    drop(table);
    assert_eq!(Rc::strong_count(&token), 1);
}

#[test]
fn equality_ignores_dead_rows_and_a_clone_continues_alike() {
    let (mut first, ids) = numbered(4);
    let (mut second, _) = numbered(4);
    *second.get_mut(ids[2]).unwrap().value = 99;
    assert_ne!(first, second);
    assert!(first.despawn(ids[2]) && second.despawn(ids[2]));
    assert_eq!(first, second);
    first.select(..).each(|_, row| row.spawn(Phase::B, item(5)));
    second.clone_from(&first);
    first.commit();
    assert_ne!(first, second);
    second.commit();
    assert_eq!(first, second);
    assert_eq!(format!("{first:?}"), "Item {A: 3, B: 3, C: 0}");
}

#[test]
fn too_many_rows_are_refused_before_allocating() {
    let mut table = Table::new();
    assert!(
        panic_of(|| table.spawn_many(Phase::A, (0..i32::MAX).map(item)).len())
            .contains("at most 268435456 rows")
    );
    assert!(table.is_empty());
}

#[test]
fn the_macro_takes_awkward_names_and_types() {
    mod inner {
        #[derive(Default)]
        struct Private;
        pub struct NoDefault(pub u8);
        sward::table! {
            pub struct Odd { pub row: u8, pub columns: u8, pub store: u8, pub r#type: NoDefault = NoDefault(3), hidden: Private, }
            pub enum Result { None, Some, }
        }
    }
    let mut table = Table::new();
    let id = table.spawn(inner::Result::Some, inner::Odd::default());
    table.select(..).columns([inner::Odd::row, inner::Odd::columns, inner::Odd::store]).add(2);
    assert_eq!((*table.get(id).unwrap().store, table.get(id).unwrap().r#type.0), (2, 3));
    assert_eq!(Id::from_bits(id.to_bits()), Some(id));
}
