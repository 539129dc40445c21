//! Packs a crowd, shares its pushes out among the threads, and keeps the results.

use super::pushes::{Columns, Crowd, Part, UNITS};
use crate::collections::Bits;
use crate::grid::packed::{ClosePairs, LANES, SizeGroups};
use crate::grid::{entries::Outline, plan, store::Grid};
use crate::kernel::vectorised;
use crate::parallel;
use glam::Vec2;
use smallvec::SmallVec;

/// The settings of one call. The slices are indexed by row.
#[derive(Clone, Copy)]
pub(crate) struct Pushing<'a> {
    /// The share of an overlap that is undone.
    pub stiffness: f32,
    pub masses: Option<&'a [f32]>,
    /// Each row's step in this tick, if rows are to queue behind those ahead.
    pub steps: Option<&'a [Vec2]>,
}

/// The buffers of `separate`, and the results of its last call.
#[derive(Debug, Default)]
pub(crate) struct Separation {
    groups: SizeGroups,
    columns: Vec<Columns>,
    close: ClosePairs,
    /// For each group. The first `used` count, and the rest keep their buffers.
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

    /// Sets how far each of those rows was pushed against its step, in its own radii.
    pub fn tell_backwards(&self, backwards: &mut [f32]) {
        for (group, results) in self.groups.groups().iter().zip(&self.results[..self.used]) {
            group.packed.scatter(&results.backwards, backwards);
        }
    }

    /// Works out where each of `rows` is pushed to. It leaves out rows at NaN or infinity. It pushes none if the largest
    /// radius is outside 10⁻¹² to 10¹², where the kernels' squares would not fit an `f32`.
    pub fn find(
        &mut self,
        grid: &Grid,
        rows: &Bits,
        Pushing { stiffness, masses, steps }: Pushing,
    ) {
        // 1. Pack the rows by size, in cells one diameter wide. Points take the cells of the largest rows.
        self.used = 0;
        let solids = grid.entries.solids(Outline::Footprint);
        self.groups.classify(rows, solids);
        let reach = self.groups.groups().iter().fold(0.0, |reach, group| group.reach.max(reach));
        if !(1e-12..1e12).contains(&reach) {
            return;
        }
        self.groups.pack(
            grid.positions(),
            solids,
            |own| 2.0 * if own > 0.0 { own } else { reach },
            true,
        );
        let groups = self.groups.groups();
        self.used = groups.len();

        // 2. Choose the kernel, and gather the columns that it reads.
        let are_equal_discs = matches!(groups, [only] if only.is_discs && only.least == only.reach);
        let is_uniform = plan::pushes_uniformly(
            are_equal_discs,
            masses.is_some(),
            grid.entries.share_a_layer(rows),
        );
        self.columns.resize_with(self.columns.len().max(self.used), Columns::default);
        for (group, columns) in groups.iter().zip(&mut self.columns) {
            columns.sums.clear();
            if !is_uniform {
                columns.fill(group, grid, masses);
            }
        }

        // 3. Add up the pushes of pairs that are not two discs, on this thread.
        let unit = reach / UNITS;
        let crowd = Crowd { groups, columns: &[], steps, unit, gain: stiffness / unit };
        if groups.iter().any(|group| !group.is_discs) {
            crowd.add_non_discs(grid, &mut self.columns, &mut self.close);
        }

        // 4. Add the pushes between discs, and turn the sums into positions, on all threads.
        let crowd = Crowd { columns: &self.columns, ..crowd };
        self.results.resize_with(self.results.len().max(self.used), Results::default);
        let mut pieces = SmallVec::<[_; 64]>::new();
        for (group, Results { moved, backwards }) in
            self.results[..self.used].iter_mut().enumerate()
        {
            let packed = &groups[group].packed;
            moved.resize(packed.len().next_multiple_of(LANES), Vec2::ZERO);
            backwards.resize(moved.len(), 0.0);
            let length = packed.piece_length();
            let chunks = moved.chunks_mut(length).zip(backwards.chunks_mut(length));
            for (start, (moved, backwards)) in (0..).step_by(length).zip(chunks) {
                pieces.push(Part { group, start, moved, backwards });
            }
        }
        let push = |part: &mut Part| match (is_uniform, steps.is_some()) {
            (true, false) => vectorised!(|simd| crowd.push::<_, true, false>(simd, part)),
            (true, true) => vectorised!(|simd| crowd.push::<_, true, true>(simd, part)),
            (false, _) => vectorised!(|simd| crowd.push::<_, false, true>(simd, part)),
        };
        // A small crowd has a piece for each group, and those are not worth starting the threads for.
        if plan::pieces_for(rows.len()) > 1 {
            parallel::for_each(&mut pieces, &push);
        } else {
            pieces.iter_mut().for_each(push);
        }
    }
}
