//! A finished level, and its layers and objects by name.

use super::catalog::Catalog;
use super::error::{LevelError, not_found};
use super::{layer::LevelLayer, object::LevelObject, properties::Properties};
use crate::asset::Handle;
use crate::geom::Bounds;
use crate::sprite::{DrawList, Texture, Tileset};
use crate::tiles::TileMap;
use glam::Vec2;
use std::fmt;

/// A map from Tiled, or one level from LDtk. It needs the feature `level`.
///
/// ```
/// use sward::{Assets, Folder, Level, prelude::*};
///
/// let mut assets = Assets::new(Folder::new("assets"));
/// let level = assets.get::<Level>("horde.tmx")?;
///
/// let mut walls = level.tile_map();
/// walls.fill(level.tiles_with("solid"), Layers::ALL);
/// let start = level.object("start")?.position;
/// assert_eq!(walls.solid(walls.tile_at(start)), Layers::NONE);
///
/// let mut list = DrawList::<()>::new();
/// list.begin(Bounds::centered(start, [640.0, 360.0])).add_level(&level, 0.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Formats
/// Orthogonal Tiled maps as XML or JSON, and LDtk projects, told apart by content. `world.ldtk` is a project's first level, and
/// `world.ldtk#Cave` the one of that name. Images are PNG or Aseprite files. A world unit is a pixel, and y points down.
/// Text is UTF-8, or UTF-16 with a byte-order mark.
///
/// # Limits
/// A map fits a [`TileMap`]. A file has at most 128 MiB, and 2²² XML tags or items in a JSON list, not counting a layer's numbers.
/// A level has at most 4,096 layers, in groups 32 deep, with 2²⁸ cells and 2²⁵ tiles among them; 2²⁰ tiles in its tilesets;
/// 2²⁷ pixels in its images; 256 MiB of objects and properties; and 512 MiB in all its files.
#[derive(Clone)]
#[doc(alias = "tiled", alias = "tmx", alias = "ldtk")]
pub struct Level {
    pub(super) name: String,
    pub(super) siblings: Vec<String>,
    pub(super) bounds: Bounds,
    pub(super) world_position: Option<Vec2>,
    pub(super) background: Option<[u8; 4]>,
    pub(super) properties: Properties,
    /// A map of the level's size with no walls, which `tile_map` copies.
    pub(super) map: TileMap,
    pub(super) layers: Vec<LevelLayer>,
    pub(super) tileset: Tileset,
    pub(super) catalog: Catalog,
    /// Whether an object's tile keeps its proportions.
    pub(super) fits_tiles: bool,
    pub(super) is_y_up: bool,
    pub(super) bytes: usize,
    /// Holds the images in the store for as long as the level lives.
    pub(super) _images: Vec<Handle<Texture>>,
}

impl Level {
    /// Its name in LDtk, or that of its file without the extension.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The names of all the levels in its project, its own too.
    pub fn siblings(&self) -> &[String] {
        &self.siblings
    }

    /// The area that it covers. An infinite map covers the blocks of 16 × 16 cells that have tiles, wherever those are.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Where its top left is in its LDtk world, or `None` for a Tiled map. Its layers and objects are
    /// measured from that corner, and do not include this offset.
    pub fn world_position(&self) -> Option<Vec2> {
        self.world_position
    }

    /// Its background colour as red, green, blue and alpha, if it has one.
    pub fn background(&self) -> Option<[u8; 4]> {
        self.background
    }

    /// Its custom values.
    pub fn properties(&self) -> &Properties {
        &self.properties
    }

    /// All its tilesets as one.
    pub fn tileset(&self) -> &Tileset {
        &self.tileset
    }

    /// Its layers, from back to front.
    pub fn layers(&self) -> &[LevelLayer] {
        &self.layers
    }

    /// Its layers, to edit in a clone of the level: to open a door, or hide a roof.
    pub fn layers_mut(&mut self) -> &mut [LevelLayer] {
        &mut self.layers
    }

    /// The first layer with this name or path.
    ///
    /// # Errors
    /// If there is none.
    pub fn layer(&self, name: &str) -> Result<&LevelLayer, LevelError> {
        Ok(&self.layers[self.place_of(name)?])
    }

    /// The first layer with this name or path, to edit in a clone of the level.
    ///
    /// # Errors
    /// If there is none.
    pub fn layer_mut(&mut self, name: &str) -> Result<&mut LevelLayer, LevelError> {
        self.place_of(name).map(|place| &mut self.layers[place])
    }

    fn place_of(&self, name: &str) -> Result<usize, LevelError> {
        let place = self.layers.iter().position(|layer| layer.name == name || layer.path == name);
        place.ok_or_else(|| {
            not_found("layer", name, self.layers.iter().map(|layer| layer.path.as_str()))
        })
    }

    /// The objects of every layer, hidden ones too.
    pub fn objects(&self) -> impl Iterator<Item = &LevelObject> {
        self.layers.iter().flat_map(|layer| &layer.objects)
    }

    /// The first object with this name, or else with this class or id. It costs O(objects).
    ///
    /// ```
    /// # let mut assets = sward::Assets::new(sward::Folder::new("assets"));
    /// let level = assets.get::<sward::Level>("horde.tmx")?;
    /// let start = level.object("start")?.position;
    /// assert!(level.bounds().contains(start));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If there is none.
    pub fn object(&self, name: &str) -> Result<&LevelObject, LevelError> {
        let named = self.objects().find(|object| object.name == name);
        named
            .or_else(|| self.objects().find(|object| object.class == name || object.id == name))
            .ok_or_else(|| {
                let names = self
                    .objects()
                    .flat_map(|object| [object.name.as_str(), &object.class])
                    .filter(|name| !name.is_empty());
                not_found(
                    "object",
                    name,
                    names.collect::<std::collections::BTreeSet<_>>().into_iter(),
                )
            })
    }
}

impl<M> DrawList<M> {
    /// Draws each visible layer of a level, as [`add_tiles`](Self::add_tiles) does, with its animations
    /// at the time `seconds`. It needs the feature `level`.
    ///
    /// A layer is sorted by y among the rows of fields if it has the property `ysort`, or its name ends
    /// in `ysort`. Any other layer has one depth: its property `depth` if it has that, or else in front
    /// of everything if it is above a sorted layer, or else behind everything.
    pub fn add_level(&mut self, level: &Level, seconds: impl Into<f64>) -> &mut Self {
        let seconds = seconds.into();
        for tiles in
            level.layers.iter().filter(|layer| layer.is_visible).flat_map(|layer| &layer.tiles)
        {
            self.add_tiles(tiles, seconds);
        }
        self
    }
}

impl fmt::Debug for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let layers: Vec<_> = self.layers.iter().map(|layer| &layer.path).collect();
        f.debug_struct("Level")
            .field("name", &self.name)
            .field("bounds", &self.bounds)
            .field("layers", &layers)
            .finish()
    }
}
