//! Aseprite's tags and slices, which count the frames of their own sprite and not those of the sheet.
//!
//! A sheet can leave out empty frames, and can hold several sprites, layers and tags one after another. Its default
//! names, `title (layer) #tag N.ext`, tell which frame of which sprite each entry is.

use super::value::Json;
use super::{frame::point, owners, renamed};
use crate::geom::Bounds;
use crate::sheet::draft::{Draft, Tag, TagRange};
use crate::sheet::error::{Result, refuse, within};
use crate::sheet::slice::{Slice, SliceKeys};
use crate::sheet::{limits, names};
use crate::sprite::Direction;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

/// The frames that come from one file.
pub(super) struct Sprite<'a> {
    pub title: &'a str,
    pub runs: Vec<Run<'a>>,
    pub frames: Range<usize>,
}

/// Frames of one layer, tag and cell of the grid, whose numbers rise.
pub(super) struct Run<'a> {
    layer: Option<&'a str>,
    pub tag: Option<&'a str>,
    cell: usize,
    /// Each one's number, which counts from the start of `tag` if there is one, and its place in the sheet.
    pub frames: Vec<(u32, usize)>,
}

struct Name<'a> {
    /// Its frame's place in the sheet.
    index: usize,
    title: &'a str,
    layer: Option<&'a str>,
    tag: Option<&'a str>,
    number: u32,
}

pub(super) fn read(meta: &Json, draft: &mut Draft) -> Result<()> {
    let tags = within("meta.frameTags", read_tags(meta))?;
    let slices = within("meta.slices", read_slices(meta))?;
    if tags.is_empty() && slices.is_empty() {
        return Ok(());
    }
    let app = meta.text("app").unwrap_or_default().to_lowercase();
    let is_aseprite = app.contains("aseprite") || app.contains("libresprite");
    let names = draft.about.names.clone();
    let parsed = names
        .iter()
        .enumerate()
        .map(|(index, name)| parse_name(index, name, is_aseprite))
        .collect::<Option<Vec<_>>>();
    if let Some(sprites) = parsed.and_then(|names| group(&in_export_order(names))) {
        draft.about.slices = owners::give_slices(slices, &sprites)?;
        return within("meta.frameTags", add_tags(&tags, &sprites, draft));
    }
    draft.about.slices = slices;
    within(
        "meta.frameTags",
        match is_aseprite {
            true => renamed::add_tags(tags, &names, draft),
            false => tags.into_iter().try_for_each(|tag| draft.add_range(tag)),
        },
    )
}

fn read_tags(meta: &Json) -> Result<Vec<TagRange>> {
    let read = |tag: &Json| {
        let name = tag.text("name").unwrap_or_default();
        let direction =
            match tag.text("direction").unwrap_or_default().trim().to_lowercase().as_str() {
                "" | "forward" => Direction::Forward,
                "reverse" => Direction::Reverse,
                "pingpong" => Direction::PingPong,
                "pingpong_reverse" => Direction::PingPongReverse,
                other => {
                    refuse!(Unsupported, "the tag \"{name}\" has the unknown direction \"{other}\"")
                }
            };
        let repeat = tag.get("repeat").map_or(Ok(0), |_| tag.integer("repeat"))?;
        let range = TagRange {
            name,
            from: tag.integer("from")?,
            to: tag.integer("to")?,
            direction,
            repeat,
        };
        range.check_forwards().map(|()| range)
    };
    limits::check_items("tags", meta.list("frameTags")?.len())?;
    meta.list("frameTags")?.iter().map(read).collect()
}

fn read_slices(meta: &Json) -> Result<Vec<SliceKeys>> {
    let bounds = |json: &Json| -> Result<Bounds> {
        let [x, y, width, height] = json.numbers(["x", "y", "w", "h"])?.map(|value| value as f32);
        Ok(Bounds::new([x, y], [x + width, y + height]))
    };
    let key = |key: &Json| {
        let (center, pivot) =
            (key.get("center").map(bounds).transpose()?, key.get("pivot").map(point).transpose()?);
        Ok((key.integer("frame")?, Slice::new(bounds(key.require("bounds")?)?, center, pivot)))
    };
    let mut count = 0;
    let slice = |slice: &Json| {
        count += slice.list("keys")?.len().max(1);
        limits::check_items("keys in its slices", count)?;
        let keys = slice.list("keys")?.iter().map(key).collect::<Result<_>>()?;
        Ok(SliceKeys::new(slice.text("name").unwrap_or_default(), keys))
    };
    meta.list("slices")?.iter().map(slice).collect()
}

/// `None` unless it is a default name. Aseprite can also export from a GIF or a PNG, whose extension the names then have.
fn parse_name(index: usize, name: &str, is_aseprite: bool) -> Option<Name<'_>> {
    let stem = names::without_extension(name);
    let is_own_file = name[stem.len()..].to_lowercase().starts_with(".ase");
    // A sprite, or a tag, of one frame has no number.
    let numbered =
        stem.rsplit_once(' ').and_then(|(rest, number)| Some((rest, number.parse::<u16>().ok()?)));
    if !(is_own_file || is_aseprite && stem.len() < name.len() && numbered.is_some()) {
        return None;
    }
    let (rest, number) = numbered.unwrap_or((stem, 0));
    let (rest, tag) = rest
        .rsplit_once(" #")
        .filter(|(_, tag)| tag.matches('(').count() >= tag.matches(')').count())
        .map_or((rest, None), |(rest, tag)| (rest, Some(tag)));
    let layered = rest.strip_suffix(')').and_then(|rest| rest.split_once(" ("));
    let (title, layer) = layered.map_or((rest, None), |(title, layer)| (title, Some(layer)));
    Some(Name { index, title, layer, tag, number: number.into() })
}

/// Undoes a formatter's sorting of the keys, which puts 10 before 2. Names that repeat have only their order to go by, and stay.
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

/// `None` if they only look like default names.
fn group<'a>(names: &[Name<'a>]) -> Option<Vec<Sprite<'a>>> {
    let mut sprites = Vec::<Sprite>::new();
    let (mut first_run, mut cell) = (0, 0);
    for (index, name) in names.iter().enumerate() {
        let before =
            index.checked_sub(1).map(|at| &names[at]).filter(|before| before.title == name.title);
        let alike = before.filter(|before| (before.layer, before.tag) == (name.layer, name.tag));
        let goes_on = alike.filter(|before| before.number <= name.number);
        // Two files can have one title.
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

fn add_tags(tags: &[TagRange], sprites: &[Sprite], draft: &mut Draft) -> Result<()> {
    let owners = owners::of_tags(tags, sprites)?;
    let mut rest = tags;
    for (index, sprite) in sprites.iter().enumerate() {
        let own;
        (own, rest) = rest
            .split_at(owners[tags.len() - rest.len()..].partition_point(|&owner| owner == index));
        add_own_tags(own, sprite, sprites.len() > 1, draft)?;
    }
    Ok(())
}

fn add_own_tags(
    tags: &[TagRange],
    sprite: &Sprite,
    has_others: bool,
    draft: &mut Draft,
) -> Result<()> {
    if tags.len() * sprite.runs.len() > limits::MAX_TAGGED_FRAMES {
        refuse!(
            TooLarge,
            "its tags times its layers are over the limit of {}",
            limits::MAX_TAGGED_FRAMES
        );
    }
    // The tag that each run was exported for. Those of one name come in order.
    let mut seen = HashMap::new();
    let exported = sprite.runs.iter().map(|run| {
        let name = run.tag?;
        let count =
            seen.entry((name, run.layer, run.cell)).and_modify(|count| *count += 1).or_insert(0);
        let named =
            || (0..tags.len()).filter(|&at| owners::is_named(&tags[at].name, name, sprite.title));
        named().nth(*count).or_else(|| named().next())
    });
    let exported: Vec<_> = exported.collect();
    let starts: Vec<_> = exported.iter().map(|tag| tag.map_or(0, |at| tags[at].from)).collect();
    for (run, start) in sprite.runs.iter().zip(&starts) {
        run.frames.iter().for_each(|&(number, index)| {
            draft.about.source_frames[index] = start.saturating_add(number)
        });
    }

    let has_layers = sprite.runs.iter().any(|run| run.layer != sprite.runs[0].layer);
    let has_cells = sprite.runs.iter().any(|run| run.cell > 0);
    for (index, tag) in tags.iter().enumerate() {
        // A tag that was not exported by itself can still lie inside one that was.
        let holds = |&at: &usize| tags[at].from <= tag.from && tag.to <= tags[at].to;
        let wanted = exported.iter().flatten().copied().filter(holds).min_by_key(|&at| at != index);
        let runs = sprite.runs.iter().zip(&exported).zip(&starts);
        for ((run, _), start) in
            runs.filter(|((run, own), _)| run.tag.is_none() || wanted.is_some() && **own == wanted)
        {
            let place = |frame: u32| {
                run.frames.partition_point(|&(number, _)| start.saturating_add(number) < frame)
            };
            let frames = &run.frames[place(tag.from)..place(tag.to.saturating_add(1))];
            let parts = [
                run.layer.filter(|_| has_layers).map(Into::into),
                has_cells.then(|| format!("cell {}", run.cell)),
            ];
            let name = parts
                .into_iter()
                .flatten()
                .fold(tag.name.clone(), |name, part: String| format!("{name} ({part})"));
            let alias =
                if has_others { format!("{} #{name}", sprite.title) } else { tag.name.clone() };
            if !frames.is_empty() {
                draft.add_tag(Tag {
                    name,
                    alias: Some(alias),
                    ..tag.over(frames.iter().map(|frame| frame.1).collect())
                })?;
            }
        }
        if sprite.last_number().is_some_and(|last| tag.from > last) {
            let TagRange { name, from, .. } = tag;
            refuse!(
                Invalid,
                "the tag \"{name}\" starts at frame {from}, past the last that was exported: export all frames"
            );
        }
    }
    Ok(())
}

impl Sprite<'_> {
    /// That of its last frame. It is not known where tags were exported by themselves.
    pub fn last_number(&self) -> Option<u32> {
        let whole = self.runs.iter().filter(|run| run.tag.is_none());
        whole.filter_map(|run| run.frames.last()).map(|frame| frame.0).max()
    }
}
