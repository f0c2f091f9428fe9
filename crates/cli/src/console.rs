//! Standard output for results; standard error for progress and notes.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressState, ProgressStyle};
use serde::Serialize;
use signal_hook::consts::SIGINT;
use thumbrule::table::escaped;
use thumbrule::{Message, Monitor};

use crate::flags::flag;

/// Writes a line to standard error, which may be closed.
pub fn say(kind: &str, message: &impl Display) {
    writeln!(io::stderr(), "{kind}: {}", printable(&message.to_string())).ok();
}

pub fn notes<'a>(notes: impl IntoIterator<Item = &'a Message>) {
    notes.into_iter().for_each(|note| say("note", &escaped(&note.spelt(flag))));
}

pub fn print_text(text: &str) -> io::Result<()> {
    let mut out = io::stdout().lock();
    out.write_all(printable(text).as_bytes())?;
    out.flush()
}

pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    serde_json::to_writer_pretty(&mut out, value)?;
    writeln!(out)?;
    out.flush()
}

/// Keeps a table's text from steering the terminal.
fn printable(text: &str) -> String {
    text.split('\n').map(escaped).collect::<Vec<_>>().join("\n")
}

/// A progress bar, shown on a terminal only, and Ctrl-C. A second Ctrl-C ends the program.
pub struct Progress {
    bar: ProgressBar,
    interrupted: Arc<AtomicBool>,
}

impl Progress {
    pub fn start() -> io::Result<Self> {
        let interrupted = Arc::new(AtomicBool::new(false));
        signal_hook::flag::register_conditional_shutdown(SIGINT, 130, interrupted.clone())?;
        signal_hook::flag::register(SIGINT, interrupted.clone())?;
        let style = ProgressStyle::with_template("{msg} [{bar:30}] {percent}%{left}");
        let style =
            style.map_err(io::Error::other)?.progress_chars("=> ").with_key("left", time_left);
        Ok(Self { bar: ProgressBar::no_length().with_style(style), interrupted })
    }
}

/// Units of work take equally long, so the pace of the whole stage tells best.
fn time_left(state: &ProgressState, out: &mut dyn std::fmt::Write) {
    let (done, spent) = (f64::from(state.fraction()), state.elapsed().as_secs_f64());
    if let (true, Ok(left)) =
        (spent > 0.5, Duration::try_from_secs_f64(spent * (1.0 - done) / done))
    {
        write!(out, ", {} left", HumanDuration(left)).ok();
    }
}

impl Monitor for Progress {
    fn begin(&self, stage: &str, work: u64) {
        self.bar.set_length(work);
        self.bar.reset();
        self.bar.set_message(stage.to_owned());
    }

    fn advance(&self, work: u64) {
        self.bar.inc(work);
    }

    fn cancelled(&self) -> bool {
        self.interrupted.load(Relaxed)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
