//! A map and its tree of layers.

use super::reader::Reader;
use crate::level::contents::Level;
use crate::level::draft::{Draft, is_readable};
use crate::level::error::{LevelError, Result, quoted, refuse, within};
use crate::level::layer::{LayerKind, LevelLayer};
use crate::level::limits::{Total, deeper};
use crate::level::node::Node;
use crate::level::properties::color;
use crate::sprite::{Blend, Picture, TileLayer};
use crate::tiles::TileMap;
use glam::Vec2;
use std::collections::HashMap;

/// Tiled keeps an infinite map in blocks of this many cells a side.
const BLOCK: i32 = 16;
/// A repeating image is laid this many pixels past each side of the map.
const OVERHANG: f32 = 4096.0;
/// The most copies of a repeating image in each direction from its origin.
const MOST_REPEATS: f32 = 1024.0;

/// What a layer takes from the groups that it is in.
struct Group {
    /// The inherited path, offset, opacity, visibility and properties. It has no tiles or objects.
    layer: LevelLayer,
    tint: [f32; 4],
    parallax: Vec2,
    depth: usize,
}

pub(in crate::level) fn read<'a>(draft: Draft<'a, '_>, file: &'a str, map: &Node) -> Result<Level> {
    match (&*map.kind()?, map.text("orientation")?.as_deref()) {
        ("map" | "", Some("orthogonal")) => {}
        ("map" | "", Some(other)) => {
            refuse!(Unsupported, "it is {}, and only orthogonal maps can be read", quoted(other))
        }
        (kind @ ("tileset" | "template" | "world"), _) => {
            refuse!(Invalid, "it is a Tiled {kind} and not a map")
        }
        _ => refuse!(Invalid, "it is neither a Tiled map nor an LDtk project"),
    }
    let is_infinite = map.flag("infinite")?.unwrap_or(false);
    let size = if is_infinite { [1, 1] } else { [map.need("width")?, map.need("height")?] };
    let tile_size =
        Vec2::new(map.need::<u32>("tilewidth")? as f32, map.need::<u32>("tileheight")? as f32);
    TileMap::checked(size, tile_size).map_err(LevelError::TooLarge)?;
    let is_reversed = match map.text("renderorder")?.as_deref() {
        None | Some("right-down" | "") => [false, false],
        Some("right-up") => [false, true],
        Some("left-down") => [true, false],
        Some("left-up") => [true, true],
        Some(other) => refuse!(Invalid, "{} is not a render order", quoted(other)),
    };
    let mut reader = Reader {
        draft,
        file,
        size: if is_infinite { [0, 0] } else { size },
        tile_size,
        parallax_center: map.point(["parallaxoriginx", "parallaxoriginy"], Vec2::ZERO)?,
        used: None,
        numbering: Vec::new(),
        anchors: Vec::new(),
        external_tilesets: HashMap::new(),
        templates: HashMap::new(),
    };
    reader.numbering = reader.numbering_of(map.children(&["tileset"], "tilesets")?, file)?;
    let layer = LevelLayer { is_visible: true, opacity: 1.0, ..LevelLayer::default() };
    reader.read_layers(map, &Group { layer, tint: [1.0; 4], parallax: Vec2::ONE, depth: 0 })?;

    // An infinite map is as large as the blocks that have tiles.
    let (first, size) = match reader.used.filter(|_| is_infinite) {
        Some([first, last]) => {
            let first = first.map(|cell| cell.div_euclid(BLOCK) * BLOCK);
            (
                first,
                [0, 1].map(|axis| {
                    (last[axis].abs_diff(first[axis]) + 1).next_multiple_of(BLOCK as u32)
                }),
            )
        }
        None => ([0, 0], size),
    };
    let properties = reader.properties(map, file)?;
    let name = file.rsplit('/').next().unwrap_or(file);
    let name = name.rsplit_once('.').map_or(name, |(stem, _)| stem).to_owned();
    let level = reader.draft.finish(size, tile_size, first, is_reversed)?;
    Ok(Level {
        siblings: vec![name.clone()],
        name,
        background: color(&map.string("backgroundcolor")?)?,
        properties,
        ..level
    })
}

impl Reader<'_, '_> {
    fn read_layers(&mut self, parent: &Node, group: &Group) -> Result<()> {
        for node in parent.children(&["layer", "objectgroup", "imagelayer", "group"], "layers")? {
            let node = node?;
            within("layer", &node.string("name")?, || self.read_layer(&node, group))?;
        }
        Ok(())
    }

    fn read_layer(&mut self, node: &Node, outer: &Group) -> Result<()> {
        self.draft.budget.spend(Total::Layers, 1)?;
        let name = node.string("name")?;
        // Combine the layer's own settings with those of its groups.
        let mut layer = LevelLayer {
            path: if outer.depth == 0 {
                name.clone()
            } else {
                format!("{}/{name}", outer.layer.path)
            },
            name,
            class: node.string("class")?,
            is_visible: node.flag("visible")?.unwrap_or(true) && outer.layer.is_visible,
            opacity: node.float("opacity")?.unwrap_or(1.0).clamp(0.0, 1.0) * outer.layer.opacity,
            offset: node.point(["offsetx", "offsety"], Vec2::ZERO)? + outer.layer.offset,
            properties: self.properties(node, self.file)?,
            ..LevelLayer::default()
        };
        self.draft
            .budget
            .spend(Total::Bytes, (outer.layer.properties.bytes() + layer.path.len()) as u64)?;
        layer.properties.inherit(&outer.layer.properties);
        let own_tint = color(&node.string("tintcolor")?)?.unwrap_or([255; 4]);
        let tint =
            [0, 1, 2, 3].map(|channel| outer.tint[channel] * f32::from(own_tint[channel]) / 255.0);
        let parallax = node.point(["parallaxx", "parallaxy"], Vec2::ONE)? * outer.parallax;
        let blend = match node.text("mode")?.as_deref() {
            None | Some("normal") => Blend::Alpha,
            Some("add") => Blend::Additive,
            Some(other) => refuse!(
                Unsupported,
                "it has the blend mode {}, and only normal and add can be drawn",
                quoted(other)
            ),
        };
        let (center, shade) =
            (self.parallax_center, [tint[0], tint[1], tint[2], tint[3] * layer.opacity]);
        let empty = |cell_size, origin| {
            Draft::empty_layer(cell_size, origin, shade)
                .with_parallax(parallax, center)
                .with_blend(blend)
        };
        // Read its content. A group is not kept as a layer: it passes its settings to its members.
        match &*node.kind()? {
            "group" => {
                return self.read_layers(
                    node,
                    &Group { layer, tint, parallax, depth: deeper(outer.depth, "groups")? },
                );
            }
            "layer" | "tilelayer" => {
                let mut tiles = empty(self.tile_size, layer.offset);
                self.read_tiles(node, &mut tiles)?;
                layer.tiles = Some(tiles);
            }
            "objectgroup" => {
                layer.kind = LayerKind::Objects;
                layer.objects = self.objects(node, self.file)?;
                for object in &mut layer.objects {
                    object.position += layer.offset;
                    object.is_visible &= layer.is_visible;
                }
            }
            "imagelayer" => {
                layer.kind = LayerKind::Image;
                // Old maps place it by x and y.
                layer.offset += node.point(["x", "y"], Vec2::ZERO)?;
                layer.tiles = self.image_layer(node, layer.offset, empty)?;
            }
            other => refuse!(Unsupported, "it is of the unknown type {}", quoted(other)),
        }
        self.draft.layers.push(layer);
        Ok(())
    }

    /// Makes an image into a tile layer whose cells are the image's size, so that repeats are more tiles.
    fn image_layer(
        &mut self,
        node: &Node,
        offset: Vec2,
        empty: impl Fn(Vec2, Vec2) -> TileLayer,
    ) -> Result<Option<TileLayer>> {
        let Some((texture, [width, height])) = self.image(node, self.file, is_readable)? else {
            return Ok(None);
        };
        let picture = Picture::new(texture, [0, 0, width, height]);
        let (size, tile) = (picture.size, self.draft.add_picture(picture)?);
        let repeats = [node.flag("repeatx")?, node.flag("repeaty")?];
        let [columns, rows] = [0, 1].map(|axis| {
            let edges = [-OVERHANG, self.size[axis] as f32 * self.tile_size[axis] + OVERHANG];
            let [first, last] = edges.map(|edge| {
                ((edge - offset[axis]) / size[axis]).floor().clamp(-MOST_REPEATS, MOST_REPEATS)
                    as i32
            });
            if repeats[axis] == Some(true) { first..last + 1 } else { 0..1 }
        });
        self.draft.budget.spend(Total::Tiles, (columns.len() * rows.len()) as u64)?;
        let mut tiles = empty(size, offset);
        rows.for_each(|row| columns.clone().for_each(|column| tiles.push([column, row], tile)));
        Ok(Some(tiles))
    }
}
