//! Finds the products, ratios and differences of two columns that tell the classes apart.
//!
//! A candidate is judged by the best interval of its values. Intervals run between the bins of
//! a fine histogram, so that one pass over the rows serves and nothing is sorted but a sample.

use rayon::prelude::*;
use thumbrule_rules::{Counts, Metric};
use thumbrule_rules::{Derived, Expression, Operator};
use thumbrule_table::{Column, Monitor, Values};

use crate::Problem;

/// How many derived columns to offer the search.
const KEPT: usize = 3;
/// Bins of a histogram; a power of two.
const BINS: usize = 32;
/// The most rows of each class that are looked at.
const ROWS_PER_CLASS: usize = 4000;
/// The most values that a class gives to the choice of bin edges.
const EDGE_SAMPLE: usize = 64;
/// The most pairs times rows; wider tables pair only the columns that do best alone.
const MAX_WORK: usize = 40_000_000;
/// The most columns that are paired, however few the rows.
const MAX_COLUMNS: usize = 200;

/// The rows that candidates are judged on: the events, then the others.
struct Screen {
    rows: Vec<u32>,
    weights: Vec<f64>,
    events: usize,
    metric: Metric,
}

struct Pairing {
    score: f64,
    operator: Operator,
    pair: [usize; 2],
}

/// The few products, ratios and differences of two numeric columns that do best by `metric` on
/// the training rows, and better than either column alone. A long table is sampled at even steps
/// through `problem.rows`.
pub fn best_derived(problem: &Problem<'_>, metric: Metric, monitor: &dyn Monitor) -> Vec<Derived> {
    let sample = Screen::new(problem, metric);
    let sources = strongest_columns(problem, &sample);
    let values: Vec<Vec<f64>> = sources.iter().map(|(_, column)| sample.values(column)).collect();
    let best_of_pair = |pair: [usize; 2]| {
        let judged = |operator: Operator| {
            let pairs = values[pair[0]].iter().zip(&values[pair[1]]);
            let combined: Vec<f64> = pairs.map(|(&a, &b)| operator.apply(a, b)).collect();
            Pairing { score: sample.best_interval(&combined), operator, pair }
        };
        let alone = sources[pair[0]].0.max(sources[pair[1]].0);
        let all = [Operator::Over, Operator::Times, Operator::Minus].map(judged);
        all.into_iter()
            .filter(|found| found.score > alone)
            .max_by(|a, b| a.score.total_cmp(&b.score))
    };
    let mut candidates: Vec<Pairing> = (0..sources.len())
        .into_par_iter()
        .filter(|_| !monitor.cancelled())
        .flat_map_iter(|second| (0..second).map(move |first| [first, second]))
        .filter_map(best_of_pair)
        .collect();
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut kept: Vec<Derived> = Vec::new();
    let mut used = vec![false; sources.len()];
    for Pairing { operator, pair, .. } in candidates {
        if kept.len() == KEPT {
            break;
        }
        let [left, right] = pair.map(|at| Expression::Column(sources[at].1.name().to_owned()));
        let derived = Derived::unnamed(Expression::binary(operator, left, right));
        // Candidates that share a column are mostly near-copies of each other.
        if !pair.iter().any(|&at| used[at]) && problem.table.get(&derived.name).is_none() {
            pair.iter().for_each(|&at| used[at] = true);
            kept.push(derived);
        }
    }
    kept
}

/// The numeric columns to pair, with their own scores, in the order of their names.
fn strongest_columns<'t>(problem: &Problem<'t>, sample: &Screen) -> Vec<(f64, &'t Column)> {
    let table = problem.table;
    let mut scored: Vec<(f64, &Column)> = problem
        .columns
        .par_iter()
        .map(|&position| &table.columns()[position])
        .filter_map(|column| {
            let values = sample.values(column);
            has_three_values(&values).then(|| (sample.best_interval(&values), column))
        })
        .collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.name().cmp(b.1.name())));
    scored.truncate((2 * MAX_WORK / sample.rows.len().max(1)).isqrt().min(MAX_COLUMNS));
    scored.sort_by_key(|(_, column)| column.name());
    scored
}

/// Arithmetic on a yes/no column says nothing that a rule cannot say more plainly.
fn has_three_values(values: &[f64]) -> bool {
    let mut known = values.iter().filter(|value| !value.is_nan());
    let Some(first) = known.next() else { return false };
    let Some(second) = known.find(|value| *value != first) else { return false };
    known.any(|value| value != first && value != second)
}

impl Screen {
    fn new(problem: &Problem<'_>, metric: Metric) -> Self {
        let weight = |row: u32| problem.weights.map_or(1.0, |weights| weights[row as usize]);
        let mut sample = Self { rows: Vec::new(), weights: Vec::new(), events: 0, metric };
        for event in [true, false] {
            let in_class = |&row: &u32| problem.events[row as usize] == event && weight(row) > 0.0;
            let rows: Vec<u32> = problem.rows.iter().copied().filter(in_class).collect();
            let step = rows.len().div_ceil(ROWS_PER_CLASS).max(1);
            sample.events = sample.rows.len();
            for &row in rows.iter().step_by(step) {
                sample.rows.push(row);
                sample.weights.push(weight(row) * step as f64);
            }
        }
        sample
    }

    /// The column on the sampled rows; nothing unless it holds numbers.
    fn values(&self, column: &Column) -> Vec<f64> {
        match column.values() {
            Values::Number(numbers) => numbers.gather(&self.rows),
            _ => Vec::new(),
        }
    }

    /// The best score of flagging the values inside an interval, or those outside it.
    fn best_interval(&self, values: &[f64]) -> f64 {
        let (events, others) = values.split_at(self.events);
        let (event_weights, other_weights) = self.weights.split_at(self.events);
        let edges = bin_edges(events, others);
        let events = cumulative(events, event_weights, &edges);
        let others = cumulative(others, other_weights, &edges);
        let score = |tp: f64, fp: f64| {
            let (fn_, tn) = (events[BINS + 1] - tp, others[BINS + 1] - fp);
            self.metric.score(&Counts { tp, fp, fn_, tn })
        };
        let mut best = f64::NEG_INFINITY;
        for high in 1..=BINS {
            for low in 0..high {
                let (tp, fp) = (events[high] - events[low], others[high] - others[low]);
                best = best.max(score(tp, fp)).max(score(events[BINS] - tp, others[BINS] - fp));
            }
        }
        best
    }
}

/// Quantiles of an even sample of each class, so that both classes weigh about the same.
fn bin_edges(events: &[f64], others: &[f64]) -> [f64; BINS] {
    let mut sample: Vec<f64> = Vec::with_capacity(2 * EDGE_SAMPLE);
    for class in [events, others] {
        let step = class.len().div_ceil(EDGE_SAMPLE).max(1);
        sample.extend(class.iter().step_by(step).filter(|value| !value.is_nan()));
    }
    sample.sort_unstable_by(f64::total_cmp);
    let edge = |bin: usize| sample.get((bin + 1) * sample.len() / BINS).copied();
    std::array::from_fn(|bin| edge(bin).unwrap_or(f64::INFINITY))
}

/// The weight below each bin; then that of all known values; then that of all, blanks too.
fn cumulative(values: &[f64], weights: &[f64], edges: &[f64; BINS]) -> [f64; BINS + 2] {
    let mut sums = [0.0; BINS + 2];
    for (&value, &weight) in values.iter().zip(weights) {
        let (mut bin, mut step) = (0, BINS / 2);
        while step > 0 {
            bin += step * usize::from(value > edges[(bin + step - 1) % BINS]);
            step /= 2;
        }
        sums[if value.is_nan() { BINS + 1 } else { bin + 1 }] += weight;
    }
    for bin in 1..sums.len() {
        sums[bin] += sums[bin - 1];
    }
    sums
}
