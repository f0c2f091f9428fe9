//! The cumulative incidence of the event, which without competing outcomes is Kaplan and Meier's.

use serde::{Deserialize, Serialize};

use crate::answers::Answers;
use crate::cohort::Cohort;
use crate::follow_up::{Fate, FollowUp, Moment};
use crate::tally::{Estimate, Z, student};

/// A curve has this many even steps up to the horizon, which shows no row's own time.
const STEPS: usize = 60;

/// The risk of the event by the horizon, among the rows with each answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Risks {
    /// Among the flagged; `None` without any.
    pub yes: Option<Estimate>,
    /// Among the cleared.
    pub no: Option<Estimate>,
    /// The risk of the flagged over time.
    pub yes_curve: Curve,
    /// That of the cleared.
    pub no_curve: Curve,
}

/// Risk over time; over repeats, the mean.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Curve {
    /// Even steps from 0 to the horizon.
    pub times: Vec<f64>,
    /// The risk by each.
    pub risks: Vec<f64>,
    /// The number of rows that are still followed at each.
    pub at_risk: Vec<usize>,
}

impl Risks {
    /// `None` unless the cohort was followed up. `widening` is that of the answers.
    pub fn new(cohort: &Cohort, answers: &Answers<Option<bool>>, widening: f64) -> Option<Self> {
        let follow_up = cohort.follow_up.as_ref()?;
        let [(yes, yes_curve), (no, no_curve)] = [true, false].map(|wanted| {
            let rows = |repeat: &Vec<(u32, Option<bool>)>| {
                Vec::from_iter(repeat.iter().filter(|of| of.1 == Some(wanted)).map(|of| of.0))
            };
            let repeats =
                Vec::from_iter(answers.0.iter().map(rows).filter(|rows| !rows.is_empty()));
            (cohort.risk_of(&repeats, widening), follow_up.curve(&repeats))
        });
        Some(Self { yes, no, yes_curve, no_curve })
    }
}

impl Cohort {
    /// The risk by the horizon of the rows that each repeat lists, with an interval on the logit
    /// scale. `None` without follow-up or rows.
    pub fn risk_of(&self, repeats: &[Vec<u32>], widening: f64) -> Option<Estimate> {
        let follow_up = self.follow_up.as_ref().filter(|_| !repeats.is_empty())?;
        let (mut risk, mut variance, mut known) = (0.0, 0.0, 0.0);
        for rows in repeats {
            let (own, influences) = follow_up.incidence(rows);
            risk += own / repeats.len() as f64;
            variance += self.variance(rows.iter().copied().zip(influences)) / repeats.len() as f64;
            known += rows.iter().filter(|&&row| !follow_up.is_lost(row)).count() as f64
                / repeats.len() as f64;
        }
        Some(self.share_with(risk, variance * widening, known / widening))
    }

    /// The variance of a figure, from how far each row moves it (the infinitesimal jackknife).
    pub(crate) fn variance(&self, influences: impl Iterator<Item = (u32, f64)>) -> f64 {
        let unit = |row: u32| self.groups.as_ref().map_or(row, |groups| groups[row as usize]);
        let mut all = Vec::from_iter(influences.map(|(row, influence)| (unit(row), influence)));
        all.sort_by_key(|of| of.0);
        all.chunk_by(|a, b| a.0 == b.0)
            .map(|unit| unit.iter().map(|of| of.1).sum::<f64>().powi(2))
            .sum()
    }

    /// A share with its interval. At 0 or 1 it has no variance, so the bound is Wilson's for `rows`.
    pub(crate) fn share_with(&self, score: f64, variance: f64, rows: f64) -> Estimate {
        let (score, quantile) = (
            score.clamp(0.0, 1.0),
            self.groups.as_ref().map_or(Z, |_| student(self.units().len() as f64 - 1.0)),
        );
        let spread = score * (1.0 - score);
        if spread < 1e-12 || variance <= 0.0 {
            let reach = Z * Z / (rows + Z * Z);
            return Estimate {
                score,
                low: (score - reach).max(0.0),
                high: (score + reach).min(1.0),
            };
        }
        let odds =
            |side: f64| score / (1.0 - score) * (side * quantile * variance.sqrt() / spread).exp();
        let [low, high] = [-1.0, 1.0].map(|side| 1.0 / (1.0 + 1.0 / odds(side)));
        Estimate { score, low, high }
    }
}

impl FollowUp {
    /// The risk of `rows` by the horizon, and each row's influence on it.
    fn incidence(&self, rows: &[u32]) -> (f64, Vec<f64>) {
        let mut moments = self.moments(rows);
        moments.retain(|of| of.time <= self.horizon);
        let steps = steps(&moments);
        let risk = steps.last().map_or(0.0, |step| step.risk);
        // What one more event, one more outcome of either kind, and having been at risk would add.
        let mut effects = Vec::new();
        let mut exposure = 0.0;
        for (of, step) in moments.iter().zip(&steps) {
            let (event, ended) = (step.free_before / of.at_risk, of.events + of.competing);
            let outcome =
                if ended < of.at_risk { (step.risk - risk) / (of.at_risk - ended) } else { 0.0 };
            exposure -= (event * of.events + outcome * ended) / of.at_risk;
            effects.push([event, outcome, exposure]);
        }
        let influence = |&row: &u32| {
            let (time, fate) = (self.times[row as usize], self.fates[row as usize]);
            let last = moments.partition_point(|of| of.time <= time).checked_sub(1);
            let [event, outcome, exposure] = last.map_or([0.0; 3], |at| effects[at]);
            let own = match fate {
                Fate::Event if time <= self.horizon => event + outcome,
                Fate::Competing if time <= self.horizon => outcome,
                _ => 0.0,
            };
            self.weights[row as usize] * (own + exposure)
        };
        (risk, rows.iter().map(influence).collect())
    }

    fn curve(&self, repeats: &[Vec<u32>]) -> Curve {
        let times =
            Vec::from_iter((0..=STEPS).map(|step| self.horizon * (step as f64 / STEPS as f64)));
        let (mut risks, mut at_risk) = (vec![0.0; times.len()], vec![0; times.len()]);
        for rows in repeats {
            let steps = steps(&self.moments(rows));
            for (at, &time) in times.iter().enumerate() {
                let passed = &steps[..steps.partition_point(|step| step.time <= time)];
                risks[at] += passed.last().map_or(0.0, |step| step.risk) / repeats.len() as f64;
                at_risk[at] += rows.iter().filter(|&&row| self.times[row as usize] >= time).count();
            }
        }
        at_risk.iter_mut().for_each(|rows| *rows /= repeats.len().max(1));
        Curve { times, risks, at_risk }
    }
}

/// The share that was free of any outcome just before a time, and the risk by it.
struct Step {
    time: f64,
    free_before: f64,
    risk: f64,
}

fn steps(moments: &[Moment]) -> Vec<Step> {
    let (mut free, mut risk) = (1.0, 0.0);
    let step = |of: &Moment| {
        let free_before = free;
        risk += free * of.events / of.at_risk;
        free *= 1.0 - (of.events + of.competing) / of.at_risk;
        Step { time: of.time, free_before, risk }
    };
    moments.iter().map(step).collect()
}
