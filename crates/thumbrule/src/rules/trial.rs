//! What one fit would answer, at each size.

use thumbrule_rules::{Counts, Metric, Predicate};

use super::fit::Fit;
use super::marks::count;
use super::work::{Setting, Work, damaged};
use super::{Marks, SplitScore, size};
use crate::Result;
use crate::validation::Fold;

/// The best rule of one size, or the constant answer that stands in where there is none.
#[derive(Clone)]
pub(super) struct Choice<'a> {
    pub rule: Option<(Predicate, &'a Marks)>,
    /// Its counts on the rows that it was learned from.
    pub training: Counts,
}

impl Choice<'_> {
    pub fn answer(&self, row: u32) -> Option<bool> {
        match &self.rule {
            Some((_, marks)) => marks.answer(row),
            None => Some(self.training.tp + self.training.fp > 0.0),
        }
    }

    pub fn answers(&self, rows: &[u32]) -> Vec<(u32, Option<bool>)> {
        rows.iter().map(|&row| (row, self.answer(row))).collect()
    }
}

/// A fit's choice for each size.
pub(super) struct Choices<'a> {
    /// From size 0, the constant answer. A size without a rule keeps the next smaller one's.
    by_size: Vec<Choice<'a>>,
    /// The sizes that have a rule.
    pub sizes: Vec<usize>,
}

impl<'a> Choices<'a> {
    pub fn new(work: &'a Work, setting: &Setting, fit: &Fit, rows: &[u32]) -> Result<Self> {
        let all: Vec<_> = rows.iter().map(|&row| (row, Some(true))).collect();
        let all = count(&setting.cohort, fit.class, &all);
        let training = all.always(setting.options.search.metric.prefers_yes(&all));
        let mut choices =
            Self { by_size: vec![Choice { rule: None, training }], sizes: Vec::new() };
        for (smaller, best) in fit.best_of_each_size().enumerate() {
            let mut choice = choices.by_size[smaller].clone();
            if let Some((rule, scored)) = best {
                let marks = work.marks.get(&rule.to_string()).ok_or_else(damaged)?;
                choice = Choice { rule: Some((rule, marks)), training: scored.counts };
                choices.sizes.push(smaller + 1);
            }
            choices.by_size.push(choice);
        }
        Ok(choices)
    }

    pub fn of_size(&self, size: usize) -> &Choice<'a> {
        &self.by_size[size]
    }

    /// The size that `trials` recommend among those that have a rule here, or 0 where none has.
    /// Without trials it is the best in training.
    pub fn recommend(&self, metric: Metric, trials: &[&Trial<'_>], repeats: usize) -> usize {
        let held_out: Vec<&[Counts]> = trials.iter().map(|trial| &trial.held_out[..]).collect();
        let size = if trials.is_empty() {
            size::best_of(&self.sizes, |size| metric.score(&self.by_size[size].training))
        } else {
            size::by_held_out(metric, &self.sizes, &held_out, repeats)
        };
        size.unwrap_or(0)
    }
}

/// One fold's choices, and how they did on its held-out rows.
pub(super) struct Trial<'a> {
    pub fold: &'a Fold,
    pub choices: Choices<'a>,
    /// The size that the other folds of its repeat pick.
    pub size: usize,
    /// Held-out counts, from size 1.
    held_out: Vec<Counts>,
}

impl<'a> Trial<'a> {
    /// The trials of all `folds`, whose `fits` are in the same order.
    pub fn all(
        work: &'a Work,
        setting: &Setting,
        folds: &'a [Fold],
        fits: &[&Fit],
    ) -> Result<Vec<Self>> {
        let trial = |(fold, fit): (&'a Fold, &&Fit)| {
            let choices = Choices::new(work, setting, fit, &fold.train)?;
            let score =
                |choice: &Choice| count(&setting.cohort, fit.class, &choice.answers(&fold.test));
            let held_out = choices.by_size[1..].iter().map(score).collect();
            Ok(Self { fold, choices, size: 0, held_out })
        };
        let mut trials = folds.iter().zip(fits).map(trial).collect::<Result<Vec<_>>>()?;
        for repeat in trials.chunk_by_mut(|a, b| a.fold.repeat == b.fold.repeat) {
            for own in 0..repeat.len() {
                let others: Vec<&Self> = repeat[..own].iter().chain(&repeat[own + 1..]).collect();
                let size = repeat[own].choices.recommend(setting.options.search.metric, &others, 1);
                repeat[own].size = size;
            }
        }
        Ok(trials)
    }

    pub fn chosen(&self) -> &Choice<'a> {
        self.choices.of_size(self.size)
    }

    pub fn split_score(&self, metric: Metric, size: usize) -> SplitScore {
        SplitScore {
            training: metric.score(&self.choices.of_size(size).training),
            held_out: metric.score(&self.held_out[size - 1]),
        }
    }
}

/// Joins what each fold gives into one list for each repeat.
pub(super) fn by_repeat<T>(folds: &[Fold], of_fold: impl Fn(usize) -> Vec<T>) -> Vec<Vec<T>> {
    let mut repeats: Vec<Vec<T>> = Vec::new();
    for (position, fold) in folds.iter().enumerate() {
        repeats.resize_with(fold.repeat + 1, Vec::new);
        repeats[fold.repeat].extend(of_fold(position));
    }
    repeats
}
