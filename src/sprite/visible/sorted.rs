//! Keeps the order of a field's layer sorted as its rows come, go and change rank.
//!
//! A frame tells it of each such row, and then calls [`Sorted::finish`]. A few edits are spliced in, and after many, all the rows are
//! sorted again. Both give the same order.

use super::order::{Order, Ranking};
use crate::collections::{Bits, LazyColumn, WORD, Word};
use crate::kernel::{RankSorter, filter, preload, sort, vectorised};
use crate::sprite::kept::Layer;
use crate::sprite::rows::{DrawSource, between, columns};
use crate::sprite::tuning;
use crate::work::Counter;
use fearless_simd::Simd;
use std::ops::Range;

#[derive(Debug, Default)]
pub(super) struct Sorted {
    /// By row, the rank and the batch id of each that is kept. With the row, a rank is the key by which a sprite is found.
    ranks: LazyColumn<u32>,
    batch_of_row: LazyColumn<u32>,
    /// The batch id of each sprite, from back to front. It is empty if the field has only one batch key.
    batch_ids: Vec<u32>,

    /// How many edits this frame has had, and how many are worth a splice. Only that many are listed.
    edits: usize,
    budget: usize,
    /// The keys to take out and to put in. The rows of each ascend.
    leaving: Vec<u64>,
    coming: Vec<u64>,

    /// The rows of the last sort, ascending, and whether the layer's keys still have indices into them in place of rows.
    rows: Vec<u32>,
    keys_hold_indices: bool,

    // The rest is working space.
    spare: Vec<u64>,
    places: Vec<u32>,
    segments: Vec<Segment>,
    by_index: Vec<u32>,
    sorter: RankSorter,
}

/// Neighbouring sprites that a splice moves together.
#[derive(Clone, Debug)]
struct Segment {
    from: Range<usize>,
    to: usize,
}

impl Sorted {
    /// Starts a frame of a field with room for `rows`. Unless it `can_splice`, all will be sorted.
    pub fn begin(&mut self, layer: &Layer, rows: usize, can_splice: bool) {
        self.ranks.first_rows_mut(rows, rows);
        self.budget = tuning::splice_budget(layer.len());
        self.edits = if can_splice { 0 } else { self.budget + 1 };
        self.leaving.clear();
        self.coming.clear();
    }

    /// The key and the batch id of a row that is in view.
    pub fn place_of(&self, row: usize) -> (u64, u32) {
        (sort::key(self.ranks.get(row), row), self.batch_of_row.get(row))
    }

    /// Sets the batch id of a row, and says whether it had another.
    #[inline(always)]
    pub fn set_batch(&mut self, row: usize, batch: u32) -> bool {
        let differs = self.batch_of_row.get(row) != batch;
        if differs {
            self.batch_of_row.set(row, batch, self.ranks.written().len());
        }
        differs
    }

    /// Loads what [`set_batch`](Self::set_batch) and [`update`](Self::update) will read of `rows`.
    pub fn preload(&self, rows: &[u32]) {
        preload(self.ranks.written(), rows);
        preload(self.batch_of_row.written(), rows);
    }

    /// Ranks the rows in `stale` again, and lists the edits to one word of rows. A row that is shown before and after keeps its place,
    /// unless its rank changes or it is `rebatched`.
    #[inline(always)]
    pub fn update<S: Simd>(
        &mut self,
        simd: S,
        source: &DrawSource,
        ranking: Ranking,
        stale: Word,
        [was_shown, is_shown, rebatched]: [u64; 3],
    ) {
        let base = stale.base;
        let ranks = self.ranks.first_rows_mut(base + 1, 0)[base..]
            .first_chunk_mut()
            .expect("it has whole words");
        // It gets only the stale ranks, since copying the word of a scattered row would miss the cache five times.
        let mut old = [0; WORD];
        let DrawSource { positions, previous, alpha, down, .. } = *source;
        let travelling = stale.mask & source.travelling_at(base);
        let from = if travelling == 0 { positions } else { previous };
        let lanes =
            [positions, from].map(|column| column.get(base..).and_then(<[_]>::first_chunk::<WORD>));
        let is_by_y = ranking.order == Order::ByDepth && source.sprites.depths.word(base).is_none();
        let mut changed = rebatched;
        if let (true, [Some(to), Some(from)]) =
            (is_by_y && stale.mask == u64::MAX && [0, u64::MAX].contains(&travelling), lanes)
        {
            old = *ranks;
            for ((rank, to), from) in ranks.iter_mut().zip(to).zip(from) {
                *rank = Ranking::by_depth(between(from.y, to.y, alpha) * down, None);
            }
            changed |= filter::gather_bits(simd, |lane| ranks[lane] != old[lane]);
        } else {
            for row in stale {
                let rank = match ranking.order {
                    Order::ByDepth => {
                        let from =
                            if travelling & Word::of(row).mask == 0 { positions } else { previous };
                        let y = between(from[row].y, positions[row].y, alpha);
                        Ranking::by_depth(y * down, columns::depth(source.sprites.depths.get(row)))
                    }
                    Order::Flat { .. } => {
                        ranking.by_age(source.since[row], self.batch_of_row.get(row))
                    }
                };
                old[row % WORD] = std::mem::replace(&mut ranks[row % WORD], rank);
                changed |= u64::from(rank != old[row % WORD]) << (row % WORD);
            }
        }

        let stays = was_shown & is_shown & !changed;
        let [leaving, coming] =
            [was_shown, is_shown].map(|mask| Word { base, mask: mask & !stays });
        self.edits += (leaving.mask | coming.mask).count_ones() as usize;
        if self.edits <= self.budget {
            let before = |row| if stale.mask & Word::of(row).mask == 0 { &*ranks } else { &old };
            self.leaving.extend(leaving.map(|row| sort::key(before(row)[row % WORD], row)));
            self.coming.extend(coming.map(|row| sort::key(ranks[row % WORD], row)));
        }
    }

    /// Carries out the edits. `slots` is by row.
    pub fn finish(&mut self, layer: &mut Layer, shown: &Bits, slots: &[u32], ranking: Ranking) {
        if self.edits > self.budget {
            self.sort_all(layer, shown, slots, ranking);
        } else if self.edits > 0 {
            self.splice(layer, slots);
        } else {
            return;
        }
        debug_assert!(layer.len() == shown.len(), "each row in view has a place");
        layer.reordered(&self.batch_ids);
    }

    fn sort_all(&mut self, layer: &mut Layer, shown: &Bits, slots: &[u32], ranking: Ranking) {
        let Self { rows, places, ranks, by_index, batch_ids, batch_of_row, .. } = self;
        Counter::SpritesCopied.add(shown.len());
        rows.clear();
        vectorised!(|_| shown.words().for_each(|word| filter::append(word, rows)));
        layer.keys.resize(rows.len(), 0);
        self.sorter.sort(
            of_rows(ranks.written(), rows, by_index),
            ranking.order == Order::ByDepth,
            &mut layer.keys,
        );
        self.keys_hold_indices = true;

        let in_order = |values: &[u32], sorted: &mut Vec<u32>| {
            sorted.extend(layer.keys.iter().map(|&key| values[sort::index_of(key)]))
        };
        places.clear();
        in_order(of_rows(slots, rows, by_index), places);
        batch_ids.clear();
        if layer.batch_keys.len() > 1 {
            let all = ranks.written().len();
            in_order(of_rows(batch_of_row.first_rows_mut(all, all), rows, by_index), batch_ids);
        }
        layer.order.assign(places);
    }

    /// Completes the keys of the last sort, unless that has been done. A merge needs only their ranks, so it waits until something
    /// asks, which in a field that is sorted in every frame is never.
    pub fn put_rows_in_keys(&mut self, layer: &mut Layer) {
        if std::mem::take(&mut self.keys_hold_indices) {
            for key in &mut layer.keys {
                *key = sort::key(sort::rank_of(*key), self.rows[sort::index_of(*key)] as usize);
            }
        }
    }

    /// Only the sprites between a gap and a newcomer move.
    ///
    /// ```text
    /// before   a b X c d e f        X goes, and Y comes after d
    /// after    a b c d Y e f        c and d move down; a, b, e and f are not touched
    /// ```
    fn splice(&mut self, layer: &mut Layer, slots: &[u32]) {
        sort::by_high_half(&mut self.leaving, &mut self.spare);
        sort::by_high_half(&mut self.coming, &mut self.spare);
        self.put_rows_in_keys(layer);
        self.find_segments(&layer.keys);
        let Self { segments, batch_ids, .. } = self;
        Counter::SpritesCopied.add(segments.iter().map(|segment| segment.from.len()).sum());

        let len = layer.len() - self.leaving.len() + self.coming.len();
        let (room, has_batches) = (len.max(layer.len()), layer.batch_keys.len() > 1);
        layer.keys.resize(room, 0);
        layer.order.resize(room);
        shift(&mut layer.keys, segments);
        shift(layer.order.words_mut(), segments);
        if has_batches {
            batch_ids.resize(room, 0);
            shift(batch_ids, segments);
        }
        for segment in &*segments {
            layer.order.note(segment.to..segment.to + segment.from.len());
        }
        for (place, &key) in self.places.iter().map(|&place| place as usize).zip(&self.coming) {
            (layer.keys[place], layer.order.words_mut()[place]) = (key, slots[sort::index_of(key)]);
            layer.order.note(place..place + 1);
            if has_batches {
                batch_ids[place] = self.batch_of_row.get(sort::index_of(key));
            }
        }
        layer.keys.truncate(len);
        layer.order.resize(len);
        batch_ids.truncate(len);
    }

    /// Walks the old order (`read`) and the new one (`written`) together, from one gap or newcomer to the next. It lists each segment
    /// whose index differs between them, and the new place of each newcomer.
    fn find_segments(&mut self, keys: &[u64]) {
        self.segments.clear();
        self.places.clear();
        let (mut read, mut written) = (0, 0);
        let (mut leaving, mut coming) = (self.leaving.as_slice(), self.coming.as_slice());
        loop {
            let leaves =
                leaving.first().is_some_and(|gone| coming.first().is_none_or(|new| gone <= new));
            let next = if leaves { leaving.split_off_first() } else { coming.split_off_first() };
            let len = next
                .map_or(keys.len() - read, |&next| sort::gallop(&keys[read..], |key| key < next));
            if written != read && len > 0 {
                self.segments.push(Segment { from: read..read + len, to: written });
            }
            (read, written) = (read + len, written + len);
            match next {
                None => return,
                Some(gone) if leaves => {
                    debug_assert_eq!(
                        keys.get(read),
                        Some(gone),
                        "a row in view has the rank noted for it"
                    );
                    read += 1;
                }
                Some(_) => {
                    self.places.push(written as u32);
                    written += 1;
                }
            }
        }
    }
}

/// The values of `rows`, which ascend, side by side. Unless they are neighbours, they are copied to `buffer`.
fn of_rows<'a>(values: &'a [u32], rows: &[u32], buffer: &'a mut Vec<u32>) -> &'a [u32] {
    if let [first, .., last] = *rows
        && (last - first) as usize == rows.len() - 1
    {
        return &values[first as usize..=last as usize];
    }
    buffer.clear();
    buffer.extend(rows.iter().map(|&row| values[row as usize]));
    buffer
}

/// Moves segments in place. Those that move down go first to last, and those that move up go last to first, so that none is
/// overwritten before it has moved.
fn shift<T: Copy>(values: &mut [T], segments: &[Segment]) {
    let down = segments.iter().filter(|segment| segment.to < segment.from.start);
    let up = segments.iter().rev().filter(|segment| segment.to > segment.from.start);
    down.chain(up).for_each(|segment| values.copy_within(segment.from.clone(), segment.to));
}
