//! Separation against a double loop, and crowds that have to come to rest.

use crate::{dice::Dice, outline::Outline};
use glam::DVec2;
use sward::{Work, prelude::*};

const DT: f32 = 1.0 / 60.0;

table! {
    struct Walker { velocity: Vec2, mass: f32 = 1.0 }
    enum Gait { Walking, Frozen }
}

fn disc(at: Vec2, radius: f32) -> Body {
    Body::at(at).with_hitbox(Hitbox::circle(radius))
}

fn crowd(cell_size: f32, rows: usize, side: f32, radii: &[f32]) -> Field<Walker> {
    let mut dice = Dice(1);
    let mut field = Field::new(cell_size);
    let body = |row: usize| {
        disc(
            dice.point(Vec2::splat(-side / 2.0), Vec2::splat(side / 2.0)),
            radii[row % radii.len()],
        )
    };
    field.spawn_many(Gait::Walking, (0..rows).map(body).map(|body| (body, Walker::default())));
    field
}

fn walk_to(field: &mut Field<Walker>, goal: Vec2, speed: f32) {
    field
        .select(Gait::Walking)
        .aim(Walker::velocity, goal, speed)
        .integrate(Walker::velocity, DT)
        .separate(Crowding::new());
    field.step(DT);
}

fn positions(field: &Field<Walker>) -> Vec<Vec2> {
    field.query(..).positions().collect()
}

/// The median distance to the nearest neighbour, over the sum of the radii.
fn spacing(field: &Field<Walker>, radii: &[f32]) -> f32 {
    let radius = |id: Id<Walker>| radii[id.row() % radii.len()];
    let mut spacings: Vec<_> = (field.query(..).ids())
        .map(|id| {
            let at = field.position(id).unwrap();
            let other =
                field.nearest(at, f32::INFINITY, sward::Where(|other| other != id)).unwrap();
            at.distance(field.position(other).unwrap()) / (radius(id) + radius(other))
        })
        .collect();
    spacings.sort_by(f32::total_cmp);
    spacings[spacings.len() / 2]
}

#[test]
fn agrees_with_a_double_loop() {
    for seed in 0..12 {
        let mut dice = Dice(seed);
        let radii = [&[4.0][..], &[3.0, 3.5], &[0.0, 2.0, 2.0, 5.0, 30.0]][seed as usize % 3];
        let (has_masses, has_layers) = (seed % 4 == 1, seed % 4 == 2);
        let mut field = Field::new(16.0);
        let mut rows = Vec::new();
        for _ in 0..600 {
            let at = dice.point(Vec2::ZERO, Vec2::new(400.0, 150.0))
                + if dice.below(9) == 0 { 5e4 } else { 0.0 };
            let at = if dice.below(99) == 0 { Vec2::NAN } else { at };
            let radius = radii[dice.below(radii.len() as u32) as usize];
            let mass = if has_masses {
                [1.0, 7.0, f32::INFINITY][dice.below(3) as usize]
            } else {
                radius * radius
            };
            let layers = Layers::from_bits(if has_layers { dice.below(4) } else { 1 });
            let gait = Gait::ALL[usize::from(seed > 5 && dice.below(5) == 0)];
            let body = if seed % 2 == 0 {
                disc(at, radius)
            } else {
                Body::at(at)
                    .with_hitbox(Hitbox::rect(50.0, 9.0))
                    .with_footprint(Hitbox::circle(radius))
            };
            field.spawn(gait, body.with_layers(layers), Walker { mass, ..Walker::default() });
            rows.push((
                at.as_dvec2(),
                f64::from(radius),
                1.0 / f64::from(mass).max(1e-10),
                layers,
                gait,
            ));
        }
        let crowding = if has_masses {
            Crowding::new().with_mass(Walker::mass).with_stiffness(0.25)
        } else {
            Crowding::new()
        };
        let queues = seed % 5 < 3;
        field.select(Gait::Walking).separate(if queues {
            crowding
        } else {
            crowding.without_queueing()
        });
        field.validate();
        let mut moved = 0;
        for (index, (&(at, radius, weight, layers, gait), found)) in
            rows.iter().zip(positions(&field)).enumerate()
        {
            let (mut push, mut load) = (DVec2::ZERO, 0.0);
            for (_, other) in rows
                .iter()
                .enumerate()
                .filter(|&(number, other)| number != index && other.3.intersects(layers))
            {
                let overlap = radius + other.1 - at.distance(other.0);
                if overlap > 0.0 && weight > 0.0 && [gait, other.4] == [Gait::Walking; 2] {
                    load +=
                        overlap / (radius + other.1) * (2.0 * weight / (weight + other.2)).min(1.0);
                    push += (at - other.0).normalize() * overlap * weight / (weight + other.2)
                        * if has_masses { 0.25 } else { 0.5 };
                }
            }
            let size = if radius > 0.0 { radius } else { 30.0 };
            let expected = at + push.clamp_length_max(2.0 * size);
            // A row that is deep in a heap drifts instead.
            if load > if queues { 2.99 } else { 5.99 } {
                assert!(found.as_dvec2().distance(at) < 2.01 * size, "seed {seed}");
                continue;
            }
            assert!(
                found.as_dvec2().distance(expected) < 0.01 || at.is_nan() && found.is_nan(),
                "seed {seed}: {found} for {expected}"
            );
            moved += usize::from(push != DVec2::ZERO);
        }
        assert!(moved > 50);
    }
}

#[test]
fn any_two_shapes_part_by_the_shortest_way() {
    let mut dice = Dice(2);
    let mut parted = 0;
    for _ in 0..1500 {
        let outlines = [(); 2].map(|()| Outline::random(&mut dice, 20.0));
        let starts = [Vec2::ZERO, dice.direction() * dice.between(0.1, 14.0)];
        let mut field = Field::new(16.0);
        let ids = [0, 1].map(|row| {
            field.spawn(
                Gait::Walking,
                Body::at(starts[row]).with_footprint(outlines[row].hitbox),
                Walker::default(),
            )
        });
        field.select(..).separate(Crowding::new().with_mass(Walker::mass).with_stiffness(1.0));
        let moves = [0, 1].map(|row| field.position(ids[row]).unwrap() - starts[row]);
        let gap = |share: f32| {
            outlines[0]
                .at(starts[0] + moves[0] * share)
                .gap(&outlines[1].at(starts[1] + moves[1] * share))
        };
        if gap(0.0) > 0.0 {
            assert_eq!(moves, [Vec2::ZERO; 2]);
        } else if moves[0].distance(-moves[1]) < 1e-3 && moves[0].length() > 0.1 {
            assert!(gap(0.99) == 0.0 && gap(1.01) > 0.0, "{outlines:?}");
            parted += 1;
        }
    }
    assert!(parted > 400, "{parted}");
}

#[test]
fn a_thousand_on_one_point_spread_the_same_way_every_time() {
    for hitbox in [Hitbox::circle(4.0), Hitbox::rect(8.0, 8.0)] {
        let [first, second] = [3.0, 50.0].map(|cell_size| {
            let mut field = Field::new(cell_size);
            field.spawn_many(
                Gait::Walking,
                (0..1000).map(|_| (Body::at([70.0, -30.0]).with_hitbox(hitbox), Walker::default())),
            );
            for _ in 0..600 {
                field.select(..).separate(Crowding::new());
                field.step(DT);
            }
            field
        });
        assert_eq!(positions(&first), positions(&second));
        assert!(positions(&first).iter().all(|at| at.distance(Vec2::new(70.0, -30.0)) < 250.0));
        assert!(spacing(&first, &[4.0]) > 0.8, "{}", spacing(&first, &[4.0]));
    }
}

#[test]
fn a_crowd_that_walks_to_one_point_comes_to_rest() {
    for (rows, radii, speed) in [
        (20_000, &[4.0_f32][..], 60.0),
        (3000, &[4.0], 15.0),
        (3000, &[4.0], 150.0),
        (3000, &[3.0, 3.0, 3.0, 5.0, 5.0, 10.0], 60.0),
    ] {
        let side =
            (rows as f32).sqrt() * 2.4 * radii[radii.len() / 2].max(radii[radii.len() - 1] * 0.6);
        let mut field = crowd(16.0, rows, side, radii);
        let spread_out = Work::measure(|| walk_to(&mut field, Vec2::ZERO, speed)).total();
        (0..1000).for_each(|_| walk_to(&mut field, Vec2::ZERO, speed));
        let before = positions(&field);
        let settled = Work::measure(|| walk_to(&mut field, Vec2::ZERO, speed)).total();
        let still = before
            .iter()
            .zip(positions(&field))
            .enumerate()
            .filter(|(row, (from, to))| from.distance(*to) < 0.05 * radii[row % radii.len()]);
        let (still, spacing) = (still.count() as f32 / rows as f32, spacing(&field, radii));
        let report = format!(
            "{rows} at {speed}: spacing {spacing}, still {still}, work {settled} after {spread_out}"
        );
        println!("{report}");
        assert!(
            (0.78..1.0).contains(&spacing) && still >= 0.99 && settled <= 2 * spread_out,
            "{report}"
        );
    }
}

#[test]
fn a_queue_moves_on_at_full_speed_once_there_is_room() {
    let mut field = crowd(16.0, 300, 150.0, &[4.0]);
    (0..300).for_each(|_| walk_to(&mut field, Vec2::ZERO, 60.0));
    (0..600).for_each(|_| walk_to(&mut field, Vec2::X * 1e6, 60.0));
    assert!(positions(&field).iter().all(|at| at.x > 350.0));
}

fn digest(field: &Field<Walker>) -> u64 {
    let bits = field
        .query(..)
        .positions()
        .flat_map(|at| at.to_array().map(f32::to_bits))
        .collect::<Vec<_>>();
    bits.into_iter().fold(0, |hash, bits| Dice(hash ^ u64::from(bits)).bits())
}

/// The value is pinned, so that every vector level and platform is held to it.
#[test]
fn the_bits_are_the_same_at_any_cell_size_and_thread_count_and_after_a_rollback() {
    let play = |cell_size, radii: &[f32], rewinds: bool| {
        let mut field = crowd(cell_size, 18_000, 900.0, radii);
        field.select(0..50).ids().collect::<Vec<_>>().into_iter().for_each(|id| {
            _ = field.set_footprint(id, (radii.len() > 1).then(|| Hitbox::rect(9.0, 5.0)))
        });
        (0..4).for_each(|_| walk_to(&mut field, Vec2::ZERO, 60.0));
        if rewinds {
            let snapshot = field.clone();
            walk_to(&mut field, Vec2::ONE * 99.0, 90.0);
            field.clone_from(&snapshot);
        }
        (0..4).for_each(|_| walk_to(&mut field, Vec2::ZERO, 60.0));
        field.select(..).neighborhood(9.0, ..).mean_offset(Walker::velocity);
        field.select(..).turn(Walker::velocity, 3.0, 1.0).integrate(Walker::velocity, 1.0);
        digest(&field)
    };
    for (radii, pinned) in
        [(&[4.0][..], 16714686083830195134), (&[2.0, 4.0, 4.5], 8988467599910016102)]
    {
        assert_eq!([play(16.0, radii, false), play(0.7, radii, true)], [pinned; 2]);
        #[cfg(feature = "rayon")]
        assert_eq!(
            [1, 3].map(|threads| crate::common::on_threads(threads, || play(200.0, radii, false))),
            [pinned; 2]
        );
    }
}

#[test]
fn a_crowd_flows_round_obstacles_and_never_ends_in_one() {
    let mut dice = Dice(3);
    let mut trees = Field::new(32.0);
    let mut outlines = Vec::new();
    for spot in 0..12 {
        let outline = if spot % 2 == 0 {
            Outline::circle(dice.between(5.0, 14.0))
        } else {
            Outline::random(&mut dice, 16.0)
        };
        let at = Vec2::new(150.0 + (spot / 4) as f32 * 60.0, (spot % 4) as f32 * 60.0 - 90.0);
        trees.spawn(
            Gait::Frozen,
            Body::at(at).with_hitbox(Hitbox::circle(70.0)).with_footprint(outline.hitbox),
            Walker::default(),
        );
        outlines.push(outline.at(at));
    }
    let mut field = crowd(16.0, 400, 200.0, &[3.0]);
    let statue = field.spawn(Gait::Frozen, disc(Vec2::new(380.0, 0.0), 20.0), Walker::default());
    outlines.push(Outline::circle(20.0).at(Vec2::new(380.0, 0.0)));
    for tick in 0..900 {
        let mut walking = field
            .select(Gait::Walking)
            .aim(Walker::velocity, [2000.0, 0.0], 70.0)
            .integrate(Walker::velocity, DT);
        walking = walking.separate(Crowding::new()).keep_out_of(&trees, ..);
        walking.keep_out_of_own(Gait::Frozen);
        field.step(DT);
        if tick % 9 == 0 {
            assert!(
                field
                    .query(Gait::Walking)
                    .positions()
                    .all(|at| outlines.iter().all(|tree| tree.distance(at) > 2.99))
            );
        }
    }
    assert_eq!(field.position(statue), Some(Vec2::new(380.0, 0.0)));
    assert!(field.query(..).positions().filter(|at| at.x > 420.0).count() > 380);
}

#[test]
fn a_row_slides_along_a_wall_of_boxes_without_catching() {
    let mut wall = Field::new(16.0);
    wall.spawn_many(
        Gait::Frozen,
        (0..20).map(|x| {
            (
                Body::at([x as f32 * 16.0, 8.0]).with_hitbox(Hitbox::rect(16.0, 16.0)),
                Walker::default(),
            )
        }),
    );
    let mut field = Field::new(16.0);
    let id = field.spawn(Gait::Walking, disc(Vec2::new(0.0, -4.0), 4.0), Walker::default());
    (0..200).for_each(|_| _ = field.select(..).move_by([1.25, 2.0]).keep_out_of(&wall, ..));
    assert_eq!(field.position(id), Some(Vec2::new(250.0, -4.0)));
}
