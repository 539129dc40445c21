//! Aseprite's tags in a sheet that was exported with an item filename of the user's own.
//!
//! Such names have no known form, so only the number at the end of each is used. That is enough
//! for a sheet of one sprite with its layers merged. Any other is refused.

use super::sprites::Sprite;
use crate::sheet::draft::TagRange;
use crate::sheet::error::{Result, refuse};
use crate::sheet::names;
use std::collections::HashSet;

/// The most decimal digits that are read as a frame's number, since so many always fit a `u32`.
const DIGITS: usize = 9;

/// Splits each name into its stem and its number, or gives `None` if one has no number.
fn split(names: &[String]) -> Option<Vec<(&str, u64)>> {
    names.iter().map(|name| names::numbered(name, DIGITS)).collect()
}

/// The sprite of a sheet whose names differ only in a number that rises from 0 and skips some
/// values, as `{frame}` does with "Ignore Empty".
pub(super) fn sprite_with_gaps(names: &[String]) -> Option<Sprite<'static>> {
    let parts = split(names)?;
    let rises = parts.is_sorted_by(|a, b| a.0 == b.0 && a.1 < b.1);
    let has_gaps = parts.first()?.1 == 0 && parts.last()?.1 >= parts.len() as u64;
    (rises && has_gaps).then(|| Sprite::numbered(parts.iter().map(|part| part.1 as u32)))
}

/// Refuses the sheet unless it shows that it is every frame of one sprite, in order. Only then is
/// frame `n` of a tag the sheet's frame `n`.
pub(super) fn check_tags_count_the_sheet(tags: &[TagRange], names: &[String]) -> Result<()> {
    let Some(end) = tags.iter().map(|tag| tag.to as usize + 1).max() else { return Ok(()) };
    let parts = split(names).unwrap_or_default();
    let mut restarts = (1..parts.len()).filter(|&at| parts[at].1 != parts[at - 1].1 + 1).peekable();

    // `{frame}` counts through the whole sheet, from 0 or 1.
    let counts_through = parts.first().is_some_and(|part| part.1 <= 1) && restarts.peek().is_none();
    // `{tagframe}` starts again only at the edge of a tag. A second sprite or layer would show as
    // frames after the last tag, or as tags out of order, and a dropped frame as a tag past the end.
    let edges: HashSet<_> =
        tags.iter().flat_map(|tag| [tag.from as usize, tag.to as usize + 1]).collect();
    let follows_tags = end == names.len()
        && tags.is_sorted_by_key(|tag| tag.from)
        && restarts.all(|at| edges.contains(&at));

    if !(counts_through && end <= names.len() || follows_tags) {
        refuse!(
            Unsupported,
            "its frames' names do not show which frames its tags mean: export it with the default item filename"
        );
    }
    Ok(())
}
