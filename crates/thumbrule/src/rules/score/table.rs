//! The bands of a risk table.

use thumbrule_evidence::{Cohort, Forecasts, bands};

use super::fit::in_rows;
use super::result::Band;

pub(super) struct RiskTable<'a> {
    pub cohort: &'a Cohort,
    /// The total, weight and forecast risk of each row that is counted.
    pub rows: Vec<(f64, f64, Option<f64>)>,
    /// The rows that give the rates, with their totals.
    pub unseen: Forecasts<'a>,
    /// The greatest total of a fitted score, whose bands cover every total from 0. Those of a typed
    /// one end at the totals that its rows have.
    pub most: Option<f64>,
}

impl RiskTable<'_> {
    pub fn bands(&self, cuts: &[f64]) -> Vec<Band> {
        let mut levels = in_rows(&self.unseen.levels(), self.cohort);
        levels.retain(|level| level.weight() > 0.0);
        let mut starts = bands(&levels, cuts);
        // A band that the cut opens starts there, though no unseen row had just that total.
        for start in starts.iter_mut().filter(|_| self.most.is_some()) {
            let below = levels.iter().map(|of| of.value).rfind(|value| value < start);
            let opens = |cut: &&f64| Some(**cut) > below && **cut <= *start;
            *start = if below.is_none() {
                0.0
            } else {
                cuts.iter().rfind(opens).copied().unwrap_or(*start)
            };
        }
        self.starting_at(&starts)
    }

    pub fn starting_at(&self, starts: &[f64]) -> Vec<Band> {
        let band = |(at, &from): (usize, &f64)| {
            let next = starts.get(at + 1).copied();
            let within = |total: f64| total >= from && next.is_none_or(|next| total < next);
            let rows = || self.rows.iter().filter(|row| within(row.0));
            let weight: f64 = rows().map(|row| row.1).sum();
            let forecast = rows().map(|row| Some(row.1 * row.2? / weight)).sum::<Option<f64>>();
            let met = || rows().map(|row| row.0).fold(from, f64::max);
            Band {
                from,
                to: self.most.map_or_else(met, |most| next.map_or(most, |next| next - 1.0)),
                rows: rows().count(),
                risk: self.unseen.rate(within),
                forecast: forecast.filter(|_| weight > 0.0),
            }
        };
        starts.iter().enumerate().map(band).collect()
    }
}
