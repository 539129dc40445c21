//! Sheets and textures as assets.

use super::draft::DEFAULT_SECONDS;
use super::{Sheet, SheetError, aseprite, png, text};
use crate::asset::{Asset, AssetError, Handle, Loader};
use crate::sprite::{Frame, SpriteError, Texture};
use std::{collections::HashSet, error::Error, io};

type Failure = Box<dyn Error + Send + Sync>;

/// From a PNG file.
impl Asset for Texture {
    fn load(name: &str, loader: &mut Loader<'_>) -> Result<Self, Failure> {
        Ok(Self::from_png(&loader.read(name)?)?)
    }

    fn bytes(&self) -> usize {
        self.width() as usize * self.height() as usize * 4
    }
}

/// From any of its [formats](Sheet#formats), told apart by content and not by extension.
impl Asset for Sheet {
    fn load(name: &str, loader: &mut Loader<'_>) -> Result<Self, Failure> {
        // A file can have a `#` in its own name, so that is tried first.
        let file = match (loader.read(name), name.rsplit_once('#')) {
            (Err(error), Some((file, layer))) if is_absent(&error) && names_aseprite(file) => {
                return Ok(Self::from_aseprite_layer(&loader.read(file)?, layer)?);
            }
            (file, _) => file?,
        };
        if aseprite::is_aseprite(&file) {
            return Ok(Self::from_aseprite(&file)?);
        }
        if file.starts_with(png::MAGIC) {
            return Ok(strip(name, &Texture::from_png(&file)?)?);
        }
        let mut files =
            Beside { loader, sheet: name.into(), images: Vec::new(), packs: [name.into()].into() };
        let sheet = text::read(&file, &mut files)?;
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

/// GameMaker's convention: `run_strip8.png` is eight frames side by side.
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
    file[stem(file).len()..].to_lowercase().starts_with(".ase")
}

/// Finds the files that a sheet names.
struct Beside<'a, 'b> {
    loader: &'a mut Loader<'b>,
    /// The pack that is being read.
    sheet: String,
    images: Vec<Handle<Texture>>,
    packs: HashSet<String>,
}

impl Beside<'_, '_> {
    /// The path as written, beside the sheet; then its last part there, in case it is another machine's.
    fn candidates(&self, written: Option<&str>) -> Vec<String> {
        let folder = &self.sheet[..self.sheet.rfind('/').map_or(0, |slash| slash + 1)];
        let written = written.map(str::trim).filter(|written| !written.is_empty());
        let relative =
            written.filter(|written| !(written.starts_with(['/', '\\']) || written.contains(':')));
        let last_part = written.and_then(|written| written.rsplit(['/', '\\']).next());
        relative.into_iter().chain(last_part).map(|name| format!("{folder}{name}")).collect()
    }
}

impl text::Files for Beside<'_, '_> {
    type Error = Failure;

    /// The first failure is the one reported.
    fn image(&mut self, written: Option<&str>, own_first: bool) -> Result<Texture, Failure> {
        let mut names = self.candidates(written);
        // Another page may have the sheet's own name, and would be cut in this one's place.
        if self.images.is_empty() || names.is_empty() {
            names.insert(
                if own_first { 0 } else { names.len() },
                format!("{}.png", stem(&self.sheet)),
            );
        }
        let spellings = |name: &String| {
            [name.clone(), format!("{}.png", stem(name)), format!("{}.PNG", stem(name))]
        };
        let (mut tried, mut first_failure) = (HashSet::new(), None);
        for name in names.iter().flat_map(spellings).filter(|name| tried.insert(name.clone())) {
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
        for name in self
            .candidates(Some(written))
            .iter()
            .filter_map(|name| crate::asset::normalized(name).ok())
        {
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
