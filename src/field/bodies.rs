//! The columns that every field has, and the one place where they change.

use super::Body;
use super::ages::{Ages, Start};
use super::motion::Motion;
use crate::collections::{Bits, Rows, Word};
use crate::geom::{Bounds, Hitbox};
use crate::grid::{Grid, Layers};
use crate::kernel::apply;
use crate::reuse::clone_reusing;
use crate::sprite::{Clip, ClipTable, DrawSource, Journal, Locate, Sprite, SpriteColumns};
use crate::table::Roster;
use glam::Vec2;
use std::sync::Arc;

/// The parts are private and lent out only to be read, so that no change can miss the grid or the
/// journal. Every `row` given to these methods is live, except that of `add`.
#[derive(Debug)]
pub(crate) struct Bodies {
    /// Owns the positions, hitboxes and layers.
    grid: Grid,
    motion: Motion,
    ages: Ages,
    sprites: SpriteColumns,
    max_scale: f32,
    clip_table: Arc<ClipTable>,
    journal: Journal,
}

clone_reusing!(for Bodies { grid, motion, ages, sprites, max_scale, clip_table, journal });

/// Reading.
impl Bodies {
    #[inline]
    pub(crate) fn grid(&self) -> &Grid {
        &self.grid
    }

    #[inline]
    pub(crate) fn ages(&self) -> &Ages {
        &self.ages
    }

    #[inline]
    pub(crate) fn clip_table(&self) -> &Arc<ClipTable> {
        &self.clip_table
    }

    #[inline]
    pub(crate) fn positions(&self) -> &[Vec2] {
        self.grid.positions()
    }

    #[inline]
    pub(crate) fn sprite(&self, row: usize) -> Sprite {
        self.sprites.get(row)
    }

    #[inline]
    pub(crate) fn body(&self, row: usize) -> Body {
        Body {
            position: self.positions()[row],
            hitbox: self.grid.hitbox(row),
            layers: self.grid.layers(row),
            sprite: self.sprite(row),
        }
    }

    pub(crate) fn draw_source<'a>(&'a self, roster: &'a Roster) -> DrawSource<'a> {
        DrawSource {
            live: roster.live(),
            states: roster.states(),
            positions: self.positions(),
            moving: &self.motion.moving,
            previous: &self.motion.previous,
            alpha: 1.0,
            sprites: &self.sprites,
            max_scale: self.max_scale,
            since: &self.ages.since,
            shifts: &self.ages.shifts,
            now: self.ages.now,
            clip_table: &self.clip_table,
            journal: &self.journal,
            locator: self,
        }
    }
}

/// Changing.
impl Bodies {
    pub(crate) fn new(cell_size: f32, clip_table: Arc<ClipTable>) -> Self {
        Self {
            grid: Grid::new(cell_size),
            motion: Motion::default(),
            ages: Ages::new(),
            sprites: SpriteColumns::default(),
            max_scale: 1.0,
            clip_table,
            journal: Journal::default(),
        }
    }

    pub(crate) fn reserve(&mut self, additional: usize) {
        self.grid.reserve(additional);
        self.ages.since.reserve(additional);
    }

    #[inline]
    pub(crate) fn add(&mut self, row: usize, body: &Body, start: Start) {
        self.ages.set_start(row, start);
        self.grid.add(row, body.position, body.hitbox, body.layers);
        self.store_sprite(row, body.sprite);
        self.journal.moved(row);
    }

    #[inline]
    pub(crate) fn remove(&mut self, row: usize) {
        self.grid.delete(row);
        self.motion.moving.remove(row);
        self.journal.moved(row);
    }

    pub(crate) fn clear(&mut self) {
        self.grid.clear();
        self.motion.moving.clear();
        self.journal.all_changed();
        self.max_scale = 1.0;
    }

    #[inline]
    pub(crate) fn restart(&mut self, row: usize, start: Start) {
        self.ages.set_start(row, start);
        self.journal.restyled(row);
    }

    pub(crate) fn set_clips(&mut self, state: usize, clips: &[Clip]) {
        self.clip_table = Arc::new(self.clip_table.with(state, clips));
        self.journal.all_changed();
    }

    pub(crate) fn set_hitbox(&mut self, row: usize, hitbox: Hitbox) {
        let body = self.body(row);
        self.grid.replace(row, body.position, hitbox, body.layers);
    }

    pub(crate) fn set_layers(&mut self, row: usize, layers: Layers) {
        self.grid.set_layers(row as u32, layers);
    }

    /// The clip carries on from where it was, whatever the new speed.
    #[inline]
    pub(crate) fn set_sprite(&mut self, row: usize, sprite: Sprite) {
        let old = self.sprite(row);
        if sprite.speed != old.speed {
            let age = self.ages.age(row);
            let mut start = self.ages.start(row);
            start.shift = start.shift.saturating_add(old.played_in(age) - sprite.played_in(age));
            self.ages.set_start(row, start);
        }
        self.store_sprite(row, sprite);
        if sprite.depth == old.depth {
            self.journal.restyled(row);
        } else {
            self.journal.moved(row);
        }
    }

    #[inline]
    fn store_sprite(&mut self, row: usize, sprite: Sprite) {
        self.max_scale = self.max_scale.max(sprite.max_scale());
        self.sprites.set(row, &sprite, self.ages.since.capacity());
    }

    #[inline]
    pub(crate) fn move_to(&mut self, row: usize, position: Vec2) {
        self.motion.begin(self.positions().len(), &mut self.journal);
        self.motion.remember(Word::of(row), self.grid.positions());
        self.grid.relocate(row, position);
    }

    pub(crate) fn teleport(&mut self, row: usize, position: Vec2) {
        self.motion.moving.remove(row);
        self.grid.relocate(row, position);
        self.journal.moved(row);
    }

    /// `position = step(position, other)`, where `other` is in the same row of `others`.
    pub(crate) fn move_rows<U: Copy + Sync>(
        &mut self,
        rows: Rows,
        others: &[U],
        step: impl Fn(Vec2, U) -> Vec2 + Sync + Copy,
    ) {
        self.motion.begin(self.positions().len(), &mut self.journal);
        rows.for_each_word(|word| self.motion.remember(word, self.grid.positions()));
        let positions = self.grid.positions_mut(rows);
        let length = positions.len().min(others.len());
        apply::combine::<Vec2, U>(rows, &mut positions[..length], &others[..length], step);
    }

    /// Bins on all threads, if the next query would otherwise do it on one.
    #[inline]
    pub(crate) fn prepare_for_query(&mut self) {
        self.grid.prepare(1);
    }

    #[inline]
    pub(crate) fn end_tick(&mut self, elapsed: u64) {
        self.motion.end_tick(&mut self.journal);
        self.grid.end_tick();
        self.ages.advance(elapsed);
    }

    pub(crate) fn shrink_to_fit(&mut self, live: &Bits) {
        self.motion.settle(&mut self.journal);
        self.motion = Motion::default();
        self.grid.shrink_to_fit();
        let rows = self.positions().len();
        self.sprites.shrink_to(rows);
        self.ages.shrink_to(rows);
        self.max_scale = live.iter().map(|row| self.sprite(row).max_scale()).fold(1.0, f32::max);
    }
}

impl Locate for Bodies {
    fn locate(&self, area: Bounds, out: &mut Vec<u32>) {
        self.grid.positioned_in(area, 1, out);
    }
}
