//! The save format, which docs/save-format.md describes.

mod codec;
mod envelope;
mod error;
mod extras;
mod field;
mod table;
mod values;
mod world;

pub use error::SaveError;

use crate::type_name;
use codec::{Reader, Writer};
use std::path::Path;

const MAX_PARTS: usize = 1024;

/// Saves a [`Table`](crate::Table), a [`Field`](crate::Field) or a [`World`](crate::World), so that a
/// loaded game continues bit for bit. This trait is sealed, and needs the feature `serde`.
///
/// Every column must have serde's `Serialize` and `Deserialize`, as must every resource that is not a
/// table or a field. Load into a value that the game has set up as usual: a field keeps its own cell size,
/// clips and exits.
///
/// ```
/// use sward::{Save, prelude::*};
///
/// table! { struct Coin { worth: u32 } enum Loot { Lying } }
/// let mut coins = Field::<Coin>::new(16.0);
/// let coin = coins.spawn(Loot::Lying, [4.0, 2.0], Coin { worth: 5 });
/// let save = coins.to_bytes()?;
///
/// coins.clear();
/// coins.load_bytes(&save)?;
/// assert_eq!(*coins.get(coin).unwrap().worth, 5);
/// # Ok::<(), sward::SaveError>(())
/// ```
///
/// Resources, columns, states and clips are stored by name, so the next version of a game can reorder
/// them and add more. Every method costs all the rows. For snapshots in memory, `clone_from` is many times faster.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved",
    note = "every column, and every resource but tables and fields, needs `Serialize` and `Deserialize`"
)]
pub trait Save: Parts {
    /// The save, in memory.
    ///
    /// # Errors
    /// If a pass has requests that wait for `step` or `commit`, a value would not read back, or the save
    /// would be over 4 GiB.
    fn to_bytes(&self) -> Result<Vec<u8>, SaveError> {
        let mut writer = Writer { bytes: vec![0; envelope::HEADER], is_for_hash: false };
        self.write_parts(&mut writer)?;
        envelope::seal(&mut writer.bytes)?;
        Ok(writer.bytes)
    }

    /// Replaces the contents with those of a save.
    ///
    /// # Errors
    /// If it is foreign, newer, cut off or corrupt, or does not fit this game. Nothing has then changed.
    fn load_bytes(&mut self, save: &[u8]) -> Result<(), SaveError> {
        let mut reader = Reader(envelope::open(save)?);
        let parts = reader.list(MAX_PARTS, |reader| Ok((reader.take()?, reader.block()?)))?;
        reader.finish()?;
        self.read_parts(Saved(parts))
    }

    /// Writes the save to a file. Whatever happens meanwhile, the path holds either the old save or the new.
    ///
    /// # Errors
    /// As [`to_bytes`](Self::to_bytes), or if the file cannot be written.
    fn save(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        envelope::write(path.as_ref(), &self.to_bytes()?)
    }

    /// Loads a save from a file.
    ///
    /// # Errors
    /// As [`load_bytes`](Self::load_bytes), or if the file cannot be read.
    fn load(&mut self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        self.load_bytes(&envelope::read(path.as_ref())?)
    }

    /// A hash of all that a save holds but clip names, for spotting desyncs. It is the same on every
    /// platform, unless a column or a resource holds a NaN or serialises in hash-map order.
    ///
    /// # Errors
    /// As [`to_bytes`](Self::to_bytes).
    fn state_hash(&self) -> Result<u64, SaveError> {
        let mut writer = Writer { bytes: Vec::new(), is_for_hash: true };
        self.write_parts(&mut writer)?;
        Ok(xxhash_rust::xxh3::xxh3_64(&writer.bytes))
    }
}

impl<T: Parts> Save for T {}

/// A whole save: named parts.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved",
    note = "every column, and every resource but tables and fields, needs serde's `Serialize` and `Deserialize`"
)]
pub trait Parts {
    fn write_parts(&self, writer: &mut Writer) -> Result<(), SaveError>;
    /// Changes nothing unless it succeeds.
    fn read_parts(&mut self, saved: Saved) -> Result<(), SaveError>;
}

/// One resource.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved",
    note = "every column, and every resource but tables and fields, needs serde's `Serialize` and `Deserialize`"
)]
pub trait Part: Sized {
    fn write(&self, writer: &mut Writer) -> Result<(), SaveError>;
    /// A new value, with whatever of `self` is not saved.
    fn read(&self, reader: Reader) -> Result<Self, SaveError>;
}

fn write_named<T: Part>(part: &T, writer: &mut Writer) -> Result<(), SaveError> {
    writer.put(&type_name::of::<T>());
    writer.block(|writer| part.write(writer))
}

/// The parts of a save that nothing has taken yet.
#[derive(Debug)]
pub struct Saved<'a>(Vec<(&'a str, Reader<'a>)>);

impl Saved<'_> {
    fn read<T: Part>(&mut self, current: &T) -> Result<Option<T>, SaveError> {
        let name = type_name::of::<T>();
        codec::claim(&mut self.0, |part| part.0 == name)
            .map(|(_, reader)| current.read(reader))
            .transpose()
    }

    fn finish(self) -> Result<(), SaveError> {
        self.0.first().map_or(Ok(()), |(name, _)| {
            Err(SaveError::mismatch(name, "is in the save but not in the game"))
        })
    }
}

/// A table or a field saved by itself, which is the same as a world that holds only that.
trait Alone: Part {}

impl<T: Alone> Parts for T {
    fn write_parts(&self, writer: &mut Writer) -> Result<(), SaveError> {
        writer.put(&1_usize);
        write_named(self, writer)
    }

    fn read_parts(&mut self, mut saved: Saved) -> Result<(), SaveError> {
        let loaded = saved.read(self)?;
        saved.finish()?;
        *self = loaded
            .ok_or_else(|| SaveError::mismatch(type_name::of::<T>(), "is not in the save"))?;
        Ok(())
    }
}
