//! Snapshots and saves of the meadow.

use crate::harness::{Contestant, contestant};
use crate::meadow::{DT, Grass, Tuft, bulk, land::Land};
use crate::support::dice::Dice;
use sward::{Checksum, Save, prelude::*};

pub const RESIMULATE_JOB: &str = "restore a snapshot, then eight ticks with a snapshot and a checksum each; the rival makes only the \
    nine full copies. A random 1% of the tufts are active: all change a column, and every tick 1 in 64 of them gives way to another. \
    sward-each makes that change in a closure, which could have written to any column";
pub const SAVE_JOB: &str = "save the meadow to bytes and load it, or clone it";
const TICKS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
enum Way {
    Verb,
    Closure,
    OnlyCopies,
}

/// A ring of snapshots, of which the one at `frames` is from eight ticks ago.
struct Timeline {
    way: Way,
    grass: Field<Tuft>,
    snapshots: Vec<Field<Tuft>>,
    frames: usize,
    checksum: Checksum,
    dice: Dice,
    ids: Vec<Id<Tuft>>,
    woken: Vec<Id<Tuft>>,
}

impl Timeline {
    fn new(rows: usize, way: Way) -> Self {
        let mut grass = bulk::plant(Land { seed: 1, tufts: rows as u32 });
        let ids = grass.query(..).ids().collect();
        grass.rules(Grass::Kindling).after(64.0 * DT, Grass::Idle);
        if way != Way::OnlyCopies {
            grass.track_changes();
        }
        let mut own = Self {
            way,
            grass,
            snapshots: Vec::new(),
            frames: 0,
            checksum: Checksum::new(),
            dice: Dice(1),
            ids,
            woken: Vec::new(),
        };
        (0..64).for_each(|_| own.tick());
        own.snapshots = vec![own.grass.clone(); TICKS + 1];
        own
    }

    /// The dice are not rolled back, so every replay differs, as after a wrong guess.
    fn tick(&mut self) {
        let any = || self.ids[self.dice.below(self.ids.len() as u32) as usize];
        self.woken.clear();
        self.woken.extend(std::iter::repeat_with(any).take(self.ids.len().div_ceil(6400)));
        self.grass.select(&self.woken).switch(Grass::Kindling);
        let mut active = self.grass.select(Grass::Kindling);
        if self.way == Way::Closure {
            active.each(|tuft, _| *tuft.fuse = tuft.fuse.wrapping_add(1));
        } else {
            active.column(Tuft::fuse).map(|fuse| fuse.wrapping_add(1));
        }
        self.grass.step(DT);
    }

    fn resimulate(&mut self) {
        self.grass.clone_from(&self.snapshots[self.frames % (TICKS + 1)]);
        for tick in 1..=TICKS {
            if self.way != Way::OnlyCopies {
                self.tick();
                std::hint::black_box(self.checksum.of(&self.grass).expect("it is between ticks"));
            }
            self.snapshots[(self.frames + tick) % (TICKS + 1)].clone_from(&self.grass);
        }
        // The game moves on by a tick in each frame, and so does the snapshot that it goes back to.
        self.frames += 1;
    }

    /// The frames played, if the newest snapshot is the game and the checksum is what a fresh one gives.
    fn digest(&mut self) -> u64 {
        let newest = &self.snapshots[(self.frames + TICKS - 1) % (TICKS + 1)];
        self.frames as u64
            * u64::from(
                *newest == self.grass
                    && self.checksum.of(&self.grass).ok() == Checksum::new().of(newest).ok(),
            )
    }
}

pub fn resimulate(rows: usize) -> Vec<Contestant> {
    [("sward", Way::Verb), ("sward-each", Way::Closure), ("copies", Way::OnlyCopies)]
        .map(|(name, way)| {
            contestant(name, Timeline::new(rows, way), Timeline::resimulate, Timeline::digest)
        })
        .into()
}

pub fn save(rows: usize) -> Vec<Contestant> {
    let pair = || (bulk::plant(Land { seed: 1, tufts: rows as u32 }), bulk::empty());
    let is_alike = |(grass, copy): &mut (Field<Tuft>, Field<Tuft>)| u64::from(grass == copy);
    let round_trip = |(grass, copy): &mut (Field<Tuft>, Field<Tuft>)| {
        grass.to_bytes().and_then(|save| copy.load_bytes(&save)).expect("it is between ticks")
    };
    vec![
        contestant("sward", pair(), round_trip, is_alike),
        contestant("clone", pair(), |(grass, copy)| *copy = grass.clone(), is_alike),
    ]
}
