//! Aseprite's own files.
//!
//! `asefile` blends layers rightly, but it trusts its input, and it rejects reverse ping-pong tags,
//! colour profiles and linked tilemaps. So the file is checked here and written again with only
//! palettes, layers and uncompressed cels, and tags and slices are read here.

mod bytes;
mod cels;

use super::draft::Draft;
use super::error::{Result, SheetError, refuse};
use super::pack::Picture;
use super::{Sheet, limits};
use crate::sprite::{Direction, Frame, Texture};
use bytes::Bytes;
use cels::Cels;
use glam::Vec2;

const HEADER: usize = 128;
const FRAME_MAGIC: u32 = 0xF1FA;
const OLD_PALETTES: [u32; 2] = [0x0004, 0x0011];
const LAYER: u32 = 0x2004;
const CEL: u32 = 0x2005;
const TAGS: u32 = 0x2018;
const PALETTE: u32 = 0x2019;
const SLICE: u32 = 0x2022;
const TILESET: u32 = 0x2023;

pub(super) fn is_aseprite(file: &[u8]) -> bool {
    file.get(4..6) == Some(&[0xE0, 0xA5])
}

#[derive(Default)]
struct Outline<'a> {
    /// The file as `asefile` gets it.
    plain: Vec<u8>,
    seconds: Vec<f32>,
    tags: Vec<Bytes<'a>>,
    pivots: Vec<(u32, Vec2)>,
}

pub(super) fn read(file: &[u8]) -> Result<Sheet> {
    if !is_aseprite(file) {
        refuse!(Invalid, "it is not an Aseprite file");
    }
    let outline = outline(Bytes(file))?;
    let corrupt = |cause: &dyn std::fmt::Display| {
        SheetError::Invalid(format!("the Aseprite file is corrupt: {cause}"))
    };
    let layered =
        asefile::AsepriteFile::read(outline.plain.as_slice()).map_err(|error| corrupt(&error))?;
    let mut draft = Draft::default();
    for (index, &seconds) in outline.seconds.iter().enumerate() {
        let image = layered.frame(index as u32).image();
        let page = Texture::new(image.width(), image.height(), image.into_raw())?;
        let whole = Frame::new([0, 0, page.width(), page.height()], seconds);
        let rect = opaque_part(&page);
        let frame = Frame { offset: [rect[0] as i32, rect[1] as i32], ..whole };
        draft.add_frame(index.to_string(), frame, Picture { page, rect, rotated: false })?;
    }
    draft.set_pivots(outline.pivots);
    outline.tags.into_iter().try_for_each(|chunk| read_tags(chunk, &mut draft))?;
    draft.finish()
}

fn outline(mut file: Bytes) -> Result<Outline> {
    let mut outline = Outline { plain: file.take(HEADER)?.to_vec(), ..Outline::default() };
    let mut header = Bytes(&outline.plain[6..]);
    let frames = header.word()?;
    let size = header.size()?;
    let depth = header.word()?;
    let flags = header.dword()?;
    let speed = header.word()?;
    limits::check_frames(frames as usize)?;
    limits::check_size("the canvas", size)?;
    if ![8, 16, 32].contains(&depth) {
        refuse!(Invalid, "the Aseprite file has an unknown colour depth of {depth}");
    }
    let mut cels = Cels::default();
    cels.bytes_per_pixel = depth as usize / 8;
    cels.flags = flags;
    cels.budget.spend(size, frames)?;
    // Pixels that are not square are still the same pixels.
    outline.plain[34..36].fill(1);
    for index in 0..frames {
        let mut frame = file.block()?;
        let magic = frame.word()?;
        let few_chunks = frame.word()?;
        let ms = frame.word()?;
        let _ = frame.word()?;
        let chunks = frame.dword()?;
        if magic != FRAME_MAGIC {
            refuse!(Invalid, "frame {index} of the Aseprite file is corrupt");
        }
        outline.seconds.push(if ms == 0 { speed } else { ms } as f32 / 1000.0);
        outline.add_frame(
            index,
            frame,
            if chunks == 0 { few_chunks } else { chunks },
            &mut cels,
        )?;
    }
    // `asefile` keeps a slot for every layer of every frame.
    cels.budget.spend([cels.layer_count(), 64], frames).map(|()| outline)
}

impl<'a> Outline<'a> {
    fn add_frame(
        &mut self,
        index: u32,
        mut frame: Bytes<'a>,
        chunks: u32,
        cels: &mut Cels,
    ) -> Result<()> {
        let start = self.plain.len();
        let mut kept = 0_u32;
        self.plain.extend([0; 16]);
        for _ in 0..chunks {
            let mut chunk = frame.block()?;
            let kind = chunk.word()?;
            let mut keep = |data: &[u8]| {
                self.plain.extend(
                    (data.len() as u32 + 6)
                        .to_le_bytes()
                        .into_iter()
                        .chain((kind as u16).to_le_bytes()),
                );
                self.plain.extend_from_slice(data);
                kept += 1;
            };
            match kind {
                LAYER => keep(&cels.layer(chunk)?),
                CEL => keep(&cels.cel(index, chunk)?),
                TILESET => cels.tileset(chunk)?,
                TAGS => self.tags.push(chunk),
                SLICE if self.pivots.is_empty() => self.pivots = read_pivots(chunk)?,
                _ if cels.bytes_per_pixel == 1
                    && (kind == PALETTE || OLD_PALETTES.contains(&kind)) =>
                {
                    check_palette(index, kind, chunk)?;
                    keep(chunk.0);
                }
                _ => {}
            }
        }
        let length = (self.plain.len() - start) as u32;
        self.plain[start..][..16]
            .copy_from_slice([length, FRAME_MAGIC, 0, kept].map(u32::to_le_bytes).as_flattened());
        Ok(())
    }
}

fn check_palette(frame: u32, kind: u32, mut chunk: Bytes) -> Result<()> {
    if frame > 0 {
        refuse!(
            Unsupported,
            "the palette changes at frame {frame}: convert it to RGB, or export a JSON sheet"
        );
    }
    if kind == PALETTE && chunk.take(8).and_then(|_| chunk.dword())? > u16::MAX.into() {
        refuse!(Invalid, "the Aseprite file has a corrupt palette");
    }
    Ok(())
}

fn read_tags(mut chunk: Bytes, draft: &mut Draft) -> Result<()> {
    let count = chunk.word()?;
    let _ = chunk.take(8)?;
    for _ in 0..count {
        let range = chunk.size()?;
        let direction = chunk.byte()?;
        let repeat = chunk.word()?;
        let _ = chunk.take(10)?;
        let name = chunk.string()?;
        let directions = [
            Direction::Forward,
            Direction::Reverse,
            Direction::PingPong,
            Direction::PingPongReverse,
        ];
        let Some(&direction) = directions.get(direction as usize) else {
            refuse!(Unsupported, "the tag \"{name}\" has the unknown direction {direction}");
        };
        draft.add_range(name, range, direction, repeat)?;
    }
    Ok(())
}

/// Empty for a slice with no pivot.
fn read_pivots(mut chunk: Bytes) -> Result<Vec<(u32, Vec2)>> {
    let count = chunk.dword()?;
    let flags = chunk.dword()?;
    let _ = chunk.dword()?;
    let _ = chunk.string()?;
    let point = |chunk: &mut Bytes| -> Result<Vec2> {
        Ok(Vec2::new(chunk.dword()? as i32 as f32, chunk.dword()? as i32 as f32))
    };
    let key = |_| {
        let frame = chunk.dword()?;
        let corner = point(&mut chunk)?;
        chunk.take(if flags & 1 != 0 { 24 } else { 8 })?;
        Ok((frame, corner + point(&mut chunk)?))
    };
    (0..if flags & 2 != 0 { count } else { 0 }).map(key).collect()
}

/// The smallest rectangle round the pixels that are not clear.
fn opaque_part(page: &Texture) -> [u32; 4] {
    let (mut min, mut max) = ([u32::MAX; 2], [0; 2]);
    for (y, row) in
        (0..).zip(page.rgba().unwrap_or_default().as_chunks::<4>().0.chunks(page.width() as usize))
    {
        let opaque = |pixel: &[u8; 4]| pixel[3] != 0;
        if let (Some(first), Some(last)) =
            (row.iter().position(opaque), row.iter().rposition(opaque))
        {
            (min, max) =
                ([min[0].min(first as u32), min[1].min(y)], [max[0].max(last as u32 + 1), y + 1]);
        }
    }
    if max == [0; 2] { [0; 4] } else { [min[0], min[1], max[0] - min[0], max[1] - min[1]] }
}
