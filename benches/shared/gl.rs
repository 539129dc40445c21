//! Times the calls to a driver without its drawing.
//!
//! On Linux the drawing is inside a conditional render that fails, and the clock is this thread's CPU time, so a software rasteriser
//! does not hide the difference. Elsewhere it is wall time.
#![allow(dead_code, reason = "each benchmark uses a part")]

pub use platform::{clock, without_rasterising};

/// Hands the driver all that macroquad has queued.
pub fn flush() {
    // SAFETY: nothing else holds macroquad's context.
    unsafe { macroquad::window::get_internal_gl().flush() };
}

#[cfg(target_os = "linux")]
mod platform {
    use libloading::Library;
    use std::ffi::{c_int, c_long};
    use std::sync::LazyLock;

    const SAMPLES_PASSED: u32 = 0x8914;
    const QUERY_WAIT: u32 = 0x8E13;
    const THREAD_CPU_TIME: c_int = 3;

    fn function<F: Copy>(name: &str) -> F {
        // SAFETY: macroquad has loaded this library already, and each caller names the true signature.
        static GL: LazyLock<Library> =
            LazyLock::new(|| unsafe { Library::new("libGL.so.1") }.expect("there is a window"));
        *unsafe { GL.get::<F>(name) }.expect("it is in OpenGL 3")
    }

    pub fn without_rasterising<T>(draw: impl FnOnce() -> T) -> T {
        static CALLS: LazyLock<(u32, extern "C" fn(u32, u32), extern "C" fn())> =
            LazyLock::new(|| {
                let mut query = 0;
                function::<extern "C" fn(c_int, &mut u32)>("glGenQueries")(1, &mut query);
                function::<extern "C" fn(u32, u32)>("glBeginQuery")(SAMPLES_PASSED, query);
                function::<extern "C" fn(u32)>("glEndQuery")(SAMPLES_PASSED);
                (query, function("glBeginConditionalRender"), function("glEndConditionalRender"))
            });
        let (empty_query, begin, end) = *CALLS;
        begin(empty_query, QUERY_WAIT);
        let result = draw();
        end();
        result
    }

    pub fn clock() -> f64 {
        unsafe extern "C" {
            safe fn clock_gettime(clock: c_int, time: &mut [c_long; 2]) -> c_int;
        }
        let mut time = [0; 2];
        clock_gettime(THREAD_CPU_TIME, &mut time);
        time[0] as f64 + time[1] as f64 / 1e9
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    pub use crate::support::times::now as clock;

    pub fn without_rasterising<T>(draw: impl FnOnce() -> T) -> T {
        draw()
    }
}
