//! Saves, which docs/save-format.md describes, and the state hash.
//!
//! | files | job |
//! | --- | --- |
//! | `saving`, `autosave`, `checksum`, `schema`, `error` | the public calls |
//! | `parts`, `members`, `many`, `world`, `table`, `field`, `bodies`, `arrivals`, `timing`, `variants` | how each kind of thing is written, read and hashed |
//! | `envelope`, `codec`, `sums` | the header and the file; blocks of plain numbers; hashes that are kept for each row |
//! | `serial/` | a game's own values, through serde |

mod arrivals;
mod autosave;
mod bodies;
mod checksum;
mod codec;
mod envelope;
mod error;
mod field;
mod many;
mod members;
mod parts;
mod saving;
mod schema;
mod serial;
mod sums;
mod table;
mod timing;
mod variants;
mod world;

pub use autosave::Autosave;
pub use checksum::Checksum;
pub use codec::{Reader, Writer};
pub use error::SaveError;
pub use many::{Items, Many};
pub use members::{DefaultOf, MemberVisitor, Members, NoDefault, Visited};
pub use parts::{Alone, Change, Part};
pub use saving::Save;
pub use schema::{Loading, Member, Schema};
pub use sums::Hashing;
