//! The sweep as objects, as structs, and as the best loop that can be written by hand.

use crate::harness::{Contestant, contestant};
use crate::scenes::sweep::{self, Blade, DT, advance, digest, input};
use crate::support::dice::Dice;
use fearless_simd::dispatch;

trait Object {
    fn update(&mut self);
    fn values(&self) -> (f32, f32);
}

struct Plain {
    phase: f32,
    timer: f32,
    active: bool,
}

impl Object for Plain {
    #[inline]
    fn update(&mut self) {
        self.phase = advance(self.phase);
        if self.active {
            self.timer -= DT;
        }
    }

    fn values(&self) -> (f32, f32) {
        (self.phase, self.timer)
    }
}

fn plain((Blade { phase, timer }, active): (Blade, bool)) -> Plain {
    Plain { phase, timer, active }
}

fn structs(objects: Vec<Plain>) -> Contestant {
    contestant(
        "structs",
        objects,
        |objects| objects.iter_mut().for_each(Plain::update),
        |objects| digest(objects.iter().map(Plain::values)),
    )
}

fn boxed(rows: usize, percent: u32) -> Contestant {
    let objects: Vec<_> =
        input(rows, percent).map(|row| Box::new(plain(row)) as Box<dyn Object>).collect();
    let step =
        |objects: &mut Vec<Box<dyn Object>>| objects.iter_mut().for_each(|object| object.update());
    contestant("boxed", objects, step, |objects| {
        digest(objects.iter().map(|object| object.values()))
    })
}

/// Bare columns, with aligned vector loops.
fn limit(rows: usize, percent: u32) -> Contestant {
    let columns: (Vec<_>, Vec<_>) =
        input(rows, percent).map(|(blade, _)| (blade.phase, blade.timer)).unzip();
    let active: Vec<u32> =
        (0..).zip(input(rows, percent)).filter(|(_, row)| row.1).map(|(row, _)| row).collect();
    #[inline(always)]
    fn aligned(values: &mut [f32], change: impl Fn(f32) -> f32) {
        let (head, rest) = values.split_at_mut(values.as_ptr().align_offset(64).min(values.len()));
        head.iter_mut().for_each(|value| *value = change(*value));
        rest.iter_mut().for_each(|value| *value = change(*value));
    }
    let level = crate::vectors::level();
    let step = move |(phases, timers): &mut (Vec<f32>, Vec<f32>)| {
        dispatch!(level, _ => aligned(phases, advance));
        if active.len() == timers.len() {
            dispatch!(level, _ => aligned(timers, |timer| timer - DT));
        } else {
            active.iter().for_each(|&row| timers[row as usize] -= DT);
        }
    };
    contestant("limit", columns, step, |(phases, timers)| {
        digest(phases.iter().copied().zip(timers.iter().copied()))
    })
}

pub fn contestants(rows: usize, percent: u32) -> Vec<Contestant> {
    let objects = input(rows, percent).map(plain).collect();
    vec![
        sweep::sward(sweep::table(rows, percent)),
        boxed(rows, percent),
        structs(objects),
        limit(rows, percent),
    ]
}

/// The table keeps its holes, while the structs close up.
pub fn survivors(rows: usize, left: usize) -> Vec<Contestant> {
    let mut table = sweep::table(rows, 1);
    let mut dice = Dice(7);
    let mut both: Vec<_> = table.query(..).ids().zip(input(rows, 1).map(plain)).collect();
    while both.len() > left {
        table.despawn(both.swap_remove(dice.below(both.len() as u32) as usize).0);
    }
    vec![sweep::sward(table), structs(both.into_iter().map(|(_, object)| object).collect())]
}
