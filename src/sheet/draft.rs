//! What every reader produces, and the checks that turn it into a sheet.

use super::error::{Result, refuse};
use super::pack::{Picture, pack};
use super::slice::SliceKeys;
use super::{Sheet, limits, names};
use crate::sprite::{Blend, Clip, Direction, Frame, SpriteError, Texture};
use std::sync::Arc;

/// For files that give no durations.
pub(super) const DEFAULT_SECONDS: f32 = 0.1;

#[derive(Clone, Debug)]
pub(super) struct Tag {
    pub name: String,
    /// Another name that finds it, where a sheet has several layers or sprites.
    pub alias: Option<String>,
    pub frames: Vec<usize>,
    pub direction: Direction,
    pub repeat: u32,
}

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

/// All of a sheet that packing leaves as it is.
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
    /// The most digits at the end of a name that are its number in a series.
    pub most_digits: usize,
}

#[derive(Debug)]
pub(super) struct Draft {
    pub about: About,
    /// Their `rect` is replaced once the pictures have their places.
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
            most_digits: 18,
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

    /// For the picture of the next frame.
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

    /// For a tag that counts the sheet's own frames, once they are all there.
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

    /// Keeps the image as it is where it can, and packs a new one where it cannot.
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
