//! What a vector loop reads beside the columns that it changes.

use std::hint::select_unpredictable;
use std::ops::Range;

/// A value for each row: a column, a constant, or a tuple of those.
pub(crate) trait Input: Copy + Send + Sync {
    type Item: Copy;

    /// The input for just these rows, whose first is then at index 0. Cutting all inputs to one length removes their bounds checks.
    fn cut(self, rows: Range<usize>) -> Self;
    fn at(self, index: usize) -> Self::Item;
    /// How many rows it has.
    fn rows(self) -> usize;

    /// Starts to fetch what `at` will read. Any index is harmless.
    #[inline(always)]
    fn prefetch(self, _index: usize) {}

    /// One of two items, chosen with no branch.
    #[inline(always)]
    fn select(is_first: bool, first: Self::Item, second: Self::Item) -> Self::Item {
        select_unpredictable(is_first, first, second)
    }
}

impl<T: Copy + Sync> Input for &[T] {
    type Item = T;

    #[inline(always)]
    fn cut(self, rows: Range<usize>) -> Self {
        &self[rows]
    }

    #[inline(always)]
    fn at(self, index: usize) -> T {
        self[index]
    }

    fn rows(self) -> usize {
        self.len()
    }

    #[inline(always)]
    fn prefetch(self, index: usize) {
        super::prefetch(self, index);
    }
}

/// One value for every row.
#[derive(Clone, Copy)]
pub(crate) struct Same<T>(pub T);

impl<T: Copy + Send + Sync> Input for Same<T> {
    type Item = T;

    #[inline(always)]
    fn cut(self, _: Range<usize>) -> Self {
        self
    }

    #[inline(always)]
    fn at(self, _: usize) -> T {
        self.0
    }

    fn rows(self) -> usize {
        usize::MAX
    }
}

/// The number of each row, counted from this one.
#[derive(Clone, Copy)]
pub(crate) struct RowNumbers(pub u32);

impl Input for RowNumbers {
    type Item = u32;

    #[inline(always)]
    fn cut(self, rows: Range<usize>) -> Self {
        Self(self.0 + rows.start as u32)
    }

    #[inline(always)]
    fn at(self, index: usize) -> u32 {
        self.0 + index as u32
    }

    fn rows(self) -> usize {
        usize::MAX
    }
}

/// Calls a macro for each length of tuple from 0 to 8, with a type parameter and an index for each member.
macro_rules! for_tuples {
    ($each:ident) => {
        $each!();
        $each!(A 0);
        $each!(A 0, B 1);
        $each!(A 0, B 1, C 2);
        $each!(A 0, B 1, C 2, D 3);
        $each!(A 0, B 1, C 2, D 3, E 4);
        $each!(A 0, B 1, C 2, D 3, E 4, F 5);
        $each!(A 0, B 1, C 2, D 3, E 4, F 5, G 6);
        $each!(A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7);
    };
}
pub(crate) use for_tuples;

macro_rules! tuple {
    ($($type:ident $index:tt),*) => {
        #[allow(unused_variables, clippy::unused_unit, reason = "the tuple may be empty")]
        impl<$($type: Input),*> Input for ($($type,)*) {
            type Item = ($($type::Item,)*);

            #[inline(always)]
            fn cut(self, rows: Range<usize>) -> Self {
                ($(self.$index.cut(rows.clone()),)*)
            }

            #[inline(always)]
            fn at(self, index: usize) -> Self::Item {
                ($(self.$index.at(index),)*)
            }

            fn rows(self) -> usize {
                usize::MAX $(.min(self.$index.rows()))*
            }

            #[inline(always)]
            fn prefetch(self, index: usize) {
                $(self.$index.prefetch(index);)*
            }

            // Member by member, since a choice between two whole tuples goes through memory and is not vectorised.
            #[inline(always)]
            fn select(is_first: bool, first: Self::Item, second: Self::Item) -> Self::Item {
                ($($type::select(is_first, first.$index, second.$index),)*)
            }
        }
    };
}
for_tuples!(tuple);

/// An input, seen through a function.
#[derive(Clone, Copy)]
pub(crate) struct Mapped<I, F>(pub I, pub F);

impl<I: Input, T: Copy, F: Fn(I::Item) -> T + Copy + Send + Sync> Input for Mapped<I, F> {
    type Item = T;

    #[inline(always)]
    fn cut(self, rows: Range<usize>) -> Self {
        Self(self.0.cut(rows), self.1)
    }

    #[inline(always)]
    fn at(self, index: usize) -> T {
        self.1(self.0.at(index))
    }

    fn rows(self) -> usize {
        self.0.rows()
    }

    #[inline(always)]
    fn prefetch(self, index: usize) {
        self.0.prefetch(index);
    }
}
