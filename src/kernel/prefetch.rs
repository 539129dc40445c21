//! Asks for memory ahead of its use.

use super::tuning::PREFETCH_DISTANCE;
use std::hint::black_box;

/// Starts to bring `values[index]` into the cache, without waiting for it. Any index is harmless.
#[inline(always)]
pub(crate) fn prefetch<T>(values: &[T], index: usize) {
    let _address = values.as_ptr().wrapping_add(index).cast::<i8>();
    #[cfg(target_arch = "x86_64")]
    if let Some(sse2) = fearless_simd::Level::baseline().as_sse2() {
        fetch(sse2, _address);
    }
}

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn fetch(sse2: Sse2, address: *const i8) {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address);
    }
);

/// Brings the values of `rows` into the cache, and waits for them. Any row is harmless.
///
/// For work that reads many columns of scattered rows, calling this for each column is quicker than a [`prefetch`] of each
/// row's columns, after which the loads still stall.
#[inline]
pub(crate) fn preload<T: Copy>(values: &[T], rows: &[u32]) {
    if !values.is_empty() {
        rows.iter()
            .filter_map(|&row| values.get(row as usize))
            .for_each(|&value| _ = black_box(value));
    }
}

/// Each row, paired with a row a little later in the list for the caller to [`prefetch`].
#[inline(always)]
pub(crate) fn with_later(rows: &[u32]) -> impl Iterator<Item = (usize, usize)> {
    let later = |index: usize| rows[(index + PREFETCH_DISTANCE).min(rows.len() - 1)] as usize;
    rows.iter().enumerate().map(move |(index, &row)| (row as usize, later(index)))
}
