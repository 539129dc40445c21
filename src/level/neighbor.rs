//! The levels that lie next to one another in a world.

use crate::geom::Bounds;
use glam::Vec2;

/// A level that touches or overlaps another in their LDtk or Tiled world.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Neighbor {
    /// What to put after the `#` to load it.
    pub name: String,
    /// What it covers, measured as the other level's own objects are.
    pub bounds: Bounds,
    /// Where its zero is, measured in the same way. Take this from a position that crosses into it.
    pub offset: Vec2,
    /// How many floors above the other it is in LDtk: -1, 0 or 1.
    pub floor: i32,
}

/// The neighbours of the level at index `own` among `levels`, which are measured from the zero of their world.
pub(super) fn around(levels: &[Neighbor], own: usize) -> Vec<Neighbor> {
    let Neighbor { bounds, offset, floor, .. } = levels[own];
    let others =
        levels.iter().enumerate().filter(|&(index, _)| index != own).map(|(_, other)| other);
    let near = others.filter(|other| {
        !other.bounds.intersection(bounds).is_empty() && other.floor.abs_diff(floor) <= 1
    });
    near.map(|other| Neighbor {
        name: other.name.clone(),
        bounds: Bounds::new(other.bounds.min - offset, other.bounds.max - offset),
        offset: other.offset - offset,
        floor: other.floor - floor,
    })
    .collect()
}
