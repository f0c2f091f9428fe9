use thumbrule_rules::{Counts, Floors, Metric};

use crate::cohort::Cohort;
use crate::floors::training_floors;

/// What yes/no answers are about, and what they are judged by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Question {
    /// The class that yes stands for.
    pub event: usize,
    /// The score.
    pub metric: Metric,
    /// The limits that must hold on unseen rows.
    pub floors: Floors,
}

impl Question {
    /// The 2 × 2 table of those of `rows` that get an answer.
    pub fn counts(
        self,
        cohort: &Cohort,
        rows: &[u32],
        answer: impl Fn(u32) -> Option<bool>,
    ) -> Counts {
        let mut counts = Counts::default();
        for (row, yes) in rows.iter().filter_map(|&row| Some((row, answer(row)?))) {
            counts.add(cohort.class(row) == self.event, yes, cohort.weight(row));
        }
        counts
    }

    /// The share of events among the rows learned from: with follow-up, the risk by the horizon.
    pub fn event_share(self, cohort: &Cohort) -> f64 {
        self.counts(cohort, &cohort.rows, |_| Some(true)).precision().unwrap_or(0.0)
    }

    /// The floors that a learner should try on `rows`, so that one of them holds on unseen rows.
    /// They start with the mildest, and are as many for any rows.
    pub fn training_floors(self, cohort: &Cohort, rows: &[u32]) -> Vec<Floors> {
        training_floors(
            self.floors,
            &self.in_rows(cohort, &self.counts(cohort, rows, |_| Some(true))),
        )
    }

    /// Sums of weights as the numbers of equal rows that would tell as much.
    pub(crate) fn in_rows(self, cohort: &Cohort, of: &Counts) -> Counts {
        let [event, other] = [true, false].map(|is_event| {
            let rows =
                cohort.rows.iter().filter(|&&row| (cohort.class(row) == self.event) == is_event);
            cohort.typical_weight(rows.copied())
        });
        Counts { tp: of.tp / event, fn_: of.fn_ / event, fp: of.fp / other, tn: of.tn / other }
    }

    /// The share of rows that the baseline flags. It flags at random, at the least or the greatest
    /// rate that the floors allow, whichever scores more on the rows of `counts`.
    pub fn baseline_rate(self, counts: &Counts) -> f64 {
        let Floors { min_sensitivity, min_specificity, min_precision, max_flagged } = self.floors;
        let is_precise = counts.always(true).precision() >= min_precision;
        let greatest = max_flagged.unwrap_or(1.0).min(1.0 - min_specificity.unwrap_or(0.0));
        let least = min_sensitivity.unwrap_or(0.0);
        let greatest = if is_precise { greatest.max(least) } else { least };
        let gains = self.at_random(counts, greatest) > self.at_random(counts, least);
        if gains { greatest } else { least }
    }

    /// The baseline's score on the rows of `counts`.
    pub fn baseline(self, counts: &Counts) -> f64 {
        self.at_random(counts, self.baseline_rate(counts))
    }

    /// The score of flagging a share `rate` of the rows of `counts` at random.
    pub(crate) fn at_random(self, of: &Counts, rate: f64) -> f64 {
        let Counts { tp, fp, .. } = of.always(true);
        let rest = 1.0 - rate;
        self.metric.score(&Counts { tp: tp * rate, fp: fp * rate, fn_: tp * rest, tn: fp * rest })
    }
}
