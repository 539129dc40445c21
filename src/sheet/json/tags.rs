//! Aseprite's tags and slices, which count the frames of their own sprite and not those of the sheet.
//!
//! A sheet can leave out empty frames, and can hold several sprites, layers and tags one after
//! another. Only its frames' names show that, so tags are placed by those names, and a sheet whose
//! names are ambiguous is refused.

use super::sprites::{self, Sprite};
use super::{frame::point, owners, renamed};
use crate::geom::Bounds;
use crate::sheet::contents::Tag;
use crate::sheet::draft::{Draft, TagRange};
use crate::sheet::error::{Result, refuse, within};
use crate::sheet::limits;
use crate::sheet::slice::{Slice, SliceKeys};
use crate::sheet::syntax::node::{Node, required};
use crate::sprite::Direction;
use std::collections::HashMap;

/// Adds the tags and slices in `meta` to a draft that already has all its frames.
pub(super) fn read(meta: &Node, draft: &mut Draft) -> Result<()> {
    let tags = within("meta.frameTags", read_tags(meta))?;
    let slices = within("meta.slices", read_slices(meta))?;
    if tags.is_empty() && slices.is_empty() {
        return Ok(());
    }
    let app = meta.string("app")?.to_lowercase();
    let is_aseprite = app.contains("aseprite") || app.contains("libresprite");
    let names = draft.about.names.clone();
    let sprites = sprites::of_names(&names, &tags, is_aseprite)
        .or_else(|| Some(vec![renamed::sprite_with_gaps(&names).filter(|_| is_aseprite)?]));
    if let Some(sprites) = sprites {
        draft.about.slices = owners::give_slices(slices, &sprites)?;
        return within("meta.frameTags", add_tags(&tags, &sprites, draft));
    }
    // Other tools that write this format count the sheet's own frames.
    if is_aseprite {
        renamed::check_tags_count_the_sheet(&tags, &names)?;
    }
    draft.about.slices = slices;
    within("meta.frameTags", tags.into_iter().try_for_each(|tag| draft.add_range(tag)))
}

fn read_tags(meta: &Node) -> Result<Vec<TagRange>> {
    let mut tags = Vec::new();
    for tag in meta.list("frameTags")? {
        let tag = tag?;
        let name = tag.string("name")?;
        let direction = match tag.string("direction")?.trim().to_lowercase().as_str() {
            "" | "forward" => Direction::Forward,
            "reverse" => Direction::Reverse,
            "pingpong" => Direction::PingPong,
            "pingpong_reverse" => Direction::PingPongReverse,
            other => {
                refuse!(Unsupported, "the tag \"{name}\" has the unknown direction \"{other}\"")
            }
        };
        let repeat = tag.whole("repeat")?.unwrap_or(0);
        let range =
            TagRange { name, from: tag.need("from")?, to: tag.need("to")?, direction, repeat };
        range.check_forwards()?;
        tags.push(range);
        limits::check_items("tags", tags.len())?;
    }
    Ok(tags)
}

fn read_slices(meta: &Node) -> Result<Vec<SliceKeys>> {
    let bounds = |node: Node| -> Result<Bounds> {
        let [x, y, width, height] = node.numbers(["x", "y", "w", "h"])?.map(|value| value as f32);
        Ok(Bounds::new([x, y], [x + width, y + height]))
    };
    let key = |key: Node| {
        let outer = bounds(required("bounds", key.child("bounds")?)?)?;
        let center = key.child("center")?.map(bounds).transpose()?;
        let pivot = key.child("pivot")?.as_ref().map(point).transpose()?;
        Ok((key.need("frame")?, Slice::new(outer, center, pivot)))
    };
    let mut count = 0;
    let slice = |slice: Result<Node>| {
        let slice = slice?;
        let keys = slice.items("keys")?;
        count += keys.len().max(1);
        limits::check_items("keys in its slices", count)?;
        let keys = keys.iter().map(|item| key(Node::of(item.1)?)).collect::<Result<_>>()?;
        Ok(SliceKeys::new(slice.string("name")?, keys))
    };
    meta.list("slices")?.map(slice).collect()
}

fn add_tags(tags: &[TagRange], sprites: &[Sprite], draft: &mut Draft) -> Result<()> {
    let owners = owners::of_tags(tags, sprites)?;
    debug_assert!(owners.len() == tags.len() && owners.is_sorted());
    let first_of = |sprite: usize| owners.partition_point(|&owner| owner < sprite);
    for (index, sprite) in sprites.iter().enumerate() {
        let own = &tags[first_of(index)..first_of(index + 1)];
        add_own_tags(own, sprite, sprites.len() > 1, draft)?;
    }
    Ok(())
}

/// Makes a clip from each of one sprite's tags, for each layer and grid cell that has frames in it.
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
    // With "Split Tags", find the tag that each run was exported for. Tags of the same name go to
    // their runs in order.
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

    // Such a run's numbers count from its tag's start, which gives each frame's number in the sprite.
    let starts: Vec<_> = exported.iter().map(|tag| tag.map_or(0, |at| tags[at].from)).collect();
    for (run, start) in sprite.runs.iter().zip(&starts) {
        run.frames.iter().for_each(|&(number, index)| {
            draft.about.source_frames[index] = start.saturating_add(number)
        });
    }

    // Cut each tag's range out of every run that covers it.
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
            // The clips of one tag are told apart by their layer and cell: `walk (hat) (cell 1)`.
            let parts = [
                run.layer.filter(|_| has_layers).map(Into::into),
                has_cells.then(|| format!("cell {}", run.cell)),
            ];
            let name = parts
                .into_iter()
                .flatten()
                .fold(tag.name.clone(), |name, part: String| format!("{name} ({part})"));
            let bare = owners::after_title(&name, sprite.title).unwrap_or(&name);
            let alias =
                if has_others { format!("{} #{bare}", sprite.title) } else { tag.name.clone() };
            // "Ignore Empty" may have dropped every frame of this tag on this layer.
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
