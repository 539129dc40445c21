//! The player, the creatures, and the effects of sword and fire.

use crate::dice::{heading, noise};
use crate::paint::{blank, faded, glow, outlined, ramp, rgb, shaded, stamp};
use crate::picture::Picture;
use crate::sheet::{Play, Sheet};
use sward::Vec2;

const INKS: &[(char, u32)] = &[
    ('h', 0x4a63c8),
    ('H', 0x35449a),
    ('f', 0xffd76a),
    ('s', 0xffd3a8),
    ('e', 0x2a2438),
    ('a', 0x8a4a2c),
    ('r', 0xe8504a),
    ('R', 0xb33444),
    ('t', 0xf2ead2),
    ('T', 0xc9bba4),
    ('b', 0x5e3c2e),
    ('w', 0xfdf8ee),
    ('W', 0xd6cfd0),
    ('p', 0xf4a3a8),
    ('k', 0x4c4252),
    ('o', 0xe88a3c),
    ('O', 0xb85c2e),
];

const HERO: &[&str] = &[
    "..f..hh.....",
    "..ffhhhh....",
    "...hhhhhh...",
    "..HHhhhhhh..",
    "HHHHHHHHHHHH",
    "..aasssssa..",
    "..assesses..",
    "..assesses..",
    "...sssssp...",
    "..rrrrrrrr..",
    ".RrRtttttr..",
    ".RRstttttTs.",
    ".R.sbbbfbbs.",
    "...TtttttT..",
    "...TTtttTT..",
];
const HERO_LEGS: [&[&str]; 3] = [
    &["....b..b....", "....b..b....", "....bb.bb..."],
    &["...bb...b...", "..bb....bb..", "............"],
    &[".....bbb....", ".....bb.....", ".....bbb...."],
];
const RABBIT: &[&str] = &[
    ".......w.w..",
    ".......wpwp.",
    ".......wpwp.",
    ".......wwww.",
    "...wwwwwweww",
    "..wwwwwwwwwp",
    "wwwwwwwwwwW.",
    "wWWwwwwwwW..",
    "..WWWWWWWW..",
];
const SHEEP: &[&str] = &[
    "...www.www......",
    "..wwwwwwwwww.ww.",
    ".wwwwwwwwwwwwwww",
    "wwwwwwwwwwwkkkkk",
    "wwwwwwwwwwkWkwkk",
    "WwwwwwwwwwwWkkkk",
    "WWwwwWwwwwwW.kk.",
    ".WWwWWWwwWWW....",
    "..WWW.WWWWW.....",
];
const FOX: &[&str] = &[
    "...........k..k.",
    "...........oooo.",
    "ww........ooooo.",
    "woo.......ooeooo",
    ".ooo.oooooowwwwk",
    ".Oooooooooowww..",
    "..OOooooooow....",
    "....OOOOOOO.....",
];
const PAWS: [&[&str]; 3] =
    [&["k.....k", "k.....k"], &["k......k", "........"], &[".k...k.", ".k...k."]];

pub fn sheet() -> Sheet {
    let mut sheet = Sheet::default();
    sheet.add("hero_idle", 500, Play::Loop, [0, 1].map(|dip| figure(HERO, HERO_LEGS[0], 0, dip)));
    sheet.add(
        "hero_walk",
        110,
        Play::Loop,
        [(1, 1), (2, 0), (1, 1), (0, 0)].map(|(legs, dip)| figure(HERO, HERO_LEGS[legs], 0, dip)),
    );
    for (index, (body, hop)) in [(RABBIT, 3), (SHEEP, 1), (FOX, 1)].into_iter().enumerate() {
        sheet.add(
            &format!("resting {index}"),
            600,
            Play::Loop,
            [0, 1].map(|dip| figure(body, PAWS[0], 3, dip)),
        );
        let stride = [(0, 0), (1, hop), (1, hop - 1), (2, 0)];
        sheet.add(
            &format!("roaming {index}"),
            110,
            Play::Loop,
            stride.map(|(paws, lift)| lifted(&figure(body, PAWS[paws], 3, 0), lift)),
        );
    }
    sheet.add("swing", 40, Play::Once, (0..6).map(swing));
    sheet.add("fireball", 60, Play::Loop, (0..4).map(fireball));
    sheet.still("glow", glow(48, rgb(0xff8a30), 0.5));
    let ember = |frame: u32| {
        Picture::new(
            1,
            1,
            faded(
                ramp(&[rgb(0xfff0a0), rgb(0xffa53c), rgb(0xd9532c)], frame as f32 / 7.0),
                (8 - frame) as f32 / 3.0,
            ),
        )
    };
    sheet.add("ember", 120, Play::Once, (0..8).map(ember));
    let smoke = |frame: u32| {
        shaded(12, 12, |at| {
            (at.length() < 1.8 + frame as f32 * 0.5)
                .then(|| faded(rgb(0xb8b2b4), 0.42 - frame as f32 * 0.05))
        })
    };
    sheet.add("smoke", 150, Play::Once, (0..8).map(smoke));
    sheet
}

fn figure(body: &[&str], legs: &[&str], legs_from: i32, dip: i32) -> Picture {
    let mut picture = blank(20, 26);
    let left = 10 - body[0].len() as i32 / 2;
    let hips = 25 - legs.len() as i32;
    stamp(&mut picture, left + legs_from, hips, legs, INKS);
    stamp(&mut picture, left, hips - body.len() as i32 + dip, body, INKS);
    outlined(&picture, rgb(0x2a2438))
}

fn lifted(picture: &Picture, rows: usize) -> Picture {
    let mut lifted = picture.clone();
    lifted.pixels.rotate_left(rows * picture.width as usize);
    lifted
}

/// A crescent that sweeps past the x axis, with the blade at its head.
fn swing(frame: u32) -> Picture {
    let head = [-0.5, 0.2, 0.85, 1.2, 1.25, 1.25][frame as usize];
    let tail = [-1.2, -1.2, -1.0, -0.4, 0.3, 0.9][frame as usize];
    shaded(72, 72, |at| {
        let angle = libm::atan2f(at.y, at.x);
        let distance = at.length();
        let along = (angle - tail) / (head - tail);
        if frame < 4
            && (7.0..27.0).contains(&distance)
            && at.dot(heading(head)) > 0.0
            && at.perp_dot(heading(head)).abs() < 1.2
        {
            return Some(rgb(if distance < 11.0 { 0xe0a83c } else { 0xdfe9f5 }));
        }
        let inside = (0.0..1.0).contains(&along) && (32.0 - 11.0 * along..33.0).contains(&distance);
        inside.then(|| {
            if distance > 30.0 {
                faded(rgb(0xffffff), 0.95)
            } else {
                faded(rgb(0xd4f2ff), 0.25 + 0.5 * along)
            }
        })
    })
}

/// It flies along the x axis.
fn fireball(frame: u32) -> Picture {
    shaded(28, 12, |at| {
        let stretched = at * Vec2::new(if at.x < 0.0 { 0.36 } else { 1.0 }, 1.0);
        let heat = 1.15 - stretched.length() / 5.0 - noise(frame.into(), at / 2.0) * 0.4;
        (heat > 0.0).then(|| {
            ramp(&[rgb(0xd8432c), rgb(0xf88a2e), rgb(0xffd04a), rgb(0xfffbe0)], heat * 1.2)
        })
    })
}
