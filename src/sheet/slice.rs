//! Aseprite's slices: named rectangles that can change from frame to frame.

use super::Sheet;
use super::error::{Result, quoted_list, refuse};
use crate::geom::Bounds;
use crate::sprite::{Clip, Frame};
use glam::{I64Vec2, Vec2};
use std::ops::Range;

/// Where a slice is in one frame. Everything is in pixels from the frame's untrimmed top left.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slice {
    /// What it covers.
    pub bounds: Bounds,
    /// The middle of its nine patches, if it has them.
    pub center: Option<Bounds>,
    /// Its pivot, if it has one.
    pub pivot: Option<Vec2>,
}

impl Slice {
    /// From a file, in which `center` and `pivot` count from the slice's own corner.
    pub(super) fn new(bounds: Bounds, center: Option<Bounds>, pivot: Option<Vec2>) -> Self {
        let center = center.map(|own| Bounds::new(bounds.min + own.min, bounds.min + own.max));
        Self { bounds, center, pivot: pivot.map(|own| bounds.min + own) }
    }
}

/// One slice through time.
#[derive(Clone, Debug)]
pub(super) struct SliceKeys {
    pub name: String,
    /// The sheet's frames that come from its sprite.
    pub frames: Range<usize>,
    /// Each holds from that frame of the sprite until the next one's.
    keys: Vec<(u32, Slice)>,
}

impl SliceKeys {
    pub fn new(name: String, mut keys: Vec<(u32, Slice)>) -> Self {
        crate::sheet::sort::by_key(&mut keys, |key| [key.0.into(), 0, 0]);
        Self { name, frames: 0..usize::MAX, keys }
    }

    pub fn has_pivot(&self) -> bool {
        self.keys.iter().any(|(_, slice)| slice.pivot.is_some())
    }

    pub fn at(&self, source_frame: u32) -> Option<Slice> {
        self.keys[..self.keys.partition_point(|key| key.0 <= source_frame)].last().map(|key| key.1)
    }
}

/// Slices, which only Aseprite's files have.
impl Sheet {
    /// Their names, in file order.
    pub fn slice_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.about.slices.iter().map(|slice| slice.name.as_str())
    }

    /// Where the slice of this name is in one of [`frames`](Self::frames), if it is there: for a hitbox, or a hand to put a sword in.
    pub fn slice(&self, name: &str, frame: usize) -> Option<Slice> {
        self.slices_called(name)(frame)
    }

    fn slices_called(&self, name: &str) -> impl Fn(usize) -> Option<Slice> {
        let mut named: Vec<_> =
            self.about.slices.iter().filter(|slice| slice.name == name).collect();
        named.dedup_by_key(|slice| &slice.frames);
        move |frame| {
            let keys = named.iter().find(|slice| slice.frames.contains(&frame))?;
            // Aseprite ends a slice with an empty key.
            keys.at(*self.about.source_frames.get(frame)?)
                .filter(|slice| slice.bounds.size().min_element() > 0.0)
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
