//! What a vector loop changes.

use super::{for_tuples, prefetch};
use glam::Vec2;
use std::any::Any;
use std::hint::select_unpredictable;

/// A column to read and write, or a tuple of those.
pub(crate) trait Output: Send + Sized {
    type Item: Copy;

    /// How many rows it has.
    fn rows(&self) -> usize;
    /// The rows before `row`, and the rest. Splitting all columns alike removes their bounds checks.
    fn split(self, row: usize) -> (Self, Self);
    fn get(&self, index: usize) -> Self::Item;
    fn set(&mut self, index: usize, item: Self::Item);

    /// Starts to fetch a row. Any index is harmless.
    #[inline(always)]
    fn prefetch(&self, _index: usize) {}

    /// How many rows come before the first that starts a cache line.
    #[inline(always)]
    fn rows_to_align(&self) -> usize {
        0
    }

    /// One of two items, chosen with no branch.
    #[inline(always)]
    fn select(is_first: bool, first: Self::Item, second: Self::Item) -> Self::Item {
        select_unpredictable(is_first, first, second)
    }

    /// What to store in a row that was `old`: `new` if `mask` is all ones, and `old` if it is zero.
    #[inline(always)]
    fn blend(mask: i32, new: Self::Item, old: Self::Item) -> Self::Item {
        Self::select(mask < 0, new, old)
    }
}

impl<T: Copy + Send + 'static> Output for &mut [T] {
    type Item = T;

    #[inline(always)]
    fn rows(&self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn split(self, row: usize) -> (Self, Self) {
        self.split_at_mut(row)
    }

    #[inline(always)]
    fn get(&self, index: usize) -> T {
        self[index]
    }

    #[inline(always)]
    fn set(&mut self, index: usize, item: T) {
        self[index] = item;
    }

    #[inline(always)]
    fn rows_to_align(&self) -> usize {
        self.as_ptr().align_offset(64)
    }

    #[inline(always)]
    fn prefetch(&self, index: usize) {
        prefetch(self, index);
    }

    // The compiler turns the first choice that a loop stores into a masked store, at which some processors are so slow that it
    // would be most of a loop over one column. It leaves bitwise operations alone, so the usual types take those.
    #[inline(always)]
    fn blend(mask: i32, new: T, old: T) -> T {
        let bits = |new: u32, old: u32| old ^ (new ^ old) & mask as u32;
        let float = |new: f32, old: f32| f32::from_bits(bits(new.to_bits(), old.to_bits()));
        as_type(new, old, float)
            .or_else(|| as_type(new, old, bits))
            .or_else(|| as_type(new, old, |new: i32, old| bits(new as u32, old as u32) as i32))
            .or_else(|| {
                as_type(new, old, |new: Vec2, old| {
                    Vec2::new(float(new.x, old.x), float(new.y, old.y))
                })
            })
            .unwrap_or_else(|| Self::select(mask < 0, new, old))
    }
}

/// `op` of the two, if their type is `U`. The compiler resolves that.
#[inline(always)]
fn as_type<T: Copy + 'static, U: Copy + 'static>(
    first: T,
    second: T,
    op: impl Fn(U, U) -> U,
) -> Option<T> {
    let [first, second] = [&first as &dyn Any, &second];
    (&op(*first.downcast_ref()?, *second.downcast_ref()?) as &dyn Any).downcast_ref().copied()
}

macro_rules! tuple {
    ($($type:ident $index:tt),*) => {
        #[allow(unused_variables, clippy::unused_unit, clippy::let_unit_value, reason = "the tuple may be empty")]
        impl<$($type: Output),*> Output for ($($type,)*) {
            type Item = ($($type::Item,)*);

            #[inline(always)]
            fn rows(&self) -> usize {
                usize::MAX $(.min(self.$index.rows()))*
            }

            #[inline(always)]
            fn split(self, row: usize) -> (Self, Self) {
                let parts = ($(self.$index.split(row),)*);
                (($(parts.$index.0,)*), ($(parts.$index.1,)*))
            }

            #[inline(always)]
            fn get(&self, index: usize) -> Self::Item {
                ($(self.$index.get(index),)*)
            }

            #[inline(always)]
            fn set(&mut self, index: usize, item: Self::Item) {
                $(self.$index.set(index, item.$index);)*
            }

            // Large columns mostly start at the same place in a page, so what suits the first suits the rest.
            #[inline(always)]
            fn rows_to_align(&self) -> usize {
                let all: &[usize] = &[$(self.$index.rows_to_align()),*];
                all.first().copied().unwrap_or(0)
            }

            #[inline(always)]
            fn prefetch(&self, index: usize) {
                $(self.$index.prefetch(index);)*
            }

            #[inline(always)]
            fn select(is_first: bool, first: Self::Item, second: Self::Item) -> Self::Item {
                ($($type::select(is_first, first.$index, second.$index),)*)
            }
        }
    };
}
for_tuples!(tuple);
