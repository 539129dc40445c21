//! Which sprite each tag and slice belongs to, in a sheet of several sprites.
//!
//! Aseprite lists tags and slices sprite by sprite, but marks no boundary between two sprites.
//! Where neither the names nor the frame ranges leave just one answer, the sheet is refused.

use super::sprites::Sprite;
use crate::sheet::draft::TagRange;
use crate::sheet::error::{Result, refuse};
use crate::sheet::slice::SliceKeys;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

/// The most comparisons of a tag's or slice's name with a sprite's title, which bounds the time.
const MAX_PAIRS: usize = 1 << 22;

/// Whether `listed`, a name in the list of tags, is the tag that frame names call `tag`. The listed
/// name may have the sprite's title in front.
pub(super) fn is_named(listed: &str, tag: &str, title: &str) -> bool {
    listed == tag || after_title(listed, title) == Some(tag)
}

/// The rest of `name`, if it starts with `title` and a separator: `walk` for `hero_walk`.
pub(super) fn after_title<'a>(name: &'a str, title: &str) -> Option<&'a str> {
    let rest = name.strip_prefix(title)?;
    Some(rest.trim_start_matches(|letter: char| !letter.is_alphanumeric()))
        .filter(|trimmed| trimmed.len() < rest.len())
}

/// The sprite with the longest title that starts `name`, unless another sprite has that title too.
fn by_title(name: &str, sprites: &[Sprite]) -> Option<usize> {
    let matching = (0..sprites.len()).filter(|&at| after_title(name, sprites[at].title).is_some());
    let last = matching.max_by_key(|&at| sprites[at].title.len())?;
    sprites[..last].iter().all(|other| other.title != sprites[last].title).then_some(last)
}

/// With "Split Tags", each frame's name has both its sprite and its tag. That gives the owners if
/// the frames name exactly the listed tags, in the same order.
fn by_frame_names(tags: &[TagRange], sprites: &[Sprite]) -> Option<Vec<usize>> {
    let (mut owners, mut seen) = (Vec::new(), HashSet::new());
    for (owner, sprite) in sprites.iter().enumerate() {
        for run in &sprite.runs {
            if seen.insert((owner, run.tag?)) {
                tags.get(owners.len()).filter(|tag| Some(tag.name.as_str()) == run.tag)?;
                owners.push(owner);
            }
        }
    }
    (owners.len() == tags.len()).then_some(owners)
}

/// The owners, if the frame ranges allow just one assignment. A tag starts within its sprite, and
/// Aseprite sorts a sprite's tags by first frame and then longest first, so a tag that breaks that
/// order begins another sprite's.
fn by_ranges(tags: &[TagRange], sprites: &[Sprite]) -> Option<Vec<usize>> {
    let lasts: Vec<_> = sprites.iter().map(Sprite::last_number).collect();
    let fits = |at: usize, sprite: usize| lasts[sprite].is_none_or(|last| tags[at].from <= last);
    let order = |at: usize| (tags[at].from, Reverse(tags[at].to));
    let breaks_order = |at: usize| usize::from(at > 0 && order(at - 1) > order(at));

    // Give each tag to the earliest sprite that can have it.
    let mut owners = Vec::new();
    for at in 0..tags.len() {
        let first = owners.last().unwrap_or(&0) + breaks_order(at);
        owners.push((first..sprites.len()).find(|&sprite| fits(at, sprite))?);
    }
    // That is the only assignment if, going backwards, no tag can move to a later sprite.
    let mut end = sprites.len();
    for at in (0..tags.len()).rev() {
        if (owners[at] + 1..end).any(|sprite| fits(at, sprite)) {
            return None;
        }
        end = owners[at] + 1 - breaks_order(at);
    }
    Some(owners)
}

fn check_pairs(count: usize, sprites: &[Sprite]) -> Result<()> {
    if count.saturating_mul(sprites.len()) > MAX_PAIRS {
        refuse!(TooLarge, "its tags or slices times its sprites are over the limit of {MAX_PAIRS}");
    }
    Ok(())
}

/// For each tag, the index of its sprite. The indices never decrease.
pub(super) fn of_tags(tags: &[TagRange], sprites: &[Sprite]) -> Result<Vec<usize>> {
    if sprites.len() == 1 {
        return Ok(vec![0; tags.len()]);
    }
    check_pairs(tags.len(), sprites)?;
    let titled: Option<Vec<_>> = tags.iter().map(|tag| by_title(&tag.name, sprites)).collect();
    let named =
        titled.filter(|owners| owners.is_sorted()).or_else(|| by_frame_names(tags, sprites));
    match named.or_else(|| by_ranges(tags, sprites)) {
        Some(owners) => Ok(owners),
        None => refuse!(
            Unsupported,
            "it has several sprites, and does not say which of them each tag is from: give each file its own title, and export with the tag name {{title}}_{{tag}} (--tagname-format)"
        ),
    }
}

/// Limits each slice to the frames of its sprite. A name that is listed once for each sprite goes
/// to the sprites in order, and any other has to start with its sprite's title.
pub(super) fn give_slices(
    mut slices: Vec<SliceKeys>,
    sprites: &[Sprite],
) -> Result<Vec<SliceKeys>> {
    if sprites.len() == 1 {
        return Ok(slices);
    }
    check_pairs(slices.len(), sprites)?;
    let mut counts = HashMap::new();
    slices.iter().for_each(|slice| counts.entry(slice.name.clone()).or_insert((0, 0)).1 += 1);
    for slice in &mut slices {
        let (seen, total) = counts.get_mut(&slice.name).expect("it was counted");
        let owner =
            if *total == sprites.len() { Some(*seen) } else { by_title(&slice.name, sprites) };
        *seen += 1;
        let Some(owner) = owner else {
            refuse!(
                Unsupported,
                "it has several sprites, and does not say which of them the slice \"{}\" is from: start its name with the title, or export without slices",
                slice.name
            )
        };
        slice.frames = sprites[owner].frames.clone();
    }
    Ok(slices)
}
