use crate::{clips::strip, common::on_threads, dice::Dice, draw_list::instances};
use std::collections::HashSet;
use std::sync::Mutex;
use sward::{Grid, prelude::*};

table! {
    struct Speck { velocity: Vec2, heat: f32 }
    enum Mood { Calm, Wild }
}

/// Large enough that passes, arithmetic, binning and filling all split.
#[test]
fn large_jobs_give_the_same_bits_on_any_number_of_threads() {
    let play = |threads| {
        on_threads(threads, || {
            let mut dice = Dice(1);
            let mut field = Field::new(8.0);
            let mut grid = Grid::new(8.0);
            field.rules(Mood::Calm).clip(strip(3, 0.1));
            field.spawn_many(
                Mood::Calm,
                (0..560_000).map(|_| {
                    (
                        dice.direction() * dice.between(0.0, 3000.0),
                        Speck { velocity: dice.direction(), heat: 0.0 },
                    )
                }),
            );
            for _ in 0..2 {
                field
                    .select(..)
                    .integrate(Speck::velocity, 2.0)
                    .column(Speck::velocity)
                    .multiply(0.9);
                (0..30).for_each(|_| {
                    _ = field
                        .select(Shape::circle(dice.direction() * 900.0, 50.0))
                        .switch(Mood::Wild)
                });
                field.select(Shape::circle([0.0, 0.0], 400.0)).par_each(|speck, row| {
                    *speck.heat +=
                        row.neighbors(Shape::circle(row.position(), 0.2), ..).count() as f32;
                    match row.id().row() % 9 {
                        0 => row.despawn(),
                        1 => row.switch(Mood::Wild),
                        2 => row.spawn(
                            Mood::Wild,
                            row.position(),
                            Speck { velocity: -*speck.velocity, heat: 1.0 },
                        ),
                        3 => row.move_to(row.position() * 0.5),
                        _ => row.sprite_mut().lean += 0.1,
                    }
                });
                field.step(0.1);
            }
            (0..)
                .zip(field.query(..200_000).positions())
                .for_each(|(key, at)| grid.insert(key, at, Hitbox::POINT));
            grid.rebin();
            let mut found = Vec::new();
            grid.query(Shape::circle([0.0, 0.0], 2000.0), Layers::ALL, &mut found);
            let listed = instances(
                DrawList::<()>::new()
                    .begin(Bounds::centered([0.0, 0.0], [600.0, 600.0]))
                    .add(&field),
            );
            assert!(listed.len() > 40_000 && found.len() > 100_000);
            (field, found, listed)
        })
    };
    let alone = play(1);
    assert!([2, 3, 8].into_iter().all(|threads| play(threads) == alone));
}

#[test]
fn a_large_pass_uses_the_threads_and_a_small_one_does_not() {
    let threads_used = |rows| {
        let mut table = Table::new();
        let seen = Mutex::new(HashSet::new());
        table.spawn_many(Mood::Calm, (0..rows).map(|_| Speck::default()));
        on_threads(2, || {
            table.select(..).par_each(|_, row| {
                seen.lock().unwrap().insert(std::thread::current().id());
                // The first row of a large pass waits for the other thread to turn up.
                for _ in 0..if rows > 1000 && row.id().row() == 0 { 10_000 } else { 0 } {
                    let alone = seen.lock().unwrap().len() < 2;
                    std::thread::sleep(std::time::Duration::from_millis(alone.into()));
                }
            });
        });
        seen.into_inner().unwrap().len()
    };
    assert_eq!([1000, 10_000].map(threads_used), [1, 2]);
}
