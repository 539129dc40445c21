use crate::reference::*;
use crate::stage::{Stage, color};
use crate::support::dice::Dice;
use bevy::prelude::*;
use bevy::sprite::Anchor;
use bevy_sward::prelude::*;
use sward::DrawList;

/// Sets 150 posts among a jumble of rows, each by `spawn` with its feet and its colour.
fn check_posts(mut stage: Stage, mut spawn: impl FnMut(&mut Stage, Vec2, Color)) {
    let (mut dice, mut expected) = (Dice(3), DrawList::<()>::new());
    expected.begin(shown()).add(&jumble(1.0));
    stage.spawn(Field2d::from(jumble(-1.0)));
    for index in 0..150 {
        // At no row's y, nor another post's.
        let feet = vec2(dice.between(-120.0, 120.0).round(), index as f32 - 75.25);
        let tint = [dice.below(256) as u8, dice.below(256) as u8, 200, 255];
        spawn(&mut stage, feet, color(tint));
        expected.sprite(&block(6, 30, tint), 0.0, [feet.x, -feet.y], RowSprite::new());
    }
    assert_alike(&stage.picture(), &painted(&mut expected, shown()));
}

fn post(color: Color) -> Sprite {
    Sprite::from_color(color, vec2(6.0, 30.0))
}

#[test]
fn y_sorted_sprites_stand_among_the_rows() {
    check_posts(Stage::new().blending_in_srgb(), |stage, feet, color| {
        stage.spawn((
            post(color),
            YSort::feet(-15.0),
            Transform::from_xyz(feet.x, feet.y + 15.0, 0.0),
        ));
    });
}

#[test]
fn so_do_children_of_a_moved_and_scaled_parent() {
    let mut stage = Stage::new().blending_in_srgb();
    let parent = stage.spawn((
        Transform::from_xyz(7.0, 30.0, 200.0).with_scale(vec3(1.0, 1.0, 4.0)),
        Visibility::default(),
    ));
    check_posts(stage, |stage, feet, color| {
        let at = Transform::from_xyz(feet.x - 7.0, feet.y - 30.0, 0.0);
        stage.spawn((post(color), Anchor::BOTTOM_CENTER, YSort::default(), at, ChildOf(parent)));
    });
}

#[test]
fn so_do_sprites_that_the_game_sorts_its_own_way() {
    let mut stage = Stage::new().blending_in_srgb();
    stage.app.insert_resource(YSortSettings::new(-5000.0..5000.0, -5.0..5.0));
    check_posts(stage, |stage, feet, color| {
        stage.spawn((
            post(color),
            Anchor::BOTTOM_CENTER,
            Transform::from_translation(feet.extend(-feet.y * 0.001)),
        ));
    });
}

#[test]
fn so_do_opaque_and_blended_meshes() {
    use bevy::sprite_render::AlphaMode2d::{Blend, Opaque};
    let mut stage = Stage::new().blending_in_srgb();
    let mesh = stage.app.world_mut().add_asset::<Mesh>(Rectangle::new(6.0, 30.0));
    let mut modes = [Opaque, Opaque, Blend].into_iter().cycle();
    check_posts(stage, |stage, feet, color| {
        let material = ColorMaterial { color, alpha_mode: modes.next().unwrap(), ..default() };
        let material = MeshMaterial2d::<ColorMaterial>(stage.app.world_mut().add_asset(material));
        stage.spawn((
            Mesh2d(mesh.clone()),
            material,
            YSort::feet(-15.0),
            Transform::from_xyz(feet.x, feet.y + 15.0, 0.0),
        ));
    });
}

#[test]
fn flat_layers_and_sprites_outside_the_range_go_by_z() {
    let mut stage = Stage::new();
    let strip = |color, width: u32| field_of(&block(width, 40, color), [[0.0, -20.0]]);
    let sprite = |tint, width, z| {
        (Sprite::from_color(color(tint), vec2(width, 40.0)), Transform::from_xyz(0.0, 0.0, z))
    };
    // Each is narrower than the one behind it.
    stage.spawn(sprite(RED, 240.0, -3.0));
    stage.spawn(
        Field2d::from(strip(GREEN, 200))
            .with_drawing(|field, list| _ = list.add_unsorted(field, f32::MAX)),
    );
    stage.spawn(sprite(BLUE, 160.0, 0.0));
    stage.spawn(Field2d::from(strip(RED, 120)));
    stage.spawn(sprite(BLUE, 80.0, 700.0));
    stage.spawn(Field2d::from(strip(GREEN, 40)).with_flat_z(2000.0));
    stage.spawn(sprite(RED, 20.0, 901.0));
    assert_eq!(
        stage.colors([110, 90, 70, 50, 30, 15, 0].map(|x| [x, 0])),
        [RED, GREEN, BLUE, RED, BLUE, GREEN, RED]
    );
}
