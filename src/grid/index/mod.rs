//! The lasting index: cells that are built for the first queries, and then kept up with edits.
//!
//! ```text
//! Class        the entries of one size, and which of them have moved
//!   LazyCells    cells that may not have been built yet
//!     Cells        a cell table that can be edited in place
//! ```
//!
//! A query searches each class through one or two [`Tier`]s. [`Circles`] searches `Cells` for many circles at once.

mod cells;
mod circles;
mod class;
mod lazy_cells;
mod tier;

pub(super) use cells::Cells;
pub(super) use circles::Circles;
pub(super) use class::Class;
pub(super) use tier::Tier;
