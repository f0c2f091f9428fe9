//! The rows that the black box learns from, and their parts.

use std::collections::HashMap;

use crate::Examples;

pub(crate) const PARTS: usize = 5;
/// A table of more cells than this is thinned, the commoner class first.
const MOST_CELLS: usize = 1_500_000;
/// It is never thinned to fewer rows than this.
const LEAST_ROWS: usize = 4000;

pub(crate) struct Sample {
    pub rows: Vec<u32>,
    /// 1 for an event, and else 0.
    pub events: Vec<f64>,
    /// With a mean of 1.
    pub weights: Vec<f64>,
    pub parts: Vec<usize>,
}

impl Sample {
    pub fn new(examples: &Examples<'_>) -> Self {
        let weight = |row: u32| examples.weights.map_or(1.0, |weights| weights[row as usize]);
        let counted = examples.rows.iter().filter(|&&row| weight(row) > 0.0);
        let classes: [Vec<u32>; 2] =
            <(_, _)>::into(counted.partition(|&&row| examples.events[row as usize]));
        let room = (MOST_CELLS / examples.columns.len().max(1)).max(LEAST_ROWS);
        let (mut rows, mut events, mut weights) = (Vec::new(), Vec::new(), Vec::new());
        for (class, own) in classes.iter().enumerate() {
            let kept = own.len().min(room - classes[1 - class].len().min(room / 2));
            for row in (0..kept).map(|at| own[at * own.len() / kept]) {
                rows.push(row);
                events.push(f64::from(class == 0));
                weights.push(weight(row) * own.len() as f64 / kept as f64);
            }
        }
        let mean = weights.iter().sum::<f64>() / weights.len() as f64;
        weights.iter_mut().for_each(|weight| *weight /= mean);
        // The events come first, so dealing in turn spreads both classes evenly.
        let mut dealt = HashMap::new();
        let part = |(place, &row): (usize, &u32)| {
            let next = dealt.len();
            examples.groups.map_or(place, |of| *dealt.entry(of[row as usize]).or_insert(next))
                % PARTS
        };
        Self { parts: rows.iter().enumerate().map(part).collect(), rows, events, weights }
    }

    /// Whether `part` has rows, and leaves both classes to learn from.
    pub fn can_hold_out(&self, part: usize) -> bool {
        let rows = || self.parts.iter().zip(&self.events);
        let leaves = |class: f64| rows().any(|(&own, &event)| own != part && event == class);
        self.parts.contains(&part) && leaves(0.0) && leaves(1.0)
    }

    /// The rows outside `part` and those in it, given the `cells` of all.
    pub fn parted(&self, cells: &[f64], part: usize) -> [Rows; 2] {
        [false, true].map(|inside| {
            let pick = |values: &[f64]| -> Vec<f64> {
                let values = values.iter().zip(self.parts.iter().cycle());
                values.filter(|&(_, &own)| (own == part) == inside).map(|(&of, _)| of).collect()
            };
            Rows { cells: pick(cells), events: pick(&self.events), weights: pick(&self.weights) }
        })
    }
}

#[derive(Default)]
pub(crate) struct Rows {
    /// Feature after feature; NaN is a blank.
    pub cells: Vec<f64>,
    pub events: Vec<f64>,
    pub weights: Vec<f64>,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.events.len()
    }

    pub fn features(&self) -> usize {
        self.cells.len() / self.len()
    }

    /// Minus the log likelihood of these log `odds`.
    pub fn loss(&self, odds: &[f64]) -> f64 {
        let rows = odds.iter().zip(&self.events).zip(&self.weights);
        rows.map(|((odds, event), weight)| weight * (odds.exp().ln_1p() - event * odds)).sum()
    }
}
