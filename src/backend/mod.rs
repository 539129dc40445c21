//! Paints a draw list with macroquad.
//!
//! ```text
//! painter --+-- textures     uploads each texture once
//!           +-- programs     compiles each material, from the text in `shaders`
//!           +-- stores       keeps each list's sprites in a texture
//!           +-- instanced    one draw call a batch, from a store        } one of these
//!           +-- quads        four vertices a sprite, on any driver      } draws a batch
//! ```

mod context;
mod error;
mod instanced;
mod painter;
mod probe;
mod programs;
mod quads;
mod release;
mod shaders;
mod stores;
mod textures;

pub use error::PaintError;
pub use painter::Painter;
