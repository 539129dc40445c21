//! The ground, and what stands in the clearings.

use crate::dice::{Dice, noise};
use crate::paint::{blank, faded, outlined, over, ramp, rgb, shaded, stamp};
use crate::picture::Picture;
use crate::plants::Colors;
use crate::sheet::Sheet;
use sward::Vec2;

pub fn add(sheet: &mut Sheet, colors: &Colors) {
    sheet.still("ground", Picture::new(1, 1, colors.ground));
    for index in 0..3 {
        sheet
            .still(&format!("turf {index}"), patch(index, 52, &[colors.soil[0]], colors.blades[2]));
        sheet.still(
            &format!("soil {index}"),
            patch(index + 7, 34, &colors.soil[1..2], colors.soil[2]),
        );
    }
    sheet.still("prop 0", rock(1, 14));
    sheet.still("prop 1", rock(2, 9));
    sheet.still("prop 2", mushrooms());
    sheet.still("prop 3", tree(3, colors));
    sheet.still("prop 4", tree(8, colors));
}

fn patch(seed: u64, width: u32, shades: &[[u8; 4]], speck: [u8; 4]) -> Picture {
    shaded(width, width * 3 / 4, |at| {
        let edge =
            (at / Vec2::new(0.5, 0.375) / width as f32).length() + noise(seed, at / 3.0) * 0.35;
        (edge < 1.0).then(|| {
            if noise(seed + 1, at * Vec2::new(0.55, 1.0)) > 0.9 {
                speck
            } else {
                ramp(shades, 1.0 - edge)
            }
        })
    })
}

fn rock(seed: u64, width: u32) -> Picture {
    let shades = [rgb(0x596170), rgb(0x7b8490), rgb(0x9fa7ad), rgb(0xc6cbc8)];
    let radius = width as f32 / 2.0;
    let stone = shaded(width + 4, width, |at| {
        let at = (at - Vec2::new(0.0, radius * 0.35)) / radius;
        let light = 0.45 - at.x * 0.25 - at.y * 0.5 + noise(seed, at * 2.5) * 0.25 - 0.12;
        (at.length() + noise(seed, at * 1.5) * 0.25 < 1.12 && at.y < 0.42)
            .then(|| ramp(&shades, light))
    });
    outlined(&stone, rgb(0x343a48))
}

fn mushrooms() -> Picture {
    let mut picture = blank(14, 9);
    let rows = [
        "..rrr.......",
        ".rwrrr......",
        "rrrrwrr..rr.",
        "ddddddd.rwrr",
        "...s....dddd",
        "...s.....s..",
        "..ss.....s..",
    ];
    stamp(
        &mut picture,
        1,
        1,
        &rows,
        &[('r', 0xe2503f), ('d', 0xa33335), ('w', 0xfff4e0), ('s', 0xeadbb8)],
    );
    outlined(&picture, rgb(0x45302e))
}

fn tree(seed: u64, colors: &Colors) -> Picture {
    let bark = [rgb(0x8a6244), rgb(0x684633), rgb(0x4a3129)];
    let mut picture = shaded(56, 66, |at| {
        let half = 2.6 + (at.y - 24.0).max(0.0) * 0.35;
        ((0.0..31.0).contains(&at.y) && at.x.abs() < half).then(|| {
            ramp(
                &bark,
                (at.x / half + 1.0) / 2.0 + noise(seed, at * Vec2::new(1.0, 0.3)) * 0.3 - 0.1,
            )
        })
    });
    let mut dice = Dice(seed);
    let clumps = [
        (0.0, -19.0),
        (-11.0, -13.0),
        (11.0, -12.0),
        (-15.0, -2.0),
        (15.0, -1.0),
        (0.0, -7.0),
        (-7.0, 4.0),
        (8.0, 5.0),
    ];
    for (x, y) in clumps {
        let center = dice.point(Vec2::splat(-1.5), Vec2::splat(1.5)) + Vec2::new(x, y);
        let radius = dice.between(9.0, 11.0);
        over(&mut picture, |at| {
            let local = (at - center) / radius;
            let leaf = noise(seed, at / 2.2);
            let light = 0.3 - local.x * 0.18 - local.y * 0.38 - at.y * 0.008 + leaf * 0.35;
            (local.length() + leaf * 0.25 < 1.1).then(|| ramp(&colors.leaves, light))
        });
    }
    let mut picture = outlined(&picture, rgb(0x22302c));
    let solid = picture.clone();
    over(&mut picture, |at| {
        let bare = solid.get((at.x + 28.0) as i32, (at.y + 33.0) as i32)[3] == 0;
        (bare && ((at - Vec2::new(1.0, 28.0)) / Vec2::new(20.0, 5.0)).length() < 1.0)
            .then_some(faded(rgb(0x10201c), 0.3))
    });
    picture
}
