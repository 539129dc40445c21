//! Who the routes are for, and so where their nodes lie on the map.

use crate::geom::Layers;
use crate::tiles::map::TileMap;
use glam::Vec2;

/// The widest body, in tiles.
const WIDEST: f32 = 32.0;
/// The node of a goal that is at NaN.
pub(crate) const NOWHERE: [i32; 2] = [-1; 2];

/// The settings of a flow field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rules {
    pub layers: Layers,
    pub clearance: f32,
    pub range: f32,
    /// Tiles to search in a slice.
    pub budget: u32,
}

impl Rules {
    /// How many tiles a body takes up, across and down.
    pub fn block(self, map: &TileMap) -> [i32; 2] {
        (2.0 * self.clearance / map.tile_size)
            .ceil()
            .clamp(Vec2::ONE, Vec2::splat(WIDEST))
            .to_array()
            .map(|tiles| tiles as i32)
    }

    /// The top left of node `[0, 0]`.
    pub fn origin(self, map: &TileMap) -> Vec2 {
        map.origin
            + Vec2::from(self.block(map).map(|tiles| if tiles % 2 == 0 { 0.5 } else { 0.0 }))
                * map.tile_size
    }

    /// The node that is nearest to each of `positions`.
    pub fn nodes_at(self, map: &TileMap, positions: &[Vec2]) -> impl Iterator<Item = [i32; 2]> {
        let origin = self.origin(map);
        positions.iter().map(move |&position| match (position - origin) / map.tile_size {
            tiles if tiles.is_nan() => NOWHERE,
            tiles => [0, 1].map(|axis| (tiles[axis] as i32).clamp(0, map.size[axis] - 1)),
        })
    }
}
