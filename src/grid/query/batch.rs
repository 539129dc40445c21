//! Many queries in one call.

use super::subset::{OnLayers, Subset};
use crate::geom::{Layers, Shape};
use crate::grid::index::{Cells, Circles};
use crate::grid::{matches::Matches, plan, store::Grid, workspace::Workspace};

impl Grid {
    /// Fills `matches` with what [`query`](Self::query) gives for each of `shapes`. It costs O(entries in the cells under
    /// each shape). For small circles over points, that takes about half as long as a call for each.
    ///
    /// See [`Matches`] for an example.
    #[inline]
    pub fn query_many(
        &self,
        shapes: impl IntoIterator<Item: Into<Shape>>,
        layers: Layers,
        matches: &mut Matches<u32>,
    ) {
        let subset = OnLayers(self, layers);
        if subset.is_everything() {
            self.search_all(shapes, &mut self.workspaces.0.lease(), matches);
        } else {
            self.query_many_among(shapes, &subset, |key| key, matches);
        }
    }

    /// As [`query_many`](Self::query_many) among `subset`, with each key stored as `name` gives it.
    pub(crate) fn query_many_among<K>(
        &self,
        shapes: impl IntoIterator<Item: Into<Shape>>,
        subset: &dyn Subset,
        name: impl Fn(u32) -> K,
        matches: &mut Matches<K>,
    ) {
        let space = &mut *self.workspaces.0.lease();
        matches.found.clear();
        matches.ends.clear();
        let mut add = |keys: &[u32]| {
            matches.found.extend(keys.iter().map(|&key| name(key)));
            matches.ends.push(matches.found.len());
        };
        if plan::batches_circles(subset.listed(), self.len()) {
            let mut unfiltered = std::mem::take(&mut space.unfiltered);
            self.search_all(shapes, space, &mut unfiltered);
            for found in unfiltered.iter() {
                found.clone_into(&mut space.keys);
                subset.retain(0, &mut space.keys);
                add(&space.keys);
            }
            space.unfiltered = unfiltered;
        } else {
            for shape in shapes {
                self.query_among(&shape.into(), subset, &mut space.keys);
                add(&space.keys);
            }
        }
    }

    /// Fills `matches` with all that each shape touches. Circles wait until they fill a batch, or another shape comes.
    #[inline]
    fn search_all(
        &self,
        shapes: impl IntoIterator<Item: Into<Shape>>,
        Workspace { circles, keys, .. }: &mut Workspace,
        matches: &mut Matches<u32>,
    ) {
        let circles = circles.get_or_insert_default();
        matches.ends.clear();
        circles.clear();
        for shape in shapes.into_iter().map(Into::into) {
            if let Some((center, radius)) = shape.as_circle() {
                circles.push(center, radius);
                if circles.is_full() {
                    self.search_circles(circles, keys, matches);
                }
            } else {
                self.search_circles(circles, keys, matches);
                self.search_alone(shape, keys, matches);
            }
        }
        self.search_circles(circles, keys, matches);
    }

    /// Empties the batch into `matches`, one circle at a time if they cannot be searched together.
    fn search_circles(
        &self,
        circles: &mut Circles,
        keys: &mut Vec<u32>,
        matches: &mut Matches<u32>,
    ) {
        let cells = (circles.len() >= plan::SMALLEST_BATCH)
            .then(|| self.cells_of_points(circles.len()))
            .flatten();
        if !cells.is_some_and(|cells| circles.search(cells, matches)) {
            for (center, radius) in circles.iter() {
                self.search_alone(Shape::circle(center, radius), keys, matches);
            }
        }
        circles.clear();
    }

    /// The cells, if all the entries are points and are up to date in them.
    #[inline(always)]
    fn cells_of_points(&self, queries: usize) -> Option<&Cells> {
        let points = self.classes.first().filter(|class| class.members.len() == self.len())?;
        self.note_query();
        points.whole_cells(&self.entries, queries)
    }

    fn search_alone(&self, shape: Shape, keys: &mut Vec<u32>, matches: &mut Matches<u32>) {
        self.query_among(&shape, &self.entries.present, keys);
        // The spare room is written over and not cut off, so that the next batch need not fill it again.
        let start = matches.all().len();
        let end = start + keys.len();
        matches.found.resize(matches.found.len().max(end), 0);
        matches.found[start..end].copy_from_slice(keys);
        matches.ends.push(end);
    }
}
