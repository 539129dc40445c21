//! Rows that cannot move fall asleep, cost little, and wake for each cause.

use crate::arrivals::{DISC, DT, Gait, Scene, Walker, block, doorway, room};
use sward::{Work, prelude::*};

const GATE: [[i32; 2]; 3] = [[24, 20], [24, 21], [24, 22]];

/// The routes lead through a gate that has since been shut.
fn jam() -> (Scene, Vec<Vec2>) {
    let mut scene =
        Scene::new(doorway(3)).add(DISC, block([100.0, 200.0], [30, 30], 9.0), [700.0, 344.0]);
    scene.map.fill(GATE, Layers::ALL);
    let positions = scene.run(700);
    (scene, positions)
}

fn moved(before: &[Vec2], after: &[Vec2], distance: f32) -> usize {
    before.iter().zip(after).filter(|(before, after)| before.distance(**after) > distance).count()
}

#[test]
fn a_jam_stands_quite_still_and_is_hardly_looked_at() {
    let mut marching =
        Scene::new(doorway(3)).add(DISC, block([100.0, 200.0], [30, 30], 9.0), [700.0, 344.0]);
    let (mut scene, before) = jam();
    let [marching, jammed] =
        [&mut marching, &mut scene].map(|scene| Work::measure(|| scene.tick()));
    assert!(
        5 * jammed.entries_tested < marching.entries_tested
            && 5 * jammed.rows_binned < marching.rows_binned,
        "{jammed:?} and {marching:?}"
    );
    assert!(moved(&before, &scene.run(100), 0.0) < 40);
}

#[test]
fn so_does_one_of_two_squads_with_different_goals() {
    let squad = |left| {
        block([left, 200.0], [30, 15], 9.0)
            .map(move |at| Vec2::new(at.x, 2.0 * at.y - 300.0 + left))
    };
    let mut scene = Scene::new(doorway(3)).add(DISC, squad(100.0), [700.0, 300.0]).add(
        DISC,
        squad(109.0),
        [700.0, 400.0],
    );
    scene.map.fill(GATE, Layers::ALL);
    let before = scene.run(1000);
    let restless = moved(&before, &scene.run(100), 0.0);
    assert!(restless < 90, "{restless}");
}

#[test]
fn it_moves_on_when_the_gate_opens() {
    let (mut scene, _) = jam();
    scene.map.fill(GATE, Layers::NONE);
    assert!(scene.run(2800).iter().all(|at| at.x > 400.0));
}

#[test]
fn it_closes_up_when_rows_ahead_go() {
    let hole = Shape::circle([340.0, 344.0], 25.0);
    for way in 0..4 {
        let (mut scene, _) = jam();
        let ids: Vec<_> = scene.field.query(hole).ids().collect();
        match way {
            0 => _ = scene.field.select(hole).despawn(),
            1 => ids.iter().for_each(|&id| _ = scene.field.teleport(id, [600.0, 100.0])),
            2 => {
                _ = scene
                    .field
                    .select(hole)
                    .respawn(Gait::Idle, || ([600.0, 100.0], Walker::default()))
            }
            _ => {
                scene.field.select(hole).despawn();
                scene.field.compact(|_, _| {});
            }
        }
        scene.run(200);
        assert!(3 * scene.field.query(hole).len() > ids.len(), "way {way}");
    }
}

#[test]
fn it_leaves_for_a_new_goal_at_once() {
    let (mut scene, before) = jam();
    scene.routes[0].aim(&scene.map, [30.0, 30.0]);
    assert!(moved(&before, &scene.run(80), 20.0) > 800);
}

#[test]
fn a_crowd_at_its_goal_follows_that_further_along_the_same_line() {
    let mut scene =
        Scene::new(room(60, 3)).add(DISC, block([30.0, 24.0], [12, 1], 9.0), [300.0, 24.0]);
    let before = scene.run(500);
    scene.routes[0].aim(&scene.map, [800.0, 24.0]);
    assert_eq!(moved(&before, &scene.run(600), 400.0), 12);
}

#[test]
fn a_sleeper_is_put_out_of_a_new_wall() {
    let (mut scene, _) = jam();
    let wall = scene.map.bounds_of([20, 21]);
    assert!(scene.field.query(wall).len() > 3);
    scene.map.set_solid([20, 21], Layers::ALL);
    scene.run(1);
    assert_eq!(scene.field.query(wall.expand(-0.01)).len(), 0);
}

#[test]
fn a_row_that_is_no_longer_separated_walks_on() {
    let (Scene { mut field, .. }, before) = jam();
    for _ in 0..31 {
        field.select(..).integrate(Walker::velocity, DT);
        field.step(DT);
    }
    assert_eq!(moved(&before, &field.query(..).positions().collect::<Vec<_>>(), 29.9), 900);
}

#[test]
fn sleepers_are_pushed_by_one_that_comes_through() {
    let (mut scene, before) = jam();
    scene = scene.add(Hitbox::circle(7.5), [[230.0, 40.0]], [230.0, 600.0]);
    let after = scene.run(2400);
    assert!(after[900].y > 590.0 && moved(&before, &after, 2.0) > 20, "{}", after[900]);
}

#[test]
fn a_game_that_moves_rows_by_its_own_arithmetic_has_them_sleep_too() {
    let mut field = Field::new(16.0);
    field.spawn_many(
        Gait::Walking,
        block([-150.0, -150.0], [30, 30], 10.0)
            .map(|at| (Body::at(at).with_hitbox(DISC), Walker::default())),
    );
    let mut tick = || {
        let rows =
            field.select(..).update(sward::Position, (), |at, ()| at - at.normalize_or_zero());
        let work = Work::measure(|| _ = rows.separate(Crowding::new()));
        field.step(DT);
        work.entries_tested
    };
    let (first, last) = (tick(), (0..600).map(|_| tick()).last().unwrap());
    assert!(5 * last < first, "{last} after {first}");
}

#[test]
fn idle_rows_are_obstacles_at_the_cost_of_those_that_are_touched() {
    for are_pushed in [false, true] {
        let [few, many] = [30, 300].map(|side| {
            let mut field = Field::new(16.0);
            let row = |at| (Body::at(at).with_hitbox(DISC), Walker::default());
            field.spawn_many(Gait::Idle, block([0.0, 0.0], [side, side], 14.0).map(row));
            field.spawn_many(Gait::Walking, block([-100.0, 30.0], [2, 5], 20.0).map(row));
            let mut tick = || {
                let walkers = field
                    .select(Gait::Walking)
                    .aim(Walker::velocity, [400.0, 200.0], 60.0)
                    .integrate(Walker::velocity, DT);
                _ = if are_pushed {
                    field.select(..).separate(Crowding::new())
                } else {
                    walkers.separate(Crowding::new()).keep_out_of_own(Gait::Idle)
                };
                field.step(DT);
            };
            (0..240).for_each(|_| tick());
            Work::measure(|| (0..60).for_each(|_| tick())).total()
        });
        assert!(many < 2 * few, "{many} against {few}");
    }
}

#[cfg(feature = "serde")]
#[test]
fn sleep_is_saved_and_rolled_back() {
    use sward::Save;
    let (mut scene, _) = jam();
    scene.field.track_changes();
    let (mut restored, mut loaded) =
        (scene.clone(), Scene { field: Field::new(50.0), ..scene.clone() });
    restored.field.select(Shape::circle([340.0, 344.0], 15.0)).despawn();
    restored.run(3);
    scene.field.select(Shape::circle([300.0, 300.0], 12.0)).despawn();
    scene.run(2);
    restored.field.clone_from(&scene.field);
    loaded.field.load_bytes(&scene.field.to_bytes().unwrap()).unwrap();
    for tick in 0..200 {
        for scene in [&mut scene, &mut restored, &mut loaded] {
            scene.map.fill(GATE, if tick < 100 { Layers::ALL } else { Layers::NONE });
            scene.tick();
        }
        assert!(scene.field == restored.field && scene.field == loaded.field, "tick {tick}");
    }
}
