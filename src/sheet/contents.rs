//! A finished sheet, and its parts by number.

use super::error::{SheetError, refuse};
use super::{names, slice::SliceKeys};
use crate::asset::Handle;
use crate::sprite::{Blend, Clip, Direction, Frame, Texture};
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
/// Text is UTF-8, or UTF-16 with a byte-order mark.
///
/// # Limits
/// An image, a frame and a packed texture are at most 8,192 pixels a side, and a sheet's images have 2²⁷ pixels in all. A file has at
/// most 65,536 frames, 2¹⁷ tags with 2²⁰ frames over them all, 2¹⁷ keys in its slices, 64 MiB of text and 2²² items in a JSON list. An
/// `.aseprite` file has at most 1,024 layers in groups 32 deep, 2²¹ cels of 2²⁶ pixels each, 2²⁵ pixels in its tilesets, and 2³⁰ to
/// draw over all its different frames.
#[doc(alias = "atlas", alias = "spritesheet", alias = "aseprite", alias = "texturepacker")]
#[derive(Clone)]
pub struct Sheet {
    pub(super) all: Clip,
    pub(super) clips: Vec<Clip>,
    pub(super) about: Arc<About>,
    pub(super) series: Arc<[names::Series]>,
    /// The asset that the texture came from, if any. The store counts its memory separately.
    pub(super) image: Option<Handle<Texture>>,
}

/// The parts of a sheet that do not depend on its texture, and that its packed copies share.
#[derive(Clone, Debug)]
pub(super) struct About {
    pub names: Vec<String>,
    /// For each frame, its number in the sprite that it was exported from.
    pub source_frames: Vec<u32>,
    pub tags: Vec<Tag>,
    pub slices: Vec<SliceKeys>,
    pub layers: Vec<String>,
    pub scale: f32,
    pub blend: Blend,
    /// At most this many digits at the end of a frame's name are its number in a series.
    pub most_digits: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Tag {
    pub name: String,
    /// A second name for the clip, such as `slime #idle`, in a sheet of several layers or sprites.
    pub alias: Option<String>,
    pub frames: Vec<usize>,
    pub direction: Direction,
    pub repeat: u32,
}

impl Sheet {
    /// The texture that its frames are cut from.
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

    /// A looping clip of the frames with these indices, for a sheet with no tags.
    ///
    /// ```
    /// # use sward::{Sheet, Texture};
    /// let texture = Texture::new(64, 16, vec![255; 64 * 16 * 4])?;
    /// let sheet = Sheet::from_grid(&texture, [16, 16], 0.1)?;
    /// let blink = sheet.cut([0, 3, 0])?;
    /// assert_eq!(blink.frames()[1].rect, [48, 0, 16, 16]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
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

    pub(super) fn clip_of(&self, frames: Vec<Frame>) -> Result<Clip, SheetError> {
        Ok(Clip::new(self.texture(), frames)?.with_blend(self.about.blend))
    }

    /// The indices in [`frames`](Self::frames) of the clip with this index in [`clips`](Self::clips).
    pub fn frames_of(&self, clip: usize) -> Option<&[usize]> {
        self.about.tags.get(clip).map(|tag| tag.frames.as_slice())
    }

    /// The layers and groups of an `.aseprite` file, from the back, as in `body/arm`.
    pub fn layer_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.about.layers.iter().map(String::as_str)
    }

    /// The scale that the file says it was exported at, or 1. Frames are measured in the image's own
    /// pixels, so drawing them at `1.0 / scale` gives the size of the original art.
    pub fn scale(&self) -> f32 {
        self.about.scale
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
