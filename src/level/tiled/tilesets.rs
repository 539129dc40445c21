//! Tilesets, and the numbers that a map gives their tiles.

use super::reader::{Numbering, Reader};
use super::{data, objects::class};
use crate::asset::resolve;
use crate::level::catalog::TileDetails;
use crate::level::error::{LevelError, Result, quoted, refuse, within};
use crate::level::limits::Total;
use crate::level::node::{self, Node};
use crate::level::properties::color;
use crate::sheet::{SheetError, syntax::json};
use crate::sprite::{Picture, Texture};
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
                Some(source) => self.external_tileset(resolve(file, &source))?,
                None => within("tileset", &entry.string("name")?, || self.tileset(&entry, file))?,
            };
            numbering.push((entry.need("firstgid")?, tileset));
        }
        numbering.sort_unstable();
        Ok(numbering)
    }

    fn external_tileset(&mut self, file: String) -> Result<usize> {
        if let Some(&known) = self.external_tilesets.get(&file) {
            return Ok(known);
        }
        let tileset = within("tileset", &file, || {
            node::parse(self.draft.read(&file)?, |root| match &*root.kind()? {
                "tileset" | "" => self.tileset(&root, &file),
                other => refuse!(Invalid, "it is a {} and not a tileset", quoted(other)),
            })
        })?;
        self.external_tilesets.insert(file, tileset);
        Ok(tileset)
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
        let mut pictures = self.grid(node, file)?;
        for (id, tile) in &tiles {
            if let Some((texture, size)) = self.image(tile, file, |_| true)? {
                let [x, y] = [tile.whole("x")?.unwrap_or(0), tile.whole("y")?.unwrap_or(0)];
                let rect = [
                    x,
                    y,
                    tile.whole("width")?.unwrap_or(size[0]),
                    tile.whole("height")?.unwrap_or(size[1]),
                ];
                if (0..2).any(|axis| rect[axis].saturating_add(rect[axis + 2]) > size[axis]) {
                    refuse!(Invalid, "tile {id} is outside its image of {} x {}", size[0], size[1]);
                }
                pictures.insert(*id, Picture::new(texture, rect));
            }
            pictures.entry(*id).or_insert_with(|| Picture::new(0, [0; 4]));
        }
        self.place(node, pictures.values_mut())?;
        let tileset = self.draft.add_tileset(node.string("name")?, pictures.into_iter())?;
        self.anchors.push(anchor(&node.string("objectalignment")?)?);

        // Animations name other tiles, so they are read once every tile has its index.
        for (id, tile) in &tiles {
            within("tile", &id.to_string(), || self.describe(tileset, *id, tile, file))?;
        }
        Ok(tileset)
    }

    /// Cuts a tileset's image into tiles. Like Tiled, this goes by the image's real size, and not by the
    /// size that the tileset records.
    fn grid(&mut self, node: &Node, file: &str) -> Result<BTreeMap<u32, Picture>> {
        let Some((texture, image)) = self.image(node, file, |_| true)? else {
            return Ok(BTreeMap::new());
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
        Ok((0..columns * rows)
            .map(|id| {
                (
                    id,
                    Picture::new(
                        texture,
                        [corner(id % columns, 0), corner(id / columns, 1), size[0], size[1]],
                    ),
                )
            })
            .collect())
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
            picture.offset = offset;
            if fills_cell && picture.size.min_element() > 0.0 {
                let scale = self.tile_size / picture.size;
                let scale =
                    if keeps_proportions { Vec2::splat(scale.min_element()) } else { scale };
                picture.size *= scale;
                picture.offset =
                    offset * scale + (self.tile_size - picture.size) * Vec2::new(0.5, -0.5);
            }
        }
        Ok(())
    }

    /// Reads a tile's animation, class, properties and collision shapes.
    fn describe(&mut self, tileset: usize, id: u32, tile: &Node, file: &str) -> Result<()> {
        let index_of = |id| {
            self.draft
                .catalog
                .index_of(tileset, id)
                .ok_or_else(|| LevelError::Invalid(format!("there is no tile {id}")))
        };
        let index = index_of(id)?;
        let animation = if let Node::Xml(_) = tile { tile.child("animation")? } else { None };
        let frames = animation.as_ref().unwrap_or(tile).children(&["frame"], "animation")?;
        let frames = frames.map(|frame| {
            let frame = frame?;
            Ok((
                index_of(frame.need("tileid")?)?,
                f64::from(frame.need::<u32>("duration")?) / 1000.0,
            ))
        });
        let frames: Vec<_> = frames.collect::<Result<_>>()?;
        if !frames.is_empty() {
            self.draft.budget.spend(Total::Bytes, size_of_val(frames.as_slice()) as u64)?;
            self.draft.pictures.animate(index, frames.into_iter())?;
        }
        let shapes = tile
            .child("objectgroup")?
            .map_or(Ok(Vec::new()), |group| self.plain_objects(&group, file))?;
        let details = TileDetails {
            class: class(tile)?.unwrap_or_default(),
            properties: self.properties(tile, file)?,
            shapes,
        };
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
            let texture = Texture::from_png(&data::base64(&text)?)
                .map_err(|error| LevelError::Invalid(format!("in its embedded image: {error}")))?;
            return self.draft.add_texture(texture, key).map(Some);
        }
        (!source.is_empty() && is_wanted(&source))
            .then(|| self.draft.image(&resolve(file, &source), key))
            .transpose()
    }
}

fn anchor(alignment: &str) -> Result<Vec2> {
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
        Some(place) => Ok(Vec2::new((place % 3) as f32, (place / 3) as f32) / 2.0),
        None if matches!(alignment, "" | "unspecified") => Ok(Vec2::Y),
        None => refuse!(Invalid, "{} is not an object alignment", quoted(alignment)),
    }
}
