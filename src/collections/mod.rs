//! Sets of rows, and the small containers that everything else is built from.

mod bits;

mod changes;
mod history;
mod lazy_column;
mod pool;
mod rows;

pub(crate) use bits::Bits;

pub(crate) use history::{History, keep_below};
pub(crate) use lazy_column::LazyColumn;
pub(crate) use pool::{Lease, Pool};
pub(crate) use rows::{Rows, WORD, Word};
