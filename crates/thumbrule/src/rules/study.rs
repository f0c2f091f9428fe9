//! Plans the searches of one run, and runs them.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use thumbrule_evidence::{Cohort, Fold, folds, shuffled};
use thumbrule_rules::Derived;
use thumbrule_search::{Missing, ScoreOptions, Shard};
use thumbrule_table::{Monitor, Setting, Table, message};

use super::applied::Applied;
use super::comparisons::Genes;
use super::conclusion::{Background, conclude};
use super::fit::{Fit, Lesson, Split};
use super::options::{ReferenceChoice, RulesOptions, Strategy};
use super::outcome::settle_margins;
use super::progress::{Latched, Watch};
use super::result::{RulesResult, Stop};
use crate::data::{Dataset, Goal, Strata};
use crate::error::{Error, Result};
use crate::model::{absent_labels, typed_rule};
use crate::pool::with_threads;

/// Core-seconds that `auto` may plan for the final fits together.
const FINAL_BUDGET: f64 = 24.0;
/// The same for all folds, and again for all shuffles, as a share of the final budget.
const OTHER_SHARE: f64 = 0.25;
/// The share of a time limit that takes the place of the final budget.
const LIMIT_SHARE: f64 = 0.7;
/// Units of progress for one quick search, and for one core-second of exact search.
const PROGRESS_UNITS: f64 = 10_000.0;

/// Finds the best rules for the target of `table`, and how they hold on unseen rows: those of
/// `test` if it is given, and else those held out by cross-validation.
pub fn find_rules(
    table: &Table,
    test: Option<&Table>,
    options: &RulesOptions,
    monitor: &dyn Monitor,
) -> Result<RulesResult> {
    let started = Instant::now();
    with_threads(options.threads, || {
        Study::new(table, test, options)?.started_at(started).run(monitor)
    })
}

/// As [`find_rules`], but it fits the point score of `options.score`, or else the default one.
pub fn find_score(
    table: &Table,
    test: Option<&Table>,
    options: &RulesOptions,
    monitor: &dyn Monitor,
) -> Result<RulesResult> {
    let score = Some(options.score.unwrap_or_default());
    find_rules(table, test, &RulesOptions { score, ..options.clone() }, monitor)
}

/// A checked table and options, ready to search. [`Work`](crate::Work) splits it into shards.
#[derive(Clone, Debug)]
pub struct Study {
    pub(crate) dataset: Dataset,
    pub(crate) folds: Vec<Fold>,
    pub(super) background: Background,
    /// The user's own derived columns.
    derived: Vec<Derived>,
    genes: Genes,
    /// The columns that each split may use, where not all predictors.
    shortlists: Vec<(Split, BTreeSet<usize>)>,
    started: Option<Instant>,
}

impl Study {
    /// Checks the options against the table, and deals the folds.
    pub fn new(table: &Table, test: Option<&Table>, options: &RulesOptions) -> Result<Self> {
        options.check()?;
        let mut data = options.data.clone();
        data.keep
            .extend(options.search.required.iter().filter(|c| table.get(c).is_some()).cloned());
        let prepare = || Dataset::prepare(table, test, &data, Goal::Classes);
        let mut dataset = with_threads(options.threads, prepare)?;
        let classes = dataset.classes()?.clone();
        if options.score.is_some() && classes.event.is_none() {
            let count = classes.labels.len();
            return Err(Error::Options(message!(
                "the target has {count} classes. Only binary classification is supported. Name the \
                 score's event with {}",
                Setting::Positive
            )));
        }
        let folds = folds(&dataset.cohort, &options.validation, &mut dataset.notes)?;
        let derived = own_derived(&dataset.table, options)?;
        let mut compared = Vec::new();
        for text in &options.compare {
            let Some(event) = classes.event else {
                let (compare, positive) = (Setting::Compare, Setting::Positive);
                let problem = message!(
                    "{} needs one event to say yes to; name it with {}",
                    compare,
                    positive
                );
                return Err(Error::Options(problem));
            };
            let rule = typed_rule(text, &dataset.table, &derived)?;
            dataset.notes.extend(absent_labels(&rule, &dataset.table));
            compared.push(Applied::for_model(
                rule,
                options.question(event),
                &dataset,
                Missing::NotMet,
            )?);
        }
        let strata = match (&options.by, &options.data.time) {
            (Some(by), _) => Some(Strata::of_column(table, &dataset.table, by)?),
            (None, Some(time)) if test.is_none() => Some(Strata::of_folds(table, time, &folds)?),
            (None, _) => None,
        };
        if options.by.is_some() && folds.is_empty() && test.is_none() {
            let problem = message!(
                "{} needs unseen rows, so leave out {}",
                Setting::By,
                Setting::Folds.to_bare(0)
            );
            return Err(Error::Options(problem));
        }
        let Dataset { cohort, summary, notes, .. } = dataset.clone();
        let background = Background {
            options: options.clone(),
            classes,
            cohort,
            summary,
            compared,
            strata,
            notes,
        };
        let genes = with_threads(options.threads, || Ok(Genes::of(&dataset, options)))?;
        Ok(Self {
            dataset,
            folds,
            genes,
            background,
            derived,
            shortlists: Vec::new(),
            started: None,
        })
    }

    /// Counts the time limit from `start`, and not from when the search begins.
    #[must_use]
    pub fn started_at(self, start: Instant) -> Self {
        Self { started: Some(start), ..self }
    }

    /// Confines each search to the columns that `shortlist` picks, as positions in the dataset's
    /// table. It is given the split, its training rows and every row's class, and must look at
    /// no other rows.
    pub(crate) fn narrowed(
        mut self,
        mut shortlist: impl FnMut(Split, &[u32], &[u32]) -> Result<BTreeSet<usize>>,
    ) -> Result<Self> {
        let pick = |split| {
            let cohort = self.cohort(split);
            Ok((split, shortlist(split, &cohort.with_outcome(self.rows(split)), &cohort.classes)?))
        };
        self.shortlists = self.splits().map(pick).collect::<Result<_>>()?;
        Ok(self)
    }

    /// Lets pairs of genes come from beyond the shortlists: a gene's best partner may say little alone.
    pub(crate) fn pairing_all_genes(mut self, all: bool) -> Self {
        self.genes.beyond_shortlist = all;
        self
    }

    /// The same study with the quick search alone, and without the extras.
    fn lean(&self) -> Self {
        let mut own = self.clone();
        let Background { options, compared, strata, .. } = &mut own.background;
        (options.reference, options.full_report) = (ReferenceChoice::None, false);
        (options.shuffles, options.strategy, options.time_limit) = (0, Strategy::Quick, None);
        (*compared, *strata) = (Vec::new(), None);
        own
    }

    /// A lean study for the default point score.
    pub(crate) fn for_score(&self) -> Self {
        let mut own = self.lean();
        own.background.options.score = Some(ScoreOptions::default());
        own
    }

    /// A lean study that has no use of `column`, if any other is left.
    pub(super) fn without(&self, column: &str) -> Option<Self> {
        let mut own = self.lean();
        own.dataset.predictors.retain(|&at| self.dataset.table.columns()[at].name() != column);
        own.genes.columns.retain(|&at| self.dataset.table.columns()[at].name() != column);
        own.derived.retain(|derived| !derived.expression.columns().contains(&column));
        let search = &mut own.background.options.search;
        search.required.retain(|name| name != column);
        search.directions.remove(column);
        search.own_cuts.remove(column);
        search.costs.remove(column);
        (!own.dataset.predictors.is_empty()).then_some(own)
    }

    /// Runs every search, and weighs the evidence.
    pub fn run(&self, monitor: &dyn Monitor) -> Result<RulesResult> {
        let monitor = Latched::new(monitor);
        let watch = self.watch(&monitor);
        let (mut fits, stop) = self.quick_pass(watch)?;
        let stop = if stop.is_some() { stop } else { self.exact_pass(&mut fits, None, watch)? };
        let references = self.references(watch)?;
        // A time limit that only cuts the references short leaves the result whole.
        let stop = stop.or(watch.stop().filter(|&stop| stop == Stop::Interrupted));
        let mut result = conclude(&self.background, &self.folds, &fits, &references, stop);
        if self.background.options.full_report {
            result.supplement = self.supplement(&result, watch)?;
            result.stop = stop.or(watch.stop().filter(|&stop| stop == Stop::Interrupted));
        }
        Ok(result)
    }

    pub(crate) fn watch<'a>(&self, monitor: &'a dyn Monitor) -> Watch<'a> {
        let limit = self.background.options.time_limit;
        let limit = limit.and_then(|limit| Duration::try_from_secs_f64(limit).ok());
        let start = self.started.unwrap_or_else(Instant::now);
        Watch { monitor, deadline: limit.and_then(|limit| start.checked_add(limit)) }
    }

    /// The final fits come first, so that an early stop still leaves an answer.
    pub(super) fn quick_pass(&self, watch: Watch<'_>) -> Result<(Vec<Fit>, Option<Stop>)> {
        let classes = self.background.classes.with_rules();
        let of_split = |split| classes.iter().map(move |&class| (split, class));
        let jobs: Vec<(Split, usize)> = self.splits().flat_map(of_split).collect();
        watch.monitor.begin("Quick search", jobs.len() as u64 * PROGRESS_UNITS as u64);
        let quick = |&(split, class): &(Split, usize)| {
            let is_wanted = || split == Split::All || watch.stop().is_none();
            let part = watch.part(PROGRESS_UNITS as u64).expendable(split != Split::All);
            let budget = self.budget(split);
            let fit = || match &self.background.options.score {
                Some(score) => self.lesson(split, class).scores(score, &part),
                None => self.lesson(split, class).quick(budget, &part),
            };
            is_wanted().then(fit).filter(|fit| fit.is_err() || is_wanted())
        };
        let mut fits = Vec::new();
        with_threads(self.background.options.threads, || {
            // One batch at a time bounds how many prepared searches are in memory.
            for batch in jobs.chunks(rayon::current_num_threads()) {
                let done: Result<Vec<_>> = batch.par_iter().filter_map(quick).collect();
                fits.extend(done?.into_iter().flatten());
            }
            if watch.monitor.abandoned() {
                return Err(Error::Cancelled);
            }
            let (cohort, options) = (&self.dataset.cohort, &self.background.options);
            let mut fits = settle_margins(fits, (cohort, &self.folds), options);
            self.plain_pass(&mut fits, watch)?;
            Ok((fits, watch.stop()))
        })
    }

    /// Where a final fit has derived columns of its own, finds what can be done without them.
    fn plain_pass(&self, fits: &mut [Fit], watch: Watch<'_>) -> Result<()> {
        let derives =
            |fit: &Fit| !fit.automatic.is_empty() && self.background.options.score.is_none();
        let finals = fits.iter().filter(|fit| fit.split == Split::All && derives(fit));
        let finals = BTreeSet::from_iter(finals.map(|fit| (fit.class, fit.margin)));
        fits.par_iter_mut().try_for_each(|fit| {
            let is_wanted = finals.contains(&(fit.class, fit.margin)) && watch.stop().is_none();
            match is_wanted && derives(fit) && !matches!(fit.split, Split::Shuffle(_)) {
                true => self
                    .lesson(fit.split, fit.class)
                    .search_plainly(fit, &watch.part(0).expendable(true)),
                false => Ok(()),
            }
        })
    }

    pub(super) fn exact_pass(
        &self,
        fits: &mut [Fit],
        shard: Option<Shard>,
        watch: Watch<'_>,
    ) -> Result<Option<Stop>> {
        let parts = shard.map_or(1.0, |shard| shard.count as f64);
        let units = |fit: &Fit| Some((fit.proof_seconds? * PROGRESS_UNITS / parts) as u64 + 1);
        if let Some(total) = fits.iter().filter_map(units).reduce(|a, b| a + b) {
            watch.monitor.begin("Exact search", total);
        }
        with_threads(self.background.options.threads, || {
            for fit in fits {
                let Some(units) = units(fit) else { continue };
                self.lesson(fit.split, fit.class).prove(
                    fit,
                    shard,
                    &watch.part(units).expendable(true),
                )?;
                if let stop @ Some(_) = watch.stop() {
                    return Ok(stop);
                }
            }
            Ok(None)
        })
    }

    fn splits(&self) -> impl Iterator<Item = Split> + use<> {
        let shuffles = self.background.options.shuffles;
        let shuffles = (0..shuffles + usize::from(shuffles > 0)).map(Split::Shuffle);
        [Split::All].into_iter().chain((0..self.folds.len()).map(Split::Fold)).chain(shuffles)
    }

    fn rows(&self, split: Split) -> &[u32] {
        match split {
            Split::Fold(fold) => &self.folds[fold].train,
            _ => &self.dataset.cohort.rows,
        }
    }

    fn cohort(&self, split: Split) -> Cow<'_, Cohort> {
        let (cohort, seed) = (&self.dataset.cohort, self.background.options.validation.seed);
        match split {
            Split::Shuffle(round @ 1..) => Cow::Owned(shuffled(cohort, seed, round)),
            _ => cohort.as_known_from(self.rows(split)),
        }
    }

    pub(super) fn lesson(&self, split: Split, class: usize) -> Lesson<'_> {
        let (dataset, options) = (&self.dataset, &self.background.options);
        let mut columns = dataset.predictors.clone();
        if let Some((_, shortlist)) = self.shortlists.iter().find(|(of, _)| *of == split) {
            let required = &options.search.required;
            let is_required =
                |at: usize| required.iter().any(|name| name == dataset.table.columns()[at].name());
            columns.retain(|at| shortlist.contains(at) || is_required(*at));
        }
        let cohort = self.cohort(split);
        let events = cohort.classes.iter().map(|&of| of as usize == class).collect();
        let is_validated = !self.folds.is_empty() && !matches!(split, Split::Shuffle(_));
        Lesson {
            dataset,
            genes: &self.genes,
            own: &self.derived,
            options,
            split,
            class,
            rows: self.rows(split),
            cohort,
            columns,
            events,
            is_validated,
        }
    }

    /// The core-seconds that one fit of `split` may plan to spend on proofs.
    fn budget(&self, split: Split) -> f64 {
        let Background { options, classes, .. } = &self.background;
        let all = match options.strategy {
            Strategy::Quick => return -1.0,
            Strategy::Exact => return f64::INFINITY,
            Strategy::Auto => options.time_limit.map_or(FINAL_BUDGET, |limit| limit * LIMIT_SHARE),
        };
        let share = match split {
            Split::All => 1.0,
            Split::Fold(_) => OTHER_SHARE / self.folds.len() as f64,
            Split::Shuffle(_) => OTHER_SHARE / (options.shuffles + 1) as f64,
        };
        all * share / classes.with_rules().len() as f64
    }
}

/// The user's derived columns, each in terms of the table's own.
fn own_derived(table: &Table, options: &RulesOptions) -> Result<Vec<Derived>> {
    let mut all: Vec<Derived> = Vec::new();
    for text in options.definitions() {
        let derived = Derived::parse_for(text, table)?.expanded(&all)?;
        derived.compute(table)?;
        let name = &derived.name;
        let uses = |name: &str| derived.expression.columns().contains(&name);
        let problem = if options.data.target.as_deref().is_some_and(uses) {
            "uses the target, which would give the answer away"
        } else if table.get(name).is_some() || all.iter().any(|other| other.name == *name) {
            "needs a name that no other column has, as in \"ratio = a / b\""
        } else {
            all.push(derived);
            continue;
        };
        return Err(Error::Options(message!("{} {problem}", Setting::Derive.to(text))));
    }
    Ok(all)
}
