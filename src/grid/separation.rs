//! Packs a crowd, shares its pushes out among the threads, and keeps the results.

use super::close_pairs::ClosePairs;
use super::packed::{LANES, pieces_for};
use super::pushes::{Columns, Crowd, Part, UNITS};
use super::size_groups::{Group, SizeGroups};
use super::{Grid, Outline};
use crate::collections::Bits;
use crate::kernel::vectorised;
use crate::parallel;
use glam::Vec2;
use smallvec::SmallVec;

/// The most rows in the thinnest [`Band`].
const BAND: usize = 4096;

/// What the rows are like. The slices are by row.
#[derive(Clone, Copy)]
pub(crate) struct Pushing<'a> {
    /// The share of an overlap that is undone.
    pub stiffness: f32,
    pub masses: Option<&'a [f32]>,
    /// Which way each is going, at any length, if it should feel what is ahead.
    pub steps: Option<&'a [Vec2]>,
}

#[derive(Debug, Default)]
pub(crate) struct Separation {
    groups: SizeGroups,
    columns: Vec<Columns>,
    close: ClosePairs,
    /// For each group.
    results: Vec<Results>,
    used: usize,
}

/// For the rows of one group, in its order.
#[derive(Debug, Default)]
struct Results {
    moved: Vec<Vec2>,
    backwards: Vec<f32>,
}

impl Separation {
    /// Sets the position of each row that the last [`find`](Self::find) may have pushed.
    pub fn move_rows(&self, positions: &mut [Vec2]) {
        for (group, results) in self.groups.groups().iter().zip(&self.results[..self.used]) {
            group.packed.scatter(&results.moved, positions);
        }
    }

    /// Sets how far each of those was pushed backwards, in its own radii, if it had a step.
    pub fn tell_backwards(&self, backwards: &mut [f32]) {
        for (group, results) in self.groups.groups().iter().zip(&self.results[..self.used]) {
            group.packed.scatter(&results.backwards, backwards);
        }
    }

    /// It leaves out rows at NaN or infinity, and all if the largest is not within 10¹² of a unit in size.
    pub fn find(&mut self, grid: &Grid, rows: &Bits, pushing: Pushing) {
        self.used = 0;
        self.groups.classify(rows, grid.entries.solids(Outline::Footprint));
        let reach = self.groups.groups().iter().fold(0.0, |reach, group| group.reach.max(reach));
        if !(1e-12..1e12).contains(&reach) {
            return;
        }
        self.groups.pack(grid.positions(), |own| 2.0 * if own > 0.0 { own } else { reach }, true);
        let groups = self.groups.groups();
        // The kernels round differently, so only the present values of these rows may choose between them.
        let is_layered = !grid.entries.share_a_layer(rows);
        let is_alike = matches!(groups, [only] if only.is_discs && only.least == only.reach)
            && pushing.masses.is_none()
            && !is_layered;
        self.columns.resize_with(self.columns.len().max(groups.len()), Columns::default);
        for (group, columns) in groups.iter().zip(&mut self.columns) {
            columns.sums.clear();
            if !is_alike {
                columns.fill(group, grid, pushing.masses, is_layered);
            }
        }
        let unit = reach / UNITS;
        let crowd = Crowd {
            groups,
            columns: &[],
            steps: pushing.steps,
            unit,
            gain: pushing.stiffness / unit,
        };
        if groups.iter().any(|group| !group.is_discs) {
            crowd.add_odd_shapes(grid, &mut self.columns, &mut self.close);
        }
        let crowd = Crowd { columns: &self.columns, ..crowd };
        self.used = groups.len();
        self.results.resize_with(self.results.len().max(self.used), Results::default);
        let parts = groups.iter().zip(&mut self.results).enumerate().map(
            |(group, (Group { packed, .. }, Results { moved, backwards }))| {
                moved.resize(packed.len().next_multiple_of(LANES), Vec2::ZERO);
                backwards.resize(moved.len(), 0.0);
                Part { group, start: 0, moved, backwards }
            },
        );
        let push = |part: Part| match (is_alike, pushing.steps.is_some(), is_layered) {
            (true, false, _) => {
                vectorised!(|simd| crowd.push::<_, true, false, false>(simd, part))
            }
            (true, true, _) => vectorised!(|simd| crowd.push::<_, true, true, false>(simd, part)),
            (false, _, false) => {
                vectorised!(|simd| crowd.push::<_, false, true, false>(simd, part))
            }
            (false, _, true) => vectorised!(|simd| crowd.push::<_, false, true, true>(simd, part)),
        };
        parallel::split(Band(parts.collect()), pieces_for(rows.len()), &Band::halve, &|band| {
            band.for_each(&push)
        });
    }
}

/// The same share of every group, which is about the same band of the world. Taking the groups in turn within a thin band, and
/// not one after the other, finds the neighbours of the few large rows still in the cache.
struct Band<'a>(SmallVec<[Part<'a>; 12]>);

impl Band<'_> {
    #[allow(clippy::result_large_err, reason = "it is handed back, and a box would allocate")]
    fn halve(mut self) -> Result<(Self, Self), Self> {
        if self.0.iter().map(|part| part.moved.len()).sum::<usize>() <= BAND {
            return Err(self);
        }
        let first = self.0.iter_mut().map(|part| {
            let (start, half) = (part.start, part.moved.len() / 2 / LANES * LANES);
            part.start += half;
            let (moved, backwards) =
                (part.moved.split_off_mut(..half), part.backwards.split_off_mut(..half));
            Part {
                group: part.group,
                start,
                moved: moved.unwrap_or_default(),
                backwards: backwards.unwrap_or_default(),
            }
        });
        Ok((Self(first.collect()), self))
    }

    fn for_each(self, visit: &impl Fn(Part)) {
        match self.halve() {
            Ok((first, second)) => {
                [first, second].into_iter().for_each(|half| half.for_each(visit))
            }
            Err(band) => band.0.into_iter().for_each(visit),
        }
    }
}
