//! The layers of a draw list.

use super::singles::Singles;
use crate::sprite::kept::Layer;
use crate::sprite::rows::DrawSource;
use crate::sprite::visible::{Order, VisibleCache, VisibleTiles};

/// Each tile layer and each field has a cache that outlives the frame.
///
/// ```text
/// index     0       1           2       3            4
///         [ tiles   tiles ]   [ field   field | .. ]   singles
///                                             ^ caches from the last frame that have not been added again
/// ```
#[derive(Default)]
pub(super) struct Layers {
    tiles: Vec<VisibleTiles>,
    tiles_added: usize,
    fields: Vec<VisibleCache>,
    fields_added: usize,
    pub singles: Singles,
    /// The indices of the layers that have any sprites, as of the last [`finish`](Self::finish).
    filled: Vec<usize>,
}

impl Layers {
    /// Empties the frame, and releases the caches that the last frame did not use.
    pub fn begin(&mut self) {
        let unused_tiles = &mut self.tiles[std::mem::take(&mut self.tiles_added)..];
        unused_tiles.iter_mut().for_each(VisibleTiles::release);
        let unused_fields = &mut self.fields[std::mem::take(&mut self.fields_added)..];
        unused_fields.iter_mut().for_each(VisibleCache::release);
        self.singles.clear();
    }

    pub fn add_tiles(&mut self) -> &mut VisibleTiles {
        self.tiles_added += 1;
        self.tiles.resize_with(self.tiles.len().max(self.tiles_added), VisibleTiles::default);
        &mut self.tiles[self.tiles_added - 1]
    }

    /// Adds a cache to this frame: the one that had this field in the last frame, or else a free or a new one.
    pub fn add_field(&mut self, source: &DrawSource, order: Order) -> &mut VisibleCache {
        let waiting = &self.fields[self.fields_added..];
        let kept = waiting.iter().position(|cache| cache.follows(source, order));
        let free = || waiting.iter().position(VisibleCache::is_free);
        let offset = kept.or_else(free).unwrap_or(waiting.len());
        if offset == waiting.len() {
            self.fields.push(VisibleCache::default());
        }
        self.fields.swap(self.fields_added, self.fields_added + offset);
        self.fields_added += 1;
        &mut self.fields[self.fields_added - 1]
    }

    /// The caches of the fields that have been added in this frame, in that order.
    pub fn fields(&self) -> &[VisibleCache] {
        &self.fields[..self.fields_added]
    }

    /// The number of sprites.
    pub fn sprites(&self) -> usize {
        let added = 0..self.tiles_added + self.fields_added;
        self.singles.len() + added.map(|index| self.at(index).len()).sum::<usize>()
    }

    /// Numbers the layers that have any sprites, from zero up to [`count`](Self::count).
    pub fn finish(&mut self) {
        self.singles.sort();
        let mut filled = std::mem::take(&mut self.filled);
        filled.clear();
        filled.extend(
            (0..=self.tiles_added + self.fields_added).filter(|&index| self.at(index).len() > 0),
        );
        self.filled = filled;
    }

    pub fn count(&self) -> usize {
        self.filled.len()
    }

    #[inline]
    pub fn get(&self, number: usize) -> &Layer {
        self.at(self.filled[number])
    }

    pub fn get_mut(&mut self, number: usize) -> &mut Layer {
        let index = self.filled[number];
        match index.checked_sub(self.tiles_added) {
            None => &mut self.tiles[index].layer,
            Some(field) if field < self.fields_added => self.fields[field].layer_mut(),
            Some(_) => &mut self.singles.layer,
        }
    }

    #[inline]
    fn at(&self, index: usize) -> &Layer {
        match index.checked_sub(self.tiles_added) {
            None => &self.tiles[index].layer,
            Some(field) if field < self.fields_added => self.fields[field].layer(),
            Some(_) => &self.singles.layer,
        }
    }
}
