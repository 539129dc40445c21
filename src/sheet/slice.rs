//! Aseprite's slices: named rectangles that can change from frame to frame.

use crate::geom::Bounds;
use glam::Vec2;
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
    /// Takes the values of a file, in which `center` and `pivot` count from the slice's own corner.
    pub(super) fn new(bounds: Bounds, center: Option<Bounds>, pivot: Option<Vec2>) -> Self {
        let center = center.map(|own| Bounds::new(bounds.min + own.min, bounds.min + own.max));
        Self { bounds, center, pivot: pivot.map(|own| bounds.min + own) }
    }
}

/// One slice through time.
#[derive(Clone, Debug)]
pub(super) struct SliceKeys {
    pub name: String,
    /// The indices of the sheet's frames that come from the slice's own sprite.
    pub frames: Range<usize>,
    /// Keyframes, sorted. Each applies from that frame of the sprite until the next keyframe.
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
        self.keys[..self.keys.partition_point(|key| key.0 <= source_frame)]
            .last()
            .map(|key| key.1)
            // Aseprite ends a slice with an empty key.
            .filter(|slice| slice.bounds.size().min_element() > 0.0)
    }
}
