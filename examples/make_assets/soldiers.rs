//! The two armies of the battle.

use crate::paint::{blank, outlined, rgb, stamp};
use crate::sheet::{Play, Sheet};

/// A light and a dark cloth, and an outline: for the red army, the blue one, and red squads that the player has picked.
const TEAMS: [[u32; 3]; 3] = [
    [0xe8553f, 0xa32f30, 0x2e1620],
    [0x4f9bf0, 0x2f5cb0, 0x161e36],
    [0xff7a5a, 0xc23f36, 0xfff0b0],
];

const SWORD: [&str; 7] = [
    "..mm..w", //
    ".mmmm.w", ".mssk.w", "dccccgw", "dcccc.g", "ddddd..", ".cccc..",
];
const BOW: [&str; 7] = [
    "..cc.b.", //
    ".cccc.b", ".dssk.b", ".ccccsb", ".dccc.b", ".ggggb.", ".dddd..",
];
const LEGS: [&str; 4] = [".l..l..", "..ll...", ".l..l..", "l....l."];

pub fn sheet() -> Sheet {
    let mut sheet = Sheet::default();
    for (name, body) in [("sword", SWORD), ("bow", BOW)] {
        for (team, [light, dark, outline]) in TEAMS.into_iter().enumerate() {
            let inks = [
                ('c', light),
                ('d', dark),
                ('m', 0xb8bcc8),
                ('w', 0xf4f4f8),
                ('s', 0xf2c49a),
                ('k', 0x2a1830),
                ('g', 0x7a5230),
                ('b', 0xd8a860),
                ('l', 0x4a3628),
            ];
            let frames = (0..).zip(LEGS).map(|(frame, legs)| {
                let mut picture = blank(9, 11);
                stamp(&mut picture, 1, 9, &[legs], &inks);
                stamp(&mut picture, 1, 2 - i32::from(frame == 1), &body, &inks);
                outlined(&picture, rgb(outline))
            });
            sheet.add(&format!("{name} {team}"), 130, Play::Loop, frames);
        }
    }
    let mut arrow = blank(7, 1);
    stamp(&mut arrow, 0, 0, &["ffbbbpp"], &[('f', 0xf4f4f8), ('b', 0xe8cc94), ('p', 0x9cf060)]);
    sheet.still("arrow", arrow);
    sheet
}
