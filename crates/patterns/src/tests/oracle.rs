//! The method as it is defined: dense one-hot rows, running means, one row at a time.

use thumbrule_table::{Table, Values};

use crate::tree::cell::TOLERANCE;

/// Each column as one or more scaled features, with the scale of the first `scale_rows` rows.
pub fn dense(table: &Table, scale_rows: usize) -> Vec<Vec<Vec<f64>>> {
    let known = |values: &[f64]| -> Vec<f64> {
        values[..scale_rows].iter().copied().filter(|value| !value.is_nan()).collect()
    };
    let fill = |values: Vec<f64>| -> Vec<f64> {
        let mean = known(&values).iter().sum::<f64>() / known(&values).len().max(1) as f64;
        values.into_iter().map(|value| if value.is_nan() { mean } else { value }).collect()
    };
    let features = |values: &Values| match values {
        Values::Number(values) | Values::Date(values) => {
            let values = values.to_f64();
            let low = known(&values).into_iter().fold(f64::INFINITY, f64::min);
            let span = known(&values).into_iter().fold(low, f64::max) - low;
            let scale = |value: &f64| if span > 0.0 { (value - low) / span } else { 0.0 };
            vec![fill(values.iter().map(scale).collect())]
        }
        Values::Category(labels) | Values::Text(labels) => {
            let hot = |row, level| labels.get(row).map_or(f64::NAN, |own| f64::from(own == level));
            let feature = |level| (0..table.rows()).map(|row| hot(row, level)).collect();
            labels.levels().iter().map(|level| fill(feature(level.as_str()))).collect()
        }
    };
    table.columns().iter().map(|column| features(column.values())).collect()
}

pub fn points(table: &Table, scale_rows: usize) -> Vec<Vec<f64>> {
    let features = dense(table, scale_rows).concat();
    (0..table.rows()).map(|row| features.iter().map(|feature| feature[row]).collect()).collect()
}

pub fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum()
}

#[derive(Clone, Default)]
pub struct Node {
    pub rows: Vec<u32>,
    pub mean: Vec<f64>,
    pub children: Vec<Node>,
}

impl Node {
    pub fn learn(points: &[Vec<f64>]) -> Self {
        let mut root = Self { mean: points[0].clone(), ..Self::default() };
        (0..points.len()).for_each(|row| root.insert(points, row));
        root
    }

    /// The cheapest child, and whether `x` joins it.
    pub fn choose(&self, points: &[Vec<f64>], x: &[f64]) -> (usize, bool) {
        let (mut best, mut least) = (0, f64::INFINITY);
        for (index, child) in self.children.iter().enumerate() {
            let n = child.rows.len() as f64;
            let cost = n / (n + 1.0) * distance(x, &child.mean);
            if cost < least * (1.0 - TOLERANCE) {
                (best, least) = (index, cost);
            }
        }
        let spread = self.rows.iter().map(|&row| distance(&points[row as usize], &self.mean));
        let threshold = spread.sum::<f64>() / (self.rows.len().max(2) - 1) as f64;
        (best, least == 0.0 || least < threshold * (1.0 - TOLERANCE))
    }

    fn insert(&mut self, points: &[Vec<f64>], row: usize) {
        let x = &points[row];
        let leaf = Self { rows: vec![row as u32], mean: x.clone(), children: Vec::new() };
        match self.choose(points, x) {
            (_, false) => self.children.push(leaf),
            (best, true) => {
                let winner = &mut self.children[best];
                if !winner.children.is_empty() {
                    winner.insert(points, row);
                } else {
                    if winner.mean != *x {
                        winner.children = vec![winner.clone(), leaf];
                    }
                    winner.count(x, row);
                }
            }
        }
        self.count(x, row);
    }

    fn count(&mut self, x: &[f64], row: usize) {
        self.rows.push(row as u32);
        for (mean, value) in self.mean.iter_mut().zip(x) {
            *mean += (value - *mean) / self.rows.len() as f64;
        }
    }

    /// Every node's rows, parents first.
    pub fn outline(&self) -> Vec<Vec<u32>> {
        let below = self.children.iter().flat_map(Self::outline);
        std::iter::once(self.rows.clone()).chain(below).collect()
    }
}

pub fn pearson(x: &[f64], y: &[f64]) -> f64 {
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let moment = |a: &[f64], b: &[f64]| -> f64 {
        a.iter().zip(b).map(|(p, q)| (p - mean(a)) * (q - mean(b))).sum()
    };
    let spread = (moment(x, x) * moment(y, y)).sqrt();
    if spread > 1e-9 { moment(x, y) / spread } else { 0.0 }
}
