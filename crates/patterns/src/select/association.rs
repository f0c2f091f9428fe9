//! Each column's plain correlation with the target over the rows, and its false discovery rate.

use rayon::prelude::*;
use statrs::function::erf::erfc;
use thumbrule_table::{Categories, Column, Table};

use super::correlate::p_value;
use crate::Target;
use crate::scale::Range;
use crate::tree::encode::numbers;

/// For the robust test, values count as at most this many standard deviations from the mean.
const CLIP: f64 = 2.0;

/// What the rows say about one column.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Association {
    /// Pearson's r over the rows where the column is known, for the class and level where that is
    /// largest in size.
    pub correlation: f64,
    /// That class. Of two classes, whose r differ only in sign, it is the second.
    pub class: usize,
    /// That level's code, in a category.
    pub level: Option<u32>,
    /// Benjamini and Hochberg's, over the columns. A column's p-value is first multiplied by the
    /// number of its classes and levels that were tried.
    pub fdr: f64,
    /// The same with remote values drawn in, so that a few rows neither make nor hide a finding.
    pub robust_fdr: f64,
}

/// One entry for each column. The rows tell as much as `independent` would, which is fewer where
/// they repeat their subjects.
pub fn associations(
    table: &Table,
    rows: &[u32],
    target: Target,
    independent: usize,
) -> Vec<Association> {
    let values = Vec::from_iter(rows.iter().map(|&row| target.value(row)));
    // A number is centred, so that its squares lose nothing to cancellation.
    let range = matches!(target, Target::Numbers(_)).then(|| Range::of(&values));
    let scaled = |value: f64| range.map_or(value, |range| range.coordinate(value).into());
    let of_row = |(&row, value)| (target.class(row), scaled(value));
    let outcomes = Outcomes {
        rows,
        of_rows: rows.iter().zip(values).map(of_row).collect(),
        classes: target.class_sizes(rows).len(),
        independent,
    };
    let mut found: Vec<_> = table.columns().par_iter().map(|of| outcomes.test(of)).collect();
    adjust(&mut found, |own| &mut own.fdr);
    adjust(&mut found, |own| &mut own.robust_fdr);
    found
}

/// Turns p-values into false discovery rates.
fn adjust(all: &mut [Association], of: impl Fn(&mut Association) -> &mut f64) {
    let mut values = Vec::from_iter(all.iter_mut().map(of));
    values.sort_by(|a, b| a.total_cmp(b));
    let (count, mut least) = (values.len() as f64, 1.0_f64);
    for (rank, value) in values.into_iter().enumerate().rev() {
        least = least.min(*value * count / (rank + 1) as f64);
        *value = least;
    }
}

struct Outcomes<'a> {
    rows: &'a [u32],
    /// Each row's class, and its value for that class. For the others it is zero.
    of_rows: Vec<(usize, f64)>,
    classes: usize,
    independent: usize,
}

/// Sums over the known rows for one number or level, x.
#[derive(Clone)]
struct Sums {
    x: f64,
    squares: f64,
    /// With each class's outcome.
    products: Vec<f64>,
}

impl Outcomes<'_> {
    /// With p-values in the place of the rates.
    fn test(&self, column: &Column) -> Association {
        let Some(values) = numbers(column) else {
            let labels = column.labels();
            let codes = self.rows.iter().map(|&row| labels.codes()[row as usize]);
            let cells =
                codes.map(|code| (code != Categories::BLANK).then_some((code as usize, 1.0)));
            return self.strongest(labels.levels().len(), cells);
        };
        let mut values = values.gather(self.rows);
        let range = Range::of(&values);
        let (mut known, mut squares) = (0.0, 0.0);
        for value in values.iter_mut().filter(|value| !value.is_nan()) {
            *value = range.coordinate(*value).into();
            (known, squares) = (known + 1.0, squares + *value * *value);
        }
        let within = |reach: f64| {
            let cell = |&value: &f64| (!value.is_nan()).then(|| (0, value.max(-reach).min(reach)));
            self.strongest(1, values.iter().map(cell))
        };
        let robust_fdr = within(CLIP * (squares / known).sqrt()).fdr;
        Association { level: None, robust_fdr, ..within(f64::INFINITY) }
    }

    /// `cells` gives, for each row that is known, which of `levels` it has and its value there.
    fn strongest(
        &self,
        levels: usize,
        cells: impl Iterator<Item = Option<(usize, f64)>>,
    ) -> Association {
        let empty = Sums { x: 0.0, squares: 0.0, products: vec![0.0; self.classes] };
        let (mut sums, mut outcomes) = (vec![empty; levels], vec![[0.0; 3]; self.classes]);
        for (cell, &(class, y)) in cells.zip(&self.of_rows) {
            let Some((level, x)) = cell else { continue };
            let (own, [count, sum, squares]) = (&mut sums[level], outcomes[class]);
            (own.x, own.squares) = (own.x + x, own.squares + x * x);
            own.products[class] += x * y;
            outcomes[class] = [count + 1.0, sum + y, squares + y * y];
        }
        let known: f64 = outcomes.iter().map(|[count, ..]| count).sum();
        let mut best = Association::default();
        for (level, own) in (0..).zip(&sums) {
            for (class, &[count, y, squares]) in outcomes.iter().enumerate() {
                let spreads = (own.squares - own.x * own.x / known) * (squares - y * y / known);
                let r =
                    ((own.products[class] - own.x * y / known) / spreads.sqrt()).clamp(-1.0, 1.0);
                // A class of one row would pick out every column in which that row is extreme.
                let counts = count > 1.0 && spreads > 1e-20 && (self.classes != 2 || class == 1);
                // Of two levels, the one that goes with the class.
                let size = |r: f64| r.abs() + 1e-9 * r;
                if counts && size(r) > size(best.correlation) {
                    best = Association { correlation: r, class, level: Some(level), ..best };
                }
            }
        }
        let tried = |count: usize| if count > 2 { count as f64 } else { 1.0 };
        let levels = sums.iter().filter(|own| own.squares > 0.0).count();
        let p = chance(best.correlation, self.independent.min(known as usize));
        let p = (p * tried(levels) * tried(self.classes)).min(1.0);
        Association { fdr: p, robust_fdr: p, ..best }
    }
}

/// On very many rows Student's t is as good as normal, and its library function is not to be trusted.
fn chance(r: f64, rows: usize) -> f64 {
    const MANY: usize = 100_000;
    if rows < MANY { p_value(r, rows) } else { erfc(r.abs().atanh() * (rows as f64 / 2.0).sqrt()) }
}
