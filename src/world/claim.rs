//! Claims on resources, and lending out a world's resources to meet them.

use super::WorldError;
use super::resources::{Few, Members};
use crate::type_name;
use std::any::{Any, TypeId};

/// A system's need to read or to write one type of resource.
#[derive(Clone, Copy, Debug)]
pub struct Claim {
    pub kind: TypeId,
    pub name: &'static str,
    pub writes: bool,
}

impl Claim {
    fn on<T: 'static>(writes: bool) -> Self {
        Self { kind: TypeId::of::<T>(), name: std::any::type_name::<T>(), writes }
    }

    /// Checks that a world of `R` has every claimed type, and that none is claimed twice.
    pub(super) fn check<R: Members>(claims: &[Self], system: &str) -> Result<(), WorldError> {
        let types = R::types();
        for (index, claim) in claims.iter().enumerate() {
            let names = || (system.to_owned(), type_name::short(claim.name));
            if claims[..index].iter().any(|earlier| earlier.kind == claim.kind) {
                let (system, resource) = names();
                return Err(WorldError::ClaimedTwice { system, resource });
            }
            if types.iter().all(|&(kind, _)| kind != claim.kind) {
                let (system, resource) = names();
                return Err(WorldError::Missing { system, resource });
            }
        }
        Ok(())
    }
}

/// How one resource has been lent out so far in a stage.
#[derive(Debug)]
enum Loan<'a> {
    Free(&'a mut dyn Any),
    Shared(&'a dyn Any),
    Taken,
}

/// Hands out each resource to one writer or to any number of readers. It panics on claims that clash or
/// that have not passed [`Claim::check`].
#[derive(Debug)]
pub struct Lender<'a> {
    loans: Few<(TypeId, Loan<'a>)>,
    /// The world's bit for each resource that has gone to a writer.
    written: &'a mut u32,
}

impl<'a> Lender<'a> {
    #[inline]
    pub(super) fn new(resources: &'a mut impl Members, written: &'a mut u32) -> Self {
        let members = resources.members_mut().into_iter();
        let loans = members.map(|member| ((*member).type_id(), Loan::Free(member))).collect();
        Self { loans, written }
    }

    #[inline]
    fn loan<T: 'static>(&mut self, writes: bool) -> &mut Loan<'a> {
        let found = self.loans.iter().position(|(kind, _)| *kind == TypeId::of::<T>());
        let index = found.expect("the claims were checked");
        *self.written |= u32::from(writes) << index;
        &mut self.loans[index].1
    }
}

/// A parameter of a system: `&T` or `&mut T`.
pub trait Param {
    type Item<'a>;

    fn claim() -> Claim;
    fn borrow<'a>(lender: &mut Lender<'a>) -> Self::Item<'a>;
}

impl<T: 'static> Param for &T {
    type Item<'a> = &'a T;

    fn claim() -> Claim {
        Claim::on::<T>(false)
    }

    #[inline]
    fn borrow<'a>(lender: &mut Lender<'a>) -> &'a T {
        let loan = lender.loan::<T>(false);
        let shared: &dyn Any = match std::mem::replace(loan, Loan::Taken) {
            Loan::Free(value) => value,
            Loan::Shared(value) => value,
            Loan::Taken => unreachable!("a reader never shares a stage with a writer"),
        };
        *loan = Loan::Shared(shared);
        shared.downcast_ref().expect("it was found by its type")
    }
}

impl<T: 'static> Param for &mut T {
    type Item<'a> = &'a mut T;

    fn claim() -> Claim {
        Claim::on::<T>(true)
    }

    #[inline]
    fn borrow<'a>(lender: &mut Lender<'a>) -> &'a mut T {
        let Loan::Free(value) = std::mem::replace(lender.loan::<T>(true), Loan::Taken) else {
            unreachable!("a writer never shares its resource")
        };
        value.downcast_mut().expect("it was found by its type")
    }
}

/// A borrow of a resource with its type erased, in a form that can be sent to another thread.
#[allow(missing_debug_implementations, reason = "not exported")]
pub enum SendBorrow<'a> {
    Read(&'a (dyn Any + Sync)),
    Write(&'a mut (dyn Any + Send)),
}

/// A [`Param`] that may go to another thread.
pub trait SendParam: Param {
    fn pack<'a>(lender: &mut Lender<'a>) -> SendBorrow<'a>;
    fn unpack(borrow: Option<SendBorrow<'_>>) -> Option<Self::Item<'_>>;
}

impl<T: Sync + 'static> SendParam for &T {
    fn pack<'a>(lender: &mut Lender<'a>) -> SendBorrow<'a> {
        SendBorrow::Read(<&T as Param>::borrow(lender))
    }

    fn unpack(borrow: Option<SendBorrow<'_>>) -> Option<&T> {
        let SendBorrow::Read(value) = borrow? else { return None };
        (value as &dyn Any).downcast_ref()
    }
}

impl<T: Send + 'static> SendParam for &mut T {
    fn pack<'a>(lender: &mut Lender<'a>) -> SendBorrow<'a> {
        SendBorrow::Write(<&mut T as Param>::borrow(lender))
    }

    fn unpack(borrow: Option<SendBorrow<'_>>) -> Option<&mut T> {
        let SendBorrow::Write(value) = borrow? else { return None };
        (value as &mut dyn Any).downcast_mut()
    }
}
