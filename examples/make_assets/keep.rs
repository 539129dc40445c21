//! The horde's level: a ruined keep by a river.

use crate::dice::{Dice, noise};
use crate::level::Plan;
use crate::tiles::{BRIDGE, DIRT, FLOOR, GRASS, ROCK, TREE, WALL, WATER};
use sward::Vec2;

const SIZE: [i32; 2] = [288, 224];
/// The middle of the keep, and the tile of each leaf of its door.
const KEEP: [i32; 2] = [136, 112];
const DOORWAY: [[i32; 2]; 3] = [[135, 121], [136, 121], [137, 121]];
const BRIDGES: [i32; 3] = [44, 112, 180];

fn is_river(x: i32, y: i32) -> bool {
    let bend = (y - KEEP[1]) as f32;
    let middle =
        161.0 + 16.0 * (1.0 - libm::cosf(bend / 24.0)) + 3.0 * noise(1, Vec2::new(0.0, bend / 7.0));
    let is_pond = (Vec2::new(x as f32 - 104.0, (y as f32 - 90.0) * 1.4)).length()
        + 5.0 * noise(2, Vec2::new(x as f32, y as f32) / 5.0)
        < 13.0;
    (x as f32 - middle).abs() < 3.6 || is_pond
}

/// The first tile of its kind.
fn ground(x: i32, y: i32) -> u32 {
    let across_bridge = BRIDGES.iter().map(|bridge| y - bridge).find(|across| across.abs() <= 2);
    let is_road = |across: i32, along: i32| {
        (across as f32 + 2.4 * noise(3, Vec2::new(along as f32 / 9.0, 0.0)) - 1.2).abs() < 1.9
    };
    match across_bridge {
        Some(across)
            if (-2..=2)
                .any(|other| (-1..=1).any(|side| is_river(x + side, y - across + other)))
                && x > KEEP[0] =>
        {
            BRIDGE + u32::from(across == -2) + 2 * u32::from(across == 2)
        }
        _ if is_river(x, y) => WATER,
        _ if (x - KEEP[0]).abs() <= 7 && (y - KEEP[1]).abs() <= 4 => FLOOR,
        _ if BRIDGES.iter().any(|bridge| is_road(y - bridge, x)) || is_road(x - KEEP[0], y) => DIRT,
        _ => GRASS,
    }
}

fn upright(x: i32, y: i32) -> Option<u32> {
    let mut dice = Dice((y * SIZE[0] + x) as u64);
    let (across, down) = ((x - KEEP[0]).abs(), (y - KEEP[1]).abs());
    let is_keep =
        (across == 14 && (2..=9).contains(&down)) || (down == 9 && across <= 14 && across > 1);
    let is_pillar = across == 7 && down == 4;
    let is_rim = x.min(y).min(SIZE[0] - 1 - x).min(SIZE[1] - 1 - y) == 0;
    // Broken field walls, on a wide lattice.
    let at = Vec2::new(x as f32, y as f32);
    let is_ruin =
        (x % 26 == 8 || y % 22 == 13) && noise(4, at / 6.0) > 0.52 && across.max(down) > 16;
    let is_wood = noise(5, at / 14.0) > 0.68 && across.max(down) > 16;
    match dice.below(1000) {
        _ if is_keep || is_pillar || is_rim => Some(WALL + dice.below(4)),
        _ if ground(x, y) != GRASS => None,
        _ if is_ruin => Some(WALL + dice.below(4)),
        ..90 if is_wood => Some(TREE + dice.below(2)),
        ..4 => Some(TREE + dice.below(3).min(ROCK - TREE)),
        _ => None,
    }
}

pub fn plan() -> Plan {
    Plan { size: SIZE, ground, upright, points: &[("start", KEEP)], doorway: DOORWAY.into() }
}
