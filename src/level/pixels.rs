//! Making new textures from the pixels of others.

use super::error::Result;
use crate::sprite::Texture;

/// Copies `rect` of a texture to `[x, y]` in an image that is `width` wide.
pub(super) fn copy(
    from: &Texture,
    [left, top, across, down]: [u32; 4],
    to: &mut [u8],
    width: u32,
    [x, y]: [u32; 2],
) {
    let pixels = from.rgba().unwrap_or_default();
    for line in 0..down {
        let [from, start] = [(top + line) * from.width() + left, (y + line) * width + x]
            .map(|pixel| pixel as usize * 4);
        to[start..][..across as usize * 4].copy_from_slice(&pixels[from..][..across as usize * 4]);
    }
}

/// A texture made of these columns and rows of another, which may come more than once.
pub(super) fn gather(from: &Texture, [columns, rows]: [Vec<u32>; 2]) -> Result<Texture> {
    let [width, height] = [columns.len() as u32, rows.len() as u32];
    let mut gathered = Vec::with_capacity(Texture::bytes_for(width, height)?);
    for y in rows {
        gathered.extend(columns.iter().flat_map(|&x| at(from, [x, y])));
    }
    Ok(Texture::new(width, height, gathered)?)
}

/// A pixel, or a clear one if the texture has none there.
pub(super) fn at(texture: &Texture, [x, y]: [u32; 2]) -> [u8; 4] {
    let pixels = texture.rgba().unwrap_or_default().as_chunks().0;
    pixels.get((y * texture.width() + x) as usize).copied().unwrap_or_default()
}
