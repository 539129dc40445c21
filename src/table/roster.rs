//! Which rows live, and in which state.

use super::{Id, State, StateSet};
use crate::collections::{Bits, History};
use crate::kernel::{prefetch, with_later};
use crate::reuse::clone_reusing;
use crate::work::Counter;
use std::num::NonZeroU32;

/// The most rows in a table or a field, and one more than the greatest key of a grid: 2²⁸.
pub const MAX_ROWS: usize = 1 << 28;

/// The state of a row that is free or retired.
const DEAD: u8 = u8::MAX;

/// A free row whose generation is past this is never trimmed away, because new rows would have to start above it, and would
/// soon retire. So every new row has at least 2³¹ lives.
const WORN: NonZeroU32 = NonZeroU32::new(1 << 31).unwrap();

#[derive(Clone, Copy, Debug)]
struct Slot {
    /// The generation of the row's occupant, or while the row is free, that of the next one.
    generation: NonZeroU32,
    /// Where the row stands in its state's list, which is what makes leaving it O(1), or in the free list.
    place: u32,
}

/// Each live row is in one list, and knows where. It leaves by having the list's last row take its
/// place.
///
/// ```text
/// row      0  1  2  3  4       lists[0]  [3, 0]
/// states   0  1  -  0  -       lists[1]  [1]
/// place    1  0  .  0  .       free      [4, 2]
/// ```
///
/// States are bytes in an array of their own, so that a dense state is found by a vector scan.
#[derive(Debug)]
pub(crate) struct Roster {
    states: Vec<u8>,
    slots: Vec<Slot>,
    lists: Vec<Vec<u32>>,
    /// Reused from the back. A dead row that is not here has retired.
    free: Vec<u32>,
    live: Bits,
    /// Where new rows start: past every generation of the rows that were trimmed away.
    first_generation: NonZeroU32,
    /// The rows whose entry in `states` or `slots` has changed. The lists and `live` follow from those two.
    history: History,
}

clone_reusing!(for Roster { states, slots, lists, free, live, first_generation, history });

impl Roster {
    pub(crate) fn new(states: usize) -> Self {
        Self {
            states: Vec::new(),
            slots: Vec::new(),
            lists: vec![Vec::new(); states],
            free: Vec::new(),
            live: Bits::default(),
            first_generation: NonZeroU32::MIN,
            history: History::default(),
        }
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.live.len()
    }

    /// The state index of each row, live or not.
    #[inline]
    pub(crate) fn states(&self) -> &[u8] {
        &self.states
    }

    #[inline]
    pub(crate) fn state<S: State>(&self, row: usize) -> S {
        S::ALL[usize::from(self.states[row])]
    }

    #[inline]
    pub(crate) fn list(&self, state: usize) -> &[u32] {
        &self.lists[state]
    }

    /// The lists of these states.
    #[inline]
    pub(crate) fn lists_of(&self, states: StateSet) -> impl Iterator<Item = &[u32]> + Clone {
        (0..=u8::MAX)
            .zip(&self.lists)
            .filter(move |(state, _)| states.contains(*state))
            .map(|(_, list)| list.as_slice())
    }

    #[inline]
    pub(crate) fn count_in(&self, states: StateSet) -> usize {
        self.lists_of(states).map(<[u32]>::len).sum()
    }

    /// Adds the rows in these states to `rows`, from their lists or as what the other lists leave.
    pub(crate) fn collect(&self, states: StateSet, rows: &mut Bits) {
        let count = self.count_in(states);
        Counter::RowsVisited.add(count.min(self.len() - count));
        if 2 * count > self.len() && rows.len() == 0 {
            rows.insert_all(&self.live);
            self.lists_of(StateSet(!states.0)).flatten().for_each(|&row| rows.remove(row as usize));
        } else {
            self.lists_of(states).flatten().for_each(|&row| rows.insert(row as usize));
        }
    }

    #[inline]
    pub(crate) fn live(&self) -> &Bits {
        &self.live
    }

    #[inline]
    pub(crate) fn id<R>(&self, row: usize) -> Id<R> {
        Id::new(row, self.slots[row].generation)
    }

    #[inline]
    pub(crate) fn find<R>(&self, id: Id<R>) -> Option<usize> {
        let row = id.row();
        (self.slots.get(row)?.generation == id.generation() && self.states[row] != DEAD)
            .then_some(row)
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, row: usize) {
        prefetch(&self.slots, row);
        prefetch(&self.states, row);
    }

    /// Prefetches the entry of `row` in its state's list. It reads what [`prefetch`](Self::prefetch) fetched, so call it later.
    #[inline(always)]
    pub(crate) fn prefetch_place(&self, row: usize) {
        if let Some((list, slot)) = self
            .states
            .get(row)
            .and_then(|&state| self.lists.get(usize::from(state)))
            .zip(self.slots.get(row))
        {
            prefetch(list, slot.place as usize);
        }
    }

    /// The row that `add` will hand out.
    pub(crate) fn next_row(&self) -> usize {
        self.free.last().map_or(self.states.len(), |&row| row as usize)
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, state: usize) -> usize {
        let row = match self.free.pop() {
            Some(row) => row as usize,
            None => self.grow(),
        };
        self.enlist(row, state);
        self.live.insert(row);
        row
    }

    fn grow(&mut self) -> usize {
        let row = self.states.len();
        assert!(row < MAX_ROWS, "a table holds at most {MAX_ROWS} rows");
        if row == self.slots.capacity() {
            Counter::RowsVisited.add(row);
        }
        self.states.push(DEAD);
        self.slots.push(Slot { generation: self.first_generation, place: 0 });
        row
    }

    #[inline(always)]
    pub(crate) fn remove(&mut self, row: usize) {
        self.delist(row);
        self.states[row] = DEAD;
        self.live.remove(row);
        let generation = &mut self.slots[row].generation;
        if let Some(next) = generation.checked_add(1) {
            *generation = next;
            self.slots[row].place = self.free.len() as u32;
            self.free.push(row as u32);
        }
    }

    #[inline(always)]
    pub(crate) fn switch(&mut self, row: usize, state: usize) {
        self.delist(row);
        self.enlist(row, state);
    }

    /// Gives a live row a new generation and `state`, unless it has had its last.
    #[inline(always)]
    pub(crate) fn renew(&mut self, row: usize, state: usize) -> bool {
        let generation = &mut self.slots[row].generation;
        let Some(next) = generation.checked_add(1) else { return false };
        *generation = next;
        self.history.note(row);
        if usize::from(self.states[row]) != state {
            self.switch(row, state);
        }
        true
    }

    /// Empties one state into another, which saves taking each row out of its list.
    pub(crate) fn switch_all(&mut self, from: usize, to: usize) {
        let Ok([from, list]) = self.lists.get_disjoint_mut([from, to]) else { return };
        self.history.note_rows(crate::collections::Rows::List(from));
        let states = self.states.as_mut_slice();
        let slots = self.slots.as_mut_slice();
        for (place, &row) in (list.len() as u32..).zip(&*from) {
            states[row as usize] = to as u8;
            slots[row as usize].place = place;
        }
        list.append(from);
    }

    #[inline(always)]
    fn enlist(&mut self, row: usize, state: usize) {
        let list = &mut self.lists[state];
        self.states[row] = state as u8;
        self.slots[row].place = list.len() as u32;
        list.push(row as u32);
        self.history.note(row);
    }

    #[inline(always)]
    fn delist(&mut self, row: usize) {
        debug_assert!(self.live.contains(row), "row {row} is live");
        let list = &mut self.lists[usize::from(self.states[row])];
        let place = self.slots[row].place;
        let last = list[list.len() - 1];
        list[place as usize] = last;
        list.pop();
        self.slots[last as usize].place = place;
        self.history.note(row);
        self.history.note(last as usize);
    }

    /// Makes room for `additional` live rows, and gives the number of rows by which the columns should be able to grow.
    pub(crate) fn reserve(&mut self, state: Option<usize>, additional: usize) -> usize {
        let rows = self.states.len();
        let mut fresh = additional.saturating_sub(self.free.len());
        assert!(fresh <= MAX_ROWS - rows, "a table holds at most {MAX_ROWS} rows");
        let mut listed = additional;
        if rows + fresh > self.slots.capacity() {
            // A level is filled in one call, and the next spawn would otherwise copy it all.
            let headroom = (rows + fresh) / 16;
            Counter::RowsVisited.add(rows);
            fresh += headroom;
            listed += headroom;
        }
        self.states.reserve(fresh);
        self.slots.reserve(fresh);
        state.into_iter().for_each(|state| self.lists[state].reserve(listed));
        fresh
    }

    /// Drops the free rows at the end, orders the rest so that the lowest is reused first, and gives the number of rows left.
    pub(crate) fn trim(&mut self) -> usize {
        self.free.sort_unstable();
        while let Some(row) = self.free.pop_if(|&mut row| {
            row as usize + 1 == self.states.len() && self.slots[row as usize].generation <= WORN
        }) {
            self.first_generation = self.first_generation.max(self.slots[row as usize].generation);
            self.states.pop();
        }
        self.free.reverse();
        self.slots.truncate(self.states.len());
        self.place_free_rows();
        self.history.restart();
        self.states.len()
    }

    fn place_free_rows(&mut self) {
        (0..).zip(&self.free).for_each(|(place, &row)| self.slots[row as usize].place = place);
    }

    pub(crate) fn history(&self) -> &History {
        &self.history
    }

    pub(crate) fn history_mut(&mut self) -> &mut History {
        &mut self.history
    }

    fn has_retired(&self, row: usize) -> bool {
        self.states[row] == DEAD
            && self.free.get(self.slots[row].place as usize) != Some(&(row as u32))
    }

    /// As `clone_from`, for a copy that differs only in `rows`. A place in a list can only differ if the row that stands there has
    /// been noted, so writing each of `rows` into its place mends the lists too.
    pub(crate) fn clone_rows_from(&mut self, source: &Self, rows: &mut Vec<u32>) {
        let count = source.states.len();
        self.states.resize(count, DEAD);
        self.slots.resize(count, Slot { generation: self.first_generation, place: 0 });
        self.free.resize(source.free.len(), 0);
        self.lists
            .iter_mut()
            .zip(&source.lists)
            .for_each(|(own, other)| own.resize(other.len(), 0));
        let gone = rows.extract_if(.., |row| *row as usize >= count);
        gone.for_each(|row| self.live.remove(row as usize));
        for (row, later) in with_later(rows) {
            self.prefetch(later);
            source.prefetch(later);
            match (self.states[row], source.states[row]) {
                (DEAD, DEAD) => {}
                (DEAD, _) => self.live.insert(row),
                (_, DEAD) => self.live.remove(row),
                _ => {}
            }
            (self.states[row], self.slots[row]) = (source.states[row], source.slots[row]);
        }
        for (row, later) in with_later(rows) {
            self.prefetch_place(later);
            if !source.has_retired(row) {
                let list =
                    self.lists.get_mut(usize::from(self.states[row])).unwrap_or(&mut self.free);
                list[self.slots[row].place as usize] = row as u32;
            }
        }
        self.history.clone_from(&source.history);
    }

    pub(crate) fn shrink_to_fit(&mut self) {
        self.states.shrink_to_fit();
        self.slots.shrink_to_fit();
        self.lists.iter_mut().for_each(Vec::shrink_to_fit);
        self.free.shrink_to_fit();
        self.live.shrink_to_fit();
    }

    pub(crate) fn validate(&self) {
        self.live.validate();
        for (state, list) in self.lists.iter().enumerate() {
            for (place, row) in list.iter().map(|&row| row as usize).enumerate() {
                assert_eq!(
                    usize::from(self.states[row]),
                    state,
                    "row {row} is in its state's list"
                );
                assert_eq!(self.slots[row].place as usize, place, "row {row} knows its place");
            }
        }
        assert_eq!(
            self.lists.iter().map(Vec::len).sum::<usize>(),
            self.len(),
            "every live row is listed"
        );
        let mut free = bitvec::bitvec![0; self.states.len()];
        for row in self.free.iter().map(|&row| row as usize) {
            assert!(!free.replace(row, true), "row {row} is free only once");
            assert!(!self.has_retired(row), "row {row} knows its place among the free");
        }
        for (row, &state) in self.states.iter().enumerate() {
            assert_eq!(self.live.contains(row), state != DEAD, "row {row} has a state if it lives");
            let retired = self.slots[row].generation == NonZeroU32::MAX;
            let expected = if free[row] { state == DEAD } else { state != DEAD || retired };
            assert!(expected, "row {row} is live, free or retired");
        }
    }

    pub(crate) fn generations(&self) -> impl ExactSizeIterator<Item = NonZeroU32> + Clone {
        self.slots.iter().map(|slot| slot.generation)
    }
}

#[cfg(feature = "serde")]
impl Roster {
    /// The generation of `row`, and its place in its state's list or the free list, as one number to hash.
    pub(crate) fn standing(&self, row: usize) -> u64 {
        let Slot { generation, place } = self.slots[row];
        u64::from(generation.get()) << 32
            | u64::from(if self.has_retired(row) { u32::MAX } else { place })
    }

    pub(crate) fn free_rows(&self) -> &[u32] {
        &self.free
    }

    pub(crate) fn first_generation(&self) -> NonZeroU32 {
        self.first_generation
    }

    /// Puts a roster together from untrusted parts, checking every invariant.
    pub(crate) fn assemble(
        generations: Vec<NonZeroU32>,
        first_generation: NonZeroU32,
        free: Vec<u32>,
        lists: Vec<Vec<u32>>,
    ) -> Result<Self, String> {
        let rows = generations.len();
        if rows > MAX_ROWS {
            return Err(format!("it has {rows} rows, and the limit is {MAX_ROWS}"));
        }
        use crate::collections::{WORD, Word};
        const UNLISTED: u32 = u32::MAX;
        let unlisted = |generation| Slot { generation, place: UNLISTED };
        let mut slots: Vec<_> = generations.into_iter().map(unlisted).collect();
        let mut states = vec![DEAD; rows];
        for (state, list) in (0..=u8::MAX).zip(&lists).chain([(DEAD, &free)]) {
            for (place, &row) in (0..).zip(list) {
                let slot = slots.get_mut(row as usize).filter(|slot| slot.place == UNLISTED);
                slot.ok_or_else(|| format!("row {row} is listed twice or does not exist"))?.place =
                    place;
                states[row as usize] = state;
            }
        }
        let is_lost = |slot: &Slot| slot.place == UNLISTED && slot.generation != NonZeroU32::MAX;
        if let Some(row) = slots.iter().position(is_lost) {
            return Err(format!("row {row} is neither live, free nor retired"));
        }
        let mut live = Bits::default();
        for (base, states) in (0..).step_by(WORD).zip(states.chunks(WORD)) {
            let mask =
                states.iter().rev().fold(0, |mask, &state| mask << 1 | u64::from(state != DEAD));
            live.insert_word(Word { base, mask });
        }
        // Older saves may start new rows at a generation so high that each would retire at once.
        let first_generation = first_generation.min(WORN);
        Ok(Self { states, slots, lists, free, live, first_generation, history: History::default() })
    }
}

impl PartialEq for Roster {
    fn eq(&self, other: &Self) -> bool {
        (&self.lists, &self.free, self.first_generation)
            == (&other.lists, &other.free, other.first_generation)
            && self.generations().eq(other.generations())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_at_its_last_generation_retires_and_its_ids_stay_dead() {
        let mut roster = Roster::new(1);
        roster.first_generation = NonZeroU32::new(u32::MAX - 1).unwrap();
        let mut ids = Vec::new();
        for expected_row in [0, 0, 1, 1, 2] {
            assert_eq!(roster.add(0), expected_row);
            assert!(ids.iter().all(|&old| roster.find::<()>(old).is_none()));
            ids.push(roster.id(expected_row));
            roster.remove(expected_row);
        }
        assert_eq!(roster.trim(), 3, "retired and worn rows are never trimmed");
        let row = roster.add(0);
        assert!(!ids.contains(&roster.id(row)));
    }

    #[test]
    fn a_worn_row_does_not_shorten_the_lives_of_new_ones() {
        for spent in [u32::MAX - 1, u32::MAX - 9, 1 << 31] {
            let mut roster = Roster::new(1);
            roster.add(0);
            roster.slots[0].generation = NonZeroU32::new(spent).unwrap();
            let old = roster.id::<()>(0);
            roster.remove(0);
            roster.trim();
            for _ in 0..1000 {
                let row = roster.add(0);
                assert!(row < 2 && roster.find(old).is_none());
                roster.remove(row);
            }
            roster.validate();
        }
    }
}
