//! The things that a field holds beside its table and its bodies. None of them knows of the field.

mod arrivals;
mod requests;
mod rule;
mod scratch;
mod timers;

pub use arrivals::Arrival;
pub(super) use arrivals::Arrivals;
pub(super) use requests::{Move, Requests};
pub(super) use rule::Rule;
pub(super) use scratch::{CrowdSpace, FieldScratch, LargeScratch};
pub(super) use timers::Timers;
