//! Opening a window, and drawing a part of the world in it.

use super::{cli, picture::Picture};
use macroquad::prelude::*;
use sward::{Bounds, DrawList, Painter};

pub const SIZE: [u32; 2] = [1280, 720];

/// macroquad panics with no display, so find out first.
#[cfg(target_os = "linux")]
pub fn can_open() -> bool {
    use std::ffi::{c_char, c_int, c_void};
    // SAFETY: these are the libraries that macroquad is about to load, with Xlib's own signatures.
    let connect = || unsafe {
        let x11 = libloading::Library::new("libX11.so.6").ok()?;
        let open =
            x11.get::<unsafe extern "C" fn(*const c_char) -> *mut c_void>("XOpenDisplay").ok()?;
        let close = x11.get::<unsafe extern "C" fn(*mut c_void) -> c_int>("XCloseDisplay").ok()?;
        let display = Some(open(std::ptr::null())).filter(|display| !display.is_null())?;
        let needed = ["libGL.so.1", "libXi.so.6", "libxkbcommon.so.0"]
            .map(|name| libloading::Library::new(name).ok());
        if needed.iter().any(Option::is_none) {
            close(display);
            return None;
        }
        // The connection stays open: a bare X server resets when its last client leaves.
        std::mem::forget((x11, needed));
        Some(())
    };
    connect().is_some()
}

#[cfg(not(target_os = "linux"))]
pub fn can_open() -> bool {
    true
}

/// Runs `game` in a window. If it fails, the program ends with its error.
pub fn open(title: &str, game: impl Future<Output = cli::Result> + 'static) {
    if !can_open() {
        cli::or_exit::<()>(Err("there is no display to open a window on".into()));
    }
    let [window_width, window_height] = SIZE.map(|side| side as i32);
    let conf = Conf {
        window_title: title.into(),
        window_width,
        window_height,
        high_dpi: true,
        ..Conf::default()
    };
    macroquad::Window::from_config(conf, async {
        prevent_quit();
        cli::or_exit(game.await);
    });
}

pub fn wants_to_quit() -> bool {
    !cfg!(target_family = "wasm") && (is_quit_requested() || is_key_pressed(KeyCode::Escape))
}

pub fn size() -> Vec2 {
    vec2(screen_width(), screen_height()).max(Vec2::ONE)
}

/// A camera that fills the window with `view`, y pointing down.
pub fn camera(view: Bounds) -> Camera2D {
    Camera2D { target: view.center(), zoom: 2.0 / view.size(), ..Camera2D::default() }
}

pub fn paint(painter: &mut Painter, list: &mut DrawList, view: Bounds) -> cli::Result {
    set_camera(&camera(view));
    Ok(painter.paint(list, |()| {})?)
}

/// Where the mouse is in `view`.
pub fn mouse(view: Bounds) -> Vec2 {
    view.min + Vec2::from(mouse_position()) / size() * view.size()
}

/// What has been drawn to the window in this frame.
pub fn screenshot() -> Picture {
    set_default_camera();
    let image = get_screen_data();
    // That bound a texture behind the back of miniquad's cache, which this clears.
    // SAFETY: nothing else holds macroquad's context.
    unsafe { get_internal_gl().quad_context.commit_frame() };
    let rows = image.get_image_data().chunks(image.width()).rev();
    let pixels = rows.flatten().map(|&[r, g, b, _]| [r, g, b, 255]).collect();
    Picture { width: image.width.into(), height: image.height.into(), pixels }
}
