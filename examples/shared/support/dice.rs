//! Seeded randomness that is the same on every platform and in every version, and can be saved.

use serde::{Deserialize, Serialize};
use sward::Vec2;

/// The SplitMix64 generator.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Dice(pub u64);

impl Dice {
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        (((self.bits() >> 32) * u64::from(limit)) >> 32) as u32
    }

    pub fn between(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * ((self.bits() >> 40) as f32 / (1 << 24) as f32)
    }

    pub fn point(&mut self, min: Vec2, max: Vec2) -> Vec2 {
        Vec2::new(self.between(min.x, max.x), self.between(min.y, max.y))
    }

    pub fn direction(&mut self) -> Vec2 {
        heading(self.between(0.0, std::f32::consts::TAU))
    }
}

/// The unit vector at `angle`. The standard library's sine differs between platforms.
pub fn heading(angle: f32) -> Vec2 {
    let (sin, cos) = libm::sincosf(angle);
    Vec2::new(cos, sin)
}

/// Smooth noise from 0 to 1, with bumps about one unit wide.
pub fn noise(seed: u64, at: Vec2) -> f32 {
    let cell = at.floor();
    let blend = at - at.floor();
    let blend = blend * blend * (3.0 - 2.0 * blend);
    let corner = |x: i64, y: i64| {
        let place = (cell.x as i64 + x) * 0x1_0000_0193 + (cell.y as i64 + y) * 0x27d4_eb2f;
        Dice(seed ^ place as u64).between(0.0, 1.0)
    };
    let row = |y| corner(0, y) + (corner(1, y) - corner(0, y)) * blend.x;
    row(0) + (row(1) - row(0)) * blend.y
}
