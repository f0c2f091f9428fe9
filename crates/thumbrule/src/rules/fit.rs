//! One search: everything that is learned for one class from one split.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use thumbrule_rules::{Counts, Derived, Predicate};
use thumbrule_search::best_derived;
use thumbrule_search::{Found, Plan, Problem, ScoredRule, Search, SearchOptions, Shard};
use thumbrule_table::Monitor;

use super::{Split, Strategy, Study, leaks};
use crate::Result;

/// Core-seconds that `auto` may plan for the final fits together.
const FINAL_BUDGET: f64 = 24.0;
/// The same for all folds, and again for all shuffles, as a share of the final budget.
const OTHER_SHARE: f64 = 0.25;
/// The share of a time limit that takes the place of the final budget.
const LIMIT_SHARE: f64 = 0.7;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Fit {
    pub split: Split,
    pub class: usize,
    /// The user's derived columns, and those found on this split's rows.
    pub derived: Vec<Derived>,
    pub found: Found,
    /// Whether the plan goes beyond what the quick search proved.
    pub needs_proof: bool,
    pub planned_seconds: f64,
    exact_up_to: usize,
    /// For the final fit only.
    pub scope: Scope,
}

/// What a search covered.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Scope {
    pub conditions: usize,
    /// The number of rules of each size.
    pub rule_counts: Vec<f64>,
    /// Estimated core-seconds to prove every size.
    pub exact_seconds: f64,
    /// Sensitivity and precision of the single conditions, in whole percent.
    pub singles: BTreeSet<[u8; 2]>,
    /// Columns that nearly equal the class.
    pub leaks: BTreeSet<String>,
}

impl Fit {
    pub fn quick(study: &Study, split: Split, class: usize, monitor: &dyn Monitor) -> Result<Self> {
        let lesson = Lesson::new(study, split, class);
        let mut derived = study.derived.clone();
        derived.extend(lesson.automatic_columns(monitor));
        let search = lesson.prepare(&derived)?;
        let found = search.run(Plan::QUICK, None, monitor);
        let sizes = 1..=study.options.search.max_conditions;
        let each: Vec<f64> = found.sizes.iter().map(|list| search.exact_seconds(list)).collect();
        let seconds = |up_to: usize| each[..up_to].iter().sum::<f64>();
        let budget = budget(study, split)?;
        let exact_up_to = sizes.clone().take_while(|&size| seconds(size) <= budget).count();
        let mut scope = Scope::default();
        if split == Split::All {
            let singles: Vec<_> = search.singles().collect();
            scope = Scope {
                conditions: search.conditions(),
                rule_counts: sizes.clone().map(|size| search.rule_count(size)).collect(),
                exact_seconds: seconds(*sizes.end()),
                singles: singles.iter().filter_map(|(_, counts)| plot_point(counts)).collect(),
                leaks: leaks::near_copies(
                    &study.dataset,
                    &lesson.columns,
                    &lesson.events,
                    &singles,
                ),
            };
        }
        let needs_proof = found.sizes.iter().any(|list| list.size <= exact_up_to && !list.proven);
        let planned_seconds = seconds(exact_up_to);
        Ok(Self { split, class, derived, found, needs_proof, planned_seconds, exact_up_to, scope })
    }

    pub fn prove(
        &mut self,
        study: &Study,
        shard: Option<Shard>,
        monitor: &dyn Monitor,
    ) -> Result<()> {
        let search = Lesson::new(study, self.split, self.class).prepare(&self.derived)?;
        let plan = Plan { exact_up_to: self.exact_up_to, shard };
        self.found = search.run(plan, Some(&self.found), monitor);
        Ok(())
    }

    pub fn predicate(&self, scored: &ScoredRule) -> Predicate {
        Predicate::new(scored.rule.clone(), &self.derived)
    }

    /// The best rule of 1, 2, … conditions, where there is one.
    pub fn best_of_each_size(&self) -> impl Iterator<Item = Option<(Predicate, &ScoredRule)>> {
        let best = self.found.sizes.iter().map(|list| list.rules.first());
        best.map(|best| best.map(|scored| (self.predicate(scored), scored)))
    }

    /// The size up to which every list is proven.
    pub fn proven_up_to(&self) -> usize {
        self.found.sizes.iter().take_while(|list| list.proven).count()
    }
}

/// What `split` searches for. Only the final fit needs more than its best rules.
pub(super) fn search_options(options: &SearchOptions, split: Split) -> SearchOptions {
    SearchOptions { top: if split == Split::All { options.top } else { 1 }, ..options.clone() }
}

/// The core-seconds that one fit of `split` may plan to spend on proofs.
fn budget(study: &Study, split: Split) -> Result<f64> {
    let options = &study.options;
    let all = match options.strategy {
        Strategy::Quick => return Ok(-1.0),
        Strategy::Exact => return Ok(f64::INFINITY),
        Strategy::Auto => options.time_limit.map_or(FINAL_BUDGET, |limit| limit * LIMIT_SHARE),
    };
    let share = match split {
        Split::All => 1.0,
        Split::Fold(_) => OTHER_SHARE / study.folds.len() as f64,
        Split::Shuffle(_) => OTHER_SHARE / (options.shuffles + 1) as f64,
    };
    Ok(all * share / study.dataset.classes()?.with_rules().len() as f64)
}

fn plot_point(counts: &Counts) -> Option<[u8; 2]> {
    let point = [counts.sensitivity()?, counts.precision()?];
    Some(point.map(|share| (share * 100.0).round() as u8))
}

/// The rows, columns and outcomes of one fit.
struct Lesson<'a> {
    study: &'a Study,
    split: Split,
    columns: Vec<usize>,
    events: Vec<bool>,
}

impl<'a> Lesson<'a> {
    fn new(study: &'a Study, split: Split, class: usize) -> Self {
        let dataset = &study.dataset;
        let mut columns = dataset.predictors.clone();
        if let Some((_, shortlist)) = study.shortlists.iter().find(|(of, _)| *of == split) {
            let shortlist: BTreeSet<&usize> = shortlist.iter().collect();
            let required = &study.options.search.required;
            let is_required =
                |at: usize| required.iter().any(|name| name == dataset.table.columns()[at].name());
            columns.retain(|at| shortlist.contains(at) || is_required(*at));
        }
        let events = study.classes(split).iter().map(|&of| of as usize == class).collect();
        Self { study, split, columns, events }
    }

    fn problem(&self) -> Problem<'_> {
        let dataset = &self.study.dataset;
        Problem {
            table: &dataset.table,
            columns: &self.columns,
            rows: self.study.rows(self.split),
            events: &self.events,
            weights: dataset.cohort.weights.as_deref(),
        }
    }

    fn automatic_columns(&self, monitor: &dyn Monitor) -> Vec<Derived> {
        if !self.study.options.derives_automatically() {
            return Vec::new();
        }
        let (problem, search) = (self.problem(), &self.study.options.search);
        // Arithmetic would be a way round a fixed direction or the user's own cuts.
        let is_free = |&at: &usize| {
            let name = problem.table.columns()[at].name();
            !search.directions.contains_key(name) && !search.own_cuts.contains_key(name)
        };
        let columns: Vec<usize> = self.columns.iter().copied().filter(is_free).collect();
        let mut found =
            best_derived(&Problem { columns: &columns, ..problem }, search.metric, monitor);
        let is_own = |new: &Derived| {
            self.study
                .derived
                .iter()
                .any(|own| own.expression == new.expression || own.name == new.name)
        };
        found.retain(|new| !is_own(new));
        found
    }

    fn prepare(&self, derived: &[Derived]) -> Result<Search> {
        let problem = self.problem();
        let mut options = search_options(&self.study.options.search, self.split);
        let (mut table, mut columns) = (problem.table.clone(), self.columns.clone());
        for column in derived {
            let sources = column.expression.columns().into_iter().map(str::to_owned).collect();
            options.sources.insert(column.name.clone(), sources);
            columns.push(table.columns().len());
            table = table.extended([column.compute(problem.table)?])?;
        }
        // In the table's own order, the search reads memory forwards.
        let mut rows = problem.rows.to_vec();
        rows.sort_unstable();
        Ok(Search::prepare(
            &Problem { table: &table, columns: &columns, rows: &rows, ..problem },
            &options,
        )?)
    }
}
