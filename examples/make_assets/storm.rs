//! Ships and bullets.

use crate::dice::heading;
use crate::paint::{Color, faded, outlined, ramp, rgb, shaded};
use crate::picture::Picture;
use crate::sheet::{Play, Sheet};
use std::f32::consts::TAU;
use sward::Vec2;

const HUES: [Color; 3] = [rgb(0xff4f9a), rgb(0x3fc8ff), rgb(0xffb63f)];

pub fn sheet() -> Sheet {
    let mut sheet = Sheet::default();
    for (index, hue) in HUES.into_iter().enumerate() {
        sheet.still(&format!("bullet {index}"), bullet(Vec2::splat(8.0), hue));
        sheet.add(
            &format!("enemy {index}"),
            70,
            Play::Loop,
            (0..6).map(|frame| enemy(3 + 2 * index as u32, frame, hue)),
        );
    }
    sheet.still("shot", bullet(Vec2::new(22.0, 5.0), rgb(0x8dff9a)));
    sheet.add("burst", 45, Play::Once, (0..8).map(burst));
    let hull = shaded(30, 26, |at| {
        let wing = (13.0 - at.x) * 0.46;
        let notch = -7.0 - at.y.abs() * 0.5;
        let cockpit = ((at - Vec2::X) / Vec2::new(4.0, 2.0)).length() < 1.0;
        (at.y.abs() < wing && at.x > notch).then(|| {
            rgb(if cockpit {
                0x45e08a
            } else if at.y < 0.0 {
                0xf4f7ff
            } else {
                0xa9b6d6
            })
        })
    });
    sheet.still("ship", outlined(&hull, rgb(0x101226)));
    sheet
}

fn bullet(radii: Vec2, hue: Color) -> Picture {
    shaded(2 * radii.x as u32, 2 * radii.y as u32, |at| match (at / radii).length() {
        ..0.24 => Some(rgb(0xffffff)),
        distance => Some(faded(hue, (1.0 - distance).max(0.0) * (1.0 - distance) * 2.2)),
    })
}

fn enemy(points: u32, frame: u32, hue: Color) -> Picture {
    let body = shaded(40, 40, |at| {
        let lobe = heading(libm::atan2f(at.y, at.x) * points as f32 + frame as f32 / 6.0 * TAU).x;
        match at.length() {
            ..3.5 => Some(rgb(0xffffff)),
            ..6.5 => Some(hue),
            distance => (distance < 14.0 + 4.0 * lobe).then(|| {
                ramp(&[rgb(0x2e2c52), rgb(0x4b4a80), rgb(0x7c7cb8)], 0.5 - (at.x + at.y) / 36.0)
            }),
        }
    });
    outlined(&body, hue)
}

fn burst(frame: u32) -> Picture {
    let age = (frame + 1) as f32 / 8.0;
    shaded(64, 64, |at| {
        Some(faded(
            rgb(0xffe2b0),
            (1.0 - (at.length() - 28.0 * age.sqrt()).abs() / 4.0) * (1.1 - age),
        ))
    })
}
