//! Sums of one hash for each row, which are brought up to date by taking a changed row's old hash out and putting its new one in.

use super::schema::Schema;
use super::serial::{Fault, mix, term};
use crate::collections::{History, keep_below};
use crate::kernel::{prefetch, with_later};
use crate::work::Counter;

/// What a [`Checksum`](crate::Checksum) remembers from one call to the next.
#[derive(Debug, Default)]
pub(super) struct Sums {
    /// One for each column and each part of the rosters and the bodies, in the order in which they are hashed.
    parts: Vec<RowSum>,
    changed: Vec<u32>,
}

#[derive(Debug, Default)]
struct RowSum {
    /// The part's histories, as they stood when it was last hashed.
    seen: Vec<History>,
    /// 32 bits for each row, which halves the cache misses. A change then goes unseen once in 2³².
    hashes: Vec<u32>,
    total: u64,
}

/// One working out of a game's hash.
#[derive(Debug)]
pub struct Hashing<'a> {
    pub(super) schema: &'a Schema,
    /// `None` for a hash that is taken only once.
    sums: Option<&'a mut Sums>,
    parts_done: usize,
}

/// What a row adds to a sum.
#[inline(always)]
pub(super) fn row_term(row: usize, hash: u64) -> u32 {
    term(mix(0, row as u64), hash) as u32
}

#[inline(always)]
pub(super) fn hash_words(words: impl IntoIterator<Item = u64>) -> u64 {
    words.into_iter().fold(0, mix)
}

impl<'a> Hashing<'a> {
    pub(super) fn new(schema: &'a Schema, sums: Option<&'a mut Sums>) -> Self {
        Self { schema, sums, parts_done: 0 }
    }

    /// Whether a `Checksum` is asking, which has the plain schema, and will ask again.
    pub(super) fn is_kept(&self) -> bool {
        self.sums.is_some()
    }

    /// The sum over the rows below `count` of what `hash` gives, which is `None` for a row that does not count. Between them,
    /// `histories` have every row for which that changes. `fetch` prefetches what `hash` will read.
    #[inline(always)]
    pub(super) fn sum_rows(
        &mut self,
        histories: &[&History],
        count: usize,
        fetch: impl Fn(usize),
        hash: impl Fn(usize) -> Result<Option<u64>, Fault>,
    ) -> Result<u64, Fault> {
        let term_of = |row| Ok(hash(row)?.map_or(0, |hash| row_term(row, hash)));
        let sums = self.sums.as_deref_mut().filter(|_| histories.iter().all(|own| own.is_on()));
        let Some(Sums { parts, changed }) = sums else {
            Counter::RowsVisited.add(count);
            return (0..count).try_fold(0, |total, row| Ok(total + u64::from(term_of(row)?)));
        };
        self.parts_done += 1;
        parts.resize_with(parts.len().max(self.parts_done), RowSum::default);
        // It is taken out meanwhile, so that an error or a panic leaves nothing that is half up to date.
        let mut part = std::mem::take(&mut parts[self.parts_done - 1]);
        part.find_changed(histories, count, changed);
        for (row, later) in with_later(changed) {
            fetch(later);
            prefetch(&part.hashes, later);
            let new = term_of(row)?;
            let old = std::mem::replace(&mut part.hashes[row], new);
            part.total = part.total + u64::from(new) - u64::from(old);
        }
        let total = part.total;
        parts[self.parts_done - 1] = part;
        Ok(total)
    }
}

impl RowSum {
    /// Fills `changed` with the rows to hash again, and takes the rows from `count` on out of the sum.
    fn find_changed(&mut self, histories: &[&History], count: usize, changed: &mut Vec<u32>) {
        if self.seen.len() != histories.len() {
            self.seen = histories.iter().map(|_| History::default()).collect();
        }
        changed.clear();
        let mut pairs = self.seen.iter().zip(histories);
        if pairs.all(|(seen, history)| seen.append_difference(history, changed, count)) {
            keep_below(changed, count);
        } else {
            changed.clear();
            changed.extend(0..count as u32);
        }
        Counter::RowsVisited.add(changed.len());
        self.seen.iter_mut().zip(histories).for_each(|(seen, history)| seen.clone_from(history));
        let gone = self.hashes.drain(count.min(self.hashes.len())..);
        self.total -= gone.map(u64::from).sum::<u64>();
        self.hashes.resize(count, 0);
    }
}
