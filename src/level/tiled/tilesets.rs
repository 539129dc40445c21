//! Tilesets, and the numbers that a map gives their tiles.

use super::reader::{Numbering, Reader};
use super::{data, grid, objects::class};
use crate::asset::resolve;
use crate::level::catalog::{TileDetails, TilesetEntry};
use crate::level::error::{LevelError, Result, quoted, refuse, within};
use crate::level::limits::Total;
use crate::level::node::{self, Node};
use crate::level::properties::color;
use crate::sheet::{SheetError, syntax::json};
use crate::sprite::{Layout, Picture, Texture};
use glam::Vec2;
use std::collections::BTreeMap;

impl Reader<'_, '_> {
    /// Loads the tilesets that a map or a template lists, whether embedded or in files of their own.
    pub(super) fn numbering_of<'n>(
        &mut self,
        entries: impl Iterator<Item = Result<Node<'n>, SheetError>>,
        file: &str,
    ) -> Result<Numbering> {
        let mut numbering = Vec::new();
        for entry in entries {
            let entry = entry?;
            let tileset = match entry.text("source")? {
                Some(source) => self.external_tileset(resolve(file, &source)),
                None => within("tileset", &entry.string("name")?, || self.tileset(&entry, file)),
            };
            numbering.push((entry.need("firstgid")?, tileset));
        }
        numbering.sort_by_key(|(first, _)| *first);
        Ok(numbering)
    }

    fn external_tileset(&mut self, file: String) -> Result<usize> {
        if let Some(known) = self.external_tilesets.get(&file) {
            return known.clone();
        }
        let tileset = within("tileset", &file, || {
            node::parse(self.draft.read(&file)?, |root| match &*root.kind()? {
                "tileset" | "" => self.tileset(&root, &file),
                other => refuse!(Invalid, "it is a {} and not a tileset", quoted(other)),
            })
        });
        self.external_tilesets.insert(file, tileset.clone());
        tileset
    }

    /// Reads a tileset, and returns its index in the catalog.
    fn tileset(&mut self, node: &Node, file: &str) -> Result<usize> {
        // Gather the tiles that have nodes of their own. Before Tiled 1.2, JSON kept them in objects
        // keyed by id, and not in a list.
        let keyed = |key| {
            node.raw(key)
                .filter(|value| value.get().starts_with('{'))
                .map(|value| json::members(value.get()))
                .transpose()
        };
        let id = |key: &str| {
            key.parse::<u32>().map_err(|_| {
                LevelError::Invalid(format!("{} is not the id of a tile", quoted(key)))
            })
        };
        let mut tiles = Vec::new();
        let mut add =
            |id, tile| self.draft.budget.spend(Total::Bytes, 256).map(|()| tiles.push((id, tile)));
        match keyed("tiles")? {
            Some(keyed) => {
                keyed.iter().try_for_each(|(key, tile)| add(id(key)?, Node::of(tile)?))?
            }
            None => node.children(&["tile"], "tiles")?.try_for_each(|tile| {
                let tile = tile?;
                add(tile.need("id")?, tile)
            })?,
        }
        for (key, properties) in keyed("tileproperties")?.unwrap_or_default() {
            add(id(&key)?, Node::Json(vec![("properties".into(), properties)]))?;
        }

        // The pictures are cut from the tileset's image, or in a collection each tile names its own.
        let ((mut pictures, columns), mut faults) = (self.grid(node, file)?, Vec::new());
        for (id, tile) in &tiles {
            match self.own_picture(tile, file) {
                Ok(picture) => pictures.extend(picture.map(|picture| (*id, picture))),
                Err(fault) => faults.push((*id, fault)),
            }
            pictures.entry(*id).or_insert_with(|| Picture::new(0, [0; 4]));
        }
        self.place(node, pictures.values_mut())?;
        let (name, class, mut properties) =
            (node.string("name")?, node.string("class")?, self.properties(node, file)?);
        self.add_defaults(&mut properties, &class, 0)?;
        let anchor = anchor(&node.string("objectalignment")?)?;
        let entry = TilesetEntry { name: name.clone(), indices: 0..0, columns, class, properties };
        let slanted = match node.child("grid")? {
            Some(grid) if grid.string("orientation")? == "isometric" => {
                Some(grid.point(["width", "height"], Vec2::ONE)?.max(Vec2::ONE))
            }
            _ => None,
        };
        let tileset = self.draft.add_tileset(entry, pictures.into_iter())?;
        self.anchors.push(anchor.unwrap_or(Vec2::new(
            if self.cells.layout == Layout::Isometric { 0.5 } else { 0.0 },
            1.0,
        )));

        // Animations name other tiles, so they are read once every tile has its index.
        let note = |reader: &mut Self, id: u32, fault: LevelError| {
            let fault =
                within::<()>("tileset", &name, || within("tile", &id.to_string(), || Err(fault)));
            reader.faults.extend(reader.draft.catalog.index_of(tileset, id).zip(fault.err()));
        };
        faults.into_iter().for_each(|(id, fault)| note(self, id, fault));
        let mut later = Vec::new();
        for (id, tile) in &tiles {
            later.extend(self.animate(tileset, *id, tile).err().map(|fault| (*id, fault)));
            later.extend(
                self.describe(tileset, *id, tile, (file, slanted)).err().map(|fault| (*id, fault)),
            );
        }
        later.into_iter().for_each(|(id, fault)| note(self, id, fault));
        Ok(tileset)
    }

    /// The picture of a tile in a collection of images.
    fn own_picture(&mut self, tile: &Node, file: &str) -> Result<Option<Picture>> {
        let Some((texture, size)) = self.image(tile, file, |_| true)? else { return Ok(None) };
        let [x, y] = [tile.whole("x")?.unwrap_or(0), tile.whole("y")?.unwrap_or(0)];
        let rect = [
            x,
            y,
            tile.whole("width")?.unwrap_or(size[0]),
            tile.whole("height")?.unwrap_or(size[1]),
        ];
        if (0..2).any(|axis| rect[axis].saturating_add(rect[axis + 2]) > size[axis]) {
            refuse!(Invalid, "it is outside its image of {} x {}", size[0], size[1]);
        }
        Ok(Some(Picture::new(texture, rect)))
    }

    /// Cuts a tileset's image into tiles. Like Tiled, this goes by the image's real size, and not by the
    /// size that the tileset records. It gives the number of columns too.
    fn grid(&mut self, node: &Node, file: &str) -> Result<(BTreeMap<u32, Picture>, u32)> {
        let Some((texture, image)) = self.image(node, file, |_| true)? else {
            return Ok((BTreeMap::new(), 0));
        };
        let size: [u32; 2] =
            [node.need::<u16>("tilewidth")?.into(), node.need::<u16>("tileheight")?.into()];
        let [margin, spacing] = [node.whole::<u16>("margin")?, node.whole("spacing")?]
            .map(|pixels| u32::from(pixels.unwrap_or(0)));
        if size.contains(&0) {
            refuse!(Invalid, "its tiles are {} x {}", size[0], size[1]);
        }
        let [columns, rows] = [0, 1]
            .map(|axis| (image[axis] + spacing).saturating_sub(margin) / (size[axis] + spacing));
        self.draft.budget.check(Total::Pictures, (columns * rows).into())?;
        let corner = |place: u32, axis: usize| margin + place * (size[axis] + spacing);
        let picture = |id| {
            Picture::new(
                texture,
                [corner(id % columns, 0), corner(id / columns, 1), size[0], size[1]],
            )
        };
        Ok(((0..columns * rows).map(|id| (id, picture(id))).collect(), columns))
    }

    /// Sets how large the pictures are drawn, and where.
    fn place<'p>(
        &self,
        node: &Node,
        pictures: impl Iterator<Item = &'p mut Picture>,
    ) -> Result<()> {
        let offset = node
            .child("tileoffset")?
            .map_or(Ok(Vec2::ZERO), |offset| offset.point(["x", "y"], Vec2::ZERO))?;
        let fills_cell = node.string("tilerendersize")? == "grid";
        let keeps_proportions = node.string("fillmode")? == "preserve-aspect-fit";
        for picture in pictures {
            (picture.offset, picture.keeps_proportions) = (offset, keeps_proportions);
            picture.size = if fills_cell { self.cells.tile_size } else { picture.size };
        }
        Ok(())
    }

    fn index_in(&self, tileset: usize, id: u32) -> Result<u32> {
        self.draft
            .catalog
            .index_of(tileset, id)
            .ok_or_else(|| LevelError::Invalid(format!("there is no tile {id}")))
    }

    fn animate(&mut self, tileset: usize, id: u32, tile: &Node) -> Result<()> {
        let (animation, mut frames) =
            (if let Node::Xml(_) = tile { tile.child("animation")? } else { None }, Vec::new());
        for frame in animation.as_ref().unwrap_or(tile).children(&["frame"], "animation")? {
            let frame = frame?;
            let (index, milliseconds) =
                (self.index_in(tileset, frame.need("tileid")?)?, frame.need::<u32>("duration")?);
            self.faults.get(&index).cloned().map_or(Ok(()), Err)?;
            // Tiled never leaves a frame that has no duration.
            frames.push((
                index,
                if milliseconds == 0 { f64::INFINITY } else { f64::from(milliseconds) / 1000.0 },
            ));
            if milliseconds == 0 {
                break;
            }
        }
        if !frames.is_empty() {
            self.draft.budget.spend(Total::Bytes, size_of_val(frames.as_slice()) as u64)?;
            self.draft.pictures.animate(self.index_in(tileset, id)?, frames.into_iter())?;
        }
        Ok(())
    }

    /// Reads a tile's class, properties and collision shapes. `slanted` is the cell of a tileset whose shapes are isometric.
    fn describe(
        &mut self,
        tileset: usize,
        id: u32,
        tile: &Node,
        (file, slanted): (&str, Option<Vec2>),
    ) -> Result<()> {
        let index = self.index_in(tileset, id)?;
        let mut details = TileDetails {
            class: class(tile)?.unwrap_or_default(),
            properties: self.properties(tile, file)?,
            shapes: Vec::new(),
        };
        if let Some(group) = tile.child("objectgroup")? {
            details.shapes = self.plain_objects(&group, file)?;
            // A property that is added in the collision editor, with no shape selected, goes to this group.
            details.properties.inherit(&self.properties(&group, file)?);
        }
        self.add_defaults(&mut details.properties, &details.class, 0)?;
        if let Some(cell) = slanted {
            let top = Vec2::new(
                cell.x / 2.0,
                self.draft.pictures.pictures[index as usize].pixels().y - cell.y,
            );
            details.shapes.iter_mut().for_each(|shape| grid::project(shape, cell, top));
        }
        if details != TileDetails::default() {
            let known = self.draft.catalog.details.entry(index).or_insert_with(|| details.clone());
            known.properties.inherit(&details.properties);
        }
        Ok(())
    }

    /// Loads the image of a tileset, a tile or a layer, and returns its texture's index and size. Returns
    /// `None` if it has no image, or if `is_wanted` rejects the file's name.
    pub(super) fn image(
        &mut self,
        node: &Node,
        file: &str,
        is_wanted: fn(&str) -> bool,
    ) -> Result<Option<(u32, [u32; 2])>> {
        let (source, key, data) = match node {
            Node::Json(_) => (node.string("image")?, node.string("transparentcolor")?, None),
            Node::Xml(_) => match node.child("image")? {
                Some(image) => {
                    (image.string("source")?, image.string("trans")?, image.child("data")?)
                }
                None => return Ok(None),
            },
        };
        let key = color(&key)?;
        let embedded = source
            .strip_prefix("data:")
            .and_then(|url| url.split_once(','))
            .map(|(_, text)| text.into());
        if let Some(text) = embedded.or(data.map(|data| data.content())) {
            let texture = Texture::from_image(&data::base64(&text)?)
                .map_err(|error| LevelError::Invalid(format!("in its embedded image: {error}")))?;
            return self.draft.add_texture(texture, key).map(Some);
        }
        (!source.is_empty() && is_wanted(&source))
            .then(|| self.draft.image(&resolve(file, &source), key))
            .transpose()
    }
}

fn anchor(alignment: &str) -> Result<Option<Vec2>> {
    const NAMES: [&str; 9] = [
        "topleft",
        "top",
        "topright",
        "left",
        "center",
        "right",
        "bottomleft",
        "bottom",
        "bottomright",
    ];
    match NAMES.iter().position(|&name| name == alignment) {
        Some(place) => Ok(Some(Vec2::new((place % 3) as f32, (place / 3) as f32) / 2.0)),
        None if matches!(alignment, "" | "unspecified") => Ok(None),
        None => refuse!(Invalid, "{} is not an object alignment", quoted(alignment)),
    }
}
