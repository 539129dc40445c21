//! Picking the tiles that are to be walls, or anything else.

use super::contents::Level;
use super::cover::Cover;
use super::error::{LevelError, Result, not_found, refuse};
use super::layer::{LayerKind, LevelLayer};
use super::{object::LevelObject, properties::Properties, shapes::Parts};
use crate::sprite::Tile;
use crate::tiles::TileMap;
use std::collections::BTreeSet;

/// The name that a tile's collision shapes have unless they say otherwise.
const SOLID: &str = "solid";

/// Whether something of this class and with these properties is `name`, if it says.
fn says(class: &str, properties: &Properties, name: &str) -> Option<bool> {
    (class == name).then_some(true).or(properties.get(name).map(|_| properties.is_set(name)))
}

/// Whether a collision shape is `name`. `owner` is what its tile or object says.
fn is_shape(shape: &LevelObject, owner: Option<bool>, name: &str) -> bool {
    let is_plain =
        || ["", "wall", "collision"].iter().any(|class| shape.class.eq_ignore_ascii_case(class));
    says(&shape.class, &shape.properties, name)
        .or(owner)
        .unwrap_or_else(|| name == SOLID && is_plain())
}

/// The `tiles_` methods list tiles of [`tile_map`](Self::tile_map), row by row, for [`TileMap::fill`], [`TileMap::fill_cost`] and
/// [`Scatter::in_tiles`](crate::Scatter::in_tiles).
///
/// A tile of that map counts if it shares any area with a shape, or a line passes through it. A tile of the level stands for its
/// collision shapes if it has any, and else for its cell. Hidden layers and objects count too. Each call visits all that is in the
/// layers that it searches, so make it once, when the level loads.
impl Level {
    /// A map with no walls that covers the level. Its tiles are [as fine as the level's shapes need](Self#walls).
    pub fn tile_map(&self) -> TileMap {
        self.map.clone()
    }

    /// Gives [`tile_map`](Self::tile_map) this many tiles along each side of the editor's, in place of the number that the level chose.
    /// With 1, the tiles of an orthogonal map are the editor's own.
    ///
    /// # Errors
    /// Unless it is from 1 to 32, and the map is within the limits of a [`TileMap`].
    pub fn with_wall_split(mut self, split: u32) -> Result<Self> {
        if !(1..=TileMap::MAX_SPLIT).contains(&split) {
            refuse!(
                TooLarge,
                "a tile can be split from 1 to {} times, and not {split}",
                TileMap::MAX_SPLIT
            );
        }
        self.map = self.map_split(split).map_err(LevelError::TooLarge)?;
        Ok(self)
    }

    /// Where the layers of this name or path have anything: a tile, an IntGrid value, or an object that is not a point or text.
    ///
    /// # Errors
    /// If there is no such layer.
    pub fn tiles_of_layer(&self, name: &str) -> Result<Vec<[i32; 2]>> {
        self.layer(name)?;
        let mut cover = self.cover();
        for layer in self.layers.iter().filter(|layer| layer.name == name || layer.path == name) {
            match layer.kind {
                LayerKind::IntGrid => self.cells_of(layer).for_each(|(cell, _)| cover.add(cell, 0)),
                _ => self.cover_tiles(&mut cover, layer, &mut |_, add| add(Parts::ALL)),
            }
            layer
                .objects
                .iter()
                .for_each(|object| self.cover_object(&mut cover, object, Parts::ALL));
        }
        Ok(cover.into_tiles(self.is_y_up))
    }

    /// Where one object is: for a door.
    pub fn tiles_of_object(&self, object: &LevelObject) -> Vec<[i32; 2]> {
        let mut cover = self.cover();
        self.cover_object(&mut cover, object, Parts::ALL);
        cover.into_tiles(self.is_y_up)
    }

    /// Where an IntGrid layer has this value. [`LevelLayer::value_named`] finds one by name.
    ///
    /// # Errors
    /// If there is no such layer, or it is of another kind.
    pub fn tiles_of_value(&self, layer: &str, value: u32) -> Result<Vec<[i32; 2]>> {
        let (layer, mut cover) = (self.layer(layer)?, self.cover());
        if layer.kind != LayerKind::IntGrid {
            refuse!(NotFound, "the layer \"{}\" is not an IntGrid", layer.path);
        }
        self.cells_of(layer)
            .filter(|cell| cell.1 == value)
            .for_each(|(cell, _)| cover.add(cell, 0));
        Ok(cover.into_tiles(self.is_y_up))
    }

    /// Where anything is of this class, or has a property of this name that [is set](Properties::is_set): a tile, one of its collision
    /// shapes, or an object. One that does not say goes by its tileset, and then by its layer. In LDtk, a tag counts as a class, as does
    /// the name of an IntGrid value.
    ///
    /// A collision shape with no class, or of the class `wall` or `collision`, is `solid` unless it or its tile says otherwise.
    ///
    /// ```
    /// # use sward::{Assets, Folder, Level, prelude::*};
    /// let level = Assets::new(Folder::new("assets")).get::<Level>("horde.tmx")?;
    /// let solid = level.try_tiles_with("solid")?;
    /// let mut walls = level.tile_map();
    /// walls.fill(solid.iter().copied(), Layers::ALL);
    /// assert_eq!(walls.solid(solid[0]), Layers::ALL);
    /// assert!(level.try_tiles_with("soild").is_err());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If nothing in the level or its tilesets has that name, as after a typo. The message lists the names that there are.
    pub fn try_tiles_with(&self, name: &str) -> Result<Vec<[i32; 2]>> {
        let (tiles, mut known) = (self.tiles_with(name), BTreeSet::new());
        if !tiles.is_empty() {
            return Ok(tiles);
        }
        let details = self.catalog.details.values();
        let objects = self
            .objects()
            .chain(details.clone().flat_map(|own| &own.shapes))
            .map(|own| (&own.class, &own.properties));
        let layers = self.layers.iter().map(|own| (&own.class, &own.properties));
        let tilesets = self.catalog.tilesets.iter().map(|own| (&own.class, &own.properties));
        for (class, properties) in details
            .clone()
            .map(|own| (&own.class, &own.properties))
            .chain(objects)
            .chain(layers)
            .chain(tilesets)
        {
            known.extend(properties.iter().map(|(name, _)| name).chain([class.as_str()]));
        }
        known.extend(self.objects().flat_map(|object| &object.tags).map(String::as_str));
        known.extend(
            self.layers
                .iter()
                .flat_map(|layer| &layer.values)
                .flat_map(|grid| &grid.names)
                .map(|known| known.1.as_str()),
        );
        known.extend(details.flat_map(|own| &own.shapes).next().map(|_| SOLID));
        known.remove("");
        if known.contains(name) {
            Ok(tiles)
        } else {
            Err(not_found("class or property", name, known.into_iter()))
        }
    }

    /// As [`try_tiles_with`](Self::try_tiles_with), for a name that a level may well lack. The list is then empty.
    pub fn tiles_with(&self, name: &str) -> Vec<[i32; 2]> {
        let mut tiles = vec![None; self.tileset.len()];
        for tileset in &self.catalog.tilesets {
            tiles[tileset.indices.start as usize..tileset.indices.end as usize].fill(says(
                &tileset.class,
                &tileset.properties,
                name,
            ));
        }
        for (&index, details) in &self.catalog.details {
            tiles[index as usize] =
                says(&details.class, &details.properties, name).or(tiles[index as usize]);
        }
        let of_tile = |tile: Tile| tiles.get(tile.index() as usize).copied().flatten();
        let mut cover = self.cover();
        for layer in self.layers.iter().filter(|_| !name.is_empty()) {
            let of_layer = says(&layer.class, &layer.properties, name);
            if let Some(value) = layer.value_named(name) {
                self.cells_of(layer)
                    .filter(|cell| cell.1 == value)
                    .for_each(|(cell, _)| cover.add(cell, 0));
            }
            self.cover_tiles(&mut cover, layer, &mut |tile, add| {
                let owner = of_tile(tile).or(of_layer);
                add(Parts {
                    whole: owner == Some(true),
                    shape: &|shape| is_shape(shape, owner, name),
                });
            });
            for object in &layer.objects {
                let own = object.tags.iter().any(|tag| tag == name).then_some(true).or(says(
                    &object.class,
                    &object.properties,
                    name,
                ));
                let owner = own.or(object.tile.and_then(of_tile)).or(of_layer);
                self.cover_object(
                    &mut cover,
                    object,
                    Parts {
                        whole: owner == Some(true),
                        shape: &|shape| is_shape(shape, owner, name),
                    },
                );
            }
        }
        cover.into_tiles(self.is_y_up)
    }

    /// Where any layer has a tile that passes `test`.
    pub fn tiles_where(&self, mut test: impl FnMut(&LevelLayer, Tile) -> bool) -> Vec<[i32; 2]> {
        let mut cover = self.cover();
        for layer in &self.layers {
            self.cover_tiles(&mut cover, layer, &mut |tile, add| {
                _ = test(layer, tile).then(|| add(Parts::ALL))
            });
        }
        cover.into_tiles(self.is_y_up)
    }

    fn cover_tiles(&self, cover: &mut Cover, layer: &LevelLayer, choose: Choose) {
        let Some(grid) = layer.grid() else { return };
        for (cell, tile) in grid.stacked_tiles() {
            choose(tile.tile, &mut |parts| {
                self.visit_tile(grid, cell, &tile, parts, &mut |piece| cover.add(piece, 0))
            });
        }
    }

    fn cover_object(&self, cover: &mut Cover, object: &LevelObject, parts: Parts) {
        // A map of whole tiles has no shape that reaches off it, and a picture that does would block too much.
        let rim = i32::from(object.look.is_drawn_shape);
        self.visit_object(object, parts, &mut |piece| cover.add(piece, rim));
    }
}

/// It is given a tile, and a function to call with the parts of that which count.
type Choose<'a> = &'a mut dyn FnMut(Tile, &mut dyn FnMut(Parts));
