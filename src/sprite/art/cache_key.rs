//! How a renderer knows what it has uploaded, and when to let go.

use std::sync::{Arc, Weak};
use std::{fmt, hash};

/// Stands for a [`Texture`](crate::Texture) or a [`Material`](crate::Material) in a renderer's maps, without keeping it alive.
#[derive(Clone)]
pub struct CacheKey(Weak<dyn Send + Sync>);

impl CacheKey {
    /// The weak pointer keeps the address reserved, so a later texture or material can never get this key.
    pub(crate) fn of<T: Send + Sync + 'static>(shared: &Arc<T>) -> Self {
        Self(Arc::<T>::downgrade(shared))
    }

    /// False once the last clone of what it stands for has gone.
    pub fn is_alive(&self) -> bool {
        self.0.strong_count() > 0
    }
}

impl Eq for CacheKey {}

impl PartialEq for CacheKey {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

impl hash::Hash for CacheKey {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        self.0.as_ptr().addr().hash(state);
    }
}

impl fmt::Debug for CacheKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "CacheKey({:#x})", self.0.as_ptr().addr())
    }
}
