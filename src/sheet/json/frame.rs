//! One entry of `frames`.

use crate::sheet::draft::DEFAULT_SECONDS;
use crate::sheet::error::Result;
use crate::sheet::syntax::node::{Node, required};
use crate::sheet::{atlas, pack::Picture};
use crate::sprite::{Frame, Texture};
use glam::Vec2;

const RECT: [&str; 4] = ["x", "y", "w", "h"];

pub(super) fn read(entry: &Node, page: &Texture) -> Result<(Frame, Picture)> {
    let mut rect = atlas::covering(required("frame", entry.child("frame")?)?.numbers(RECT)?, RECT)?;
    let mut offset = [0; 2];
    if let Some(trimmed) = entry.child("spriteSourceSize")? {
        offset = trimmed.numbers(["x", "y"])?.map(|at| at.round() as i32);
        let [width, height] = trimmed.numbers(["w", "h"])?.map(atlas::whole);
        // Inner padding makes the stored frame larger than its picture, by as much on every side.
        let padding = rect[2].saturating_sub(width) / 2;
        if padding > 0 && rect[2..] == [width + 2 * padding, height.saturating_add(2 * padding)] {
            rect = [rect[0] + padding, rect[1] + padding, width, height];
        }
    }
    let stored = [rect[2], rect[3]];
    let size = entry
        .child("sourceSize")?
        .map(|size| size.numbers(["w", "h"]))
        .transpose()?
        .map(|size| size.map(atlas::whole));
    // If nothing was trimmed there is no offset. Aseprite's "Split Grid" writes the cell's position there.
    if size == Some(stored) {
        offset = [0; 2];
    }
    let size = size.filter(|size| *size != [0; 2]).unwrap_or(stored);
    let ms = entry.number("duration")?;
    let seconds = ms.map_or(DEFAULT_SECONDS, |ms| (ms / 1000.0) as f32);
    let anchor = entry.child("pivot")?.or(entry.child("anchor")?);
    let anchor = anchor.as_ref().map_or(Ok(Vec2::new(0.5, 1.0)), point)?;
    let frame = Frame { size, offset, ..Frame::new(rect, seconds) }.with_anchor(anchor);
    Ok((
        frame,
        Picture { page: page.clone(), rect, turns: entry.flag("rotated")?.unwrap_or(false).into() },
    ))
}

pub(super) fn point(point: &Node) -> Result<Vec2> {
    Ok(point.numbers(["x", "y"])?.map(|at| at as f32).into())
}
