use super::gpu::{Gpu, PLAIN};
use super::{Target, View, wgpu};
use crate::game::{Game, art};
use crate::meadow::land::Land;
use crate::reference::*;
use sward::{Assets, prelude::*};
use sward_examples::medley::Medley;
use sward_wgpu::{RenderError, orthographic};
use wgpu::TextureFormat::{Rgba8UnormSrgb, Rgba16Float};

#[test]
fn every_blend_mode_and_pose_matches_the_cpu_painter() {
    let mut list = DrawList::new();
    list.begin(shown()).add(&jumble(1.0));
    assert_alike(&Gpu::new().draw(&mut list), &painted(&mut list, shown()));
}

#[test]
fn the_grass_demo_matches_the_cpu_painter_as_it_plays() {
    let mut game = Game::new(Land { seed: 1, tufts: 5000 }, Assets::new(art::embedded())).unwrap();
    let (mut gpu, mut list) = (Gpu::new(), DrawList::new());
    for _ in 0..6 {
        (0..90).for_each(|_| game.tick(game.tour_input()));
        let shown = game.view(SIZE.map(|side| side as f32).into(), 2.0, 0.5);
        game.draw(&mut list, shown, 0.5);
        assert_alike(&gpu.draw_in(&mut list, shown), &painted(&mut list, shown));
    }
}

#[test]
fn random_edits_rollbacks_a_month_and_a_lost_device_match_the_cpu_painter() {
    let (mut gpu, mut medley, mut list) = (Gpu::new(), Medley::new(3), DrawList::new());
    for frame in 0..70 {
        if frame == 50 {
            gpu = Gpu { view: gpu.view, ..Gpu::new() };
        }
        medley.advance();
        let shown = medley.view(SIZE);
        medley.draw(list.begin(shown));
        assert_alike(&gpu.draw_in(&mut list, shown), &painted(&mut list, shown));
    }
}

#[test]
fn what_is_drawn_at_a_mark_stands_among_the_rows() {
    let (mut gpu, field, post) = (Gpu::new(), jumble(1.0), block(30, 90, RED));
    let places = [[-60.0, -20.5], [0.0, 40.5], [10.0, 40.7], [70.0, 200.0]];
    let (mut list, mut expected) = (DrawList::new(), DrawList::<()>::new());
    list.begin(shown()).add(&field);
    expected.begin(shown()).add(&field);
    let mut posts = Vec::new();
    for (index, at) in places.into_iter().enumerate().rev() {
        list.mark(at[1], places.len() - 1 - index);
        expected.sprite(&post, 0.0, at, Sprite::new());
        let mut own = DrawList::new();
        gpu.prepare(own.begin(shown()).sprite(&post, 0.0, at, Sprite::new()), PLAIN).unwrap();
        posts.push(std::mem::take(&mut gpu.view));
    }
    let mut view = View::new();
    gpu.renderer.prepare(&mut view, &mut list, orthographic(shown()), PLAIN).unwrap();
    assert_eq!(view.marks(), [3, 2, 1, 0]);
    assert_eq!(view.parts().collect::<Vec<_>>(), [0, 1, 3]);
    let drawn = gpu.picture(|pass| view.render(pass, |pass, &post| posts[post].render(pass, |_, ()| {})));
    assert_alike(&drawn, &painted(&mut expected, shown()));
}

#[test]
fn two_views_share_a_pass() {
    let (mut gpu, field) = (Gpu::new(), jumble(1.0));
    let mut list = DrawList::<()>::new();
    // Each half of the picture shows the other half of the world.
    let views = [64.0, -64.0].map(|x| {
        let (mut view, half) = (View::new(), Bounds::centered([x, 0.0], [128.0, 192.0]));
        gpu.renderer.prepare(&mut view, list.begin(half).add(&field), orthographic(half), PLAIN).unwrap();
        view
    });
    let drawn = gpu.picture(|pass| {
        for (view, left) in views.iter().zip([0.0, 128.0]) {
            pass.set_viewport(left, 0.0, 128.0, 192.0, 0.0, 1.0);
            view.render(pass, |_, ()| {});
        }
    });
    let mut expected = painted(list.begin(shown()).add(&field), shown());
    expected.pixels.chunks_mut(256).for_each(|line| line.rotate_left(128));
    assert_alike(&drawn, &expected);
}

/// An opaque colour, half-clear white and a half-covered column of pixels, on black.
fn swatches(gpu: &mut Gpu, format: wgpu::TextureFormat, samples: u32) -> wgpu::Texture {
    let mut list = DrawList::new();
    list.begin(shown())
        .sprite(&block(8, 8, [200, 100, 20, 255]), 0.0, [-20.0, 4.0], Sprite::new())
        .sprite(&block(8, 8, [255, 255, 255, 128]), 0.0, [0.0, 4.0], Sprite::new())
        .sprite(&block(8, 8, [255; 4]), 0.0, [24.49, 4.0], Sprite::new());
    gpu.prepare(&mut list, Target::new(format).with_samples(samples)).unwrap();
    gpu.drawn(format, samples, wgpu::Color::BLACK, |pass| gpu.render(pass))
}

#[track_caller]
fn assert_swatches(picture: &crate::support::picture::Picture, clear: u8, edge: u8) {
    for (x, expected) in [(108, [200, 100, 20]), (128, [clear; 3]), (148, [edge; 3])] {
        let found = picture.get(x, 96);
        assert!(found.iter().zip(expected).all(|(a, b)| a.abs_diff(b) <= 1), "{found:?} for {expected:?}");
    }
}

#[test]
fn srgb_targets_blend_in_linear_light_and_msaa_smooths_edges() {
    let mut gpu = Gpu::new();
    // Half of white's light is 188 in sRGB.
    for (format, samples, clear, edge) in
        [(PLAIN, 1, 128, 255), (PLAIN, 4, 128, 128), (Rgba8UnormSrgb, 1, 188, 255), (Rgba8UnormSrgb, 4, 188, 188)]
    {
        let texture = swatches(&mut gpu, format, samples);
        assert_swatches(&gpu.read(&texture), clear, edge);
    }
}

#[test]
fn a_target_of_any_format_can_be_imported_and_drawn() {
    let mut gpu = Gpu::new();
    for (format, clear) in [(PLAIN, 128), (Rgba8UnormSrgb, 188), (Rgba16Float, 188)] {
        let texture = swatches(&mut gpu, format, 1);
        let clip = Clip::strip(&gpu.renderer.import_target(&texture).unwrap(), 1, 1.0).unwrap();
        let mut list = DrawList::new();
        list.begin(shown()).sprite(&clip, 0.0, [0.0, 96.0], Sprite::new());
        assert_swatches(&gpu.draw(&mut list), clear, 255);
    }
}

#[test]
fn a_clear_target_looks_as_its_sprites_would_have() {
    let (mut gpu, mut list) = (Gpu::new(), DrawList::new());
    let glow = block(60, 60, [90, 40, 0, 200]).with_blend(Blend::Additive);
    list.begin(shown())
        .sprite(&block(60, 60, [250, 20, 200, 100]), 0.0, [0.0, 0.0], Sprite::new())
        .sprite(&glow, 0.0, [20.0, 20.0], Sprite::new());
    let expected = painted(&mut list, shown());
    gpu.prepare(&mut list, PLAIN).unwrap();
    let layer = gpu.drawn(PLAIN, 1, wgpu::Color::TRANSPARENT, |pass| gpu.render(pass));
    let clip = Clip::strip(&gpu.renderer.import_target(&layer).unwrap(), 1, 1.0).unwrap();
    assert_alike(&gpu.draw(list.begin(shown()).sprite(&clip, 0.0, [0.0, 96.0], Sprite::new())), &expected);
}

#[test]
fn the_linear_filter_smooths_a_frame_and_keeps_its_neighbour_out() {
    let texture = Texture::new(4, 1, [[0, 0, 0, 255], [255; 4], RED, RED].concat()).unwrap();
    let (mut gpu, mut list) = (Gpu::new(), DrawList::new());
    let wide = Sprite::new().with_scale([128.0, 100.0]);
    list.begin(shown()).sprite(&Clip::strip(&texture, 2, 1.0).unwrap(), 0.0, [0.0, 50.0], wide);
    assert_eq!(gpu.draw(&mut list).get(128, 96), [255; 4]);
    gpu.renderer.set_filter(wgpu::FilterMode::Linear);
    let smooth = gpu.draw(&mut list);
    assert!(smooth.get(128, 96)[0].abs_diff(129) < 3);
    assert_eq!(smooth.get(255, 96), [255; 4]);
}

#[test]
fn a_texture_that_was_not_imported_is_an_error_and_the_rest_is_drawn() {
    let stranger = Clip::strip(&Texture::external(4, 4).unwrap(), 1, 1.0).unwrap();
    let (mut gpu, mut list, field) = (Gpu::new(), DrawList::new(), jumble(1.0));
    list.begin(shown()).add(&field).sprite(&stranger, 0.0, [0.0, 0.0], Sprite::new());
    assert_eq!(gpu.prepare(&mut list, PLAIN), Err(RenderError::UnknownTexture));
    assert_alike(&gpu.picture(|pass| gpu.render(pass)), &painted(list.begin(shown()).add(&field), shown()));
}

#[test]
fn a_target_that_cannot_be_blended_into_is_an_error_in_every_frame() {
    use wgpu::TextureFormat::{Depth32Float, Rgba8Uint, Rgba32Float};
    let (mut gpu, mut list, field) = (Gpu::new(), DrawList::new(), jumble(1.0));
    let no_depth = Target::new(PLAIN).with_depth(PLAIN, wgpu::CompareFunction::Less);
    let formats = [Rgba32Float, Rgba8Uint, Depth32Float].map(Target::new);
    for target in formats.into_iter().chain([Target::new(PLAIN).with_samples(3), no_depth]) {
        for _ in 0..2 {
            let result = gpu.prepare(list.begin(shown()).add(&field), target);
            assert!(matches!(result, Err(RenderError::Target { .. })), "{target:?} gave {result:?}");
        }
    }
    let message = gpu.prepare(&mut list, Rgba32Float).unwrap_err().to_string();
    assert!(message.contains("Rgba32Float"), "{message}");
    assert_alike(&gpu.draw(&mut list), &painted(&mut list, shown()));
}
