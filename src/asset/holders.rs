//! Counts an asset's handles, and tells the store when the last one goes, so that pruning never has
//! to search through the held assets.

use super::drop_queue::{DropQueue, Ticket};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

/// Shared by an asset's handles and its entry.
pub(super) struct Holders {
    pub drop_queue: Arc<DropQueue>,
    /// `None` for an adopted value.
    pub ticket: Option<Ticket>,
    handles: AtomicUsize,
    /// Whether the store waits to hear of the last handle going.
    is_watched: AtomicBool,
}

impl Holders {
    pub fn new(drop_queue: Arc<DropQueue>, ticket: Option<Ticket>) -> Self {
        Self {
            drop_queue,
            ticket,
            handles: AtomicUsize::new(0),
            is_watched: AtomicBool::new(false),
        }
    }

    pub fn count(&self) -> usize {
        self.handles.load(SeqCst)
    }

    #[inline]
    pub fn add(&self) {
        self.handles.fetch_add(1, SeqCst);
    }

    #[inline]
    pub fn remove(&self) {
        if self.handles.fetch_sub(1, SeqCst) == 1 && self.is_watched.swap(false, SeqCst) {
            self.ticket.into_iter().for_each(|ticket| self.drop_queue.note_unheld(ticket));
        }
    }

    /// Returns whether the asset has a handle. If so, the drop queue will be told when the last goes.
    pub fn watch(&self) -> bool {
        // The count is read again after the flag is set. If another thread drops the last handle
        // meanwhile, either it sees the flag or this sees zero.
        self.count() > 0 && {
            self.is_watched.store(true, SeqCst);
            self.count() > 0
        }
    }
}
