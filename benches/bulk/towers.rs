//! Towers choose among creeps that move.

use crate::harness::{Contestant, contestant, unordered};
use crate::scenes::crowd::{ToAndFro, input};
use crate::support::dice::Dice;
use sward::prelude::*;

pub const JOB: &str = "creeps move, and 500 towers each choose the strongest and the first along the route, within 100 units";
const TOWERS: usize = 500;
const RANGE: f32 = 100.0;
const TILE: f32 = 16.0;

table! { struct Creep { velocity: Vec2, health: f32 } enum Life { Walking } }
table! { struct Tower { strongest: Option<Id<Creep>>, first: Option<Id<Creep>> } enum Duty { Watching } }

#[derive(Clone, Copy, Default)]
struct Entry {
    at: Vec2,
    /// The health, negated, and the distance to go. The least of each is the best.
    scores: [f32; 2],
    row: u32,
}

fn digest(choices: impl Iterator<Item = [Option<usize>; 2]>) -> u64 {
    let word = |row: Option<usize>| row.map_or(0, |row| row as u64 + 1);
    unordered(
        (0..)
            .zip(choices)
            .map(|(tower, [strongest, first])| tower << 52 | word(strongest) << 26 | word(first)),
    )
}

pub fn contestants(rows: usize) -> Vec<Contestant> {
    let ((side, creeps), mut dice) = (input(rows), Dice(2));
    let healths: Vec<_> = (0..rows).map(|_| dice.between(1.0, 100.0)).collect();
    let towers: Vec<_> = (0..TOWERS).map(|_| dice.point(Vec2::ZERO, Vec2::splat(side))).collect();
    let tiles = (side / TILE) as u32 + 8;
    let mut walls = TileMap::new([tiles; 2], [TILE; 2]).with_origin([-4.0 * TILE; 2]);
    walls.fill(walls.tiles_in(walls.bounds()).filter(|_| dice.below(10) == 0), Layers::ALL);
    let mut routes = FlowField::new();
    routes.aim(&walls, [side, side / 2.0]);
    routes.finish();
    let distances = walls
        .tiles_in(walls.bounds())
        .map(|tile| routes.distance(walls.bounds_of(tile).center()).unwrap_or(f32::INFINITY));
    let plain = plain(
        creeps.clone(),
        healths.clone(),
        towers.clone(),
        (tiles as usize, distances.collect()),
    );

    let (mut field, mut watchers, mut steps) =
        (Field::new(16.0), Field::new(RANGE), ToAndFro::default());
    field.spawn_many(
        Life::Walking,
        creeps
            .into_iter()
            .zip(healths)
            .map(|((at, velocity), health)| (at, Creep { velocity, health })),
    );
    watchers.spawn_many(Duty::Watching, towers.into_iter().map(|at| (at, Tower::default())));
    let step = move |towers: &mut Field<Tower>| {
        field.select(..).integrate(Creep::velocity, steps.next());
        let towers = towers.select(..).find_target(
            &field,
            ..,
            RANGE,
            Targeting::most(Creep::health),
            Tower::strongest,
        );
        towers.find_target(&field, .., RANGE, Targeting::first_along(&routes), Tower::first);
        field.step(1.0 / 60.0);
    };
    let choices = |towers: &mut Field<Tower>| {
        digest(
            towers
                .query(..)
                .iter()
                .map(|(_, tower)| [tower.strongest, tower.first].map(|id| id.map(|id| id.row()))),
        )
    };
    vec![contestant("sward", watchers, step, choices), plain]
}

/// One counting sort serves both choices, and each tower makes them in one loop over the cells in its range.
fn plain(
    mut creeps: Vec<(Vec2, Vec2)>,
    healths: Vec<f32>,
    towers: Vec<Vec2>,
    (tiles, distances): (usize, Vec<f32>),
) -> Contestant {
    // A cell is two tiles wide.
    let width = tiles / 2 + 1;
    let tile_at = move |at: Vec2| {
        ((at + 4.0 * TILE) / TILE).to_array().map(|tile| (tile as usize).min(tiles - 1))
    };
    let (mut starts, mut entries, mut steps) =
        (vec![0_u32; width * width + 2], vec![Entry::default(); creeps.len()], ToAndFro::default());
    let step = move |choices: &mut Vec<[Option<usize>; 2]>| {
        let dt = steps.next();
        starts.fill(0);
        for (at, velocity) in &mut creeps {
            *at += *velocity * dt;
            let [x, y] = tile_at(*at);
            starts[y / 2 * width + x / 2 + 2] += 1;
        }
        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        for (row, (&(at, _), health)) in (0..).zip(creeps.iter().zip(&healths)) {
            let [x, y] = tile_at(at);
            let next = &mut starts[y / 2 * width + x / 2 + 1];
            entries[*next as usize] =
                Entry { at, scores: [-health, distances[y * tiles + x]], row };
            *next += 1;
        }
        for (choice, &tower) in choices.iter_mut().zip(&towers) {
            let ([left, top], [right, bottom]) = (tile_at(tower - RANGE), tile_at(tower + RANGE));
            let mut best = [(f32::MAX, u32::MAX); 2];
            for line in (top / 2..=bottom / 2).map(|y| y * width) {
                for entry in &entries
                    [starts[line + left / 2] as usize..starts[line + right / 2 + 1] as usize]
                {
                    // Few beat the best so far, so that test comes first.
                    for (best, score) in best.iter_mut().zip(entry.scores) {
                        if score <= best.0
                            && (score, entry.row) < *best
                            && entry.at.as_dvec2().distance(tower.as_dvec2()) <= RANGE.into()
                        {
                            *best = (score, entry.row);
                        }
                    }
                }
            }
            *choice = best.map(|(_, row)| (row != u32::MAX).then_some(row as usize));
        }
    };
    contestant("plain", vec![[None; 2]; TOWERS], step, |choices| digest(choices.iter().copied()))
}
