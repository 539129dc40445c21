//! A save as named parts: a world's resources, or the members of a struct.

use super::codec::{Reader, Writer};
use super::error::SaveError;
use super::schema::{Loading, Schema};
use super::serial::{hash_name, hash_value, term, write_values};
use super::sums::Hashing;
use crate::type_name;
use serde::{Serialize, de::DeserializeOwned};

const MAX_PARTS: usize = 1024;

/// What loading will do to a value, once everything has been read and nothing can fail.
pub type Change<T> = Box<dyn FnOnce(&mut T)>;

/// A whole save.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved",
    note = "every column, and every resource but tables and fields, needs serde's `Serialize` and `Deserialize`",
    note = "to have the compiler name the type that lacks them, write `Schema::new().to_bytes(&game)`"
)]
pub trait Parts {
    fn write_parts(&self, writer: &mut Writer) -> Result<(), SaveError>;
    /// Changes nothing unless it succeeds.
    fn read_parts(&mut self, saved: Saved) -> Result<(), SaveError>;
    fn hash_parts(&self, hashing: &mut Hashing) -> Result<u64, SaveError>;
    fn track_parts(&mut self);
}

/// One resource, or one member of a struct.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved",
    note = "a resource or a member is a table, a field, a struct in `save_members!`, or a type with serde's `Serialize` and `Deserialize`",
    note = "tables and fields do not go through serde, so put a `Vec` or a map of them in `sward::Many`"
)]
#[doc(hidden)]
pub trait Part: Sized + 'static {
    fn write(&self, writer: &mut Writer) -> Result<(), SaveError>;
    fn read(&self, reader: Reader, loading: Loading) -> Result<Change<Self>, SaveError>;
    /// What a save that lacks this part does to it. It is `None` for a plain value, which does not know how to start afresh.
    fn absent(&self, loading: Loading) -> Result<Option<Change<Self>>, SaveError>;
    fn hash(&self, hashing: &mut Hashing) -> Result<u64, SaveError>;
    /// Has each table and field in it track its changes.
    fn track(&mut self) {}
}

pub(super) fn replacing<T: 'static>(value: T) -> Change<T> {
    Box::new(|old| *old = value)
}

#[diagnostic::do_not_recommend]
impl<T: Serialize + DeserializeOwned + 'static> Part for T {
    fn write(&self, writer: &mut Writer) -> Result<(), SaveError> {
        write_values([self].into_iter(), &mut writer.bytes)
            .map_err(|fault| SaveError::unsaveable(type_name::of::<T>(), fault))
    }

    fn read(&self, reader: Reader, loading: Loading) -> Result<Change<Self>, SaveError> {
        let mut value = None;
        let read = loading.with_stored(reader.0, |stored| {
            stored.read([()].into_iter(), |(), read| value = Some(read))
        });
        read.map(|()| replacing(value.expect("it was put"))).map_err(|fault| {
            SaveError::mismatch(
                type_name::of::<T>(),
                format!("does not have the fields that were saved: {fault}"),
            )
        })
    }

    fn absent(&self, _: Loading) -> Result<Option<Change<Self>>, SaveError> {
        Ok(None)
    }

    fn hash(&self, _: &mut Hashing) -> Result<u64, SaveError> {
        hash_value(self).map_err(|fault| SaveError::unsaveable(type_name::of::<T>(), fault))
    }
}

/// For a plain value that the save lacks, and that has no default. It can stay only if no play has gone into it.
pub(super) fn check_can_stay(name: &str, advice: &str, loading: Loading) -> Result<(), SaveError> {
    let detail =
        format!("is not in the save, and would carry over from the game in progress: {advice}");
    if loading.is_as_set_up { Ok(()) } else { Err(SaveError::mismatch(name, detail)) }
}

/// What loading does to a resource of a world that the save lacks. With `None` it stays as it is.
pub(super) fn start_afresh<T: Part>(
    current: &T,
    loading: Loading,
) -> Result<Option<Change<T>>, SaveError> {
    let added = loading.schema.make_added().map(replacing);
    let change = if added.is_some() { added } else { current.absent(loading)? };
    if change.is_none() {
        check_can_stay(&type_name::of::<T>(), "give it a value with `Schema::added`", loading)?;
    }
    Ok(change)
}

/// What a resource adds to the hash of a game.
pub(super) fn resource_term<T: Part>(part: &T, hashing: &mut Hashing) -> Result<u64, SaveError> {
    Ok(term(hash_name(&key_of::<T>(hashing.schema)), part.hash(hashing)?))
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

/// Refuses to save two things under one name. `what` is their kind, in the plural.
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
    pub(super) names: Vec<&'a str>,
    /// Each is `None` once it has been taken.
    pub(super) blocks: Vec<Option<Reader<'a>>>,
    pub(super) loading: Loading<'a>,
}

impl<'a> Saved<'a> {
    pub(super) fn read(mut reader: Reader<'a>, loading: Loading<'a>) -> Result<Self, SaveError> {
        let parts =
            reader.list(MAX_PARTS, |reader| Ok((reader.take::<&str>()?, Some(reader.block()?))))?;
        let (names, blocks) = parts.into_iter().unzip();
        reader.finish().map(|()| Self { names, blocks, loading })
    }

    /// The resource of this type, under its present name if that is there, and else under an old one.
    pub(super) fn take<T: Part>(
        &mut self,
        current: &T,
        loading: Loading,
    ) -> Result<Option<Change<T>>, SaveError> {
        let block = self.take_block(std::any::type_name::<T>(), &type_name::of::<T>());
        block.map(|reader| current.read(reader, loading)).transpose()
    }

    /// Takes the block of a type, given its full name and its short one.
    fn take_block(&mut self, full: &str, own: &str) -> Option<Reader<'a>> {
        let schema = self.loading.schema;
        let key = schema.type_key_of(full, own);
        let is_free = |&at: &usize| {
            self.blocks[at].is_some() && !schema.is_anothers(full, self.names[at], &self.names)
        };
        let free = || (0..self.names.len()).filter(is_free);
        let place = free()
            .find(|&at| self.names[at] == key)
            .or_else(|| free().find(|&at| schema.is_type(full, own, self.names[at])));
        self.blocks[place?].take()
    }

    /// Refuses the parts that nothing has taken. `owner` is the name of their struct, or empty for resources.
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
        let change = saved.take(self, saved.loading)?;
        saved.finish("")?;
        change.ok_or_else(|| SaveError::mismatch(type_name::of::<T>(), "is not in the save"))?(
            self,
        );
        Ok(())
    }

    fn hash_parts(&self, hashing: &mut Hashing) -> Result<u64, SaveError> {
        resource_term(self, hashing)
    }

    fn track_parts(&mut self) {
        self.track();
    }
}
