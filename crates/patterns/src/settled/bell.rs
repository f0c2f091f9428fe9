//! One pattern as a normal distribution over the axes.
//!
//! A row's terms are 1, its coordinates, and their products in pairs. A pattern's sums of those
//! terms are all that it takes to fit it, two patterns merge by adding them, and the cost of a row
//! (minus the log of its density) is a weighted sum of them.

use super::matrix::{Matrix, dot};

/// A pattern's shape leans to the shape that all share, which counts as this many rows.
const SHARED_ROWS: f64 = 40.0;

fn pairs(axes: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..axes).flat_map(|a| (0..=a).map(move |b| (a, b)))
}

pub(super) fn term_count(axes: usize) -> usize {
    1 + axes + pairs(axes).count()
}

pub(super) fn terms(points: &Matrix) -> Matrix {
    let Matrix { rows, columns } = points;
    let product = |(a, b): (usize, usize)| {
        columns[a].iter().zip(&columns[b]).map(|(a, b)| a * b).collect::<Vec<f32>>()
    };
    let linear = [vec![1.0; *rows]].into_iter().chain(columns.iter().cloned());
    Matrix { rows: *rows, columns: linear.chain(pairs(columns.len()).map(product)).collect() }
}

/// A symmetric matrix with a row and a column for each axis.
#[derive(Clone)]
pub(super) struct Square {
    pub side: usize,
    cells: Vec<f64>,
}

impl Square {
    pub fn new(side: usize, cell: impl Fn(usize, usize) -> f64) -> Self {
        let mut cells = vec![0.0; side * side];
        for (a, b) in pairs(side) {
            cells[a * side + b] = cell(a, b);
            cells[b * side + a] = cells[a * side + b];
        }
        Self { side, cells }
    }

    pub fn at(&self, a: usize, b: usize) -> f64 {
        self.cells[a * self.side + b]
    }

    fn times(&self, vector: &[f64]) -> Vec<f64> {
        self.cells.chunks(self.side).map(|row| inner(row, vector)).collect()
    }

    /// The inverse and the log of the determinant, by Gauss and Jordan. It is positive definite, so
    /// no row need be exchanged.
    fn inverted(self) -> (Self, f64) {
        let Self { side, mut cells } = self;
        let (mut determinant, mut own) = (1.0, vec![0.0; side]);
        for at in 0..side {
            let pivot = std::mem::replace(&mut cells[at * side + at], 1.0).max(1e-12);
            determinant *= pivot;
            own.iter_mut().zip(&cells[at * side..]).for_each(|(own, cell)| *own = cell / pivot);
            for row in cells.chunks_mut(side) {
                let factor = std::mem::replace(&mut row[at], 0.0);
                row.iter_mut().zip(&own).for_each(|(cell, own)| *cell -= factor * own);
            }
            cells[at * side..][..side].copy_from_slice(&own);
        }
        (Self { side, cells }, determinant.ln())
    }
}

fn inner(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// What all the patterns' shapes have in common.
pub(super) struct Shared<'a> {
    /// The covariance within patterns.
    pooled: Square,
    /// The covariance that every row stands for.
    blur: &'a Square,
}

impl<'a> Shared<'a> {
    pub fn new(bells: &[Bell], blur: &'a Square) -> Self {
        let freedom = bells.iter().map(|bell| bell.rows() - 1.0).sum::<f64>().max(1.0);
        let pooled = |a, b| bells.iter().map(|bell| bell.scatter(a, b)).sum::<f64>() / freedom;
        Self { pooled: Square::new(blur.side, pooled), blur }
    }
}

/// The sums of the terms over a pattern's rows.
#[derive(Clone)]
pub(super) struct Bell {
    axes: usize,
    sums: Vec<f64>,
}

impl Bell {
    /// Each row counts by its share in the pattern.
    pub fn new(terms: &Matrix, axes: usize, shares: &[f32]) -> Self {
        Self { axes, sums: terms.columns.iter().map(|term| dot(term, shares).into()).collect() }
    }

    pub fn merged(&self, other: &Self) -> Self {
        Self { sums: self.sums.iter().zip(&other.sums).map(|(a, b)| a + b).collect(), ..*self }
    }

    pub fn rows(&self) -> f64 {
        self.sums[0]
    }

    fn mean(&self) -> Vec<f64> {
        self.sums[1..=self.axes].iter().map(|sum| sum / self.rows()).collect()
    }

    /// For `a >= b`.
    fn scatter(&self, a: usize, b: usize) -> f64 {
        let products = self.sums[1 + self.axes + a * (a + 1) / 2 + b];
        products - self.sums[1 + a] * self.sums[1 + b] / self.rows()
    }

    fn covariance(&self, Shared { pooled, blur }: &Shared) -> Square {
        let weight = (self.rows() - 1.0 + SHARED_ROWS).recip();
        let cell = |a, b| (self.scatter(a, b) + SHARED_ROWS * pooled.at(a, b)) * weight;
        Square::new(self.axes, |a, b| cell(a, b) + blur.at(a, b))
    }

    /// The weight of each term in a row's cost.
    pub fn weights(&self, shared: &Shared) -> Vec<f64> {
        let ((inverse, log_determinant), mean) = (self.covariance(shared).inverted(), self.mean());
        let pull = inverse.times(&mean);
        let squares = inner(&pull, &mean) + inner(&inverse.cells, &shared.blur.cells);
        let constant = 0.5 * (squares + log_determinant) - self.rows().ln();
        let product = |(a, b)| inverse.at(a, b) * if a == b { 0.5 } else { 1.0 };
        let linear = [constant].into_iter().chain(pull.iter().map(|pull| -pull));
        linear.chain(pairs(self.axes).map(product)).collect()
    }

    /// What its own rows cost.
    pub fn cost(&self, shared: &Shared) -> f64 {
        inner(&self.weights(shared), &self.sums)
    }

    /// How many numbers it takes to say where it is and, as far as that is its own, its shape.
    pub fn parameters(&self) -> f64 {
        let own = self.rows() / (self.rows() + SHARED_ROWS);
        (1 + self.axes) as f64 + own * pairs(self.axes).count() as f64
    }

    /// The distance between the means in standard deviations, along the line that best parts them.
    pub fn separation(&self, other: &Self, shared: &Shared) -> f64 {
        let gap = Vec::from_iter(self.mean().iter().zip(other.mean()).map(|(a, b)| a - b));
        let [own, theirs] = [self, other].map(|bell| bell.covariance(shared));
        let line = Square::new(self.axes, |a, b| own.at(a, b) + theirs.at(a, b));
        let line = line.inverted().0.times(&gap);
        let spread = |of: &Square| inner(&of.times(&line), &line).sqrt();
        2.0 * inner(&line, &gap) / (spread(&own) + spread(&theirs)).max(f64::MIN_POSITIVE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rows_cost_is_minus_the_log_of_the_normal_density() {
        let (x, y) = ([0.0, 1.0, 2.0, 3.0, 4.0], [1.0, 0.0, 3.0, 2.0, 4.0]);
        let terms = terms(&Matrix { rows: 5, columns: vec![x.to_vec(), y.to_vec()] });
        let bell = Bell::new(&terms, 2, &[1.0, 1.0, 0.0, 0.0, 0.0]).merged(&Bell::new(
            &terms,
            2,
            &[0.0, 0.0, 1.0, 1.0, 1.0],
        ));
        let no_blur = Square::new(2, |_, _| 0.0);
        let weights = bell.weights(&Shared::new(std::slice::from_ref(&bell), &no_blur));
        // The means are 2, the variances 2.5, and the covariance 2.
        for row in 0..5 {
            let (x, y) = (f64::from(x[row]) - 2.0, f64::from(y[row]) - 2.0);
            let squares = (2.5 * x * x - 4.0 * x * y + 2.5 * y * y) / 2.25;
            let own = Vec::from_iter(terms.columns.iter().map(|term| f64::from(term[row])));
            let expected = 0.5 * (squares + 2.25_f64.ln()) - 5_f64.ln();
            assert!((inner(&weights, &own) - expected).abs() < 1e-9);
        }
    }
}
