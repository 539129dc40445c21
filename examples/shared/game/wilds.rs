//! A meadow with no edge: the chunks round the hero are loaded, and the rest follow from the seed.

use super::{creatures::Creature, hero::Hero, particles::Particle};
use crate::meadow::land::{CHUNK_SIZE, Chunk, Land};
use crate::meadow::{Grass, News, Tuft, bulk};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use sward::{Many, Parcel, Within, prelude::*};

/// The origin follows the hero in steps of this, which is a whole number of every field's cells.
const SHIFT: f32 = 4096.0;
/// Enough to fill a window at the usual zoom.
const LEAST_RADIUS: i32 = 3;
/// A little more than the longest way back to `Idle`, which is from a flame.
const REGROWTH_SECONDS: f64 = 9.0;

/// Which chunks are loaded.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Window {
    /// In chunks. It is zero for a meadow that has an edge.
    radius: i32,
    /// The hero's chunk.
    center: Option<Chunk>,
    pub loaded: BTreeSet<Chunk>,
    /// The nearest comes last.
    to_load: Vec<Chunk>,
    to_unload: Vec<Chunk>,
    /// How many times a chunk has been loaded.
    pub chunks_seen: u64,
}

#[derive(Clone, Debug)]
pub struct Wilds {
    pub window: Window,
    /// The chunks that were left before they had grown back.
    pub parcels: Many<BTreeMap<Chunk, Parcel<Tuft>>>,
}
sward::save_members!(Wilds { window, parcels });

/// Where the corner of a chunk is, for a field with this origin.
pub fn corner_of(chunk: Chunk, origin: [f64; 2]) -> Vec2 {
    Vec2::from(
        [0, 1].map(|axis| (f64::from(chunk[axis]) * f64::from(CHUNK_SIZE) - origin[axis]) as f32),
    )
}

pub fn within(chunk: Chunk, origin: [f64; 2]) -> Within {
    let corner = corner_of(chunk, origin);
    Within(Bounds::new(corner, corner + CHUNK_SIZE))
}

impl Wilds {
    /// For a meadow that has an edge.
    pub fn none() -> Self {
        Self { window: Window::default(), parcels: Many::new(|_| bulk::empty().empty_parcel()) }
    }

    /// Plants as many chunks round the start as hold about the land's number of tufts.
    pub fn new(land: Land, grass: &mut Field<Tuft>) -> Self {
        let mut wilds = Self::none();
        wilds.window.radius = ((land.bounds().max.x / CHUNK_SIZE) as i32).max(LEAST_RADIUS);
        wilds.window.move_to([0, 0]);
        while let Some(chunk) = wilds.window.to_load.pop() {
            wilds.load(chunk, land, grass);
        }
        // With room to spare, no later chunk has to grow the columns.
        grass.reserve(grass.len() / 4);
        wilds
    }

    pub fn is_endless(&self) -> bool {
        self.window.radius > 0
    }

    /// Where the hero and the creatures may go.
    pub fn bounds(&self, land: &Land) -> Bounds {
        if self.is_endless() { Bounds::new(Vec2::MIN, Vec2::MAX) } else { land.bounds() }
    }

    fn load(&mut self, chunk: Chunk, land: Land, grass: &mut Field<Tuft>) {
        let corner = corner_of(chunk, grass.origin());
        let tuft = |(at, sprite, tuft)| (Body::at(corner + at).with_sprite(sprite), tuft);
        match self.parcels.remove(&chunk) {
            Some(parcel) => grass.put_back(parcel),
            None => grass.spawn_many(Grass::Idle, land.tufts_of(chunk).map(tuft)),
        };
        self.window.loaded.insert(chunk);
        self.window.chunks_seen += 1;
    }

    fn unload(&mut self, chunk: Chunk, grass: &mut Field<Tuft>) {
        let area = within(chunk, grass.origin());
        // A fuse is counted down by the game and not by a timer, so a parcel could not catch up on it. It ends within half a second.
        if !grass.select(area).in_state(Grass::Kindling).is_empty() {
            return self.window.to_unload.insert(0, chunk);
        }
        let tufts = grass.select(area);
        if tufts.len() == tufts.in_state(Grass::Idle).len() {
            grass.select(area).despawn();
        } else {
            self.parcels.insert(chunk, grass.take_out(area));
        }
        self.window.loaded.remove(&chunk);
    }
}

impl Window {
    /// Lists the chunks that have to come and go.
    fn move_to(&mut self, center: Chunk) {
        let (radius, loaded) = (self.radius, &self.loaded);
        let offset =
            |chunk: &Chunk| [0, 1].map(|axis| i64::from(chunk[axis]) - i64::from(center[axis]));
        let side = |axis: usize| center[axis] - radius..=center[axis] + radius;
        self.to_load.clear();
        self.to_load.extend(
            side(0)
                .flat_map(|x| side(1).map(move |y| [x, y]))
                .filter(|chunk| !loaded.contains(chunk)),
        );
        self.to_load
            .sort_by_key(|chunk| -offset(chunk).map(|part| part * part).iter().sum::<i64>());
        self.to_unload.clear();
        self.to_unload.extend(
            loaded
                .iter()
                .filter(|chunk| offset(chunk).iter().any(|part| part.abs() > radius.into())),
        );
        self.center = Some(center);
    }
}

/// Keeps every position small, by moving the origin after the hero.
pub fn shift(
    wilds: &Wilds,
    hero: &mut Hero,
    news: &mut News,
    grass: &mut Field<Tuft>,
    creatures: &mut Field<Creature>,
    particles: &mut Field<Particle>,
) {
    let by = (hero.position / SHIFT).trunc() * SHIFT;
    if wilds.is_endless() && by != Vec2::ZERO {
        grass.shift_origin(by);
        creatures.shift_origin(by);
        particles.shift_origin(by);
        particles
            .select(..)
            .each(|_, row| row.sprite_mut().depth.iter_mut().for_each(|depth| *depth += by.y));
        hero.shift_origin(by);
        news.lit.iter_mut().for_each(|(at, _)| *at -= by);
    }
}

/// Loads and unloads a few chunks, so that no tick has much to do, even after a jump across the world.
pub fn stream(
    wilds: &mut Wilds,
    land: &Land,
    hero: &Hero,
    grass: &mut Field<Tuft>,
    creatures: &mut Field<Creature>,
) {
    if !wilds.is_endless() {
        return;
    }
    let place = |axis: usize| {
        (f64::from(hero.position[axis]) + grass.origin()[axis]) / f64::from(CHUNK_SIZE)
    };
    let center = [0, 1].map(|axis| place(axis).floor() as i32);
    if wilds.window.center != Some(center) {
        wilds.window.move_to(center);
        let side = (2 * wilds.window.radius + 1) as f32 * CHUNK_SIZE;
        creatures.select(..).wrap(Bounds::centered(hero.position, [side; 2]));
        return;
    }
    // A wider window has more chunks along its edge. Loads and unloads take turns, so that neither falls behind.
    for _ in 0..1 + wilds.window.radius / 12 {
        let Window { to_load, to_unload, .. } = &mut wilds.window;
        if to_load.len() > to_unload.len() {
            to_load.pop().into_iter().for_each(|chunk| wilds.load(chunk, *land, grass));
        } else {
            to_unload.pop().into_iter().for_each(|chunk| wilds.unload(chunk, grass));
        }
    }
    // Once it has grown back, a chunk follows from the seed again.
    wilds.parcels.retain(|_, parcel| grass.time() - parcel.time() < REGROWTH_SECONDS);
}
