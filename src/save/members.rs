//! Saving a game's own struct that holds tables or fields.

use super::codec::{Reader, Writer};
use super::error::SaveError;
use super::parts::{Change, Part, Saved, check_can_stay, check_distinct, replacing, write_named};
use super::schema::Loading;
use super::serial::{hash_name, term};
use super::sums::Hashing;
use crate::type_name;

/// Lets a struct of your own with tables or fields in it be saved, by itself, as a resource or inside another. It needs the feature
/// `serde`.
///
/// ```
/// use sward::{Save, prelude::*};
///
/// table! { struct Tuft {} enum Grass { Idle } }
/// struct Stage { grass: Field<Tuft>, score: u32, list: DrawList }
/// sward::save_members!(Stage { grass, score = 100 });
///
/// let mut stage = Stage { grass: Field::new(16.0), score: 7, list: DrawList::new() };
/// let save = stage.to_bytes()?;
/// stage.score = 0;
/// stage.load_bytes(&save)?;
/// assert_eq!(stage.score, 7);
/// # Ok::<(), sward::SaveError>(())
/// ```
///
/// The members are stored by name, and those that are not listed keep their values. If an older save lacks a member, a table or a
/// field becomes empty, and anything else gets the value after its `=`, or else its type's default. The struct must not have
/// serde's traits itself.
#[macro_export]
macro_rules! save_members {
    ($type:ty { $($member:ident $(= $default:expr)?),+ $(,)? }) => {
        impl $crate::__private::Members for $type {
            const NAMES: &'static [&'static str] = &[$(::core::stringify!($member)),+];

            fn visit(&self, visitor: &mut impl $crate::__private::MemberVisitor<Self>) -> ::core::result::Result<(), $crate::SaveError> {
                #[allow(unused_imports)]
                use $crate::__private::NoDefault as _;
                $(
                    let default = $crate::__private::DefaultOf(&self.$member).maker()$(.filter(|_| false).or(::core::option::Option::Some(|| $default)))?;
                    let (name, value) = (::core::stringify!($member), &self.$member);
                    visitor.visit($crate::__private::Visited::<Self, _> { name, value, place: |own| &mut own.$member, default })?;
                )+
                ::core::result::Result::Ok(())
            }
        }

        impl $crate::__private::Alone for $type {}

        impl $crate::__private::Part for $type {
            fn write(&self, writer: &mut $crate::__private::Writer) -> ::core::result::Result<(), $crate::SaveError> {
                $crate::__private::Members::write_members(self, writer)
            }

            fn read(
                &self,
                reader: $crate::__private::Reader,
                loading: $crate::__private::Loading,
            ) -> ::core::result::Result<$crate::__private::Change<Self>, $crate::SaveError> {
                $crate::__private::Members::read_members(self, ::core::option::Option::Some(reader), loading)
            }

            fn absent(
                &self,
                loading: $crate::__private::Loading,
            ) -> ::core::result::Result<::core::option::Option<$crate::__private::Change<Self>>, $crate::SaveError> {
                $crate::__private::Members::read_members(self, ::core::option::Option::None, loading).map(::core::option::Option::Some)
            }

            fn hash(&self, hashing: &mut $crate::__private::Hashing) -> ::core::result::Result<u64, $crate::SaveError> {
                $crate::__private::Members::hash_members(self, hashing)
            }

            fn track(&mut self) {
                $($crate::__private::Part::track(&mut self.$member);)+
            }
        }
    };
}

/// Finds a member's `Default` for `save_members!`. If it has none, the name falls through to the method of [`NoDefault`].
#[doc(hidden)]
#[derive(Debug)]
pub struct DefaultOf<'a, T>(pub &'a T);

impl<T: Default> DefaultOf<'_, T> {
    pub fn maker(&self) -> Option<fn() -> T> {
        Some(T::default)
    }
}

#[doc(hidden)]
pub trait NoDefault<T> {
    fn maker(&self) -> Option<fn() -> T> {
        None
    }
}

impl<T> NoDefault<T> for DefaultOf<'_, T> {}

#[doc(hidden)]
pub trait Members: Sized + 'static {
    const NAMES: &'static [&'static str];

    fn visit(&self, visitor: &mut impl MemberVisitor<Self>) -> Result<(), SaveError>;

    fn write_members(&self, writer: &mut Writer) -> Result<(), SaveError> {
        let keys: Vec<_> = Self::NAMES
            .iter()
            .map(|name| writer.schema.member_key(&type_name::of::<Self>(), name))
            .collect();
        check_distinct("members", &keys)?;
        writer.put(&keys.len());
        self.visit(writer)
    }

    fn hash_members(&self, hashing: &mut Hashing) -> Result<u64, SaveError> {
        let mut summing = (hashing, 0);
        self.visit(&mut summing).map(|()| summing.1)
    }

    /// `reader` is `None` if the save lacks the whole struct.
    fn read_members(
        &self,
        reader: Option<Reader>,
        loading: Loading,
    ) -> Result<Change<Self>, SaveError> {
        const NO_PARTS: Reader = Reader(&[0]);
        let mut reading = (Saved::read(reader.unwrap_or(NO_PARTS), loading)?, Vec::new());
        self.visit(&mut reading)?;
        let (saved, changes) = reading;
        saved.finish(&type_name::of::<Self>())?;
        Ok(Box::new(|own| changes.into_iter().for_each(|change: Change<Self>| change(own))))
    }
}

/// One member of the struct `S`.
#[doc(hidden)]
#[derive(Debug)]
pub struct Visited<'a, S, T> {
    pub name: &'static str,
    pub value: &'a T,
    pub place: fn(&mut S) -> &mut T,
    pub default: Option<fn() -> T>,
}

#[doc(hidden)]
pub trait MemberVisitor<S> {
    fn visit<T: Part>(&mut self, member: Visited<S, T>) -> Result<(), SaveError>;
}

impl<S> MemberVisitor<S> for Writer<'_> {
    fn visit<T: Part>(
        &mut self,
        Visited { name, value, .. }: Visited<S, T>,
    ) -> Result<(), SaveError> {
        write_named(self.schema.member_key(&type_name::of::<S>(), name), value, self)
    }
}

impl<S> MemberVisitor<S> for (&mut Hashing<'_>, u64) {
    fn visit<T: Part>(
        &mut self,
        Visited { name, value, .. }: Visited<S, T>,
    ) -> Result<(), SaveError> {
        let (hashing, sum) = self;
        let key = hash_name(hashing.schema.member_key(&type_name::of::<S>(), name));
        value.hash(hashing).map(|hash| *sum = sum.wrapping_add(term(key, hash)))
    }
}

impl<S: Members> MemberVisitor<S> for (Saved<'_>, Vec<Change<S>>) {
    fn visit<T: Part>(&mut self, member: Visited<S, T>) -> Result<(), SaveError> {
        let Visited { name, value, place, default } = member;
        let (Saved { names, blocks, loading }, changes) = self;
        let owner = type_name::of::<S>();
        let is_own = |saved: &&str| {
            loading
                .schema
                .find_member(&owner, S::NAMES, saved, names)
                .is_some_and(|at| S::NAMES[at] == name)
        };
        let change = match names.iter().position(is_own).and_then(|at| blocks[at].take()) {
            Some(reader) => value.read(reader, *loading)?,
            None => match value.absent(*loading)?.or_else(|| Some(replacing(default?()))) {
                Some(change) => change,
                None => {
                    let advice = format!("write `{name} = value` in `save_members!`");
                    return check_can_stay(&format!("{owner}::{name}"), &advice, *loading);
                }
            },
        };
        changes.push(Box::new(move |own| change(place(own))));
        Ok(())
    }
}
