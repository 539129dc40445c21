//! A level and its layers.

use super::reader::{Reader, clipped};
use crate::asset::resolve;
use crate::geom::Bounds;
use crate::level::contents::Level;
use crate::level::draft::{Cells, Draft, is_readable};
use crate::level::error::{LevelError, Result, quoted, refuse, within};
use crate::level::layer::{LayerKind, LevelLayer, ObjectPictures, Values};
use crate::level::limits::Total;
use crate::level::node::{self, Node};
use crate::level::properties::color;
use crate::sprite::{Layout, Picture, StackedTile, Tile, TileLayer};
use crate::tiles::TileMap;
use glam::Vec2;

impl Reader<'_, '_, '_> {
    pub(super) fn level(mut self, level: &Node, default_grid: f32) -> Result<Level> {
        self.size =
            Vec2::new(level.need::<u32>("pxWid")? as f32, level.need::<u32>("pxHei")? as f32);
        if level.raw("layerInstances").is_none() {
            refuse!(Invalid, "it has no layers, and names no file that has them");
        }
        self.background(level)?;
        // LDtk lists the layers from front to back.
        for layer in level.list("layerInstances")?.rev() {
            let layer = layer?;
            within("layer", &layer.string("__identifier")?, || self.layer(&layer))?;
        }
        let grid = self.finest.unwrap_or(default_grid);
        let properties = self.fields(level, grid, Vec2::ZERO)?;
        let size = (self.size / grid).ceil().as_uvec2().into();
        let (tile_size, origin) = (Vec2::splat(grid), Vec2::ZERO);
        let cells = Cells {
            layout: Layout::Square,
            size,
            tile_size,
            origin,
            first: [0, 0],
            is_reversed: [false; 2],
            is_infinite: false,
        };
        Ok(Level {
            background: color(&level.string("__bgColor")?)?,
            properties,
            references: self.references,
            ..self.draft.finish(cells, Bounds::new(Vec2::ZERO, self.size))?
        })
    }

    /// An empty layer with the parallax of its definition. `empty` is given the factor by which that shrinks the layer.
    fn with_parallax(
        &self,
        definition: &Node,
        empty: impl FnOnce(f32) -> TileLayer,
    ) -> Result<TileLayer> {
        let factor = 1.0 - definition.point(["parallaxFactorX", "parallaxFactorY"], Vec2::ZERO)?;
        Ok(match definition.flag("parallaxScaling")? {
            _ if factor == Vec2::ONE => empty(1.0),
            Some(false) => empty(1.0).with_parallax(factor, self.size / 2.0),
            _ => empty(factor.x.max(0.01))
                .with_scale(factor.x.max(0.01))
                .with_parallax(factor, Vec2::ZERO),
        })
    }

    /// Adds the level's background image, if it has one, as an image layer.
    fn background(&mut self, level: &Node) -> Result<()> {
        let (Some(path), Some(place)) = (level.text("bgRelPath")?, level.child("__bgPos")?) else {
            return Ok(());
        };
        let offset = Vec2::from(place.floats("topLeftPx")?);
        let mut layer = LevelLayer {
            kind: LayerKind::Image,
            is_visible: true,
            opacity: 1.0,
            offset,
            ..LevelLayer::default()
        };
        if is_readable(&path) {
            let (texture, image) = self.draft.image(&resolve(self.file, &path), None)?;
            let crop: [f32; 4] = place.floats("cropRect")?;
            let mut picture =
                Picture::new(texture, clipped(crop.map(|pixels| pixels.round() as u32), image));
            picture.size = Vec2::new(crop[2], crop[3]) * Vec2::from(place.floats("scale")?);
            if level.string("bgPos")? == "Repeat" && picture.pixels().min_element() > 0.0 {
                let origin = level.point(["bgPivotX", "bgPivotY"], Vec2::splat(0.5))?
                    * (self.size - picture.pixels());
                let empty = |size| Draft::empty_layer(size, origin.floor(), [1.0; 4]);
                let tiles = layer.tiles.insert(self.draft.repeating(
                    (texture, picture.rect.map(u32::from)),
                    [true; 2],
                    empty,
                )?);
                tiles.clip = Some(Bounds::new(Vec2::ZERO, self.size));
            } else if picture.size.min_element() > 0.0 {
                let tiles = layer.tiles.insert(Draft::empty_layer(picture.size, offset, [1.0; 4]));
                tiles.push([0, 0], self.draft.add_picture(picture)?);
            }
        }
        self.draft.layers.push(LevelLayer {
            name: "background".into(),
            path: "background".into(),
            ..layer
        });
        Ok(())
    }

    fn layer(&mut self, node: &Node) -> Result<()> {
        self.draft.budget.spend(Total::Layers, 1)?;
        let definition = self
            .layer_definitions
            .get(&node.whole("layerDefUid")?.unwrap_or(-1))
            .cloned()
            .unwrap_or(Node::EMPTY);
        let grid = node.need::<u32>("__gridSize")? as f32;
        let mut layer = LevelLayer {
            name: node.string("__identifier")?,
            path: node.string("__identifier")?,
            kind: match node.string("__type")?.as_str() {
                "Tiles" | "AutoLayer" => LayerKind::Tiles,
                "IntGrid" => LayerKind::IntGrid,
                "Entities" => LayerKind::Objects,
                other => refuse!(Unsupported, "it is of the unknown type {}", quoted(other)),
            },
            is_visible: node.flag("visible")?.unwrap_or(true),
            opacity: node.float("__opacity")?.unwrap_or(1.0).clamp(0.0, 1.0),
            offset: node.point(["__pxTotalOffsetX", "__pxTotalOffsetY"], Vec2::ZERO)?,
            ..LevelLayer::default()
        };
        if layer.kind == LayerKind::Objects {
            let blank = Draft::empty_layer(ObjectPictures::CELL, Vec2::ZERO, [1.0; 4]);
            layer.pictures = Some(ObjectPictures::new(blank, true));
            layer.objects = node
                .list("entityInstances")?
                .map(|entity| self.entity(&entity?, &layer, grid))
                .collect::<Result<_>>()?;
        } else {
            TileMap::checked((self.size / grid).ceil().as_uvec2().into(), Vec2::splat(grid))
                .map_err(LevelError::TooLarge)?;
            self.finest = Some(self.finest.map_or(grid, |finest| finest.min(grid)));
            self.tiles(node, &definition, grid, &mut layer)?;
        }
        if layer.kind == LayerKind::IntGrid {
            layer.values = Some(self.values(node, &definition, grid)?);
        }
        self.draft.layers.push(layer);
        Ok(())
    }

    fn values(&mut self, layer: &Node, definition: &Node, cell_size: f32) -> Result<Values> {
        let [columns, rows] =
            [layer.need::<u16>("__cWid")?, layer.need("__cHei")?].map(usize::from);
        self.draft.budget.spend(Total::Tiles, (columns * rows) as u64)?;
        let Some(list) = layer.raw("intGridCsv") else {
            refuse!(Unsupported, "it is from before LDtk 0.8: save it again in a newer one")
        };
        let values: Vec<_> =
            node::numbers(list.get()).take(columns * rows + 1).collect::<Result<_>>()?;
        if values.len() != columns * rows {
            refuse!(Invalid, "it does not have one value for each of its {columns} x {rows} cells");
        }
        let mut names = Vec::new();
        for (place, value) in (1..).zip(definition.list("intGridValues")?) {
            let value = value?;
            let name = value.string("identifier")?;
            self.draft.budget.spend(Total::Bytes, name.len() as u64 + 32)?;
            names.push((value.whole("value")?.unwrap_or(place), name));
        }
        Ok(Values { columns, cell_size, values, names, is_y_up: false })
    }

    /// Fills a layer with its tiles. LDtk places them by pixel, so several may share a cell, and a tile
    /// may be off the grid.
    fn tiles(
        &mut self,
        node: &Node,
        definition: &Node,
        grid: f32,
        layer: &mut LevelLayer,
    ) -> Result<()> {
        let Some(uid) = node.whole("__tilesetDefUid")? else { return Ok(()) };
        let pivot = definition.point(["tilePivotX", "tilePivotY"], Vec2::ZERO)?;
        let tint = [1.0, 1.0, 1.0, layer.opacity];
        let mut tiles = self.with_parallax(definition, |scale| {
            Draft::empty_layer(Vec2::splat(grid * scale), layer.offset * scale, tint)
        })?;
        tiles.clip = (tiles.parallax == Vec2::ONE).then_some(Bounds::new(Vec2::ZERO, self.size));
        for tile in node.list("autoLayerTiles")?.chain(node.list("gridTiles")?) {
            let tile = tile?;
            // A tile that is stacked or off the grid takes several times the memory of a plain one.
            self.draft.budget.spend(Total::Tiles, 1 + size_of::<StackedTile>() as u64 / 8)?;
            let Some(sheet) = self.tileset(uid)? else { return Ok(()) };
            // `src` is the tile's corner in the tileset's image, which gives its index.
            let source: [f32; 2] = tile.floats("src")?;
            let [column, row] =
                source.map(|pixels| (pixels - sheet.padding as f32) / sheet.pitch as f32);
            if [column, row].iter().zip(sheet.grid).any(|(&place, count)| {
                place.fract() != 0.0 || !(0.0..count as f32).contains(&place)
            }) {
                refuse!(Invalid, "there is no tile at {source:?} in its tileset's image");
            }
            let index = sheet.first_index + row as u32 * sheet.grid[0] + column as u32;
            let flips = tile.whole::<u8>("f")?.unwrap_or(0);
            let flips = [flips & 1 != 0, flips & 2 != 0];
            // The tile goes into the nearest cell, with an offset from that cell's bottom left corner.
            let place = Vec2::from(tile.floats("px")?);
            let cell = (place / grid + 0.5).floor();
            // A tile at the edge of the image may be cut short, and then a flip moves it within its square.
            let (whole, size) =
                (sheet.tile_size as f32, self.draft.pictures.pictures[index as usize].size);
            let top_left =
                place + pivot * (grid - whole) + Vec2::from(flips.map(f32::from)) * (whole - size);
            let offset = top_left + size * Vec2::Y - (cell + Vec2::Y) * grid;
            let alpha = (tile.float("a")?.unwrap_or(1.0) * 255.0 + 0.5) as u8;
            let plain =
                StackedTile::plain(Tile::new(index).with_flips([flips[0], flips[1], false]));
            tiles.stack(
                cell.as_ivec2().into(),
                StackedTile { offset, tint: [255, 255, 255, alpha], ..plain },
            );
        }
        layer.tiles = Some(tiles);
        Ok(())
    }
}
