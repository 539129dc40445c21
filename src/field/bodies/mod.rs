//! What every row of a field has beside the game's columns: a position, a hitbox, a sprite and an age.
//!
//! | file | job |
//! | --- | --- |
//! | `columns` | the data, and reading it |
//! | `store` | the gate that every write passes, which notes it for snapshots, checksums and draw lists |
//! | `edits` | each way of changing a body |
//! | `tags` | the rows that have each tag, and until when |
//! | `walkers` | what the rows of a crowd remember |
//! | `crowding`, `sleep` | handing those rows to the solver; putting them to sleep and waking them |
//! | `state` | one row's part of the game's state, as `==`, saves and the hash see it |

mod ages;
mod body;
mod columns;
mod crowding;
mod edits;
mod flashing;
mod motion;
mod sleep;
mod state;
mod store;
mod tags;
mod walkers;

pub(crate) use ages::{Start, TIME_ORIGIN};
pub use body::Body;
#[cfg(feature = "serde")]
pub(crate) use state::Passing;
pub(crate) use state::point_word;
pub(crate) use state::{BodyState, Outfit, Place};
pub(crate) use store::Bodies;
pub(crate) use tags::{ENDLESS, Tags};
