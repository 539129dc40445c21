//! Type names for people and for saves.

/// `a::b::Field<c::Tuft>` as `Field<Tuft>`, which stays the same when code moves between modules.
pub(crate) fn short(name: &str) -> String {
    let is_path = |c: char| c.is_alphanumeric() || matches!(c, '_' | ':' | '{' | '}');
    let pieces = name.split_inclusive(|c| !is_path(c));
    pieces.map(|piece| piece.rsplit("::").next().unwrap_or(piece)).collect()
}

pub(crate) fn of<T: ?Sized>() -> String {
    short(std::any::type_name::<T>())
}
