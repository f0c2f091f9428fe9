//! The search for the best rules of each size.
//!
//! A subset of splits faces three tests, each dearer and sharper than the last: the sum of its
//! positive cells (`bound`), its best formula under linear gains (`sieve`), and exact
//! scoring (`judge`). The first two only ever discard what the third would.

mod bound;
mod error;
mod exact;
mod found;
mod judge;
mod learn;
mod objective;
mod options;
mod parts;
mod proof;
mod quick;
mod score;
mod space;
mod survivors;
mod workload;

use std::sync::{Arc, OnceLock};

use thumbrule_rules::{Condition, Counts, Derived, Floors, Metric};
use thumbrule_table::{Monitor, Silent};

pub use bound::InstructionSet;
pub use error::SearchError;
pub use found::{Found, ScoredRule, SizeRules};
pub use learn::genes::{Pair, RowRanks};
pub use options::{
    Deriving, Direction, MAX_CONDITIONS, MAX_CUTS, MAX_TOP, Missing, Plan, Problem, SearchOptions,
    Shard,
};
pub use proof::Route;
pub use score::{Form, MAX_ITEMS, MAX_POINTS, ScoreOptions, Scorecard, Scorecards};

use judge::{Candidate, Judge, Ranking, Shapes};
use objective::Objective;
use parts::Lists;
use proof::{Proof, Prover};
use quick::{BEAM, Quick};
use space::Space;
use workload::Workload;

/// The conditions learned from some training rows, ready to be searched.
#[derive(Clone, Debug)]
pub struct Search {
    space: Arc<Space>,
    objective: Objective,
    workload: Workload,
    lists: Arc<OnceLock<Lists>>,
    route: Option<Route>,
    sizes: usize,
    top: usize,
}

/// The best rules of one size so far.
struct Leaders {
    best: Vec<Candidate>,
    proven: bool,
}

impl Search {
    /// As [`Self::learn`], with no derived columns and no way to cancel.
    pub fn prepare(problem: &Problem<'_>, options: &SearchOptions) -> Result<Self, SearchError> {
        Self::learn(problem, Deriving::default(), options, &Silent)
    }

    /// Learns the conditions from the training rows, on the current thread pool. The same
    /// arguments always give the same conditions, except that cancelling leaves some out.
    pub fn learn(
        problem: &Problem<'_>,
        deriving: Deriving<'_>,
        options: &SearchOptions,
        monitor: &dyn Monitor,
    ) -> Result<Self, SearchError> {
        options.check()?;
        let space = learn::conditions(problem, deriving, options, monitor)?;
        Ok(Self {
            objective: Objective::new(options.metric, options.floors),
            workload: Workload::new(&space, options.metric),
            space: Arc::new(space),
            lists: Arc::default(),
            route: None,
            sizes: options.max_conditions,
            top: options.top,
        })
    }

    /// The definitions of the derived columns that conditions may ask about.
    pub fn derived(&self) -> &[Derived] {
        &self.space.derived
    }

    /// The same conditions, searched by another metric.
    #[must_use]
    pub fn with_metric(&self, metric: Metric) -> Self {
        let objective = Objective::new(metric, self.objective.floors);
        Self { objective, workload: Workload::new(&self.space, metric), ..self.clone() }
    }

    /// The same search under other floors. The conditions are shared, not learned again.
    #[must_use]
    pub fn with_floors(&self, floors: Floors) -> Self {
        Self { objective: Objective::new(self.objective.metric, floors), ..self.clone() }
    }

    /// Uses `set` instead of the fastest instruction set.
    #[must_use]
    pub fn using(mut self, set: InstructionSet) -> Self {
        Arc::make_mut(&mut Arc::make_mut(&mut self.space).training).level = set.level;
        self
    }

    /// Proves by `route`, and not by the one that is estimated to be faster.
    #[must_use]
    pub fn taking(self, route: Route) -> Self {
        Self { route: Some(route), ..self }
    }

    /// The number of conditions.
    pub fn conditions(&self) -> usize {
        self.space.conditions.len()
    }

    /// The conditions, in the order that breaks ties.
    pub fn condition_list(&self) -> Vec<Condition> {
        (0..self.conditions() as u32).map(|number| self.space.condition(number)).collect()
    }

    /// The number of distinct ways in which the conditions part the rows.
    pub fn splits(&self) -> usize {
        self.space.splits.len()
    }

    /// The number of rules with `size` conditions, before any constraint.
    pub fn rule_count(&self, size: usize) -> f64 {
        let factor =
            |taken: usize| self.conditions().saturating_sub(taken) as f64 / (taken + 1) as f64;
        let subsets: f64 = (0..size).map(factor).product();
        subsets.round() * Shapes::of_size(size).formulas.len() as f64
    }

    /// Roughly the time that one core needs to prove the size of `list`, which the quick search
    /// found. It comes from the work, and never from the clock.
    /// Any time over `limit` is rougher still.
    pub fn exact_seconds(&self, list: &SizeRules, limit: f64) -> f64 {
        let judge = self.judge(list.size, self.top, &self.resume(list).best);
        Prover::new(self).estimate(&judge, limit).seconds
    }

    /// The column and the counts of every single condition, whether or not it meets the floors.
    pub fn singles(&self) -> impl Iterator<Item = (&str, Counts)> {
        self.space.conditions.iter().map(|condition| {
            let [unmet, met, ..] = self.space.cells(&[condition.side]);
            let column = self.space.columns[condition.column as usize].name();
            (column, objective::counts(met, met + unmet, self.space.training.unit))
        })
    }

    /// Searches on the current thread pool. If cancelled, returns the best rules so far.
    ///
    /// `warm` is what [`Plan::QUICK`] found for this same search; it saves finding that again.
    pub fn run(&self, plan: Plan, warm: Option<&Found>, monitor: &dyn Monitor) -> Found {
        let prover = Prover::new(self);
        let mut leaders =
            match warm.filter(|warm| warm.sizes.len() == self.sizes && warm.sizes[0].proven) {
                Some(warm) => warm.sizes.iter().map(|list| self.resume(list)).collect(),
                None => self.warm_up(plan, &prover, monitor),
            };
        let unproven = (1..).zip(&mut leaders).take(plan.exact_up_to).filter(|(_, s)| !s.proven);
        let (judges, open): (Vec<Judge<'_>>, Vec<&mut Leaders>) = unproven
            .map(|(size, leaders)| (self.judge(size, self.top, &leaders.best), leaders))
            .unzip();
        if !judges.is_empty() && !monitor.cancelled() {
            let shard = plan.shard.unwrap_or(Shard::WHOLE);
            let proof = |judge| prover.proof(judge, prover.estimate(judge, f64::INFINITY), shard);
            let proofs = Vec::from_iter(judges.iter().map(proof));
            monitor.begin("Proving", proofs.iter().map(Proof::work).sum());
            for ((proof, judge), leaders) in proofs.iter().zip(&judges).zip(open) {
                leaders.proven = proof.run(monitor, |work| monitor.advance(work));
                leaders.best = judge.ranking().best_first();
            }
        }
        let listed = |(size, Leaders { best, proven })| {
            let rules = best
                .into_iter()
                .take(self.top)
                .map(|r| ScoredRule::new(&self.space, self.objective.metric, r));
            SizeRules { size, proven, rules: rules.collect() }
        };
        Found { sizes: (1..).zip(leaders).map(listed).collect() }
    }

    fn judge(&self, size: usize, capacity: usize, best: &[Candidate]) -> Judge<'_> {
        let ranking = Ranking::new(self.objective, capacity, best.iter().copied());
        Judge::new(&self.space, size, self.space.constraints.required.len(), ranking)
    }

    fn resume(&self, list: &SizeRules) -> Leaders {
        let is_ours = |scored: &&ScoredRule| {
            let named = scored.rule.conditions();
            scored.rank.conditions.iter().all(|&number| {
                (number as usize) < self.conditions()
                    && named.contains(&&self.space.condition(number))
            })
        };
        let best = Vec::from_iter(list.rules.iter().filter(is_ours).map(|scored| scored.rank));
        Leaders { proven: list.proven && best.len() == list.rules.len(), best }
    }

    /// The quick search of every size, which proves the sizes where that is as cheap.
    fn warm_up(&self, plan: Plan, prover: &Prover<'_>, monitor: &dyn Monitor) -> Vec<Leaders> {
        /// The share of a proof's time that is worth spending to raise its bar first.
        const WARM_SHARE: f64 = 0.05;
        /// The seconds of a proof that is too short to gain from many seeds.
        const BRIEF: f64 = 0.03;
        let quick = Quick::new(&self.space, monitor);
        let (mut lists, mut proven) = (Vec::<Vec<Candidate>>::new(), Vec::new());
        for size in 1..=self.sizes {
            let (proof, allowed) =
                (self.workload.exact_seconds(size), self.workload.quick_seconds());
            let cheap = proof <= allowed;
            let warms_a_proof = cheap || plan.exact_up_to >= self.sizes;
            // Smaller rules seed the next size, and few will do where the bar is soon found anyway.
            let seeds = match self.workload.exact_seconds(self.sizes) {
                _ if warms_a_proof && size == self.sizes => 1,
                largest if largest <= BRIEF => BEAM / 8,
                _ => BEAM,
            };
            let judge = self.judge(size, self.top.max(seeds), &[]);
            proven.push(if self.splits() == 0 || size < judge.required {
                true
            } else if size == 1 {
                quick.singles(&judge)
            } else {
                let seconds = if warms_a_proof { allowed.min(proof * WARM_SHARE) } else { allowed };
                quick.search(&judge, &lists, self.workload.effort(size, seconds));
                // The bar decides the rest of the time, and a size that looked cheap may overrun.
                let limit = if cheap { 4.0 * allowed } else { allowed };
                let estimate =
                    prover.estimate(&judge, if monitor.cancelled() { 0.0 } else { limit });
                estimate.seconds <= limit
                    && !monitor.cancelled()
                    && prover.proof(&judge, estimate, Shard::WHOLE).run(monitor, |_| ())
            });
            lists.push(judge.ranking().best_first());
        }
        lists.into_iter().zip(proven).map(|(best, proven)| Leaders { best, proven }).collect()
    }
}
