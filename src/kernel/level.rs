//! Chooses the vector instruction set, or *level*, and compiles a piece of code once for each level.

use fearless_simd::Level;
use std::sync::LazyLock;

/// Runs the closure's body, compiled for the chosen level. It is given that level's `Simd` token.
///
/// Whatever the body calls has to be `#[inline(always)]`, or that part runs at the baseline width.
/// This macro is for short loops that stream through a column, which gain from every doubling of the
/// width. Longer routines use [`vectorised`].
macro_rules! at_full_width {
    (|$simd:pat_param| $body:expr) => {
        $crate::kernel::at_levels!(
            [as_avx512 avx512 Avx512, as_avx2 avx2 Avx2, as_sse2 sse2 Sse2]
            |$simd| $body
        )
    };
}
pub(crate) use at_full_width;

/// As [`at_full_width`], but on x86-64 compiled only for AVX2 and the baseline. Each level is a whole
/// copy of the code, and the long routines are much of this crate's build time.
macro_rules! vectorised {
    (|$simd:pat_param| $body:expr) => {
        $crate::kernel::at_levels!([as_avx2 avx2 Avx2, as_sse2 sse2 Sse2] |$simd| $body)
    };
}
pub(crate) use vectorised;

/// Runs the body at the first of the listed x86-64 levels that the chosen level includes.
///
/// A profiler shows each copy under the path of the function that the macro stands in, such as
/// `sward::kernel::reduce::fold::avx2::__fearless_simd_kernel`. That is why each use declares a function
/// of its own: through `Simd::vectorize`, all the vector code in the crate would share one symbol.
#[cfg(target_arch = "x86_64")]
macro_rules! at_levels {
    ([$($as_level:ident $name:ident $token:ident),*] |$simd:pat_param| $body:expr) => {{
        let level = $crate::kernel::level();
        // `kernel!` allows no type parameters, so the result cannot be returned, and is stored here.
        let mut result = None;
        $(if let Some(token) = level.$as_level() {
            let job = $crate::kernel::storing(
                &mut result,
                #[inline(always)]
                || {
                    let $simd = $crate::kernel::opaque(token);
                    $body
                },
            );
            let enter = {
                fearless_simd::kernel!(
                    #[inline(always)]
                    fn $name(token: $token, job: impl FnOnce()) {
                        job();
                    }
                );
                $name
            };
            enter(token, job);
        } else)* {}
        result.expect("every x86-64 processor has SSE2")
    }};
}

/// Arm and the web have one vector level, which needs no function of its own.
#[cfg(not(target_arch = "x86_64"))]
macro_rules! at_levels {
    ($levels:tt |$simd:pat_param| $body:expr) => {
        fearless_simd::dispatch!($crate::kernel::level(), $simd => $body)
    };
}
pub(crate) use at_levels;

/// A closure that runs `body` and puts its result in `slot`.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub(crate) fn storing<T>(slot: &mut Option<T>, body: impl FnOnce() -> T) -> impl FnOnce() {
    #[inline(always)]
    || *slot = Some(body())
}

/// Hides the token's type, so that code which builds for one level builds for all.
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

/// The levels that this processor has, by the names that `SWARD_SIMD` takes.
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
