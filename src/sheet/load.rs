//! Sheets and textures as assets.

use super::draft::DEFAULT_SECONDS;
use super::read::read_atlas;
use super::{aseprite, atlas, contents::Sheet, error::SheetError, png};
use crate::asset::{self, Asset, AssetError, Handle, Loader};
use crate::sprite::{Frame, SpriteError, Texture};
use std::{collections::HashSet, error::Error, io};

type Failure = Box<dyn Error + Send + Sync>;

/// Loads a PNG, a JPEG, a BMP or the first frame of a GIF, of up to 8,192 pixels a side.
impl Asset for Texture {
    const IS_THREAD_BOUND: bool = false;

    fn load(name: &str, loader: &mut Loader<'_>) -> Result<Self, Failure> {
        Ok(Self::from_image(&loader.read(name)?)?)
    }

    fn bytes(&self) -> usize {
        self.width() as usize * self.height() as usize * 4
    }
}

/// Loads any of the [formats](Sheet#formats), which are told apart by content and not by extension.
impl Asset for Sheet {
    const IS_THREAD_BOUND: bool = false;

    fn load(name: &str, loader: &mut Loader<'_>) -> Result<Self, Failure> {
        // In `hero.aseprite#hat`, what follows the `#` is a layer. Any other `#` is part of a name.
        if let Some((at, _)) = name.match_indices('#').find(|(at, _)| names_aseprite(&name[..*at]))
        {
            return Ok(Self::from_aseprite_layer(&loader.read(&name[..at])?, &name[at + 1..])?);
        }
        let file = loader.read(name)?;
        if aseprite::is_aseprite(&file) {
            return Ok(Self::from_aseprite(&file)?);
        }
        if file.starts_with(png::MAGIC) {
            return Ok(strip(name, &Texture::from_png(&file)?)?);
        }
        let mut files =
            Beside { loader, sheet: name.into(), images: Vec::new(), packs: [name.into()].into() };
        let sheet = read_atlas(&file, &mut files)?;
        Ok(Self {
            image: files.images.into_iter().find(|image| **image == *sheet.texture()),
            ..sheet
        })
    }

    fn bytes(&self) -> usize {
        let frames =
            self.frames().len() + self.about.tags.iter().map(|tag| tag.frames.len()).sum::<usize>();
        frames * 2 * size_of::<Frame>()
            + if self.image.is_some() { 0 } else { self.texture().bytes() }
    }
}

/// Cuts an image by GameMaker's convention: `run_strip8.png` is eight frames side by side. An image
/// with any other name is one frame.
fn strip(name: &str, texture: &Texture) -> Result<Sheet, SheetError> {
    let frames = stem(name)
        .to_lowercase()
        .rsplit_once("_strip")
        .and_then(|(_, count)| count.parse().ok())
        .unwrap_or(1);
    if frames == 0 || !texture.width().is_multiple_of(frames) {
        return Err(SpriteError::UnevenStrip { width: texture.width(), frames }.into());
    }
    Sheet::from_grid(texture, [texture.width() / frames, texture.height()], DEFAULT_SECONDS)
}

fn stem(name: &str) -> &str {
    name.rsplit_once('.')
        .filter(|(_, extension)| !extension.contains('/'))
        .map_or(name, |(stem, _)| stem)
}

fn names_aseprite(file: &str) -> bool {
    matches!(&*file[stem(file).len()..].to_lowercase(), ".ase" | ".aseprite")
}

/// Finds the files that a sheet names.
struct Beside<'a, 'b> {
    loader: &'a mut Loader<'b>,
    /// The name of the pack that is being read, which written paths count from.
    sheet: String,
    images: Vec<Handle<Texture>>,
    /// The names of the packs that have been asked for.
    packs: HashSet<String>,
}

impl Beside<'_, '_> {
    /// Where a file that the sheet names may be: at the path as written, or else right beside the
    /// sheet, as when the two were copied out of the folders that they were exported to.
    fn places(&self, written: &str) -> [String; 2] {
        [written, asset::last_part(written)].map(|path| asset::resolve(&self.sheet, path))
    }
}

impl atlas::Files for Beside<'_, '_> {
    type Error = Failure;

    fn image(&mut self, written: Option<&str>, own_first: bool) -> Result<Texture, Failure> {
        let written = written.filter(|written| !written.is_empty());
        let mut names = written.map_or(Vec::new(), |written| self.places(written).into());
        // The image called like the sheet is the first page, so it cannot replace a missing later one.
        if self.images.is_empty() || names.is_empty() {
            let place = if own_first { 0 } else { names.len() };
            names.insert(place, format!("{}.png", stem(&self.sheet)));
        }
        names.dedup();
        // If the image is in none of those places, the error names the first.
        let mut first_failure = None;
        for name in names {
            match self.loader.get::<Texture>(&name) {
                Err(error) if is_absent(&error) => _ = first_failure.get_or_insert(error),
                found => {
                    self.images.push(found?);
                    return Ok(Texture::clone(&self.images[self.images.len() - 1]));
                }
            }
        }
        Err(first_failure.expect("some name is always tried").into())
    }

    fn related(&mut self, written: &str) -> Result<Option<Vec<u8>>, Failure> {
        for name in self.places(written) {
            // Packs list each other, so most are named many times.
            if !self.packs.insert(name.clone()) {
                return Ok(None);
            }
            match self.loader.read(&name) {
                Err(error) if is_absent(&error) => {}
                file => {
                    self.sheet = name;
                    return Ok(Some(file?));
                }
            }
        }
        Ok(None)
    }
}

fn is_absent(error: &AssetError) -> bool {
    match error {
        AssetError::Read { cause, .. } => cause.kind() == io::ErrorKind::NotFound,
        error => matches!(error, AssetError::BadName { .. }),
    }
}
