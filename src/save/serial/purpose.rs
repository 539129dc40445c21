//! Tells sward's own serde code why it is being called.
//!
//! A tile map or a flow field can lie anywhere inside a game's own types, and serde carries no context through those. Both are
//! too large to hash byte by byte in each tick, or to search again just to check a save.

use std::cell::Cell;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Purpose {
    /// A save, a load, or a serialiser of the game's own.
    Real,
    /// What is written will only be hashed.
    Hashing,
    /// What is read will only be looked at, and then dropped.
    Checking,
}

thread_local!(static CURRENT: Cell<Purpose> = const { Cell::new(Purpose::Real) });

impl Purpose {
    pub fn current() -> Self {
        CURRENT.get()
    }

    /// Makes this the current purpose on this thread while `job` runs.
    pub fn during<T>(self, job: impl FnOnce() -> T) -> T {
        struct Restore(Purpose);

        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(self.0);
            }
        }
        let _restore = Restore(CURRENT.replace(self));
        job()
    }
}
