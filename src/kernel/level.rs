//! Chooses the vector instruction set.

use fearless_simd::Level;
use std::sync::LazyLock;

/// Runs the expression compiled for the chosen level. What it calls must be `#[inline(always)]`.
macro_rules! vectorised {
    ($simd:pat => $body:expr) => {
        fearless_simd::dispatch!($crate::kernel::level(), $simd => $body)
    };
}
pub(crate) use vectorised;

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
    ];
    levels.into_iter().filter_map(|(name, level)| Some((name, level?)))
}
