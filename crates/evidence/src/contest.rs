//! The choice among a learner's candidates, and a headline figure that pays for that choice.

use serde::{Deserialize, Serialize};
use thumbrule_rules::Counts;

use crate::answers::Answers;
use crate::choice;
use crate::cohort::Cohort;
use crate::folds::Fold;
use crate::performance::{Performance, Question};

/// A fitted model that says yes or no.
pub trait Candidate {
    /// Its answer for any row of the cohort, unless it gives none.
    fn answer(&self, row: u32) -> Option<bool>;

    /// Its counts on the rows that it was learned from.
    fn training(&self) -> Counts;
}

/// A candidate, or the better constant answer where a fit has none.
#[derive(Debug)]
pub struct Entry<'a, C> {
    /// `None` for the constant answer.
    pub candidate: Option<&'a C>,
    /// Its counts on the rows that it was learned from.
    pub training: Counts,
}

impl<C: Candidate> Entry<'_, C> {
    /// Its answer for a row.
    pub fn answer(&self, row: u32) -> Option<bool> {
        let constant = Some(self.training.tp + self.training.fp > 0.0);
        self.candidate.map_or(constant, |candidate| candidate.answer(row))
    }
}

/// How one fold's candidate scored.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SplitScore {
    /// On the rows that it was learned from.
    pub training: f64,
    /// On the others.
    pub held_out: f64,
}

/// What one fit offers: its candidates, the simplest first, with a gap where it found none.
#[derive(Debug)]
struct Lineup<'a, C> {
    candidates: &'a [Option<C>],
    constant: Counts,
    chosen: Option<usize>,
}

impl<'a, C: Candidate> Lineup<'a, C> {
    fn new(candidates: &'a [Option<C>], cohort: &Cohort, asked: Question, rows: &[u32]) -> Self {
        let all = asked.counts(cohort, rows, |_| Some(true));
        Self { candidates, constant: all.always(asked.metric.prefers_yes(&all)), chosen: None }
    }

    /// A gap is filled by the next simpler candidate.
    fn entry(&self, place: Option<usize>) -> Entry<'a, C> {
        let candidate = place.and_then(|at| self.candidates[..=at].iter().flatten().next_back());
        Entry { candidate, training: candidate.map_or(self.constant, C::training) }
    }

    /// Chooses by the counts that each of some folds has for each place, or else by training.
    fn choose(&mut self, asked: Question, held_out: &[&[Counts]], repeats: usize) {
        let places = 0..self.candidates.len();
        let offered = Vec::from_iter(places.filter(|&at| self.candidates[at].is_some()));
        self.chosen = match held_out {
            [] => {
                choice::best_of(&offered, |at| asked.metric.score(&self.entry(Some(at)).training))
            }
            _ => choice::by_held_out(asked.metric, &offered, held_out, repeats),
        };
    }
}

/// The candidates of the fit to all rows and of each fold's fit, with one of each chosen. A
/// candidate's place in its list must mean the same in every fit, as a rule's size does.
#[derive(Debug)]
pub struct Contest<'a, C> {
    cohort: &'a Cohort,
    folds: &'a [Fold],
    asked: Question,
    all: Lineup<'a, C>,
    in_folds: Vec<Lineup<'a, C>>,
    /// For each fold and place, the counts on that fold's held-out rows.
    held_out: Vec<Vec<Counts>>,
}

impl<'a, C: Candidate> Contest<'a, C> {
    /// Chooses among `all` by the folds, and among each fold's own by the other folds of its repeat.
    pub fn new(
        (cohort, folds): (&'a Cohort, &'a [Fold]),
        asked: Question,
        all: &'a [Option<C>],
        in_folds: impl IntoIterator<Item = &'a [Option<C>]>,
    ) -> Self {
        let lineup = |(fold, own): (&Fold, _)| Lineup::new(own, cohort, asked, &fold.train);
        let mut in_folds: Vec<Lineup<C>> = folds.iter().zip(in_folds).map(lineup).collect();
        let counts = |(fold, own): (&Fold, &Lineup<C>)| {
            let entries = (0..all.len()).map(|place| own.entry(Some(place)));
            entries.map(|entry| asked.counts(cohort, &fold.test, |row| entry.answer(row))).collect()
        };
        let held_out: Vec<Vec<Counts>> = folds.iter().zip(&in_folds).map(counts).collect();
        for (own, lineup) in in_folds.iter_mut().enumerate() {
            let others = (0..folds.len()).filter(|&at| at != own);
            let others = others.filter(|&at| folds[at].repeat == folds[own].repeat);
            lineup.choose(asked, &Vec::from_iter(others.map(|at| &held_out[at][..])), 1);
        }
        let mut all = Lineup::new(all, cohort, asked, &cohort.rows);
        let repeats = folds.last().map_or(1, |fold| fold.repeat + 1);
        all.choose(asked, &Vec::from_iter(held_out.iter().map(Vec::as_slice)), repeats);
        Self { cohort, folds, asked, all, in_folds, held_out }
    }

    /// The place of the candidate to use; `None` if there is none.
    pub fn place(&self) -> Option<usize> {
        self.all.chosen
    }

    /// The entry to use.
    pub fn chosen(&self) -> Entry<'a, C> {
        self.all.entry(self.all.chosen)
    }

    /// The entry that the other folds chose for this one.
    pub fn chosen_in(&self, fold: usize) -> Entry<'a, C> {
        self.in_folds[fold].entry(self.in_folds[fold].chosen)
    }

    /// The counts of the better constant answer on the rows learned from.
    pub fn constant(&self) -> Counts {
        self.all.constant
    }

    /// The answers behind the headline: the test table's, or else those of each fold's choice.
    pub fn unseen_answers(&self) -> Option<Answers<Option<bool>>> {
        let chosen = self.chosen();
        match self.cohort.test_rows.as_slice() {
            [] => self.out_of_fold(|lineup| lineup.chosen),
            test_rows => Some(Answers::of_rows(test_rows, |row| chosen.answer(row))),
        }
    }

    /// The figures of [`Self::unseen_answers`].
    pub fn headline(&self, unseen: &Answers<Option<bool>>) -> Performance {
        match self.cohort.test_rows.len() {
            0 => self.cross_validated(unseen, self.all.chosen),
            _ => self.asked.performance(self.cohort, unseen),
        }
    }

    /// The figures of the candidates at one place, pooled over the folds.
    pub fn held_out_at(&self, place: usize) -> Option<Performance> {
        Some(self.cross_validated(&self.out_of_fold(|_| Some(place))?, Some(place)))
    }

    /// The scores of the candidate at one place, in each fold.
    pub fn splits_at(&self, place: usize) -> Vec<SplitScore> {
        let split = |(lineup, held_out): (&Lineup<C>, &Vec<Counts>)| SplitScore {
            training: self.asked.metric.score(&lineup.entry(Some(place)).training),
            held_out: self.asked.metric.score(&held_out[place]),
        };
        self.in_folds.iter().zip(&self.held_out).map(split).collect()
    }

    fn cross_validated(&self, answers: &Answers<Option<bool>>, at: Option<usize>) -> Performance {
        let refit = self.all.entry(at);
        self.asked.cross_validated(self.cohort, answers, |row| refit.answer(row))
    }

    fn out_of_fold(
        &self,
        place: impl Fn(&Lineup<C>) -> Option<usize>,
    ) -> Option<Answers<Option<bool>>> {
        let answers = |fold: usize| {
            let entry = self.in_folds[fold].entry(place(&self.in_folds[fold]));
            self.folds[fold].test.iter().map(move |&row| entry.answer(row))
        };
        (!self.folds.is_empty()).then(|| Answers::of_folds(self.folds, answers))
    }
}
