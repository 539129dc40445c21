//! What the rows of a crowd remember, and which of them sleep.
//!
//! A sleeper is left out of `integrate`, `separate` and `slide`. It wakes in one of these ways:
//!
//! | because | found by |
//! | --- | --- |
//! | its step is another one, or something else has moved it | `separate` or `step`, among the rows that have moved |
//! | its leader is no longer still, or is gone | `separate`, among the sleepers that have one |
//! | it was parked, and has been given another goal | `separate`, among those that a steering verb has changed |
//! | a row pushes it | that row's contacts |
//! | it is teleported or given another shape | that call |
//! | no `separate` has selected it in this tick | `step` |

use super::columns::BodyColumns;
use super::store::{Bodies, Change};
use crate::collections::{Bits, LazyColumn, Rows, WORD, Word};
use crate::grid::{
    Outcome, Pair, Separation, Walker, WalkerBlock, goal_words, is_member, is_same_step,
};
use crate::kernel::{Block, Input, filter, vectorised};
use crate::reuse::clone_reusing;
use crate::tiles::MapSummary;
use crate::work::Counter;
use glam::Vec2;

/// How many leaders in a row are checked for a ring of rows that would each wait for the next.
const LONGEST_RING: usize = 8;

/// A column for each part of a [`Walker`], and sets that follow from those.
#[derive(Debug, Default)]
pub(crate) struct Walkers {
    steps: LazyColumn<Pair>,
    anchors: LazyColumn<Pair>,
    minds: LazyColumn<Pair>,
    goals: LazyColumn<Pair>,
    /// The still rows that `separate` has selected since the last step. This is game state.
    pub(super) seen: Bits,
    /// The velocity column that was last steered to a goal, as a hash of its name, and the factor by which it was last integrated,
    /// or zero. Rows need that to stop on their goal. This is game state too.
    pub(super) stride: Option<(u32, f32)>,

    still: Bits,
    asleep: Bits,
    /// The sleepers that have a leader.
    waiting: Bits,

    // These three only save work. They may err on the side of doing more.
    /// Whether a row may have ceased to be still since the leaders were last checked.
    has_stirred: bool,
    /// The sleepers whose goal may have changed since those were last checked.
    steered: Bits,
    /// Sleepers that are known to be in no wall of a map.
    clear: (Bits, Option<MapSummary>),
}

clone_reusing!(for Walkers { steps, anchors, minds, goals, seen, stride, still, asleep, waiting, has_stirred, steered, clear });

/// Puts `row` in `set` or takes it out, and says whether it was there.
#[inline(always)]
fn place(set: &mut Bits, row: usize, belongs: bool) -> bool {
    let was_there = set.contains(row);
    match (belongs, was_there) {
        (true, false) => set.insert(row),
        (false, true) => set.remove(row),
        _ => {}
    }
    was_there
}

impl Walkers {
    #[inline(always)]
    pub fn get(&self, row: usize) -> Walker {
        Walker {
            step: self.steps.get(row),
            anchor: self.anchors.get(row),
            mind: self.minds.get(row),
            goal: self.goals.get(row),
        }
    }

    #[inline]
    fn leader_of(&self, row: usize) -> Option<usize> {
        self.waiting.contains(row).then(|| self.anchors.get(row)[0] as usize)
    }

    #[inline]
    pub fn minds(&self) -> &LazyColumn<Pair> {
        &self.minds
    }

    #[inline]
    pub fn asleep(&self) -> &Bits {
        &self.asleep
    }

    pub fn stride(&self) -> Option<(u32, f32)> {
        self.stride
    }

    /// The sleepers that are known to be in no wall of this map.
    pub fn clear_of(&self, map: MapSummary) -> Option<&Bits> {
        (self.clear.1 == Some(map)).then_some(&self.clear.0)
    }

    fn columns_mut(&mut self) -> [&mut LazyColumn<Pair>; 4] {
        [&mut self.steps, &mut self.anchors, &mut self.minds, &mut self.goals]
    }

    pub(super) fn set(&mut self, row: usize, walker: Walker, capacity: usize) {
        let Walker { step, anchor, mind, goal } = walker;
        for (column, value) in self.columns_mut().into_iter().zip([step, anchor, mind, goal]) {
            column.set(row, value, capacity);
        }
        self.set_still(row, walker.is_still());
        place(&mut self.asleep, row, walker.is_asleep());
        place(&mut self.waiting, row, walker.leader().is_some());
        place(&mut self.steered, row, walker.is_asleep() && walker.is_recalled());
        self.clear.0.remove(row);
    }

    #[inline]
    fn set_still(&mut self, row: usize, is_still: bool) {
        if place(&mut self.still, row, is_still) && !is_still {
            self.has_stirred = true;
            self.seen.remove(row);
        }
    }

    /// Makes it a row that has never been in a crowd.
    #[inline(always)]
    pub(super) fn forget(&mut self, row: usize) {
        if is_member(self.minds.get(row)) {
            self.set(row, Walker::default(), 0);
        }
    }

    /// For after a load or a restore, which leave no trace of what has been checked.
    pub(super) fn doubt_leaders(&mut self) {
        self.has_stirred = true;
    }

    pub(super) fn clear(&mut self) {
        *self = Self { stride: self.stride, ..Self::default() };
    }

    pub(super) fn shrink_to(&mut self, rows: usize) {
        self.columns_mut().into_iter().for_each(|column| column.shrink_to(rows));
    }

    pub(super) fn validate(&self, live: &Bits) {
        let with = |test: fn(Walker) -> bool| live.iter().filter(move |&row| test(self.get(row)));
        assert!(with(Walker::is_still).eq(self.still.iter()), "the still rows are listed");
        assert!(with(Walker::is_asleep).eq(self.asleep.iter()), "the sleepers are listed");
        assert!(
            with(|walker| walker.leader().is_some()).eq(self.waiting.iter()),
            "those with a leader are listed"
        );
        assert_eq!(
            with(|walker| !walker.is_possible()).next(),
            None,
            "every walker is a possible one"
        );
        assert!(
            self.seen.iter().all(|row| self.still.contains(row)),
            "only still rows are marked as seen"
        );
    }

    /// Removes from `rows` the sleepers that can sleep through their step in `steps`.
    pub fn keep_movers(&self, rows: &mut Bits, steps: impl Input<Item = Vec2>) {
        let old = self.steps.written();
        vectorised!(|simd| for word in self.asleep.words() {
            let word = word.and(rows.mask_at(word.base));
            let same =
                if word.mask.count_ones() > 8 && word.base + WORD <= steps.rows().min(old.len()) {
                    let (old, new) =
                        (&old[word.base..][..WORD], steps.cut(word.base..word.base + WORD));
                    filter::gather_bits(simd, |lane| is_same_step(old[lane], new.at(lane)))
                } else {
                    word.fold(0, |same, row| {
                        same | u64::from(is_same_step(self.steps.get(row), steps.at(row)))
                            << (row % WORD)
                    })
                };
            rows.remove_word(word.and(same));
        });
    }
}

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

/// Falling asleep and waking. Every `row` is live.
impl Bodies {
    pub(crate) fn set_walker(&mut self, row: usize, walker: Walker) {
        let capacity = self.capacity();
        self.write(row, Change::Pace).walkers.set(row, walker, capacity);
    }

    /// For a row that is loaded, or moved to another place in the columns.
    pub(crate) fn restore_walker(&mut self, row: usize, walker: Walker, is_seen: bool) {
        self.set_walker(row, walker);
        let walkers = self.walker_sets_mut();
        walkers.doubt_leaders();
        place(&mut walkers.seen, row, is_seen);
    }

    /// The row goes back to where it stood at the last step. If its leader sleeps behind it in turn, that one wakes instead: it went to
    /// sleep when the two stood otherwise.
    pub(crate) fn put_to_sleep(&mut self, row: usize, leader: Option<usize>) {
        // Three or more can really stand in a ring round their goal, and would never all sleep.
        let longest = if self.walkers.get(row).is_parked() { 2 } else { LONGEST_RING };
        let mut ahead =
            std::iter::successors(leader, |&ahead| self.walkers.leader_of(ahead)).take(longest);
        if let Some(leader) = leader.filter(|_| ahead.any(|ahead| ahead == row)) {
            return self.wake(leader);
        }
        let walker = self.walkers.get(row).asleep_behind(leader);
        self.undo_move(row);
        self.set_walker(row, walker);
    }

    pub(crate) fn wake(&mut self, row: usize) {
        let position = self.moved_from(row).unwrap_or(self.positions()[row]);
        self.set_walker(row, self.walkers.get(row).woken(position));
    }

    /// Wakes the row, and in time those that sleep behind it.
    #[inline(always)]
    pub(crate) fn disturb(&mut self, row: usize) {
        if self.walkers.still.contains(row) {
            self.set_walker(
                row,
                self.walkers
                    .get(row)
                    .disturbed(self.moved_from(row).unwrap_or(self.positions()[row])),
            );
        }
    }

    /// Wakes every sleeper whose leader or goal has changed. `space` is a buffer.
    pub(crate) fn check_sleepers(&mut self, space: &mut Vec<u32>) {
        let walkers = self.walker_sets_mut();
        space.clear();
        if std::mem::take(&mut walkers.has_stirred) {
            Counter::RowsVisited.add(walkers.waiting.len());
            let (leaders, still) = (walkers.anchors.written(), &walkers.still);
            let is_alone =
                |row: usize| !still.contains(leaders.get(row).map_or(0, |pair| pair[0] as usize));
            for word in walkers.waiting.words() {
                filter::append(
                    word.and(
                        word.fold(0, |mask, row| mask | u64::from(is_alone(row)) << (row % WORD)),
                    ),
                    space,
                );
            }
        }
        space.extend(
            walkers
                .steered
                .iter()
                .filter(|&row| walkers.get(row).is_recalled())
                .map(|row| row as u32),
        );
        walkers.steered.clear();
        space.iter().for_each(|&row| self.wake(row as usize));
    }

    /// Of the sleepers among `rows` that have been moved in this tick, it puts back those that took their usual step, and wakes the rest.
    pub(crate) fn check_moved_sleepers(&mut self, rows: &Bits, space: &mut Vec<u32>) {
        space.clear();
        for word in self.walkers.asleep.words() {
            filter::append(
                word.and(rows.mask_at(word.base) & self.motion.current.mask_at(word.base)),
                space,
            );
        }
        for row in space.iter().map(|&row| row as usize) {
            let step = self.positions()[row] - self.motion.previous[row];
            if is_same_step(self.walkers.steps.get(row), step) {
                self.undo_move(row)
            } else {
                self.disturb(row)
            }
        }
    }

    /// Notes that `separate` has selected `rows`.
    pub(crate) fn see(&mut self, rows: impl Fn(Word) -> Word) {
        let Walkers { still, seen, .. } = self.walker_sets_mut();
        still.words().for_each(|word| seen.insert_word(rows(word)));
    }

    /// Ends a tick. A row cannot stay still outside a crowd, nor asleep if something has moved it since `separate`.
    #[inline]
    pub(crate) fn end_crowd_tick(&mut self, space: &mut Vec<u32>) {
        if self.walkers.still.len() > 0 {
            let Walkers { still, seen, asleep, .. } = &self.walkers;
            space.clear();
            for word in still.words() {
                let moved = asleep.mask_at(word.base) & self.motion.current.mask_at(word.base);
                filter::append(word.and(moved | !seen.mask_at(word.base)), space);
            }
            space.iter().for_each(|&row| self.disturb(row as usize));
            self.walker_sets_mut().seen.clear();
        }
    }

    /// Notes that the sleepers among `rows` that have not been moved are in no wall of `map`.
    pub(crate) fn note_clear_of(&mut self, map: MapSummary, rows: Rows) {
        if self.walkers.asleep.len() == 0 {
            return;
        }
        let mut clear = std::mem::take(&mut self.walker_sets_mut().clear);
        if clear.1.replace(map) != Some(map) {
            clear.0.clear();
        }
        let (asleep, moved) = (&self.walkers.asleep, &self.motion.current);
        rows.for_each_word(|word| {
            clear.0.insert_word(word.and(asleep.mask_at(word.base) & !moved.mask_at(word.base)))
        });
        self.walker_sets_mut().clear = clear;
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
