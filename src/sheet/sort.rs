//! The one sort that the readers share.

/// A stable sort by up to three numbers. The compiler makes a long sorting routine for each type of
/// key, so using one type for all keeps the first build short.
pub(crate) fn by_key<T>(items: &mut [T], key: impl FnMut(&T) -> [i64; 3]) {
    items.sort_by_cached_key(key);
}
