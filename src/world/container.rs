//! The world: a tuple of resources that are found by type.

use super::claim::{Claim, Lender};
use super::resources::{CloneMembers, DebugMembers, EqMembers};
use super::{Resources, View, WorldError};
use crate::type_name;
use std::{any::TypeId, fmt};

/// One value of each type, for systems to share: fields, the score, the random generator.
///
/// `R` is the tuple of their types. The world is `Clone`, `PartialEq`, `Debug`, `Send`, serialisable
/// and saveable whenever they all are, and `clone_from` reuses their buffers.
///
/// ```
/// use sward::World;
///
/// struct Score(u32);
/// struct Bonus(u32);
///
/// let mut world = World::with_resources((Score(1), Bonus(10)));
/// let (score, bonus) = world.view::<(&mut Score, &Bonus)>()?;
/// score.0 += bonus.0;
/// assert_eq!(world.get::<Score>().unwrap().0, 11);
/// # Ok::<(), sward::WorldError>(())
/// ```
pub struct World<R = ()> {
    pub(crate) resources: R,
    /// A bit for each resource that has been lent out to be changed, or loaded into.
    pub(crate) written: u32,
}

impl World {
    /// A world with no resources.
    pub fn new() -> Self {
        Self { resources: (), written: 0 }
    }
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl<R: Resources> World<R> {
    /// A world that holds a tuple of up to 32 resources.
    ///
    /// # Panics
    /// If two have the same type.
    #[track_caller]
    pub fn with_resources(resources: R) -> Self {
        let types = R::types();
        for (index, (kind, name)) in types.iter().enumerate() {
            let repeated = types[..index].iter().any(|(earlier, _)| earlier == kind);
            assert!(
                !repeated,
                "a world holds one value per type, and was given `{}` twice",
                type_name::short(name)
            );
        }
        Self { resources, written: 0 }
    }

    /// The resource of this type, if there is one.
    #[inline]
    pub fn get<T: 'static>(&self) -> Option<&T> {
        self.resources.member(TypeId::of::<T>())?.downcast_ref()
    }

    /// The resource of this type, to change.
    #[inline]
    pub fn get_mut<T: 'static>(&mut self) -> Option<&mut T> {
        let mut members = self.resources.members_mut().into_iter().enumerate();
        let (index, member) = members.find(|(_, member)| member.is::<T>())?;
        self.written |= 1 << index;
        member.downcast_mut()
    }

    /// Several resources at once, as a tuple of `&` and `&mut`.
    ///
    /// # Errors
    /// If one is missing or named twice.
    pub fn view<V: View>(&mut self) -> Result<V::Items<'_>, WorldError> {
        Claim::check::<R>(&V::claims(), "view")?;
        Ok(V::borrow(&mut Lender::new(&mut self.resources, &mut self.written)))
    }

    /// The tuple of resources.
    pub fn into_resources(self) -> R {
        self.resources
    }
}

impl<R: CloneMembers> Clone for World<R> {
    fn clone(&self) -> Self {
        Self { resources: self.resources.cloned(), written: self.written }
    }

    fn clone_from(&mut self, source: &Self) {
        self.resources.clone_each_from(&source.resources);
        self.written = source.written;
    }
}

impl<R: EqMembers> PartialEq for World<R> {
    fn eq(&self, other: &Self) -> bool {
        self.resources.same(&other.resources)
    }
}

/// Shows each resource under the name of its type.
impl<R: DebugMembers> fmt::Debug for World<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("World");
        self.resources.show(&mut out);
        out.finish()
    }
}
