//! Timers and tags against a model that counts every row down in every step.

use crate::{clips::strip, dice::Dice, draw_list::instances};
use std::time::Duration;
use sward::{Random, Work, prelude::*};

table! {
    struct Plant { seconds: f32, exact: f64, whole: u32, span: Duration, pace: f32 = 1.0, lot: u32 }
    enum Stage { Seed, Sprout, Ripe, Dormant }
    tags Care { Watered, Blighted, Shaded }
}

const DAY: f32 = 86_400.0;
/// The model counts in the clock's units. A tick of 1/64 s is a whole number of those, and exact as an `f32`.
const UNITS: f64 = 720_000.0;
const TICK: u64 = 11_250;
const NEVER: u64 = u64::MAX;

struct Naive {
    id: Id<Plant>,
    stage: Stage,
    ticks: u64,
    left: u64,
    rate: u64,
    tags: [Option<u64>; 3],
    lot: u32,
}

impl Naive {
    fn enter(&mut self, stage: Stage) {
        self.stage = stage;
        self.left = match stage {
            Stage::Seed => self.ticks * TICK,
            Stage::Sprout => 7 * TICK,
            Stage::Ripe => 3 * TICK,
            Stage::Dormant => NEVER,
        };
    }
}

#[test]
fn agree_with_counting_down() {
    let (mut fired, mut ran_out) = (0, 0);
    for seed in 0..30 {
        let (mut dice, mut field) = (Dice(seed), Field::<Plant>::new(16.0));
        field.rules(Stage::Seed).after(Plant::seconds, Stage::Sprout);
        field.rules(Stage::Sprout).after(7.0 / 64.0, Stage::Ripe);
        field.rules(Stage::Ripe).after(3.0 / 64.0, Stage::Seed);
        let (mut model, mut paused) = (Vec::<Naive>::new(), [false; 4]);
        let mut ended: [Vec<Id<Plant>>; 3] = Default::default();
        for _ in 0..250 {
            while model.len() < [1, 70, 400][seed as usize % 3] {
                let (ticks, lot) = (1 + dice.below(40), dice.below(1000));
                let plant = Plant { seconds: ticks as f32 / 64.0, lot, ..Plant::default() };
                let id = field.spawn(Stage::Seed, [lot as f32, 0.0], plant);
                let ticks = ticks.into();
                model.push(Naive {
                    id,
                    stage: Stage::Seed,
                    ticks,
                    left: ticks * TICK,
                    rate: 1,
                    tags: [None; 3],
                    lot,
                });
            }
            // From one row to all of them.
            let first = model[dice.below(model.len() as u32) as usize].lot;
            let width = [1, 20, 300, 1000][dice.below(4) as usize];
            let is_chosen = |lot: u32| (lot + 1000 - first) % 1000 < width;
            let mut rows = field.select(..).filter(Plant::lot, |&lot| is_chosen(lot));
            let chosen = model.iter_mut().filter(|row| is_chosen(row.lot));
            let (stage, tag) = (Stage::ALL[dice.below(4) as usize], dice.below(3) as usize);
            let ticks = u64::from(1 + dice.below(30));
            match dice.below(16) {
                0 => {
                    rows.switch(stage);
                    chosen.for_each(|row| row.enter(stage));
                }
                1 | 2 => {
                    rows.set_timer_rate((ticks % 4) as f32);
                    chosen.for_each(|row| row.rate = ticks % 4);
                }
                3 => {
                    rows.set_time_left(ticks as f32 / 64.0);
                    chosen.filter(|row| row.left != NEVER).for_each(|row| row.left = ticks * TICK);
                }
                4 => {
                    rows.column(Plant::seconds).set(ticks as f32 / 64.0);
                    chosen.for_each(|row| row.ticks = ticks);
                }
                5 => {
                    paused[stage.index()] = ticks % 3 == 0;
                    field.set_paused(stage, ticks % 3 == 0);
                }
                6 | 7 => {
                    rows.tag(Care::ALL[tag], Plant::seconds);
                    chosen
                        .for_each(|row| row.tags[tag] = row.tags[tag].max(Some(row.ticks * TICK)));
                }
                8 => {
                    rows.each(|_, row| row.tag(Care::ALL[tag], f32::INFINITY));
                    chosen.for_each(|row| row.tags[tag] = Some(NEVER));
                }
                9 => {
                    rows.untag(Care::ALL[tag]);
                    ended[tag]
                        .extend(chosen.filter_map(|row| row.tags[tag].take().map(|_| row.id)));
                }
                10 if width < 1000 => {
                    rows.despawn();
                    model.retain(|row| !is_chosen(row.lot));
                }
                _ => {
                    field.step((ticks - 1) as f32 / 64.0);
                    let mut entered: [Vec<Id<Plant>>; 4] = Default::default();
                    for row in &mut model {
                        let mut time = (ticks - 1) * TICK;
                        for (left, ended) in row.tags.iter_mut().zip(&mut ended) {
                            ended.extend(left.take_if(|left| *left <= time).map(|_| row.id));
                            left.iter_mut()
                                .filter(|left| **left != NEVER)
                                .for_each(|left| *left -= time);
                        }
                        while row.left != NEVER && row.rate > 0 && !paused[row.stage.index()] {
                            let Some(rest) = time.checked_sub(row.left.div_ceil(row.rate)) else {
                                row.left -= time * row.rate;
                                break;
                            };
                            time = rest;
                            row.enter(Stage::ALL[(row.stage.index() + 1) % 3]);
                            entered[row.stage.index()].push(row.id);
                        }
                    }
                    for (&tag, expected) in Care::ALL.iter().zip(&mut ended) {
                        let mut found: Vec<_> = field.ended(tag).iter().map(|own| own.id).collect();
                        found.sort();
                        expected.sort();
                        assert_eq!(found, *expected, "seed {seed}");
                        ran_out += expected.drain(..).count();
                    }
                    for (&stage, expected) in Stage::ALL.iter().zip(entered) {
                        // Switches by the game are listed too, and come first.
                        let list = field.entered(stage);
                        let mut expected = expected;
                        expected.sort();
                        assert!(
                            list[list.len() - expected.len()..]
                                .iter()
                                .map(|own| own.id)
                                .eq(expected.iter().copied())
                        );
                        fired += expected.len();
                    }
                }
            }

            let seconds = |units| if units == NEVER { f64::INFINITY } else { units as f64 / UNITS };
            model.sort_by_key(|row| row.id);
            for row in &model {
                assert_eq!(
                    (field.state(row.id), field.time_left(row.id)),
                    (Some(row.stage), Some(seconds(row.left))),
                    "seed {seed}"
                );
                let tags = [0, 1, 2].map(|tag| field.tag_time_left(row.id, Care::ALL[tag]));
                assert_eq!(tags, row.tags.map(|left| left.map(seconds)), "seed {seed}");
            }
            let ids = |test: &dyn Fn(&Naive) -> bool| {
                Vec::from_iter(model.iter().filter(|row| test(row)).map(|row| row.id))
            };
            let (own, other) = (Care::ALL[tag], Care::ALL[(tag + 1) % 3]);
            let has = |row: &Naive, tag: Care| row.tags[tag.index()].is_some();
            let area = Bounds::new([199.5, -1.0], [599.5, 1.0]);
            assert_eq!(Vec::from_iter(field.query(own)), ids(&|row| has(row, own)));
            assert_eq!(field.count(own), ids(&|row| has(row, own)).len());
            assert_eq!(
                Vec::from_iter(field.query([own, other])),
                ids(&|row| has(row, own) || has(row, other))
            );
            assert_eq!(
                Vec::from_iter(field.query(..).with_tag(own).without_tag(other)),
                ids(&|row| has(row, own) && !has(row, other))
            );
            assert_eq!(
                Vec::from_iter(field.query(((own, stage), area))),
                ids(&|row| has(row, own) && row.stage == stage && (200..600).contains(&row.lot))
            );
        }
        field.validate();
    }
    assert!(fired > 10_000 && ran_out > 10_000, "{fired}, {ran_out}");
}

fn one(plant: Plant) -> (Field<Plant>, Id<Plant>) {
    let mut field = Field::new(16.0);
    let id = field.spawn(Stage::Seed, [0.0, 0.0], plant);
    (field, id)
}

#[test]
fn a_wait_of_months_ends_in_the_very_tick() {
    let months = 150.0 * DAY;
    let plant = || Plant {
        seconds: months,
        exact: months.into(),
        whole: months as u32,
        span: Duration::from_secs_f32(months),
        ..Plant::default()
    };
    for kind in 0..6 {
        let (mut field, id) = one(plant());
        let rules = field.rules(Stage::Seed);
        _ = match kind {
            0 => rules.after(months, Stage::Ripe),
            1 => rules.after(Duration::from_secs(150 * 86_400), Stage::Ripe),
            2 => rules.after(Plant::seconds, Stage::Ripe),
            3 => rules.after(Plant::exact, Stage::Ripe),
            4 => rules.after(Plant::whole, Stage::Ripe),
            _ => rules.after(Plant::span, Stage::Ripe),
        };
        field.tag(id, Care::Shaded, months);
        field.step(months - 10.0);
        (0..599).for_each(|_| field.step(1.0 / 60.0));
        assert_eq!(
            (field.time_left(id), field.tag_time_left(id, Care::Shaded)),
            (Some(1.0 / 60.0), Some(1.0 / 60.0))
        );
        field.step(1.0 / 60.0);
        assert_eq!(
            (field.state(id), field.age(id), field.ended(Care::Shaded).len()),
            (Some(Stage::Ripe), Some(0.0), 1)
        );
    }
}

#[test]
fn waits_from_a_range_are_even_and_follow_the_seed() {
    let waits = |seed| {
        let mut field = Field::new(16.0);
        field.rules(Stage::Seed).after(Random(seed).between(10.0..20.0), Stage::Seed);
        let ids: Vec<_> = field
            .spawn_many(Stage::Seed, (0..5000).map(|_| ([0.0, 0.0], Plant::default())))
            .ids()
            .collect();
        [(); 2].map(|()| {
            let waits: Vec<_> = ids.iter().map(|&id| field.time_left(id).unwrap()).collect();
            field.select(..).switch(Stage::Seed);
            waits
        })
    };
    let [first, second] = waits(1);
    for second_of_range in 10..20 {
        let count = first.iter().filter(|&&wait| wait as u32 == second_of_range).count();
        assert!((420..580).contains(&count), "{count} of 5,000 in one tenth");
    }
    assert!(first.iter().all(|wait| (10.0..20.0).contains(wait)));
    assert_eq!(first, waits(1)[0]);
    for other in [&second, &waits(2)[0]] {
        let longer = first
            .iter()
            .zip(other)
            .filter(|(own, other)| (**own > 15.0) == (**other > 15.0))
            .count();
        assert!((2350..2650).contains(&longer), "{longer}");
    }
}

#[test]
fn a_new_rule_reaches_the_rows_that_are_waiting() {
    let (mut field, id) = one(Plant { seconds: 50.0, ..Plant::default() });
    field.select(id).set_timer_rate(2.0);
    field.step(4.0);
    field.set_time_left(id, 1.0);
    assert_eq!(field.time_left(id), Some(f64::INFINITY));
    field.rules(Stage::Seed).after(Plant::seconds, Stage::Ripe);
    assert_eq!(field.time_left(id), Some(42.0));
    field.rules(Stage::Seed).after(30.0, Stage::Ripe);
    assert_eq!(field.time_left(id), Some(22.0));
    field.rules(Stage::Seed).after(6.0, Stage::Ripe);
    field.step(0.0);
    assert_eq!(
        (field.state(id), field.age(id), field.timer_rate(id)),
        (Some(Stage::Ripe), Some(1.0), Some(2.0))
    );
    field.validate();
}

#[test]
fn a_row_whose_own_wait_is_zero_loses_no_time() {
    let (mut field, id) = one(Plant::default());
    field.rules(Stage::Seed).after(50.0, Stage::Sprout);
    field.rules(Stage::Sprout).after(Plant::seconds, Stage::Ripe);
    field.rules(Stage::Ripe).after(50.0, Stage::Seed);
    field.set_time_left(id, field.time_left(id).unwrap() - 60.0);
    field.step(3.0 * DAY + 10.0);
    let harvests: u32 = field.entered(Stage::Ripe).iter().map(|own| own.times).sum();
    assert_eq!((harvests, field.state(id), field.age(id)), (2593, Some(Stage::Ripe), Some(10.0)));

    // A cycle in which no time passes goes round once in each step.
    field.rules(Stage::Ripe).after(Plant::seconds, Stage::Sprout);
    for _ in 0..3 {
        field.step(DAY);
        assert_eq!((field.entered(Stage::Sprout).len(), field.age(id)), (1, Some(0.0)));
    }
    field.validate();
}

#[test]
fn a_fast_timer_brings_a_kept_playhead_to_the_end_of_its_clip() {
    let (mut field, id) = one(Plant::default());
    field.rules(Stage::Seed).clip(strip(4, 9.0)).keep_playhead().after_clip(Stage::Seed);
    field.set_timer_rate(id, f32::INFINITY);
    field.step(DAY);
    assert_eq!(field.entered(Stage::Seed).iter().map(|own| own.times).sum::<u32>(), 1);
}

#[test]
fn odd_waits_and_rates_are_harmless() {
    for (odd, is_endless) in [
        (f32::NAN, false),
        (-3.0, false),
        (f32::NEG_INFINITY, false),
        (f32::INFINITY, true),
        (1e30, true),
    ] {
        for way in 0..3 {
            let (mut field, id) = one(Plant { seconds: odd, ..Plant::default() });
            match way {
                0 => _ = field.rules(Stage::Seed).after(Plant::seconds, Stage::Ripe),
                1 => _ = field.rules(Stage::Seed).after(odd..odd, Stage::Ripe),
                _ => {
                    field.rules(Stage::Seed).after(5.0, Stage::Ripe);
                    field.set_time_left(id, odd);
                }
            }
            field.tag(id, Care::Watered, odd);
            assert!(field.has_tag(id, Care::Watered));
            field.step(if is_endless { 3000.0 * DAY } else { 0.0 });
            assert_eq!(
                [field.state(id) == Some(Stage::Seed), field.has_tag(id, Care::Watered)],
                [is_endless; 2],
                "{odd}"
            );
            field.validate();
        }

        let (mut field, id) = one(Plant { pace: odd, ..Plant::default() });
        field.rules(Stage::Seed).after(DAY, Stage::Sprout);
        field.rules(Stage::Sprout).after(1.0..2.0, Stage::Seed);
        field.select(..).set_timer_rate(Plant::pace);
        field.step(9.0 * DAY);
        assert_eq!(field.entered(Stage::Sprout).is_empty(), !is_endless, "{odd}");
        field.select(id).set_timer_rate(1.0);
        assert!(field.time_left(id).unwrap() <= DAY.into());
        field.validate();
    }
}

#[test]
fn rates_and_pauses_reach_the_fade_and_not_the_clip() {
    let (mut field, id) = one(Plant::default());
    field.rules(Stage::Seed).clip(strip(4, 1.0)).after(10.0, Despawn).fade_out(4.0);
    let (mut list, mut still) = (DrawList::<()>::new(), field.clone());
    still.rules(Stage::Seed).after(f32::INFINITY, Despawn);
    let view = Bounds::centered([0.0, 0.0], [99.0, 99.0]);
    let mut alpha_after = |field: &mut Field<Plant>, seconds| {
        field.step(seconds);
        still.step(seconds);
        let shown = instances(list.begin(view).add(&*field))[0];
        assert_eq!(shown.rect, instances(DrawList::<()>::new().begin(view).add(&still))[0].rect);
        shown.tint[3]
    };
    field.select(id).set_timer_rate(4.0);
    assert_eq!([1.0, 1.0].map(|seconds| alpha_after(&mut field, seconds)), [255, 128]);
    field.set_paused(Stage::Seed, true);
    assert_eq!([1.0, 50.0].map(|seconds| alpha_after(&mut field, seconds)), [128, 128]);
    field.set_paused(Stage::Seed, false);
    assert_eq!(alpha_after(&mut field, 0.25), 64);
    field.set_time_left(id, 60.0);
    assert_eq!(alpha_after(&mut field, 0.0), 255);
}

#[test]
fn waiting_and_pausing_cost_nothing_however_many_rows_there_are() {
    let mut field = Field::new(16.0);
    field.rules(Stage::Seed).after(DAY..2.0 * DAY, Stage::Ripe);
    field
        .spawn_many(Stage::Seed, (0..50_000).map(|_| ([0.0, 0.0], Plant::default())))
        .set_timer_rate(1.5)
        .tag(Care::Watered, 600.0..900.0);
    let idle = Work::measure(|| {
        for tick in 0..100 {
            field.set_paused(Stage::Seed, tick % 3 == 1);
            field.rules(Stage::Seed).after(DAY..2.0 * DAY, Stage::Ripe);
            field.step(1.0);
        }
    });
    assert_eq!(idle.total(), 0);
    let few = Work::measure(|| {
        _ = field.select(100..110).set_timer_rate(3.0).set_time_left(5.0).tag(Care::Blighted, 1.0)
    });
    assert!(few.total() <= 100, "{few:?}");
    let due = Work::measure(|| field.step(2.0));
    assert!(due.total() <= 100 && field.count(Stage::Ripe) == 10, "{due:?}");
}

#[test]
fn tags_stay_with_their_row_and_never_pass_to_the_next() {
    let (mut field, first) = one(Plant::default());
    let [second, last] = [(); 2].map(|()| field.spawn(Stage::Seed, [0.0, 0.0], Plant::default()));
    field.select(..).tag(Care::Watered, 5.0).set_timer_rate(2.0).switch(Stage::Ripe);
    let new = field
        .select(first)
        .respawn(Stage::Seed, || ([0.0, 0.0], Plant::default()))
        .ids()
        .next()
        .unwrap();
    field.despawn(second);
    let mut moved = last;
    field.compact(|_, new| moved = new);
    assert_eq!([new, moved].map(|id| field.tag_time_left(id, Care::Watered)), [None, Some(5.0)]);
    assert_eq!([new, moved].map(|id| field.timer_rate(id)), [Some(1.0), Some(2.0)]);
    field.step(5.0);
    assert_eq!(Vec::from_iter(field.query(Ended(Care::Watered))), [moved]);
    field.tag(moved, Care::Watered, 1.0);
    assert!(moved != last && field.query(Ended(Care::Watered)).is_empty());
    field.clear();
    assert_eq!(field.count(Care::Watered), 0);
    field.validate();
}
