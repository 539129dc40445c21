//! A save as named parts: a world's resources, or the members of a struct.

use super::checksum::Checksum;
use super::stored::read_values;
use super::{Loading, Reader, SaveError, Schema, Writer};
use crate::type_name;
use serde::{Serialize, de::DeserializeOwned};

const MAX_PARTS: usize = 1024;

/// What loading will do to a value, once everything has been read and nothing can fail.
pub type Change<T> = Box<dyn FnOnce(&mut T)>;

/// A whole save.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved",
    note = "every column, and every resource but tables and fields, needs serde's `Serialize` and `Deserialize`"
)]
pub trait Parts {
    fn write_parts(&self, writer: &mut Writer) -> Result<(), SaveError>;
    /// Changes nothing unless it succeeds.
    fn read_parts(&mut self, saved: Saved) -> Result<(), SaveError>;
    fn sum_parts(&self, checksum: &mut Checksum) -> Result<(), SaveError>;
}

/// One resource.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved",
    note = "every column, and every resource but tables and fields, needs serde's `Serialize` and `Deserialize`"
)]
#[doc(hidden)]
pub trait Part: Sized + 'static {
    fn write(&self, writer: &mut Writer) -> Result<(), SaveError>;
    fn read(&self, reader: Reader, loading: Loading) -> Result<Change<Self>, SaveError>;
    fn sum(&self, checksum: &mut Checksum) -> Result<(), SaveError>;
}

pub(super) fn replacing<T: 'static>(value: T) -> Change<T> {
    Box::new(|old| *old = value)
}

impl<T: Serialize + DeserializeOwned + 'static> Part for T {
    fn write(&self, writer: &mut Writer) -> Result<(), SaveError> {
        writer
            .put_values([self].into_iter())
            .map_err(|fault| SaveError::unsaveable(type_name::of::<T>(), fault))
    }

    fn read(&self, reader: Reader, loading: Loading) -> Result<Change<Self>, SaveError> {
        let mut value = None;
        let read = read_values(reader.0, loading, [()].into_iter(), |(), read| value = Some(read));
        read.map(|()| replacing(value.expect("it was put"))).map_err(|fault| {
            SaveError::mismatch(
                type_name::of::<T>(),
                format!("does not have the fields that were saved: {fault}"),
            )
        })
    }

    fn sum(&self, checksum: &mut Checksum) -> Result<(), SaveError> {
        checksum.add_value(self).map_err(|fault| SaveError::unsaveable(type_name::of::<T>(), fault))
    }
}

pub(super) fn key_of<T>(schema: &Schema) -> String {
    schema.type_key_of(std::any::type_name::<T>(), &type_name::of::<T>())
}

pub(super) fn write_named(
    name: &str,
    part: &impl Part,
    writer: &mut Writer,
) -> Result<(), SaveError> {
    writer.put(&name);
    writer.block(|writer| part.write(writer))
}

/// `what` is their kind, in the plural.
pub(super) fn check_distinct(what: &str, names: &[impl AsRef<str>]) -> Result<(), SaveError> {
    let name = |index: usize| names[index].as_ref();
    let repeated =
        (0..names.len()).find(|&index| (0..index).any(|other| name(other) == name(index)));
    repeated.map_or(Ok(()), |index| {
        Err(SaveError::unsaveable(name(index), format!("two {what} have this name")))
    })
}

/// The parts of a save.
#[derive(Debug)]
pub struct Saved<'a> {
    names: Vec<&'a str>,
    /// `None` once it has been taken.
    blocks: Vec<Option<Reader<'a>>>,
    loading: Loading<'a>,
}

impl<'a> Saved<'a> {
    pub(super) fn read(mut reader: Reader<'a>, loading: Loading<'a>) -> Result<Self, SaveError> {
        let parts =
            reader.list(MAX_PARTS, |reader| Ok((reader.take::<&str>()?, Some(reader.block()?))))?;
        let (names, blocks) = parts.into_iter().unzip();
        reader.finish().map(|()| Self { names, blocks, loading })
    }

    /// The resource of this type, under its present name if that is there, and else under an old one.
    pub(super) fn take<T: Part>(&mut self, current: &T) -> Result<Option<Change<T>>, SaveError> {
        let (schema, full, own) =
            (self.loading.schema, std::any::type_name::<T>(), type_name::of::<T>());
        let key = key_of::<T>(schema);
        let is_free = |&at: &usize| {
            self.blocks[at].is_some() && !schema.is_anothers(full, self.names[at], &self.names)
        };
        let free = || (0..self.names.len()).filter(is_free);
        let place = free()
            .find(|&at| self.names[at] == key)
            .or_else(|| free().find(|&at| schema.is_type(full, &own, self.names[at])));
        place
            .and_then(|at| self.blocks[at].take())
            .map(|reader| current.read(reader, self.loading))
            .transpose()
    }

    /// `owner` is empty for resources.
    pub(super) fn finish(self, owner: &str) -> Result<(), SaveError> {
        let is_lost = |&(name, block): &(&&str, &Option<Reader>)| {
            block.is_some() && !self.loading.schema.is_dropped(owner, name)
        };
        let lost = self.names.iter().zip(&self.blocks).find(is_lost);
        lost.map_or(Ok(()), |(name, _)| {
            Err(SaveError::mismatch(
                if owner.is_empty() { name.to_string() } else { format!("{owner}::{name}") },
                "is in the save but not in the game",
            ))
        })
    }
}

/// A table, a field or a struct of them saved by itself, which is the same as a world that holds only that.
pub trait Alone: Part {}

impl<T: Alone> Parts for T {
    fn write_parts(&self, writer: &mut Writer) -> Result<(), SaveError> {
        writer.put(&1_usize);
        write_named(&key_of::<T>(writer.schema), self, writer)
    }

    fn read_parts(&mut self, mut saved: Saved) -> Result<(), SaveError> {
        let change = saved.take(self)?;
        saved.finish("")?;
        change.ok_or_else(|| SaveError::mismatch(type_name::of::<T>(), "is not in the save"))?(
            self,
        );
        Ok(())
    }

    fn sum_parts(&self, checksum: &mut Checksum) -> Result<(), SaveError> {
        self.sum(checksum)
    }
}

/// Lets a struct of your own with tables or fields in it be saved, by itself, as a resource or inside another. It needs the feature `serde`.
///
/// ```
/// use sward::{Save, prelude::*};
///
/// table! { struct Tuft {} enum Grass { Idle } }
/// struct Stage { grass: Field<Tuft>, score: u32, list: DrawList }
/// sward::save_members!(Stage { grass, score });
///
/// let mut stage = Stage { grass: Field::new(16.0), score: 7, list: DrawList::new() };
/// let save = stage.to_bytes()?;
/// stage.score = 0;
/// stage.load_bytes(&save)?;
/// assert_eq!(stage.score, 7);
/// # Ok::<(), sward::SaveError>(())
/// ```
///
/// The members are stored by name. Those that are not listed, or not in the save, keep their values. The struct must not have
/// serde's traits itself.
#[macro_export]
macro_rules! save_members {
    ($type:ty { $($member:ident),+ $(,)? }) => {
        impl $crate::__private::Members for $type {
            const NAMES: &'static [&'static str] = &[$(::core::stringify!($member)),+];

            fn visit(&self, visitor: &mut impl $crate::__private::MemberVisitor<Self>) -> ::core::result::Result<(), $crate::SaveError> {
                $(visitor.member(::core::stringify!($member), &self.$member, |own| &mut own.$member)?;)+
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
                $crate::__private::Members::read_members(self, reader, loading)
            }

            fn sum(&self, checksum: &mut $crate::Checksum) -> ::core::result::Result<(), $crate::SaveError> {
                $crate::__private::Members::visit(self, checksum)
            }
        }
    };
}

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

    fn read_members(&self, reader: Reader, loading: Loading) -> Result<Change<Self>, SaveError> {
        let mut reading = (Saved::read(reader, loading)?, Vec::new());
        self.visit(&mut reading)?;
        let (saved, changes) = reading;
        saved.finish(&type_name::of::<Self>())?;
        Ok(Box::new(|own| changes.into_iter().for_each(|change: Change<Self>| change(own))))
    }
}

#[doc(hidden)]
pub trait MemberVisitor<S> {
    fn member<T: Part>(
        &mut self,
        name: &'static str,
        value: &T,
        place: fn(&mut S) -> &mut T,
    ) -> Result<(), SaveError>;
}

impl<S> MemberVisitor<S> for Writer<'_> {
    fn member<T: Part>(
        &mut self,
        name: &'static str,
        value: &T,
        _: fn(&mut S) -> &mut T,
    ) -> Result<(), SaveError> {
        write_named(self.schema.member_key(&type_name::of::<S>(), name), value, self)
    }
}

impl<S> MemberVisitor<S> for Checksum {
    fn member<T: Part>(
        &mut self,
        _: &'static str,
        value: &T,
        _: fn(&mut S) -> &mut T,
    ) -> Result<(), SaveError> {
        value.sum(self)
    }
}

impl<S: Members> MemberVisitor<S> for (Saved<'_>, Vec<Change<S>>) {
    fn member<T: Part>(
        &mut self,
        name: &'static str,
        value: &T,
        place: fn(&mut S) -> &mut T,
    ) -> Result<(), SaveError> {
        let (Saved { names, blocks, loading }, changes) = self;
        let owner = type_name::of::<S>();
        let is_own = |saved: &&str| {
            loading
                .schema
                .find_member(&owner, S::NAMES, saved, names)
                .is_some_and(|at| S::NAMES[at] == name)
        };
        if let Some(reader) = names.iter().position(is_own).and_then(|at| blocks[at].take()) {
            let change = value.read(reader, *loading)?;
            changes.push(Box::new(move |own| change(place(own))));
        }
        Ok(())
    }
}
