//! Where the player's save is kept: in a file, or on the web in the browser.

use crate::Flags;
use crate::game::Game;
use crate::support::cli::Result;

#[cfg(not(target_family = "wasm"))]
mod place {
    use super::*;
    use std::path::Path;

    fn file(flags: &Flags) -> &Path {
        flags.save.as_deref().or(flags.load.as_deref()).unwrap_or("grass.save".as_ref())
    }

    pub fn save(game: &mut Game, flags: &Flags) -> Result<String> {
        game.save(file(flags)).map(|()| format!("saved {}", file(flags).display()))
    }

    pub fn load(game: &mut Game, flags: &Flags) -> Result<String> {
        game.load(file(flags)).map(|()| format!("loaded {}", file(flags).display()))
    }

    pub fn finish_load(_: &mut Game) -> Option<Result<String>> {
        None
    }

    pub fn news() -> Option<&'static str> {
        None
    }
}

#[cfg(target_family = "wasm")]
mod place {
    use super::*;
    use crate::support::web;
    use sward::Save;

    pub fn save(game: &mut Game, _: &Flags) -> Result<String> {
        web::store_save(&game.save_with(|world| world.to_bytes())?);
        Ok("saving".into())
    }

    pub fn load(_: &mut Game, _: &Flags) -> Result<String> {
        web::load_save();
        Ok("opening the save".into())
    }

    pub fn finish_load(game: &mut Game) -> Option<Result<String>> {
        let load = |save: Vec<u8>| {
            game.load_with(|world| world.load_bytes(&save)).map(|()| "loaded".into())
        };
        Some(web::take_loaded()?.map_err(Into::into).and_then(load))
    }

    pub fn news() -> Option<&'static str> {
        let failed = "the browser would not store the save: it lasts until this page closes";
        web::take_stored().map(|is_stored| if is_stored { "saved in this browser" } else { failed })
    }
}

/// `save` and `load` give a notice, and where they take a while, `news` and `finish_load` give another at the end.
pub use place::{finish_load, load, news, save};
