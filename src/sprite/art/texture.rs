//! Images, as every renderer can take them.

use super::{CacheKey, SpriteError, limits};
use std::sync::Arc;
use std::{fmt, hash};

/// An RGBA image that sprites are cut from. Clones share it.
///
/// It needs no window and can go to any thread. A renderer uploads it when it first meets it in a
/// draw list. Two textures are equal only if one is a clone of the other, so it can key a map of
/// uploads.
///
/// ```
/// let red_and_clear = sward::Texture::new(2, 1, [255, 0, 0, 255, 0, 0, 0, 0])?;
/// assert_eq!(red_and_clear.clone(), red_and_clear);
/// # Ok::<(), sward::SpriteError>(())
/// ```
#[derive(Clone)]
pub struct Texture(Arc<Pixels>);

struct Pixels {
    width: u32,
    height: u32,
    rgba: Option<Vec<u8>>,
}

impl Texture {
    /// The most pixels a side: 16,384.
    pub const MAX_SIZE: u32 = limits::TEXTURE_SIZE;

    /// From rows of pixels, top first, at four bytes each, with alpha not premultiplied.
    ///
    /// # Errors
    /// If a side is zero or too long, or the bytes do not fit the size.
    pub fn new(width: u32, height: u32, rgba: impl Into<Vec<u8>>) -> Result<Self, SpriteError> {
        let expected = Self::bytes_for(width, height)?;
        let rgba = rgba.into();
        if rgba.len() != expected {
            return Err(SpriteError::PixelBytes { expected, found: rgba.len() });
        }
        Ok(Self(Arc::new(Pixels { width, height, rgba: Some(rgba) })))
    }

    /// Stands for an image that your own renderer already holds.
    ///
    /// # Errors
    /// If a side is zero or too long.
    pub fn external(width: u32, height: u32) -> Result<Self, SpriteError> {
        Self::bytes_for(width, height)?;
        Ok(Self(Arc::new(Pixels { width, height, rgba: None })))
    }

    /// The bytes that an image of this size takes, if the size is allowed.
    pub(crate) fn bytes_for(width: u32, height: u32) -> Result<usize, SpriteError> {
        let fits = [width, height].iter().all(|side| (1..=Self::MAX_SIZE).contains(side));
        fits.then(|| width as usize * height as usize * 4)
            .ok_or(SpriteError::TextureSize { width, height })
    }

    /// Its width in pixels.
    pub fn width(&self) -> u32 {
        self.0.width
    }

    /// Its height in pixels.
    pub fn height(&self) -> u32 {
        self.0.height
    }

    /// The bytes as given to [`new`](Self::new), or `None` for an [`external`](Self::external) one.
    pub fn rgba(&self) -> Option<&[u8]> {
        self.0.rgba.as_deref()
    }

    /// The key under which a renderer can keep its upload, to free that when the last clone has gone.
    pub fn key(&self) -> CacheKey {
        CacheKey::of(&self.0)
    }
}

impl Eq for Texture {}

impl PartialEq for Texture {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl hash::Hash for Texture {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Texture({} x {})", self.width(), self.height())
    }
}
