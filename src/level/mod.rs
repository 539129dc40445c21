//! Reads Tiled and LDtk files into tile layers, objects and walls.
//!
//! ```text
//! load                          chooses a format by the file's content
//! tiled/, ldtk/                 one reader for each format, over node
//! draft, pixels, trees          what both readers fill in, the images that they load and make, and which tiles sort as one
//! contents, tiles, y_up         the finished `Level`, and what a game asks of it
//! pick, shapes, cover           its walls: which shapes a name means, where each lies, and which tiles it covers
//! ```

mod catalog;
mod contents;
mod cover;
mod draft;
mod error;
mod layer;
mod ldtk;
mod limits;
mod load;
mod neighbor;
mod node;
mod object;
mod pick;
mod pixels;
mod properties;
mod shapes;
mod tiled;
mod tiles;
mod trees;
mod y_up;

pub use catalog::TileDetails;
pub use contents::Level;
pub use error::LevelError;
pub use layer::{LayerKind, LevelLayer};
pub use neighbor::Neighbor;
pub use object::{LevelObject, ObjectShape};
pub use properties::{Properties, Property};
