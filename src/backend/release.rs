//! Deleting GL objects safely.

use super::context::with_gl;
use macroquad::experimental::coroutines::start_coroutine;
use macroquad::miniquad::{Backend, RenderingBackend, TextureId};

/// Runs `delete` at the end of this frame, or never if the window closes first.
///
/// A painter is often dropped after the context has been destroyed, when any GL call may crash. So its
/// `Drop` makes no GL call itself, and goes through this.
pub(super) fn later(delete: impl FnOnce() + Send + 'static) {
    start_coroutine(async {
        // Queued quads may still use the objects that are to be deleted.
        with_gl(|gl| gl.flush());
        delete();
    });
}

/// Deletes a texture, and makes miniquad forget which textures are bound.
///
/// miniquad would otherwise go on believing that this one is bound. A driver may give its name to the
/// next texture, which miniquad would then not bind before filling it, and which would stay black. On GL,
/// `commit_frame` does nothing but forget the bindings.
pub(super) fn delete_texture(context: &mut dyn RenderingBackend, texture: TextureId) {
    if context.info().backend == Backend::OpenGl {
        context.commit_frame();
    }
    context.delete_texture(texture);
}
