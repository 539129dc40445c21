//! Starling's and Sparrow's XML, which Adobe Animate, ShoeBox and Kenney's packs also use.

use super::atlas::{self, Files};
use super::draft::{DEFAULT_SECONDS, Draft};
use super::error::{Result, SheetError, refuse, within};
use super::syntax::{node, xml};
use super::{contents::Sheet, names, pack::Picture};
use crate::sprite::{Clip, Frame, Texture};
use glam::Vec2;
use roxmltree::{Document, Node};
use std::collections::HashMap;

const MAX_TAGS: usize = 4 * Clip::MAX_FRAMES;
/// The most attributes of one element, since the parser's time grows with the square of their count.
const MAX_ATTRIBUTES: usize = 64;
/// Animate puts a frame number of this many digits straight after a symbol's name, which may itself
/// end in a digit.
const DIGITS: usize = 4;

pub(super) fn read<F: Files>(text: &str, files: &mut F) -> std::result::Result<Sheet, F::Error> {
    let text = escape_ampersands(text);
    let document = parse(&text)?;
    let root = document.root_element();
    // Packs are often renamed after their export, and then `imagePath` names another sheet's image or none.
    let page = files.image(root.attribute("imagePath"), true)?;
    Ok(read_frames(root, &page)?)
}

/// Some exporters leave a bare `&` in a frame's name, which an XML parser refuses.
fn escape_ampersands(text: &str) -> String {
    let is_entity = |rest: &str| {
        ["#", "amp;", "lt;", "gt;", "quot;", "apos;"].iter().any(|name| rest.starts_with(name))
    };
    let mut pieces = text.split('&');
    let mut escaped = pieces.next().unwrap_or_default().to_owned();
    escaped.extend(pieces.flat_map(|rest| [if is_entity(rest) { "&" } else { "&amp;" }, rest]));
    escaped
}

fn parse(text: &str) -> Result<Document<'_>> {
    let is_crowded = |tag: &str| !tag.starts_with('!') && tag.matches('=').count() > MAX_ATTRIBUTES;
    if text.split('<').any(is_crowded) {
        refuse!(TooLarge, "an XML tag has more than the limit of {MAX_ATTRIBUTES} attributes");
    }
    let document = xml::parse(text, MAX_TAGS, 8 * MAX_TAGS)?;
    let root = document.root_element();
    if !root.children().any(|child| child.has_tag_name("SubTexture")) {
        let name = root.tag_name().name();
        refuse!(
            Invalid,
            "its <{name:.80}> has no <SubTexture>, so it is not in Starling's or Sparrow's format"
        );
    }
    Ok(document)
}

fn read_frames(root: Node, page: &Texture) -> Result<Sheet> {
    if let [Some(width), Some(height)] = [number(root, "width")?, number(root, "height")?] {
        atlas::check_image_size([width, height].map(atlas::whole), page)?;
    }
    let mut draft = Draft::default();
    draft.about.most_digits = DIGITS;
    let mut pivots = HashMap::new();
    for node in root.children().filter(|node| node.has_tag_name("SubTexture")) {
        let name = node.attribute("name").unwrap_or_default();
        let (mut frame, picture, pivot) =
            within(format_args!("frame \"{name}\""), read_frame(node, page))?;
        // Animate gives a pivot only to the first frame of a series.
        let series = names::numbered(name, DIGITS).map_or(name, |(start, _)| start);
        pivots.extend(pivot.map(|pivot| (series, pivot)));
        frame.pivot = pivots.get(series).copied().unwrap_or(frame.pivot);
        draft.add_frame(name.into(), frame, picture)?;
    }
    draft.finish()
}

fn number(node: Node, name: &str) -> Result<Option<f64>> {
    node.attribute(name)
        .filter(|value| !value.trim().is_empty())
        .map(|value| node::bounded(name, value))
        .transpose()
}

fn flag(node: Node, name: &str) -> Result<bool> {
    match node.attribute(name).unwrap_or_default().trim().to_lowercase().as_str() {
        "true" | "1" => Ok(true),
        "false" | "0" | "" => Ok(false),
        _ => refuse!(Invalid, "\"{name}\" is not true or false"),
    }
}

fn read_frame(node: Node, page: &Texture) -> Result<(Frame, Picture, Option<Vec2>)> {
    let names = ["x", "y", "width", "height"];
    let required = |name| node::required(name, number(node, name)?);
    let [x, y, width, height] = names.map(required);
    let [x, y, width, height] = atlas::covering([x?, y?, width?, height?], names)?;
    if flag(node, "flipX")? || flag(node, "flipY")? {
        refuse!(Unsupported, "a frame is stored flipped: export it again without that");
    }
    // The file gives the size as stored, so a rotated frame has its width and height swapped.
    let is_turned = flag(node, "rotated")?;
    let rect = if is_turned { [x, y, height, width] } else { [x, y, width, height] };
    let mut frame = Frame::new(rect, DEFAULT_SECONDS);
    let pair = |x, y| Ok::<_, SheetError>([number(node, x)?, number(node, y)?]);
    let size = pair("frameWidth", "frameHeight")?.map(|side| side.map_or(0, atlas::whole));
    if !size.contains(&0) {
        let offset = pair("frameX", "frameY")?.map(|at| -at.unwrap_or(0.0).round() as i32);
        frame = Frame { size, offset, ..frame }.with_anchor([0.5, 1.0]);
    }
    let pivot = Some(pair("pivotX", "pivotY")?).filter(|pivot| *pivot != [None; 2]);
    let pivot = pivot.map(|pivot| pivot.map(|at| at.unwrap_or(0.0) as f32).into());
    Ok((frame, Picture { page: page.clone(), rect, turns: is_turned.into() }, pivot))
}
