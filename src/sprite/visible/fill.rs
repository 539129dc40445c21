//! Turns rows into the cells of their slots.

use crate::collections::{WORD, Word};
use crate::kernel::preload;
use crate::sprite::art::{Clip, Pace};
use crate::sprite::kept::{Animation, Countdown, Cycle, Detail, Layer, Look, Plane, place};
use crate::sprite::rows::DrawSource;
use crate::sprite::tuning;
use glam::Vec2;

/// How much of a look any row of the field may need.
pub(super) fn detail(source: &DrawSource) -> Detail {
    if source.clip_table.has_ageing() {
        Detail::Age
    } else if !source.flashes.is_blank() {
        Detail::Flash
    } else if !(source.sprites.scales.is_blank() && source.sprites.turns.is_blank()) {
        Detail::Pose
    } else {
        Detail::Basic
    }
}

/// Writes the places of `rows`. `slots` is by row.
#[inline(always)]
pub(super) fn places(source: &DrawSource, rows: Word, slots: &[u32], plane: &mut Plane) {
    let (base, travelling) = (rows.base, rows.mask & source.travelling.mask_at(rows.base));
    let slots: &[u32; WORD] = slots[base..].first_chunk().expect("a lazy column has whole words");
    let previous = if travelling == 0 { source.positions } else { source.previous };
    let lanes = [source.positions, previous]
        .map(|column| column.get(base..).and_then(<[_]>::first_chunk::<WORD>));
    let is_plain = source.heights.is_empty() && (travelling == 0 || travelling == rows.mask);
    let (true, [Some(to), Some(from)]) = (is_plain, lanes) else {
        for row in rows {
            let from = if travelling & Word::of(row).mask == 0 {
                source.positions
            } else {
                source.previous
            };
            let [height, before] =
                source.heights_of(row).map(|height| Vec2::new(0.0, height * source.down));
            plane.set(
                slots[row % WORD] as usize,
                [place(source.positions[row] - height, from[row] - before)],
            );
        }
        return;
    };

    // A place is two pairs of floats, and each pair is copied and compared as one integer.
    let [to, from] = [to, from].map(|lanes| {
        bytemuck::cast_slice::<_, [u8; 8]>(lanes).first_chunk::<WORD>().expect("it is as long")
    });
    let cells: &mut [[[u8; 8]; 2]] = bytemuck::cast_slice_mut(plane.words_mut());
    let write = |cell: &mut [[u8; 8]; 2], lane: usize| {
        let new = [to[lane % WORD], from[lane % WORD]];
        let [old, new] =
            [std::mem::replace(cell, new), new].map(|cell| cell.map(u64::from_ne_bytes));
        (old[0] ^ new[0]) | (old[1] ^ new[1])
    };
    let first = slots[rows.mask.trailing_zeros() as usize % WORD];
    let (mut differing, mut least, mut most) = (0, first, first);
    if rows.mask == u64::MAX
        && slots.iter().zip(first..).fold(true, |all, (&slot, next)| all & (slot == next))
    {
        // Rows that came into view together have slots in a row, and are written as vectors.
        most = first + WORD as u32 - 1;
        for (lane, cell) in cells[first as usize..][..WORD].iter_mut().enumerate() {
            differing |= write(cell, lane);
        }
    } else {
        for row in rows {
            let slot = slots[row % WORD];
            differing |= write(&mut cells[slot as usize], row);
            (least, most) = (least.min(slot), most.max(slot));
        }
    }
    let (least, most) = (least as usize, most as usize);
    if differing != 0 && most - least < tuning::NEAR_SLOTS {
        plane.note(4 * least..4 * most + 4);
    } else if differing != 0 {
        for start in rows.map(|row| 4 * slots[row % WORD] as usize) {
            plane.note(start..start + 4);
        }
    }
}

/// Loads what [`places`] and [`look`] will read of `rows`.
pub(super) fn preload_rows(source: &DrawSource, rows: &[u32]) {
    preload(source.positions, rows);
    preload(source.states, rows);
    preload(source.since, rows);
    preload(source.shifts.written(), rows);
    source.sprites.preload(rows);
    source.flashes.preload(rows);
}

/// Writes the look of a row that has a clip. It gives that clip's batch id, and whether the look holds only for this moment.
#[inline(always)]
pub(super) fn look(source: &DrawSource, row: usize, slot: usize, layer: &mut Layer) -> (u32, bool) {
    let (sprite, clips) = (source.sprites.get(row), &**source.clip_table);
    let (state, since) = (source.states[row], source.since[row]);
    let number = clips.index_of(state, sprite.variant).expect("a row in view has a clip") as usize;
    let clip = &clips.clips[number];
    let (animation, is_restless) = match clip.still() {
        Some(step) => (Animation::Still(step.into()), false),
        None => animate(
            clip,
            clips.cycles[number],
            sprite.pace(clip, source.shifts.get(row)),
            since,
            source.now,
        ),
    };

    let [basic, timing] = Look::basic(sprite.tint, sprite.flash, sprite.data, animation);
    let scale = Vec2::new(sprite.scale.x, sprite.scale.y * source.down);
    let pose = Look::pose(scale, sprite.rotation, sprite.lean * source.down);
    let flash = |rule| {
        let flash = source.flashes.get(row, 0).unwrap_or_default();
        Look::flash(flash.end, flash.length, rule)
    };
    let first = slot * layer.detail as usize;
    match layer.detail {
        Detail::Basic => layer.looks.set(first, [basic, timing]),
        Detail::Pose => layer.looks.set(first, [basic, timing, pose]),
        Detail::Flash => layer.looks.set(first, [basic, timing, pose, flash(0)]),
        Detail::Age => {
            let (state, rule) = (usize::from(state), clips.rules[usize::from(state)]);
            let timer = clips.ageing(state).reads_timer().then(|| source.locator.timer(row, state));
            let [times, timer] = Look::age(
                since,
                timer.flatten().unwrap_or(Countdown::NEVER),
                rule.spin_phase(since),
            );
            layer.looks.set(first, [basic, timing, pose, flash(rule.address), times, timer]);
        }
    }
    (clips.batch_of_clip[number], is_restless)
}

/// The animation of a row, and whether it holds only for `now`. That is so for a clip that a shader cannot play, or that has not
/// started.
#[inline(always)]
fn animate(
    clip: &Clip,
    cycle: Option<Cycle>,
    pace: Pace,
    since: u64,
    now: u64,
) -> (Animation, bool) {
    let has_started = pace.head_start >= 0 || pace.clip_time(now - since) >= 0;
    match cycle.filter(|_| pace.speed > 0.0 && has_started) {
        Some(cycle) => {
            let rest = clip.rest().and_then(|(_, time)| pace.age_on_reaching(time));
            (
                cycle.played(
                    pace,
                    since,
                    rest.map(|age| since.saturating_add(age).min(u64::MAX >> 2)),
                ),
                false,
            )
        }
        None => (Animation::Still(pace.step_at(clip, now - since).into()), pace.speed > 0.0),
    }
}
