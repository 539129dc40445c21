//! Rows do the same, at the same cost, however many others lie between them.

use crate::dice::Dice;
use sward::{Work, prelude::*};

table! { struct Walker { velocity: Vec2, speed: f32, number: u32 } enum Mind { Walking, Idle } }

const DT: f32 = 1.0 / 60.0;

/// After some ticks of every long verb: each walker's position, velocity and sprite, and the work of the last tick.
fn walk(walkers: u32, idle_between: u32, facing: Facing) -> (Vec<(Vec2, Vec2, Sprite)>, Work) {
    let (mut dice, mut gaps, mut field) = (Dice(1), Dice(2), Field::new(16.0));
    let mut walls = TileMap::new([24, 24], [16.0, 16.0]);
    walls.fill((0..50).map(|_| [(); 2].map(|()| dice.below(24) as i32)), Layers::ALL);
    let mut routes = FlowField::new();
    routes.aim(&walls, [200.0, 200.0]);
    for number in 0..walkers {
        let body = |dice: &mut Dice| {
            let hitbox = Hitbox::circle([3.0, 4.0, 11.0][dice.below(3) as usize]);
            Body::at(dice.point(Vec2::ZERO, Vec2::splat(384.0)))
                .with_hitbox(hitbox)
                .with_layers(Layers::from_bits(1 + dice.below(3)))
        };
        for _ in 0..gaps.below(2 * idle_between + 1) {
            field.spawn(
                Mind::Idle,
                body(&mut gaps),
                Walker { velocity: Vec2::NAN, ..Walker::default() },
            );
        }
        field.spawn(
            Mind::Idle,
            body(&mut dice),
            Walker { velocity: Vec2::ZERO, speed: dice.between(20.0, 200.0), number: 1 + number },
        );
    }
    // The state's list is then in another order than the rows.
    field
        .select(..)
        .filter(Walker::number, |&number| number > 0)
        .sorted_by(Walker::speed)
        .switch(Mind::Walking);
    let idle: Vec<_> = field.query(Mind::Idle).positions().collect();
    let mut work = Work::default();
    for _ in 0..12 {
        work = Work::measure(|| {
            let rows = field
                .select(Mind::Walking)
                .follow(&routes, Walker::velocity, Walker::speed)
                .turn(Walker::velocity, 2.0, DT);
            rows.face(Walker::velocity, facing)
                .integrate(Walker::velocity, DT)
                .separate(Crowding::new())
                .slide(&walls);
            field.step(DT);
        });
    }
    field.validate();
    assert!(field.query(Mind::Idle).positions().eq(idle));
    let rows = field.query(Mind::Walking).sorted_by(Walker::number);
    let read = |id| {
        (field.position(id).unwrap(), *field.get(id).unwrap().velocity, field.sprite(id).unwrap())
    };
    (rows.ids().map(read).collect(), work)
}

#[test]
fn walkers_among_idle_rows_do_what_they_do_alone() {
    for (walkers, facing) in
        [(1, Facing::Flip), (65, Facing::EightWay), (500, Facing::Rotation), (700, Facing::Flip)]
    {
        let (alone, least) = walk(walkers, 0, facing);
        for idle_between in [1, 4, 12, 100] {
            let (among, work) = walk(walkers, idle_between, facing);
            assert!(among == alone, "{walkers} walkers with {idle_between} between");
            // A state that is not rare is found by one scan of a byte for each row, of which the counter sees 64 as 64.
            let scan = if idle_between < 100 { 2 * walkers * (idle_between + 1) } else { 0 };
            let visits = if idle_between == 1 { 3 } else { 1 } * least.rows_visited;
            assert!(work.rows_visited <= visits + u64::from(scan) + 500, "{work:?}\n{least:?}");
            assert_eq!(work.rows_binned, least.rows_binned);
        }
    }
}
