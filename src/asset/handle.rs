//! Shared handles, and what happens when the last one goes.

use super::drop_queue::Dropped;
use super::holders::Holders;
use std::sync::{Arc, OnceLock, Weak};
use std::{fmt, ops::Deref};

/// A shared asset. It dereferences to the value, and a clone is a reference count.
///
/// The value stays valid while any handle lives, whatever the store prunes or pops. Handles can go to
/// any thread: when the last one is dropped, the value waits for [`Assets::drain`](super::Assets::drain)
/// to drop it on the store's thread. Two handles are equal if they share one value.
pub struct Handle<T>(Arc<Slot<T>>);

/// A [`Handle`] that does not keep its value alive.
pub struct WeakHandle<T>(Weak<Slot<T>>);

pub(super) struct Slot<T> {
    /// Always there, until `drop` takes it.
    first: Option<Box<Version<T>>>,
    release: Option<Release<T>>,
}

/// A reload adds to the chain, since references to the older values may still be out.
struct Version<T> {
    value: T,
    newer: OnceLock<Box<Self>>,
}

struct Release<T> {
    holders: Arc<Holders>,
    /// Made where `T: Send` is known, which `drop` cannot ask for.
    erase: fn(Box<Version<T>>) -> Box<dyn Send>,
}

impl<T> Version<T> {
    fn new(value: T) -> Box<Self> {
        Box::new(Self { value, newer: OnceLock::new() })
    }
}

impl<T> Handle<T> {
    /// Wraps a value made by hand. No store manages it: it is dropped wherever the last handle is.
    pub fn new(value: T) -> Self {
        Self(Arc::new(Slot { first: Some(Version::new(value)), release: None }))
    }

    pub(super) fn managed(value: T, holders: Arc<Holders>) -> Self
    where
        T: Send + 'static,
    {
        let release = Release { holders, erase: |version| version };
        Self::of(Arc::new(Slot { first: Some(Version::new(value)), release: Some(release) }))
    }

    #[inline]
    pub(super) fn of(slot: Arc<Slot<T>>) -> Self {
        slot.release.iter().for_each(|release| release.holders.add());
        Self(slot)
    }

    /// A reference that does not count as a handle.
    pub(super) fn slot(this: &Self) -> Arc<Slot<T>> {
        this.0.clone()
    }

    /// Whether a store releases it. This takes `&handle` so as not to hide a method of `T`.
    pub fn is_managed(this: &Self) -> bool {
        this.0.release.is_some()
    }

    /// A handle that does not keep the value alive.
    pub fn downgrade(this: &Self) -> WeakHandle<T> {
        WeakHandle(Arc::downgrade(&this.0))
    }

    #[cfg(feature = "hot-reload")]
    pub(super) fn supersede(&self, value: T) {
        self.newest().newer.get_or_init(|| Version::new(value));
    }

    #[inline]
    fn newest(&self) -> &Version<T> {
        let mut version =
            self.0.first.as_deref().expect("a slot has its value until it is dropped");
        while let Some(newer) = version.newer.get() {
            version = newer;
        }
        version
    }
}

impl<T> WeakHandle<T> {
    /// The handle, unless the last one has gone.
    pub fn upgrade(&self) -> Option<Handle<T>> {
        self.0.upgrade().map(Handle::of)
    }
}

impl<T> Drop for Slot<T> {
    fn drop(&mut self) {
        if let (Some(version), Some(Release { holders, erase })) =
            (self.first.take(), self.release.take())
        {
            holders.drop_queue.push(Dropped { value: erase(version), ticket: holders.ticket });
        }
    }
}

impl<T> Drop for Handle<T> {
    #[inline]
    fn drop(&mut self) {
        self.0.release.iter().for_each(|release| release.holders.remove());
    }
}

impl<T> Deref for Handle<T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.newest().value
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Self::of(self.0.clone())
    }
}

impl<T> Clone for WeakHandle<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> Eq for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T: fmt::Debug> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Handle").field(&**self).finish()
    }
}

impl<T> fmt::Debug for WeakHandle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("WeakHandle")
    }
}
