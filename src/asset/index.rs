//! Every loaded asset by type and name, behind a lock so that a worker can look in it.

use super::{drop_queue::Ticket, handle::AnySlot, loader::Found};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::{any::TypeId, collections::HashMap};

/// An asset's type and name.
pub(super) type Key = (TypeId, String);

type Slots = HashMap<Key, (Ticket, Weak<AnySlot>)>;

/// Clones share one map.
#[derive(Clone, Default)]
pub(super) struct Index(Arc<Mutex<Slots>>);

impl Index {
    fn lock(&self) -> MutexGuard<'_, Slots> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn insert(&self, key: Key, ticket: Ticket, slot: Weak<AnySlot>) {
        self.lock().insert(key, (ticket, slot));
    }

    /// Does nothing if a worker has since loaded that key again, under a newer ticket.
    pub fn remove(&self, key: &Key, ticket: Ticket) {
        let mut slots = self.lock();
        if slots.get(key).is_some_and(|(own, _)| *own == ticket) {
            slots.remove(key);
        }
    }

    pub fn find(&self, key: &Key) -> Option<Found> {
        let (ticket, slot) = self.lock().get(key)?.clone();
        Some((ticket, slot.upgrade()?))
    }
}
