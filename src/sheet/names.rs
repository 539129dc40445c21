//! Frames by name, and the numbered series among them.

use super::Sheet;
use super::error::{Result, quoted_list, refuse};
use crate::sprite::Clip;
use std::collections::HashMap;

const EXTENSIONS: [&str; 14] = [
    "png", "jpg", "jpeg", "gif", "bmp", "tga", "tif", "tiff", "webp", "svg", "psd", "xcf", "ase",
    "aseprite",
];

/// Only an image's, since `walk.left` has none.
pub(super) fn without_extension(name: &str) -> &str {
    let is_known =
        |extension: &str| EXTENSIONS.iter().any(|known| known.eq_ignore_ascii_case(extension));
    name.rsplit_once('.')
        .filter(|(_, extension)| is_known(extension))
        .map_or(name, |(stem, _)| stem)
}

/// Splits `walk_07.png` or `walk (7).png` into what comes before its number, and that.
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
    name: String,
    /// In the order of their numbers.
    frames: Vec<usize>,
}

/// In the order of their first frames. A number has at most `most_digits`, and any before those are part of the name.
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

/// Frames by name.
impl Sheet {
    /// One for each of [`frames`](Self::frames). Those of a grid or an `.aseprite` file are numbers from 0.
    pub fn frame_names(&self) -> impl ExactSizeIterator<Item = &str> {
        self.about.names.iter().map(String::as_str)
    }

    /// The place in [`frames`](Self::frames) of the first with this name, with or without its extension.
    pub fn find_frame(&self, name: &str) -> Option<usize> {
        let loosely = |own: &str| without_extension(own) == name || own == without_extension(name);
        self.frame_names()
            .position(|own| own == name)
            .or_else(|| self.frame_names().position(loosely))
    }

    /// A loop of the frames called `name` and a number, in number order: `boom` for `boom 1.png` to `boom 27.png`.
    ///
    /// # Errors
    /// If there are none. The message lists the series that there are.
    #[doc(alias = "sequence", alias = "prefix")]
    pub fn series(&self, name: &str) -> Result<Clip> {
        let Some(series) = self.series.iter().find(|series| series.name == name) else {
            let names = quoted_list(self.all_series().map(|(name, _)| name));
            refuse!(Invalid, "the sheet has no series called \"{name}\"; its series are {names}");
        };
        Ok(self.cut(series.frames.iter().copied())?.with_name(name))
    }

    /// The name of each [`series`](Self::series) of two frames or more, and which of [`frames`](Self::frames) it has.
    pub fn all_series(&self) -> impl Iterator<Item = (&str, &[usize])> {
        let several = self.series.iter().filter(|series| series.frames.len() > 1);
        several.map(|series| (series.name.as_str(), series.frames.as_slice()))
    }
}
