//! Interpolation, playheads, expiry and early commits.

use crate::{clips::strip, draw_list::instances};
use sward::prelude::*;

table! { struct Dot { velocity: Vec2 = Vec2::X } enum Gait { Walking, Chasing, Dying } }

const VIEW: Bounds = Bounds { min: Vec2::splat(-100.0), max: Vec2::splat(100.0) };

fn walkers(count: usize) -> (Field<Dot>, Vec<Id<Dot>>) {
    let mut field = Field::new(16.0);
    let clip = strip(4, 0.1);
    Gait::ALL.iter().for_each(|&gait| _ = field.rules(gait).clip(&clip));
    let ids = field
        .spawn_many(Gait::Walking, (0..count).map(|y| ([0.0, y as f32], Dot::default())))
        .ids()
        .collect();
    (field, ids)
}

fn xs(list: &mut DrawList, field: &Field<Dot>) -> Vec<f32> {
    instances(list.begin(VIEW).interpolate(0.5).add(field))
        .iter()
        .map(|instance| instance.position.x)
        .collect()
}

#[test]
fn a_move_after_the_step_makes_only_that_row_jump() {
    let (mut field, ids) = walkers(4);
    let mut list = DrawList::new();
    field.select(0..3).integrate(Dot::velocity, 2.0);
    field.step(0.1);
    field.move_to(ids[3], [50.0, 3.0]);
    assert_eq!(xs(&mut list, &field), [1.0, 1.0, 1.0, 50.0]);
    field.move_to(ids[0], [20.0, 0.0]);
    assert_eq!(xs(&mut list, &field), [20.0, 1.0, 1.0, 50.0]);

    field.select(1..3).integrate(Dot::velocity, 2.0);
    field.step(0.1);
    assert_eq!(xs(&mut list, &field), [20.0, 3.0, 3.0, 50.0], "those that jumped do not go back");
}

#[test]
fn a_game_that_steps_before_it_moves_is_interpolated_too() {
    let (mut field, _) = walkers(3);
    let mut list = DrawList::new();
    for (rows, expected) in
        [(0..3, [1.0, 1.0, 1.0]), (0..3, [3.0, 3.0, 3.0]), (1..3, [4.0, 5.0, 5.0])]
    {
        field.step(0.1);
        field.select(rows).integrate(Dot::velocity, 2.0);
        assert_eq!(xs(&mut list, &field), expected);
    }
}

#[test]
fn the_playhead_is_kept_only_when_asked_and_for_the_same_clip() {
    let (mut field, ids) = walkers(3);
    field.rules(Gait::Chasing).keep_playhead();
    field.rules(Gait::Dying).clip(strip(5, 0.1)).keep_playhead();
    field.step(0.25);
    ids.iter().zip(Gait::ALL).for_each(|(&id, &gait)| _ = field.switch(id, gait));
    field.step(0.1);
    let frames: Vec<_> = instances(DrawList::<()>::new().begin(VIEW).add(&field))
        .iter()
        .map(|instance| instance.rect[0])
        .collect();
    assert_eq!((frames, field.age(ids[1])), (vec![1, 3, 1], Some(0.1)));
}

#[test]
fn a_fade_can_end_with_the_clip() {
    let (mut field, ids) = walkers(1);
    field.rules(Gait::Walking).after_clip(Despawn).fade_out(0.1);
    field.sprite_mut(ids[0]).unwrap().speed = 2.0;
    let mut list = DrawList::<()>::new();
    let alphas = [(); 5].map(|()| {
        let alpha =
            instances(list.begin(VIEW).add(&field)).first().map(|instance| instance.tint[3]);
        field.step(0.05);
        alpha
    });
    assert_eq!(alphas, [Some(255), Some(255), Some(255), Some(128), None]);
}

#[test]
fn a_shadow_fades_with_its_rows_own_clip() {
    let (mut field, _) = walkers(1);
    field.rules(Gait::Walking).after_clip(Despawn).fade_out(0.1);
    let (shadow, mut list) = (strip(1, 0.05), DrawList::<()>::new());
    let alphas = [(); 8].map(|()| {
        let both = instances(list.begin(VIEW).add_as(&field, &shadow, f32::MAX).add(&field));
        field.step(0.05);
        [both[0].tint[3], both[1].tint[3]]
    });
    assert_eq!(alphas, [255, 255, 255, 255, 255, 255, 255, 128].map(|alpha| [alpha; 2]));
}

#[test]
fn rows_that_a_rule_removes_are_listed_for_one_tick() {
    let (mut field, ids) = walkers(4);
    field.rules(Gait::Dying).after(0.1, Despawn);
    [3, 1, 2].iter().for_each(|&row| _ = field.switch(ids[row], Gait::Dying));
    field.despawn(ids[2]);
    field.step(0.1);
    let expired: Vec<_> =
        field.expired(Gait::Dying).iter().map(|row| (row.id, row.position.y)).collect();
    assert_eq!(expired, [(ids[1], 1.0), (ids[3], 3.0)]);
    assert!(field.expired(Gait::Walking).is_empty() && !field.contains(ids[1]));
    field.step(0.1);
    assert!(field.expired(Gait::Dying).is_empty());
}

#[test]
fn a_new_wait_holds_for_the_rows_already_waiting() {
    let (mut field, ids) = walkers(2);
    field.rules(Gait::Walking).after(10.0, Gait::Chasing);
    field.step(1.0);
    field.set_age(ids[1], 2.0);
    field.rules(Gait::Walking).after(2.5, Gait::Dying);
    field.validate();
    let dying = [(); 3].map(|()| (field.step(0.5), field.count(Gait::Dying)).1);
    assert_eq!(dying, [1, 1, 2]);
}

#[test]
fn a_commit_lets_a_bomb_catch_what_a_pass_asked_for() {
    let (mut field, _) = walkers(2);
    field.select(..).each(|_, row| row.spawn(Gait::Chasing, row.position() + 30.0, Dot::default()));
    let bomb = Shape::circle([30.0, 30.0], 5.0);
    assert_eq!(field.query(bomb).len(), 0);
    field.commit();
    assert_eq!((field.select((Gait::Chasing, bomb)).despawn(), field.time()), (2, 0.0));
}
