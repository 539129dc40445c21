//! The plugin in a Bevy app with no window. It needs a GPU or a software driver.

mod assets;
mod cameras;
mod depth;
#[path = "../../examples/meadow/offscreen.rs"]
mod offscreen;
mod stage;
mod stepping;

use sward_examples::support;
use sward_reference as reference;
