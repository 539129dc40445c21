//! Looks up a level's tiles, and makes clips of the tiles that objects show.

use super::catalog::{Strip, TileDetails};
use super::error::{LevelError, Result};
use super::object::{LevelObject, bytes_of};
use super::{contents::Level, pixels, properties::Properties};
use crate::clock::{self, FOREVER};
use crate::sprite::{Clip, Frame, Picture, Sprite, Texture, Tile};

use std::sync::PoisonError;

/// Tiles.
impl Level {
    /// The tile with this id in the tileset of this name: for an open door, say.
    pub fn tile(&self, tileset: &str, id: u32) -> Option<Tile> {
        let mut named = (0..self.catalog.tilesets.len())
            .filter(|&number| self.catalog.tilesets[number].name == tileset);
        named.find_map(|number| self.catalog.index_of(number, id)).map(Tile::new)
    }

    /// The name of a tile's tileset, and its id there.
    pub fn id_of(&self, tile: Tile) -> Option<(&str, u32)> {
        Some((&self.catalog.tileset_of(tile)?.name, self.catalog.ids[tile.index() as usize]))
    }

    /// The custom values of the tileset of this name. In LDtk, each of its tags is true.
    pub fn tileset_properties(&self, tileset: &str) -> Option<&Properties> {
        self.catalog.tilesets.iter().find(|own| own.name == tileset).map(|own| &own.properties)
    }

    /// What the designer has said about a tile, if anything.
    pub fn details_of(&self, tile: Tile) -> Option<&TileDetails> {
        self.catalog.details.get(&tile.index())
    }

    /// The clip and sprite to draw at an object's position, so that it looks as in the editor: scaled,
    /// flipped, turned, tinted and animated. Each call builds a new
    /// clip, which costs its frames. The texture is the same each time.
    ///
    /// # Errors
    /// If it has no tile, or its frames are in several images and do not fit one texture.
    pub fn sprite_of(&self, object: &LevelObject) -> Result<(Clip, Sprite)> {
        let tileset = &*self.tileset.0;
        let found =
            object.tile.and_then(|tile| Some((tile, tileset.pictures.get(tile.index() as usize)?)));
        let Some((tile, picture)) = found.filter(|(_, picture)| picture.rect[2] > 0) else {
            return Err(LevelError::NotFound(format!("object {} has no tile", object.id)));
        };
        // Gather the animation's pictures, and turn their end times into durations. A still tile is one frame.
        let mut start = 0;
        let timed = |&(index, end): &(u32, u64)| {
            (
                &tileset.pictures[index as usize],
                // The last frame of a clip that plays once stays for good, however short it is.
                if end < FOREVER {
                    clock::seconds(end - std::mem::replace(&mut start, end))
                } else {
                    1.0
                },
            )
        };
        let mut shown: Vec<_> = tileset.frames_of(picture).iter().map(timed).collect();
        shown.extend(shown.is_empty().then_some((picture, 1.0)));
        let (texture, rects) = self.on_one_texture(tile, shown.iter().map(|frame| frame.0))?;

        // A sprite is scaled and turned about its pivot, so find the texel that lies at the object's position.
        let ((center, size), (signs, turn)) =
            (object.placed(picture, self.is_y_up), tile.signs_and_turn());
        let scale = size / picture.pixels() * signs;
        let center = if turn == 0.0 { center } else { -center.perp() };
        let pivot = Some(picture.pixels() / 2.0 - center / scale)
            .filter(|pivot| pivot.is_finite())
            .unwrap_or_default();
        let frames = shown
            .iter()
            .zip(rects)
            .map(|(&(_, seconds), rect)| Frame { pivot, ..Frame::new(rect, seconds) });
        let clip = Clip::new(&texture, frames)?.with_blend(object.look.blend);
        let holds = tileset.frames_of(picture).last().is_some_and(|&(_, end)| end >= FOREVER);
        let rotation = object.rotation + if self.is_y_up { -turn } else { turn };
        Ok((
            if holds { clip.once() } else { clip },
            Sprite::new()
                .with_scale(scale)
                .with_rotation(rotation)
                .with_tint(bytes_of(object.look.tint)),
        ))
    }

    /// A clip has one texture, so frames from a collection of images are copied one below another, once for each `tile`.
    fn on_one_texture<'a>(
        &self,
        tile: Tile,
        pictures: impl Iterator<Item = &'a Picture> + Clone,
    ) -> Result<Strip> {
        let textures = &self.tileset.0.textures;
        let mut rects: Vec<_> =
            pictures.clone().map(|picture| picture.rect.map(u32::from)).collect();
        let first = pictures.clone().next().map_or(0, |picture| picture.texture);
        if pictures.clone().all(|picture| picture.texture == first) {
            return Ok((textures[first as usize].clone(), rects));
        }
        let mut strips = self.catalog.strips.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(strip) = strips.get(&tile.index()) {
            return Ok(strip.clone());
        }
        let width = rects.iter().map(|rect| rect[2]).max().unwrap_or(0);
        let height = rects.iter().fold(0_u32, |height, rect| height.saturating_add(rect[3]));
        let mut strip = vec![0; Texture::bytes_for(width, height)?];
        let mut top = 0;
        for (picture, rect) in pictures.zip(&mut rects).filter(|(_, rect)| rect[2] > 0) {
            pixels::copy(&textures[picture.texture as usize], *rect, &mut strip, width, [0, top]);
            *rect = [0, top, rect[2], rect[3]];
            top += rect[3];
        }
        Ok(strips
            .entry(tile.index())
            .or_insert((Texture::new(width, height, strip)?, rects))
            .clone())
    }
}
