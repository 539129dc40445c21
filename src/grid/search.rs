//! Queries by shape.

use super::cells::Cells;
use super::{Grid, OnLayers, Subset};
use crate::geom::{Bounds, Layers, PointTest, Shape};
use crate::kernel::{filter, sort};
use crate::work::Counter;

impl Grid {
    /// Fills `found` with the keys on these layers that touch `shape`, in ascending order. It costs the
    /// entries in the cells that the shape's bounds cover.
    #[inline]
    pub fn query(&self, shape: impl Into<Shape>, layers: Layers, found: &mut Vec<u32>) {
        found.clear();
        self.touching(&shape.into(), 1, found);
        OnLayers(self, layers).retain(0, found);
        sort::distinct_rows(found, &mut self.workspaces.0.lease().keys);
    }

    /// Appends the keys that touch `shape`, in no fixed order. `scans` is how many such queries to expect.
    #[inline]
    pub(crate) fn touching(&self, shape: &Shape, scans: usize, out: &mut Vec<u32>) {
        self.note_query();
        for class in self.filled() {
            let bounds = shape.bounds().loosened(class.reach);
            if bounds.is_empty() {
                return;
            }
            let (test, settles) = if class.reach == 0.0 {
                shape.point_test()
            } else {
                (PointTest::Rect(bounds), false)
            };
            let start = out.len();
            let mut doubt = !settles;
            class.for_each_tier(
                &self.entries,
                scans,
                #[inline(always)]
                |tier| doubt |= tier.search(self.positions(), bounds, test, out),
            );
            if doubt {
                self.keep_touching(shape, start, out);
            }
        }
    }

    /// The cells, if all the entries are points and are up to date in them.
    #[inline(always)]
    pub(super) fn only_cells(&self, scans: usize) -> Option<&Cells> {
        let points = self.classes.first().filter(|class| class.members.len() == self.len())?;
        self.note_query();
        points.whole_cells(&self.entries, scans)
    }

    /// Appends the members of `subset` that touch `shape`, in no fixed order.
    pub(crate) fn touching_among(&self, shape: &Shape, subset: &dyn Subset, out: &mut Vec<u32>) {
        let start = out.len();
        if subset.listed() < self.cost_of(shape.bounds()) {
            let keys = &mut self.workspaces.0.lease().sets[0];
            subset.collect(keys);
            Counter::EntriesTested.add(keys.len());
            let bounds = shape.bounds().loosened(self.reach());
            filter::collect_words(
                keys.words(),
                self.positions(),
                move |at| bounds.contains(at),
                out,
            );
            self.keep_touching(shape, start, out);
        } else {
            self.touching(shape, 1, out);
            subset.retain(start, out);
        }
    }

    /// About how many entries a search of `bounds` would test.
    pub(crate) fn cost_of(&self, bounds: Bounds) -> usize {
        self.filled().map(|class| class.cost_of(bounds)).sum()
    }

    #[inline(never)]
    pub(super) fn keep_touching(&self, shape: &Shape, start: usize, keys: &mut Vec<u32>) {
        let positions = self.positions();
        filter::retain_from(start, keys, |key| shape.touches(positions[key], self.hitbox(key)));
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
