use serde::{Deserialize, Serialize};

use crate::answers::Answers;
use crate::cohort::Cohort;
use crate::tally::{Estimate, Tally, only};
use crate::verdict::Verdict;

/// How answers that name a class did on rows that they were not learned from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ClassScore {
    /// The share of right answers.
    pub accuracy: Estimate,
    /// The mean, over the classes that occur, of the share of a class that is recognised.
    pub balanced_accuracy: f64,
    /// The accuracy of always naming the commonest class.
    pub baseline: f64,
    /// How the accuracy stands against that.
    pub verdict: Verdict,
    /// The share of rows that got an answer.
    pub coverage: f64,
    /// For each true class, the weight answered as each class; over repeats, the mean.
    pub confusion: Vec<Vec<f64>>,
}

impl ClassScore {
    /// Scores rows by the one of `classes` classes that they were given.
    pub fn new(cohort: &Cohort, classes: usize, answers: &Answers<Option<usize>>) -> Self {
        Self::widened(cohort, classes, answers, 1.0)
    }

    /// The same for out-of-fold answers, with their [`Answers::widening`].
    pub fn widened(
        cohort: &Cohort,
        classes: usize,
        answers: &Answers<Option<usize>>,
        widening: f64,
    ) -> Self {
        let mut confusion = vec![vec![0.0; classes]; classes];
        for (row, class) in answers.iter().filter_map(|(row, class)| Some((row, class?))) {
            confusion[cohort.class(row)][class] += cohort.weight(row);
        }
        confusion.iter_mut().flatten().for_each(|weight| *weight /= answers.0.len() as f64);
        let totals: Vec<f64> = confusion.iter().map(|answers| answers.iter().sum()).collect();
        let present = (0..classes).filter(|&class| totals[class] > 0.0);
        let recalls: Vec<f64> = present.map(|at| confusion[at][at] / totals[at]).collect();
        let right = |row, class: Option<usize>| only(class.map(|of| of == cohort.class(row)));
        let accuracy = Tally::new(cohort, answers, right).widened(widening).share();
        let all = totals.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let baseline = totals.iter().copied().fold(0.0, f64::max) / all;
        Self {
            accuracy,
            balanced_accuracy: recalls.iter().sum::<f64>() / recalls.len().max(1) as f64,
            baseline,
            verdict: Verdict::of_score(accuracy, baseline),
            coverage: answers.coverage(cohort),
            confusion,
        }
    }
}
