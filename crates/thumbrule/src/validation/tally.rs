use serde::{Deserialize, Serialize};

use crate::data::Cohort;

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
    quantile: f64,
}

impl<const N: usize> Tally<N> {
    /// Tallies `(row, cell)` pairs. Repeats answer the same rows again, so they are averaged:
    /// they steady the figure, and do not narrow its interval.
    pub fn new(cohort: &Cohort, repeats: &[Vec<(u32, usize)>]) -> Self {
        let (mut cells, mut products) = ([0.0; N], [[0.0; N]; N]);
        let mut groups_seen = 0;
        for answers in repeats {
            answers.iter().for_each(|&(row, cell)| cells[cell] += cohort.weight(row));
            let Some(groups) = &cohort.groups else {
                for &(row, cell) in answers {
                    products[cell][cell] += cohort.weight(row) * cohort.weight(row);
                }
                continue;
            };
            let mut units = vec![[0.0; N]; groups.len()];
            for &(row, cell) in answers {
                units[groups[row as usize] as usize][cell] += cohort.weight(row);
            }
            for unit in units.iter().filter(|unit| **unit != [0.0; N]) {
                groups_seen += 1;
                (0..N * N).for_each(|at| products[at / N][at % N] += unit[at / N] * unit[at % N]);
            }
        }
        let (count, total) = (repeats.len().max(1) as f64, cells.iter().sum::<f64>());
        Self {
            cells: cells.map(|sum| sum / count),
            products: products.map(|row| row.map(|sum| sum / count)),
            unit_weight: if total > 0.0 {
                products.iter().flatten().sum::<f64>() / total
            } else {
                1.0
            },
            quantile: if groups_seen > 0 {
                student(f64::from(groups_seen) / count - 1.0)
            } else {
                Z
            },
        }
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

/// Student's quantile for `Z`, by its series in the degrees of freedom.
fn student(freedom: f64) -> f64 {
    let (freedom, square) = (freedom.max(1.0), Z * Z);
    let first = (square + 1.0) / 4.0;
    let second = ((5.0 * square + 16.0) * square + 3.0) / 96.0;
    let third = (((3.0 * square + 19.0) * square + 17.0) * square - 15.0) / 384.0;
    Z * (1.0 + (first + (second + third / freedom) / freedom) / freedom)
}
