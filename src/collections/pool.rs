//! Buffers for read-only queries, which may nest or run on several threads at once.

use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, TryLockError};

const SLOTS: usize = 16;

/// Aligned so that two threads never share a cache line.
#[derive(Debug, Default)]
#[repr(align(64))]
struct Slot<T>(Mutex<T>);

/// A few buffers, each behind its own lock. A thread tries its own slot first, so it rarely meets
/// another.
#[derive(Debug)]
pub(crate) struct Pool<T>(Box<[Slot<T>]>);

impl<T: Default> Default for Pool<T> {
    fn default() -> Self {
        Self(std::iter::repeat_with(Slot::default).take(SLOTS).collect())
    }
}

impl<T: Default> Pool<T> {
    /// A buffer with whatever its last user left in it. Never waits.
    #[inline]
    pub fn lease(&self) -> Lease<'_, T> {
        let first = crate::parallel::thread_index();
        for offset in 0..SLOTS {
            match self.0[(first + offset) % SLOTS].0.try_lock() {
                Ok(guard) => return Lease::Pooled(guard),
                Err(TryLockError::Poisoned(guard)) => return Lease::Pooled(guard.into_inner()),
                Err(TryLockError::WouldBlock) => {}
            }
        }
        Lease::Fresh(Box::default())
    }
}

/// A buffer on loan, or a new one if all were out.
#[derive(Debug)]
pub(crate) enum Lease<'a, T> {
    Pooled(MutexGuard<'a, T>),
    Fresh(Box<T>),
}

impl<T> Deref for Lease<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        match self {
            Self::Pooled(guard) => guard,
            Self::Fresh(value) => value,
        }
    }
}

impl<T> DerefMut for Lease<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        match self {
            Self::Pooled(guard) => guard,
            Self::Fresh(value) => value,
        }
    }
}
