//! Deleting GL objects safely.

use super::context::with_gl;
use macroquad::experimental::coroutines::start_coroutine;
use macroquad::miniquad::{Backend, RenderingBackend, TextureId};

/// Runs `delete` once the game has yielded this frame, and never if the window closes first. A painter is often dropped after
/// the context has been destroyed, when any GL call may crash, so its `Drop` can make none.
pub(super) fn later(delete: impl FnOnce() + Send + 'static) {
    start_coroutine(async {
        // Queued quads may still name what is to go.
        with_gl(|gl| gl.flush());
        delete();
    });
}

/// miniquad would go on believing that the texture is bound. A driver may give its name to the next one, which is then never
/// bound to be filled, and stays black. On GL, committing a frame does nothing but forget the bindings.
pub(super) fn delete_texture(context: &mut dyn RenderingBackend, texture: TextureId) {
    if context.info().backend == Backend::OpenGl {
        context.commit_frame();
    }
    context.delete_texture(texture);
}
