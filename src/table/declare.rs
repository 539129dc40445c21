//! The `table!` macro.

/// Declares the columns, the states and any tags of a [`Table`](crate::Table) or a [`Field`](crate::Field).
///
/// ```
/// use sward::prelude::*;
///
/// table! {
///     /// One monster.
///     #[derive(Clone, Debug)]
///     pub struct Monster {
///         pub velocity: Vec2,
///         pub health: i32 = 10,
///         pub name: String,
///     }
///     pub enum Mood { Asleep, Hunting }
/// }
///
/// let mut monsters = Table::<Monster>::new();
/// let id = monsters.spawn(Mood::Asleep, Monster { name: "Ed".into(), ..Monster::default() });
/// monsters.select(..).column(Monster::health).subtract(3);
/// assert_eq!(*monsters.get(id).unwrap().health, 7);
/// ```
///
/// The struct gets one [`Column`](crate::Column) constant per field, and `Default`. A column's
/// default is the value after `=`, or else its type's. A column that an old save lacks
/// gets it.
///
/// `get` and passes give a struct with the same field names whose fields are references. To pass one to a
/// function of your own, its type is [`RowRef<Monster>`](crate::RowRef) or [`RowMut<Monster>`](crate::RowMut).
///
/// The enum gets `Clone`, `Copy`, `Debug`, `PartialEq`, `Eq` and `Hash`. It has 1 to 128 states,
/// which carry no data: that belongs in columns.
///
/// ```compile_fail
/// sward::table! { struct Door {} enum Swing { Shut, Open(f32) } }
/// ```
/// ```
/// sward::table! { struct Door { angle: f32 } enum Swing { Shut, Open } }
/// ```
///
/// After the enum can come 1 to 128 [tags](crate::Tag), which the rows of a field can have beside their state, each for a time. They
/// become an enum too.
///
/// ```
/// sward::table! { pub struct Door {} pub enum Swing { Shut, Open } pub tags Trouble { Jammed, Burning } }
/// ```
#[macro_export]
macro_rules! table {
    (
        $(#[$row_meta:meta])*
        $row_vis:vis struct $row:ident {
            $($(#[$meta:meta])* $vis:vis $column:ident : $type:ty $(= $default:expr)?),* $(,)?
        }
        $(#[$states_meta:meta])*
        $states_vis:vis enum $states:ident { $($(#[$state_meta:meta])* $state:ident),+ $(,)? }
        $(
            $(#[$tags_meta:meta])*
            $tags_vis:vis tags $tags:ident { $($(#[$tag_meta:meta])* $tag:ident),+ $(,)? }
        )?
    ) => {
        $(#[$row_meta])*
        $row_vis struct $row { $($(#[$meta])* $vis $column: $type),* }

        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        $(#[$states_meta])*
        $states_vis enum $states { $($(#[$state_meta])* $state),+ }

        $(
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            $(#[$tags_meta])*
            $tags_vis enum $tags { $($(#[$tag_meta])* $tag),+ }
        )?

        #[allow(dead_code, non_upper_case_globals, private_bounds, private_interfaces, unused_variables)]
        #[allow(missing_docs, missing_debug_implementations, clippy::all)]
        const _: () = {
            use ::core::marker::PhantomData as __Phantom;
            use ::std::vec::Vec as __Vec;
            use $crate::__private as __sward;

            ::core::assert!([$($states::$state),+].len() <= 128, "a table has at most 128 states");

            impl $crate::State for $states {
                const ALL: &'static [Self] = &[$(Self::$state),+];
                const __FROM_THE_TABLE_MACRO: () = ();

                fn name(self) -> &'static str {
                    match self { $(Self::$state => ::core::stringify!($state)),+ }
                }

                #[inline(always)]
                fn index(self) -> usize {
                    self as usize
                }
            }

            $(
                ::core::assert!([$($tags::$tag),+].len() <= 128, "a table has at most 128 tags");

                impl $crate::Tag for $tags {
                    const ALL: &'static [Self] = &[$(Self::$tag),+];

                    fn name(self) -> &'static str {
                        match self { $(Self::$tag => ::core::stringify!($tag)),+ }
                    }

                    #[inline(always)]
                    fn index(self) -> usize {
                        self as usize
                    }
                }

                impl $crate::Label for $tags {
                    type State = $states;
                    const __IS_TAG: bool = true;

                    #[inline(always)]
                    fn __index(self) -> usize {
                        self as usize
                    }

                    fn __name(self) -> &'static str {
                        $crate::Tag::name(self)
                    }
                }
            )?

            impl ::core::default::Default for $row {
                #[inline]
                fn default() -> Self {
                    Self { $($column: $crate::__column_default!($type $(, $default)?)),* }
                }
            }

            impl $row {$(
                #[doc = ::core::concat!("The column of `", ::core::stringify!($column), "`.")]
                $vis const $column: $crate::Column<Self, $type> = $crate::Column::__new(
                    ::core::stringify!($column),
                    ::core::stringify!($type),
                    |columns: &__Columns| &columns.$column,
                    |columns: &mut __Columns| &mut columns.$column,
                );
            )*}

            #[derive(Default)]
            $row_vis struct __Columns { $($column: __Vec<$type>),* }
            $row_vis struct __Ref<'a> { $($vis $column: &'a $type,)* __life: __Phantom<&'a ()> }
            $row_vis struct __Mut<'a> { $($vis $column: &'a mut $type,)* __life: __Phantom<&'a ()> }
            $row_vis struct __Slices<'a> { $($vis $column: &'a mut [$type],)* __life: __Phantom<&'a ()> }

            impl __sward::Columns for __Columns {
                const NAMES: &'static [&'static str] = &[$(::core::stringify!($column)),*];
                const IS_TRACKABLE: &'static [bool] = {
                    #[allow(unused_imports)]
                    use __sward::Untrackable as _;
                    &[$(__sward::Probe::<$type>::IS_TRACKABLE),*]
                };

                fn for_each(&mut self, visit: &mut dyn FnMut(&mut dyn __sward::AnyColumn)) {
                    $(visit(&mut self.$column);)*
                }

                fn append(&mut self, other: &mut Self) {
                    $(self.$column.append(&mut other.$column);)*
                }
            }

            // `for<'any>` puts off the check until the trait is used, so columns need not have it.
            impl ::core::clone::Clone for __Columns where $(for<'any> $type: ::core::clone::Clone),* {
                fn clone(&self) -> Self {
                    Self { $($column: self.$column.clone()),* }
                }

                fn clone_from(&mut self, source: &Self) {
                    $(self.$column.clone_from(&source.$column);)*
                }
            }

            impl __sward::CloneColumns for __Columns where $(for<'any> $type: ::core::clone::Clone),* {
                fn clone_column_from(&mut self, source: &Self, name: &str, rows: ::core::option::Option<&[u32]>) {$(
                    if name == ::core::stringify!($column) {
                        __sward::clone_rows(&mut self.$column, &source.$column, rows);
                    }
                )*}
            }

            $crate::__debug_view!($row __Ref $($column: $type),*);
            $crate::__debug_view!($row __Mut $($column: $type),*);

            impl __sward::EqColumns for __Columns where $(for<'any> $type: ::core::cmp::PartialEq),* {
                fn same(&self, other: &Self, row: usize) -> bool {
                    true $(&& __sward::same_value(&self.$column[row], &other.$column[row]))*
                }
            }

            impl<__V> __sward::VisitColumns<__V> for $row where $(__V: __sward::ColumnVisitor<$row, $type>),* {
                fn visit(visitor: &mut __V) {$(
                    <__V as __sward::ColumnVisitor<$row, $type>>::column(
                        visitor,
                        $row::$column,
                        || $crate::__column_default!($type $(, $default)?),
                    );
                )*}
            }

            impl $crate::Row for $row {
                type State = $states;
                type Tag = $crate::__tag_type!($states $($tags)?);
                type Ref<'a> = __Ref<'a>;
                type Mut<'a> = __Mut<'a>;
                type Slices<'a> = __Slices<'a>;
                type Columns = __Columns;
                const NAME: &'static str = ::core::stringify!($row);

                #[inline(always)]
                fn store(self, columns: &mut __Columns, row: usize) {$(
                    match columns.$column.get_mut(row) {
                        ::core::option::Option::Some(slot) => *slot = self.$column,
                        ::core::option::Option::None => columns.$column.push(self.$column),
                    }
                )*}

                #[inline]
                fn take(columns: &mut __Columns, row: usize) -> Self {
                    let blank = <Self as ::core::default::Default>::default();
                    Self { $($column: ::core::mem::replace(&mut columns.$column[row], blank.$column)),* }
                }

                #[inline(always)]
                fn borrow(columns: &__Columns, row: usize) -> __Ref<'_> {
                    __Ref { $($column: &columns.$column[row],)* __life: __Phantom }
                }

                #[inline(always)]
                fn borrow_mut(columns: &mut __Columns, row: usize) -> __Mut<'_> {
                    __Mut { $($column: &mut columns.$column[row],)* __life: __Phantom }
                }

                #[inline(always)]
                fn slices(columns: &mut __Columns, rows: ::core::ops::Range<usize>) -> __Slices<'_> {
                    __Slices { $($column: &mut columns.$column[rows.start..rows.end],)* __life: __Phantom }
                }

                #[inline(always)]
                fn split(slices: Self::Slices<'_>, at: usize) -> (Self::Slices<'_>, Self::Slices<'_>) {
                    $(let $column = slices.$column.split_at_mut(at);)*
                    (
                        __Slices { $($column: $column.0,)* __life: __Phantom },
                        __Slices { $($column: $column.1,)* __life: __Phantom },
                    )
                }

                #[inline(always)]
                fn index<'a>(slices: &'a mut Self::Slices<'_>, index: usize) -> __Mut<'a> {
                    __Mut { $($column: &mut slices.$column[index],)* __life: __Phantom }
                }
            }
        };
    };
    ($(#[$meta:meta])* $vis:vis struct $row:ident { $($columns:tt)* }) => {
        ::core::compile_error!("table! needs an enum of states after the struct, such as `enum Life { Alive }`");
    };
    ($(#[$meta:meta])* $vis:vis enum $($rest:tt)*) => {
        ::core::compile_error!("table! takes the struct first, then the enum");
    };
    ($(#[$meta:meta])* $vis:vis struct $row:ident < $($rest:tt)*) => {
        ::core::compile_error!("a row in table! cannot have generics or lifetimes");
    };
    (
        $(#[$row_meta:meta])*
        $row_vis:vis struct $row:ident {
            $($(#[$meta:meta])* $vis:vis $column:ident : $type:ty $(= $default:expr)?),* $(,)?
        }
        $(#[$states_meta:meta])* $states_vis:vis enum $states:ident { $($variants:tt)* }
    ) => {
        ::core::compile_error!(
            "the states in table! are one or more plain names, such as `{ Idle, Moving }`: put their data in columns"
        );
    };
    ($($anything:tt)*) => {
        ::core::compile_error!(
            "table! takes one struct with named fields, one enum, and perhaps tags: \
             `struct Tuft { heat: f32 = 0.0 } enum Grass { Idle } tags Weather { Wet }`"
        );
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __column_default {
    ($type:ty) => {
        <$type as $crate::__private::ColumnDefault>::column_default()
    };
    ($type:ty, $default:expr) => {
        $default
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __tag_type {
    ($states:ident) => {
        $crate::__private::NoTags<$states>
    };
    ($states:ident $tags:ident) => {
        $tags
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __debug_view {
    ($row:ident $view:ident $($column:ident: $type:ty),*) => {
        impl ::core::fmt::Debug for $view<'_> where $(for<'any> $type: ::core::fmt::Debug),* {
            fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                f.debug_struct(::core::stringify!($row))$(.field(::core::stringify!($column), &self.$column))*.finish()
            }
        }
    };
}
