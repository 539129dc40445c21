//! One object as its own node describes it.

use super::reader::{Numbering, Reader};
use crate::level::error::{Result, quoted, refuse};
use crate::level::limits::Total;
use crate::level::node::{Node, bounded};
use crate::level::object::{LevelObject, Look, ObjectShape};
use glam::Vec2;

/// The class of an object or a tile. Tiled 1.9 writes it as `class`, and other versions as `type`.
pub(super) fn class(node: &Node) -> Result<Option<String>> {
    Ok([node.string("type")?, node.string("class")?].into_iter().find(|class| !class.is_empty()))
}

pub(super) fn blank() -> LevelObject {
    LevelObject { is_visible: true, ..LevelObject::default() }
}

impl Reader<'_, '_> {
    /// A tile's collision shapes. Templates are not followed here, since one could name the tileset again.
    pub(super) fn plain_objects(&mut self, group: &Node, file: &str) -> Result<Vec<LevelObject>> {
        let read = |node: Result<Node, _>| {
            let mut shape = self.object(&node?, blank(), &Vec::new(), file)?;
            self.add_defaults(&mut shape.properties, &shape.class, 0).map(|()| shape)
        };
        group.children(&["object"], "objects")?.map(read).collect()
    }

    /// Reads an object. Whatever `node` leaves out is taken from `base`, which is its template or a blank.
    pub(super) fn object(
        &mut self,
        node: &Node,
        base: LevelObject,
        numbering: &Numbering,
        file: &str,
    ) -> Result<LevelObject> {
        let mut properties = self.properties(node, file)?;
        properties.inherit(&base.properties);
        let opacity =
            node.float("opacity")?.map_or(base.look.tint[3], |opacity| opacity.clamp(0.0, 1.0));
        let mut object = LevelObject {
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
            tags: Vec::new(),
            look: Look { tint: [1.0, 1.0, 1.0, opacity], ..base.look },
        };
        object.look.is_drawn_shape = object.tile.is_none();
        self.draft.budget.spend(Total::Bytes, object.bytes() as u64)?;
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
        Some((x, y)) => Ok(Vec2::new(bounded("points", x)? as f32, bounded("points", y)? as f32)),
        None => refuse!(Invalid, "{} is not a corner", quoted(pair)),
    };
    node.child(key)?
        .map(|shape| shape.string("points")?.split_ascii_whitespace().map(corner).collect())
        .transpose()
}
