//! Columns, ids, free rows, state lists, selections and bulk operations.
//!
//! | files | job |
//! | --- | --- |
//! | `declare`, `columns`, `labels`, `id` | the `table!` macro, and the traits and tokens that it makes |
//! | `data`, `methods` | the table itself |
//! | `roster`, `store`, `commands` | its parts: which rows live and in which state; their values; what passes have asked for |
//! | `selector`, `picked` | picking rows, and the forms that the picked rows take |
//! | `query`, `selection`, `region`, `pass`, `blows` | reading and changing those rows |
//! | `container` | what lets all of that serve a field too |

mod blows;
mod columns;
mod commands;
mod container;
mod data;
mod declare;
mod id;
mod labels;
mod methods;
mod pass;
mod picked;
mod query;
mod region;
mod roster;
mod selection;
mod selector;
mod store;

pub use columns::{
    AnyColumn, CloneColumns, Column, ColumnDefault, ColumnVisitor, Columns, EqColumns, Probe, Row,
    RowMut, RowRef, Untrackable, VisitColumns, clone_rows, same_value,
};
pub(crate) use commands::{CommandBuffer, ExtraCommands};
pub use container::Container;
pub(crate) use container::{Host, Parts, by_id, commit};
pub use data::Table;
pub use id::Id;
pub(crate) use labels::StateSet;
pub use labels::{Label, NoTags, State, Tag};
pub use pass::Cursor;
pub(crate) use picked::Picked;
pub use query::{Ids, Query};
pub use region::{Region, RegionMut, RegionSource};
pub use roster::MAX_ROWS;
pub(crate) use roster::Roster;
pub use selection::Selection;
pub(crate) use selector::Pick;
pub use selector::{Selector, States};
pub(crate) use store::Store;
