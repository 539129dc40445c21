//! What a level costs to plant, and to search while the game runs.

use crate::harness::{Contestant, bits, contestant, unordered};
use sward::prelude::*;

pub const SCATTER_JOB: &str = "spread that many points evenly over a circle";
pub const AIM_JOB: &str =
    "re-aim at a goal that walks over that many tiles, a quarter of them wall";

pub fn scatter(rows: usize) -> Vec<Contestant> {
    let area = Shape::circle([0.0, 0.0], (rows as f32 / std::f32::consts::PI).sqrt());
    let step = move |points: &mut Vec<Vec2>| *points = Scatter::density(1.0).in_shape(area);
    vec![contestant("sward", Vec::new(), step, |points| {
        unordered(points.iter().copied().map(bits))
    })]
}

pub fn scatter_chunks(rows: usize) -> Vec<Contestant> {
    let chunk = |index: usize| {
        Bounds::centered([index % 23, index / 23].map(|part| part as f32 * 45.0), [45.0; 2])
    };
    let step = move |points: &mut usize| {
        *points = (0..rows.div_ceil(45 * 45))
            .map(|index| Scatter::density(1.0).in_shape(chunk(index)).len())
            .sum()
    };
    vec![contestant("sward", 0, step, |points| *points as u64)]
}

pub fn aim(rows: usize) -> Vec<Contestant> {
    let side = rows.isqrt() as u32;
    let mut map = TileMap::new([side; 2], [16.0, 16.0]);
    let mut random = fastrand::Rng::with_seed(1);
    map.fill(map.tiles_in(map.bounds()).filter(|_| random.u8(..4) == 0), Layers::ALL);
    let (center, mut ticks) = (map.bounds().center(), 0.0_f32);
    let step = move |routes: &mut FlowField| {
        ticks += 1.0;
        routes.aim(&map, center + Vec2::from_angle(ticks / 100.0) * 200.0);
    };
    vec![contestant("sward", FlowField::new(), step, move |routes| {
        // Any one tile may be a wall, or shut in.
        let along = (-8..8).filter_map(|tile| routes.distance(center + tile as f32 * 16.0));
        along.sum::<f32>() as u64 + u64::from(!routes.is_ready())
    })]
}
