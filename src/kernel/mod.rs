//! Vector loops and the small containers they run over.
//!
//! Most loops here are plain scalar code, compiled once per vector level and chosen at run time.
//! That keeps every level bit-identical: the compiler may not fuse or reorder float operations.

pub(crate) mod apply;
mod bits;
pub(crate) mod filter;
mod lazy_column;
mod level;
mod number;
pub(crate) mod parallel;
mod pool;
pub(crate) mod reduce;
mod rows;
pub(crate) mod sort;

pub(crate) use bits::Bits;
pub(crate) use lazy_column::LazyColumn;
pub(crate) use level::{level, vectorised};
pub use number::{Number, Scalar};
pub(crate) use pool::{Lease, Pool};
pub(crate) use rows::{Rows, WORD, Word};

/// Implements `Clone` with a `clone_from` that reuses each field's buffers, which the derive
/// does not. Snapshots rest on it.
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
