//! The JSON sheets of Aseprite and TexturePacker, in hash, array and multi-page form.

use super::draft::{DEFAULT_SECONDS, Draft, Tag};
use super::error::{Result, SheetError, refuse};
use super::json_value::Json;
use super::limits::{self, PixelBudget};
use super::{Sheet, pack::Picture};
use crate::sprite::{Direction, Frame, Texture};
use glam::Vec2;
use std::collections::HashMap;

/// `image` is given the name that the file has for each page, if it has one.
pub(super) fn read<E: From<SheetError>>(
    file: &[u8],
    mut image: impl FnMut(Option<&str>) -> std::result::Result<Texture, E>,
) -> std::result::Result<Sheet, E> {
    let root = Json::parse(file)?;
    let meta = root.get("meta").unwrap_or(&Json::Null);
    let pages = match root.list("textures")? {
        [] => vec![(&root, meta)],
        pages => pages.iter().map(|page| (page, page)).collect(),
    };
    let mut draft = Draft::default();
    let mut budget = PixelBudget::default();
    for (page, about) in pages {
        let frames = named_frames(page)?;
        let texture = image(about.text("image").as_deref())?;
        budget.spend([texture.width(), texture.height()], 1)?;
        check_image_size(about, &texture)?;
        for (name, entry) in frames {
            let (frame, picture) =
                within(format_args!("frame \"{name}\""), read_frame(entry, &texture))?;
            draft.add_frame(name, frame, picture)?;
        }
    }
    within("meta.frameTags", read_tags(meta, &mut draft))?;
    within("meta.slices", read_slices(meta, &mut draft))?;
    read_animations(&root, &mut draft)?;
    Ok(draft.finish()?)
}

fn within<T>(place: impl std::fmt::Display, result: Result<T>) -> Result<T> {
    result.map_err(|error| match error {
        SheetError::Invalid(message) => SheetError::Invalid(format!("in {place}, {message}")),
        error => error,
    })
}

fn named_frames(page: &Json) -> Result<Vec<(String, &Json)>> {
    let frames: Vec<_> = match page.require("frames")? {
        Json::Object(members) => {
            members.iter().map(|(name, entry)| (name.clone(), entry)).collect()
        }
        Json::List(entries) => entries
            .iter()
            .map(|entry| (entry.text("filename").unwrap_or_default(), entry))
            .collect(),
        _ => refuse!(Invalid, "\"frames\" is neither a list nor an object"),
    };
    limits::check_frames(frames.len()).map(|()| frames)
}

/// An image of another size is from another export, and the frames would cut it wrongly.
fn check_image_size(about: &Json, texture: &Texture) -> Result<()> {
    let Some(size) = about.get("size") else { return Ok(()) };
    let [width, height] = within("size", size.integers::<u32>(["w", "h"]))?;
    let found = [texture.width(), texture.height()];
    if [width, height] != found {
        refuse!(
            Invalid,
            "it describes an image of {width} x {height}, but the image is {} x {}",
            found[0],
            found[1]
        );
    }
    Ok(())
}

fn read_frame(entry: &Json, page: &Texture) -> Result<(Frame, Picture)> {
    let stored = entry.require("frame")?;
    let mut corner = stored.integers::<u32>(["x", "y"])?;
    let mut size = stored.integers::<u32>(["w", "h"])?;
    let mut offset = [0; 2];
    if let Some(trimmed) = entry.get("spriteSourceSize") {
        offset = trimmed.integers(["x", "y"])?;
        let [width, height] = trimmed.integers::<u32>(["w", "h"])?;
        // Inner padding makes the stored frame larger than its picture, by as much on every side.
        let padding = size[0].saturating_sub(width) / 2;
        if padding > 0 && size == [width + 2 * padding, height.saturating_add(2 * padding)] {
            corner = corner.map(|at| at + padding);
            size = [width, height];
        }
    }
    let seconds = entry
        .get("duration")
        .map_or(Ok(DEFAULT_SECONDS), |_| entry.number("duration").map(|ms| (ms / 1000.0) as f32))?;
    let rect = [corner[0], corner[1], size[0], size[1]];
    let whole = entry.get("sourceSize").map_or(Ok(size), |whole| whole.integers(["w", "h"]))?;
    let anchor =
        entry.get("pivot").or(entry.get("anchor")).map_or(Ok(Vec2::new(0.5, 1.0)), point)?;
    let frame = Frame { size: whole, offset, ..Frame::new(rect, seconds) }.with_anchor(anchor);
    Ok((frame, Picture { page: page.clone(), rect, rotated: entry.flag("rotated")? }))
}

fn point(point: &Json) -> Result<Vec2> {
    Ok(Vec2::new(point.number("x")? as f32, point.number("y")? as f32))
}

fn read_tags(meta: &Json, draft: &mut Draft) -> Result<()> {
    for tag in meta.list("frameTags")? {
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
        draft.add_range(name, tag.integers(["from", "to"])?, direction, repeat)?;
    }
    Ok(())
}

/// The first slice that has a pivot gives the sheet its pivots.
fn read_slices(meta: &Json, draft: &mut Draft) -> Result<()> {
    for slice in meta.list("slices")? {
        let pivots = slice.list("keys")?.iter().filter_map(|key| Some((key, key.get("pivot")?)));
        let keys = pivots.map(|(key, pivot)| {
            Ok((key.integer("frame")?, point(key.require("bounds")?)? + point(pivot)?))
        });
        let keys: Vec<_> = keys.collect::<Result<_>>()?;
        if !keys.is_empty() {
            draft.set_pivots(keys);
            break;
        }
    }
    Ok(())
}

/// TexturePacker's lists of frame names.
fn read_animations(root: &Json, draft: &mut Draft) -> Result<()> {
    let Some(animations) = root.get("animations") else { return Ok(()) };
    let by_name: HashMap<_, _> =
        draft.names.iter().cloned().enumerate().rev().map(|(index, name)| (name, index)).collect();
    for (name, frames) in animations.members() {
        let Json::List(frames) = frames else {
            refuse!(Invalid, "the animation \"{name}\" is not a list")
        };
        let find = |frame: &Json| {
            let frame = frame.as_text().unwrap_or_default();
            let missing = || {
                SheetError::Invalid(format!(
                    "the animation \"{name}\" has the unknown frame \"{frame}\""
                ))
            };
            by_name.get(&frame).copied().ok_or_else(missing)
        };
        let frames = frames.iter().map(find).collect::<Result<_>>()?;
        draft.add_tag(Tag {
            name: name.clone(),
            frames,
            direction: Direction::Forward,
            repeat: 0,
        })?;
    }
    Ok(())
}
