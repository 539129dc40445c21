//! The rows of one selection, in whichever form is cheapest to run over.

use super::{Roster, StateSet};
use crate::collections::{Bits, Rows, Word};
use crate::kernel::{Effort, Scalar, filter, sort, tuning, vectorised};
use crate::work::Counter;
use std::ops::Range;

#[derive(Clone, Copy, Debug, Default)]
enum Form {
    Span(usize, usize),
    Words,
    /// Words that hold every live row, so that the rows they leave out are all dead.
    AllWords,
    /// The words, and the same rows in the list.
    Scattered,
    #[default]
    List,
    /// A state's own list, borrowed instead of copied.
    State(usize),
}

/// `form` says which of the buffers holds the rows. All are kept, so that a change of form allocates
/// nothing.
#[derive(Debug, Default)]
pub(crate) struct Picked {
    form: Form,
    words: Vec<Word>,
    list: Vec<u32>,
    /// For sorting, and for making one list from another.
    spare: Vec<u32>,
    ranked: Vec<(u64, u32)>,
}

impl Picked {
    #[inline]
    pub(crate) fn rows<'a>(&'a self, roster: &'a Roster) -> Rows<'a> {
        match self.form {
            Form::Span(start, end) => Rows::Span(start, end),
            Form::Words | Form::AllWords => Rows::Words(&self.words),
            Form::Scattered => Rows::Scattered(&self.words, &self.list),
            Form::List => Rows::List(&self.list),
            Form::State(state) => Rows::List(roster.list(state)),
        }
    }

    /// The rows, after [`detach`](Self::detach).
    #[inline]
    pub(crate) fn detached(&self) -> Rows<'_> {
        match self.form {
            Form::Span(start, end) => Rows::Span(start, end),
            Form::Words | Form::AllWords => Rows::Words(&self.words),
            Form::Scattered => Rows::Scattered(&self.words, &self.list),
            Form::List => Rows::List(&self.list),
            Form::State(_) => unreachable!("the selection was not detached"),
        }
    }

    /// Whether every row that it leaves out of its words is dead.
    #[inline]
    pub(crate) fn is_all_with_holes(&self) -> bool {
        matches!(self.form, Form::AllWords)
    }

    /// The state whose whole list this is, if it is one.
    #[inline]
    pub(crate) fn whole_state(&self) -> Option<usize> {
        if let Form::State(state) = self.form { Some(state) } else { None }
    }

    /// Stops borrowing a state's list, which is about to change.
    #[inline]
    pub(crate) fn detach(&mut self, roster: &Roster) {
        if let Form::State(state) = self.form {
            self.start_list().extend_from_slice(roster.list(state));
        }
    }

    /// As [`detach`](Self::detach), and gathers the rows into the form that suits a loop of this `effort`. Later verbs find that done.
    /// A list that has an order of its own keeps it, while a state's rows may come to be in row order.
    #[inline]
    pub(crate) fn gather(&mut self, roster: &Roster, effort: Effort) {
        if let Form::State(state) = self.form
            && tuning::scans_states_for_words(roster.list(state).len(), roster.states().len())
        {
            self.pick_dense(roster, roster.list(state).len(), move |found| found == state as u8);
        }
        self.detach(roster);
        self.list_if_scattered(effort);
    }

    #[inline]
    fn list_if_scattered(&mut self, effort: Effort) {
        if let Form::Words | Form::AllWords = self.form {
            let count = vectorised!(|_| Rows::Words(&self.words).len());
            if tuning::walks_list(count, self.words.len(), effort) {
                filter::list(self.words.iter().copied(), count, self.words.len(), &mut self.list);
                self.form = Form::Scattered;
            }
        }
    }

    /// Picks nothing, and gives the list to fill.
    #[inline]
    pub(crate) fn start_list(&mut self) -> &mut Vec<u32> {
        self.form = Form::List;
        self.list.clear();
        &mut self.list
    }

    /// Puts the list in row order, without repeats.
    #[inline]
    pub(crate) fn sort_list(&mut self) {
        if self.list.len() > 1 {
            sort::rows(&mut self.list, &mut self.spare);
            self.list.dedup();
        }
    }

    /// Puts a list that has no repeats in row order.
    #[inline]
    pub(crate) fn sort_distinct(&mut self) {
        sort::distinct_rows(&mut self.list, &mut self.spare);
    }

    #[inline]
    pub(crate) fn pick_span(&mut self, span: Range<usize>) {
        self.form = Form::Span(span.start, span.end);
    }

    #[inline]
    pub(crate) fn pick_range(&mut self, roster: &Roster, range: Range<usize>) {
        let end = range.end.min(roster.states().len());
        let range = range.start.min(end)..end;
        if roster.len() == roster.states().len() {
            return self.pick_span(range);
        }
        self.form = Form::Words;
        self.words.clear();
        if range.len() == roster.states().len() {
            self.form = Form::AllWords;
            roster.live().append_words(&mut self.words);
        } else {
            roster.live().words_in(range).for_each(|word| self.words.push(word));
        }
    }

    #[inline]
    pub(crate) fn pick_state(&mut self, roster: &Roster, state: usize) {
        let count = roster.list(state).len();
        if !tuning::scans_states(count, roster.states().len()) {
            self.form = Form::State(state);
        } else {
            self.pick_dense(roster, count, move |found| found == state as u8);
        }
    }

    pub(crate) fn pick_states(&mut self, roster: &Roster, states: StateSet) {
        let lists = states.members().map(|state| roster.list(state));
        let count: usize = lists.clone().map(<[u32]>::len).sum();
        if !tuning::scans_states(count, roster.states().len()) {
            let picked = self.start_list();
            lists.for_each(|list| picked.extend_from_slice(list));
        } else {
            self.pick_dense(roster, count, move |found| states.contains(found));
        }
    }

    /// Picks the rows of `set`, in row order.
    pub(crate) fn pick_set(&mut self, roster: &Roster, set: &Bits) {
        if tuning::lists_set(set.len(), roster.states().len()) {
            self.form = Form::List;
            filter::list(set.words(), set.len(), roster.states().len() / 64, &mut self.list);
        } else {
            self.pick_union([set].into_iter());
        }
    }

    /// Picks the rows that are in any of `sets`.
    pub(crate) fn pick_union<'a>(&mut self, sets: impl Iterator<Item = &'a Bits>) {
        self.form = Form::Words;
        self.words.clear();
        if sets.map(|set| set.append_words(&mut self.words)).count() > 1 {
            self.words.sort_unstable_by_key(|word| word.base);
            self.words.dedup_by(|later, first| {
                (later.base == first.base).then(|| first.mask |= later.mask).is_some()
            });
        }
        self.list_if_scattered(Effort::Light);
    }

    fn pick_dense(&mut self, roster: &Roster, count: usize, wanted: impl Fn(u8) -> bool + Copy) {
        if count == roster.len() {
            return self.pick_range(roster, 0..usize::MAX);
        }
        self.form = Form::Words;
        Counter::RowsVisited.add(roster.states().len());
        filter::scan(roster.states(), wanted, &mut self.words);
    }

    /// Keeps the rows that pass, in order.
    #[inline]
    pub(crate) fn retain(&mut self, roster: &Roster, mut keep: impl FnMut(usize) -> bool) {
        self.retain_words(
            roster,
            #[inline(always)]
            |word| word.and(word.fold(0, |mask, row| mask | u64::from(keep(row)) << (row % 64))),
        );
    }

    /// Keeps the rows whose byte in `marks` is not zero, in order.
    pub(crate) fn retain_marked(&mut self, roster: &Roster, marks: &[u8]) {
        vectorised!(|simd| self.retain_words(
            roster,
            #[inline(always)]
            |word| filter::passing(simd, word, marks, |mark| mark != 0),
        ));
    }

    /// As [`retain`](Self::retain), where `keep` gives the part of a word that passes.
    #[inline(always)]
    pub(crate) fn retain_words(&mut self, roster: &Roster, mut keep: impl FnMut(Word) -> Word) {
        self.detach(roster);
        Counter::RowsVisited.add(self.detached().work());
        if let Form::List = self.form {
            return filter::retain_from(0, &mut self.list, |row| keep(Word::of(row)).mask != 0);
        }
        if let Form::Span(start, end) = std::mem::replace(&mut self.form, Form::Words) {
            self.words.clear();
            self.words.extend(Word::covering(start..end));
        }
        let mut kept = 0;
        for index in 0..self.words.len() {
            self.words[kept] = keep(self.words[index]);
            kept += usize::from(self.words[kept].mask != 0);
        }
        self.words.truncate(kept);
    }

    /// Picks the list that `refill` makes from the present rows.
    #[inline]
    pub(crate) fn replace(&mut self, roster: &Roster, refill: impl FnOnce(Rows, &mut Vec<u32>)) {
        let mut list = std::mem::take(&mut self.spare);
        list.clear();
        Counter::RowsVisited.add(self.rows(roster).work());
        refill(self.rows(roster), &mut list);
        self.spare = std::mem::replace(&mut self.list, list);
        self.form = Form::List;
    }

    pub(crate) fn sort_by<T: Scalar>(&mut self, roster: &Roster, values: &[T]) {
        let mut ranked = std::mem::take(&mut self.ranked);
        ranked.clear();
        ranked.extend(self.rows(roster).iter().map(|row| (values[row].rank(), row as u32)));
        ranked.sort_unstable();
        self.start_list().extend(ranked.iter().map(|&(_, row)| row));
        self.ranked = ranked;
    }

    /// Takes a form that ascends, and so can be split between threads.
    pub(crate) fn make_ascending(&mut self, roster: &Roster) {
        self.gather(roster, Effort::Heavy);
        if let Form::List = self.form {
            self.sort_list();
            self.form = Form::Scattered;
            self.words.clear();
            self.words.extend(self.list.chunk_by(|a, b| a / 64 == b / 64).map(|rows| Word {
                base: rows[0] as usize / 64 * 64,
                mask: rows.iter().fold(0, |mask, row| mask | 1 << (row % 64)),
            }));
        }
    }

    /// Takes the form of a list of its own.
    #[inline]
    pub(crate) fn make_list(&mut self, roster: &Roster) {
        if let Form::List | Form::Scattered = self.form {
            self.form = Form::List;
        } else {
            self.replace(roster, |rows, list| rows.for_each(|row| list.push(row as u32)));
        }
    }

    #[inline]
    pub(crate) fn list(&self) -> &[u32] {
        &self.list
    }

    #[inline]
    pub(crate) fn list_mut(&mut self) -> &mut [u32] {
        &mut self.list
    }
}
