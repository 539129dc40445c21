//! The one camera that most 2D games need.

use sward::Bounds;

/// The matrix that makes `shown` fill the viewport, with y pointing down.
pub fn orthographic(shown: Bounds) -> [[f32; 4]; 4] {
    let scale = sward::Vec2::new(2.0, -2.0) / shown.size();
    let shift = -shown.center() * scale;
    [
        [scale.x, 0.0, 0.0, 0.0],
        [0.0, scale.y, 0.0, 0.0],
        [0.0, 0.0, 1.0, 0.0],
        [shift.x, shift.y, 0.0, 1.0],
    ]
}
