//! What a table is made of.

use super::{CommandBuffer, Picked, Roster, Row, Store};
use crate::collections::{LazyColumn, Pool};
use crate::reuse::{Scratch, Spare};

/// Rows of `R`, stored column by column, each in one state.
///
/// A table has no positions, timers or sprites. For those use a [`Field`](crate::Field), which
/// has every method here too.
///
/// Calls on the table or on a [`Selection`](super::Selection) act at once. What a pass asks for through its
/// [`Cursor`](super::Cursor) waits for [`commit`](Self::commit).
///
/// ```
/// use sward::prelude::*;
///
/// table! {
///     struct Order { wait: f32, price: u32 }
///     enum Stage { Cooking, Served }
/// }
///
/// let mut orders = Table::<Order>::new();
/// let soup = orders.spawn(Stage::Cooking, Order { wait: 1.0, price: 4 });
/// orders.spawn(Stage::Cooking, Order { wait: 9.0, price: 12 });
///
/// orders.select(Stage::Cooking).count_down(Order::wait, 2.0).switch(Stage::Served);
/// assert_eq!(orders.state(soup), Some(Stage::Served));
/// assert_eq!(orders.query(Stage::Served).column(Order::price).sum(), 4);
/// ```
///
/// # Costs and limits
/// A row takes 13 bytes beside its columns, and never moves while it lives. Spawning, despawning,
/// switching and access by id are O(1). A table holds at most [`MAX_ROWS`](super::MAX_ROWS) rows.
///
/// `clone_from` reuses buffers, so it both takes and restores a snapshot without allocating.
#[doc(alias = "soa", alias = "struct of arrays", alias = "ds_grid", alias = "arena")]
pub struct Table<R: Row> {
    pub(crate) roster: Roster,
    pub(crate) columns: Store<R>,
    pub(crate) commands: CommandBuffer<R, ()>,
    pub(crate) scratch: Scratch<Workspace>,
    pub(super) spare: Spare<Self>,
}

/// Buffers that are kept, so that a steady frame allocates nothing.
#[derive(Default)]
pub(crate) struct Workspace {
    /// The rows of the current [`Selection`]. It is lent out while a closure runs.
    pub(super) picked: Option<Box<Picked>>,
    pub(super) queries: Pool<Picked>,
    /// The source of a copy between regions, or the amounts of blows, as raw words so that it serves every type.
    pub(super) copied: Vec<u64>,
    /// The rows in which the table differs from the one that `clone_from` is copying.
    pub(super) differing: Vec<u32>,
    /// For each row, whether `update_and_keep` keeps it.
    pub(crate) kept: LazyColumn<u8>,
}
