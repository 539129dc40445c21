//! The record of every loaded asset: what keeps it alive, what it needs, and the order of eviction.
//!
//! Eviction takes the least recently used asset, and using an asset counts as using all that it
//! needs. To keep a hit O(1), a hit only stamps its own entry. The stamp reaches the needed assets,
//! and the eviction queue, when one of them comes to the head of that queue.

use super::drop_queue::{DropQueue, Ticket};
use super::loader::{Kind, Made};
use super::{handle::AnySlot, holders::Holders, index::Index};
use crate::work::Counter;
use std::any::TypeId;
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Weak};

/// What keeps an asset alive, beside its handles.
///
/// When the last reference goes, the value moves to the drop queue. The handles inside that value
/// live until the drain drops it, so the assets that an evicted asset needs still look held.
#[derive(Default)]
#[expect(dead_code, reason = "the references are there to be held")]
pub(super) enum Owner {
    /// The scope at this depth.
    Scope(usize, Arc<AnySlot>),
    /// The store, until the next drain, in case the next level wants the asset too.
    Popped(Arc<AnySlot>),
    /// Only its handles.
    #[default]
    Handles,
    /// Only its one handle, which is presumed to be inside an evicted asset. If it outlives the drain,
    /// the game had that handle, and it goes back to the scope at this depth.
    Evicted(usize),
}

pub(super) struct Entry {
    pub kind: Kind,
    pub name: String,
    pub slot: Weak<AnySlot>,
    pub holders: Arc<Holders>,
    pub bytes: usize,
    pub links: Links,
    #[cfg(feature = "hot-reload")]
    pub files: Vec<super::watch::FileUse>,
    /// Whether its last reload failed.
    #[cfg(feature = "hot-reload")]
    pub is_broken: bool,
}

impl Entry {
    /// Moves a loaded value into a slot. Returns the slot, its entry and the assets that it needs.
    pub fn new(
        kind: Kind,
        name: &str,
        Made { value, inputs }: Made,
        ticket: Ticket,
        drop_queue: &Arc<DropQueue>,
    ) -> (Arc<AnySlot>, Self, Vec<Ticket>) {
        let holders = Arc::new(Holders::new(drop_queue.clone(), Some(ticket)));
        let (bytes, slot) = (value.memory(), value.into_slot(holders.clone()));
        let entry = Self {
            kind,
            name: name.to_owned(),
            slot: Arc::downgrade(&slot),
            holders,
            bytes,
            links: Links::default(),
            #[cfg(feature = "hot-reload")]
            files: inputs.files,
            #[cfg(feature = "hot-reload")]
            is_broken: false,
        };
        (slot, entry, inputs.needs)
    }
}

/// How an entry relates to the scopes and to other entries. Only the catalog changes this.
#[derive(Default)]
pub(super) struct Links {
    owner: Owner,
    /// The value of the catalog's `uses` at this asset's last use.
    used: u64,
    /// The value of `uses` when `used` was last raised to that of the assets that need this one.
    resolved: u64,
    /// The assets that its loader asked for.
    needs: Vec<Ticket>,
    /// The assets whose loaders asked for it.
    needed_by: BTreeSet<Ticket>,
    /// False only if all that it needs, however indirectly, is in a scope.
    has_unscoped_needs: bool,
    /// Its key in the eviction queue, or `None` if it was found to be held and has left the queue.
    queued: Option<u64>,
}

impl Links {
    pub fn owner(&self) -> &Owner {
        &self.owner
    }

    #[cfg(feature = "hot-reload")]
    pub fn needs(&self) -> &[Ticket] {
        &self.needs
    }

    /// Its proper key in the eviction queue. Assets in no scope come first, since they are leaving anyway.
    fn key(&self) -> u64 {
        if let Owner::Scope(..) = self.owner { self.used } else { 0 }
    }
}

/// Entries by ticket, and tickets by type and name. A name that is loaded again gets a new ticket, so
/// the late release of the old value cannot remove the new entry.
#[derive(Default)]
pub(super) struct Catalog {
    pub entries: HashMap<Ticket, Entry>,
    tickets: HashMap<TypeId, HashMap<String, Ticket>>,
    pub index: Index,
    bytes: usize,
    /// The part of `bytes` whose owner is `Evicted`, and which should go at the next drain.
    evicted_bytes: usize,
    evicted: Vec<Ticket>,
    by_scope: BTreeSet<(usize, Ticket)>,
    /// The eviction queue, least recently used first. A key may be out of date and so too low. It is
    /// corrected when it comes to the head.
    queue: BTreeSet<(u64, Ticket)>,
    /// The clock for "recently": it counts every use of any asset.
    uses: u64,
}

impl Catalog {
    #[inline]
    pub fn find(&self, kind: TypeId, name: &str) -> Option<Ticket> {
        self.tickets.get(&kind)?.get(name).copied()
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    /// The bytes that will be left after the next drain.
    pub fn lasting_bytes(&self) -> usize {
        self.bytes.saturating_sub(self.evicted_bytes)
    }

    pub fn insert(&mut self, ticket: Ticket, entry: Entry, owner: Owner, needs: Vec<Ticket>) {
        self.bytes = self.bytes.saturating_add(entry.bytes);
        self.tickets.entry(entry.kind.id).or_default().insert(entry.name.clone(), ticket);
        self.index.insert((entry.kind.id, entry.name.clone()), ticket, entry.slot.clone());
        self.uses += 1;
        let links = &mut self.entries.entry(ticket).insert_entry(entry).into_mut().links;
        (links.used, links.has_unscoped_needs) = (self.uses, !matches!(owner, Owner::Scope(..)));
        self.set_owner(ticket, owner);
        self.set_needs(ticket, needs);
    }

    pub fn remove(&mut self, ticket: Ticket) {
        self.set_owner(ticket, Owner::Handles);
        self.set_needs(ticket, Vec::new());
        if let Some(entry) = self.entries.remove(&ticket) {
            self.queue.remove(&(entry.links.queued.unwrap_or(0), ticket));
            self.bytes = self.bytes.saturating_sub(entry.bytes);
            self.tickets.entry(entry.kind.id).or_default().remove(&entry.name);
            self.index.remove(&(entry.kind.id, entry.name), ticket);
        }
    }

    #[cfg(feature = "hot-reload")]
    pub fn add_bytes(&mut self, ticket: Ticket, bytes: usize) {
        let Some(entry) = self.entries.get_mut(&ticket) else { return };
        entry.bytes = entry.bytes.saturating_add(bytes);
        self.bytes = self.bytes.saturating_add(bytes);
        if let Owner::Evicted(_) = entry.links.owner {
            self.evicted_bytes = self.evicted_bytes.saturating_add(bytes);
        }
    }

    /// Replaces an asset's needs. The former ones inherit its last use, which could no longer reach them.
    pub fn set_needs(&mut self, ticket: Ticket, needs: Vec<Ticket>) {
        let used = self.last_use(ticket);
        let Some(entry) = self.entries.get_mut(&ticket) else { return };
        for old in std::mem::take(&mut entry.links.needs) {
            if let Some(Entry { links, .. }) = self.entries.get_mut(&old) {
                links.needed_by.remove(&ticket);
                links.used = links.used.max(used);
            }
        }
        Counter::AssetsVisited.add(needs.len());
        for new in &needs {
            self.entries.entry(*new).and_modify(|entry| _ = entry.links.needed_by.insert(ticket));
        }
        self.entries.entry(ticket).and_modify(|entry| entry.links.needs = needs);
    }

    /// Changes an asset's owner, and keeps the totals, the scopes and the queue in step with it.
    fn set_owner(&mut self, ticket: Ticket, owner: Owner) {
        let Some(Entry { links, bytes, .. }) = self.entries.get_mut(&ticket) else { return };
        Counter::AssetsVisited.add(1);
        let old = std::mem::replace(&mut links.owner, owner);
        match old {
            Owner::Scope(depth, _) => _ = self.by_scope.remove(&(depth, ticket)),
            Owner::Evicted(_) => self.evicted_bytes = self.evicted_bytes.saturating_sub(*bytes),
            Owner::Popped(_) | Owner::Handles => {}
        }
        match links.owner {
            Owner::Scope(depth, _) => _ = self.by_scope.insert((depth, ticket)),
            Owner::Evicted(_) => self.evicted_bytes = self.evicted_bytes.saturating_add(*bytes),
            Owner::Popped(_) | Owner::Handles => {}
        }
        self.enqueue(ticket);
        if let Owner::Scope(..) = old {
            self.note_unscoped(ticket);
        }
    }

    /// Marks every asset that needs this one, however indirectly, now that it has left its scope.
    fn note_unscoped(&mut self, ticket: Ticket) {
        let mut waiting = Vec::from_iter(self.entries[&ticket].links.needed_by.iter().copied());
        while let Some(ticket) = waiting.pop() {
            Counter::AssetsVisited.add(1);
            if let Some(Entry { links, .. }) =
                self.entries.get_mut(&ticket).filter(|entry| !entry.links.has_unscoped_needs)
            {
                links.has_unscoped_needs = true;
                waiting.extend(&links.needed_by);
            }
        }
    }

    /// Puts an asset in the eviction queue under its current key, or moves it to that key.
    pub fn enqueue(&mut self, ticket: Ticket) {
        if let Some(Entry { links, .. }) = self.entries.get_mut(&ticket) {
            self.queue.remove(&(links.queued.replace(links.key()).unwrap_or(0), ticket));
            self.queue.insert((links.key(), ticket));
        }
    }

    /// Marks an asset as used. It and all that it needs go into the scope at `depth` if they are in
    /// none. Returns `None` if its value has already been released.
    #[inline]
    pub fn touch(&mut self, ticket: Ticket, depth: usize) -> Option<Arc<AnySlot>> {
        Counter::AssetsVisited.add(1);
        let Entry { slot, links, .. } = self.entries.get_mut(&ticket)?;
        let slot = slot.upgrade()?;
        self.uses += 1;
        links.used = self.uses;
        if links.has_unscoped_needs || !matches!(links.owner, Owner::Scope(..)) {
            self.take_into_scope(ticket, depth);
        }
        Some(slot)
    }

    fn take_into_scope(&mut self, ticket: Ticket, depth: usize) {
        let mut waiting = vec![ticket];
        while let Some(ticket) = waiting.pop() {
            Counter::AssetsVisited.add(1);
            let Some(Entry { slot, links, .. }) = self.entries.get_mut(&ticket) else { continue };
            let Some(slot) = slot.upgrade() else { continue };
            if std::mem::take(&mut links.has_unscoped_needs) {
                waiting.extend(&links.needs);
            }
            if !matches!(links.owner, Owner::Scope(..)) {
                self.set_owner(ticket, Owner::Scope(depth, slot));
            }
        }
    }

    /// When an asset, or anything that needs it, was last used. This is cached until the next use.
    fn last_use(&mut self, ticket: Ticket) -> u64 {
        let Some(Entry { links, .. }) = self.entries.get_mut(&ticket) else { return 0 };
        if std::mem::replace(&mut links.resolved, self.uses) == self.uses
            || links.needed_by.is_empty()
        {
            return links.used;
        }
        Counter::AssetsVisited.add(links.needed_by.len());
        let (own, users) = (links.used, Vec::from_iter(links.needed_by.iter().copied()));
        let used = users.into_iter().fold(own, |used, user| used.max(self.last_use(user)));
        self.entries.entry(ticket).and_modify(|entry| entry.links.used = used);
        used
    }

    /// Ends the scopes deeper than `depth`, and adds their assets to `popped`.
    pub fn pop_scopes(&mut self, depth: usize, popped: &mut Vec<Ticket>) {
        for (_, ticket) in self.by_scope.split_off(&(depth + 1, 0)) {
            if let Some(slot) = self.entries[&ticket].slot.upgrade() {
                self.set_owner(ticket, Owner::Popped(slot));
                popped.push(ticket);
            }
        }
        for ticket in &self.evicted {
            // If the scope of an evicted asset ends, `usize::MAX` marks that it cannot go back there.
            if let Some(Entry { links: Links { owner: Owner::Evicted(own), .. }, .. }) =
                self.entries.get_mut(ticket)
                && *own > depth
            {
                *own = usize::MAX;
            }
        }
    }

    /// Stops keeping an asset alive, and removes its entry at once if it has no handle either.
    pub fn disown(&mut self, ticket: Ticket) {
        self.set_owner(ticket, Owner::Handles);
        if self.entries.get(&ticket).is_some_and(|entry| entry.slot.strong_count() == 0) {
            self.remove(ticket);
        }
    }

    /// Takes the least recently used asset that nobody holds off the queue. Held assets that come before
    /// it leave the queue too, and return when their last handle goes.
    pub fn next_unheld(&mut self) -> Option<Ticket> {
        loop {
            Counter::AssetsVisited.add(1);
            let (key, ticket) = self.queue.pop_first()?;
            let entry = self.entries.get_mut(&ticket).expect("a queued asset has an entry");
            entry.links.queued = None;
            if entry.holders.watch() {
                continue;
            }
            // If it has been used since it was queued, it goes back in at its proper place.
            self.last_use(ticket);
            if self.entries[&ticket].links.key() == key {
                return Some(ticket);
            }
            self.enqueue(ticket);
        }
    }

    /// Evicts an asset, along with each asset that it needs which has just one handle and has not been
    /// used more recently. Returns how many assets left a scope.
    pub fn evict(&mut self, ticket: Ticket) -> u64 {
        let Links { needs, used, owner, .. } = &self.entries[&ticket].links;
        let mut needs = needs.clone();
        let used = *used;
        let mut evicted = u64::from(matches!(owner, Owner::Scope(..)));
        self.set_owner(ticket, Owner::Handles);
        self.remove_if_released(ticket);
        while let Some(needed) = needs.pop() {
            if let Some(Entry {
                holders, links: Links { owner: Owner::Scope(depth, _), .. }, ..
            }) = self.entries.get(&needed)
                && holders.count() == 1
                && let depth = *depth
                && self.last_use(needed) <= used
            {
                self.set_owner(needed, Owner::Evicted(depth));
                self.evicted.push(needed);
                evicted += 1;
                needs.extend(&self.entries[&needed].links.needs);
            }
        }
        evicted
    }

    /// Removes an evicted asset's entry. If another thread still has a reference for the moment, the
    /// entry only leaves the queue, and the drain removes it.
    fn remove_if_released(&mut self, ticket: Ticket) {
        let entry = self.entries.get_mut(&ticket).expect("it was just seen");
        if entry.slot.strong_count() == 0 {
            return self.remove(ticket);
        }
        self.queue.remove(&(entry.links.queued.take().unwrap_or(0), ticket));
    }

    /// Called after a drain. An evicted asset that is still alive was held by the game after all, so it
    /// goes back to its scope. Returns how many did.
    pub fn restore_survivors(&mut self) -> u64 {
        let mut restored = 0;
        while let Some(ticket) = self.evicted.pop() {
            if let Some(Entry { slot, links: Links { owner: Owner::Evicted(depth), .. }, .. }) =
                self.entries.get(&ticket)
            {
                let owner = slot
                    .upgrade()
                    .filter(|_| *depth != usize::MAX)
                    .map(|slot| Owner::Scope(*depth, slot));
                restored += u64::from(owner.is_some());
                self.set_owner(ticket, owner.unwrap_or(Owner::Handles));
            }
        }
        restored
    }

    /// The tickets of the entries for which `wanted` is true, oldest load first.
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
