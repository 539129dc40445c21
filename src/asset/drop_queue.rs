//! Where values wait to be dropped on the thread that owns them.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

/// Names one load. They ascend, and are never reused.
pub(super) type Ticket = u64;

/// A value whose last handle has gone, and its entry in the catalog if it has one.
pub(super) struct Dropped {
    pub value: Box<dyn Send>,
    pub ticket: Option<Ticket>,
}

/// Shared by the store and every handle, since a handle can be dropped on any thread.
pub(super) struct DropQueue {
    owner: ThreadId,
    /// `None` once the store has gone.
    waiting: Mutex<Option<VecDeque<Dropped>>>,
    /// Watched assets that have lost their last handle.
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
        if thread::current().id() != self.owner {
            // No drain will come, and a leak is safer than freeing a device's resource from here.
            std::mem::forget(dropped);
        }
    }

    /// One at a time, so that the lock is free while each is dropped: that may push more.
    pub fn pop(&self) -> Option<Dropped> {
        self.lock().as_mut()?.pop_front()
    }

    pub fn note_unheld(&self, ticket: Ticket) {
        self.unheld().push(ticket);
    }

    pub fn unheld(&self) -> MutexGuard<'_, Vec<Ticket>> {
        self.unheld.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn close(&self) {
        let waiting = self.lock().take();
        drop(waiting);
    }

    fn lock(&self) -> MutexGuard<'_, Option<VecDeque<Dropped>>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
