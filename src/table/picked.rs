//! The rows of one selection, in whichever form is cheapest to run over.

use super::{Roster, StateSet};
use crate::collections::{Rows, Word};
use crate::kernel::{Scalar, at_full_width, filter, sort};
use crate::work::Counter;
use std::ops::Range;

/// A state is read from its list while it has less than one row in this many. Past that, a scan
/// of the state bytes is quicker and lets the operations after it run as vectors.
const DENSE: usize = 8;

#[derive(Clone, Copy, Debug, Default)]
enum Form {
    Span(usize, usize),
    Words,
    /// The same, when they are just the live rows.
    AllWords,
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
        if count * DENSE < roster.states().len() {
            self.form = Form::State(state);
        } else {
            self.pick_dense(roster, count, move |found| found == state as u8);
        }
    }

    pub(crate) fn pick_states(&mut self, roster: &Roster, states: StateSet, declared: usize) {
        let lists = (0..declared)
            .filter(|&state| states.contains(state as u8))
            .map(|state| roster.list(state));
        let count: usize = lists.clone().map(<[u32]>::len).sum();
        if count * DENSE < roster.states().len() {
            let picked = self.start_list();
            lists.for_each(|list| picked.extend_from_slice(list));
        } else {
            self.pick_dense(roster, count, move |found| states.contains(found));
        }
    }

    fn pick_dense(&mut self, roster: &Roster, count: usize, wanted: impl Fn(u8) -> bool + Copy) {
        if count == roster.len() {
            return self.pick_range(roster, 0..usize::MAX);
        }
        self.form = Form::Words;
        self.words.clear();
        Counter::RowsVisited.add(roster.states().len());
        at_full_width!(|simd| {
            for word in Word::covering(0..roster.states().len()) {
                let word = filter::passing(simd, word, roster.states(), wanted);
                self.words.extend((word.mask != 0).then_some(word));
            }
        });
    }

    /// Keeps the rows that pass, in order.
    #[inline]
    pub(crate) fn retain(&mut self, roster: &Roster, mut keep: impl FnMut(usize) -> bool) {
        self.detach(roster);
        Counter::RowsVisited.add(self.detached().work());
        if let Form::Span(start, end) = self.form {
            self.form = Form::Words;
            self.words.clear();
            self.words.extend(Word::covering(start..end));
        }
        if let Form::AllWords = self.form {
            self.form = Form::Words;
        }
        match self.form {
            Form::Words => self.words.retain_mut(|word| {
                word.mask = (*word).fold(0, |mask, row| mask | u64::from(keep(row)) << (row % 64));
                word.mask != 0
            }),
            _ => filter::retain_from(0, &mut self.list, keep),
        }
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
        self.detach(roster);
        if let Form::List = self.form {
            self.sort_list();
            self.form = Form::Words;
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
        if !matches!(self.form, Form::List) {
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
