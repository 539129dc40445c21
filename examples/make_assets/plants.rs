//! Tufts of grass and flowers, in each of their states.

use crate::dice::{Dice, heading, noise};
use crate::paint::{Color, blank, faded, over, ramp, rgb};
use crate::picture::Picture;
use crate::sheet::{Play, Sheet};
use std::f32::consts::TAU;
use sward::Vec2;

const SIZE: u32 = 28;
const SWAY: [f32; 4] = [-0.1, -0.03, 0.05, 0.14];
/// Pushed over, held, and springing back past upright.
const BEND: [f32; 12] = [0.5, 0.95, 1.1, 1.1, 1.0, 0.8, 0.35, -0.2, -0.38, -0.15, 0.14, 0.05];
const FLAME: [Color; 4] = [rgb(0xc2372a), rgb(0xf0742b), rgb(0xffb93d), rgb(0xfff3b0)];

/// Each list runs from dark to light.
pub struct Colors {
    pub blades: [Color; 6],
    pub petals: [[Color; 2]; 4],
    pub ground: Color,
    pub soil: [Color; 3],
    pub leaves: [Color; 4],
}

pub const MEADOW: Colors = Colors {
    blades: [
        rgb(0x2b6040),
        rgb(0x3b7d44),
        rgb(0x529c47),
        rgb(0x75b84f),
        rgb(0xa1d260),
        rgb(0xcfe685),
    ],
    petals: [
        [rgb(0xf3c64b), rgb(0xfbfaf0)],
        [rgb(0xe09a2d), rgb(0xffe25e)],
        [rgb(0xe6e0ff), rgb(0x8f8cf0)],
        [rgb(0x5a2230), rgb(0xf0564e)],
    ],
    ground: rgb(0x37703f),
    soil: [rgb(0x4d8546), rgb(0x8f8a54), rgb(0xb09d68)],
    leaves: [rgb(0x1f4d3c), rgb(0x2f7247), rgb(0x4c9a4e), rgb(0x86c55c)],
};

pub const HEATH: Colors = Colors {
    blades: [
        rgb(0x5e4636),
        rgb(0x7f5f38),
        rgb(0xa67c3c),
        rgb(0xc99e48),
        rgb(0xe5c262),
        rgb(0xf7e39a),
    ],
    petals: [
        [rgb(0xf6d3f0), rgb(0xb765c4)],
        [rgb(0xfbe4ee), rgb(0xe98ab4)],
        [rgb(0xd8b8ee), rgb(0x7e54b0)],
        [rgb(0xd9c9a8), rgb(0xfffaf0)],
    ],
    ground: rgb(0x6b5438),
    soil: [rgb(0x7d6540), rgb(0x8a7660), rgb(0xa08d78)],
    leaves: [rgb(0x6b2a30), rgb(0xa83f2e), rgb(0xdb6c32), rgb(0xf5a845)],
};

struct Kind {
    height: f32,
    blades: u32,
    /// Which part of the blade colours it uses.
    tone: usize,
    flower: Option<usize>,
}

const fn kind(height: f32, blades: u32, tone: usize, flower: Option<usize>) -> Kind {
    Kind { height, blades, tone, flower }
}

const KINDS: [Kind; 9] = [
    kind(6.0, 5, 1, None),
    kind(8.0, 6, 1, None),
    kind(10.0, 5, 1, None),
    kind(12.0, 6, 2, None),
    kind(13.0, 5, 0, None),
    kind(9.0, 4, 1, Some(0)),
    kind(8.0, 4, 1, Some(1)),
    kind(11.0, 4, 0, Some(2)),
    kind(10.0, 4, 1, Some(3)),
];

pub fn sheet(colors: &Colors) -> Sheet {
    let mut sheet = Sheet::default();
    let shades = |kind: &Kind| &colors.blades[kind.tone..][..4];
    for (index, kind) in KINDS.iter().enumerate() {
        let pose = |bend: f32, growth: f32| {
            let flower = kind.flower.filter(|_| growth == 1.0).map(|flower| colors.petals[flower]);
            tuft(index, bend, kind.height * growth, shades(kind), flower)
        };
        sheet.add(&format!("idle {index}"), 200, Play::PingPong, SWAY.map(|bend| pose(bend, 1.0)));
        sheet.add(&format!("bent_left {index}"), 50, Play::Once, BEND.map(|bend| pose(-bend, 1.0)));
        sheet.add(&format!("bent_right {index}"), 50, Play::Once, BEND.map(|bend| pose(bend, 1.0)));
        sheet.add(
            &format!("growing {index}"),
            300,
            Play::Once,
            [0.3, 0.5, 0.7, 0.88].map(|growth| pose(0.0, growth)),
        );
        sheet.still(
            &format!("cut {index}"),
            tuft(index, 0.0, 2.6, &[colors.blades[1], colors.blades[4]], None),
        );
    }
    for index in 0..3 {
        sheet.add(
            &format!("burning {index}"),
            100,
            Play::Loop,
            (0..6).map(|frame| flame(index, frame)),
        );
        sheet.still(&format!("ash {index}"), ash(index));
    }
    let clipping = |frame: i32| {
        let mut picture = blank(6, 6);
        for (step, &shade) in (-1..).zip(&colors.blades[3..]) {
            let at = heading(frame as f32 * 0.9) * step as f32 * 1.2 + 3.0;
            picture.set(at.x as i32, at.y as i32, faded(shade, (11 - frame) as f32 / 4.0));
        }
        picture
    };
    sheet.add("clipping", 60, Play::Once, (0..10).map(clipping));
    sheet
}

/// Four frames of swaying and four of rustling, for the smallest examples.
pub fn strip() -> Picture {
    let mut strip = blank(8 * SIZE, SIZE);
    for (frame, bend) in (0..).zip([-0.1, 0.02, 0.14, 0.02, 0.9, 1.1, -0.5, 0.3]) {
        for (index, &pixel) in (0..).zip(&tuft(3, bend, 13.0, &MEADOW.blades[2..], None).pixels) {
            strip.set((frame * SIZE + index % SIZE) as i32, (index / SIZE) as i32, pixel);
        }
    }
    strip
}

fn tuft(
    index: usize,
    bend: f32,
    height: f32,
    shades: &[Color],
    flower: Option<[Color; 2]>,
) -> Picture {
    let mut picture = blank(SIZE, SIZE);
    let mut dice = Dice(index as u64 + 40);
    let blades = KINDS[index].blades;
    let mut tips = Vec::new();
    for blade in 0..blades {
        let side = (blade as f32 + 0.5) / blades as f32 * 2.0 - 1.0;
        let length = height * dice.between(0.8, 1.05) * (1.0 - 0.38 * side.abs());
        let curl = side * 0.85 + dice.between(-0.15, 0.15) + bend * 1.25;
        let mut at = Vec2::new(SIZE as f32 / 2.0 + side * 4.2, SIZE as f32 - 0.5);
        let steps = length.round().max(1.0) as u32;
        for step in 0..steps {
            let along = step as f32 / steps as f32;
            picture.set(at.x as i32, at.y as i32, ramp(shades, along + (blade % 2) as f32 * 0.14));
            if along < 0.4 && height > 7.0 {
                picture.set(
                    at.x as i32 - side.signum() as i32,
                    at.y as i32,
                    ramp(shades, along * 0.8),
                );
            }
            at += heading(curl * (0.15 + along) - TAU / 4.0);
        }
        tips.push(at);
    }
    if let Some([heart, petal]) = flower {
        let Vec2 { x, y } = tips[1 + index % 2];
        for (dx, dy, color) in
            [(1, 0, petal), (-1, 0, petal), (0, 1, petal), (0, -1, petal), (0, 0, heart)]
        {
            picture.set(x as i32 + dx, y as i32 + dy, color);
        }
    }
    picture
}

fn flame(index: usize, frame: u32) -> Picture {
    let mut picture = tuft(index, 0.0, 5.0, &[rgb(0x2a1c1c), rgb(0x5a2a20)], None);
    let turn = frame as f32 / 6.0 * TAU;
    over(&mut picture, |at| {
        let height = 12.0 + 2.0 * index as f32 + 2.5 * heading(turn + index as f32).y;
        let up = (SIZE as f32 / 2.0 - 1.0 - at.y) / height;
        let across = at.x - 1.8 * up * heading(up * 6.0 - turn).y;
        let width = 4.8 * (1.0 - up) * (0.5 + 2.2 * up).min(1.1);
        let heat = 1.0 - across.abs() / width;
        ((0.0..1.0).contains(&up) && heat > 0.0)
            .then(|| ramp(&FLAME, heat * (1.15 - up * 0.8) + 0.1))
    });
    picture
}

fn ash(index: usize) -> Picture {
    let mut picture = tuft(index, 0.0, 3.6, &[rgb(0x1f1b1e), rgb(0x35302f), rgb(0x77706c)], None);
    let stubs = picture.clone();
    over(&mut picture, |at| {
        let ragged = ((at - Vec2::new(0.0, 10.5)) / Vec2::new(7.5, 4.0)).length()
            + noise(index as u64, at / 2.0) * 0.4;
        let bare = stubs.get((at.x + 14.0) as i32, (at.y + 14.0) as i32)[3] == 0;
        (bare && ragged < 1.15).then_some(faded(rgb(0x2c2728), 0.62))
    });
    picture
}
