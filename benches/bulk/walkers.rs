//! Sprites that all move, animate and are in view: move them, and make the instances.

use crate::harness::{Contestant, contestant};
use crate::scenes::crowd::{ToAndFro, input};
use crate::scenes::grass::{digest_of, list_digest};
use crate::scenes::screen::Screen;
use sward::prelude::*;

pub const WALKERS_JOB: &str =
    "all move, animate and are in view: move them, and list them in depth order";
pub const SPARKS_JOB: &str = "walkers, in no order of depth";
const DT: f32 = 1.0 / 60.0;

const TINTS: [[u8; 4]; 2] = [[255, 250, 200, 255], [255, 60, 0, 0]];
const SCALES: [f32; 2] = [1.0, 0.25];

table! { struct Walker { velocity: Vec2 } enum Gait { Walking } }

#[derive(Clone, Copy)]
struct Thing {
    position: Vec2,
    velocity: Vec2,
    /// In ticks, of which a frame lasts eight.
    phase: u32,
    tint: [u8; 4],
}

/// As large as an instance.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Quad {
    pub position: Vec2,
    scale: Vec2,
    turn: Vec2,
    pivot: Vec2,
    rect: [u16; 4],
    tint: [u8; 4],
    flash: [u8; 4],
}

impl Quad {
    #[inline(always)]
    pub fn at(position: Vec2, rect: [u16; 4]) -> Self {
        Self { position, scale: Vec2::ONE, pivot: Vec2::new(2.0, 4.0), rect, ..Self::default() }
    }
}

fn things(rows: usize) -> Vec<Thing> {
    let mut random = fastrand::Rng::with_seed(2);
    let thing = |(position, velocity): (Vec2, Vec2)| Thing {
        // On a lattice, so that half a step back is the same however it is worked out.
        position: (position * 256.0).round() / 256.0,
        velocity: (velocity * DT * 128.0).round() / 128.0,
        phase: random.u32(0..32),
        tint: [random.u8(..), 255, 255, 255],
    };
    input(rows).1.into_iter().map(thing).collect()
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Walkers,
    Sparks,
    /// With ages over three seconds in no order, as recycled sparks have.
    MixedSparks,
    /// Their colour and size change over a life that outlasts the run.
    AgeingSparks,
}

const LIFE_TICKS: u32 = 1 << 20;

fn sward(name: &str, rows: usize, kind: Kind, screen: Screen) -> Contestant {
    let (is_sorted, spread) = (kind == Kind::Walkers, kind == Kind::MixedSparks);
    let mut field = Field::new(16.0);
    let texture = Texture::external(16, 4).expect("it is small");
    field.rules(Gait::Walking).clip(Clip::strip(&texture, 4, 8.0 * DT).expect("it divides"));
    if kind == Kind::AgeingSparks {
        let rules = field.rules(Gait::Walking).after(LIFE_TICKS as f32 / 60.0, Despawn);
        rules.tint_over_life(TINTS).scale_over_life(SCALES);
    }
    let mut random = fastrand::Rng::with_seed(4);
    for Thing { position, velocity, phase, tint } in things(rows) {
        let age = if spread { random.u32(0..180) } else { 0 };
        let sprite =
            Sprite::new().with_phase(((phase + 192 - age) % 32) as f32 * DT).with_tint(tint);
        let id =
            field.spawn(Gait::Walking, Body::at(position).with_sprite(sprite), Walker { velocity });
        field.set_age(id, age as f32 * DT);
    }
    let view = Bounds::new(Vec2::ZERO, Vec2::splat(input(rows).0)).expand(200.0);
    let mut steps = ToAndFro::default();
    let step = move |screen: &mut Screen| {
        let list = &mut screen.list;
        field.select(..).integrate(Walker::velocity, steps.next().signum());
        field.step(DT);
        list.begin(view).interpolate(0.5);
        if is_sorted {
            list.add(&field)
        } else {
            list.add_unsorted(&field, 0.0)
        };
        screen.finish();
    };
    contestant(name, screen, step, move |Screen { list, .. }| {
        if is_sorted {
            return digest_of(list);
        }
        let batches = list.commands().filter_map(|command| {
            if let sward::Command::Batch(batch) = command { Some(batch.instances) } else { None }
        });
        digest(
            batches
                .flatten()
                .map(|instance| (instance.position, instance.rect, instance.tint))
                .collect(),
            false,
        )
    })
}

fn digest(mut quads: Vec<(Vec2, [u16; 4], [u8; 4])>, is_sorted: bool) -> u64 {
    if !is_sorted {
        quads.sort_by(|a, b| a.0.y.total_cmp(&b.0.y));
    }
    list_digest(quads.into_iter())
}

/// Which tick it is, and the share of its velocity that each thing moves in it.
#[derive(Clone, Copy)]
struct Tick(u32, f32);

impl Thing {
    #[inline(always)]
    fn drawn(&self, Tick(_, step): Tick) -> Vec2 {
        self.position - self.velocity * (0.5 * step)
    }

    /// Moves it, and gives a key that orders by depth and then by row.
    #[inline(always)]
    fn advance(&mut self, tick: Tick, row: u64) -> u64 {
        self.position += self.velocity * tick.1;
        u64::from((self.drawn(tick).y + 256.0).to_bits()) << 32 | row
    }

    #[inline(always)]
    fn quad(&self, tick: Tick) -> Quad {
        let rect = [((tick.0 + self.phase) / 8 % 4 * 4) as u16, 0, 4, 4];
        Quad { tint: self.tint, ..Quad::at(self.drawn(tick), rect) }
    }
}

fn rival(
    name: &str,
    rows: usize,
    is_sorted: bool,
    mut frame: impl FnMut(&mut [Thing], Tick, &mut Vec<Quad>) + 'static,
) -> Contestant {
    let mut things = things(rows);
    let mut steps = ToAndFro::default();
    let mut count = 0;
    let step = move |quads: &mut Vec<Quad>| {
        count += 1;
        quads.clear();
        frame(&mut things, Tick(count, steps.next().signum()), quads);
    };
    contestant(name, Vec::new(), step, move |quads| {
        digest(quads.iter().map(|quad| (quad.position, quad.rect, quad.tint)).collect(), is_sorted)
    })
}

fn plain(rows: usize) -> Contestant {
    let mut keys = Vec::new();
    rival("plain", rows, true, move |things, tick, quads| {
        keys.clear();
        keys.extend(things.iter_mut().zip(0..).map(|(thing, row)| thing.advance(tick, row)));
        keys.sort_unstable();
        quads.extend(keys.iter().map(|&key| things[key as u32 as usize].quad(tick)));
    })
}

/// One counting pass into as many buckets as rows, four sweeps of swaps, and an insertion sort.
fn tuned(rows: usize) -> Contestant {
    let per_unit = rows as f32 / (input(rows).0 + 512.0);
    let bucket = move |key: u64| {
        ((f32::from_bits((key >> 32) as u32) * per_unit) as i32).clamp(0, rows as i32 - 1) as usize
    };
    let mut unsorted = vec![0; rows];
    let mut keys = vec![0; rows];
    let mut starts = vec![0_u32; rows];
    rival("tuned", rows, true, move |things, tick, quads| {
        starts.fill(0);
        for ((thing, key), row) in things.iter_mut().zip(&mut unsorted).zip(0..) {
            *key = thing.advance(tick, row);
            starts[bucket(*key)] += 1;
        }
        starts.iter_mut().fold(0, |next, start| next + std::mem::replace(start, next));
        for &key in &unsorted {
            let next = &mut starts[bucket(key)];
            keys[*next as usize] = key;
            *next += 1;
        }
        for sweep in 0..4 {
            keys[sweep % 2..]
                .as_chunks_mut()
                .0
                .iter_mut()
                .for_each(|two: &mut [u64; 2]| *two = [two[0].min(two[1]), two[0].max(two[1])]);
        }
        for mut index in 1..rows {
            while index > 0 && keys[index - 1] > keys[index] {
                keys.swap(index - 1, index);
                index -= 1;
            }
        }
        quads.extend(keys.iter().map(|&key| things[key as u32 as usize].quad(tick)));
    })
}

pub fn walkers(rows: usize) -> Vec<Contestant> {
    vec![
        sward("sward", rows, Kind::Walkers, Screen::stored()),
        sward("sward-commands", rows, Kind::Walkers, Screen::plain()),
        plain(rows),
        tuned(rows),
    ]
}

pub fn sparks(rows: usize) -> Vec<Contestant> {
    let plain = rival("plain", rows, false, |things, tick, quads| {
        quads.extend(things.iter_mut().map(|thing| {
            thing.position += thing.velocity * tick.1;
            thing.quad(tick)
        }));
    });
    vec![
        sward("sward", rows, Kind::Sparks, Screen::stored()),
        sward("sward-mixed-ages", rows, Kind::MixedSparks, Screen::stored()),
        sward("sward-commands", rows, Kind::Sparks, Screen::plain()),
        plain,
    ]
}

/// The rival keeps the tick at which each spark was born, since a real game's are not all of one age.
pub fn embers(rows: usize) -> Vec<Contestant> {
    let births = vec![0_u32; rows];
    let [from, to] = TINTS.map(|tint| tint.map(|channel| f32::from(channel) / 255.0));
    let plain = rival("plain", rows, false, move |things, tick, quads| {
        quads.extend(things.iter_mut().zip(&births).map(|(thing, birth)| {
            thing.position += thing.velocity * tick.1;
            let lived = (tick.0 - birth) as i32 as f32 / LIFE_TICKS as f32;
            let tint = std::array::from_fn(|channel| {
                let factor = from[channel] + (to[channel] - from[channel]) * lived;
                // Adding 2²³ leaves the rounded value in the low bits, and unlike a cast it runs as vectors.
                (f32::from(thing.tint[channel]) * factor + 8_388_608.0).to_bits() as u8
            });
            Quad {
                tint,
                scale: Vec2::splat(SCALES[0] + (SCALES[1] - SCALES[0]) * lived),
                ..thing.quad(tick)
            }
        }));
    });
    vec![sward("sward", rows, Kind::AgeingSparks, Screen::stored()), plain]
}
