/// How long work reports its progress and learns that it should stop. Any thread may call it.
pub trait Monitor: Sync {
    /// A stage of `work` units begins. Units are roughly equal in time.
    fn begin(&self, _stage: &str, _work: u64) {}

    /// Another `work` units of the current stage are done.
    fn advance(&self, _work: u64) {}

    /// Whether to stop as soon as possible. Polled often, so it must be cheap.
    fn cancelled(&self) -> bool {
        false
    }

    /// Whether the work is cancelled, and not even its best result so far is wanted.
    fn abandoned(&self) -> bool {
        false
    }
}

/// Ignores progress and never cancels.
#[derive(Clone, Copy, Debug)]
pub struct Silent;

impl Monitor for Silent {}
