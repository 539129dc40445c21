//! The sheets that are text beside an image: their decoding, and what their readers share.

use super::error::{Result, SheetError, refuse};
use super::limits::{IMAGE_PIXELS, MAX_TEXT_BYTES, PixelBudget};
use super::{Sheet, gdx, json, starling};
use crate::sprite::Texture;

/// The other files that a sheet names.
pub(super) trait Files {
    type Error: From<SheetError>;

    /// The image with the name that is written, if one is. With `own_first`, one called like the sheet comes before it.
    fn image(
        &mut self,
        written: Option<&str>,
        own_first: bool,
    ) -> std::result::Result<Texture, Self::Error>;

    /// Another part of the sheet, unless it is the sheet itself, was given before or is not there.
    fn related(&mut self, written: &str) -> std::result::Result<Option<Vec<u8>>, Self::Error>;
}

/// Tells the formats apart by content.
pub(super) fn read<F: Files>(file: &[u8], files: &mut F) -> std::result::Result<Sheet, F::Error> {
    let text = decode(file)?;
    match text.as_bytes()[0] {
        b'{' => json::read(text, files),
        b'<' => starling::read(&text, files),
        _ if gdx::is_atlas(&text) => gdx::read(&text, files),
        _ => {
            let message = "it is not a PNG image, an Aseprite file or a JSON sheet, nor a Starling or libGDX atlas";
            Err(SheetError::Invalid(message.into()).into())
        }
    }
}

/// UTF-8, or UTF-16 as Windows tools save it. Failing those, Latin-1: only names can suffer. It is trimmed, and not empty.
pub(super) fn decode(file: &[u8]) -> Result<String> {
    if file.len() > MAX_TEXT_BYTES {
        refuse!(
            TooLarge,
            "it is {} bytes, over the limit of {MAX_TEXT_BYTES} for text",
            file.len()
        );
    }
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let units = file.as_chunks().0.iter().copied().map(unit);
        char::decode_utf16(units)
            .map(|letter| letter.unwrap_or(char::REPLACEMENT_CHARACTER))
            .collect()
    };
    let text: String = match file {
        [0xFF, 0xFE, ..] | [1..=255, 0, ..] => utf16(u16::from_le_bytes),
        [0xFE, 0xFF, ..] | [0, 1..=255, ..] => utf16(u16::from_be_bytes),
        _ => str::from_utf8(file)
            .map_or_else(|_| file.iter().copied().map(char::from).collect(), str::to_owned),
    };
    match text.trim_matches(|letter: char| {
        letter.is_whitespace() || matches!(letter, '\u{feff}' | '\0' | '\u{1a}')
    }) {
        "" => refuse!(Invalid, "it is empty"),
        trimmed => Ok(trimmed.to_owned()),
    }
}

/// For all the images of one sheet.
pub(super) fn page_budget() -> PixelBudget {
    PixelBudget::new(2 * IMAGE_PIXELS, "in its images")
}

/// An image that has been padded or cropped since is fine. One that has been scaled would be cut wrongly.
pub(super) fn check_image_size([width, height]: [u32; 2], image: &Texture) -> Result<()> {
    let found = [image.width(), image.height()];
    let is_same_shape =
        u64::from(width) * u64::from(found[1]) == u64::from(height) * u64::from(found[0]);
    if width == found[0] || width.min(height) <= 1 || !is_same_shape {
        return Ok(());
    }
    let pixels = image.rgba().unwrap_or_default().as_chunks::<4>().0;
    let lines = (0..).zip(pixels.chunks(found[0] as usize));
    let outside =
        lines.flat_map(|(y, line)| line.iter().skip(if y < height { width as usize } else { 0 }));
    let mut colors = outside.map(|&pixel| if pixel[3] == 0 { [0; 4] } else { pixel });
    if colors.next().is_none_or(|padding| colors.any(|color| color != padding)) {
        refuse!(
            Invalid,
            "it describes an image of {width} x {height}, but the image is {} x {}",
            found[0],
            found[1]
        );
    }
    Ok(())
}

/// A number that a file has as text.
pub(super) fn number(what: &str, text: &str) -> Result<f64> {
    match text.trim().parse::<f64>() {
        Ok(number) if number.abs() <= i32::MAX.into() => Ok(number),
        _ => refuse!(Invalid, "\"{what}\" is not a number of a sensible size"),
    }
}

/// The whole pixels that a rectangle touches, since a scaled sheet has fractions.
pub(super) fn covering(values: [f64; 4], names: [&str; 4]) -> Result<[u32; 4]> {
    if let Some(at) = values.iter().position(|&value| value < 0.0) {
        refuse!(Invalid, "\"{}\" cannot be {}", names[at], values[at]);
    }
    let [x, y, width, height] = values;
    let [left, top] = [x, y].map(|start| (start + SLACK) as u32);
    Ok([left, top, whole(x + width).saturating_sub(left), whole(y + height).saturating_sub(top)])
}

/// So little of a pixel is a writer's rounding error.
const SLACK: f64 = 0.01;

/// The whole pixels that a length takes.
pub(super) fn whole(length: f64) -> u32 {
    (length - SLACK).ceil() as u32
}
