//! Hands rows to the crowd solver, takes its results back, and notes where steering verbs send them.

use super::columns::BodyColumns;
use super::store::{Bodies, Change};
use super::walkers::Walkers;
use crate::collections::{Rows, WORD};
use crate::grid::{Outcome, Pair, Separation, WalkerBlock, goal_words, is_member};
use crate::kernel::{Block, filter, vectorised};
use glam::Vec2;

/// The values of the lanes of `block`, to change: where they are if they lie side by side, and otherwise copied into `space`.
#[inline(always)]
fn lend<'a, T: Copy>(
    block: Block,
    values: &'a mut [T],
    space: &'a mut [T; WORD],
) -> &'a mut [T; WORD] {
    match block {
        Block::InPlace(word) if word.base + WORD <= values.len() => {
            values[word.base..].first_chunk_mut().unwrap_or(space)
        }
        _ => {
            block.read(values, space);
            space
        }
    }
}

/// Stores what [`lend`] gave, if that was a copy.
#[inline(always)]
fn give_back<T: Copy>(block: Block, values: &mut [T], space: &[T; WORD]) {
    if block.in_place(values).is_none() {
        block.write(space, values);
    }
}

/// Room for the lanes of a block whose rows do not lie side by side.
struct Space([Vec2; WORD], [[Pair; WORD]; 4]);

impl Space {
    fn new() -> Self {
        Self([Vec2::ZERO; WORD], [[[0; 2]; WORD]; 4])
    }
}

impl Walkers {
    /// Lends `change` the rows of `block`, all of which have room in the columns.
    #[inline(always)]
    fn change<T>(
        &mut self,
        block: Block,
        positions: &mut [Vec2],
        space: &mut Space,
        change: impl FnOnce(&mut WalkerBlock) -> T,
    ) -> T {
        let Self { steps, anchors, minds, goals, .. } = self;
        let (steps, anchors) = (steps.first_rows_mut(0, 0), anchors.first_rows_mut(0, 0));
        let (minds, goals) = (minds.first_rows_mut(0, 0), goals.first_rows_mut(0, 0));
        let Space(places, [first, second, third, fourth]) = space;
        let result = change(&mut WalkerBlock {
            lanes: block.lanes().mask,
            positions: lend(block, positions, places),
            steps: lend(block, steps, first),
            anchors: lend(block, anchors, second),
            minds: lend(block, minds, third),
            goals: lend(block, goals, fourth),
        });
        give_back(block, positions, places);
        for (column, space) in [(steps, first), (anchors, second), (minds, third), (goals, fourth)]
        {
            give_back(block, column, space);
        }
        result
    }
}

/// The first and last steps of `separate`.
impl Bodies {
    /// Adds `rows`, which are awake, to the crowd.
    pub(crate) fn join_crowd(
        &mut self,
        rows: Rows,
        masses: Option<&[f32]>,
        queues: bool,
        crowd: &mut Separation,
    ) {
        let (count, capacity) = (self.positions().len(), self.capacity());
        let BodyColumns { grid, motion, walkers, .. } = self.write_rows(rows, Change::Travel);
        grid.positions_mut(rows);
        for column in walkers.columns_mut().into_iter().filter(|_| queues) {
            column.first_rows_mut(count, capacity);
        }
        let (mut space, mut starts) = (Space::new(), [Vec2::ZERO; WORD]);
        vectorised!(|simd| for block in rows.blocks() {
            let offset = crowd.add_shapes(grid, block, masses);
            if queues {
                let starts = block.read(&motion.previous, &mut starts);
                walkers.change(
                    block,
                    grid.positions_being_moved(),
                    &mut space,
                    #[inline(always)]
                    |lanes| crowd.hold_back(simd, starts, lanes),
                );
            }
            crowd.place(grid, block, offset);
        });
    }

    /// Adds `rows`, which are asleep, to the crowd.
    pub(crate) fn show_sleepers(&self, rows: Rows, masses: Option<&[f32]>, crowd: &mut Separation) {
        let (Walkers { steps, minds, goals, .. }, Space(_, [first, second, third, _])) =
            (&self.walkers, &mut Space::new());
        vectorised!(|simd| for block in rows.blocks() {
            let offset = crowd.add_shapes(self.grid(), block, masses);
            crowd.describe_sleepers(
                simd,
                [
                    block.read_lazy(steps, first),
                    block.read_lazy(minds, second),
                    block.read_lazy(goals, third),
                ],
            );
            crowd.place(self.grid(), block, offset);
        });
    }

    /// Moves the rows that joined the crowd from slot `first` on, and lists the slots of those that are ready to sleep.
    pub(crate) fn leave_crowd(
        &mut self,
        rows: Rows,
        first: usize,
        queues: bool,
        crowd: &Separation,
        sleepy: &mut Vec<u32>,
    ) {
        // The rows have passed the gate already. A search for sleepers may have binned them since, though.
        let BodyColumns { grid, walkers, .. } = self.write_rows(rows, Change::Pace);
        let (positions, mut space) = (grid.positions_mut(rows), Space::new());
        vectorised!(|simd| for (block, first) in rows.blocks().zip((first..).step_by(WORD)) {
            if !queues {
                crowd.take_pushes(simd, first, block, lend(block, positions, &mut space.0));
                give_back(block, positions, &space.0);
                continue;
            }
            let Outcome { still, sleepy: ready, .. } = walkers.change(
                block,
                positions,
                &mut space,
                #[inline(always)]
                |lanes| crowd.respond(simd, first, block, lanes),
            );
            for lane in block.lanes().and(still ^ block.lanes_in(&walkers.still).mask) {
                walkers.set_still(block.row(lane), still >> lane & 1 != 0);
            }
            sleepy.extend(block.lanes().and(ready).map(|lane| (first + lane) as u32));
        });
    }
}

/// What steering verbs tell a crowd.
impl Bodies {
    /// Gives the rows of `block` that are in a crowd the party and the remaining distance of their lane.
    #[inline(always)]
    pub(crate) fn set_goals<S: fearless_simd::Simd>(
        &mut self,
        simd: S,
        block: Block,
        parties: &[u32; WORD],
        remaining: &[f32; WORD],
    ) {
        let [mut minds, mut old, mut new] = [[[0; 2]; WORD]; 3];
        let minds = block.read_lazy(&self.walkers.minds, &mut minds);
        let old = block.read_lazy(&self.walkers.goals, &mut old);
        for lane in 0..WORD {
            let goal = goal_words(old[lane], parties[lane], remaining[lane]);
            let is_told = is_member(minds[lane]) & (parties[lane] != 0);
            new[lane] = [
                if is_told { goal[0] } else { old[lane][0] },
                if is_told { goal[1] } else { old[lane][1] },
            ];
        }
        // A sleeper's goal mostly stays as it is, and then costs a snapshot nothing.
        let changed = block.lanes().and(filter::gather_bits(simd, |lane| {
            (old[lane][0] != new[lane][0]) | (old[lane][1] != new[lane][1])
        }));
        if changed.mask != 0 {
            let (count, capacity) = (self.positions().len(), self.capacity());
            let walkers =
                &mut block.with_rows(changed, |rows| self.write_rows(rows, Change::Pace)).walkers;
            block.write(&new, walkers.goals.first_rows_mut(count, capacity));
            if walkers.asleep.len() > 0 {
                let sleepers = changed.and(block.lanes_in(&walkers.asleep).mask);
                block.with_rows(sleepers, |rows| {
                    rows.for_each_word(|word| walkers.steered.insert_word(word))
                });
            }
        }
    }

    pub(crate) fn set_stride(&mut self, stride: Option<(u32, f32)>) {
        self.walker_sets_mut().stride = stride;
    }
}
