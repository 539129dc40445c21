//! LDtk's projects. LDtk has already run the rules of its auto-layers, so those are only tiles here.
//!
//! `project` finds a level and its place in its world. `layers`, `entities` and `tilesets` each add the methods for one part of it to
//! `reader::Reader`, and call only the files after them in that order.

mod entities;
mod layers;
mod project;
mod reader;
mod tilesets;

pub(super) use project::{is_ldtk, read};
