//! The same small job in a world ten times as large does about the same work, in its worst frame.

use crate::{clips::strip, dice::Dice, draw_list::instances};
use sward::{Work, prelude::*};

pub const DT: f32 = 1.0 / 60.0;
pub const VIEW: Bounds = Bounds { min: Vec2::splat(-150.0), max: Vec2::splat(150.0) };
/// The sides of two worlds, in rows.
pub const SIDES: [usize; 2] = [140, 444];

table! {
    pub struct Tuft { pub velocity: Vec2 }
    pub enum Grass { Idle, Burning, Walking, Rare }
}

pub fn spot(side: usize, row: usize) -> Vec2 {
    (Vec2::new((row % side) as f32, (row / side) as f32) - (side / 2) as f32) * 8.0
}

/// A square round the origin, in which nothing has been asked yet.
pub fn planted(side: usize) -> Field<Tuft> {
    let mut field = Field::new(16.0);
    let dot = strip(1, 1.0);
    Grass::ALL.iter().for_each(|&state| _ = field.rules(state).clip(&dot));
    field.spawn_many(Grass::Idle, (0..side * side).map(|row| (spot(side, row), Tuft::default())));
    field
}

/// The same, once it has loaded.
pub fn meadow(side: usize) -> Field<Tuft> {
    let mut field = planted(side);
    field.step(DT);
    assert_eq!(field.query(Shape::point([0.0, 0.0])).len(), 1);
    field
}

fn draw(list: &mut DrawList, field: &Field<Tuft>, view: Bounds) -> usize {
    list.begin(view).add(field).batch_count();
    list.len()
}

/// `scene` sets a world up, and gives its frame. The first `warm_up` frames are not counted.
#[track_caller]
fn assert_flat<F: FnMut(usize)>(
    warm_up: usize,
    frames: usize,
    scene: impl Fn(Field<Tuft>, usize) -> F,
) {
    let [small, large] = SIDES.map(|side| {
        let mut frame = scene(meadow(side), side);
        (0..warm_up).for_each(&mut frame);
        (warm_up..warm_up + frames)
            .map(|number| Work::measure(|| frame(number)).total())
            .max()
            .unwrap()
    });
    assert!(large <= small * 3 / 2 + 50, "the worst frames cost {small} and {large}");
}

#[test]
fn an_endless_ray_that_leaves_the_field() {
    assert_flat(0, 3, |field, side| {
        let start = spot(side, side * side - 1) - Vec2::new(203.0, 200.0);
        move |_| assert!(field.cast(Ray::new(start, [1.0, 1.0]), ..).is_none())
    });
}

#[test]
fn pairs_with_a_rare_state() {
    assert_flat(0, 3, |mut field, _| {
        (0..10).for_each(|x| {
            _ = field.spawn(
                Grass::Burning,
                Body::at([x as f32 * 40.0, 0.0]).with_hitbox(Hitbox::circle(9.0)),
                Tuft::default(),
            )
        });
        let (other, mut pairs) = (field.clone(), Vec::new());
        field.pairs(.., &other, Grass::Burning, &mut pairs);
        move |_| {
            field.pairs_within(Grass::Idle, Grass::Burning, &mut pairs);
            assert_eq!(pairs.len(), 50);
            field.pairs(Grass::Idle, &other, Grass::Burning, &mut pairs);
            assert_eq!(pairs.len(), 50);
        }
    });
}

#[test]
fn the_nearest_in_an_empty_or_rare_state() {
    assert_flat(0, 3, |mut field, _| {
        field.select(0..1).switch(Grass::Rare);
        move |_| {
            assert_eq!(field.nearest([0.0, 0.0], f32::INFINITY, Grass::Burning), None);
            assert_eq!(field.nearest([0.0, 0.0], f32::INFINITY, Grass::Rare).map(Id::row), Some(0));
        }
    });
}

#[test]
fn pairs_in_still_frames_after_everything_moved_once() {
    assert_flat(30, 100, |mut field, _| {
        let (mut few, mut pairs) = (Field::new(16.0), Vec::new());
        few.spawn_many(
            Grass::Idle,
            (0..5).map(|x| {
                (
                    Body::at([x as f32 * 50.0, 0.0]).with_hitbox(Hitbox::circle(12.0)),
                    Tuft::default(),
                )
            }),
        );
        field.select(..).move_by([1.0, 0.0]);
        move |_| {
            field.pairs(.., &few, .., &mut pairs);
            field.step(DT);
            assert!(pairs.len() > 25);
        }
    });
}

#[test]
fn a_huge_sprite_or_clip_does_not_widen_the_view_for_the_rest() {
    let mut field = meadow(SIDES[0]);
    let mut list = DrawList::new();
    let usual = draw(&mut list, &field, VIEW);
    let laser = field.spawn(
        Grass::Rare,
        Body::at([240.0, 0.0]).with_sprite(Sprite::new().with_scale([200.0, 1.0])),
        Tuft::default(),
    );
    assert_eq!(draw(&mut list, &field, VIEW), usual + 1);
    field.despawn(laser);
    assert_eq!(draw(&mut list, &field, VIEW), usual);
    field
        .rules(Grass::Rare)
        .clip(Clip::strip(&Texture::external(256, 256).unwrap(), 1, 1.0).unwrap());
    assert_eq!(draw(&mut list, &field, VIEW), usual);
    assert!(
        Work::measure(|| _ = draw(&mut DrawList::new(), &field, VIEW)).total() < 5 * usual as u64
    );
}

#[test]
fn rows_that_move_off_screen_leave_the_list_alone() {
    let mut field = meadow(SIDES[1]);
    let mut list = DrawList::new();
    draw(&mut list, &field, VIEW);
    for _ in 0..5 {
        field.select(0..30_000).move_by([0.1, 0.0]);
        field.step(DT);
        assert_eq!(Work::measure(|| _ = draw(&mut list, &field, VIEW)).sprites_filled, 0);
    }
}

#[test]
fn rows_that_keep_entering_a_long_timer_again() {
    assert_flat(0, 700, |mut field, _| {
        field.rules(Grass::Idle).after(1e4, Grass::Rare);
        move |frame| {
            field.select(frame % 7 * 1000..frame % 7 * 1000 + 1000).switch(Grass::Idle);
            field.step(DT);
        }
    });
}

#[test]
fn setting_the_same_rule_again() {
    assert_flat(1, 3, |mut field, _| {
        let (clip, mut list) = (strip(2, 1.0), DrawList::new());
        move |_| {
            field.rules(Grass::Idle).after(9.0, Grass::Rare).clip(clip.clone().once());
            draw(&mut list, &field, VIEW);
        }
    });
}

#[test]
fn the_first_use_of_each_thing() {
    assert_flat(0, 6, |mut field, side| {
        let id = field.query(side * side - 1..).ids().next().unwrap();
        move |frame| {
            match frame {
                0 => field.sprite_mut(id).unwrap().flash = 255,
                1 => _ = field.move_to(id, [1.0, 1.0]),
                2 => field.sprite_mut(id).unwrap().speed = 2.0,
                3 => _ = field.set_hitbox(id, Hitbox::circle(90.0)),
                4 => _ = field.set_layers(id, Layers::only(3)),
                _ => _ = field.spawn(Grass::Idle, [2.0, 2.0], Tuft::default()),
            }
            field.step(DT);
            assert!(!field.query(Shape::circle([0.0, 0.0], 9.0)).is_empty());
        }
    });
}

#[test]
fn hitboxes_that_walk_among_still_points() {
    assert_flat(2, 300, |mut field, _| {
        let mut dice = Dice(1);
        let mut walker = || {
            (
                Body::at(dice.direction() * dice.between(0.0, 100.0) - 250.0)
                    .with_hitbox(Hitbox::circle(4.0)),
                Tuft { velocity: dice.direction() * 20.0 + 90.0 },
            )
        };
        field.spawn_many(Grass::Walking, (0..2000).map(|_| walker()));
        move |frame| {
            field.select(Grass::Walking).integrate(Tuft::velocity, DT);
            (0..frame % 40)
                .for_each(|x| _ = field.query(Shape::circle([x as f32 * 9.0, 0.0], 9.0)).len());
            field.step(DT);
        }
    });
}

#[test]
fn a_few_rows_that_move_before_the_first_query_or_after_all_have() {
    for all_moved in [false, true] {
        assert_flat(40, 20, |_, side| {
            let mut field = planted(side);
            field.spawn(Grass::Walking, [0.0, 0.0], Tuft { velocity: Vec2::X });
            if all_moved {
                field.select(..).move_by([1.0, 0.0]);
            }
            move |_| {
                field.select(Grass::Walking).integrate(Tuft::velocity, DT);
                assert!(field.query(Shape::circle([0.0, 0.0], 12.0)).len() > 1);
                field.step(DT);
            }
        });
    }
}

#[test]
fn a_parked_pool_that_is_reused_a_little_at_a_time() {
    for park in [Vec2::splat(-900.0), Vec2::NAN] {
        assert_flat(3, 60, |mut field, _| {
            field.select(..).each(|_, row| row.teleport(park));
            let (ids, mut dice): (Vec<_>, _) = (field.query(..).ids().collect(), Dice(2));
            move |frame| {
                for (index, &id) in ids[..2000].iter().enumerate() {
                    match (index / 100 + frame) % 20 {
                        0 => _ = field.teleport(id, dice.direction() * dice.between(0.0, 200.0)),
                        9 => _ = field.teleport(id, park),
                        _ => {}
                    }
                }
                (0..30).for_each(|x| _ = field.query(Shape::circle([x as f32, 0.0], 9.0)).len());
                field.step(DT);
            }
        });
    }
}

#[test]
fn many_movers_in_one_cell() {
    assert_flat(2, 30, |mut field, _| {
        let mut dice = Dice(3);
        field.spawn_many(
            Grass::Walking,
            (0..2000).map(|_| (dice.direction() * 2.0 + 8.0, Tuft { velocity: dice.direction() })),
        );
        move |_| {
            field.select(Grass::Walking).integrate(Tuft::velocity, DT);
            assert!(!field.query(Shape::circle([80.0, 0.0], 9.0)).is_empty());
            field.step(DT);
        }
    });
}

#[test]
fn moving_fewer_rows_never_costs_more() {
    let costs = [1, 4, 8, 12, 13, 25, 49, 51, 100].map(|percent| {
        let mut field = meadow(SIDES[0]);
        let rows = field.len() * percent / 100;
        let mut frame = || {
            field.select(0..rows).move_by([3.0, 3.0]);
            assert!(field.query(Shape::circle([0.0, 400.0], 9.0)).len() < 20);
            field.step(DT);
        };
        (0..4).for_each(|_| frame());
        Work::measure(frame)
    });
    // Putting an entry in a cell takes some twenty times as long as moving it or testing it.
    let weighted = costs.map(|work| work.total() + 20 * work.rows_binned);
    assert!(weighted.is_sorted(), "{weighted:?}");
}

#[test]
fn still_sprites_in_many_fields_cost_as_in_one() {
    for count in [1, 2, 50, 200] {
        let mut dice = Dice(4);
        let dot = strip(1, 1.0);
        let mut field = || {
            let mut field = Field::new(16.0);
            field.rules(Grass::Idle).clip(&dot);
            field.spawn_many(
                Grass::Idle,
                (0..20_000 / count).map(|_| (dice.point(VIEW.min, VIEW.max), Tuft::default())),
            );
            field
        };
        let fields: Vec<_> = (0..count).map(|_| field()).collect();
        let mut list = DrawList::<()>::new();
        let mut frame = || {
            list.begin(VIEW);
            fields.iter().for_each(|field| _ = list.add(field));
            assert_eq!((list.batch_count(), list.len()), (1, 20_000));
        };
        (0..2).for_each(|_| frame());
        assert_eq!(Work::measure(frame).total(), 0, "in {count} fields");
    }
}

#[test]
fn one_row_moves_with_all_in_view() {
    let [small, large] = SIDES.map(|side| {
        let mut dice = Dice(5);
        let mut field = planted(0);
        // As dense along y in both, since a sprite has to pass those that it overtakes.
        let area = Bounds::centered([0.0, 0.0], [100.0, (side * side) as f32 / 20.0]);
        field.spawn_many(
            Grass::Idle,
            (0..side * side).map(|_| (dice.point(area.min, area.max), Tuft::default())),
        );
        let mut list = DrawList::new();
        let mut frame = || {
            field.select(7..8).move_by([0.0, 0.25]);
            field.step(DT);
            assert_eq!(draw(&mut list, &field, area.expand(9.0)), side * side);
        };
        (0..2).for_each(|_| frame());
        let worst = (0..20).map(|_| Work::measure(&mut frame).total()).max().unwrap();
        assert!(instances(&mut list).is_sorted_by_key(|instance| instance.position.y));
        worst
    });
    assert!(small < 50 && large < 50, "{small} and {large}");
}

#[test]
fn queries_after_each_rollback_to_before_the_first() {
    let mut field = planted(SIDES[0]);
    let snapshot = field.clone();
    let binned = [(); 5].map(|()| {
        let work = Work::measure(|| {
            field.clone_from(&snapshot);
            assert_eq!(field.query(Shape::point([0.0, 0.0])).len(), 1);
        });
        work.rows_binned
    });
    assert_eq!(binned[2..], [0; 3]);
}
