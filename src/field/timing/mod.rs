//! Rules, timers and tags, and moving rows on when their time is up.
//!
//! | file | job |
//! | --- | --- |
//! | `rules`, `timers`, `tags` | the public calls |
//! | `waiting` | how a stay in a state starts, and keeping each row in its place in the queues |
//! | `expiry` | the step's part: carrying the rows that are due on through their states |
//! | `entered` | the lists of what has happened |

mod entered;
mod expiry;
mod rules;
mod tags;
mod timers;
mod waiting;

pub use entered::{Ended, Entered};
pub use rules::{Despawn, Next, StateRules};
