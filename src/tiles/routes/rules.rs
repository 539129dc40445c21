//! Who the routes are for, and so where their nodes lie on the map.

use crate::geom::Layers;
use crate::tiles::{map::TileMap, mask::RUN};
use glam::Vec2;

/// The widest body, in tiles.
const WIDEST: f32 = 32.0;
/// The node of a goal that is at NaN.
pub(crate) const NOWHERE: [i32; 2] = [-1; 2];

/// How many tiles away a goal in a wall looks for open ground.
pub(super) const FURTHEST_SEED: i32 = 64;

/// The first and the last node of a box.
pub(crate) type Area = [[i32; 2]; 2];

/// The settings of a flow field.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rules {
    pub layers: Layers,
    pub clearance: f32,
    pub range: f32,
    /// Tiles to search in a slice.
    pub budget: u32,
    /// The nodes to search, if those are not just the ones in range.
    pub area: Option<Area>,
}

impl Default for Rules {
    fn default() -> Self {
        Self {
            layers: Layers::default(),
            clearance: 0.0,
            range: f32::INFINITY,
            budget: 100_000,
            area: None,
        }
    }
}

impl Rules {
    /// How many tiles a body takes up, across and down.
    pub fn block(self, map: &TileMap) -> [i32; 2] {
        // A fine map has gaps that no body fits, and its routes must not lead into those.
        let usual = Vec2::splat((map.split() / 2) as f32);
        let tiles = if self.clearance > 0.0 { 2.0 * self.clearance / map.tile_size } else { usual };
        tiles.ceil().clamp(Vec2::ONE, Vec2::splat(WIDEST)).to_array().map(|tiles| tiles as i32)
    }

    /// The top left of node `[0, 0]`.
    pub fn origin(self, map: &TileMap) -> Vec2 {
        map.origin
            + Vec2::from(self.block(map).map(|tiles| if tiles % 2 == 0 { 0.5 } else { 0.0 }))
                * map.tile_size
    }

    /// The node that is nearest to `position`.
    pub fn node_at(self, map: &TileMap, position: Vec2) -> [i32; 2] {
        match (position - self.origin(map)) / map.tile_size {
            tiles if tiles.is_nan() => NOWHERE,
            tiles => [0, 1].map(|axis| (tiles[axis] as i32).clamp(0, map.size[axis] - 1)),
        }
    }

    pub fn nodes_at(self, map: &TileMap, positions: &[Vec2]) -> impl Iterator<Item = [i32; 2]> {
        positions.iter().map(move |&position| self.node_at(map, position))
    }

    /// Whether a body fits at `node`.
    pub fn is_open(self, map: &TileMap, node: [i32; 2]) -> bool {
        let (block, mut is_open) = (self.block(map), map.cost(node) != 0);
        let first = [0, 1].map(|axis| node[axis] - (block[axis] - 1) / 2);
        map.walls(self.layers).for_each_between(
            first,
            [0, 1].map(|axis| first[axis] + block[axis] - 1),
            |_| is_open = false,
        );
        is_open
    }

    /// Whether a search of `area` from `goals` would read the same from both maps. It costs the area's tiles over 56, and all of them if
    /// the costs have been edited.
    pub fn searches_alike(
        self,
        [old, new]: [&TileMap; 2],
        [first, last]: Area,
        goals: &[[i32; 2]],
    ) -> bool {
        if !old.has_tiles_of(new) {
            return false;
        }
        // A goal in a wall moves the area, by as far as its seed is from it. The window has two nodes to spare round that.
        let is_buried = goals.iter().any(|&goal| goal != NOWHERE && !self.is_open(old, goal));
        let margins =
            self.block(old).map(|tiles| 2 + tiles / 2 + if is_buried { FURTHEST_SEED } else { 0 });
        let [left, top] = [0, 1].map(|axis| (first[axis] - margins[axis]).max(0));
        let [right, bottom] =
            [0, 1].map(|axis| (last[axis] + margins[axis]).min(old.size[axis] - 1));
        let shares_costs = old.costs.as_ref().map(std::sync::Arc::as_ptr)
            == new.costs.as_ref().map(std::sync::Arc::as_ptr);
        let walls = [old, new].map(|map| map.walls(self.layers));
        (top..=bottom).all(|y| {
            let differences = |x: i32| {
                (walls[0].run([x, y]) ^ walls[1].run([x, y]))
                    & ((2 << (right - x).min(RUN - 1)) - 1)
            };
            (left..=right).step_by(RUN as usize).all(|x| differences(x) == 0)
                && (shares_costs || (left..=right).all(|x| old.cost([x, y]) == new.cost([x, y])))
        })
    }
}
