//! Render targets and viewports.

use crate::probes::*;
use crate::shared::support::{picture::Picture, window};
use macroquad::prelude::*;
use sward::{PaintError, prelude::*};

pub fn a_clear_render_target_shows_as_what_was_painted_into_it(painter: &mut Painter) {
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
pub fn a_viewport_of_the_windows_logical_size_is_obeyed(painter: &mut Painter) {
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

pub async fn an_imported_target_outlives_its_handle(painter: &mut Painter) {
    let target = painted(painter, &solid([90, 0, 0, 255]), Vec2::ONE, None);
    let clip = whole(&painter.import_target(&target).unwrap());
    drop(target);
    next_frame().await;
    assert_close(shown(painter, &clip, Sprite::new()), [90, 0, 0]);
}

pub fn render_targets_and_viewports_are_obeyed(painter: &mut Painter) {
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
