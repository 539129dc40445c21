//! A map and its tree of layers.

use super::{grid, properties, reader::Reader};
use crate::asset::resolve;
use crate::level::contents::Level;
use crate::level::draft::{Cells, Draft, is_readable};
use crate::level::error::{Result, quoted, refuse, within};
use crate::level::layer::{LayerKind, LevelLayer, ObjectPictures};
use crate::level::limits::{Total, deeper};
use crate::level::node::Node;
use crate::level::properties::color;
use crate::sprite::{Blend, Layout, TileLayer};
use glam::Vec2;
use std::collections::HashMap;

/// Tiled keeps an infinite map in blocks of this many cells a side.
const BLOCK: i32 = 16;

/// What a layer takes from the groups that it is in.
struct Group {
    /// The inherited path, offset, opacity, visibility and properties. It has no tiles or objects.
    layer: LevelLayer,
    tint: [f32; 4],
    parallax: Vec2,
    depth: usize,
}

pub(in crate::level) fn read<'a>(draft: Draft<'a, '_>, file: &'a str, map: &Node) -> Result<Level> {
    let cells = grid::cells_of(map)?;
    let mut reader = Reader {
        draft,
        file,
        cells,
        is_hexagonal: map.string("orientation")? == "hexagonal",
        faults: HashMap::new(),
        project: project_of(map)?.map(|path| resolve(file, &path)),
        classes: None,
        defaults: HashMap::new(),
        parallax_center: map.point(["parallaxoriginx", "parallaxoriginy"], Vec2::ZERO)?,
        used: None,
        numbering: Vec::new(),
        anchors: Vec::new(),
        external_tilesets: HashMap::new(),
        templates: HashMap::new(),
    };
    reader.check_tile_count(map)?;
    reader.numbering = reader.numbering_of(map.children(&["tileset"], "tilesets")?, file)?;
    let layer = LevelLayer { is_visible: true, opacity: 1.0, ..LevelLayer::default() };
    reader.read_layers(map, &Group { layer, tint: [1.0; 4], parallax: Vec2::ONE, depth: 0 })?;

    // An infinite map is as large as the blocks that have tiles.
    let (first, size) = match reader.used.filter(|_| cells.is_infinite) {
        Some([first, last]) => {
            let first = first.map(|cell| cell.div_euclid(BLOCK) * BLOCK);
            (
                first,
                [0, 1].map(|axis| {
                    (last[axis].abs_diff(first[axis]) + 1).next_multiple_of(BLOCK as u32)
                }),
            )
        }
        None => ([0, 0], cells.size),
    };
    let mut properties = reader.properties(map, file)?;
    reader.add_defaults(&mut properties, &map.string("class")?, 0)?;
    let (name, cells) = (stem(file).to_owned(), Cells { first, size, ..cells });
    let level = reader.draft.finish(cells, grid::bounds_of(&cells))?;
    Ok(Level {
        siblings: vec![name.clone()],
        name,
        background: color(&map.string("backgroundcolor")?)?,
        properties,
        ..level
    })
}

/// The name of a file, without its folder and its extension.
pub(super) fn stem(file: &str) -> &str {
    let name = crate::asset::last_part(file);
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The map's property `project`, if that names a project. It is read before the others, which may need that project.
fn project_of(map: &Node) -> Result<Option<String>> {
    let is_old = map.raw("properties").is_some_and(|value| value.get().starts_with('{'));
    for node in if is_old { Vec::new() } else { properties::nodes_of(map)? } {
        if node.string("name")? == "project" {
            return Ok(Some(node.string("value")?).filter(|path| path.ends_with(".tiled-project")));
        }
    }
    Ok(None)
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
        self.add_defaults(&mut layer.properties, &layer.class, 0)?;
        layer.properties.inherit(&outer.layer.properties);
        let own_tint = color(&node.string("tintcolor")?)?.unwrap_or([255; 4]);
        let tint =
            [0, 1, 2, 3].map(|channel| outer.tint[channel] * f32::from(own_tint[channel]) / 255.0);
        let parallax = node.point(["parallaxx", "parallaxy"], Vec2::ONE)? * outer.parallax;
        let mode = node.string("mode")?;
        let blend = match mode.as_str() {
            "" | "normal" => Some(Blend::Alpha),
            "add" => Some(Blend::Additive),
            "multiply" => Some(Blend::Multiply),
            _ => None,
        };
        let (center, shade) =
            (self.parallax_center, [tint[0], tint[1], tint[2], tint[3] * layer.opacity]);
        let empty = |cell_size, origin, shade| {
            Draft::empty_layer(cell_size, origin, shade)
                .with_parallax(parallax, center)
                .with_blend(blend.unwrap_or(Blend::Alpha))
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
                let mut tiles =
                    empty(self.cells.tile_size, self.cells.origin + layer.offset, shade);
                tiles.layout = self.cells.layout;
                self.read_tiles(node, &mut tiles)?;
                layer.tiles = Some(tiles);
            }
            "objectgroup" => {
                layer.kind = LayerKind::Objects;
                layer.objects = self.objects(node, self.file)?;
                layer.pictures = Some(ObjectPictures::new(
                    empty(ObjectPictures::CELL, Vec2::ZERO, [1.0; 4]),
                    node.string("draworder")? != "index",
                ));
                for object in &mut layer.objects {
                    if let Cells { layout: Layout::Isometric, tile_size, origin, .. } = self.cells {
                        grid::project(object, tile_size, origin + Vec2::X * tile_size / 2.0);
                    }
                    object.look.tint =
                        [0, 1, 2, 3].map(|channel| object.look.tint[channel] * shade[channel]);
                    object.look.blend = blend.unwrap_or(Blend::Alpha);
                    object.position += layer.offset;
                    object.is_visible &= layer.is_visible;
                }
            }
            "imagelayer" => {
                layer.kind = LayerKind::Image;
                // Old maps place it by x and y.
                layer.offset += node.point(["x", "y"], Vec2::ZERO)?;
                // A hidden image is often a sketch that only the designer has.
                let image = self.image_layer(node, |size| empty(size, layer.offset, shade));
                layer.tiles = if layer.is_visible { image? } else { image.unwrap_or_default() };
            }
            other => refuse!(Unsupported, "it is of the unknown type {}", quoted(other)),
        }
        let has_tiles = layer.tiles.iter().any(|tiles| tiles.tiles().next().is_some())
            || layer.objects.iter().any(|object| object.tile.is_some());
        if blend.is_none() && layer.is_visible && has_tiles {
            refuse!(
                Unsupported,
                "it has the blend mode {}, and only normal, add and multiply can be drawn",
                quoted(&mode)
            );
        }
        self.draft.layers.push(layer);
        Ok(())
    }

    fn image_layer(
        &mut self,
        node: &Node,
        empty: impl FnOnce(Vec2) -> TileLayer,
    ) -> Result<Option<TileLayer>> {
        let Some((texture, [width, height])) = self.image(node, self.file, is_readable)? else {
            return Ok(None);
        };
        let repeats = [node.flag("repeatx")?, node.flag("repeaty")?].map(|flag| flag == Some(true));
        self.draft.repeating((texture, [0, 0, width, height]), repeats, empty).map(Some)
    }
}
