//! What a game draws with, as plain data that needs no window.

mod batch_key;
mod cache_key;
mod clip;
mod error;
mod frame;
mod instance;
pub(super) mod limits;
mod look;
mod material;
mod texture;
mod wind;

pub(super) use batch_key::BatchKey;
pub use cache_key::CacheKey;
pub(super) use clip::Step;
pub use clip::{Blend, Clip, Direction};
pub use error::SpriteError;
pub use frame::Frame;
pub use instance::Instance;
pub(super) use look::Pace;
pub use look::Sprite;
pub use material::{Hooks, Material};
pub use texture::Texture;
pub use wind::Wind;
