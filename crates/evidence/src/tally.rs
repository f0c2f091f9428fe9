use serde::{Deserialize, Serialize};
use statrs::distribution::{ContinuousCDF, StudentsT};

use crate::answers::Answers;
use crate::cohort::Cohort;

/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959_963_984_540_054;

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

/// The weight of rows in each of `N` cells, with how it varies between independent units: rows,
/// or groups where there are groups. A function of the cells that does not change with their
/// scale gets its interval by the delta method.
#[derive(Clone, Debug)]
pub struct Tally<const N: usize> {
    cells: [f64; N],
    /// Sums over units of the products of their cells.
    products: [[f64; N]; N],
    /// The weight of a typical unit.
    unit_weight: f64,
    units: f64,
    quantile: f64,
}

impl<const N: usize> Tally<N> {
    /// Tallies what each row puts in the cells, times its weight. Repeats answer the same rows
    /// again, so they are averaged: they steady the figure, and do not narrow its interval.
    pub fn new<A: Copy>(
        cohort: &Cohort,
        answers: &Answers<A>,
        cells_of: impl Fn(u32, A) -> [f64; N],
    ) -> Self {
        let (mut cells, mut products, mut units) = ([0.0; N], [[0.0; N]; N], 0.0);
        let mut add_unit = |unit: [f64; N]| {
            units += f64::from(unit != [0.0; N]);
            for at in (0..N).filter(|&at| unit[at] != 0.0) {
                cells[at] += unit[at];
                (0..N).for_each(|other| products[at][other] += unit[at] * unit[other]);
            }
        };
        for repeat in &answers.0 {
            let mut groups = vec![[0.0; N]; cohort.groups.as_ref().map_or(0, Vec::len)];
            for &(row, answer) in repeat {
                let own = cells_of(row, answer).map(|part| part * cohort.weight(row));
                match cohort.groups.as_ref().map(|of| &mut groups[of[row as usize] as usize]) {
                    Some(group) => (0..N).for_each(|at| group[at] += own[at]),
                    None => add_unit(own),
                }
            }
            groups.into_iter().for_each(&mut add_unit);
        }
        let (count, total) = (answers.0.len().max(1) as f64, cells.iter().sum::<f64>());
        let squares: f64 = products.iter().flatten().sum();
        let tally = Self {
            cells: cells.map(|sum| sum / count),
            products: products.map(|row| row.map(|sum| sum / count)),
            unit_weight: if total > 0.0 { squares / total } else { 1.0 },
            units: units / count,
            quantile: Z,
        };
        if cohort.groups.is_some() { tally.with_students_quantile() } else { tally }
    }

    /// The same tally for units whose variance is itself a guess, as that of groups is.
    #[must_use]
    pub fn with_students_quantile(self) -> Self {
        Self { quantile: student(self.units - 1.0), ..self }
    }

    /// The same tally with intervals for `factor` times the variance.
    #[must_use]
    pub fn widened(self, factor: f64) -> Self {
        Self { quantile: self.quantile * factor.sqrt(), ..self }
    }

    /// The weight in each cell.
    pub fn cells(&self) -> [f64; N] {
        self.cells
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
        let (share, pull) = (as_share(score), self.quantile * self.quantile / rows);
        let reach = (pull * (share * (1.0 - share) + pull / 4.0)).sqrt();
        let end = |reach: f64| range.0 + span * ((share + pull / 2.0 + reach) / (1.0 + pull));
        let (low, high) = (end(-reach).max(range.0), end(reach).min(range.1));
        Estimate { score, low: low.min(score), high: high.max(score) }
    }

    /// A difference of two figures on the same rows, with a symmetric interval.
    pub fn difference(&self, figure: impl Fn([f64; N]) -> f64) -> Estimate {
        let (score, reach) = (figure(self.cells), self.quantile * self.padded(&figure).1.sqrt());
        Estimate { score, low: score - reach, high: score + reach }
    }

    /// The figure and its variance with half a unit added to every cell, so that a cell that
    /// happens to be empty does not pass for certainty.
    fn padded(&self, figure: &impl Fn([f64; N]) -> f64) -> (f64, f64) {
        let cells = self.cells.map(|cell| cell + self.unit_weight / 2.0);
        let slope = |at: usize| {
            let step = cells[at] * 1e-4;
            let moved =
                |by| std::array::from_fn(|cell| cells[cell] + if cell == at { by } else { 0.0 });
            (figure(moved(step)) - figure(moved(-step))) / (2.0 * step)
        };
        let slopes: [f64; N] = std::array::from_fn(slope);
        let padding = self.unit_weight * self.unit_weight / 2.0;
        let term = |(a, b): (usize, usize)| {
            slopes[a] * slopes[b] * (self.products[a][b] + if a == b { padding } else { 0.0 })
        };
        (figure(cells), (0..N * N).map(|at| term((at / N, at % N))).sum::<f64>().max(0.0))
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
fn student(freedom: f64) -> f64 {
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
