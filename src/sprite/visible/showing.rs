//! The options with which a field is added to a list.

use super::order::Order;
use crate::collections::Bits;
use crate::sprite::art::{Clip, Wind};

/// The default shows every row as it is, sorted by depth.
#[derive(Clone, Copy, Default)]
pub(crate) struct Showing<'a> {
    pub order: Order,
    /// What each row shows in place of its own clip. It then has no timed flash either.
    pub clip: Option<&'a Clip>,
    /// Whether rows are drawn at a height of zero.
    pub is_grounded: bool,
    pub wind: Wind,
    /// It fills a set with the only rows that are drawn, all of which live.
    pub allow: Option<&'a dyn Fn(&mut Bits)>,
    /// The greatest reach of anything that is attached to a row, in pixels.
    pub attached_reach: f32,
    /// How much further than any sprite needs to look past the view, in world units.
    pub margin: f32,
}

impl Showing<'_> {
    pub fn flat(depth: f32, is_grouped: bool) -> Self {
        Self { order: Order::flat(depth, is_grouped), ..Self::default() }
    }
}
