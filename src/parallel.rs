//! The only place that knows whether there are threads.

/// Whether this build can use threads at all.
pub(crate) const THREADED: bool = cfg!(all(feature = "rayon", not(target_family = "wasm")));

/// How many threads to use for `work` items, so that each thread gets at least `grain` of them.
/// A small job never starts the pool.
#[inline]
pub(crate) fn threads_for(work: usize, grain: usize) -> usize {
    debug_assert!(grain > 0, "a thread needs at least one item");
    if !THREADED || work < 2 * grain { 1 } else { pool::size().min(work / grain) }
}

/// Cuts `job` into about `pieces` parts by halving it again and again, and runs the parts in parallel.
/// `halve` returns `Err` with the job if that is too small to cut.
pub(crate) fn split<J: Send>(
    job: J,
    pieces: usize,
    halve: &(impl Fn(J) -> Result<(J, J), J> + Sync),
    run: &(impl Fn(J) + Sync),
) {
    match if pieces > 1 { halve(job) } else { Err(job) } {
        Ok((low, high)) => {
            let pieces = pieces.div_ceil(2);
            join(|| split(low, pieces, halve, run), || split(high, pieces, halve, run));
        }
        Err(job) => run(job),
    }
}

/// Calls `run` on each of `jobs`, in parallel.
pub(crate) fn for_each<'a, J: Send>(jobs: &'a mut [J], run: &(impl Fn(&mut J) + Sync)) {
    let halve = |jobs: &'a mut [J]| match jobs.len() {
        0 | 1 => Err(jobs),
        len => Ok(jobs.split_at_mut(len / 2)),
    };
    split(jobs, usize::MAX, &halve, &|jobs| jobs.iter_mut().for_each(run));
}

pub(crate) use pool::{join, thread_index};

#[cfg(all(feature = "rayon", not(target_family = "wasm")))]
mod pool {
    use crate::work;

    pub fn size() -> usize {
        rayon::current_num_threads()
    }

    #[inline]
    pub fn thread_index() -> usize {
        rayon::current_thread_index().unwrap_or(0)
    }

    pub fn join(first: impl FnOnce() + Send, second: impl FnOnce() + Send) {
        let (mut first, mut second) = (Some(first), Some(second));
        join_any(&mut || first.take().into_iter().for_each(|job| job()), &mut || {
            second.take().into_iter().for_each(|job| job())
        });
    }

    /// This is not generic, so that rayon's code is compiled once and not for each caller.
    fn join_any(first: &mut (dyn FnMut() + Send), second: &mut (dyn FnMut() + Send)) {
        // Either job may run on another thread, so its work counts are moved to this thread's counters.
        let counts = rayon::join(|| work::take(first), || work::take(second));
        work::credit(counts.0);
        work::credit(counts.1);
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
