//! Neighbours in bulk, against a double loop.

use crate::grid::{place, shape};
use crate::{dice::Dice, outline::Outline};
use sward::{Grid, Matches, Where, prelude::*};

table! {
    struct Thing { heat: f32, wind: [f32; 2], count: u32, total: f32, way: Vec2, target: Option<Id<Thing>> }
    enum Kind { Common, Rare }
}

/// With `size` zero they are points. Some are on one spot, far away or nowhere.
fn things(dice: &mut Dice, rows: usize, size: f32) -> (Field<Thing>, Vec<Outline>) {
    let mut field = Field::new([3.0, 16.0, 90.0][dice.below(3) as usize]);
    let mut outlines = Vec::new();
    for _ in 0..rows {
        let outline = if size > 0.0 { Outline::random(dice, size) } else { Outline::circle(0.0) };
        let at = place(dice);
        let thing = Thing {
            heat: dice.between(0.0, 9.0),
            wind: dice.direction().into(),
            count: 77,
            ..Thing::default()
        };
        field.spawn(
            Kind::ALL[usize::from(dice.below(200) == 0)],
            Body::at(at).with_hitbox(outline.hitbox),
            thing,
        );
        outlines.push(outline.at(at));
    }
    field.select(..).filter(Thing::heat, |&heat| heat < 0.2).despawn();
    (field, outlines)
}

fn placed(field: &Field<Thing>) -> Vec<(Id<Thing>, Vec2)> {
    let all = field.query(..);
    all.ids().zip(all.positions()).collect()
}

#[test]
fn sums_over_neighbors() {
    let mut dice = Dice(1);
    let mut total = 0;
    for radius in [0.0, 8.0, 8.0, 16.0, 21.0, 300.0, -1.0] {
        let (mut field, _) = things(&mut dice, 1500, 2.0);
        let all = placed(&field);
        for (selected, wanted) in
            [(Kind::ALL, Kind::ALL), (&[Kind::Rare], Kind::ALL), (Kind::ALL, &[Kind::Rare])]
        {
            let [selected, wanted] =
                [selected, wanted].map(|kinds| [kinds[0], kinds[kinds.len() - 1]]);
            let before = field.clone();
            let mut rows = field.select(selected);
            rows.neighborhood(radius, wanted)
                .count(Thing::count)
                .sum(Thing::heat, Thing::total)
                .mean_offset(Thing::way)
                .mean(Thing::wind, Thing::wind);
            for &(id, at) in &all {
                let found = field.get(id).unwrap();
                if !selected.contains(&field.state(id).unwrap()) {
                    assert_eq!(
                        (found.count, found.wind),
                        (before.get(id).unwrap().count, before.get(id).unwrap().wind)
                    );
                    continue;
                }
                let is_near = |other: Vec2| {
                    radius >= 0.0 && at.is_finite() && at.distance_squared(other) <= radius * radius
                };
                let near: Vec<_> = all
                    .iter()
                    .filter(|other| {
                        is_near(other.1)
                            && other.0 != id
                            && wanted.contains(&field.state(other.0).unwrap())
                    })
                    .collect();
                let mean = |value: &dyn Fn(Id<Thing>, Vec2) -> Vec2| {
                    near.iter().map(|other| value(other.0, other.1)).sum::<Vec2>()
                        / near.len().max(1) as f32
                };
                assert_eq!(*found.count as usize, near.len());
                assert!(
                    (found.total
                        - near.iter().map(|other| before.get(other.0).unwrap().heat).sum::<f32>())
                    .abs()
                        < 0.1
                );
                assert!(found.way.distance(mean(&|_, other| other - at)) < 1e-2);
                assert!(
                    Vec2::from(*found.wind).distance(mean(&|other, _| (*before
                        .get(other)
                        .unwrap()
                        .wind)
                        .into()))
                        < 1e-4
                );
                total += near.len();
            }
        }
    }
    assert!(total > 100_000);
}

#[test]
fn the_nearest_target_of_each_row() {
    let mut dice = Dice(2);
    for (rows, targets, size) in [
        (900, 30, 0.0),
        (900, 900, 0.0),
        (900, 300, 20.0),
        (20, 900, 9.0),
        (200, 0, 0.0),
        (700, 5000, 0.0),
    ] {
        let (mut field, _) = things(&mut dice, rows, 0.0);
        let (mut targets, outlines) = things(&mut dice, targets, size);
        let offset = Vec2::X * [0.0, 0.0, 900.0][dice.below(3) as usize];
        targets.select(..).move_by(offset);
        let candidates: Vec<_> =
            placed(&targets).into_iter().filter(|target| target.1.is_finite()).collect();
        for range in [0.0, 12.0, f32::INFINITY] {
            field.select(..).find_nearest(&targets, .., range, Thing::target);
            for (id, at) in placed(&field) {
                let found = *field.get(id).unwrap().target;
                assert_eq!(found, targets.nearest(at, range, ..));
                if id.row() % 16 == 0 && at.length() < 1e3 {
                    let distance = |id: Id<Thing>| outlines[id.row()].at(offset).distance(at);
                    let least = candidates
                        .iter()
                        .map(|target| distance(target.0))
                        .fold(f32::INFINITY, f32::min);
                    assert!(found.map_or(least >= range - 1e-3, |id| distance(id) < least + 1e-3));
                }
            }
        }
    }
}

#[test]
fn contacts_are_the_pairs_with_their_ways_out() {
    let mut dice = Dice(3);
    let (mut first, first_outlines) = things(&mut dice, 400, 25.0);
    let (mut second, second_outlines) = things(&mut dice, 300, 40.0);
    let check = |a: &Outline, b: &Outline, normal: Vec2, depth: f32| {
        let gap = |distance: f32| a.gap(&b.at(normal * distance));
        assert!(
            normal.is_normalized()
                && gap(depth + 0.01) > 0.0
                && gap((depth - 0.01).max(0.0)) < 1e-4
        );
        for way in (0..16).map(|part| Vec2::from_angle(part as f32 * 0.39)) {
            assert!(a.gap(&b.at(way * (depth - 0.01).max(0.0))) < 1e-4, "there is no shorter way");
        }
    };
    let (mut pairs, mut visited) = (Vec::new(), Vec::new());
    first.pairs(.., &second, Kind::Common, &mut pairs);
    first.contacts(.., &mut second, Kind::Common, |a, b, contact| {
        (*a.count, *b.total) = (*a.count + 1, *a.heat);
        visited.push((contact.first, contact.second));
        if contact.positions[0].length() < 1e3 {
            check(
                &first_outlines[contact.first.row()],
                &second_outlines[contact.second.row()],
                contact.normal,
                contact.depth,
            );
        }
    });
    assert!(visited == pairs && pairs.len() > 200);
    assert_eq!(first.query(..).column(Thing::count).sum() as usize, 77 * first.len() + pairs.len());

    let heats = first.clone();
    let is_odd = || Where(|id: Id<Thing>| id.row() % 2 == 1);
    visited.clear();
    first.pairs_within(is_odd(), .., &mut pairs);
    first.contacts_within(is_odd(), .., |a, b, contact| {
        assert_eq!(
            (*a.heat, *b.heat),
            (*heats.get(contact.first).unwrap().heat, *heats.get(contact.second).unwrap().heat)
        );
        visited.push((contact.first, contact.second));
        if contact.positions[0].length() < 1e3 {
            check(
                &first_outlines[contact.first.row()],
                &first_outlines[contact.second.row()],
                contact.normal,
                contact.depth,
            );
        }
    });
    assert!(visited == pairs && pairs.iter().any(|pair| pair.0 > pair.1));
}

#[test]
fn many_shapes_in_one_call() {
    let mut dice = Dice(4);
    let (mut ids, mut keys) = (Matches::new(), Matches::new());
    for (rows, size) in [(3000, 0.0), (20_000, 0.0), (3000, 0.0), (900, 15.0), (0, 0.0)] {
        let (field, outlines) = things(&mut dice, rows, size);
        let all = placed(&field);
        let mut grid = Grid::new(field.cell_size());
        all.iter()
            .for_each(|&(id, at)| grid.insert(id.row() as u32, at, outlines[id.row()].hitbox));
        for odd_share in [0, 0, 3, 100] {
            let mut next = || match dice.below(100) < odd_share {
                true => shape(&mut dice),
                false => Shape::circle(
                    dice.point(Vec2::splat(-220.0), Vec2::splat(220.0)),
                    dice.between(4.0, 22.0),
                ),
            };
            let mut shapes: Vec<_> = (0..70).map(|_| next()).collect();
            // Many points lie exactly on its edge.
            shapes.push(Shape::circle([8.0, 8.0], 40.0));
            grid.query_many(shapes.iter().copied(), Layers::ALL, &mut keys);
            let kind = Kind::ALL[odd_share as usize % 2];
            field.query_many(shapes.iter().copied(), kind, &mut ids);
            assert_eq!(
                (keys.len(), ids.len(), ids.all().len()),
                (71, 71, ids.iter().map(<[_]>::len).sum())
            );
            for (index, shape) in shapes.iter().enumerate() {
                let touching = all
                    .iter()
                    .filter(|row| shape.touches(row.1, outlines[row.0.row()].hitbox))
                    .map(|row| row.0);
                assert_eq!(
                    keys[index],
                    touching.clone().map(|id| id.row() as u32).collect::<Vec<_>>(),
                    "{shape:?}"
                );
                assert!(
                    ids[index]
                        .iter()
                        .copied()
                        .eq(touching.filter(|&id| field.state(id) == Some(kind)))
                );
            }
        }
    }
}

#[test]
fn a_pass_that_asks_round_every_row() {
    let mut dice = Dice(5);
    for (radius, size) in [(6.0, 0.0), (8.0, 0.0), (19.0, 0.0), (7.0, 4.0)] {
        let (mut field, outlines) = things(&mut dice, 2000, size);
        for pass in 0..2 {
            let all = placed(&field);
            let states: Vec<_> = all.iter().map(|row| field.state(row.0)).collect();
            field.select(..).each(|_, row| {
                let number = row.id().row();
                let center = if number % 97 == 0 { Vec2::ZERO } else { row.position() };
                let shape = Shape::circle(center, if number % 301 == 0 { 11.0 } else { radius });
                assert_eq!(row.hitbox(), outlines[number].hitbox);
                let expected = all.iter().zip(&states).filter(|(other, state)| {
                    shape.touches(other.1, outlines[other.0.row()].hitbox)
                        && other.0 != row.id()
                        && **state == Some(Kind::Common)
                });
                assert!(
                    row.neighbors(shape, Kind::Common).eq(expected.map(|(other, _)| *other)),
                    "row {number}, pass {pass}"
                );
                row.move_to(row.position() + Vec2::new(number as f32 % 3.0, 0.5));
            });
            field.validate();
        }
    }
}
