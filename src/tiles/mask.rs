//! One bit for each tile.

use bitvec::{bitbox, boxed::BitBox, order::Lsb0};

/// Bytes after the last line, so that a 64-bit load at the last tile stays in the buffer.
const PADDING: usize = 8;
/// How many tiles one load is sure to give: its 64 bits, less up to a byte for the shift.
pub(super) const RUN: i32 = 56;

/// A bit set of tiles. Each line starts on a byte, so that a run of tiles is one unaligned load and a shift.
///
/// ```text
/// | line 0: stride bytes | line 1 | ... | PADDING zero bytes |
/// ```
///
/// Saves hold these bytes as they are, so the first tile of a byte stays its lowest bit.
#[derive(Clone, Debug)]
pub(super) struct Mask {
    bits: BitBox<u8, Lsb0>,
    /// Bytes to a line.
    stride: usize,
}

impl Mask {
    pub fn new([columns, rows]: [i32; 2]) -> Self {
        let stride = Self::stride_for(columns);
        Self { bits: bitbox![u8, Lsb0; 0; 8 * (stride * rows as usize + PADDING)], stride }
    }

    #[inline(always)]
    pub fn stride_for(columns: i32) -> usize {
        (columns as usize).div_ceil(8)
    }

    #[inline(always)]
    fn bit_of(&self, [x, y]: [i32; 2]) -> usize {
        debug_assert!((x as usize) < 8 * self.stride && y >= 0, "tile {x}, {y} is on the map");
        8 * self.stride * y as usize + x as usize
    }

    #[inline(always)]
    pub fn get(&self, tile: [i32; 2]) -> bool {
        self.bits[self.bit_of(tile)]
    }

    #[inline]
    pub fn set(&mut self, tile: [i32; 2], is_solid: bool) {
        let bit = self.bit_of(tile);
        self.bits.set(bit, is_solid);
    }

    /// The bits of `tile` and of the tiles to its right, lowest first. Bits past the end of the line are junk.
    #[inline(always)]
    pub fn run(&self, tile: [i32; 2]) -> u64 {
        let bit = self.bit_of(tile);
        self.load(bit / 8) >> (bit % 8)
    }

    /// The 64 bits from this byte on. It reads the raw bytes, since sweeps call it for every row of a crowd.
    #[inline(always)]
    pub fn load(&self, byte: usize) -> u64 {
        let bytes = self.bits.as_raw_slice().get(byte..byte + 8);
        bytes.and_then(|bytes| bytes.try_into().ok()).map_or(0, u64::from_le_bytes)
    }

    /// The tiles that are set, line by line.
    pub fn tiles(&self) -> impl Iterator<Item = [i32; 2]> {
        self.bits
            .iter_ones()
            .map(|bit| [bit % (8 * self.stride), bit / (8 * self.stride)].map(|part| part as i32))
    }

    pub fn bytes(&self) -> &[u8] {
        let bytes = self.bits.as_raw_slice();
        &bytes[..bytes.len() - PADDING]
    }

    /// The mask with these saved bytes, unless their length is wrong or they set a bit that is off the map.
    #[cfg(feature = "serde")]
    pub fn from_bytes([columns, rows]: [i32; 2], mut bytes: Vec<u8>) -> Option<Self> {
        let stride = Self::stride_for(columns);
        let has_length = bytes.len() == stride * rows as usize;
        bytes.extend([0; PADDING]);
        let bits = BitBox::from_boxed_slice(bytes.into());
        let mut lines = bits.chunks_exact(8 * stride);
        let fits = has_length && lines.all(|line| line[columns as usize..].not_any());
        fits.then_some(Self { bits, stride })
    }
}

impl Eq for Mask {}

/// By bytes, which is one `memcmp`.
impl PartialEq for Mask {
    fn eq(&self, other: &Self) -> bool {
        self.bytes() == other.bytes()
    }
}
