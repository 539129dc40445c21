//! The battle's level: a border that is a wall with a gate in the north, and a river with a bridge in the south. Its halves are mirror
//! images.

use crate::dice::{Dice, noise};
use crate::level::Plan;
use crate::tiles::{BRIDGE, DIRT, GRASS, ROCK, TREE, WALL, WATER};
use sward::Vec2;

const SIZE: [i32; 2] = [225, 128];
const MIDDLE: i32 = SIZE[0] / 2;
/// The lines of tiles through the middle of the gate and of the bridge, and how far each reaches from there.
const GATE: [i32; 2] = [40, 5];
const CROSSING: [i32; 2] = [86, 8];
/// The line on which the river springs.
const SPRING: i32 = 62;

fn ground(x: i32, y: i32) -> u32 {
    let (across, [deck, reach]) = ((x - MIDDLE).abs(), CROSSING);
    let bank = 3.0 + 3.0 * noise(1, Vec2::new(0.0, y as f32 / 6.0));
    let is_road = |line: i32| {
        ((y - line) as f32 + 3.0 * noise(3, Vec2::new(across as f32 / 9.0, 0.0)) - 1.5).abs() < 2.6
    };
    match y - deck {
        along if along.abs() <= reach && across <= 6 => {
            BRIDGE + u32::from(along == -reach) + 2 * u32::from(along == reach)
        }
        _ if Vec2::new(across as f32, (SPRING - y).max(0) as f32).length() < bank => WATER,
        _ if is_road(deck) || is_road(GATE[0]) => DIRT,
        _ => GRASS,
    }
}

fn upright(x: i32, y: i32) -> Option<u32> {
    let across = (x - MIDDLE).abs();
    let mut dice = Dice((y * SIZE[0] + across) as u64);
    let is_rim = y.min(SIZE[1] - 1 - y).min(MIDDLE - across) == 0;
    let is_wall = across <= 1 && y < SPRING - 2 && (y - GATE[0]).abs() > GATE[1];
    let is_wood = noise(5, Vec2::new(across as f32, y as f32) / 11.0) > 0.76 && across > 12;
    match dice.below(1000) {
        _ if is_rim || is_wall => Some(WALL + dice.below(4)),
        _ if ground(x, y) != GRASS || across < 8 => None,
        ..70 if is_wood => Some(TREE + dice.below(2)),
        ..3 => Some(TREE + dice.below(3).min(ROCK - TREE)),
        _ => None,
    }
}

pub fn plan() -> Plan {
    let doorway = (-GATE[1]..=GATE[1]).map(|along| [MIDDLE, GATE[0] + along]).collect();
    Plan {
        size: SIZE,
        ground,
        upright,
        points: &[("red", [MIDDLE - 56, 64]), ("blue", [MIDDLE + 56, 64])],
        doorway,
    }
}
