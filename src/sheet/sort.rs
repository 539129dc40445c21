//! The one sort that the readers share.

/// A stable sort. Every key has one type, since the compiler makes a long routine for each, and they slow the first build.
pub(crate) fn by_key<T>(items: &mut [T], key: impl FnMut(&T) -> [i64; 3]) {
    items.sort_by_cached_key(key);
}
