//! Many queries in one call.

use super::circles::{BATCH, Circles};
use super::{Grid, OnLayers, Subset};
use crate::geom::{Layers, Shape};
use crate::kernel::sort;
use std::ops::Index;

/// What each of many shapes touches, from `query_many` on a [`Grid`] or a [`Field`](crate::Field). Reuse it, and it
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
    /// One shape's after another's, and then spare room.
    found: Vec<K>,
    /// Where each shape's end.
    ends: Vec<usize>,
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

#[derive(Debug, Default)]
pub(super) struct BatchSpace {
    circles: Option<Box<Circles>>,
    keys: Vec<u32>,
    spare: Vec<u32>,
    unnamed: Matches<u32>,
}

impl Grid {
    /// Fills `matches` with what [`query`](Self::query) gives for each of `shapes`. It costs
    /// what those queries would, and for circles over points about half.
    #[inline]
    pub fn query_many(
        &self,
        shapes: impl IntoIterator<Item: Into<Shape>>,
        layers: Layers,
        matches: &mut Matches<u32>,
    ) {
        self.query_many_among(shapes, &OnLayers(self, layers), |key| key, matches);
    }

    /// Each shape's keys ascend.
    pub(crate) fn query_many_among<K>(
        &self,
        shapes: impl IntoIterator<Item: Into<Shape>>,
        subset: &dyn Subset,
        name: impl Fn(u32) -> K,
        matches: &mut Matches<K>,
    ) {
        let BatchSpace { circles, keys, spare, unnamed } = &mut self.workspaces.0.lease().batch;
        matches.found.clear();
        matches.ends.clear();
        let mut add = |keys: &mut Vec<u32>| {
            sort::distinct_rows(keys, spare);
            matches.found.extend(keys.iter().map(|&key| name(key)));
            matches.ends.push(matches.found.len());
        };
        if 2 * subset.listed() < self.len() {
            for shape in shapes {
                keys.clear();
                self.touching_among(&shape.into(), subset, keys);
                add(keys);
            }
            return;
        }
        self.search_all(shapes, 1, circles.get_or_insert_default(), unnamed);
        for found in unnamed.iter() {
            found.clone_into(keys);
            subset.retain(0, keys);
            add(keys);
        }
    }

    /// `scans` is what each shape counts for, towards binning.
    #[inline]
    fn search_all(
        &self,
        shapes: impl IntoIterator<Item: Into<Shape>>,
        scans: usize,
        circles: &mut Circles,
        matches: &mut Matches<u32>,
    ) {
        matches.ends.clear();
        circles.clear();
        for shape in shapes.into_iter().map(Into::into) {
            if let Some((center, radius)) = shape.as_circle() {
                circles.push(center, radius);
                if circles.len() == BATCH {
                    self.search_circles(circles, scans, matches);
                }
            } else {
                self.search_circles(circles, scans, matches);
                self.search_alone(shape, scans, matches);
            }
        }
        self.search_circles(circles, scans, matches);
    }

    /// Empties the batch into `matches`.
    fn search_circles(&self, circles: &mut Circles, scans: usize, matches: &mut Matches<u32>) {
        let start = matches.all().len();
        let cells = (circles.len() > 2).then(|| self.only_cells(scans * circles.len())).flatten();
        match cells.and_then(|cells| circles.search(cells, &mut matches.found, start)) {
            Some(ends) => matches.ends.extend_from_slice(ends),
            None => circles.iter().for_each(|(center, radius)| {
                self.search_alone(Shape::circle(center, radius), scans, matches)
            }),
        }
        circles.clear();
    }

    fn search_alone(&self, shape: Shape, scans: usize, matches: &mut Matches<u32>) {
        // Through the end of the buffer, so that its spare room need not be filled again.
        let (start, room) = (matches.all().len(), matches.found.len());
        self.touching(&shape, scans, &mut matches.found);
        let end = start + matches.found.len() - room;
        matches.found.copy_within(room.., start);
        matches.found.truncate(end.max(room));
        matches.ends.push(end);
    }
}
