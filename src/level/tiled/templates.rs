//! The objects of a layer, with what they inherit from their templates and their tiles.

use super::{objects::blank, reader::Reader};
use crate::asset::resolve;
use crate::level::error::{Result, refuse, within};
use crate::level::limits::Total;
use crate::level::node::{self, Node};
use crate::level::object::LevelObject;
use glam::Vec2;

impl Reader<'_, '_> {
    /// Reads the objects of one of the map's layers.
    pub(super) fn objects(&mut self, layer: &Node, file: &str) -> Result<Vec<LevelObject>> {
        let numbering = self.numbering.clone();
        let read = |node: Result<Node, _>| {
            let node = node?;
            within("object", &node.string("id")?, || {
                let base = node
                    .text("template")?
                    .map_or(Ok(blank()), |template| self.template(resolve(file, &template)))?;
                let object = self.object(&node, base, &numbering, file)?;
                let mut object = self.with_tile_defaults(object)?;
                self.add_defaults(&mut object.properties, &object.class, 0).map(|()| object)
            })
        };
        layer.children(&["object"], "objects")?.map(read).collect()
    }

    fn template(&mut self, file: String) -> Result<LevelObject> {
        if !self.templates.contains_key(&file) {
            let template = within("template", &file, || {
                node::parse(self.draft.read(&file)?, |root| {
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

    /// Gives a tile object its tileset's anchor, and whichever of its tile's size, class and properties
    /// it has not set itself.
    fn with_tile_defaults(&mut self, mut object: LevelObject) -> Result<LevelObject> {
        let Some(tile) = object.tile else { return Ok(object) };
        let (catalog, index) = (&self.draft.catalog, tile.index());
        object.anchor = self.anchors[catalog.number_of(tile)];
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
