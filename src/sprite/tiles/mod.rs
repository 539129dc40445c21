//! Tilesets, and the layers that are drawn with them.

mod layer;
mod layout;
mod tileset;

pub(super) use layer::Placed;

pub use layer::TileLayer;
pub(crate) use layout::Layout;
pub use tileset::{Tile, Tileset};
#[cfg(feature = "level")]
pub(crate) use {
    layer::StackedTile,
    tileset::{Picture, Pictures},
};
