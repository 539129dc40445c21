//! Picking the tiles that are to be walls, or anything else.

use super::error::{Result, refuse};
use super::layer::{LayerKind, LevelLayer};
use super::{contents::Level, object::ObjectShape};
use crate::geom::{Bounds, polygon};
use crate::sprite::Tile;
use crate::tiles::TileMap;
use glam::Vec2;

/// The `tiles_` methods list tiles of [`tile_map`](Self::tile_map), row by row, for [`TileMap::fill`],
/// [`TileMap::fill_cost`] and [`Scatter::in_tiles`](crate::Scatter::in_tiles). A tile counts if its
/// middle is covered, so a layer may have an offset or a coarser grid. Hidden layers count too. Each
/// call visits every tile of the layers that it searches, so make it once, when the level loads.
impl Level {
    /// A map with no walls that covers the level, on the finest grid of its tile and IntGrid layers.
    pub fn tile_map(&self) -> TileMap {
        self.map.clone()
    }

    /// Where the layers of this name or path have anything: a tile, an IntGrid value, or an object with some area.
    ///
    /// # Errors
    /// If there is no such layer.
    pub fn tiles_of_layer(&self, name: &str) -> Result<Vec<[i32; 2]>> {
        self.layer(name)?;
        let mut tiles = Vec::new();
        for layer in self.layers.iter().filter(|layer| layer.name == name || layer.path == name) {
            match layer.kind {
                LayerKind::IntGrid => {
                    tiles.extend(layer.values().flat_map(|(cell, _)| self.under(cell)))
                }
                _ => tiles.extend(self.under_tiles(layer, |_| true)),
            }
            for object in layer
                .objects
                .iter()
                .filter(|object| !matches!(object.shape, ObjectShape::Polyline(_)))
            {
                let edges: Vec<_> = polygon::edges(&object.outline()).collect();
                tiles.extend(
                    self.map.tiles_in(object.bounds()).filter(|&tile| {
                        polygon::contains(&edges, self.map.bounds_of(tile).center())
                    }),
                );
            }
        }
        Ok(in_order(tiles))
    }

    /// Where an IntGrid layer has this value. [`LevelLayer::value_named`] finds one by name.
    ///
    /// # Errors
    /// If there is no such layer, or it is of another kind.
    pub fn tiles_of_value(&self, layer: &str, value: u32) -> Result<Vec<[i32; 2]>> {
        let layer = self.layer(layer)?;
        if layer.kind != LayerKind::IntGrid {
            refuse!(NotFound, "the layer \"{}\" is not an IntGrid", layer.path);
        }
        Ok(in_order(
            layer
                .values()
                .filter(|cell| cell.1 == value)
                .flat_map(|(cell, _)| self.under(cell))
                .collect(),
        ))
    }

    /// Where any layer has a tile of this class, or whose property of this name [is set](crate::Properties::is_set).
    ///
    /// ```
    /// # use sward::{Assets, Folder, Level, prelude::*};
    /// let level = Assets::new(Folder::new("assets")).get::<Level>("horde.tmx")?;
    /// let solid = level.tiles_with("solid");
    /// let mut walls = level.tile_map();
    /// walls.fill(solid.iter().copied(), Layers::ALL);
    /// assert_eq!(walls.solid(solid[0]), Layers::ALL);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn tiles_with(&self, name: &str) -> Vec<[i32; 2]> {
        let mut is_wanted = vec![false; self.tileset.len()];
        for (&index, details) in &self.catalog.details {
            is_wanted[index as usize] = details.class == name || details.properties.is_set(name);
        }
        self.tiles_where(|_, tile| is_wanted.get(tile.index() as usize) == Some(&true))
    }

    /// Where any layer has a tile that passes `test`.
    pub fn tiles_where(&self, mut test: impl FnMut(&LevelLayer, Tile) -> bool) -> Vec<[i32; 2]> {
        let mut tiles = Vec::new();
        self.layers
            .iter()
            .for_each(|layer| tiles.extend(self.under_tiles(layer, |tile| test(layer, tile))));
        in_order(tiles)
    }

    /// The map's tiles that lie under those tiles of `layer` that pass `test`.
    fn under_tiles(
        &self,
        layer: &LevelLayer,
        mut test: impl FnMut(Tile) -> bool,
    ) -> impl Iterator<Item = [i32; 2]> {
        let grid = layer.tiles.as_ref().filter(|_| layer.kind != LayerKind::Image);
        let cells = grid
            .into_iter()
            .flat_map(|grid| grid.tiles().map(move |(cell, tile)| (grid.bounds_of(cell), tile)));
        cells
            .filter(move |&(_, tile)| test(tile))
            .flat_map(|(cell, _)| self.under(if self.is_y_up { cell.mirrored() } else { cell }))
    }

    /// The tiles whose middles are in `cell`, leaving out its right and bottom edges.
    fn under(&self, cell: Bounds) -> impl Iterator<Item = [i32; 2]> {
        self.map.tiles_in(cell).filter(move |&tile| {
            let middle = self.map.bounds_of(tile).center();
            let (middle, cell) = if self.is_y_up {
                (middle * Vec2::new(1.0, -1.0), cell.mirrored())
            } else {
                (middle, cell)
            };
            middle.cmpge(cell.min).all() && middle.cmplt(cell.max).all()
        })
    }
}

fn in_order(mut tiles: Vec<[i32; 2]>) -> Vec<[i32; 2]> {
    tiles.sort_by_key(|&[x, y]| [y, x]);
    tiles.dedup();
    tiles
}
