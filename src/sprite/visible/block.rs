//! The vector code of a rebuild: turns the columns of up to 64 rows into ranks and records.
//!
//! Each step is a short loop over all 64 *lanes*, so that the compiler vectorises it. Lanes past the last row
//! hold leftovers, and their results are never read.

use super::order::{Order, Ranking};
use crate::collections::WORD;
use crate::sprite::art::Instance;
use crate::sprite::rows::columns::{self, Part};
use crate::sprite::rows::frame_table::{Picture, Playheads};
use crate::sprite::rows::{DrawSource, Look, between};
use glam::Vec2;

/// The part of an instance that every sprite needs, in 16 bytes.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub(super) struct Record {
    position: Vec2,
    tint: [u8; 4],
    /// An index into the frame table in the high 24 bits, and the flash in the low 8.
    look: u32,
}

/// The rest of an instance, which only a field with scaled, rotated or leaning sprites needs.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(super) struct Pose {
    scale: Vec2,
    rotation: f32,
    lean: f32,
}

/// Where a block's sprites go.
pub(super) enum Output<'a> {
    Records(&'a mut [Record; WORD]),
    Instances(&'a mut [Instance]),
}

/// A buffer for each column, for rows that are not neighbours, and for each intermediate result.
pub(super) struct Block<'a> {
    source: &'a DrawSource<'a>,
    positions: [Vec2; WORD],
    previous: [Vec2; WORD],
    drawn: [Vec2; WORD],
    since: [u64; WORD],
    shifts: [i64; WORD],
    states: [u8; WORD],
    parts: [[Part; WORD]; 6],
    pictures: [u32; WORD],
    looks: [Look; WORD],
    raised: [Vec2; WORD],
}

impl Record {
    #[inline(always)]
    pub fn picture(self) -> usize {
        (self.look >> 8) as usize
    }

    #[inline(always)]
    pub fn write(self, pose: Pose, pictures: &[Picture], instance: &mut Instance) {
        let Picture { pivot, rect } = pictures[self.picture()];
        instance.position = self.position;
        (instance.scale, instance.rotation, instance.lean) = (pose.scale, pose.rotation, pose.lean);
        (instance.pivot, instance.rect) = (pivot.into(), rect);
        (instance.tint, instance.flash, instance.data) = (self.tint, self.look as u8, [0; 3]);
    }
}

impl Pose {
    #[inline(always)]
    fn new(scale: Vec2, [rotation, lean]: [f32; 2], down: f32) -> Self {
        Self { scale: Vec2::new(scale.x, scale.y * down), rotation, lean: lean * down }
    }

    /// The pose of the default sprite. `down` is the sign of y down the screen.
    #[inline(always)]
    pub fn plain(down: f32) -> Self {
        Self::new(Vec2::ONE, [0.0; 2], down)
    }
}

impl<'a> Block<'a> {
    #[inline(always)]
    pub fn new(source: &'a DrawSource<'a>) -> Self {
        Self {
            source,
            positions: [Vec2::ZERO; WORD],
            previous: [Vec2::ZERO; WORD],
            drawn: [Vec2::ZERO; WORD],
            since: [source.now; WORD],
            shifts: [0; WORD],
            states: [0; WORD],
            parts: [[[0; 2]; WORD]; 6],
            pictures: [0; WORD],
            looks: [Look::new([0; 4], 0); WORD],
            raised: [Vec2::ZERO; WORD],
        }
    }

    /// Computes the sprites of up to 64 `rows`. `poses` is `None` if every sprite has the plain one.
    #[inline(always)]
    pub fn stage(
        &mut self,
        rows: &[u32],
        ranking: Ranking,
        ranks: &mut [u32; WORD],
        mut poses: Option<&mut [Pose; WORD]>,
        output: Output,
    ) {
        // `down` is copied, since the compiler would otherwise load it again after every store.
        let (source, sprites, down) = (self.source, self.source.sprites, self.source.down);
        let [colors, timings, depths, scales, turns, faded] = &mut self.parts;
        let pictures = &mut self.pictures;

        // 1. Which picture each row shows.
        let mut colors = gather(sprites.colors.written(), rows, colors);
        let since = gather(source.since, rows, &mut self.since);
        let shifts = (!source.shifts.is_blank())
            .then(|| gather(source.shifts.written(), rows, &mut self.shifts));
        let timings = gather(sprites.timings.written(), rows, timings);
        let states = gather(source.states, rows, &mut self.states);
        let playheads = Playheads { now: source.now, since, shifts, timings };
        find_pictures(source, rows, (states, colors), playheads, pictures);

        // 2. Where it is drawn.
        let positions = gather(source.positions, rows, &mut self.positions);
        let drawn = interpolate(source, rows, positions, &mut self.previous, &mut self.drawn);

        // 3. Its timed flash and what its age does, which are scalar code.
        if source.has_effects() {
            for (lane, &row) in (0..WORD).zip(rows) {
                let look = &mut self.looks[lane];
                *look = Look::new(columns::tint(colors[lane]), columns::flash(colors[lane]));
                source.apply_effects(row as usize, look);
                faded[lane] = columns::color(look.tint, look.flash, 0);
            }
            colors = faded;
        }

        // 4. Its rank.
        let y = |lane: usize| drawn[lane].y * down;
        match ranking.order {
            Order::ByDepth if sprites.depths.is_blank() => {
                fill(ranks, |lane| Ranking::by_depth(y(lane), None));
            }
            Order::ByDepth => {
                let depths = gather(sprites.depths.written(), rows, depths);
                fill(ranks, |lane| Ranking::by_depth(y(lane), columns::depth(depths[lane])));
            }
            Order::Flat { is_grouped: false, .. } => {
                fill(ranks, |lane| ranking.by_age(since[lane], 0));
            }
            Order::Flat { .. } => {
                let batch = |lane| source.clip_table.frame_table.batch_ids[pictures[lane] as usize];
                fill(&mut ranks[..rows.len()], |lane| ranking.by_age(since[lane], batch(lane)));
            }
        }

        // 5. Its scale, rotation and lean.
        if let Some(poses) = poses.as_deref_mut() {
            let scales = gather(sprites.scales.written(), rows, scales);
            let turns = gather(sprites.turns.written(), rows, turns);
            let turn = |lane: usize| turns[lane].map(f32::from_bits);
            fill(poses, |lane| Pose::new(columns::scale(scales[lane]), turn(lane), down));
            if source.has_effects() {
                for (pose, look) in poses.iter_mut().zip(&self.looks) {
                    pose.scale *= look.growth;
                    pose.rotation += look.turn;
                }
            }
        }

        // 6. Its height, which comes after the rank since it does not change depth.
        let mut drawn = drawn;
        if !source.heights.is_empty() {
            for (lane, &row) in (0..WORD).zip(rows) {
                self.raised[lane] =
                    Vec2::new(drawn[lane].x, drawn[lane].y - source.height(row as usize) * down);
            }
            drawn = &self.raised;
        }

        // 7. Its record, or its whole instance.
        let record = |lane: usize| Record {
            position: drawn[lane],
            tint: columns::tint(colors[lane]),
            look: pictures[lane] << 8 | u32::from(columns::flash(colors[lane])),
        };
        let table = source.clip_table.frame_table.pictures.as_slice();
        match (output, poses) {
            (Output::Records(records), _) => fill(records, record),
            (Output::Instances(instances), None) => {
                let plain = Pose::plain(down);
                for (instance, lane) in instances.iter_mut().zip(0..WORD) {
                    record(lane).write(plain, table, instance);
                }
            }
            (Output::Instances(instances), Some(poses)) => {
                for (instance, lane) in instances.iter_mut().zip(0..WORD) {
                    record(lane).write(poses[lane], table, instance);
                }
            }
        }
    }
}

#[inline(always)]
fn fill<T>(out: &mut [T], value: impl Fn(usize) -> T) {
    for (lane, slot) in out.iter_mut().enumerate() {
        *slot = value(lane);
    }
}

/// The values of up to 64 `rows`, side by side. Neighbouring rows are read in place, and others are copied
/// to `buffer`. `values` can be a lazy column, so rows past its end have the default value.
#[inline(always)]
pub(super) fn gather<'a, T: Copy + Default>(
    values: &'a [T],
    rows: &[u32],
    buffer: &'a mut [T; WORD],
) -> &'a [T; WORD] {
    debug_assert!(
        (1..=WORD).contains(&rows.len()) && rows.is_sorted(),
        "a block of ascending rows"
    );
    let first = rows[0] as usize;
    if let Some(block) = values.get(first..).and_then(<[T]>::first_chunk)
        && rows[rows.len() - 1] as usize - first == rows.len() - 1
    {
        return block;
    }
    // The buffer of a blank column is never written, so it still holds the defaults that it started with.
    if !values.is_empty() {
        for (slot, &row) in buffer.iter_mut().zip(rows) {
            *slot = values.get(row as usize).copied().unwrap_or_default();
        }
    }
    buffer
}

/// Where each of `rows` is drawn, given where they stand. `previous` and `drawn` are buffers.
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
    // As plain floats, x and y need not be taken apart and put together again.
    let [from, to]: [&[f32; 2 * WORD]; 2] = [previous, positions].map(bytemuck::cast_ref);
    let alpha = source.alpha;
    fill(bytemuck::cast_slice_mut(drawn), |part| between(from[part], to[part], alpha));
    // A row that is not travelling has no valid previous position.
    if source.travelling.len() < source.live.len() {
        for (lane, &row) in rows.iter().enumerate().take(WORD) {
            if !source.travelling.contains(row as usize) {
                drawn[lane] = positions[lane];
            }
        }
    }
    drawn
}

/// The index into the frame table of the picture that each of `rows` shows.
#[inline(always)]
fn find_pictures(
    source: &DrawSource,
    rows: &[u32],
    (states, colors): (&[u8; WORD], &[Part; WORD]),
    playheads: Playheads,
    pictures: &mut [u32; WORD],
) {
    let (clip_table, table) = (&**source.clip_table, &source.clip_table.frame_table);
    let clip_at = |lane: usize| {
        clip_table.index_of(states[lane], columns::variant(colors[lane])).unwrap_or(0) as usize
    };
    let is_one_state =
        states[..rows.len()].iter().fold(true, |same, &state| same & (state == states[0]));
    // Try the vector arithmetic. If all the rows have one clip, its timing stays in registers.
    let is_done = if is_one_state && clip_table.variants(states[0]) == 1 {
        let timing = table.timings[clip_at(0)];
        if clip_table.clips[clip_at(0)].still().is_some() {
            return pictures.fill(timing.first());
        }
        timing.has_beat() && playheads.find_pictures(|_| timing, pictures)
    } else {
        let timings: [_; WORD] = std::array::from_fn(|lane| table.timings[clip_at(lane)]);
        timings.iter().all(|timing| timing.has_beat())
            && playheads.find_pictures(|lane| timings[lane], pictures)
    };
    if is_done {
        return;
    }
    // Otherwise search each row's clip.
    for (lane, row) in rows.iter().map(|&row| row as usize).enumerate() {
        let clip = &clip_table.clips[clip_at(lane)];
        let pace = source.sprites.get(row).pace(clip, source.shifts.get(row));
        pictures[lane] = table.search(clip_at(lane), clip, pace, source.now - source.since[row]);
    }
}
