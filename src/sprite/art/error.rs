//! What can be wrong with a texture or a clip.

use super::limits;
use std::fmt;

/// Why a [`Texture`](crate::Texture) or a [`Clip`](crate::Clip) could not be made.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the fields are what the message says")]
pub enum SpriteError {
    /// A side is zero, or over [`Texture::MAX_SIZE`](crate::Texture::MAX_SIZE).
    #[non_exhaustive]
    TextureSize { width: u32, height: u32 },
    /// The pixels are not four bytes for each of width × height.
    #[non_exhaustive]
    PixelBytes { expected: usize, found: usize },
    /// There are no frames, or more than [`Clip::MAX_FRAMES`](crate::Clip::MAX_FRAMES).
    #[non_exhaustive]
    FrameCount { found: usize },
    /// A frame reaches outside its texture.
    #[non_exhaustive]
    FrameOutside { frame: usize, rect: [u32; 4], width: u32, height: u32 },
    /// A frame's duration is negative or NaN, or its pivot is not finite.
    #[non_exhaustive]
    FrameValue { frame: usize },
    /// A strip's width is no multiple of its number of frames.
    #[non_exhaustive]
    UnevenStrip { width: u32, frames: u32 },
    /// A tileset would have no tiles, or more than [`Tileset::MAX_TILES`](crate::Tileset::MAX_TILES).
    #[non_exhaustive]
    TileCount { found: usize },
    /// An animation names a tile that is past the last.
    #[non_exhaustive]
    NoSuchTile { tile: u32, tiles: usize },
}

impl fmt::Display for SpriteError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::TextureSize { width, height } => {
                write!(
                    f,
                    "an image of {width} x {height} is outside the limits of 1 to {} a side",
                    limits::TEXTURE_SIZE
                )
            }
            Self::PixelBytes { expected, found } => {
                write!(f, "the image needs {expected} bytes of RGBA, but has {found}")
            }
            Self::FrameCount { found: 0 } => write!(f, "there are no frames"),
            Self::FrameCount { .. } => {
                write!(f, "there are more frames than the limit of {}", limits::FRAMES)
            }
            Self::FrameOutside { frame, rect: [x, y, w, h], width, height } => {
                write!(
                    f,
                    "frame {frame} ({w} x {h} at {x}, {y}) is outside its image of {width} x {height}"
                )
            }
            Self::FrameValue { frame } => write!(
                f,
                "frame {frame} has a negative or NaN duration, or a pivot that is not finite"
            ),
            Self::TileCount { found } => write!(
                f,
                "the image has {found} tiles of that size, outside the limits of 1 to {}",
                limits::TILES
            ),
            Self::NoSuchTile { tile, tiles } => {
                write!(f, "tile {tile} is past the last of {tiles} tiles")
            }
            Self::UnevenStrip { width, frames } => {
                write!(f, "a strip {width} wide does not divide into {frames} frames")
            }
        }
    }
}

impl std::error::Error for SpriteError {}
