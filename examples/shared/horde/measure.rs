//! Checks on a crowd, for reports and tests. They go row by row, and are no part of the game.

use super::{Enemy, Kind, WALKERS};
use sward::{Where, prelude::*};

/// The position and the radius of each enemy.
pub fn discs(enemies: &Field<Enemy>) -> impl Iterator<Item = (Vec2, f32)> {
    enemies.query(..).into_iter().filter_map(|id| {
        Some((enemies.position(id)?, Kind::of(enemies.sprite(id)?.variant).radius))
    })
}

/// How many are over a hundredth of a pixel into a wall, by plain arithmetic.
pub fn in_walls(discs: impl Iterator<Item = (Vec2, f32)>, walls: &TileMap) -> u64 {
    let is_in_wall = |&(at, radius): &(Vec2, f32)| {
        let solid = walls
            .tiles_in(Bounds::new(at, at).expand(radius))
            .filter(|&tile| walls.solid(tile).intersects(WALKERS));
        solid
            .map(|tile| walls.bounds_of(tile))
            .any(|tile| at.distance(at.clamp(tile.min, tile.max)) < radius - 0.01)
    };
    discs.filter(is_in_wall).count() as u64
}

/// The median distance to the nearest neighbour, over the sum of the two radii. Zero if there are no neighbours.
pub fn spacing(discs: impl Iterator<Item = (Vec2, f32)>) -> f32 {
    table! { struct Center { radius: f32 } enum Only { Here } }
    let mut centers = Field::new(16.0);
    centers.spawn_many(Only::Here, discs.map(|(at, radius)| (at, Center { radius })));
    let spacing = |id| {
        let at = centers.position(id)?;
        let other = centers.nearest(at, f32::INFINITY, Where(|other| other != id))?;
        Some(
            at.distance(centers.position(other)?)
                / (centers.get(id)?.radius + centers.get(other)?.radius),
        )
    };
    let mut all: Vec<_> = centers.query(..).ids().filter_map(spacing).collect();
    all.sort_unstable_by(f32::total_cmp);
    all.get(all.len() / 2).copied().unwrap_or(0.0)
}
