//! Both draw paths against the CPU painter, in a real window: `cargo test --test display`. `.ci/browser.js` runs it
//! on WebGL 1 too.

#[path = "../../examples/shared"]
mod shared {
    #[allow(dead_code, reason = "the tests play only a part of it")]
    pub mod game;
    pub mod meadow;
    pub mod medley;
    pub mod support;
}

use macroquad::prelude::*;
use shared::{game, meadow, medley::Medley, support};
use support::{canvas, cli::Result, picture::Picture, window};
use sward::{Assets, Hooks, Material, PaintError, Tile, TileLayer, Tileset, Work, prelude::*};

const BEHIND: [u8; 4] = [10, 20, 30, 255];

table! { struct Dot {} enum Look { Shown } }

fn blank(size: Vec2) -> Picture {
    Picture::new(size.x as u32, size.y as u32, BEHIND)
}

fn pixel_size() -> Vec2 {
    (window::size() * screen_dpi_scale()).round()
}

fn solid(color: [u8; 4]) -> Clip {
    Clip::strip(&Texture::new(1, 1, color).unwrap(), 1, 1.0).unwrap().with_anchor([0.0, 0.0])
}

fn on_screen(painter: &mut Painter, list: &mut DrawList, view: Bounds) -> Picture {
    set_default_camera();
    clear_background(BEHIND.into());
    window::paint(painter, list, view).unwrap();
    window::screenshot()
}

/// Slanted edges may fall either side of a pixel centre, so `share` of the pixels may differ.
#[track_caller]
fn assert_alike(found: &Picture, list: &mut DrawList, view: Bounds, share: f32) {
    let mut expected = blank(vec2(found.width as f32, found.height as f32));
    canvas::paint(&mut expected, list, view);
    assert!(expected.pixels.iter().any(|&pixel| pixel != BEHIND));
    let differs =
        |(a, b): &(&[u8; 4], &[u8; 4])| (0..4).any(|channel| a[channel].abs_diff(b[channel]) > 6);
    let different = found.pixels.iter().zip(&expected.pixels).filter(differs).count();
    if different as f32 > share * found.pixels.len() as f32 {
        support::report(&format!(
            "{different} pixels differ at {}",
            std::panic::Location::caller()
        ));
        let paths = ["drawn", "expected"]
            .map(|kind| std::env::temp_dir().join(format!("sward-{kind}.png")));
        [found, &expected]
            .iter()
            .zip(&paths)
            .for_each(|(picture, path)| picture.write(path).unwrap());
        panic!("see {paths:?}");
    }
}

fn new_game() -> game::Game {
    game::Game::new(meadow::land::Land { seed: 1, tufts: 5000 }, Assets::new(game::art::embedded()))
        .unwrap()
}

fn the_demo_matches_the_cpu_painter(painter: &mut Painter) {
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
fn random_edits_rollbacks_and_a_month_match_the_cpu_painter(painter: &mut Painter) {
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

fn a_second_painter_takes_over_a_list_and_only_changes_are_sent(painter: &mut Painter) {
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

fn every_sprite_of_a_large_batch_shows(painter: &mut Painter) {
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

fn textures_marks_and_blends_keep_their_order(painter: &mut Painter) {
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

fn a_frame_between_pixels_neither_bleeds_nor_distorts(painter: &mut Painter) {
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

fn tiles_have_no_seams_at_any_zoom(painter: &mut Painter) {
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

fn screen() -> Bounds {
    Bounds::new(Vec2::ZERO, pixel_size())
}

/// The colour that `clip` leaves in the corner of the screen.
fn shown(painter: &mut Painter, clip: &Clip, sprite: Sprite) -> [u8; 4] {
    let mut list = DrawList::new();
    on_screen(
        painter,
        list.begin(screen()).sprite(clip, 0.0, [0.0, 0.0], sprite.with_scale([9.0, 9.0])),
        screen(),
    )
    .get(4, 4)
}

#[track_caller]
fn assert_close(found: [u8; 4], expected: [u8; 3]) {
    assert!(
        (0..3).all(|channel| found[channel].abs_diff(expected[channel]) <= 2),
        "{found:?} is not {expected:?}"
    );
}

fn each_blend_gives_its_formula(painter: &mut Painter) {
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

/// Fills a clear render target with `clip`, within a viewport.
fn painted(
    painter: &mut Painter,
    clip: &Clip,
    size: Vec2,
    viewport: Option<(i32, i32, i32, i32)>,
) -> RenderTarget {
    let (target, view) =
        (render_target(size.x as u32, size.y as u32), Bounds::new(Vec2::ZERO, Vec2::ONE));
    set_camera(&Camera2D { render_target: Some(target.clone()), viewport, ..window::camera(view) });
    clear_background(BLANK);
    painter
        .paint(DrawList::new().begin(view).sprite(clip, 0.0, [0.0, 0.0], Sprite::new()), |()| {})
        .unwrap();
    set_default_camera();
    target
}

fn whole(texture: &Texture) -> Clip {
    Clip::strip(texture, 1, 1.0).unwrap().with_anchor([0.0, 0.0])
}

fn a_clear_render_target_shows_as_what_was_painted_into_it(painter: &mut Painter) {
    for clip in [solid([255, 255, 255, 128]), solid([200, 100, 0, 255]).with_blend(Blend::Additive)]
    {
        let [red, green, blue, _] = shown(painter, &clip, Sprite::new());
        let target = painted(painter, &clip, Vec2::ONE, None);
        for texture in
            [painter.import(&target.texture).unwrap(), painter.import_target(&target).unwrap()]
        {
            assert_close(shown(painter, &whole(&texture), Sprite::new()), [red, green, blue]);
        }
    }
}

#[cfg(not(target_family = "wasm"))]
fn a_viewport_of_the_windows_logical_size_is_obeyed(painter: &mut Painter) {
    let size = vec2(screen_width(), screen_height());
    for (viewport, share) in [(Some((0, 0, size.x as i32, size.y as i32)), 4), (None, 1)] {
        let image =
            painted(painter, &solid([255; 4]), size * 2.0, viewport).texture.get_texture_data();
        assert_eq!(
            image.get_image_data().iter().filter(|pixel| pixel[0] == 255).count() * share,
            image.width() * image.height()
        );
    }
}

/// This can fail only where the driver uses names again, as Mesa does with `force_gl_names_reuse=true`.
fn a_texture_that_follows_a_released_one_is_not_black(painter: &mut Painter) {
    for red in [50, 100, 150, 200] {
        assert_close(shown(painter, &solid([red, 0, 0, 255]), Sprite::new()), [red, 0, 0]);
    }
}

fn hooks_see_their_uniforms_textures_data_and_frame(painter: &mut Painter) {
    let texture = |color: [u8; 4]| Texture::new(1, 1, color).unwrap();
    let material = |green| {
        Material::new("probe")
            .with_uniform("unused", [9.0; 4])
            .with_uniform("shift", [0.0; 4])
            .with_texture("extra", &texture([0, green, 0, 255]))
            .with_padding(1)
    };
    let hooks = Hooks::new().with_vertex("vec2 vertex(Vertex own) { return own.position + shift.xy * own.corner + vec2(own.data.x, 0.0); }").with_fragment(
"vec4 fragment(Fragment own) { return own.color.a > 0.0 ? vec4(own.data.z / 255.0, texture2D(extra, vec2(0.5)).g, shift.z, 1.0) : frame(vec2(0.5)); }");
    let (materials, mut list) = ([material(60), material(120)], DrawList::new());
    list.begin(screen());
    for (material, y) in materials.iter().zip([20.0, 120.0]) {
        painter.compile(material, hooks.clone()).unwrap();
        material.set("shift", [30.0, 0.0, 1.0, 0.0]);
        list.sprite(
            &solid([200, 0, 0, 255]).with_material(material),
            0.0,
            [20.0, y],
            Sprite::new().with_scale([10.0, 10.0]).with_data([100, 0, 255]),
        );
    }
    // With its padding it is 30 wide, which the hook moves by 100 and stretches to 60.
    let found = on_screen(painter, &mut list, screen());
    let expected = [BEHIND, [200, 0, 0, 255], [255, 60, 255, 255], [200, 0, 0, 255], BEHIND];
    assert_eq!([108, 112, 140, 168, 172].map(|x| found.get(x, 25)), expected);
    assert_eq!(found.get(140, 125), [255, 120, 255, 255]);
}

fn a_bad_shader_gives_the_drivers_message_and_keeps_the_old_one(painter: &mut Painter) {
    let material = Material::new("typo");
    let (clip, mut list) = (solid([90, 0, 0, 255]).with_material(&material), DrawList::new());
    let error = painter
        .paint(list.begin(screen()).sprite(&clip, 0.0, [0.0, 0.0], Sprite::new()), |()| {})
        .unwrap_err();
    assert!(error.to_string().contains("\"typo\": this painter has not compiled it"), "{error}");
    painter
        .compile(
            &material,
            Hooks::new().with_fragment("vec4 fragment(Fragment own) { return own.color.grba; }"),
        )
        .unwrap();
    let error = painter
        .compile(
            &material,
            Hooks::new().with_fragment("vec4 fragment(Fragment own) { return colour; }"),
        )
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("\"typo\": in its fragment hook") && error.contains("colour"),
        "{error}"
    );
    assert_close(shown(painter, &clip, Sprite::new()), [0, 90, 0]);
}

/// `.ci/run` looks for the warning.
fn a_macroquad_material_is_not_used() {
    let vertex =
        "#version 100\nattribute vec3 position; void main() { gl_Position = vec4(position, 1.0); }";
    let source = ShaderSource::Glsl {
        vertex,
        fragment: "#version 100\nvoid main() { gl_FragColor = vec4(1.0); }",
    };
    let (mut painter, material) =
        (Painter::new(), load_material(source, MaterialParams::default()).unwrap());
    gl_use_material(&material);
    assert_close(shown(&mut painter, &solid([90, 0, 0, 255]), Sprite::new()), [90, 0, 0]);
    gl_use_default_material();
}

fn many_painters_live_at_once(painter: &mut Painter) {
    let mut painters: Vec<_> = (0..40).map(|_| Painter::new()).collect();
    for other in &mut painters {
        other.set_instancing(painter.is_instancing());
        assert_close(shown(other, &solid([90, 0, 0, 255]), Sprite::new()), [90, 0, 0]);
    }
}

fn a_small_draw_call_capacity_loses_no_sprite(painter: &mut Painter) {
    macroquad::window::gl_set_drawcall_buffer_capacity(1000, 600);
    every_sprite_of_a_large_batch_shows(painter);
    macroquad::window::gl_set_drawcall_buffer_capacity(10_000, 5000);
}

async fn an_imported_target_outlives_its_handle(painter: &mut Painter) {
    let target = painted(painter, &solid([90, 0, 0, 255]), Vec2::ONE, None);
    let clip = whole(&painter.import_target(&target).unwrap());
    drop(target);
    next_frame().await;
    assert_close(shown(painter, &clip, Sprite::new()), [90, 0, 0]);
}

/// How many of GL's names pass a test such as `glIsTexture`.
#[cfg(target_os = "linux")]
fn count_of(test: &str) -> usize {
    // SAFETY: macroquad has loaded this library already, and this is the signature of each such function.
    let library = unsafe { libloading::Library::new("libGL.so.1") }.unwrap();
    let passes = unsafe { library.get::<extern "C" fn(u32) -> u8>(test) }.unwrap();
    (1..20_000).filter(|&name| passes(name) != 0).count()
}

/// So one that is dropped with the window makes no call into a context that has gone.
#[cfg(target_os = "linux")]
async fn a_painter_frees_nothing_as_it_is_dropped_and_all_after_the_frame() {
    next_frame().await;
    let counts = || ["glIsTexture", "glIsBuffer"].map(count_of);
    let (before, mut painter, clip) = (counts(), Painter::new(), solid([255; 4]));
    let mut list = DrawList::new();

    for _ in 0..3 {
        painter
            .paint(list.begin(screen()).sprite(&clip, 0.0, [0.0, 0.0], Sprite::new()), |()| {})
            .unwrap();
    }
    drop(painter);
    assert_eq!(counts(), [before[0] + 2, before[1] + 3]);
    next_frame().await;
    assert_eq!(counts(), before);
}

#[cfg(target_os = "linux")]
async fn thousands_of_batches_of_quads_take_few_buffers() {
    let (mut painter, mut list) = (Painter::new(), DrawList::new());
    painter.set_instancing(false);
    let (clips, before) =
        ([solid([200, 0, 0, 255]), solid([0, 200, 0, 255])], count_of("glIsBuffer"));
    list.begin(screen());
    for index in 0..2000 {
        let sprite = Sprite::new().with_scale([9.0, 9.0]).with_depth(-index as f32);
        list.sprite(
            &clips[index as usize % 2],
            0.0,
            [(index % 100 * 5) as f32, (index / 100 * 5) as f32],
            sprite,
        );
    }
    assert_eq!(list.commands().count(), 2000);
    assert_alike(&on_screen(&mut painter, &mut list, screen()), &mut list, screen(), 0.0);
    next_frame().await;
    assert!(count_of("glIsBuffer") < before + 100, "{before} became {}", count_of("glIsBuffer"));
}

fn render_targets_and_viewports_are_obeyed(painter: &mut Painter) {
    let target = render_target(200, 100);
    let view = Bounds::new([-50.0, -25.0], [50.0, 25.0]);
    let mut list = DrawList::new();
    list.begin(view).sprite(
        &solid([250, 200, 0, 128]),
        0.0,
        [-40.0, -20.0],
        Sprite::new().with_scale([30.0, 10.0]),
    );
    set_camera(&Camera2D { render_target: Some(target.clone()), ..window::camera(view) });
    clear_background(BEHIND.into());
    painter.paint(&mut list, |()| {}).unwrap();

    // Shown through an imported texture, it must be the picture that the list describes.
    let copy = Clip::strip(&painter.import(&target.texture).unwrap(), 1, 1.0)
        .unwrap()
        .with_anchor([0.0, 0.0]);
    let mut second = DrawList::new();
    let screen = Bounds::new(Vec2::ZERO, pixel_size());
    let corner = |found: Picture, left, top| Picture {
        width: 200,
        height: 100,
        pixels: (0..20_000).map(|index| found.get(left + index % 200, top + index / 200)).collect(),
    };
    let found = on_screen(
        painter,
        second.begin(screen).sprite(&copy, 0.0, [0.0, 0.0], Sprite::new()),
        screen,
    );
    assert_alike(&corner(found, 0, 0), &mut list, view, 0.0);

    clear_background(BEHIND.into());
    set_camera(&Camera2D { viewport: Some((300, 50, 200, 100)), ..window::camera(view) });
    painter.paint(&mut list, |()| {}).unwrap();
    assert_alike(
        &corner(window::screenshot(), 300, pixel_size().y as i32 - 150),
        &mut list,
        view,
        0.0,
    );

    let stranger = Clip::strip(&Texture::external(1, 1).unwrap(), 1, 1.0).unwrap();
    assert_eq!(
        painter
            .paint(second.begin(screen).sprite(&stranger, 0.0, [5.0, 5.0], Sprite::new()), |()| {}),
        Err(PaintError::UnknownTexture)
    );
}

#[cfg(target_os = "linux")]
fn level_changes_leave_no_texture_behind(painter: &mut Painter) {
    let mut game = new_game();
    let mut list = DrawList::new();
    let mut change_level = |times| {
        for _ in 0..times {
            game.next_level().unwrap();
            game.draw(&mut list, Bounds::centered([0.0, 0.0], [20.0, 20.0]), 1.0);
            window::paint(painter, &mut list, Bounds::centered([0.0, 0.0], [2000.0, 2000.0]))
                .unwrap();
            game.assets.drain();
        }
        (count_of("glIsTexture"), game.assets.stats().bytes)
    };
    let before = change_level(2);
    assert!(before.0 > 0);
    assert_eq!(change_level(1000), before);
}

/// `.ci/browser.js` serves these files.
#[cfg(target_family = "wasm")]
async fn names_with_a_hash_are_fetched() {
    let mut assets = Assets::new(sward::Fetched::new(|name| async move { load_file(&name).await }));
    for (name, expected) in [
        ("world.ldtk#Cave", "Cave"),
        ("map #2.tmx", "map #2"),
        ("world.ldtk#Attic", "no level called"),
    ] {
        let found = loop {
            match assets.request::<sward::Level>(name) {
                Ok(None) => next_frame().await,
                Ok(Some(level)) => break level.name().to_owned(),
                Err(error) => break error.to_string(),
            }
            assets.drain();
        };
        assert!(
            found == expected || name.ends_with("Attic") && found.contains(expected),
            "{found}"
        );
    }
}

async fn run() -> Result {
    let checks = [
        the_demo_matches_the_cpu_painter as fn(&mut Painter),
        random_edits_rollbacks_and_a_month_match_the_cpu_painter,
        a_second_painter_takes_over_a_list_and_only_changes_are_sent,
        every_sprite_of_a_large_batch_shows,
        textures_marks_and_blends_keep_their_order,
        a_frame_between_pixels_neither_bleeds_nor_distorts,
        tiles_have_no_seams_at_any_zoom,
        render_targets_and_viewports_are_obeyed,
        each_blend_gives_its_formula,
        a_clear_render_target_shows_as_what_was_painted_into_it,
        // A browser cannot tell such a viewport from none.
        #[cfg(not(target_family = "wasm"))]
        a_viewport_of_the_windows_logical_size_is_obeyed,
        a_texture_that_follows_a_released_one_is_not_black,
        many_painters_live_at_once,
        hooks_see_their_uniforms_textures_data_and_frame,
        a_bad_shader_gives_the_drivers_message_and_keeps_the_old_one,
        a_small_draw_call_capacity_loses_no_sprite,
    ];
    a_macroquad_material_is_not_used();
    let mut passed = 1;
    for instancing in [true, false] {
        let mut painter = Painter::new();
        painter.set_instancing(instancing);
        assert_eq!(painter.is_instancing(), instancing);
        for check in checks {
            next_frame().await;
            check(&mut painter);
            passed += 1;
        }
        an_imported_target_outlives_its_handle(&mut painter).await;
        passed += 1;
    }
    #[cfg(target_os = "linux")]
    if !std::env::args().any(|argument| argument == "--pictures-only") {
        level_changes_leave_no_texture_behind(&mut Painter::new());
        a_painter_frees_nothing_as_it_is_dropped_and_all_after_the_frame().await;
        thousands_of_batches_of_quads_take_few_buffers().await;
        passed += 3;
    }
    #[cfg(target_family = "wasm")]
    {
        names_with_a_hash_are_fetched().await;
        passed += 1;
    }
    support::report(&format!(
        "at a DPI scale of {}\n{passed} passed, 0 failed",
        screen_dpi_scale()
    ));
    Ok(())
}

fn main() {
    window::open("sward: display tests", run());
}
