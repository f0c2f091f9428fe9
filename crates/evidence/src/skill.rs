//! One score for answers that are classes or numbers.

use serde::Serialize;

use crate::answers::Answers;
use crate::classes::ClassScore;
use crate::cohort::Cohort;
use crate::tally::{Estimate, Tally};
use crate::verdict::Verdict;

/// A learner's score on unseen rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Skill {
    /// `accuracy` for classes, and `R²` for a numeric target.
    pub metric: &'static str,
    /// The score.
    pub score: Estimate,
    /// The score of always naming the commonest class, or the mean.
    pub baseline: f64,
    /// How the score stands against that.
    pub verdict: Verdict,
    /// For classes, the answers in full.
    pub classes: Option<ClassScore>,
}

/// What answers are set against.
#[derive(Clone, Copy, Debug)]
pub enum Truth<'a> {
    /// The cohort's classes, of which there are this many. An answer is a class's number.
    Classes(usize),
    /// A number for every row.
    Numbers(&'a [f64]),
}

impl Truth<'_> {
    /// `None` where no row was held out.
    pub fn skill(self, cohort: &Cohort, answers: &Answers<f64>) -> Option<Skill> {
        answers.0.first()?;
        let Self::Classes(classes) = self else {
            let mean = self.mean(cohort);
            let score = self.lead(cohort, answers, &answers.map(|_, _| mean));
            let verdict = Verdict::of_score(score, 0.0);
            return Some(Skill { metric: "R²", score, baseline: 0.0, verdict, classes: None });
        };
        let full = ClassScore::new(cohort, classes, &answers.map(|_, class| Some(class as usize)));
        let ClassScore { accuracy: score, baseline, verdict, .. } = full;
        Some(Skill { metric: "accuracy", score, baseline, verdict, classes: Some(full) })
    }

    /// The score of `own` less that of `other` on the same rows. Each row puts three losses in a
    /// tally: that of either side, and the one that a score of zero stands for.
    pub fn lead(self, cohort: &Cohort, own: &Answers<f64>, other: &Answers<f64>) -> Estimate {
        let mean = self.mean(cohort);
        let losses = |row: u32, (own, other): (f64, f64)| match self {
            Self::Numbers(values) => {
                [own, other, mean].map(|of| (of - values[row as usize]).powi(2))
            }
            Self::Classes(_) => {
                let wrong = |answer: f64| f64::from(answer as usize != cohort.class(row));
                [wrong(own), wrong(other), 1.0]
            }
        };
        let lead =
            |[own, other, zero]: [f64; 3]| if zero > 0.0 { (other - own) / zero } else { 0.0 };
        Tally::new(cohort, &own.beside(other), losses).difference(lead)
    }

    fn mean(self, cohort: &Cohort) -> f64 {
        let Self::Numbers(values) = self else { return 0.0 };
        cohort.rows.iter().map(|&row| values[row as usize] / cohort.rows.len() as f64).sum()
    }
}
