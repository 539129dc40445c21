//! Objects and their templates.

use super::Reader;
use super::tilesets::Numbering;
use crate::level::draft::resolve;
use crate::level::error::{Result, quoted, refuse, within};
use crate::level::limits::Total;
use crate::level::node::{self, Node, coordinate};
use crate::level::{LevelObject, ObjectShape};
use glam::Vec2;

/// Tiled 1.9 alone calls it `class`.
pub(super) fn class(node: &Node) -> Result<Option<String>> {
    Ok([node.string("type")?, node.string("class")?].into_iter().find(|class| !class.is_empty()))
}

fn blank() -> LevelObject {
    LevelObject { is_visible: true, ..LevelObject::default() }
}

impl Reader<'_, '_> {
    /// Those of a layer of the map.
    pub(super) fn objects(&mut self, layer: &Node, file: &str) -> Result<Vec<LevelObject>> {
        let numbering = self.numbering.clone();
        let read = |node: Result<Node>| {
            let node = node?;
            within("object", &node.string("id")?, || {
                let base = node
                    .text("template")?
                    .map_or(Ok(blank()), |template| self.template(resolve(file, &template)))?;
                let object = self.object(&node, base, &numbering, file)?;
                self.dressed(object)
            })
        };
        layer.children(&["object"], "objects")?.map(read).collect()
    }

    /// A tile's collision shapes. Templates are not followed here, since one could name the tileset again.
    pub(super) fn plain_objects(&mut self, group: &Node, file: &str) -> Result<Vec<LevelObject>> {
        group
            .children(&["object"], "objects")?
            .map(|node| self.object(&node?, blank(), &Vec::new(), file))
            .collect()
    }

    fn template(&mut self, file: String) -> Result<LevelObject> {
        if !self.templates.contains_key(&file) {
            let template = within("template", &file, || {
                node::parse(&self.draft.text(&file)?, |root| {
                    let Some(object) = root.child("object")? else {
                        refuse!(Invalid, "it has no object")
                    };
                    let numbering =
                        self.numbering_of(root.child("tileset")?.into_iter().map(Ok), &file)?;
                    self.object(&object, blank(), &numbering, &file)
                })
            })?;
            self.templates.insert(file.clone(), template);
        }
        Ok(self.templates[&file].clone())
    }

    /// `base`, with whatever `node` says in its place.
    fn object(
        &mut self,
        node: &Node,
        base: LevelObject,
        numbering: &Numbering,
        file: &str,
    ) -> Result<LevelObject> {
        let mut properties = self.properties(node, file)?;
        properties.inherit(&base.properties);
        let object = LevelObject {
            id: node.string("id")?,
            name: node.text("name")?.map_or(base.name, |name| name.into_owned()),
            class: class(node)?.unwrap_or(base.class),
            position: node.point(["x", "y"], Vec2::ZERO)?,
            size: node.point(["width", "height"], base.size)?,
            anchor: Vec2::ZERO,
            rotation: node.float("rotation")?.map_or(base.rotation, f32::to_radians),
            is_visible: node.flag("visible")?.unwrap_or(base.is_visible),
            shape: shape(node)?.unwrap_or(base.shape),
            tile: node
                .whole::<i64>("gid")?
                .map_or(Ok(base.tile), |number| self.tile_of(numbering, number as u32))?,
            properties,
        };
        self.draft.budget.spend(Total::Bytes, object.bytes() as u64)?;
        Ok(object)
    }

    /// With what it takes from its tile.
    fn dressed(&mut self, mut object: LevelObject) -> Result<LevelObject> {
        let Some(index) = object.tile.map(|tile| tile.index()) else { return Ok(object) };
        let catalog = &self.draft.catalog;
        object.anchor =
            self.anchors[catalog.tilesets.partition_point(|(_, indices)| indices.end <= index)];
        let rect = self.draft.pictures.pictures[index as usize].rect;
        object.size = Vec2::select(
            object.size.cmpeq(Vec2::ZERO),
            Vec2::new(rect[2].into(), rect[3].into()),
            object.size,
        );
        if let Some(details) = catalog.details.get(&index) {
            self.draft
                .budget
                .spend(Total::Bytes, (details.class.len() + details.properties.bytes()) as u64)?;
            object.properties.inherit(&details.properties);
            if object.class.is_empty() {
                object.class.clone_from(&details.class);
            }
        }
        Ok(object)
    }
}

fn shape(node: &Node) -> Result<Option<ObjectShape>> {
    for (key, shape) in [
        ("ellipse", ObjectShape::Ellipse),
        ("capsule", ObjectShape::Capsule),
        ("point", ObjectShape::Point),
    ] {
        if if let Node::Xml(_) = node {
            node.child(key)?.is_some()
        } else {
            node.flag(key)? == Some(true)
        } {
            return Ok(Some(shape));
        }
    }
    if let Some(text) = node.child("text")? {
        return Ok(Some(ObjectShape::Text(
            text.text("text")?.unwrap_or(text.content()).into_owned(),
        )));
    }
    Ok(corners(node, "polygon")?
        .map(ObjectShape::Polygon)
        .or(corners(node, "polyline")?.map(ObjectShape::Polyline)))
}

fn corners(node: &Node, key: &str) -> Result<Option<Vec<Vec2>>> {
    if let Node::Json(_) = node {
        let corners =
            || node.list(key)?.map(|corner| corner?.point(["x", "y"], Vec2::ZERO)).collect();
        return node.raw(key).map(|_| corners()).transpose();
    }
    let corner = |pair: &str| match pair.split_once(',') {
        Some((x, y)) => Ok(Vec2::new(coordinate("points", x)?, coordinate("points", y)?)),
        None => refuse!(Invalid, "{} is not a corner", quoted(pair)),
    };
    node.child(key)?
        .map(|shape| shape.string("points")?.split_ascii_whitespace().map(corner).collect())
        .transpose()
}
