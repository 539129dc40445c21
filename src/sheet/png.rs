//! PNG images of any colour type and depth.

use super::error::{Result, SheetError, refuse};
use super::limits;
use crate::sprite::Texture;
use png::{Decoder, DecodingError, Transformations};

pub(super) const MAGIC: &[u8] = b"\x89PNG";

impl Texture {
    /// Decodes a PNG file of up to 8,192 pixels a side. It needs the feature `sheet`.
    ///
    /// # Errors
    /// If it is no PNG, or is cut off, corrupt or too large.
    pub fn from_png(file: &[u8]) -> std::result::Result<Self, SheetError> {
        if !file.starts_with(MAGIC) {
            refuse!(Invalid, "it is not a PNG image");
        }
        let mut decoder = Decoder::new(file);
        decoder.set_transformations(Transformations::ALPHA | Transformations::STRIP_16);
        decoder.set_ignore_text_chunk(true);
        decoder.set_ignore_iccp_chunk(true);
        let (width, height) = explain(decoder.read_header_info())?.size();
        limits::check_size("the image", [width, height])?;
        let mut reader = explain(decoder.read_info())?;
        let mut pixels = vec![0; reader.output_buffer_size()];
        if explain(reader.next_frame(&mut pixels))?.color_type == png::ColorType::GrayscaleAlpha {
            pixels = pixels
                .as_chunks()
                .0
                .iter()
                .flat_map(|&[gray, alpha]| [gray, gray, gray, alpha])
                .collect();
        }
        explain(reader.finish())?;
        Ok(Self::new(width, height, pixels)?)
    }
}

fn explain<T>(result: std::result::Result<T, DecodingError>) -> Result<T> {
    result.map_err(|error| match error {
        DecodingError::IoError(_) => SheetError::Invalid("the PNG is cut off".into()),
        error => SheetError::Invalid(format!("the PNG is corrupt: {error}")),
    })
}
