//! Clips, depth layers and the draw list.

mod clip;
mod clip_table;
mod columns;
mod error;
mod frame;
mod instance;
mod journal;
mod list;
mod look;
mod merge;
mod sorted;
mod source;
mod texture;
mod visible;

pub use clip::{Blend, Clip, Direction};
pub(crate) use clip_table::ClipTable;
pub(crate) use columns::SpriteColumns;
pub use error::SpriteError;
pub use frame::Frame;
pub use instance::Instance;
pub(crate) use journal::Journal;
pub use list::{Batch, Command, DrawList};
pub use look::Sprite;
pub use source::Drawable;
pub(crate) use source::{AsDrawSource, DrawSource, Locate};
#[cfg(feature = "macroquad")]
pub(crate) use texture::Pixels;
pub use texture::Texture;
