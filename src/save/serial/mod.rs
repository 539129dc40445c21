//! A game's own values, through serde: writing, reading and hashing them. It knows nothing of tables or schemas.

mod census;
mod decode;
mod encode;
mod hasher;
mod losses;
mod purpose;
mod shape;
mod stored;
mod values;
mod walk;

pub(super) use hasher::{hash_value, term};
pub(super) use purpose::Purpose;
pub(super) use shape::{Fault, hash_name, mix};
pub(super) use stored::{Stored, write_values};
pub(super) use values::tidy;
