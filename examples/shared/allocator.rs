//! An allocator that counts what the current thread allocates.
#![allow(dead_code, reason = "each program uses a part")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    pub allocations: usize,
    /// Allocated less freed.
    pub bytes: isize,
    pub largest: usize,
}

thread_local!(static USAGE: Cell<Option<Usage>> = const { Cell::new(None) });

/// What `work` does to the heap on this thread.
pub fn measure<T>(work: impl FnOnce() -> T) -> (T, Usage) {
    USAGE.set(Some(Usage::default()));
    (work(), USAGE.take().expect("measurements do not nest"))
}

fn note(freed: usize, allocated: usize) {
    USAGE.set(USAGE.get().map(|usage| Usage {
        allocations: usage.allocations + usize::from(allocated > 0),
        bytes: usage.bytes + allocated as isize - freed as isize,
        largest: usage.largest.max(allocated),
    }));
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every call goes unchanged to the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        note(0, layout.size());
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        note(layout.size(), 0);
        unsafe { System.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        note(layout.size(), size);
        unsafe { System.realloc(pointer, layout, size) }
    }
}
