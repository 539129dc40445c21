//! Values one after another, in postcard's encoding.

use super::error::SaveError;
use super::schema::Schema;
use serde::{Deserialize, Serialize};

/// A save, as it is written.
#[derive(Debug)]
pub struct Writer<'a> {
    pub(super) bytes: Vec<u8>,
    pub(super) schema: &'a Schema,
}

impl Writer<'_> {
    #[inline]
    pub(super) fn put(&mut self, value: &impl Serialize) {
        let bytes = postcard::to_extend(value, std::mem::take(&mut self.bytes));
        self.bytes = bytes.expect("numbers, strings and lists always encode");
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

/// What is left of a block.
#[derive(Clone, Copy, Debug)]
pub struct Reader<'a>(pub(super) &'a [u8]);

impl<'a> Reader<'a> {
    #[inline]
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
