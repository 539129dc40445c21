//! The uniform cell grid and its queries, over plain keys.
//!
//! To learn which path a query takes, and why, read `plan.rs`. Each line of this table imports only from those
//! below it.
//!
//! | where | job |
//! | --- | --- |
//! | `bulk/`, `crowd/` | a result for each of many rows: sums over neighbours and the best target; the crowd solver |
//! | `query/`, `edits.rs` | the methods of [`Grid`] that ask and that change |
//! | `store.rs` | the type itself |
//! | `workspace.rs` | the buffers of a query |
//! | `index/`, `packed/` | cells that last and are edited; copies in cell order that serve one job |
//! | `binning/`, `entries/` | the cell table and its counting sort; positions, hitboxes and layers by key |
//! | `plan.rs`, `matches.rs` | every choice between paths; the result of `query_many` |

mod binning;
mod bulk;
mod crowd;
mod edits;
mod entries;
mod index;
mod matches;
mod packed;
mod plan;
mod query;
mod store;
mod workspace;

pub(crate) use bulk::{Neighbors, Quest, Scores, TargetSearch, Term};
pub(crate) use crowd::{
    Outcome, Pair, Pushing, Separation, Walker, WalkerBlock, goal_words, is_member, is_same_step,
    steps_aside,
};
pub(crate) use entries::{Entry, Outline};
pub use matches::Matches;
pub(crate) use query::{OnLayers, Side, Subset};
pub use store::Grid;
