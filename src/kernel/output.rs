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

    /// `item` itself, but the compiler cannot tell, since it does not know that `zero` is 0.
    ///
    /// If the first store of a loop is a choice between a new value and the old one, the compiler makes it a masked store. On AMD's
    /// Zen 3, one of those takes as long as all the rest of a loop over five columns.
    #[inline(always)]
    fn disguise(item: Self::Item, _zero: u32) -> Self::Item {
        item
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

    #[inline(always)]
    fn disguise(item: T, zero: u32) -> T {
        let float = |value: f32| f32::from_bits(value.to_bits() ^ zero);
        as_type(item, float)
            .or_else(|| as_type(item, |value: u32| value ^ zero))
            .or_else(|| as_type(item, |value: i32| value ^ zero as i32))
            .or_else(|| as_type(item, |value: Vec2| Vec2::new(float(value.x), float(value.y))))
            .unwrap_or(item)
    }
}

/// `op` of `item`, if its type is `U`. The compiler resolves that.
#[inline(always)]
fn as_type<T: Copy + 'static, U: Copy + 'static>(item: T, op: impl Fn(U) -> U) -> Option<T> {
    (&op(*(&item as &dyn Any).downcast_ref()?) as &dyn Any).downcast_ref().copied()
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

            #[inline(always)]
            fn disguise(item: Self::Item, zero: u32) -> Self::Item {
                ($(if $index == 0 { $type::disguise(item.$index, zero) } else { item.$index },)*)
            }
        }
    };
}
for_tuples!(tuple);
