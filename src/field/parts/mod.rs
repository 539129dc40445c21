//! The things that a field holds beside its table and its bodies. None of them knows of the field.

mod arrivals;
mod length;
mod requests;
mod rule;
mod scratch;

pub use arrivals::Arrival;
pub(crate) use arrivals::Arrivals;
pub(super) use length::Length;
pub use length::Seconds;
pub(super) use requests::{Move, Requests, Tagging};
pub(super) use rule::Rule;
pub(super) use scratch::{FieldScratch, LargeScratch, Part};
