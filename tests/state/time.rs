//! Timers keep their remainder.

use crate::{Dice, allocator};
use std::collections::{BTreeSet, HashMap};
use sward::{Work, prelude::*};

table! {
    struct Crop { velocity: Vec2, fuse: f32 = 1.0 }
    enum Stage { A, B, C, D, E }
    tags Care { Watered }
}

const HOUR: f32 = 3600.0;

fn one_in(state: Stage) -> (Field<Crop>, Id<Crop>) {
    let mut field = Field::new(16.0);
    let id = field.spawn(state, [1.0, 2.0], Crop { velocity: Vec2::X, ..Crop::default() });
    (field, id)
}

#[test]
fn a_state_that_repeats_fires_as_often_at_any_tick_rate() {
    for (wait, expected) in [(0.04, 250), (0.01, 1000), (0.7, 14)] {
        for rate in [1, 10, 30, 60, 144] {
            let (mut field, _) = one_in(Stage::A);
            field.rules(Stage::A).after(wait, Stage::A);
            let mut tick = |_| {
                field.step(1.0 / rate as f32);
                field.entered(Stage::A).len()
            };
            assert_eq!(
                (0..10 * rate).map(&mut tick).sum::<usize>(),
                expected,
                "{wait} s, {rate} Hz"
            );
        }
    }
}

#[test]
fn a_step_carries_a_row_through_every_stage_that_is_due() {
    let stages = |wait| {
        let (mut field, id) = one_in(Stage::A);
        Stage::ALL[..4].windows(2).for_each(|pair| _ = field.rules(pair[0]).after(wait, pair[1]));
        (field, id)
    };
    let (mut field, id) = stages(HOUR);
    field.step(8.0 * HOUR);
    assert_eq!((field.state(id), field.age(id)), (Some(Stage::D), Some(5.0 * HOUR)));
    assert_eq!(
        Stage::ALL.iter().map(|&stage| field.entered(stage).len()).collect::<Vec<_>>(),
        [0, 1, 1, 1, 0]
    );
    assert!(field.query(Entered(Stage::B)).is_empty() && field.query(Entered(Stage::D)).len() == 1);

    let (mut field, id) = stages(70.0);
    (0..4).for_each(|_| field.step(60.0));
    assert_eq!((field.state(id), field.age(id)), (Some(Stage::D), Some(30.0)));

    let (mut field, id) = stages(1.0);
    field.rules(Stage::C).after(1.0, Despawn);
    field.step(9.0);
    assert!(!field.contains(id) && field.entered(Stage::C)[0].id == id);
    assert_eq!((field.expired(Stage::A).len(), field.expired(Stage::C).len()), (0, 1));
}

#[test]
fn a_wait_of_zero_lasts_until_the_next_step() {
    let (mut field, id) = one_in(Stage::A);
    field.rules(Stage::A).after(0.0, Stage::B);
    field.rules(Stage::B).after(2.0, Stage::C);
    field.rules(Stage::C).after(0.0, Stage::C);
    let mut after = |dt| {
        field.step(dt);
        (field.state(id).unwrap(), field.age(id).unwrap(), field.entered(Stage::C).len())
    };
    assert_eq!(after(5.0), (Stage::B, 0.0, 0));
    assert_eq!(after(5.0), (Stage::C, 3.0, 1));
    assert_eq!([after(5.0), after(0.0)], [(Stage::C, 0.0, 1); 2]);
}

#[test]
fn days_round_a_cycle_cost_what_seconds_do() {
    let mut field = Field::new(16.0);
    field.rules(Stage::A).after(0.125, Stage::B);
    field.rules(Stage::B).after(0.25, Stage::A);
    field.spawn_many(Stage::A, (0..20_000).map(|x| ([x as f32, 0.0], Crop::default())));
    let work = Work::measure(|| field.step(72.0 * HOUR + 0.25));
    assert!(work.total() <= 2 * 20_000 && field.entered(Stage::B).len() <= 3 * 20_000);
    let times =
        |state| field.entered(state).iter().map(|arrival| u64::from(arrival.times)).sum::<u64>();
    assert_eq!([times(Stage::A), times(Stage::B)], [691_200 * 20_000, 691_201 * 20_000]);
    assert!(
        field.query(Stage::B).ids().filter(|&id| field.age(id) == Some(0.125)).count() == 20_000
    );
}

#[test]
fn days_round_a_cycle_of_random_waits_take_little_memory() {
    let mut field = Field::new(16.0);
    field.rules(Stage::A).after(0.1..0.3, Stage::B);
    field.rules(Stage::B).after(0.2..0.4, Stage::A);
    field.spawn_many(Stage::A, (0..10_000).map(|x| ([x as f32, 0.0], Crop::default())));
    field.step(72.0 * HOUR);
    let rounds: u64 = field.entered(Stage::A).iter().map(|arrival| u64::from(arrival.times)).sum();
    assert!((rounds as f32 / 10_000.0 / (72.0 * HOUR / 0.5) - 1.0).abs() < 0.005, "{rounds}");
    assert!(field.entered(Stage::A).len() <= 8 * 10_000);
}

/// Times are multiples of 1/128 s, which are exact both as `f32` and in the clock's units. A clip keeps the playhead only in
/// states with a fixed wait, since one that is over at the start would be a wait of zero.
fn random_field(dice: &mut Dice) -> Field<Crop> {
    let texture = Texture::external(12, 4).unwrap();
    let clips = [2, 3].map(|frames| Clip::strip(&texture, frames, 0.07).unwrap());
    let (mut field, is_one_clip) = (Field::new(16.0), dice.below(2) == 0);
    for &stage in Stage::ALL {
        let (next, wait) =
            (Stage::ALL[dice.below(5) as usize], (1 + dice.below(90)) as f32 / 128.0);
        let rules = field.rules(stage).clips(&clips[..if is_one_clip { 1 } else { 2 }]);
        _ = match dice.below(16) {
            12 => rules.after(Crop::fuse, next),
            13.. => rules.after(wait..2.0 * wait, next),
            0 => rules,
            1 => rules.after(wait, Despawn),
            2..5 => rules.after_clip(next),
            5..8 => rules.after(wait, next),
            _ => rules.after(wait, next).keep_playhead(),
        };
    }
    for _ in 0..[3, 40, 2000][dice.below(3) as usize] {
        let sprite = Sprite::new().with_variant(dice.below(2) as u16);
        let body = Body::at([0.0, 0.0]).with_sprite(sprite.with_speed(dice.between(0.2, 3.0)));
        let crop = Crop { fuse: dice.between(0.01, 1.0), ..Crop::default() };
        let id = field.spawn(Stage::ALL[dice.below(5) as usize], body, crop);
        field
            .select(id)
            .set_timer_rate([1.0, dice.between(0.0, 9.0)][dice.below(2) as usize])
            .tag(Care::Watered, 0.0..4.0);
        field.set_age(id, dice.below(200) as f32 / 128.0);
    }
    field.set_paused(Stage::E, dice.below(5) == 0);
    field
}

/// Each row's state, age and picture after these steps, and how often it entered or expired from each state.
fn outcome(mut field: Field<Crop>, steps: &[u32]) -> impl PartialEq + use<> {
    let (mut visits, mut dried) = (HashMap::<_, u32>::new(), BTreeSet::new());
    for &step in steps {
        field.step(step as f32 / 128.0);
        dried.extend(field.ended(Care::Watered).iter().map(|own| own.id));
        for &stage in Stage::ALL {
            for (is_expiry, list) in [(false, field.entered(stage)), (true, field.expired(stage))] {
                list.iter().for_each(|own| {
                    *visits.entry((own.id, stage, is_expiry)).or_default() += own.times
                });
            }
        }
    }
    field.validate();
    let rows: Vec<_> = field
        .query(..)
        .ids()
        .map(|id| (id, field.state(id), field.age(id), field.time_left(id)))
        .collect();
    let (mut list, mut pictures) = (DrawList::<()>::new(), Vec::new());
    for command in list.begin(Bounds::centered([0.0, 0.0], [9.0, 9.0])).add(&field).commands() {
        if let sward::Command::Batch(batch) = command {
            pictures.extend(batch.instances.iter().map(|instance| instance.rect));
        }
    }
    (rows, pictures, visits, dried)
}

#[test]
fn one_long_step_gives_what_many_short_ones_do() {
    let mut skipped = 0;
    for seed in 0..90 {
        let mut dice = Dice(seed);
        let field = random_field(&mut dice);
        let steps: Vec<_> = (0..1 + dice.below(500)).map(|_| dice.below(40)).collect();
        let whole = steps.iter().sum();
        assert!(outcome(field.clone(), &[whole]) == outcome(field.clone(), &steps), "seed {seed}");
        let mut field = field;
        field.step(whole as f32 / 128.0);
        skipped += u32::from(
            Stage::ALL.iter().any(|&own| field.entered(own).iter().any(|own| own.times > 1)),
        );
    }
    assert!(skipped >= 5, "{skipped} games skipped laps");
}

#[test]
fn a_cycle_whose_playhead_runs_past_its_clip_comes_to_a_wait_of_zero() {
    let clip = Clip::strip(&Texture::external(8, 4).unwrap(), 2, 0.07).unwrap();
    for speed in [0.3, 1.0, 7.0] {
        let (mut field, id) = one_in(Stage::A);
        field.rules(Stage::A).clip(clip.clone()).keep_playhead().after(0.01, Stage::B);
        field.rules(Stage::B).clip(clip.clone()).keep_playhead().after_clip(Stage::A);
        field.sprite_mut(id).unwrap().speed = speed;
        field.step(1e8);
        assert_eq!((field.state(id), field.entered(Stage::B).len()), (Some(Stage::B), 2));
    }
}

#[test]
fn a_time_step_that_is_not_finite_changes_nothing() {
    for dt in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY] {
        let (mut field, id) = one_in(Stage::A);
        field
            .select(..)
            .accelerate(Crop::velocity, [0.0, 9.0], dt)
            .drag(Crop::velocity, 1.0, dt)
            .turn(Crop::velocity, 1.0, dt)
            .seek(Crop::velocity, [0.0, 50.0], 1.0, dt)
            .flee(Crop::velocity, [0.0, 50.0], 1.0, dt)
            .integrate(Crop::velocity, dt)
            .count_down(Crop::fuse, f32::NAN);
        let crop = field.get(id).unwrap();
        assert_eq!(
            (field.position(id), *crop.velocity, *crop.fuse),
            (Some(Vec2::new(1.0, 2.0)), Vec2::X, 1.0)
        );
    }
}

#[test]
fn a_game_that_forgets_to_step_holds_no_more_than_its_rows_need() {
    let mut field = Field::new(16.0);
    field.spawn_many(Stage::A, (0..1000).map(|x| ([x as f32, 0.0], Crop::default())));
    let mut ticks = |count| {
        for tick in 0..count {
            field.select(..900).each(|_, row| row.switch(Stage::ALL[1 + tick % 2]));
            field.select(990..).each(|_, row| row.despawn());
            field.select(900..990).switch(Stage::ALL[3 + tick % 2]);
        }
    };
    ticks(2000);
    assert!(allocator::measure(|| ticks(6000)).1.bytes < 100_000);
    field.step(0.0);
    assert_eq!([Stage::A, Stage::C, Stage::E].map(|stage| field.count(stage)), [0, 900, 90]);
    assert_eq!(field.entered(Stage::D).iter().map(|arrival| arrival.times).sum::<u32>(), 90 * 4000);
}
