use thumbrule_table::{Setting, message};

use crate::error::{Error, Result};

const MAX_THREADS: usize = 4096;

/// Runs `work` on a pool of its own with `threads` threads, or one for each core. Within such a
/// pool it just runs. The global pool is never used, since it hangs in a forked process.
pub fn with_threads<T: Send>(
    threads: Option<usize>,
    work: impl FnOnce() -> Result<T> + Send,
) -> Result<T> {
    if threads.is_some_and(|threads| !(1..=MAX_THREADS).contains(&threads)) {
        return Err(Error::Options(message!(
            "{} must be from 1 to {MAX_THREADS}",
            Setting::Threads
        )));
    }
    if rayon::current_thread_index().is_some() {
        return work();
    }
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0)).build();
    pool.map_err(|cause| Error::Options(message!("cannot start the threads: {cause}")))?
        .install(work)
}
