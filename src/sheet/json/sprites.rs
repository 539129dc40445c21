//! Reads from Aseprite's default frame names which frame of which sprite each entry of a sheet is.
//!
//! ```text
//! hero (hat) #walk 3.aseprite
//! title layer  tag number       the layer and the tag are there only when the export splits by them
//! ```

use crate::sheet::{draft::TagRange, names};
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// The frames that come from one source file.
pub(super) struct Sprite<'a> {
    pub title: &'a str,
    pub runs: Vec<Run<'a>>,
    pub frames: Range<usize>,
}

/// The frames of a sprite that share a layer, a tag and a cell of "Split Grid", in rising order.
pub(super) struct Run<'a> {
    pub layer: Option<&'a str>,
    pub tag: Option<&'a str>,
    pub cell: usize,
    /// Each frame's number and its index in the sheet. Numbers count from the start of `tag`, if any.
    pub frames: Vec<(u32, usize)>,
}

/// The parts of one frame's name.
struct Name<'a> {
    /// The frame's index in the sheet.
    index: usize,
    title: &'a str,
    layer: Option<&'a str>,
    tag: Option<&'a str>,
    number: u32,
}

/// The sprites of a sheet whose frames have these names, or `None` unless all are default names.
pub(super) fn of_names<'a>(
    names: &'a [String],
    tags: &[TagRange],
    is_aseprite: bool,
) -> Option<Vec<Sprite<'a>>> {
    let parse = |has_tags| -> Option<Vec<_>> {
        let names = names.iter().enumerate();
        names.map(|(index, name)| parse_name(index, name, is_aseprite, has_tags)).collect()
    };
    // A `#` is part of the title, as in `slime #2`, if what follows it is not a listed tag.
    let mut parsed = parse(true)?;
    let is_unlisted =
        |own: &str| !tags.is_empty() && tags.iter().all(|tag| !tag.name.ends_with(own));
    if parsed.iter().find_map(|name| name.tag).is_some_and(is_unlisted) {
        parsed = parse(false)?;
    }
    correct_single_frames(&mut parsed, names, tags);
    group(&in_export_order(parsed))
}

/// Aseprite writes no number for a sprite or a tag of one frame. So the `2` in `rock 2` or in
/// `hero #hit 2` may be the end of the title or of the tag, which the listed tags show.
fn correct_single_frames<'a>(parsed: &mut [Name<'a>], names: &'a [String], tags: &[TagRange]) {
    let spans: HashMap<_, _> = tags.iter().map(|tag| (&*tag.name, tag.to - tag.from)).collect();
    for at in 0..parsed.len() {
        let Name { tag: Some(tag), number, .. } = parsed[at] else { continue };
        let continues_tag = at > 0
            && parsed[at - 1].tag == Some(tag)
            && parsed[at - 1].number < number
            && spans.get(tag).is_none_or(|&span| number <= span);
        let whole = names::without_extension(&names[at]).rsplit(" #").next();
        if !continues_tag && whole.and_then(|whole| spans.get(whole)) == Some(&0) {
            (parsed[at].tag, parsed[at].number) = (whole, 0);
        }
    }
    if let [only] = parsed
        && tags.iter().all(|tag| tag.to == 0)
    {
        only.number = 0;
    }
}

/// Splits a default name, and returns `None` for any other. If the sheet says that Aseprite wrote it,
/// the extension may be any image's, since Aseprite can also export from a GIF or a PNG.
fn parse_name(index: usize, name: &str, is_aseprite: bool, has_tags: bool) -> Option<Name<'_>> {
    let stem = names::without_extension(name);
    let is_own_file = name[stem.len()..].to_lowercase().starts_with(".ase");
    // A sprite, or a tag, of one frame has no number.
    let numbered =
        stem.rsplit_once(' ').and_then(|(rest, number)| Some((rest, number.parse::<u16>().ok()?)));
    if !(is_own_file || is_aseprite && stem.len() < name.len() && numbered.is_some()) {
        return None;
    }
    let (rest, number) = numbered.unwrap_or((stem, 0));
    // In `hero (hat #1)`, the unmatched bracket shows that the `#` is part of the layer's name.
    let (rest, tag) = rest
        .rsplit_once(" #")
        .filter(|(_, tag)| has_tags && tag.matches('(').count() >= tag.matches(')').count())
        .map_or((rest, None), |(rest, tag)| (rest, Some(tag)));
    let layered = rest.strip_suffix(')').and_then(|rest| rest.split_once(" ("));
    let (title, layer) = layered.map_or((rest, None), |(title, layer)| (title, Some(layer)));
    Some(Name { index, title, layer, tag, number: number.into() })
}

/// Undoes a JSON formatter's sorting of the keys, which puts 10 before 2. If any name repeats, only
/// the order tells the frames apart, so it is left as it is.
fn in_export_order(mut names: Vec<Name>) -> Vec<Name> {
    let mut seen = HashSet::new();
    if names.iter().all(|name| seen.insert((name.title, name.layer, name.tag, name.number))) {
        for sprite in names.chunk_by_mut(|a, b| a.title == b.title) {
            let firsts: HashMap<_, _> =
                sprite.iter().rev().map(|name| ((name.layer, name.tag), name.index)).collect();
            crate::sheet::sort::by_key(sprite, |name| {
                [firsts[&(name.layer, name.tag)] as i64, name.number.into(), 0]
            });
        }
    }
    names
}

/// Groups the names into sprites and runs. Returns `None` if they only look like default names.
fn group<'a>(names: &[Name<'a>]) -> Option<Vec<Sprite<'a>>> {
    let mut sprites = Vec::<Sprite>::new();
    // A frame goes into the run `first_run + cell` of the last sprite.
    let (mut first_run, mut cell) = (0, 0);
    for (index, name) in names.iter().enumerate() {
        // The previous name if it has the same title; if it also has the same layer and tag; and if
        // the numbers also do not fall.
        let before =
            index.checked_sub(1).map(|at| &names[at]).filter(|before| before.title == name.title);
        let alike = before.filter(|before| (before.layer, before.tag) == (name.layer, name.tag));
        let goes_on = alike.filter(|before| before.number <= name.number);
        // A new title starts a sprite. So does a falling number, since two files can have one title.
        if before.is_none()
            || alike.is_some() && goes_on.is_none() && (name.layer, name.tag) == (None, None)
        {
            sprites.push(Sprite { title: name.title, runs: Vec::new(), frames: index..index });
        }
        let sprite = sprites.last_mut()?;
        sprite.frames.end += 1;
        // The cells of a split grid all have their frame's name.
        cell =
            if goes_on.is_some_and(|before| before.number == name.number) { cell + 1 } else { 0 };
        first_run = if goes_on.is_some() { first_run } else { sprite.runs.len() };
        if first_run + cell == sprite.runs.len() {
            sprite.runs.push(Run { layer: name.layer, tag: name.tag, cell, frames: Vec::new() });
        }
        sprite.runs[first_run + cell].frames.push((name.number, name.index));
    }
    // Names such as `{tag} {frame}.ase` look like default ones, but each title's numbers go on from the last one's.
    let starts_late = |pair: &[Sprite]| {
        names[pair[1].frames.start].number == names[pair[0].frames.end - 1].number + 1
    };
    (sprites.len() == 1 || !sprites.windows(2).all(starts_late)).then_some(sprites)
}

impl Sprite<'_> {
    /// The only sprite of a sheet whose frames have these rising numbers in their source file.
    pub fn numbered(numbers: impl Iterator<Item = u32>) -> Self {
        let run = Run { layer: None, tag: None, cell: 0, frames: numbers.zip(0..).collect() };
        Self { title: "", frames: 0..run.frames.len(), runs: vec![run] }
    }

    /// The number of the sprite's last exported frame. It is unknown with "Split Tags".
    pub fn last_number(&self) -> Option<u32> {
        let whole = self.runs.iter().filter(|run| run.tag.is_none());
        whole.filter_map(|run| run.frames.last()).map(|frame| frame.0).max()
    }
}
