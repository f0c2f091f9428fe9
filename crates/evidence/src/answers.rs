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
    pub fn iter(&self) -> impl Iterator<Item = (u32, A)> {
        self.0.iter().flatten().copied()
    }

    /// Other answers for the same rows.
    pub fn map<B>(&self, change: impl Fn(u32, A) -> B) -> Answers<B> {
        let changed = |&(row, answer): &(u32, A)| (row, change(row, answer));
        Answers(self.0.iter().map(|repeat| repeat.iter().map(changed).collect()).collect())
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
