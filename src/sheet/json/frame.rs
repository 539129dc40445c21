//! One entry of `frames`.

use super::value::Json;
use crate::sheet::draft::DEFAULT_SECONDS;
use crate::sheet::error::Result;
use crate::sheet::{pack::Picture, text};
use crate::sprite::{Frame, Texture};
use glam::Vec2;

const RECT: [&str; 4] = ["x", "y", "w", "h"];

pub(super) fn read(entry: &Json, page: &Texture) -> Result<(Frame, Picture)> {
    let mut rect = text::covering(entry.require("frame")?.numbers(RECT)?, RECT)?;
    let mut offset = [0; 2];
    if let Some(trimmed) = entry.get("spriteSourceSize") {
        offset = trimmed.numbers(["x", "y"])?.map(|at| at.round() as i32);
        let [width, height] = trimmed.numbers(["w", "h"])?.map(text::whole);
        // Inner padding makes the stored frame larger than its picture, by as much on every side.
        let padding = rect[2].saturating_sub(width) / 2;
        if padding > 0 && rect[2..] == [width + 2 * padding, height.saturating_add(2 * padding)] {
            rect = [rect[0] + padding, rect[1] + padding, width, height];
        }
    }
    let stored = [rect[2], rect[3]];
    let size = entry
        .get("sourceSize")
        .map(|size| size.numbers(["w", "h"]))
        .transpose()?
        .map(|size| size.map(text::whole));
    // Nothing was trimmed, so an offset is only its place in the source, as with Aseprite's "Split Grid".
    if size == Some(stored) {
        offset = [0; 2];
    }
    let size = size.filter(|size| *size != [0; 2]).unwrap_or(stored);
    let ms = entry.get("duration").map(|_| entry.number("duration")).transpose()?;
    let seconds = ms.map_or(DEFAULT_SECONDS, |ms| (ms / 1000.0) as f32);
    let anchor =
        entry.get("pivot").or(entry.get("anchor")).map_or(Ok(Vec2::new(0.5, 1.0)), point)?;
    let frame = Frame { size, offset, ..Frame::new(rect, seconds) }.with_anchor(anchor);
    Ok((frame, Picture { page: page.clone(), rect, turns: entry.flag("rotated")?.into() }))
}

pub(super) fn point(point: &Json) -> Result<Vec2> {
    Ok(point.numbers(["x", "y"])?.map(|at| at as f32).into())
}
