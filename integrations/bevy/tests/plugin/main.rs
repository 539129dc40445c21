//! The plugin in a Bevy app with no window. It needs a GPU or a software driver.

mod assets;
mod cameras;
mod depth;
#[path = "../../examples/meadow/offscreen.rs"]
mod offscreen;
#[allow(dead_code)]
#[path = "../../../reference.rs"]
mod reference;
mod stage;
mod stepping;
#[path = "../../../../examples/support/mod.rs"]
mod support;
