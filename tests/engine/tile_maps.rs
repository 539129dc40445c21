//! Tile maps against a plain array, and their sweeps against every tile in turn.

use crate::{common::panic_of, dice::Dice};
use sward::{Work, prelude::*};

pub const TILE: f32 = 16.0;

/// `#` is a wall, `~` stops only layer 0, and a digit is a cost.
pub fn drawn(rows: &[&str]) -> TileMap {
    let mut map = TileMap::new([rows[0].len() as u32, rows.len() as u32], [TILE; 2]);
    for (y, row) in (0..).zip(rows) {
        for (x, letter) in (0..).zip(row.chars()) {
            match letter {
                '#' => map.set_solid([x, y], Layers::ALL),
                '~' => map.set_solid([x, y], Layers::only(0)),
                _ => map.set_cost([x, y], letter.to_digit(10).unwrap_or(1) as u8),
            }
        }
    }
    map
}

pub fn random_map(dice: &mut Dice, percent: u32) -> TileMap {
    let tile = [[16.0, 16.0], [16.0, 16.0], [10.0, 24.0], [0.1, 0.1]][dice.below(4) as usize];
    let map = TileMap::new([3 + dice.below(70), 3 + dice.below(24)], tile);
    let mut map =
        map.with_origin(dice.direction() * tile[0] * [0.0, 7.0, 300.0][dice.below(3) as usize]);
    let walls: Vec<_> = all_tiles(&map).filter(|_| dice.below(100) < percent).collect();
    map.fill(walls, Layers::ALL);
    map
}

pub fn all_tiles(map: &TileMap) -> impl Iterator<Item = [i32; 2]> + use<> {
    let [columns, rows] = map.size().map(|side| side as i32);
    (0..rows).flat_map(move |y| (0..columns).map(move |x| [x, y]))
}

/// A circle or an upright box, as its half size and its radius.
#[derive(Clone, Copy, Debug)]
pub struct Solid(pub Vec2, pub f32);

impl Solid {
    pub fn random(dice: &mut Dice, unit: f32) -> Self {
        match dice.below(6) {
            0 => Self(Vec2::ZERO, 0.0),
            1 | 2 => Self(dice.point(Vec2::splat(0.05), Vec2::splat(0.9)) * unit, 0.0),
            3 => Self(Vec2::ZERO, dice.between(0.5, 1.3) * unit),
            _ => Self(Vec2::ZERO, dice.between(0.05, 0.5) * unit),
        }
    }

    pub fn hitbox(self) -> Hitbox {
        if self.1 > 0.0 {
            Hitbox::circle(self.1)
        } else {
            Hitbox::rect(2.0 * self.0.x, 2.0 * self.0.y)
        }
    }

    /// To the nearest wall of layer 0 within four tiles, and negative inside one.
    pub fn gap(self, map: &TileMap, at: Vec2) -> f32 {
        let [x, y] = map.tile_at(at);
        let near = (y - 4..=y + 4).flat_map(|y| (x - 4..=x + 4).map(move |x| [x, y]));
        let gaps = near.filter(|&tile| map.solid(tile).intersects(Layers::only(0))).map(|tile| {
            let Bounds { min, max } = map.bounds_of(tile);
            let apart = (min - at).max(at - max) - self.0;
            apart.max(Vec2::ZERO).length() + apart.max_element().min(0.0) - self.1
        });
        gaps.fold(f32::INFINITY, f32::min)
    }
}

#[test]
fn edits_agree_with_an_array_and_leave_snapshots_alone() {
    for seed in 0..30 {
        let mut dice = Dice(seed);
        let mut map = TileMap::new([13, 5], [4.0, 2.0]);
        let mut model = [[(Layers::NONE, 1); 13]; 5];
        let mut snapshots = Vec::new();
        for _ in 0..200 {
            let [x, y] = [dice.below(17) as i32 - 2, dice.below(7) as i32 - 1];
            let layers =
                [Layers::NONE, Layers::ALL, Layers::from_bits(dice.bits() as u32 & 0x8000_0013)]
                    [dice.below(3) as usize];
            let cost = dice.below(4) as u8;
            map.set_solid([x, y], layers);
            map.set_cost([x, y], cost);
            if let Some(tile) = model.get_mut(y as usize).and_then(|row| row.get_mut(x as usize)) {
                *tile = (layers, cost.max(1));
            }
            snapshots.extend((dice.below(20) == 0).then(|| (map.clone(), model)));
        }
        for (map, model) in snapshots {
            let mut rebuilt = TileMap::new([13, 5], [4.0, 2.0]);
            for [x, y] in all_tiles(&map) {
                let (layers, cost) = model[y as usize][x as usize];
                assert_eq!((map.solid([x, y]), map.cost([x, y])), (layers, cost));
                rebuilt.set_solid([x, y], layers);
                rebuilt.set_cost([x, y], cost);
            }
            assert_eq!((map.solid([-1, 0]), map.cost([13, 0])), (Layers::NONE, 1));
            assert!(rebuilt == map, "the order of edits does not matter");
            #[cfg(feature = "serde")]
            {
                let json = serde_json::to_string(&map).unwrap();
                assert_eq!(json, serde_json::to_string(&rebuilt).unwrap());
                assert!(serde_json::from_str::<TileMap>(&json).unwrap() == map);
            }
            rebuilt.set_solid([0, 0], !map.solid([0, 0]));
            assert!(rebuilt != map);
        }
    }
}

#[test]
fn filled_costs_agree_with_an_array() {
    let mut dice = Dice(1);
    let mut map = TileMap::new([13, 5], [4.0, 2.0]);
    let mut model = [[1; 13]; 5];
    for _ in 0..200 {
        // Some are off the map, and some come twice.
        let tiles: Vec<_> = (0..dice.below(30))
            .map(|_| [dice.below(17) as i32 - 2, dice.below(7) as i32 - 1])
            .collect();
        let cost = [0, 1, 2, 255][dice.below(4) as usize];
        map.fill_cost(tiles.iter().copied(), cost);
        for [x, y] in all_tiles(&map) {
            let expected = &mut model[y as usize][x as usize];
            if tiles.contains(&[x, y]) {
                *expected = cost.max(1);
            }
            assert_eq!((map.cost([x, y]), map.solid([x, y])), (*expected, Layers::NONE));
        }
    }
}

#[test]
fn places_and_limits() {
    let map = TileMap::new([4, 3], [10.0, 20.0]).with_origin([-10.0, 5.0]);
    assert_eq!(map.bounds(), Bounds::new([-10.0, 5.0], [30.0, 65.0]));
    assert_eq!([map.tile_at([0.0, 24.9]), map.tile_at([-10.1, 25.0])], [[1, 0], [-1, 1]]);
    assert!(!map.contains(map.tile_at(Vec2::NAN)));
    assert!(map.tiles_in(Bounds::new([0.0, -99.0], [10.1, 25.0])).eq([[1, 0], [2, 0]]));
    assert_eq!(map.tiles_in(Bounds::new(Vec2::NEG_INFINITY, Vec2::INFINITY)).count(), 12);
    assert!(
        panic_of(|| TileMap::new([70_000, 70_000], [1.0, 1.0])).contains("70000 x 70000 tiles")
    );
    assert!(panic_of(|| TileMap::new([1, 1], [0.0, f32::NAN])).contains("tiles of 0 x NaN"));
}

#[test]
fn casts_agree_with_small_steps_along_the_ray() {
    let mut outcomes = [0; 2];
    for seed in 0..1500 {
        let mut dice = Dice(seed);
        let map = random_map(&mut dice, 6);
        let unit = map.tile_size().min_element();
        let solid = Solid::random(&mut dice, unit);
        let around = map.bounds().expand(3.0 * unit);
        let (from, mut to) =
            (dice.point(around.min, around.max), dice.point(around.min, around.max));
        to.y = if seed % 7 == 0 { from.y } else { to.y };
        let ray = Ray::between(from, to).with_hitbox(solid.hitbox());
        let (hit, slack) = (map.cast(ray, Layers::ALL), unit * 2e-3);
        let end = hit.map_or(1.0, |hit| hit.time);
        for step in (0..200).filter(|_| end > 0.0) {
            assert!(
                solid.gap(&map, from.lerp(to, end * step as f32 / 200.0)) > -slack,
                "seed {seed} passes a wall"
            );
        }
        let each = all_tiles(&map)
            .filter(|&tile| map.solid(tile) != Layers::NONE)
            .map(|tile| map.bounds_of(tile));
        let first = each
            .filter_map(|tile| ray.hit(tile.center(), Hitbox::rect(tile.size().x, tile.size().y)))
            .map(|hit| hit.time)
            .reduce(f32::min);
        assert!(
            first.is_some() == hit.is_some() && (first.unwrap_or(1.0) - end).abs() < 2e-3,
            "seed {seed}: {first:?} {hit:?}"
        );
        if let Some(hit) = hit.filter(|hit| hit.time > 0.0) {
            assert!(
                solid.gap(&map, hit.position).abs() < slack && map.solid(hit.target) == Layers::ALL,
                "seed {seed}"
            );
            assert!(hit.normal.is_normalized() && hit.normal.dot(to - from) < 0.0, "seed {seed}");
            assert!(
                solid.gap(&map, hit.position + hit.normal * 5.0 * slack) > 0.0,
                "seed {seed}: the normal leads out"
            );
        }
        assert_eq!(
            map.is_in_sight(from, to, Layers::ALL),
            map.cast(Ray::between(from, to), Layers::ALL).is_none()
        );
        let gap = solid.gap(&map, from);
        assert!(
            gap.abs() < slack || map.overlaps(from, solid.hitbox(), Layers::ALL) == (gap < 0.0),
            "seed {seed}"
        );
        outcomes[usize::from(hit.is_some())] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 200), "{outcomes:?}");
}

#[test]
fn nothing_goes_along_a_seam_or_through_a_corner() {
    let map = drawn(&["....", ".##.", "#...", "...."]);
    for entering in [false, true] {
        let cast = |from: [f32; 2], to: [f32; 2]| {
            let ray = Ray::between(from, to);
            map.cast(if entering { ray.entering() } else { ray }, Layers::ALL)
        };
        for from in [[32.0, 0.0], [22.0, 6.0], [42.0, 6.0]] {
            let hit = cast(from, [64.0 - from[0], 32.0 - from[1]]).unwrap();
            assert!(
                hit.normal == -Vec2::Y && hit.position.distance(Vec2::new(32.0, 16.0)) < 0.01,
                "{hit:?}"
            );
        }
        assert!(
            cast([8.0, 24.0], [24.0, 40.0]).is_some() && cast([24.0, 40.0], [8.0, 24.0]).is_some()
        );
        assert!(cast([24.0, 24.0], [25.0, 24.0]).is_some_and(|hit| hit.time == 0.0));
    }
    for hitbox in [
        Hitbox::POINT,
        Hitbox::circle(0.5),
        Hitbox::rect(1.0, 1.0),
        Hitbox::capsule([-1.0, -1.0], [1.0, 1.0], 0.0),
    ] {
        let end =
            map.slide(Ray::between([8.0, 24.0], [24.0, 40.0]).with_hitbox(hitbox), Layers::ALL);
        assert!(end.x < 16.0 && end.y < 32.0, "{hitbox:?} ends at {end}");
    }
}

#[test]
fn water_stops_one_layer() {
    let map = drawn(&[".~#"]);
    let target =
        |layers| map.cast(Ray::new([1.0, 8.0], [1.0, 0.0]), layers).map(|hit| hit.target[0]);
    assert_eq!(
        [Layers::only(0), Layers::only(1), Layers::NONE].map(target),
        [Some(1), Some(2), None]
    );
}

#[test]
fn a_loose_body_is_never_in_a_wall_or_beyond_one() {
    let (mut slides, mut wedged) = (0, 0);
    for seed in 0..400 {
        let mut dice = Dice(seed);
        let map = random_map(&mut dice, 22);
        let unit = map.tile_size().min_element();
        let solid = Solid::random(&mut dice, unit);
        let step = |from, to| Ray::between(from, to).with_hitbox(solid.hitbox());
        let start = dice.point(map.bounds().min, map.bounds().max);
        let mut at = map.slide(step(start, start), Layers::ALL);
        if solid.gap(&map, at) < -unit * 2e-3 {
            assert!(
                solid.0.max_element().max(solid.1) > unit / 2.0,
                "seed {seed}: {solid:?} fits any tile"
            );
            wedged += 1;
            continue;
        }
        let mut way = Vec2::ZERO;
        for tick in 0..80 {
            if tick % 8 == 0 {
                way = dice.direction() * unit * [0.02, 0.2, 0.6, 9.0][dice.below(4) as usize];
            }
            let next = if seed % 4 == 0 {
                map.bounce(step(at, at + way), Layers::ALL, way, 1.0).0
            } else {
                map.slide(step(at, at + way), Layers::ALL)
            };
            assert!(
                solid.gap(&map, next) > -unit * 2e-3,
                "seed {seed}, tick {tick}: {solid:?} is in a wall"
            );
            assert!(
                next.distance(at) < 1.25 * way.length() + unit * 0.01,
                "seed {seed}, tick {tick}: {solid:?} jumps from {at} to {next}, going {way}"
            );
            assert!(
                are_joined(&map, at, next, way.length() + unit),
                "seed {seed}, tick {tick} goes through a wall"
            );
            let is_free = (0..=50).all(|part| {
                solid.gap(&map, at + way * part as f32 / 50.0) > way.length() / 50.0 + unit * 0.01
            });
            assert!(!is_free || next == at + way, "seed {seed}, tick {tick} is stopped by nothing");
            slides += usize::from(next != at + way && next != at);
            at = next;
        }
    }
    assert!(slides > 3000 && wedged < 40, "{slides} and {wedged}");
}

/// Whether open tiles that share sides lead from one point to another, within `reach` of the first.
pub fn are_joined(map: &TileMap, from: Vec2, to: Vec2, reach: f32) -> bool {
    let mut seen = vec![map.tile_at(from)];
    let mut next = 0;
    while let Some(&[x, y]) = seen.get(next) {
        if [x, y] == map.tile_at(to) {
            return true;
        }
        for tile in [[x + 1, y], [x - 1, y], [x, y + 1], [x, y - 1]] {
            if map.solid(tile) == Layers::NONE
                && map.bounds_of(tile).expand(reach).contains(from)
                && !seen.contains(&tile)
            {
                seen.push(tile);
            }
        }
        next += 1;
    }
    false
}

#[test]
fn sliding_along_a_long_wall_never_catches() {
    let mut map = TileMap::new([2000, 4], [TILE; 2]).with_origin([-1000.3, 77.7]);
    map.fill((0..2000).flat_map(|x| [[x, 2], [x, 3]]), Layers::ALL);
    let turned = Hitbox::rect(9.0, 5.0).rotated(0.5);
    for hitbox in [
        Hitbox::POINT,
        Hitbox::circle(3.0),
        Hitbox::circle(11.0),
        Hitbox::rect(16.0, 16.0),
        Hitbox::rect(3.0, 20.0).with_offset([0.0, -4.0]),
        turned,
    ] {
        for way in
            [[0.7, 0.3], [1.0, 2.0], [16.0, 16.0], [37.0, 0.001], [-5.0, 40.0]].map(Vec2::from)
        {
            let mut at = map.slide(
                Ray::between([7000.0, 80.0], [7000.0, 200.0]).with_hitbox(hitbox),
                Layers::ALL,
            );
            for _ in 0..400 {
                let next = map.slide(Ray::between(at, at + way).with_hitbox(hitbox), Layers::ALL);
                assert!(
                    (next.x - at.x - way.x).abs() < 0.01 && (next.y - at.y).abs() < 0.05,
                    "{hitbox:?} going {way}: {at} to {next}"
                );
                at = next;
            }
        }
    }
}

#[test]
fn a_box_fits_a_corridor_of_its_own_width() {
    let map = drawn(&["######", "......", "######"]);
    for hitbox in [Hitbox::rect(16.0, 16.0), Hitbox::circle(8.0)] {
        assert_eq!(
            map.slide(Ray::between([-20.0, 24.0], [120.0, 24.0]).with_hitbox(hitbox), Layers::ALL),
            Vec2::new(120.0, 24.0)
        );
    }
    let mut at = Vec2::new(-20.0, 24.0);
    (0..200).for_each(|_| {
        at = map.slide(Ray::between(at, at + Vec2::X * 2.0).with_radius(8.5), Layers::ALL)
    });
    assert!(at.x < 0.0, "one that is wider stays out");
}

#[test]
fn a_body_in_a_wall_is_put_out_by_the_shortest_way() {
    for seed in 0..150 {
        let mut dice = Dice(seed);
        let map = random_map(&mut dice, 60);
        let unit = map.tile_size().min_element();
        let solid = Solid::random(&mut dice, unit * 0.38);
        let start = dice.point(map.bounds().min, map.bounds().max);
        let end = map.slide(Ray::between(start, start).with_hitbox(solid.hitbox()), Layers::ALL);
        assert!(solid.gap(&map, end) > -unit * 2e-3, "seed {seed}");
        let nearer = end.distance(start) - unit * 0.06;
        for _ in (0..400).filter(|_| nearer > 0.0) {
            let other = start + dice.direction() * dice.between(0.0, nearer);
            assert!(
                solid.gap(&map, other) <= 0.0,
                "seed {seed}: {solid:?} goes from {start} to {end}, and not {other}"
            );
        }
    }
}

#[test]
fn a_bounce_is_a_mirror() {
    let map = drawn(&["#....#"]);
    let bounce = |to: f32, restitution| {
        map.bounce(
            Ray::between([40.0, 4.0], [to, 12.0]).with_radius(2.0),
            Layers::ALL,
            [50.0, 8.0],
            restitution,
        )
    };
    assert_eq!(bounce(90.0, 1.0), (Vec2::new(66.0, 12.0), Vec2::new(-50.0, 8.0)));
    assert_eq!(bounce(90.0, 0.5), (Vec2::new(72.0, 12.0), Vec2::new(-25.0, 8.0)));
    let (twice, velocity) = bounce(150.0, 1.0);
    assert!(twice.distance(Vec2::new(30.0, 12.0)) < 1e-3 && velocity == Vec2::new(50.0, 8.0));
}

#[test]
fn wild_values_end_quickly() {
    let map = drawn(&["...", ".#.", "..."]);
    let values = [0.0, 24.0, -1e30, f32::MAX, f32::INFINITY, f32::NAN];
    for (x, y, radius) in values
        .into_iter()
        .flat_map(|x| values.map(|y| values.map(|radius| (x, y, radius))))
        .flatten()
    {
        let work = Work::measure(|| {
            for ray in [Ray::between([x, 24.0], [24.0, y]), Ray::new([24.0, x], [y, 1.0])]
                .map(|ray| ray.with_radius(radius))
            {
                _ = (
                    map.cast(ray, Layers::ALL),
                    map.slide(ray, Layers::ALL),
                    map.bounce(ray, Layers::ALL, [x, y], radius),
                );
            }
        });
        assert!(work.total() < 1_000_000, "{x} {y} {radius}: {work:?}");
    }
    assert!(!map.is_in_sight(Vec2::NAN, Vec2::ZERO, Layers::ALL));
}

#[test]
fn a_ray_costs_the_way_to_its_hit() {
    let [small, large] = [100, 8000].map(|side| {
        let mut map = TileMap::new([side, side], [TILE; 2]);
        map.set_solid([50, 50], Layers::ALL);
        Work::measure(|| assert!(map.cast(Ray::new([8.0, 8.0], [1.0, 1.0]), Layers::ALL).is_some()))
            .tiles_visited
    });
    assert!(large < 2 * small && small < 600, "{small} {large}");
}
