//! From sward's plain values to Bevy's.

use bevy::math::{Rect, Vec2};

/// Turns what sward gives into Bevy's type for it. The other way needs nothing: sward takes Bevy's
/// `Vec2` wherever it takes a position, and a column can hold one. This trait is sealed.
pub trait ToBevy: sealed::Sealed {
    /// Bevy's type.
    type Output;

    /// The same value.
    fn to_bevy(self) -> Self::Output;
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for sward::Vec2 {}
    impl Sealed for sward::Bounds {}
}

impl ToBevy for sward::Vec2 {
    type Output = Vec2;

    #[inline]
    fn to_bevy(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }
}

impl ToBevy for sward::Bounds {
    type Output = Rect;

    #[inline]
    fn to_bevy(self) -> Rect {
        Rect { min: self.min.to_bevy(), max: self.max.to_bevy() }
    }
}
