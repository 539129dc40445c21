#![allow(dead_code)]

use std::path::PathBuf;
use std::process::Command;

/// Runs the tests that match `filters` again in a new process at each vector level of this processor.
/// Each filter must match a test, so that renaming one cannot quietly leave it out.
pub fn at_every_vector_level(filters: &[&str]) {
    let this_program = || Command::new(std::env::current_exe().unwrap());
    let list = String::from_utf8(this_program().arg("--list").output().unwrap().stdout).unwrap();
    let tests: Vec<_> = list.lines().filter_map(|line| line.strip_suffix(": test")).collect();
    for filter in filters {
        assert!(tests.iter().any(|test| test.contains(filter)), "no test matches {filter:?}");
    }
    let matched = tests.iter().filter(|test| filters.iter().any(|filter| test.contains(filter)));
    let all_passed = format!("ok. {} passed", matched.count());

    #[allow(unused_mut, reason = "only x86-64 has more levels")]
    let mut levels = vec!["baseline"];
    #[cfg(target_arch = "x86_64")]
    {
        let best = fearless_simd::Level::new();
        levels.extend(best.as_avx2().map(|_| "avx2"));
        levels.extend(best.as_avx512().map(|_| "avx512"));
    }
    for level in levels {
        let output = this_program().args(filters).env("SWARD_SIMD", level).output().unwrap();
        let text = String::from_utf8_lossy(&output.stdout);
        assert!(output.status.success() && text.contains(&all_passed), "at {level}:\n{text}");
    }
}

#[cfg(feature = "rayon")]
pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}

/// The message of the panic that `work` must raise.
pub fn panic_of<T>(work: impl FnOnce() -> T) -> String {
    let payload = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work))
        .err()
        .expect("it should panic");
    payload
        .downcast_ref::<String>()
        .cloned()
        .unwrap_or_else(|| payload.downcast_ref::<&str>().unwrap().to_string())
}

/// A new, empty folder.
pub fn scratch_folder(name: &str) -> PathBuf {
    let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name);
    _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}
