//! The end of a frame, for scenes that have no window.

use std::hint::black_box;
use sward::{DrawList, SpriteStore};

/// A list, and what takes it from there. Nothing is sent anywhere, just as a rival's instances are not.
pub struct Screen {
    pub list: DrawList,
    /// With none, the list is read as plain instances.
    store: Option<SpriteStore>,
}

impl Screen {
    /// It has the list say what to upload and to draw, as sward's own renderers do.
    pub fn stored() -> Self {
        Self { list: DrawList::new(), store: Some(SpriteStore::new([1024, 16_384], 2048)) }
    }

    /// It reads `commands`, as a game's own renderer does.
    pub fn plain() -> Self {
        Self { list: DrawList::new(), store: None }
    }

    pub fn finish(&mut self) {
        match &mut self.store {
            Some(store) => {
                let commands = store.update(&mut self.list, &mut |upload| _ = black_box(upload));
                commands.expect("the list fits").for_each(|command| _ = black_box(command));
            }
            None => self.list.commands().for_each(|command| _ = black_box(command)),
        }
    }
}
