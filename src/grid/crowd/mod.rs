//! The crowd solver: who gives way to whom, and when a row may sleep.
//!
//! One call of `separate` has three steps. Rows are copied into *slots*, 64 for each block, so that the middle step is the same for
//! any selection and for two fields at once.
//!
//! | step | order | file | does |
//! | --- | --- | --- | --- |
//! | before | by row | `pace.rs` | takes back the part of a row's step that it could not use last time, and sums up its state for others |
//! | contacts | by cell | `contacts.rs`, `encounter.rs` | finds who touches whom, and applies the rules for each pair |
//! | after | by row | `pace.rs` | moves the row, and updates what it remembers |
//!
//! `separation.rs` owns the buffers, `walker.rs` is what a row remembers, and `tuning.rs` has every constant. `uniform.rs` is a quicker
//! middle step for equal discs that only push.
//!
//! Two rows that touch are one of these:
//!
//! | they are | if | and so |
//! | --- | --- | --- |
//! | *mates* | they go the same way, or to the same goal | the one behind *follows*: it takes the whole push, and slows. Its *leader* feels nothing |
//! | *strangers* | otherwise | they push by mass, and veer. One that stays blocked *forces* its way, and feels nothing until it is through |
//!
//! Of two mates exactly one leads, so the front of a queue is never held up by its back, and no arch can form at a door. No pressure
//! builds up either, since pushes pass only backwards.
//!
//! A row is *parked* if it takes no step, is at its goal, or follows a parked row. Rows with another goal do not queue behind it.
//! A row is *still* if it has lately got nowhere. It *sleeps* if it is still, and either takes no step or has a leader that is still.

mod contacts;
mod encounter;
mod lanes;
mod pace;
mod separation;
mod tuning;
mod uniform;
mod walker;

pub(crate) use pace::{Outcome, WalkerBlock};
pub(crate) use separation::{Pushing, Separation};
pub(crate) use walker::{Pair, Walker, goal_words, is_member, is_same_step, steps_aside};
