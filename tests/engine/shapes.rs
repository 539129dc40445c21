//! The exact tests against dense sampling, which shares no code with them.

use crate::dice::{Dice, heading};
use crate::outline::Outline;
use sward::prelude::*;

/// The hitbox, and the distance from it to a point given relative to its position.
fn hitbox(dice: &mut Dice) -> (Hitbox, impl Fn(Vec2) -> f32 + use<>) {
    let outline = Outline::random(dice, 10.0);
    (outline.hitbox, move |at| outline.distance(at))
}

/// The shape, and points that fill it and run along its edge.
fn shape(dice: &mut Dice) -> (Shape, Vec<Vec2>) {
    let at = dice.point(Vec2::splat(-9.0), Vec2::splat(9.0));
    let size = dice.point(Vec2::ONE, Vec2::splat(9.0));
    let angle = dice.between(-3.2, 3.2);
    let axis = heading(angle);
    let spread = dice.between(0.0, 6.2);
    let pi = std::f32::consts::PI;
    let (shape, place): (_, &dyn Fn(f32, f32) -> Vec2) = match dice.below(5) {
        0 => (Shape::circle(at, size.x), &|u, v| at + heading(u * pi) * v.abs() * size.x),
        1 => (Bounds::new(at - size, at + size).into(), &|u, v| at + size * Vec2::new(u, v)),
        2 => (Shape::rotated_rect(at, size * 2.0, angle), &|u, v| {
            at + axis.rotate(size * Vec2::new(u, v))
        }),
        3 => (Shape::sector(at, size.x, axis * 3.0, spread), &|u, v| {
            at + heading(angle + u * spread / 2.0) * v.abs() * size.x
        }),
        _ => (Shape::capsule(at, at + axis * size.x, size.y / 3.0), &|u, v| {
            at + axis * size.x * v.abs()
                + heading(u * pi) * size.y / 3.0 * if v < 0.0 { 0.6 } else { 1.0 }
        }),
    };
    (
        shape,
        (-50..=50)
            .flat_map(|u| (-50..=50).map(move |v| (u, v)))
            .map(|(u, v)| place(u as f32 / 50.0, v as f32 / 50.0))
            .collect(),
    )
}

#[test]
fn touching_agrees_with_sampling() {
    let mut dice = Dice(1);
    let mut verdicts = [0; 2];
    for _ in 0..900 {
        let (shape, points) = shape(&mut dice);
        let (hitbox, distance) = hitbox(&mut dice);
        let gap = points.iter().map(|&point| distance(point)).fold(f32::MAX, f32::min);
        let touches = shape.touches([0.0, 0.0], hitbox);
        assert!(
            if touches { gap < 0.7 } else { gap > 0.0 },
            "{shape:?} and {hitbox:?} are {gap} apart"
        );
        assert_eq!(
            shape.interior().touches([0.0, 0.0], hitbox),
            touches,
            "only edges tell them apart"
        );
        verdicts[usize::from(touches)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count > 200), "{verdicts:?}");
}

#[test]
fn time_of_impact_agrees_with_small_steps() {
    let mut dice = Dice(2);
    let mut hits = 0;
    for _ in 0..1500 {
        let [from, to] = [(); 2].map(|()| dice.point(Vec2::splat(-15.0), Vec2::splat(15.0)));
        let radius = dice.between(-2.0, 4.0).max(0.0);
        let (hitbox, distance) = hitbox(&mut dice);
        let first_within = |reach: f32| {
            (0..=2000)
                .map(|step| step as f32 / 2000.0)
                .find(|&time| distance(from.lerp(to, time)) <= reach)
        };
        match Ray::between(from, to).with_radius(radius).hit([0.0, 0.0], hitbox) {
            None => assert_eq!(first_within(radius - 1e-4), None),
            Some(hit) => {
                assert!(first_within(radius + 0.02).unwrap() <= hit.time + 0.001);
                assert!(first_within(radius).is_none_or(|time| hit.time <= time + 1e-4));
                assert!(hit.position.distance(from.lerp(to, hit.time)) < 1e-4);
                assert!(
                    hit.time == 0.0 || distance(hit.position + hit.normal) > radius + 0.99,
                    "{hit:?}"
                );
                hits += 1;
            }
        }
    }
    assert!(hits > 200);
}

#[test]
fn touching_at_the_very_edge_counts() {
    assert!(Shape::circle([0.0, 0.0], 5.0).touches([3.0, 4.0], Hitbox::POINT));
    assert!(Shape::circle([0.0, 0.0], 2.0).touches([3.0, 4.0], Hitbox::circle(3.0)));
    assert!(
        Shape::from(Bounds::new([0.0, 0.0], [1.0, 1.0]))
            .touches([2.0, 2.0], Hitbox::rect(2.0, 2.0))
    );
    assert!(Shape::point([1.0, 1.0]).touches([1.0, 1.0], Hitbox::POINT));
    assert!(Shape::sector([0.0, 0.0], 5.0, [1.0, 0.0], 0.1).touches([0.0, 0.0], Hitbox::POINT));
    assert!(!Shape::circle([0.0, 0.0], 5.0_f32.next_down()).touches([3.0, 4.0], Hitbox::POINT));
    assert!(!Shape::circle([0.0, 0.0], 1e20).touches([1e25, 0.0], Hitbox::POINT));
}

#[test]
fn a_sector_may_span_the_seam_or_be_wider_than_a_half_turn() {
    for (facing, angle) in [(std::f32::consts::PI, 1.0), (-3.0, 1.0), (0.5, 4.5), (3.1, 6.0)] {
        let sector = Shape::sector([0.0, 0.0], 10.0, heading(facing), angle);
        for degrees in 0..360 {
            let offset = (degrees as f32 - 180.0).to_radians();
            assert_eq!(
                sector.touches(heading(facing + offset) * 7.0, Hitbox::POINT),
                offset.abs() <= angle / 2.0
            );
        }
    }
}

/// Sampling never lands exactly on a point, so the samples themselves are asked about.
#[test]
fn a_shape_touches_the_points_that_fill_it() {
    let mut dice = Dice(3);
    for _ in 0..300 {
        let (shape, points) = shape(&mut dice);
        for _ in 0..100 {
            // Off the edge and off the middle, where rounding decides.
            let [u, v] = [(); 2].map(|()| 1 + dice.below(99) as usize);
            let point = points[u * 101 + v];
            assert!(v == 50 || shape.touches(point, Hitbox::POINT), "{shape:?} misses {point}");
        }
    }
}

#[test]
fn an_interior_leaves_out_what_only_touches() {
    let tile = Hitbox::rect(16.0, 16.0);
    for (shape, position, hitbox) in [
        (Shape::circle([0.0, 0.0], 5.0), [3.0, 4.0], Hitbox::POINT),
        (Shape::circle([0.0, 0.0], 2.0), [3.0, 4.0], Hitbox::circle(3.0)),
        (Bounds::new([0.0, 0.0], [16.0, 16.0]).into(), [24.0, 24.0], tile),
        (Shape::point([0.0, 0.0]), [8.0, 3.0], tile),
        (Shape::capsule([0.0, 0.0], [9.0, 0.0], 2.0), [4.0, 10.0], tile),
        (Shape::rotated_rect([0.0, 0.0], [4.0, 4.0], 0.0), [10.0, 1.0], tile),
        (Shape::sector([0.0, 0.0], 5.0, [1.0, 0.0], 1.0), [13.0, 0.0], tile),
        (Shape::sector([0.0, 0.0], 5.0, [1.0, 0.0], 1.0), [-8.0, 0.0], tile),
    ] {
        assert!(
            shape.touches(position, hitbox) && !shape.interior().touches(position, hitbox),
            "{shape:?}"
        );
        assert!(shape.interior().touches(Vec2::from(position) * 0.999, hitbox), "{shape:?}");
    }
}

#[test]
fn odd_hitboxes_are_harmless() {
    let nowhere = Hitbox::capsule([f32::NAN, 0.0], [0.0, 0.0], -1.0)
        .with_offset([f32::INFINITY, 1.0])
        .rotated(f32::NAN);
    assert_eq!(nowhere, Hitbox::POINT);
    assert_eq!(Hitbox::capsule([0.0, -3.0], [0.0, 3.0], 0.0), Hitbox::rect(0.0, 6.0));
}
