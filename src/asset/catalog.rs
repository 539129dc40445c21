//! The record of every loaded asset, and the totals over them.

use super::drop_queue::Ticket;
use crate::work::Counter;
use std::any::{Any, TypeId};
use std::collections::HashMap;
use std::sync::{Arc, Weak};

pub(super) type AnySlot = dyn Any + Send + Sync;

/// What keeps an asset alive. An asset is one `Arc`, and its strong count tells who holds it:
///
/// | keeper | the store's share | so nobody else holds it at |
/// | --- | --- | --- |
/// | `Scope`, `Popped` | 1 | 1 |
/// | `Handles`, `Evicted` | 0 | 0 |
///
/// The last handle to go puts the value in the drop queue. The handles inside that value count until
/// the drain drops it, so what an evicted asset needs is at 2: the store, and the evicted asset.
pub(super) enum Keeper {
    /// The scope at this depth.
    Scope(usize, Arc<AnySlot>),
    /// The store until the next drain, in case the next level wants it too.
    Popped(Arc<AnySlot>),
    /// Only the handles that are out.
    Handles,
    /// Only a pruned asset that waits for the drain.
    Evicted,
}

pub(super) struct Entry {
    pub kind: TypeId,
    pub name: String,
    pub slot: Weak<AnySlot>,
    pub keeper: Keeper,
    pub bytes: usize,
    /// The count of uses of any asset at its last use. 64 bits last 500 years at one a nanosecond.
    pub used: u64,
    /// What its loader asked for.
    pub needs: Vec<Ticket>,
    #[cfg(feature = "hot-reload")]
    pub origin: super::reload::Origin,
}

/// Entries by ticket, and tickets by type and name. A name that is loaded again gets a new ticket, so
/// the late release of the old value cannot remove the new entry.
#[derive(Default)]
pub(super) struct Catalog {
    pub entries: HashMap<Ticket, Entry>,
    tickets: HashMap<TypeId, HashMap<String, Ticket>>,
    pub bytes: usize,
}

impl Catalog {
    #[inline]
    pub fn find(&self, kind: TypeId, name: &str) -> Option<Ticket> {
        self.tickets.get(&kind)?.get(name).copied()
    }

    pub fn insert(&mut self, ticket: Ticket, entry: Entry) {
        self.bytes = self.bytes.saturating_add(entry.bytes);
        self.tickets.entry(entry.kind).or_default().insert(entry.name.clone(), ticket);
        self.entries.insert(ticket, entry);
    }

    pub fn remove(&mut self, ticket: Ticket) {
        if let Some(entry) = self.entries.remove(&ticket) {
            self.bytes = self.bytes.saturating_sub(entry.bytes);
            self.tickets.entry(entry.kind).or_default().remove(&entry.name);
        }
    }

    /// Stops keeping it alive, and forgets it at once if nothing else does.
    pub fn let_go(&mut self, ticket: Ticket) {
        if let Some(entry) = self.entries.get_mut(&ticket) {
            entry.keeper = Keeper::Handles;
            if entry.slot.strong_count() == 0 {
                self.remove(ticket);
            }
        }
    }

    /// Lets go of it, and of what it needs that nothing else holds or has used since. It says how many of
    /// each: assets, and bytes that will go only at the drain.
    pub fn evict(&mut self, ticket: Ticket) -> (u64, usize) {
        let Entry { needs, used, keeper, .. } = &self.entries[&ticket];
        let mut needs = needs.clone();
        let used = *used;
        let mut evicted = (u64::from(matches!(keeper, Keeper::Scope(..))), 0);
        self.let_go(ticket);
        while let Some(needed) = needs.pop() {
            if let Some(entry) = self.entries.get_mut(&needed)
                && matches!(entry.keeper, Keeper::Scope(..))
                && entry.slot.strong_count() == 2
                && entry.used <= used
            {
                entry.keeper = Keeper::Evicted;
                evicted = (evicted.0 + 1, evicted.1 + entry.bytes);
                needs.extend(&entry.needs);
            }
        }
        evicted
    }

    pub fn evicted_bytes(&self) -> usize {
        Counter::AssetsVisited.add(self.entries.len());
        self.entries
            .values()
            .filter(|entry| matches!(entry.keeper, Keeper::Evicted))
            .map(|entry| entry.bytes)
            .sum()
    }

    /// The tickets of the entries that pass, oldest load first.
    pub fn tickets_where(&self, wanted: impl Fn(&Entry) -> bool) -> Vec<Ticket> {
        Counter::AssetsVisited.add(self.entries.len());
        let mut tickets: Vec<_> = self
            .entries
            .iter()
            .filter(|(_, entry)| wanted(entry))
            .map(|(&ticket, _)| ticket)
            .collect();
        tickets.sort_unstable();
        tickets
    }
}
