//! `update` and blows against the obvious loop, with from one row to all of them selected.

use crate::{common::panic_of, dice::Dice};
use sward::{Position, Random, Selection, Tint, prelude::*};

table! {
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Unit { health: f32, gold: i32, share: u8, way: Vec2, awake: bool, target: Option<Id<Unit>> }
    enum Group { Chosen, Other }
    tags Mark { Chosen }
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Naive {
    id: Id<Unit>,
    unit: Unit,
    position: Vec2,
    sprite: Sprite,
}

fn read(field: &Field<Unit>) -> Vec<Naive> {
    let all = field.query(..);
    let row = |(id, u): (_, sward::RowRef<Unit>)| Naive {
        id,
        unit: Unit {
            health: *u.health,
            gold: *u.gold,
            share: *u.share,
            way: *u.way,
            awake: *u.awake,
            target: *u.target,
        },
        position: field.position(id).unwrap(),
        sprite: field.sprite(id).unwrap(),
    };
    all.iter().map(row).collect()
}

type Rows<'a> = Selection<'a, Field<Unit>>;

/// `act` gives the ids that are selected afterwards. `naive` is given every row and the places of the selected ones, in their
/// order, and gives the same. Rows that are not chosen have a `share` of zero.
fn check(act: impl Fn(Rows) -> Rows, naive: impl Fn(&mut [Naive], &[usize]) -> Vec<usize>) {
    let mut dice = Dice(3);
    for (rows, per_thousand) in [1, 64, 130, 3001]
        .into_iter()
        .flat_map(|rows| [0, 8, 40, 110, 300, 900, 1000].map(|share| (rows, share)))
    {
        let (mut field, mut ids) = (Field::new(16.0), Vec::new());
        let sure = dice.below(rows);
        for row in 0..rows {
            let is_chosen = row == sure || dice.below(1000) < per_thousand;
            let unit = Unit {
                health: dice.between(-9.0, 9.0),
                gold: dice.below(2000) as i32 - 1000,
                share: if is_chosen { 1 + dice.below(9) as u8 } else { 0 },
                way: dice.direction(),
                awake: dice.below(2) == 0,
                target: ids.get(dice.below(9) as usize).copied(),
            };
            let sprite = Sprite::new().with_variant(row as u16 % 3);
            ids.push(field.spawn(
                Group::Other,
                Body::at(dice.direction() * 50.0).with_sprite(sprite),
                unit,
            ));
        }
        if per_thousand % 20 != 0 || per_thousand == 900 {
            field.select(..).filter(Unit::gold, |gold| gold % 5 == 0).despawn();
        }
        // In an order that is not the rows'.
        field
            .select(..)
            .filter(Unit::share, |&share| share > 0)
            .sorted_by(Unit::health)
            .tag(Mark::Chosen, 9.0)
            .switch(Group::Chosen);
        for form in 0..5 {
            let (mut field, mut model) = (field.clone(), read(&field));
            let rows = match form {
                0 => field.select(Group::Chosen),
                1 => field.select(Mark::Chosen),
                2 => field.select(..).in_state(Group::Chosen),
                3 => field.select(Group::Chosen).sorted_by(Unit::gold),
                _ if per_thousand == 1000 => field.select(3..),
                _ => continue,
            };
            let place = |id| model.binary_search_by_key(&id, |row| row.id).unwrap();
            let places: Vec<_> = rows.ids().map(place).collect();
            let mut found: Vec<_> = act(rows).ids().map(place).collect();
            let mut expected = naive(&mut model, &places);
            // A state's rows may be put in row order.
            if form == 0 {
                found.sort();
                expected.sort();
            }
            assert_eq!(found, expected, "{per_thousand} in 1,000, form {form}");
            assert!(read(&field) == model, "{per_thousand} in 1,000, form {form}");
            field.validate();
        }
    }
}

fn each(change: impl Fn(&mut Naive) -> bool) -> impl Fn(&mut [Naive], &[usize]) -> Vec<usize> {
    move |model, places| places.iter().copied().filter(|&place| change(&mut model[place])).collect()
}

#[test]
fn update_equals_the_loop_and_never_sees_a_row_that_is_not_selected() {
    // A row that is not selected would be a division by zero, whether `share` is an input or an output.
    check(
        |rows| {
            rows.update(
                (Unit::health, Unit::gold, Unit::awake),
                (Unit::share, Unit::way),
                |(health, gold, awake), (share, way)| {
                    (
                        if awake { health * way.x } else { -health },
                        gold / i32::from(share),
                        health > 0.0,
                    )
                },
            )
        },
        each(|Naive { unit, .. }| {
            let health = if unit.awake { unit.health * unit.way.x } else { -unit.health };
            (unit.health, unit.gold, unit.awake) =
                (health, unit.gold / i32::from(unit.share), unit.health > 0.0);
            true
        }),
    );
    check(
        |rows| rows.update(Unit::share, (), |share, ()| 99 / share),
        each(|row| {
            row.unit.share = 99 / row.unit.share;
            true
        }),
    );
}

#[test]
fn update_moves_tints_and_narrows() {
    check(
        |rows| {
            rows.update_and_keep(
                (Position, Tint, Unit::target),
                Unit::way,
                |(at, tint, target), way| {
                    (
                        (at + way, [tint[0] - 9, at.x as u8, 3, 4], target.filter(|_| way.y > 0.0)),
                        at.x > way.y,
                    )
                },
            )
        },
        each(|row| {
            let at = row.position;
            (row.position, row.sprite.tint) = (at + row.unit.way, [246, at.x as u8, 3, 4]);
            row.unit.target = row.unit.target.filter(|_| row.unit.way.y > 0.0);
            at.x > row.unit.way.y
        }),
    );
    check(
        |rows| {
            rows.update_and_keep((), (Position, Unit::gold), |(), (at, gold)| {
                ((), at.y * gold as f32 > 0.0)
            })
        },
        each(|row| row.position.y * row.unit.gold as f32 > 0.0),
    );
}

fn chances(rows: usize, seed: u64) -> Vec<f32> {
    let mut table = Table::new();
    table.spawn_many(Group::Other, (0..rows).map(|_| Unit::default())).update(
        Unit::health,
        Random(seed),
        |_, chance| chance,
    );
    table.query(..).iter().map(|(_, unit)| *unit.health).collect()
}

#[test]
fn a_random_number_depends_only_on_the_seed_and_the_row() {
    // One row at a time takes no vector code.
    let mut table = Table::new();
    let alone = (0..3001).map(|_| {
        let id = table.spawn(Group::Other, Unit::default());
        table.select(id).update(Unit::health, Random(5), |_, chance| chance);
        *table.get(id).unwrap().health
    });
    let alone: Vec<_> = alone.collect();
    check(
        |rows| rows.update(Unit::health, Random(5), |_, chance| chance),
        each(|row| {
            row.unit.health = alone[row.id.row()];
            true
        }),
    );
    #[cfg(feature = "rayon")]
    assert!(
        crate::common::on_threads(1, || chances(1_100_000, 5))
            == crate::common::on_threads(4, || chances(1_100_000, 5))
    );
}

#[test]
fn random_numbers_are_even_and_unrelated() {
    let (own, next) = (chances(64_001, 7), chances(64_000, 8));
    for others in [&own[1..], &next] {
        let mut counts = [[0; 8]; 8];
        own.iter()
            .zip(others)
            .for_each(|(a, b)| counts[(a * 8.0) as usize][(b * 8.0) as usize] += 1);
        assert!(
            counts.as_flattened().iter().all(|count| (870..1130).contains(count)),
            "{counts:?}"
        );
    }
}

#[test]
fn a_panic_or_a_repeated_column_leaves_the_field_whole() {
    let mut field = Field::new(16.0);
    field.spawn_many(Group::Chosen, (0..200).map(|x| ([x as f32, 0.0], Unit::default())));
    let before = read(&field);
    let outputs = (Unit::gold, Position, Tint);
    assert!(
        panic_of(|| _ = field.select(..).update(
            outputs,
            Unit::share,
            |(gold, at, tint), share| (gold / i32::from(share), at, tint)
        ))
        .contains("divide by zero")
    );
    assert!(
        panic_of(|| _ = field.select(..).update((Unit::gold, Unit::gold), (), |gold, ()| gold))
            .contains("`gold` is named twice")
    );
    assert!(
        panic_of(|| _ = field.select(..).update(Position, Position, |at, _| at))
            .contains("Position` is named twice")
    );
    field.validate();
    assert!(read(&field) == before);
}

#[test]
fn blows_equal_the_loop() {
    let strike = |change: fn(&mut Unit, Unit)| {
        move |model: &mut [Naive], places: &[usize]| {
            let mut struck = Vec::new();
            for from in Vec::from_iter(places.iter().map(|&place| model[place].unit)) {
                if let Some(place) = model.iter().position(|row| Some(row.id) == from.target) {
                    change(&mut model[place].unit, from);
                    struck.push(place);
                }
            }
            struck.sort();
            struck.dedup();
            struck
        }
    };
    check(
        |rows| rows.subtract_from_targets(Unit::target, Unit::health, Unit::health),
        strike(|unit, from| unit.health -= from.health),
    );
    check(
        |rows| rows.add_to_targets(Unit::target, Unit::way, Unit::way),
        strike(|unit, from| unit.way += from.way),
    );
    check(
        |rows| rows.add_to_targets(Unit::target, Unit::share, 7),
        strike(|unit, _| unit.share = unit.share.saturating_add(7)),
    );
}

#[test]
fn three_hits_count_three_times_and_odd_ones_not_at_all() {
    let mut table = Table::new();
    let [hit, dead, missed] =
        [(); 3].map(|()| table.spawn(Group::Other, Unit { health: 10.0, ..Unit::default() }));
    table.despawn(dead);
    let heir = table.spawn(Group::Other, Unit::default());
    let blows = [
        (Some(hit), 1.0),
        (Some(dead), 5.0),
        (None, 5.0),
        (Some(hit), 2.0),
        (Some(missed), f32::NAN),
        (Some(hit), -0.5),
    ];
    assert_eq!(Vec::from_iter(table.subtract_many(Unit::health, blows).ids()), [hit]);
    assert_eq!([hit, missed, heir].map(|id| *table.get(id).unwrap().health), [7.5, 10.0, 0.0]);
    table.add_many(Unit::gold, [(heir, i32::MAX), (heir, 1)]);
    assert_eq!(*table.get(heir).unwrap().gold, i32::MAX);
}
