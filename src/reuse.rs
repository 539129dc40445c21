//! Cloning that reuses buffers, which snapshots rest on.

/// Implements `Clone` with a `clone_from` that reuses each field's buffers, which the derive
/// does not.
macro_rules! clone_reusing {
    ($(impl[$($generics:tt)*])? for $type:ty $(where [$($bounds:tt)*])? { $($field:ident),* }) => {
        impl<$($($generics)*)?> Clone for $type $(where $($bounds)*)? {
            fn clone(&self) -> Self {
                Self { $($field: self.$field.clone()),* }
            }

            fn clone_from(&mut self, source: &Self) {
                $(self.$field.clone_from(&source.$field);)*
            }
        }
    };
}
pub(crate) use clone_reusing;

/// Working space that is no part of its owner's value: a clone starts empty, and `clone_from`
/// leaves it alone.
#[derive(Debug, Default)]
pub(crate) struct Scratch<T>(pub T);

impl<T: Default> Clone for Scratch<T> {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}
