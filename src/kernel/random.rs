//! Random numbers that are a function of a seed and a row, and so do not depend on the order in which rows are visited.

/// A number of 64 bits, each of which depends on all the bits of `values`.
#[inline]
pub(crate) fn bits<const N: usize>(values: [u64; N]) -> u64 {
    values.into_iter().fold(0, |state: u64, value| {
        // Two rounds of a shift and a multiplication, with SplitMix64's constants.
        let mixed = state.wrapping_add(value).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (mixed ^ mixed >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    })
}

/// A number from 0 up to but not including 1, for one row. `key` comes from [`bits`]. It takes only 32-bit arithmetic, which
/// runs as vectors at every level.
#[inline(always)]
pub(crate) fn fraction(key: u64, row: u32) -> f32 {
    // Each half of the key goes in at a different round, so that no two keys give the same numbers in another order of rows.
    let mixed = (row ^ key as u32).wrapping_mul(0x9e37_79b1);
    let mixed = (mixed ^ mixed >> 16 ^ (key >> 32) as u32).wrapping_mul(0x7feb_352d);
    let mixed = (mixed ^ mixed >> 15).wrapping_mul(0x846c_a68b);
    ((mixed ^ mixed >> 16) >> 8) as i32 as f32 / (1 << 24) as f32
}

/// Mixes two words into one.
#[inline(always)]
pub(crate) fn hash_pair([first, second]: [u32; 2]) -> u32 {
    let scramble = |bits: u32| (bits ^ bits >> 15).wrapping_mul(0x9e37_79b1);
    let hash = scramble(scramble(scramble(!first) ^ second));
    hash ^ hash >> 16
}

/// A hash of a point that is not at NaN. It is never zero.
#[inline(always)]
pub(crate) fn hash_point(point: glam::Vec2) -> u32 {
    hash_pair([point.x.to_bits(), point.y.to_bits()]) | 2
}

pub(crate) fn hash_name(name: &str) -> u32 {
    name.bytes().fold(0, |hash, byte| hash_pair([hash, byte.into()]))
}
