//! Timers that wait in queues, against columns that are counted down in every tick.

use crate::harness::{Contestant, contestant, unordered};
use crate::support::{dice::Dice, hash};
use sward::prelude::*;

pub const CROPS_JOB: &str = "plants go round three stages with a random wait each, of 1 to 4 hours, and 1% change rate each second";
pub const EFFECTS_JOB: &str = "three timed effects that overlap, each on a random 3% of the rows: two drain health, and one halves \
    the speed until it ends";
const DT: f32 = 1.0 / 60.0;

/// Things that happen to random rows, `per_second` times on average.
struct Events {
    dice: Dice,
    rows: usize,
    per_second: usize,
    owed: usize,
}

impl Events {
    fn new(rows: usize, per_second: usize) -> Self {
        Self { dice: Dice(9), rows, per_second, owed: 0 }
    }

    /// Calls `visit` with each row of this tick, and 32 random bits for it.
    fn tick(&mut self, mut visit: impl FnMut(usize, u32)) {
        self.owed += self.per_second;
        for _ in 0..self.owed / 60 {
            let bits = self.dice.bits();
            visit((((bits >> 32) * self.rows as u64) >> 32) as usize, bits as u32);
        }
        self.owed %= 60;
    }
}

table! { struct Crop { seconds: u32 } enum Growth { Seed, Sprout, Ripe } }

/// Each plant's stage, its wait in seconds, and how many of those are left.
fn plants(rows: usize) -> impl Iterator<Item = (usize, u32, u32)> {
    let mut dice = Dice(1);
    (0..rows).map(move |_| {
        let seconds = 3600 + dice.below(3 * 3600);
        (dice.below(3) as usize, seconds, 1 + dice.below(seconds))
    })
}

fn sward_crops(rows: usize) -> Contestant {
    let mut crops = Field::new(16.0);
    for (stage, &growth) in Growth::ALL.iter().enumerate() {
        crops.rules(growth).after(Crop::seconds, Growth::ALL[(stage + 1) % 3]);
    }
    let plant = |(stage, seconds, left): (usize, u32, u32)| {
        let id = crops.spawn(Growth::ALL[stage], [0.0, 0.0], Crop { seconds });
        crops.set_time_left(id, left as f32);
        id
    };
    let ids: Vec<_> = plants(rows).map(plant).collect();
    let (mut events, mut changed) = (Events::new(rows, rows / 100), Vec::new());
    let step = move |crops: &mut Field<Crop>| {
        events.tick(|row, _| changed.push(ids[row]));
        crops.select(&changed).set_timer_rate(rate_of(&mut events) as f32);
        changed.clear();
        crops.step(DT);
    };
    contestant("sward", crops, step, |crops| {
        let row = |id| {
            [
                crops.state(id).unwrap().index() as u64,
                (crops.time_left(id).unwrap() * 60.0).round() as u64,
            ]
        };
        unordered(crops.query(..).ids().map(|id| hash(row(id))))
    })
}

/// The rate that the plants of this tick get: paused, usual, or watered.
fn rate_of(events: &mut Events) -> u8 {
    events.dice.below(3) as u8
}

struct Farm {
    /// In ticks.
    left: Vec<i32>,
    rates: Vec<u8>,
    stages: Vec<u8>,
    waits: Vec<i32>,
}

/// It counts in blocks with no branch, so that the loop runs as vectors, and looks into a block only if a wait there has ended.
fn plain_crops(rows: usize) -> Contestant {
    let farm = Farm {
        left: plants(rows).map(|plant| 60 * plant.2 as i32).collect(),
        rates: vec![1; rows],
        stages: plants(rows).map(|plant| plant.0 as u8).collect(),
        waits: plants(rows).map(|plant| 60 * plant.1 as i32).collect(),
    };
    let (mut events, mut changed) = (Events::new(rows, rows / 100), Vec::new());
    let step = move |Farm { left, rates, stages, waits }: &mut Farm| {
        events.tick(|row, _| changed.push(row));
        let rate = rate_of(&mut events);
        changed.drain(..).for_each(|row| rates[row] = rate);
        for (first, (left, rates)) in
            (0..).step_by(256).zip(left.chunks_mut(256).zip(rates.chunks(256)))
        {
            let mut signs = 0;
            for (left, &rate) in left.iter_mut().zip(rates) {
                *left -= i32::from(rate);
                signs |= *left - 1;
            }
            if signs < 0 {
                for (row, left) in (first..).zip(left).filter(|(_, left)| **left <= 0) {
                    stages[row] = (stages[row] + 1) % 3;
                    *left += waits[row];
                }
            }
        }
    };
    contestant("plain", farm, step, |farm| {
        unordered(
            farm.stages
                .iter()
                .zip(&farm.left)
                .map(|(&stage, &left)| hash([stage.into(), left as u64])),
        )
    })
}

pub fn crops(rows: usize) -> Vec<Contestant> {
    vec![sward_crops(rows), plain_crops(rows)]
}

table! { struct Unit { health: f32 = 1000.0, speed: f32 = 40.0 } enum Mind { Walking } tags Effect { Poisoned, Burning, Slowed } }

/// Each effect lasts for 2 to 4 s, so this many new ones keep 3% of the rows under each.
fn effect_events(rows: usize) -> Events {
    Events::new(rows, 3 * rows / 100)
}

/// Which effect, and for how many ticks.
fn effect_of(bits: u32) -> (usize, u16) {
    ((bits % 3) as usize, 120 + ((bits >> 8) % 121) as u16)
}

fn digest_units(units: impl Iterator<Item = (f32, f32)>) -> u64 {
    unordered(
        units.map(|(health, speed)| hash([health, speed].map(|value| value.to_bits().into()))),
    )
}

fn sward_effects(rows: usize) -> Contestant {
    let mut units = Field::new(16.0);
    let ids: Vec<_> = units
        .spawn_many(Mind::Walking, (0..rows).map(|_| ([0.0, 0.0], Unit::default())))
        .ids()
        .collect();
    let mut events = effect_events(rows);
    let step = move |units: &mut Field<Unit>| {
        events.tick(|row, bits| {
            let (effect, ticks) = effect_of(bits);
            units.tag(ids[row], Effect::ALL[effect], f32::from(ticks) / 60.0);
            if Effect::ALL[effect] == Effect::Slowed {
                units.get_mut(ids[row]).into_iter().for_each(|unit| *unit.speed = 20.0);
            }
        });
        units.select(Effect::Poisoned).column(Unit::health).subtract(2.0 * DT);
        units.select(Effect::Burning).column(Unit::health).subtract(5.0 * DT);
        units.step(DT);
        units.select(Ended(Effect::Slowed)).column(Unit::speed).set(40.0);
    };
    contestant("sward", units, step, |units| {
        digest_units(units.query(..).iter().map(|(_, unit)| (*unit.health, *unit.speed)))
    })
}

struct Army {
    health: Vec<f32>,
    speeds: Vec<f32>,
    /// For each effect, the ticks left.
    timers: [Vec<u16>; 3],
}

/// Its loops have no branch, and run as vectors.
fn plain_effects(rows: usize) -> Contestant {
    let army = Army {
        health: vec![1000.0; rows],
        speeds: vec![40.0; rows],
        timers: [(); 3].map(|()| vec![0; rows]),
    };
    let mut events = effect_events(rows);
    let step = move |Army { health, speeds, timers }: &mut Army| {
        events.tick(|row, bits| {
            let (effect, ticks) = effect_of(bits);
            timers[effect][row] = timers[effect][row].max(ticks);
        });
        let [poisoned, burning, slowed] = timers;
        for ((health, poisoned), burning) in health.iter_mut().zip(poisoned).zip(burning) {
            *health -= if *poisoned > 0 { 2.0 * DT } else { 0.0 };
            *health -= if *burning > 0 { 5.0 * DT } else { 0.0 };
            (*poisoned, *burning) = (poisoned.saturating_sub(1), burning.saturating_sub(1));
        }
        for (speed, slowed) in speeds.iter_mut().zip(slowed) {
            *slowed = slowed.saturating_sub(1);
            *speed = if *slowed > 0 { 20.0 } else { 40.0 };
        }
    };
    contestant("plain", army, step, |army| {
        digest_units(army.health.iter().copied().zip(army.speeds.iter().copied()))
    })
}

pub fn effects(rows: usize) -> Vec<Contestant> {
    vec![sward_effects(rows), plain_effects(rows)]
}
