//! Random crowds in random mazes: every row arrives, none is ever in a wall, and all come to rest.
//!
//! `SWARD_MAZE_SEEDS=2000` runs the long form.

use crate::dice::Dice;
use sward::prelude::*;

const TILE: f32 = 16.0;

table! {
    struct Walker { velocity: Vec2, speed: f32 }
    enum Goal { A, B, C, D }
}

/// Square rooms of one to three tiles, joined by doors into a tree with a few loops. It also gives the open tiles.
fn maze(dice: &mut Dice) -> (TileMap, Vec<[i32; 2]>) {
    let ([across, down], room) = (
        [3 + dice.below(4), 3 + dice.below(3)].map(|rooms| rooms as i32),
        1 + dice.below(3) as i32,
    );
    let rooms = (0..across * down).map(|index| [index % across, index / across]);
    let tile = |[x, y]: [i32; 2], [right, below]: [i32; 2]| {
        [x * (room + 1) + 1 + right, y * (room + 1) + 1 + below]
    };
    let mut open: Vec<_> = rooms
        .flat_map(|at| (0..room * room).map(move |index| tile(at, [index % room, index / room])))
        .collect();
    let (mut path, mut visited) = (vec![[0, 0]], vec![[0, 0]]);
    while let Some(&[x, y]) = path.last() {
        let beside = [[x + 1, y], [x - 1, y], [x, y + 1], [x, y - 1]].into_iter();
        let beside = beside.filter(|&[x, y]| (0..across).contains(&x) && (0..down).contains(&y));
        let ways: Vec<_> =
            beside.filter(|next| !visited.contains(next) || dice.below(25) == 0).collect();
        let Some(&next) = ways.get(dice.below(ways.len() as u32) as usize) else {
            path.pop();
            continue;
        };
        let later = [x.max(next[0]), y.max(next[1])];
        open.extend(
            (0..=dice.below(room as u32) as i32)
                .map(|along| tile(later, if next[0] != x { [-1, along] } else { [along, -1] })),
        );
        path.extend((!visited.contains(&next)).then_some(next));
        visited.push(next);
    }
    let map = TileMap::new([across, down].map(|rooms| (rooms * (room + 1) + 1) as u32), [TILE; 2]);
    let mut map = map.with_origin([[0.0, 0.0], [-333.0, 2000.0]][dice.below(2) as usize]);
    map.fill(map.tiles_in(map.bounds()), Layers::ALL);
    map.fill(open.iter().copied(), Layers::NONE);
    (map, open)
}

/// A rounded box that fits a tile, off the row's position.
#[derive(Clone, Copy, Debug)]
struct Figure {
    half: Vec2,
    radius: f32,
    offset: Vec2,
}

impl Figure {
    fn random(dice: &mut Dice, largest: f32) -> Self {
        let mut size = || if dice.below(12) == 0 { largest } else { dice.between(2.0, largest) };
        let (first, second) = (size(), size());
        let (half, radius) = match dice.below(6) {
            0 | 1 => (Vec2::new(first, second), 0.0),
            2 => (Vec2::new(first.max(second) - first.min(second), 0.0), first.min(second)),
            _ => (Vec2::ZERO, first),
        };
        Self {
            half,
            radius,
            offset: if dice.below(4) == 0 {
                (dice.direction() * dice.between(0.0, 14.0)).round()
            } else {
                Vec2::ZERO
            },
        }
    }

    fn hitbox(self) -> Hitbox {
        let Self { half, radius, offset } = self;
        if radius == 0.0 {
            Hitbox::rect(2.0 * half.x, 2.0 * half.y)
        } else {
            Hitbox::capsule(-half, half, radius)
        }
        .with_offset(offset)
    }

    fn size(self) -> f32 {
        self.half.length() + self.radius
    }

    fn is_in_wall(self, map: &TileMap, position: Vec2) -> bool {
        let center = position + self.offset;
        let near = map
            .tiles_in(Bounds::centered(center, [3.0 * TILE; 2]))
            .filter(|&tile| map.solid(tile) != Layers::NONE);
        !map.bounds().contains(center)
            || near.map(|tile| map.bounds_of(tile)).any(|Bounds { min, max }| {
                let apart = (min - center).max(center - max) - self.half;
                apart.max(Vec2::ZERO).length() + apart.max_element().min(0.0) - self.radius < -0.01
            })
    }
}

fn play(seed: u64) -> Result<(), String> {
    let mut dice = Dice(seed);
    let (map, open) = maze(&mut dice);
    let place =
        |dice: &mut Dice| map.bounds_of(open[dice.below(open.len() as u32) as usize]).center();
    let goals: Vec<_> = (0..=dice.below(4)).map(|_| place(&mut dice)).collect();
    let mut routes = vec![FlowField::new(); goals.len()];
    routes.iter_mut().zip(&goals).for_each(|(routes, &goal)| routes.aim(&map, goal));
    let dt = 1.0 / [20.0, 30.0, 60.0, 120.0][dice.below(4) as usize];
    let (largest, pace) = (dice.between(3.0, 9.0).min(8.0), dice.between(30.0, 110.0));

    let (mut field, mut rows) = (Field::new(16.0), Vec::new());
    for _ in 0..(2 + dice.below(40) as usize).min(open.len() / 2) {
        let (figure, goal, center) = (
            Figure::random(&mut dice, largest),
            dice.below(goals.len() as u32) as usize,
            place(&mut dice),
        );
        let body = Body::at(center - figure.offset);
        let body = match dice.below(2) {
            0 => body.with_hitbox(figure.hitbox()),
            _ => body.with_hitbox(Hitbox::circle(20.0)).with_footprint(figure.hitbox()),
        };
        field.spawn(
            Goal::ALL[goal],
            body,
            Walker { velocity: Vec2::ZERO, speed: pace * dice.between(0.7, 1.3) },
        );
        rows.push((figure, goal, routes[goal].distance(center).unwrap()));
    }

    // The bound is the slowest row's time for four times the longest route, and for some shuffling at the end.
    let longest = rows.iter().fold(0.0, |longest, row| row.2.max(longest));
    let (mut positions, mut quiet): (Vec<_>, _) = (field.query(..).positions().collect(), 0.0);
    for tick in 0..((4.0 * longest + 1500.0) / (0.7 * pace) / dt) as u32 {
        for (routes, &goal) in routes.iter().zip(Goal::ALL) {
            field.select(goal).follow(routes, Walker::velocity, Walker::speed);
        }
        field.select(..).integrate(Walker::velocity, dt).separate(Crowding::new()).slide(&map);
        field.step(dt);
        quiet += dt;
        for (row, (now, before)) in field.query(..).positions().zip(&mut positions).enumerate() {
            if now != *before && rows[row].0.is_in_wall(&map, now) {
                return Err(format!("row {row} is in a wall at {now} in tick {tick}"));
            }
            quiet = if now.distance(*before) > 0.01 { 0.0 } else { quiet };
            *before = now;
        }
        if quiet > 2.0 {
            field.validate();
            // At worst a row is last in a single file of all who share its goal, and has been shoved back a little by others.
            let late = rows.iter().zip(&positions).position(|(&(figure, goal, _), &at)| {
                let file: f32 = rows
                    .iter()
                    .filter(|row| goals[row.1] == goals[goal])
                    .map(|row| 2.0 * row.0.size())
                    .sum();
                routes[goal]
                    .distance(at + figure.offset)
                    .is_none_or(|left| left > file + 8.0 * figure.size() + 1.5 * TILE)
            });
            return late.map_or(Ok(()), |row| {
                Err(format!("row {row}, {:?}, is stuck at {}", rows[row], positions[row]))
            });
        }
    }
    Err(format!("{} rows with {} goals have not come to rest", rows.len(), goals.len()))
}

#[test]
fn every_row_arrives_and_comes_to_rest() {
    let seeds = std::env::var("SWARD_MAZE_SEEDS").map_or(60, |seeds| seeds.parse().unwrap());
    let failures: Vec<_> =
        (0..seeds).filter_map(|seed| Some(format!("seed {seed}: {}", play(seed).err()?))).collect();
    assert!(failures.is_empty(), "{} of {seeds} fail\n{}", failures.len(), failures.join("\n"));
}
