//! The tiles of a layer, in every encoding. They are decoded as a stream, so a small file cannot claim much memory.

use super::reader::Reader;
use crate::level::error::{LevelError, Result, quoted, refuse, within};
use crate::level::limits::{Total, deeper};
use crate::level::node::{self, Node};
use crate::sprite::{StackedTile, TileLayer};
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

/// A rectangle of tiles: a chunk of an infinite map, or all of a layer.
struct Block<'a> {
    node: Node<'a>,
    /// The encoding and the compression.
    format: [String; 2],
    /// Its top left cell.
    first: [i64; 2],
    size: [u32; 2],
}

impl Block<'_> {
    fn cells(&self) -> u64 {
        u64::from(self.size[0]) * u64::from(self.size[1])
    }
}

impl Reader<'_, '_> {
    fn blocks_of<'n>(&self, layer: &Node<'n>) -> Result<Vec<Block<'n>>> {
        let data =
            if let Node::Xml(_) = layer { layer.child("data")? } else { Some(layer.clone()) };
        let Some(data) = data else { refuse!(Invalid, "it has no data") };
        let format = [data.string("encoding")?, data.string("compression")?];
        // Old maps can move a layer by whole cells.
        let shift = [layer.whole::<i32>("x")?, layer.whole("y")?]
            .map(|cells| i64::from(cells.unwrap_or(0)));
        let mut blocks = Vec::new();
        for chunk in data.children(&["chunk"], "chunks")? {
            let node = chunk?;
            let first = [
                shift[0] + i64::from(node.need::<i32>("x")?),
                shift[1] + i64::from(node.need::<i32>("y")?),
            ];
            blocks.push(Block {
                format: format.clone(),
                first,
                size: [node.need("width")?, node.need("height")?],
                node,
            });
        }
        let is_blank = data.raw("data").is_none()
            && data.child("tile")?.is_none()
            && data.content().trim().is_empty();
        if blocks.is_empty() && !(is_blank && self.cells.is_infinite) {
            let [columns, rows] = if self.cells.is_infinite { [0; 2] } else { self.cells.size };
            let size =
                [layer.whole("width")?.unwrap_or(columns), layer.whole("height")?.unwrap_or(rows)];
            blocks.push(Block { node: data, format, first: shift, size });
        }
        Ok(blocks)
    }

    /// Refuses a map that has too many tiles before any of them takes memory. They are counted only if there are that many cells. Any
    /// other fault is left for `read_tiles`, which can say where it is.
    pub(super) fn check_tile_count(&self, map: &Node) -> Result<()> {
        let (mut blocks, mut groups) = (Vec::new(), vec![(map.clone(), 0)]);
        while let Some((group, depth)) = groups.pop() {
            for layer in group.children(&["layer", "group"], "layers")?.flatten() {
                match &*layer.kind()? {
                    "group" => groups.extend(deeper(depth, "groups").map(|depth| (layer, depth))),
                    "layer" | "tilelayer" => {
                        blocks.extend(self.blocks_of(&layer).unwrap_or_default())
                    }
                    _ => {}
                }
            }
        }
        let (cells, mut tiles) = (blocks.iter().map(Block::cells).fold(0, u64::saturating_add), 0);
        self.draft.budget.check(Total::Cells, cells)?;
        for block in blocks.iter().filter(|_| self.draft.budget.check(Total::Tiles, cells).is_err())
        {
            _ = for_each_cell(block, |_, _| {
                tiles += 1;
                Ok(())
            });
            self.draft.budget.check(Total::Tiles, tiles)?;
        }
        Ok(())
    }

    pub(super) fn read_tiles(&mut self, layer: &Node, tiles: &mut TileLayer) -> Result<()> {
        for block in self.blocks_of(layer)? {
            self.draft.budget.spend(Total::Cells, block.cells())?;
            if block.first.iter().any(|cell| cell.abs() > FURTHEST) {
                refuse!(
                    TooLarge,
                    "it has tiles at {:?}, past the limit of {FURTHEST} cells from zero",
                    block.first
                );
            }
            for_each_cell(&block, |cell, number| self.place_tile(tiles, cell, number))?;
        }
        Ok(())
    }

    #[inline]
    fn place_tile(&mut self, tiles: &mut TileLayer, cell: [i32; 2], number: u32) -> Result<()> {
        let tile = self
            .tile_of(&self.numbering, number)
            .or_else(|fault| within("cell", &format!("{}, {}", cell[0], cell[1]), || Err(fault)))?;
        let Some(tile) = tile else { return Ok(()) };
        self.draft.budget.spend(Total::Tiles, 1)?;
        let [least, most] = self.used.get_or_insert([cell, cell]);
        *least = [least[0].min(cell[0]), least[1].min(cell[1])];
        *most = [most[0].max(cell[0]), most[1].max(cell[1])];
        // On a hexagonal map, the bit for the diagonal turns a tile by one sixth of a circle, and the next bit by two.
        match (number >> 29 & 1) + 2 * (number >> 28 & 1) {
            sixths @ 1.. if self.is_hexagonal => {
                let ([x, y, _], turn) = (tile.flips(), sixths as f32 * std::f32::consts::FRAC_PI_3);
                self.draft.budget.spend(Total::Bytes, size_of::<StackedTile>() as u64)?;
                tiles.stack(
                    cell,
                    StackedTile { turn, ..StackedTile::plain(tile.with_flips([x, y, false])) },
                );
            }
            _ => tiles.push(cell, tile),
        }
        Ok(())
    }
}

/// Gives `visit` each cell of a block that is not empty, and its global tile id.
fn for_each_cell(block: &Block, mut visit: impl FnMut([i32; 2], u32) -> Result<()>) -> Result<()> {
    let ([width, height], first, mut count) = (block.size.map(u64::from), block.first, 0);
    for_each_number(&block.node, &block.format, |number| {
        if count == block.cells() {
            refuse!(Invalid, "it has more than its {width} x {height} tiles");
        }
        if number != 0 {
            visit(
                [first[0] + (count % width) as i64, first[1] + (count / width) as i64]
                    .map(|cell| cell as i32),
                number,
            )?;
        }
        count += 1;
        Ok(())
    })?;
    if count < block.cells() {
        refuse!(Invalid, "it is cut off, with {count} of its {width} x {height} tiles");
    }
    Ok(())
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
