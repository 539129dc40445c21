//! Queries by shape.

use super::subset::{OnLayers, Subset};
use crate::geom::{Bounds, Layers, PointTest, Shape};
use crate::grid::{index::Tier, plan, store::Grid};
use crate::kernel::{filter, sort};

impl Grid {
    /// Fills `found` with the keys on these layers that touch `shape`, in ascending order.
    ///
    /// It costs O(entries in the cells under the shape's bounds): about 0.3 µs for a circle that finds 30 points.
    ///
    /// ```
    /// # use sward::{Bounds, Grid, Hitbox, Layers};
    /// let mut grid = Grid::new(16.0);
    /// grid.insert(5, [10.0, 0.0], Hitbox::POINT);
    /// grid.insert(2, [40.0, 0.0], Hitbox::circle(25.0));
    /// grid.insert(8, [90.0, 0.0], Hitbox::POINT);
    ///
    /// let mut found = Vec::new();
    /// grid.query(Bounds::new([0.0, -5.0], [20.0, 5.0]), Layers::ALL, &mut found);
    /// assert_eq!(found, [2, 5]);
    /// ```
    #[inline]
    pub fn query(&self, shape: impl Into<Shape>, layers: Layers, found: &mut Vec<u32>) {
        self.query_among(&shape.into(), &OnLayers(self, layers), found);
    }

    /// Fills `found` with the members of `subset` that touch `shape`, in ascending order.
    pub(super) fn query_among(&self, shape: &Shape, subset: &dyn Subset, found: &mut Vec<u32>) {
        found.clear();
        self.touching_among(shape, subset, found);
        if !sort::few_rows(found) {
            sort::rows(found, &mut self.workspaces.0.lease().spare_keys);
        }
    }

    /// Appends the keys that touch `shape`, in no fixed order, by a search by place. `scans` is how many such queries
    /// to expect, here and below.
    pub(crate) fn touching(&self, shape: &Shape, scans: usize, out: &mut Vec<u32>) {
        self.note_query();
        for class in self.filled() {
            let Some(search) = Search::new(shape, class.reach) else { return };
            class.for_each_tier(
                &self.entries,
                scans,
                #[inline(always)]
                |tier| search.run(self, tier, out),
            );
        }
    }

    /// Appends the members of `subset` that touch `shape`, in no fixed order.
    pub(crate) fn touching_among(&self, shape: &Shape, subset: &dyn Subset, out: &mut Vec<u32>) {
        let (unbinned, in_cells) = self.estimate(shape.bounds());
        if !plan::shape_starts_from_list(subset.listed(), self.len(), unbinned, in_cells) {
            let start = out.len();
            self.touching(shape, 1, out);
            subset.retain(start, out);
        } else if let Some(search) = Search::new(shape, self.reach()) {
            let keys = &mut self.workspaces.0.lease().sets[0];
            subset.collect(keys);
            search.run(self, Tier::Scan(keys), out);
        }
    }

    /// About how many entries a search of `bounds` would test.
    pub(crate) fn cost_of(&self, bounds: Bounds) -> usize {
        let (unbinned, in_cells) = self.estimate(bounds);
        unbinned + in_cells
    }

    /// How many entries have no cells, and about how many are in the cells under `bounds`.
    #[inline]
    pub(crate) fn estimate(&self, bounds: Bounds) -> (usize, usize) {
        self.filled().fold((0, 0), |(unbinned, in_cells), class| {
            (unbinned + class.without_cells(), in_cells + class.entries_in(bounds))
        })
    }

    /// Appends the keys whose position is in `bounds`, in no fixed order.
    pub(crate) fn positioned_in(&self, bounds: Bounds, scans: usize, out: &mut Vec<u32>) {
        self.search_by_class(|_| bounds, scans, out);
    }

    /// Appends every key that touches `bounds`, and perhaps some that are only close.
    pub(crate) fn close_to(&self, bounds: Bounds, scans: usize, out: &mut Vec<u32>) {
        self.search_by_class(|reach| bounds.loosened(reach), scans, out);
    }

    #[inline(always)]
    fn search_by_class(
        &self,
        bounds_for: impl Fn(f32) -> Bounds,
        scans: usize,
        out: &mut Vec<u32>,
    ) {
        self.note_query();
        for class in self.filled() {
            let bounds = bounds_for(class.reach);
            if !bounds.is_empty() {
                class.for_each_tier(&self.entries, scans, |tier| {
                    _ = tier.search(self.positions(), bounds, PointTest::Rect(bounds), out)
                });
            }
        }
    }
}

/// A search for what touches a shape: a quick test of positions, and then the exact test where that is not enough.
struct Search<'a> {
    shape: &'a Shape,
    /// Holds the position of every entry that can touch the shape.
    bounds: Bounds,
    test: PointTest,
    /// Whether the quick test is the whole answer, but for borderline points.
    is_exact: bool,
}

impl<'a> Search<'a> {
    /// Among entries that reach this far from their positions. It is `None` for a shape that touches nothing.
    #[inline(always)]
    fn new(shape: &'a Shape, reach: f32) -> Option<Self> {
        let bounds = shape.bounds().loosened(reach);
        let (test, is_exact) =
            if reach == 0.0 { shape.point_test() } else { (PointTest::Rect(bounds), false) };
        (!bounds.is_empty()).then_some(Self { shape, bounds, test, is_exact })
    }

    #[inline(always)]
    fn run(&self, grid: &Grid, tier: Tier, out: &mut Vec<u32>) {
        let start = out.len();
        if tier.search(grid.positions(), self.bounds, self.test, out) || !self.is_exact {
            keep_touching(grid, self.shape, start, out);
        }
    }
}

/// The exact test, for the keys from `start` on.
#[inline(never)]
fn keep_touching(grid: &Grid, shape: &Shape, start: usize, keys: &mut Vec<u32>) {
    let positions = grid.positions();
    filter::retain_from(start, keys, |key| shape.touches(positions[key], grid.hitbox(key)));
}
