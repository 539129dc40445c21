//! Sprites in drawing order, with what it takes to keep them animating.

use super::look::Pace;
use super::{DrawSource, Instance, Sprite};
use crate::collections::Word;
use crate::kernel::filter;
use crate::parallel;
use crate::work::Counter;
use glam::Vec2;
use smallvec::SmallVec;
use std::ops::Range;

/// The fewest sprites worth a thread.
const GRAIN: usize = 8192;
/// Reading this many before using any lets their cache misses overlap.
const BLOCK: usize = 32;

/// Copied out of the field, where it would be three cache misses away.
#[derive(Clone, Copy, Debug, Default)]
struct Playhead {
    since: u64,
    pace: Pace,
    clip: u32,
}

/// Parallel arrays, ascending by key.
#[derive(Debug, Default)]
pub(super) struct SortedSprites {
    /// The depth rank above the row, so that equal depths keep row order.
    pub keys: Vec<u64>,
    pub instances: Vec<Instance>,
    pub materials: Vec<u32>,
    /// When its frame may next change, counted from the owner's epoch.
    due: Vec<u32>,
    playheads: Vec<Playhead>,
}

#[inline]
pub(super) fn row_of(key: u64) -> usize {
    key as u32 as usize
}

#[inline]
fn due(now: u64, steady: u64, epoch: u64) -> u32 {
    (now - epoch + steady).min(u32::MAX.into()) as u32
}

/// What is read of a row.
#[derive(Clone, Copy, Default)]
struct Subject {
    since: u64,
    shift: i64,
    position: Vec2,
    sprite: Sprite,
    state: u8,
}

impl Subject {
    #[inline(always)]
    fn of(source: &DrawSource, key: u64) -> Self {
        let row = row_of(key);
        Self {
            since: source.since[row],
            shift: source.shifts.get(row),
            position: source.position(row),
            sprite: source.sprites.get(row),
            state: source.states[row],
        }
    }
}

#[inline(always)]
fn describe(source: &DrawSource, subject: &Subject, epoch: u64) -> (Instance, u32, u32, Playhead) {
    let Subject { since, shift, position, sprite, state } = subject;
    let clip_table = &**source.clip_table;
    let index = clip_table.index_of(*state, sprite.variant).expect("a row with a key has a clip");
    let clip = &clip_table.clips[index as usize];
    let (step, due, playhead) = match clip.still() {
        Some(step) => (step, u32::MAX, Playhead::default()),
        None => {
            let playhead = Playhead { since: *since, pace: sprite.pace(clip, *shift), clip: index };
            let (step, steady) = playhead.pace.step_at(clip, source.now - playhead.since);
            (step, due(source.now, steady, epoch), playhead)
        }
    };
    (
        Instance::new(*position, sprite, step),
        clip_table.material_of_clip[index as usize],
        due,
        playhead,
    )
}

impl SortedSprites {
    pub fn len(&self) -> usize {
        self.keys.len()
    }

    /// Works out everything else from `keys`.
    pub fn fill(&mut self, source: &DrawSource, epoch: u64) {
        let len = self.len();
        Counter::SpritesFilled.add(len);
        self.instances.resize(len, Instance::default());
        self.materials.resize(len, 0);
        self.due.resize(len, 0);
        self.playheads.resize(len, Playhead::default());
        let share = len.div_ceil(parallel::threads_for(len, GRAIN)).max(1);
        let mut shares: SmallVec<[_; 16]> =
            (self.keys.chunks(share).zip(self.instances.chunks_mut(share)))
                .zip(self.materials.chunks_mut(share).zip(self.due.chunks_mut(share)))
                .zip(self.playheads.chunks_mut(share))
                .collect();
        parallel::for_each(&mut shares, &|(((keys, instances), (materials, due)), playheads)| {
            let mut subjects = [Subject::default(); BLOCK];
            for (first, keys) in (0..).step_by(subjects.len()).zip(keys.chunks(subjects.len())) {
                subjects
                    .iter_mut()
                    .zip(keys)
                    .for_each(|(subject, &key)| *subject = Subject::of(source, key));
                for (index, subject) in (first..).zip(&subjects[..keys.len()]) {
                    (instances[index], materials[index], due[index], playheads[index]) =
                        describe(source, subject, epoch);
                }
            }
        });
    }

    pub fn refill(&mut self, index: usize, source: &DrawSource, epoch: u64) {
        (self.instances[index], self.materials[index], self.due[index], self.playheads[index]) =
            describe(source, &Subject::of(source, self.keys[index]), epoch);
    }

    /// Brings the sprites whose frame has changed up to date. `late` is working space.
    pub fn animate(&mut self, source: &DrawSource, epoch: u64, late: &mut Vec<u32>) {
        let now = source.now;
        let clips = source.clip_table.clips.as_slice();
        Counter::SpritesCopied.add(self.len());
        let elapsed = (now - epoch) as u32;
        late.clear();
        filter::collect_words(
            Word::covering(0..self.len()),
            &self.due,
            move |due| due <= elapsed,
            late,
        );
        let instances = self.instances.as_mut_slice();
        let dues = self.due.as_mut_slice();
        let mut playheads = [Playhead::default(); BLOCK];
        for indices in late.chunks(BLOCK) {
            playheads
                .iter_mut()
                .zip(indices)
                .for_each(|(playhead, &index)| *playhead = self.playheads[index as usize]);
            for (&Playhead { since, pace, clip }, &index) in playheads.iter().zip(indices) {
                let (step, steady) = pace.step_at(&clips[clip as usize], now - since);
                let instance = &mut instances[index as usize];
                instance.rect = step.rect;
                instance.pivot = step.pivot.into();
                dues[index as usize] = due(now, steady, epoch);
            }
        }
    }

    pub fn clear(&mut self) {
        self.keys.clear();
        self.instances.clear();
        self.materials.clear();
        self.due.clear();
        self.playheads.clear();
    }

    pub fn extend_from(&mut self, other: &Self, range: Range<usize>) {
        Counter::SpritesCopied.add(range.len());
        self.keys.extend_from_slice(&other.keys[range.clone()]);
        self.instances.extend_from_slice(&other.instances[range.clone()]);
        self.materials.extend_from_slice(&other.materials[range.clone()]);
        self.due.extend_from_slice(&other.due[range.clone()]);
        self.playheads.extend_from_slice(&other.playheads[range]);
    }
}
