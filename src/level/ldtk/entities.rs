//! Entities, their pictures, and the fields that they and levels have.

use super::reader::{Reader, clipped};
use crate::asset::resolve;
use crate::level::error::{Result, refuse, within};
use crate::level::layer::LevelLayer;
use crate::level::limits::{Total, deeper};
use crate::level::node::Node;
use crate::level::object::{Fit, LevelObject, Look};
use crate::level::properties::{Properties, Property, color};
use crate::sprite::{Picture, Tile};
use glam::Vec2;

/// The picture of a larger entity leaves out some of its lines, and is stretched.
const MOST_LINES: u32 = 4096;

/// Along one axis, the line of a tile that an entity shows in each of its own, in a mode that no scaling of the whole tile would give.
/// `borders` are the sizes of the two ends of a nine-slice tile, and `scale` is that of a cover.
fn lines_of(
    mode: &str,
    [tile, entity]: [u32; 2],
    pivot: f32,
    borders: [u32; 2],
    scale: f32,
) -> Vec<u32> {
    let [before, after] =
        [borders[0].min(tile - 1), borders[1].min(tile - 1 - borders[0].min(tile - 1))];
    let length = if mode == "FullSizeCropped" { entity.min(tile) } else { entity };
    let line = |at: u32| match mode {
        "Repeat" => at % tile,
        "NineSlice" if at < before => at,
        "NineSlice" if length - at <= after => tile - (length - at),
        "NineSlice" => before + (at - before) % (tile - before - after),
        _ => ((pivot * (tile as f32 - length as f32 / scale) + (at as f32 + 0.5) / scale) as u32)
            .min(tile - 1),
    };
    (0..length).step_by(length.div_ceil(MOST_LINES) as usize).map(line).collect()
}

impl Reader<'_, '_, '_> {
    pub(super) fn entity(
        &mut self,
        node: &Node,
        layer: &LevelLayer,
        grid: f32,
    ) -> Result<LevelObject> {
        let class = node.string("__identifier")?;
        within("entity", &class.clone(), || {
            let properties = self.fields(node, grid, layer.offset)?;
            let uid = node.whole("defUid")?.unwrap_or(-1);
            let definition = self.entity_definitions.get(&uid).cloned().unwrap_or(Node::EMPTY);
            let fit = match definition.string("tileRenderMode")?.as_str() {
                "Stretch" | "Repeat" | "Cover" | "NineSlice" => Fit::Box,
                "FullSizeCropped" | "FullSizeUncropped" => Fit::Unscaled,
                _ => Fit::Inside,
            };
            let opacity =
                definition.float("tileOpacity")?.unwrap_or(1.0).clamp(0.0, 1.0) * layer.opacity;
            let is_drawn_shape = definition.flag("resizableX")? == Some(true)
                || definition.flag("resizableY")? == Some(true);
            let mut object = LevelObject {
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
                tags: node.strings("__tags")?,
                look: Look {
                    tint: [1.0, 1.0, 1.0, opacity],
                    fit,
                    is_drawn_shape,
                    ..Look::default()
                },
                properties,
                ..LevelObject::default()
            };
            object.tile = node
                .child("__tile")?
                .map_or(Ok(None), |tile| self.entity_tile(&tile, (uid, &definition), &object))?;
            self.draft
                .budget
                .spend(Total::Bytes, (object.bytes() - object.properties.bytes()) as u64)?;
            Ok(object)
        })
    }

    fn entity_tile(
        &mut self,
        node: &Node,
        (kind, definition): (i64, &Node),
        entity: &LevelObject,
    ) -> Result<Option<Tile>> {
        let uid = node.need("tilesetUid")?;
        let rect = match node.raw("srcRect") {
            Some(_) => node.floats("srcRect")?.map(|pixels| pixels as u32),
            None => [node.need("x")?, node.need("y")?, node.need("w")?, node.need("h")?],
        };
        let Some(sheet) = self.tileset(uid)? else { return Ok(None) };
        let (rect, size, mode) = (
            clipped(rect, sheet.image),
            entity.size.as_uvec2(),
            definition.string("tileRenderMode")?,
        );
        let is_made = matches!(&*mode, "Repeat" | "Cover" | "NineSlice" | "FullSizeCropped")
            && rect[2..] != size.to_array()
            && rect[2].min(rect[3]).min(size.min_element()) > 0;
        let key = (uid, rect, is_made.then_some((kind, size.into())));
        if !self.entity_tiles.contains_key(&key) {
            let tile = if is_made {
                let borders = if mode == "NineSlice" {
                    definition.floats("nineSliceBorders").unwrap_or([0.0; 4])
                } else {
                    [0.0; 4]
                };
                let [top, right, bottom, left] = borders.map(|pixels| pixels as u32);
                let scale = if mode == "Cover" {
                    (entity.size / Vec2::new(rect[2] as f32, rect[3] as f32)).max_element()
                } else {
                    1.0
                };
                let lines = [(0, [left, right]), (1, [top, bottom])].map(|(axis, borders)| {
                    let lines = lines_of(
                        &mode,
                        [rect[axis + 2], size[axis]],
                        entity.anchor[axis],
                        borders,
                        scale,
                    );
                    lines.into_iter().map(|line| rect[axis] + line).collect()
                });
                self.draft.add_gathered(sheet.texture, lines)?
            } else {
                self.draft.add_picture(Picture::new(sheet.texture, rect))?
            };
            self.entity_tiles.insert(key, tile);
        }
        Ok(Some(self.entity_tiles[&key]))
    }

    /// The custom fields of a level or an entity. A point among them is a cell of a grid with this cell
    /// size and offset.
    pub(super) fn fields(&mut self, owner: &Node, grid: f32, offset: Vec2) -> Result<Properties> {
        let mut properties = Properties::default();
        for field in owner.list("fieldInstances")? {
            let field = field?;
            let (name, kind) = (field.string("__identifier")?, field.string("__type")?);
            let value = field.raw("__value").map_or(Ok(Property::Null), |value| {
                Property::from_json(value, 0, &self.draft.budget)
            });
            let value = within("field", &name, || self.typed(value?, &kind, (grid, offset), 0))?;
            properties.values.insert(name, value);
        }
        self.draft.budget.spend(Total::Bytes, properties.bytes() as u64)?;
        Ok(properties)
    }

    /// Converts a field's plain JSON value to the type that LDtk names in `kind`.
    fn typed(
        &mut self,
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
                let Some(id) = link.text("entityIid") else { return Ok(Property::Null) };
                if let Some(level) =
                    link.text("levelIid").and_then(|level| self.level_names.get(level))
                {
                    self.draft.budget.spend(Total::Bytes, (id.len() + level.len() + 64) as u64)?;
                    self.references.insert(id.into(), level.clone());
                }
                Property::Object(id.into())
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
