//! Cloning that reuses buffers, so that taking and restoring snapshots allocates nothing.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Implements `Clone` with a `clone_from` that reuses each field's buffers, which the derive
/// does not.
macro_rules! clone_reusing {
    ($(impl[$($generics:tt)*])? for $type:ty $(where [$($bounds:tt)*])? { $($field:ident),* }) => {
        impl<$($($generics)*)?> Clone for $type $(where $($bounds)*)? {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),* }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
            }
        }
    };
}
pub(crate) use clone_reusing;

/// Working space that is no part of its owner's value: a clone starts empty, and `clone_from`
/// leaves it alone.
#[derive(Debug, Default)]
pub(crate) struct Scratch<T>(pub T);

impl<T: Default> Clone for Scratch<T> {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

/// A copy is kept for so many ticks after it was dropped. A game that takes snapshots less often gains little by them being cheap.
const SPARE_TICKS: u32 = 16;

/// The copy of a tracked table or field that was dropped last, which all its other copies share.
///
/// A derived `clone_from` is `*self = source.clone()`, as is that of many containers. `clone` therefore starts from the spare
/// and copies what differs, and the copy that the assignment drops becomes the next spare.
#[derive(Debug)]
pub(crate) struct Spare<T>(Option<Arc<Mutex<Option<Dropped<T>>>>>);

#[derive(Debug)]
struct Dropped<T> {
    copy: Box<T>,
    ticks: u32,
}

impl<T> Spare<T> {
    pub fn turn_on(&mut self) {
        self.0.get_or_insert_default();
    }

    fn lock(&self) -> Option<MutexGuard<'_, Option<Dropped<T>>>> {
        Some(self.0.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    pub fn take_copy(&self) -> Option<T> {
        self.lock()?.take().map(|dropped| *dropped.copy)
    }

    /// For its owner's `drop`, which has taken this out of the owner, so that the spare does not keep itself alive.
    pub fn keep(self, copy: impl FnOnce() -> T) {
        if self.0.as_ref().is_some_and(|shared| Arc::strong_count(shared) > 1) {
            let dropped = Dropped { copy: Box::new(copy()), ticks: 0 };
            _ = self.lock().map(|mut slot| slot.replace(dropped));
        }
    }

    #[inline]
    pub fn end_tick(&self) {
        _ = self.lock().map(|mut slot| {
            slot.take_if(|dropped| {
                dropped.ticks += 1;
                dropped.ticks > SPARE_TICKS
            })
        });
    }
}

impl<T> Default for Spare<T> {
    fn default() -> Self {
        Self(None)
    }
}

impl<T> Clone for Spare<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    /// One that is on stays on, as a history does.
    fn clone_from(&mut self, source: &Self) {
        if source.0.is_some() {
            self.0.clone_from(&source.0);
        }
    }
}
