//! What every reader produces, and the checks that turn it into a sheet.

use super::contents::{About, Sheet, Tag};
use super::error::{Result, refuse};
use super::pack::{Picture, pack};
use super::{limits, names};
use crate::sprite::{Blend, Clip, Direction, Frame, SpriteError, Texture};
use std::sync::Arc;

/// How long a frame lasts if its file does not say.
pub(super) const DEFAULT_SECONDS: f32 = 0.1;

/// A tag as Aseprite has it: over the frames of its own sprite, with both ends included.
#[derive(Clone, Debug)]
pub(super) struct TagRange {
    pub name: String,
    pub from: u32,
    pub to: u32,
    pub direction: Direction,
    pub repeat: u32,
}

impl TagRange {
    /// The tag for this range, once its frames have been found in the sheet.
    pub fn over(&self, frames: Vec<usize>) -> Tag {
        Tag {
            name: self.name.clone(),
            alias: None,
            frames,
            direction: self.direction,
            repeat: self.repeat,
        }
    }

    pub fn check_forwards(&self) -> Result<()> {
        let Self { name, from, to, .. } = self;
        if from > to {
            refuse!(Invalid, "the tag \"{name}\" runs backwards, from frame {from} to {to}");
        }
        Ok(())
    }
}

/// A sheet while it is being read.
#[derive(Debug)]
pub(super) struct Draft {
    pub about: About,
    /// Each frame's `rect` is replaced in `finish`, once its picture has a place in the texture.
    frames: Vec<Frame>,
    pictures: Vec<Picture>,
    tagged_frames: usize,
}

impl Default for Draft {
    fn default() -> Self {
        let (names, source_frames, tags, slices, layers) = Default::default();
        let about = About {
            names,
            source_frames,
            tags,
            slices,
            layers,
            scale: 1.0,
            blend: Blend::Alpha,
            most_digits: names::MAX_DIGITS,
        };
        Self { about, frames: Vec::new(), pictures: Vec::new(), tagged_frames: 0 }
    }
}

impl Draft {
    pub fn add_frame(&mut self, name: String, frame: Frame, picture: Picture) -> Result<()> {
        let index = self.frames.len();
        self.check_inside(&picture)?;
        limits::check_frames(index + 1)?;
        limits::check_size("a frame", frame.size)?;
        self.about.names.push(name);
        self.about.source_frames.push(index as u32);
        self.frames.push(frame);
        self.pictures.push(picture);
        Ok(())
    }

    /// Checks that the picture of the next frame lies inside its image.
    pub fn check_inside(&self, picture: &Picture) -> Result<()> {
        let (rect, width, height) = (picture.stored(), picture.page.width(), picture.page.height());
        if rect[0].saturating_add(rect[2]) > width || rect[1].saturating_add(rect[3]) > height {
            return Err(SpriteError::FrameOutside {
                frame: self.frames.len(),
                rect,
                width,
                height,
            }
            .into());
        }
        Ok(())
    }

    /// Adds a tag whose range counts the sheet's own frames. All the frames have been added by now.
    pub fn add_range(&mut self, range: TagRange) -> Result<()> {
        let (TagRange { name, from, to, .. }, count) = (&range, self.frames.len());
        range.check_forwards()?;
        if *to as usize >= count {
            refuse!(
                Invalid,
                "the tag \"{name}\" ends at frame {to}, past the last of {count} frames"
            );
        }
        self.add_tag(range.over((*from as usize..=*to as usize).collect()))
    }

    pub fn add_tag(&mut self, tag: Tag) -> Result<()> {
        self.tagged_frames += tag.frames.len();
        if self.tagged_frames > limits::MAX_TAGGED_FRAMES {
            refuse!(
                TooLarge,
                "its tags have more than the limit of {} frames in all",
                limits::MAX_TAGGED_FRAMES
            );
        }
        self.about.tags.push(tag);
        limits::check_items("tags", self.about.tags.len())
    }

    /// The first slice of each sprite that has a pivot gives that sprite's frames theirs.
    fn set_pivots(&mut self) {
        let mut done = std::collections::HashSet::new();
        for keys in
            self.about.slices.iter().filter(|keys| keys.has_pivot() && done.insert(&keys.frames))
        {
            for index in keys.frames.start..keys.frames.end.min(self.frames.len()) {
                let pivot = keys.at(self.about.source_frames[index]).and_then(|slice| slice.pivot);
                self.frames[index].pivot = pivot.unwrap_or(self.frames[index].pivot);
            }
        }
    }

    /// Makes the sheet. Its image is used as it is if all the frames stand upright on that one image.
    /// Otherwise they are packed into a new texture.
    pub fn finish(mut self) -> Result<Sheet> {
        limits::check_frames(self.frames.len())?;
        self.set_pivots();
        let page = self.pictures[0].page.clone();
        let (texture, rects) =
            match self.pictures.iter().all(|picture| picture.page == page && picture.turns == 0) {
                true => (page, self.pictures.iter().map(|picture| picture.rect).collect()),
                false => pack(&self.pictures)?,
            };
        assemble(Arc::new(self.about), &self.frames, &texture, &rects)
    }
}

/// The sheet whose `frames` are at `rects` in `texture`.
pub(super) fn assemble(
    about: Arc<About>,
    frames: &[Frame],
    texture: &Texture,
    rects: &[[u32; 4]],
) -> Result<Sheet> {
    debug_assert_eq!(frames.len(), rects.len());
    let frames = frames.iter().zip(rects).map(|(frame, &rect)| Frame { rect, ..*frame });
    let all = Clip::new(texture, frames)?;
    let clip = |tag: &Tag| -> Result<Clip> {
        let clip = Clip::new(texture, tag.frames.iter().map(|&index| all.frames()[index]))?;
        Ok(clip
            .with_direction(tag.direction)
            .with_repeat(tag.repeat)
            .with_name(&tag.name)
            .with_blend(about.blend))
    };
    let clips = about.tags.iter().map(clip).collect::<Result<_>>()?;
    let series = names::find_series(&about.names, about.most_digits).into();
    Ok(Sheet { all, clips, about, series, image: None })
}
