//! Queries by shape, by distance and along a ray.

use super::{Grid, Layers, cells::Cells};
use crate::geom::{Bounds, Hit, PointTest, Ray, Shape, point};
use crate::kernel::filter;
use crate::work::Counter;
use glam::Vec2;

/// The cells to search, or `None` to scan every entry.
pub(super) type Access<'a> = Option<&'a [Cells]>;

impl Grid {
    /// Fills `found` with the keys on these layers that touch `shape`.
    #[inline]
    pub fn query(&self, shape: impl Into<Shape>, layers: Layers, found: &mut Vec<u32>) {
        found.clear();
        // Never a scan that depends on what other threads have asked: it has another order.
        self.touching_with(self.index.cells(&self.entries), &shape.into(), found);
        if !(self.entries.layers.is_blank() && layers.intersects(Layers::default())) {
            filter::retain_from(0, found, self.on(layers));
        }
    }

    /// The entry on these layers whose edge is nearest to `position`, within `range`, which may be
    /// infinite. Of equals, the lowest key.
    pub fn nearest(
        &self,
        position: impl Into<[f32; 2]>,
        range: f32,
        layers: Layers,
    ) -> Option<u32> {
        self.nearest_where(point(position), range, self.on(layers)).map(|key| key as u32)
    }

    /// The first thing on these layers that `ray` hits. Of equals, the lowest key.
    pub fn cast(&self, ray: Ray, layers: Layers) -> Option<Hit<u32>> {
        self.cast_where(ray, self.on(layers))
    }

    /// Fills `hits` with all that `ray` hits on these layers, by time and then by key.
    pub fn cast_all(&self, ray: Ray, layers: Layers, hits: &mut Vec<Hit<u32>>) {
        self.cast_all_where(ray, |key| self.on(layers)(key).then_some(key as u32), hits);
    }

    #[inline]
    pub(super) fn on(&self, layers: Layers) -> impl Fn(usize) -> bool + Copy {
        move |key| self.layers(key).intersects(layers)
    }

    #[inline]
    pub(super) fn access(&self, queries: usize) -> Access<'_> {
        self.index.for_queries(&self.entries, queries)
    }

    /// Appends the keys that touch `shape`, in no fixed order.
    #[inline]
    pub(crate) fn touching(&self, shape: &Shape, out: &mut Vec<u32>) {
        self.touching_with(self.access(1), shape, out);
    }

    #[inline(always)]
    fn touching_with(&self, access: Access, shape: &Shape, out: &mut Vec<u32>) {
        for (index, class) in self.entries.filled() {
            let bounds = shape.bounds().loosened(class.reach);
            let (test, exact) =
                if index == 0 { shape.point_test() } else { (PointTest::Rect(bounds), false) };
            let start = out.len();
            self.gather(access, index, bounds, test, out);
            if !exact || matches!(test, PointTest::Circle { .. }) {
                self.keep_touching(shape, start, out);
            }
        }
    }

    fn keep_touching(&self, shape: &Shape, start: usize, keys: &mut Vec<u32>) {
        filter::retain_from(start, keys, |key| {
            shape.touches(self.positions()[key], self.hitbox(key))
        });
    }

    /// Appends the keys whose position is in `bounds`, in no fixed order.
    pub(crate) fn positioned_in(&self, bounds: Bounds, out: &mut Vec<u32>) {
        let access = self.access(1);
        for (index, _) in self.entries.filled() {
            self.gather(access, index, bounds, PointTest::Rect(bounds), out);
        }
    }

    /// Fills `out` with every key that touches `bounds`, and perhaps some that are only close.
    #[inline]
    pub(super) fn close_to(&self, access: Access, bounds: Bounds, out: &mut Vec<u32>) {
        out.clear();
        for (index, class) in self.entries.filled() {
            let bounds = bounds.loosened(class.reach);
            self.gather(access, index, bounds, PointTest::Rect(bounds), out);
        }
    }

    #[inline]
    fn gather(
        &self,
        access: Access,
        class: usize,
        bounds: Bounds,
        test: PointTest,
        out: &mut Vec<u32>,
    ) {
        match access {
            _ if bounds.is_empty() => {}
            Some(levels) => levels[class].search(bounds, test, out),
            None => self.scan(class, test, out),
        }
    }

    fn scan(&self, class: usize, test: PointTest, out: &mut Vec<u32>) {
        Counter::EntriesTested.add(self.entries.classes[class].members.len());
        let words = self.entries.classes[class].members.words();
        let positions = self.positions();
        // Matched out here, so that each loop is compiled for one test.
        match test {
            PointTest::Circle { center, outer, .. } => {
                let inside = move |position: Vec2| position.distance_squared(center) <= outer;
                filter::collect_words(words, positions, inside, out);
            }
            PointTest::Rect(bounds) => {
                filter::collect_words(words, positions, move |at| bounds.contains(at), out)
            }
        }
    }

    pub(crate) fn nearest_where(
        &self,
        position: Vec2,
        range: f32,
        keep: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        if !(position.is_finite() && range >= 0.0) {
            return None;
        }
        let mut close = self.buffers.0.lease();
        let mut radius = self.cell_size().min(range);
        loop {
            self.close_to(
                self.access(1),
                Bounds::new(position, position).expand(radius),
                &mut close,
            );
            let kept = close.iter().map(|&key| key as usize).filter(|&key| keep(key));
            let best = kept
                .map(|key| {
                    (self.hitbox(key).at(self.positions()[key]).distance(position.as_dvec2()), key)
                })
                .min_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            radius = match best {
                Some((distance, key)) if distance <= radius.into() => return Some(key),
                _ if radius >= range => return None,
                Some((distance, _)) => (distance as f32).next_up(),
                // Ever faster, so that an empty search of an endless range ends in a few rounds.
                None => radius * (radius / self.cell_size() / 64.0).max(3.0),
            }
            .min(range);
        }
    }

    pub(crate) fn cast_where(&self, ray: Ray, keep: impl Fn(usize) -> bool) -> Option<Hit<u32>> {
        let mut first: Option<Hit<u32>> = None;
        self.march(ray, |keys, until| {
            let hits = keys
                .iter()
                .filter(|&&key| keep(key as usize))
                .filter_map(|&key| Some(self.hit(ray, key)?.on(key)));
            first = hits.chain(first).min_by(earlier);
            // Strictly, or a tie with a lower key could still be in the next segment.
            first.is_some_and(|hit| hit.time < until as f32)
        });
        first
    }

    pub(crate) fn cast_all_where<K: Ord + Copy>(
        &self,
        ray: Ray,
        name: impl Fn(usize) -> Option<K>,
        hits: &mut Vec<Hit<K>>,
    ) {
        hits.clear();
        self.march(ray, |keys, _| {
            hits.extend(
                keys.iter().filter_map(|&key| Some(self.hit(ray, key)?.on(name(key as usize)?))),
            );
            false
        });
        hits.sort_unstable_by(earlier);
        hits.dedup_by_key(|hit| hit.target);
    }

    #[inline]
    fn hit(&self, ray: Ray, key: u32) -> Option<Hit> {
        ray.hit(self.positions()[key as usize], self.hitbox(key as usize))
    }

    /// Shows `done` the keys near each segment of `ray`, and the time at its end, until it says so.
    fn march(&self, ray: Ray, mut done: impl FnMut(&[u32], f64) -> bool) {
        if !ray.is_valid() {
            return;
        }
        let access = self.access(1);
        let mut close = self.buffers.0.lease();
        // Past this many segments, one look at all the rest is cheaper.
        let most = if access.is_some() { 4 + self.len().isqrt() } else { 1 };
        for (bounds, until) in ray.segments(4.0 * self.cell_size(), most) {
            self.close_to(access, bounds, &mut close);
            if done(&close, until) {
                return;
            }
        }
    }
}

fn earlier<K: Ord>(a: &Hit<K>, b: &Hit<K>) -> std::cmp::Ordering {
    a.time.total_cmp(&b.time).then(a.target.cmp(&b.target))
}
