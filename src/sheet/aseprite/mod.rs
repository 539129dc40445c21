//! Aseprite's own `.aseprite` files: `document` parses one, and `render` draws its frames.

mod blend;
mod bytes;
mod document;
mod images;
mod render;

use super::draft::Draft;
use super::error::{Result, quoted_list, refuse};
use super::limits::{IMAGE_PIXELS, PixelBudget};
use super::{contents::Sheet, pack::Picture};
use crate::sprite::{Frame, Texture};
use document::{Cel, Document};
use render::Plan;
use std::collections::HashMap;
use std::hash::{BuildHasher, RandomState};

pub(super) fn is_aseprite(file: &[u8]) -> bool {
    file.get(4..6) == Some(&[0xE0, 0xA5])
}

/// Reads a file with all its visible layers merged, or with just the named layer or group.
pub(super) fn read(file: &[u8], layer: Option<&str>) -> Result<Sheet> {
    if !is_aseprite(file) {
        refuse!(Invalid, "it is not an Aseprite file");
    }
    let document = Document::read(bytes::Bytes(file))?;
    let paths = layer_paths(&document)?;
    let root = layer.map(|name| find_layer(&document, &paths, name)).transpose()?;
    let (plans, plan_of_frame) = plan(&document, root)?;

    // Draw and trim each distinct frame once.
    let mut pictures = Pictures::default();
    let mut kept = PixelBudget::new(IMAGE_PIXELS, "in its frames");
    let draw = |(plan, palette): &(Plan, usize)| {
        let mut canvas = plan.draw(&document, &document.palettes[*palette])?;
        let (offset, size) = canvas.trim();
        Ok((offset, pictures.share(size, canvas.pixels.into_flattened(), &mut kept)?))
    };
    let drawn = plans.iter().map(draw).collect::<Result<Vec<_>>>()?;

    let mut draft = Draft::default();
    for (index, (source, plan)) in document.frames.iter().zip(plan_of_frame).enumerate() {
        let (offset, picture) = drawn[plan].clone();
        let whole = Frame::new([0, 0, document.size[0], document.size[1]], source.seconds);
        draft.add_frame(index.to_string(), Frame { offset, ..whole }, picture)?;
    }
    draft.about.layers = paths;
    draft.about.slices = document.slices;
    document.tags.into_iter().try_for_each(|tag| draft.add_range(tag))?;
    draft.finish()
}

/// Each layer's name after those of its groups, as in `body/arm`.
fn layer_paths(document: &Document) -> Result<Vec<String>> {
    let mut paths = Vec::<String>::new();
    for layer in &document.layers {
        paths.push(
            layer.parent.map_or_else(String::new, |group| format!("{}/", paths[group]))
                + &layer.name,
        );
        if paths[paths.len() - 1].len() > u16::MAX.into() {
            refuse!(
                TooLarge,
                "the name of a layer with its groups' is over the limit of {} bytes",
                u16::MAX
            );
        }
    }
    Ok(paths)
}

fn find_layer(document: &Document, paths: &[String], wanted: &str) -> Result<usize> {
    let mut found: Vec<_> = (0..paths.len()).filter(|&at| paths[at] == wanted).collect();
    if found.is_empty() {
        found.extend((0..paths.len()).filter(|&at| document.layers[at].name == wanted));
    }
    match found[..] {
        [only] => Ok(only),
        [] => refuse!(
            Invalid,
            "it has no layer called \"{wanted}\"; its layers are {}",
            quoted_list(paths)
        ),
        _ => refuse!(
            Invalid,
            "several layers are called \"{wanted}\": {}",
            quoted_list(found.iter().map(|&at| &paths[at]))
        ),
    }
}

/// Plans the drawing of the layers under `root`, and refuses a file that would take too long before
/// anything is drawn. Frames with the same cels and palette share a plan. Returns the plans, each with
/// the index of its palette, and the index of each frame's plan.
#[expect(clippy::type_complexity)]
fn plan(document: &Document, root: Option<usize>) -> Result<(Vec<(Plan, usize)>, Vec<usize>)> {
    // A layer that is asked for by name is drawn even if it is hidden.
    let is_shown = |layer| {
        let mut lineage = document.lineage(Some(layer));
        lineage.find(|&at| Some(at) == root || !document.layers[at].is_visible) == root
    };
    let shown: Vec<_> = (0..document.layers.len()).map(is_shown).collect();
    let mut work = PixelBudget::new(16 * IMAGE_PIXELS, "to draw");
    let memory =
        PixelBudget::new(3 * IMAGE_PIXELS / 2, "in a frame and the groups inside each other");
    let (mut plans, mut known, mut plan_of_frame) = (Vec::new(), HashMap::new(), Vec::new());
    for frame in &document.frames {
        let cels: Vec<Cel> = frame.cels.iter().copied().filter(|cel| shown[cel.layer]).collect();
        let key = (cels, frame.palette);
        if !known.contains_key(&key) {
            let plan = Plan::new(document, &key.0, None);
            plan.spend(document, &mut work, memory)?;
            known.insert(key.clone(), plans.len());
            plans.push((plan, frame.palette));
        }
        plan_of_frame.push(known[&key]);
    }
    Ok((plans, plan_of_frame))
}

/// The pictures so far, by the hash of their pixels, so that identical frames are stored once even if
/// their cels are not linked.
#[derive(Default)]
struct Pictures {
    hasher: RandomState,
    by_hash: HashMap<u64, Picture>,
}

impl Pictures {
    fn share(
        &mut self,
        [width, height]: [u32; 2],
        pixels: Vec<u8>,
        kept: &mut PixelBudget,
    ) -> Result<Picture> {
        let rect = [0, 0, width, height];
        let pixels = if pixels.is_empty() { vec![0; 4] } else { pixels };
        let hash = self.hasher.hash_one((rect, &pixels));
        if let Some(known) = self
            .by_hash
            .get(&hash)
            .filter(|known| known.rect == rect && known.page.rgba() == Some(&pixels))
        {
            return Ok(known.clone());
        }
        kept.spend([width, height], 1)?;
        let picture = Picture::upright(&Texture::new(width.max(1), height.max(1), pixels)?, rect);
        self.by_hash.insert(hash, picture.clone());
        Ok(picture)
    }
}
