//! Finds a sheet's clips, frames, series and slices by name.

use super::contents::Sheet;
use super::error::{Result, quoted_list, refuse};
use super::names::without_extension;
use super::slice::Slice;
use crate::sprite::{Clip, Frame};
use glam::{I64Vec2, Vec2};

/// Clips and frames by name.
impl Sheet {
    /// Finds a clip by name, in O(tags + frames). It is the first tag with this name, or else a still of
    /// [the frame](Self::find_frame) with this name, or else [the series](Self::series).
    ///
    /// In a sheet exported with "Split Layers", `walk (hat)` is one layer's clip. In a sheet of several
    /// sprites, `slime #idle` is one sprite's.
    ///
    /// ```
    /// # let mut assets = sward::Assets::new(sward::Folder::new("assets"));
    /// let sheet = assets.get::<sward::Sheet>("actors.json")?;
    /// assert_eq!(sheet.clip("hero_walk")?.name(), "hero_walk");
    /// assert!(sheet.clip("hero_wlak").unwrap_err().to_string().contains("hero_walk"));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If there is none. The message lists the tags and series that there are.
    pub fn clip(&self, name: &str) -> Result<Clip> {
        let tags = || self.about.tags.iter();
        let tag = tags()
            .position(|tag| tag.name == name)
            .or_else(|| tags().position(|tag| tag.alias.as_deref() == Some(name)));
        if let Some(tag) = tag {
            return Ok(self.clips[tag].clone());
        }
        if let Some(frame) = self.find_frame(name) {
            return Ok(self.cut([frame])?.with_name(name));
        }
        self.series(name).or_else(|_| {
            let tags = quoted_list(tags().map(|tag| &tag.name));
            let series = quoted_list(self.all_series().map(|(name, _)| name));
            let known = format!("its tags are {tags}, and its series {series}");
            refuse!(Invalid, "the sheet has no tag or frame called \"{name}\"; {known}")
        })
    }

    /// The name of each of [`frames`](Self::frames). A grid or an `.aseprite` file numbers them from 0.
    pub fn frame_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.about.names.iter().map(String::as_str)
    }

    /// The index of the first frame with this name, which may be given with or without its extension.
    pub fn find_frame(&self, name: &str) -> Option<usize> {
        let loosely = |own: &str| without_extension(own) == name || own == without_extension(name);
        self.frame_names()
            .position(|own| own == name)
            .or_else(|| self.frame_names().position(loosely))
    }

    /// A loop of the frames called `name` and a number, in number order: `boom` for `boom 1.png` to `boom 27.png`.
    ///
    /// # Errors
    /// If there are none. The message lists the series that there are.
    #[doc(alias = "sequence", alias = "prefix")]
    pub fn series(&self, name: &str) -> Result<Clip> {
        let Some(series) = self.series.iter().find(|series| series.name == name) else {
            let names = quoted_list(self.all_series().map(|(name, _)| name));
            refuse!(Invalid, "the sheet has no series called \"{name}\"; its series are {names}");
        };
        Ok(self.cut(series.frames.iter().copied())?.with_name(name))
    }

    /// The name of each [`series`](Self::series) of two frames or more, and which of [`frames`](Self::frames) it has.
    pub fn all_series(&self) -> impl Iterator<Item = (&str, &[usize])> {
        let several = self.series.iter().filter(|series| series.frames.len() > 1);
        several.map(|series| (series.name.as_str(), series.frames.as_slice()))
    }
}

/// Slices, which only Aseprite's files have.
impl Sheet {
    /// The names of the slices, in file order.
    pub fn slice_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.about.slices.iter().map(|slice| slice.name.as_str())
    }

    /// Where the slice of this name is in the frame with this index, if that frame has it. Use it for a
    /// hitbox, or for the hand that holds a sword.
    pub fn slice(&self, name: &str, frame: usize) -> Option<Slice> {
        self.slices_called(name)(frame)
    }

    /// A function from a frame's index to its slice. Each sprite of a sheet may have a slice of this name.
    fn slices_called(&self, name: &str) -> impl Fn(usize) -> Option<Slice> {
        let mut named: Vec<_> =
            self.about.slices.iter().filter(|slice| slice.name == name).collect();
        named.dedup_by_key(|slice| &slice.frames);
        move |frame| {
            let keys = named.iter().find(|slice| slice.frames.contains(&frame))?;

            keys.at(*self.about.source_frames.get(frame)?)
        }
    }

    /// A loop of what the slice covers in each frame that has it: for a file of icons or buttons.
    ///
    /// # Errors
    /// If there is no such slice. The message lists those that there are.
    pub fn slice_clip(&self, name: &str) -> Result<Clip> {
        let slice_in = self.slices_called(name);
        let frames = self.frames().iter().enumerate();
        let frames: Vec<_> =
            frames.filter_map(|(index, frame)| Some(cropped(frame, slice_in(index)?))).collect();
        if frames.is_empty() {
            refuse!(
                Invalid,
                "the sheet has no slice called \"{name}\"; its slices are {}",
                quoted_list(self.slice_names())
            );
        }
        Ok(self.clip_of(frames)?.with_name(name))
    }
}

/// The part of a trimmed frame that a slice covers, as a frame of the slice's size.
fn cropped(frame: &Frame, slice: Slice) -> Frame {
    let [x, y, width, height] = frame.rect.map(i64::from);
    let (corner, offset) =
        (slice.bounds.min.as_i64vec2(), I64Vec2::from(frame.offset.map(i64::from)));
    let within =
        |at: Vec2| (at.as_i64vec2() - offset).clamp(I64Vec2::ZERO, I64Vec2::new(width, height));
    let (min, max) = (within(slice.bounds.min), within(slice.bounds.max));
    let size = slice.bounds.size();
    Frame {
        rect: [x + min.x, y + min.y, max.x - min.x, max.y - min.y].map(|value| value as u32),
        size: size.as_uvec2().into(),
        offset: (offset + min - corner).as_ivec2().into(),
        pivot: slice.pivot.map_or(size * Vec2::new(0.5, 1.0), |pivot| pivot - slice.bounds.min),
        ..*frame
    }
}
