use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use thumbrule_table::Monitor;

use super::result::Stop;
use crate::error::{Error, Result};

/// The caller's monitor, and the time limit.
#[derive(Clone, Copy)]
pub(crate) struct Watch<'a> {
    pub monitor: &'a dyn Monitor,
    pub deadline: Option<Instant>,
}

impl<'a> Watch<'a> {
    /// Why work should stop now, if it should.
    pub fn stop(&self) -> Option<Stop> {
        if self.monitor.cancelled() {
            return Some(Stop::Interrupted);
        }
        self.deadline.filter(|&deadline| Instant::now() >= deadline).map(|_| Stop::TimeLimit)
    }

    /// What `work` gives, or `None` if the time limit cuts it short.
    pub fn in_time<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<Option<T>> {
        let done = if self.stop().is_some() { Err(Error::Cancelled) } else { work() };
        match done {
            Err(Error::Cancelled) if self.stop() == Some(Stop::TimeLimit) => Ok(None),
            done => done.map(Some),
        }
    }

    /// A monitor for one search, which is `share` units of the caller's current stage.
    pub fn part(self, share: u64) -> Part<'a> {
        let [work, done, reported] = [1, 0, 0].map(AtomicU64::new);
        Part { watch: self, share, work, done, reported }
    }
}

/// Passes the progress of one search on, as a share of a longer stage.
pub(crate) struct Part<'a> {
    watch: Watch<'a>,
    share: u64,
    work: AtomicU64,
    done: AtomicU64,
    reported: AtomicU64,
}

impl Part<'_> {
    fn reach(&self, position: u64) {
        let before = self.reported.fetch_max(position, Relaxed);
        if position > before {
            self.watch.monitor.advance(position - before);
        }
    }
}

impl Monitor for Part<'_> {
    fn begin(&self, _stage: &str, work: u64) {
        self.work.store(work.max(1), Relaxed);
        self.done.store(0, Relaxed);
    }

    fn advance(&self, work: u64) {
        let done = (self.done.fetch_add(work, Relaxed) + work) as f64;
        let fraction = (done / self.work.load(Relaxed) as f64).min(1.0);
        self.reach((fraction * self.share as f64) as u64);
    }

    fn cancelled(&self) -> bool {
        self.watch.stop().is_some()
    }
}

impl Drop for Part<'_> {
    fn drop(&mut self) {
        self.reach(self.share);
    }
}

/// For a run within a run, which must keep the outer one's time limit.
impl Monitor for Watch<'_> {
    fn begin(&self, _stage: &str, work: u64) {
        self.monitor.begin("Score", work);
    }

    fn advance(&self, work: u64) {
        self.monitor.advance(work);
    }

    fn cancelled(&self) -> bool {
        self.stop().is_some()
    }
}
