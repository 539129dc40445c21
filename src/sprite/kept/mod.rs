//! Sprites in the form in which they stay on the GPU, and the code that plays them.
//!
//! | file | job |
//! | --- | --- |
//! | `cells.rs` | the layout of one sprite |
//! | `table.rs` | the layout of the clips and the rules of ageing that sprites point to |
//! | `plane.rs` | an array that knows which of its parts have changed |
//! | `layer.rs` | the sprites of one field or tile layer, and their order |
//! | `play.rs`, `sprite.glsl`, `sprite.wgsl` | turn a sprite and the time into an instance, on the CPU and in the two shader languages |

mod cells;
mod layer;
mod plane;
mod play;
mod table;

pub(crate) use cells::Countdown;
pub(super) use cells::{Animation, Cell, Detail, Look, Picture, place};
pub(super) use layer::{Arrangement, Layer};
pub(super) use plane::Plane;
pub(super) use play::Player;
pub(crate) use table::Ageing;
pub(super) use table::{Cycle, Rule, Table};

pub(super) const GLSL: &str = include_str!("sprite.glsl");
pub(super) const WGSL: &str = include_str!("sprite.wgsl");
