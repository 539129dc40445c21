//! One bit for each tile.

/// Each line starts on a byte, so that a run of tiles is one unaligned load and a shift.
///
/// ```text
/// | line 0: stride bytes | line 1 | ... | SPARE zeros, for a load at the last tile |
/// ```
#[derive(Clone, Debug)]
pub(super) struct Mask {
    bits: Vec<u8>,
    stride: usize,
}

const SPARE: usize = 8;
/// How many tiles one load is sure to give.
pub(super) const RUN: i32 = 56;

impl Mask {
    pub fn new([columns, rows]: [i32; 2]) -> Self {
        let stride = Self::stride_for(columns);
        Self { bits: vec![0; stride * rows as usize + SPARE], stride }
    }

    #[inline(always)]
    pub fn stride_for(columns: i32) -> usize {
        (columns as usize).div_ceil(8)
    }

    /// The tile is on the map, here and below.
    #[inline(always)]
    pub fn get(&self, [x, y]: [i32; 2]) -> bool {
        self.bits[y as usize * self.stride + x as usize / 8] >> (x % 8) & 1 != 0
    }

    #[inline]
    pub fn set(&mut self, [x, y]: [i32; 2], is_solid: bool) {
        let byte = &mut self.bits[y as usize * self.stride + x as usize / 8];
        *byte = *byte & !(1 << (x % 8)) | u8::from(is_solid) << (x % 8);
    }

    /// This tile and the next ones, from the lowest bit. Past the end of the line, they mean nothing.
    #[inline(always)]
    pub fn run(&self, [x, y]: [i32; 2]) -> u64 {
        self.load(y as usize * self.stride + x as usize / 8) >> (x % 8)
    }

    #[inline(always)]
    pub fn load(&self, byte: usize) -> u64 {
        let bytes = self.bits.get(byte..byte + 8);
        bytes.and_then(|bytes| bytes.try_into().ok()).map_or(0, u64::from_le_bytes)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bits[..self.bits.len() - SPARE]
    }

    /// From untrusted bytes, if they are those of a mask of this size.
    #[cfg(feature = "serde")]
    pub fn from_bytes([columns, rows]: [i32; 2], mut bytes: Vec<u8>) -> Option<Self> {
        let stride = Self::stride_for(columns);
        let unused = (0xff00_u16 >> (stride * 8 - columns as usize)) as u8;
        let fits = bytes.len() == stride * rows as usize
            && bytes.chunks(stride).all(|line| line[stride - 1] & unused == 0);
        bytes.extend([0; SPARE]);
        fits.then_some(Self { bits: bytes, stride })
    }
}

impl Eq for Mask {}

impl PartialEq for Mask {
    fn eq(&self, other: &Self) -> bool {
        self.bytes() == other.bytes()
    }
}
