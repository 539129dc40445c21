//! The rows that have each tag, and until when.
//!
//! ```text
//! row     0    1    2    3
//! rows    .    1    .    1
//! ends    0   90    0   ENDLESS        queue: 1
//! ```

use crate::collections::{Bits, History, LazyColumn};
use crate::field::queues::Queues;
use crate::kernel::prefetch;
use crate::reuse::clone_reusing;

/// The end of a tag that lasts until it is taken off.
pub(crate) const ENDLESS: u64 = u64::MAX;

/// One tag.
#[derive(Debug)]
struct Tagged {
    rows: Bits,
    /// The moment at which each row loses it, and zero for a row that does not have it.
    ends: LazyColumn<u64>,
    /// One queue, of the rows whose end is not [`ENDLESS`]. Its history serves `rows` and `ends` too.
    queue: Queues,
}

clone_reusing!(for Tagged { rows, ends, queue });

/// All of a field's tags. Every write goes through [`Tagged::set`], which notes it. `capacity` is that of the field's dense columns.
#[derive(Debug)]
pub(crate) struct Tags {
    tags: Vec<Tagged>,
}

clone_reusing!(for Tags { tags });

impl Tagged {
    #[inline]
    fn end(&self, row: usize) -> Option<u64> {
        Some(self.ends.get(row)).filter(|&end| end != 0)
    }

    fn set(&mut self, row: usize, end: Option<u64>, capacity: usize) {
        self.queue.history.note(row);
        self.store(row, end, capacity);
        let key = end.filter(|&end| end != ENDLESS).map(|end| end as i64);
        match end {
            Some(_) => self.queue.requeue(0, row, key, capacity),
            None => self.queue.stop(0, row),
        }
    }

    #[inline]
    fn store(&mut self, row: usize, end: Option<u64>, capacity: usize) {
        self.ends.set(row, end.unwrap_or(0), capacity);
        if end.is_some() { self.rows.insert(row) } else { self.rows.remove(row) }
    }
}

impl Tags {
    pub fn new(count: usize) -> Self {
        let new = |_| Tagged {
            rows: Bits::default(),
            ends: LazyColumn::default(),
            queue: Queues::new(1),
        };
        Self { tags: (0..count).map(new).collect() }
    }

    #[inline]
    pub fn rows(&self, tag: usize) -> &Bits {
        &self.tags[tag].rows
    }

    /// When `row` loses `tag`, if it has it.
    #[inline]
    pub fn end(&self, tag: usize, row: usize) -> Option<u64> {
        self.tags[tag].end(row)
    }

    /// Prefetches what giving `row` the tag touches.
    #[inline(always)]
    pub fn prefetch(&self, tag: usize, row: usize) {
        prefetch(self.tags[tag].ends.written(), row);
        self.tags[tag].queue.prefetch(row);
    }

    /// Gives `row` the tag until `end`, unless it has it for longer already.
    #[inline]
    pub fn extend(&mut self, tag: usize, row: usize, end: u64, capacity: usize) {
        if self.end(tag, row) < Some(end) {
            self.tags[tag].set(row, Some(end), capacity);
        }
    }

    /// Takes the tag off `row`, and says whether it was there.
    #[inline]
    pub fn remove(&mut self, tag: usize, row: usize) -> bool {
        let tagged = &mut self.tags[tag];
        tagged.rows.contains(row).then(|| tagged.set(row, None, 0)).is_some()
    }

    #[inline(always)]
    pub fn remove_all(&mut self, row: usize) {
        (0..self.tags.len()).for_each(|tag| _ = self.remove(tag, row));
    }

    /// Takes the tag off every row whose end has come by `now`, and appends those to `rows`, in an order that is a matter of history.
    /// `fetch` is told each of them early, to prefetch what the caller will read.
    #[inline]
    pub fn remove_due(&mut self, tag: usize, now: u64, rows: &mut Vec<u32>, fetch: impl Fn(usize)) {
        let tagged = &mut self.tags[tag];
        while let Some((key, row)) = tagged.queue.earliest(0, |row| tagged.ends.get(row) as i64)
            && key <= now as i64
        {
            prefetch(tagged.ends.written(), row);
            fetch(row);
            tagged.queue.stop(0, row);
            // A row whose tag was made longer comes up early, and goes back.
            let end = tagged.end(row).filter(|&end| end > now);
            tagged.set(row, end, 0);
            rows.extend(end.is_none().then_some(row as u32));
        }
    }

    /// Gives the row `to`, which has no tags, those of `from`.
    pub fn copy(&mut self, from: usize, to: usize, capacity: usize) {
        self.tags.iter_mut().for_each(|tagged| tagged.set(to, tagged.end(from), capacity));
    }

    pub fn clear(&mut self) {
        for tagged in &mut self.tags {
            std::mem::take(&mut tagged.rows).iter().for_each(|row| tagged.set(row, None, 0));
        }
    }

    pub fn shrink_to(&mut self, rows: usize) {
        for tagged in &mut self.tags {
            tagged.rows.shrink_to_fit();
            tagged.ends.shrink_to(rows);
            tagged.queue.shrink_to(rows);
        }
    }

    /// It has every row for which [`end`](Self::end) changes.
    #[cfg(feature = "serde")]
    pub fn history(&self, tag: usize) -> &History {
        &self.tags[tag].queue.history
    }

    pub fn histories_mut(&mut self) -> impl Iterator<Item = &mut History> {
        self.tags.iter_mut().map(|tagged| &mut tagged.queue.history)
    }

    /// As `clone_from`, at the cost of the rows that differ if those are known and few. `source` has `table_rows`.
    pub fn clone_changes_from(&mut self, source: &Self, table_rows: usize, space: &mut Vec<u32>) {
        for (own, other) in self.tags.iter_mut().zip(&source.tags) {
            match own.queue.history.few_differing(&other.queue.history, table_rows, space) {
                Some(rows) => {
                    for row in rows.iter().map(|&row| row as usize) {
                        own.store(row, other.end(row), table_rows);
                    }
                    own.queue.clone_rows_from(&other.queue, rows, |_| 0, table_rows);
                }
                None => own.clone_from(other),
            }
        }
    }

    pub fn validate(&self, live: &Bits) {
        for tagged in &self.tags {
            tagged.rows.validate();
            let ends = tagged.ends.written().iter().enumerate();
            let rows: Vec<_> =
                ends.filter(|(_, end)| **end != 0).map(|(row, _)| row as u32).collect();
            assert!(
                tagged.rows.iter().map(|row| row as u32).eq(rows.clone()),
                "a tag lists the rows that have an end"
            );
            assert!(tagged.rows.iter().all(|row| live.contains(row)), "tagged rows live");
            let key = |row| tagged.end(row).filter(|&end| end != ENDLESS).map(|end| end as i64);
            tagged.queue.validate(0, &rows, key);
        }
    }
}

impl PartialEq for Tags {
    fn eq(&self, other: &Self) -> bool {
        self.tags.iter().zip(&other.tags).all(|(own, other)| {
            own.rows == other.rows && own.rows.iter().all(|row| own.end(row) == other.end(row))
        })
    }
}
