//! A game's state: that copies of it play alike, that time passes alike however it is cut up, and what keeping copies costs.

#[path = "../../examples/shared"]
#[allow(dead_code)]
mod shared {
    pub mod allocator;
    pub mod support {
        pub mod dice;
    }
}

mod autosave;
#[path = "../common/mod.rs"]
mod common;
mod copies;
mod costs;
mod definition;
mod loading;
mod many;
mod streaming;
mod tags;
mod time;
mod variants;

use shared::{allocator, support::dice::Dice};
