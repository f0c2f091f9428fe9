//! An event by a horizon, where some rows were not followed that long.

use serde::{Deserialize, Serialize};

/// How a row's follow-up ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fate {
    /// With the event.
    Event,
    /// With an outcome that rules the event out.
    Competing,
    /// With neither.
    Censored,
}

/// Every row's follow-up.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FollowUp {
    /// The time by which the event counts.
    pub horizon: f64,
    /// How long it lasted.
    pub times: Vec<f64>,
    /// How it ended.
    pub fates: Vec<Fate>,
    /// The row's own weight, before censoring is accounted for.
    pub weights: Vec<f64>,
}

/// The weight at risk at one time, and how much of it then ends in each way.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Moment {
    pub time: f64,
    pub at_risk: f64,
    pub events: f64,
    pub competing: f64,
    pub censored: f64,
}

impl FollowUp {
    /// Whether the row had the event by the horizon.
    pub fn is_event(&self, row: u32) -> bool {
        self.fates[row as usize] == Fate::Event && self.times[row as usize] <= self.horizon
    }

    /// Whether the row was lost before the horizon, so that its outcome is unknown.
    pub fn is_lost(&self, row: u32) -> bool {
        self.fates[row as usize] == Fate::Censored && self.times[row as usize] < self.horizon
    }

    /// Sets the weights of `rows` in `weights`, from those rows alone. A lost row gets none, and
    /// each other row stands for as many as were lost before its outcome was known. The weighted
    /// share of events is then exactly the Kaplan–Meier, or Aalen–Johansen, risk.
    pub fn weigh(&self, rows: &[u32], weights: &mut [f64]) {
        let (moments, mut kept) = (self.moments(rows), 1.0);
        let mut kept_before = vec![kept];
        for of in moments.iter().take_while(|of| of.time < self.horizon) {
            // At one time, outcomes come before losses.
            let exposed = of.at_risk - of.events - of.competing;
            kept *= if of.censored > 0.0 { (1.0 - of.censored / exposed).max(0.0) } else { 1.0 };
            kept_before.push(kept);
        }
        for &row in rows {
            let known_at = self.times[row as usize].min(self.horizon);
            let kept = kept_before[moments.partition_point(|of| of.time < known_at)];
            weights[row as usize] =
                if self.is_lost(row) { 0.0 } else { self.weights[row as usize] / kept };
        }
    }

    /// Each time at which a follow-up of `rows` ends, in order.
    pub(crate) fn moments(&self, rows: &[u32]) -> Vec<Moment> {
        let (mut rows, time) = (rows.to_vec(), |&row: &u32| self.times[row as usize]);
        rows.sort_by(|a, b| time(b).total_cmp(&time(a)));
        let (mut moments, mut at_risk) = (Vec::new(), 0.0);
        for alike in rows.chunk_by(|a, b| time(a) == time(b)) {
            let mut moment = Moment { time: time(&alike[0]), ..Moment::default() };
            for &row in alike {
                at_risk += self.weights[row as usize];
                *match self.fates[row as usize] {
                    Fate::Event => &mut moment.events,
                    Fate::Competing => &mut moment.competing,
                    Fate::Censored => &mut moment.censored,
                } += self.weights[row as usize];
            }
            moments.push(Moment { at_risk, ..moment });
        }
        moments.reverse();
        moments
    }

    /// Whether it has an entry for each of `rows` rows, as a saved file may not.
    pub(crate) fn is_sound(&self, rows: usize) -> bool {
        [self.times.len(), self.fates.len(), self.weights.len()] == [rows; 3]
    }
}
