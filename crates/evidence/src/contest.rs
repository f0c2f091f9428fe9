//! The choice among a learner's candidates, and a headline figure that pays for that choice.

use serde::{Deserialize, Serialize};

use crate::answers::Answers;
use crate::cohort::Cohort;
use crate::folds::Fold;
use crate::lineup::{Candidate, Entry, Lineup, Offer, Place};
use crate::performance::Performance;
use crate::question::Question;

/// How one fold's candidate scored.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SplitScore {
    /// On the rows that it was learned from.
    pub training: f64,
    /// On the others.
    pub held_out: f64,
}

/// The candidates of the fit to all rows and of each fold's fit, with one of each chosen.
#[derive(Debug)]
pub struct Contest<'a, C> {
    cohort: &'a Cohort,
    folds: &'a [Fold],
    asked: Question,
    all: Lineup<'a, C>,
    in_folds: Vec<Lineup<'a, C>>,
}

impl<'a, C: Candidate> Contest<'a, C> {
    /// Chooses among `all` by the folds, and among each fold's own by the other folds of its repeat.
    pub fn new(
        (cohort, folds): (&'a Cohort, &'a [Fold]),
        asked: Question,
        all: Offer<'a, C>,
        in_folds: impl IntoIterator<Item = Offer<'a, C>>,
    ) -> Self {
        let lineup = |(fold, own): (&Fold, _)| {
            Lineup::new(own, cohort, asked, &fold.train).tested(cohort, asked, &fold.test)
        };
        let mut in_folds: Vec<Lineup<C>> = folds.iter().zip(in_folds).map(lineup).collect();
        for own in 0..in_folds.len() {
            let others =
                (0..folds.len()).filter(|&at| at != own && folds[at].repeat == folds[own].repeat);
            let others = Vec::from_iter(others.map(|at| &in_folds[at]));
            in_folds[own].chosen = in_folds[own].choice(cohort, asked, &others, 1);
        }
        let mut all = Lineup::new(all, cohort, asked, &cohort.rows);
        let repeats = folds.last().map_or(1, |fold| fold.repeat + 1);
        all.chosen = all.choice(cohort, asked, &Vec::from_iter(&in_folds), repeats);
        Self { cohort, folds, asked, all, in_folds }
    }

    /// The place of the candidate to use; `None` if there is none.
    pub fn place(&self) -> Option<Place> {
        self.all.chosen
    }

    /// The entry to use.
    pub fn chosen(&self) -> Entry<'a, C> {
        self.all.entry(self.all.chosen)
    }

    /// The entry that the other folds chose for this one.
    pub fn chosen_in(&self, fold: usize) -> Entry<'a, C> {
        self.entry_in(fold, self.in_folds[fold].chosen)
    }

    /// A fold's entry at some place.
    pub fn entry_in(&self, fold: usize, place: Option<Place>) -> Entry<'a, C> {
        self.in_folds[fold].entry(place)
    }

    /// The answers behind the headline: the test table's, or else those of each fold's choice.
    pub fn unseen(&self) -> Option<Unseen> {
        let chosen = self.chosen();
        match self.cohort.test_rows.as_slice() {
            [] => self.out_of_fold(|lineup| lineup.chosen),
            rows => Some(Unseen {
                answers: Answers::of_rows(rows, |row| chosen.answer(row)),
                widening: 1.0,
            }),
        }
    }

    /// The figures of the candidates at one place, pooled over the folds.
    pub fn held_out_at(&self, place: Place) -> Option<Performance> {
        let Unseen { answers, widening } = self.out_of_fold(|_| Some(place))?;
        Some(self.asked.widened(self.cohort, &answers, widening))
    }

    /// The scores of the candidate at one place, in each fold.
    pub fn splits_at(&self, place: Place) -> Vec<SplitScore> {
        let split = |lineup: &Lineup<C>| SplitScore {
            training: self.asked.metric.score(&lineup.entry(Some(place)).training),
            held_out: self.asked.metric.score(&lineup.held_out_at(place)),
        };
        self.in_folds.iter().map(split).collect()
    }

    fn out_of_fold(&self, place: impl Fn(&Lineup<C>) -> Option<Place>) -> Option<Unseen> {
        self.folds.first()?;
        let answers = Answers::of_folds(self.folds, |fold| {
            let entry = self.in_folds[fold].entry(place(&self.in_folds[fold]));
            self.folds[fold].test.iter().map(move |&row| entry.answer(row))
        });
        let (refit, truth) =
            (self.all.entry(place(&self.all)), |row| self.cohort.class(row) == self.asked.event);
        Some(Unseen {
            widening: answers.widening(self.cohort, truth, |row| refit.answer(row)),
            answers,
        })
    }
}

/// Answers on unseen rows.
#[derive(Clone, Debug)]
pub struct Unseen {
    /// The answers.
    pub answers: Answers<Option<bool>>,
    /// Their [`Answers::widening`]; 1 on a test table.
    pub widening: f64,
}
