//! What macroquad has no getter for, read back from GL after it has drawn nothing.

use super::with_gl;
use macroquad::math::Mat4;
use macroquad::miniquad::{RenderPass, gl};
use macroquad::window::{screen_height, screen_width};

const GL_VIEWPORT: u32 = 0x0BA2;

type Viewport = (i32, i32, i32, i32);

/// The integers of a piece of GL's state, of which there are at most four.
#[allow(unsafe_code)]
pub(super) fn integers(name: u32) -> [i32; 4] {
    let mut values = [0; 4];
    // SAFETY: the context is current on this thread, and there is room for the answer.
    with_gl(|_| unsafe { gl::glGetIntegerv(name, values.as_mut_ptr()) });
    values
}

fn after_drawing(name: u32) -> [i32; 4] {
    with_gl(|gl| {
        // With none, since the last one that was set may have been deleted.
        gl.quad_gl.texture(None);
        gl.quad_gl.geometry(&[], &[]);
    });
    with_gl(|gl| gl.flush());
    integers(name)
}

/// The last viewport that had to be asked for, with the camera that it was for. Asking can make a driver wait.
#[derive(Default)]
pub(super) struct Viewports(Option<((Option<RenderPass>, Mat4), Viewport)>);

impl Viewports {
    pub fn current(&mut self) -> Viewport {
        let (reported, camera) = with_gl(|gl| {
            (
                gl.quad_gl.get_viewport(),
                (gl.quad_gl.get_active_render_pass(), gl.quad_gl.get_projection_matrix()),
            )
        });
        // With none set, macroquad reports the window's logical size, and draws over the whole target.
        let (width, height) = macroquad::miniquad::window::screen_size();
        let is_whole_window = camera.0.is_none() && reported == (0, 0, width as i32, height as i32);
        if is_whole_window || reported != (0, 0, screen_width() as i32, screen_height() as i32) {
            return reported;
        }
        let known = self.0.filter(|known| known.0 == camera);
        self.0.insert(known.unwrap_or_else(|| (camera, after_drawing(GL_VIEWPORT).into()))).1
    }
}
