//! A schedule of heavy systems, on two threads and on one.

use crate::harness::{Contestant, bits, threaded, unordered};
use sward::{Schedule, World, prelude::*};

table! { struct Comet { place: Vec2 } enum Orbit { Bound } }
table! { struct Moth { place: Vec2 } enum Flutter { Drawn } }
table! { struct Mote { place: Vec2 } enum Drift { Afloat } }

type Sky = World<(Table<Comet>, Table<Moth>, Table<Mote>)>;

fn swirl(mut place: Vec2) -> Vec2 {
    for _ in 0..8 {
        place += place.perp() / (1.0 + place.length());
    }
    place
}

fn schedule() -> Schedule {
    // The first two share a stage. The last waits for one of them, and splits its own pass.
    Schedule::new()
        .with(|comets: &mut Table<Comet>| {
            _ = comets.select(..).each(|comet, _| *comet.place = swirl(*comet.place))
        })
        .with(|moths: &mut Table<Moth>| {
            _ = moths.select(..).each(|moth, _| *moth.place = swirl(*moth.place))
        })
        .with(|motes: &mut Table<Mote>, comets: &Table<Comet>| {
            let pull = comets.query(..1).column(Comet::place).sum() * 0.001;
            motes.select(..).par_each(|mote, _| *mote.place = swirl(*mote.place + pull));
        })
}

thread_local!(static SCHEDULE: std::cell::RefCell<Schedule> = schedule().into());

fn on_threads(name: &str, threads: usize, rows: usize) -> Contestant {
    let places = || (0..rows / 3).map(|row| Vec2::new(row as f32 % 97.0, row as f32 % 89.0));
    let mut comets = Table::new();
    let mut moths = Table::new();
    let mut motes = Table::new();
    comets.spawn_many(Orbit::Bound, places().map(|place| Comet { place }));
    moths.spawn_many(Flutter::Drawn, places().map(|place| Moth { place }));
    motes.spawn_many(Drift::Afloat, places().map(|place| Mote { place }));
    // A schedule stays on its thread, so each thread of the pool keeps its own.
    let step = |sky: &mut Sky| {
        SCHEDULE.with_borrow_mut(|schedule| schedule.run(sky)).expect("the systems fit")
    };
    threaded(name, threads, World::with_resources((comets, moths, motes)), step, |sky| {
        let (comets, moths, motes) =
            sky.view::<(&Table<Comet>, &Table<Moth>, &Table<Mote>)>().expect("they are there");
        let sums = [
            comets.query(..).column(Comet::place).sum(),
            moths.query(..).column(Moth::place).sum(),
            motes.query(..).column(Mote::place).sum(),
        ];
        unordered(sums.map(bits))
    })
}

pub fn contestants(rows: usize) -> Vec<Contestant> {
    vec![on_threads("sward", 2, rows), on_threads("serial", 1, rows)]
}
