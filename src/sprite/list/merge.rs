//! Merges the orders of several layers into one, and cuts that into batches and at marks. No sprite is copied, only its slot.
//!
//! A *stretch* is some sprites of one layer that stay together. A long one is drawn from its layer's own order. The slots of short ones
//! are copied to one *mixed* order, each with the number of its layer, so that they need no draw call each.
//!
//! ```text
//! layers    [ a0 a1 .. a9000 ]  [ b0 b1 ]          b0 comes after a1, and b1 after a2
//! mixed     [ a0 a1 b0 a2 b1 ]
//! pieces    mixed 0..5,  a 3..9001
//! ```
//!
//! The pieces hold for as long as no layer changes its order. Marks only cut them, by a search in each layer.

use crate::kernel::sort::{self, index_of, rank_of};
use crate::sprite::art::BatchKey;
use crate::sprite::kept::{Layer, Plane};
use crate::sprite::tuning;
use crate::work::Counter;
use std::ops::Range;

/// Sprites that one call can draw.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    /// The layer whose order `range` is in, or `None` for the mixed order.
    pub layer: Option<usize>,
    pub range: Range<usize>,
    /// How many sprites of the list come before it.
    pub start: usize,
    /// A layer, and the index of the piece's batch key in that.
    key: (usize, u32),
    /// Whether it has the batch key of the piece before, with no mark between them.
    pub continues: bool,
}

impl Piece {
    pub fn end(&self) -> usize {
        self.start + self.range.len()
    }

    pub fn key<'a>(&self, layer: impl Fn(usize) -> &'a Layer) -> &'a BatchKey {
        &layer(self.key.0).batch_keys[self.key.1 as usize]
    }
}

/// One step of drawing.
#[derive(Debug)]
pub(super) enum Cut {
    Piece(Piece),
    /// The index of a mark.
    Mark(usize),
}

/// The result of the last merge. Its layers are numbered from zero, and none is empty.
#[derive(Debug, Default)]
pub(super) struct Merge {
    pub cuts: Vec<Cut>,
    pub mixed: Plane,
    /// An entry of the mixed order has its slot in this many low bits, and the number of its layer above them.
    pub slot_bits: u32,
    pieces: Vec<Piece>,
    /// How many merges there have been, and how many layers the last one had.
    pub number: u64,
    count: usize,

    // The rest is working space.
    entries: Vec<u32>,
    /// For each layer, how many of its sprites have been passed, and how many of its batches.
    taken: Vec<(usize, usize)>,
    /// For each layer, a key of the rank of its next sprite and its number.
    heads: Vec<u64>,
    keys: Vec<u64>,
    spare_keys: Vec<u64>,
    /// Each sprite's entry and its index into `distinct`, layer after layer.
    unsorted: Vec<(u32, u32)>,
    distinct: Vec<(usize, u32)>,
    ids: Vec<u32>,
}

impl Merge {
    /// Merges the `count` layers that `layer` gives. At equal depth an earlier layer goes behind, and marks come last. Each of `marks`
    /// is a key of a rank and the mark's index. Afterwards the caller sets each layer's `merged_as`.
    pub fn update<'a>(
        &mut self,
        count: usize,
        layer: impl Fn(usize) -> &'a Layer + Copy,
        marks: &[u64],
    ) {
        let layers = (0..count).map(layer);
        let is_merged =
            |(index, layer): (usize, &Layer)| layer.merged_as == Some((self.number, index));
        if count != self.count || !layers.clone().enumerate().all(is_merged) {
            (self.number, self.count) = (self.number + 1, count);
            self.slot_bits = (count as u32).saturating_sub(1).leading_zeros().min(24);
            self.pieces.clear();
            self.entries.clear();
            // At worst, each sprite outside the largest layer breaks a stretch, though a flat layer stays in one piece.
            let sprites = layers.clone().map(Layer::len).sum();
            let parts =
                layers.clone().map(|layer| if layer.flat.is_some() { 1 } else { layer.len() });
            let stretches = parts.clone().sum::<usize>() - parts.max().unwrap_or(0);
            let all_fit = layers.clone().all(|layer| self.can_mix(layer));
            if all_fit && !tuning::merges_stretches(stretches, count, sprites) {
                self.sort(layer);
            } else {
                self.take_stretches(layer);
            }
            Counter::SpritesCopied.add(self.entries.len());
            self.mixed.assign(&self.entries);
        }
        self.cut(layer, marks);
    }

    fn can_mix(&self, layer: &Layer) -> bool {
        layer.slot_count() >> self.slot_bits == 0
    }

    fn take_stretches<'a>(&mut self, layer: impl Fn(usize) -> &'a Layer + Copy) {
        let head = |own: &Layer, index, taken: usize| {
            own.keys.get(taken).map_or(u64::MAX, |&key| sort::key(own.rank_of(key), index))
        };
        self.taken.clear();
        self.taken.resize(self.count, (0, 0));
        self.heads.clear();
        self.heads.extend((0..self.count).map(|index| head(layer(index), index, 0)));
        loop {
            // Find the two layers whose next sprites are farthest back.
            let (first, second) =
                self.heads.iter().fold((u64::MAX, u64::MAX), |(first, second), &head| {
                    (first.min(head), second.min(first.max(head)))
                });
            if first == u64::MAX {
                return;
            }

            // Take all of the first that goes behind the next sprite of the second.
            let index = index_of(first);
            let (own, (start, mut batch)) = (layer(index), self.taken[index]);
            let end = match own.flat.is_some() || second == u64::MAX {
                true => own.len(),
                false => {
                    start
                        + sort::gallop(&own.keys[start..], |key| {
                            sort::key(rank_of(key), index) < second
                        })
                }
            };
            let is_mixed =
                self.count > 1 && end - start < tuning::LONG_STRETCH && self.can_mix(own);
            let mut place = if is_mixed { self.entries.len() } else { start };
            if is_mixed {
                let number = (index as u32) << self.slot_bits;
                self.entries.extend(own.slots()[start..end].iter().map(|slot| number | slot));
            }

            // Cut it where its batch key changes.
            let mut done = start;
            while done < end {
                let (batch_end, id) = own.batches[batch];
                let len = batch_end.min(end) - done;
                self.add_piece(
                    layer,
                    (!is_mixed).then_some(index),
                    place..place + len,
                    (index, id),
                );
                (place, done) = (place + len, done + len);
                batch += usize::from(done == batch_end);
            }
            self.taken[index] = (end, batch);
            self.heads[index] = head(own, index, end);
        }
    }

    /// Mixes every sprite, by a sort of all their ranks.
    fn sort<'a>(&mut self, layer: impl Fn(usize) -> &'a Layer + Copy) {
        self.keys.clear();
        self.unsorted.clear();
        self.distinct.clear();
        for (index, own) in (0..self.count).map(layer).enumerate() {
            let numbered = own.keys.iter().zip(self.keys.len()..);
            self.keys.extend(numbered.map(|(&key, number)| sort::key(own.rank_of(key), number)));
            // Each layer numbers its batch keys by itself, so translate those ids into one shared list.
            self.ids.clear();
            for (id, key) in (0..).zip(&own.batch_keys) {
                let known = self
                    .distinct
                    .iter()
                    .position(|&(other, id)| layer(other).batch_keys[id as usize] == *key);
                self.ids.push(known.unwrap_or(self.distinct.len()) as u32);
                self.distinct.extend(known.is_none().then_some((index, id)));
            }
            let (number, mut start) = ((index as u32) << self.slot_bits, 0);
            for &(end, id) in &own.batches {
                let id = self.ids[id as usize];
                self.unsorted
                    .extend(own.slots()[start..end].iter().map(|slot| (number | slot, id)));
                start = end;
            }
        }
        sort::by_high_half(&mut self.keys, &mut self.spare_keys);

        self.entries.extend(self.keys.iter().map(|&key| self.unsorted[index_of(key)].0));
        let mut start = 0;
        while start < self.keys.len() {
            let id = |key: u64| self.unsorted[index_of(key)].1;
            let own = id(self.keys[start]);
            let other = (self.distinct.len() > 1)
                .then(|| self.keys[start..].iter().position(|&key| id(key) != own));
            let end = other.flatten().map_or(self.keys.len(), |len| start + len);
            self.add_piece(layer, None, start..end, self.distinct[own as usize]);
            start = end;
        }
    }

    #[inline]
    fn add_piece<'a>(
        &mut self,
        layer: impl Fn(usize) -> &'a Layer + Copy,
        from: Option<usize>,
        range: Range<usize>,
        key: (usize, u32),
    ) {
        let mut new = Piece { layer: from, range, start: 0, key, continues: false };
        if let Some(last) = self.pieces.last_mut() {
            (new.start, new.continues) =
                (last.end(), last.key == key || last.key(layer) == new.key(layer));
            if new.continues && (last.layer, last.range.end) == (from, new.range.start) {
                return last.range.end = new.range.end;
            }
        }
        self.pieces.push(new);
    }

    /// Makes the cuts: the pieces before each mark, that mark, and the pieces after the last.
    fn cut<'a>(&mut self, layer: impl Fn(usize) -> &'a Layer, marks: &[u64]) {
        debug_assert!(marks.is_sorted(), "the marks come in drawing order");
        self.cuts.clear();
        self.taken.fill((0, 0));
        self.taken.resize(self.count, (0, 0));
        let mut pieces = self.pieces.iter().cloned();
        let mut next = pieces.next();
        for &mark in marks {
            let mut behind = 0;
            for (own, (taken, _)) in (0..self.count).map(&layer).zip(&mut self.taken) {
                let keys = &own.keys[*taken..];
                let is_behind = |key| own.rank_of(key) <= rank_of(mark);
                // Marks that are many lie close together, and those that are few are found in fewer cache misses by halving.
                *taken += match marks.len() * tuning::LONG_STRETCH > own.len() {
                    true => sort::gallop(keys, is_behind),
                    false => keys.partition_point(|&key| is_behind(key)),
                };
                behind += *taken;
            }
            while let Some(piece) = next.take_if(|piece| piece.end() <= behind) {
                self.cuts.push(Cut::Piece(piece));
                next = pieces.next();
            }
            if let Some(piece) = &mut next {
                let middle = piece.range.start + behind - piece.start;
                if piece.start < behind {
                    self.cuts.push(Cut::Piece(Piece {
                        range: piece.range.start..middle,
                        ..piece.clone()
                    }));
                }
                (piece.range.start, piece.start, piece.continues) = (middle, behind, false);
            }
            self.cuts.push(Cut::Mark(index_of(mark)));
        }
        self.cuts.extend(next.into_iter().chain(pieces).map(Cut::Piece));
    }
}
