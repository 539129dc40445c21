//! Sprites in drawing order, with what it takes to keep them animating.

use crate::collections::Word;
use crate::kernel::{filter, vectorised};
use crate::sprite::art::{Instance, Pace};
use crate::sprite::rows::DrawSource;
use crate::work::Counter;
use std::ops::Range;

/// Reading this many before using any lets their cache misses overlap.
const BLOCK: usize = 32;
/// How many sprites early a row is asked for.
const AHEAD: usize = 8;
/// In place of a clip: the sprite has to be worked out from its row.
const FROM_ROW: u32 = u32::MAX;

/// Copied out of the field, where it would be three cache misses away.
#[derive(Clone, Copy, Debug, Default)]
struct Playhead {
    since: u64,
    pace: Pace,
    clip: u32,
}

/// Parallel arrays, ascending by key. The last two are empty until the sprites are kept for a second frame.
#[derive(Debug, Default)]
pub(crate) struct SortedSprites {
    /// The rank above the row, so that equal ranks keep row order.
    pub keys: Vec<u64>,
    pub instances: Vec<Instance>,
    /// May be empty while the field has only one.
    pub batch_ids: Vec<u32>,
    /// When its look may next change, counted from the owner's epoch.
    due: Vec<u32>,
    playheads: Vec<Playhead>,
    /// None is due before this.
    next_due: u32,
}

/// Some sprites that stay together through a splice.
#[derive(Clone, Debug)]
pub(crate) struct Segment {
    from: Range<usize>,
    to: usize,
}

#[inline]
pub(crate) fn row_of(key: u64) -> usize {
    key as u32 as usize
}

#[inline]
fn due(now: u64, steady: u64, epoch: u64) -> u32 {
    (now - epoch + steady).min(u32::MAX.into()) as u32
}

impl SortedSprites {
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// Gives the arrays to fill with `len` sprites.
    pub fn start_afresh(
        &mut self,
        len: usize,
        has_batches: bool,
    ) -> (&mut Vec<u64>, &mut [Instance], &mut [u32]) {
        self.instances.resize(len, Instance::default());
        self.batch_ids.resize(if has_batches { len } else { 0 }, 0);
        self.due.clear();
        self.playheads.clear();
        (&mut self.keys, &mut self.instances, &mut self.batch_ids)
    }

    /// Starts to keep time for sprites that were filled afresh. Each gets its playhead when next animated.
    pub fn keep(&mut self, source: &DrawSource) {
        let is_still = !source.has_effects()
            && source.clip_table.clips.iter().all(|clip| clip.still().is_some());
        self.next_due = if is_still { u32::MAX } else { 0 };
        self.batch_ids.resize(self.len(), 0);
        self.due.resize(self.len(), self.next_due);
        self.playheads.resize(self.len(), Playhead { clip: FROM_ROW, ..Playhead::default() });
    }

    /// Works out everything else from the key at `index`.
    #[inline]
    fn refill(&mut self, index: usize, source: &DrawSource, epoch: u64) {
        let row = row_of(self.keys[index]);
        let sprite = source.sprites.get(row);
        let clip_table = &**source.clip_table;
        let number = clip_table
            .index_of(source.states[row], sprite.variant)
            .expect("a row with a key has a clip");
        let clip = &clip_table.clips[number as usize];
        let mut playhead = Playhead {
            since: source.since[row],
            pace: sprite.pace(clip, source.shifts.get(row)),
            clip: number,
        };
        let (step, mut steady) = playhead.pace.step_at(clip, source.now - playhead.since);
        let mut instance = Instance::new(source.position(row), &sprite, step, source.down);
        if source.has_effects() {
            let lasts = source.apply_effects(row, &mut instance.tint, &mut instance.flash);
            if due(source.now, lasts, epoch) < u32::MAX {
                steady = steady.min(lasts);
                playhead.clip = FROM_ROW;
            }
        }
        self.instances[index] = instance;
        self.batch_ids[index] = clip_table.batch_of_clip[number as usize];
        self.due[index] = due(source.now, steady, epoch);
        self.next_due = self.next_due.min(self.due[index]);
        self.playheads[index] = playhead;
    }

    /// As [`refill`](Self::refill) for each, and says whether any has another batch now.
    pub fn refill_all(&mut self, indices: &[u32], source: &DrawSource, epoch: u64) -> bool {
        Counter::SpritesFilled.add(indices.len());
        let mut is_changed = false;
        for (number, index) in indices.iter().map(|&index| index as usize).enumerate() {
            if let Some(&later) = indices.get(number + AHEAD) {
                source.prefetch(row_of(self.keys[later as usize]));
            }
            let batch = self.batch_ids[index];
            self.refill(index, source, epoch);
            is_changed |= self.batch_ids[index] != batch;
        }
        is_changed
    }

    /// Brings the sprites whose look has changed up to date, and adds their indices to `late`. `from_rows` is working space.
    pub fn animate(
        &mut self,
        source: &DrawSource,
        epoch: u64,
        late: &mut Vec<u32>,
        from_rows: &mut Vec<u32>,
    ) {
        let now = source.now;
        let elapsed = (now - epoch) as u32;
        if elapsed < self.next_due {
            return;
        }
        Counter::SpritesCopied.add(self.len());
        from_rows.clear();
        let start = late.len();
        filter::collect_words(
            Word::covering(0..self.len()),
            &self.due,
            move |due| due <= elapsed,
            late,
        );
        if late.len() == start {
            self.next_due =
                vectorised!(|_| self.due.iter().fold(u32::MAX, |least, &due| least.min(due)));
        }
        let clips = source.clip_table.clips.as_slice();
        let mut playheads = [Playhead::default(); BLOCK];
        for indices in late[start..].chunks(BLOCK) {
            playheads
                .iter_mut()
                .zip(indices)
                .for_each(|(playhead, &index)| *playhead = self.playheads[index as usize]);
            for (&Playhead { since, pace, clip }, &index) in playheads.iter().zip(indices) {
                let index = index as usize;
                let Some(clip) = clips.get(clip as usize) else {
                    from_rows.push(index as u32);
                    continue;
                };
                let (step, steady) = pace.step_at(clip, now - since);
                self.instances[index].rect = step.rect;
                self.instances[index].pivot = step.pivot.into();
                self.due[index] = due(now, steady, epoch);
            }
        }
        self.refill_all(from_rows, source, epoch);
    }

    /// Takes out the sprites at `outgoing` and puts in `incoming`, both ascending, and leaves in `outgoing` where the
    /// new ones are, for the caller to [`refill_all`](Self::refill_all). Only what lies between a gap and a newcomer moves.
    ///
    /// ```text
    /// before   a b X c d e f        X goes, and Y comes after d
    /// after    a b c d Y e f        c and d move down; a, b, e and f are not touched
    /// ```
    pub fn splice(
        &mut self,
        outgoing: &mut Vec<u32>,
        incoming: &[u64],
        segments: &mut Vec<Segment>,
    ) {
        let (old_len, going) = (self.len(), outgoing.len());
        let new_len = old_len - going + incoming.len();
        segments.clear();
        let (mut read, mut written, mut gone) = (0, 0, 0);
        for newcomer in incoming.iter().map(Some).chain([None]) {
            let place = newcomer
                .map_or(old_len, |&key| read + gallop(&self.keys[read..], |shown| shown < key));
            while read < place {
                let gap = outgoing[gone..going]
                    .first()
                    .map(|&gap| gap as usize)
                    .filter(|&gap| gap < place);
                let end = gap.unwrap_or(place);
                if written != read && read < end {
                    segments.push(Segment { from: read..end, to: written });
                }
                written += end - read;
                read = end + usize::from(gap.is_some());
                gone += usize::from(gap.is_some());
            }
            outgoing.push(written as u32);
            written += 1;
        }
        outgoing.pop();
        outgoing.drain(..going);
        Counter::SpritesCopied.add(segments.iter().map(|segment| segment.from.len()).sum());
        shift(&mut self.keys, segments, new_len);
        shift(&mut self.instances, segments, new_len);
        shift(&mut self.batch_ids, segments, new_len);
        shift(&mut self.due, segments, new_len);
        shift(&mut self.playheads, segments, new_len);
        outgoing.iter().zip(incoming).for_each(|(&index, &key)| self.keys[index as usize] = key);
    }
}

/// Those that move down go first to last, and those that move up last to first, so that none is overwritten.
fn shift<T: Copy + Default>(values: &mut Vec<T>, segments: &[Segment], new_len: usize) {
    values.resize(values.len().max(new_len), T::default());
    let down = segments.iter().filter(|segment| segment.to < segment.from.start);
    let up = segments.iter().rev().filter(|segment| segment.to > segment.from.start);
    down.chain(up).for_each(|segment| values.copy_within(segment.from.clone(), segment.to));
    values.truncate(new_len);
}

/// The length of the prefix that passes, in time logarithmic in that length.
#[inline]
pub(crate) fn gallop(keys: &[u64], passes: impl Fn(u64) -> bool) -> usize {
    let mut end = 1;
    while end < keys.len() && passes(keys[end]) {
        end *= 2;
    }
    end / 2 + keys[end / 2..end.min(keys.len())].partition_point(|&key| passes(key))
}
