//! The JSON sheets of Aseprite and TexturePacker, in hash, array, multi-page and multi-pack form.

mod animations;
mod frame;
mod owners;
mod polygon;
mod renamed;
mod tags;
mod value;

use super::Sheet;
use super::draft::Draft;
use super::error::{Result, SheetError, refuse, within};
use super::limits::{self, IMAGE_PIXELS, PixelBudget};
use super::text::{self, Files};
use value::Json;

const MAX_PACKS: usize = 256;

pub(super) fn read<F: Files>(text: String, files: &mut F) -> std::result::Result<Sheet, F::Error> {
    let root = Json::parse(text)?;
    let mut whole = Reader::of(&root, files)?;
    let mut packs = related_packs(&root)?;
    let own_frames = whole.draft.about.names.len();
    while let Some(name) = packs.pop() {
        let Some(file) = files.related(&name)? else { continue };
        let related = within(&name, text::decode(&file).and_then(Json::parse))?;
        whole.add_pack(&related, files)?;
        packs.splice(0..0, related_packs(&related)?);
        if whole.frame_pixels > IMAGE_PIXELS {
            break;
        }
    }
    let has_related = whole.draft.about.names.len() > own_frames;
    let fits = if has_related && whole.frame_pixels > IMAGE_PIXELS {
        Err(super::pack::too_large())
    } else {
        Ok(whole)
    };
    match fits.and_then(Reader::finish) {
        // Packs that do not fit one texture can still be used one by one.
        Err(error @ SheetError::TooLarge(_)) if has_related => {
            Ok(Reader::of(&root, files)?.finish().map_err(|_| error)?)
        }
        result => Ok(result?),
    }
}

/// The last first.
fn related_packs(root: &Json) -> Result<Vec<String>> {
    let names = root.get("meta").map_or(Ok(&[][..]), |meta| meta.list("related_multi_packs"))?;
    if names.len() > MAX_PACKS {
        refuse!(TooLarge, "it has more than the limit of {MAX_PACKS} related packs");
    }
    Ok(names.iter().rev().filter_map(Json::as_text).collect())
}

/// A sheet while its packs are read.
struct Reader {
    draft: Draft,
    animations: animations::Animations,
    pages: PixelBudget,
    /// What its frames would take in one texture. One that comes twice counts twice.
    frame_pixels: u64,
    polygons: PixelBudget,
}

impl Reader {
    fn of<F: Files>(root: &Json, files: &mut F) -> std::result::Result<Self, F::Error> {
        let mut reader = Self {
            draft: Draft::default(),
            animations: Default::default(),
            pages: text::page_budget(),
            frame_pixels: 0,
            polygons: PixelBudget::new(4 * IMAGE_PIXELS, "in its polygons"),
        };
        reader.add_pack(root, files)?;
        tags::read(root.get("meta").unwrap_or(&Json::Null), &mut reader.draft)?;
        let about = root.list("textures")?.first().or(root.get("meta"));
        reader.draft.about.scale =
            about.and_then(|about| about.number("scale").ok()).map_or(1.0, |scale| scale as f32);
        Ok(reader)
    }

    fn add_pack<F: Files>(
        &mut self,
        root: &Json,
        files: &mut F,
    ) -> std::result::Result<(), F::Error> {
        let pages = match root.list("textures")? {
            [] => vec![(root, root.get("meta").unwrap_or(&Json::Null))],
            pages => pages.iter().map(|page| (page, page)).collect(),
        };
        for (page, about) in pages {
            let frames = named_frames(page)?;
            let texture = files.image(about.text("image").as_deref(), false)?;
            self.pages.spend([texture.width(), texture.height()], 1)?;
            if let Some(Ok(size)) = about.get("size").map(|size| size.numbers(["w", "h"])) {
                text::check_image_size(size.map(text::whole), &texture)?;
            }
            for (name, entry) in frames {
                let (frame, picture) =
                    within(format_args!("frame \"{name}\""), frame::read(entry, &texture))?;
                self.draft.check_inside(&picture)?;
                let picture = within(
                    format_args!("frame \"{name}\""),
                    polygon::cut_out(entry, picture, &mut self.polygons),
                )?;
                self.frame_pixels += u64::from(frame.rect[2]) * u64::from(frame.rect[3]);
                self.draft.add_frame(name, frame, picture)?;
            }
        }
        Ok(self.animations.add(root)?)
    }

    fn finish(mut self) -> Result<Sheet> {
        self.animations.finish(&mut self.draft)?;
        self.draft.finish()
    }
}

fn named_frames(page: &Json) -> Result<Vec<(String, &Json)>> {
    let count = match page.require("frames")? {
        Json::Object(members) => members.len(),
        Json::List(entries) => entries.len(),
        _ => refuse!(Invalid, "\"frames\" is neither a list nor an object"),
    };
    limits::check_frames(count)?;
    let name_of =
        |entry: &Json| entry.text("filename").or_else(|| entry.text("name")).unwrap_or_default();
    Ok(match page.require("frames")? {
        Json::List(entries) => entries.iter().map(|entry| (name_of(entry), entry)).collect(),
        object => object.members().iter().map(|(name, entry)| (name.to_string(), entry)).collect(),
    })
}
