use crate::{clips::strip, dice::Dice};
use sward::{Command, Instance, prelude::*};

table! { struct Dot {} enum Look { First, Second } }

const VIEW: Bounds = Bounds { min: Vec2::splat(-2000.0), max: Vec2::splat(2000.0) };

pub fn instances<M>(list: &mut DrawList<M>) -> Vec<Instance> {
    list.commands()
        .flat_map(|command| if let Command::Batch(batch) = command { batch.instances } else { &[] })
        .copied()
        .collect()
}

fn field(first: &Clip, second: &Clip) -> Field<Dot> {
    let mut field = Field::new(16.0);
    field.rules(Look::First).clip(first);
    field.rules(Look::Second).clip(second);
    field
}

fn dots() -> Field<Dot> {
    field(&strip(4, 0.1), &strip(1, 1.0))
}

fn xs(list: &mut DrawList, field: &Field<Dot>) -> Vec<f32> {
    instances(list.begin(VIEW).add(field)).iter().map(|instance| instance.position.x).collect()
}

#[test]
fn fields_sprites_and_marks_merge_and_batch_as_a_stable_sort_would() {
    let mut dice = Dice(1);
    let mut list = DrawList::new();
    let (a, b) = (strip(2, 1.0), strip(2, 1.0));
    let clips = [a.clone(), a.clone().once(), a.with_blend(Blend::Additive), b];
    for round in 0..300 {
        // The depth, and the clip or mark, of each thing. Its index is its x.
        let mut things: Vec<(f32, Option<usize>)> = Vec::new();
        let mut add = |dice: &mut Dice, kind| {
            things.push((dice.below(12) as f32, kind));
            [things.len() as f32 - 1.0, things[things.len() - 1].0]
        };
        list.begin(VIEW);
        for _ in 0..dice.below(4) {
            let kinds = [dice.below(4) as usize, dice.below(2) as usize];
            let mut field = field(&clips[kinds[0]], &clips[kinds[1]]);
            for _ in 0..dice.below(20) {
                let look = dice.below(2) as usize;
                field.spawn(Look::ALL[look], add(&mut dice, Some(kinds[look])), Dot {});
            }
            if round % 2 == 0 {
                list.add(&field)
            } else {
                list.add_with(&field, |instance| instance.lean = 1.0)
            };
        }
        for kind in (0..dice.below(5) as usize).map(|index| index % 4) {
            list.sprite(&clips[kind], 0.0, add(&mut dice, Some(kind)), Sprite::new());
        }
        for _ in 0..dice.below(4) {
            let [index, y] = add(&mut dice, None);
            list.mark(y, index as usize);
        }

        let mut order: Vec<_> = (0..things.len()).collect();
        order.sort_by_key(|&index| things[index].0 as u32);
        let material = |index: usize| {
            things[index].1.map(|kind| (clips[kind].texture().clone(), clips[kind].blend()))
        };
        let expected = order.chunk_by(|&a, &b| material(a).is_some() && material(a) == material(b));
        let expected: Vec<_> = expected.map(|batch| (material(batch[0]), batch.to_vec())).collect();
        for _ in 0..2 {
            let listed = list.commands().map(|command| match command {
                Command::Mark(&index) => (None, vec![index]),
                Command::Batch(batch) => (
                    Some((batch.texture.clone(), batch.blend)),
                    batch.instances.iter().map(|at| at.position.x as usize).collect(),
                ),
            });
            assert_eq!(listed.collect::<Vec<_>>(), expected);
        }
    }
}

#[test]
fn two_clips_of_one_atlas_are_one_batch() {
    let atlas = Texture::new(2, 1, [255; 8]).unwrap();
    let [first, second] =
        [0, 1].map(|x| Clip::new(&atlas, [Frame::new([x, 0, 1, 1], 1.0)]).unwrap());
    let mut field = field(&first, &second);
    let mut list = DrawList::<()>::new();
    (0..500).for_each(|y| _ = field.spawn(Look::ALL[y % 2], [0.0, y as f32], Dot {}));
    assert_eq!((list.begin(VIEW).add(&field).commands().count(), list.len()), (1, 500));
}

#[test]
fn ties_keep_their_order_while_others_come_and_go() {
    let mut field = dots();
    let mut list = DrawList::new();
    let mut dice = Dice(2);
    let mut others = Vec::new();
    for x in (0..100).map(|index| (index * 37 % 100) as f32) {
        field.spawn(Look::First, [x, 10.0], Dot {});
        others.push(field.spawn(Look::First, [-1.0, 10.0], Dot {}));
    }
    let stayers = |list: &mut DrawList, field: &Field<Dot>| {
        xs(list, field).into_iter().filter(|&x| x >= 0.0).collect::<Vec<_>>()
    };
    let first = stayers(&mut list, &field);
    for _ in 0..200 {
        field.despawn(others.swap_remove(dice.below(100) as usize));
        others.push(field.spawn(Look::Second, [-1.0, 9.0 + dice.below(3) as f32], Dot {}));
        field.select(dice.below(200) as usize..).in_state(Look::First).switch(Look::Second);
        assert_eq!(stayers(&mut list, &field), first);
    }
}

#[test]
fn only_y_orders_and_odd_depths_do_no_harm() {
    let mut field = dots();
    field.spawn_many(Look::First, [([1000.0, 10.0], Dot {}), ([1010.0, 9.0], Dot {})]);
    assert_eq!(xs(&mut DrawList::new(), &field), [1010.0, 1000.0]);
    for copies in [1, 200] {
        field.clear();
        for (x, depth) in [f32::NAN, -1.0, 0.0, f32::NEG_INFINITY, -0.0, f32::INFINITY, 1.0]
            .into_iter()
            .enumerate()
        {
            field.spawn_many(
                Look::First,
                (0..copies).map(|_| {
                    (Body::at([x as f32, 0.0]).with_sprite(Sprite::new().with_depth(depth)), Dot {})
                }),
            );
        }
        let mut order = xs(&mut DrawList::new(), &field);
        order.dedup();
        assert_eq!(order, [5.0, 6.0, 2.0, 4.0, 1.0, 3.0, 0.0]);
    }
}

#[test]
fn a_sprite_that_reaches_into_the_view_is_drawn_and_a_far_one_is_not() {
    let mut field = dots();
    let mut list = DrawList::<()>::new();
    let view = Bounds::new([0.0, 0.0], [100.0, 100.0]);
    let tall = field.spawn(Look::First, [50.0, 160.0], Dot {});
    field.spawn(Look::First, [50.0, 900.0], Dot {});
    assert_eq!(list.begin(view).add(&field).len(), 0);
    field.sprite_mut(tall).unwrap().scale.y = 64.0;
    assert_eq!(
        instances(list.begin(view).add(&field))
            .iter()
            .map(|instance| instance.corners()[0].y)
            .collect::<Vec<_>>(),
        [96.0]
    );
    let giant = Sprite::new().with_scale([1.0, 64.0]);
    assert_eq!(
        list.begin(view)
            .sprite(&strip(1, 1.0), 0.0, [50.0, 160.0], giant)
            .sprite(&strip(1, 1.0), 0.0, [50.0, 900.0], giant)
            .len(),
        1
    );
}

#[test]
fn odd_views_are_harmless() {
    let mut field = dots();
    let mut list = DrawList::<()>::new();
    field.spawn_many(Look::First, (0..200).map(|x| ([x as f32 * 10.0, 0.0], Dot {})));
    let views = [
        Bounds::default(),
        Bounds::new(Vec2::NAN, Vec2::ONE),
        VIEW,
        Bounds::new([0.1, 0.1], [0.0, 0.0]),
        Bounds::new(Vec2::MIN, Vec2::MAX),
    ];
    assert_eq!(
        views.map(|view| list.begin(view).interpolate(f32::NAN).add(&field).len()),
        [1, 0, 200, 0, 200]
    );
}

#[test]
fn the_frame_does_not_jump_when_time_or_a_sprite_changes_speed() {
    let mut field = dots();
    let mut list = DrawList::<()>::new();
    let mut clock = Clock::new(100.0);
    let id = field.spawn(Look::First, [0.0, 0.0], Dot {});
    field.step(30.0 * 86_400.0);
    let mut frames = Vec::new();
    for frame in 0..300 {
        match frame {
            45 => clock.set_scale(0.3),
            120 => clock.set_scale(2.0),
            170 | 231 => field.sprite_mut(id).unwrap().speed *= 0.7,
            _ => {}
        }
        (0..clock.advance(0.01)).for_each(|_| field.step(clock.dt()));
        frames.push(instances(list.begin(VIEW).add(&field))[0].rect[0]);
    }
    let runs: Vec<_> = frames.chunk_by(u16::eq).collect();
    assert!(
        runs.len() > 20
            && runs.windows(2).all(|pair| pair[1][0] == (pair[0][0] + 1) % 4 && pair[0].len() >= 4),
        "{frames:?}"
    );
}

#[test]
fn corners_follow_pivot_flip_lean_and_rotation() {
    let clip =
        Clip::new(&Texture::external(4, 8).unwrap(), [Frame::new([0, 0, 4, 8], 1.0)]).unwrap();
    let top_left = |sprite| {
        instances(DrawList::<()>::new().begin(VIEW).sprite(&clip, 0.0, [100.0, 100.0], sprite))[0]
            .corners()[0]
            .round()
    };
    assert_eq!(top_left(Sprite::new()), Vec2::new(98.0, 92.0));
    assert_eq!(top_left(Sprite::new().with_scale([-2.0, 1.0])), Vec2::new(104.0, 92.0));
    assert_eq!(top_left(Sprite::new().with_lean(0.5)), Vec2::new(102.0, 92.0));
    assert_eq!(
        top_left(Sprite::new().with_rotation(std::f32::consts::FRAC_PI_2)),
        Vec2::new(108.0, 98.0)
    );
    assert_eq!(size_of::<Instance>(), 48);
}

#[test]
fn an_effect_lasts_one_frame() {
    let mut field = dots();
    let mut list = DrawList::<()>::new();
    field.spawn(Look::First, [0.0, 0.0], Dot {});
    let leans = [true, true, false].map(|windy| {
        if windy {
            list.begin(VIEW).add_with(&field, |instance| instance.lean += 1.0)
        } else {
            list.begin(VIEW).add(&field)
        };
        instances(&mut list)[0].lean
    });
    assert_eq!(leans, [1.0, 1.0, 0.0]);
}
