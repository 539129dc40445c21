//! Images in the formats that tilesets and backgrounds come in.

use super::error::{Result, SheetError};
use super::limits;
use crate::sprite::Texture;
use image::{ImageError, ImageFormat, io::Reader};
use std::io::Cursor;

impl Texture {
    /// Decodes a PNG, a JPEG, a BMP or the first frame of a GIF, which are told apart by content.
    pub(crate) fn from_image(file: &[u8]) -> Result<Self> {
        let Ok(format @ (ImageFormat::Jpeg | ImageFormat::Gif | ImageFormat::Bmp)) =
            image::guess_format(file)
        else {
            return Self::from_png(file);
        };
        let explain = |error: ImageError| {
            let kind = format!("{format:?}").to_uppercase();
            SheetError::Invalid(format!("the {kind} is cut off or corrupt: {error}"))
        };
        let reader = || Reader::with_format(Cursor::new(file), format);
        let size = reader().into_dimensions().map_err(explain)?;
        limits::check_size("the image", size.into())?;
        // A GIF's frame has a size of its own, which may be far larger than the image's.
        let (mut reader, mut most) = (reader(), image::io::Limits::default());
        most.max_alloc = Some(16 * u64::from(size.0) * u64::from(size.1) + (1 << 20));
        reader.limits(most);
        let pixels = reader.decode().map_err(explain)?.into_rgba8();
        Ok(Self::new(pixels.width(), pixels.height(), pixels.into_raw())?)
    }
}
