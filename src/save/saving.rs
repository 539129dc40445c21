//! The calls that save, load and hash a game.

use super::codec::{Reader, Writer};
use super::envelope;
use super::error::SaveError;
use super::parts::{Parts, Saved};
use super::schema::{Loading, Schema};
use super::serial::Purpose;
use super::sums::Hashing;
use crate::work::span;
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
    note = "every column, and every resource but tables and fields, needs serde's `Serialize` and `Deserialize`",
    note = "to have the compiler name the type that lacks them, write `Schema::new().to_bytes(&game)`"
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

    /// A hash of all that can affect later play, for spotting desyncs. That is all that a save holds but the names of clips, and
    /// all that `==` compares. It is the same on every platform, and may differ between versions of sward.
    ///
    /// Resources, columns, states, members and variants count by name, and not by the order in which they are declared. The order
    /// of a map or a `HashSet` does not count either. [`Checksum`](crate::Checksum) gives the same number at the cost of what changed.
    ///
    /// # Errors
    /// If a pass has requests that wait for `step` or `commit`, or a value's `Serialize` fails.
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
        span!("save");
        let mut writer = Writer { bytes: vec![0; envelope::HEADER], schema: self };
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
        span!("load");
        let (format, version, reader) = open(save)?;
        let loading = Loading { schema: self, format, version, is_as_set_up: false };
        game.read_parts(Saved::read(reader, loading)?)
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
        Purpose::Hashing.during(|| game.hash_parts(&mut Hashing::new(self, None)))
    }

    /// The [version](Self::with_version) of the game that wrote a save, or 0 if it gave none: to choose a schema by, or to refuse a
    /// newer save.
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
