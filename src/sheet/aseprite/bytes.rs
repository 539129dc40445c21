//! Reads the little-endian values of an Aseprite file.

use crate::sheet::error::{Result, SheetError, quoted};

#[derive(Clone, Copy, Debug)]
pub(super) struct Bytes<'a>(pub &'a [u8]);

impl<'a> Bytes<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0
            .split_off(..count)
            .ok_or_else(|| SheetError::Invalid("the Aseprite file is cut off or corrupt".into()))
    }

    fn number(&mut self, bytes: usize) -> Result<u32> {
        Ok(self.take(bytes)?.iter().rev().fold(0, |number, &byte| number << 8 | u32::from(byte)))
    }

    pub fn byte(&mut self) -> Result<u32> {
        self.number(1)
    }

    pub fn word(&mut self) -> Result<u32> {
        self.number(2)
    }

    pub fn short(&mut self) -> Result<i32> {
        Ok((self.word()? as i16).into())
    }

    pub fn dword(&mut self) -> Result<u32> {
        self.number(4)
    }

    pub fn size(&mut self) -> Result<[u32; 2]> {
        Ok([self.word()?, self.word()?])
    }

    /// The bytes of a string, which follow their count.
    pub fn string_bytes(&mut self) -> Result<&'a [u8]> {
        let length = self.word()? as usize;
        self.take(length)
    }

    pub fn string(&mut self) -> Result<String> {
        let bytes = self.string_bytes()?;
        String::from_utf8(bytes.into()).map_err(|_| {
            let name = quoted(&String::from_utf8_lossy(bytes));
            SheetError::Invalid(format!(
                "the name {name} is not valid UTF-8: type it again in Aseprite"
            ))
        })
    }

    /// A frame or a chunk, whose length counts the four bytes that hold it.
    pub fn block(&mut self) -> Result<Self> {
        let length = (self.dword()? as usize).wrapping_sub(4);
        self.take(length).map(Self)
    }
}
