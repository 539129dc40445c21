//! What the verbs that follow routes ask of a flow field, or of several.

use super::map::TileMap;
use crate::collections::WORD;
use crate::geom::Layers;
use crate::kernel::Block;
use glam::Vec2;

/// Where the rows of one block are to go.
#[derive(Debug)]
pub(crate) struct Courses {
    /// The way to each row's waypoint. Zero means stop, and NaN means keep the present course.
    pub headings: [Vec2; WORD],
    /// The square of the distance to its goal if that is in sight, and otherwise infinite.
    pub remaining: [f32; WORD],
    /// A hash of its goal, or zero if it has none.
    pub parties: [u32; WORD],
    /// The lanes that have no route, but might with a wider search.
    pub lost: u64,
}

impl Default for Courses {
    fn default() -> Self {
        Self {
            headings: [Vec2::ZERO; WORD],
            remaining: [f32::INFINITY; WORD],
            parties: [0; WORD],
            lost: 0,
        }
    }
}

pub(crate) trait Guide: Sync {
    /// Fills in the courses of the rows of `block`, which stand at `positions`.
    fn lead(&self, block: Block, positions: &[Vec2; WORD], courses: &mut Courses);

    /// The heading that `row` would have at `position`.
    fn heading(&self, row: usize, position: Vec2) -> Vec2;

    fn goals(&self, row: usize) -> &[Vec2];

    /// The latest map, and the layers of it that routes go round.
    fn walls(&self) -> Option<(&TileMap, Layers)>;
}
