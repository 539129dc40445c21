//! Sheets, levels and saves: files that are sound, oddly saved, or damaged.

mod aseprite;
mod atlases;
#[path = "../common/mod.rs"]
mod common;
mod damage;
mod editors;
mod exports;
mod json_sheets;
mod ldtk;
mod migrations;
mod patches;
mod pngs;
mod saves;
mod tiled;
mod walls;
mod worlds;

#[path = "../../examples/shared"]
mod shared {
    pub mod allocator;
    pub mod support;
}

use shared::{allocator, support};
