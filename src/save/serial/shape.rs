//! What the encoder and the decoder of a game's own values share.
//!
//! A value is written as its *shape*, which is tags and names, and its *data*, which is numbers and text. The values of a
//! column nearly all have one shape, which is stored once, so describing them costs nothing for each row.
//!
//! ```text
//! Health { now: 3, most: 5 }      shape  STRUCT now U8 most U8 0      data  03 05
//! ```

use std::fmt;

pub const UNIT: u8 = 0;
pub const BOOL: u8 = 1;
pub const U8: u8 = 2;
pub const I8: u8 = 3;
/// An integer of 16 to 64 bits, as a varint, and a signed one zigzagged.
pub const UNSIGNED: u8 = 4;
pub const SIGNED: u8 = 5;
pub const F32: u8 = 6;
pub const F64: u8 = 7;
pub const CHAR: u8 = 8;
pub const TEXT: u8 = 9;
pub const BYTES: u8 = 10;
pub const NONE: u8 = 11;
pub const SOME: u8 = 12;
/// Items until `END`.
pub const LIST: u8 = 13;
/// Keys and values until `END`.
pub const MAP: u8 = 14;
/// Each field's name, counted from 1, and value, until a 0.
pub const STRUCT: u8 = 15;
/// A name and one value.
pub const VARIANT: u8 = 16;
pub const END: u8 = 17;
/// In a list: this many more items of the last one's shape.
pub const REPEAT: u8 = 18;
pub const U128: u8 = 19;
pub const I128: u8 = 20;

/// A longer shape is neither shared nor repeated, so that a small file cannot stand for much work.
pub const LONGEST_SHARED: usize = 255;
/// In place of the number of a shared shape: the value has one of its own.
pub const OWN_SHAPE: u8 = u8::MAX;

/// Why a value cannot be written or read.
#[derive(Debug)]
pub struct Fault(pub Box<str>);

impl Fault {
    #[cold]
    pub fn new(message: impl fmt::Display) -> Self {
        Self(message.to_string().into())
    }

    #[cold]
    pub fn left_over() -> Self {
        Self::new("it has more than the game reads")
    }

    #[cold]
    pub fn damaged() -> Self {
        Self::new("its bytes are damaged")
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Fault {}

impl serde::ser::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message)
    }
}

impl serde::de::Error for Fault {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message)
    }
}

/// Keeps a recursive value from overflowing the stack. It goes by bytes and not by levels, whose size is the game's own matter.
#[derive(Clone, Copy, Debug)]
pub struct StackLimit(usize);

impl StackLimit {
    /// Half of what a spawned thread has, or a web page or Windows's main thread.
    const BYTES: usize = if cfg!(any(target_family = "wasm", windows)) { 1 << 19 } else { 1 << 20 };

    #[inline(always)]
    pub fn from_here() -> Self {
        let mark = 0_u8;
        Self((&raw const mark).addr())
    }

    #[inline(always)]
    pub fn check(self) -> Result<(), Fault> {
        match self.0.abs_diff(Self::from_here().0) {
            0..Self::BYTES => Ok(()),
            _ => Err(Fault::new(format_args!(
                "it is nested too deep for the limit of {} KiB of stack",
                Self::BYTES >> 10
            ))),
        }
    }
}

#[inline(always)]
pub fn put_varint(bytes: &mut Vec<u8>, mut value: u64) {
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
}

#[inline(always)]
pub fn take_byte(bytes: &mut &[u8]) -> Result<u8, Fault> {
    bytes.split_off_first().copied().ok_or_else(Fault::damaged)
}

#[inline(always)]
pub fn take_varint(bytes: &mut &[u8]) -> Result<u64, Fault> {
    let mut value = 0;
    for shift in (0..10).map(|place| 7 * place) {
        let byte = take_byte(bytes)?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(value);
        }
    }
    Err(Fault::damaged())
}

pub fn put_bytes(bytes: &mut Vec<u8>, more: &[u8]) {
    put_varint(bytes, more.len() as u64);
    bytes.extend_from_slice(more);
}

#[inline]
pub fn take_bytes<'a>(bytes: &mut &'a [u8]) -> Result<&'a [u8], Fault> {
    let length = usize::try_from(take_varint(bytes)?).ok();
    length.and_then(|length| bytes.split_off(..length)).ok_or_else(Fault::damaged)
}

/// One step of a quick hash. It is not meant to stand up to an attacker.
#[inline(always)]
pub fn mix(hash: u64, word: u64) -> u64 {
    let product =
        u128::from(hash.rotate_left(23) ^ word ^ 0x2d35_8dcc_aa6c_78a5) * 0x9e37_79b9_7f4a_7c15;
    product as u64 ^ (product >> 64) as u64
}

/// The hash of a name. For a name that is written in the source, the compiler works it out.
#[inline(always)]
pub fn hash_name(name: &str) -> u64 {
    let word = |piece: &[u8]| piece.iter().fold(0, |word, &byte| word << 8 | u64::from(byte));
    name.as_bytes().chunks(8).map(word).fold(mix(0, !(name.len() as u64)), mix)
}
