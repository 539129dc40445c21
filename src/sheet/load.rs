//! Sheets and textures as assets.

use super::draft::DEFAULT_SECONDS;
use super::{Sheet, SheetError, aseprite, json, png};
use crate::asset::{Asset, AssetError, Handle, Loader};
use crate::sprite::{Frame, SpriteError, Texture};
use std::{error::Error, io};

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
        let file = loader.read(name)?;
        if aseprite::is_aseprite(&file) {
            return Ok(Self::from_aseprite(&file)?);
        }
        if file.starts_with(png::MAGIC) {
            return Ok(strip(name, &Texture::from_png(&file)?)?);
        }
        let mut images = Vec::new();
        let sheet = json::read(&file, |image| -> Result<_, Failure> {
            images.push(find_image(name, image, loader)?);
            Ok(Texture::clone(&images[images.len() - 1]))
        })?;
        Ok(Self { image: images.into_iter().find(|image| **image == *sheet.texture()), ..sheet })
    }

    fn bytes(&self) -> usize {
        let frames =
            self.frames().len() + self.tags.iter().map(|tag| tag.frames.len()).sum::<usize>();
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

/// Tries the path as written, beside the sheet; then its last part there, in case it is another
/// machine's; then the sheet's own name. The first failure is the one reported.
fn find_image(
    sheet: &str,
    written: Option<&str>,
    loader: &mut Loader,
) -> Result<Handle<Texture>, AssetError> {
    let folder = &sheet[..sheet.rfind('/').map_or(0, |slash| slash + 1)];
    let written = written.map(str::trim).filter(|written| !written.is_empty());
    let relative =
        written.filter(|written| !(written.starts_with(['/', '\\']) || written.contains(':')));
    let last_part = written.and_then(|written| written.rsplit(['/', '\\']).next());
    let beside = relative.into_iter().chain(last_part).map(|name| format!("{folder}{name}"));
    let names: Vec<_> = beside.chain([format!("{}.png", stem(sheet))]).collect();
    let mut first_failure = None;
    for name in names.iter().flat_map(|name| {
        [name.clone(), format!("{}.png", stem(name)), format!("{}.PNG", stem(name))]
    }) {
        match loader.get(&name) {
            Err(error) if is_absent(&error) => _ = first_failure.get_or_insert(error),
            found => return found,
        }
    }
    Err(first_failure.expect("the sheet's own name is always tried"))
}

fn is_absent(error: &AssetError) -> bool {
    match error {
        AssetError::Read { cause, .. } => cause.kind() == io::ErrorKind::NotFound,
        error => matches!(error, AssetError::BadName { .. }),
    }
}
