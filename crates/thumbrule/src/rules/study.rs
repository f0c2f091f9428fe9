use std::borrow::Cow;
use std::collections::btree_map::Entry;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use thumbrule_rules::{Derived, Predicate};
use thumbrule_search::{Missing, Shard};
use thumbrule_table::{Monitor, Table};

use super::fit::Fit;
use super::progress::Watch;
use super::work::{Setting, Work};
use super::{Marks, RulesOptions};
use crate::data::{Dataset, Goal, hash_text};
use crate::typed::{answer_typed_rule, typed_rule};
use crate::validation::{Fold, folds, shuffled_classes};
use crate::{Error, Inputs, Result, VERSION, with_threads};

/// The most parts that a search can be split into.
const MAX_SHARDS: usize = 1_000_000;
/// Units of progress for one quick search, and for one core-second of exact search.
const PROGRESS_UNITS: f64 = 10_000.0;

/// The rows and outcomes that one search learns from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Split {
    /// All rows: the final fit.
    All,
    /// The training rows of this one of [`Study::folds`].
    Fold(usize),
    /// All rows, with the outcomes of this shuffle. Number 0 keeps the real outcomes, so that
    /// the shuffles are compared with a search of the same effort.
    Shuffle(usize),
}

/// A checked table and options, ready to search.
///
/// [`Self::run`] does everything. To spread the work, call [`Self::warm`] once, give its result
/// to [`Self::prove`] with each shard, and join the parts with [`Work::merge`].
#[derive(Clone, Debug)]
pub struct Study {
    pub(super) dataset: Dataset,
    pub(super) options: RulesOptions,
    pub(super) folds: Vec<Fold>,
    /// The user's own derived columns.
    pub(super) derived: Vec<Derived>,
    /// The columns that each split may use, where not all predictors.
    pub(super) shortlists: Vec<(Split, Vec<usize>)>,
    compared: Vec<(Predicate, Marks)>,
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
        Self::from_dataset(with_threads(options.threads, prepare)?, options)
    }

    /// As [`Self::new`], for a table that has been prepared with `options.data`.
    pub fn from_dataset(mut dataset: Dataset, options: &RulesOptions) -> Result<Self> {
        options.check()?;
        if dataset.classes()?.event.is_none() && !options.compare.is_empty() {
            let problem = "--compare needs one event to say yes to; name it with --positive";
            return Err(Error::Options(problem.into()));
        }
        let folds = folds(&dataset.cohort, &options.validation, &mut dataset.notes)?;
        let derived = own_derived(&dataset.table, options)?;
        let mut compared = Vec::new();
        for text in &options.compare {
            let (table, notes) = (&dataset.table, &mut dataset.notes);
            let rule = typed_rule(text, table, &derived)?;
            compared.push((rule.clone(), answer_typed_rule(&rule, table, Missing::NotMet, notes)?));
        }
        let (options, shortlists) = (options.clone(), Vec::new());
        Ok(Self { dataset, options, folds, derived, shortlists, compared, started: None })
    }

    /// The table as it is used.
    pub fn dataset(&self) -> &Dataset {
        &self.dataset
    }

    /// The folds of every repeat.
    pub fn folds(&self) -> &[Fold] {
        &self.folds
    }

    /// Gives the table a name for the result to show.
    #[must_use]
    pub fn named(mut self, name: String) -> Self {
        self.dataset.summary.name = name;
        self
    }

    /// Counts the time limit from `start`, and not from when the search begins.
    #[must_use]
    pub fn started_at(self, start: Instant) -> Self {
        Self { started: Some(start), ..self }
    }

    /// Confines each search to the columns that `shortlist` picks, as positions in the dataset's
    /// table. It is given the split, its training rows and every row's class, and must look at
    /// no other rows.
    pub fn narrowed(
        mut self,
        mut shortlist: impl FnMut(Split, &[u32], &[u32]) -> Result<Vec<usize>>,
    ) -> Result<Self> {
        let pick = |split| Ok((split, shortlist(split, self.rows(split), &self.classes(split))?));
        self.shortlists = self.splits().map(pick).collect::<Result<_>>()?;
        Ok(self)
    }

    /// Runs every search, or one shard of each.
    pub fn run(&self, shard: Option<Shard>, monitor: &dyn Monitor) -> Result<Work> {
        check_shard(shard)?;
        let watch = self.watch(monitor);
        with_threads(self.options.threads, || {
            self.exact_pass(self.quick_pass(watch)?, shard, watch)
        })
    }

    /// Runs the quick searches, and plans the exact ones.
    pub fn warm(&self, monitor: &dyn Monitor) -> Result<Work> {
        with_threads(self.options.threads, || self.quick_pass(self.watch(monitor)))
    }

    /// Runs the exact searches that [`Self::warm`] planned, or one shard of each.
    pub fn prove(&self, warm: &Work, shard: Option<Shard>, monitor: &dyn Monitor) -> Result<Work> {
        check_shard(shard)?;
        if warm.identity != self.identity() || warm.shard.is_some() {
            return Err(Error::Saved("the warm start is from other data or options".into()));
        }
        let watch = self.watch(monitor);
        with_threads(self.options.threads, || self.exact_pass(warm.clone(), shard, watch))
    }

    fn watch<'a>(&self, monitor: &'a dyn Monitor) -> Watch<'a> {
        let limit =
            self.options.time_limit.and_then(|limit| Duration::try_from_secs_f64(limit).ok());
        let start = self.started.unwrap_or_else(Instant::now);
        Watch { monitor, deadline: limit.and_then(|limit| start.checked_add(limit)) }
    }

    fn splits(&self) -> impl Iterator<Item = Split> + use<> {
        let shuffles = self.options.shuffles + usize::from(self.options.shuffles > 0);
        let folds = (0..self.folds.len()).map(Split::Fold);
        [Split::All].into_iter().chain(folds).chain((0..shuffles).map(Split::Shuffle))
    }

    pub(super) fn rows(&self, split: Split) -> &[u32] {
        match split {
            Split::Fold(fold) => &self.folds[fold].train,
            _ => &self.dataset.cohort.rows,
        }
    }

    pub(super) fn classes(&self, split: Split) -> Cow<'_, [u32]> {
        let (cohort, seed) = (&self.dataset.cohort, self.options.validation.seed);
        match split {
            Split::Shuffle(round @ 1..) => shuffled_classes(cohort, seed, round).into(),
            _ => cohort.classes.as_slice().into(),
        }
    }

    /// The final fits come first, so that an early stop still leaves an answer.
    fn quick_pass(&self, watch: Watch<'_>) -> Result<Work> {
        let classes = self.dataset.classes()?.with_rules();
        let jobs: Vec<(Split, usize)> = self
            .splits()
            .flat_map(|split| classes.iter().map(move |&class| (split, class)))
            .collect();
        watch.monitor.begin("Quick search", jobs.len() as u64 * PROGRESS_UNITS as u64);
        let quick = |&(split, class): &(Split, usize)| {
            let wanted = split == Split::All || watch.stop().is_none();
            let fit = || Fit::quick(self, split, class, &watch.part(PROGRESS_UNITS as u64));
            let whole =
                |fit: &Result<Fit>| split == Split::All || fit.is_err() || watch.stop().is_none();
            wanted.then(fit).filter(whole)
        };
        let mut fits = Vec::new();
        // One batch at a time bounds how many prepared searches are in memory.
        for batch in jobs.chunks(rayon::current_num_threads()) {
            fits.extend(batch.par_iter().filter_map(quick).collect::<Result<Vec<_>>>()?);
        }
        self.marked(Work { identity: self.identity(), stop: watch.stop(), fits, ..Work::default() })
    }

    fn exact_pass(&self, mut work: Work, shard: Option<Shard>, watch: Watch<'_>) -> Result<Work> {
        let parts = shard.map_or(1.0, |shard| shard.count as f64);
        let units = |fit: &Fit| (fit.planned_seconds * PROGRESS_UNITS / parts) as u64 + 1;
        let total = work.fits.iter().filter(|fit| fit.needs_proof).map(units).sum();
        if total > 0 {
            watch.monitor.begin("Exact search", total);
        }
        for fit in work.fits.iter_mut().filter(|fit| fit.needs_proof) {
            if work.stop.is_none() {
                fit.prove(self, shard, &watch.part(units(fit)))?;
                work.stop = watch.stop();
            }
        }
        self.marked(Work { shard, ..work })
    }

    /// Adds all that finishing needs of the table.
    fn marked(&self, mut work: Work) -> Result<Work> {
        let mut known = std::mem::take(&mut work.marks);
        let (table, missing) = (&self.dataset.table, self.options.search.missing);
        let mut best: Vec<Predicate> = Vec::new();
        for fit in work.fits.iter().filter(|fit| !matches!(fit.split, Split::Shuffle(_))) {
            for (rule, _) in fit.best_of_each_size().flatten() {
                if let Entry::Vacant(place) = work.marks.entry(rule.to_string()) {
                    let marks = known.remove(place.key());
                    place.insert(marks.map_or_else(|| Marks::new(&rule, table, missing), Ok)?);
                }
                best.extend((fit.split == Split::All).then_some(rule));
            }
        }
        let sources = best.iter().flat_map(Predicate::sources);
        let inputs = Inputs::new(&self.dataset, sources, &self.options.data)?;
        let is_first = work.shard.is_none_or(|shard| shard.index == 0);
        work.setting = is_first.then(|| self.setting()).transpose()?;
        Ok(Work { inputs, ..work })
    }

    fn setting(&self) -> Result<Setting> {
        Ok(Setting {
            options: RulesOptions { threads: None, ..self.options.clone() },
            classes: self.dataset.classes()?.clone(),
            cohort: self.dataset.cohort.clone(),
            summary: self.dataset.summary.clone(),
            compared: self.compared.clone(),
            notes: self.dataset.notes.clone(),
        })
    }

    /// Equal for shards that belong together. Marks go by row, so the order of rows counts.
    fn identity(&self) -> String {
        let Dataset { summary, cohort, .. } = &self.dataset;
        let parts = (VERSION, &self.options, &summary.checksum, &self.shortlists, &self.compared);
        let order = cohort.rows.iter().chain(&cohort.test_rows);
        let order =
            order.fold(0_u64, |hash, &row| hash.wrapping_mul(0x1_0000_01b3) ^ u64::from(row));
        format!("{:016x}", hash_text(&serde_json::to_string(&parts).unwrap_or_default()) ^ order)
    }
}

fn check_shard(shard: Option<Shard>) -> Result<()> {
    match shard {
        Some(Shard { index, count }) if index >= count || count > MAX_SHARDS => {
            Err(Error::Options(format!(
                "--shard I/N needs I from 1 to N, and N of at most {MAX_SHARDS}"
            )))
        }
        _ => Ok(()),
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
        return Err(Error::Options(format!("--derive {text:?} {problem}")));
    }
    Ok(all)
}
