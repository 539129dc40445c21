//! Which rows of a field are in view.

use crate::collections::{Bits, Word};
use crate::geom::Bounds;
use crate::kernel::{filter, prefetch, vectorised};
use crate::sprite::rows::{DrawSource, between};
use crate::work::Counter;
use fearless_simd::Simd;

/// A view of one field. A row is in it when it has a clip and is drawn within its size class's margin.
#[derive(Clone, Copy)]
pub(crate) struct Cull<'a> {
    source: &'a DrawSource<'a>,
    view: Bounds,
    usual: f32,
    /// The view with the usual margin.
    pub area: Bounds,
}

fn widen(view: Bounds, margin: f32) -> Bounds {
    if view.is_empty() { view } else { view.expand(margin) }.finite()
}

impl<'a> Cull<'a> {
    pub fn new(source: &'a DrawSource<'a>, view: Bounds) -> Self {
        let usual = source.reaches.usual(source.clip_table);
        Self { source, view, usual, area: widen(view, usual) }
    }

    /// The rows of each class of larger sprites, and its area.
    #[inline]
    fn larger(self) -> impl Iterator<Item = (&'a Bits, Bounds)> {
        self.source
            .reaches
            .larger_than(self.usual)
            .map(move |class| (&class.rows, widen(self.view, class.reach)))
    }

    /// Those of `word` that are in view.
    #[inline(always)]
    pub fn visible<S: Simd>(self, simd: S, word: Word) -> Word {
        let source = self.source;
        let word = word.and(source.live.mask_at(word.base));
        if word.mask == 0 {
            return word;
        }
        let mut mask = self.drawn_in(simd, word, self.area);
        for (rows, area) in self.larger() {
            mask |= self.drawn_in(simd, word.and(rows.mask_at(word.base) & !mask), area);
        }
        let word = word.and(mask);
        if word.mask == 0 || source.clip_table.shows_all {
            return word;
        }
        filter::passing(simd, word, source.states, |state| source.clip_table.variants(state) > 0)
    }

    #[inline(always)]
    fn drawn_in<S: Simd>(self, simd: S, word: Word, area: Bounds) -> u64 {
        let DrawSource { previous, positions, alpha, .. } = *self.source;
        let travelling = word.and(self.source.travelling_at(word.base));
        let mut mask = 0;
        if travelling != word {
            mask |= filter::passing(simd, word.and(!travelling.mask), positions, |at| {
                area.contains(at)
            })
            .mask;
        }
        if travelling.mask != 0 {
            let inside = |from, to| area.contains(between(from, to, alpha));
            mask |= filter::passing_both(simd, travelling, previous, positions, inside).mask;
        }
        mask
    }

    /// Makes `shown` all the rows in view. `found` and `suspects` are working space.
    pub fn all(self, shown: &mut Bits, found: &mut Vec<u32>, suspects: &mut Bits) {
        let source = self.source;
        let moving = source.unsettled[0].len() + source.unsettled[1].len();
        suspects.clear();
        let among = if 2 * moving < source.live.len() {
            self.add_located(self.area, found, suspects);
            self.add_larger(found, suspects);
            source.unsettled.iter().for_each(|rows| suspects.insert_all(rows));
            &*suspects
        } else {
            source.live
        };
        Counter::RowsVisited.add(among.len());
        shown.clear();
        vectorised!(|simd| {
            for word in among.words() {
                shown.insert_word(self.visible(simd, word));
            }
        });
        suspects.clear();
    }

    /// Adds the rows that stand in `area`.
    pub fn add_located(self, area: Bounds, found: &mut Vec<u32>, rows: &mut Bits) {
        found.clear();
        self.source.locator.locate(area, found);
        for row in found.iter().map(|&row| row as usize) {
            prefetch(self.source.positions, row);
            rows.insert(row);
        }
    }

    /// Adds the rows of larger sprites that stand in view, from their lists or by place, whichever is cheaper.
    pub fn add_larger(self, found: &mut Vec<u32>, rows: &mut Bits) {
        let source = self.source;
        for (members, area) in self.larger() {
            found.clear();
            if members.len() < source.locator.cost_of(area) {
                Counter::RowsVisited.add(members.len());
                filter::collect_words(
                    members.words(),
                    source.positions,
                    move |at| area.contains(at),
                    found,
                );
            } else {
                source.locator.locate(area, found);
            }
            found
                .iter()
                .map(|&row| row as usize)
                .filter(|&row| members.contains(row))
                .for_each(|row| rows.insert(row));
        }
    }

    /// Adds those of `shown` that have larger sprites.
    pub fn add_shown_larger(self, shown: &Bits, rows: &mut Bits) {
        for (members, _) in self.larger() {
            let [few, many] =
                if members.len() < shown.len() { [members, shown] } else { [shown, members] };
            few.words().for_each(|word| rows.insert_word(word.and(many.mask_at(word.base))));
        }
    }
}
