//! Shared handles, and what happens when the last one goes.

use super::drop_queue::Dropped;
use super::holders::Holders;
use std::sync::{Arc, OnceLock, Weak};
use std::{any::Any, fmt, ops::Deref};

/// A [`Slot`] of any type.
pub(super) type AnySlot = dyn Any + Send + Sync;
/// A [`Handle`] of any type.
pub(super) type AnyHandle = Box<dyn Any + Send>;

/// A shared asset. It dereferences to the value, and cloning it only raises a reference count.
///
/// The value stays valid while any handle lives, whatever the store prunes or pops. Handles can go to
/// any thread: when the last one is dropped, the value waits for [`Assets::drain`](crate::Assets::drain)
/// to drop it on the store's thread. Two handles are equal if they share one value.
pub struct Handle<T>(Arc<Slot<T>>);

/// A [`Handle`] that does not keep its value alive.
pub struct WeakHandle<T>(Weak<Slot<T>>);

/// Where a value lives. The store's own references to a slot do not count as handles.
pub(super) struct Slot<T> {
    /// The value as it was first loaded. It is `None` only during `drop`.
    first: Option<Box<Version<T>>>,
    /// `None` if no store manages the value.
    release: Option<Release<T>>,
}

/// A value and the one that replaced it. A reload appends to this list and frees nothing, since
/// the game may still have references to the older values.
struct Version<T> {
    value: T,
    newer: OnceLock<Box<Self>>,
}

/// What a slot needs to hand its value to the drop queue.
struct Release<T> {
    holders: Arc<Holders>,
    is_thread_bound: bool,
    /// Erases the value's type. That needs `T: Send`, which a `Drop` impl cannot require.
    erase: fn(Box<Version<T>>) -> Box<dyn Send>,
}

impl<T> Version<T> {
    fn new(value: T) -> Box<Self> {
        Box::new(Self { value, newer: OnceLock::new() })
    }
}

impl<T: Send + 'static> Slot<T> {
    pub fn managed(value: T, holders: Arc<Holders>, is_thread_bound: bool) -> Arc<Self> {
        let release = Release { holders, is_thread_bound, erase: |version| version };
        Arc::new(Self { first: Some(Version::new(value)), release: Some(release) })
    }
}

impl<T: Send + Sync + 'static> Handle<T> {
    pub(super) fn adopted(value: T, holders: Arc<Holders>) -> Self {
        Self::of(Slot::managed(value, holders, true))
    }

    /// `slot` has to hold a `T`.
    #[inline]
    pub(super) fn of_any(slot: Arc<AnySlot>) -> Self {
        Self::of(slot.downcast().expect("an asset is found by its type"))
    }
}

impl<T> Handle<T> {
    /// Wraps a value made by hand. No store manages it: it is dropped wherever the last handle is.
    pub fn new(value: T) -> Self {
        Self(Arc::new(Slot { first: Some(Version::new(value)), release: None }))
    }

    #[inline]
    fn of(slot: Arc<Slot<T>>) -> Self {
        slot.release.iter().for_each(|release| release.holders.add());
        Self(slot)
    }

    /// Whether a store releases the value. Call it as `Handle::is_managed(&handle)`: a method would
    /// hide one of `T`'s.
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
        if let (Some(version), Some(Release { holders, is_thread_bound, erase })) =
            (self.first.take(), self.release.take())
        {
            holders.drop_queue.push(Dropped {
                value: erase(version),
                ticket: holders.ticket,
                is_thread_bound,
            });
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
