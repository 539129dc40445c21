//! The loaded assets with their scopes and budget: the part of the store that `get` and requests share.

use super::catalog::{Catalog, Owner};
use super::drop_queue::{DropQueue, Ticket};
use super::loader::{Found, Kind};
use super::source::Source;
use std::sync::Arc;

/// What a store holds and has done, from [`Assets::stats`](crate::Assets::stats).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct AssetStats {
    /// How many assets are cached or held.
    pub count: usize,
    /// The memory that those assets take.
    pub bytes: usize,
    /// How often an asset was asked for and was already loaded.
    pub hits: u64,
    /// How often one had to be loaded, whether or not that worked.
    pub misses: u64,
    /// How many assets pruning has dropped.
    pub evictions: u64,
}

pub(super) struct Cache {
    pub source: Box<dyn Source>,
    pub catalog: Catalog,
    pub drop_queue: Arc<DropQueue>,
    /// The number of scopes above the base scope.
    pub depth: usize,
    /// The assets that are in no scope, and are kept only until a drain.
    pub popped: Vec<Ticket>,
    /// Once there are more bytes than `budget`, pruning brings them down to `prune_to`.
    pub budget: usize,
    pub prune_to: usize,
    pub next_ticket: Ticket,
    /// The hits, misses and evictions. The catalog has the other totals.
    pub counts: AssetStats,
}

impl Cache {
    pub fn new(source: Box<dyn Source>) -> Self {
        Self {
            source,
            catalog: Catalog::default(),
            drop_queue: Arc::new(DropQueue::new()),
            depth: 0,
            popped: Vec::new(),
            budget: usize::MAX,
            prune_to: usize::MAX,
            next_ticket: 0,
            counts: AssetStats::default(),
        }
    }

    /// Finds a loaded asset, and marks it as used.
    #[inline]
    pub fn hit(&mut self, kind: Kind, name: &str) -> Option<Found> {
        let ticket = self.catalog.find(kind.id, name)?;
        let Some(slot) = self.catalog.touch(ticket, self.depth) else {
            // The last handle has gone, and the value is already waiting to be dropped.
            self.catalog.remove(ticket);
            return None;
        };
        self.counts.hits += 1;
        Some((ticket, slot))
    }

    pub fn keep_to_budget(&mut self) {
        if self.catalog.lasting_bytes() > self.budget {
            self.prune(self.prune_to);
        }
    }

    pub fn prune(&mut self, bytes: usize) {
        // An asset that was passed over for being held can be evicted once its last handle has gone.
        self.drop_queue.unheld().drain(..).for_each(|ticket| self.catalog.enqueue(ticket));
        while self.catalog.lasting_bytes() > bytes
            && let Some(ticket) = self.catalog.next_unheld()
        {
            self.counts.evictions += self.catalog.evict(ticket);
        }
    }

    /// Stops keeping the popped assets alive, except for those that have entered a scope since.
    pub fn disown_popped(&mut self) {
        for ticket in self.popped.drain(..) {
            let entry = self.catalog.entries.get(&ticket);
            if entry.is_some_and(|entry| matches!(entry.links.owner(), Owner::Popped(_))) {
                self.catalog.disown(ticket);
            }
        }
    }

    /// Drops the values in the drop queue, and returns how many there were.
    pub fn drop_released(&mut self) -> usize {
        let mut released = 0;
        while let Some(dropped) = self.drop_queue.pop() {
            dropped.ticket.into_iter().for_each(|ticket| self.catalog.remove(ticket));
            drop(dropped.value);
            released += 1;
        }
        self.counts.evictions -= self.catalog.restore_survivors();
        if released > 0 {
            // The dropped values may have had the last handles to other assets, which can now be pruned.
            self.keep_to_budget();
        }
        released
    }
}
