//! Materials, sprites' data, fields drawn twice and lists in which y points up, against the plain list.

use crate::{clips::strip, dice::Dice, draw_list::instances};
use sward::{Command, Instance, Material, Tile, TileLayer, Tileset, Work, prelude::*};

table! { struct Dot { mark: u8 } enum Look { First, Second, Hidden } }

const VIEW: Bounds = Bounds { min: Vec2::new(-80.0, -30.0), max: Vec2::new(90.0, 70.0) };

/// With y and rotations times `down`. Each row's data is its mark.
fn dots(rows: usize, down: f32, has_poses: bool) -> Field<Dot> {
    let (mut field, mut dice) = (Field::new(16.0), Dice(3));
    field.rules(Look::First).clip(strip(4, 0.1));
    field.rules(Look::Second).clip(strip(2, 0.1));
    for row in 0..rows {
        let (mark, at) = (dice.bits() as u8, dice.point(Vec2::splat(-120.0), Vec2::splat(120.0)));
        let posed = Sprite::new()
            .with_scale([2.0, -1.5])
            .with_lean(0.4)
            .with_rotation(down * dice.between(0.0, 6.0));
        let sprite =
            if has_poses && row % 2 == 0 { posed } else { Sprite::new() }.with_data([mark, 1, 2]);
        field.spawn(
            Look::ALL[row % 3],
            Body::at(at * Vec2::new(1.0, down)).with_sprite(sprite),
            Dot { mark },
        );
    }
    field
}

/// A few rows move in most frames, so that a list is patched, and all in some, so that it is filled afresh.
fn play(field: &mut Field<Dot>, frame: usize, down: f32) {
    field
        .select(if frame % 4 == 3 { 0..3000 } else { frame * 9..frame * 9 + 9 })
        .move_by([1.0, 3.0 * down]);
    field.step(0.04);
}

#[test]
fn batches_are_cut_at_materials_and_a_clips_own_comes_before_its_fields() {
    let (clip, own, general) = (strip(1, 1.0), Material::new("own"), Material::new("general"));
    let mut field = Field::<Dot>::new(16.0);
    field.rules(Look::First).clip(&clip);
    for (y, look) in [Look::First, Look::First, Look::Second, Look::First].into_iter().enumerate() {
        field.spawn(look, [0.0, y as f32], Dot::default());
    }
    let mut list = DrawList::<()>::new();
    let mut batches = |field: &Field<Dot>| -> Vec<_> {
        let name = |command| {
            if let Command::Batch(batch) = command {
                batch.material.map_or("", Material::name).to_owned()
            } else {
                unreachable!()
            }
        };
        list.begin(VIEW).add(field).commands().map(name).collect()
    };
    field.set_material(&general);
    assert_eq!(batches(&field), ["general"]);
    field.rules(Look::Second).clip(clip.with_material(&own));
    assert_eq!(batches(&field), ["general", "own", "general"]);
    field.set_material(None);
    assert_eq!(batches(&field), ["", "own", ""]);
    let key = general.key();
    drop(general);
    assert!(!key.is_alive() && own.key().is_alive() && key != own.key());
}

#[test]
fn a_materials_reach_keeps_sprites_in_the_list() {
    let mut field = Field::<Dot>::new(16.0);
    field.rules(Look::First).clip(strip(1, 1.0));
    field.spawn(Look::First, [VIEW.max.x + 300.0, 0.0], Dot::default());
    for (reach, listed) in [(0.0, 0), (300.0, 1)] {
        field.set_material(&Material::new("far").with_reach(reach));
        assert_eq!(DrawList::<()>::new().begin(VIEW).add(&field).len(), listed);
    }
}

#[test]
fn each_sprite_carries_its_data_and_an_effect_is_told_its_row() {
    let (mut field, mut list) = (dots(3000, 1.0, false), DrawList::<()>::new());
    for frame in 0..12 {
        play(&mut field, frame, 1.0);
        let mut seen = 0;
        list.begin(VIEW).add_each(&field, |id, sprite| {
            assert_eq!(
                (sprite.position, sprite.data),
                (field.position(id).unwrap(), [*field.get(id).unwrap().mark, 1, 2])
            );
            (sprite.flash, seen) = (7, seen + 1);
        });
        assert!(
            seen > 500
                && seen == list.len()
                && instances(&mut list).iter().all(|sprite| sprite.flash == 7)
        );
    }
}

#[test]
fn a_field_drawn_again_shows_the_other_clip_wherever_that_reaches_the_view() {
    let large =
        Clip::strip(&Texture::external(60, 60).unwrap(), 1, 1.0).unwrap().with_anchor([0.5, 0.5]);
    let (mut field, mut list) = (dots(3000, 1.0, false), DrawList::<()>::new());
    for frame in 0..12 {
        play(&mut field, frame, 1.0);
        let all = instances(list.begin(VIEW).add(&field).add_as(&field, &large, f32::MAX));
        let own = instances(DrawList::<()>::new().begin(VIEW).add(&field));
        let (shadows, rest) = all.split_at(all.len() - own.len());
        assert!(rest == own && shadows.iter().all(|shadow| shadow.rect == [0, 0, 60, 60]));
        let has_shadow = |at: Vec2| shadows.iter().any(|shadow| shadow.position == at);
        assert!(field.query((Look::First, VIEW.expand(30.0))).positions().all(has_shadow));
        assert!(!field.query(Look::Hidden).positions().any(has_shadow));
    }
    // Or it would still be moving.
    field.step(0.0);
    let mut again = || {
        Work::measure(|| _ = list.begin(VIEW).add(&field).add_as(&field, &large, f32::MAX))
            .sprites_filled
    };
    let filled = [again(), again(), again()];
    assert!(filled[2] < 200, "{filled:?}");
}

#[test]
fn with_y_up_a_mirrored_world_gives_the_mirrored_picture() {
    let mut trees = TileLayer::new(
        &Tileset::from_grid(&Texture::external(8, 8).unwrap(), [8, 8]).unwrap(),
        [8.0, 8.0],
    )
    .y_sorted();
    (0..16).for_each(|place| {
        trees.set(
            [place - 5, place / 2],
            Tile::new(0).with_flips([1, 2, 4].map(|bit| place & bit != 0)),
        )
    });
    for has_poses in [false, true] {
        let mut sides = [(1.0, DrawList::new()), (-1.0, DrawList::with_y_up())]
            .map(|(down, list)| (down, list, dots(3000, down, has_poses)));
        for frame in 0..12 {
            let [plain, mirrored] = sides.each_mut().map(|(down, list, field)| {
                let turn = |at: Vec2| at * Vec2::new(1.0, *down);
                play(field, frame, *down);
                let view = Bounds::new(
                    turn(VIEW.min).min(turn(VIEW.max)),
                    turn(VIEW.min).max(turn(VIEW.max)),
                );
                list.begin(view)
                    .interpolate(0.5)
                    .add_tiles(&trees, 0.0)
                    .add(field)
                    .mark(20.0 * *down, ());
                list.sprite(
                    &strip(1, 1.0),
                    0.0,
                    turn(Vec2::new(3.0, 9.0)),
                    Sprite::new().with_lean(1.0),
                );
                let corners = |sprite: &Instance| Some(sprite.corners().map(turn));
                let commands = list.commands().flat_map(|command| match command {
                    Command::Batch(batch) => batch.instances.iter().map(corners).collect(),
                    Command::Mark(()) => vec![None],
                });
                commands.collect::<Vec<_>>()
            });
            assert!(plain.len() > 500 && plain == mirrored, "frame {frame}");
        }
    }
}

#[cfg(feature = "serde")]
#[test]
fn a_sprites_data_is_saved() {
    use sward::{Save, World};
    let (game, mut loaded) = (
        World::with_resources((dots(9, 1.0, true),)),
        World::with_resources((dots(0, 1.0, true),)),
    );
    loaded.load_bytes(&game.to_bytes().unwrap()).unwrap();
    assert_eq!(loaded, game);
    for sprite in [Sprite::new().with_variant(3), Sprite::new().with_data([0, 0, 9])] {
        assert_eq!(
            serde_json::from_str::<Sprite>(&serde_json::to_string(&sprite).unwrap()).unwrap(),
            sprite
        );
    }
}

#[test]
fn another_clip_goes_with_an_effect_in_any_order() {
    let large = Clip::strip(&Texture::external(60, 60).unwrap(), 1, 1.0).unwrap();
    let (mut field, mut list) = (dots(3000, 1.0, false), DrawList::<()>::new());
    for frame in 0..12 {
        play(&mut field, frame, 1.0);
        let is_flat = frame % 6 < 3;
        let style = if is_flat { sward::Style::new().unsorted(0.0) } else { sward::Style::new() };
        let style = style
            .with_clip(&large)
            .with_effect(|id, sprite| sprite.lean = field.position(id).unwrap().x);
        let found = instances(list.begin(VIEW).add_styled(&field, style));

        let mut expected = instances(DrawList::<()>::new().begin(VIEW).add_as(&field, &large, 0.0));
        expected.iter_mut().for_each(|sprite| sprite.lean = sprite.position.x);
        if !is_flat {
            expected.sort_by(|a, b| a.position.y.total_cmp(&b.position.y));
        }
        assert!(found.len() > 500 && found == expected, "frame {frame}");
    }
}
