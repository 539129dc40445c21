//! What is known so far of the map that is being read.

use crate::level::draft::{Cells, Draft};
use crate::level::error::{LevelError, Result, refuse};
use crate::level::object::LevelObject;
use crate::level::properties::Properties;
use crate::sprite::Tile;
use glam::Vec2;
use std::collections::HashMap;

/// How one file numbers its tiles: each tileset's first global id (`firstgid`), in ascending order,
/// with that tileset's index in the catalog, or why it cannot be read.
pub(super) type Numbering = Vec<(u32, Result<usize>)>;

/// For each class, the projects that define it in different ways, with the JSON of its members.
pub(super) type Classes = HashMap<String, Vec<(String, String)>>;

pub(super) struct Reader<'a, 'b> {
    pub draft: Draft<'a, 'b>,
    pub file: &'a str,
    pub cells: Cells,
    /// Whether Tiled turns its tiles by sixths of a circle.
    pub is_hexagonal: bool,
    pub parallax_center: Vec2,
    /// The top left and bottom right cells of the box round all the tiles so far.
    pub used: Option<[[i32; 2]; 2]>,
    pub numbering: Numbering,
    /// The object alignment of each tileset in the catalog, as an anchor.
    pub anchors: Vec<Vec2>,
    /// By index, why a tile cannot be shown. That refuses the map only if the tile is used.
    pub faults: HashMap<u32, LevelError>,
    /// The project that the map names.
    pub project: Option<String>,
    pub classes: Option<Result<Classes>>,
    pub defaults: HashMap<String, Properties>,
    pub external_tilesets: HashMap<String, Result<usize>>,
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
        let found =
            match numbering[..numbering.partition_point(|(first, _)| *first <= number)].last() {
                Some((first, Ok(tileset))) => self.draft.catalog.index_of(*tileset, number - first),
                Some((_, Err(fault))) => return Err(fault.clone()),
                None => None,
            };
        let Some(index) = found else {
            refuse!(Invalid, "tile {number} is in none of the tilesets")
        };
        self.faults
            .get(&index)
            .map_or(Ok(Some(Tile::new(index).with_flips(flips))), |fault| Err(fault.clone()))
    }
}
