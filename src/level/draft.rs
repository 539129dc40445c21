//! A level while it is being read, and the files that it names.

use super::catalog::Catalog;
use super::error::{LevelError, Result, quoted, refuse};
use super::layer::{LayerKind, LevelLayer};
use super::limits::{Budget, Total};
use super::{contents::Level, properties::Properties};
use crate::asset::{Handle, Loader};
use crate::sheet::Sheet;
use crate::sprite::{Picture, Pictures, Texture, Tile, TileLayer, Tileset};
use crate::tiles::TileMap;
use glam::Vec2;
use std::{collections::HashMap, sync::Arc};

pub(super) struct Draft<'a, 'b> {
    loader: &'a mut Loader<'b>,
    pub budget: Budget,
    pub pictures: Pictures,
    pub catalog: Catalog,
    /// From back to front.
    pub layers: Vec<LevelLayer>,
    /// The index in `pictures.textures` of each loaded image, by its name and its transparent colour.
    known: HashMap<(String, Option<[u8; 4]>), u32>,
    /// The images that are assets of their own, whose memory the store counts separately.
    images: Vec<Handle<Texture>>,
}

/// Whether an image is of a kind that can be read, as far as its name tells.
pub(super) fn is_readable(image: &str) -> bool {
    let extension = image.rsplit('.').next().unwrap_or_default().to_lowercase();
    !["jpg", "jpeg", "bmp", "gif", "webp", "tga", "tif", "tiff", "svg", "psd"]
        .contains(&extension.as_str())
}

/// Copies `rect` of a texture to `[x, y]` in an image that is `width` wide.
pub(super) fn copy_pixels(
    from: &Texture,
    [left, top, across, down]: [u32; 4],
    to: &mut [u8],
    width: u32,
    [x, y]: [u32; 2],
) {
    let pixels = from.rgba().unwrap_or_default();
    for line in 0..down {
        let [from, start] = [(top + line) * from.width() + left, (y + line) * width + x]
            .map(|pixel| pixel as usize * 4);
        to[start..][..across as usize * 4].copy_from_slice(&pixels[from..][..across as usize * 4]);
    }
}

impl<'a, 'b> Draft<'a, 'b> {
    pub fn new(loader: &'a mut Loader<'b>) -> Self {
        Self {
            loader,
            budget: Budget::default(),
            pictures: Pictures::default(),
            catalog: Catalog::default(),
            layers: Vec::new(),
            known: HashMap::new(),
            images: Vec::new(),
        }
    }

    /// Reads a file that the level names, and counts it against the limit.
    pub fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        let bytes = self.loader.read(name)?;
        self.budget.spend(Total::FileBytes, bytes.len() as u64)?;
        Ok(bytes)
    }

    /// Loads an image once, makes the colour `key` transparent, and returns its texture's index and size.
    pub fn image(&mut self, name: &str, key: Option<[u8; 4]>) -> Result<(u32, [u32; 2])> {
        if let Some(&number) = self.known.get(&(name.to_owned(), key)) {
            let texture = &self.pictures.textures[number as usize];
            return Ok((number, [texture.width(), texture.height()]));
        }
        if !is_readable(name) {
            refuse!(Unsupported, "{} is not a PNG or an Aseprite file", quoted(name));
        }
        let lowercase = name.to_lowercase();
        let texture = if lowercase.ends_with(".aseprite") || lowercase.ends_with(".ase") {
            first_frame(&*self.loader.get::<Sheet>(name)?)?
        } else {
            self.images.push(self.loader.get(name)?);
            Texture::clone(&self.images[self.images.len() - 1])
        };
        self.known.insert((name.to_owned(), key), self.pictures.textures.len() as u32);
        self.add_texture(texture, key)
    }

    /// Adds a texture, makes the colour `key` transparent, and returns the texture's index and size.
    pub fn add_texture(
        &mut self,
        mut texture: Texture,
        key: Option<[u8; 4]>,
    ) -> Result<(u32, [u32; 2])> {
        let size = [texture.width(), texture.height()];
        self.budget.spend(Total::Pixels, u64::from(size[0] * size[1]))?;
        if let Some(key) = key {
            let pixels = texture.rgba().unwrap_or_default().as_chunks().0;
            let keyed = pixels
                .iter()
                .flat_map(|&pixel: &[u8; 4]| if pixel == key { [0; 4] } else { pixel });
            texture = Texture::new(size[0], size[1], keyed.collect::<Vec<_>>())?;
        }
        self.pictures.textures.push(texture);
        Ok((self.pictures.textures.len() as u32 - 1, size))
    }

    /// Adds a tileset whose ids ascend, and returns its index in the catalog.
    pub fn add_tileset(
        &mut self,
        name: String,
        tiles: impl ExactSizeIterator<Item = (u32, Picture)>,
    ) -> Result<usize> {
        self.budget.spend(Total::Pictures, tiles.len().max(1) as u64)?;
        let start = self.catalog.ids.len() as u32;
        for (id, picture) in tiles {
            self.catalog.ids.push(id);
            self.pictures.pictures.push(picture);
        }
        debug_assert!(self.catalog.ids[start as usize..].is_sorted());
        self.catalog.tilesets.push((name, start..self.catalog.ids.len() as u32));
        Ok(self.catalog.tilesets.len() - 1)
    }

    /// Adds a picture that is in no tileset.
    pub fn add_picture(&mut self, picture: Picture) -> Result<Tile> {
        self.budget.spend(Total::Pictures, 1)?;
        self.catalog.ids.push(0);
        self.pictures.pictures.push(picture);
        Ok(Tile::new(self.catalog.ids.len() as u32 - 1))
    }

    /// A layer to fill, which gets its tileset at the end.
    pub fn empty_layer(cell_size: Vec2, origin: Vec2, tint: [f32; 4]) -> TileLayer {
        TileLayer::new(&Tileset::default(), cell_size)
            .with_origin(origin)
            .with_tint(tint.map(|share| (share * 255.0 + 0.5) as u8))
    }

    /// Makes a level of `size` cells, which the caller then gives its name and properties.
    ///
    /// `first` is the editor's cell that becomes `[0, 0]`. `is_reversed` says whether overlapping tiles
    /// are drawn from right to left, and from bottom to top.
    pub fn finish(
        mut self,
        size: [u32; 2],
        tile_size: Vec2,
        first: [i32; 2],
        is_reversed: [bool; 2],
    ) -> Result<Level> {
        let origin = Vec2::new(first[0] as f32, first[1] as f32) * tile_size;
        let map =
            TileMap::checked(size, tile_size).map_err(LevelError::TooLarge)?.with_origin(origin);
        let is_shared = |texture: &&Texture| self.images.iter().any(|image| **image == **texture);
        let own_pixels: usize = self
            .pictures
            .textures
            .iter()
            .filter(|texture| !is_shared(texture))
            .map(crate::asset::Asset::bytes)
            .sum();
        let tileset = Tileset(Arc::new(self.pictures));
        // Give each layer the joined tileset and its depth. Flat layers are at the very back until a
        // sorted layer has been passed, and at the very front after that.
        let mut flat = f32::MAX;
        for layer in &mut self.layers {
            let Some(mut tiles) = layer.tiles.take() else { continue };
            tiles.finish(
                &tileset,
                if layer.kind == LayerKind::Image { [0; 2] } else { first },
                is_reversed,
            );
            let is_sorted =
                layer.properties.is_set("ysort") || layer.name.to_lowercase().ends_with("ysort");
            layer.tiles = Some(match layer.properties.number("depth") {
                _ if is_sorted => tiles.y_sorted(),
                depth => tiles.with_depth(depth.map_or(flat, |depth| depth as f32)),
            });
            flat = if is_sorted { f32::MIN } else { flat };
        }
        Ok(Level {
            name: String::new(),
            siblings: Vec::new(),
            bounds: map.bounds(),
            world_position: None,
            background: None,
            properties: Properties::default(),
            map,
            bytes: own_pixels + self.budget.bytes() + tileset.len() * (size_of::<Picture>() + 4),
            layers: self.layers,
            tileset,
            catalog: self.catalog,
            fits_tiles: false,
            is_y_up: false,
            _images: self.images,
        })
    }
}

/// The first frame of an Aseprite file at its untrimmed size, which is what the editors show of one.
fn first_frame(sheet: &Sheet) -> Result<Texture> {
    let frame = sheet.frames()[0];
    let mut pixels = vec![0; Texture::bytes_for(frame.size[0], frame.size[1])?];
    let corner = frame.offset.map(i32::unsigned_abs);
    if (0..2).any(|axis| {
        frame.offset[axis] < 0 || corner[axis] + frame.rect[axis + 2] > frame.size[axis]
    }) {
        refuse!(Invalid, "the first frame of an image is outside its own canvas");
    }
    copy_pixels(sheet.texture(), frame.rect, &mut pixels, frame.size[0], corner);
    Ok(Texture::new(frame.size[0], frame.size[1], pixels)?)
}
