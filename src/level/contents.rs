//! A finished level, and its layers and objects by name.

use super::catalog::Catalog;
use super::error::{LevelError, not_found};
use super::{layer::LevelLayer, neighbor::Neighbor, object::LevelObject, properties::Properties};
use crate::asset::Handle;
use crate::geom::Bounds;
use crate::sprite::{DrawList, Layout, Texture, TileLayer, Tileset};
use crate::tiles::TileMap;
use glam::Vec2;
use std::{collections::BTreeMap, fmt};

/// A map from Tiled, or one level from LDtk. It needs the feature `level`.
///
/// ```
/// use sward::{Assets, Folder, Level, prelude::*};
///
/// let mut assets = Assets::new(Folder::new("assets"));
/// let level = assets.get::<Level>("horde.tmx")?;
///
/// let mut walls = level.tile_map();
/// walls.fill(level.try_tiles_with("solid")?, Layers::ALL);
/// let start = level.object("start")?.position;
/// assert_eq!(walls.solid(walls.tile_at(start)), Layers::NONE);
///
/// let mut list = DrawList::<()>::new();
/// list.begin(Bounds::centered(start, [640.0, 360.0])).add_level(&level, 0.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Formats
/// Tiled maps as XML or JSON, Tiled worlds and LDtk projects, told apart by content. A map is orthogonal, isometric, staggered or
/// hexagonal. `world.ldtk` is a project's first level, and `world.ldtk#Cave` the one of that name. `land.world#cave` is that world's
/// `cave.tmx`. Images are PNG, JPEG, GIF, BMP or Aseprite files. Text is UTF-8, or UTF-16 with a byte-order mark.
///
/// A world unit is a pixel as the editor shows it, and y points down. The objects of an isometric map are given as they look there, so its
/// boxes and ellipses become polygons. A missing or damaged tileset, image or animation refuses the level only if a cell or an object
/// uses it.
///
/// # Walls
/// If everything that could be a wall lies on whole tiles, those are the tiles of [`tile_map`](Self::tile_map). A layer with an offset, a
/// collision shape or a shape among the objects that does not makes each side of a tile into 2 or 4, and a map that is not orthogonal
/// has 8. A level is not split into over 2²⁴ tiles. [`with_wall_split`](Self::with_wall_split) sets another number.
///
/// Routes and `slide` cost what they would on whole tiles for as long as the walls and costs that you fill in are whole tiles. After
/// that, a search costs every fine tile. What lies outside the cells of a map that is not orthogonal is open, but no route leads
/// through it.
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
    pub(super) size: [u32; 2],
    pub(super) tile_size: Vec2,
    pub(super) layout: Layout,
    /// For a map that is not orthogonal and has edges, an empty layer with its cells.
    pub(super) slanted_cells: Option<TileLayer>,
    pub(super) neighbors: Vec<Neighbor>,
    /// The name of the level that each object is in that its properties refer to.
    pub(super) references: BTreeMap<String, String>,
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

    /// The names of all the levels in its project or world, its own too.
    pub fn siblings(&self) -> &[String] {
        &self.siblings
    }

    /// The area that it covers. An infinite map covers the blocks of 16 × 16 cells that have tiles, wherever those are.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Where its zero is in its world, or `None` for a Tiled map that was loaded by itself. Its layers and objects do not include this
    /// offset. The levels of a linear world in LDtk lie edge to edge.
    pub fn world_position(&self) -> Option<Vec2> {
        self.world_position
    }

    /// Its columns and rows in the editor. In LDtk those are of the finest grid of its tile and IntGrid layers.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// The width and height of one of those cells.
    pub fn tile_size(&self) -> Vec2 {
        self.tile_size
    }

    /// The levels that touch it in its world, at a side or a corner, or overlap it.
    pub fn neighbors(&self) -> &[Neighbor] {
        &self.neighbors
    }

    /// The name of the level that holds the entity with this id, if one of this level's LDtk fields refers to that: for a door.
    pub fn level_of(&self, id: &str) -> Option<&str> {
        self.references.get(id).map(String::as_str)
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
        self.layers.iter_mut().for_each(|layer| _ = layer.forget_pictures());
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
        self.place_of(name).map(|place| self.layers[place].forget_pictures())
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
    /// of everything if it is above a sorted layer, or else behind everything. Objects are left to
    /// [`add_objects`](Self::add_objects), since many only mark where something is to be spawned.
    ///
    /// In a sorted layer, tiles that were stamped together from one drawing, such as a tree, are sorted as one, by the lowest. A tile
    /// with the property `ysort_offset` is sorted by itself, as if it stood that many pixels further down.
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
