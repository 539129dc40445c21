//! Copies of some rows in cell order, made for one job that goes through all of them.

mod close_pairs;
mod rows;
mod size_groups;
mod stencil;

pub(super) use close_pairs::ClosePairs;
pub(super) use rows::{LANES, Packed};
pub(super) use size_groups::{Group, SizeGroups};
pub(super) use stencil::Stencil;
