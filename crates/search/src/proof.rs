//! The two routes to a proof, and the choice between them. It follows from the data and the bar
//! alone, so every shard makes the same one.

use std::cell::OnceCell;

use thumbrule_table::Monitor;

use crate::bound::Layout;
use crate::exact::Exact;
use crate::judge::Judge;
use crate::parts::{Lists, Parts};
use crate::survivors::{Outlook, outlook};
use crate::workload::CYCLES_PER_SECOND;
use crate::{Search, Shard};

/// A way to prove. Both give the same rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// Bound every subset.
    Bounds,
    /// Build rules from the parts that make few mistakes, unless blanks are omitted.
    Parts,
}

/// Parts are not tried where bounding takes less than this, or where they would take longer.
const SECONDS_FOR_PARTS: (f64, f64) = (0.05, 1e4);
/// What the estimate for parts may take: a share of the time that it could save, and seconds.
const PATIENCE: (f64, f64) = (0.1, 0.1);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Estimate {
    route: Route,
    pub seconds: f64,
}

pub(crate) struct Prover<'a> {
    search: &'a Search,
    layout: OnceCell<Layout>,
}

/// A proof of one size, ready to run.
pub(crate) enum Proof<'a> {
    Bounds(Exact<'a>),
    /// With the work of each task.
    Parts(Parts<'a>, Shard, u64),
}

impl<'a> Prover<'a> {
    pub fn new(search: &'a Search) -> Self {
        Self { search, layout: OnceCell::new() }
    }

    fn lists(&self) -> &'a Lists {
        self.search.lists.get_or_init(|| Lists::new(&self.search.space))
    }

    fn splits(&self) -> Vec<u32> {
        (0..self.search.splits() as u32).collect()
    }

    /// The faster route, and its core-seconds. Where both take over `limit`, it may be either.
    pub fn estimate(&self, judge: &Judge<'_>, limit: f64) -> Estimate {
        let mut seconds = self.search.workload.exact_seconds(judge.size);
        if judge.size > 1 && seconds <= limit {
            let Outlook { passes, survivors } = outlook(judge, &self.splits());
            let bounding =
                passes.map(|passes| passes * self.search.workload.bound_seconds(judge.size));
            seconds = bounding.unwrap_or(seconds) + survivors;
        }
        let bounds = Estimate { route: Route::Bounds, seconds };
        if judge.size == 1 || judge.space.omits_rows() || judge.space.splits.is_empty() {
            return bounds;
        }
        if let Some(route) = self.search.route {
            return Estimate { route, seconds };
        }
        let limit = seconds.min(limit).min(SECONDS_FOR_PARTS.1);
        let least = Lists::least_cycles(judge.space, judge.size) / CYCLES_PER_SECOND;
        if seconds < SECONDS_FOR_PARTS.0 || 2.0 * least > limit {
            return bounds;
        }
        let patience = (PATIENCE.0 * limit).min(PATIENCE.1);
        let [limit, patience] = [limit, patience].map(|seconds| seconds * CYCLES_PER_SECOND);
        let by_parts =
            least + Parts::new(self.lists(), judge).cycles(limit, patience) / CYCLES_PER_SECOND;
        if by_parts < seconds {
            Estimate { route: Route::Parts, seconds: by_parts }
        } else {
            bounds
        }
    }

    pub fn proof<'b>(
        &'b self,
        judge: &'b Judge<'b>,
        estimate: Estimate,
        shard: Shard,
    ) -> Proof<'b> {
        match estimate.route {
            Route::Bounds => {
                let layout = self.layout.get_or_init(|| Layout::new(judge.space, self.splits()));
                Proof::Bounds(Exact::new(layout, judge, shard))
            }
            Route::Parts => {
                let parts = Parts::new(self.lists(), judge);
                let each =
                    estimate.seconds * CYCLES_PER_SECOND / parts.tasks(Shard::WHOLE).max(1) as f64;
                Proof::Parts(parts, shard, (each / 1000.0) as u64 + 1)
            }
        }
    }
}

impl Proof<'_> {
    /// In thousands of cycles.
    pub fn work(&self) -> u64 {
        match self {
            Self::Bounds(exact) => exact.work(),
            Self::Parts(parts, shard, each) => parts.tasks(*shard) as u64 * each,
        }
    }

    /// Returns whether it finished. `advance` gets the work as it is done.
    pub fn run(&self, monitor: &dyn Monitor, advance: impl Fn(u64) + Sync) -> bool {
        match self {
            Self::Bounds(exact) => exact.run(monitor, advance),
            Self::Parts(parts, shard, each) => parts.run(*shard, monitor, || advance(*each)),
        }
    }
}
