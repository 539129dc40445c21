//! What an Aseprite file holds, checked, with its cels still compressed.

use super::blend::{Mode, Pixel};
use super::bytes::Bytes;
use super::images::{Colors, Image, Tileset};
use crate::geom::Bounds;
use crate::sheet::draft::TagRange;
use crate::sheet::error::{Result, SheetError, refuse};
use crate::sheet::limits::{self, IMAGE_PIXELS, PixelBudget};
use crate::sheet::slice::{Slice, SliceKeys};
use crate::sprite::Direction;
use glam::Vec2;
use std::collections::HashMap;

const MAX_LAYERS: usize = 1024;
const MAX_NESTING: u32 = 32;
const MAX_CELS: usize = 1 << 21;
const FRAME_MAGIC: u32 = 0xF1FA;

const OLD_PALETTE: u32 = 0x0004;
const SIX_BIT_PALETTE: u32 = 0x0011;
const LAYER: u32 = 0x2004;
const CEL: u32 = 0x2005;
const TAGS: u32 = 0x2018;
const PALETTE: u32 = 0x2019;
const SLICE: u32 = 0x2022;
const TILESET: u32 = 0x2023;

pub(super) struct Document<'a> {
    pub size: [u32; 2],
    pub colors: Colors,
    /// Whether each group is drawn by itself first, and has an opacity and a mode.
    pub has_isolated_groups: bool,
    has_layer_opacity: bool,
    /// From the back, with each group before its members.
    pub layers: Vec<Layer>,
    pub frames: Vec<SourceFrame>,
    pub images: Vec<Image<'a>>,
    pub palettes: Vec<Vec<Pixel>>,
    /// Once there has been a palette chunk of the new kind, those of the old kinds only repeat it.
    has_new_palette: bool,
    pub tilesets: HashMap<u32, Tileset>,
    tile_pixels: PixelBudget,
    cel_count: usize,
    pub tags: Vec<TagRange>,
    pub slices: Vec<SliceKeys>,
    key_count: usize,
}

pub(super) struct Layer {
    pub name: String,
    pub parent: Option<usize>,
    /// How many layers of its own group are behind it.
    pub place_in_group: usize,
    pub is_group: bool,
    /// False for a reference layer too, since Aseprite leaves those out of an export.
    pub is_visible: bool,
    pub is_background: bool,
    pub mode: Mode,
    pub opacity: u8,
    tileset: Option<u32>,
}

pub(super) struct SourceFrame {
    pub seconds: f32,
    pub palette: usize,
    /// At most one cel for each layer, in the order of the layers.
    pub cels: Vec<Cel>,
}

/// What one layer shows in one frame. Linked cels have the same `image`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Cel {
    pub layer: usize,
    pub image: usize,
    pub corner: [i32; 2],
    pub z_index: i32,
    pub opacity: u8,
}

impl<'a> Document<'a> {
    pub fn read(mut file: Bytes<'a>) -> Result<Self> {
        let mut header = Bytes(&file.take(128)?[6..]);
        let (frames, size, depth) = (header.word()?, header.size()?, header.word()?);
        let (flags, speed) = (header.dword()?, header.word()?);
        let clear = header.take(9)?[8];
        limits::check_frames(frames as usize)?;
        limits::check_size("the canvas", size)?;
        let colors = match depth {
            _ if size.contains(&0) => refuse!(Invalid, "the Aseprite file has an empty canvas"),
            8 => Colors::Indexed { clear },
            16 => Colors::Gray,
            32 => Colors::Rgba,
            _ => refuse!(Invalid, "the Aseprite file has an unknown colour depth of {depth}"),
        };
        let mut document = Self {
            size,
            colors,
            has_isolated_groups: flags & 2 != 0,
            has_layer_opacity: flags & 1 != 0,
            layers: Vec::new(),
            frames: Vec::new(),
            images: Vec::new(),
            palettes: vec![Vec::new()],
            has_new_palette: false,
            tilesets: HashMap::new(),
            tile_pixels: PixelBudget::new(IMAGE_PIXELS / 2, "in its tilesets"),
            cel_count: 0,
            tags: Vec::new(),
            slices: Vec::new(),
            key_count: 0,
        };
        (0..frames).try_for_each(|_| document.read_frame(file.block()?, speed))?;
        Ok(document)
    }

    fn read_frame(&mut self, mut frame: Bytes<'a>, default_ms: u32) -> Result<()> {
        let (magic, few_chunks, ms, _) =
            (frame.word()?, frame.word()?, frame.word()?, frame.word()?);
        let chunks = frame.dword()?;
        if magic != FRAME_MAGIC {
            refuse!(Invalid, "frame {} of the Aseprite file is corrupt", self.frames.len());
        }
        let (mut cels, mut palette) = (Vec::new(), None);
        for _ in 0..if chunks == 0 { few_chunks } else { chunks } {
            let mut chunk = frame.block()?;
            match chunk.word()? {
                LAYER => self.read_layer(chunk)?,
                CEL => cels.extend(self.read_cel(chunk)?),
                TILESET => {
                    let (id, tileset) = Tileset::read(chunk, self.colors, &mut self.tile_pixels)?;
                    self.tilesets.insert(id, tileset);
                }
                TAGS => self.read_tags(chunk)?,
                SLICE => self.read_slice(chunk)?,
                kind @ (PALETTE | OLD_PALETTE | SIX_BIT_PALETTE)
                    if self.colors.bytes() == 1 && (kind == PALETTE || !self.has_new_palette) =>
                {
                    let last = || self.palettes[self.palettes.len() - 1].clone();
                    read_palette(kind, chunk, palette.get_or_insert_with(last))?;
                    self.has_new_palette |= kind == PALETTE;
                }
                _ => {}
            }
        }
        self.palettes.extend(palette.filter(|new| Some(new) != self.palettes.last()));
        crate::sheet::sort::by_key(&mut cels, |cel| [cel.layer as i64, 0, 0]);
        cels.dedup_by_key(|cel| cel.layer);
        let seconds = if ms == 0 { default_ms } else { ms } as f32 / 1000.0;
        self.frames.push(SourceFrame { seconds, palette: self.palettes.len() - 1, cels });
        Ok(())
    }

    fn read_layer(&mut self, mut chunk: Bytes) -> Result<()> {
        let (flags, kind, level, _) = (chunk.word()?, chunk.word()?, chunk.word()?, chunk.size()?);
        let (mode, opacity) = (chunk.word()?, chunk.take(4)?[0]);
        let name = chunk.string()?;
        if self.layers.len() == MAX_LAYERS {
            refuse!(TooLarge, "it has more than the limit of {MAX_LAYERS} layers");
        }
        if level > MAX_NESTING {
            refuse!(TooLarge, "its groups are nested deeper than the limit of {MAX_NESTING}");
        }
        // A layer has only its depth. Its parent is the group one level up among those that enclose
        // the previous layer.
        let mut open: Vec<_> = self.lineage(self.layers.len().checked_sub(1)).collect();
        open.reverse();
        let parent = level.checked_sub(1).map(|above| open.get(above as usize).copied());
        if kind > 2
            || parent.is_some_and(|parent| parent.is_none_or(|at| !self.layers[at].is_group))
        {
            refuse!(Invalid, "the layer \"{name}\" is corrupt");
        }
        let (is_group, is_background) = (kind == 1, flags & 8 != 0);
        // Aseprite ignores the mode and the opacity of the background, and of a group that is not isolated.
        let is_plain = is_background || is_group && !self.has_isolated_groups;
        let mode = match Mode::ALL.get(mode as usize) {
            _ if is_plain => Mode::Normal,
            Some(mode) if mode.needs_color() && self.colors == Colors::Gray => Mode::Normal,
            Some(&mode) => mode,
            None => refuse!(Unsupported, "the layer \"{name}\" has the unknown blend mode {mode}"),
        };
        self.layers.push(Layer {
            name,
            parent: parent.flatten(),
            place_in_group: self
                .layers
                .iter()
                .filter(|other| other.parent == parent.flatten())
                .count(),
            is_group,
            is_visible: flags & 1 != 0 && flags & 64 == 0,
            is_background,
            mode,
            opacity: if self.has_layer_opacity && !is_plain { opacity } else { 255 },
            tileset: (kind == 2).then(|| chunk.dword()).transpose()?,
        });
        Ok(())
    }

    /// A layer and the groups round it, innermost first.
    pub fn lineage(&self, layer: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(layer, |&at| self.layers[at].parent)
    }

    /// Returns `None` for a link to a frame that has no cel on that layer, which Aseprite ignores.
    fn read_cel(&mut self, mut chunk: Bytes<'a>) -> Result<Option<Cel>> {
        let (layer, corner) = (chunk.word()? as usize, [chunk.short()?, chunk.short()?]);
        let (opacity, kind, z_index) = (chunk.byte()? as u8, chunk.word()?, chunk.short()?);
        chunk.take(5)?;
        self.cel_count += 1;
        if self.cel_count > MAX_CELS {
            refuse!(TooLarge, "it has more than the limit of {MAX_CELS} cels");
        }
        let corrupt =
            || SheetError::Invalid(format!("a cel of frame {} is corrupt", self.frames.len()));
        let own = self.layers.get(layer).filter(|own| !own.is_group).ok_or_else(corrupt)?;
        // The kinds are 0 for raw pixels, 1 for a link, 2 for compressed pixels and 3 for a tilemap.
        let image = match (kind, own.tileset) {
            (1, _) => {
                let cels = &self.frames.get(chunk.word()? as usize).ok_or_else(corrupt)?.cels;
                let found = cels.binary_search_by_key(&layer, |cel| cel.layer).ok();
                return Ok(found.map(|at| Cel {
                    layer,
                    image: cels[at].image,
                    corner,
                    z_index,
                    opacity,
                }));
            }
            (0 | 2, None) => Image::of_pixels(chunk, kind == 2)?,
            (3, Some(id)) => {
                Image::of_tiles(chunk, id, self.tilesets.get(&id).ok_or_else(corrupt)?)?
            }
            _ => return Err(corrupt()),
        };
        self.images.push(image);
        Ok(Some(Cel { layer, image: self.images.len() - 1, corner, z_index, opacity }))
    }

    fn read_tags(&mut self, mut chunk: Bytes) -> Result<()> {
        use Direction::{Forward, PingPong, PingPongReverse, Reverse};
        let count = chunk.word()?;
        chunk.take(8)?;
        for _ in 0..count {
            let ([from, to], direction, repeat) = (chunk.size()?, chunk.byte()?, chunk.word()?);
            chunk.take(10)?;
            let name = chunk.string()?;
            let Some(&direction) =
                [Forward, Reverse, PingPong, PingPongReverse].get(direction as usize)
            else {
                refuse!(Unsupported, "the tag \"{name}\" has the unknown direction {direction}");
            };
            self.tags.push(TagRange { name, from, to, direction, repeat });
        }
        limits::check_items("tags", self.tags.len())
    }

    fn read_slice(&mut self, mut chunk: Bytes) -> Result<()> {
        let (count, flags, _, name) =
            (chunk.dword()?, chunk.dword()?, chunk.dword()?, chunk.string()?);
        self.key_count = self.key_count.saturating_add(count.max(1) as usize);
        limits::check_items("keys in its slices", self.key_count)?;
        let point = |chunk: &mut Bytes| -> Result<Vec2> {
            Ok(Vec2::new(chunk.dword()? as i32 as f32, chunk.dword()? as i32 as f32))
        };
        let rect = |chunk: &mut Bytes| -> Result<Bounds> {
            let corner = point(chunk)?;
            Ok(Bounds::new(corner, corner + point(chunk)?))
        };
        let key = |_| {
            let (frame, bounds) = (chunk.dword()?, rect(&mut chunk)?);
            let center = (flags & 1 != 0).then(|| rect(&mut chunk)).transpose()?;
            let pivot = (flags & 2 != 0).then(|| point(&mut chunk)).transpose()?;
            Ok((frame, Slice::new(bounds, center, pivot)))
        };
        self.slices.push(SliceKeys::new(name, (0..count).map(key).collect::<Result<_>>()?));
        Ok(())
    }
}

/// Applies a palette chunk to `palette`. Only 256 entries are kept, since a pixel's index is one byte.
fn read_palette(kind: u32, mut chunk: Bytes, palette: &mut Vec<Pixel>) -> Result<()> {
    const BLACK: Pixel = [0, 0, 0, 255];
    if kind == PALETTE {
        let (size, first, last) = (chunk.dword()?, chunk.dword()?, chunk.dword()?);
        chunk.take(8)?;
        palette.resize(size.min(256) as usize, BLACK);
        for index in first..=last {
            let (flags, color) = (chunk.word()?, chunk.take(4)?);
            (flags & 1 != 0).then(|| chunk.string_bytes()).transpose()?;
            if let Some(entry) = palette.get_mut(index as usize) {
                entry.copy_from_slice(color);
            }
        }
        return Ok(());
    }
    // The old kinds are packets, each with a count of entries to skip and a count of colours.
    let mut index = 0;
    for _ in 0..chunk.word()? {
        index += chunk.byte()? as usize;
        // Zero stands for 256.
        let count = usize::from((chunk.byte()? as u8).wrapping_sub(1)) + 1;
        palette.resize(palette.len().max(index + count).min(256), BLACK);
        for (entry, color) in palette.iter_mut().skip(index).zip(chunk.take(3 * count)?.chunks(3)) {
            let widen =
                |value: u8| if kind == SIX_BIT_PALETTE { value << 2 | value >> 4 } else { value };
            *entry = [widen(color[0]), widen(color[1]), widen(color[2]), 255];
        }
        index += count;
    }
    Ok(())
}
