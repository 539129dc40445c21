//! Rebuilds all of a field's visible sprites: in its first frame, and in any in which most of them change.
//!
//! Reading a dozen columns in depth order would be a dozen cache misses for each sprite. So the columns are
//! read in row order, as vector code, into records of 16 bytes, and only the records are read in depth order.
//!
//! ```text
//! columns --stage--> ranks   --sort--> keys --+
//!  (row order)       records -----------------+--permute--> instances (depth order)
//! ```
//!
//! A flat layer whose rows are already in order skips the records and the sort.

use super::block::{Block, Output, Pose, Record, gather};
use super::order::{Order, Ranking};
use super::sorted::SortedSprites;
use crate::collections::{Bits, WORD};
use crate::kernel::{RankSorter, filter, prefetch, sort, vectorised};
use crate::parallel;
use crate::sprite::art::Instance;
use crate::sprite::rows::{DrawSource, columns};
use crate::sprite::tuning::{PREFETCH_DISTANCE, SPRITES_PER_THREAD};
use crate::work::Counter;
use smallvec::SmallVec;

/// The buffers of a rebuild. The four arrays have an item for each visible row, in row order.
#[derive(Debug, Default)]
pub(super) struct Staging {
    rows: Vec<u32>,
    ranks: Vec<u32>,
    records: Vec<Record>,
    /// Empty if no sprite of the field is scaled, rotated or leaning.
    poses: Vec<Pose>,
    sorter: RankSorter,
    keys_hold: KeysHold,
}

/// What the keys of the last rebuild hold. A merge needs only their ranks, and none for a flat layer, so the
/// rows are put in when something first asks for them.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum KeysHold {
    /// Nothing yet, since the sprites were in row order and were not sorted.
    Nothing,
    /// The rank, and an index into [`Staging::rows`].
    Indices,
    /// The rank and the row.
    #[default]
    Rows,
}

/// One thread's rows, and where their results go.
struct Share<'a> {
    rows: &'a [u32],
    ranks: &'a mut [u32],
    records: &'a mut [Record],
    poses: &'a mut [Pose],
    /// If this is not empty, the rows are in drawing order, and are written here and not to `records`.
    instances: &'a mut [Instance],
}

impl Staging {
    /// Replaces `sorted` with the sprites of the rows in `shown`.
    pub fn fill(
        &mut self,
        source: &DrawSource,
        shown: &Bits,
        ranking: Ranking,
        sorted: &mut SortedSprites,
    ) {
        let len = shown.len();
        Counter::SpritesFilled.add(len);
        self.rows.clear();
        vectorised!(|_| shown.words().for_each(|word| filter::append(word, &mut self.rows)));
        let has_batches = source.clip_table.batch_keys.len() > 1;
        sorted.reset(len, has_batches);
        let threads = parallel::threads_for(len, SPRITES_PER_THREAD);
        let share = len.div_ceil(threads).max(1).next_multiple_of(WORD);

        // Batch ids are written only as the records are permuted.
        if !has_batches && vectorised!(|_| is_in_row_order(ranking.order, source.since, &self.rows))
        {
            self.stage(source, ranking, share, &mut sorted.instances);
            self.keys_hold = KeysHold::Nothing;
        } else {
            self.stage(source, ranking, share, &mut []);
            self.sorter.sort(&self.ranks[..len], ranking.order == Order::ByDepth, &mut sorted.keys);
            self.permute(source, share, sorted);
            self.keys_hold = KeysHold::Indices;
        }

        // Few fields have data for a material, so it gets a pass of its own and no room in the records.
        if !source.sprites.data.is_blank() {
            self.put_rows_in_keys(&mut sorted.keys);
            for (instance, &key) in sorted.instances.iter_mut().zip(&sorted.keys) {
                instance.data = columns::data(source.sprites.data.get(sort::index_of(key)));
            }
        }
    }

    /// Completes the keys of the last rebuild, unless that has been done.
    pub fn put_rows_in_keys(&mut self, keys: &mut [u64]) {
        match std::mem::replace(&mut self.keys_hold, KeysHold::Rows) {
            KeysHold::Rows => {}
            KeysHold::Indices => keys.iter_mut().for_each(|key| {
                *key = sort::key(sort::rank_of(*key), self.rows[sort::index_of(*key)] as usize);
            }),
            KeysHold::Nothing => (keys.iter_mut().zip(self.ranked_rows()))
                .for_each(|(key, (row, rank))| *key = sort::key(rank, row)),
        }
    }

    /// The rows of the last rebuild, ascending, each with its rank.
    pub fn ranked_rows(&self) -> impl Iterator<Item = (usize, u32)> {
        self.rows.iter().map(|&row| row as usize).zip(self.ranks.iter().copied())
    }

    /// Fills the ranks, and either the records or, if it is not empty, `instances`. Each thread gets `share` rows.
    fn stage(
        &mut self,
        source: &DrawSource,
        ranking: Ranking,
        share: usize,
        instances: &mut [Instance],
    ) {
        let has_poses = !(source.sprites.scales.is_blank() && source.sprites.turns.is_blank())
            || source.clip_table.ages_poses();
        // The arrays are padded to whole blocks, so that the last block needs no loop of its own.
        let padded = self.rows.len().next_multiple_of(WORD);
        self.ranks.resize(padded, 0);
        self.records.resize(padded, Record::default());
        self.poses.resize(if has_poses { padded } else { 0 }, Pose::plain(1.0));
        let mut poses = self.poses.chunks_mut(share);
        let mut instances = instances.chunks_mut(share);
        let outputs = self.ranks.chunks_mut(share).zip(self.records.chunks_mut(share));
        let mut shares: SmallVec<[_; 16]> = (self.rows.chunks(share).zip(outputs))
            .map(|(rows, (ranks, records))| Share {
                rows,
                ranks,
                records,
                poses: poses.next().unwrap_or_default(),
                instances: instances.next().unwrap_or_default(),
            })
            .collect();
        parallel::for_each(&mut shares, &|share| vectorised!(|_| share.stage(source, ranking)));
    }

    /// Expands the records into instances and batch ids, in the order of the keys.
    fn permute(&self, source: &DrawSource, share: usize, sorted: &mut SortedSprites) {
        let mut batch_ids = sorted.batch_ids.chunks_mut(share);
        let shares = sorted.keys.chunks(share).zip(sorted.instances.chunks_mut(share));
        let mut shares: SmallVec<[_; 16]> = shares
            .map(|(keys, instances)| (keys, instances, batch_ids.next().unwrap_or_default()))
            .collect();
        let (table, plain) = (&source.clip_table.frame_table, Pose::plain(source.down));
        parallel::for_each(&mut shares, &|(keys, instances, batch_ids)| {
            let (records, poses) = (self.records.as_slice(), self.poses.as_slice());
            let pictures = table.pictures.as_slice();
            for (place, (instance, &key)) in instances.iter_mut().zip(*keys).enumerate() {
                if let Some(&later) = keys.get(place + PREFETCH_DISTANCE) {
                    prefetch(records, sort::index_of(later));
                    if !poses.is_empty() {
                        prefetch(poses, sort::index_of(later));
                    }
                }
                let index = sort::index_of(key);
                let record = records[index];
                record.write(poses.get(index).copied().unwrap_or(plain), pictures, instance);
                if let Some(batch) = batch_ids.get_mut(place) {
                    *batch = table.batch_ids[record.picture()];
                }
            }
        });
    }
}

/// Whether `rows` are in drawing order as they stand, which saves a quarter of a rebuild. That is so in a flat
/// layer whose rows entered their states in row order, as those of one burst of particles do.
#[inline(always)]
fn is_in_row_order(order: Order, since: &[u64], rows: &[u32]) -> bool {
    if order == Order::ByDepth {
        return false;
    }
    let (mut buffer, mut latest) = ([0; WORD], 0);
    for rows in rows.chunks(WORD) {
        let times = &gather(since, rows, &mut buffer)[..rows.len()];
        // Times are far below 2⁶³, so a difference has its top bit set only where they go back.
        let steps = times.iter().zip(&times[1..]).fold(0, |bits, (a, b)| bits | b.wrapping_sub(*a));
        if times[0] < latest || steps.cast_signed() < 0 {
            return false;
        }
        latest = times[rows.len() - 1];
    }
    true
}

impl Share<'_> {
    /// Works through the rows in blocks of 64.
    #[inline(always)]
    fn stage(&mut self, source: &DrawSource, ranking: Ranking) {
        let mut block = Block::new(source);
        let mut instances = self.instances.chunks_mut(WORD);
        let blocks = self.rows.chunks(WORD).zip(self.ranks.as_chunks_mut().0);
        for (number, (rows, ranks)) in blocks.enumerate() {
            let instances = instances.next();
            // Poses that are used at once all go to the first block, which stays in the cache.
            let place = if instances.is_some() { 0 } else { number };
            let poses = self.poses.as_chunks_mut().0.get_mut(place);
            let records = &mut self.records.as_chunks_mut().0[place];
            block.stage(
                rows,
                ranking,
                ranks,
                poses,
                instances.map_or(Output::Records(records), Output::Instances),
            );
        }
    }
}
