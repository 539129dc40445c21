//! What a vector loop reads beside the column that it changes.

use std::ops::Range;

/// A value for each row: a column, a constant, or a pair of those.
pub(crate) trait Input: Copy + Send + Sync {
    type Item: Copy;

    /// The input for just these rows, whose first is then at index 0. Cutting all inputs to one length removes their bounds checks.
    fn cut(self, rows: Range<usize>) -> Self;
    fn at(self, index: usize) -> Self::Item;
    /// How many rows it has.
    fn rows(self) -> usize;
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

impl<A: Input, B: Input> Input for (A, B) {
    type Item = (A::Item, B::Item);

    #[inline(always)]
    fn cut(self, rows: Range<usize>) -> Self {
        (self.0.cut(rows.clone()), self.1.cut(rows))
    }

    #[inline(always)]
    fn at(self, index: usize) -> Self::Item {
        (self.0.at(index), self.1.at(index))
    }

    fn rows(self) -> usize {
        self.0.rows().min(self.1.rows())
    }
}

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
}
