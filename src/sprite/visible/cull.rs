//! Which rows of a field are in view.
//!
//! The grid knows positions and not sprites, so a view is widened by as far as a sprite can reach from its
//! position. Most rows share the *usual* margin. Each size class of far larger sprites has its own.
//!
//! ```text
//! +------------------------------+   the area for a class of large sprites
//! |    +--------------------+    |
//! |    |  +--------------+  | <------ the area for the usual margin
//! |    |  |     view     |  |    |
//! ```

use crate::collections::{Bits, Word};
use crate::geom::Bounds;
use crate::kernel::filter;
use crate::sprite::rows::{DrawSource, between};
use crate::sprite::tuning;
use crate::work::Counter;
use fearless_simd::Simd;

/// A view of one field. A row is in it if it has a clip, and is drawn within its size class's area.
#[derive(Clone, Copy)]
pub(super) struct Cull<'a> {
    pub source: &'a DrawSource<'a>,
    view: Bounds,
    usual_margin: f32,
    /// The view with the usual margin.
    pub area: Bounds,
}

/// The rows that have to be tested against the view.
#[derive(Debug, Default)]
pub(super) struct Candidates {
    pub rows: Bits,
    /// Working space for the grid's answers.
    found: Vec<u32>,
}

impl<'a> Cull<'a> {
    pub fn new(source: &'a DrawSource<'a>, view: Bounds) -> Self {
        let usual_margin = source.reaches.usual(source.clip_table);
        Self { source, view, usual_margin, area: view.widened(usual_margin) }
    }

    /// The rows of each size class that needs more than the usual margin, and its area.
    #[inline]
    fn large_classes(self) -> impl Iterator<Item = (&'a Bits, Bounds)> {
        let classes = self.source.reaches.larger_than(self.usual_margin);
        classes.map(move |class| (&class.rows, self.view.widened(class.reach)))
    }

    /// The rows of `word` that are in view.
    #[inline(always)]
    pub fn visible<S: Simd>(self, simd: S, word: Word) -> Word {
        let source = self.source;
        let word = word.and(source.allowed.unwrap_or(source.live).mask_at(word.base));
        if word.mask == 0 {
            return word;
        }
        let mut mask = self.drawn_in(simd, word, self.area);
        for (rows, area) in self.large_classes() {
            mask |= self.drawn_in(simd, word.and(rows.mask_at(word.base) & !mask), area);
        }
        let word = word.and(mask);
        if word.mask == 0 || source.clip_table.shows_all {
            return word;
        }
        filter::passing(simd, word, source.states, |state| source.clip_table.variants(state) > 0)
    }

    /// The mask of the rows of `word` whose interpolated position is in `area`.
    #[inline(always)]
    fn drawn_in<S: Simd>(self, simd: S, word: Word, area: Bounds) -> u64 {
        let DrawSource { previous, positions, alpha, .. } = *self.source;
        let travelling = word.and(self.source.travelling_at(word.base));
        let mut mask = 0;
        if travelling != word {
            let standing = word.and(!travelling.mask);
            mask |= filter::passing(simd, standing, positions, |at| area.contains(at)).mask;
        }
        if travelling.mask != 0 {
            let inside = |from, to| area.contains(between(from, to, alpha));
            mask |= filter::passing_both(simd, travelling, previous, positions, inside).mask;
        }
        mask
    }

    /// Adds at least the rows that stand in `area`.
    pub fn add_located(self, area: Bounds, Candidates { rows, found }: &mut Candidates) {
        let source = self.source;
        let cost = || source.locator.cost_of(area).1;
        if tuning::culls_by_grid(source.moving_count(), cost, source.live.len()) {
            found.clear();
            source.locator.locate(area, found);
            found.iter().for_each(|&row| rows.insert(row as usize));
        } else {
            rows.insert_all(source.live);
        }
    }

    /// Adds the rows with large sprites that stand in their class's area.
    pub fn add_large(self, Candidates { rows, found }: &mut Candidates) {
        let source = self.source;
        for (members, area) in self.large_classes() {
            found.clear();
            let (unbinned, in_cells) = source.locator.cost_of(area);
            if tuning::scans_size_class(members.len(), unbinned + in_cells) {
                Counter::RowsVisited.add(members.len());
                let is_inside = move |at| area.contains(at);
                filter::collect_words(members.words(), source.positions, is_inside, found);
            } else {
                source.locator.locate(area, found);
            }
            let found = found.iter().map(|&row| row as usize);
            found.filter(|&row| members.contains(row)).for_each(|row| rows.insert(row));
        }
    }

    /// Replaces `large` with the rows of `shown` that have large sprites.
    pub fn find_large_among(self, shown: &Bits, large: &mut Bits) {
        large.clear();
        for (members, _) in self.large_classes() {
            let [few, many] =
                if members.len() < shown.len() { [members, shown] } else { [shown, members] };
            few.words().for_each(|word| large.insert_word(word.and(many.mask_at(word.base))));
        }
    }
}
