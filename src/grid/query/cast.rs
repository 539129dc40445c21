//! Queries along a ray.

use super::subset::{OnLayers, Subset};
use crate::collections::Bits;
use crate::geom::{Hit, Layers, PointTest, Ray};
use crate::grid::index::{Cells, Tier};
use crate::grid::plan::{self, SEGMENT_CELLS, SEGMENT_COST};
use crate::grid::store::Grid;
use crate::kernel::filter;
use crate::work::Counter;
use std::cmp::Ordering;

/// Two hits whose times differ by no more than this share are at the same moment, but for rounding.
const SAME_MOMENT: f32 = 2e-6;

/// A ray on its way through the grid.
struct March<'a, F> {
    grid: &'a Grid,
    ray: Ray,
    subset: &'a dyn Subset,
    keys: &'a mut Vec<u32>,
    /// Called with each hit, perhaps more than once, and whether it is on a corner. It returns the new `until`.
    visit: F,
    /// No hit after this time matters.
    until: f32,
    /// The tests that it may still spend by place, before it scans the subset's list instead.
    budget: usize,
}

impl Grid {
    /// The first thing on these layers that `ray` hits. Of several at one moment, it gives the lowest key.
    ///
    /// It costs O(entries in the cells along the ray), up to the hit or to where the entries end.
    ///
    /// ```
    /// # use sward::{Grid, Hitbox, Layers, Ray};
    /// let mut grid = Grid::new(16.0);
    /// grid.insert(3, [50.0, 0.0], Hitbox::circle(10.0));
    /// let hit = grid.cast(Ray::between([0.0, 0.0], [100.0, 0.0]), Layers::ALL).unwrap();
    /// assert_eq!((hit.target, hit.time, hit.position.x), (3, 0.4, 40.0));
    /// ```
    pub fn cast(&self, ray: Ray, layers: Layers) -> Option<Hit<u32>> {
        self.cast_among(ray, &OnLayers(self, layers))
    }

    /// Fills `hits` with all that `ray` hits on these layers, by time and then by key. It costs
    /// O(entries in the cells along the ray), up to where the entries end.
    pub fn cast_all(&self, ray: Ray, layers: Layers, hits: &mut Vec<Hit<u32>>) {
        self.cast_all_among(ray, &OnLayers(self, layers), |key| key, hits);
    }

    pub(crate) fn cast_among(&self, ray: Ray, subset: &dyn Subset) -> Option<Hit<u32>> {
        let mut first: Option<(Hit<u32>, bool)> = None;
        self.march(ray, subset, |hit, is_corner| {
            let best =
                first.filter(|first| earlier(&first.0, &hit).is_le()).unwrap_or((hit, is_corner));
            first.insert(best).0.time
        });
        first.map(|(hit, is_corner)| if is_corner { self.past_seam(ray, subset, hit) } else { hit })
    }

    pub(crate) fn cast_all_among<K: Ord + Copy>(
        &self,
        ray: Ray,
        subset: &dyn Subset,
        name: impl Fn(u32) -> K,
        hits: &mut Vec<Hit<K>>,
    ) {
        hits.clear();
        self.march(ray, subset, |hit, is_corner| {
            hits.push(
                if is_corner { self.past_seam(ray, subset, hit) } else { hit }.on(name(hit.target)),
            );
            f32::INFINITY
        });
        hits.sort_unstable_by(earlier);
        hits.dedup_by_key(|hit| hit.target);
    }

    /// A hit on a corner has two normals to choose from. Where the corner is a seam in a wall, the box on
    /// its other side is met at the same moment, and tells which way the wall faces.
    #[cold]
    fn past_seam(&self, ray: Ray, subset: &dyn Subset, mut hit: Hit<u32>) -> Hit<u32> {
        let keys = &mut self.workspaces.0.lease().keys;
        keys.clear();
        let (time, slack) = (f64::from(hit.time), 2.0 * f64::from(hit.time * SAME_MOMENT));
        self.close_to(ray.bounds(time - slack..time + slack, ray.reach()), 1, keys);
        subset.retain(0, keys);
        let faces = keys.iter().filter_map(|&key| {
            let (other, is_corner) = ray
                .touching()
                .hit_at_corner(self.positions()[key as usize], self.hitbox(key as usize))?;
            let is_upright = other.normal.x * other.normal.y == 0.0;
            (!is_corner && is_upright && (other.time - hit.time).abs() <= hit.time * SAME_MOMENT)
                .then_some((key, other.normal))
        });
        hit.normal = faces.min_by_key(|face| face.0).map_or(hit.normal, |face| face.1);
        hit
    }

    /// Searches each size class by place, and scans the subset's list if the budget runs out on the way.
    fn march(&self, ray: Ray, subset: &dyn Subset, visit: impl FnMut(Hit<u32>, bool) -> f32) {
        if !ray.is_valid() {
            return;
        }
        self.note_query();
        let workspace = &mut *self.workspaces.0.lease();
        let budget = plan::search_budget(subset.listed(), self.len(), self.unbinned(1));
        let mut march = March {
            grid: self,
            ray,
            subset,
            keys: &mut workspace.keys,
            visit,
            until: f32::INFINITY,
            budget,
        };
        for class in self.filled() {
            let margin = class.reach + ray.reach();
            if march.budget > 0 {
                class.for_each_tier(&self.entries, 1, |tier| match tier {
                    Tier::Scan(keys) => march.scan(keys, margin),
                    Tier::Cells(cells) | Tier::CellsWhere(cells, ..) => {
                        march.through(tier, cells, SEGMENT_CELLS * class.cell_size, margin)
                    }
                });
            }
        }
        if march.budget == 0 {
            subset.collect(&mut workspace.sets[0]);
            march.scan(&workspace.sets[0], self.reach() + ray.reach());
        }
    }
}

impl<F: FnMut(Hit<u32>, bool) -> f32> March<'_, F> {
    /// Looks up the ray in segments of about `length`.
    fn through(&mut self, tier: Tier, cells: &Cells, length: f32, margin: f32) {
        let step = self.ray.time_for(f64::from(length) + 2.0 * f64::from(self.ray.reach()));
        let mut times = 0.0..self.ray.end();
        // A ray with more segments than a scan of the outliers would cost is cut to where the other entries are.
        let outliers = &cells.extent.outliers;
        if times.end / step > plan::most_segments(outliers.len()) as f64 || times.end.is_infinite()
        {
            self.scan_of(tier, outliers, margin);
            let Some(near) = self.ray.times_near(cells.extent.bounds, margin) else { return };
            times = near;
        }
        let mut start = times.start;
        for _ in 0..plan::most_segments(cells.binned.len()) {
            // Hits at the same rounded time still matter, since they may have a lower key.
            if start > times.end || (start as f32) > self.until || self.budget == 0 {
                return;
            }
            let end = (start + step).min(times.end);
            let bounds = self.ray.bounds(start..end, margin);
            self.keys.clear();
            tier.search(self.grid.positions(), bounds, PointTest::Rect(bounds), self.keys);
            self.budget = self.budget.saturating_sub(SEGMENT_COST + self.keys.len());
            self.test_keys();
            if end == times.end {
                return;
            }
            start = end;
        }
        // The entries are so far apart that one look at each is cheaper than going on.
        self.scan_of(tier, &cells.binned, margin);
    }

    fn scan(&mut self, keys: &Bits, margin: f32) {
        self.scan_of(Tier::Scan(keys), keys, margin);
    }

    /// Tests those of `keys` that count in `tier`, and that stand within `margin` of the ray.
    fn scan_of(&mut self, tier: Tier, keys: &Bits, margin: f32) {
        if keys.len() > 0 {
            Counter::EntriesTested.add(keys.len());
            self.keys.clear();
            filter::collect_words(
                keys.words(),
                self.grid.positions(),
                self.ray.corridor(margin),
                self.keys,
            );
            tier.drop_stale(0, self.keys);
            self.test_keys();
        }
    }

    /// Runs the exact test on the candidates in `self.keys`.
    fn test_keys(&mut self) {
        self.subset.retain(0, self.keys);
        for &key in self.keys.iter() {
            let position = self.grid.positions()[key as usize];
            if let Some((hit, is_corner)) =
                self.ray.hit_at_corner(position, self.grid.hitbox(key as usize))
            {
                self.until = (self.visit)(hit.on(key), is_corner);
            }
        }
    }
}

fn earlier<K: Ord>(a: &Hit<K>, b: &Hit<K>) -> Ordering {
    a.time.total_cmp(&b.time).then(a.target.cmp(&b.target))
}
