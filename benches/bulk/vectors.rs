//! The vector width of the rivals that choose their own.

use fearless_simd::Level;

/// The processor's best level, or AVX2 if sward is held to that, so that both are measured at one width.
pub fn level() -> Level {
    let best = Level::new();
    #[cfg(target_arch = "x86_64")]
    if std::env::var("SWARD_SIMD").is_ok_and(|name| name == "avx2") {
        return best.as_avx2().map_or(best, Level::Avx2);
    }
    best
}
