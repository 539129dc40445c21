//! Access to macroquad's GL context.

use macroquad::window::InternalGlContext;

/// `act` must not call back into this, or into the game.
#[allow(unsafe_code)]
pub(super) fn with_gl<T>(act: impl FnOnce(&mut InternalGlContext) -> T) -> T {
    // SAFETY: macroquad checks the thread, and the references last only for this call.
    act(&mut unsafe { macroquad::window::get_internal_gl() })
}
