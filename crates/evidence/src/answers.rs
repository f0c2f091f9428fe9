//! What learners said of rows that they did not learn from.

use rayon::prelude::*;

use crate::cohort::Cohort;
use crate::folds::Fold;

/// Anything that can be fitted to rows, and then answer others.
pub trait Learner {
    /// What it says of one row.
    type Answer: Copy + Send;
    /// Why it could not.
    type Error: Send;

    /// Learns from `rows` alone, and answers each of `asked`.
    fn answer(&self, rows: &[u32], asked: &[u32]) -> Result<Vec<Self::Answer>, Self::Error>;
}

/// Fits the `learner` for each fold's position, `at_once` folds side by side.
pub fn cross_validate<L: Learner>(
    folds: &[Fold],
    at_once: usize,
    learner: impl Fn(usize) -> L + Sync,
) -> Result<Answers<L::Answer>, L::Error> {
    let answer = |&at: &usize| learner(at).answer(&folds[at].train, &folds[at].test);
    let mut given = Vec::new();
    for batch in Vec::from_iter(0..folds.len()).chunks(at_once.max(1)) {
        given.extend(batch.par_iter().map(answer).collect::<Result<Vec<_>, _>>()?);
    }
    Ok(Answers::of_folds(folds, |at| given[at].iter().copied()))
}

/// For each repeat of the folds, rows with their answers.
#[derive(Clone, Debug)]
pub struct Answers<A>(pub Vec<Vec<(u32, A)>>);

impl<A: Copy> Answers<A> {
    /// What one model says of `rows`.
    pub fn of_rows(rows: &[u32], answer: impl Fn(u32) -> A) -> Self {
        Self(vec![rows.iter().map(|&row| (row, answer(row))).collect()])
    }

    /// `answers` gives, for a fold's position, those of its held-out rows.
    pub fn of_folds<I: Iterator<Item = A>>(folds: &[Fold], answers: impl Fn(usize) -> I) -> Self {
        let mut repeats = vec![Vec::new(); folds.last().map_or(0, |fold| fold.repeat + 1)];
        for (at, fold) in folds.iter().enumerate() {
            repeats[fold.repeat].extend(fold.test.iter().copied().zip(answers(at)));
        }
        Self(repeats)
    }

    /// Every row with its answer, repeat after repeat.
    pub fn iter(&self) -> impl Iterator<Item = (u32, A)> + Clone {
        self.0.iter().flatten().copied()
    }

    /// Other answers for the same rows.
    pub fn map<B>(&self, change: impl Fn(u32, A) -> B) -> Answers<B> {
        let changed = |&(row, answer): &(u32, A)| (row, change(row, answer));
        Answers(self.0.iter().map(|repeat| repeat.iter().map(changed).collect()).collect())
    }

    /// The answers of each level's rows alone, where `level_of` gives a row's level, if any.
    pub fn by_level(&self, levels: usize, level_of: impl Fn(u32) -> usize) -> Vec<Self> {
        let mut parts = vec![Self(vec![Vec::new(); self.0.len()]); levels];
        for (repeat, answers) in self.0.iter().enumerate() {
            for &(row, answer) in answers {
                parts
                    .get_mut(level_of(row))
                    .into_iter()
                    .for_each(|part| part.0[repeat].push((row, answer)));
            }
        }
        parts
    }

    /// Each answer beside `other`'s for the same row in the same repeat.
    pub fn beside<B: Copy>(&self, other: &Answers<B>) -> Answers<(A, B)> {
        let pair = |(&(row, own), &(_, other)): (&(u32, A), &(u32, B))| (row, (own, other));
        let repeats = self.0.iter().zip(&other.0);
        Answers(repeats.map(|(own, other)| own.iter().zip(other).map(pair).collect()).collect())
    }
}

impl<A: Copy> Answers<Option<A>> {
    /// The share of the rows' weight that has an answer.
    pub fn coverage(&self, cohort: &Cohort) -> f64 {
        let (mut answered, mut asked) = (0.0, 0.0);
        for (row, answer) in self.iter() {
            asked += cohort.weight(row);
            answered += answer.map_or(0.0, |_| cohort.weight(row));
        }
        if asked > 0.0 { answered / asked } else { 0.0 }
    }
}

impl<A: Copy + PartialEq> Answers<Option<A>> {
    /// How many times its usual variance a figure of these out-of-fold answers has, where `refit`
    /// is what the fit to all rows says.
    ///
    /// Two rows each help to train the other's fold, which ties their errors together. So the
    /// share of the errors' variance that comes and goes with the training rows counts twice.
    pub fn widening(
        &self,
        cohort: &Cohort,
        truth: impl Fn(u32) -> A,
        refit: impl Fn(u32) -> Option<A>,
    ) -> f64 {
        let (mut all, mut wrong, mut changed) = (0.0, 0.0, 0.0);
        for (row, answer) in self.iter() {
            let (Some(answer), weight) = (answer, cohort.weight(row)) else { continue };
            all += weight;
            wrong += weight * f64::from(answer != truth(row));
            changed += weight * f64::from(refit(row).is_some_and(|other| other != answer));
        }
        let (wrong, changed) = (wrong / all, changed / all);
        let variance = wrong * (1.0 - wrong);
        1.0 + if changed > 0.0 { (changed / 2.0 / variance).min(1.0) } else { 0.0 }
    }
}
