//! Reads the pages of a JSON file, and of the related packs that it lists, into one sheet.

use super::{animations::Animations, frame, polygon, tags};
use crate::sheet::atlas::{self, Files};
use crate::sheet::contents::Sheet;
use crate::sheet::draft::Draft;
use crate::sheet::error::{Result, SheetError, refuse, within};
use crate::sheet::limits::{self, IMAGE_PIXELS, MAX_TEXT_BYTES, PixelBudget};
use crate::sheet::pack::too_large;
use crate::sheet::syntax::node::{Node, required};
use crate::sheet::syntax::{json, text};

/// The most related packs that one file may list.
const MAX_PACKS: usize = 256;

pub(in crate::sheet) fn read<F: Files>(
    text: &str,
    files: &mut F,
) -> std::result::Result<Sheet, F::Error> {
    let root = Node::Json(json::members(text)?);
    let mut whole = Reader::of(&root, files)?;
    let own_frames = whole.draft.about.names.len();

    // Add the related packs breadth first, while their frames could still fit one texture.
    let mut waiting = related_packs(&root)?;
    while let Some(name) = waiting.pop() {
        let Some(file) = files.related(&name)? else { continue };
        let text = within(&name, text::decode(&file, MAX_TEXT_BYTES))?;
        let related = Node::Json(within(&name, json::members(&text))?);
        whole.add_pack(&related, files)?;
        waiting.splice(0..0, related_packs(&related)?);
        if whole.frame_pixels > IMAGE_PIXELS {
            break;
        }
    }

    // Packs that do not fit one texture can still be used one by one, so this one is read alone.
    let has_related = whole.draft.about.names.len() > own_frames;
    let is_too_large = has_related && whole.frame_pixels > IMAGE_PIXELS;
    match if is_too_large { Err(too_large()) } else { whole.finish() } {
        Err(error @ SheetError::TooLarge(_)) if has_related => {
            Ok(Reader::of(&root, files)?.finish().map_err(|_| error)?)
        }
        result => Ok(result?),
    }
}

fn meta<'a>(root: &Node<'a>) -> Result<Node<'a>> {
    Ok(root.child("meta")?.unwrap_or(Node::EMPTY))
}

/// The file names of the packs that `root` lists, reversed so that they are popped in order.
fn related_packs(root: &Node) -> Result<Vec<String>> {
    let names = meta(root)?.items("related_multi_packs")?;
    if names.len() > MAX_PACKS {
        refuse!(TooLarge, "it has more than the limit of {MAX_PACKS} related packs");
    }
    let names = names.iter().rev().filter_map(|name| json::scalar(name.1).transpose());
    names.map(|name| Ok(name?.into_owned())).collect()
}

/// A sheet while its packs are read.
struct Reader {
    draft: Draft,
    animations: Animations,
    pages: PixelBudget,
    /// The area of all the frames so far. A frame that comes twice counts twice.
    frame_pixels: u64,
    polygons: PixelBudget,
}

impl Reader {
    /// Reads the first pack, which alone gives the sheet its tags, slices and scale.
    fn of<F: Files>(root: &Node, files: &mut F) -> std::result::Result<Self, F::Error> {
        let mut reader = Self {
            draft: Draft::default(),
            animations: Animations::default(),
            pages: atlas::page_budget(),
            frame_pixels: 0,
            polygons: PixelBudget::new(4 * IMAGE_PIXELS, "in its polygons"),
        };
        reader.add_pack(root, files)?;
        let meta = meta(root)?;
        tags::read(&meta, &mut reader.draft)?;
        let about = root.list("textures")?.next().unwrap_or(Ok(meta))?;
        reader.draft.about.scale = about.number("scale").ok().flatten().unwrap_or(1.0) as f32;
        Ok(reader)
    }

    fn add_pack<F: Files>(
        &mut self,
        root: &Node,
        files: &mut F,
    ) -> std::result::Result<(), F::Error> {
        // A multi-page file lists its pages under `textures`. Any other file is itself the page,
        // and names its image under `meta`.
        let mut pages = root.list("textures")?.peekable();
        if pages.peek().is_none() {
            self.add_page(root, &meta(root)?, files)?;
        }
        for page in pages {
            let page = page?;
            self.add_page(&page, &page, files)?;
        }
        Ok(self.animations.add(root)?)
    }

    /// Adds the frames of `page`, cut from the image that `about` names.
    fn add_page<F: Files>(
        &mut self,
        page: &Node,
        about: &Node,
        files: &mut F,
    ) -> std::result::Result<(), F::Error> {
        let frames = json::members(required("frames", page.raw("frames"))?.get())?;
        limits::check_frames(frames.len())?;
        let texture = files.image(about.text("image")?.as_deref(), false)?;
        self.pages.spend([texture.width(), texture.height()], 1)?;
        if let Ok(Some(size)) = about.child("size")
            && let Ok(size) = size.numbers(["w", "h"])
        {
            atlas::check_image_size(size.map(atlas::whole), &texture)?;
        }
        for (key, entry) in frames {
            // In the hash form a frame's key is its name. In the array form it has no key.
            let entry = within("\"frames\"", Node::of(entry))?;
            let name = match key.is_empty() {
                true => entry.text("filename")?.or(entry.text("name")?).unwrap_or_default(),
                false => key,
            };
            let place = format_args!("frame \"{name}\"");
            let (frame, picture) = within(place, frame::read(&entry, &texture))?;
            self.draft.check_inside(&picture)?;
            let picture = within(place, polygon::cut_out(&entry, picture, &mut self.polygons))?;
            self.frame_pixels += u64::from(frame.rect[2]) * u64::from(frame.rect[3]);
            self.draft.add_frame(name.to_string(), frame, picture)?;
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Sheet> {
        self.animations.finish(&mut self.draft)?;
        self.draft.finish()
    }
}
