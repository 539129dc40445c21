//! Random rows enter a state, that state's rows are visited, and they leave it.

use crate::harness::{Contestant, contestant, unordered};
use crate::support::dice::Dice;
use sward::prelude::*;

pub const JOB: &str =
    "1,000 random rows (or a tenth, if fewer) enter a state, are visited, and leave it";

table! {
    struct Counter { visits: u32 }
    enum Mode { Off, On }
}

/// Who enters, in each iteration. There are enough rounds that no cache can learn them.
pub struct Turns<T> {
    entrants: Vec<T>,
    per_turn: usize,
    next: usize,
}

impl<T: Copy> Turns<T> {
    pub fn new(ids: &[T]) -> Self {
        let (mut dice, mut ids, per_turn) = (Dice(2), ids.to_vec(), (ids.len() / 10).min(1000));
        let entrants = (0..256 * per_turn).map(|draw| {
            let place = draw % per_turn;
            let count = ids.len();
            ids.swap(place, place + dice.below((count - place) as u32) as usize);
            ids[place]
        });
        Self { entrants: entrants.collect(), per_turn, next: 0 }
    }

    pub fn next(&mut self) -> &[T] {
        self.next = (self.next + self.per_turn) % self.entrants.len();
        &self.entrants[self.next..][..self.per_turn]
    }
}

/// Of the visits of each row, in the order spawned.
pub fn digest(visits: impl IntoIterator<Item = u32>) -> u64 {
    unordered((0..).zip(visits).map(|(row, visits): (u64, _)| row << 32 | u64::from(visits)))
}

pub fn sward(rows: usize) -> Contestant {
    let mut table = Table::new();
    let ids: Vec<_> =
        table.spawn_many(Mode::Off, (0..rows).map(|_| Counter { visits: 0 })).ids().collect();
    let mut turns = Turns::new(&ids);
    let step = move |table: &mut Table<Counter>| {
        table.switch_many(turns.next(), Mode::On);
        table.select(Mode::On).each(|counter, _| *counter.visits += 1).switch(Mode::Off);
    };
    contestant("sward", table, step, |table| {
        digest(table.query(..).iter().map(|(_, counter)| *counter.visits))
    })
}
