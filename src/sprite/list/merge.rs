//! Merges sorted sources into one order, and cuts that into batches.
//!
//! | the sources | method |
//! | --- | --- |
//! | one | it is in order as it stands, and is not copied |
//! | one large one and a few sprites, or flat layers | copy whole runs |
//! | many that interleave | sort all their ranks, and remember where each sprite went |
//!
//! The last is kept from frame to frame, so while no source changes its order, only changed sprites are copied.

use crate::kernel::sort;
use crate::sprite::art::{BatchKey, Instance};
use crate::sprite::visible::{Changed, Run, gallop};
use crate::work::Counter;
use std::ops::Range;

/// Runs are copied if there would be fewer than one for this many sprites and sources.
const SHORTEST_RUN: usize = 8;

#[derive(Debug)]
pub(crate) enum Cut {
    Batch(BatchKey, Range<usize>),
    Mark(usize),
}

#[derive(Debug, Default)]
pub(crate) struct Merge {
    pub cuts: Vec<Cut>,
    /// The source that the cuts refer to, if there is only one. Otherwise they refer to `instances`.
    pub only: Option<usize>,
    pub instances: Vec<Instance>,
    /// If they were sorted: for each sprite, source after source, where it went.
    places: Vec<u32>,
    /// And then for each place, its rank above its number among those, and which of `batch_keys` it has.
    keys: Vec<u64>,
    batch_ids: Vec<u32>,
    batch_keys: Vec<BatchKey>,
    /// How many sources and which marks the cuts were made for.
    sources: usize,
    marks: Vec<u64>,
    ranks: Vec<u32>,
    spare: Vec<u64>,
    /// For each source, how much of it has been taken. Then the place of each of a source's batch_keys.
    numbers: Vec<u32>,
}

/// Depth, then which source: what orders two heads.
#[inline]
fn order(rank: u32, source: usize) -> u64 {
    u64::from(rank) << 32 | source as u64
}

#[inline]
fn rank_of(key: u64) -> u32 {
    (key >> 32) as u32
}

impl Merge {
    /// Of equal depths the earlier source goes behind, and marks come last. The low half of a mark's key is its index.
    pub fn update<'a>(
        &mut self,
        count: usize,
        source: impl Fn(usize) -> Run<'a> + Copy,
        marks: &[u64],
    ) {
        let sources = (0..count).map(source);
        let is_same_order =
            count == self.sources && sources.clone().all(|source| source.changed < Changed::Order);
        let is_same_marks = marks == self.marks;
        self.sources = count;
        marks.clone_into(&mut self.marks);
        if is_same_order && !self.places.is_empty() {
            self.copy_to_places(sources, false);
            if !is_same_marks {
                self.cut_sorted();
            }
            return;
        }
        let is_untouched =
            |source: Run| source.changed == Changed::Listed && source.touched.is_empty();
        if is_same_order
            && is_same_marks
            && (self.only.is_some() || sources.clone().all(is_untouched))
        {
            return;
        }
        let mut filled = (0..count).filter(|&index| !source(index).keys.is_empty());
        self.only = filled.next().filter(|_| filled.next().is_none());
        let total: usize = sources.clone().map(|source| source.keys.len()).sum();
        let sizes =
            sources.clone().map(|source| if source.flat.is_some() { 1 } else { source.keys.len() });
        let runs = sizes.clone().sum::<usize>() - sizes.max().unwrap_or(0);
        self.places.clear();
        self.batch_keys.clear();
        if runs * (SHORTEST_RUN + count) <= total {
            self.copy_runs(count, source);
        } else {
            self.sort(sources.clone());
            self.copy_to_places(sources, true);
            self.cut_sorted();
        }
    }

    /// Lets go of every texture, and of the order.
    pub fn release(&mut self) {
        self.cuts.clear();
        self.batch_keys.clear();
        self.sources = 0;
    }

    fn copy_runs<'a>(&mut self, count: usize, source: impl Fn(usize) -> Run<'a>) {
        self.cuts.clear();
        self.instances.clear();
        self.numbers.clear();
        self.numbers.resize(count, 0);
        let mut marks = self.marks.as_slice();
        let mut written = 0;
        loop {
            let heads = self.numbers.iter().enumerate().filter_map(|(index, &taken)| {
                let source = source(index);
                let key = *source.keys.get(taken as usize)?;
                Some(order(source.flat.unwrap_or(rank_of(key)), index))
            });
            let heads = heads.chain(marks.first().map(|&mark| order(rank_of(mark), count)));
            let (first, second) = heads.fold((u64::MAX, u64::MAX), |(first, second), head| {
                (first.min(head), second.min(first.max(head)))
            });
            let index = first as u32 as usize;
            if index >= count {
                let Some(&mark) = marks.split_off_first() else { return };
                self.cuts.push(Cut::Mark(mark as u32 as usize));
                continue;
            }
            let source = source(index);
            let start = self.numbers[index] as usize;
            let end = match source.flat {
                Some(_) => source.keys.len(),
                None => {
                    start + gallop(&source.keys[start..], |key| order(rank_of(key), index) < second)
                }
            };
            self.numbers[index] = end as u32;
            if self.only.is_none() {
                Counter::SpritesCopied.add(end - start);
                self.instances.extend_from_slice(&source.instances[start..end]);
            }
            add_batches(&mut self.cuts, source.batch_keys, source.batch_ids, start..end, written);
            written += end - start;
        }
    }

    fn sort<'a>(&mut self, sources: impl Iterator<Item = Run<'a>> + Clone) {
        self.ranks.clear();
        for source in sources.clone() {
            self.ranks.extend(source.keys.iter().map(|&key| source.flat.unwrap_or(rank_of(key))));
        }
        sort::merge_runs(
            &self.ranks,
            sources.clone().map(|source| source.keys.len()),
            &mut self.keys,
            &mut self.spare,
        );
        self.places.resize(self.keys.len(), 0);
        (0..).zip(&self.keys).for_each(|(place, &key)| self.places[key as u32 as usize] = place);
        self.batch_ids.clear();
        self.batch_ids.resize(self.keys.len(), 0);
        let mut places = self.places.as_slice();
        for source in sources {
            let own = places.split_off(..source.keys.len()).expect("each sprite has a place");
            self.numbers.clear();
            let batch_keys = source.batch_keys.iter();
            self.numbers.extend(batch_keys.map(|own| {
                BatchKey::intern(
                    &own.texture,
                    own.blend,
                    own.material.as_ref(),
                    &mut self.batch_keys,
                )
            }));
            match *self.numbers {
                [] | [0] => {}
                [only] => own.iter().for_each(|&place| self.batch_ids[place as usize] = only),
                _ => (own.iter().zip(source.batch_ids)).for_each(|(&place, &index)| {
                    self.batch_ids[place as usize] = self.numbers[index as usize]
                }),
            }
        }
    }

    fn copy_to_places<'a>(&mut self, sources: impl Iterator<Item = Run<'a>>, all: bool) {
        self.instances.resize(self.places.len(), Instance::default());
        let instances = self.instances.as_mut_slice();
        let mut places = self.places.as_slice();
        for source in sources {
            let own = places.split_off(..source.keys.len()).expect("each sprite has a place");
            if all || source.changed > Changed::Listed {
                Counter::SpritesCopied.add(own.len());
                own.iter()
                    .zip(source.instances)
                    .for_each(|(&place, instance)| instances[place as usize] = *instance);
            } else {
                Counter::SpritesCopied.add(source.touched.len());
                for index in source.touched.iter().map(|&index| index as usize) {
                    instances[own[index] as usize] = source.instances[index];
                }
            }
        }
    }

    fn cut_sorted(&mut self) {
        self.cuts.clear();
        let mut start = 0;
        for mark in self.marks.iter().map(Some).chain([None]) {
            let end = mark.map_or(self.keys.len(), |&mark| {
                self.keys.partition_point(|&key| rank_of(key) <= rank_of(mark))
            });
            add_batches(&mut self.cuts, &self.batch_keys, &self.batch_ids, start..end, start);
            self.cuts.extend(mark.map(|&mark| Cut::Mark(mark as u32 as usize)));
            start = end;
        }
    }
}

/// Adds the sprites in `range`, whose place in the result starts at `written`.
fn add_batches(
    cuts: &mut Vec<Cut>,
    batch_keys: &[BatchKey],
    indices: &[u32],
    range: Range<usize>,
    mut written: usize,
) {
    let mut extend = |batch: &BatchKey, count: usize| {
        written += count;
        match cuts.last_mut() {
            Some(Cut::Batch(last, range)) if last == batch => range.end = written,
            _ => cuts.push(Cut::Batch(batch.clone(), written - count..written)),
        }
    };
    match batch_keys {
        _ if range.is_empty() => {}
        [only] => extend(only, range.len()),
        all => indices[range]
            .chunk_by(u32::eq)
            .for_each(|run| extend(&all[run[0] as usize], run.len())),
    }
}
