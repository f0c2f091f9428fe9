//! A rule that a pilot search found, held apart from that search so that its cuts can move.

use thumbrule_rules::{Counts, Metric, Test};

use crate::objective::{Mass, counts};
use crate::space::{Training, bitset, joined_levels};

#[derive(Clone, Debug)]
pub(super) struct SketchCondition {
    /// The place of its column among the offers.
    pub offer: usize,
    pub test: Test,
    pub rows: Vec<u64>,
}

#[derive(Clone, Debug)]
pub(super) struct Sketch {
    pub conditions: Vec<SketchCondition>,
    /// The truth table of its formula.
    pub table: u16,
    /// The rows that it is scored on.
    pub covered: Vec<u64>,
}

impl Sketch {
    /// The better of "always yes" and "always no".
    pub fn constant(metric: Metric, training: &Training) -> Self {
        let score = |flagged: Mass| metric.score(&counts(flagged, training.total, 1.0));
        let table = (score(training.total) > score(Mass::default())).into();
        Self { conditions: Vec::new(), table, covered: bitset(training.len(), 0..training.len()) }
    }

    /// The covered rows whose pattern of answers is one that `chosen` holds for.
    pub fn rows(&self, chosen: impl Fn(usize) -> bool) -> Vec<u64> {
        let mut all = vec![0; self.covered.len()];
        for cell in (0..1 << self.conditions.len()).filter(|&cell| chosen(cell)) {
            let mut rows = self.covered.clone();
            for (variable, condition) in self.conditions.iter().enumerate() {
                let flip = if cell >> variable & 1 == 1 { 0 } else { u64::MAX };
                rows.iter_mut().zip(&condition.rows).for_each(|(rows, met)| *rows &= met ^ flip);
            }
            all.iter_mut().zip(rows).for_each(|(all, rows)| *all |= rows);
        }
        all
    }

    pub fn says_yes(&self, cell: usize) -> bool {
        self.table >> cell & 1 == 1
    }

    /// The set of levels that two conditions stand for, if they are only ever taken together.
    pub fn set_of(&self, a: usize, b: usize) -> Option<Test> {
        let ([own, other], both) = ([a, b].map(|at| &self.conditions[at]), 1 << a | 1 << b);
        let one_is_like = |like: usize| {
            let mut rests = (0..1 << self.conditions.len()).filter(|cell| cell & both == 0);
            rests.all(|rest| {
                [a, b]
                    .iter()
                    .all(|one| self.says_yes(rest | 1 << one) == self.says_yes(rest | like))
            })
        };
        let by_or = [true, false].into_iter().find(|&or| one_is_like(if or { both } else { 0 }))?;
        let (named, _) = joined_levels([&own.test, &other.test], by_or)?;
        (own.offer == other.offer).then_some(Test::In(named))
    }

    pub fn flagged(&self) -> Vec<u64> {
        self.rows(|cell| self.says_yes(cell))
    }

    pub fn score(&self, metric: Metric, training: &Training) -> f64 {
        metric.score(&counts(training.mass(&self.flagged()), training.mass(&self.covered), 1.0))
    }

    /// By how many standard errors it beats `other`, on the rows that both cover. Only the rows on
    /// which they differ count, each for what it adds to the score or takes from it.
    pub fn lead_on(&self, other: &Self, metric: Metric, training: &Training) -> f64 {
        let both = |a: &[u64], b: &[u64]| Vec::from_iter(a.iter().zip(b).map(|(a, b)| a & b));
        let covered = both(&self.covered, &other.covered);
        let [own, theirs] = [self, other].map(|rule| both(&rule.flagged(), &covered));
        let shared = training.mass(&both(&own, &theirs));
        let [own, theirs, covered] = [own, theirs, covered].map(|rows| training.mass(&rows));
        let differing: Mass = (own - shared) + (theirs - shared);
        let (own, theirs) = (counts(own, covered, 1.0), counts(theirs, covered, 1.0));
        let step = 1e-6 * own.total();
        let slope = |moved: Counts| (metric.score(&moved) - metric.score(&theirs)) / step;
        let gain = slope(Counts { tp: theirs.tp + step, fn_: theirs.fn_ - step, ..theirs });
        let loss = slope(Counts { fp: theirs.fp + step, tn: theirs.tn - step, ..theirs });
        let squares =
            gain.powi(2) * differing.events as f64 + loss.powi(2) * differing.others as f64;
        let error = (squares / training.rows_in(1)).sqrt();
        if error > 0.0 { (metric.score(&own) - metric.score(&theirs)) / error } else { 0.0 }
    }
}
