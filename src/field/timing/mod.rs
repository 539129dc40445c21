//! Rules, and moving rows on when their time is up.

mod entered;
mod expiry;
mod rules;

pub use entered::Entered;
pub use rules::{Despawn, Next, StateRules};
