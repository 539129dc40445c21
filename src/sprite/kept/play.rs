//! Turns kept sprites into instances on the CPU. The shaders beside this file do the same, and are tested against it.

use super::cells::{Cell, Detail, Picture, RESTS, halves, turned};
use super::layer::Layer;
use crate::kernel::{prefetch, vectorised};
use crate::sprite::art::{Instance, Wind};
use crate::sprite::tuning::PLAYED_TOGETHER as BLOCK;
use glam::Vec2;

/// A layer at one moment.
#[derive(Clone, Copy)]
pub(crate) struct Player<'a> {
    places: &'a [Cell],
    looks: &'a [Cell],
    table: &'a [Cell],
    layer: &'a Layer,
    /// The sign of y down the screen.
    down: f32,
}

impl<'a> Player<'a> {
    #[inline(always)]
    pub fn new(layer: &'a Layer, down: f32) -> Self {
        let [places, looks, table] =
            [&layer.places, &layer.looks, &layer.table].map(|plane| plane.cells());
        Self { places, looks, table, layer, down }
    }

    /// Fills `instances` with the sprites in the first of `slots`. Any further slots are those that will be asked for next.
    pub fn play(self, slots: &[u32], instances: &mut [Instance]) {
        self.play_masked(slots, u32::MAX, instances);
    }

    /// As [`play`](Self::play), with each slot in the bits of an entry that `mask` keeps.
    pub fn play_masked(self, entries: &[u32], mask: u32, instances: &mut [Instance]) {
        for (start, instances) in (0..).step_by(BLOCK).zip(instances.chunks_mut(BLOCK)) {
            let entries = &entries[start..];
            match self.layer.detail {
                Detail::Basic => self.fill::<2>(entries, mask, instances),
                Detail::Pose => self.fill::<3>(entries, mask, instances),
                Detail::Flash => self.fill::<4>(entries, mask, instances),
                Detail::Age => self.fill::<6>(entries, mask, instances),
            }
            if self.layer.wind.strength() != 0.0 {
                blow(&self.layer.wind, self.down, instances);
            }
        }
    }

    #[inline(always)]
    fn fill<const CELLS: usize>(self, entries: &[u32], mask: u32, instances: &mut [Instance]) {
        let Layer { now, alpha, offset, .. } = *self.layer;
        let looks = self.looks.as_chunks::<CELLS>().0;
        // Finding a picture is a long chain of loads, so it has a loop of its own, in which those of many sprites overlap.
        for (instance, entry) in instances.iter_mut().zip(entries) {
            let look = &looks[(entry & mask) as usize];
            let Picture { pivot, rect } = Picture::from_cell(self.picture(look[0], look[1], now));
            (instance.pivot, instance.rect) = (pivot.into(), rect);
        }
        for (index, (instance, entry)) in instances.iter_mut().zip(entries).enumerate() {
            if let Some(later) = entries.get(index + BLOCK) {
                prefetch(self.places, (later & mask) as usize);
                prefetch(looks, (later & mask) as usize);
            }
            let slot = (entry & mask) as usize;
            let look = looks[slot].as_slice();
            let [x, y, from_x, from_y] = self.places[slot].map(f32::from_bits);
            let (to, from) = (Vec2::new(x, y), Vec2::new(from_x, from_y));
            let [scale_x, scale_y, rotation, lean] =
                look.get(2).map_or([1.0, self.down, 0.0, 0.0], |pose| pose.map(f32::from_bits));
            let [flash, data @ ..] = look[0][1].to_le_bytes();
            *instance = Instance {
                position: if alpha < 1.0 { from + (to - from) * alpha } else { to } + offset,
                scale: Vec2::new(scale_x, scale_y),
                rotation,
                lean,
                tint: look[0][0].to_le_bytes(),
                flash,
                data,
                ..*instance
            };
            if let Some(&cell) = look.get(3) {
                let [end, _] = halves(cell);
                if now < end {
                    instance.flash = share(255, (end - now) as f64, float(cell[2])).max(flash);
                }
            }
            if let [_, _, _, [.., rule @ 1..=u32::MAX], times, timer] = *look {
                age(&self.table[rule as usize..], times, timer, now, instance);
            }
        }
    }

    #[inline(always)]
    fn picture(self, [_, _, clip, phase]: Cell, timing: Cell, now: u64) -> Cell {
        if clip == 0 {
            return timing;
        }
        let ([rate, rest], header) = (halves(timing), (clip % RESTS) as usize);
        let [buckets, at_rest, ..] = self.table[header];
        let place = u64::from(phase.wrapping_add(turned(rate, now))) * u64::from(buckets);
        let bucket = 4 * (header + 1) + 2 * (place >> 32) as usize;
        let [first, last] = [0, 1].map(|word| self.table.as_flattened()[bucket + word]);
        let playing = first + u32::from(place as u32 > last);
        self.table[if clip >= RESTS && now >= rest { at_rest } else { playing } as usize]
    }
}

fn blow(wind: &Wind, down: f32, instances: &mut [Instance]) {
    const LANES: usize = 16;
    // The values go through short arrays, so that the compiler makes vector code of the formula.
    vectorised!(|_| {
        for instances in instances.chunks_mut(LANES) {
            let (mut xs, mut ys) = ([0.0; LANES], [0.0; LANES]);
            for ((instance, x), y) in instances.iter().zip(&mut xs).zip(&mut ys) {
                (*x, *y) = instance.position.into();
            }
            for (x, y) in xs.iter_mut().zip(ys) {
                *x = wind.lean([*x, y * down]) * down;
            }
            instances.iter_mut().zip(xs).for_each(|(instance, lean)| instance.lean += lean);
        }
    });
}

/// Applies the rule of ageing that `rule` starts with.
#[inline(always)]
fn age(
    rule: &[Cell],
    times: Cell,
    [whole, rate, held, spin]: Cell,
    now: u64,
    instance: &mut Instance,
) {
    let ([fade_in, fade_out, tints, scales], [since, due]) = (rule[0], halves(times));
    let age = now.wrapping_sub(since).cast_signed() as f64;
    let running = due.wrapping_sub(now).cast_signed() as f64 * float(rate);
    let left = (float(held) + running).min(float(whole)).max(0.0);
    for (part, length) in [(age, float(fade_in)), (left, float(fade_out))] {
        if part < length {
            instance.tint[3] = share(instance.tint[3], part, length);
        }
    }
    let turn = spin.wrapping_add(turned(halves(rule[1])[0], now)).cast_signed();
    instance.rotation += turn as f32 * (std::f32::consts::TAU / 4_294_967_296.0);

    let lived = 1.0 - (left / float(whole)) as f32;
    let stops = rule[2..6].as_flattened();
    if let Some((from, to, along)) = neighbours(&stops[..tints as usize], lived) {
        for ((own, from), to) in
            instance.tint.iter_mut().zip(from.to_le_bytes()).zip(to.to_le_bytes())
        {
            let factor = f32::from(from) + (f32::from(to) - f32::from(from)) * along;
            *own = (f32::from(*own) * factor / 255.0 + 0.5) as u8;
        }
    }
    if let Some((from, to, along)) = neighbours(&stops[8..][..scales as usize], lived) {
        let [from, to] = [from, to].map(f32::from_bits);
        instance.scale *= from + (to - from) * along;
    }
}

/// The two stops that lie round the point `lived` of the way along them all, and how far it is from the first to the second.
#[inline(always)]
fn neighbours(stops: &[u32], lived: f32) -> Option<(u32, u32, f32)> {
    let last = stops.len().checked_sub(1)?;
    let place = lived * last as f32;
    let index = (place as usize).min(last);
    Some((stops[index], stops[last.min(index + 1)], place - index as f32))
}

#[inline(always)]
fn float(word: u32) -> f64 {
    f32::from_bits(word).into()
}

/// `value × part / whole`, rounded.
#[inline(always)]
fn share(value: u8, part: f64, whole: f64) -> u8 {
    (f64::from(value) * part / whole + 0.5) as u8
}
