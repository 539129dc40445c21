//! The visible sprites of one field, kept in order between frames and patched.
//!
//! However it got there, the result is what culling, sorting and filling from nothing would give.

use super::journal::{Bookmark, Change};
use super::sorted::{SortedSprites, row_of};
use super::{ClipTable, DrawSource, Instance};
use crate::collections::Bits;
use crate::geom::Bounds;
use crate::kernel::sort;
use std::sync::Arc;

/// Times in the sorted sprites are 32 bits from the epoch, so it is rebuilt after some 50 minutes.
const EPOCH_LENGTH: u64 = 1 << 31;

#[derive(Debug, Default)]
pub(super) struct VisibleCache {
    pub shown: SortedSprites,
    pub clip_table: Arc<ClipTable>,
    /// `shown.instances` after the caller's effect, if there is one this frame.
    pub styled: Option<Vec<Instance>>,
    bookmark: Option<Bookmark>,
    /// The view, widened by the largest sprite. A row is shown when its position is in here.
    area: Bounds,
    epoch: u64,

    stale: Bits,
    incoming: SortedSprites,
    outgoing: Vec<u32>,
    spare: SortedSprites,
    rows: Vec<u32>,
    spare_rows: Vec<u32>,
}

impl VisibleCache {
    pub fn follows(&self, source: &DrawSource) -> bool {
        self.bookmark.as_ref().is_some_and(|bookmark| source.journal.owns(bookmark))
    }

    pub fn is_free(&self) -> bool {
        self.bookmark.is_none()
    }

    /// Lets go of the field and its textures, and keeps the buffers.
    pub fn release(&mut self) {
        if self.bookmark.take().is_some() {
            self.clip_table = Arc::default();
        }
    }

    pub fn update(&mut self, source: &DrawSource, view: Bounds) {
        let area = if view.is_empty() {
            view
        } else {
            view.expand(source.clip_table.reach * source.max_scale)
        }
        .finite();
        // Patching a row costs several times what filling it does.
        let budget = 64 + self.shown.len() / 3;
        let changes = self.bookmark.take().and_then(|bookmark| source.journal.since(&bookmark));
        let changes = changes.filter(|changes| {
            changes.len() + source.moving.len() < budget
                && source.now.wrapping_sub(self.epoch) < EPOCH_LENGTH
                && mostly_shared(self.area, area)
        });
        match changes {
            Some(changes) => self.patch(source, area, changes),
            None => self.rebuild(source, area),
        }
        self.bookmark = Some(source.journal.bookmark());
        self.area = area;
    }

    fn rebuild(&mut self, source: &DrawSource, area: Bounds) {
        self.clip_table = source.clip_table.clone();
        self.epoch = source.now;
        source.rows_in(area, &mut self.rows);
        sort::rows(&mut self.rows, &mut self.spare_rows);
        self.shown.keys.clear();
        self.shown.keys.extend(self.rows.iter().filter_map(|&row| source.key(row as usize)));
        sort::by_high_half(&mut self.shown.keys, &mut self.spare.keys);
        self.shown.fill(source, self.epoch);
    }

    fn patch(&mut self, source: &DrawSource, area: Bounds, changes: impl Iterator<Item = Change>) {
        self.stale.reserve(source.states.len());
        source.moving.words().for_each(|word| self.stale.insert_word(word));
        for change in changes {
            match change {
                Change::Restyled(row) if self.restyle(source, row) => {}
                Change::Restyled(row) | Change::Moved(row) => self.stale.insert(row),
            }
        }
        if self.stale.len() > 0 || area != self.area {
            self.find_incoming(source, area);
            self.find_outgoing(area);
            self.stale.clear();
            if self.incoming.len() + self.outgoing.len() > 0 {
                self.splice();
            }
        }
        self.shown.animate(source, self.epoch, &mut self.rows);
    }

    /// False if the row may have gained or lost its clip, and so has to be placed afresh.
    fn restyle(&mut self, source: &DrawSource, row: usize) -> bool {
        if !(source.live.contains(row) && self.area.contains(source.position(row))) {
            return true;
        }
        let index = source.key(row).and_then(|key| self.shown.keys.binary_search(&key).ok());
        index.map(|index| self.shown.refill(index, source, self.epoch)).is_some()
    }

    fn find_incoming(&mut self, source: &DrawSource, area: Bounds) {
        self.rows.clear();
        for edge in uncovered(self.area, area) {
            source.locator.locate(edge, &mut self.rows);
        }
        let revealed = self.rows.iter().map(|&row| row as usize);
        let revealed = revealed.filter(|&row| !self.area.contains(source.positions[row]));
        let rows = revealed.chain(self.stale.iter().filter(|&row| source.live.contains(row)));
        let keys = &mut self.incoming.keys;
        keys.clear();
        keys.extend(
            rows.filter(|&row| area.contains(source.position(row)))
                .filter_map(|row| source.key(row)),
        );
        keys.sort_unstable();
        keys.dedup();
        self.incoming.fill(source, self.epoch);
    }

    fn find_outgoing(&mut self, area: Bounds) {
        self.outgoing.clear();
        let any_stale = self.stale.len() > 0;
        let shifted = area != self.area;
        for (index, (&key, instance)) in
            self.shown.keys.iter().zip(&self.shown.instances).enumerate()
        {
            if any_stale && self.stale.contains(row_of(key))
                || shifted && !area.contains(instance.position)
            {
                self.outgoing.push(index as u32);
            }
        }
    }

    /// Copies what stays and what comes into the spare arrays, in runs, and swaps it in.
    fn splice(&mut self) {
        let Self { shown, incoming, spare, .. } = self;
        spare.clear();
        let mut kept = 0;
        let mut taken = 0;
        for end in self.outgoing.iter().map(|&index| index as usize).chain([shown.len()]) {
            let limit = shown.keys.get(end).copied();
            while let Some(&key) =
                incoming.keys.get(taken).filter(|&&key| limit.is_none_or(|limit| key < limit))
            {
                let place = kept + shown.keys[kept..end].partition_point(|&shown| shown < key);
                spare.extend_from(shown, kept..place);
                spare.extend_from(incoming, taken..taken + 1);
                kept = place;
                taken += 1;
            }
            if kept < end {
                spare.extend_from(shown, kept..end);
            }
            kept = end + 1;
        }
        std::mem::swap(shown, spare);
    }
}

fn mostly_shared(old: Bounds, new: Bounds) -> bool {
    let extent = |size: glam::Vec2| size.max(glam::Vec2::ZERO).as_dvec2().element_product();
    let shared = extent(old.max.min(new.max) - old.min.max(new.min));
    old == new || shared > 0.8 * extent(old.size()).max(extent(new.size()))
}

/// Boxes that together cover what is in `new` and not in `old`.
fn uncovered(old: Bounds, new: Bounds) -> impl Iterator<Item = Bounds> {
    let edges = [
        (new.min.x < old.min.x, Bounds::new(new.min, [old.min.x, new.max.y])),
        (new.max.x > old.max.x, Bounds::new([old.max.x, new.min.y], new.max)),
        (new.min.y < old.min.y, Bounds::new(new.min, [new.max.x, old.min.y])),
        (new.max.y > old.max.y, Bounds::new([new.min.x, old.max.y], new.max)),
    ];
    edges.into_iter().filter_map(|(exposed, edge)| exposed.then_some(edge))
}
