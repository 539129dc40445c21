//! The horde, and what is thrown at it.

use crate::dice::heading;
use crate::paint::{Color, blank, faded, outlined, over, ramp, rgb, shaded};
use crate::picture::Picture;
use crate::sheet::{Play, Sheet};
use std::f32::consts::TAU;
use sward::Vec2;

/// A radius and two skins, from dark to light, for each size.
const KINDS: [(f32, [[u32; 3]; 2]); 3] = [
    (3.0, [[0x6a2f7a, 0x9a45a8, 0xc873d0], [0x55307e, 0x7d4cb4, 0xa97ee0]]),
    (4.5, [[0x8f2f3a, 0xcf4a45, 0xf58462], [0x9a4326, 0xd9702f, 0xf7a85a]]),
    (7.5, [[0x2f5670, 0x4a8aa0, 0x86c4c8], [0x6f6a78, 0xa9a3ab, 0xe6dfd2]]),
];

/// Three pixels wide and five high, a line to each octal digit.
const DIGITS: [u32; 10] =
    [0o75557, 0o26227, 0o71747, 0o71317, 0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717];

pub fn sheet() -> Sheet {
    let mut sheet = Sheet::default();
    for (size, (radius, skins)) in KINDS.into_iter().enumerate() {
        for (number, skin) in skins.into_iter().enumerate() {
            let frames = (0..4).map(|frame| monster(radius, skin.map(rgb), frame));
            sheet.add(
                &format!("monster {}", 2 * size + number),
                110 + 40 * size as u32,
                Play::Loop,
                frames,
            );
        }
    }
    sheet.add("gem", 120, Play::Loop, (0..6).map(gem));
    sheet.still(
        "bolt",
        shaded(20, 6, |at| {
            let edge = 1.0 - (at / Vec2::new(10.0, 3.0)).length();
            Some(faded(
                if edge > 0.45 { rgb(0xffffff) } else { rgb(0xffd76a) },
                edge * 3.0 * (0.6 + at.x / 16.0),
            ))
        }),
    );
    for (number, lines) in DIGITS.into_iter().enumerate() {
        let figure = shaded(5, 7, |at| {
            let [x, y] = (Vec2::new(1.0, 2.0) - at).round().to_array().map(|place| place as i32);
            ((0..3).contains(&x) && (0..5).contains(&y) && lines >> (3 * y + x) & 1 != 0)
                .then(|| rgb(0xffffff))
        });
        sheet.still(&format!("digit {number}"), outlined(&figure, rgb(0x231a2e)));
    }
    sheet.add("puff", 55, Play::Once, (0..6).map(puff));
    sheet.still(
        "aura",
        shaded(128, 128, |at| {
            let out = at.length() / 63.0;
            (out < 1.0).then(|| {
                faded(rgb(0x9fe8ff), if out > 0.97 { 0.7 } else { 0.03 + 0.3 * out.powi(8) })
            })
        }),
    );
    sheet
}

/// It is centred on its footprint, with its shadow under it.
fn monster(radius: f32, skin: [Color; 3], frame: u32) -> Picture {
    let side = (radius * 4.0) as u32 + 6;
    let beat = heading(frame as f32 / 4.0 * TAU);
    let radii = Vec2::new(radius + 0.3 - 0.25 * beat.x, radius * 1.15 + 0.35 * beat.x);
    let middle = Vec2::new(0.0, radius * 0.45 - radii.y - beat.x.max(0.0) * 0.6);
    let eye = (radius * 0.22).max(0.6);
    let body = shaded(side, side, |at| {
        let from = at - middle;
        let is_near = |spot: Vec2, reach: f32| (from - spot).abs().max_element() <= reach;
        let is_eye =
            [-0.15, 0.55].iter().any(|&x| is_near(Vec2::new(x * radius, -0.25 * radius), eye));
        let is_mouth = radius > 4.0
            && (from - Vec2::new(0.2, 0.35) * radius)
                .abs()
                .cmplt(Vec2::new(0.42 * radius, 0.12 * radius))
                .all();
        let up = -from.y - radii.y * 0.6;
        let is_horn = (0.0..radius * 0.85).contains(&up)
            && (from.x.abs() - radius * 0.62 - up * 0.25).abs() < (radius * 0.85 - up) * 0.3 + 0.3;
        let is_foot = [-1.0, 1.0].iter().any(|&side| {
            (at - Vec2::new(side * radius * (0.45 + 0.2 * beat.y * side), radius * 0.5))
                .abs()
                .cmplt(Vec2::new(radius * 0.3, radius * 0.2))
                .all()
        });
        match (from / radii).length() {
            ..1.0 if is_eye => Some(rgb(0xfff3b0)),
            ..1.0 if is_mouth => Some(if ((at.x + 64.0) as u32).is_multiple_of(2) {
                rgb(0x2a1830)
            } else {
                rgb(0xf2ead2)
            }),
            ..1.0 => Some(ramp(&skin, 0.55 - (from.y + 0.4 * from.x) / radii.y * 0.45)),
            _ if is_horn => Some(if radius > 4.0 { rgb(0xf2ead2) } else { skin[2] }),
            _ => is_foot.then_some(skin[0]),
        }
    });
    let mut picture = outlined(&body, rgb(0x231a2e));
    let figure = picture.clone();
    over(&mut picture, |at| {
        let is_clear = figure
            .get((at.x + side as f32 / 2.0) as i32, (at.y + side as f32 / 2.0) as i32)[3]
            == 0;
        let shadow =
            (at - Vec2::new(0.5, radius * 0.65)) / Vec2::new(radius + 1.8, radius * 0.45 + 1.2);
        (is_clear && shadow.length() < 1.0).then(|| faded(rgb(0x101c20), 0.35))
    });
    picture
}

fn gem(frame: u32) -> Picture {
    let stone = shaded(7, 9, |at| {
        let is_glint = (at.x + at.y + 3.0 - 1.5 * frame as f32).abs() < 0.8;
        (at.x.abs() / 2.6 + at.y.abs() / 3.6 < 1.0).then(|| {
            rgb(if is_glint {
                0xffffff
            } else if at.x < 0.0 {
                0x6ff0e0
            } else {
                0x2ab0c8
            })
        })
    });
    outlined(&stone, rgb(0x143a52))
}

fn puff(frame: u32) -> Picture {
    let age = (frame + 1) as f32 / 6.0;
    let mut picture = blank(16, 16);
    for cloud in 0..6 {
        let center = heading(cloud as f32 / 6.0 * TAU + 0.4) * 5.5 * age.sqrt();
        over(&mut picture, |at| {
            (at.distance(center) < 2.2 - 1.5 * age).then(|| faded(rgb(0xf0e4f4), 0.9 - 0.5 * age))
        });
    }
    picture
}
