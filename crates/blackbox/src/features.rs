//! Turns columns into numbers from −1 to 1.

use thumbrule_table::{Categories, Column, Numbers, Values};

use crate::Examples;
use crate::sample::{PARTS, Sample};

/// The values of a column that its ranks are taken among.
const RANKED: usize = 255;
/// The commonest levels of a category get a feature each.
const OWN_LEVELS: usize = 12;
/// Wider tables keep the features that do best alone.
const MOST_FEATURES: usize = 250;
/// The rows' worth of pull that a level's rate gets towards that of all.
const SMOOTHING: f64 = 20.0;

enum Feature<'a> {
    Rank(&'a Numbers, Vec<f64>),
    Level(&'a Categories, u32),
    /// For each level, its events beyond their share and its weight: in each part, and last in all.
    Rate(&'a Categories, Vec<[[f64; 2]; PARTS + 1]>),
}

pub(crate) struct Features<'a>(Vec<Feature<'a>>);

impl<'a> Features<'a> {
    pub fn new(examples: &Examples<'a>, sample: &Sample) -> Self {
        let mut columns: Vec<&Column> =
            examples.columns.iter().map(|&at| &examples.table.columns()[at]).collect();
        columns.sort_by_key(|column| column.name());
        let rows = sample.events.iter().zip(&sample.weights);
        let rate = rows.clone().map(|(event, weight)| event * weight).sum::<f64>()
            / sample.rows.len() as f64;
        let excess: Vec<f64> = rows.map(|(event, weight)| (event - rate) * weight).collect();
        let features = columns.into_iter().flat_map(|column| match column.values() {
            Values::Number(numbers) => vec![Feature::rank(numbers, &sample.rows)],
            Values::Category(labels) => Feature::of_labels(labels, sample, &excess),
            Values::Date(_) | Values::Text(_) => Vec::new(),
        });
        let judged = |of: Feature<'a>| {
            Some((strength(&of.values(&sample.rows, Some(&sample.parts)), &excess)?, of))
        };
        let mut features: Vec<_> = features.filter_map(judged).collect();
        features.sort_by(|a, b| b.0.total_cmp(&a.0));
        Self(features.into_iter().take(MOST_FEATURES).map(|(_, feature)| feature).collect())
    }

    /// The cells of the training rows, feature after feature.
    pub fn of_sample(&self, sample: &Sample) -> Vec<f64> {
        self.0.iter().flat_map(|of| of.values(&sample.rows, Some(&sample.parts))).collect()
    }

    /// The cells of other rows.
    pub fn of_rows(&self, rows: &[u32]) -> Vec<f64> {
        self.0.iter().flat_map(|feature| feature.values(rows, None)).collect()
    }
}

impl<'a> Feature<'a> {
    fn rank(numbers: &'a Numbers, rows: &[u32]) -> Self {
        let mut known = numbers.gather(rows);
        known.retain(|value| !value.is_nan());
        known.sort_unstable_by(f64::total_cmp);
        let count = known.len().min(RANKED);
        let mut marks: Vec<f64> = (0..count).map(|at| known[at * known.len() / count]).collect();
        marks.dedup();
        Self::Rank(numbers, marks)
    }

    fn of_labels(labels: &'a Categories, sample: &Sample, excess: &[f64]) -> Vec<Self> {
        let mut sums = vec![[[0.0; 2]; PARTS + 1]; labels.levels().len()];
        for (place, &row) in sample.rows.iter().enumerate() {
            let Some(level) = sums.get_mut(labels.codes()[row as usize] as usize) else { continue };
            for part in [sample.parts[place], PARTS] {
                level[part] =
                    [level[part][0] + excess[place], level[part][1] + sample.weights[place]];
            }
        }
        let weight = |&code: &u32| sums[code as usize][PARTS][1];
        let mut codes: Vec<u32> =
            (0..sums.len() as u32).filter(|code| weight(code) > 0.0).collect();
        let name = |&code: &u32| &labels.levels()[code as usize];
        codes.sort_by(|a, b| weight(b).total_cmp(&weight(a)).then(name(a).cmp(name(b))));
        let count = if codes.len() == 2 { 1 } else { OWN_LEVELS };
        let own = codes.iter().take(count).map(|&code| Self::Level(labels, code));
        own.chain((codes.len() > OWN_LEVELS).then_some(Self::Rate(labels, sums))).collect()
    }

    /// A training row, which has one of the `parts`, gets its level's rate in the other parts.
    fn values(&self, rows: &[u32], parts: Option<&[usize]>) -> Vec<f64> {
        let coded = |labels: &Categories, value: &dyn Fn(usize, u32) -> f64| {
            let codes = rows.iter().map(|&row| labels.codes()[row as usize]).enumerate();
            codes
                .map(
                    |(at, code)| if code == Categories::BLANK { f64::NAN } else { value(at, code) },
                )
                .collect()
        };
        match self {
            Self::Rank(numbers, marks) => {
                let rank = |value: f64| marks.partition_point(|&mark| mark < value) as f64;
                let scaled = |value: f64| 2.0 * rank(value) / marks.len() as f64 - 1.0;
                let values = numbers.gather(rows).into_iter();
                values.map(|value| if value.is_nan() { value } else { scaled(value) }).collect()
            }
            Self::Level(labels, level) => coded(labels, &|_, code| f64::from(code == *level)),
            Self::Rate(labels, sums) => coded(labels, &|place, code| {
                let level = &sums[code as usize];
                let (all, own) =
                    (level[PARTS], parts.map_or([0.0; 2], |parts| level[parts[place]]));
                (all[0] - own[0]) / (all[1] - own[1] + SMOOTHING)
            }),
        }
    }
}

/// How strongly a feature, or its being blank, goes with the event; `None` if it never varies.
fn strength(values: &[f64], excess: &[f64]) -> Option<f64> {
    let link = |value: fn(f64) -> f64| {
        let mean = values.iter().map(|&of| value(of)).sum::<f64>() / values.len() as f64;
        let spread: f64 = values.iter().map(|&of| (value(of) - mean).powi(2)).sum();
        let along: f64 = values.iter().zip(excess).map(|(&of, excess)| value(of) * excess).sum();
        along * along / (spread + 1e-9)
    };
    let varies = values.iter().any(|value| value.to_bits() != values[0].to_bits());
    varies
        .then(|| link(|of| if of.is_nan() { 0.0 } else { of }) + link(|of| f64::from(of.is_nan())))
}
