//! A level while it is being read, and the files that it names.

use super::catalog::{Catalog, TilesetEntry};
use super::error::{LevelError, Result, quoted, refuse};
use super::layer::{LayerKind, LevelLayer};
use super::limits::{Budget, Total};
use super::object::bytes_of;
use super::{contents::Level, pixels, properties::Properties, trees};
use crate::asset::{AssetError, Handle, Loader};
use crate::geom::Bounds;
use crate::sheet::Sheet;
use crate::sprite::{Layout, Picture, Pictures, Texture, Tile, TileLayer, Tileset};
use crate::tiles::TileMap;
use glam::Vec2;
use std::{
    collections::{BTreeMap, HashMap},
    io,
    sync::Arc,
};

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
    /// The error for a file that is still on its way. It refuses the level even if nothing uses that file, which is not missing.
    late: Option<LevelError>,
}

/// Whether an image is of a kind that can be read, as far as its name tells.
pub(super) fn is_readable(image: &str) -> bool {
    let extension = image.rsplit('.').next().unwrap_or_default().to_lowercase();
    !["webp", "tga", "tif", "tiff", "svg", "psd"].contains(&extension.as_str())
}

/// The editor's cells.
#[derive(Clone, Copy)]
pub(super) struct Cells {
    pub layout: Layout,
    pub size: [u32; 2],
    pub tile_size: Vec2,
    /// The origin of a layer that has no offset.
    pub origin: Vec2,
    /// The cell that becomes `[0, 0]`.
    pub first: [i32; 2],
    /// Whether overlapping tiles are drawn from right to left, and from bottom to top.
    pub is_reversed: [bool; 2],
    pub is_infinite: bool,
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
            late: None,
        }
    }

    fn noted<T>(&mut self, result: Result<T, AssetError>) -> Result<T> {
        result.map_err(|error| match &error {
            AssetError::Read { cause, .. } if cause.kind() == io::ErrorKind::WouldBlock => {
                self.late.insert(error.into()).clone()
            }
            _ => error.into(),
        })
    }

    /// The names of the files in the folder that `file` is in.
    pub fn files_beside(&mut self, file: &str) -> Result<Vec<String>> {
        let folder = &file[..file.rfind('/').map_or(0, |slash| slash + 1)];
        let names = self
            .loader
            .list(folder)
            .map_err(|cause| AssetError::Read { name: format!("{folder}*"), cause });
        self.noted(names)
    }

    /// Reads a file that the level names, and counts it against the limit.
    pub fn read(&mut self, name: &str) -> Result<Vec<u8>> {
        let bytes = self.loader.read(name);
        let bytes = self.noted(bytes)?;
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
            refuse!(Unsupported, "{} is not a PNG, JPEG, GIF, BMP or Aseprite file", quoted(name));
        }
        let lowercase = name.to_lowercase();
        let texture = if lowercase.ends_with(".aseprite") || lowercase.ends_with(".ase") {
            let sheet = self.loader.get::<Sheet>(name);
            first_frame(&*self.noted(sheet)?)?
        } else {
            let image = self.loader.get(name);
            let image = self.noted(image)?;
            self.images.push(image);
            Texture::clone(&self.images[self.images.len() - 1])
        };
        let added = self.add_texture(texture, key)?;
        self.known.insert((name.to_owned(), key), added.0);
        Ok(added)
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
        entry: TilesetEntry,
        tiles: impl ExactSizeIterator<Item = (u32, Picture)>,
    ) -> Result<usize> {
        self.budget.spend(Total::Pictures, tiles.len().max(1) as u64)?;
        let start = self.catalog.ids.len() as u32;
        for (id, picture) in tiles {
            self.catalog.ids.push(id);
            self.pictures.pictures.push(picture);
        }
        debug_assert!(self.catalog.ids[start as usize..].is_sorted());
        self.catalog
            .tilesets
            .push(TilesetEntry { indices: start..self.catalog.ids.len() as u32, ..entry });
        Ok(self.catalog.tilesets.len() - 1)
    }

    /// Adds a picture that is in no tileset.
    pub fn add_picture(&mut self, picture: Picture) -> Result<Tile> {
        self.budget.spend(Total::Pictures, 1)?;
        self.catalog.ids.push(0);
        self.pictures.pictures.push(picture);
        Ok(Tile::new(self.catalog.ids.len() as u32 - 1))
    }

    /// Adds a picture that is made of these columns and rows of a texture.
    pub fn add_gathered(&mut self, texture: u32, lines: [Vec<u32>; 2]) -> Result<Tile> {
        self.budget.check(Total::Pixels, lines[0].len() as u64 * lines[1].len() as u64)?;
        let (texture, [width, height]) = self
            .add_texture(pixels::gather(&self.pictures.textures[texture as usize], lines)?, None)?;
        self.add_picture(Picture::new(texture, [0, 0, width, height]))
    }

    /// A layer that shows `rect` of a texture, over and over along the axes that it `repeats` on.
    pub fn repeating(
        &mut self,
        (texture, rect): (u32, [u32; 4]),
        repeats: [bool; 2],
        empty: impl FnOnce(Vec2) -> TileLayer,
    ) -> Result<TileLayer> {
        /// A narrower picture is repeated in a texture of its own, so that a view needs few sprites.
        const LEAST_REPEAT: u32 = 128;
        let times = [0, 1]
            .map(|axis| if repeats[axis] { LEAST_REPEAT.div_ceil(rect[axis + 2]) } else { 1 });
        let tile = match times {
            [1, 1] => self.add_picture(Picture::new(texture, rect))?,
            _ => self.add_gathered(
                texture,
                [0, 1].map(|axis| {
                    (0..times[axis] * rect[axis + 2])
                        .map(|at| rect[axis] + at % rect[axis + 2])
                        .collect()
                }),
            )?,
        };
        let mut layer = empty(self.pictures.pictures[tile.index() as usize].size);
        layer.repeats = repeats;
        layer.push([0, 0], tile);
        Ok(layer)
    }

    /// A layer to fill, which gets its tileset at the end.
    pub fn empty_layer(cell_size: Vec2, origin: Vec2, tint: [f32; 4]) -> TileLayer {
        TileLayer::new(&Tileset::default(), cell_size).with_origin(origin).with_tint(bytes_of(tint))
    }

    /// Makes a level that covers `bounds`, which the caller then gives its name and properties.
    pub fn finish(mut self, cells: Cells, bounds: Bounds) -> Result<Level> {
        let Cells { layout, size, tile_size, origin, first, is_reversed, is_infinite } = cells;
        self.late.map_or(Ok(()), Err)?;
        let map = TileMap::checked(size, tile_size)
            .map_err(LevelError::TooLarge)?
            .with_origin(bounds.min);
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
            let is_sorted =
                layer.properties.is_set("ysort") || layer.name.to_lowercase().ends_with("ysort");
            let depth =
                layer.properties.number("depth").map(|depth| depth as f32).filter(|_| !is_sorted);
            if let Some(pictures) = &mut layer.pictures {
                pictures.blank.tileset = tileset.clone();
                pictures.blank.depth =
                    depth.or(Some(flat).filter(|_| !is_sorted && !pictures.is_top_down));
            }
            if let Some(tiles) = &mut layer.tiles {
                let is_image = layer.kind == LayerKind::Image;
                tiles.finish(
                    &tileset,
                    if is_image { [0; 2] } else { first },
                    is_reversed.map(|axis| axis && !is_image),
                );
                tiles.depth = depth.or(Some(flat).filter(|_| !is_sorted));
            }
            flat = if is_sorted { f32::MIN } else { flat };
        }
        trees::stand_together(&mut self.layers, &tileset.0, &self.catalog);
        let mut own_cells = Self::empty_layer(tile_size, origin, [1.0; 4]);
        own_cells.layout = layout;
        let mut level = Level {
            name: String::new(),
            siblings: Vec::new(),
            bounds,
            world_position: None,
            background: None,
            properties: Properties::default(),
            map,
            bytes: own_pixels + self.budget.bytes() + tileset.len() * (size_of::<Picture>() + 4),
            layers: self.layers,
            tileset,
            catalog: self.catalog,
            size,
            tile_size,
            layout,
            slanted_cells: (layout != Layout::Square && !is_infinite).then_some(own_cells),
            neighbors: Vec::new(),
            references: BTreeMap::new(),
            is_y_up: false,
            _images: self.images,
        };
        level.map = level.map_split(level.split_needed()).map_err(LevelError::TooLarge)?;
        Ok(level)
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
    pixels::copy(sheet.texture(), frame.rect, &mut pixels, frame.size[0], corner);
    Ok(Texture::new(frame.size[0], frame.size[1], pixels)?)
}
