//! The ways to make a sheet from bytes, from a grid or from other sheets.

use super::atlas::Files;
use super::contents::Sheet;
use super::draft::{self, Draft};
use super::error::{SheetError, refuse};
use super::pack::{self, Picture};
use super::syntax::text;
use super::{aseprite, gdx, json, limits, starling};
use crate::sprite::{Frame, Texture};

impl Sheet {
    /// Reads an `.aseprite` or `.ase` file. Visible layers are merged, and frames are trimmed and packed.
    ///
    /// # Errors
    /// If it is corrupt or too large, or uses something that would be drawn wrongly.
    pub fn from_aseprite(file: &[u8]) -> Result<Self, SheetError> {
        aseprite::read(file, None)
    }

    /// Reads just one layer or group of an `.aseprite` file, even if it is hidden. Give its name, or its
    /// path as in [`layer_names`](Self::layer_names). Through [`Assets`](crate::Assets), load
    /// `hero.aseprite#hat`.
    ///
    /// # Errors
    /// If the file cannot be read, or if no layer or several have that name.
    pub fn from_aseprite_layer(file: &[u8], layer: &str) -> Result<Self, SheetError> {
        aseprite::read(file, Some(layer))
    }

    /// Reads an Aseprite or TexturePacker JSON file and its PNG. Load a sheet that has several images
    /// through [`Assets`](crate::Assets).
    ///
    /// ```
    /// let (json, png) = (std::fs::read("assets/actors.json")?, std::fs::read("assets/actors.png")?);
    /// let sheet = sward::Sheet::from_json(&json, &png)?;
    /// assert_eq!(sheet.clip("hero_walk")?.frames().len(), 4);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If either is corrupt or too large, or they do not fit each other.
    pub fn from_json(json: &[u8], png: &[u8]) -> Result<Self, SheetError> {
        Self::from_atlas(json, png)
    }

    /// Reads any of the formats that are text beside one PNG: JSON, Starling's XML or libGDX's `.atlas`.
    ///
    /// # Errors
    /// If either file is corrupt or too large, or they do not fit each other.
    #[doc(alias = "xml", alias = "starling", alias = "sparrow", alias = "libgdx", alias = "spine")]
    pub fn from_atlas(text: &[u8], png: &[u8]) -> Result<Self, SheetError> {
        read_atlas(text, &mut OneImage(Some(png)))
    }

    /// Cuts a texture into frames of this width and height, row by row, which last `seconds` each.
    /// [`cut`](Self::cut) then makes clips of them.
    ///
    /// # Errors
    /// If they do not divide the texture evenly, or there are too many.
    pub fn from_grid(
        texture: &Texture,
        [width, height]: [u32; 2],
        seconds: f32,
    ) -> Result<Self, SheetError> {
        if !(texture.width().is_multiple_of(width) && texture.height().is_multiple_of(height)) {
            refuse!(
                Invalid,
                "an image of {} x {} does not divide into frames of {width} x {height}",
                texture.width(),
                texture.height()
            );
        }
        Self::from_spaced_grid(texture, [width, height], [0, 0], [0, 0], seconds)
    }

    /// Cuts a grid that starts `margin` from the left and the top, and has `spacing` between its frames.
    /// What is left over at the right and the bottom is ignored, as in Tiled.
    ///
    /// # Errors
    /// If no frame fits, or there are too many.
    #[doc(alias = "padding")]
    pub fn from_spaced_grid(
        texture: &Texture,
        size: [u32; 2],
        margin: [u32; 2],
        spacing: [u32; 2],
        seconds: f32,
    ) -> Result<Self, SheetError> {
        let whole = [texture.width(), texture.height()];
        let step = [0, 1].map(|axis| size[axis].saturating_add(spacing[axis]));
        let count = |axis: usize| {
            let room = whole[axis]
                .checked_sub(margin[axis])?
                .checked_sub(size[axis])
                .filter(|_| size[axis] > 0)?;
            Some(room / step[axis] + 1)
        };
        let Some((columns, rows)) = count(0).zip(count(1)) else {
            refuse!(
                Invalid,
                "an image of {} x {} has no room for a frame of {} x {} inside its margin",
                whole[0],
                whole[1],
                size[0],
                size[1]
            );
        };
        limits::check_frames((columns * rows) as usize)?;
        let mut draft = Draft::default();
        for index in 0..columns * rows {
            let rect = [
                margin[0] + index % columns * step[0],
                margin[1] + index / columns * step[1],
                size[0],
                size[1],
            ];
            draft.add_frame(
                index.to_string(),
                Frame::new(rect, seconds),
                Picture::upright(texture, rect),
            )?;
        }
        draft.finish()
    }

    /// Copies of the sheets that share one texture, so that their sprites draw in one batch. Each
    /// frame's edge is repeated one pixel outwards, so no filter can bleed a neighbour into it.
    ///
    /// ```
    /// # use sward::{Assets, Folder, Sheet};
    /// # let mut assets = Assets::new(Folder::new("assets"));
    /// let (actors, meadow) = (assets.get::<Sheet>("actors.json")?, assets.get::<Sheet>("meadow.json")?);
    /// let packed = Sheet::pack([&*actors, &*meadow])?;
    /// assert_eq!(packed[0].texture(), packed[1].texture());
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If they do not fit one texture, or one has no pixels.
    pub fn pack<'a>(sheets: impl IntoIterator<Item = &'a Self>) -> Result<Vec<Self>, SheetError> {
        let sheets: Vec<_> = sheets.into_iter().collect();
        let pictures = sheets.iter().flat_map(|sheet| {
            sheet.frames().iter().map(|frame| Picture::upright(sheet.texture(), frame.rect))
        });
        let (atlas, rects) = pack::pack(&pictures.collect::<Vec<_>>())?;
        let mut rects = rects.as_slice();
        let repack = |sheet: &Self| {
            let own;
            (own, rects) = rects.split_at(sheet.frames().len());
            draft::assemble(sheet.about.clone(), sheet.frames(), &atlas, own)
        };
        sheets.into_iter().map(repack).collect()
    }
}

/// Reads any of the formats that are text beside an image. They are told apart by content.
pub(super) fn read_atlas<F: Files>(file: &[u8], files: &mut F) -> Result<Sheet, F::Error> {
    let text = text::decode(file, limits::MAX_TEXT_BYTES)?;
    match text.as_bytes()[0] {
        b'{' => json::read(&text, files),
        b'<' => starling::read(&text, files),
        _ if gdx::is_atlas(&text) => gdx::read(&text, files),
        _ => {
            let message = "it is not a PNG image, an Aseprite file or a JSON sheet, nor a Starling or libGDX atlas";
            Err(SheetError::Invalid(message.into()).into())
        }
    }
}

/// The bytes of a PNG, for the first image that a sheet asks for.
struct OneImage<'a>(Option<&'a [u8]>);

impl Files for OneImage<'_> {
    type Error = SheetError;

    fn image(&mut self, _: Option<&str>, _: bool) -> Result<Texture, SheetError> {
        match self.0.take() {
            Some(png) => Texture::from_png(png),
            None => refuse!(Unsupported, "it has several images, so load it through `Assets`"),
        }
    }

    fn related(&mut self, _: &str) -> Result<Option<Vec<u8>>, SheetError> {
        Ok(None)
    }
}
