//! Reads sprite-sheet files into clips and textures.

mod aseprite;
mod draft;
mod error;
mod gdx;
mod json;
mod limits;
mod load;
mod names;
mod pack;
mod png;
mod slice;
mod sort;
mod starling;
mod text;

pub use error::SheetError;
pub use slice::Slice;

use crate::asset::Handle;
use crate::sprite::{Clip, Frame, Texture};
use draft::{About, Draft};
use error::{quoted_list, refuse};
use pack::Picture;
use std::{fmt, sync::Arc};

/// The frames of one texture, and a [`Clip`] for each tag. It needs the feature `sheet`.
///
/// Load one through [`Assets`](crate::Assets), or straight from bytes:
///
/// ```
/// use sward::{Assets, Folder, Sheet};
///
/// let mut assets = Assets::new(Folder::new("assets"));
/// let sheet = assets.get::<Sheet>("actors.json")?;
/// let walk = sheet.clip("hero_walk")?;
/// assert_eq!(walk.frames().len(), 4);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Formats
/// Aseprite's and TexturePacker's JSON, Starling's XML and libGDX's `.atlas`, each with its PNG; `.aseprite` files; and PNG
/// strips and grids. A frame with no pivot of its own stands on the middle of its bottom edge, and one with no duration lasts 100 ms.
///
/// # Limits
/// An image, a frame and a packed texture are at most 8,192 pixels a side, and a sheet's images have 2²⁷ pixels in all. A file has at
/// most 65,536 frames, 2¹⁷ tags with 2²⁰ frames over them all, 2¹⁷ keys in its slices, 64 MiB of text and 2²¹ JSON values. An
/// `.aseprite` file has at most 1,024 layers in groups 32 deep, 2²¹ cels of 2²⁶ pixels each, 2²⁵ pixels in its tilesets, and 2³⁰ to
/// draw over all its different frames.
#[doc(alias = "atlas", alias = "spritesheet", alias = "aseprite", alias = "texturepacker")]
#[derive(Clone)]
pub struct Sheet {
    all: Clip,
    clips: Vec<Clip>,
    about: Arc<About>,
    series: Arc<[names::Series]>,
    /// The asset that the texture came from, which the store counts by itself.
    image: Option<Handle<Texture>>,
}

impl Sheet {
    /// From an `.aseprite` or `.ase` file. Visible layers are merged, and frames are trimmed and packed.
    ///
    /// # Errors
    /// If it is corrupt or too large, or uses something that would be drawn wrongly.
    pub fn from_aseprite(file: &[u8]) -> Result<Self, SheetError> {
        aseprite::read(file, None)
    }

    /// The same with just one layer or group, even if it is hidden: by its name, or as in [`layer_names`](Self::layer_names).
    /// Through [`Assets`](crate::Assets), that is `hero.aseprite#hat`.
    ///
    /// # Errors
    /// As there, or if not exactly one has that name.
    pub fn from_aseprite_layer(file: &[u8], layer: &str) -> Result<Self, SheetError> {
        aseprite::read(file, Some(layer))
    }

    /// From an Aseprite or TexturePacker JSON file and the bytes of its PNG. One with several images
    /// has to be loaded through [`Assets`](crate::Assets).
    ///
    /// # Errors
    /// If either is corrupt or too large, or they do not fit each other.
    pub fn from_json(json: &[u8], png: &[u8]) -> Result<Self, SheetError> {
        Self::from_atlas(json, png)
    }

    /// As [`from_json`](Self::from_json), for any of the formats that are text beside a PNG.
    ///
    /// # Errors
    /// As there.
    #[doc(alias = "xml", alias = "starling", alias = "sparrow", alias = "libgdx", alias = "spine")]
    pub fn from_atlas(text: &[u8], png: &[u8]) -> Result<Self, SheetError> {
        text::read(text, &mut OneImage(Some(png)))
    }

    /// From a texture that is a grid of frames of this width and height, row by row, of `seconds` each.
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

    /// From a grid that starts `margin` from the left and the top, and has `spacing` between its frames. What is left over at the
    /// right and the bottom is passed over, as Tiled does.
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

    /// What its frames are cut from.
    pub fn texture(&self) -> &Texture {
        self.all.texture()
    }

    /// Every frame, in file order.
    pub fn frames(&self) -> &[Frame] {
        self.all.frames()
    }

    /// A clip for each tag, in file order.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    /// The clip of the first tag with this name, or else a still of [the frame](Self::find_frame) with it, or else [the series](Self::series).
    ///
    /// Where a sheet has its layers apart, their clips are called `walk (hat)`. Where it has several sprites, `slime #idle` finds one's tag.
    ///
    /// # Errors
    /// If there is none. The message lists the tags and series that there are.
    pub fn clip(&self, name: &str) -> Result<Clip, SheetError> {
        let tags = || self.about.tags.iter();
        let tag = tags()
            .position(|tag| tag.name == name)
            .or_else(|| tags().position(|tag| tag.alias.as_deref() == Some(name)));
        match (tag, tag.is_none().then(|| self.find_frame(name)).flatten()) {
            (Some(tag), _) => Ok(self.clips[tag].clone()),
            (_, Some(frame)) => Ok(self.cut([frame])?.with_name(name)),
            _ => self.series(name).or_else(|_| {
                let (tags, series) = (quoted_list(tags().map(|tag| &tag.name)), quoted_list(self.all_series().map(|(name, _)| name)));
                refuse!(Invalid, "the sheet has no tag or frame called \"{name}\"; its tags are {tags}, and its series {series}")
            }),
        }
    }

    /// A loop of these frames: for sheets with no tags.
    ///
    /// # Errors
    /// If there are none, or one is past the last frame.
    pub fn cut(&self, frames: impl IntoIterator<Item = usize>) -> Result<Clip, SheetError> {
        let frame = |index: usize| match self.frames().get(index) {
            Some(&frame) => Ok(frame),
            None => {
                refuse!(Invalid, "frame {index} is past the last of {} frames", self.frames().len())
            }
        };
        let frames = frames
            .into_iter()
            .take(Clip::MAX_FRAMES + 1)
            .map(frame)
            .collect::<Result<Vec<_>, _>>()?;
        self.clip_of(frames)
    }

    fn clip_of(&self, frames: Vec<Frame>) -> Result<Clip, SheetError> {
        Ok(Clip::new(self.texture(), frames)?.with_blend(self.about.blend))
    }

    /// Which of [`frames`](Self::frames) make up the clip at this place in [`clips`](Self::clips).
    pub fn frames_of(&self, clip: usize) -> Option<&[usize]> {
        self.about.tags.get(clip).map(|tag| tag.frames.as_slice())
    }

    /// The layers and groups of an `.aseprite` file, from the back, as in `body/arm`.
    pub fn layer_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.about.layers.iter().map(String::as_str)
    }

    /// The scale that the file says it was exported at, or 1. Frames are in the image's own pixels, so draw them at its inverse to get the art's size.
    pub fn scale(&self) -> f32 {
        self.about.scale
    }
}

/// The bytes of a PNG, for the first image that a sheet asks for.
struct OneImage<'a>(Option<&'a [u8]>);

impl text::Files for OneImage<'_> {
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

impl fmt::Debug for Sheet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sheet")
            .field("frames", &self.frames().len())
            .field("clips", &self.clips)
            .finish()
    }
}
