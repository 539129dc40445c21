//! What a level knows of its tiles, beside their pictures.

use super::{object::LevelObject, properties::Properties};
use crate::sprite::{Texture, Tile};
use std::sync::{Arc, Mutex};
use std::{collections::BTreeMap, ops::Range};

/// A level's tilesets are joined into one. A tile's *index* is its place in the joined set, and its
/// *id* is its number in the editor's tileset.
#[derive(Clone, Debug, Default)]
pub(super) struct Catalog {
    pub tilesets: Vec<TilesetEntry>,
    /// The id of each index. Ids ascend within a tileset, and may have gaps.
    pub ids: Vec<u32>,
    pub details: BTreeMap<u32, TileDetails>,
    /// By index, the animations whose frames have been copied from several images onto one texture. Clones of the level share them.
    pub strips: Arc<Mutex<BTreeMap<u32, Strip>>>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct TilesetEntry {
    pub name: String,
    pub indices: Range<u32>,
    /// Of its image, or zero for a collection of images.
    pub columns: u32,
    pub class: String,
    pub properties: Properties,
}

/// A texture, and where each frame of an animation is on it.
pub(super) type Strip = (Texture, Vec<[u32; 4]>);

/// What a designer has said about a tile.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TileDetails {
    /// Its class or type in Tiled.
    pub class: String,
    /// Its custom values. In LDtk, each of its enum tags is true, and its custom data is `data`.
    pub properties: Properties,
    /// Its collision shapes in Tiled, measured from its top left.
    pub shapes: Vec<LevelObject>,
}

impl Catalog {
    pub fn number_of(&self, tile: Tile) -> usize {
        self.tilesets.partition_point(|tileset| tileset.indices.end <= tile.index())
    }

    pub fn tileset_of(&self, tile: Tile) -> Option<&TilesetEntry> {
        self.tilesets
            .get(self.number_of(tile))
            .filter(|tileset| tileset.indices.contains(&tile.index()))
    }

    /// The index of a tile. It takes one look if the tileset's ids have no gaps, and a binary search otherwise.
    #[inline]
    pub fn index_of(&self, tileset: usize, id: u32) -> Option<u32> {
        let Range { start, end } = self.tilesets[tileset].indices;
        let ids = &self.ids[start as usize..end as usize];
        if ids.get(id as usize) == Some(&id) {
            Some(start + id)
        } else {
            ids.binary_search(&id).ok().map(|place| start + place as u32)
        }
    }
}
