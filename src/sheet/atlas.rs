//! What the JSON, Starling and libGDX readers share: each of those formats is text beside an image.

use super::error::{Result, SheetError, refuse};
use super::limits::{IMAGE_PIXELS, PixelBudget};
use crate::sprite::Texture;

/// Gives a reader the other files that its sheet names.
pub(super) trait Files {
    type Error: From<SheetError>;

    /// The image whose path is `written` in the sheet. The PNG with the sheet's own name is the last
    /// resort, or the first choice if `own_first` is set.
    fn image(
        &mut self,
        written: Option<&str>,
        own_first: bool,
    ) -> std::result::Result<Texture, Self::Error>;

    /// The bytes of another pack of a multi-pack sheet. `None` if it has been read or is missing.
    fn related(&mut self, written: &str) -> std::result::Result<Option<Vec<u8>>, Self::Error>;
}

/// The limit on the pixels of all the images of one sheet.
pub(super) fn page_budget() -> PixelBudget {
    PixelBudget::new(2 * IMAGE_PIXELS, "in its images")
}

/// Refuses an image that has been scaled since the sheet recorded its size, since its frames would be
/// cut wrongly. An image that has only been padded or cropped is accepted.
pub(super) fn check_image_size([width, height]: [u32; 2], image: &Texture) -> Result<()> {
    let found = [image.width(), image.height()];
    let is_same_shape =
        u64::from(width) * u64::from(found[1]) == u64::from(height) * u64::from(found[0]);
    if width == found[0] || width.min(height) <= 1 || !is_same_shape {
        return Ok(());
    }
    // The proportions are the same, so it was scaled, unless it has grown by a border of one colour.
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

/// Rounds a rectangle outwards to whole pixels, since a scaled sheet has fractions. An error calls
/// the four values by `names`.
pub(super) fn covering(values: [f64; 4], names: [&str; 4]) -> Result<[u32; 4]> {
    if let Some(at) = values.iter().position(|&value| value < 0.0) {
        refuse!(Invalid, "\"{}\" cannot be {}", names[at], values[at]);
    }
    let [x, y, width, height] = values;
    let [left, top] = [x, y].map(|start| (start + SLACK) as u32);
    Ok([left, top, whole(x + width).saturating_sub(left), whole(y + height).saturating_sub(top)])
}

/// A fraction of a pixel below this is taken for the exporter's rounding error.
const SLACK: f64 = 0.01;

/// Rounds a length up to whole pixels.
pub(super) fn whole(length: f64) -> u32 {
    (length - SLACK).ceil() as u32
}
