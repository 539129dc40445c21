//! Jobs with a result for each of many rows. They are behind a field's verbs for neighbours and targets.

mod nearest;
mod neighborhood;
mod quest;
mod scan;
mod scored;
mod sight;
mod targets;

pub(crate) use neighborhood::{Neighbors, Term};
pub(crate) use quest::{Quest, Scores};
pub(crate) use targets::TargetSearch;
