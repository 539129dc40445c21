//! Where values wait to be dropped on the thread that owns them.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

/// Names one load. They ascend, and are never reused.
pub(super) type Ticket = u64;

pub(super) struct Remains {
    pub value: Box<dyn Send>,
    pub ticket: Option<Ticket>,
}

pub(super) struct Graveyard {
    owner: ThreadId,
    /// `None` once the store has gone.
    waiting: Mutex<Option<VecDeque<Remains>>>,
}

impl Graveyard {
    pub fn new() -> Self {
        Self { owner: thread::current().id(), waiting: Mutex::new(Some(VecDeque::new())) }
    }

    pub fn bury(&self, remains: Remains) {
        if let Some(waiting) = &mut *self.lock() {
            return waiting.push_back(remains);
        }
        if thread::current().id() != self.owner {
            // No drain will come, and a leak is safer than freeing a device's resource from here.
            std::mem::forget(remains);
        }
    }

    /// One at a time, so that the lock is free while each is dropped: that may bury more.
    pub fn exhume(&self) -> Option<Remains> {
        self.lock().as_mut()?.pop_front()
    }

    pub fn close(&self) {
        let waiting = self.lock().take();
        drop(waiting);
    }

    fn lock(&self) -> MutexGuard<'_, Option<VecDeque<Remains>>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
