//! The record of every loaded asset, and the totals and orders over them.
//!
//! A hit stamps one entry, and what that means for the assets that it needs, or for the
//! order of eviction, is worked out when one of them comes up for it.

use super::drop_queue::Ticket;
use super::holders::Holders;
use super::worker::Index;
use crate::work::Counter;
use std::any::{Any, TypeId};
use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Weak};

pub(super) type AnySlot = dyn Any + Send + Sync;

/// What keeps an asset alive, beside its handles.
///
/// The last reference to go puts the value in the drop queue. The handles inside that value count until the drain drops it, so
/// what an evicted asset needs still has one.
#[expect(dead_code, reason = "the references are there to be held")]
pub(super) enum Keeper {
    /// The scope at this depth.
    Scope(usize, Arc<AnySlot>),
    /// The store until the next drain, in case the next level wants it too.
    Popped(Arc<AnySlot>),
    /// Nothing.
    Handles,
    /// Nothing, and its one handle is thought to be in a pruned asset. If it outlives the drain, it goes back to this scope.
    Evicted(usize),
}

pub(super) struct Entry {
    pub kind: TypeId,
    pub name: String,
    pub slot: Weak<AnySlot>,
    pub holders: Arc<Holders>,
    pub bytes: usize,
    #[cfg(feature = "hot-reload")]
    pub origin: super::reload::Origin,
    pub ties: Ties,
}

/// An entry's place among the others, which only the catalog changes.
pub(super) struct Ties {
    keeper: Keeper,
    /// The count of uses of any asset at its last use. 64 bits last 500 years at one a nanosecond.
    used: u64,
    /// The count at which `used` last took in the uses of those that need it.
    resolved: u64,
    /// What its loader asked for, and whose loaders asked for it.
    needs: Vec<Ticket>,
    needed_by: BTreeSet<Ticket>,
    /// False only if all that it needs, however indirectly, is in a scope.
    has_strays: bool,
    /// Its key in the queue for eviction, unless it has been found to be held.
    queued: Option<u64>,
}

impl Default for Ties {
    fn default() -> Self {
        Self {
            keeper: Keeper::Handles,
            used: 0,
            resolved: 0,
            needs: Vec::new(),
            needed_by: BTreeSet::new(),
            has_strays: false,
            queued: None,
        }
    }
}

impl Ties {
    pub fn keeper(&self) -> &Keeper {
        &self.keeper
    }

    #[cfg(feature = "hot-reload")]
    pub fn needs(&self) -> &[Ticket] {
        &self.needs
    }

    /// What is on its way out anyway goes first.
    fn key(&self) -> u64 {
        if let Keeper::Scope(..) = self.keeper { self.used } else { 0 }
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
    /// Those of the evicted, which go at the next drain.
    evicted_bytes: usize,
    evicted: Vec<Ticket>,
    by_scope: BTreeSet<(usize, Ticket)>,
    /// The least recently used first. A key may be too low, and is put right when it comes up.
    queue: BTreeSet<(u64, Ticket)>,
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

    /// Without those that go at the next drain.
    pub fn lasting_bytes(&self) -> usize {
        self.bytes.saturating_sub(self.evicted_bytes)
    }

    pub fn insert(&mut self, ticket: Ticket, entry: Entry, keeper: Keeper, needs: Vec<Ticket>) {
        self.bytes = self.bytes.saturating_add(entry.bytes);
        self.tickets.entry(entry.kind).or_default().insert(entry.name.clone(), ticket);
        self.index.insert(ticket, &entry);
        self.uses += 1;
        let ties = &mut self.entries.entry(ticket).insert_entry(entry).into_mut().ties;
        (ties.used, ties.has_strays) = (self.uses, !matches!(keeper, Keeper::Scope(..)));
        self.set_keeper(ticket, keeper);
        self.set_needs(ticket, needs);
    }

    pub fn remove(&mut self, ticket: Ticket) {
        self.set_keeper(ticket, Keeper::Handles);
        self.set_needs(ticket, Vec::new());
        if let Some(entry) = self.entries.remove(&ticket) {
            self.queue.remove(&(entry.ties.queued.unwrap_or(0), ticket));
            self.bytes = self.bytes.saturating_sub(entry.bytes);
            self.tickets.entry(entry.kind).or_default().remove(&entry.name);
            self.index.remove(ticket, &(entry.kind, entry.name));
        }
    }

    #[cfg(feature = "hot-reload")]
    pub fn add_bytes(&mut self, ticket: Ticket, bytes: usize) {
        let Some(entry) = self.entries.get_mut(&ticket) else { return };
        entry.bytes = entry.bytes.saturating_add(bytes);
        self.bytes = self.bytes.saturating_add(bytes);
        if let Keeper::Evicted(_) = entry.ties.keeper {
            self.evicted_bytes = self.evicted_bytes.saturating_add(bytes);
        }
    }

    pub fn set_needs(&mut self, ticket: Ticket, needs: Vec<Ticket>) {
        let used = self.last_use(ticket);
        let Some(entry) = self.entries.get_mut(&ticket) else { return };
        for old in std::mem::take(&mut entry.ties.needs) {
            if let Some(Entry { ties, .. }) = self.entries.get_mut(&old) {
                ties.needed_by.remove(&ticket);
                ties.used = ties.used.max(used);
            }
        }
        Counter::AssetsVisited.add(needs.len());
        for new in &needs {
            self.entries.entry(*new).and_modify(|entry| _ = entry.ties.needed_by.insert(ticket));
        }
        self.entries.entry(ticket).and_modify(|entry| entry.ties.needs = needs);
    }

    /// The one place where a keeper changes.
    fn set_keeper(&mut self, ticket: Ticket, keeper: Keeper) {
        let Some(Entry { ties, bytes, .. }) = self.entries.get_mut(&ticket) else { return };
        Counter::AssetsVisited.add(1);
        let old = std::mem::replace(&mut ties.keeper, keeper);
        match old {
            Keeper::Scope(depth, _) => _ = self.by_scope.remove(&(depth, ticket)),
            Keeper::Evicted(_) => self.evicted_bytes = self.evicted_bytes.saturating_sub(*bytes),
            Keeper::Popped(_) | Keeper::Handles => {}
        }
        match ties.keeper {
            Keeper::Scope(depth, _) => _ = self.by_scope.insert((depth, ticket)),
            Keeper::Evicted(_) => self.evicted_bytes = self.evicted_bytes.saturating_add(*bytes),
            Keeper::Popped(_) | Keeper::Handles => {}
        }
        self.enqueue(ticket);
        if let Keeper::Scope(..) = old {
            self.note_stray(ticket);
        }
    }

    /// Tells all that need it, however indirectly, that it has left its scope.
    fn note_stray(&mut self, ticket: Ticket) {
        let mut waiting = Vec::from_iter(self.entries[&ticket].ties.needed_by.iter().copied());
        while let Some(ticket) = waiting.pop() {
            Counter::AssetsVisited.add(1);
            if let Some(Entry { ties, .. }) =
                self.entries.get_mut(&ticket).filter(|entry| !entry.ties.has_strays)
            {
                ties.has_strays = true;
                waiting.extend(&ties.needed_by);
            }
        }
    }

    /// Puts it in the queue for eviction, or moves it there.
    pub fn enqueue(&mut self, ticket: Ticket) {
        if let Some(Entry { ties, .. }) = self.entries.get_mut(&ticket) {
            self.queue.remove(&(ties.queued.replace(ties.key()).unwrap_or(0), ticket));
            self.queue.insert((ties.key(), ticket));
        }
    }

    /// Marks it as used. It and all that it needs go into the scope at `depth` if they are in none.
    #[inline]
    pub fn touch(&mut self, ticket: Ticket, depth: usize) -> Option<Arc<AnySlot>> {
        Counter::AssetsVisited.add(1);
        let Entry { slot, ties, .. } = self.entries.get_mut(&ticket)?;
        let slot = slot.upgrade()?;
        self.uses += 1;
        ties.used = self.uses;
        if ties.has_strays || !matches!(ties.keeper, Keeper::Scope(..)) {
            self.take_into_scope(ticket, depth);
        }
        Some(slot)
    }

    fn take_into_scope(&mut self, ticket: Ticket, depth: usize) {
        let mut waiting = vec![ticket];
        while let Some(ticket) = waiting.pop() {
            Counter::AssetsVisited.add(1);
            let Some(Entry { slot, ties, .. }) = self.entries.get_mut(&ticket) else { continue };
            let Some(slot) = slot.upgrade() else { continue };
            if std::mem::take(&mut ties.has_strays) {
                waiting.extend(&ties.needs);
            }
            if !matches!(ties.keeper, Keeper::Scope(..)) {
                self.set_keeper(ticket, Keeper::Scope(depth, slot));
            }
        }
    }

    /// When it, or anything that needs it, was last used.
    fn last_use(&mut self, ticket: Ticket) -> u64 {
        let Some(Entry { ties, .. }) = self.entries.get_mut(&ticket) else { return 0 };
        if std::mem::replace(&mut ties.resolved, self.uses) == self.uses
            || ties.needed_by.is_empty()
        {
            return ties.used;
        }
        Counter::AssetsVisited.add(ties.needed_by.len());
        let (own, users) = (ties.used, Vec::from_iter(ties.needed_by.iter().copied()));
        let used = users.into_iter().fold(own, |used, user| used.max(self.last_use(user)));
        self.entries.entry(ticket).and_modify(|entry| entry.ties.used = used);
        used
    }

    /// Ends the scopes deeper than `depth`, and adds their assets to `popped`.
    pub fn pop_scopes(&mut self, depth: usize, popped: &mut Vec<Ticket>) {
        for (_, ticket) in self.by_scope.split_off(&(depth + 1, 0)) {
            if let Some(slot) = self.entries[&ticket].slot.upgrade() {
                self.set_keeper(ticket, Keeper::Popped(slot));
                popped.push(ticket);
            }
        }
        for ticket in &self.evicted {
            // Such a one has no scope to go back to.
            if let Some(Entry { ties: Ties { keeper: Keeper::Evicted(own), .. }, .. }) =
                self.entries.get_mut(ticket)
                && *own > depth
            {
                *own = usize::MAX;
            }
        }
    }

    /// Stops keeping it alive, and forgets it at once if nothing else does.
    pub fn let_go(&mut self, ticket: Ticket) {
        self.set_keeper(ticket, Keeper::Handles);
        if self.entries.get(&ticket).is_some_and(|entry| entry.slot.strong_count() == 0) {
            self.remove(ticket);
        }
    }

    /// The least recently used asset that nobody holds. It leaves the queue, as do the held that it passes.
    pub fn next_unheld(&mut self) -> Option<Ticket> {
        loop {
            Counter::AssetsVisited.add(1);
            let (key, ticket) = self.queue.pop_first()?;
            let entry = self.entries.get_mut(&ticket).expect("a queued asset has an entry");
            entry.ties.queued = None;
            if entry.holders.watch() {
                continue;
            }
            self.last_use(ticket);
            if self.entries[&ticket].ties.key() == key {
                return Some(ticket);
            }
            self.enqueue(ticket);
        }
    }

    /// Lets go of it, and of what it needs that nothing else seems to hold or has used since. It says how many left a scope.
    pub fn evict(&mut self, ticket: Ticket) -> u64 {
        let Ties { needs, used, keeper, .. } = &self.entries[&ticket].ties;
        let mut needs = needs.clone();
        let used = *used;
        let mut evicted = u64::from(matches!(keeper, Keeper::Scope(..)));
        self.set_keeper(ticket, Keeper::Handles);
        self.remove_if_released(ticket);
        while let Some(needed) = needs.pop() {
            if let Some(Entry {
                holders, ties: Ties { keeper: Keeper::Scope(depth, _), .. }, ..
            }) = self.entries.get(&needed)
                && holders.count() == 1
                && let depth = *depth
                && self.last_use(needed) <= used
            {
                self.set_keeper(needed, Keeper::Evicted(depth));
                self.evicted.push(needed);
                evicted += 1;
                needs.extend(&self.entries[&needed].ties.needs);
            }
        }
        evicted
    }

    /// One that another thread is just letting go of is left to the drain, and is not offered again.
    fn remove_if_released(&mut self, ticket: Ticket) {
        let entry = self.entries.get_mut(&ticket).expect("it was just seen");
        if entry.slot.strong_count() == 0 {
            return self.remove(ticket);
        }
        self.queue.remove(&(entry.ties.queued.take().unwrap_or(0), ticket));
    }

    /// After a drain: an evicted asset that is still there was held by the game after all. It says how many went back to a scope.
    pub fn restore_survivors(&mut self) -> u64 {
        let mut restored = 0;
        while let Some(ticket) = self.evicted.pop() {
            if let Some(Entry { slot, ties: Ties { keeper: Keeper::Evicted(depth), .. }, .. }) =
                self.entries.get(&ticket)
            {
                let keeper = slot
                    .upgrade()
                    .filter(|_| *depth != usize::MAX)
                    .map(|slot| Keeper::Scope(*depth, slot));
                restored += u64::from(keeper.is_some());
                self.set_keeper(ticket, keeper.unwrap_or(Keeper::Handles));
            }
        }
        restored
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
