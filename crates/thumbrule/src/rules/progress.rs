use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::time::Instant;

use thumbrule_table::Monitor;

use super::result::Stop;
use crate::error::{Error, Result};

/// A monitor that stays cancelled once it has been. Each step that stops early relies on the next
/// to see why.
pub(crate) struct Latched<'a>(&'a dyn Monitor, AtomicBool);

impl<'a> Latched<'a> {
    pub fn new(monitor: &'a dyn Monitor) -> Self {
        Self(monitor, AtomicBool::new(false))
    }
}

impl Monitor for Latched<'_> {
    fn begin(&self, stage: &str, work: u64) {
        self.0.begin(stage, work);
    }

    fn advance(&self, work: u64) {
        self.0.advance(work);
    }

    fn cancelled(&self) -> bool {
        if self.0.cancelled() {
            self.1.store(true, Relaxed);
        }
        self.1.load(Relaxed)
    }

    fn abandoned(&self) -> bool {
        self.0.abandoned()
    }
}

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
        Part { watch: self, share, work, done, reported, is_expendable: false }
    }
}

/// Passes the progress of one search on, as a share of a longer stage.
pub(crate) struct Part<'a> {
    watch: Watch<'a>,
    share: u64,
    /// Whether its result is of no use unless it is whole.
    is_expendable: bool,
    work: AtomicU64,
    done: AtomicU64,
    reported: AtomicU64,
}

impl Part<'_> {
    pub fn expendable(mut self, is_expendable: bool) -> Self {
        self.is_expendable = is_expendable;
        self
    }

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

    fn abandoned(&self) -> bool {
        self.is_expendable && self.cancelled() || self.watch.monitor.abandoned()
    }
}

impl Drop for Part<'_> {
    fn drop(&mut self) {
        self.reach(self.share);
    }
}

/// For a run within a run, which keeps the outer one's time limit and is of no use if cut short.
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

    fn abandoned(&self) -> bool {
        self.cancelled()
    }
}
