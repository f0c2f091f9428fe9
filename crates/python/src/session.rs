//! Runs long work without the GIL, while the calling thread minds Ctrl-C and shows progress.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use thumbrule::Monitor;
use thumbrule::host::with_threads;

use crate::error::raised;

const TICK: Duration = Duration::from_millis(100);

/// How to run one call.
#[derive(FromPyObject)]
pub struct Session {
    threads: Option<usize>,
    /// Called with the stage, the work done and all its work.
    progress: Option<Py<PyAny>>,
}

#[derive(Default)]
struct Shared {
    stage: Mutex<(String, u64)>,
    done: AtomicU64,
    cancelled: AtomicBool,
}

impl Monitor for Shared {
    fn begin(&self, stage: &str, work: u64) {
        *self.stage.lock().unwrap_or_else(PoisonError::into_inner) = (stage.to_owned(), work);
        self.done.store(0, Relaxed);
    }

    fn advance(&self, work: u64) {
        self.done.fetch_add(work, Relaxed);
    }

    fn cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }
}

impl Session {
    /// Runs `work` on a pool of its own. After Ctrl-C it is cancelled and not waited for, so the
    /// prompt returns at once even from a step that cannot stop.
    pub fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&dyn Monitor) -> thumbrule::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let shared = Arc::new(Shared::default());
        let (threads, monitor) = (self.threads, shared.clone());
        let (sender, receiver) = mpsc::channel();
        let job = move || sender.send(with_threads(threads, || work(&*monitor))).ok();
        thread::Builder::new().spawn(job)?;
        py.detach(move || {
            loop {
                match receiver.recv_timeout(TICK) {
                    Ok(result) => return result.map_err(raised),
                    Err(RecvTimeoutError::Timeout) => {
                        Python::attach(|py| self.tick(py, &shared))
                            .inspect_err(|_| shared.cancelled.store(true, Relaxed))?
                    }
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(PyRuntimeError::new_err("thumbrule has a bug; see stderr"));
                    }
                }
            }
        })
    }

    fn tick(&self, py: Python<'_>, shared: &Shared) -> PyResult<()> {
        py.check_signals()?;
        let (stage, work) = shared.stage.lock().unwrap_or_else(PoisonError::into_inner).clone();
        if let Some(progress) = self.progress.as_ref().filter(|_| work > 0) {
            progress.call1(py, (stage, shared.done.load(Relaxed), work))?;
        }
        Ok(())
    }
}
