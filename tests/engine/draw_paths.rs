//! Forces each path that drawing chooses between, and checks its result against plain code. Where two paths do
//! different work, the counters show which one ran.

use crate::costs::{DT, Grass, SIDES, Tuft, VIEW, meadow, planted};
use crate::{clips::strip, dice::Dice, draw_list::instances};
use sward::{Work, prelude::*};

const EVERYWHERE: Bounds = Bounds { min: Vec2::MIN, max: Vec2::MAX };

/// The work of adding `field` to a kept list, which has to end up as a new list would.
fn frame(list: &mut DrawList, field: &Field<Tuft>, view: Bounds) -> Work {
    let work = Work::measure(|| _ = list.begin(view).add(field));
    assert!(instances(list) == instances(DrawList::<()>::new().begin(view).add(field)));
    work
}

/// How many sprites are filled, and how many shown, in the frame after one in `every` of those in view is tinted.
fn filled_after_tinting(side: usize, every: usize) -> (usize, usize) {
    let (mut field, mut list) = (meadow(side), DrawList::new());
    frame(&mut list, &field, VIEW);
    let ids: Vec<_> = field.query(VIEW).ids().step_by(every).collect();
    ids.iter().for_each(|&id| field.sprite_mut(id).unwrap().tint[0] = 0);
    (frame(&mut list, &field, VIEW).sprites_filled as usize, list.len())
}

#[test]
fn only_the_rows_that_changed_are_filled() {
    // The view shows 1,369 rows.
    assert_eq!(filled_after_tinting(SIDES[0], 10), (137, 1369));
    assert_eq!(filled_after_tinting(SIDES[1], 3), (457, 1369));
}

#[test]
fn a_view_that_creeps_is_spliced_and_one_that_jumps_is_sorted() {
    let (field, mut list) = (meadow(SIDES[1]), DrawList::new());
    let at = |x: f32, y: f32| Bounds::centered([x, y], VIEW.size());
    frame(&mut list, &field, at(0.0, 0.0));
    // A line comes in front of all the others, and one at the back goes, so the rest move up.
    let work = frame(&mut list, &field, at(0.0, 8.0));
    assert_eq!((work.sprites_filled, work.sprites_copied), (37, 1369 - 37));
    let work = frame(&mut list, &field, at(72.0, 8.0));
    assert_eq!((work.sprites_filled, work.sprites_copied), (9 * 37, 1369));
}

#[test]
fn the_grid_is_asked_until_most_rows_move_or_are_in_view() {
    let mut field = meadow(SIDES[0]);
    assert!(frame(&mut DrawList::new(), &field, VIEW).rows_visited < 2000);
    assert_eq!(frame(&mut DrawList::new(), &field, VIEW.expand(300.0)).entries_tested, 0);
    let mut list = DrawList::new();
    frame(&mut list, &field, VIEW);
    field.select(..).move_by([0.5, 0.5]);
    field.step(DT);
    let work = frame(&mut list, &field, VIEW.expand(9.0));
    assert_eq!((work.rows_visited, work.entries_tested), (field.len() as u64, 0));
}

#[test]
fn a_few_large_sprites_are_scanned_and_many_are_found_by_the_grid() {
    for (every, scale) in [(20_000, 3000.0), (5, 16.0)] {
        let (mut field, mut list) = (meadow(SIDES[1]), DrawList::new());
        // The first large sprite puts all the others in a size class.
        let large: Vec<_> = field.query(..).ids().step_by(every).collect();
        large.iter().for_each(|&id| field.sprite_mut(id).unwrap().scale = Vec2::splat(scale));
        (0..2).for_each(|_| _ = frame(&mut list, &field, VIEW));
        let work = frame(&mut list, &field, VIEW);
        assert_eq!(work.entries_tested > 0, every == 5, "{work:?}");
        assert!(work.total() < 5000, "{work:?}");
        let shown: Vec<_> = instances(&mut list).iter().map(|sprite| sprite.position).collect();
        let places = large.iter().map(|&id| field.position(id).unwrap());
        let near: Vec<_> = places.filter(|&at| VIEW.expand(scale).contains(at)).collect();
        assert!(near.len() >= 10 && near.iter().all(|at| shown.contains(at)));
    }
}

/// Adds a row at each y. Its x is its number, counted from `first`.
fn column_of(first: usize, ys: &[f32]) -> Field<Tuft> {
    let mut field = planted(0);
    let rows = ys.iter().zip(first..).map(|(&y, x)| ([x as f32, y], Tuft::default()));
    field.spawn_many(Grass::Idle, rows);
    field
}

fn numbers(list: &mut DrawList) -> Vec<usize> {
    instances(list).iter().map(|sprite| sprite.position.x as usize).collect()
}

fn stable_order(keys: &[f32]) -> Vec<usize> {
    let mut order: Vec<_> = (0..keys.len()).collect();
    order.sort_by(|&a, &b| keys[a].partial_cmp(&keys[b]).unwrap());
    order
}

#[test]
fn every_sort_of_depths_is_a_stable_sort() {
    let mut dice = Dice(1);
    // These are sorted by comparisons, in one counting pass and in two.
    for len in [100, 1000, 9000] {
        let spreads: [fn(&mut Dice, usize) -> f32; 6] = [
            // Evenly spread values, and so few values that each has a digit of its own.
            |dice, _| dice.between(-500.0, 500.0),
            |dice, _| f32::from_bits(0x4300_0000 + dice.below(300)),
            // Too wide a range to divide by, and a cluster that overruns the insertion sort.
            |dice, _| dice.between(-1.0, 1.0) * 1e38,
            |dice, row| if row == 7 { 1e9 } else { dice.between(0.0, 1.0) },
            // In order already, and all equal.
            |_, row| row as f32,
            |_, _| 3.0,
        ];
        for (number, spread) in spreads.into_iter().enumerate() {
            let ys: Vec<_> = (0..len).map(|row| spread(&mut dice, row)).collect();
            let listed = numbers(DrawList::new().begin(EVERYWHERE).add(&column_of(0, &ys)));
            assert!(listed == stable_order(&ys), "spread {number} of {len}");
        }
    }
}

#[test]
fn a_flat_layer_has_the_oldest_behind_whether_or_not_its_rows_are_in_order() {
    // One row is out of order: none, one inside a block of 64, the first of a block, or the last of all.
    for early in [None, Some(70), Some(128), Some(999)] {
        let mut field = column_of(0, &[0.0; 1000]);
        field.step(2000.0);
        let start = |row| if Some(row) == early { 0.0 } else { (row / 3 + 1) as f32 };
        let starts: Vec<_> = (0..1000).map(start).collect();
        let ids: Vec<_> = field.query(..).ids().collect();
        ids.iter().zip(&starts).for_each(|(&id, start)| _ = field.set_age(id, 2000.0 - start));
        let mut list = DrawList::new();
        assert_eq!(
            numbers(list.begin(EVERYWHERE).add_unsorted(&field, 0.0)),
            stable_order(&starts)
        );
        // A splice has to find a row among what the sort left.
        field.despawn(ids[500]);
        let mut expected = stable_order(&starts);
        expected.retain(|&row| row != 500);
        let work = Work::measure(|| _ = list.begin(EVERYWHERE).add_unsorted(&field, 0.0));
        assert_eq!((numbers(&mut list), work.sprites_filled), (expected, 0));
    }
}

#[test]
fn a_kept_flat_layer_agrees_with_a_new_one_as_its_rows_grow_too_old_to_tell_apart() {
    let (mut field, mut list) = (column_of(0, &[0.0; 2]), DrawList::new());
    let older = field.query(1..2).ids().next().unwrap();
    field.step(2.0);
    field.set_age(older, 1.0);
    field.select(0..1).switch(Grass::Idle);
    field.step(6.1e6);
    let mut orders = Vec::new();
    for _ in 0..100 {
        field.step(100.0);
        orders.push(numbers(list.begin(EVERYWHERE).add_unsorted(&field, 0.0)));
        let fresh = numbers(DrawList::new().begin(EVERYWHERE).add_unsorted(&field, 0.0));
        assert_eq!(orders.last(), Some(&fresh));
    }
    orders.dedup();
    assert_eq!(orders, [[1, 0], [0, 1]]);
}

#[test]
fn frames_by_the_table_and_by_search_are_those_of_the_clip() {
    let texture = Texture::external(3, 1).unwrap();
    let clip = |seconds: [f32; 3]| {
        Clip::new(&texture, (0..3).map(|x| Frame::new([x, 0, 1, 1], seconds[x as usize]))).unwrap()
    };
    // The first frame of the last is too short for the table.
    let (even, uneven, odd) = (strip(3, 0.25), clip([0.25, 0.5, 0.25]), clip([0.0001, 0.5, 0.3]));
    for (clips, sign) in [
        (vec![&even], 1.0),
        (vec![&even, &uneven], 1.0),
        (vec![&even, &odd], 1.0),
        (vec![&uneven], -1.0),
    ] {
        let mut field = column_of(0, &[0.0; 200]);
        field.rules(Grass::Idle).clips(clips.iter().copied());
        let phase = |row: usize| sign * row as f32 / 64.0;
        let ids: Vec<_> = field.query(..).ids().collect();
        for (row, id) in ids.into_iter().enumerate() {
            *field.sprite_mut(id).unwrap() =
                Sprite::new().with_phase(phase(row)).with_variant(row as u16);
        }
        field.step(10.0);
        let listed = instances(DrawList::<()>::new().begin(EVERYWHERE).add(&field));
        let expected = (0..200).map(|row| clips[row % clips.len()].frame_at(10.0 + phase(row)));
        assert!(listed.iter().map(|sprite| usize::from(sprite.rect[0])).eq(expected));
    }
}

#[test]
fn layers_are_left_in_place_or_mixed_in_stretches_or_sorted() {
    let mut dice = Dice(2);
    // The sizes of the fields, and the slots that a merge copies. It copies none after a sprite is tinted.
    for (sizes, copied) in [
        (&[900][..], 0..1),
        (&[900, 5], 905..906),
        (&[30_000, 1], 1..4097),
        (&[900, 700], 1600..1601),
        (&[900, 700, 300], 1900..1901),
    ] {
        let mut ys = Vec::new();
        let mut fields = Vec::new();
        for &size in sizes {
            let first = ys.len();
            ys.extend((0..size).map(|_| dice.below(400) as f32));
            fields.push(column_of(first, &ys[first..]));
        }
        let mut list = DrawList::new();
        for (tint, copied) in [255, 0].into_iter().zip([copied, 0..1]) {
            let first = fields[0].query(0..1).ids().next().unwrap();
            fields[0].sprite_mut(first).unwrap().tint[0] = tint;
            list.begin(EVERYWHERE);
            fields.iter().for_each(|field| _ = list.add(field));
            assert!(copied.contains(&Work::measure(|| _ = list.commands().count()).sprites_copied));
            assert!(numbers(&mut list) == stable_order(&ys), "{sizes:?}");
            let tinted = instances(&mut list).into_iter().find(|sprite| sprite.position.x == 0.0);
            assert_eq!(tinted.unwrap().tint[0], tint);
        }
    }
}

#[test]
fn full_masked_and_sparse_words_change_and_find_just_their_rows() {
    table! { struct Cell { value: f32 } enum Kind { Chosen, Other } }
    // The words have 64, 32, 6, 5, 4, 3 and 1 chosen rows, and the last is short.
    let is_chosen = |row: usize| row % 64 < [64, 32, 6, 5, 4, 3, 1, 9][row / 64];
    let mut table = Table::new();
    for row in 0..7 * 64 + 20 {
        let kind = if is_chosen(row) { Kind::Chosen } else { Kind::Other };
        table.spawn(kind, Cell { value: row as f32 });
    }
    table.select(Kind::Chosen).column(Cell::value).add(0.5);
    let values = table.query(..).ids().map(|id| *table.get(id).unwrap().value).collect::<Vec<_>>();
    let expected = (0..7 * 64 + 20).map(|row| row as f32 + if is_chosen(row) { 0.5 } else { 0.0 });
    assert_eq!(values, expected.collect::<Vec<_>>());
    let found = table.select(Kind::Chosen).count_down(Cell::value, 400.0).len();
    assert_eq!(found, (0..400).filter(|&row| is_chosen(row)).count());
}
