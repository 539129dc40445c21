//! Clips, depth layers and the draw list.

mod clip;
mod error;
mod frame;
mod instance;
mod journal;
mod layer;
mod list;
mod look;
mod merge;
mod palette;
mod stage;
mod strip;
mod texture;

pub use clip::{Blend, Clip, Direction};
pub use error::SpriteError;
pub use frame::Frame;
pub use instance::Instance;
pub(crate) use journal::Journal;
pub use list::{Batch, Command, DrawList};
pub use look::Sprite;
pub(crate) use palette::Palette;
pub use stage::Drawable;
pub(crate) use stage::{Locate, Stage, Staged};
#[cfg(feature = "macroquad")]
pub(crate) use texture::Pixels;
pub use texture::Texture;
