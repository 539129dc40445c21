//! Where values wait to be dropped on the thread that owns them.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

/// The serial number of one loaded asset. Tickets ascend, and are never reused.
pub(super) type Ticket = u64;

/// A value whose last handle has gone, and its entry in the catalog if it has one.
pub(super) struct Dropped {
    pub value: Box<dyn Send>,
    pub ticket: Option<Ticket>,
    /// Whether only the store's thread may drop the value.
    pub is_thread_bound: bool,
}

/// Shared by the store and every handle, since a handle can be dropped on any thread.
pub(super) struct DropQueue {
    owner: ThreadId,
    /// `None` once the store has gone.
    waiting: Mutex<Option<VecDeque<Dropped>>>,
    /// The assets that pruning passed over for being held, and that have since lost their last handle.
    unheld: Mutex<Vec<Ticket>>,
}

impl DropQueue {
    pub fn new() -> Self {
        Self {
            owner: thread::current().id(),
            waiting: Mutex::new(Some(VecDeque::new())),
            unheld: Mutex::default(),
        }
    }

    pub fn push(&self, dropped: Dropped) {
        if let Some(waiting) = &mut *self.lock() {
            return waiting.push_back(dropped);
        }
        // The store has gone, so no drain will come and the value is dropped here. But a leak is safer
        // than freeing a device's resource on the wrong thread.
        if dropped.is_thread_bound && thread::current().id() != self.owner {
            std::mem::forget(dropped);
        }
    }

    /// Takes one value at a time, so that the lock is free while it is dropped, which may push more.
    pub fn pop(&self) -> Option<Dropped> {
        self.lock().as_mut()?.pop_front()
    }

    pub fn note_unheld(&self, ticket: Ticket) {
        self.unheld().push(ticket);
    }

    pub fn unheld(&self) -> MutexGuard<'_, Vec<Ticket>> {
        self.unheld.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Drops the waiting values. Those that come later are dropped as they come.
    pub fn close(&self) {
        let waiting = self.lock().take();
        drop(waiting);
    }

    fn lock(&self) -> MutexGuard<'_, Option<VecDeque<Dropped>>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
