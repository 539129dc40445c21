//! Finds the rows of a field that a frame has to work on: those that the journal names, those that move, and those that the edge of
//! the view has passed over.

use super::cull::{Candidates, Cull};
use crate::collections::{Bits, Word};
use crate::geom::Bounds;
use crate::kernel::{prefetch, vectorised};
use crate::sprite::rows::{Bookmark, DrawSource};
use crate::sprite::tuning::{self, WORDS_AHEAD};
use crate::work::Counter;
use fearless_simd::Simd;

/// The result of the last culling.
#[derive(Debug)]
pub(super) struct InView {
    /// The view with the usual margin.
    area: Bounds,
    pub rows: Bits,
    /// Those of `rows` that have a wider margin.
    large: Bits,
}

/// What has become of 64 neighbouring rows since the last frame, as masks.
#[derive(Clone, Copy, Debug)]
pub(super) struct Task {
    pub base: usize,
    pub was_shown: u64,
    pub is_shown: u64,
    pub moved: u64,
    pub restyled: u64,
}

impl Task {
    #[inline(always)]
    pub fn word(self, mask: u64) -> Word {
        Word { base: self.base, mask }
    }
}

/// The changes of one frame.
#[derive(Debug, Default)]
pub(super) struct Changes {
    /// Whether every row counts as moved and restyled.
    is_total: bool,
    moved: Bits,
    restyled: Bits,
    candidates: Candidates,
    /// They ascend.
    pub tasks: Vec<Task>,
}

impl Default for InView {
    fn default() -> Self {
        Self { area: Bounds::NOTHING, rows: Bits::default(), large: Bits::default() }
    }
}

impl InView {
    pub fn clear(&mut self) {
        self.area = Bounds::NOTHING;
        self.rows.clear();
        self.large.clear();
    }

    /// Makes the next frame test every row in its view, and not only those near the edge.
    pub fn forget_area(&mut self) {
        self.area = Bounds::NOTHING;
    }
}

impl Changes {
    /// Starts a frame with what the journal has after `bookmark`. With none, or if entries are lost, anything may have changed, and
    /// all of `kept` are looked at again.
    pub fn begin(&mut self, source: &DrawSource, bookmark: Option<&Bookmark>, kept: &Bits) {
        // With room for every row, a moving view allocates nothing.
        for set in [&mut self.moved, &mut self.restyled, &mut self.candidates.rows] {
            set.clear();
            set.reserve(source.states.len());
        }
        let entries = bookmark.and_then(|bookmark| source.journal.since(bookmark));
        self.is_total = entries.is_none();
        if self.is_total {
            self.retest(kept);
        }
        for entry in entries.into_iter().flatten() {
            self.candidates.rows.insert_word(entry.rows());
            if entry.is_moved {
                self.moved.insert_word(entry.rows());
            }
            if entry.is_restyled {
                self.restyled.insert_word(entry.rows());
            }
        }
    }

    pub fn restyle(&mut self, rows: &Bits) {
        self.restyled.insert_all(rows);
        self.retest(rows);
    }

    /// Has `rows` tested against the view again.
    pub fn retest(&mut self, rows: &Bits) {
        self.candidates.rows.insert_all(rows);
    }

    /// As [`retest`](Self::retest), for the rows that are in only one of the sets.
    pub fn retest_differing(&mut self, a: &Bits, b: &Bits) {
        for (one, other) in [(a, b), (b, a)] {
            for word in one.words() {
                self.candidates.rows.insert_word(word.and(!other.mask_at(word.base)));
            }
        }
    }

    /// Lists the tasks, and updates `in_view`. Rows that are out of view get a task only if they are among `kept`.
    pub fn plan(&mut self, cull: Cull, in_view: &mut InView, kept: &Bits) {
        let source = cull.source;
        [&mut in_view.rows, &mut in_view.large]
            .into_iter()
            .for_each(|set| set.reserve(source.states.len()));
        // An unchanged row can enter or leave the view only in the strips that the view's edge has passed over. Large sprites have
        // other edges, so all of those that were or may be in view are tested.
        if self.is_total || in_view.area.intersection(cull.area).is_empty() {
            cull.add_located(cull.area, &mut self.candidates);
            self.retest(&in_view.rows);
        } else {
            for strip in
                uncovered(in_view.area, cull.area).chain(uncovered(cull.area, in_view.area))
            {
                cull.add_located(strip, &mut self.candidates);
            }
        }
        cull.add_large(&mut self.candidates);
        source.unsettled.into_iter().chain([&in_view.large]).for_each(|rows| self.retest(rows));
        Counter::RowsVisited.add(self.candidates.rows.len());

        vectorised!(|simd| self.classify(simd, cull, &mut in_view.rows, kept));
        cull.find_large_among(&in_view.rows, &mut in_view.large);
        in_view.area = cull.area;
    }

    #[inline(always)]
    fn classify<S: Simd>(&mut self, simd: S, cull: Cull, shown: &mut Bits, kept: &Bits) {
        self.tasks.clear();
        let total = if self.is_total { u64::MAX } else { 0 };
        // After a jump of the view, the rows are scattered and none is in the cache.
        let mut later = self.candidates.rows.words().skip(WORDS_AHEAD);
        for word in self.candidates.rows.words() {
            for row in later.next().map(tuning::if_scattered).into_iter().flatten() {
                prefetch(cull.source.positions, row);
            }
            let base = word.base;
            let is_shown = cull.visible(simd, word).mask;
            if is_shown | word.mask & kept.mask_at(base) == 0 {
                continue;
            }
            let was_shown = word.mask & shown.mask_at(base);
            let moving =
                cull.source.unsettled.iter().fold(0, |mask, rows| mask | rows.mask_at(base));
            let moved = word.mask & (total | moving | self.moved.mask_at(base));
            let restyled = word.mask & (total | self.restyled.mask_at(base));
            if was_shown != is_shown {
                shown.remove_word(word.and(was_shown));
                shown.insert_word(word.and(is_shown));
            }
            if was_shown ^ is_shown | moved | restyled != 0 {
                self.tasks.push(Task { base, was_shown, is_shown, moved, restyled });
            }
        }
    }
}

/// Up to four strips that together cover what is in `new` and not in `old`, which overlap.
fn uncovered(old: Bounds, new: Bounds) -> impl Iterator<Item = Bounds> {
    let strips = [
        (new.min.x < old.min.x, Bounds::new(new.min, [old.min.x, new.max.y])),
        (new.max.x > old.max.x, Bounds::new([old.max.x, new.min.y], new.max)),
        (new.min.y < old.min.y, Bounds::new(new.min, [new.max.x, old.min.y])),
        (new.max.y > old.max.y, Bounds::new([new.min.x, old.max.y], new.max)),
    ];
    strips.into_iter().filter_map(|(is_exposed, strip)| is_exposed.then_some(strip))
}
