//! Functions as systems, and tuples of references as views.

use super::claim::{Claim, Lender, Param, SendBorrow, SendParam};
use super::resources::Few;
use smallvec::SmallVec;

pub(super) type SendBorrows<'a> = SmallVec<[SendBorrow<'a>; 12]>;

/// A tuple of up to 12 `&T` and `&mut T`, for [`World::view`](super::World::view). This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a view",
    note = "a view is a tuple of references, such as `(&mut Score, &Wind)`"
)]
pub trait View: Params {}

/// The sealed half of [`View`].
pub trait Params {
    type Items<'a>;

    fn claims() -> Few<Claim>;
    fn borrow<'a>(lender: &mut Lender<'a>) -> Self::Items<'a>;
}

/// A function or closure whose parameters are up to 12 `&T` and `&mut T`, and that returns nothing.
/// This trait is sealed, and `P` is inferred.
///
/// It must be `Send`, what it reads `Sync`, and what it writes `Send`. If not, it can be a [`LocalSystem`].
///
/// ```compile_fail,E0277
/// sward::Schedule::new().with(|_: &std::cell::Cell<u32>| {});
/// ```
/// ```
/// sward::Schedule::new().with(|_: &mut std::cell::Cell<u32>| {}).with_local(|_: &std::cell::Cell<u32>| {});
/// ```
#[diagnostic::on_unimplemented(
    message = "a system takes only `&T` and `&mut T`, returns nothing, and can be sent to another thread",
    label = "not such a system",
    note = "a plain value, such as the time step, has to be a resource",
    note = "if it or a resource is not `Send` or `Sync`, use `with_local`"
)]
pub trait System<P>: SendCall<P> {}

#[diagnostic::do_not_recommend]
impl<P, F: SendCall<P>> System<P> for F {}

/// As [`System`], with no need for `Send` or `Sync`. This trait is sealed.
#[diagnostic::on_unimplemented(
    message = "a system takes only `&T` and `&mut T`, and returns nothing",
    label = "not such a system",
    note = "a plain value, such as the time step, has to be a resource"
)]
pub trait LocalSystem<P>: Call<P> {}

#[diagnostic::do_not_recommend]
impl<P, F: Call<P>> LocalSystem<P> for F {}

/// The sealed half of [`LocalSystem`].
pub trait Call<P>: 'static {
    fn claims() -> Few<Claim>;
    fn call(&mut self, lender: &mut Lender<'_>);
}

/// The sealed half of [`System`].
pub trait SendCall<P>: Call<P> + Send {
    fn pack<'a>(lender: &mut Lender<'a>) -> SendBorrows<'a>;
    fn call_packed(&mut self, borrows: SendBorrows<'_>);
}

macro_rules! systems {
    ($($param:ident $_index:tt)*) => {
        impl<$($param: Param),*> View for ($($param,)*) {}

        impl<$($param: Param),*> Params for ($($param,)*) {
            type Items<'a> = ($($param::Item<'a>,)*);

            fn claims() -> Few<Claim> {
                Few::from_slice(&[$($param::claim()),*])
            }

            #[allow(clippy::unused_unit, reason = "the empty tuple")]
            fn borrow<'a>(_lender: &mut Lender<'a>) -> Self::Items<'a> {
                ($($param::borrow(_lender),)*)
            }
        }

        // The first bound infers the parameters, and the second lets them have any lifetime.
        impl<F, $($param: Param),*> Call<($($param,)*)> for F
        where
            F: FnMut($($param),*) + for<'a> FnMut($($param::Item<'a>),*) + 'static,
        {
            fn claims() -> Few<Claim> {
                <($($param,)*) as Params>::claims()
            }

            #[inline]
            fn call(&mut self, _lender: &mut Lender<'_>) {
                // `F` has two `FnMut` bounds, which makes a direct call ambiguous. This picks one.
                fn pinned<$($param,)*>(system: impl FnMut($($param),*)) -> impl FnMut($($param),*) {
                    system
                }
                pinned::<$($param::Item<'_>,)*>(self)($($param::borrow(_lender)),*);
            }
        }

        impl<F, $($param: SendParam),*> SendCall<($($param,)*)> for F
        where
            F: FnMut($($param),*) + for<'a> FnMut($($param::Item<'a>),*) + Send + 'static,
        {
            fn pack<'a>(_lender: &mut Lender<'a>) -> SendBorrows<'a> {
                SendBorrows::from_iter([$($param::pack(_lender)),*])
            }

            fn call_packed(&mut self, borrows: SendBorrows<'_>) {
                fn pinned<$($param,)*>(system: impl FnMut($($param),*)) -> impl FnMut($($param),*) {
                    system
                }
                let mut _borrows = borrows.into_iter();
                pinned::<$($param::Item<'_>,)*>(self)($(
                    $param::unpack(_borrows.next()).expect("`pack` made one for each parameter")
                ),*);
            }
        }
    };
}

super::for_each_tuple!(systems [] A 0 B 1 C 2 D 3 E 4 G 5 H 6 I 7 J 8 K 9 L 10 M 11);
