//! Reads sprite-sheet files into clips and textures.
//!
//! ```text
//! load, read                        choose a format by the file's content
//! json/, starling, gdx, aseprite/   one reader for each format, over atlas, png and syntax/
//! draft                             what every reader fills in, and the checks on it
//! contents, lookup                  the finished `Sheet`, and finding its parts by name
//! ```

mod aseprite;
mod atlas;
mod contents;
mod draft;
mod error;
mod gdx;
mod image;
mod json;
mod limits;
mod load;
mod lookup;
mod names;
mod pack;
mod png;
mod read;
mod slice;
mod sort;
mod starling;
pub(crate) mod syntax;

pub use contents::Sheet;
pub use error::SheetError;
#[cfg(feature = "level")]
pub(crate) use error::quoted;
pub use slice::Slice;
