//! A table, a cell grid and sprites, kept in step.
//!
//! | files | job |
//! | --- | --- |
//! | `data`, `methods`, `properties`, `snapshot` | the field itself: spawning and stepping, access by id, and cloning |
//! | `streaming`, `describe` | parcels and shifts of the origin; a row as text |
//! | `drawing/` | the ways of adding it to a draw list that read its ids, tags or columns; picking, and the overlay |
//! | `bodies/` | each row's position, hitbox, sprite and age, behind the gate that notes every write |
//! | `parts/` | the other things that a field holds, which know nothing of it |
//! | `queues` | waiting rows, in the order in which they are due |
//! | `timing/` | rules, timers and tags, and moving rows on when their time is up |
//! | `queries/` | finding rows by place |
//! | `verbs/` | what a selection of a field's rows can do |

mod bodies;
mod data;
mod describe;
mod drawing;
mod methods;
mod parts;
mod properties;
mod queries;
mod queues;
mod snapshot;
mod streaming;
mod timing;
mod verbs;

pub use bodies::Body;
#[cfg(feature = "serde")]
pub(crate) use bodies::{Bodies, BodyState, ENDLESS, Outfit, Passing, Place, Start, TIME_ORIGIN};
pub use data::Field;
pub use drawing::{Attachment, Bars, Hidden, Outlined, Overlay, Style};
#[cfg(feature = "serde")]
pub(crate) use parts::Arrivals;
pub use parts::{Arrival, Seconds};
pub use properties::SpriteMut;
pub use queries::{Contact, Filter, Where, Within};
pub use streaming::Parcel;
pub use timing::{Despawn, Ended, Entered, Next, StateRules};

pub use verbs::{
    Barrier, Chosen, Crowding, Facing, Goal, Inputs, Neighborhood, Outputs, PerRow, Position,
    Random, Summable, Targeting, Targets, Tint, Vector,
};
