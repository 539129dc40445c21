//! Packs pictures into one texture, with their edges extruded.

use super::error::{Result, SheetError, refuse};
use super::limits::MAX_SIDE;
use crate::sprite::Texture;
use etagere::{BucketedAtlasAllocator, size2};
use std::collections::HashMap;

/// Where a frame's pixels are before packing.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Picture {
    pub page: Texture,
    /// Its top left in the page, and the width and height that it has when upright.
    pub rect: [u32; 4],
    /// How many quarter turns clockwise it is stored with, up to three.
    pub turns: u8,
}

impl Picture {
    pub fn upright(page: &Texture, rect: [u32; 4]) -> Self {
        Self { page: page.clone(), rect, turns: 0 }
    }

    /// The part of the page that it covers.
    pub fn stored(&self) -> [u32; 4] {
        let [x, y, width, height] = self.rect;
        if self.turns % 2 == 1 { [x, y, height, width] } else { self.rect }
    }

    /// The pixel at `x` and `y` of the upright picture, given the `pixels` of its page.
    fn pixel(&self, pixels: &[[u8; 4]], x: u32, y: u32) -> [u8; 4] {
        let (from_right, from_bottom) = (self.rect[2] - 1 - x, self.rect[3] - 1 - y);
        let (x, y) = [(x, y), (from_bottom, x), (from_right, from_bottom), (y, from_right)]
            [usize::from(self.turns)];
        pixels
            [(self.rect[1] + y) as usize * self.page.width() as usize + (self.rect[0] + x) as usize]
    }
}

/// Returns a new texture, and where each picture is in it. Pictures that come twice are stored once.
pub(super) fn pack(pictures: &[Picture]) -> Result<(Texture, Vec<[u32; 4]>)> {
    // Arrange the distinct pictures, tallest first, each with a border of one pixel.
    let mut places = HashMap::new();
    let mut distinct: Vec<_> =
        pictures.iter().filter(|picture| picture.rect[2] > 0 && picture.rect[3] > 0).collect();
    distinct.retain(|&picture| places.insert(picture, [0; 2]).is_none());
    crate::sheet::sort::by_key(&mut distinct, |picture| {
        [picture.rect[3], picture.rect[2], 0].map(|side| -i64::from(side))
    });
    let corners = arrange(
        &distinct
            .iter()
            .map(|picture| [picture.rect[2] + 2, picture.rect[3] + 2])
            .collect::<Vec<_>>(),
    )?;

    // Copy them upright. Clamping the coordinates repeats each edge into its border.
    let ends = distinct
        .iter()
        .zip(&corners)
        .map(|(picture, [x, y])| (x + picture.rect[2] + 2, y + picture.rect[3] + 2));
    let (width, height) = ends.fold((1, 1), |size, end| (size.0.max(end.0), size.1.max(end.1)));
    let mut atlas = vec![[0; 4]; width as usize * height as usize];
    for (picture, [left, top]) in distinct.into_iter().zip(corners) {
        let Some(rgba) = picture.page.rgba() else {
            refuse!(Unsupported, "an external texture has no pixels to pack")
        };
        let [_, _, w, h] = picture.rect;
        for y in 0..h + 2 {
            let row = &mut atlas[(top + y) as usize * width as usize + left as usize..];
            for (x, pixel) in (0..w + 2).zip(row) {
                *pixel = picture.pixel(rgba.as_chunks().0, x.clamp(1, w) - 1, y.clamp(1, h) - 1);
            }
        }
        places.insert(picture, [left + 1, top + 1]);
    }
    let place = |picture: &Picture| {
        places.get(picture).map_or([0; 4], |&[x, y]| [x, y, picture.rect[2], picture.rect[3]])
    };
    Ok((Texture::new(width, height, atlas.into_flattened())?, pictures.iter().map(place).collect()))
}

/// The top left corner for each size, in about the smallest square that takes them.
fn arrange(sizes: &[[u32; 2]]) -> Result<Vec<[u32; 2]>> {
    let area: u64 = sizes.iter().map(|&[width, height]| u64::from(width) * u64::from(height)).sum();
    let mut side =
        sizes.iter().flatten().fold(area.isqrt().max(16), |side, &length| side.max(length.into()));
    while side <= MAX_SIDE.into() {
        let mut allocator = BucketedAtlasAllocator::new(size2(side as i32, side as i32));
        let place = |&[width, height]: &[u32; 2]| {
            let corner = allocator.allocate(size2(width as i32, height as i32))?.rectangle.min;
            Some([corner.x as u32, corner.y as u32])
        };
        if let Some(corners) = sizes.iter().map(place).collect() {
            return Ok(corners);
        }
        side = (side + side / 4).min(u64::from(MAX_SIDE).max(side + 1));
    }
    Err(too_large())
}

pub(super) fn too_large() -> SheetError {
    SheetError::TooLarge(format!("the frames do not fit one texture of {MAX_SIDE} x {MAX_SIDE}"))
}
