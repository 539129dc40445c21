//! Generational ids.

use std::marker::PhantomData;
use std::num::NonZeroU32;
use std::{cmp, fmt, hash};

/// Names one row of a table or field of `R` for as long as that row lives.
///
/// Once the row is despawned its id is dead for good: it never reaches a later occupant. A row
/// that has been reused 2³² − 1 times retires.
///
/// An id is 8 bytes, as is an `Option` of one. It knows its row type but not its table, so given
/// to another table of the same type it names an unrelated row or none. The same goes for an id from
/// a future that a rollback or a load has undone. The default id is never alive.
#[doc(alias = "entity", alias = "generational index")]
pub struct Id<R> {
    row: u32,
    generation: NonZeroU32,
    table: PhantomData<fn() -> R>,
}

impl<R> Id<R> {
    #[inline]
    pub(crate) fn new(row: usize, generation: NonZeroU32) -> Self {
        Self { row: row as u32, generation, table: PhantomData }
    }

    /// Its row number, as used in row ranges.
    #[inline]
    pub fn row(self) -> usize {
        self.row as usize
    }

    #[inline]
    pub(crate) fn generation(self) -> NonZeroU32 {
        self.generation
    }

    /// The id as one number, to keep where types cannot go.
    #[inline]
    pub fn to_bits(self) -> u64 {
        u64::from(self.row) << 32 | u64::from(self.generation.get())
    }

    /// The reverse of [`to_bits`](Self::to_bits). `None` if no id has these bits.
    pub fn from_bits(bits: u64) -> Option<Self> {
        Some(Self::new((bits >> 32) as usize, NonZeroU32::new(bits as u32)?))
    }
}

// By hand, because the derives would ask the same of `R`.
impl<R> Copy for Id<R> {}

impl<R> Clone for Id<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Default for Id<R> {
    fn default() -> Self {
        Self::new(u32::MAX as usize, NonZeroU32::MAX)
    }
}

impl<R> Eq for Id<R> {}

impl<R> PartialEq for Id<R> {
    fn eq(&self, other: &Self) -> bool {
        self.to_bits() == other.to_bits()
    }
}

impl<R> Ord for Id<R> {
    fn cmp(&self, other: &Self) -> cmp::Ordering {
        self.to_bits().cmp(&other.to_bits())
    }
}

impl<R> PartialOrd for Id<R> {
    fn partial_cmp(&self, other: &Self) -> Option<cmp::Ordering> {
        Some(self.cmp(other))
    }
}

impl<R> hash::Hash for Id<R> {
    fn hash<H: hash::Hasher>(&self, state: &mut H) {
        self.to_bits().hash(state);
    }
}

impl<R> fmt::Debug for Id<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}v{}", self.row, self.generation)
    }
}
