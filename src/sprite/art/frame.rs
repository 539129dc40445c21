//! One picture of a clip.

use crate::geom::point;
use glam::Vec2;

/// A part of a texture, and how long it shows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    /// The left, top, width and height of its pixels in the texture.
    pub rect: [u32; 4],
    /// How long it shows.
    pub seconds: f32,
    /// The width and height before clear edges were trimmed away.
    pub size: [u32; 2],
    /// Where `rect` lies within that.
    pub offset: [i32; 2],
    /// The point that stands on the sprite's position, in pixels from the untrimmed top left.
    pub pivot: Vec2,
}

impl Frame {
    /// An untrimmed frame that stands on its feet: the pivot is the middle of its bottom edge.
    pub fn new(rect: [u32; 4], seconds: f32) -> Self {
        let [_, _, width, height] = rect;
        Self {
            rect,
            seconds,
            size: [width, height],
            offset: [0, 0],
            pivot: Vec2::new(width as f32 / 2.0, height as f32),
        }
    }

    /// Sets the pivot as a fraction of the untrimmed size: `[0.5, 0.5]` is the centre.
    #[must_use]
    pub fn with_anchor(self, anchor: impl Into<[f32; 2]>) -> Self {
        Self { pivot: point(anchor) * Vec2::from(self.size.map(|side| side as f32)), ..self }
    }
}
