//! What is known so far of the map that is being read.

use crate::level::draft::Draft;
use crate::level::error::{Result, refuse};
use crate::level::object::LevelObject;
use crate::sprite::Tile;
use glam::Vec2;
use std::collections::HashMap;

/// How one file numbers its tiles: each tileset's first global id (`firstgid`), in ascending order,
/// with that tileset's index in the catalog.
pub(super) type Numbering = Vec<(u32, usize)>;

pub(super) struct Reader<'a, 'b> {
    pub draft: Draft<'a, 'b>,
    pub file: &'a str,
    /// The size of the map in cells, or zero if it is infinite.
    pub size: [u32; 2],
    pub tile_size: Vec2,
    pub parallax_center: Vec2,
    /// The top left and bottom right cells of the box round all the tiles so far.
    pub used: Option<[[i32; 2]; 2]>,
    pub numbering: Numbering,
    /// The object alignment of each tileset in the catalog, as an anchor.
    pub anchors: Vec<Vec2>,
    pub external_tilesets: HashMap<String, usize>,
    pub templates: HashMap<String, LevelObject>,
}

impl Reader<'_, '_> {
    /// The tile for a global id, or `None` for an empty cell. The top three bits of the id are flips. The
    /// fourth is only for hexagonal maps, but any map may have it set, so it is ignored.
    #[inline]
    pub fn tile_of(&self, numbering: &Numbering, number: u32) -> Result<Option<Tile>> {
        let (flips, number) =
            ([31, 30, 29].map(|bit| number >> bit & 1 != 0), number & 0x0fff_ffff);
        if number == 0 {
            return Ok(None);
        }
        let found = numbering[..numbering.partition_point(|&(first, _)| first <= number)].last();
        match found
            .and_then(|&(first, tileset)| self.draft.catalog.index_of(tileset, number - first))
        {
            Some(index) => Ok(Some(Tile::new(index).with_flips(flips))),
            None => refuse!(Invalid, "tile {number} is in none of the tilesets"),
        }
    }
}
