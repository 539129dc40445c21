//! Changes to the entries, each passed on to its size class.

use super::entries::Entry;
use super::{index::Class, plan, store::Grid};
use crate::collections::Rows;
use crate::geom::{Hitbox, Layers, finite_shift, point};
use crate::reuse::Scratch;
use glam::Vec2;

const MAX_KEYS: u32 = 1 << 28;

impl Grid {
    /// Adds an entry on layer 0, replacing any that has this key, in O(1).
    ///
    /// # Panics
    /// If `key` is 2²⁸ or more.
    #[track_caller]
    pub fn insert(&mut self, key: u32, position: impl Into<[f32; 2]>, hitbox: Hitbox) {
        assert!(key < MAX_KEYS, "grid keys must be below {MAX_KEYS}, and this one is {key}");
        self.remove(key);
        self.add(
            key as usize,
            Entry { position: point(position), hitbox, footprint: None, layers: Layers::default() },
        );
    }

    /// Removes an entry, in O(1), and says whether it was there.
    pub fn remove(&mut self, key: u32) -> bool {
        self.contains(key).then(|| self.delete(key as usize)).is_some()
    }

    /// Moves an entry, in O(1), and says whether it was there.
    #[inline]
    pub fn move_to(&mut self, key: u32, position: impl Into<[f32; 2]>) -> bool {
        self.contains(key).then(|| self.relocate(key as usize, point(position))).is_some()
    }

    /// Gives every entry the position that `place` returns for its key and present position, in O(entries).
    /// It visits the keys in ascending order.
    ///
    /// ```
    /// # use sward::{Grid, Hitbox, Vec2};
    /// let mut grid = Grid::new(16.0);
    /// grid.insert(0, [10.0, 0.0], Hitbox::POINT);
    /// let velocities = [Vec2::new(0.0, 60.0)];
    /// grid.move_all(|key, position| position + velocities[key as usize] * 0.5);
    /// assert_eq!(grid.position(0), Some(Vec2::new(10.0, 30.0)));
    /// ```
    pub fn move_all(&mut self, mut place: impl FnMut(u32, Vec2) -> Vec2) {
        self.classes.iter_mut().for_each(Class::all_moved);
        let positions = self.entries.positions.as_mut_slice();
        for word in self.entries.present.words() {
            word.for_each(|key| positions[key] = place(key as u32, positions[key]));
        }
    }

    /// Takes `by` from the position of every entry, as [`Field::shift_origin`](crate::Field::shift_origin) does, and at the same cost.
    ///
    /// # Panics
    /// Unless `by` is finite.
    #[track_caller]
    pub fn shift_origin(&mut self, by: impl Into<[f32; 2]>) {
        let by = finite_shift(by);
        self.entries.positions.iter_mut().for_each(|position| *position -= by);
        self.classes.iter_mut().for_each(|class| class.shift(by));
    }

    /// Puts an entry on these layers, in O(1), and says whether it was there.
    pub fn set_layers(&mut self, key: u32, layers: Layers) -> bool {
        self.contains(key).then(|| self.entries.set_layers(key as usize, layers)).is_some()
    }

    /// Bins now, on all threads, what the next query would otherwise bin on one. It is never needed
    /// for a right answer. It costs O(entries): about 7 ns each.
    pub fn rebin(&mut self) {
        self.prepare(plan::SCANS_PER_BINNING + 1);
    }

    /// Removes every entry, in O(entries), keeping the memory.
    pub fn clear(&mut self) {
        self.entries.clear();
        for class in &mut self.classes {
            class.discard();
            class.members.clear();
        }
    }

    /// Gives back the memory past the greatest key, and that of the cells until the next query. It costs
    /// O(entries).
    pub fn shrink_to_fit(&mut self) {
        self.entries.shrink_to_fit();
        self.classes.iter_mut().for_each(Class::shrink_to_fit);
        self.workspaces = Scratch::default();
    }
}

/// Edits for a field, which knows which keys are present.
impl Grid {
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

    #[inline(always)]
    pub(crate) fn delete(&mut self, key: usize) {
        let class = self.entries.class_of(key).0;
        self.entries.remove(key);
        self.classes[class].members.remove(key);
        self.note_edit(class, key);
    }

    #[inline(always)]
    pub(crate) fn relocate(&mut self, key: usize, to: Vec2) {
        debug_assert!(self.contains(key as u32), "key {key} is present");
        self.entries.positions[key] = to;
        self.note_edit(self.entries.class_of(key).0, key);
    }

    /// Has the effect of deleting the entry and adding it again.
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
        // With no owner to end ticks, the first edit after a query does.
        if queried && !self.activity.has_ticks {
            self.classes.iter_mut().for_each(|class| class.end_tick(&self.entries));
        }
    }

    /// The positions, for a caller that is about to move `rows`. It may also write to those of absent keys.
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
                    class.mark_stale(word);
                }
            });
            if moved > 0 {
                class.end_moving(moved);
            }
        }
        &mut self.entries.positions
    }

    /// The same again, for a caller that has made no query since [`positions_mut`](Self::positions_mut).
    #[inline(always)]
    pub(crate) fn positions_being_moved(&mut self) -> &mut [Vec2] {
        &mut self.entries.positions
    }

    /// Puts back the positions that were taken out of what [`positions_mut`](Self::positions_mut) gave.
    pub(crate) fn put_back_positions(&mut self, positions: Vec<Vec2>) {
        self.entries.positions = positions;
    }

    pub(crate) fn reserve(&mut self, additional: usize) {
        self.entries.positions.reserve(additional);
    }

    /// Bins on all threads, if a query that would cost `scans` would otherwise do it on one.
    #[inline]
    pub(crate) fn prepare(&mut self, scans: usize) {
        self.classes.iter_mut().for_each(|class| class.prepare(&self.entries, scans));
    }

    /// Lets each class repair some of the entries that have stopped moving.
    #[inline]
    pub(crate) fn end_tick(&mut self) {
        self.activity.has_ticks = true;
        self.activity.edits = 0;
        self.classes.iter_mut().for_each(|class| class.end_tick(&self.entries));
    }
}
