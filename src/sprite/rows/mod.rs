//! What a field stores so that its rows can be drawn, and the borrowed view of it that a draw list reads.

mod clip_table;
pub(crate) mod columns;
mod flashes;
mod journal;
mod reaches;
mod source;

pub(crate) use clip_table::ClipTable;
pub(crate) use columns::SpriteColumns;
pub(crate) use flashes::{Flash, Flashes};
pub(super) use journal::Bookmark;
pub(crate) use journal::Journal;
pub(crate) use reaches::Reaches;
pub use source::Drawable;
pub(super) use source::between;
pub(crate) use source::{AsDrawSource, DrawSource, Locate};
