//! The tiles of a layer, in every encoding. They are decoded as a stream, so a small file cannot claim much memory.

use super::reader::Reader;
use crate::level::error::{LevelError, Result, quoted, refuse};
use crate::level::limits::Total;
use crate::level::node::{self, Node};
use crate::sprite::TileLayer;
use base64::engine::{DecodePaddingMode, Engine, GeneralPurpose, GeneralPurposeConfig};
use std::io::{self, Read};

/// How far a chunk can be from zero, in cells. Much further out, an `f32` could not tell cells apart.
const FURTHEST: i64 = 1 << 22;

pub(super) fn base64(text: &str) -> Result<Vec<u8>> {
    let config =
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent);
    let letters: Vec<_> = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
    GeneralPurpose::new(&base64::alphabet::STANDARD, config)
        .decode(letters)
        .map_err(|error| LevelError::Invalid(format!("its base64 is damaged: {error}")))
}

impl Reader<'_, '_> {
    /// Reads a layer's tiles, which are in chunks in an infinite map, and in one block otherwise.
    pub(super) fn read_tiles(&mut self, layer: &Node, tiles: &mut TileLayer) -> Result<()> {
        let data =
            if let Node::Xml(_) = layer { layer.child("data")? } else { Some(layer.clone()) };
        let Some(data) = data else { refuse!(Invalid, "it has no data") };
        let format = [data.string("encoding")?, data.string("compression")?];
        // Old maps can move a layer by whole cells.
        let shift = [layer.whole::<i32>("x")?, layer.whole("y")?]
            .map(|cells| i64::from(cells.unwrap_or(0)));
        let mut has_chunks = false;
        for chunk in data.children(&["chunk"], "chunks")? {
            let chunk = chunk?;
            let first = [
                shift[0] + i64::from(chunk.need::<i32>("x")?),
                shift[1] + i64::from(chunk.need::<i32>("y")?),
            ];
            self.read_block(
                &chunk,
                &format,
                first,
                [chunk.need("width")?, chunk.need("height")?],
                tiles,
            )?;
            has_chunks = true;
        }
        let is_blank = data.raw("data").is_none()
            && data.child("tile")?.is_none()
            && data.content().trim().is_empty();
        if has_chunks || is_blank && self.size == [0, 0] {
            return Ok(());
        }
        let size = [
            layer.whole("width")?.unwrap_or(self.size[0]),
            layer.whole("height")?.unwrap_or(self.size[1]),
        ];
        self.read_block(&data, &format, shift, size, tiles)
    }

    /// Reads a rectangle of tiles whose top left cell is `first`. `format` is the encoding and the compression.
    fn read_block(
        &mut self,
        block: &Node,
        format: &[String; 2],
        first: [i64; 2],
        [width, height]: [u32; 2],
        tiles: &mut TileLayer,
    ) -> Result<()> {
        let (width, cells) = (u64::from(width), u64::from(width) * u64::from(height));
        self.draft.budget.spend(Total::Cells, cells)?;
        if first.iter().any(|cell| cell.abs() > FURTHEST) {
            refuse!(
                TooLarge,
                "it has tiles at {first:?}, past the limit of {FURTHEST} cells from zero"
            );
        }
        let mut count = 0;
        for_each_number(block, format, |number| {
            if count == cells {
                refuse!(Invalid, "it has more than its {width} x {height} tiles");
            }
            if let Some(tile) = self.tile_of(&self.numbering, number)? {
                self.draft.budget.spend(Total::Tiles, 1)?;
                let cell = [first[0] + (count % width) as i64, first[1] + (count / width) as i64]
                    .map(|cell| cell as i32);
                let [least, most] = self.used.get_or_insert([cell, cell]);
                *least = [least[0].min(cell[0]), least[1].min(cell[1])];
                *most = [most[0].max(cell[0]), most[1].max(cell[1])];
                tiles.push(cell, tile);
            }
            count += 1;
            Ok(())
        })?;
        if count < cells {
            refuse!(Invalid, "it is cut off, with {count} of its {width} x {height} tiles");
        }
        Ok(())
    }
}

/// Gives `visit` each global tile id of a block, row by row.
fn for_each_number(
    block: &Node,
    [encoding, compression]: &[String; 2],
    mut visit: impl FnMut(u32) -> Result<()>,
) -> Result<()> {
    let text = if let Node::Xml(_) = block {
        block.content()
    } else {
        block.text("data")?.unwrap_or_default()
    };
    match (encoding.as_str(), block) {
        ("", Node::Xml(_)) => block
            .children(&["tile"], "")?
            .try_for_each(|tile| visit(tile?.whole("gid")?.unwrap_or(0))),
        ("" | "csv", _) => node::numbers(&text).try_for_each(|number| visit(number?)),
        ("base64", _) => {
            let bytes = base64(&text)?;
            let damaged = |error: &dyn std::fmt::Display| {
                LevelError::Invalid(format!(
                    "its {compression} data is cut off or damaged: {error}"
                ))
            };
            let mut stream: Box<dyn Read> = match compression.as_str() {
                "" => Box::new(bytes.as_slice()),
                // Tiled reads either under either name.
                "gzip" | "zlib" if bytes.starts_with(&[0x1f, 0x8b]) => {
                    Box::new(flate2::bufread::GzDecoder::new(bytes.as_slice()))
                }
                "gzip" | "zlib" => Box::new(flate2::bufread::ZlibDecoder::new(bytes.as_slice())),
                "zstd" => Box::new(
                    ruzstd::decoding::StreamingDecoder::new(bytes.as_slice())
                        .map_err(|error| damaged(&error))?,
                ),
                other => refuse!(Unsupported, "it has the unknown compression {}", quoted(other)),
            };
            let mut piece = Vec::new();
            loop {
                piece.clear();
                stream
                    .by_ref()
                    .take(1 << 14)
                    .read_to_end(&mut piece)
                    .map_err(|error: io::Error| damaged(&error))?;
                match piece.as_chunks() {
                    ([], []) => return Ok(()),
                    (numbers, []) => {
                        numbers.iter().try_for_each(|&number| visit(u32::from_le_bytes(number)))?
                    }
                    _ => refuse!(Invalid, "it is cut off in the middle of a tile"),
                }
            }
        }
        (other, _) => refuse!(Unsupported, "it has the unknown encoding {}", quoted(other)),
    }
}
