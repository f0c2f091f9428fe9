//! What a condition must gain, in nats, to be worth the reader's trouble.

use super::options::{Form, ScoreOptions};
use crate::objective::Mass;
use crate::space::Space;

/// A level that this share of the rows have is the absence of a finding.
const USUAL: f64 = 0.7;
/// A link of this many standard errors is beyond doubt.
const CLEAR_LINK: f64 = 3.0;

#[derive(Clone)]
pub(super) struct Costs {
    /// For each condition, how many standard errors more events its rows hold than their share.
    pub links: Vec<f64>,
    pub of_conditions: Vec<f64>,
    /// What an item must gain by its second condition.
    pub of_pair: f64,
}

impl Costs {
    /// A condition is free unless it runs against its own link. But a score that `rules_out` is
    /// read as a list of warning signs, and hangs on a few events. So there a condition also pays
    /// for a weak link, or for being an absence. `worth` turns weights into independent rows.
    pub fn new(space: &Space, worth: f64, options: &ScoreOptions, rules_out: bool) -> Self {
        // A gain is clear when it is beyond the luck of many tries, and not slight beside the
        // whole loss, as in a long table it may be.
        let tries = (space.conditions.len() as f64).ln();
        let whole = entropy(space.training.total) * worth;
        let clear_gain = options.penalty * (0.5 * tries + 0.002 * whole);
        let judged = |number: u32| {
            let [unmet, met, ..] = space.cells(&[space.conditions[number as usize].side]);
            let link = link(met, met + unmet, worth);
            let is_absence = || {
                met.total() as f64 > USUAL * (met + unmet).total() as f64
                    && space.condition(number).test.cut().is_none()
            };
            let gains = match options.form {
                // In a list, one such item would flag nearly every row.
                Form::Any if link <= 0.0 || is_absence() => 1000.0,
                _ if !rules_out => f64::from(link <= 0.0),
                _ if is_absence() => 4.0,
                _ => (CLEAR_LINK - link).clamp(0.0, 4.0),
            };
            (link, gains * clear_gain)
        };
        let (links, of_conditions) = (0..space.conditions.len() as u32).map(judged).unzip();
        Self {
            links,
            of_conditions,
            of_pair: if rules_out { 2.0 * clear_gain } else { clear_gain },
        }
    }
}

fn link(met: Mass, all: Mass, worth: f64) -> f64 {
    let rows = all.total() as f64;
    let (rate, share) = (all.events as f64 / rows, met.total() as f64 / rows);
    let excess = i128::from(met.events) * i128::from(all.others)
        - i128::from(met.others) * i128::from(all.events);
    let variance = rows / worth * rate * (1.0 - rate) * share * (1.0 - share);
    if variance > 0.0 { excess as f64 / rows / variance.sqrt() } else { 0.0 }
}

/// The loss of giving every row the same risk, for each unit of weight, times the weight.
fn entropy(all: Mass) -> f64 {
    let part = |own: u64| own as f64 * (all.total() as f64 / own.max(1) as f64).ln();
    part(all.events) + part(all.others)
}
