//! What is known so far of the level that is being read.

use crate::level::draft::Draft;
use crate::level::node::Node;
use crate::sprite::Tile;
use glam::Vec2;
use std::collections::{BTreeMap, HashMap};

pub(super) struct Reader<'a, 'b, 'n> {
    pub draft: Draft<'a, 'b>,
    pub file: &'a str,
    /// The size of the level, in pixels.
    pub size: Vec2,
    pub layer_definitions: HashMap<i64, Node<'n>>,
    pub entity_definitions: HashMap<i64, Node<'n>>,
    pub tileset_definitions: HashMap<i64, Node<'n>>,
    /// The tilesets that the level has used so far, by uid. No others are loaded.
    pub tilesets: HashMap<i64, Option<TileGrid>>,
    /// The picture for each tileset and rectangle that an entity has shown, with the definition and the size that it was made for if it
    /// depends on those.
    pub entity_tiles: HashMap<(i64, [u32; 4], Option<Instance>), Tile>,
    /// The finest grid of a layer with tiles or values.
    pub finest: Option<f32>,
    /// Each level's name, by its iid.
    pub level_names: HashMap<String, String>,
    /// The name of the level of each entity that a field has referred to.
    pub references: BTreeMap<String, String>,
}

/// The uid of an entity's definition, and its size.
type Instance = (i64, [u32; 2]);

/// How a tileset's image is cut up.
#[derive(Clone, Copy)]
pub(super) struct TileGrid {
    pub texture: u32,
    pub image: [u32; 2],
    pub first_index: u32,
    pub grid: [u32; 2],
    pub tile_size: u32,
    pub padding: u32,
    /// The distance from one tile to the next: the size and the spacing.
    pub pitch: u32,
}

/// The part of `rect` that is in an image of this size.
pub(super) fn clipped([left, top, width, height]: [u32; 4], image: [u32; 2]) -> [u32; 4] {
    let [left, top] = [left.min(image[0]), top.min(image[1])];
    [left, top, width.min(image[0] - left), height.min(image[1] - top)]
}
