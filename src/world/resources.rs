//! The tuples that a world can hold.

use smallvec::SmallVec;
use std::any::{Any, TypeId, type_name};
use std::fmt;

/// A list with an item for each resource or each claim, which stays on the stack.
pub(crate) type Few<T> = SmallVec<[T; 32]>;

/// A tuple of up to 32 values of different types. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a tuple of resources",
    note = "a world holds a tuple of up to 32 values; a single one is written `(value,)`"
)]
pub trait Resources: Members {}

/// Access to a tuple's members by type.
pub trait Members: 'static {
    fn types() -> Few<(TypeId, &'static str)>;
    fn member(&self, kind: TypeId) -> Option<&dyn Any>;
    fn members_mut(&mut self) -> Few<&mut dyn Any>;
}

// These three traits replace `Clone`, `PartialEq` and `Debug`. The standard library has the last two only
// for tuples of up to twelve, and its `clone_from` for tuples reuses no buffers.
#[diagnostic::on_unimplemented(message = "a resource of this world is not `Clone`")]
pub trait CloneMembers {
    fn cloned(&self) -> Self;
    fn clone_each_from(&mut self, source: &Self);
}

#[diagnostic::on_unimplemented(message = "a resource of this world is not `PartialEq`")]
pub trait EqMembers {
    fn same(&self, other: &Self) -> bool;
}

#[diagnostic::on_unimplemented(message = "a resource of this world is not `Debug`")]
pub trait DebugMembers {
    fn show(&self, out: &mut fmt::DebugStruct);
}

/// Calls a macro once for each size of tuple, with a type name and a field index for each member.
macro_rules! for_each_tuple {
    ($apply:ident) => {
        $crate::world::for_each_tuple!($apply [] T0 0 T1 1 T2 2 T3 3 T4 4 T5 5 T6 6 T7 7 T8 8 T9 9 T10 10
            T11 11 T12 12 T13 13 T14 14 T15 15 T16 16 T17 17 T18 18 T19 19 T20 20 T21 21 T22 22 T23 23
            T24 24 T25 25 T26 26 T27 27 T28 28 T29 29 T30 30 T31 31);
    };
    ($apply:ident [$($done:tt)*]) => {
        $apply!($($done)*);
    };
    ($apply:ident [$($done:tt)*] $type:ident $index:tt $($rest:tt)*) => {
        $apply!($($done)*);
        $crate::world::for_each_tuple!($apply [$($done)* $type $index] $($rest)*);
    };
}
pub(crate) use for_each_tuple;

macro_rules! resources {
    ($($type:ident $index:tt)*) => {
        impl<$($type: 'static),*> Resources for ($($type,)*) {}

        impl<$($type: 'static),*> Members for ($($type,)*) {
            fn types() -> Few<(TypeId, &'static str)> {
                Few::from_slice(&[$((TypeId::of::<$type>(), type_name::<$type>())),*])
            }

            #[inline]
            fn member(&self, _kind: TypeId) -> Option<&dyn Any> {
                None $(.or((_kind == TypeId::of::<$type>()).then_some(&self.$index as &dyn Any)))*
            }

            #[inline]
            fn members_mut(&mut self) -> Few<&mut dyn Any> {
                Few::from_iter([$(&mut self.$index as &mut dyn Any),*])
            }
        }

        impl<$($type: Clone),*> CloneMembers for ($($type,)*) {
            #[allow(clippy::unused_unit, reason = "the empty tuple")]
            fn cloned(&self) -> Self {
                ($(self.$index.clone(),)*)
            }

            fn clone_each_from(&mut self, _source: &Self) {
                $(self.$index.clone_from(&_source.$index);)*
            }
        }

        impl<$($type: PartialEq),*> EqMembers for ($($type,)*) {
            fn same(&self, _other: &Self) -> bool {
                true $(&& self.$index == _other.$index)*
            }
        }

        impl<$($type: fmt::Debug),*> DebugMembers for ($($type,)*) {
            fn show(&self, _out: &mut fmt::DebugStruct) {
                $(_out.field(&crate::type_name::of::<$type>(), &self.$index);)*
            }
        }
    };
}

for_each_tuple!(resources);
