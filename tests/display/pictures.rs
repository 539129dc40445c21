//! What sprites and tiles look like.

use crate::probes::*;
use crate::shared::medley::Medley;
use crate::shared::support::{picture::Picture, window};
use macroquad::prelude::*;
use sward::{Tile, TileLayer, Tileset, Work, prelude::*};

table! { struct Dot {} enum Look { Shown } }

pub fn the_demo_matches_the_cpu_painter(painter: &mut Painter) {
    let mut game = new_game();
    let mut list = DrawList::new();
    (0..600).for_each(|_| game.tick(game.tour_input()));
    let view = game.view(pixel_size(), 3.0, 1.0);
    game.draw(&mut list, view, 1.0);
    list.sprite(
        &game.art.hero[0],
        0.0,
        view.center() + 40.0,
        Sprite::new().with_scale([-5.0, 5.0]).with_flash(150).with_tint(ORANGE),
    );
    assert_alike(&on_screen(painter, &mut list, view), &mut list, view, 0.002);
    assert!(
        painter.view().min.distance(view.min) > 1.0,
        "the screenshot went back to the default camera"
    );
    set_camera(&window::camera(view));
    assert!(painter.view().min.distance(view.min) + painter.view().max.distance(view.max) < 0.01);
}

/// It draws into a corner of the window, since the CPU painter is slow.
pub fn random_edits_rollbacks_and_a_month_match_the_cpu_painter(painter: &mut Painter) {
    const SIZE: [u32; 2] = [256, 192];
    for seed in 0..2 {
        let (mut medley, mut list) = (Medley::new(seed), DrawList::<()>::new());
        for _ in 0..45 {
            medley.advance();
            let (view, [width, height]) = (medley.view(SIZE), SIZE.map(|side| side as i32));
            medley.draw(list.begin(view));
            set_default_camera();
            clear_background(BEHIND.into());
            let viewport = Some((0, pixel_size().y as i32 - height, width, height));
            set_camera(&Camera2D { viewport, ..window::camera(view) });
            painter.paint(&mut list, |()| {}).unwrap();
            let all = window::screenshot();
            let pixels =
                (0..width * height).map(|index| all.get(index % width, index / width)).collect();
            assert_alike(
                &Picture { width: SIZE[0], height: SIZE[1], pixels },
                &mut list,
                view,
                0.002,
            );
        }
    }
}

pub fn a_second_painter_takes_over_a_list_and_only_changes_are_sent(painter: &mut Painter) {
    let (mut field, mut list) = (Field::new(16.0), DrawList::new());
    let texture = Texture::new(2, 1, [200, 0, 0, 255, 0, 200, 0, 255]).unwrap();
    field.rules(Look::Shown).clip(Clip::strip(&texture, 2, 1.0).unwrap());
    field.spawn(
        Look::Shown,
        Body::at([4.0, 8.0]).with_sprite(Sprite::new().with_scale([8.0, 8.0])),
        Dot {},
    );
    let mut next = |painter: &mut Painter| {
        field.step(1.0);
        let mut color = [0; 4];
        let work = Work::measure(|| {
            color = on_screen(painter, list.begin(screen()).add(&field), screen()).get(4, 4)
        });
        (color, work.bytes_uploaded > 0)
    };
    let (red, green, stores) = ([200, 0, 0, 255], [0, 200, 0, 255], painter.is_instancing());
    assert_eq!([next(painter), next(painter)], [(green, stores), (red, false)]);
    assert_eq!([next(&mut Painter::new()), next(painter)], [(green, true), (red, stores)]);
}

pub fn every_sprite_of_a_large_batch_shows(painter: &mut Painter) {
    for count in [833, 834, 70_000] {
        let mut field = Field::new(16.0);
        let mut list = DrawList::new();
        let view = Bounds::new(Vec2::ZERO, pixel_size());
        field.rules(Look::Shown).clip(solid([255; 4]));
        field.spawn_many(
            Look::Shown,
            (0..count).map(|index| ([(index % 600 * 2) as f32, (index / 600 * 2) as f32], Dot {})),
        );
        let found = on_screen(painter, list.begin(view).add(&field), view);
        assert_eq!(found.pixels.iter().filter(|&&pixel| pixel == [255; 4]).count(), count);
    }
}

pub fn textures_marks_and_blends_keep_their_order(painter: &mut Painter) {
    let (a, b) = (solid([200, 0, 0, 255]), solid([0, 200, 0, 255]));
    let mut list = DrawList::new();
    let bar = |depth: f32| Sprite::new().with_scale([100.0, 10.0]).with_depth(depth);
    set_default_camera();
    clear_background(BEHIND.into());
    list.begin(painter.view()).sprite(&a, 0.0, [30.0, 0.0], bar(1.0)).sprite(
        &b,
        0.0,
        [10.0, 0.0],
        bar(3.0),
    );
    list.sprite(&a, 0.0, [0.0, 0.0], bar(4.0)).mark(-2.0, 20.0).sprite(
        &b.with_blend(Blend::Additive),
        0.0,
        [40.0, 0.0],
        bar(0.0),
    );
    painter
        .paint(&mut list, |&x| draw_rectangle(x, 0.0, 100.0, 10.0, Color::new(0.0, 0.0, 1.0, 1.0)))
        .unwrap();
    let found = window::screenshot();
    let colors =
        [5.0, 15.0, 25.0, 35.0, 45.0].map(|x| found.get((x * screen_dpi_scale()) as i32, 5));
    assert_eq!(
        colors,
        [
            [200, 0, 0, 255],
            [0, 200, 0, 255],
            [0, 0, 255, 255],
            [200, 0, 0, 255],
            [200, 200, 0, 255]
        ]
    );
}

pub fn a_frame_between_pixels_neither_bleeds_nor_distorts(painter: &mut Painter) {
    // Four by four texels of different greens, in a border of red.
    let texel = |index: u32| {
        if (1..5).contains(&(index % 6)) && (1..5).contains(&(index / 6)) {
            [0, 100 + index as u8 * 4, 0, 255]
        } else {
            [255, 0, 0, 255]
        }
    };
    let clip = Clip::new(
        &Texture::new(6, 6, (0..36).flat_map(texel).collect::<Vec<_>>()).unwrap(),
        [Frame::new([1, 1, 4, 4], 1.0)],
    )
    .unwrap();
    let mut list = DrawList::new();
    let view = Bounds::new(Vec2::ZERO, pixel_size() / 3.0);
    for (at, filter) in [
        ([10.5, 10.0], FilterMode::Nearest),
        ([10.3, 10.7], FilterMode::Nearest),
        ([10.5, 10.5], FilterMode::Linear),
    ] {
        painter.set_filter(filter);
        let found =
            on_screen(painter, list.begin(view).sprite(&clip, 0.0, at, Sprite::new()), view);
        assert!(found.pixels.iter().all(|pixel| pixel[0] <= BEHIND[0]));
        let areas = (0..36)
            .map(texel)
            .filter(|texel| texel[0] == 0)
            .map(|texel| found.pixels.iter().filter(|&&pixel| pixel == texel).count());
        assert_eq!(
            areas.into_iter().all(|area| area == 9),
            filter == FilterMode::Nearest,
            "{at:?}"
        );
    }
    painter.set_filter(FilterMode::Nearest);
}

pub fn tiles_have_no_seams_at_any_zoom(painter: &mut Painter) {
    // A green tile among red ones, so that a gap or a texel from next door shows.
    let texel = |index: u32| {
        if (4..8).contains(&(index % 12)) && (4..8).contains(&(index / 12)) {
            [0, 200, 0, 255]
        } else {
            [255, 0, 0, 255]
        }
    };
    let texture = Texture::new(12, 12, (0..144).flat_map(texel).collect::<Vec<_>>()).unwrap();
    let mut layer = TileLayer::new(&Tileset::from_grid(&texture, [4, 4]).unwrap(), [4.0, 4.0])
        .with_origin([3000.3, -777.7]);
    for index in 0..220 * 220 {
        layer.set(
            [index % 220, index / 220],
            Tile::new(4).with_flips([2, 3, 7].map(|every| index % every == 0)),
        );
    }
    let mut list = DrawList::new();
    for (step, width) in [853.0, 640.0, 333.3, 171.7, 41.3, 7.1].into_iter().enumerate() {
        painter.set_filter([FilterMode::Nearest, FilterMode::Linear][step % 2]);
        let view = Bounds::centered(
            [3440.0 + 0.37 * step as f32, -340.0],
            pixel_size() * (width / pixel_size().x),
        );
        let found = on_screen(painter, list.begin(view).add_tiles(&layer, 0.0), view);
        assert_eq!(
            found.pixels.iter().filter(|&&pixel| pixel != [0, 200, 0, 255]).count(),
            0,
            "{width} wide"
        );
    }
    painter.set_filter(FilterMode::Nearest);
}

pub fn each_blend_gives_its_formula(painter: &mut Painter) {
    for (blend, texel, expected) in [
        (Blend::Alpha, [200, 100, 0, 128], [105, 60, 15]),
        (Blend::Premultiplied, [100, 50, 0, 128], [105, 60, 15]),
        (Blend::Additive, [200, 100, 0, 128], [110, 70, 30]),
        (Blend::Multiply, [255, 128, 0, 128], [10, 15, 15]),
    ] {
        let clip = solid(texel).with_blend(blend);
        assert_close(shown(painter, &clip, Sprite::new()), expected);
        let (mut list, sprite) = (
            DrawList::new(),
            Sprite::new().with_scale([40.0, 40.0]).with_flash(90).with_tint([255, 200, 90, 180]),
        );
        assert_alike(
            &on_screen(
                painter,
                list.begin(screen()).sprite(&clip, 0.0, [0.0, 0.0], sprite),
                screen(),
            ),
            &mut list,
            screen(),
            0.0,
        );
    }
}

pub fn a_small_draw_call_capacity_loses_no_sprite(painter: &mut Painter) {
    macroquad::window::gl_set_drawcall_buffer_capacity(1000, 600);
    every_sprite_of_a_large_batch_shows(painter);
    macroquad::window::gl_set_drawcall_buffer_capacity(10_000, 5000);
}
