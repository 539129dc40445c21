//! What a field stores so that its rows can be drawn, and the borrowed view of it that a draw list reads.

mod clip_table;
pub(crate) mod columns;
mod effects;
pub(super) mod frame_table;
mod journal;
mod reaches;
mod source;

pub(crate) use clip_table::ClipTable;
pub(crate) use columns::SpriteColumns;
pub(super) use effects::Look;
pub(crate) use effects::{Ageing, Countdown, Flash, Flashes};
pub(crate) use journal::Journal;
pub(super) use journal::{Bookmark, Change};
pub(crate) use reaches::Reaches;
pub use source::Drawable;
pub(super) use source::between;
pub(crate) use source::{AsDrawSource, DrawSource, Locate};
