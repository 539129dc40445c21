//! Paints a draw list with macroquad.
//!
//! ```text
//! painter --+-- textures     uploads each texture once
//!           +-- programs     compiles each material, from the text in `shaders`
//!           +-- instanced    one draw call a batch, from `buffers`      } one of these
//!           +-- quads        four vertices a sprite, on any driver      } draws a batch
//! ```

mod buffers;
mod context;
mod error;
mod instanced;
mod painter;
mod probe;
mod programs;
mod quads;
mod release;
mod shaders;
mod textures;

pub use error::PaintError;
pub use painter::Painter;
