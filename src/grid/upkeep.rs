//! Changes to the entries, each passed on to its size class.

use super::class::Class;
use super::{Entry, Grid, Outline};
use crate::collections::Rows;

use glam::Vec2;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// How edits and queries have been taking turns.
#[derive(Debug, Default)]
pub(super) struct Activity {
    /// Whether there has been a query since the last edit.
    queried: AtomicBool,
    /// Edits since the last query or tick.
    edits: usize,
    /// Whether an owner says when a tick ends. If not, the first edit after a query stands for that.
    has_ticks: bool,
}

impl Clone for Activity {
    fn clone(&self) -> Self {
        Self { queried: self.queried.load(Relaxed).into(), ..*self }
    }
}

impl Grid {
    #[inline(always)]
    pub(super) fn note_query(&self) {
        // Reading first keeps the cache line shared between threads that query.
        if !self.activity.queried.load(Relaxed) {
            self.activity.queried.store(true, Relaxed);
        }
    }

    /// `key` must be absent.
    #[inline(always)]
    pub(crate) fn add(&mut self, key: usize, entry: Entry) {
        self.entries.add(key, entry);
        let (index, reach) = self.entries.class_of(key);
        while self.classes.len() <= index {
            self.classes.push(Class::new(self.entries.cell_size_of(self.classes.len())));
        }
        let class = &mut self.classes[index];
        if class.members.len() == 0 || reach > class.reach {
            class.reach = reach;
        }
        class.members.insert(key);
        self.note_edit(index, key);
    }

    /// `key` must be present, here and below.
    #[inline(always)]
    pub(crate) fn delete(&mut self, key: usize) {
        let class = self.entries.class_of(key).0;
        self.entries.remove(key);
        self.classes[class].members.remove(key);
        self.note_edit(class, key);
    }

    #[inline(always)]
    pub(crate) fn relocate(&mut self, key: usize, to: Vec2) {
        self.entries.positions[key] = to;
        self.note_edit(self.entries.class_of(key).0, key);
    }

    /// Whether all are points on layer 0, and none is in cells.
    pub(crate) fn is_plain(&self) -> bool {
        matches!(&*self.classes, [points] if !points.is_binned())
            && self.entries.has_one_layer()
            && self.entries.solids(Outline::Footprint).overrides.is_none()
    }

    /// For a grid that [`is_plain`](Self::is_plain).
    #[inline(always)]
    pub(crate) fn relocate_plain(&mut self, key: usize, to: Vec2) {
        self.entries.positions[key] = to;
    }

    /// As deleting and adding it.
    #[inline(always)]
    pub(crate) fn replace(&mut self, key: usize, entry: Entry) {
        if entry.hitbox == self.hitbox(key) && entry.footprint == self.entries.footprint(key) {
            self.entries.set_layers(key, entry.layers);
            self.relocate(key, entry.position);
        } else {
            self.delete(key);
            self.add(key, entry);
        }
    }

    #[inline(always)]
    fn note_edit(&mut self, class: usize, key: usize) {
        if self.classes[class].is_binned() {
            self.edit_cells(class, key);
        }
    }

    fn edit_cells(&mut self, class: usize, key: usize) {
        let queried = std::mem::take(self.activity.queried.get_mut());
        let edits = if queried { 0 } else { self.activity.edits };
        self.classes[class].note_edit(key, &self.entries, edits);
        self.activity.edits = edits + 1;
        if queried && !self.activity.has_ticks {
            self.classes.iter_mut().for_each(|class| class.end_tick(&self.entries));
        }
    }

    /// The positions, of which the caller is about to change those of `rows` and perhaps absent keys.
    pub(crate) fn positions_mut(&mut self, rows: Rows) -> &mut Vec<Vec2> {
        let are_all = rows.work() >= self.len() && rows.len() == self.len();
        for class in self.classes.iter_mut().filter(|class| class.members.len() > 0) {
            if are_all {
                class.all_moved();
                continue;
            }
            let mut moved = 0;
            rows.for_each_word(|word| {
                let word = word.and(class.members.mask_at(word.base));
                moved += word.mask.count_ones() as usize;
                if word.mask != 0 && class.is_binned() {
                    class.loosen(word);
                }
            });
            if moved > 0 {
                class.end_moving(moved);
            }
        }
        &mut self.entries.positions
    }

    pub(crate) fn reserve(&mut self, additional: usize) {
        self.entries.positions.reserve(additional);
    }

    /// Bins on all threads, if a query that would cost `scans` would otherwise do it on one.
    #[inline]
    pub(crate) fn prepare(&mut self, scans: usize) {
        self.classes.iter_mut().for_each(|class| class.prepare(&self.entries, scans));
    }

    #[inline]
    pub(crate) fn end_tick(&mut self) {
        self.activity.has_ticks = true;
        self.activity.edits = 0;
        self.classes.iter_mut().for_each(|class| class.end_tick(&self.entries));
    }
}
