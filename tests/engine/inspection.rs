//! Picking, the overlay, and rows as text.

use crate::dice::Dice;
use sward::{Command, Hidden, Instance, Overlay, Random, Style, Work, prelude::*};

table! {
    struct Imp { health: u8 }
    enum Mood { Calm, Cross, Unseen }
    tags Mark { Fogged }
}

fn instances(list: &mut DrawList) -> Vec<Instance> {
    let batches = list.commands().filter_map(|command| match command {
        Command::Batch(batch) => Some(batch.instances.to_vec()),
        _ => None,
    });
    batches.flatten().collect()
}

/// Where `point` is along the two edges of a sprite, as shares of them.
fn shares(instance: &Instance, point: Vec2) -> Vec2 {
    let [origin, right, _, below] = instance.corners();
    glam::Mat2::from_cols(right - origin, below - origin).inverse() * (point - origin)
}

#[test]
fn a_pick_is_the_last_sprite_drawn_that_has_a_pixel_there() {
    let mut dice = Dice(1);
    let pixels: Vec<u8> = (0..24 * 8).flat_map(|_| [9, 9, 9, 255 * dice.below(2) as u8]).collect();
    let clip = Clip::strip(&Texture::new(24, 8, pixels.clone()).unwrap(), 3, 0.1).unwrap();
    let mut hits = 0;
    for round in 0..8 {
        let mut imps = Field::<Imp>::new(16.0);
        let mut list = if round % 2 == 0 { DrawList::new() } else { DrawList::with_y_up() };
        imps.rules(Mood::Calm).clip(clip.clone());
        let imp = |number: u8| {
            let sprite = Sprite::new().with_data([number, 0, 0]).with_phase(dice.between(0.0, 1.0));
            let size = [1.0, -2.0, 1.0, 9.0][dice.below(4) as usize];
            let sprite = sprite
                .with_scale([size, 1.5])
                .with_rotation(dice.between(0.0, 6.0))
                .with_height(dice.between(0.0, 30.0));
            (
                Body::at(dice.point(Vec2::ZERO, Vec2::splat(150.0)).round()).with_sprite(sprite),
                Imp { health: number },
            )
        };
        imps.spawn_many(Mood::Calm, (0..=255).map(imp));
        imps.select(..40).tag(Mark::Fogged, 9.0);
        imps.step(0.1);
        imps.select(30..90).move_by([25.0, -40.0]);
        imps.step(0.13);
        let style =
            Style::new().except(Mark::Fogged).in_wind(sward::Wind::new(0.7).at(f64::from(round)));
        list.begin(Bounds::new([-200.0, -200.0], [300.0, 300.0]))
            .interpolate(0.3)
            .add_styled(&imps, style);
        let drawn = instances(&mut list);
        for _ in 0..300 {
            let point = dice.point(Vec2::splat(-20.0), Vec2::splat(170.0));
            let front = drawn.iter().rev().find(|own| {
                let texel = (shares(own, point) * 8.0).floor();
                let index = texel.y * 24.0 + f32::from(own.rect[0]) + texel.x;
                texel.min_element() >= 0.0
                    && texel.max_element() < 8.0
                    && pixels[4 * index as usize + 3] > 0
            });
            let picked = list.pick(&imps, point).map(|id| *imps.get(id).unwrap().health);
            assert_eq!(picked, front.map(|own| own.data[0]), "round {round}, at {point}");
            hits += usize::from(picked.is_some());
        }
        assert_eq!(list.pick(&imps, Vec2::NAN), None);
    }
    assert!(hits > 800, "{hits}");
}

fn square() -> Clip {
    Clip::strip(&Texture::external(8, 8).unwrap(), 1, 1.0).unwrap()
}

#[test]
fn a_pick_costs_the_rows_near_it() {
    let (mut imps, mut list) = (Field::<Imp>::new(16.0), DrawList::<()>::new());
    imps.rules(Mood::Calm).clip(square());
    let spots = (0..90_000).map(|index| [index % 300, index / 300].map(|part| part as f32 * 8.0));
    imps.spawn_many(Mood::Calm, spots.map(|at| (at, Imp::default())));
    imps.reserve(0);
    list.begin(Bounds::new([0.0, 0.0], [2400.0, 2400.0])).add(&imps);
    let mut id = None;
    let work = Work::measure(|| id = list.pick(&imps, [801.0, 798.0]));
    assert_eq!(imps.position(id.unwrap()), Some(Vec2::splat(800.0)));
    assert!(work.entries_tested + work.sprites_played < 200, "{work:?}");
}

#[test]
fn a_list_says_why_a_row_is_not_drawn() {
    let (mut imps, mut list) = (Field::<Imp>::new(16.0), DrawList::<()>::new());
    imps.rules(Mood::Calm).clip(square());
    let plain = Body::at([50.0, 50.0]);
    let cases = [
        (Mood::Calm, plain, None),
        (Mood::Calm, plain, Some(Hidden::Dead)),
        (Mood::Calm, plain, Some(Hidden::Filtered)),
        (Mood::Unseen, plain, Some(Hidden::NoClip)),
        (Mood::Calm, Body::at(Vec2::NAN), Some(Hidden::Nowhere)),
        (Mood::Calm, Body::at([500.0, 50.0]), Some(Hidden::OutOfView)),
        (Mood::Calm, Body::at([50.0, -1.0]), Some(Hidden::OutOfView)),
        (
            Mood::Calm,
            plain.with_sprite(Sprite::new().with_tint([255, 255, 255, 0])),
            Some(Hidden::Clear),
        ),
        (Mood::Calm, plain.with_sprite(Sprite::new().with_scale([0.0, 1.0])), Some(Hidden::NoArea)),
    ];
    let ids = cases.map(|(state, body, _)| imps.spawn(state, body, Imp::default()));
    imps.despawn(ids[1]);
    imps.tag(ids[2], Mark::Fogged, 1.0);
    list.begin(Bounds::new([0.0, 0.0], [100.0, 100.0])).add_as(&imps, &square(), 0.0);
    assert_eq!(list.why_hidden(&imps, ids[0]), Some(Hidden::NotAdded));
    list.add_styled(&imps, Style::new().except(Mark::Fogged));
    assert_eq!(ids.map(|id| list.why_hidden(&imps, id)), cases.map(|case| case.2));
}

#[test]
fn the_overlay_draws_each_hitbox_along_its_edge() {
    let (mut dice, mut parts) = (Dice(2), Overlay::NONE);
    (parts.hitboxes, parts.line) = (true, Some(0.2));
    for round in 0..60 {
        let (size, offset) = (dice.between(2.0, 20.0), dice.direction() * 5.0);
        let hitbox = match round % 3 {
            0 => Hitbox::circle(size).with_offset(offset),
            1 => Hitbox::rect(size, 7.0).with_offset(offset).rotated(dice.between(0.0, 6.0)),
            _ => Hitbox::capsule(offset, dice.direction() * size, 3.0),
        };
        // What can be read of a hitbox tells how far any point is from its edge.
        let to_edge = |point: Vec2| {
            let beyond = Vec2::from_angle(-hitbox.angle()).rotate(point - hitbox.offset()).abs()
                - hitbox.size() / 2.0;
            beyond.max(Vec2::ZERO).length() + beyond.max_element().min(0.0) - hitbox.radius()
        };
        let mut imps = Field::<Imp>::new(16.0);
        imps.spawn(Mood::Unseen, Body::at([0.0, 0.0]).with_hitbox(hitbox), Imp::default());
        let mut list = if round % 2 == 0 { DrawList::new() } else { DrawList::with_y_up() };
        list.begin(Bounds::centered([0.0, 0.0], [99.0, 99.0])).add_overlay(&imps, parts);
        let lines = instances(&mut list);
        assert!(
            lines.iter().flat_map(Instance::corners).all(|corner| to_edge(corner).abs() < 0.15)
        );
        for _ in 0..20 {
            let from = hitbox.offset() + dice.direction() * 60.0;
            let on_edge = imps.cast(Ray::between(from, hitbox.offset()), ..).unwrap().position;
            assert!(to_edge(on_edge).abs() < 1e-3);
            assert!(lines.iter().any(|line| {
                let share = shares(line, on_edge);
                (-0.1..1.1).contains(&share.x) && (-0.5..1.5).contains(&share.y)
            }));
        }
    }
}

#[test]
fn the_overlay_covers_just_the_walls_and_points_along_routes() {
    let (mut walls, mut dice) = (TileMap::new([30, 30], [8.0, 8.0]), Dice(3));
    walls.fill((0..200).map(|_| [(); 2].map(|()| 1 + dice.below(29) as i32)), Layers::ALL);
    let (mut list, mut routes) = (DrawList::new(), FlowField::new());
    list.begin(walls.bounds()).add_overlay(&walls, Overlay::ALL);
    let boxes = instances(&mut list);
    for tile in walls.tiles_in(walls.bounds()) {
        let covers = |own: &&Instance| {
            Bounds::new(Vec2::ZERO, Vec2::ONE).contains(shares(own, walls.bounds_of(tile).center()))
        };
        assert_eq!(
            boxes.iter().filter(covers).count(),
            usize::from(walls.solid(tile) != Layers::NONE)
        );
    }

    routes.aim(&walls, [4.0, 4.0]);
    routes.finish();
    list.begin(walls.bounds()).add_overlay(&routes, Overlay::ALL);
    let along =
        |own: &&Instance| routes.direction(own.position).dot(Vec2::from_angle(own.rotation)) > 0.95;
    assert!(instances(&mut list).iter().filter(along).count() > 500);

    for view in [Bounds::centered([0.0, 0.0], [1e9, 1e9]), Bounds::new(Vec2::NAN, Vec2::NAN)] {
        list.begin(view).add_overlay((&Field::<Imp>::new(1.0), &walls, &routes), Overlay::ALL);
        assert!(list.len() < 300);
    }
}

#[test]
fn a_row_and_its_rules_can_be_read() {
    let mut imps = Field::<Imp>::new(16.0);
    let rules = imps
        .rules(Mood::Cross)
        .clip(square().with_name("stamp"))
        .after(Random(1).between(2.0..4.0), Mood::Calm)
        .fade_out(0.5);
    let rules = format!("{rules:?}");
    for part in ["Cross", "stamp", "after: 2 to 4 s", "next: Calm", "fade_out: 0.5"] {
        assert!(rules.contains(part), "{rules}");
    }
    let id = imps.spawn(Mood::Cross, [3.0, 4.0], Imp { health: 17 });
    imps.set_time_left(id, 3.0);
    imps.tag(id, Mark::Fogged, 5.0);
    imps.step(1.0);
    let text = imps.describe(id);
    for part in
        ["Cross for 1 s, then Calm in 2 s", "Fogged for 4 s more", "[3, 4]", "stamp", "health: 17"]
    {
        assert!(text.contains(part), "{text}");
    }
    imps.despawn(id);
    assert!(imps.describe(id).ends_with("is dead"));
}
