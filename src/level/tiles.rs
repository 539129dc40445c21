//! Looks up a level's tiles, and makes clips of the tiles that objects show.

use super::catalog::{Strip, TileDetails};
use super::error::{LevelError, Result};
use super::{contents::Level, object::LevelObject};
use crate::clock;
use crate::sprite::{Clip, Frame, Picture, Sprite, Texture, Tile};
use glam::Vec2;
use std::sync::PoisonError;

/// Tiles.
impl Level {
    /// The tile with this id in the tileset of this name: for an open door, say.
    pub fn tile(&self, tileset: &str, id: u32) -> Option<Tile> {
        let mut named = (0..self.catalog.tilesets.len())
            .filter(|&number| self.catalog.tilesets[number].0 == tileset);
        named.find_map(|number| self.catalog.index_of(number, id)).map(Tile::new)
    }

    /// The name of a tile's tileset, and its id there.
    pub fn id_of(&self, tile: Tile) -> Option<(&str, u32)> {
        let (name, _) =
            self.catalog.tilesets.iter().find(|(_, indices)| indices.contains(&tile.index()))?;
        Some((name, self.catalog.ids[tile.index() as usize]))
    }

    /// What the designer has said about a tile, if anything.
    pub fn details_of(&self, tile: Tile) -> Option<&TileDetails> {
        self.catalog.details.get(&tile.index())
    }

    /// The clip and sprite to draw at an object's position, so that it looks as in the editor: scaled,
    /// flipped, turned and animated. An LDtk entity's tile is fitted inside it. Each call builds a new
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
                clock::seconds(end - std::mem::replace(&mut start, end)),
            )
        };
        let mut shown: Vec<_> = tileset.frames_of(picture).iter().map(timed).collect();
        shown.extend(shown.is_empty().then_some((picture, 1.0)));
        let (texture, rects) = self.on_one_texture(tile, shown.iter().map(|frame| frame.0))?;

        // Scale the tile to the object's size, and put its pivot at the object's anchor.
        let pixels = Vec2::new(picture.rect[2].into(), picture.rect[3].into());
        let scale = if self.fits_tiles {
            Vec2::splat((object.size / pixels).min_element())
        } else {
            object.size / pixels
        };
        let [flips_x, flips_y, _] = tile.flips();
        let signs =
            Vec2::from([flips_x, flips_y].map(|is_flipped| if is_flipped { -1.0 } else { 1.0 }));
        let anchor = if self.is_y_up {
            Vec2::new(object.anchor.x, 1.0 - object.anchor.y)
        } else {
            object.anchor
        };
        // A flip is about the middle of the picture, and a sprite's is about its pivot.
        let pivot = pixels / 2.0 + (anchor * pixels - picture.offset - pixels / 2.0) * signs;
        let frames = shown
            .iter()
            .zip(rects)
            .map(|(&(_, seconds), rect)| Frame { pivot, ..Frame::new(rect, seconds) });
        Ok((
            Clip::new(&texture, frames)?,
            Sprite::new().with_scale(scale * signs).with_rotation(object.rotation),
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
            super::draft::copy_pixels(
                &textures[picture.texture as usize],
                *rect,
                &mut strip,
                width,
                [0, top],
            );
            *rect = [0, top, rect[2], rect[3]];
            top += rect[3];
        }
        Ok(strips
            .entry(tile.index())
            .or_insert((Texture::new(width, height, strip)?, rects))
            .clone())
    }
}
