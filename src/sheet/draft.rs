//! What every reader produces, and the checks that turn it into a sheet.

use super::error::{Result, refuse};
use super::pack::{Picture, pack};
use super::{Sheet, limits};
use crate::sprite::{Clip, Direction, Frame, SpriteError, Texture};
use glam::Vec2;

/// For files that give no durations.
pub(super) const DEFAULT_SECONDS: f32 = 0.1;

#[derive(Clone, Debug)]
pub(super) struct Tag {
    pub name: String,
    pub frames: Vec<usize>,
    pub direction: Direction,
    pub repeat: u32,
}

#[derive(Debug, Default)]
pub(super) struct Draft {
    pub names: Vec<String>,
    /// Their `rect` is replaced once the pictures have their places.
    pub frames: Vec<Frame>,
    pub pictures: Vec<Picture>,
    pub tags: Vec<Tag>,
    tagged_frames: usize,
}

impl Draft {
    pub fn add_frame(&mut self, name: String, frame: Frame, picture: Picture) -> Result<()> {
        let index = self.frames.len();
        let rect = picture.stored();
        let (width, height) = (picture.page.width(), picture.page.height());
        if rect[0].saturating_add(rect[2]) > width || rect[1].saturating_add(rect[3]) > height {
            return Err(SpriteError::FrameOutside { frame: index, rect, width, height }.into());
        }
        limits::check_frames(index + 1)?;
        limits::check_size("a frame", frame.size)?;
        self.names.push(name);
        self.frames.push(frame);
        self.pictures.push(picture);
        Ok(())
    }

    /// After the frames, here and below.
    pub fn add_range(
        &mut self,
        name: String,
        [from, to]: [u32; 2],
        direction: Direction,
        repeat: u32,
    ) -> Result<()> {
        if from > to {
            refuse!(Invalid, "the tag \"{name}\" runs backwards, from frame {from} to {to}");
        }
        if to as usize >= self.frames.len() {
            refuse!(
                Invalid,
                "the tag \"{name}\" ends at frame {to}, past the last of {} frames",
                self.frames.len()
            );
        }
        self.add_tag(Tag {
            name,
            frames: (from as usize..=to as usize).collect(),
            direction,
            repeat,
        })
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
        self.tags.push(tag);
        Ok(())
    }

    /// Each of an Aseprite slice's keys gives the pivot from its frame until the next key.
    pub fn set_pivots(&mut self, mut keys: Vec<(u32, Vec2)>) {
        keys.sort_by_key(|key| key.0);
        for (index, frame) in self.frames.iter_mut().enumerate() {
            let key = keys[..keys.partition_point(|key| key.0 as usize <= index)].last();
            frame.pivot = key.map_or(frame.pivot, |key| key.1);
        }
    }

    /// Keeps the image as it is where it can, and packs a new one where it cannot.
    pub fn finish(self) -> Result<Sheet> {
        limits::check_frames(self.frames.len())?;
        let page = self.pictures[0].page.clone();
        if self.pictures.iter().all(|picture| picture.page == page && !picture.rotated) {
            let rects: Vec<_> = self.pictures.iter().map(|picture| picture.rect).collect();
            self.finish_on(page, &rects)
        } else {
            let (atlas, rects) = pack(&self.pictures)?;
            self.finish_on(atlas, &rects)
        }
    }

    pub fn finish_on(mut self, texture: Texture, rects: &[[u32; 4]]) -> Result<Sheet> {
        self.frames.iter_mut().zip(rects).for_each(|(frame, &rect)| frame.rect = rect);
        let all = Clip::new(&texture, self.frames)?;
        let clip = |tag: &Tag| -> Result<Clip> {
            let clip = Clip::new(&texture, tag.frames.iter().map(|&index| all.frames()[index]))?;
            Ok(clip.with_direction(tag.direction).with_repeat(tag.repeat).with_name(&tag.name))
        };
        Ok(Sheet {
            clips: self.tags.iter().map(clip).collect::<Result<_>>()?,
            all,
            names: self.names,
            tags: self.tags,
            image: None,
        })
    }
}
