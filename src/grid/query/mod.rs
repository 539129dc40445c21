//! The questions that a grid answers. Each asks `plan.rs` which path to take.

mod batch;
mod cast;
mod nearest;
mod pairs;
mod shapes;
mod subset;

pub(crate) use pairs::Side;
pub(crate) use subset::{OnLayers, Subset};
