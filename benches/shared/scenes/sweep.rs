//! Advance and wrap a phase on every row, and count down a timer on those that are active.

use crate::harness::{Contestant, contestant, unordered};
use crate::support::dice::Dice;
use sward::prelude::*;

pub const JOB: &str = "advance and wrap a phase on every row; count down a timer on the active 1%";
pub const DT: f32 = 1.0 / 60.0;

table! {
    pub struct Blade { pub phase: f32, pub timer: f32 }
    pub enum Activity { Resting, Active }
}

#[inline(always)]
pub fn advance(phase: f32) -> f32 {
    let phase = phase + DT;
    if phase >= 1.0 { phase - 1.0 } else { phase }
}

/// Each row, and whether it is among the `percent` that are active.
pub fn input(rows: usize, percent: u32) -> impl Iterator<Item = (Blade, bool)> {
    let mut dice = Dice(1);
    (0..rows).map(move |_| {
        (
            Blade { phase: dice.between(0.0, 1.0), timer: dice.between(1.0, 9.0) },
            dice.below(100) < percent,
        )
    })
}

pub fn digest(rows: impl IntoIterator<Item = (f32, f32)>) -> u64 {
    unordered(rows.into_iter().map(|row| crate::harness::bits(row.into())))
}

pub fn table(rows: usize, percent: u32) -> Table<Blade> {
    let mut table = Table::new();
    for (blade, active) in input(rows, percent) {
        table.spawn(if active { Activity::Active } else { Activity::Resting }, blade);
    }
    table
}

pub fn sward(table: Table<Blade>) -> Contestant {
    let step = |table: &mut Table<Blade>| {
        table.select(..).column(Blade::phase).map(advance);
        table.select(Activity::Active).column(Blade::timer).subtract(DT);
    };
    contestant("sward", table, step, |table| {
        digest(table.query(..).iter().map(|(_, blade)| (*blade.phase, *blade.timer)))
    })
}
