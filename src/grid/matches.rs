//! The result of many queries in one call.

use std::ops::Index;

/// What each of many shapes touches, from `query_many` on a [`Grid`](crate::Grid) or a [`Field`](crate::Field). Reuse it, and it
/// allocates nothing once it has grown.
///
/// ```
/// # use sward::{Grid, Hitbox, Layers, Matches, Shape};
/// let mut grid = Grid::new(16.0);
/// grid.insert(7, [0.0, 0.0], Hitbox::POINT);
///
/// let mut matches = Matches::new();
/// grid.query_many([[90.0, 0.0], [3.0, 0.0]].map(|at| Shape::circle(at, 5.0)), Layers::ALL, &mut matches);
/// assert_eq!((matches[0].len(), &matches[1]), (0, &[7][..]));
/// ```
#[derive(Clone, Debug)]
pub struct Matches<K> {
    /// The first shape's matches, then the second's and so on, and then spare room.
    pub(super) found: Vec<K>,
    /// For each shape, where its matches end in `found`.
    pub(super) ends: Vec<usize>,
}

impl<K> Matches<K> {
    /// With no shapes.
    pub fn new() -> Self {
        Self { found: Vec::new(), ends: Vec::new() }
    }

    /// The number of shapes.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there were no shapes.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// What each shape touches, in the order of the shapes.
    #[inline]
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[K]> {
        (0..self.len()).map(|shape| &self[shape])
    }

    /// What all the shapes touch, one after another. What touches several comes several times.
    #[inline]
    pub fn all(&self) -> &[K] {
        &self.found[..self.ends.last().copied().unwrap_or(0)]
    }
}

impl<K> Default for Matches<K> {
    fn default() -> Self {
        Self::new()
    }
}

/// What the shape of this number touches.
impl<K> Index<usize> for Matches<K> {
    type Output = [K];

    #[inline]
    fn index(&self, shape: usize) -> &[K] {
        &self.found[shape.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[shape]]
    }
}
