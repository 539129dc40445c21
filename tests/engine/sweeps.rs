//! Rays and sweeps, against small steps and known answers.

use crate::{dice::Dice, outline::Outline};
use sward::prelude::*;

#[test]
fn any_hitbox_sweeps_as_small_steps_would() {
    let mut dice = Dice(1);
    let mut hits = 0;
    for _ in 0..1500 {
        let [from, to] = [(); 2].map(|()| dice.point(Vec2::splat(-15.0), Vec2::splat(15.0)));
        let [mover, target] = [(); 2].map(|()| Outline::random(&mut dice, 10.0));
        let gap = |time: f32| mover.at(from.lerp(to, time)).gap(&target);
        let first = (0..=400).map(|step| step as f32 / 400.0).find(|&time| gap(time) == 0.0);
        let ray = Ray::between(from, to).with_hitbox(mover.hitbox);
        let Some(hit) = ray.hit([0.0, 0.0], target.hitbox) else {
            assert_eq!(first, None, "{ray:?} misses {target:?}");
            continue;
        };
        assert!(
            gap(hit.time) < 1e-4 && first.is_none_or(|time| hit.time <= time),
            "{ray:?} {target:?}"
        );
        if hit.time > 0.0 {
            assert!(mover.at(hit.position + hit.normal).gap(&target) > 0.999, "{ray:?} {target:?}");
            assert_eq!(ray.entering().hit([0.0, 0.0], target.hitbox), Some(hit));
            hits += 1;
        }
    }
    assert!(hits > 300);
}

#[test]
fn a_ray_that_starts_on_a_face_has_its_normal() {
    let normal = |from: [f32; 2]| {
        Ray::between(from, [1.0, 1.0]).hit([0.0, 0.0], Hitbox::rect(20.0, 20.0)).unwrap().normal
    };
    assert_eq!(
        [[-10.0, 0.0], [3.0, 10.0], [3.0, 3.0]].map(normal),
        [Vec2::NEG_X, Vec2::Y, Vec2::ZERO]
    );
}

#[test]
fn what_touches_a_wall_can_leave_it_or_slide_along_it() {
    for body in
        [Hitbox::circle(2.0), Hitbox::rect(4.0, 4.0), Hitbox::POINT.with_offset([-2.0, 0.0])]
    {
        let time = |to: [f32; 2]| {
            let ray = Ray::between([12.0, 0.0], to).with_hitbox(body);
            assert!(ray.hit([0.0, 0.0], Hitbox::rect(20.0, 20.0)).is_some());
            ray.entering()
                .hit([0.0, 0.0], Hitbox::rect(20.0, 20.0))
                .map(|hit| (hit.time, hit.normal))
        };
        assert_eq!(
            [[30.0, 0.0], [12.0, 40.0], [12.0, 0.0], [11.9, 5.0]].map(time),
            [None, None, None, Some((0.0, Vec2::X))]
        );
    }
}

#[test]
fn a_bounce_neither_sticks_nor_gets_through() {
    let mut dice = Dice(2);
    for round in 0..3000 {
        let at = dice.point(Vec2::splat(-900.0), Vec2::splat(900.0));
        let wall =
            [Hitbox::rect(20.0, 20.0), Hitbox::circle(9.0), Hitbox::rect(30.0, 14.0).rotated(0.7)]
                [round % 3];
        let body = [Hitbox::circle(2.0), Hitbox::POINT, Hitbox::rect(3.0, 5.0)][round / 3 % 3];
        let cast = |from: Vec2, motion: Vec2| {
            Ray::between(from, from + motion).with_hitbox(body).entering().hit(at, wall)
        };
        let from = at + dice.direction() * 50.0;
        let motion = (at + dice.direction() * 6.0 - from) * 2.0;
        let hit = cast(from, motion).unwrap();
        let bounced = motion - 2.0 * motion.dot(hit.normal) * hit.normal;
        assert_eq!(cast(hit.position, bounced), None);
        assert!(cast(hit.position, motion).is_some_and(|again| again.time < 1e-4));
    }
}
