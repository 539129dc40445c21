//! A level as an asset.

use super::{contents::Level, draft::Draft, error::refuse, ldtk, node, tiled};
use crate::asset::{Asset, Loader};
use crate::work::span;
use std::error::Error;

/// Loads any of the [formats](Level#formats), which are told apart by content and not by extension.
impl Asset for Level {
    const IS_THREAD_BOUND: bool = false;

    fn load(name: &str, loader: &mut Loader<'_>) -> Result<Self, Box<dyn Error + Send + Sync>> {
        span!("load_level");
        // In `world.ldtk#Cave`, what follows the `#` is a level. In `map #2.tmx` it is part of the name.
        let (file, wanted) = match name.rsplit_once('#') {
            Some((file, wanted)) if !wanted.contains(['.', '/']) || file.ends_with(".world") => {
                (file, Some(wanted))
            }
            _ => (name, None),
        };
        let bytes = loader.read(file)?;
        let draft = Draft::new(loader);
        let level = node::parse(bytes, |root| {
            if ldtk::is_ldtk(&root) {
                return ldtk::read(draft, file, &root, wanted);
            }
            if tiled::is_world(&root) {
                return tiled::read_world(draft, file, &root, wanted);
            }
            let level = tiled::read(draft, file, &root)?;
            if let Some(wanted) = wanted.filter(|&wanted| wanted != level.name) {
                refuse!(
                    NotFound,
                    "there is no level called \"{wanted}\": a Tiled map is one level"
                );
            }
            Ok(level)
        });
        Ok(level?)
    }

    fn bytes(&self) -> usize {
        self.bytes
    }
}
