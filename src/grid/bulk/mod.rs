//! Jobs with a result for each of many rows. They are behind a field's crowd and neighbour verbs.

mod nearest_each;
mod neighborhood;
mod pushes;
mod separation;

pub(crate) use nearest_each::NearestEach;
pub(crate) use neighborhood::{Neighbors, Term};
pub(crate) use separation::{Pushing, Separation};
