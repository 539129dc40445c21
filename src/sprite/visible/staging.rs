//! Fills a whole field's sprites at once: for the first frame, and for every frame in which most of them move.
//!
//! Columns are read in row order, 64 rows at a time and as vector code, into small records. Only those are
//! then read in depth order, so the one random access for each sprite stays within the cache.

use super::order::{Order, Ranking};
use super::sorted::{SortedSprites, row_of};
use crate::collections::{Bits, WORD};
use crate::kernel::{RankSorter, filter, prefetch, vectorised};
use crate::parallel;
use crate::sprite::art::Instance;
use crate::sprite::rows::columns::{self, Part};
use crate::sprite::rows::frame_table::{Picture, Playheads};
use crate::sprite::rows::{DrawSource, between};
use crate::work::Counter;
use glam::Vec2;
use smallvec::SmallVec;

/// The fewest sprites worth a thread.
const GRAIN: usize = 16_384;

/// How many sprites early a record is asked for.
const AHEAD: usize = 24;

/// What every sprite needs.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
struct Record {
    position: Vec2,
    tint: [u8; 4],
    /// The picture above the flash.
    look: u32,
}

/// What a sprite needs besides, in a field that has scales or rotations.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
struct Pose {
    scale: Vec2,
    rotation: f32,
    lean: f32,
}

impl Pose {
    #[inline(always)]
    fn new(scale: Vec2, [rotation, lean]: [f32; 2], down: f32) -> Self {
        Self { scale: Vec2::new(scale.x, scale.y * down), rotation, lean: lean * down }
    }

    #[inline(always)]
    fn plain(down: f32) -> Self {
        Self::new(Vec2::ONE, [0.0; 2], down)
    }
}

/// All but the sort's buffers are in row order.
#[derive(Debug, Default)]
pub(crate) struct Staging {
    rows: Vec<u32>,
    ranks: Vec<u32>,
    records: Vec<Record>,
    poses: Vec<Pose>,
    sorter: RankSorter,
    was_in_order: bool,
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
    /// If this is not empty, the rows are taken to be in order and go straight here, with no records.
    instances: &'a mut [Instance],
}

impl Staging {
    /// Fills `sorted` with `shown`. Its keys are only good for a merge, until [`name_rows`](Self::name_rows).
    pub fn fill(
        &mut self,
        source: &DrawSource,
        shown: &Bits,
        ranking: Ranking,
        sorted: &mut SortedSprites,
    ) {
        self.fill_but_for_data(source, shown, ranking, sorted);
        // A pass of its own, which most fields never need.
        let data = &source.sprites.data;
        if !data.is_blank() {
            for (place, (instance, &key)) in
                sorted.instances.iter_mut().zip(&sorted.keys).enumerate()
            {
                instance.data = columns::data(data.get(self.row_at(place, key)));
            }
        }
    }

    /// The row whose sprite the last fill put at `place`, with this key.
    #[inline]
    pub fn row_at(&self, place: usize, key: u64) -> usize {
        self.rows[if self.was_in_order { place } else { row_of(key) }] as usize
    }

    fn fill_but_for_data(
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
        let (keys, instances, batch_ids) = sorted.start_afresh(len, has_batches);
        let share = len.div_ceil(parallel::threads_for(len, GRAIN)).max(1).next_multiple_of(WORD);
        // Rows that were in order last time very likely are again, and then need no records.
        let is_direct = self.was_in_order && !has_batches;
        self.stage(source, ranking, share, if is_direct { instances } else { &mut [] });
        self.was_in_order =
            self.sorter.sort(&self.ranks[..len], ranking.order == Order::ByDepth, keys);
        match (is_direct, self.was_in_order) {
            (true, true) => return,
            (true, false) => self.stage(source, ranking, share, &mut []),
            (false, true) => keys
                .iter_mut()
                .zip(&self.ranks)
                .zip(0..)
                .for_each(|((key, &rank), index)| *key = u64::from(rank) << 32 | index),
            (false, false) => {}
        }
        let mut batch_ids = batch_ids.chunks_mut(share);
        let mut shares: SmallVec<[_; 16]> = (keys.chunks(share).zip(instances.chunks_mut(share)))
            .map(|(keys, instances)| (keys, instances, batch_ids.next().unwrap_or_default()))
            .collect();
        let (frame_table, plain) = (&source.clip_table.frame_table, Pose::plain(source.down));
        parallel::for_each(&mut shares, &|(keys, instances, batch_ids)| {
            let (records, poses) = (self.records.as_slice(), self.poses.as_slice());
            let pictures = frame_table.pictures.as_slice();
            let ahead = keys.get(AHEAD..).unwrap_or_default();
            let mut write = std::convert::identity(
                #[inline(always)]
                |index: usize| {
                    let record = records[row_of(keys[index])];
                    record.write(
                        poses.get(row_of(keys[index])).copied().unwrap_or(plain),
                        pictures,
                        &mut instances[index],
                    );
                    batch_ids
                        .get_mut(index)
                        .into_iter()
                        .for_each(|batch| *batch = frame_table.batch_ids[record.picture()]);
                },
            );
            for (index, &key) in ahead.iter().enumerate() {
                prefetch(records, row_of(key));
                if !poses.is_empty() {
                    prefetch(poses, row_of(key));
                }
                write(index);
            }
            (ahead.len()..keys.len()).for_each(write);
        });
    }

    /// Puts the rows into the keys of the last fill.
    pub fn name_rows(&self, keys: &mut [u64]) {
        for (place, key) in keys.iter_mut().enumerate() {
            let (rank, index) = if self.was_in_order {
                (self.ranks[place], place)
            } else {
                ((*key >> 32) as u32, row_of(*key))
            };
            *key = u64::from(rank) << 32 | u64::from(self.rows[index]);
        }
    }

    /// Those of the last fill, ascending.
    pub fn ranked_rows(&self) -> impl Iterator<Item = (usize, u32)> {
        self.rows.iter().map(|&row| row as usize).zip(self.ranks.iter().copied())
    }

    fn stage(
        &mut self,
        source: &DrawSource,
        ranking: Ranking,
        share: usize,
        instances: &mut [Instance],
    ) {
        let has_poses = !(source.sprites.scales.is_blank() && source.sprites.turns.is_blank());
        // Whole blocks, so that the last needs no loop of its own.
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
}

impl Record {
    #[inline(always)]
    fn new(position: Vec2, tint: [u8; 4], flash: u8, picture: u32) -> Self {
        Self { position, tint, look: picture << 8 | u32::from(flash) }
    }

    #[inline(always)]
    fn picture(self) -> usize {
        (self.look >> 8) as usize
    }

    #[inline(always)]
    fn write(self, pose: Pose, pictures: &[Picture], instance: &mut Instance) {
        let Picture { pivot, rect } = pictures[self.picture()];
        instance.position = self.position;
        (instance.scale, instance.rotation, instance.lean) = (pose.scale, pose.rotation, pose.lean);
        (instance.pivot, instance.rect) = (pivot.into(), rect);
        (instance.tint, instance.flash, instance.data) = (self.tint, self.look as u8, [0; 3]);
    }
}

/// Up to 64 instances. `poses` is empty if all are plain.
#[inline(always)]
fn write(
    record: impl Fn(usize) -> Record,
    (poses, plain): (&[Pose], Pose),
    pictures: &[Picture],
    out: &mut [Instance],
) {
    let places = out.iter_mut().zip(0..WORD);
    match poses.first_chunk::<WORD>() {
        None => places.for_each(|(instance, lane)| record(lane).write(plain, pictures, instance)),
        Some(poses) => {
            places.for_each(|(instance, lane)| record(lane).write(poses[lane], pictures, instance))
        }
    }
}

impl Share<'_> {
    #[inline(always)]
    fn stage(&mut self, source: &DrawSource, ranking: Ranking) {
        let sprites = source.sprites;
        let mut buffers = Buffers {
            positions: [Vec2::ZERO; WORD],
            previous: [Vec2::ZERO; WORD],
            since: [source.now; WORD],
            shifts: [0; WORD],
            states: [0; WORD],
            parts: [[[0; 2]; WORD]; 5],
        };
        let mut pictures = [0; WORD];
        let mut affected;
        let mut drawn = [Vec2::ZERO; WORD];
        let mut instances = self.instances.chunks_mut(WORD);
        for (number, (rows, ranks)) in
            self.rows.chunks(WORD).zip(self.ranks.as_chunks_mut::<WORD>().0).enumerate()
        {
            let next = self.rows.get((number + 1) * WORD..).unwrap_or_default();
            if next.get(WORD).is_some_and(|later| later - next[0] > 8 * WORD as u32) {
                next[..WORD].iter().for_each(|&row| source.prefetch(row as usize));
            }
            let instances = instances.next();
            let place = if instances.is_some() { 0 } else { number };

            let [colors, timings, depths, scales, turns] = &mut buffers.parts;
            let colors = gather(sprites.colors.written(), rows, colors);
            let since = gather(source.since, rows, &mut buffers.since);
            let shifts = (!source.shifts.is_blank())
                .then(|| gather(source.shifts.written(), rows, &mut buffers.shifts));
            let playheads = Playheads {
                now: source.now,
                since,
                shifts,
                timings: gather(sprites.timings.written(), rows, timings),
            };
            find_pictures(
                source,
                rows,
                (gather(source.states, rows, &mut buffers.states), colors),
                playheads,
                &mut pictures,
            );
            let positions = gather(source.positions, rows, &mut buffers.positions);
            let drawn = interpolate(source, rows, positions, &mut buffers.previous, &mut drawn);
            let mut colors = colors;
            if source.has_effects() {
                affected = *colors;
                for (color, &row) in affected.iter_mut().zip(rows) {
                    let (mut tint, mut flash) = (columns::tint(*color), columns::flash(*color));
                    source.apply_effects(row as usize, &mut tint, &mut flash);
                    *color = columns::color(tint, flash, 0);
                }
                colors = &affected;
            }
            match ranking.order {
                Order::ByDepth if sprites.depths.is_blank() => {
                    for lane in 0..WORD {
                        ranks[lane] = Ranking::by_depth(drawn[lane].y * source.down, None);
                    }
                }
                Order::ByDepth => {
                    let depths = gather(sprites.depths.written(), rows, depths);
                    for lane in 0..WORD {
                        ranks[lane] = Ranking::by_depth(
                            drawn[lane].y * source.down,
                            columns::depth(depths[lane]),
                        );
                    }
                }
                Order::Flat { is_grouped: false, .. } => {
                    for lane in 0..WORD {
                        ranks[lane] = ranking.by_age(since[lane], 0);
                    }
                }
                Order::Flat { .. } => {
                    for lane in 0..rows.len() {
                        let batch =
                            source.clip_table.frame_table.batch_ids[pictures[lane] as usize];
                        ranks[lane] = ranking.by_age(since[lane], batch);
                    }
                }
            }
            let poses = self.poses.get_mut(place * WORD..(place + 1) * WORD).unwrap_or_default();
            if !poses.is_empty() {
                let scales = gather(sprites.scales.written(), rows, scales);
                let turns = gather(sprites.turns.written(), rows, turns);
                for lane in 0..WORD {
                    poses[lane] = Pose::new(
                        columns::scale(scales[lane]),
                        turns[lane].map(f32::from_bits),
                        source.down,
                    );
                }
            }
            let record = |lane: usize| {
                Record::new(
                    drawn[lane],
                    columns::tint(colors[lane]),
                    columns::flash(colors[lane]),
                    pictures[lane],
                )
            };
            match instances {
                Some(instances) => write(
                    record,
                    (poses, Pose::plain(source.down)),
                    &source.clip_table.frame_table.pictures,
                    instances,
                ),
                None => self.records[place * WORD..][..WORD]
                    .iter_mut()
                    .zip(0..)
                    .for_each(|(slot, lane)| *slot = record(lane)),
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

/// The picture of each of up to 64 rows.
#[inline(always)]
fn find_pictures(
    source: &DrawSource,
    rows: &[u32],
    (states, colors): (&[u8; WORD], &[Part; WORD]),
    playheads: Playheads,
    pictures: &mut [u32; WORD],
) {
    let clip_table = &**source.clip_table;
    let clip_at = |lane: usize| {
        clip_table.index_of(states[lane], columns::variant(colors[lane])).unwrap_or(0)
    };
    let is_one_state =
        states[..rows.len()].iter().fold(true, |same, &state| same & (state == states[0]));
    let is_done = if is_one_state && clip_table.variants(states[0]) == 1 {
        let timing = clip_table.frame_table.timings[clip_at(0) as usize];
        if clip_table.clips[clip_at(0) as usize].still().is_some() {
            return pictures.fill(timing.first());
        }
        timing.has_beat() && playheads.find_pictures(|_| timing, pictures)
    } else {
        let own: [_; WORD] =
            std::array::from_fn(|lane| clip_table.frame_table.timings[clip_at(lane) as usize]);
        own.iter().all(|timing| timing.has_beat())
            && playheads.find_pictures(|lane| own[lane], pictures)
    };
    for (lane, row) in rows.iter().map(|&row| row as usize).enumerate().take_while(|_| !is_done) {
        let index = clip_at(lane);
        let age = source.now - source.since[row];
        pictures[lane] = clip_table.frame_table.exact(
            index,
            &clip_table.clips[index as usize],
            &source.sprites.get(row),
            age,
            source.shifts.get(row),
        );
    }
}
