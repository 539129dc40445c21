//! Merges sorted runs of sprites into one order, and cuts that into batches.
//!
//! | the runs | method |
//! | --- | --- |
//! | only one has sprites | it is drawn from where it is, and not copied |
//! | one large run and a few other sprites, or flat layers | copy whole *stretches*: sprites that stay together |
//! | several that interleave | sort all their ranks, and remember where each sprite went |
//!
//! After a sort, and while no run changes its order, a frame copies only the sprites that changed.

use crate::kernel::sort::{self, index_of, rank_of};
use crate::sprite::art::{BatchKey, Instance};
use crate::sprite::tuning;
use crate::sprite::visible::{Changed, Run};
use crate::work::Counter;
use std::ops::Range;

/// One step of drawing: a range of the merged instances, or the index of a mark.
#[derive(Debug)]
pub(super) enum Cut {
    Batch(BatchKey, Range<usize>),
    Mark(usize),
}

/// The result of the last merge.
///
/// ```text
/// runs        [ a0 a1 a2 ] [ b0 b1 ]         with a mark m between a1 and b1
/// places      [ 0  2  4  ] [ 1  3  ]
/// instances   [ a0 b0 a1 b1 a2 ]
/// cuts        Batch(0..3)  Mark(m)  Batch(3..5)
/// ```
#[derive(Debug, Default)]
pub(super) struct Merge {
    pub cuts: Vec<Cut>,
    /// The run that the cuts refer to, if only one has sprites. Otherwise they refer to `instances`.
    pub only: Option<usize>,
    pub instances: Vec<Instance>,
    /// For each sprite, run after run, its index in `instances`. It is empty unless the runs were sorted.
    places: Vec<u32>,
    /// After a sort, for each of `instances`: a key of its rank and its index in `places`, and its batch id.
    keys: Vec<u64>,
    batch_ids: Vec<u32>,
    batch_keys: Vec<BatchKey>,
    /// How many runs, and which marks, the cuts were made for.
    run_count: usize,
    marks: Vec<u64>,
    spare_keys: Vec<u64>,
    /// While stretches are copied, how many sprites of each run have been taken.
    taken: Vec<usize>,
    /// While runs are sorted, the merged batch id for each batch id of one run.
    merged_ids: Vec<u32>,
}

impl Merge {
    /// Merges the `count` runs that `run` gives. At equal depth an earlier run goes behind, and marks come last.
    /// Each of `marks` is a key of a rank and the mark's index.
    pub fn update<'a>(
        &mut self,
        count: usize,
        run: impl Fn(usize) -> Run<'a> + Copy,
        marks: &[u64],
    ) {
        debug_assert!(marks.is_sorted(), "the marks come in drawing order");
        let runs = (0..count).map(run);
        let is_same_order =
            count == self.run_count && runs.clone().all(|run| run.changed < Changed::Order);
        let is_same_marks = marks == self.marks;
        self.run_count = count;
        marks.clone_into(&mut self.marks);

        // If the last merge sorted and its order still holds, each changed sprite has a known place.
        if is_same_order && !self.places.is_empty() {
            self.copy_to_places(runs, false);
            if !is_same_marks {
                self.cut_sorted();
            }
            return;
        }
        // If it copied stretches, it holds for as long as nothing that it copied has changed.
        let is_untouched = |run: Run| run.changed == Changed::Touched && run.touched.is_empty();
        if is_same_order && is_same_marks && (self.only.is_some() || runs.clone().all(is_untouched))
        {
            return;
        }

        // Merge from nothing. At worst, each sprite outside the largest run breaks a stretch, though a flat
        // layer stays in one piece.
        let mut filled = (0..count).filter(|&index| !run(index).keys.is_empty());
        self.only = filled.next().filter(|_| filled.next().is_none());
        let sprites = runs.clone().map(|run| run.keys.len()).sum();
        let pieces = runs.clone().map(|run| if run.flat.is_some() { 1 } else { run.keys.len() });
        let stretches = pieces.clone().sum::<usize>() - pieces.max().unwrap_or(0);
        self.places.clear();
        self.batch_keys.clear();
        if self.only.is_some() || tuning::copies_stretches(stretches, count, sprites) {
            self.copy_stretches(count, run);
        } else {
            self.sort(runs.clone());
            self.copy_to_places(runs, true);
            self.cut_sorted();
        }
    }

    /// Lets go of every texture, and forgets the order.
    pub fn release(&mut self) {
        self.cuts.clear();
        self.batch_keys.clear();
        self.run_count = 0;
    }

    fn copy_stretches<'a>(&mut self, count: usize, run: impl Fn(usize) -> Run<'a>) {
        self.cuts.clear();
        self.instances.clear();
        self.taken.clear();
        self.taken.resize(count, 0);
        let mut marks = self.marks.as_slice();
        let mut written = 0;
        loop {
            // Find the two runs whose next sprites are farthest back. The marks count as one more run.
            let heads = self.taken.iter().enumerate().filter_map(|(index, &taken)| {
                let run = run(index);
                let key = *run.keys.get(taken)?;
                Some(sort::key(run.flat.unwrap_or(rank_of(key)), index))
            });
            let heads = heads.chain(marks.first().map(|&mark| sort::key(rank_of(mark), count)));
            let (first, second) = heads.fold((u64::MAX, u64::MAX), |(first, second), head| {
                (first.min(head), second.min(first.max(head)))
            });
            let index = index_of(first);
            if index >= count {
                let Some(&mark) = marks.split_off_first() else { return };
                self.cuts.push(Cut::Mark(index_of(mark)));
                continue;
            }

            // Take all of the first that goes behind the next sprite of the second.
            let (run, start) = (run(index), self.taken[index]);
            let is_behind = |key| sort::key(rank_of(key), index) < second;
            let end = match run.flat {
                Some(_) => run.keys.len(),
                None => start + sort::gallop(&run.keys[start..], is_behind),
            };
            self.taken[index] = end;
            if self.only.is_none() {
                Counter::SpritesCopied.add(end - start);
                self.instances.extend_from_slice(&run.instances[start..end]);
            }
            add_batches(&mut self.cuts, run.batch_keys, run.batch_ids, start..end, written);
            written += end - start;
        }
    }

    /// Fills `keys`, `places` and the batch ids.
    fn sort<'a>(&mut self, runs: impl Iterator<Item = Run<'a>> + Clone) {
        // Number the sprites, run after run, and sort them by rank and then by that number.
        self.keys.clear();
        for run in runs.clone() {
            let numbered = run.keys.iter().zip(self.keys.len()..);
            let rank = |key| run.flat.unwrap_or(rank_of(key));
            self.keys.extend(numbered.map(|(&key, number)| sort::key(rank(key), number)));
        }
        sort::by_high_half(&mut self.keys, &mut self.spare_keys);
        self.places.resize(self.keys.len(), 0);
        (0..).zip(&self.keys).for_each(|(place, &key)| self.places[index_of(key)] = place);

        // Each run numbers its batch keys by itself, so translate those ids into one shared list.
        self.batch_ids.clear();
        self.batch_ids.resize(self.keys.len(), 0);
        let mut rest = self.places.as_slice();
        for run in runs {
            let places = rest.split_off(..run.keys.len()).expect("each sprite has a place");
            self.merged_ids.clear();
            self.merged_ids.extend(run.batch_keys.iter().map(|key| {
                BatchKey::intern(
                    &key.texture,
                    key.blend,
                    key.material.as_ref(),
                    &mut self.batch_keys,
                )
            }));
            match *self.merged_ids {
                [] | [0] => {}
                [only] => places.iter().for_each(|&place| self.batch_ids[place as usize] = only),
                _ => (places.iter().zip(run.batch_ids)).for_each(|(&place, &id)| {
                    self.batch_ids[place as usize] = self.merged_ids[id as usize]
                }),
            }
        }
    }

    /// Copies the sprites that have changed, or with `all` every one, to their places.
    fn copy_to_places<'a>(&mut self, runs: impl Iterator<Item = Run<'a>>, all: bool) {
        self.instances.resize(self.places.len(), Instance::default());
        let instances = self.instances.as_mut_slice();
        let mut rest = self.places.as_slice();
        for run in runs {
            let places = rest.split_off(..run.keys.len()).expect("each sprite has a place");
            if all || run.changed > Changed::Touched {
                Counter::SpritesCopied.add(places.len());
                for (&place, instance) in places.iter().zip(run.instances) {
                    instances[place as usize] = *instance;
                }
            } else {
                Counter::SpritesCopied.add(run.touched.len());
                for index in run.touched.iter().map(|&index| index as usize) {
                    instances[places[index] as usize] = run.instances[index];
                }
            }
        }
    }

    /// Makes the cuts for sorted sprites: the batches before each mark, that mark, and the batches after the last.
    fn cut_sorted(&mut self) {
        self.cuts.clear();
        let mut start = 0;
        for mark in self.marks.iter().map(Some).chain([None]) {
            let end = mark.map_or(self.keys.len(), |&mark| {
                self.keys.partition_point(|&key| rank_of(key) <= rank_of(mark))
            });
            add_batches(&mut self.cuts, &self.batch_keys, &self.batch_ids, start..end, start);
            self.cuts.extend(mark.map(|&mark| Cut::Mark(index_of(mark))));
            start = end;
        }
    }
}

/// Adds cuts for the sprites whose batch ids are `ids[range]`, and which start at index `written` of the merged
/// instances. Sprites join the last batch for as long as they have its key.
fn add_batches(
    cuts: &mut Vec<Cut>,
    keys: &[BatchKey],
    ids: &[u32],
    range: Range<usize>,
    mut written: usize,
) {
    let mut extend = |key: &BatchKey, count: usize| {
        written += count;
        match cuts.last_mut() {
            Some(Cut::Batch(last, range)) if last == key => range.end = written,
            _ => cuts.push(Cut::Batch(key.clone(), written - count..written)),
        }
    };
    match keys {
        _ if range.is_empty() => {}
        [only] => extend(only, range.len()),
        _ => ids[range]
            .chunk_by(u32::eq)
            .for_each(|same| extend(&keys[same[0] as usize], same.len())),
    }
}
