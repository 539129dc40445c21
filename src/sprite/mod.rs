//! Clips, depth layers and the draw list.

mod cache_key;
mod clip;
mod clip_table;
mod columns;
mod cull;
mod effects;
mod error;
mod frame;
mod instance;
mod journal;
mod list;
mod look;
mod material;
mod merge;
mod order;
mod reaches;
mod reel;
mod sorted;
mod source;
mod staging;
mod texture;
mod tile_layer;
mod tileset;
mod visible;
mod visible_tiles;

pub use cache_key::CacheKey;
pub use clip::{Blend, Clip, Direction};
pub(crate) use clip_table::ClipTable;
pub(crate) use columns::SpriteColumns;
pub(crate) use effects::{Fade, Flash, Flashes, Wait};
pub use error::SpriteError;
pub use frame::Frame;
pub use instance::Instance;
pub(crate) use journal::Journal;
pub use list::{Batch, Command, DrawList};
pub use look::Sprite;
pub use material::{Hooks, Material};
pub(crate) use reaches::Reaches;
pub use source::Drawable;
pub(crate) use source::{AsDrawSource, DrawSource, Locate};
pub use texture::Texture;
pub use tile_layer::TileLayer;
#[cfg(feature = "level")]
pub(crate) use tileset::{Picture, Pictures};
pub use tileset::{Tile, Tileset};
