//! A bitonic sorting network for the few keys that a query finds.
//!
//! A comparison sort of so few is mostly mispredicted branches, and a network has none. The keys are numbered down
//! the vectors first, so the commonest steps, between near neighbours, need no shuffle:
//!
//! ```text
//! vector 0   0  4  8 12 16 20 24 28
//! vector 1   1  5  9 13 17 21 25 29
//! vector 2   2  6 10 14 18 22 26 30
//! vector 3   3  7 11 15 19 23 27 31
//! ```

#![allow(clippy::needless_range_loop, reason = "one index serves several arrays")]

use fearless_simd::{i32x8, prelude::*, u32x8};

/// The most keys that the network sorts.
pub(crate) const MOST_KEYS: usize = 64;
const LANES: usize = 8;

/// Puts the first `len` of `keys` at the start of `sorted`, in ascending order. It may write over the rest of `sorted`.
#[inline(always)]
pub(crate) fn sort<S: Simd>(
    simd: S,
    keys: &[u32; MOST_KEYS],
    len: usize,
    sorted: &mut [u32; MOST_KEYS],
) {
    debug_assert!(len <= MOST_KEYS);
    if len <= MOST_KEYS / 2 {
        sort_in::<S, 4>(simd, keys, len, sorted)
    } else {
        sort_in::<S, 8>(simd, keys, len, sorted)
    }
}

#[inline(always)]
fn sort_in<S: Simd, const VECTORS: usize>(
    simd: S,
    keys: &[u32; MOST_KEYS],
    len: usize,
    sorted: &mut [u32; MOST_KEYS],
) {
    // Lanes past the end are set to the greatest key, so that they sort last.
    let lanes = i32x8::from_slice(simd, &[0, 1, 2, 3, 4, 5, 6, 7]);
    let mut vectors = [u32x8::splat(simd, 0); VECTORS];
    for index in 0..VECTORS {
        let is_past = (lanes + (index * LANES + 1) as i32).simd_gt(len as i32).to_vector();
        vectors[index] = u32x8::from_slice(simd, &keys[index * LANES..][..LANES])
            | is_past.bitcast::<u32x8<S>>();
    }

    // Each group of steps merges sorted runs into runs that are twice as long.
    macro_rules! steps {
        ($($($partner:literal)+);+) => { $($(vectors = exchange::<S, VECTORS, $partner>(simd, vectors);)+)+ };
    }
    steps!(1; 3 1; 7 2 1; 15 4 2 1; 31 8 4 2 1);
    if VECTORS == 8 {
        steps!(63 16 8 4 2 1);
    }

    // Transpose, so that the keys run along the vectors.
    for _ in 0..VECTORS.ilog2() {
        let old = vectors;
        for pair in 0..VECTORS / 2 {
            (vectors[2 * pair], vectors[2 * pair + 1]) =
                old[pair].interleave(old[pair + VECTORS / 2]);
        }
    }
    for index in 0..VECTORS {
        vectors[index].store_slice(&mut sorted[index * LANES..][..LANES]);
    }
}

/// Compares each key number `n` with number `n ^ PARTNER`, and leaves the lesser key at the lower number.
#[inline(always)]
fn exchange<S: Simd, const VECTORS: usize, const PARTNER: usize>(
    simd: S,
    old: [u32x8<S>; VECTORS],
) -> [u32x8<S>; VECTORS] {
    let (across_vectors, across_lanes) = (PARTNER % VECTORS, PARTNER / VECTORS % LANES);
    let mut new = old;
    for index in 0..VECTORS {
        let partner = old[index ^ across_vectors];
        let partner = u32x8::from_fn(
            simd,
            #[inline(always)]
            |lane| partner[lane ^ across_lanes],
        );
        let (least, most) = (old[index].min(partner), old[index].max(partner));
        new[index] = if across_lanes != 0 {
            u32x8::from_fn(
                simd,
                #[inline(always)]
                |lane| if lane < lane ^ across_lanes { least[lane] } else { most[lane] },
            )
        } else if index < index ^ across_vectors {
            least
        } else {
            most
        };
    }
    new
}
