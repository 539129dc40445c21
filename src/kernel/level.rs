//! Chooses the vector instruction set.

use fearless_simd::Level;
use std::sync::LazyLock;

/// Runs the expression compiled for the chosen level. What it calls must be `#[inline(always)]`.
///
/// It is for short loops that stream through a column, and gain by every doubling of the width.
macro_rules! at_full_width {
    (|$simd:pat_param| $body:expr) => {
        fearless_simd::dispatch!($crate::kernel::level(), $simd => $body)
    };
}
pub(crate) use at_full_width;

/// As [`at_full_width`], but on x86-64 compiled only for AVX2 and the baseline. Each level is a whole copy of the code, and
/// four copies of the long routines were half of this crate's build time.
macro_rules! vectorised {
    (|$simd:pat_param| $body:expr) => {{
        #[cfg(target_arch = "x86_64")]
        let result = {
            use fearless_simd::Simd as _;
            let level = $crate::kernel::level();
            match level.as_avx2() {
                Some(avx2) => avx2.vectorize(
                    #[inline(always)]
                    || {
                        let $simd = $crate::kernel::opaque(avx2);
                        $body
                    },
                ),
                None => {
                    let sse2 = level.as_sse2().expect("every x86-64 processor has it");
                    sse2.vectorize(
                        #[inline(always)]
                        || {
                            let $simd = $crate::kernel::opaque(sse2);
                            $body
                        },
                    )
                }
            }
        };
        #[cfg(not(target_arch = "x86_64"))]
        let result = $crate::kernel::at_full_width!(|$simd| $body);
        result
    }};
}
pub(crate) use vectorised;

/// Hides the level's type, so that code which builds for one level builds for all.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn opaque(simd: impl fearless_simd::Simd) -> impl fearless_simd::Simd {
    simd
}

/// The best level of this processor, unless `SWARD_SIMD` names a lower one.
#[inline]
pub(crate) fn level() -> Level {
    static CHOSEN: LazyLock<Level> = LazyLock::new(|| {
        let Some(name) = std::env::var_os("SWARD_SIMD").filter(|name| !name.is_empty()) else {
            return Level::new();
        };
        let named = available().find(|(known, _)| name == *known);
        named.map(|(_, level)| level).unwrap_or_else(|| {
            let names: Vec<_> = available().map(|(name, _)| name).collect();
            panic!("SWARD_SIMD is {name:?}, but this processor has only {names:?}")
        })
    });
    *CHOSEN
}

fn available() -> impl Iterator<Item = (&'static str, Level)> {
    let levels = [
        ("baseline", Some(Level::baseline())),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("sse4.2", Level::new().as_sse4_2().map(Level::Sse4_2)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx2", Level::new().as_avx2().map(Level::Avx2)),
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        ("avx512", Level::new().as_avx512().map(Level::Avx512)),
        #[cfg(target_arch = "aarch64")]
        ("neon", Level::new().as_neon().map(Level::Neon)),
    ];
    levels.into_iter().filter_map(|(name, level)| Some((name, level?)))
}
