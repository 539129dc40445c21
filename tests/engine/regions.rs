use crate::{common::panic_of, dice::Dice};
use sward::prelude::*;

table! {
    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Cell { a: f32, b: f32, v: Vec2, w: Vec2, i: i16, j: i16, u: u8, big: u64 }
    enum Kind { Common, Rare }
}

fn random_cell(dice: &mut Dice) -> Cell {
    let (low, high) = (Vec2::splat(-50.0), Vec2::splat(50.0));
    let [a, b] = dice.point(low, high).to_array();
    Cell {
        a,
        b,
        v: dice.point(low, high),
        w: dice.point(low, high),
        i: dice.bits() as i16,
        j: dice.bits() as i16 % 9,
        u: dice.bits() as u8,
        big: dice.bits(),
    }
}

fn cells(table: &Table<Cell>) -> Vec<Cell> {
    let all = table.query(..);
    all.iter()
        .map(|(_, c)| Cell {
            a: *c.a,
            b: *c.b,
            v: *c.v,
            w: *c.w,
            i: *c.i,
            j: *c.j,
            u: *c.u,
            big: *c.big,
        })
        .collect()
}

/// Calls `check` with tables of odd lengths, from full to nearly empty, and with each form of selection.
fn for_each_case(
    mut check: impl FnMut(&mut Table<Cell>, fn(&mut Table<Cell>) -> sward::Selection<'_, Table<Cell>>),
) {
    let mut dice = Dice(1);
    for (rows, holes) in [0, 1, 15, 64, 65, 131, 517]
        .into_iter()
        .flat_map(|rows| [0, 2, 50, 95].map(|holes| (rows, holes)))
    {
        let mut table = Table::new();
        for _ in 0..rows {
            table.spawn(
                if dice.below(20) == 0 { Kind::Rare } else { Kind::Common },
                random_cell(&mut dice),
            );
        }
        table.select(..).filter(Cell::u, |_| dice.below(100) < holes).despawn();
        check(&mut table.clone(), |table| table.select(..));
        check(&mut table.clone(), |table| table.select(3..300));
        check(&mut table.clone(), |table| table.select(Kind::Common));
        check(&mut table.clone(), |table| table.select(Kind::Rare));
    }
}

#[test]
fn changes_equal_the_scalar_loop() {
    for_each_case(|table, select| {
        let chosen: Vec<_> = select(table).ids().collect();
        let chosen: Vec<_> = table.query(..).ids().map(|id| chosen.contains(&id)).collect();
        let mut expected = cells(table);
        macro_rules! check {
            ($column:ident . $op:ident ($($argument:expr),*), |$cell:ident| $scalar:expr) => {
                select(table).column(Cell::$column).$op($($argument),*);
                for ($cell, _) in expected.iter_mut().zip(&chosen).filter(|(_, chosen)| **chosen) {
                    $cell.$column = $scalar;
                }
                assert_eq!(cells(table), expected, stringify!($column.$op));
            };
        }
        check!(a.add(0.1), |c| c.a + 0.1);
        check!(a.subtract(7.3), |c| c.a - 7.3);
        check!(a.multiply(1.7), |c| c.a * 1.7);
        check!(a.add_scaled(Cell::b, 0.3), |c| c.a + c.b * 0.3);
        check!(a.add_scaled(Cell::a, 0.3), |c| c.a + c.a * 0.3);
        check!(a.map(|a| a * a - 1.0), |c| c.a * c.a - 1.0);
        check!(a.clamp(10.0..=900.0), |c| c.a.clamp(10.0, 900.0));
        check!(b.map(|b| (b * 8.0).round() / 8.0), |c| (c.b * 8.0).round() / 8.0);
        check!(b.wrap(-3.0..5.0), |c| (c.b + 3.0).rem_euclid(8.0) - 3.0);
        check!(b.set(4.0), |c| 4.0);
        check!(v.add(Vec2::new(1.5, -2.0)), |c| c.v + Vec2::new(1.5, -2.0));
        check!(v.multiply(0.9), |c| c.v * 0.9);
        check!(v.add_scaled(Cell::w, 0.016), |c| c.v + c.w * 0.016);
        check!(v.clamp(Vec2::new(-9.0, 0.0)..=Vec2::splat(20.0)), |c| c
            .v
            .clamp(Vec2::new(-9.0, 0.0), Vec2::splat(20.0)));
        check!(i.add(20_000), |c| c.i.saturating_add(20_000));
        check!(i.add_scaled(Cell::j, 5000), |c| c.i.saturating_add(c.j.saturating_mul(5000)));
        check!(i.wrap(-30_000..9), |c| ((i32::from(c.i) + 30_000).rem_euclid(30_009) - 30_000)
            as i16);
        check!(i.multiply(-3), |c| c.i.saturating_mul(-3));
        check!(u.subtract(100), |c| c.u.saturating_sub(100));
        check!(u.multiply(2), |c| c.u.saturating_mul(2));
        check!(big.add(1 << 63), |c| c.big.saturating_add(1 << 63));
        check!(big.wrap(5..u64::MAX / 3), |c| 5 + (c.big - 5) % (u64::MAX / 3 - 5));
    });
}

#[test]
fn reductions_equal_the_scalar_loop() {
    for_each_case(|table, select| {
        let mut rows = select(table);
        let chosen: Vec<_> =
            rows.iter().map(|(id, cell)| (id, *cell.a, *cell.i, *cell.v, *cell.big)).collect();
        let floats = chosen.iter().map(|row| row.1);
        let integers = chosen.iter().map(|row| row.2);
        let (exact, whole): (f64, i64) =
            (floats.clone().map(f64::from).sum(), integers.clone().map(i64::from).sum());
        assert_eq!(rows.column(Cell::a).sum(), exact as f32);
        assert_eq!(rows.column(Cell::a).min(), floats.clone().reduce(f32::min));
        assert_eq!(rows.column(Cell::a).max(), floats.reduce(f32::max));
        assert_eq!(rows.column(Cell::i).sum(), whole);
        assert_eq!(
            rows.column(Cell::i).mean(),
            (!chosen.is_empty()).then(|| whole as f64 / chosen.len() as f64)
        );
        assert_eq!(rows.column(Cell::i).max(), integers.max());
        assert_eq!(rows.column(Cell::v).min(), chosen.iter().map(|row| row.3).reduce(Vec2::min));
        assert_eq!(
            rows.column(Cell::big).sum(),
            chosen.iter().fold(0_u64, |sum, row| sum.saturating_add(row.4))
        );
        assert_eq!(rows.column(Cell::a).find(f32::MAX), None);
        for &(_, _, wanted, ..) in chosen.iter().step_by(37) {
            assert_eq!(
                rows.column(Cell::i).find(wanted),
                chosen.iter().find(|row| row.2 == wanted).map(|row| row.0)
            );
        }
    });
}

#[test]
fn counting_down_keeps_the_expired() {
    for_each_case(|table, select| {
        let floats: Vec<_> = select(table).iter().map(|(id, cell)| (id, *cell.a - 2.5)).collect();
        let expired: Vec<_> = select(table).count_down(Cell::a, 2.5).ids().collect();
        assert_eq!(
            expired,
            floats.iter().filter(|row| row.1 <= 0.0).map(|row| row.0).collect::<Vec<_>>()
        );
        assert!(floats.iter().all(|&(id, left)| *table.get(id).unwrap().a == left));
        let expected: Vec<_> =
            select(table).iter().filter(|(_, cell)| *cell.u <= 40).map(|(id, _)| id).collect();
        assert_eq!(select(table).count_down(Cell::u, 40).ids().collect::<Vec<_>>(), expected);
    });
}

#[test]
fn regions_pair_up_in_order_within_and_between_tables() {
    for_each_case(|table, select| {
        let other = table.clone();
        let source: Vec<_> = other.query(1..).iter().map(|(_, cell)| (*cell.a, *cell.b)).collect();
        let mut expected: Vec<_> =
            select(table).iter().map(|(_, cell)| (*cell.a, *cell.b)).collect();
        select(table).columns([Cell::a, Cell::b]).add_from((1.., [Cell::b, Cell::a]));
        select(table).column(Cell::a).multiply_from(other.query(1..).column(Cell::a));
        for (row, from) in expected.iter_mut().zip(source) {
            *row = ((row.0 + from.1) * from.0, row.1 + from.0);
        }
        assert_eq!(
            select(table).iter().map(|(_, cell)| (*cell.a, *cell.b)).collect::<Vec<_>>(),
            expected
        );
    });
}

#[test]
fn a_closure_never_sees_a_dead_row() {
    let mut table = Table::new();
    table.spawn_many(Kind::Common, (0..300).map(|row| Cell { j: row % 3, ..Cell::default() }));
    table.select(..).filter(Cell::j, |&j| j == 0).despawn();
    assert_eq!(table.select(..).column(Cell::j).map(|j| 4 / j).sum(), 100 * (4 + 2));
}

#[test]
fn a_float_sum_has_one_order() {
    let mut table = Table::new();
    let mut dice = Dice(2);
    let values: Vec<f32> = (0..1000)
        .map(|row| {
            if row % 5 == 4 { dice.between(0.0, 1.0) } else { [1e20, 3e19, -1e20, -3e19][row % 5] }
        })
        .collect();
    table.spawn_many(Kind::Common, values.iter().map(|&a| Cell { a, ..Cell::default() }));
    let lanes = (0..16)
        .map(|lane| values[lane..].iter().step_by(16).map(|&value| f64::from(value)).sum::<f64>());
    assert_eq!(table.query(..).column(Cell::a).sum(), lanes.sum::<f64>() as f32);
}

// The expected values from here on are those of GameMaker's ds_grid tests.

table! { struct Six { a: f32, b: f32, c: f32, d: f32, e: f32, f: f32 } enum One { Row } }

fn column_of<const N: usize>(values: [f32; N]) -> Table<Six> {
    let mut table = Table::new();
    table.spawn_many(One::Row, values.map(|a| Six { a, ..Six::default() }));
    table
}

#[test]
fn five_rows_by_five_columns() {
    let mut table = column_of([0.0; 10]);
    let mut rows = table.select(2..7);
    let mut region = rows.columns([Six::a, Six::b, Six::c, Six::d, Six::e]);
    region.set(2.0).add(3.0).multiply(5.0);
    assert_eq!(
        (region.sum(), region.min(), region.max(), region.mean()),
        (625.0, Some(25.0), Some(25.0), Some(25.0))
    );
    assert_eq!(
        table.query(..).columns([Six::a, Six::b, Six::c, Six::d, Six::e, Six::f]).sum(),
        625.0
    );
}

#[test]
fn a_disk() {
    let mut field = Field::new(2.0);
    field.spawn_many(
        One::Row,
        (0..100).map(|index| ([(index % 10) as f32, (index / 10) as f32], Six::default())),
    );
    let mut disk = field.select(Shape::circle([7.0, 7.0], 3.0));
    assert_eq!(disk.len(), 27);
    let mut region = disk.column(Six::a);
    region.set(10.0).add(-5.0).multiply(3.0);
    assert_eq!(
        (region.sum(), region.min(), region.max(), region.mean()),
        (405.0, Some(15.0), Some(15.0), Some(15.0))
    );
}

#[test]
fn sorting_keeps_row_order_for_ties() {
    let rows = |table: Table<Six>| {
        table.query(..).sorted_by(Six::a).ids().map(Id::row).collect::<Vec<_>>()
    };
    assert_eq!(
        rows(column_of([9.0, 8.0, 7.0, 6.0, 5.0, 0.0, 0.0, 0.0, 0.0, 0.0])),
        [5, 6, 7, 8, 9, 4, 3, 2, 1, 0]
    );
    assert_eq!(rows(column_of([f32::NAN, 0.0, -0.0, -1.0, f32::INFINITY])), [3, 1, 2, 4, 0]);
}

#[test]
fn overlapping_regions_read_the_source_first() {
    let mut copied = column_of([1.0, 2.0, 3.0, 4.0]);
    let mut added = column_of([1.0, 2.0, 3.0, 4.0]);
    copied.select(1..).column(Six::a).copy_from((0..3, Six::a));
    added.select(1..).column(Six::a).add_from((0..3, Six::a));
    assert_eq!((copied, added), (column_of([1.0, 1.0, 2.0, 3.0]), column_of([1.0, 3.0, 5.0, 7.0])));
}

#[test]
fn edges() {
    let mut table = column_of([f32::NAN, 2.0, -1e-9]);
    assert_eq!(table.query(1..=usize::MAX).len(), 2);
    let none = table.query(50..60);
    assert_eq!(
        (none.column(Six::a).sum(), none.column(Six::a).min(), none.column(Six::a).mean()),
        (0.0, None, None)
    );
    drop(none);
    assert_eq!(table.query(..).column(Six::a).max(), Some(2.0));
    assert!(table.select(2..).column(Six::a).wrap(0.0..1.0).max().unwrap() < 1.0);
    assert!(
        panic_of(|| _ = table.select(..).column(Six::a).wrap(1.0..1.0))
            .contains("empty range 1.0..1.0")
    );
}
