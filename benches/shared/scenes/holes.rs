//! A game's own logic, with conditions, over five columns of a random share of the rows.

use crate::harness::{Contestant, contestant, unordered};
use crate::support::dice::Dice;
use sward::prelude::*;

pub const JOB: &str =
    "a closure with conditions over five columns of a random 90% of the rows, by update";
const DT: f32 = 1.0 / 60.0;

table! { struct Unit { health: f32, burn: f32, cooldown: f32, speed: f32, slow: f32 } enum Mind { Awake, Idle } }

pub type Values = (f32, f32, f32, f32, f32);

#[inline(always)]
pub fn logic((health, burn, cooldown, _, slow): Values) -> Values {
    let health = if burn > 0.0 { health - 3.0 * DT } else { health };
    let cooldown = if cooldown <= 0.0 { 1.5 } else { cooldown - DT };
    let speed = if slow > 0.0 { 20.0 } else { 40.0 };
    (health, (burn - DT).max(0.0), cooldown, speed, (slow - DT).max(0.0))
}

/// Whether each row is awake, and its values.
pub fn input(rows: usize, percent: u32) -> impl Iterator<Item = (bool, Values)> {
    let mut dice = Dice(4);
    (0..rows)
        .map(move |_| (dice.below(100) < percent, [(); 5].map(|()| dice.between(-1.0, 3.0)).into()))
}

/// Of the rows that are awake.
pub fn digest(rows: impl Iterator<Item = Values>) -> u64 {
    unordered(
        rows.map(|row| {
            crate::support::hash(<[f32; 5]>::from(row).map(|value| value.to_bits().into()))
        }),
    )
}

fn table(rows: usize, percent: u32) -> Table<Unit> {
    let mut table = Table::new();
    for (is_awake, (health, burn, cooldown, speed, slow)) in input(rows, percent) {
        table.spawn(
            if is_awake { Mind::Awake } else { Mind::Idle },
            Unit { health, burn, cooldown, speed, slow },
        );
    }
    table
}

fn digest_table(table: &mut Table<Unit>) -> u64 {
    let awake = table.query(Mind::Awake);
    digest(
        awake
            .iter()
            .map(|(_, unit)| (*unit.health, *unit.burn, *unit.cooldown, *unit.speed, *unit.slow)),
    )
}

pub fn sward(rows: usize, percent: u32) -> Contestant {
    let step = |table: &mut Table<Unit>| {
        let columns = (Unit::health, Unit::burn, Unit::cooldown, Unit::speed, Unit::slow);
        table.select(Mind::Awake).update(columns, (), |values, ()| logic(values));
    };
    contestant("sward", table(rows, percent), step, digest_table)
}

pub fn sward_each(rows: usize, percent: u32) -> Contestant {
    let step = |table: &mut Table<Unit>| {
        table.select(Mind::Awake).each(|unit, _| {
            (*unit.health, *unit.burn, *unit.cooldown, *unit.speed, *unit.slow) =
                logic((*unit.health, *unit.burn, *unit.cooldown, *unit.speed, *unit.slow));
        });
    };
    contestant("sward-each", table(rows, percent), step, digest_table)
}
