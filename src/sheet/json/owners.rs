//! Which sprite each tag and slice belongs to, in a sheet of several. Aseprite lists them sprite by sprite, and marks no boundary.

use super::tags::Sprite;
use crate::sheet::draft::TagRange;
use crate::sheet::error::{Result, refuse};
use crate::sheet::slice::SliceKeys;
use std::collections::{HashMap, HashSet};

/// Of tags or slices times sprites.
const MAX_PAIRS: usize = 1 << 22;

/// Whether a tag that is listed as `listed` is the one that a frame's name calls `tag`. The list can have the title in it.
pub(super) fn is_named(listed: &str, tag: &str, title: &str) -> bool {
    listed == tag || after_title(listed, title).is_some_and(|rest| rest == tag)
}

fn after_title<'a>(name: &'a str, title: &str) -> Option<&'a str> {
    let rest = name.strip_prefix(title)?;
    Some(rest.trim_start_matches(|letter: char| !letter.is_alphanumeric()))
        .filter(|trimmed| trimmed.len() < rest.len())
}

/// The sprite with the longest title that starts the name.
fn by_title(name: &str, sprites: &[Sprite]) -> Option<usize> {
    (0..sprites.len())
        .filter(|&at| after_title(name, sprites[at].title).is_some())
        .max_by_key(|&at| sprites[at].title.len())
}

fn check_pairs(count: usize, sprites: &[Sprite]) -> Result<()> {
    if count.saturating_mul(sprites.len()) > MAX_PAIRS {
        refuse!(TooLarge, "its tags or slices times its sprites are over the limit of {MAX_PAIRS}");
    }
    Ok(())
}

/// They never fall. The titles in the tags' names tell, or else the one way in which the tags fit the sprites.
pub(super) fn of_tags(tags: &[TagRange], sprites: &[Sprite]) -> Result<Vec<usize>> {
    if sprites.len() == 1 || tags.is_empty() {
        return Ok(vec![0; tags.len()]);
    }
    check_pairs(tags.len(), sprites)?;
    let titled: Option<Vec<_>> = tags.iter().map(|tag| by_title(&tag.name, sprites)).collect();
    if let Some(owners) = titled.filter(|owners| owners.is_sorted()) {
        return Ok(owners);
    }
    let lasts: Vec<_> = sprites.iter().map(Sprite::last_number).collect();
    let exported: Vec<HashSet<_>> = sprites
        .iter()
        .map(|sprite| sprite.runs.iter().filter_map(|run| run.tag).collect())
        .collect();
    let anywhere: HashSet<_> = exported.iter().flatten().collect();
    let fits = |tag: &TagRange, sprite: usize| match lasts[sprite] {
        Some(last) => tag.from <= last,
        None => exported[sprite].contains(&*tag.name) || !anywhere.contains(&&*tag.name),
    };
    // Nearly every sprite that moves is tagged from its first frame to its last.
    let tidy = Rules {
        fits: &|tag, sprite| fits(tag, sprite) && lasts[sprite].is_none_or(|last| tag.to <= last),
        can_start: &|tag| tag.from == 0,
        can_end: &|tag, sprite| lasts[sprite].is_none_or(|last| tag.to == last),
        can_have_none: &|sprite| lasts[sprite] == Some(0),
    };
    let any = Rules {
        fits: &fits,
        can_start: &|_| true,
        can_end: &|_, _| true,
        can_have_none: &|_| true,
    };
    let whole = Rules { fits: tidy.fits, ..any };
    match [tidy, whole, any].iter().find_map(|rules| rules.only_way(tags, sprites.len())) {
        Some(owners) => Ok(owners),
        None => refuse!(
            Unsupported,
            "it has several sprites, and does not say which of them each tag is from: export it with the tag name {{title}}_{{tag}}"
        ),
    }
}

#[derive(Clone, Copy)]
struct Rules<'a> {
    fits: &'a dyn Fn(&TagRange, usize) -> bool,
    can_start: &'a dyn Fn(&TagRange) -> bool,
    can_end: &'a dyn Fn(&TagRange, usize) -> bool,
    can_have_none: &'a dyn Fn(usize) -> bool,
}

/// How many ways there are to get somewhere, up to two, and in one of them the owner of the tag before.
type Ways = (u8, u32);

fn either(a: Ways, b: Ways) -> Ways {
    ((a.0 + b.0).min(2), if a.0 > 0 { a.1 } else { b.1 })
}

impl Rules<'_> {
    /// The owners, if these rules leave no choice. A sprite's own tags are sorted by their start, and then longest first.
    fn only_way(&self, tags: &[TagRange], sprites: usize) -> Option<Vec<usize>> {
        // For each tag and each sprite, the ways in which that tag is that sprite's.
        let mut table: Vec<Vec<Ways>> = Vec::new();
        let mut ended = (0, 0);
        for index in 0..=tags.len() {
            let before = index.checked_sub(1).map(|at| (&tags[at], &table[at]));
            // The ways in which every sprite so far has all its tags.
            ended = (u8::from(index == 0), 0);
            let ways = |sprite: usize| {
                let own = before.map_or((0, 0), |(_, ways)| (ways[sprite].0, sprite as u32));
                let ways =
                    tags.get(index).filter(|tag| (self.fits)(tag, sprite)).map_or((0, 0), |tag| {
                        let follows = before
                            .is_some_and(|(last, _)| (last.from, tag.to) < (tag.from, last.to));
                        either(
                            if follows { own } else { (0, 0) },
                            if (self.can_start)(tag) { ended } else { (0, 0) },
                        )
                    });
                let ends_here = before.is_some_and(|(last, _)| (self.can_end)(last, sprite));
                ended = either(
                    if (self.can_have_none)(sprite) { ended } else { (0, 0) },
                    if ends_here { own } else { (0, 0) },
                );
                ways
            };
            let ways = (0..sprites).map(ways).collect();
            table.push(ways);
        }
        let mut owner = Some(ended.1 as usize).filter(|_| ended.0 == 1)?;
        let mut owners = vec![0; tags.len()];
        for (own, ways) in owners.iter_mut().zip(&table).rev() {
            (*own, owner) = (owner, ways[owner].1 as usize);
        }
        Some(owners)
    }
}

/// A name that comes once for each sprite, or has a title in it, tells. Any other slice is left out, or refused if frames would stand on it.
pub(super) fn give_slices(slices: Vec<SliceKeys>, sprites: &[Sprite]) -> Result<Vec<SliceKeys>> {
    if sprites.len() == 1 {
        return Ok(slices);
    }
    check_pairs(slices.len(), sprites)?;
    let mut counts = HashMap::new();
    slices.iter().for_each(|slice| counts.entry(slice.name.clone()).or_insert((0, 0)).1 += 1);
    let mut given = Vec::new();
    for mut slice in slices {
        let (seen, total) = counts.get_mut(&slice.name).expect("it was counted");
        *seen += 1;
        match if *total == sprites.len() { Some(*seen - 1) } else { by_title(&slice.name, sprites) }
        {
            Some(owner) => {
                slice.frames = sprites[owner].frames.clone();
                given.push(slice);
            }
            None if slice.has_pivot() => refuse!(
                Unsupported,
                "it has several sprites, and does not say which of them the slice \"{}\" is from: start its name with the title",
                slice.name
            ),
            None => {}
        }
    }
    Ok(given)
}
