//! Sheets, levels and saves: files that are sound, oddly saved, or damaged.

mod aseprite;
#[path = "../common/mod.rs"]
mod common;
mod damage;
mod json_sheets;
mod ldtk;
mod saves;
#[path = "../../examples/support/mod.rs"]
mod support;
mod tiled;

#[path = "../../examples/support/allocator.rs"]
mod allocator;
