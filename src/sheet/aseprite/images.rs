//! The pixels of cels and tilesets, a line at a time.

use super::bytes::Bytes;
use crate::sheet::error::{Result, SheetError, refuse};
use crate::sheet::limits::{IMAGE_PIXELS, PixelBudget};
use flate2::bufread::ZlibDecoder;
use std::collections::HashMap;
use std::io::Read;

/// A sprite's colour mode. In an indexed sprite, the index `clear` is transparent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Colors {
    Indexed { clear: u8 },
    Gray,
    Rgba,
}

impl Colors {
    pub fn bytes(self) -> usize {
        match self {
            Self::Indexed { .. } => 1,
            Self::Gray => 2,
            Self::Rgba => 4,
        }
    }
}

pub(super) struct Tileset {
    size: [u32; 2],
    /// The pixels of all the tiles, one tile after another.
    pixels: Vec<u8>,
    /// In old files the empty tile is -1, and 0 is a real one.
    is_zero_empty: bool,
}

/// What a cel shows.
pub(super) struct Image<'a> {
    /// In pixels.
    pub size: [u32; 2],
    data: &'a [u8],
    encoding: Encoding,
}

enum Encoding {
    Raw,
    Zlib,
    /// A tilemap. The masks select a tile's number, and its flips in x, in y and across the diagonal.
    Tiles {
        tileset: u32,
        masks: [u32; 4],
    },
}

fn corrupt<E>(_: E) -> SheetError {
    SheetError::Invalid("the Aseprite file has corrupt pixel data".into())
}

/// Checks that a stream has ended, which also makes the decoder verify its checksum.
fn finish(mut data: impl Read) -> Result<()> {
    if data.read(&mut [0]).map_err(corrupt)? == 0 { Ok(()) } else { Err(corrupt(())) }
}

impl Tileset {
    /// Returns the tileset's id and the tileset.
    pub fn read(mut chunk: Bytes, colors: Colors, budget: &mut PixelBudget) -> Result<(u32, Self)> {
        let (id, flags, count, size) =
            (chunk.dword()?, chunk.dword()?, chunk.dword()?, chunk.size()?);
        chunk.take(16)?;
        let name = chunk.string()?;
        if flags & 2 == 0 {
            refuse!(
                Unsupported,
                "the tileset \"{name}\" is in another file: embed it, or export a JSON sheet"
            );
        }
        if size.contains(&0) {
            refuse!(Invalid, "the tileset \"{name}\" is corrupt");
        }
        chunk.take(if flags & 1 != 0 { 12 } else { 4 })?;
        budget.spend(size, count)?;
        let mut pixels = vec![0; (size[0] * size[1] * count) as usize * colors.bytes()];
        let mut data = ZlibDecoder::new(chunk.0);
        data.read_exact(&mut pixels).map_err(corrupt)?;
        finish(data).map(|()| (id, Self { size, pixels, is_zero_empty: flags & 4 != 0 }))
    }
}

impl<'a> Image<'a> {
    fn new(size: [u32; 2], data: &'a [u8], encoding: Encoding) -> Result<Self> {
        PixelBudget::new(IMAGE_PIXELS, "in one cel").spend(size, 1)?;
        Ok(Self { size, data, encoding })
    }

    pub fn of_pixels(mut chunk: Bytes<'a>, is_compressed: bool) -> Result<Self> {
        Self::new(
            chunk.size()?,
            chunk.0,
            if is_compressed { Encoding::Zlib } else { Encoding::Raw },
        )
    }

    pub fn of_tiles(mut chunk: Bytes<'a>, id: u32, tileset: &Tileset) -> Result<Self> {
        let (map, bits) = (chunk.size()?, chunk.word()?);
        let masks = [chunk.dword()?, chunk.dword()?, chunk.dword()?, chunk.dword()?];
        chunk.take(10)?;
        if bits != 32 {
            refuse!(
                Unsupported,
                "a tilemap has {bits} bits to a tile, and Aseprite writes only 32"
            );
        }
        let size = [map[0] * tileset.size[0], map[1] * tileset.size[1]];
        Self::new(size, chunk.0, Encoding::Tiles { tileset: id, masks })
    }

    /// Decodes the image as a stream. `visit` gets each horizontal run of pixels, with its position.
    pub fn for_each_piece(
        &self,
        colors: Colors,
        tilesets: &HashMap<u32, Tileset>,
        mut visit: impl FnMut([u32; 2], &[u8]),
    ) -> Result<()> {
        let mut line = vec![0; self.size[0] as usize * colors.bytes()];
        let mut lines = |data: &mut dyn Read| {
            (0..self.size[1]).try_for_each(|y| {
                data.read_exact(&mut line).map(|()| visit([0, y], &line)).map_err(corrupt)
            })
        };
        match self.encoding {
            Encoding::Raw => lines(&mut { self.data }),
            Encoding::Zlib => {
                let mut data = ZlibDecoder::new(self.data);
                lines(&mut data).and_then(|()| finish(data))
            }
            Encoding::Tiles { tileset, masks } => {
                self.lay_tiles(&tilesets[&tileset], masks, colors.bytes(), visit)
            }
        }
    }

    /// Decodes a tilemap, whose pixels have `depth` bytes. A tile that the tileset lacks is left out, as
    /// in Aseprite.
    fn lay_tiles(
        &self,
        tileset: &Tileset,
        [number, flips @ ..]: [u32; 4],
        depth: usize,
        mut visit: impl FnMut([u32; 2], &[u8]),
    ) -> Result<()> {
        let [width, height] = tileset.size;
        let mut data = ZlibDecoder::new(self.data);
        let mut tiles = vec![[0; 4]; (self.size[0] / width) as usize];
        for top in (0..self.size[1] / height).map(|row| row * height) {
            data.read_exact(tiles.as_flattened_mut()).map_err(corrupt)?;
            for (left, tile) in
                (0..).step_by(width as usize).zip(tiles.iter().copied().map(u32::from_le_bytes))
            {
                let mut pictures =
                    tileset.pixels.chunks_exact(width as usize * height as usize * depth);
                let picture = pictures
                    .nth((tile & number) as usize)
                    .filter(|_| tile != 0 || !tileset.is_zero_empty);
                let Some(picture) = picture else { continue };
                let [flip_x, flip_y, is_diagonal] = flips.map(|mask| tile & mask != 0);
                for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
                    let (u, v) = (
                        if flip_x { width - 1 - x } else { x },
                        if flip_y { height - 1 - y } else { y },
                    );
                    let (u, v) = if is_diagonal { (v, u) } else { (u, v) };
                    if u < width && v < height {
                        visit(
                            [left + x, top + y],
                            &picture[(v * width + u) as usize * depth..][..depth],
                        );
                    }
                }
            }
        }
        finish(data)
    }
}
