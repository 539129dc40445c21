//! One row's part of a field's state: all that it has, beside the game's columns, that can affect later play.
//!
//! `==` and the hash both go by the `words` of these types, and saves and `compact` take them apart member by member. None uses
//! `..`, so a new member does not compile until each of them handles it.

use super::ages::Start;
use super::columns::BodyColumns;
use crate::geom::{Hitbox, Layers};
use crate::grid::{Entry, Walker};
use crate::sprite::{Flash, Sprite};
use glam::Vec2;

/// The parts change at different times, and a checksum works each out again only when it may have.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BodyState {
    pub start: Start,
    pub place: Place,
    pub outfit: Outfit,
    pub passing: Passing,
}

/// What changes as a row walks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub position: Vec2,
    pub walker: Walker,
}

/// What it occupies, and how it looks.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outfit {
    pub hitbox: Hitbox,
    pub footprint: Option<Hitbox>,
    pub layers: Layers,
    pub sprite: Sprite,
}

/// What ends by itself as time passes, with no write to the row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Passing {
    /// Walls sweep a row from here, and crowds queue by it.
    pub moved_from: Option<Vec2>,
    pub flash: Option<Flash>,
    /// Whether it is still, and has been in a crowd in this tick.
    pub is_seen: bool,
}

/// Two floats as their bits. All NaNs count as one, since processors differ in the bits of those that they produce.
#[inline(always)]
pub(crate) fn point_word(point: impl Into<[f32; 2]>) -> u64 {
    let bits = |value: f32| if value.is_nan() { u32::MAX } else { value.to_bits() };
    let [x, y] = point.into();
    u64::from(bits(x)) << 32 | u64::from(bits(y))
}

impl Start {
    /// The second part is all zero for a plain timer.
    #[inline(always)]
    pub fn words(self) -> ([u64; 2], [u64; 4]) {
        let Self { since, shift, timer } = self;
        ([since, shift as u64], timer.words())
    }
}

impl Place {
    /// The second part is all zero for a row that has never been in a crowd.
    #[inline(always)]
    pub fn words(self) -> (u64, [u64; 4]) {
        let Self { position, walker: Walker { step, anchor, mind, goal } } = self;
        (
            point_word(position),
            [step, anchor, mind, goal].map(|[low, high]| u64::from(high) << 32 | u64::from(low)),
        )
    }
}

impl Outfit {
    #[inline(always)]
    pub fn words(self) -> [u64; 14] {
        let Self { hitbox, footprint, layers, sprite } = self;
        let Sprite {
            tint,
            flash,
            scale,
            rotation,
            lean,
            speed,
            phase,
            depth,
            variant,
            data,
            height,
        } = sprite;
        // The height fills the gap beside the hitbox's radius.
        let shape = |Hitbox { half, radius, offset, axis }, spare| {
            [half, Vec2::new(radius, spare), offset, axis].map(point_word)
        };
        let ([a, b, c, d], [e, f, g, h]) =
            (shape(hitbox, height), footprint.map_or([0; 4], |footprint| shape(footprint, 0.0)));
        let bytes = [tint[0], tint[1], tint[2], tint[3], data[0], data[1], data[2], flash];
        let (color, kinds) =
            (u64::from_le_bytes(bytes), u64::from(layers.to_bits()) << 16 | u64::from(variant));
        let depth = depth.map_or(0, |depth| point_word([depth, 1.0]));
        let [scale, turn, timing] =
            [scale.into(), [rotation, lean], [speed, phase]].map(point_word);
        [a, b, c, d, e, f, g, h, color, kinds, depth, scale, turn, timing]
    }
}

impl Passing {
    /// They are all zero for a row that has none of them.
    #[inline(always)]
    pub fn words(self) -> [u64; 4] {
        let Self { moved_from, flash, is_seen } = self;
        let Flash { end, length } = flash.unwrap_or_default();
        [
            u64::from(moved_from.is_some()) | u64::from(is_seen) << 1,
            moved_from.map_or(0, point_word),
            end,
            length,
        ]
    }
}

impl PartialEq for BodyState {
    fn eq(&self, other: &Self) -> bool {
        let words = |&Self { start, place, outfit, passing }| {
            (start.words(), place.words(), outfit.words(), passing.words())
        };
        words(self) == words(other)
    }
}

impl BodyColumns {
    #[inline(always)]
    pub fn state(&self, row: usize) -> BodyState {
        BodyState {
            start: self.ages.start(row),
            place: self.place(row),
            outfit: self.outfit(row),
            passing: self.passing(row),
        }
    }

    #[inline(always)]
    pub fn place(&self, row: usize) -> Place {
        Place { position: self.positions()[row], walker: self.walkers.get(row) }
    }

    #[inline(always)]
    pub fn outfit(&self, row: usize) -> Outfit {
        let Entry { position: _, hitbox, footprint, layers } = self.grid.entry(row);
        Outfit { hitbox, footprint, layers, sprite: self.sprite(row) }
    }

    #[inline(always)]
    pub fn passing(&self, row: usize) -> Passing {
        Passing {
            moved_from: self.moved_from(row),
            flash: self.flash(row),
            is_seen: self.walkers.seen.contains(row),
        }
    }

    /// Every row whose [`Passing`] is not empty, each once, and perhaps other rows, even dead ones.
    #[cfg(feature = "serde")]
    pub fn passing_rows(&self) -> impl Iterator<Item = usize> {
        let moved = &self.motion.current;
        let seen = &self.walkers.seen;
        let flashing = self.flashing.rows().iter().filter(|&row| !seen.contains(row));
        moved.iter().chain(seen.iter().chain(flashing).filter(|&row| !moved.contains(row)))
    }
}
