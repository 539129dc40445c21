//! Checks layers, tilesets and cels, and turns every kind of cel into plain pixels.

use super::bytes::Bytes;
use crate::sheet::error::{Result, SheetError, refuse};
use crate::sheet::limits::{self, PixelBudget};
use std::collections::HashMap;
use std::rc::Rc;

const MAX_LAYERS: usize = 1024;
const VISIBLE: u8 = 1;
const REFERENCE: u8 = 64;
const GROUP: u32 = 1;
const TILEMAP: u32 = 2;
/// The layer, position and opacity of a cel, which come before its type.
const CEL_HEAD: usize = 7;

/// Its chunk, and its size.
type PlainCel = (Rc<[u8]>, [u32; 2]);

struct Tileset {
    size: [u32; 2],
    pixels: Vec<u8>,
}

struct Layer {
    name: String,
    level: u32,
    tileset: Option<u32>,
}

#[derive(Default)]
pub(super) struct Cels {
    pub bytes_per_pixel: usize,
    /// The header's flags: bit 0 if layers have opacity, and bit 1 if groups do.
    pub flags: u32,
    pub budget: PixelBudget,
    layers: Vec<Layer>,
    tilesets: HashMap<u32, Tileset>,
    /// By frame and layer, for the cels that link to them.
    plain: HashMap<(u32, u32), PlainCel>,
}

impl Cels {
    pub fn layer_count(&self) -> u32 {
        self.layers.len() as u32
    }

    /// The chunk as an unnamed image layer or group.
    pub fn layer(&mut self, mut chunk: Bytes) -> Result<Vec<u8>> {
        let mut plain = chunk.take(16)?.to_vec();
        let mut head = Bytes(&plain[2..]);
        let kind = head.word()?;
        let level = head.word()?;
        let _ = head.size()?;
        let blend = head.word()?;
        let opacity = head.byte()?;
        let name = chunk.string()?;
        if self.layers.len() == MAX_LAYERS {
            refuse!(TooLarge, "it has more than the limit of {MAX_LAYERS} layers");
        }
        if kind > TILEMAP || level > self.layers.last().map_or(0, |last| last.level + 1) {
            refuse!(Invalid, "the layer \"{name}\" is corrupt");
        }
        if kind == GROUP
            && self.flags & 2 != 0
            && plain[0] & VISIBLE != 0
            && (blend, opacity) != (0, 255)
        {
            refuse!(
                Unsupported,
                "the group \"{name}\" has its own opacity or blend mode: flatten it, or export a JSON sheet"
            );
        }
        // Aseprite leaves reference layers out of what it exports.
        plain[0] &= if plain[0] & REFERENCE != 0 { !VISIBLE } else { u8::MAX };
        plain[2] = u8::from(kind == GROUP);
        plain[12] |= if self.flags & 1 == 0 { u8::MAX } else { 0 };
        plain.extend([0, 0]);
        self.layers.push(Layer {
            name,
            level,
            tileset: (kind == TILEMAP).then(|| chunk.dword()).transpose()?,
        });
        Ok(plain)
    }

    pub fn tileset(&mut self, mut chunk: Bytes) -> Result<()> {
        let id = chunk.dword()?;
        let flags = chunk.dword()?;
        let count = chunk.dword()?;
        let size = chunk.size()?;
        let _ = chunk.take(16)?;
        let name = chunk.string()?;
        if flags & 2 == 0 {
            refuse!(
                Unsupported,
                "the tileset \"{name}\" is in another file: embed it, or export a JSON sheet"
            );
        }
        chunk.take(if flags & 1 != 0 { 12 } else { 4 })?;
        self.budget.spend(size, count)?;
        let pixels = chunk.inflate(self.bytes_of(size) * count as usize)?;
        self.tilesets.insert(id, Tileset { size, pixels });
        Ok(())
    }

    /// The chunk as an uncompressed cel.
    pub fn cel(&mut self, frame: u32, mut chunk: Bytes) -> Result<Rc<[u8]>> {
        let head = chunk.take(CEL_HEAD)?;
        let index = Bytes(head).word()?;
        let kind = chunk.word()?;
        let z_index = chunk.word()?;
        let _ = chunk.take(5)?;
        let corrupt = || SheetError::Invalid(format!("a cel of frame {frame} is corrupt"));
        let layer = self.layers.get(index as usize).ok_or_else(corrupt)?;
        if z_index != 0 {
            refuse!(
                Unsupported,
                "the layer \"{}\" has a z-index in frame {frame}: reset it, or export a JSON sheet",
                layer.name
            );
        }
        let (size, pixels) = match (kind, layer.tileset) {
            (1, _) => {
                let (plain, size) =
                    self.plain.get(&(chunk.word()?, index)).ok_or_else(corrupt)?.clone();
                self.budget.spend(size, 1)?;
                self.plain.insert((frame, index), (plain.clone(), size));
                return Ok(plain);
            }
            (0 | 2, None) => {
                let size = chunk.size()?;
                self.budget.spend(size, 1)?;
                let length = self.bytes_of(size);
                (
                    size,
                    if kind == 0 { chunk.take(length)?.to_vec() } else { chunk.inflate(length)? },
                )
            }
            (3, Some(tileset)) => self.lay_tiles(tileset, chunk)?.ok_or_else(corrupt)?,
            _ => return Err(corrupt()),
        };
        let sides = size.map(|side| (side as u16).to_le_bytes());
        let plain: Rc<[u8]> = [head, &[0; 9], sides.as_flattened(), &pixels].concat().into();
        self.plain.insert((frame, index), (plain.clone(), size));
        Ok(plain)
    }

    /// `None` if it names a tile or a tileset that is not there.
    fn lay_tiles(&mut self, tileset: u32, mut chunk: Bytes) -> Result<Option<([u32; 2], Vec<u8>)>> {
        let map = chunk.size()?;
        let bits = chunk.word()?;
        let id_mask = chunk.dword()?;
        let flip_x = chunk.dword()?;
        let flip_y = chunk.dword()?;
        let diagonal = chunk.dword()?;
        chunk.take(10)?;
        let Some(tileset) =
            self.tilesets.get(&tileset).filter(|set| bits == 32 && !set.size.contains(&0))
        else {
            return Ok(None);
        };
        let size = [map[0] * tileset.size[0], map[1] * tileset.size[1]];
        limits::check_size("a tilemap", size)?;
        self.budget.spend(size, 1)?;
        let tiles = chunk.inflate(map[0] as usize * map[1] as usize * 4)?;
        let [width, height] = tileset.size.map(|side| side as usize);
        let depth = self.bytes_per_pixel;
        let mut pixels = Vec::with_capacity(self.bytes_of(size));
        for (y, x) in (0..size[1] as usize).flat_map(|y| (0..size[0] as usize).map(move |x| (y, x)))
        {
            let tile =
                u32::from_le_bytes(tiles.as_chunks().0[y / height * map[0] as usize + x / width]);
            if tile & diagonal != 0 {
                refuse!(Unsupported, "a tile is flipped diagonally: export a JSON sheet instead");
            }
            let x = if tile & flip_x != 0 { width - 1 - x % width } else { x % width };
            let y = if tile & flip_y != 0 { height - 1 - y % height } else { y % height };
            let Some(source) =
                tileset.pixels.chunks_exact(width * height * depth).nth((tile & id_mask) as usize)
            else {
                return Ok(None);
            };
            pixels.extend_from_slice(&source[(y * width + x) * depth..][..depth]);
        }
        Ok(Some((size, pixels)))
    }

    fn bytes_of(&self, [width, height]: [u32; 2]) -> usize {
        width as usize * height as usize * self.bytes_per_pixel
    }
}
