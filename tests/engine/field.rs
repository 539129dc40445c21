use crate::{clips::strip, common::panic_of, draw_list::instances};
use sward::prelude::*;

table! {
    struct Mote { velocity: Vec2 }
    enum Life { Young, Old, Spent }
}

const EVERYWHERE: Bounds = Bounds { min: Vec2::NEG_INFINITY, max: Vec2::INFINITY };

fn line(count: usize) -> (Field<Mote>, Vec<Id<Mote>>) {
    let mut field = Field::new(8.0);
    field.rules(Life::Young).clip(strip(4, 0.1));
    let ids = field
        .spawn_many(Life::Young, (0..count).map(|x| ([x as f32, 0.0], Mote { velocity: Vec2::Y })))
        .ids()
        .collect();
    (field, ids)
}

fn drawn(field: &Field<Mote>, alpha: f32) -> Vec<Vec2> {
    instances(DrawList::<()>::new().begin(EVERYWHERE).interpolate(alpha).add(field))
        .iter()
        .map(|instance| instance.position)
        .collect()
}

#[test]
fn every_frame_rate_gives_the_same_game() {
    let play = |frames_per_second: u32, scale: f32| {
        let (mut field, _) = line(3);
        let mut clock = Clock::new(60.0);
        field.rules(Life::Young).after(1.5, Life::Old);
        clock.set_scale(scale);
        for _ in 0..(2.0 / scale) as u32 * frames_per_second {
            for _ in 0..clock.advance(1.0 / frames_per_second as f32) {
                field.select(Life::Young).integrate(Mote::velocity, clock.dt());
                field.step(clock.dt());
            }
        }
        field
    };
    let expected = play(60, 1.0);
    assert_eq!((expected.time(), expected.count(Life::Old)), (2.0, 3));
    assert!(
        [play(30, 1.0), play(144, 1.0), play(144, 0.25), play(60, 2.0)]
            .iter()
            .all(|field| *field == expected)
    );
}

#[test]
fn the_clock_pauses_and_shrugs_off_bad_times() {
    let mut clock = Clock::new(50.0);
    assert_eq!(
        [0.0, -1.0, f32::NAN, 0.03, 3600.0, f32::INFINITY, 0.0]
            .map(|seconds| clock.advance(seconds)),
        [0, 0, 0, 1, 8, 8, 0]
    );
    let alpha = clock.alpha();
    clock.set_paused(true);
    assert_eq!((clock.is_paused(), clock.advance(1.0), clock.alpha()), (true, 0, alpha));
    clock.set_paused(false);
    clock.set_max_ticks(20);
    assert_eq!((clock.is_paused(), clock.max_ticks(), clock.advance(1.0)), (false, 20, 20));
    clock.set_scale(f32::NAN);
    assert!(clock.advance(1.0) == 0 && (0.0..1.0).contains(&alpha));
    assert!(panic_of(|| Clock::new(0.0)).contains("rate must be"));
}

#[test]
fn bad_time_steps_are_harmless() {
    let (mut field, ids) = line(1);
    field.rules(Life::Young).after(1.0, Life::Old);
    field.rules(Life::Old).after(1.0, Life::Young);
    [0.0, -5.0, f32::NAN, f32::NEG_INFINITY].into_iter().for_each(|dt| field.step(dt));
    assert_eq!((field.time(), field.state(ids[0])), (0.0, Some(Life::Young)));
    field.step(3601.5);
    assert_eq!((field.state(ids[0]), field.age(ids[0])), (Some(Life::Old), Some(0.5)));
    (0..20_001).for_each(|_| field.step(f32::INFINITY));
    assert!(field.time().is_finite() && field.len() == 1);
}

#[test]
fn requests_wait_for_the_step_and_despawn_beats_switch() {
    let (mut field, ids) = line(2);
    field.select(..).each(|_, row| row.switch(Life::Spent)).each(|_, row| row.switch(Life::Old));
    field
        .select(ids[0])
        .each(|_, row| (row.despawn(), row.spawn(Life::Spent, [5.0, 6.0], Mote::default())).0);
    assert_eq!(field.count(Life::Young), 2);
    field.step(0.0);
    assert_eq!(format!("{field:?}"), "Mote {Young: 0, Old: 1, Spent: 1}");
    assert_eq!(
        field
            .entered(Life::Old)
            .iter()
            .map(|arrival| (arrival.id, arrival.position))
            .collect::<Vec<_>>(),
        [(ids[1], Vec2::X)]
    );
    assert_eq!(field.query(Entered(Life::Old)).ids().collect::<Vec<_>>(), [ids[1]]);
    assert_eq!(field.query(Shape::point([5.0, 6.0])).in_state(Life::Spent).len(), 1);
    field.step(0.0);
    assert!(field.entered(Life::Old).is_empty());
}

#[test]
fn a_new_rule_holds_for_rows_already_there() {
    let (mut field, _) = line(3);
    field.step(5.0);
    field.rules(Life::Young).after(1.0, Despawn).after(f32::INFINITY, Despawn);
    field.step(1e6);
    assert_eq!(field.len(), 3);
    field.rules(Life::Young).after(2.0, Life::Old);
    field.step(0.0);
    assert_eq!(field.count(Life::Old), 3);
}

#[test]
fn a_row_driven_to_nowhere_is_never_hit_or_drawn_but_can_be_removed() {
    let (mut field, ids) = line(200);
    *field.get_mut(ids[3]).unwrap().velocity = Vec2::NAN;
    *field.get_mut(ids[4]).unwrap().velocity = Vec2::INFINITY;
    field.select(..).integrate(Mote::velocity, 1.0);
    assert!((0..40).all(|_| field.query(EVERYWHERE).len() == 198));
    assert_eq!((drawn(&field, 1.0).len(), drawn(&field, 0.5).len()), (198, 198));
    assert_eq!(field.select(..).outside(EVERYWHERE).despawn(), 2);
    assert!(!field.contains(ids[3]) && !field.contains(ids[4]));
}

#[test]
fn interpolation_does_not_streak_on_a_spawn_or_a_teleport() {
    let (mut field, ids) = line(3);
    field.select(..).integrate(Mote::velocity, 10.0);
    field.teleport(ids[1], [1.0, 500.0]);
    field.despawn(ids[2]);
    field.spawn(Life::Young, [2.0, 900.0], Mote::default());
    field.step(0.1);
    assert_eq!(drawn(&field, 0.5), [[0.0, 5.0], [1.0, 500.0], [2.0, 900.0]].map(Vec2::from));
    field.step(0.1);
    assert_eq!(drawn(&field, 0.5)[0], Vec2::new(0.0, 10.0));
}

#[test]
fn neighbours_are_seen_where_they_stood_when_the_pass_began() {
    let (mut field, _) = line(100);
    field.select(..).each(|mote, row| {
        *mote.velocity = row
            .neighbors(Shape::circle(row.position(), 1.0), ..)
            .map(|(_, at)| at - row.position())
            .sum();
        row.move_to([0.0, 50.0]);
    });
    let pushes: Vec<_> = field.query(..).iter().map(|(_, mote)| mote.velocity.x).collect();
    assert_eq!((pushes[0], pushes[99], &pushes[1..99]), (1.0, -1.0, &[0.0; 98][..]));
}

#[test]
fn a_panic_inside_a_pass_leaves_the_field_whole() {
    let (mut field, ids) = line(100);
    let message = panic_of(|| {
        field.select(..).each(|_, row| {
            assert!(row.id().row() < 10, "oops");
            row.move_to([0.0, 77.0]);
            row.switch(Life::Old);
        });
    });
    field.despawn(ids[0]);
    field.select(..).each(|_, _| {});
    field.step(0.1);
    assert_eq!(
        (
            message.as_str(),
            field.count(Life::Old),
            field.query(Bounds::new([0.0, 0.0], [99.0, 0.0])).len()
        ),
        ("oops", 9, 99)
    );
}

#[test]
fn dead_and_foreign_ids_are_harmless() {
    let (mut small, own) = line(1);
    let (_, foreign) = line(500);
    small.despawn(own[0]);
    for id in [own[0], foreign[499], Id::default()] {
        assert!(
            small.position(id).is_none()
                && small.get(id).is_none()
                && small.sprite_mut(id).is_none()
                && small.query(id).is_empty()
        );
        assert!(
            !(small.move_to(id, [0.0, 0.0])
                || small.switch(id, Life::Old)
                || small.despawn(id)
                || small.set_age(id, 1.0))
        );
    }
}

#[test]
fn pairs_and_nearest_obey_their_filters() {
    let (mut shots, shot) = line(3);
    let (mut foes, foe) = line(3);
    foes.set_hitbox(foe[0], Hitbox::circle(1.0));
    foes.switch(foe[2], Life::Old);
    shots.set_layers(shot[0], Layers::only(4));
    let mut pairs = Vec::new();
    shots.pairs(Layers::only(0), &foes, Life::Young, &mut pairs);
    assert_eq!(pairs, [(shot[1], foe[0]), (shot[1], foe[1])]);
    foes.pairs_within(.., .., &mut pairs);
    assert_eq!(pairs, [(foe[0], foe[1])]);
    assert_eq!(
        [9.0, 7.9].map(|range| foes.nearest([9.0, 0.0], range, [Life::Young, Life::Spent])),
        [Some(foe[0]), None]
    );
}

#[test]
fn a_clear_keeps_the_rules() {
    let (mut field, _) = line(100);
    field.rules(Life::Young).after(1.0, Life::Old);
    assert_eq!(field.query(EVERYWHERE).len(), 100);
    field.step(0.9);
    field.clear();
    let id = field.spawn(Life::Young, [3.0, 3.0], Mote::default());
    field.step(0.9);
    assert_eq!(
        (field.query(EVERYWHERE).ids().collect::<Vec<_>>(), drawn(&field, 1.0).len()),
        (vec![id], 1)
    );
    field.step(0.1);
    assert_eq!(field.state(id), Some(Life::Old));
}

#[test]
fn a_direct_switch_overrules_an_earlier_request_and_enters_once() {
    let (mut field, ids) = line(2);
    field.rules(Life::Old).after(1.0, Life::Old);
    field.select(..).each(|_, row| row.switch(Life::Spent)).each(|_, row| row.switch(Life::Old));
    assert!(field.switch(ids[0], Life::Spent) && field.switch(ids[0], Life::Spent));
    field.step(0.5);
    let entered = |field: &Field<Mote>, state| {
        field.entered(state).iter().map(|arrival| arrival.id).collect::<Vec<_>>()
    };
    assert_eq!(
        (entered(&field, Life::Spent), entered(&field, Life::Old)),
        (vec![ids[0]], vec![ids[1]])
    );
    field.step(0.5);
    assert_eq!(
        (field.state(ids[0]), entered(&field, Life::Old)),
        (Some(Life::Spent), vec![ids[1]])
    );
}

#[test]
fn updates_see_positions_and_steps_chain_in_any_order() {
    let (mut field, ids) = line(5);
    let steered = field.select(1..).update(Mote::velocity, sward::Position, |_, at| at);
    assert_eq!(
        steered
            .integrate(Mote::velocity, 1.0)
            .outside(Bounds::new([0.0, 0.0], [5.0, 0.0]))
            .despawn(),
        2
    );
    assert_eq!(format!("{:?}", field.get(ids[2]).unwrap()), "Mote { velocity: Vec2(2.0, 0.0) }");
    assert_eq!(
        field.select(field.nearest([0.0, 0.0], 9.0, sward::Where(|id| id != ids[0]))).despawn(),
        1
    );
    assert!(!field.contains(ids[1]));
}
