//! Clips, tile layers, depth order and the draw list. It knows nothing of tables or of any renderer.
//!
//! Each folder imports only from those above it.
//!
//! | folder | job |
//! | --- | --- |
//! | `art/` | what a game draws with: textures, clips, materials, and the instance that a renderer gets |
//! | `tiles/` | tilesets and tile layers |
//! | `kept/` | sprites in the form in which they stay on the GPU, and the shaders and the code that play them |
//! | `rows/` | what a field stores so that its rows can be drawn |
//! | `visible/` | the sprites of one field or tile layer that are in view, sorted and kept between frames |
//! | `list/` | the draw list, which merges those and cuts them into batches, and the store that says what to upload |
//!
//! `tuning.rs` has the thresholds, and lists each choice between two paths.

mod art;
mod kept;
mod list;
mod rows;
mod tiles;
mod tuning;
mod visible;

pub use art::{
    Blend, CacheKey, Clip, Direction, Frame, Hooks, Instance, Material, Sprite, SpriteError,
    Texture, Wind,
};
pub(crate) use kept::{Ageing, Countdown};
pub use list::{Batch, Command, DrawList, SpriteStore, StoredBatch, StoredCommand, Upload};
pub use rows::Drawable;
pub(crate) use rows::columns as parts;
pub(crate) use rows::{
    AsDrawSource, ClipTable, DrawSource, Flash, Flashes, Journal, Locate, Reaches, SpriteColumns,
};
#[cfg(feature = "level")]
pub(crate) use tiles::{Layout, Picture, Pictures, StackedTile};
pub use tiles::{Tile, TileLayer, Tileset};
pub(crate) use visible::{Attached, Order, Showing};
