//! One search: everything that is learned for one class from some rows.

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use thumbrule_evidence::Cohort;
use thumbrule_rules::{Counts, Derived, Floors, Metric, Predicate};
use thumbrule_search::{
    Deriving, Found, Plan, Problem, ScoredRule, Search, SearchOptions, Shard, SizeRules,
};
use thumbrule_table::Monitor;

use super::applied::Applied;
use super::comparisons::Genes;
use super::leaks;
use super::options::RulesOptions;
use crate::data::Dataset;
use crate::error::Result;

/// The best precision is that of a few pure rows, and does not last. So a rule must also find this
/// share of the most events that any rule finds within the same limits.
const LEAST_YIELD: f64 = 0.75;

/// The rows and outcomes that one search learns from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Split {
    /// All rows: the final fit.
    All,
    /// The training rows of this one of the folds.
    Fold(usize),
    /// All rows, with the outcomes of this shuffle. Number 0 keeps the real outcomes, so that
    /// the shuffles are compared with a search of the same effort.
    Shuffle(usize),
}

impl Split {
    /// What it searches for. Only the final fit needs more than its best rules.
    pub(super) fn search_options(self, options: &SearchOptions) -> SearchOptions {
        SearchOptions { top: if self == Self::All { options.top } else { 1 }, ..options.clone() }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Fit {
    pub split: Split,
    pub class: usize,
    /// Which of the training floors it kept, and those floors.
    pub margin: usize,
    pub floors: Floors,
    /// The user's derived columns, and those found on this split's rows.
    pub derived: Vec<Derived>,
    /// The names of those that were found.
    pub automatic: Vec<String>,
    pub found: Found,
    /// The best rule of 1, 2, … conditions, where there is one. A shuffle needs none. In a table
    /// of genes, one more place follows for the vote of comparisons.
    pub best: Vec<Option<Applied>>,
    /// The same without automatic derived columns, where it has any and the final fit has too.
    pub plain: Option<Vec<Option<Applied>>>,
    /// Estimated core-seconds of the proof that is planned, if the quick search left one to do.
    pub proof_seconds: Option<f64>,
    pub exact_up_to: usize,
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
    pub fn predicate(&self, scored: &ScoredRule) -> Predicate {
        Predicate::new(scored.rule.clone(), &self.derived)
    }

    /// The size up to which every list is proven.
    pub fn proven_up_to(&self) -> usize {
        self.found.sizes.iter().take_while(|list| list.proven).count()
    }
}

/// The rows, columns and outcomes of one fit.
pub(super) struct Lesson<'a> {
    pub dataset: &'a Dataset,
    pub options: &'a RulesOptions,
    pub split: Split,
    pub class: usize,
    pub rows: &'a [u32],
    /// As it is known from `rows` alone.
    pub cohort: Cow<'a, Cohort>,
    pub columns: Vec<usize>,
    pub events: Vec<bool>,
    pub genes: &'a Genes,
    /// The user's own derived columns.
    pub own: &'a [Derived],
    /// Whether folds are there to choose a margin for the floors.
    pub is_validated: bool,
}

impl Lesson<'_> {
    /// The quick search at each margin, with a plan to prove the sizes that fit `budget`
    /// core-seconds. The final fit proves one margin only, and a fold shares its budget.
    pub fn quick(&self, budget: f64, monitor: &dyn Monitor) -> Result<Vec<Fit>> {
        let search = self.learn(self.options.derives_automatically(), monitor)?;
        if monitor.abandoned() {
            return Ok(Vec::new());
        }
        let margins = self.margins(|floors| {
            let widest = search.with_metric(Metric::Sensitivity).with_floors(floors);
            let lists = widest.run(Plan::QUICK, None, monitor).sizes;
            Ok(lists.iter().filter_map(|list| Some(list.rules.first()?.score)).reduce(f64::max))
        })?;
        let budget = if self.split == Split::All { budget } else { budget / margins.len() as f64 };
        let vote = self.vote(self.options.search.max_conditions);
        let mut fits: Vec<Fit> = Vec::new();
        for (margin, floors) in margins.into_iter().enumerate() {
            let fit = match fits.last().filter(|last| last.floors == floors) {
                Some(same) => same.clone(),
                None => {
                    let mut fit =
                        self.quick_at((&search.with_floors(floors), floors), budget, monitor)?;
                    fit.best.extend(
                        vote.as_ref().map(|of| self.majority_rule(of, floors)).transpose()?,
                    );
                    fit
                }
            };
            fits.push(Fit { margin, ..fit });
        }
        Ok(fits)
    }

    /// The floors to train at. `most` gives the highest sensitivity within some floors.
    pub fn margins(
        &self,
        mut most: impl FnMut(Floors) -> Result<Option<f64>>,
    ) -> Result<Vec<Floors>> {
        let asked = self.options.question(self.class);
        if !self.is_validated {
            return Ok(vec![asked.floors]);
        }
        let mut margins = asked.training_floors(&self.cohort, self.rows);
        if asked.metric == Metric::Precision && asked.floors.min_sensitivity.is_none() {
            for floors in &mut margins {
                let least = |most: f64| (LEAST_YIELD * most * 1e3).floor() / 1e3;
                floors.min_sensitivity = most(*floors)?.map(least);
            }
        }
        Ok(margins)
    }

    /// What the conditions of the final fit are; nothing for any other.
    pub fn scope(&self, search: &Search) -> Scope {
        if self.split != Split::All {
            return Scope::default();
        }
        let singles: Vec<_> = search.singles().collect();
        Scope {
            conditions: search.conditions(),
            singles: singles.iter().filter_map(|(_, counts)| plot_point(counts)).collect(),
            leaks: leaks::near_copies(
                self.dataset,
                &self.columns,
                &self.genes.columns,
                &self.events,
                &singles,
            ),
            ..Scope::default()
        }
    }

    /// A fit with no candidates yet, and no proof to do.
    pub fn fit(&self, floors: Floors, derived: &[Derived], found: Found) -> Fit {
        let automatic = derived.iter().filter(|derived| !self.own.contains(derived));
        Fit {
            split: self.split,
            class: self.class,
            margin: 0,
            floors,
            derived: derived.to_vec(),
            automatic: automatic.map(|derived| derived.name.clone()).collect(),
            plain: None,
            found,
            best: Vec::new(),
            proof_seconds: None,
            exact_up_to: 0,
            scope: Scope::default(),
        }
    }

    fn quick_at(
        &self,
        (search, floors): (&Search, Floors),
        budget: f64,
        monitor: &dyn Monitor,
    ) -> Result<Fit> {
        let found = search.run(Plan::QUICK, None, monitor);
        // Only the final fit reports the time of a proof that it does not plan.
        let seconds = |list: &SizeRules| match self.split {
            _ if monitor.cancelled() => search.exact_seconds(list, 0.0),
            Split::All => search.exact_seconds(list, f64::INFINITY),
            _ if list.proven => 0.0,
            _ => search.exact_seconds(list, budget),
        };
        let each: Vec<f64> = found.sizes.iter().map(seconds).collect();
        let seconds = |up_to: usize| each[..up_to].iter().sum::<f64>();
        let exact_up_to = (1..=each.len()).take_while(|&size| seconds(size) <= budget).count();
        let is_open = found.sizes.iter().any(|list| list.size <= exact_up_to && !list.proven);
        let scope = Scope {
            rule_counts: (1..=each.len()).map(|size| search.rule_count(size)).collect(),
            exact_seconds: seconds(each.len()),
            ..self.scope(search)
        };
        let derived = search.derived();
        let (best, proof_seconds) =
            (self.best(&found, derived)?, is_open.then(|| seconds(exact_up_to)));
        Ok(Fit { best, proof_seconds, exact_up_to, scope, ..self.fit(floors, derived, found) })
    }

    /// The proof that `fit` plans, or one shard of it.
    pub fn prove(&self, fit: &mut Fit, shard: Option<Shard>, monitor: &dyn Monitor) -> Result<()> {
        let plan = Plan { exact_up_to: fit.exact_up_to, shard };
        let search = self.learn(self.options.derives_automatically(), monitor)?;
        if monitor.cancelled() || search.derived() != fit.derived {
            // Learning was cut short, so these are not the conditions that the fit has.
            return Ok(());
        }
        fit.found = search.with_floors(fit.floors).run(plan, Some(&fit.found), monitor);
        fit.best.splice(..fit.found.sizes.len(), self.best(&fit.found, &fit.derived)?);
        Ok(())
    }

    /// The quick search of `fit` again, without automatic derived columns.
    pub fn search_plainly(&self, fit: &mut Fit, monitor: &dyn Monitor) -> Result<()> {
        let found =
            self.learn(false, monitor)?.with_floors(fit.floors).run(Plan::QUICK, None, monitor);
        fit.plain = (!monitor.cancelled()).then(|| self.best(&found, self.own)).transpose()?;
        Ok(())
    }

    fn best(&self, found: &Found, derived: &[Derived]) -> Result<Vec<Option<Applied>>> {
        let (asked, missing) = (self.options.question(self.class), self.options.search.missing);
        let best = |list: &SizeRules| {
            let scored = list.rules.first()?;
            let rule = Predicate::new(scored.rule.clone(), derived);
            match self.split {
                Split::All => Some(Applied::for_model(rule, asked, self.dataset, missing)),
                Split::Fold(_) => Some(Applied::new(rule, scored.counts, self.dataset, missing)),
                Split::Shuffle(_) => None,
            }
        };
        found.sizes.iter().map(|list| best(list).transpose()).collect()
    }

    /// The conditions of these rows, with derived columns of the search's own if `automatic`.
    pub fn learn(&self, automatic: bool, monitor: &dyn Monitor) -> Result<Search> {
        let Self { dataset, columns, events, own, .. } = self;
        // In the table's own order, the search reads memory forwards.
        let mut rows = self.rows.to_vec();
        rows.sort_unstable();
        let weights = self.cohort.weights.as_deref();
        let problem = Problem { table: &dataset.table, columns, rows: &rows, events, weights };
        let options = self.split.search_options(&self.options.search);
        Ok(Search::learn(&problem, Deriving { own, automatic }, &options, monitor)?)
    }
}

fn plot_point(counts: &Counts) -> Option<[u8; 2]> {
    let point = [counts.sensitivity()?, counts.precision()?];
    Some(point.map(|share| (share * 100.0).round() as u8))
}
