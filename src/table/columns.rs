//! The traits that `table!` implements, and the token that names a column.

use super::{State, Tag};
use crate::kernel::{prefetch, with_later};
use glam::Vec2;
use std::any::Any;
use std::fmt;
use std::marker::PhantomData;

/// A struct declared with [`table!`](crate::table), which is the only way to implement this.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a row type",
    note = "use the struct declared inside `table! {{ struct .. enum .. }}`"
)]
pub trait Row: Default + 'static {
    /// The enum declared beside it.
    type State: State;
    /// The tags declared beside it, or if there are none, a type that has no values.
    type Tag: Tag<State = Self::State>;
    /// A struct with the same field names, each a `&T`.
    type Ref<'a>;
    /// A struct with the same field names, each a `&mut T`.
    type Mut<'a>;

    /// A struct with the same field names, each a `&mut [T]` of one length.
    #[doc(hidden)]
    type Slices<'a>;
    #[doc(hidden)]
    type Columns: Columns;
    #[doc(hidden)]
    const NAME: &'static str;

    /// `row` is an existing row or the next new one.
    #[doc(hidden)]
    fn store(self, columns: &mut Self::Columns, row: usize);
    /// Moves a row's values out, and leaves the columns' defaults in their place.
    #[doc(hidden)]
    fn take(columns: &mut Self::Columns, row: usize) -> Self;
    #[doc(hidden)]
    fn borrow(columns: &Self::Columns, row: usize) -> Self::Ref<'_>;
    #[doc(hidden)]
    fn borrow_mut(columns: &mut Self::Columns, row: usize) -> Self::Mut<'_>;
    #[doc(hidden)]
    fn slices(columns: &mut Self::Columns, rows: std::ops::Range<usize>) -> Self::Slices<'_>;
    #[doc(hidden)]
    fn split(slices: Self::Slices<'_>, at: usize) -> (Self::Slices<'_>, Self::Slices<'_>);
    #[doc(hidden)]
    fn index<'a>(slices: &'a mut Self::Slices<'_>, index: usize) -> Self::Mut<'a>;
}

/// A struct with the field names of `R`, each a `&T`: what `get` gives.
pub type RowRef<'a, R> = <R as Row>::Ref<'a>;

/// A struct with the field names of `R`, each a `&mut T`: what `get_mut` and passes give.
pub type RowMut<'a, R> = <R as Row>::Mut<'a>;

/// Names one column of `R`. [`table!`](crate::table) makes one per field, such as `Tuft::heat`.
#[doc(alias = "component")]
pub struct Column<R: Row, T> {
    pub(crate) name: &'static str,
    #[cfg_attr(not(feature = "serde"), expect(dead_code))]
    pub(crate) type_name: &'static str,
    pub(crate) values: fn(&R::Columns) -> &Vec<T>,
    pub(crate) values_mut: fn(&mut R::Columns) -> &mut Vec<T>,
}

impl<R: Row, T> Column<R, T> {
    #[doc(hidden)]
    pub const fn __new(
        name: &'static str,
        type_name: &'static str,
        values: fn(&R::Columns) -> &Vec<T>,
        values_mut: fn(&mut R::Columns) -> &mut Vec<T>,
    ) -> Self {
        Self { name, type_name, values, values_mut }
    }

    /// Its place among the table's columns.
    pub(super) fn index(self) -> usize {
        let index = R::Columns::NAMES.iter().position(|&name| name == self.name);
        index.expect("`table!` names every column")
    }
}

impl<R: Row, T> Copy for Column<R, T> {}

impl<R: Row, T> Clone for Column<R, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R: Row, T> fmt::Debug for Column<R, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{}", R::NAME, self.name)
    }
}

/// One `Vec` per column, all of one length.
#[doc(hidden)]
pub trait Columns: Default + 'static {
    const NAMES: &'static [&'static str];
    /// For each column, what [`Probe`] says of its type.
    const IS_TRACKABLE: &'static [bool];

    fn for_each(&mut self, visit: &mut dyn FnMut(&mut dyn AnyColumn));
    fn append(&mut self, other: &mut Self);
}

/// Tells `table!` whether every change to a `T` takes a `&mut T`, which is what tracking can see. A `Cell` is not `Sync`, and
/// a `Mutex` or an atomic is not `Clone`. For those, the name falls through to the constant of [`Untrackable`].
#[doc(hidden)]
#[derive(Debug)]
pub struct Probe<T>(PhantomData<T>);

impl<T: Clone + Sync> Probe<T> {
    pub const IS_TRACKABLE: bool = true;
}

#[doc(hidden)]
pub trait Untrackable {
    const IS_TRACKABLE: bool = false;
}

impl<T> Untrackable for Probe<T> {}

#[doc(hidden)]
pub trait AnyColumn {
    fn reserve(&mut self, additional: usize);
    fn truncate(&mut self, rows: usize);
    fn shrink_to_fit(&mut self);
}

impl<T> AnyColumn for Vec<T> {
    fn reserve(&mut self, additional: usize) {
        self.reserve(additional);
    }

    fn truncate(&mut self, rows: usize) {
        self.truncate(rows);
    }

    fn shrink_to_fit(&mut self) {
        self.shrink_to_fit();
    }
}

#[diagnostic::on_unimplemented(message = "a column of this table is not `Clone`")]
#[doc(hidden)]
pub trait CloneColumns: Clone {
    /// As `clone_from` for the column called `name`. If `rows` are given, the two columns differ only in those and in their length.
    fn clone_column_from(&mut self, source: &Self, name: &str, rows: Option<&[u32]>);
}

#[doc(hidden)]
#[inline]
pub fn clone_rows<T: Clone>(own: &mut Vec<T>, source: &Vec<T>, rows: Option<&[u32]>) {
    let Some(rows) = rows else { return own.clone_from(source) };
    own.truncate(source.len());
    own.extend_from_slice(&source[own.len()..]);
    for (row, later) in with_later(rows) {
        prefetch(own, later);
        prefetch(source, later);
        own[row].clone_from(&source[row]);
    }
}

#[diagnostic::on_unimplemented(message = "a column of this table is not `PartialEq`")]
#[doc(hidden)]
pub trait EqColumns {
    fn same(&self, other: &Self, row: usize) -> bool;
}

/// `==`, except that floats are the same if they have the same bits or are both NaN. The compiler resolves the downcasts.
#[doc(hidden)]
#[inline]
pub fn same_value<T: PartialEq + 'static>(first: &T, second: &T) -> bool {
    fn both<'a, U: 'static>(first: &'a dyn Any, second: &'a dyn Any) -> Option<(&'a U, &'a U)> {
        first.downcast_ref().zip(second.downcast_ref())
    }
    let same = |a: f64, b: f64| a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan();
    if let Some((&a, &b)) = both::<f32>(first, second) {
        same(a.into(), b.into())
    } else if let Some((&a, &b)) = both::<f64>(first, second) {
        same(a, b)
    } else if let Some((a, b)) = both::<Vec2>(first, second) {
        same(a.x.into(), b.x.into()) && same(a.y.into(), b.y.into())
    } else {
        first == second
    }
}

/// Shows every column to a visitor that has bounds of its own, such as serde's.
#[doc(hidden)]
pub trait VisitColumns<V>: Row {
    fn visit(visitor: &mut V);
}

#[doc(hidden)]
pub trait ColumnVisitor<R: Row, T> {
    fn column(&mut self, column: Column<R, T>, default: fn() -> T);
}

/// `Default`, under a name whose absence can explain itself.
#[diagnostic::on_unimplemented(
    message = "a column of `{Self}` needs a default value",
    note = "write `name: {Self} = value` in `table!`, or implement `Default`"
)]
#[doc(hidden)]
pub trait ColumnDefault {
    fn column_default() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> ColumnDefault for T {
    #[inline]
    fn column_default() -> Self {
        Self::default()
    }
}
