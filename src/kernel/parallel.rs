//! The only place that knows whether there are threads.

pub(crate) const THREADED: bool = cfg!(all(feature = "rayon", not(target_family = "wasm")));

/// How many threads a job of `work` items is worth, when each should get `grain` or more.
/// A small job never starts the pool.
#[inline]
pub(crate) fn threads_for(work: usize, grain: usize) -> usize {
    if !THREADED || work < 2 * grain { 1 } else { pool::size().min(work / grain) }
}

/// Calls `run` on each of `jobs`, side by side.
pub(crate) fn for_each<J: Send>(jobs: &mut [J], run: &(impl Fn(&mut J) + Sync)) {
    match jobs {
        [] => {}
        [job] => run(job),
        _ => {
            let (low, high) = jobs.split_at_mut(jobs.len() / 2);
            join(|| for_each(low, run), || for_each(high, run));
        }
    }
}

pub(crate) use pool::{join, thread_index};

#[cfg(all(feature = "rayon", not(target_family = "wasm")))]
mod pool {
    pub fn size() -> usize {
        rayon::current_num_threads()
    }

    #[inline]
    pub fn thread_index() -> usize {
        rayon::current_thread_index().unwrap_or(0)
    }

    pub fn join(first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
        rayon::join(first, second);
    }
}

#[cfg(not(all(feature = "rayon", not(target_family = "wasm"))))]
mod pool {
    pub fn size() -> usize {
        1
    }

    #[inline]
    pub fn thread_index() -> usize {
        0
    }

    pub fn join(first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
        first();
        second();
    }
}
