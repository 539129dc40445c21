//! Paints a draw list with macroquad.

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
