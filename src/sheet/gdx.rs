//! libGDX's and Spine's `.atlas`, in the old form (`xy`, `size`) and the new (`bounds`).
//!
//! ```text
//! page.png        a page follows a blank line
//! size: 64, 64    a line with a colon is a value of the name above it
//! walk            any other line names a region
//! bounds: 0, 0, 8, 8
//! ```

use super::atlas::{self, Files};
use super::draft::{DEFAULT_SECONDS, Draft};
use super::error::{Result, SheetError, refuse, within};
use super::{contents::Sheet, pack::Picture, syntax::node};
use crate::sprite::{Blend, Frame, Texture};

/// The most values of one page or region. Real files have a dozen at most.
const MAX_VALUES: usize = 256;

/// A page or a region.
struct Block<'a> {
    name: &'a str,
    is_page: bool,
    values: Vec<(&'a str, &'a str)>,
}

/// The format has no signature, so this looks for the position of any region.
pub(super) fn is_atlas(text: &str) -> bool {
    lines(text)
        .filter_map(|line| line.split_once(':'))
        .any(|(key, _)| matches!(key.trim(), "xy" | "bounds"))
}

fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split(if text.contains('\n') { '\n' } else { '\r' }).map(str::trim)
}

fn blocks(text: &str) -> impl Iterator<Item = Result<Block<'_>>> {
    // Skip the header: any values above the first page. A page's path may have a drive's colon in it.
    let mut lines = lines(text)
        .skip_while(|line| line.contains(':') && !line.to_lowercase().ends_with(".png"))
        .peekable();
    let mut is_first = true;
    std::iter::from_fn(move || {
        let mut is_page = std::mem::take(&mut is_first);
        let name = lines.find(|line| {
            is_page |= line.is_empty();
            !line.is_empty()
        })?;
        let values =
            std::iter::from_fn(|| lines.next_if(|line| line.contains(':'))?.split_once(':'));
        let values: Vec<_> =
            values.take(MAX_VALUES + 1).map(|(key, value)| (key.trim(), value.trim())).collect();
        if values.len() > MAX_VALUES {
            return Some(Err(SheetError::TooLarge(format!(
                "\"{name:.80}\" has more than the limit of {MAX_VALUES} values"
            ))));
        }
        // A block with a position is a region, even after a stray blank line.
        is_page &= !values.iter().any(|(key, _)| matches!(*key, "xy" | "bounds"));
        Some(Ok(Block { name, is_page, values }))
    })
}

impl Block<'_> {
    fn text(&self, key: &str) -> Option<&str> {
        self.values.iter().find(|(own, _)| *own == key).map(|(_, value)| *value)
    }

    fn numbers<const N: usize>(&self, key: &str) -> Result<Option<[f64; N]>> {
        let Some(value) = self.text(key) else { return Ok(None) };
        let numbers = value
            .split(',')
            .take(N + 1)
            .map(|number| node::bounded(key, number))
            .collect::<Result<Vec<_>>>()?;
        numbers
            .try_into()
            .map(Some)
            .map_err(|_| SheetError::Invalid(format!("\"{key}\" does not have {N} numbers")))
    }

    /// A position and a size: four numbers under the new form's key, or two under each of the old form's.
    fn rectangle(&self, new: &str, [first, second]: [&str; 2]) -> Result<[Option<[f64; 2]>; 2]> {
        Ok(match self.numbers(new)? {
            Some([a, b, c, d]) => [Some([a, b]), Some([c, d])],
            None => [self.numbers(first)?, self.numbers(second)?],
        })
    }
}

pub(super) fn read<F: Files>(text: &str, files: &mut F) -> std::result::Result<Sheet, F::Error> {
    let (mut draft, mut budget, mut page) = (Draft::default(), atlas::page_budget(), None);
    for (count, block) in blocks(text).enumerate() {
        let block = block?;
        super::limits::check_items("pages and regions", count)?;
        if block.is_page {
            let image = files.image(Some(block.name), false)?;
            budget.spend([image.width(), image.height()], 1)?;
            within(
                format_args!("page \"{}\"", block.name),
                read_page(&block, &image, page.is_none(), &mut draft),
            )?;
            page = Some(image);
        } else {
            within(
                format_args!("region \"{:.80}\"", block.name),
                read_region(&block, page.as_ref(), &mut draft),
            )?;
        }
    }
    Ok(draft.finish()?)
}

fn read_page(page: &Block, image: &Texture, is_first: bool, draft: &mut Draft) -> Result<()> {
    page.numbers("size")?
        .map_or(Ok(()), |size| atlas::check_image_size(size.map(atlas::whole), image))?;
    let blend = if page.text("pma") == Some("true") { Blend::Premultiplied } else { Blend::Alpha };
    if !is_first && blend != draft.about.blend {
        refuse!(Unsupported, "some of its pages are premultiplied and some are not");
    }
    draft.about.blend = blend;
    draft.about.scale = page.numbers("scale")?.map_or(draft.about.scale, |[scale]| scale as f32);
    Ok(())
}

fn read_region(region: &Block, page: Option<&Texture>, draft: &mut Draft) -> Result<()> {
    let Some(page) = page else { refuse!(Invalid, "there is no page above it") };
    let [Some([x, y]), Some([width, height])] = region.rectangle("bounds", ["xy", "size"])? else {
        refuse!(Invalid, "its place or its size is missing");
    };
    let rect = atlas::covering([x, y, width, height], ["x", "y", "width", "height"])?;
    let [offset, size] = region.rectangle("offsets", ["offset", "orig"])?;
    let size = size.filter(|size| *size != [0.0; 2]).unwrap_or([width, height]);
    // In the file, the offset counts from the bottom left, and `rotate` is in degrees anticlockwise.
    let [left, bottom] = offset.unwrap_or_default();
    let offset = [left, size[1] - height - bottom].map(|at| at.round() as i32);
    let turns = match region.text("rotate").unwrap_or("0") {
        "false" | "0" => 0,
        "true" | "90" => 3,
        "180" => 2,
        "270" => 1,
        other => refuse!(
            Unsupported,
            "\"{:.80}\" is turned by {other:.80}, which is no right angle",
            region.name
        ),
    };
    // The packer took the index off the end of the source image's name, so this puts it back.
    let name = match region.numbers("index")? {
        Some([index]) if index >= 0.0 => format!("{}_{index}", region.name),
        _ => region.name.into(),
    };
    let frame = Frame { size: size.map(atlas::whole), offset, ..Frame::new(rect, DEFAULT_SECONDS) };
    draft.add_frame(
        name,
        frame.with_anchor([0.5, 1.0]),
        Picture { page: page.clone(), rect, turns },
    )
}
