//! The save format, which docs/save-format.md describes.

mod checksum;
mod codec;
mod decode;
mod encode;
mod envelope;
mod error;
mod extras;
mod field;
mod parts;
mod schema;
mod shape;
mod stored;
mod table;
mod values;
mod world;

pub use checksum::Checksum;
pub use codec::{Reader, Writer};
pub use error::SaveError;
pub use parts::{Alone, Change, MemberVisitor, Members, Part};
pub use schema::{Member, Schema};

use parts::{Parts, Saved};
use std::path::Path;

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
/// Everything is stored by name, down to the fields of your own types, so the next version of a game can reorder things and add more. For
/// other changes there is [`Schema`], and for a struct with fields or tables in it, [`save_members!`](crate::save_members).
/// Every method costs all the rows. For snapshots in memory, `clone_from` is many times faster.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be saved",
    note = "every column, and every resource but tables and fields, needs `Serialize` and `Deserialize`"
)]
#[doc(alias = "serialize", alias = "savegame")]
pub trait Save: Parts {
    /// The save, in memory.
    ///
    /// # Errors
    /// If a pass has requests that wait for `step` or `commit`, a value would not read back, or the save
    /// would be over 4 GiB.
    fn to_bytes(&self) -> Result<Vec<u8>, SaveError> {
        Schema::new().to_bytes(self)
    }

    /// Replaces the contents with those of a save.
    ///
    /// # Errors
    /// If it is foreign, newer, cut off or corrupt, or does not fit this game. Nothing has then changed.
    fn load_bytes(&mut self, save: &[u8]) -> Result<(), SaveError> {
        Schema::new().load_bytes(self, save)
    }

    /// Writes the save to a file. Whatever happens meanwhile, the path holds either the old save or the new.
    ///
    /// # Errors
    /// As [`to_bytes`](Self::to_bytes), or if the file cannot be written or is read-only.
    fn save(&self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        Schema::new().save(self, path)
    }

    /// Loads a save from a file.
    ///
    /// # Errors
    /// As [`load_bytes`](Self::load_bytes), or if the file cannot be read.
    fn load(&mut self, path: impl AsRef<Path>) -> Result<(), SaveError> {
        Schema::new().load(self, path)
    }

    /// A hash of all that a save holds but clip names, for spotting desyncs. It is the same on every
    /// platform, unless a column or a resource holds a NaN or serialises in hash-map order. For one in every
    /// tick there is [`Checksum`].
    ///
    /// # Errors
    /// As [`to_bytes`](Self::to_bytes).
    fn state_hash(&self) -> Result<u64, SaveError> {
        Schema::new().state_hash(self)
    }
}

impl<T: Parts> Save for T {}

/// Saving and loading, as [`Save`] does it and with the same errors.
#[allow(clippy::missing_errors_doc)]
impl Schema {
    /// As [`Save::to_bytes`].
    pub fn to_bytes(&self, game: &(impl Save + ?Sized)) -> Result<Vec<u8>, SaveError> {
        let mut writer =
            Writer { bytes: vec![0; envelope::HEADER], schema: self, is_for_hash: false };
        writer.put(&self.version);
        game.write_parts(&mut writer)?;
        envelope::seal(&mut writer.bytes)?;
        Ok(writer.bytes)
    }

    /// As [`Save::load_bytes`].
    pub fn load_bytes(
        &self,
        game: &mut (impl Save + ?Sized),
        save: &[u8],
    ) -> Result<(), SaveError> {
        let (format, _, reader) = open(save)?;
        game.read_parts(Saved::read(reader, Loading { schema: self, format })?)
    }

    /// As [`Save::save`].
    pub fn save(
        &self,
        game: &(impl Save + ?Sized),
        path: impl AsRef<Path>,
    ) -> Result<(), SaveError> {
        envelope::write(path.as_ref(), &self.to_bytes(game)?)
    }

    /// As [`Save::load`].
    pub fn load(
        &self,
        game: &mut (impl Save + ?Sized),
        path: impl AsRef<Path>,
    ) -> Result<(), SaveError> {
        self.load_bytes(game, &envelope::read(path.as_ref())?)
    }

    /// As [`Save::state_hash`]. Keys count in it, and the version does not.
    pub fn state_hash(&self, game: &(impl Save + ?Sized)) -> Result<u64, SaveError> {
        let mut writer = Writer { bytes: Vec::new(), schema: self, is_for_hash: true };
        game.write_parts(&mut writer)?;
        Ok(xxhash_rust::xxh3::xxh3_64(&writer.bytes))
    }

    /// The [version](Self::with_version) of the game that wrote a save, or 0 if it gave none: to choose a schema by, or to refuse a newer save.
    pub fn version_of(save: &[u8]) -> Result<u32, SaveError> {
        open(save).map(|(_, version, _)| version)
    }
}

/// The format's version, the game's, and the parts.
fn open(save: &[u8]) -> Result<(u8, u32, Reader<'_>), SaveError> {
    let (format, body) = envelope::open(save)?;
    let mut reader = Reader(body);
    Ok((format, if format == 1 { 0 } else { reader.take()? }, reader))
}

/// How a save is to be read.
#[derive(Clone, Copy, Debug)]
pub struct Loading<'a> {
    schema: &'a Schema,
    format: u8,
}
