//! The columns that every field has, and the one place where they change.

use super::Body;
use crate::clock::FOREVER;
use crate::collections::{Bits, LazyColumn, Pool, Rows, WORD, Word};
use crate::geom::Bounds;
use crate::grid::{EDIT_COST, Grid};
use crate::kernel::apply;
use crate::reuse::{Scratch, clone_reusing};
use crate::sprite::{ClipTable, Journal, Locate, Sprite};
use crate::table::Picked;
use glam::Vec2;
use std::sync::Arc;

/// The clock starts here, so that a row can be older than its field.
pub(crate) const TIME_ORIGIN: u64 = FOREVER;

/// Every `row` given to these methods is live, except that of `add`.
#[derive(Debug)]
pub struct Bodies {
    /// Owns the positions, hitboxes and layers.
    pub(crate) grid: Grid,
    pub(crate) sprites: LazyColumn<Sprite>,
    pub(crate) max_scale: f32,
    /// When each row entered its state.
    pub(crate) since: Vec<u64>,
    /// The clip time that changes of speed have gained or lost since then.
    pub(crate) shifts: LazyColumn<i64>,
    pub(crate) now: u64,
    /// The rows that moved in the latest tick, and where each was before it.
    pub(crate) moving: Bits,
    pub(crate) previous: Vec<Vec2>,
    /// Whether that tick has ended, so that the next move starts another.
    tick_ended: bool,
    pub(crate) clip_table: Arc<ClipTable>,
    pub(crate) journal: Journal,
    pub(crate) queries: Scratch<Pool<Picked>>,
}

clone_reusing!(for Bodies {
    grid, sprites, max_scale, since, shifts, now, moving, previous, tick_ended, clip_table, journal, queries
});

impl Bodies {
    pub(crate) fn new(cell_size: f32, clip_table: Arc<ClipTable>) -> Self {
        Self {
            grid: Grid::new(cell_size),
            sprites: LazyColumn::default(),
            max_scale: 1.0,
            since: Vec::new(),
            shifts: LazyColumn::default(),
            now: TIME_ORIGIN,
            moving: Bits::default(),
            previous: Vec::new(),
            tick_ended: true,
            clip_table,
            journal: Journal::default(),
            queries: Scratch::default(),
        }
    }

    pub(crate) fn reserve(&mut self, additional: usize) {
        self.grid.reserve(additional);
        self.since.reserve(additional);
    }

    #[inline]
    pub(crate) fn add(&mut self, row: usize, body: &Body) {
        if row >= self.since.len() {
            self.since.resize(row + 1, 0);
        }
        self.set_start(row, self.now, 0);
        self.grid.add(row, body.position, body.hitbox, body.layers);
        self.store_sprite(row, body.sprite);
        self.journal.moved(row);
    }

    #[inline]
    pub(crate) fn remove(&mut self, row: usize) {
        self.grid.delete(row);
        self.moving.remove(row);
        self.journal.moved(row);
    }

    #[inline]
    pub(crate) fn body(&self, row: usize) -> Body {
        let grid = &self.grid;
        let sprite = self.sprites.get(row);
        Body {
            position: grid.positions()[row],
            hitbox: grid.hitbox(row),
            layers: grid.layers(row),
            sprite,
        }
    }

    #[inline]
    pub(crate) fn set_start(&mut self, row: usize, since: u64, shift: i64) {
        self.since[row] = since;
        self.shifts.set(row, shift, self.since.capacity());
    }

    #[inline]
    pub(crate) fn start(&self, row: usize) -> (u64, i64) {
        (self.since[row], self.shifts.get(row))
    }

    #[inline]
    pub(crate) fn age(&self, row: usize) -> u64 {
        self.now - self.since[row]
    }

    #[inline]
    pub(crate) fn store_sprite(&mut self, row: usize, sprite: Sprite) {
        self.max_scale = self.max_scale.max(sprite.max_scale());
        self.sprites.set(row, sprite.normalized(), self.since.capacity());
    }

    #[inline]
    pub(crate) fn move_to(&mut self, row: usize, position: Vec2) {
        self.begin_move();
        if !self.moving.contains(row) {
            self.moving.insert(row);
            self.previous[row] = self.grid.positions()[row];
        }
        self.grid.relocate(row, position);
    }

    pub(crate) fn teleport(&mut self, row: usize, position: Vec2) {
        self.moving.remove(row);
        self.grid.relocate(row, position);
        self.journal.moved(row);
    }

    /// Whether moving this many rows is cheaper in bulk than as edits to the grid.
    pub(crate) fn is_bulk(&self, rows: usize) -> bool {
        rows * EDIT_COST > self.grid.len()
    }

    /// `position = step(position, other)`, where `other` is in the same row of `others`.
    pub(crate) fn move_rows<U: Copy + Sync>(
        &mut self,
        rows: Rows,
        others: &[U],
        step: impl Fn(Vec2, U) -> Vec2 + Sync + Copy,
    ) {
        if !self.is_bulk(rows.len()) {
            return rows
                .for_each(|row| self.move_to(row, step(self.grid.positions()[row], others[row])));
        }
        self.begin_move();
        match rows {
            Rows::Span(start, end) => {
                Word::covering(start..end).for_each(|word| self.remember(word))
            }
            Rows::Words(words) => words.iter().for_each(|&word| self.remember(word)),
            Rows::List(_) => rows.for_each(|row| {
                self.remember(Word { base: row / WORD * WORD, mask: 1 << (row % WORD) })
            }),
        }
        let positions = self.grid.positions_mut();
        let length = positions.len().min(others.len());
        apply::combine::<Vec2, U>(rows, &mut positions[..length], &others[..length], step);
    }

    /// Notes where those of these rows stand that have not yet moved in this tick.
    #[inline]
    fn remember(&mut self, word: Word) {
        let moved = self.moving.mask_at(word.base);
        let previous = &mut self.previous[word.base..];
        let positions = &self.grid.positions()[word.base..];
        match (previous.first_chunk_mut::<WORD>(), positions.first_chunk::<WORD>()) {
            (Some(previous), Some(positions)) if moved == 0 && word.mask.count_ones() > 4 => {
                *previous = *positions
            }
            _ => Word { base: 0, mask: word.mask & !moved }
                .for_each(|index| previous[index] = positions[index]),
        }
        self.moving.insert_word(word);
    }

    #[inline]
    fn begin_move(&mut self) {
        if std::mem::take(&mut self.tick_ended) {
            self.settle();
        }
        let rows = self.grid.positions().len();
        if self.previous.len() < rows {
            self.previous.resize(rows, Vec2::ZERO);
            self.moving.reserve(rows);
        }
    }

    /// The motion of an earlier tick is no longer drawn.
    #[inline]
    fn settle(&mut self) {
        if self.moving.len() > 0 {
            self.journal.many_moved(self.moving.len(), self.moving.iter());
            self.moving.clear();
        }
    }

    #[inline]
    pub(crate) fn end_tick(&mut self, elapsed: u64) {
        if std::mem::replace(&mut self.tick_ended, true) {
            self.settle();
        }
        self.grid.end_tick();
        self.now = (self.now + elapsed).min(1 << 62);
    }

    pub(crate) fn shrink_to_fit(&mut self, live: &Bits) {
        self.settle();
        self.grid.shrink_to_fit();
        let rows = self.grid.positions().len();
        self.sprites.shrink_to(rows);
        self.shifts.shrink_to(rows);
        self.since.truncate(rows);
        self.since.shrink_to_fit();
        (self.previous, self.moving, self.queries) = Default::default();
        self.max_scale = live
            .iter()
            .fold(1.0, |max_scale, row| max_scale.max(self.sprites.get(row).max_scale()));
    }
}

impl Locate for Bodies {
    fn locate(&self, area: Bounds, out: &mut Vec<u32>) {
        self.grid.positioned_in(area, out);
    }
}
