//! Sheets and saves: files that are sound, oddly saved, or damaged.

mod aseprite;
#[path = "../common/mod.rs"]
mod common;
mod damage;
mod json_sheets;
mod saves;
#[path = "../../examples/support/mod.rs"]
mod support;

#[path = "../../examples/support/allocator.rs"]
mod allocator;
