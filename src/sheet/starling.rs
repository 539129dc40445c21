//! Starling's and Sparrow's XML, which Adobe Animate, ShoeBox and Kenney's packs also use.

use super::draft::{DEFAULT_SECONDS, Draft};
use super::error::{Result, refuse, within};
use super::text::{self, Files};
use super::{Sheet, names, pack::Picture};
use crate::sprite::{Clip, Frame, Texture};
use glam::Vec2;
use roxmltree::{Document, Error, Node, ParsingOptions};
use std::collections::HashMap;

const MAX_TAGS: usize = 4 * Clip::MAX_FRAMES;
/// The parser's time goes by the square of an element's attributes.
const MAX_ATTRIBUTES: usize = 64;
/// Animate puts this many straight after a symbol's name, which may itself end in a digit.
const DIGITS: usize = 4;

pub(super) fn read<F: Files>(text: &str, files: &mut F) -> std::result::Result<Sheet, F::Error> {
    let text = escape_ampersands(text);
    let document = parse(&text)?;
    let root = document.root_element();
    // Packs are often renamed after their export, and then `imagePath` names another sheet's image or none.
    let page = files.image(root.attribute("imagePath"), true)?;
    Ok(read_frames(root, &page)?)
}

/// Some writers leave one in a name as it is.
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
    if text.split('<').enumerate().any(|(count, tag)| count > MAX_TAGS || is_crowded(tag))
        || text.matches('=').count() > 8 * MAX_TAGS
    {
        refuse!(
            TooLarge,
            "it is over the limit of {MAX_TAGS} XML tags, or of {MAX_ATTRIBUTES} attributes in one"
        );
    }
    if text.contains("<!ENTITY") {
        refuse!(Unsupported, "it declares XML entities");
    }
    let document = match Document::parse_with_options(
        text,
        ParsingOptions { allow_dtd: true, ..Default::default() },
    ) {
        Ok(document) => document,
        Err(Error::UnexpectedEndOfStream | Error::UnclosedRootNode) => {
            refuse!(Invalid, "the XML is cut off")
        }
        Err(_) if !text.ends_with('>') => refuse!(Invalid, "the XML is cut off"),
        Err(error) => refuse!(Invalid, "the XML is not well formed: {error}"),
    };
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
        text::check_image_size([width, height].map(text::whole), page)?;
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
        .map(|value| text::number(name, value))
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
    let required = |name| match number(node, name)? {
        Some(value) => Ok(value),
        None => refuse!(Invalid, "\"{name}\" is missing"),
    };
    let [x, y, width, height] = names.map(required);
    let [x, y, width, height] = text::covering([x?, y?, width?, height?], names)?;
    if flag(node, "flipX")? || flag(node, "flipY")? {
        refuse!(Unsupported, "a frame is stored flipped: export it again without that");
    }
    // Its width and height are those that it is stored with.
    let is_turned = flag(node, "rotated")?;
    let rect = if is_turned { [x, y, height, width] } else { [x, y, width, height] };
    let mut frame = Frame::new(rect, DEFAULT_SECONDS);
    let pair = |x, y| Ok::<_, super::SheetError>([number(node, x)?, number(node, y)?]);
    let size = pair("frameWidth", "frameHeight")?.map(|side| side.map_or(0, text::whole));
    if !size.contains(&0) {
        let offset = pair("frameX", "frameY")?.map(|at| -at.unwrap_or(0.0).round() as i32);
        frame = Frame { size, offset, ..frame }.with_anchor([0.5, 1.0]);
    }
    let pivot = Some(pair("pivotX", "pivotY")?).filter(|pivot| *pivot != [None; 2]);
    let pivot = pivot.map(|pivot| pivot.map(|at| at.unwrap_or(0.0) as f32).into());
    Ok((frame, Picture { page: page.clone(), rect, turns: is_turned.into() }, pivot))
}
