//! Small ways of putting pixels down.

use crate::picture::Picture;
use sward::Vec2;

pub type Color = [u8; 4];

pub const fn rgb(hex: u32) -> Color {
    [(hex >> 16) as u8, (hex >> 8) as u8, hex as u8, 255]
}

pub fn faded([r, g, b, _]: Color, alpha: f32) -> Color {
    [r, g, b, (alpha.clamp(0.0, 1.0) * 255.0) as u8]
}

pub fn blank(width: u32, height: u32) -> Picture {
    Picture::new(width, height, [0; 4])
}

/// Gives `shade` the offset of each pixel from the centre.
pub fn shaded(width: u32, height: u32, shade: impl Fn(Vec2) -> Option<Color>) -> Picture {
    let mut picture = blank(width, height);
    over(&mut picture, shade);
    picture
}

pub fn over(picture: &mut Picture, shade: impl Fn(Vec2) -> Option<Color>) {
    let center = Vec2::new(picture.width as f32, picture.height as f32) / 2.0;
    for (index, pixel) in (0..).zip(&mut picture.pixels) {
        let at = Vec2::new((index % picture.width) as f32, (index / picture.width) as f32) + 0.5;
        *pixel = shade(at - center).unwrap_or(*pixel);
    }
}

/// The shade at `share`, from 0 for the first to 1 for the last.
pub fn ramp(shades: &[Color], share: f32) -> Color {
    shades[((share * shades.len() as f32) as usize).min(shades.len() - 1)]
}

/// Rows of letters, each of which `inks` gives a colour.
pub fn stamp(picture: &mut Picture, left: i32, top: i32, rows: &[&str], inks: &[(char, u32)]) {
    for (y, row) in (top..).zip(rows) {
        for (x, letter) in (left..).zip(row.chars()) {
            if let Some(&(_, hex)) = inks.iter().find(|ink| ink.0 == letter) {
                picture.set(x, y, rgb(hex));
            }
        }
    }
}

pub fn outlined(picture: &Picture, color: Color) -> Picture {
    let mut outlined = picture.clone();
    for (x, y) in
        (0..picture.height as i32).flat_map(|y| (0..picture.width as i32).map(move |x| (x, y)))
    {
        let solid = |(dx, dy): (i32, i32)| picture.get(x + dx, y + dy)[3] == 255;
        if !solid((0, 0)) && [(1, 0), (-1, 0), (0, 1), (0, -1)].into_iter().any(solid) {
            outlined.set(x, y, color);
        }
    }
    outlined
}

/// Light that fades from the centre, for additive blending.
pub fn glow(size: u32, color: Color, strength: f32) -> Picture {
    shaded(size, size, |at| {
        let nearness = (1.0 - at.length() / (size as f32 / 2.0)).max(0.0);
        Some(faded(color, nearness * nearness * strength))
    })
}
