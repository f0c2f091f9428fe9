//! Subjects that a column names, whatever it is called: by whole labels, by serial numbers, or
//! by a stem such as the `18899` of `18899_1`. Rows that share one must be alike.

use std::collections::BTreeMap;

use thumbrule_table::{Categories, Column, Values};

use super::sample::{Sample, Sets};

/// The share of rows that must share their label with another.
const TWINNED: f64 = 0.5;
/// How far apart two rows of a subject may be, against rows of two subjects. Row names predict
/// nothing, so a weak sign will do for their stems. A predictor needs a strong one.
const STEM_DISTANCE: f64 = 0.9;
const PREDICTOR_DISTANCE: f64 = 0.7;
/// In standard errors, how clear that must be.
const CLARITY: f64 = 4.0;
/// With more rows to a level, a predictor is taken for a category in earnest.
const MOST_ROWS: f64 = 30.0;
/// The most parts of a label that are tried as stems.
const MOST_PARTS: usize = 8;

/// A column that names subjects.
pub(super) struct Named<'a> {
    pub column: &'a Column,
    pub groups: Vec<u32>,
    pub is_stem: bool,
    /// Whether it does nothing else, and so is no predictor.
    pub is_identifier: bool,
}

/// The likeliest such column. Where the rows' cells have shown the `alike` sets, a predictor must
/// name just those.
pub(super) fn find<'a>(
    sample: &Sample<'a>,
    others: &[&'a Column],
    alike: Option<&Sets>,
) -> Option<Named<'a>> {
    let mut found: Vec<(f64, Named)> = Vec::new();
    for (column, is_predictor) in
        others.iter().map(|&of| (of, false)).chain(sample.predictors.iter().map(|&of| (of, true)))
    {
        let is_number = matches!(column.values(), Values::Number(_));
        let Some(labels) = names(column, sample) else { continue };
        let parts = if is_predictor || is_number { 0 } else { MOST_PARTS as isize };
        for part in -parts..=parts {
            let sampled = sample.codes(labels.codes());
            let sets = Sets::of_codes(stems(&labels, part, &sampled));
            if !sets.could_be_subjects(TWINNED) {
                continue;
            }
            let is_same =
                |alike: &Sets| sets.pairs_within(alike) >= 0.9 * sets.pairs().max(alike.pairs());
            let distance = distance(sample, column, &sets);
            let size = sets.mean_size() * sample.rows.len() as f64 / sample.size as f64;
            let names_them = match alike {
                Some(alike) if is_predictor || part == 0 => is_same(alike),
                None if is_predictor || part == 0 => {
                    distance <= PREDICTOR_DISTANCE && size <= MOST_ROWS
                }
                _ => distance <= STEM_DISTANCE,
            };
            if names_them {
                let is_identifier = part == 0 && (!is_number || alike.is_some());
                let groups = stems(&labels, part, labels.codes());
                found.push((distance, Named { column, groups, is_stem: part != 0, is_identifier }));
            }
        }
    }
    let order = |a: &(f64, Named), b: &(f64, Named)| {
        a.0.total_cmp(&b.0).then(a.1.column.name().cmp(b.1.column.name()))
    };
    found.into_iter().min_by(order).map(|(_, named)| named)
}

/// The column's labels, if it has labels or whole numbers with few gaps.
fn names(column: &Column, sample: &Sample) -> Option<Categories> {
    match column.values() {
        Values::Category(labels) | Values::Text(labels) => Some(labels.clone()),
        Values::Date(_) => None,
        Values::Number(numbers) => {
            let of = sample.fine.iter().find(|of| of.column.name() == column.name())?;
            let (low, high) = (of.values[0], of.values[of.values.len() - 1]);
            let is_serial = of.values.iter().all(|value| value.fract() == 0.0)
                && high - low < 1.1 * of.values.len() as f64;
            // Codes follow the numbers' order, so that neighbours are near in value.
            let code =
                |&value: &f64| if value >= low { (value - low) as u32 } else { Categories::BLANK };
            let levels = || (0..=(high - low) as u32).map(|code| format!("{code:010}")).collect();
            (is_serial && of.sets.unevenness() <= 1.8).then(|| {
                Categories::from_codes(levels(), numbers.to_f64().iter().map(code).collect())
            })
        }
    }
}

/// For each of `codes`, the position of its label's stem among the sorted stems. The stem is the
/// label without its last `part` parts, or without its first where that is negative.
fn stems(labels: &Categories, part: isize, codes: &[u32]) -> Vec<u32> {
    if part == 0 {
        return codes.to_vec();
    }
    let stem = |&code: &u32| {
        let label = labels.levels().get(code as usize)?;
        let kinds =
            label.char_indices().map(|(at, c)| (at, c.is_alphanumeric().then(|| c.is_numeric())));
        let starts = kinds.clone().zip(kinds.skip(1)).filter(|(a, b)| a.1 != b.1 && b.1.is_some());
        let starts = Vec::from_iter(starts.map(|(_, (at, _))| at));
        match starts.len().checked_sub(part.unsigned_abs())? {
            kept if part > 0 => {
                Some(label[..starts[kept]].trim_end_matches(|c: char| !c.is_alphanumeric()))
            }
            _ => Some(&label[starts[part.unsigned_abs() - 1]..]),
        }
    };
    let stems = Vec::from_iter(codes.iter().map(stem));
    let mut places = BTreeMap::from_iter(stems.iter().flatten().map(|&stem| (stem, 0)));
    places.values_mut().zip(0..).for_each(|(place, number)| *place = number);
    stems.into_iter().map(|stem| stem.map_or(Categories::BLANK, |stem| places[stem])).collect()
}

/// How far apart rows of one set are in the other measurements, against rows of neighbouring
/// sets; 1 unless that is clear. Neighbours share whatever goes with the label's value or order.
fn distance(sample: &Sample, own: &Column, sets: &Sets) -> f64 {
    let others = Vec::from_iter(sample.fine.iter().filter(|of| of.column.name() != own.name()));
    let apart = |a: u32, b: u32| {
        let each =
            others.iter().map(|of| f64::from((of.rank(a as usize) - of.rank(b as usize)).abs()));
        each.map(|gap| if gap.is_nan() { 1.0 / 3.0 } else { gap }).sum::<f64>()
    };
    let of_set = |at: usize| {
        let (rows, next) = (&sets.members[at], &sets.members[if at > 0 { at - 1 } else { 1 }]);
        let mean = |of: &dyn Fn(usize) -> f64| {
            (1..rows.len()).map(of).sum::<f64>() / (rows.len() - 1) as f64
        };
        [
            mean(&|at| apart(rows[at], rows[at - 1])),
            mean(&|at| apart(rows[at], next[at % next.len()])),
        ]
    };
    let all = Vec::from_iter(
        (0..sets.members.len()).filter(|&at| sets.members[at].len() > 1).map(of_set),
    );
    let mean = |of: &dyn Fn(&[f64; 2]) -> f64| all.iter().map(of).sum::<f64>() / all.len() as f64;
    let gap = mean(&|[within, between]| between - within);
    let error =
        (mean(&|[within, between]| (between - within - gap).powi(2)) / all.len() as f64).sqrt();
    if others.len() >= 2 && gap > CLARITY * error {
        mean(&|of| of[0]) / mean(&|of| of[1])
    } else {
        1.0
    }
}
