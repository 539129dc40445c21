//! Values one after another, in postcard's encoding.

use super::SaveError;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

#[derive(Debug)]
pub struct Writer {
    pub(super) bytes: Vec<u8>,
    /// The state hash leaves out the art's names, and need not be read back.
    pub(super) is_for_hash: bool,
}

impl Writer {
    /// For a value of the game's own. It is read back, so that no save is written that cannot be opened.
    pub(super) fn try_put<T: Serialize + DeserializeOwned>(
        &mut self,
        value: &T,
    ) -> Result<(), &'static str> {
        const CAUSE: &str = "it does not read back as it was written; saves cannot hold serde's `tag`, `untagged`, \
            `flatten` or `skip_serializing_if`";
        let start = self.bytes.len();
        postcard::to_io(value, &mut self.bytes).map_err(|_| CAUSE)?;
        let reads_back = || {
            postcard::take_from_bytes::<T>(&self.bytes[start..])
                .is_ok_and(|(_, rest)| rest.is_empty())
        };
        if self.is_for_hash || reads_back() { Ok(()) } else { Err(CAUSE) }
    }

    pub(super) fn put(&mut self, value: &impl Serialize) {
        postcard::to_io(value, &mut self.bytes).expect("numbers, strings and lists always encode");
    }

    /// What `write` adds, after its length as four bytes, so that a reader can set it aside.
    pub(super) fn block(
        &mut self,
        write: impl FnOnce(&mut Self) -> Result<(), SaveError>,
    ) -> Result<(), SaveError> {
        let start = self.bytes.len() + 4;
        self.bytes.resize(start, 0);
        write(self)?;
        let length = self.bytes.len() - start;
        let length =
            u32::try_from(length).map_err(|_| SaveError::TooLarge { bytes: length as u64 })?;
        self.bytes[start - 4..start].copy_from_slice(&length.to_le_bytes());
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Reader<'a>(pub(super) &'a [u8]);

impl<'a> Reader<'a> {
    pub(super) fn take<T: Deserialize<'a>>(&mut self) -> Result<T, SaveError> {
        let (value, rest) = postcard::take_from_bytes(self.0).map_err(SaveError::corrupt)?;
        self.0 = rest;
        Ok(value)
    }

    /// A count of at most `limit`, then that many of what `read` reads.
    pub(super) fn list<T>(
        &mut self,
        limit: usize,
        mut read: impl FnMut(&mut Self) -> Result<T, SaveError>,
    ) -> Result<Vec<T>, SaveError> {
        let count: usize = self.take()?;
        if count > limit {
            return Err(SaveError::corrupt(format!(
                "a list of at most {limit} has {count} entries"
            )));
        }
        (0..count).map(|_| read(self)).collect()
    }

    pub(super) fn block(&mut self) -> Result<Self, SaveError> {
        let length = u32::from_le_bytes(self.take()?) as usize;
        self.0
            .split_off(..length)
            .map(Self)
            .ok_or_else(|| SaveError::corrupt("a part is longer than the file"))
    }

    pub(super) fn finish(self) -> Result<(), SaveError> {
        if self.0.is_empty() {
            Ok(())
        } else {
            Err(SaveError::corrupt("a part has bytes left over"))
        }
    }
}

/// Removes the item that `wanted` picks from `items`, if there is one.
pub(super) fn claim<T>(items: &mut Vec<T>, wanted: impl FnMut(&T) -> bool) -> Option<T> {
    items.iter().position(wanted).map(|index| items.remove(index))
}
