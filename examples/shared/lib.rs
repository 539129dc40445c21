//! The part of the examples' code that the workspace's other packages use, as the library `sward_examples`.
//!
//! The manifest is in `integrations/examples`, because `cargo package` leaves out any folder that holds one, and the
//! packed crate needs these files to run the demo. For the same reason sward's own examples, tests and benchmarks
//! cannot depend on this library. Each declares the modules of this folder that it uses, and imports them at its root,
//! where the modules look for each other.
#![allow(clippy::new_without_default, reason = "this is no published API")]

pub mod game;
pub mod meadow;
pub mod medley;
pub mod support;

/// The grass demo's files and the horde's sheet, so that a program runs from any folder.
pub fn sheets() -> sward::Embedded {
    game::art::embedded()
        .with("horde.json", include_bytes!("../../assets/horde.json"))
        .with("horde.png", include_bytes!("../../assets/horde.png"))
}
