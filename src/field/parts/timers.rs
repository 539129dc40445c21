//! The rows of each state in the order in which they are due to leave it.
//!
//! Rows that wait equally long leave in the order they came, so most go on the end of a list that is linked
//! through a column. The rest (clips at other speeds, rows given an age) go in a heap. Either way a row knows
//! its place, so leaving early takes it out at once and nothing is ever left to clean up.
//!
//! ```text
//! first → 7 ⇄ 2 ⇄ 9 ← last        links[2] = [7, 9]
//! heap  [(key, 4), (key, 0)]      links[0] = [IN_HEAP, 1]
//! ```

use crate::collections::{History, LazyColumn};
use crate::kernel::{prefetch, with_later};
use crate::reuse::clone_reusing;
use crate::work::Counter;

/// In place of a row: before the first, or after the last.
const END: u32 = u32::MAX - 1;
/// In place of the row before, when the other half is an index into the heap.
const IN_HEAP: u32 = u32::MAX;
/// The link of a row that is not waiting. No real link looks so, since row 0 cannot be both before and after another.
const IDLE: [u32; 2] = [0; 2];

#[derive(Debug)]
struct Queue {
    first: u32,
    last: u32,
    /// No row of the list has a greater key.
    last_key: u64,
    /// Keys and rows, with the least key first.
    heap: Vec<(u64, u32)>,
}

clone_reusing!(for Queue { first, last, last_key, heap });

/// A row's *key* orders it among those of its state, and must not change while it waits.
#[derive(Debug)]
pub(crate) struct Timers {
    queues: Vec<Queue>,
    links: LazyColumn<[u32; 2]>,
    /// The rows whose link has changed. A row's link changes whenever it moves in a heap, so these cover the heaps too.
    pub history: History,
}

clone_reusing!(for Timers { queues, links, history });

impl Timers {
    pub fn new(states: usize) -> Self {
        let queue = Queue { first: END, last: END, last_key: 0, heap: Vec::new() };
        Self {
            queues: vec![queue; states],
            links: LazyColumn::default(),
            history: History::default(),
        }
    }

    /// Queues `row`, which is not waiting. `capacity` is that of the field's dense columns.
    #[inline]
    pub fn start(&mut self, state: usize, row: usize, key: u64, capacity: usize) {
        debug_assert_eq!(self.links.get(row), IDLE, "row {row} is not waiting yet");
        let mut links = Links(self.links.first_rows_mut(row + 1, capacity), &mut self.history);
        let queue = &mut self.queues[state];
        match queue.last {
            END => queue.first = row as u32,
            last if queue.last_key <= key => links.write(last)[1] = row as u32,
            _ => {
                queue.heap.push((key, row as u32));
                return queue.sift(queue.heap.len() - 1, links);
            }
        }
        *links.write(row as u32) = [queue.last, END];
        queue.last = row as u32;
        queue.last_key = key;
    }

    /// Does nothing for a row that is not waiting.
    #[inline(always)]
    pub fn stop(&mut self, state: usize, row: usize) {
        if self.links.get(row) != IDLE {
            self.unlink(state, row);
        }
    }

    fn unlink(&mut self, state: usize, row: usize) {
        let queue = &mut self.queues[state];
        let mut links = Links(self.links.first_rows_mut(0, 0), &mut self.history);
        let [before, after] = std::mem::replace(links.write(row as u32), IDLE);
        if before == IN_HEAP {
            queue.heap.swap_remove(after as usize);
            if (after as usize) < queue.heap.len() {
                queue.sift(after as usize, links);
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

    /// The rows at the head of the list and of the heap, one of which is due first.
    #[inline]
    pub fn heads(&self, state: usize) -> [Option<usize>; 2] {
        let queue = &self.queues[state];
        [
            (queue.first != END).then_some(queue.first as usize),
            queue.heap.first().map(|&(_, row)| row as usize),
        ]
    }

    /// As `clone_from`, for a copy that differs only in `rows`. `states` are the source's.
    pub fn clone_rows_from(&mut self, source: &Self, rows: &[u32], states: &[u8]) {
        for (own, other) in self.queues.iter_mut().zip(&source.queues) {
            (own.first, own.last, own.last_key) = (other.first, other.last, other.last_key);
            own.heap.resize(other.heap.len(), (0, 0));
        }
        for (row, later) in with_later(rows) {
            self.prefetch(later);
            source.prefetch(later);
            let link = source.links.get(row);
            self.links.set(row, link, states.len());
            if let [IN_HEAP, index] = link {
                let (state, index) = (usize::from(states[row]), index as usize);
                self.queues[state].heap[index] = source.queues[state].heap[index];
            }
        }
        self.history.clone_from(&source.history);
    }

    pub fn shrink_to(&mut self, rows: usize) {
        self.links.shrink_to(rows);
        self.queues.iter_mut().for_each(|queue| queue.heap.shrink_to_fit());
    }

    /// `rows` are those in `state`, and `key_of` gives the key of each that should be waiting.
    pub fn validate(&self, state: usize, rows: &[u32], key_of: impl Fn(usize) -> Option<u64>) {
        let queue = &self.queues[state];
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
            assert_eq!(key_of(row as usize), Some(key), "row {row} has kept its key");
            assert!(queue.heap[index.saturating_sub(1) / 2].0 <= key, "a timer heap is in order");
            waiting.push(row);
        }
        let mut expected: Vec<_> =
            rows.iter().copied().filter(|&row| key_of(row as usize).is_some()).collect();
        expected.sort_unstable();
        waiting.sort_unstable();
        assert_eq!(waiting, expected, "each row that has an exit is waiting for it");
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
    /// Moves the heap's entry at `index` up or down to where it belongs.
    fn sift(&mut self, mut index: usize, mut links: Links) {
        let heap = self.heap.as_mut_slice();
        let entry = heap[index];
        Counter::RowsVisited.add(1);
        loop {
            let left = 2 * index + 1;
            let child =
                left + usize::from(left + 1 < heap.len() && heap[left + 1].0 < heap[left].0);
            let next = match index.checked_sub(1).map(|index| index / 2) {
                Some(parent) if entry.0 < heap[parent].0 => parent,
                _ if heap.get(child).is_some_and(|child| child.0 < entry.0) => child,
                _ => index,
            };
            heap[index] = if next == index { entry } else { heap[next] };
            *links.write(heap[index].1) = [IN_HEAP, index as u32];
            if next == index {
                return;
            }
            index = next;
        }
    }
}
