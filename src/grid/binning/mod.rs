//! The cell table that both the lasting index and the packed copies are made of.

mod extent;
mod layout;
mod table;

pub(super) use extent::{Extent, usual_bounds};
pub(super) use layout::{END_SLOTS, Layout, STRIP};
pub(super) use table::{CellTable, PADDING};
