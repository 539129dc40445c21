use crate::reference::*;
use crate::stage::{Stage, color};
use bevy::camera::{CompositingSpace, Hdr, RenderTarget, Viewport, visibility::RenderLayers};
use bevy::prelude::*;
use bevy_sward::prelude::*;
use std::sync::{Arc, Mutex};
use sward::DrawList;
use sward_examples::medley::Medley;

#[test]
fn every_blend_mode_and_pose_matches_the_cpu_painter_with_y_up() {
    let mut stage = Stage::new().blending_in_srgb();
    stage.spawn(Field2d::from(jumble(-1.0)));
    assert_alike(
        &stage.picture(),
        &painted(DrawList::<()>::new().begin(shown()).add(&jumble(1.0)), shown()),
    );
}

#[test]
fn random_edits_rollbacks_and_a_month_match_the_cpu_painter() {
    let (mut stage, medley) =
        (Stage::new().blending_in_srgb(), Arc::new(Mutex::new(Medley::new(4))));
    let drawn = medley.clone();
    stage.spawn(
        Field2d::<Thing>::new(16.0).with_drawing(move |_, list| drawn.lock().unwrap().draw(list)),
    );
    for frame in 0..40 {
        medley.lock().unwrap().advance();
        let view = medley.lock().unwrap().view(SIZE);
        let scale = vec3(view.size().x / SIZE[0] as f32, view.size().y / SIZE[1] as f32, 1.0);
        stage.insert(
            stage.camera,
            Transform::from_translation(view.center().to_bevy().extend(0.0)).with_scale(scale),
        );
        stage.app.update();
        if frame % 4 == 3 {
            let mut list = DrawList::<()>::with_y_up();
            medley.lock().unwrap().draw(list.begin(view));
            let flipped = sward::Bounds {
                min: [view.min.x, view.max.y].into(),
                max: [view.max.x, view.min.y].into(),
            };
            assert_alike(&stage.picture(), &painted(&mut list, flipped));
        }
    }
}

#[test]
fn a_row_looks_as_bevys_sprite_does_through_every_kind_of_camera() {
    let (mut stage, tint) = (Stage::new(), [230, 120, 40, 140]);
    stage.spawn(Field2d::from(field_of(&block(20, 20, tint), [[-40.0, -10.0]])));
    stage.spawn((
        Sprite::from_color(color(tint), Vec2::splat(20.0)),
        Transform::from_xyz(40.0, 0.0, 0.0),
    ));
    let mut seen = Vec::new();
    let mut check = |stage: &mut Stage| {
        let [row, sprite, behind] = stage.colors([[-40, 0], [40, 0], [0, 0]]);
        assert!(
            row != behind && row.iter().zip(sprite).all(|(a, b)| a.abs_diff(b) <= 2),
            "{row:?} {sprite:?}"
        );
        seen.push(row);
    };
    check(&mut stage);
    stage.insert(stage.camera, Msaa::Sample4);
    check(&mut stage);
    stage.insert(stage.camera, Hdr);
    check(&mut stage);
    for space in [CompositingSpace::Srgb, CompositingSpace::Oklab] {
        stage.insert(stage.camera, space);
        check(&mut stage);
    }
    assert!(seen[2] != seen[3] && seen[3] != seen[4], "the spaces blend alike: {seen:?}");
}

#[test]
fn multiplying_by_white_changes_nothing_and_by_grey_keeps_the_hue_in_every_space() {
    let mut stage = Stage::new();
    for (x, grey) in [(-40.0, 255), (40.0, 128)] {
        let shade = block(20, 20, [grey, grey, grey, 255]).with_blend(sward::Blend::Multiply);
        stage.spawn(Field2d::from(field_of(&shade, [[x, -10.0]])));
    }
    stage.insert(stage.camera, Hdr);
    for space in [CompositingSpace::Linear, CompositingSpace::Srgb, CompositingSpace::Oklab] {
        stage.insert(stage.camera, space);
        let [white, grey, behind] = stage.colors([[-40, 0], [40, 0], [0, 0]]);
        assert!(
            white.iter().zip(behind).all(|(a, b)| a.abs_diff(b) <= 2),
            "{space:?}: {white:?} {behind:?}"
        );
        assert!(grey[1] < behind[1] && grey[0] + 9 < grey[1], "{space:?}: {grey:?} {behind:?}");
    }
}

#[test]
fn a_camera_that_is_moved_turned_and_zoomed_sees_the_rows_in_its_corners() {
    let mut stage = Stage::new();
    let places =
        (0..40_000).map(|at| [(at % 200 * 8) as f32 + 4200.0, (at / 200 * 8) as f32 - 3800.0]);
    stage.spawn(Field2d::from(field_of(&block(9, 9, RED), places)));
    let turned =
        Transform::from_xyz(5000.0, -3000.0, 0.0).with_rotation(Quat::from_rotation_z(0.7));
    let wide = OrthographicProjection { scale: 3.0, ..OrthographicProjection::default_2d() };
    stage.insert(stage.camera, (turned, Projection::from(wide)));
    assert!(stage.picture().pixels.iter().all(|&pixel| pixel == RED));
}

#[test]
fn each_camera_draws_its_own_layers_in_its_own_viewport() {
    let mut stage = Stage::new();
    let half = |left, order| Camera {
        viewport: Some(Viewport {
            physical_position: uvec2(left, 0),
            physical_size: uvec2(128, 192),
            ..default()
        }),
        clear_color: if order == 0 { ClearColorConfig::Default } else { ClearColorConfig::None },
        order,
        ..default()
    };
    stage.insert(stage.camera, half(0, 0));
    let target = RenderTarget::from(stage.target.clone());
    stage.spawn((Camera2d, Msaa::Off, half(128, 1), target, RenderLayers::layer(3)));
    let mut spawn = |color, y, layers: &[usize]| {
        stage.spawn((
            Field2d::from(field_of(&block(20, 20, color), [[0.0, y]])),
            RenderLayers::from_layers(layers),
        ))
    };
    spawn(RED, 30.0, &[0]);
    spawn(GREEN, -10.0, &[3]);
    spawn(BLUE, -50.0, &[0, 3]);
    assert_eq!(stage.colors([[-64, 40], [-64, 0], [-64, -40]]), [RED, BACKGROUND, BLUE]);
    assert_eq!(stage.colors([[64, 40], [64, 0], [64, -40]]), [BACKGROUND, GREEN, BLUE]);
}

#[test]
fn a_field_is_hidden_with_its_parent_and_goes_when_it_is_despawned() {
    let mut stage = Stage::new();
    let parent = stage.spawn(Visibility::Hidden);
    stage.spawn((Field2d::from(field_of(&block(20, 20, RED), [[0.0, -10.0]])), ChildOf(parent)));
    assert_eq!(stage.colors([[0, 0]]), [BACKGROUND]);
    stage.insert(parent, Visibility::Visible);
    assert_eq!(stage.colors([[0, 0]]), [RED]);
    stage.app.world_mut().despawn(parent);
    assert_eq!(stage.colors([[0, 0]]), [BACKGROUND]);
}

#[test]
fn a_material_follows_its_uniforms_and_survives_hooks_that_do_not_compile() {
    let mut stage = Stage::new();
    let paint = RowMaterial::new("paint").with_uniform("ink", [0.0, 1.0, 0.0, 1.0]);
    let gives = |color| {
        let source = format!("fn fragment(own: Fragment) -> vec4f {{ return {color}; }}");
        MaterialHooks::new(&paint, Hooks::new().with_fragment(source))
    };
    let field = field_of(&block(20, 20, RED).with_material(&paint), [[0.0, -10.0]]);
    let entity = stage.spawn((Field2d::from(field), gives("ink")));
    assert_eq!(stage.colors([[0, 0]]), [GREEN]);
    stage.insert(entity, gives("crimson"));
    paint.set("ink", [0.0, 0.0, 1.0, 1.0]);
    assert_eq!(stage.colors([[0, 0]]), [BLUE]);
    stage.insert(entity, gives("own.color"));
    assert_eq!(stage.colors([[0, 0]]), [RED]);
}
