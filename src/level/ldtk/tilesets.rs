//! The tilesets that a level uses.

use super::reader::{Reader, TileGrid, clipped};
use crate::asset::resolve;
use crate::level::catalog::TilesetEntry;
use crate::level::error::{Result, refuse, within};
use crate::level::limits::Total;
use crate::level::node::{self, Node};
use crate::level::properties::{Properties, Property};
use crate::sheet::syntax::json::RawValue;
use crate::sprite::Picture;

impl Reader<'_, '_, '_> {
    /// Loads a tileset at its first use. Returns `None` if it has no image file, like LDtk's own icons, or has been deleted.
    pub(super) fn tileset(&mut self, uid: i64) -> Result<Option<TileGrid>> {
        if !self.tilesets.contains_key(&uid) {
            let Some(node) = self.tileset_definitions.remove(&uid) else {
                return Ok(None);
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
        let properties = Properties::of(
            node.strings("tags")?.into_iter().map(|tag| (tag, Property::Bool(true))).collect(),
        );
        self.draft.budget.spend(Total::Bytes, properties.bytes() as u64)?;
        let entry = TilesetEntry {
            name: node.string("identifier")?,
            columns: grid[0],
            properties,
            ..TilesetEntry::default()
        };
        let number = self.draft.add_tileset(entry, (0..grid[0] * grid[1]).map(picture))?;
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
                    .values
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
}
