//! PNG images of any colour type and depth.

use super::error::{Result, SheetError, refuse};
use super::limits;
use crate::sprite::Texture;
use png::{Decoder, DecodingError, InterlaceInfo, Transformations};
use std::io::Cursor;

pub(super) const MAGIC: &[u8] = b"\x89PNG";
/// The signatures of files that are often misnamed `.png`, so that the error can say what they are.
const OTHER_KINDS: [(&[u8], &str); 5] = [
    (b"\xff\xd8\xff", "a JPEG"),
    (b"GIF8", "a GIF"),
    (b"RIFF", "a WebP"),
    (b"BM", "a BMP"),
    (b"version https://git-lfs", "a pointer that Git LFS has not fetched"),
];

impl Texture {
    /// Decodes a PNG file of up to 8,192 pixels a side. It needs the feature `sheet`.
    ///
    /// A missing end chunk, or damage to a chunk that holds no pixels, is ignored as a browser would.
    ///
    /// ```
    /// let texture = sward::Texture::from_png(&std::fs::read("assets/tuft_strip8.png")?)?;
    /// assert_eq!(texture.width(), 8 * 28);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    /// If it is no PNG, or is cut off, corrupt or too large.
    pub fn from_png(file: &[u8]) -> std::result::Result<Self, SheetError> {
        if !file.starts_with(MAGIC) {
            let known = OTHER_KINDS.iter().find(|(magic, _)| file.starts_with(magic));
            let kind = known.map(|(_, kind)| format!(", but {kind}")).unwrap_or_default();
            refuse!(Invalid, "it is not a PNG image{kind}");
        }
        if file.get(12..16) == Some(b"CgBI") {
            refuse!(
                Unsupported,
                "the PNG is in the form that Xcode makes for iOS: use the original"
            );
        }
        decode(file)
    }
}

fn decode(file: &[u8]) -> Result<Texture> {
    // Every colour type is expanded to 8-bit RGBA, or to 8-bit grey with alpha.
    let mut decoder = Decoder::new(Cursor::new(file));
    decoder.set_transformations(Transformations::ALPHA | Transformations::STRIP_16);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let (width, height) = explain(decoder.read_header_info())?.size();
    limits::check_size("the image", [width, height])?;
    let mut reader = explain(decoder.read_info())?;
    // The decoder would panic on such a palette.
    if reader.info().palette.as_ref().is_some_and(|palette| palette.len() % 3 != 0) {
        refuse!(Invalid, "the PNG is corrupt: its palette ends in the middle of a colour");
    }

    // The rows are read one by one, since `next_frame` fails alike for a file that lacks pixels and
    // for one that lacks only its end chunk.
    let channels = reader.output_color_type().0.samples();
    let stride = width as usize * channels;
    let (mut pixels, mut filled) = (vec![0; stride * height as usize], 0);
    while filled < pixels.len() {
        let Some(row) = explain(reader.next_interlaced_row())? else {
            refuse!(Invalid, "the PNG is corrupt: it has too few rows")
        };
        match row.interlace() {
            InterlaceInfo::Adam7(pass) => png::expand_interlaced_row(
                &mut pixels,
                stride,
                row.data(),
                pass,
                8 * channels as u8,
            ),
            InterlaceInfo::Null(_) => {
                pixels[filled..][..row.data().len()].copy_from_slice(row.data())
            }
        }
        filled += row.data().len();
    }
    // Reading past the last row verifies the pixels' checksum, if the file goes on that far.
    match reader.next_row() {
        Err(DecodingError::IoError(_)) => {}
        end => _ = explain(end)?,
    }

    if channels == 2 {
        let grays = pixels.as_chunks().0.iter();
        pixels = grays.flat_map(|&[gray, alpha]| [gray, gray, gray, alpha]).collect();
    }
    Ok(Texture::new(width, height, pixels)?)
}

/// The file is in memory, so an I/O error can only mean that it ended early.
fn explain<T>(result: std::result::Result<T, DecodingError>) -> Result<T> {
    result.map_err(|error| match error {
        DecodingError::IoError(_) => SheetError::Invalid("the PNG is cut off".into()),
        error => SheetError::Invalid(format!("the PNG is corrupt: {error}")),
    })
}
