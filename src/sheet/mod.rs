//! Reads sprite-sheet files into clips and textures.

mod aseprite;
mod draft;
mod error;
mod json;
mod json_value;
mod limits;
mod load;
mod pack;
mod png;

pub use error::SheetError;

use crate::asset::Handle;
use crate::sprite::{Clip, Frame, Texture};
use draft::{Draft, Tag};
use error::refuse;
use pack::Picture;
use std::fmt;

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
/// Aseprite and TexturePacker JSON with its PNG, `.aseprite` files, and PNG strips and grids. A frame
/// with no pivot of its own stands on the middle of its bottom edge, and one with no duration lasts 100 ms.
///
/// # Limits
/// An image, a frame and a packed texture are at most 8,192 pixels a side. A file has at most 65,536
/// frames, 1,024 layers, 2²⁰ frames over all its tags, 2²⁸ pixels in all, and 64 MiB of JSON.
#[derive(Clone)]
pub struct Sheet {
    all: Clip,
    names: Vec<String>,
    tags: Vec<Tag>,
    clips: Vec<Clip>,
    /// The asset that the texture came from, which the store counts by itself.
    image: Option<Handle<Texture>>,
}

impl Sheet {
    /// From an `.aseprite` or `.ase` file. Visible layers are merged, and frames are trimmed and packed.
    ///
    /// # Errors
    /// If it is corrupt or too large, or uses something that would be drawn wrongly.
    pub fn from_aseprite(file: &[u8]) -> Result<Self, SheetError> {
        aseprite::read(file)
    }

    /// From an Aseprite or TexturePacker JSON file and the bytes of its PNG. One with several images
    /// has to be loaded through [`Assets`](crate::Assets).
    ///
    /// # Errors
    /// If either is corrupt or too large, or they do not fit each other.
    pub fn from_json(json: &[u8], png: &[u8]) -> Result<Self, SheetError> {
        let mut png = Some(png);
        json::read(json, |_| match png.take() {
            Some(png) => Texture::from_png(png),
            None => refuse!(Unsupported, "it has several images, so load it through `Assets`"),
        })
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
        let columns = texture.width() / width;
        let rows = texture.height() / height;
        limits::check_frames((columns * rows) as usize)?;
        let mut draft = Draft::default();
        for index in 0..columns * rows {
            let rect = [index % columns * width, index / columns * height, width, height];
            draft.add_frame(
                index.to_string(),
                Frame::new(rect, seconds),
                Picture { page: texture.clone(), rect, rotated: false },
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
            sheet.frames().iter().map(|frame| Picture {
                page: sheet.texture().clone(),
                rect: frame.rect,
                rotated: false,
            })
        });
        let (atlas, rects) = pack::pack(&pictures.collect::<Vec<_>>())?;
        let mut rects = rects.as_slice();
        let repack = |sheet: &Self| {
            let mut draft = Draft::default();
            draft.names = sheet.names.clone();
            draft.frames = sheet.frames().to_vec();
            draft.tags = sheet.tags.clone();
            let own;
            (own, rects) = rects.split_at(draft.frames.len());
            draft.finish_on(atlas.clone(), own)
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

    /// The clip of the first tag with this name, or else a still of the frame with it.
    ///
    /// # Errors
    /// If there is neither. The message lists the tags that there are.
    pub fn clip(&self, name: &str) -> Result<Clip, SheetError> {
        if let Some(clip) = self.clips.iter().find(|clip| clip.name() == name) {
            return Ok(clip.clone());
        }
        let Some(index) = self.names.iter().position(|frame| frame == name) else {
            let tags: Vec<_> = self.clips.iter().map(Clip::name).take(40).collect();
            refuse!(
                Invalid,
                "the sheet has no tag or frame called \"{name}\"; its tags are {tags:?}"
            );
        };
        Ok(self.cut([index])?.with_name(name))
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
        Ok(Clip::new(self.texture(), frames)?)
    }

    /// Which of [`frames`](Self::frames) make up the clip at this place in [`clips`](Self::clips).
    pub fn frames_of(&self, clip: usize) -> Option<&[usize]> {
        self.tags.get(clip).map(|tag| tag.frames.as_slice())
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
