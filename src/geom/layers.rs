//! Collision layers.

use std::ops::{BitAnd, BitOr, Not};

/// A set of up to 32 collision layers. An entry matches a query when they share a layer.
///
/// ```
/// use sward::Layers;
///
/// const FRIEND: Layers = Layers::only(0);
/// const FOE: Layers = Layers::only(1);
/// assert!((FRIEND | FOE).intersects(FOE));
/// assert!(!FRIEND.intersects(FOE));
/// ```
#[doc(alias = "collision mask", alias = "collision groups")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layers(u32);

impl Layers {
    /// Every layer.
    pub const ALL: Self = Self(u32::MAX);
    /// No layer.
    pub const NONE: Self = Self(0);

    /// One layer.
    ///
    /// # Panics
    /// Unless `index` is below 32.
    #[inline]
    pub const fn only(index: u32) -> Self {
        assert!(index < 32, "layers are numbered 0 to 31");
        Self(1 << index)
    }

    /// The layers whose bits are set.
    #[inline]
    pub const fn from_bits(bits: u32) -> Self {
        Self(bits)
    }

    /// One bit per layer.
    #[inline]
    pub const fn to_bits(self) -> u32 {
        self.0
    }

    /// Whether they share a layer.
    #[inline]
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

/// Layer 0, where entries start.
impl Default for Layers {
    #[inline]
    fn default() -> Self {
        Self::only(0)
    }
}

impl BitOr for Layers {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Layers {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for Layers {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}
