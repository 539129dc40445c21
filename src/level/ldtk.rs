//! LDtk's projects. LDtk has already run the rules of its auto-layers, so those are only tiles here.

use super::draft::{Draft, is_readable};
use super::error::{LevelError, Result, not_found, quoted, refuse, within};
use super::layer::{LayerKind, LevelLayer, Values};
use super::limits::{Total, deeper};
use super::node::{self, Node};
use super::properties::{Properties, Property, color};
use super::{contents::Level, object::LevelObject};
use crate::asset::resolve;
use crate::geom::Bounds;
use crate::sheet::syntax::json::RawValue;
use crate::sprite::{Picture, Tile};
use crate::tiles::TileMap;
use glam::Vec2;
use std::collections::HashMap;

struct Reader<'a, 'b, 'n> {
    draft: Draft<'a, 'b>,
    file: &'a str,
    /// The size of the level, in pixels.
    size: Vec2,
    layer_definitions: HashMap<i64, Node<'n>>,
    tileset_definitions: HashMap<i64, Node<'n>>,
    /// The tilesets that the level has used so far, by uid. No others are loaded.
    tilesets: HashMap<i64, Option<TileGrid>>,
    /// The picture for each tileset and rectangle that an entity has shown.
    entity_tiles: HashMap<(i64, [u32; 4]), Tile>,
    /// The finest grid of a layer with tiles or values.
    finest: Option<f32>,
}

/// How a tileset's image is cut up.
#[derive(Clone, Copy)]
struct TileGrid {
    texture: u32,
    image: [u32; 2],
    first_index: u32,
    grid: [u32; 2],
    tile_size: u32,
    padding: u32,
    /// The distance from one tile to the next: the size and the spacing.
    pitch: u32,
}

pub(super) fn is_ldtk(root: &Node) -> bool {
    root.raw("defs").is_some() || root.raw("layerInstances").is_some()
}

/// Reads the level whose name or iid is `wanted`, or else the first.
pub(super) fn read<'a>(
    draft: Draft<'a, '_>,
    file: &'a str,
    project: &Node,
    wanted: Option<&str>,
) -> Result<Level> {
    let Some(definitions) = project.child("defs")? else {
        refuse!(
            Invalid,
            "it is one level of an LDtk project: load the project, with `#` and the level's name after it"
        );
    };
    // Find the level. A project lists its levels either itself or in its worlds.
    let mut levels: Vec<_> = project.list("levels")?.collect::<Result<_, _>>()?;
    for world in project.list("worlds")? {
        levels.extend(world?.list("levels")?.collect::<Result<Vec<_>, _>>()?);
    }
    let siblings: Vec<_> =
        levels.iter().map(|level| level.string("identifier")).collect::<Result<_, _>>()?;
    let is_wanted = |&place: &usize| {
        wanted.is_none_or(|wanted| {
            siblings[place] == wanted || levels[place].string("iid").is_ok_and(|iid| iid == wanted)
        })
    };
    let Some(place) = (0..levels.len()).find(is_wanted) else {
        return Err(wanted.map_or(LevelError::Invalid("it has no levels".into()), |wanted| {
            not_found("level", wanted, siblings.iter().map(String::as_str))
        }));
    };
    let by_uid = |key| {
        definitions
            .list(key)?
            .map(|node| node.and_then(|node| Ok((node.need("uid")?, node))))
            .collect::<Result<_, _>>()
    };
    let mut reader = Reader {
        draft,
        file,
        size: Vec2::ZERO,
        layer_definitions: by_uid("layers")?,
        tileset_definitions: by_uid("tilesets")?,
        tilesets: HashMap::new(),
        entity_tiles: HashMap::new(),
        finest: None,
    };
    let grid = project.float("defaultGridSize")?.unwrap_or(16.0);
    let (level, name) = (&levels[place], siblings[place].clone());
    // With "Save levels to separate files", the project has only the path of the level's layers.
    let level = within("level", &name, || {
        match level.text("externalRelPath")?.filter(|_| level.raw("layerInstances").is_none()) {
            Some(path) => {
                let path = resolve(file, &path);
                within("file", &path, || {
                    node::parse(reader.draft.read(&path)?, |level| reader.level(&level, grid))
                })
            }
            None => reader.level(level, grid),
        }
    })?;
    Ok(Level { name, siblings, ..level })
}

impl Reader<'_, '_, '_> {
    fn level(mut self, level: &Node, default_grid: f32) -> Result<Level> {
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
        Ok(Level {
            bounds: Bounds::new(Vec2::ZERO, self.size),
            world_position: Some(level.point(["worldX", "worldY"], Vec2::ZERO)?),
            background: color(&level.string("__bgColor")?)?,
            properties,
            fits_tiles: true,
            ..self.draft.finish(size, Vec2::splat(grid), [0, 0], [false; 2])?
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
            if picture.size.min_element() > 0.0 {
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
        let parallax =
            1.0 - definition.point(["parallaxFactorX", "parallaxFactorY"], Vec2::ZERO)?;
        let tiles =
            Draft::empty_layer(Vec2::splat(grid), layer.offset, [1.0, 1.0, 1.0, layer.opacity]);
        let tiles = layer.tiles.insert(tiles.with_parallax(parallax, self.size / 2.0));
        for tile in node.list("autoLayerTiles")?.chain(node.list("gridTiles")?) {
            let tile = tile?;
            // A tile that is stacked or off the grid takes three times the memory of a plain one.
            self.draft.budget.spend(Total::Tiles, 3)?;
            let Some(sheet) = self.tileset(uid)? else {
                refuse!(Unsupported, "its tileset has no image of its own")
            };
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
            tiles.stack(
                cell.as_ivec2().into(),
                Tile::new(index).with_flips([flips[0], flips[1], false]),
                offset,
                alpha,
            );
        }
        Ok(())
    }

    /// Loads a tileset at its first use. Returns `None` if it has no image file, like LDtk's own icons.
    fn tileset(&mut self, uid: i64) -> Result<Option<TileGrid>> {
        if !self.tilesets.contains_key(&uid) {
            let Some(node) = self.tileset_definitions.remove(&uid) else {
                refuse!(Invalid, "there is no tileset {uid}")
            };
            let sheet =
                within("tileset", &node.string("identifier")?, || self.load_tileset(&node))?;
            self.tilesets.insert(uid, sheet);
        }
        Ok(self.tilesets[&uid])
    }

    fn load_tileset(&mut self, node: &Node) -> Result<Option<TileGrid>> {
        let Some(path) = node.text("relPath")?.filter(|path| !path.is_empty()) else {
            return Ok(None);
        };
        let (texture, image) = self.draft.image(&resolve(self.file, &path), None)?;
        let tile_size = u32::from(node.need::<u16>("tileGridSize")?);
        let [padding, spacing] = [node.whole::<u16>("padding")?, node.whole("spacing")?]
            .map(|pixels| u32::from(pixels.unwrap_or(0)));
        if tile_size == 0 {
            refuse!(Invalid, "its tiles have no size");
        }
        // Cut the image into tiles. Unlike Tiled, LDtk keeps the partial ones at the edges.
        let pitch = tile_size + spacing;
        let grid = image.map(|side| side.saturating_sub(2 * padding).div_ceil(pitch));
        let sheet = TileGrid {
            texture,
            image,
            first_index: self.draft.catalog.ids.len() as u32,
            grid,
            tile_size,
            padding,
            pitch,
        };
        let picture = |id| {
            (
                id,
                Picture::new(
                    texture,
                    clipped(
                        [
                            padding + id % grid[0] * pitch,
                            padding + id / grid[0] * pitch,
                            tile_size,
                            tile_size,
                        ],
                        image,
                    ),
                ),
            )
        };
        let number = self
            .draft
            .add_tileset(node.string("identifier")?, (0..grid[0] * grid[1]).map(picture))?;
        // Enum tags and custom data become the tiles' properties.
        let mut describe = |id: u32, name: &str, value: Property| -> Result<()> {
            self.draft.budget.spend(Total::Bytes, (name.len() + value.bytes() + 256) as u64)?;
            if let Some(index) = self.draft.catalog.index_of(number, id) {
                self.draft
                    .catalog
                    .details
                    .entry(index)
                    .or_default()
                    .properties
                    .0
                    .insert(name.into(), value);
            }
            Ok(())
        };
        for tag in node.list("enumTags")? {
            let tag = tag?;
            let name = tag.string("enumValueId")?;
            node::numbers(tag.raw("tileIds").map_or("", RawValue::get))
                .try_for_each(|id| describe(id?, &name, Property::Bool(true)))?;
        }
        for data in node.list("customData")? {
            let data = data?;
            describe(data.need("tileId")?, "data", Property::String(data.string("data")?))?;
        }
        Ok(Some(sheet))
    }

    fn entity(&mut self, node: &Node, layer: &LevelLayer, grid: f32) -> Result<LevelObject> {
        let class = node.string("__identifier")?;
        within("entity", &class.clone(), || {
            let properties = self.fields(node, grid, layer.offset)?;
            let object = LevelObject {
                id: node.string("iid")?,
                name: properties
                    .text("name")
                    .or(properties.text("Name"))
                    .unwrap_or_default()
                    .into(),
                class,
                position: Vec2::from(node.floats("px")?) + layer.offset,
                size: node.point(["width", "height"], Vec2::splat(grid))?,
                anchor: node
                    .raw("__pivot")
                    .map_or(Ok([0.0; 2]), |_| node.floats("__pivot"))?
                    .into(),
                is_visible: layer.is_visible,
                tile: node.child("__tile")?.map_or(Ok(None), |tile| self.entity_tile(&tile))?,
                properties,
                ..LevelObject::default()
            };
            self.draft
                .budget
                .spend(Total::Bytes, (object.bytes() - object.properties.bytes()) as u64)?;
            Ok(object)
        })
    }

    fn entity_tile(&mut self, node: &Node) -> Result<Option<Tile>> {
        let uid = node.need("tilesetUid")?;
        let rect = match node.raw("srcRect") {
            Some(_) => node.floats("srcRect")?.map(|pixels| pixels as u32),
            None => [node.need("x")?, node.need("y")?, node.need("w")?, node.need("h")?],
        };
        let Some(sheet) = self.tileset(uid)? else { return Ok(None) };
        if !self.entity_tiles.contains_key(&(uid, rect)) {
            let tile =
                self.draft.add_picture(Picture::new(sheet.texture, clipped(rect, sheet.image)))?;
            self.entity_tiles.insert((uid, rect), tile);
        }
        Ok(Some(self.entity_tiles[&(uid, rect)]))
    }

    /// The custom fields of a level or an entity. A point among them is a cell of a grid with this cell
    /// size and offset.
    fn fields(&mut self, owner: &Node, grid: f32, offset: Vec2) -> Result<Properties> {
        let mut properties = Properties::default();
        for field in owner.list("fieldInstances")? {
            let field = field?;
            let (name, kind) = (field.string("__identifier")?, field.string("__type")?);
            let value = field.raw("__value").map_or(Ok(Property::Null), |value| {
                Property::from_json(value, 0, &self.draft.budget)
            });
            let value = within("field", &name, || self.typed(value?, &kind, (grid, offset), 0))?;
            properties.0.insert(name, value);
        }
        self.draft.budget.spend(Total::Bytes, properties.bytes() as u64)?;
        Ok(properties)
    }

    /// Converts a field's plain JSON value to the type that LDtk names in `kind`.
    fn typed(
        &self,
        value: Property,
        kind: &str,
        (grid, offset): (f32, Vec2),
        depth: usize,
    ) -> Result<Property> {
        Ok(match (kind.trim_start_matches("Array<").trim_end_matches('>'), value) {
            (_, Property::List(items)) => {
                let depth = deeper(depth, "lists")?;
                Property::List(
                    items
                        .into_iter()
                        .map(|item| self.typed(item, kind, (grid, offset), depth))
                        .collect::<Result<_>>()?,
                )
            }
            ("Float", Property::Int(number)) => Property::Float(number as f64),
            ("Color", Property::String(text)) => {
                color(&text)?.map_or(Property::Null, Property::Color)
            }
            ("FilePath", Property::String(path)) => Property::File(resolve(self.file, &path)),
            ("EntityRef", Property::Class(link)) => {
                link.text("entityIid").map_or(Property::Null, |id| Property::Object(id.into()))
            }
            ("Point", Property::Class(cell)) => match [cell.number("cx"), cell.number("cy")] {
                [Some(x), Some(y)] => {
                    Property::Point(offset + (Vec2::new(x as f32, y as f32) + 0.5) * grid)
                }
                _ => refuse!(Invalid, "a point has no `cx` and `cy`"),
            },
            (_, value) => value,
        })
    }
}

/// The part of `rect` that is in an image of this size.
fn clipped([left, top, width, height]: [u32; 4], image: [u32; 2]) -> [u32; 4] {
    let [left, top] = [left.min(image[0]), top.min(image[1])];
    [left, top, width.min(image[0] - left), height.min(image[1] - top)]
}
