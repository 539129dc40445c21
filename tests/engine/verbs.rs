//! The motion verbs against the obvious loop, in `f64` and with the standard library's trigonometry.

use crate::{common::panic_of, dice::Dice};
use glam::DVec2;
use std::f64::consts::TAU;
use sward::{Selection, prelude::*};

table! {
    struct Mover { velocity: Vec2, force: [f32; 2], rate: f32, target: Option<Id<Beacon>> }
    enum Group { Chosen, Other }
}
table! { struct Beacon {} enum Light { On } }

const DT: f32 = 0.125;

/// `share` of the rows are chosen, and some are dead, so that each form of a selection comes up.
fn movers(dice: &mut Dice, share: u32, beacons: &[Id<Beacon>]) -> Field<Mover> {
    let mut field = Field::new(16.0);
    for _ in 0..700 {
        let velocity = dice.direction() * [0.0, 1e-3, 7.0, 90.0][dice.below(4) as usize];
        let velocity = if dice.below(9) == 0 { velocity * Vec2::Y } else { velocity };
        let target = beacons.get(dice.below(beacons.len() as u32 + 1) as usize).copied();
        let mover = Mover {
            velocity,
            force: (dice.direction() * 50.0).into(),
            rate: dice.between(0.0, 30.0),
            target,
        };
        let sprite = Sprite::new()
            .with_variant(dice.below(24) as u16)
            .with_scale([dice.between(-2.0, 2.0), 1.0])
            .with_rotation(9.0);
        let body = Body::at(dice.point(Vec2::splat(-99.0), Vec2::splat(99.0))).with_sprite(sprite);
        field.spawn(
            if dice.below(100) < share { Group::Chosen } else { Group::Other },
            body,
            mover,
        );
    }
    if dice.below(2) == 0 {
        field.select(..).filter(Mover::rate, |&rate| rate > 27.0).despawn();
    }
    field
}

#[derive(Clone, Copy, Debug)]
struct Plain {
    position: DVec2,
    velocity: DVec2,
    force: DVec2,
    rate: f64,
    target: Option<DVec2>,
    sprite: Sprite,
}

fn check(
    verb: impl for<'a> Fn(Selection<'a, Field<Mover>>, &Field<Beacon>) -> Selection<'a, Field<Mover>>,
    naive: impl Fn(&mut Plain),
) {
    for (seed, share) in (0..).zip([100, 100, 100, 60, 60, 15, 3]) {
        let mut dice = Dice(seed);
        let mut beacons = Field::new(16.0);
        let ids: Vec<_> =
            (0..5).map(|_| beacons.spawn(Light::On, dice.direction() * 70.0, Beacon {})).collect();
        beacons.despawn(ids[0]);
        let mut field = movers(&mut dice, share, &ids);
        let read = |field: &Field<Mover>, id| {
            let mover = field.get(id).unwrap();
            Plain {
                position: field.position(id).unwrap().as_dvec2(),
                velocity: mover.velocity.as_dvec2(),
                force: Vec2::from(*mover.force).as_dvec2(),
                rate: f64::from(*mover.rate),
                target: mover.target.and_then(|id| beacons.position(id)).map(|at| at.as_dvec2()),
                sprite: field.sprite(id).unwrap(),
            }
        };
        let before: Vec<_> = field.query(..).ids().map(|id| (id, read(&field, id))).collect();
        let count = verb(field.select(Group::Chosen), &beacons).len();
        assert_eq!(count, field.count(Group::Chosen));
        field.validate();
        for (id, mut expected) in before {
            if field.state(id) == Some(Group::Chosen) {
                naive(&mut expected);
            }
            let found = read(&field, id);
            let close = |a: DVec2, b: DVec2| a.distance(b) <= 2e-5 * b.length() + 1e-5;
            let is_same = close(found.position, expected.position)
                && close(found.velocity * 1e3, expected.velocity * 1e3)
                && (found.sprite.rotation - expected.sprite.rotation).abs() < 1e-6
                && found.sprite.with_rotation(0.0) == expected.sprite.with_rotation(0.0);
            assert!(is_same, "{found:?}\n{expected:?}");
        }
    }
}

fn turned(velocity: DVec2, angle: f64) -> DVec2 {
    DVec2::from_angle(angle).rotate(velocity)
}

fn towards(row: &mut Plain, way: Option<DVec2>, most: f64) {
    if let Some(way) = way {
        let angle = row.velocity.perp_dot(way).atan2(row.velocity.dot(way));
        row.velocity = turned(row.velocity, angle.clamp(-most, most));
    }
}

#[test]
fn speeding_up_and_slowing_down() {
    let dt = f64::from(DT);
    check(|rows, _| rows.accelerate(Mover::velocity, [0.0, 8.0], DT), |row| row.velocity.y += 1.0);
    check(
        |rows, _| rows.accelerate(Mover::velocity, Mover::force, DT),
        |row| row.velocity += row.force * dt,
    );
    check(|rows, _| rows.drag(Mover::velocity, 8.0, DT), |row| row.velocity /= 2.0);
    check(
        |rows, _| rows.drag(Mover::velocity, Mover::rate, DT),
        |row| row.velocity /= 1.0 + row.rate * dt,
    );
    check(
        |rows, _| rows.limit_speed(Mover::velocity, Mover::rate),
        |row| row.velocity = row.velocity.clamp_length_max(row.rate),
    );
    check(|rows, _| rows.limit_speed(Mover::velocity, 0.0), |row| row.velocity = DVec2::ZERO);
    check(
        |rows, _| rows.set_speed(Mover::velocity, 5.0),
        |row| row.velocity = row.velocity.normalize_or_zero() * 5.0,
    );
}

#[test]
fn turning_and_steering() {
    let dt = f64::from(DT);
    check(
        |rows, _| rows.turn(Mover::velocity, Mover::rate, DT),
        |row| row.velocity = turned(row.velocity, row.rate * dt),
    );
    check(
        |rows, _| rows.turn(Mover::velocity, -77.0, DT),
        |row| row.velocity = turned(row.velocity, -77.0 * dt),
    );
    check(
        |rows, _| rows.aim(Mover::velocity, (3.0, 4.0), Mover::rate),
        |row| row.velocity = (DVec2::new(3.0, 4.0) - row.position).normalize() * row.rate,
    );
    check(
        |rows, _| rows.seek(Mover::velocity, Vec2::ZERO, Mover::rate, DT),
        |row| towards(row, Some(-row.position), row.rate * dt),
    );
    check(|rows, _| rows.seek(Mover::velocity, Vec2::ZERO, 0.0, DT), |_| {});
    check(
        |rows, _| rows.seek(Mover::velocity, Vec2::ZERO, f32::INFINITY, DT),
        |row| towards(row, Some(-row.position), TAU),
    );
    check(
        |rows, _| rows.flee(Mover::velocity, Mover::force, 0.01, DT),
        |row| towards(row, Some(row.position - row.force), 0.01 * dt),
    );
    check(
        |rows, beacons| rows.seek(Mover::velocity, beacons.positions_of(Mover::target), 4.0, DT),
        |row| towards(row, row.target.map(|target| target - row.position), 0.5),
    );
}

#[test]
fn moving_bouncing_and_wrapping() {
    let arena = Bounds::new([-60.0, -20.0], [70.0, 10.0]);
    check(|rows, _| rows.integrate(Mover::force, DT), |row| row.position += row.force / 8.0);
    check(
        |rows, _| rows.update(sward::Position, Mover::rate, |at, rate| at + Vec2::Y * rate),
        |row| row.position.y += row.rate,
    );
    check(
        |rows, _| rows.bounce(arena, Mover::velocity, 0.5),
        |row| {
            for (axis, low, high) in [(0, -60.0, 70.0), (1, -20.0, 10.0)] {
                if row.position[axis] < low {
                    row.position[axis] = f64::min(low + (low - row.position[axis]) / 2.0, high);
                    row.velocity[axis] = row.velocity[axis].max(-row.velocity[axis] / 2.0);
                } else if row.position[axis] > high {
                    row.position[axis] = f64::max(high - (row.position[axis] - high) / 2.0, low);
                    row.velocity[axis] = row.velocity[axis].min(-row.velocity[axis] / 2.0);
                }
            }
        },
    );
    check(
        |rows, _| rows.wrap(arena),
        |row| {
            row.position = (row.position - arena.min.as_dvec2())
                .rem_euclid(arena.size().as_dvec2())
                + arena.min.as_dvec2();
        },
    );
}

#[test]
fn facing() {
    let face = |facing, naive: fn(&mut Sprite, f64, f64)| {
        check(
            |rows, _| rows.face(Mover::velocity, facing),
            |row| {
                if row.velocity != DVec2::ZERO {
                    naive(
                        &mut row.sprite,
                        (row.velocity.y + 0.0).atan2(row.velocity.x),
                        row.velocity.x,
                    );
                }
            },
        );
    };
    fn part(sprite: &mut Sprite, angle: f64, ways: u16) {
        let way = |angle: f64| ((angle / TAU + 1.0) * f64::from(ways)).round() as u16 % ways;
        let is_kept = [-5_f64, 5.0]
            .iter()
            .any(|turn| way(angle + turn.to_radians()) == sprite.variant % ways);
        if !is_kept {
            sprite.variant = sprite.variant / ways * ways + way(angle);
        }
    }
    face(Facing::Rotation, |sprite, angle, _| sprite.rotation = angle as f32);
    face(Facing::Flip, |sprite, angle, x| {
        sprite.scale.x = if angle.tan().abs() >= 4.0 {
            sprite.scale.x
        } else {
            sprite.scale.x.copysign(x as f32)
        }
    });
    face(Facing::FourWay, |sprite, angle, _| part(sprite, angle, 4));
    face(Facing::EightWay, |sprite, angle, _| part(sprite, angle, 8));
}

#[test]
fn a_row_that_wraps_is_not_drawn_crossing_the_arena() {
    let mut field = Field::new(16.0);
    field.rules(Group::Chosen).clip(crate::clips::strip(1, 1.0));
    field.spawn(Group::Chosen, [99.0, 5.0], Mover { velocity: Vec2::X * 4.0, ..Mover::default() });
    let arena = Bounds::new([0.0, 0.0], [100.0, 100.0]);
    field.select(..).integrate(Mover::velocity, 1.0).wrap(arena);
    field.step(DT);
    let drawn = crate::draw_list::instances(
        DrawList::<()>::new().begin(arena).interpolate(0.5).add(&field),
    );
    assert_eq!(drawn[0].position, Vec2::new(1.0, 5.0));
}

#[test]
fn slips_are_named_and_lose_nothing() {
    let mut field = movers(&mut Dice(1), 50, &[]);
    let before = field.clone();
    assert!(
        panic_of(|| _ = field.select(..).accelerate(Mover::velocity, Mover::velocity, DT))
            .contains("Mover::velocity cannot be both")
    );
    assert!(panic_of(|| _ = field.select(..).wrap(Bounds::default())).contains("cannot wrap"));
    assert!(
        panic_of(|| _ =
            field.select(..).bounce(Bounds::new([1.0, 0.0], [0.0, 0.0]), Mover::velocity, 1.0))
        .contains("cannot bounce")
    );
    assert!(field == before);
}

#[test]
fn respawning_is_despawning_and_spawning() {
    for is_plain in [true, false] {
        let mut field = if is_plain { Field::new(16.0) } else { movers(&mut Dice(2), 50, &[]) };
        field.spawn_many(
            Group::Chosen,
            (0..200).map(|x| ([x as f32, 0.0], Mover { rate: x as f32, ..Mover::default() })),
        );
        field.rules(Group::Chosen).after(1.0, Despawn);
        field.select(..).move_by([1.0, 0.0]);
        field.step(0.5);
        let mut twin = field.clone();
        let old: Vec<_> = field.query(..).filter(Mover::rate, |&rate| rate < 9.0).ids().collect();
        let maker = || {
            let mut count = 0;
            move || {
                count += 1;
                let hitbox = if count % 5 == 0 { Hitbox::circle(3.0) } else { Hitbox::POINT };
                (
                    Body::at([count as f32, 7.0]).with_hitbox(hitbox),
                    Mover { rate: 500.0, ..Mover::default() },
                )
            }
        };
        let new: Vec<_> = field.select(&old).respawn(Group::Chosen, maker()).ids().collect();
        let mut make = maker();
        for (&old, &new) in old.iter().zip(&new) {
            twin.despawn(old);
            let (body, values) = make();
            assert_eq!(twin.spawn(Group::Chosen, body, values), new);
            let facts = |field: &Field<Mover>| {
                (
                    field.position(new),
                    field.hitbox(new),
                    field.sprite(new),
                    field.age(new),
                    field.state(new),
                    *field.get(new).unwrap().rate,
                    field.contains(old),
                )
            };
            assert_eq!(facts(&field), facts(&twin));
        }
        field.validate();
        field.step(0.5);
        assert_eq!(field.query(Group::Chosen).len(), new.len());
    }
    let mut table = Table::new();
    let old = table.spawn(Group::Other, Mover::default());
    let new = table
        .select(..)
        .respawn(Group::Chosen, || Mover { rate: 2.0, ..Mover::default() })
        .ids()
        .next()
        .unwrap();
    assert_eq!(
        (table.state(old), table.state(new), *table.get(new).unwrap().rate),
        (None, Some(Group::Chosen), 2.0)
    );
}
