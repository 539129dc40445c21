//! A flow field against `pathfinding`'s Dijkstra, on the same steps and costs.

use crate::harness::{Contestant, contestant};
use pathfinding::directed::dijkstra::dijkstra_all;
use sward::prelude::*;

pub const JOB: &str = "routes to one goal from every tile of a square map, a quarter of it wall";

type Tile = [i32; 2];

/// The goal goes to and fro between two tiles, so that every search is a new one.
fn goal(side: i32, searches: usize) -> Tile {
    [side / 2 + searches as i32 % 2, side / 2]
}

fn tiles(side: i32) -> impl Iterator<Item = Tile> {
    (0..side).flat_map(move |y| (0..side).map(move |x| [x, y]))
}

/// Of the length of the route from each tile, in twelfths of a tile.
fn digest(side: i32, length: impl Fn(Tile) -> Option<u32>) -> u64 {
    tiles(side).fold(0, |sum, tile| {
        sum.wrapping_mul(31).wrapping_add(length(tile).map_or(0, |length| 1 + u64::from(length)))
    })
}

pub fn contestants(rows: usize) -> Vec<Contestant> {
    let side = rows.isqrt() as i32;
    let mut random = fastrand::Rng::with_seed(1);
    let is_by_goal = |[x, y]: Tile| (x - side / 2).abs().max((y - side / 2).abs()) <= 2;
    let solid: Vec<_> = tiles(side).map(|tile| random.u8(..4) == 0 && !is_by_goal(tile)).collect();
    let mut map = TileMap::new([side as u32; 2], [12.0, 12.0]);
    map.fill(
        tiles(side).zip(&solid).filter_map(|(tile, is_solid)| is_solid.then_some(tile)),
        Layers::ALL,
    );
    let center = |[x, y]: Tile| (Vec2::new(x as f32, y as f32) + 0.5) * 12.0;

    let search = move |(routes, searches): &mut (FlowField, usize)| {
        *searches += 1;
        routes.aim(&map, center(goal(side, *searches)));
    };
    let sward = contestant(
        "sward",
        (FlowField::new().with_budget(u32::MAX), 0),
        search,
        move |(routes, _)| {
            digest(side, |tile| routes.distance(center(tile)).map(|length| length.round() as u32))
        },
    );

    let is_open = move |x: i32, y: i32| {
        (0..side).contains(&x) && (0..side).contains(&y) && !solid[(y * side + x) as usize]
    };
    let search = move |(routes, searches): &mut (_, usize)| {
        *searches += 1;
        let is_open = &is_open;
        *routes = dijkstra_all(&goal(side, *searches), |&[x, y]: &Tile| {
            let steps =
                [[-1, 0], [1, 0], [0, -1], [0, 1], [-1, -1], [1, -1], [-1, 1], [1, 1]].into_iter();
            steps
                .filter(move |[dx, dy]| {
                    is_open(x + dx, y + dy)
                        && (dx * dy == 0 || is_open(x + dx, y) && is_open(x, y + dy))
                })
                .map(move |[dx, dy]| ([x + dx, y + dy], if dx * dy == 0 { 12_u32 } else { 17 }))
        });
    };
    let rival =
        contestant("pathfinding", (Default::default(), 0), search, move |(routes, searches)| {
            digest(side, |tile| {
                if tile == goal(side, *searches) {
                    Some(0)
                } else {
                    routes.get(&tile).map(|step| step.1)
                }
            })
        });
    vec![sward, rival]
}
