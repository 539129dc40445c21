//! Fills a whole field's sprites at once: for the first frame, and for every frame in which most of them move.
//!
//! Columns are read in row order, 64 rows at a time and as vector code, into small records. Only those are
//! then read in depth order, so the one random access for each sprite stays within the cache.

use super::columns::{self, Part};
use super::order::{Order, Ranking};
use super::reel::{Picture, UNKNOWN};
use super::sorted::SortedSprites;
use super::source::between;
use super::{DrawSource, Instance};
use crate::collections::{Bits, WORD};
use crate::kernel::{filter, sort, vectorised};
use crate::parallel;
use crate::work::Counter;
use glam::Vec2;
use smallvec::SmallVec;

/// The fewest sprites worth a thread.
const GRAIN: usize = 16_384;
/// A record's picture is below this bit, and its flash above.
const FLASH_SHIFT: u32 = 24;

/// What every sprite needs.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
struct Record {
    position: Vec2,
    tint: [u8; 4],
    picture_and_flash: u32,
}

/// What a sprite needs besides, in a field that has scales or rotations.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
struct Pose {
    scale: Vec2,
    rotation: f32,
    lean: f32,
}

const PLAIN: Pose = Pose { scale: Vec2::ONE, rotation: 0.0, lean: 0.0 };

/// All but the sort's buffers are in row order.
#[derive(Debug, Default)]
pub(super) struct Staging {
    pub rows: Vec<u32>,
    ranks: Vec<u32>,
    records: Vec<Record>,
    poses: Vec<Pose>,
    sorter: sort::RankSorter,
}

/// The values of up to 64 rows, side by side. Rows past the end of `values` are zero.
#[inline(always)]
fn gather<'a, T: Copy + Default>(
    values: &'a [T],
    rows: &[u32],
    buffer: &'a mut [T; WORD],
) -> &'a [T; WORD] {
    let first = rows[0] as usize;
    if let Some(block) = values.get(first..).and_then(<[T]>::first_chunk)
        && rows[rows.len() - 1] as usize - first == rows.len() - 1
    {
        return block;
    }
    // A blank column leaves its buffer as it started.
    if !values.is_empty() {
        for (slot, &row) in buffer.iter_mut().zip(rows) {
            *slot = values.get(row as usize).copied().unwrap_or_default();
        }
    }
    buffer
}

/// A buffer for each column.
struct Buffers {
    positions: [Vec2; WORD],
    previous: [Vec2; WORD],
    since: [u64; WORD],
    shifts: [i64; WORD],
    states: [u8; WORD],
    parts: [[Part; WORD]; 5],
}

/// One thread's rows, and where their results go.
struct Share<'a> {
    rows: &'a [u32],
    ranks: &'a mut [u32],
    records: &'a mut [Record],
    poses: &'a mut [Pose],
}

impl Staging {
    /// Fills `sorted` with `shown`. The low halves of its keys are indices into [`rows`](Self::rows).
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
        vectorised!(_ => shown.words().for_each(|word| filter::append(word, &mut self.rows)));
        let has_poses = !(source.sprites.scales.is_blank() && source.sprites.turns.is_blank());
        // Whole blocks, so that the last needs no loop of its own.
        let padded = len.next_multiple_of(WORD);
        self.ranks.resize(padded, 0);
        self.records.resize(padded, Record::default());
        self.poses.resize(if has_poses { padded } else { 0 }, PLAIN);

        let share = len.div_ceil(parallel::threads_for(len, GRAIN)).max(1).next_multiple_of(WORD);
        let mut poses = self.poses.chunks_mut(share);
        let outputs = self.ranks.chunks_mut(share).zip(self.records.chunks_mut(share));
        let mut shares: SmallVec<[_; 16]> = (self.rows.chunks(share).zip(outputs))
            .map(|(rows, (ranks, records))| Share {
                rows,
                ranks,
                records,
                poses: poses.next().unwrap_or_default(),
            })
            .collect();
        parallel::for_each(&mut shares, &|share| vectorised!(_ => share.stage(source, ranking)));
        drop(shares);

        self.sorter.sort(&self.ranks[..len], ranking.order == Order::ByDepth, &mut sorted.keys);
        let has_materials = source.clip_table.materials.len() > 1;
        let (keys, instances, materials) = sorted.start_afresh(has_materials);
        let mut materials = materials.chunks_mut(share);
        let mut shares: SmallVec<[_; 16]> = (keys.chunks(share).zip(instances.chunks_mut(share)))
            .map(|(keys, instances)| (keys, instances, materials.next().unwrap_or_default()))
            .collect();
        let pictures = source.clip_table.reel.pictures.as_slice();
        parallel::for_each(&mut shares, &|(keys, instances, materials)| {
            let records = self.records.as_slice();
            vectorised!(_ => match self.poses.as_slice() {
                [] => write(keys, records, pictures, |_| PLAIN, instances),
                poses => write(keys, records, pictures, |index| poses[index], instances),
            });
            for (material, &key) in materials.iter_mut().zip(*keys) {
                *material = records[key as u32 as usize].picture(pictures).material;
            }
        });
    }
}

impl Record {
    #[inline(always)]
    fn picture(self, pictures: &[Picture]) -> &Picture {
        &pictures[(self.picture_and_flash % (1 << FLASH_SHIFT)) as usize]
    }
}

#[inline(always)]
fn write(
    keys: &[u64],
    records: &[Record],
    pictures: &[Picture],
    pose: impl Fn(usize) -> Pose,
    out: &mut [Instance],
) {
    for (instance, &key) in out.iter_mut().zip(keys) {
        let record = records[key as u32 as usize];
        let Pose { scale, rotation, lean } = pose(key as u32 as usize);
        let &Picture { pivot, rect, .. } = record.picture(pictures);
        let Record { position, tint, picture_and_flash } = record;
        let flash = (picture_and_flash >> FLASH_SHIFT) as u8;
        *instance = Instance {
            position,
            scale,
            rotation,
            lean,
            pivot: pivot.into(),
            rect,
            tint,
            flash,
            spare: [0; 3],
        };
    }
}

impl Share<'_> {
    #[inline(always)]
    fn stage(&mut self, source: &DrawSource, ranking: Ranking) {
        let sprites = source.sprites;
        let mut buffers = Buffers {
            positions: [Vec2::ZERO; WORD],
            previous: [Vec2::ZERO; WORD],
            since: [0; WORD],
            shifts: [0; WORD],
            states: [0; WORD],
            parts: [[[0; 2]; WORD]; 5],
        };
        let mut pictures = [0; WORD];
        let mut drawn = [Vec2::ZERO; WORD];
        let mut poses = self.poses.as_chunks_mut::<WORD>().0.iter_mut();
        let outputs = self
            .ranks
            .as_chunks_mut::<WORD>()
            .0
            .iter_mut()
            .zip(self.records.as_chunks_mut::<WORD>().0);
        for (rows, (ranks, records)) in self.rows.chunks(WORD).zip(outputs) {
            let [colors, timings, depths, scales, turns] = &mut buffers.parts;
            let colors = gather(sprites.colors.written(), rows, colors);
            let since = gather(source.since, rows, &mut buffers.since);
            let block = Block {
                rows,
                states: gather(source.states, rows, &mut buffers.states),
                colors,
                since,
                shifts: gather(source.shifts.written(), rows, &mut buffers.shifts),
                timings: gather(sprites.timings.written(), rows, timings),
            };
            block.find_pictures(source, &mut pictures);
            let positions = gather(source.positions, rows, &mut buffers.positions);
            let drawn = interpolate(source, rows, positions, &mut buffers.previous, &mut drawn);
            for lane in 0..WORD {
                records[lane] = Record {
                    position: drawn[lane],
                    tint: columns::tint(colors[lane]),
                    picture_and_flash: pictures[lane]
                        | u32::from(columns::flash(colors[lane])) << FLASH_SHIFT,
                };
            }
            if source.has_effects() {
                for (record, &row) in records.iter_mut().zip(rows) {
                    let mut bytes = record.picture_and_flash.to_le_bytes();
                    source.apply_effects(row as usize, &mut record.tint, &mut bytes[3]);
                    record.picture_and_flash = u32::from_le_bytes(bytes);
                }
            }
            match ranking.order {
                Order::ByDepth => {
                    let depths = gather(sprites.depths.written(), rows, depths);
                    for lane in 0..WORD {
                        ranks[lane] =
                            Ranking::by_depth(drawn[lane].y, columns::depth(depths[lane]));
                    }
                }
                Order::Flat { is_grouped: false, .. } => {
                    for lane in 0..WORD {
                        ranks[lane] = ranking.by_age(since[lane], 0);
                    }
                }
                Order::Flat { .. } => {
                    for lane in 0..rows.len() {
                        let material =
                            source.clip_table.reel.pictures[pictures[lane] as usize].material;
                        ranks[lane] = ranking.by_age(since[lane], material);
                    }
                }
            }
            if let Some(poses) = poses.next() {
                let scales = gather(sprites.scales.written(), rows, scales);
                let turns = gather(sprites.turns.written(), rows, turns);
                for lane in 0..WORD {
                    let [rotation, lean] = turns[lane].map(f32::from_bits);
                    poses[lane] = Pose { scale: columns::scale(scales[lane]), rotation, lean };
                }
            }
        }
    }
}

/// Where each of `rows` is drawn.
#[inline(always)]
fn interpolate<'a>(
    source: &DrawSource,
    rows: &[u32],
    positions: &'a [Vec2; WORD],
    previous: &mut [Vec2; WORD],
    drawn: &'a mut [Vec2; WORD],
) -> &'a [Vec2; WORD] {
    if source.alpha == 1.0 || source.travelling.len() == 0 {
        return positions;
    }
    let previous = gather(source.previous, rows, previous);
    for lane in 0..WORD {
        drawn[lane] = between(previous[lane], positions[lane], source.alpha);
    }
    if source.travelling.len() < source.live.len() {
        for (lane, &row) in rows.iter().enumerate().take(WORD) {
            if !source.travelling.contains(row as usize) {
                drawn[lane] = positions[lane];
            }
        }
    }
    drawn
}

/// What decides the frames of up to 64 rows.
struct Block<'a> {
    rows: &'a [u32],
    states: &'a [u8; WORD],
    colors: &'a [Part; WORD],
    since: &'a [u64; WORD],
    shifts: &'a [i64; WORD],
    timings: &'a [Part; WORD],
}

impl Block<'_> {
    #[inline(always)]
    fn find_pictures(&self, source: &DrawSource, pictures: &mut [u32; WORD]) {
        let Self { rows, states, colors, since, shifts, timings } = *self;
        let clip_table = &**source.clip_table;
        let clip_at = |lane: usize| {
            clip_table.index_of(states[lane], columns::variant(colors[lane])).unwrap_or(0)
        };
        let age = |lane: usize| source.now.wrapping_sub(since[lane]);
        let picture = |timing: super::reel::Timing, lane: usize| {
            timing.picture(
                age(lane),
                shifts[lane],
                columns::speed(timings[lane]),
                columns::phase(timings[lane]),
            )
        };
        let is_one_state =
            states[..rows.len()].iter().fold(true, |same, &state| same & (state == states[0]));
        if is_one_state && clip_table.variants(states[0]) == 1 {
            let index = clip_at(0);
            let timing = clip_table.reel.timings[index as usize];
            if clip_table.clips[index as usize].still().is_some() {
                return pictures.fill(timing.first());
            }
            for (lane, slot) in pictures.iter_mut().enumerate() {
                *slot = picture(timing, lane);
            }
        } else {
            let own: [_; WORD] =
                std::array::from_fn(|lane| clip_table.reel.timings[clip_at(lane) as usize]);
            for (lane, slot) in pictures.iter_mut().enumerate() {
                *slot = picture(own[lane], lane);
            }
        }
        if pictures.iter().fold(false, |any, &picture| any | (picture == UNKNOWN)) {
            for (lane, &row) in rows.iter().enumerate() {
                if pictures[lane] == UNKNOWN {
                    let index = clip_at(lane);
                    let sprite = source.sprites.get(row as usize);
                    pictures[lane] = clip_table.reel.exact(
                        index,
                        &clip_table.clips[index as usize],
                        &sprite,
                        age(lane),
                        shifts[lane],
                    );
                }
            }
        }
    }
}
