//! Sprites in drawing order, with what it takes to keep them animating.

use crate::collections::Word;
use crate::kernel::{filter, sort, vectorised};
use crate::sprite::art::{Instance, Pace};
use crate::sprite::rows::{DrawSource, Look};
use crate::sprite::tuning::PLAYHEAD_BLOCK;
use crate::work::Counter;
use std::ops::Range;

/// A [`Playhead::clip`] which says that the sprite has to be refilled from its row when it is due, because it
/// is flashing or ageing or has no playhead yet.
const FROM_ROW: u32 = u32::MAX;
/// The due time of a sprite whose look does not change in this epoch.
const NEVER: u32 = u32::MAX;

/// All that is needed to find a sprite's next frame. It is a copy, since reading it from the field's columns
/// would take three cache misses.
#[derive(Clone, Copy, Debug, Default)]
struct Playhead {
    since: u64,
    pace: Pace,
    /// An index into the clip table.
    clip: u32,
}

/// One field's visible sprites, as parallel arrays from back to front.
///
/// ```text
/// keys        (y 3, row 9)  (y 5, row 2)  (y 5, row 7)
/// instances   [48 bytes]    [48 bytes]    [48 bytes]       what is drawn
/// due         120           NEVER         95               at time 100, only the last is looked at
/// playheads   ...           ...           ...
/// ```
///
/// `due` and `playheads` are empty from a rebuild until the first patch.
#[derive(Debug, Default)]
pub(super) struct SortedSprites {
    /// The rank in the high half and the row in the low half, so that equal ranks go by row.
    pub keys: Vec<u64>,
    pub instances: Vec<Instance>,
    /// It may be empty if the field has only one batch key.
    pub batch_ids: Vec<u32>,
    /// When each sprite's look may next change, in clock units from the start of the epoch.
    due: Vec<u32>,
    playheads: Vec<Playhead>,
    /// No sprite is due before this, so until then a frame need not look at `due`.
    next_due: u32,
}

/// Neighbouring sprites that a splice moves together.
#[derive(Clone, Debug)]
pub(super) struct Segment {
    from: Range<usize>,
    to: usize,
}

/// The due time of a look that stays the same for `steady` from `now`.
#[inline]
fn due(now: u64, steady: u64, epoch: u64) -> u32 {
    (now - epoch + steady).min(NEVER.into()) as u32
}

impl SortedSprites {
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// Sizes the arrays for a rebuild of `len` sprites, which overwrites them.
    pub fn reset(&mut self, len: usize, has_batches: bool) {
        self.keys.resize(len, 0);
        self.instances.resize(len, Instance::default());
        self.batch_ids.resize(if has_batches { len } else { 0 }, 0);
        self.due.clear();
        self.playheads.clear();
    }

    /// Adds the arrays that a rebuild leaves out. Unless nothing in the field can animate, every sprite is due
    /// at once, and gets its playhead from its row then.
    pub fn prepare_for_patches(&mut self, source: &DrawSource) {
        Counter::SpritesCopied.add(self.len());
        let is_still = !source.has_effects()
            && source.clip_table.clips.iter().all(|clip| clip.still().is_some());
        self.next_due = if is_still { NEVER } else { 0 };
        self.batch_ids.resize(self.len(), 0);
        self.due.resize(self.len(), self.next_due);
        self.playheads.resize(self.len(), Playhead { clip: FROM_ROW, ..Playhead::default() });
    }

    /// Replaces `indices` with the index of each of `keys`, which ascend and are all present.
    pub fn find(&self, keys: &[u64], indices: &mut Vec<u32>) {
        let mut index = 0;
        indices.clear();
        indices.extend(keys.iter().map(|&key| {
            index += sort::gallop(&self.keys[index..], |shown| shown < key);
            debug_assert_eq!(
                self.keys.get(index),
                Some(&key),
                "a shown row has the rank noted for it"
            );
            index as u32
        }));
    }

    /// Computes the sprite at `index` from the row in its key.
    #[inline]
    fn refill(&mut self, index: usize, source: &DrawSource, epoch: u64) {
        let row = sort::index_of(self.keys[index]);
        let sprite = source.sprites.get(row).with_height(source.height(row));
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
            let mut look = Look::new(instance.tint, instance.flash);
            let lasts = source.apply_effects(row, &mut look);
            (instance.tint, instance.flash) = (look.tint, look.flash);
            instance.scale *= look.growth;
            instance.rotation += look.turn;
            if due(source.now, lasts, epoch) < NEVER {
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

    /// As [`refill`](Self::refill) for each, and says whether any has a new batch key.
    pub fn refill_all(&mut self, indices: &[u32], source: &DrawSource, epoch: u64) -> bool {
        Counter::SpritesFilled.add(indices.len());
        let mut is_changed = false;
        for index in indices.iter().map(|&index| index as usize) {
            let batch = self.batch_ids[index];
            self.refill(index, source, epoch);
            is_changed |= self.batch_ids[index] != batch;
        }
        is_changed
    }

    /// Shows the present frame of each sprite that is due, and appends its index to `touched`. `from_rows` is
    /// working space.
    pub fn animate(
        &mut self,
        source: &DrawSource,
        epoch: u64,
        touched: &mut Vec<u32>,
        from_rows: &mut Vec<u32>,
    ) {
        let now = source.now;
        let elapsed = (now - epoch) as u32;
        if elapsed < self.next_due {
            return;
        }
        Counter::SpritesCopied.add(self.len());

        // Scan for the sprites that are due. If there are none, `next_due` was too early, so correct it.
        let start = touched.len();
        filter::collect_words(
            Word::covering(0..self.len()),
            &self.due,
            move |due| due <= elapsed,
            touched,
        );
        if touched.len() == start {
            self.next_due =
                vectorised!(|_| self.due.iter().fold(NEVER, |least, &due| least.min(due)));
        }

        // Advance them, a block at a time, and set aside those that have to be refilled.
        from_rows.clear();
        let clips = source.clip_table.clips.as_slice();
        let mut playheads = [Playhead::default(); PLAYHEAD_BLOCK];
        for indices in touched[start..].chunks(PLAYHEAD_BLOCK) {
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

    /// Takes out the sprites at the indices in `outgoing`, and makes places for the keys in `incoming`. It
    /// replaces `outgoing` with the indices of those places, for the caller to [`refill_all`](Self::refill_all).
    /// Only the sprites between a gap and a newcomer move.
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
        debug_assert!(
            outgoing.is_sorted() && incoming.is_sorted(),
            "a splice goes from back to front"
        );
        let (old_len, going) = (self.len(), outgoing.len());
        let new_len = old_len - going + incoming.len();

        // Walk the old order (`read`) and the new one (`written`) together, from one gap or newcomer to the next,
        // and note each segment whose index differs between them. The new places are appended to `outgoing`.
        segments.clear();
        let (mut read, mut written, mut gone) = (0, 0, 0);
        for newcomer in incoming.iter().map(Some).chain([None]) {
            let place = newcomer.map_or(old_len, |&key| {
                read + sort::gallop(&self.keys[read..], |shown| shown < key)
            });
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
        // The last turn of the loop had no newcomer.
        outgoing.pop();
        outgoing.drain(..going);

        // Move those segments in every array.
        Counter::SpritesCopied.add(segments.iter().map(|segment| segment.from.len()).sum());
        shift(&mut self.keys, segments, new_len);
        shift(&mut self.instances, segments, new_len);
        shift(&mut self.batch_ids, segments, new_len);
        shift(&mut self.due, segments, new_len);
        shift(&mut self.playheads, segments, new_len);
        outgoing.iter().zip(incoming).for_each(|(&index, &key)| self.keys[index as usize] = key);
    }
}

/// Moves segments in place. Those that move down go first to last, and those that move up go last to first, so
/// that none is overwritten before it has moved.
fn shift<T: Copy + Default>(values: &mut Vec<T>, segments: &[Segment], new_len: usize) {
    values.resize(values.len().max(new_len), T::default());
    let down = segments.iter().filter(|segment| segment.to < segment.from.start);
    let up = segments.iter().rev().filter(|segment| segment.to > segment.from.start);
    down.chain(up).for_each(|segment| values.copy_within(segment.from.clone(), segment.to));
    values.truncate(new_len);
}
