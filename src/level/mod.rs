//! Reads Tiled and LDtk files into tile layers, objects and walls.
//!
//! ```text
//! load                          chooses a format by the file's content
//! tiled/, ldtk                  one reader for each format, over node
//! draft                         what both readers fill in, and the files and images that they load
//! contents, pick, tiles, y_up   the finished `Level`, and what a game asks of it
//! ```

mod catalog;
mod contents;
mod draft;
mod error;
mod layer;
mod ldtk;
mod limits;
mod load;
mod node;
mod object;
mod pick;
mod properties;
mod tiled;
mod tiles;
mod y_up;

pub use catalog::TileDetails;
pub use contents::Level;
pub use error::LevelError;
pub use layer::{LayerKind, LevelLayer};
pub use object::{LevelObject, ObjectShape};
pub use properties::{Properties, Property};
