use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::answers::Answers;
use crate::cohort::Cohort;

/// The normal quantile of a two-sided 95% interval.
pub(crate) const Z: f64 = 1.959_963_984_540_054;

/// A figure with its 95% interval.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The figure.
    pub score: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

/// Sums, over some units, of the products of their cells.
#[derive(Clone, Copy, Debug)]
struct Products<const N: usize>([[f64; N]; N]);

impl<const N: usize> Products<N> {
    fn add(&mut self, unit: &[f64; N], times: f64) {
        for at in (0..N).filter(|&at| unit[at] != 0.0) {
            (0..N).for_each(|other| self.0[at][other] += unit[at] * unit[other] * times);
        }
    }

    /// The variance of a figure that moves with each cell by its slope.
    fn variance(&self, slopes: &[f64; N]) -> f64 {
        let term = |at: usize| slopes[at / N] * slopes[at % N] * self.0[at / N][at % N];
        (0..N * N).map(term).sum::<f64>().max(0.0)
    }
}

/// The weight of rows in each of `N` cells, with how it varies between rows and between groups.
/// A function of the cells that does not change with their scale gets its interval by the delta
/// method.
#[derive(Clone, Debug)]
pub struct Tally<const N: usize> {
    /// In units of `scale`, so that the products of tiny or huge weights stay within range.
    cells: [f64; N],
    scale: f64,
    of_rows: Products<N>,
    of_groups: Option<Products<N>>,
    /// For each cell, the weight of a typical row that could fall in it.
    row_weights: [f64; N],
    /// The number of equal independent units that would tell as much.
    units: f64,
    widening: f64,
}

impl<const N: usize> Tally<N> {
    /// Tallies what each row puts in the cells, times its weight. Repeats answer the same rows
    /// again, so they are averaged: they steady the figure, and do not narrow its interval.
    pub fn new<A: Copy>(
        cohort: &Cohort,
        answers: &Answers<A>,
        cells_of: impl Fn(u32, A) -> [f64; N],
    ) -> Self {
        // A power of two, so that dividing by it is exact.
        let scale = cohort.typical_weight(answers.iter().map(|(row, _)| row)).log2().floor().exp2();
        let (repeats, none) = (answers.0.len().max(1) as f64, Products([[0.0; N]; N]));
        let (mut cells, mut of_rows, mut of_groups) = ([0.0; N], none, none);
        let (mut weight, mut squares) = (0.0, 0.0);
        for repeat in &answers.0 {
            let (mut places, mut groups) = (HashMap::new(), Vec::<([f64; N], f64)>::new());
            for &(row, answer) in repeat {
                let own_weight = cohort.weight(row) / scale;
                let own = cells_of(row, answer).map(|part| part * own_weight);
                (0..N).for_each(|at| cells[at] += own[at]);
                of_rows.add(&own, 1.0 / repeats);
                weight += own_weight;
                let Some(group) = cohort.groups.as_ref().map(|all| all[row as usize]) else {
                    squares += own_weight * own_weight;
                    continue;
                };
                let place = *places.entry(group).or_insert(groups.len());
                groups.resize(places.len(), ([0.0; N], 0.0));
                (0..N).for_each(|at| groups[place].0[at] += own[at]);
                groups[place].1 += own_weight;
            }
            // The groups vary about their own mean, which uses up one of them.
            let correction = groups.len() as f64 / (groups.len().max(2) - 1) as f64;
            for (group, weight) in &groups {
                of_groups.add(group, correction / repeats);
                squares += weight * weight;
            }
        }
        let cells = cells.map(|sum| sum / repeats);
        let of_groups = cohort.groups.as_ref().map(|_| of_groups);
        let units = if squares > 0.0 { weight * weight / squares / repeats } else { 0.0 };
        let tally =
            Self { cells, scale, of_rows, of_groups, row_weights: [1.0; N], units, widening: 1.0 };
        Self { row_weights: [tally.row_weight(|_| true); N], ..tally }
    }

    /// The same tally, where even and odd cells hold two classes. Their rows may differ in weight,
    /// as those of cases and sampled controls do.
    #[must_use]
    pub fn of_two_classes(self) -> Self {
        let row_weights = std::array::from_fn(|own| self.row_weight(|at| at % 2 == own % 2));
        Self { row_weights, ..self }
    }

    /// The same tally with intervals for `widening` times the variance.
    #[must_use]
    pub fn widened(self, widening: f64) -> Self {
        Self { widening, ..self }
    }

    /// The weight in each cell.
    pub fn cells(&self) -> [f64; N] {
        self.cells.map(|cell| cell * self.scale)
    }

    /// A figure that lies in `range`, with Wilson's interval at the number of plain rows that
    /// would give the same variance. For a share of plain rows that is Wilson's own.
    pub fn bounded(&self, figure: impl Fn([f64; N]) -> f64, range: (f64, f64)) -> Estimate {
        let (score, span) = (figure(self.cells), range.1 - range.0);
        let as_share = |value: f64| ((value - range.0) / span).clamp(0.0, 1.0);
        let (padded, variance) = self.padded(&figure);
        if !(span > 0.0 && variance > 0.0) {
            return Estimate { score, low: range.0, high: range.1 };
        }
        let spread = as_share(padded) * (1.0 - as_share(padded));
        let rows = (spread * span * span / variance - 1.0).max(f64::EPSILON);
        let quantile = self.of_groups.map_or(Z, |_| student(self.units - 1.0));
        let (share, pull) = (as_share(score), quantile * quantile * self.widening / rows);
        let reach = (pull * (share * (1.0 - share) + pull / 4.0)).sqrt();
        let end = |reach: f64| range.0 + span * ((share + pull / 2.0 + reach) / (1.0 + pull));
        let (low, high) = (end(-reach).max(range.0), end(reach).min(range.1));
        Estimate { score, low: low.min(score), high: high.max(score) }
    }

    /// A difference of two figures on the same rows, with a symmetric interval.
    pub fn difference(&self, figure: impl Fn([f64; N]) -> f64) -> Estimate {
        let (score, reach) = (figure(self.cells), self.reach(self.padded(&figure).1));
        Estimate { score, low: score - reach, high: score + reach }
    }

    /// A ratio, with an interval that is symmetric in its logarithm; `None` unless it is finite.
    pub fn ratio(&self, figure: impl Fn([f64; N]) -> f64) -> Option<Estimate> {
        let (score, (padded, variance)) =
            (figure(self.cells), self.padded(&|cells| figure(cells).ln()));
        let [low, high] = [-1.0, 1.0].map(|side| (padded + side * self.reach(variance)).exp());
        (score + high).is_finite().then(|| Estimate {
            score,
            low: low.min(score),
            high: high.max(score),
        })
    }

    /// How many times the variance of `figure` is what it would be if no rows were in groups.
    pub(crate) fn design_effect(&self, figure: &impl Fn([f64; N]) -> f64) -> f64 {
        let Some(of_groups) = &self.of_groups else { return 1.0 };
        let (_, slopes, padding) = self.slopes(figure, 1.0);
        // Where few rows make the figure vary, the cells at large tell how alike a group's rows are.
        let total: f64 = self.cells.iter().sum();
        let share =
            |own: usize| std::array::from_fn(|at| f64::from(at == own) - self.cells[own] / total);
        let spread = |of: &Products<N>| (0..N).map(|own| of.variance(&share(own))).sum::<f64>();
        let at_large = match spread(&self.of_rows) {
            rows if rows > 1e-9 * total => spread(of_groups) / rows,
            _ => of_groups.variance(&[1.0; N]) / self.of_rows.variance(&[1.0; N]),
        };
        let grouped = of_groups.variance(&slopes) + padding * at_large;
        (grouped / (self.of_rows.variance(&slopes) + padding)).max(1.0)
    }

    fn reach(&self, variance: f64) -> f64 {
        student(self.units - 1.0) * (variance * self.widening).sqrt()
    }

    fn row_weight(&self, among: impl Fn(usize) -> bool) -> f64 {
        let chosen: [f64; N] = std::array::from_fn(|at| f64::from(among(at)));
        let total: f64 = (0..N).map(|at| chosen[at] * self.cells[at]).sum();
        if total > 0.0 { self.of_rows.variance(&chosen) / total } else { self.row_weights[0] }
    }

    /// The figure and its variance with half an independent row added to every cell, so that a
    /// cell that happens to be empty does not pass for certainty. Among copies such a row is a
    /// whole group; in a hospital of unrelated patients it is one patient.
    fn padded(&self, figure: &impl Fn([f64; N]) -> f64) -> (f64, f64) {
        let effect = self.design_effect(figure);
        let (padded, slopes, padding) = self.slopes(figure, effect);
        (padded, self.of_rows.variance(&slopes) * effect + padding)
    }

    /// With half of `rows` rows added to each cell: the figure, its slopes and the added variance.
    fn slopes(&self, figure: &impl Fn([f64; N]) -> f64, rows: f64) -> (f64, [f64; N], f64) {
        let added = self.row_weights.map(|weight| weight * rows);
        let cells: [f64; N] = std::array::from_fn(|at| self.cells[at] + added[at] / 2.0);
        let slope = |at: usize| {
            let step = cells[at] * 1e-4;
            let moved =
                |by| std::array::from_fn(|cell| cells[cell] + if cell == at { by } else { 0.0 });
            (figure(moved(step)) - figure(moved(-step))) / (2.0 * step)
        };
        let slopes: [f64; N] = std::array::from_fn(slope);
        (figure(cells), slopes, (0..N).map(|at| (slopes[at] * added[at]).powi(2) / 2.0).sum())
    }
}

impl Tally<2> {
    /// The share of the weight that is in cell 1.
    pub fn share(&self) -> Estimate {
        self.bounded(|[no, yes]| if yes > 0.0 { yes / (no + yes) } else { 0.0 }, (0.0, 1.0))
    }
}

/// The cells of a row that is wholly in one of them, or in none.
pub(crate) fn only<const N: usize>(cell: Option<impl Into<usize>>) -> [f64; N] {
    let cell = cell.map(Into::into);
    std::array::from_fn(|at| f64::from(Some(at) == cell))
}

/// Student's quantile for `Z`. Past 10⁵ degrees of freedom it is flat, and the library's is unsure.
pub(crate) fn student(freedom: f64) -> f64 {
    StudentsT::new(0.0, 1.0, freedom.clamp(1.0, 1e5)).map_or(Z, |of| of.inverse_cdf(0.975))
}

#[cfg(test)]
mod tests {
    #[test]
    fn students_quantile_is_scipys() {
        for (freedom, wanted) in [(1.0, 12.706_20), (2.0, 4.302_65), (16.0, 2.119_91), (1e7, 1.96)]
        {
            assert!((super::student(freedom) - wanted).abs() < 1e-4, "{freedom}");
        }
    }
}
