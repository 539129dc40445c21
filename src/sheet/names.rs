//! Frames by name, and the numbered series among them.

use std::collections::HashMap;

/// The most decimal digits that are read as a frame's number, since so many always fit an `i64`.
pub(super) const MAX_DIGITS: usize = 18;

const EXTENSIONS: [&str; 14] = [
    "png", "jpg", "jpeg", "gif", "bmp", "tga", "tif", "tiff", "webp", "svg", "psd", "xcf", "ase",
    "aseprite",
];

/// Strips an extension only if it is an image's, since a name such as `walk.left` has none.
pub(super) fn without_extension(name: &str) -> &str {
    let is_known =
        |extension: &str| EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension));
    name.rsplit_once('.')
        .filter(|(_, extension)| is_known(extension))
        .map_or(name, |(stem, _)| stem)
}

/// Splits a name at its final number: `walk_07.png` gives `walk_` and 7. `walk (7).png` counts too.
pub(super) fn numbered(name: &str, most_digits: usize) -> Option<(&str, u64)> {
    let stem = without_extension(name);
    let stem = stem.strip_suffix(')').unwrap_or(stem);
    let digits = stem.bytes().rev().take(most_digits).take_while(u8::is_ascii_digit).count();
    let (start, number) = stem.split_at(stem.len() - digits);
    Some((start, number.parse().ok()?))
}

/// Frames whose names differ only in the number at the end.
#[derive(Clone, Debug)]
pub(super) struct Series {
    pub name: String,
    /// The indices of the frames, in the order of the numbers in their names.
    pub frames: Vec<usize>,
}

/// Groups the frames into series, in the order of each series' first frame. A number has at most
/// `most_digits`, and any digits before those are part of the name.
pub(super) fn find_series(names: &[String], most_digits: usize) -> Vec<Series> {
    let (mut places, mut all) = (HashMap::new(), Vec::new());
    for (frame, name) in names.iter().enumerate() {
        let Some((start, number)) = numbered(name, most_digits) else { continue };
        let place = *places.entry(start).or_insert_with(|| {
            all.push((
                start.trim_end_matches([' ', '_', '-', '.', '/', '\\', '#', '(']),
                Vec::new(),
            ));
            all.len() - 1
        });
        all[place].1.push((number, frame));
    }
    let series = |(name, mut frames): (&str, Vec<(u64, usize)>)| {
        crate::sheet::sort::by_key(&mut frames, |&(number, _)| [number as i64, 0, 0]);
        Series { name: name.into(), frames: frames.into_iter().map(|(_, frame)| frame).collect() }
    };
    all.into_iter().filter(|(name, _)| !name.is_empty()).map(series).collect()
}
