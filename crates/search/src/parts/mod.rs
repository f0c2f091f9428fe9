//! The exact search where the bar is high. A rule that may make few mistakes has parts that make
//! few, so most conditions and pairs are dropped with bitsets before any subset is formed.

mod allowance;
mod errors;
mod frames;
mod walk;

use fearless_simd::dispatch;
use thumbrule_table::{Monitor, Silent};

use crate::Shard;
use crate::judge::{Judge, scattered, share_out};
use crate::space::Space;
use allowance::Lightest;
use errors::Errors;
use frames::Frame;
use walk::{Mode, Walk, prefix_cycles};

/// For each row, to work out the mistakes that the bar allows.
const ALLOWANCE_CYCLES: f64 = 1000.0;

/// The conditions of a space, as this search needs them.
#[derive(Debug)]
pub(crate) struct Lists {
    by_key: Vec<Errors>,
    lightest: Lightest,
}

impl Lists {
    pub fn new(space: &Space) -> Self {
        Self { by_key: Errors::sorted(space), lightest: Lightest::new(&space.training) }
    }

    /// The least that a search costs.
    pub fn least_cycles(space: &Space, size: usize) -> f64 {
        let (sides, words) = (space.conditions.len() as f64, space.training.len().div_ceil(64));
        let prefixes = sides.powi(size as i32 - 2) * Frame::all(size).len() as f64 / 4.0;
        (prefixes + 6.0 * sides) * prefix_cycles(words)
            + ALLOWANCE_CYCLES * space.training.len() as f64
    }
}

pub(crate) struct Parts<'a> {
    lists: &'a Lists,
    judge: &'a Judge<'a>,
    /// Each shape, with the ranks of the first conditions that it can have. A pair has none.
    starts: Vec<(&'static Frame, Vec<Option<u32>>)>,
}

impl<'a> Parts<'a> {
    pub fn new(lists: &'a Lists, judge: &'a Judge<'a>) -> Self {
        let mut walk = Walk::new(lists, judge, Mode::Search, &Silent);
        let starts = Frame::all(judge.size).iter().map(|frame| {
            let firsts = dispatch!(judge.space.training.level, _simd => walk.firsts(frame));
            (frame, firsts)
        });
        Self { lists, judge, starts: starts.collect() }
    }

    /// The cycles that the search would take at the present bar, from a fixed sample of its work.
    /// Infinite if they pass `limit`, or if the sample alone takes more than `patience`.
    pub fn cycles(&self, limit: f64, patience: f64) -> f64 {
        let mut walk = Walk::new(self.lists, self.judge, Mode::Sample { limit, patience }, &Silent);
        for (frame, firsts) in &self.starts {
            for (at, weight) in walk.picks(0..firsts.len()) {
                let level = self.judge.space.training.level;
                if !dispatch!(level, simd => walk.start(simd, frame, firsts[at], weight)) {
                    return f64::INFINITY;
                }
            }
        }
        walk.cycles
    }

    /// How many tasks a shard has.
    pub fn tasks(&self, shard: Shard) -> usize {
        (shard.index..self.all_tasks()).step_by(shard.count).len()
    }

    fn all_tasks(&self) -> usize {
        self.starts.iter().map(|(_, firsts)| firsts.len()).sum()
    }

    /// Returns whether it finished. `advance` is called after each task.
    pub fn run(&self, shard: Shard, monitor: &dyn Monitor, advance: impl Fn() + Sync) -> bool {
        let with_frame = |&(frame, ref firsts): &(_, Vec<_>)| {
            firsts.clone().into_iter().map(move |first| (frame, first))
        };
        let tasks = Vec::from_iter(self.starts.iter().flat_map(with_frame));
        let own = (shard.index..tasks.len()).step_by(shard.count);
        let (level, advance) = (self.judge.space.training.level, &advance);
        share_out(own.map(|place| tasks[scattered(place, tasks.len())]), || {
            let mut walk = Walk::new(self.lists, self.judge, Mode::Search, monitor);
            move |(frame, first)| {
                dispatch!(level, simd => walk.start(simd, frame, first, 1.0))
                    .then(advance)
                    .is_some()
            }
        })
    }
}
