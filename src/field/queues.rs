//! Waiting rows, in the order in which they are due. There is a queue for each state, and one for each tag.
//!
//! Rows that wait equally long leave in the order they came, so most go on the end of a list that is linked
//! through a column. The rest (waits of their own, other rates, clips at other speeds) go in a heap. Either way a row knows
//! its place, so leaving early takes it out at once.
//!
//! ```text
//! first → 7 ⇄ 2 ⇄ 9 ← last        links[2] = [7, 9]
//! heap  [(key, 4), (key, 0)]      links[0] = [IN_HEAP, 1]
//! ```

use crate::collections::{History, LazyColumn};
use crate::kernel::{prefetch, with_later};
use crate::reuse::clone_reusing;
use crate::work::Counter;
use std::hint::select_unpredictable;

/// The children of each entry of a heap. Four take one cache line, and make half as many levels as two.
const BRANCHES: usize = 4;

/// In place of a row: before the first, or after the last.
const END: u32 = u32::MAX - 1;
/// A link is the rows before and after. With this in place of the first, the row is in the heap, and the second is its index there.
const IN_HEAP: u32 = u32::MAX;
/// The link of a row that is not waiting. No real link looks so, since row 0 cannot be both before and after another.
const IDLE: [u32; 2] = [0; 2];

#[derive(Debug)]
struct Queue {
    first: u32,
    last: u32,
    /// No row of the list has a greater key.
    last_key: i64,
    /// Keys and rows, with the least key first. A row's true key may be later, or gone: see [`Queues::requeue`].
    heap: Vec<(i64, u32)>,
}

clone_reusing!(for Queue { first, last, last_key, heap });

/// A row's *key* orders it within its queue. A row is in at most one of these queues.
#[derive(Debug)]
pub(crate) struct Queues {
    queues: Vec<Queue>,
    links: LazyColumn<[u32; 2]>,
    /// The rows whose link has changed. A row's link changes whenever it moves in a heap, so these cover the heaps too.
    pub history: History,
}

clone_reusing!(for Queues { queues, links, history });

impl Queues {
    pub fn new(count: usize) -> Self {
        let queue = Queue { first: END, last: END, last_key: 0, heap: Vec::new() };
        Self {
            queues: vec![queue; count],
            links: LazyColumn::default(),
            history: History::default(),
        }
    }

    /// Queues `row`, which is not waiting. `capacity` is that of the field's dense columns.
    #[inline]
    pub fn start(&mut self, queue: usize, row: usize, key: i64, capacity: usize) {
        debug_assert_eq!(self.links.get(row), IDLE, "row {row} is not waiting yet");
        let mut links = Links(self.links.first_rows_mut(row + 1, capacity), &mut self.history);
        let queue = &mut self.queues[queue];
        match queue.last {
            END => queue.first = row as u32,
            last if queue.last_key <= key => links.write(last)[1] = row as u32,
            _ => {
                queue.heap.push((key, row as u32));
                return queue.sift_up(queue.heap.len() - 1, (key, row as u32), links);
            }
        }
        *links.write(row as u32) = [queue.last, END];
        queue.last = row as u32;
        queue.last_key = key;
    }

    /// Does nothing for a row that is not waiting.
    #[inline(always)]
    pub fn stop(&mut self, queue: usize, row: usize) {
        if self.links.get(row) != IDLE {
            self.unlink(queue, row);
        }
    }

    /// Gives `row` a new key, or with `None` stops it. It need not be waiting.
    ///
    /// A row in the heap is moved only if its key is now earlier. Otherwise it keeps the old one, and comes up too early, when the
    /// owner stops or starts it again. A timer whose rate goes up and down thus mostly stays where it is.
    #[inline]
    pub fn requeue(&mut self, queue: usize, row: usize, key: Option<i64>, capacity: usize) {
        let [IN_HEAP, index] = self.links.get(row) else {
            self.stop(queue, row);
            return key.into_iter().for_each(|key| self.start(queue, row, key, capacity));
        };
        let queue = &mut self.queues[queue];
        if let Some(key) = key.filter(|&key| key < queue.heap[index as usize].0) {
            let links = Links(self.links.first_rows_mut(0, 0), &mut self.history);
            queue.sift_up(index as usize, (key, row as u32), links);
        }
    }

    /// Prefetches the place of `row` in the heap. It reads what [`prefetch`](Self::prefetch) fetched, so call it later.
    #[inline(always)]
    pub fn prefetch_place(&self, queue: usize, row: usize) {
        if let [IN_HEAP, index] = self.links.get(row) {
            prefetch(&self.queues[queue].heap, index as usize);
        }
    }

    fn unlink(&mut self, queue: usize, row: usize) {
        let queue = &mut self.queues[queue];
        let mut links = Links(self.links.first_rows_mut(0, 0), &mut self.history);
        let [before, after] = std::mem::replace(links.write(row as u32), IDLE);
        if before == IN_HEAP {
            let (_, index) = (queue.heap.swap_remove(after as usize), after as usize);
            if let Some(&entry) = queue.heap.get(index) {
                let index = queue.sink_gap(index, &mut links);
                queue.sift_up(index, entry, links);
            }
        } else {
            *if before == END { &mut queue.first } else { &mut links.write(before)[1] } = after;
            *if after == END { &mut queue.last } else { &mut links.write(after)[0] } = before;
        }
    }

    #[inline(always)]
    pub fn prefetch(&self, row: usize) {
        prefetch(self.links.written(), row);
    }

    /// The least key in the queue, and its row. `key_of` gives the key of a row that is in the list.
    #[inline]
    pub fn earliest(&self, queue: usize, key_of: impl Fn(usize) -> i64) -> Option<(i64, usize)> {
        let Queue { first, heap, .. } = &self.queues[queue];
        let listed = (*first != END).then(|| (key_of(*first as usize), *first));
        listed.into_iter().chain(heap.first().copied()).min().map(|(key, row)| (key, row as usize))
    }

    /// As `clone_from`, for a copy that differs only in `rows`. `queue_of` gives the queue of a row that waits in the source.
    pub fn clone_rows_from(
        &mut self,
        source: &Self,
        rows: &[u32],
        queue_of: impl Fn(usize) -> usize,
        capacity: usize,
    ) {
        for (own, other) in self.queues.iter_mut().zip(&source.queues) {
            (own.first, own.last, own.last_key) = (other.first, other.last, other.last_key);
            own.heap.resize(other.heap.len(), (0, 0));
        }
        for (row, later) in with_later(rows) {
            self.prefetch(later);
            source.prefetch(later);
            let link = source.links.get(row);
            self.links.set(row, link, capacity);
            if let [IN_HEAP, index] = link {
                let (queue, index) = (queue_of(row), index as usize);
                self.queues[queue].heap[index] = source.queues[queue].heap[index];
            }
        }
        self.history.clone_from(&source.history);
    }

    pub fn shrink_to(&mut self, rows: usize) {
        self.links.shrink_to(rows);
        self.queues.iter_mut().for_each(|queue| queue.heap.shrink_to_fit());
    }

    /// `key_of` gives the key of each of `rows` that should be waiting in `queue`, and no other row should be.
    pub fn validate(&self, queue: usize, rows: &[u32], key_of: impl Fn(usize) -> Option<i64>) {
        let queue = &self.queues[queue];
        let mut waiting = Vec::new();
        let mut next = queue.first;
        while next != END {
            let [before, after] = self.links.get(next as usize);
            assert_eq!(
                before,
                waiting.last().copied().unwrap_or(END),
                "row {next} is linked both ways"
            );
            waiting.push(std::mem::replace(&mut next, after));
        }
        assert_eq!(
            queue.last,
            waiting.last().copied().unwrap_or(END),
            "a timer list knows its end"
        );
        let keys = waiting.iter().map(|&row| key_of(row as usize));
        assert!(keys.chain([Some(queue.last_key)]).is_sorted(), "a timer list is in order");
        for (index, &(key, row)) in queue.heap.iter().enumerate() {
            assert_eq!(
                self.links.get(row as usize),
                [IN_HEAP, index as u32],
                "row {row} knows its place"
            );
            assert!(
                key_of(row as usize).is_none_or(|own| own >= key),
                "row {row} does not come up late"
            );
            assert!(
                queue.heap[index.saturating_sub(1) / BRANCHES].0 <= key,
                "a timer heap is in order"
            );
            waiting.push(row);
        }
        let mut rows = rows.to_vec();
        rows.sort_unstable();
        waiting.sort_unstable();
        assert!(
            waiting.iter().all(|row| rows.binary_search(row).is_ok()),
            "only a queue's own rows wait in it"
        );
        let is_in_place =
            |row: &u32| key_of(*row as usize).is_none() || waiting.binary_search(row).is_ok();
        assert!(rows.iter().all(is_in_place), "each row that has an end is waiting for it");
    }
}

/// The links, lent out for writing, with the history that each write is noted in.
struct Links<'a>(&'a mut [[u32; 2]], &'a mut History);

impl Links<'_> {
    #[inline(always)]
    fn write(&mut self, row: u32) -> &mut [u32; 2] {
        self.1.note(row as usize);
        &mut self.0[row as usize]
    }
}

impl Queue {
    /// Puts `entry` in the heap's gap at `index`, or as far above it as its key belongs.
    #[inline]
    fn sift_up(&mut self, mut index: usize, entry: (i64, u32), mut links: Links) {
        Counter::RowsVisited.add(1);
        while let Some(parent) = index.checked_sub(1).map(|index| index / BRANCHES)
            && entry.0 < self.heap[parent].0
        {
            self.put(index, self.heap[parent], &mut links);
            index = parent;
        }
        self.put(index, entry, &mut links);
    }

    /// Moves the heap's gap at `index` down to the bottom, and gives where it ends up. The entry that fills it came from the bottom,
    /// and so mostly belongs there. Not comparing with that on the way down leaves no branch to mispredict.
    fn sink_gap(&mut self, mut index: usize, links: &mut Links) -> usize {
        loop {
            let first = BRANCHES * index + 1;
            let children = self.heap.get(first..).unwrap_or_default();
            let earlier = |a: (i64, usize), b: (i64, usize)| select_unpredictable(b.0 < a.0, b, a);
            let least = match children.first_chunk::<BRANCHES>() {
                Some([a, b, c, d]) => {
                    Some(earlier(earlier((a.0, 0), (b.0, 1)), earlier((c.0, 2), (d.0, 3))))
                }
                None => children.iter().map(|child| child.0).zip(0..).min(),
            };
            let Some((_, child)) = least else { return index };
            self.put(index, self.heap[first + child], links);
            index = first + child;
        }
    }

    #[inline(always)]
    fn put(&mut self, index: usize, entry: (i64, u32), links: &mut Links) {
        self.heap[index] = entry;
        *links.write(entry.1) = [IN_HEAP, index as u32];
    }
}
