//! What the rows of a crowd remember. `crowding.rs` and `sleep.rs` change it.

use crate::collections::{Bits, LazyColumn, WORD};
use crate::grid::{Pair, Walker, is_member, is_same_step};
use crate::kernel::{Input, filter, vectorised};
use crate::reuse::clone_reusing;
use crate::tiles::MapSummary;
use glam::Vec2;

/// A column for each part of a [`Walker`], and sets that follow from those.
#[derive(Debug, Default)]
pub(crate) struct Walkers {
    pub(super) steps: LazyColumn<Pair>,
    pub(super) anchors: LazyColumn<Pair>,
    pub(super) minds: LazyColumn<Pair>,
    pub(super) goals: LazyColumn<Pair>,
    /// The still rows that `separate` has selected since the last step. This is game state.
    pub(super) seen: Bits,
    /// The velocity column that was last steered to a goal, as a hash of its name, and the factor by which it was last integrated,
    /// or zero. Rows need that to stop on their goal. This is game state too.
    pub(super) stride: Option<(u32, f32)>,

    pub(super) still: Bits,
    pub(super) asleep: Bits,
    /// The sleepers that have a leader.
    pub(super) waiting: Bits,

    // These three only save work. They may err on the side of doing more.
    /// Whether a row may have ceased to be still since the leaders were last checked.
    pub(super) has_stirred: bool,
    /// The sleepers whose goal may have changed since those were last checked.
    pub(super) steered: Bits,
    /// Sleepers that are known to be in no wall of a map.
    pub(super) clear: (Bits, Option<MapSummary>),
}

clone_reusing!(for Walkers { steps, anchors, minds, goals, seen, stride, still, asleep, waiting, has_stirred, steered, clear });

/// Puts `row` in `set` or takes it out, and says whether it was there.
#[inline(always)]
pub(super) fn place(set: &mut Bits, row: usize, belongs: bool) -> bool {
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
    pub(super) fn leader_of(&self, row: usize) -> Option<usize> {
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

    pub(super) fn columns_mut(&mut self) -> [&mut LazyColumn<Pair>; 4] {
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
    pub(super) fn set_still(&mut self, row: usize, is_still: bool) {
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

    /// Takes `by` from the anchors that are places. One that would no longer be finite stays as it is.
    pub(super) fn shift_origin(&mut self, by: Vec2) {
        for row in 0..self.minds.written().len() {
            let anchor = bytemuck::cast::<_, Vec2>(self.anchors.get(row)) - by;
            if is_member(self.minds.get(row)) && !self.asleep.contains(row) && anchor.is_finite() {
                self.anchors.set(row, bytemuck::cast(anchor), 0);
            }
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
