//! The entry nearest to a point.

use super::subset::{OnLayers, Subset};
use crate::geom::{Layers, Shape, point};
use crate::grid::{plan, store::Grid};
use crate::work::Counter;
use glam::Vec2;

impl Grid {
    /// The entry on these layers whose edge is nearest to `position`, within `range`, which may be
    /// infinite. Of several that are equally near, it gives the lowest key.
    ///
    /// It costs O(entries that are about as near as the answer), or O(entries on the layers) if those are fewer.
    ///
    /// ```
    /// # use sward::{Grid, Hitbox, Layers};
    /// let mut grid = Grid::new(16.0);
    /// grid.insert(1, [30.0, 0.0], Hitbox::POINT);
    /// grid.insert(2, [-50.0, 0.0], Hitbox::circle(25.0));
    /// assert_eq!(grid.nearest([0.0, 0.0], f32::INFINITY, Layers::ALL), Some(2));
    /// assert_eq!(grid.nearest([0.0, 0.0], 20.0, Layers::ALL), None);
    /// ```
    pub fn nearest(
        &self,
        position: impl Into<[f32; 2]>,
        range: f32,
        layers: Layers,
    ) -> Option<u32> {
        self.nearest_among(point(position), range, &OnLayers(self, layers))
            .map(|(_, key)| key as u32)
    }

    /// The distance and the key of the nearest member of `subset`.
    pub(crate) fn nearest_among(
        &self,
        position: Vec2,
        range: f32,
        subset: &dyn Subset,
    ) -> Option<(f64, usize)> {
        if !(position.is_finite() && range >= 0.0) {
            return None;
        }
        let workspace = &mut *self.workspaces.0.lease();
        let listed = subset.listed();
        let (budget, mut spent) = (plan::search_budget(listed, self.len(), self.unbinned(1)), 0);

        // Search circles of growing size, until one holds a hit or the budget is spent.
        let mut step = self.cell_size();
        let outside = self.distance_to_most(position);
        let mut radius = step.min(range);
        while spent < budget {
            let close = &mut workspace.keys;
            close.clear();
            self.near(position, radius, close);
            spent += close.len() + 1;
            subset.retain(0, close);
            radius = match self.closest(position, close.iter().map(|&key| key as usize)) {
                Some(best) if best.0 <= radius.into() => return Some(best),
                _ if radius >= range => return None,
                // The best so far is outside the circle, so one more circle that just holds it settles the matter.
                Some((distance, _)) => (distance as f32).next_up(),
                None => {
                    // First jump to where the entries are. From there the step doubles, and past 2,048 cells it grows
                    // faster still, so that an empty search of an endless range ends in a few rounds.
                    step *= if outside > radius {
                        1.0
                    } else {
                        (step / self.cell_size() / 1024.0).max(2.0)
                    };
                    (outside + step).max(radius.next_up())
                }
            }
            .min(range);
        }

        // Then measure the distance to every member.
        subset.collect(&mut workspace.sets[0]);
        Counter::EntriesTested.add(listed);
        self.closest(position, workspace.sets[0].iter()).filter(|best| best.0 <= range.into())
    }

    /// Appends every key within `radius`, and perhaps some further away.
    fn near(&self, position: Vec2, radius: f32, out: &mut Vec<u32>) {
        self.note_query();
        for class in self.filled() {
            // A reach is along an axis, and a corner is up to √2 times as far.
            let circle = Shape::circle(position, (radius + 1.5 * class.reach) * (1.0 + 1e-6));
            let bounds = circle.bounds().loosened(0.0);
            class.for_each_tier(&self.entries, 1, |tier| {
                _ = tier.search(self.positions(), bounds, circle.point_test().0, out)
            });
        }
    }

    /// How far it is to where nearly all the entries are, so that a search from outside can start there.
    fn distance_to_most(&self, position: Vec2) -> f32 {
        let largest = self.filled().max_by_key(|class| class.members.len());
        let bounds = largest.and_then(|class| class.bounds()).filter(|bounds| !bounds.is_empty());
        bounds.map_or(0.0, |bounds| position.distance(position.clamp(bounds.min, bounds.max)))
    }

    /// The distance and key of the nearest of `keys`.
    #[inline]
    fn closest(&self, position: Vec2, keys: impl Iterator<Item = usize>) -> Option<(f64, usize)> {
        let placed = keys.filter(|&key| self.positions()[key].is_finite());
        let distances = placed.map(|key| (self.solid(key).distance(position.as_dvec2()), key));
        distances.min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)))
    }
}
