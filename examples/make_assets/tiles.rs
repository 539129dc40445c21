//! The two tilesets of the levels.

use crate::dice::{Dice, noise};
use crate::paint::{Color, blank, faded, outlined, ramp, rgb, shaded};
use crate::picture::Picture;
use crate::plants::MEADOW;
use sward::Vec2;

/// The first of four ground tiles of each kind. Those of water are its frames.
pub const GRASS: u32 = 0;
pub const DIRT: u32 = 4;
pub const FLOOR: u32 = 8;
pub const WATER: u32 = 12;
/// The middle, and then the north and south sides.
pub const BRIDGE: u32 = 16;
/// Plus a bit for each side that has grass beyond it: north, east, south and west.
pub const FRINGE: u32 = 24;

/// Four walls, two trees, a rock and a door, which stand on the middle 16 pixels of their bottom edge.
pub const WALL: u32 = 0;
pub const TREE: u32 = 4;
pub const ROCK: u32 = 6;
pub const DOOR: u32 = 7;
pub const UPRIGHT_SIZE: [u32; 2] = [32, 44];

const STONE: [Color; 4] = [rgb(0x45465a), rgb(0x63657a), rgb(0x8a8c9c), rgb(0xb4b4bc)];
const WOOD: [Color; 3] = [rgb(0x4e3226), rgb(0x85583a), rgb(0xa8784c)];

fn in_grid(columns: u32, tiles: Vec<Picture>) -> Picture {
    let (width, height) = (tiles[0].width, tiles[0].height);
    let mut image = blank(columns * width, (tiles.len() as u32).div_ceil(columns) * height);
    for (index, tile) in (0..).zip(&tiles) {
        for (pixel, &color) in (0..).zip(&tile.pixels) {
            image.set(
                (index % columns * width + pixel % width) as i32,
                (index / columns * height + pixel / width) as i32,
                color,
            );
        }
    }
    image
}

/// The same for a pixel of a tile, every time.
fn speck(tile: u32, x: i32, y: i32) -> u32 {
    Dice(u64::from(tile) << 32 ^ (x * 97 + y * 7919) as u64).below(100)
}

pub fn ground() -> Picture {
    let tile =
        |id: u32| shaded(16, 16, move |at| ground_at(id, (at.x + 8.0) as i32, (at.y + 8.0) as i32));
    in_grid(8, (0..FRINGE + 16).map(tile).collect())
}

fn ground_at(id: u32, x: i32, y: i32) -> Option<Color> {
    let specked = |base: u32, dark: u32, light: u32| {
        rgb(match speck(id, x / 2, y) {
            0..4 => dark,
            4..8 => light,
            _ => base,
        })
    };
    Some(match id {
        GRASS..DIRT => specked(0x37703f, 0x31673d, 0x407c43),
        DIRT..FLOOR => specked(0x9c8658, 0x8a744e, 0xad9766),
        FLOOR..WATER if y % 8 == 7 || (x + y / 8 * 5 + id as i32 * 3) % 16 == 0 => rgb(0x5d6068),
        FLOOR..WATER => {
            specked(if speck(id, 0, y / 8) < 50 { 0x767880 } else { 0x7e8086 }, 0x6c6f78, 0x8a8c90)
        }
        WATER..BRIDGE => match (
            y % 8,
            (x + y / 8 * 7 + 16 - (id - WATER) as i32 * if y < 8 { 1 } else { -1 }) % 16,
            id % 2,
        ) {
            (2, 2..6, _) | (3, 6..8, 0) => rgb(0x6aaed0),
            (6, 9..13, _) => rgb(0x2f6a9c),
            _ => rgb(0x3778a8),
        },
        BRIDGE..FRINGE => match (id - BRIDGE, y) {
            (3.., _) => return None,
            (1, 0..2) | (2, 12..14) => rgb(0xc49660),
            (1, 2) | (2, 14..) => WOOD[0],
            _ if x % 4 == 3 => rgb(0x63402c),
            _ => WOOD[1 + usize::from(speck(0, x / 4, y / 6) < 45)],
        },
        _ => {
            let sides = [(y, x), (15 - x, y), (15 - y, x), (x, y)].into_iter().enumerate();
            let grassy = sides.filter(|(side, _)| (id - FRINGE) >> side & 1 == 1);
            match grassy
                .map(|(side, (depth, along))| depth - (speck(side as u32, along / 2, 0) % 3) as i32)
                .min()?
            {
                ..=1 => MEADOW.ground,
                2 => faded(rgb(0x1c3328), 0.45),
                _ => return None,
            }
        }
    })
}

pub fn upright() -> Picture {
    let [width, height] = UPRIGHT_SIZE;
    // From the middle of the bottom edge, with y upwards.
    let standing = |shade: &dyn Fn(Vec2) -> Option<Color>| {
        shaded(width, height, |at| shade(Vec2::new(at.x, height as f32 / 2.0 - at.y)))
    };
    let walls = (0..4).map(|id| standing(&|at| wall(id, at)));
    let trees =
        (0..2).map(|id| with_shadow(outlined(&standing(&|at| tree(id, at)), rgb(0x16342c))));
    let rock = standing(&|at| {
        let from = (at - Vec2::new(0.0, 8.5)) / Vec2::new(7.5, 7.0);
        (from.length() + 0.25 * noise(3, at / 4.0) < 1.1)
            .then(|| ramp(&STONE, 0.5 + 0.4 * (from.y - 0.5 * from.x)))
    });
    let door = standing(&|at| {
        (at.x.abs() < 8.0 && (4.0..26.0).contains(&at.y)).then(|| {
            match ((at.x + 8.0) as i32 % 4, at.y as i32) {
                (_, 8 | 9 | 19 | 20) => STONE[0],
                (3, _) | (_, 4) => WOOD[0],
                (_, 24..) => rgb(0xc49660),
                (plank, _) => WOOD[1 + usize::from(plank == 0)],
            }
        })
    });
    in_grid(
        8,
        walls.chain(trees).chain([with_shadow(outlined(&rock, rgb(0x2c2c3e))), door]).collect(),
    )
}

/// A face 10 pixels high under a top of 16.
fn wall(id: u32, at: Vec2) -> Option<Color> {
    let (x, y) = ((at.x + 8.0).floor() as i32, at.y as i32);
    let is_mossy = id > 1 && noise(id.into(), at / 3.0) > 0.74;
    (0..16).contains(&x).then_some(match y {
        26.. => return None,
        0 => rgb(0x2c2c3e),
        1..10 if y % 3 == 0 || (x + y / 3 * 4) % 8 == 0 => STONE[0],
        _ if is_mossy => MEADOW.leaves[1 + usize::from(y >= 10)],
        1..10 => STONE[1],
        _ if y % 8 == 1 || (x + (y - 10) / 8 * 4) % 8 == 7 => STONE[2],
        _ if speck(id, x, y) < 7 => STONE[2],
        _ => STONE[3],
    })
}

fn tree(id: u32, at: Vec2) -> Option<Color> {
    let from = (at - Vec2::new(0.0, 28.0)) / Vec2::new(13.5, 13.0 + id as f32);
    let lumps = noise(7 + u64::from(id), at / 3.5);
    if from.length() + 0.22 * lumps < 1.08 {
        return Some(ramp(&MEADOW.leaves, 0.2 + 0.3 * (from.y - 0.6 * from.x) + 0.5 * lumps));
    }
    ((4.0..20.0).contains(&at.y) && at.x.abs() < 2.5 + (7.0 - at.y).max(0.0))
        .then(|| WOOD[usize::from(at.x < 0.0)])
}

fn with_shadow(figure: Picture) -> Picture {
    let mut picture = shaded(figure.width, figure.height, |at| {
        let from = (at - Vec2::new(1.0, figure.height as f32 / 2.0 - 5.0)) / Vec2::new(11.0, 5.0);
        (from.length() < 1.0).then(|| faded(rgb(0x101c20), 0.35))
    });
    picture
        .pixels
        .iter_mut()
        .zip(figure.pixels)
        .filter(|(_, over)| over[3] > 0)
        .for_each(|(pixel, over)| *pixel = over);
    picture
}
