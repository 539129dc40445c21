//! State that macroquad has no getter for. An empty draw call makes it apply that state, which is then
//! read back from GL.

use super::context::with_gl;
use crate::sprite::Texture;
use macroquad::math::Mat4;
use macroquad::miniquad::{Backend, RenderPass, gl};
use macroquad::window::{screen_height, screen_width};

const GL_VIEWPORT: u32 = 0x0BA2;

const GL_CURRENT_PROGRAM: u32 = 0x8B8D;
/// The check is rare because reading state back can make a driver wait. The number is a prime so that,
/// in a game that paints several times a frame, each of those paints is checked in turn.
const PAINTS_PER_CHECK: u32 = 251;

type Viewport = (i32, i32, i32, i32);

/// The integers of a piece of GL's state, of which there are at most four.
#[allow(unsafe_code)]
fn integers(name: u32) -> [i32; 4] {
    let mut values = [0; 4];
    // SAFETY: the context is current on this thread, and there is room for the answer.
    with_gl(|_| unsafe { gl::glGetIntegerv(name, values.as_mut_ptr()) });
    values
}

/// The most texels a side. A texture past the driver's limit raises no error and shows nothing, so ask first.
pub(super) fn texture_size_limit() -> u32 {
    const GL_MAX_TEXTURE_SIZE: u32 = 0x0D33;
    let has_gl = with_gl(|gl| gl.quad_context.info().backend == Backend::OpenGl);
    if has_gl { integers(GL_MAX_TEXTURE_SIZE)[0] as u32 } else { Texture::MAX_SIZE }
}

/// Whether a vertex shader can read a texture, which GL ES 2 and WebGL 1 leave to the driver.
pub(super) fn has_vertex_textures() -> bool {
    const GL_MAX_VERTEX_TEXTURE_IMAGE_UNITS: u32 = 0x8B4C;
    integers(GL_MAX_VERTEX_TEXTURE_IMAGE_UNITS)[0] > 0
}

/// A piece of GL's state, as macroquad would set it for its next draw call.
fn after_drawing(name: u32) -> [i32; 4] {
    with_gl(|gl| {
        // The call has no texture, since the last one that was set may have been deleted.
        gl.quad_gl.texture(None);
        gl.quad_gl.geometry(&[], &[]);
    });
    with_gl(|gl| gl.flush());
    integers(name)
}

/// Remembers the last viewport that was read back from GL, with its camera, since reading one can make a
/// driver wait.
#[derive(Default)]
pub(super) struct Viewports(Option<((Option<RenderPass>, Mat4), Viewport)>);

impl Viewports {
    /// The current camera's viewport, or `None` for the whole target.
    pub fn current(&mut self) -> Option<Viewport> {
        let (reported, camera) = with_gl(|gl| {
            (
                gl.quad_gl.get_viewport(),
                (gl.quad_gl.get_active_render_pass(), gl.quad_gl.get_projection_matrix()),
            )
        });
        // With no viewport set, macroquad reports the window's logical size, but draws over the whole target.
        // So a report of just that size is ambiguous, and only then does GL have to be asked.
        let (width, height) = macroquad::miniquad::window::screen_size();
        let is_whole_window = camera.0.is_none() && reported == (0, 0, width as i32, height as i32);
        if is_whole_window || reported != (0, 0, screen_width() as i32, screen_height() as i32) {
            return Some(reported);
        }
        // miniquad's web loader cannot read a viewport back, so the web assumes that none is set.
        if cfg!(target_family = "wasm") {
            return None;
        }
        let known = self.0.filter(|known| known.0 == camera);
        Some(self.0.insert(known.unwrap_or_else(|| (camera, after_drawing(GL_VIEWPORT).into()))).1)
    }
}

/// Warns once if the game has a macroquad material set as it paints, since that has no effect.
pub(super) struct MaterialCheck {
    /// The GL name of macroquad's default shader. `None` once there has been a warning, or without GL.
    usual: Option<i32>,
    paints: u32,
}

impl MaterialCheck {
    pub fn new() -> Self {
        let has_gl = with_gl(|gl| gl.quad_context.info().backend == Backend::OpenGl);
        Self { usual: has_gl.then(|| after_drawing(GL_CURRENT_PROGRAM)[0]), paints: 0 }
    }

    pub fn run(&mut self) {
        self.paints = self.paints.wrapping_add(1);
        let is_due = self.paints <= 8 || self.paints.is_multiple_of(PAINTS_PER_CHECK);
        if self
            .usual
            .take_if(|usual| is_due && *usual != after_drawing(GL_CURRENT_PROGRAM)[0])
            .is_some()
        {
            macroquad::logging::warn!(
                "sward does not draw with the material from gl_use_material: give its clips a sward::Material"
            );
        }
    }
}
