//! Access to macroquad's GL context.

use macroquad::window::InternalGlContext;

/// Runs `act` with macroquad's GL context. `act` must not call this function again, or call the game,
/// since either could make a second mutable reference to the context.
#[allow(unsafe_code)]
pub(super) fn with_gl<T>(act: impl FnOnce(&mut InternalGlContext) -> T) -> T {
    // SAFETY: macroquad checks the thread, and the references last only for this call.
    act(&mut unsafe { macroquad::window::get_internal_gl() })
}
