//! The JSON sheets of Aseprite and TexturePacker, in hash, array, multi-page and multi-pack form.
//!
//! A *page* is one image and the frames on it. A *pack* is one JSON file, with one or more pages.

mod animations;
mod frame;
mod owners;
mod packs;
mod polygon;
mod renamed;
mod sprites;
mod tags;

pub(super) use packs::read;
