//! PNG images of any colour type and depth.

use super::error::{Result, SheetError, refuse};
use super::limits;
use crate::sprite::Texture;
use png::{Decoder, DecodingError, Transformations};

pub(super) const MAGIC: &[u8] = b"\x89PNG";
/// What a file called `.png` often is.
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
    /// # Errors
    /// If it is no PNG, or is cut off, corrupt or too large.
    pub fn from_png(file: &[u8]) -> std::result::Result<Self, SheetError> {
        if !file.starts_with(MAGIC) {
            let known = OTHER_KINDS.iter().find(|(magic, _)| file.starts_with(magic));
            let kind = known.map(|(_, kind)| format!(", but {kind}")).unwrap_or_default();
            refuse!(Invalid, "it is not a PNG image{kind}");
        }
        match decode(file) {
            Err(SheetError::Invalid(_)) => decode(&essentials(file)?),
            result => result,
        }
    }
}

fn decode(file: &[u8]) -> Result<Texture> {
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
    Ok(Texture::new(width, height, pixels)?)
}

/// The file with only the chunks that make its pixels, and an end. Browsers forgive any fault in the others.
fn essentials(file: &[u8]) -> Result<Vec<u8>> {
    let (mut kept, mut rest) =
        (file[..file.len().min(8)].to_vec(), file.get(8..).unwrap_or_default());
    let (mut color_type, mut palette_length, mut has_transparency, mut has_pixels) =
        (0, None, false, false);
    while let Some(([a, b, c, d, kind @ ..], body)) = rest.split_first_chunk::<8>() {
        let Some((mut data, after)) =
            body.split_at_checked(u32::from_be_bytes([*a, *b, *c, *d]) as usize)
        else {
            has_pixels &= kind != b"IDAT";
            break;
        };
        let is_sound = after.first_chunk().is_none_or(|stated| *stated == checksum(kind, data));
        rest = after.get(4..).unwrap_or_default();
        match kind {
            b"IEND" => break,
            b"CgBI" => refuse!(
                Unsupported,
                "the PNG is in the form that Xcode makes for iOS: use the original"
            ),
            b"IHDR" | b"IDAT" | b"PLTE" if !is_sound => {
                refuse!(
                    Invalid,
                    "the PNG is corrupt: its {} chunk fails its checksum",
                    kind.escape_ascii()
                )
            }
            b"IHDR" if kept.len() == 8 => color_type = data.get(9).copied().unwrap_or(0),
            b"IDAT" => has_pixels = true,
            b"PLTE" if color_type == 3 && palette_length.is_none() => {
                palette_length = Some(data.len() / 3)
            }
            b"tRNS" if is_sound && !has_pixels && !has_transparency => {
                match (color_type, palette_length) {
                    (0, _) if data.len() == 2 => {}
                    (2, _) if data.len() == 6 => {}
                    (3, Some(length)) => data = &data[..data.len().min(length)],
                    _ => continue,
                }
                has_transparency = true;
            }
            _ => continue,
        }
        add_chunk(&mut kept, kind, data);
    }
    if !has_pixels {
        refuse!(Invalid, "the PNG is cut off");
    }
    add_chunk(&mut kept, b"IEND", &[]);
    Ok(kept)
}

fn checksum(kind: &[u8; 4], data: &[u8]) -> [u8; 4] {
    let mut crc = flate2::Crc::new();
    crc.update(kind);
    crc.update(data);
    crc.sum().to_be_bytes()
}

fn add_chunk(file: &mut Vec<u8>, kind: &[u8; 4], data: &[u8]) {
    for part in [&(data.len() as u32).to_be_bytes(), kind, data, &checksum(kind, data)] {
        file.extend_from_slice(part);
    }
}

fn explain<T>(result: std::result::Result<T, DecodingError>) -> Result<T> {
    result.map_err(|error| match error {
        DecodingError::IoError(_) => SheetError::Invalid("the PNG is cut off".into()),
        error => SheetError::Invalid(format!("the PNG is corrupt: {error}")),
    })
}
