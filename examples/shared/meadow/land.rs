//! Where the tufts grow.

use super::Tuft;
use crate::support::dice::{Dice, noise};
use crate::support::hash;
use serde::{Deserialize, Serialize};
use sward::{Bounds, Sprite, Vec2};

/// One tuft per 64 square units, outside the clearings.
const SPACING: f32 = 8.0;
const CLEARING: f32 = 0.76;
/// The share of the land that is not a clearing.
const GRASSY: f64 = 0.88;
/// The side of a chunk of an endless meadow.
pub const CHUNK_SIZE: f32 = 128.0;

/// The column and row of a chunk.
pub type Chunk = [i32; 2];

/// A square of grass round the origin, or the part of an endless meadow that is loaded.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Land {
    pub seed: u64,
    pub tufts: u32,
}

impl Land {
    fn columns(self) -> u32 {
        (f64::from(self.tufts) / GRASSY).sqrt().ceil().max(1.0) as u32
    }

    pub fn bounds(self) -> Bounds {
        Bounds::centered([0.0, 0.0], Vec2::splat(self.columns() as f32 * SPACING))
    }

    /// Above zero in a clearing, and highest at its middle. The start is always in the grass, with a
    /// clearing beside it.
    pub fn openness(self, at: Vec2) -> f32 {
        let wild =
            noise(self.seed, at / 130.0) * 0.85 + noise(self.seed ^ 1, at / 31.0) * 0.15 - CLEARING;
        let glade = 0.2 - ((at - Vec2::new(-128.0, -18.0)) / Vec2::new(270.0, 210.0)).length();
        (wild - (1.0 - at.length() / 190.0).max(0.0))
            .max(glade + (noise(self.seed ^ 2, at / 18.0) - 0.5) * 0.06)
    }

    /// Every tuft, with its position and look.
    pub fn tufts(self) -> impl ExactSizeIterator<Item = (Vec2, Sprite, Tuft)> {
        let columns = self.columns();
        let corner = self.bounds().min;
        let mut dice = Dice(self.seed);
        let mut cell = 0;
        (0..self.tufts).map(move |_| {
            loop {
                let square = Vec2::new((cell % columns) as f32, (cell / columns) as f32);
                let at = (corner + (square + dice.point(Vec2::ZERO, Vec2::ONE)) * SPACING).round();
                cell += 1;
                let openness = self.openness(at);
                if openness < 0.0 {
                    return self.tuft(at, openness, &mut dice);
                }
            }
        })
    }

    /// The dice for one chunk, and where its corner is in the whole world.
    pub fn chunk(self, chunk: Chunk) -> (Dice, Vec2) {
        let [x, y] = chunk.map(|part| part as u64);
        (Dice(hash([self.seed, x, y])), Vec2::from(chunk.map(|part| part as f32)) * CHUNK_SIZE)
    }

    /// The tufts of one chunk of an endless meadow, with positions from its corner.
    pub fn tufts_of(self, chunk: Chunk) -> impl Iterator<Item = (Vec2, Sprite, Tuft)> {
        let (mut dice, corner) = self.chunk(chunk);
        let side = (CHUNK_SIZE / SPACING) as u32;
        (0..side * side).filter_map(move |cell| {
            let at = Vec2::from(
                [cell % side, cell / side]
                    .map(|square| (square * SPACING as u32 + dice.below(SPACING as u32)) as f32),
            );
            let openness = self.openness(corner + at);
            let (_, sprite, tuft) =
                (openness < 0.0).then(|| self.tuft(corner + at, openness, &mut dice))?;
            Some((at, sprite, tuft))
        })
    }

    fn tuft(self, at: Vec2, openness: f32, dice: &mut Dice) -> (Vec2, Sprite, Tuft) {
        let flowery = noise(self.seed ^ 3, at / 55.0);
        let lush =
            (noise(self.seed ^ 4, at / 75.0) * 5.0 + dice.between(-0.9, 0.9)).min(openness * -40.0);
        let variant = if dice.between(0.0, 1.0) < (flowery - 0.56) * 1.5 || dice.below(70) == 0 {
            5 + (noise(self.seed ^ 5, at / 90.0) * 9.0 + dice.between(0.0, 0.5)) as u16 % 4
        } else {
            (lush as u16).min(4)
        };
        let shade = (noise(self.seed ^ 6, at / 110.0) * 225.0 + dice.between(0.0, 30.0)) as u8;
        let phase = dice.below(72) as f32 * super::DT;
        let sprite = Sprite::new()
            .with_variant(variant)
            .with_phase(phase)
            .with_tint(Tuft::tint(shade, None));
        (at, sprite, Tuft { dryness: dice.below(256) as u8, shade, vigour: 0, fuse: 0 })
    }
}
