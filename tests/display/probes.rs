//! What the checks draw, and how they read the screen.

use crate::shared::{game, meadow, support};
use macroquad::prelude::*;
use support::{canvas, picture::Picture, window};
use sward::{Assets, prelude::*};

pub const BEHIND: [u8; 4] = [10, 20, 30, 255];

pub fn blank(size: Vec2) -> Picture {
    Picture::new(size.x as u32, size.y as u32, BEHIND)
}

pub fn pixel_size() -> Vec2 {
    (window::size() * screen_dpi_scale()).round()
}

pub fn solid(color: [u8; 4]) -> Clip {
    Clip::strip(&Texture::new(1, 1, color).unwrap(), 1, 1.0).unwrap().with_anchor([0.0, 0.0])
}

pub fn on_screen(painter: &mut Painter, list: &mut DrawList, view: Bounds) -> Picture {
    set_default_camera();
    clear_background(BEHIND.into());
    window::paint(painter, list, view).unwrap();
    window::screenshot()
}

/// Slanted edges may fall either side of a pixel centre, so `share` of the pixels may differ.
#[track_caller]
pub fn assert_alike(found: &Picture, list: &mut DrawList, view: Bounds, share: f32) {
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

pub fn new_game() -> game::Game {
    game::Game::new(meadow::land::Land { seed: 1, tufts: 5000 }, Assets::new(game::art::embedded()))
        .unwrap()
}

pub fn screen() -> Bounds {
    Bounds::new(Vec2::ZERO, pixel_size())
}

/// The colour that `clip` leaves in the corner of the screen.
pub fn shown(painter: &mut Painter, clip: &Clip, sprite: Sprite) -> [u8; 4] {
    let mut list = DrawList::new();
    on_screen(
        painter,
        list.begin(screen()).sprite(clip, 0.0, [0.0, 0.0], sprite.with_scale([9.0, 9.0])),
        screen(),
    )
    .get(4, 4)
}

#[track_caller]
pub fn assert_close(found: [u8; 4], expected: [u8; 3]) {
    assert!(
        (0..3).all(|channel| found[channel].abs_diff(expected[channel]) <= 2),
        "{found:?} is not {expected:?}"
    );
}

/// Fills a clear render target with `clip`, within a viewport.
pub fn painted(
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

pub fn whole(texture: &Texture) -> Clip {
    Clip::strip(texture, 1, 1.0).unwrap().with_anchor([0.0, 0.0])
}
