//! Tries every formula on every subset of conditions, straight from the definitions.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigInt;
use thumbrule_rules::{Condition, Counts, Metric, Test};
use thumbrule_search::Missing;
use thumbrule_table::Values;

use crate::cases::Case;

/// The best rules on one set of columns. They differ only in their formula.
#[derive(Debug)]
pub struct Best {
    pub conditions: Vec<usize>,
    /// Each formula's truth table, and its 2 × 2 table.
    pub formulas: Vec<(u16, Counts)>,
    columns: usize,
    score: Score,
}

pub fn best_rules(case: &Case, conditions: &[Condition], size: usize) -> Vec<Best> {
    let formulas = formulas(size);
    let rows = distinct_rows(case, conditions);
    let mut by_columns: BTreeMap<BTreeSet<&str>, Best> = BTreeMap::new();
    for subset in subsets(conditions.len(), size) {
        let columns: BTreeSet<&str> =
            subset.iter().map(|&c| conditions[c].column.as_str()).collect();
        let Some(cells) = cells(case, &rows, &subset).filter(|_| allowed(case, &columns)) else {
            continue;
        };
        let mut best = by_columns.remove(&columns);
        for &formula in &formulas {
            let counts = counts(&cells, |cell| formula >> cell & 1 == 1);
            let Some(score) = score(case, &counts) else { continue };
            let against_best = best.as_ref().map_or(Ordering::Greater, |b| compare(score, b.score));
            if against_best.is_lt() || !earns_every_place(case, &cells, formula, size, score) {
                continue;
            }
            if against_best.is_gt() {
                let (conditions, formulas) = (subset.clone(), Vec::new());
                best = Some(Best { conditions, formulas, columns: columns.len(), score });
            }
            if let Some(best) = best.as_mut().filter(|best| best.conditions == subset) {
                best.formulas.push((formula, counts));
            }
        }
        by_columns.extend(best.map(|best| (columns, best)));
    }
    let mut ranked: Vec<Best> = by_columns.into_values().collect();
    ranked.sort_by(|a, b| {
        compare(b.score, a.score).then((a.columns, &a.conditions).cmp(&(b.columns, &b.conditions)))
    });
    ranked.truncate(case.options.top);
    ranked
}

/// In lexicographic order, which is the order that breaks ties.
fn subsets(of: usize, size: usize) -> Vec<Vec<usize>> {
    let longer = |start: Vec<usize>| {
        let next = start.last().map_or(0, |last| last + 1);
        (next..of).map(move |item| [start.clone(), vec![item]].concat())
    };
    (0..size).fold(vec![Vec::new()], |starts, _| starts.into_iter().flat_map(longer).collect())
}

/// The truth tables of all nestings of "at least k of" over `size` variables.
fn formulas(size: usize) -> BTreeSet<u16> {
    let variables = (0..size).map(|v| truth_table(size, |cell| cell >> v & 1 == 1));
    joinings(variables.collect(), size)
}

/// What is left after joining some of `parts`, again and again.
fn joinings(parts: Vec<u16>, size: usize) -> BTreeSet<u16> {
    if let [whole] = parts[..] {
        return [whole].into();
    }
    let mut found = BTreeSet::new();
    for chosen in (2..=parts.len()).flat_map(|count| subsets(parts.len(), count)) {
        for k in 1..=chosen.len() {
            let met = |cell| chosen.iter().filter(|&&part| parts[part] >> cell & 1 == 1).count();
            let rest = (0..parts.len()).filter(|part| !chosen.contains(part));
            let joined = truth_table(size, |cell| met(cell) >= k);
            found.extend(joinings(rest.map(|part| parts[part]).chain([joined]).collect(), size));
        }
    }
    found
}

pub fn truth_table(size: usize, holds: impl Fn(u16) -> bool) -> u16 {
    (0..1 << size).filter(|&cell| holds(cell)).map(|cell| 1 << cell).sum()
}

/// For each condition, whether it is met and whether its cell is blank.
type Answers = Vec<(bool, bool)>;

/// The weight of the other rows and of the events with each pattern of answers.
fn distinct_rows(case: &Case, conditions: &[Condition]) -> Vec<(Answers, [f64; 2])> {
    let mut rows: BTreeMap<Answers, [f64; 2]> = BTreeMap::new();
    for (row, &event) in case.events.iter().enumerate() {
        let answer = |condition: &Condition| {
            let column = case.table.column(&condition.column).unwrap();
            let blank = column.is_blank(row);
            let met = match (&condition.test, column.values()) {
                (Test::Missing, _) => blank,
                _ if blank => false,
                (Test::Present, _) => true,
                (Test::Above(cut), Values::Number(numbers)) => numbers.get(row) > *cut,
                (Test::AtMost(cut), Values::Number(numbers)) => numbers.get(row) <= *cut,
                (Test::Is(level), Values::Category(labels)) => labels.get(row) == Some(level),
                (Test::IsNot(level), Values::Category(labels)) => labels.get(row) != Some(level),
                other => panic!("the search made the condition {other:?}"),
            };
            (met, blank)
        };
        let weights = rows.entry(conditions.iter().map(answer).collect()).or_default();
        weights[usize::from(event)] += case.weights.as_ref().map_or(1.0, |weights| weights[row]);
    }
    rows.into_iter().collect()
}

fn cells(case: &Case, rows: &[(Answers, [f64; 2])], subset: &[usize]) -> Option<[[f64; 2]; 16]> {
    let (mut cells, mut covered, mut all) = ([[0.0; 2]; 16], 0.0, 0.0);
    for (answers, [others, events]) in rows {
        all += others + events;
        if case.options.missing == Missing::NotMet || subset.iter().all(|&c| !answers[c].1) {
            let cell = subset.iter().rev().fold(0, |cell, &c| 2 * cell + usize::from(answers[c].0));
            cells[cell] = [cells[cell][0] + others, cells[cell][1] + events];
            covered += others + events;
        }
    }
    match case.options.missing {
        Missing::Omit { min_coverage } if covered / all < min_coverage => None,
        _ => Some(cells),
    }
}

fn allowed(case: &Case, columns: &BTreeSet<&str>) -> bool {
    let options = &case.options;
    options.required.iter().all(|name| columns.contains(name.as_str()))
        && options.budget.is_none_or(|budget| {
            columns.iter().map(|&name| options.costs[name]).sum::<f64>() <= budget
        })
}

fn counts(cells: &[[f64; 2]; 16], flags: impl Fn(usize) -> bool) -> Counts {
    let mut sums = [[0.0; 2]; 2];
    for (cell, [others, events]) in cells.iter().enumerate() {
        let sum = &mut sums[usize::from(flags(cell))];
        *sum = [sum[0] + others, sum[1] + events];
    }
    let [[tn, fn_], [fp, tp]] = sums;
    Counts { tp, fp, fn_, tn }
}

fn earns_every_place(
    case: &Case,
    cells: &[[f64; 2]; 16],
    formula: u16,
    size: usize,
    whole: Score,
) -> bool {
    (0..size).flat_map(|v| [(v, 0), (v, 1)]).all(|(variable, value)| {
        let fixed = |cell: usize| formula >> (cell & !(1 << variable) | value << variable) & 1 == 1;
        score(case, &counts(cells, fixed)).is_none_or(|fixed| compare(fixed, whole).is_lt())
    })
}

type Fraction = (i128, i128);

/// The metric, and what breaks its ties.
type Score = [Fraction; 3];

fn compare(a: Score, b: Score) -> Ordering {
    (0..3).fold(Ordering::Equal, |order, at| order.then_with(|| compare_fractions(a[at], b[at])))
}

fn compare_fractions(a: Fraction, b: Fraction) -> Ordering {
    match (a.0.checked_mul(b.1), b.0.checked_mul(a.1)) {
        (Some(left), Some(right)) => left.cmp(&right),
        _ => (BigInt::from(a.0) * b.1).cmp(&(BigInt::from(b.0) * a.1)),
    }
}

/// An exact number that orders rules as the metric does, or `None` if a floor is missed.
fn score(case: &Case, counts: &Counts) -> Option<Score> {
    let quarters = |value: f64| i128::from((4.0 * value) as i64);
    let [tp, fp, missed, tn] = [counts.tp, counts.fp, counts.fn_, counts.tn].map(quarters);
    let rows = tp + fp + missed + tn;
    let (top, bottom) = match case.options.metric {
        Metric::F1 => (2 * tp, 2 * tp + fp + missed),
        Metric::FBeta(beta) => {
            let square = quarters(beta * beta);
            ((4 + square) * tp, (4 + square) * tp + square * missed + 4 * fp)
        }
        Metric::Accuracy => (tp + tn, rows),
        Metric::Sensitivity => (tp, tp + missed),
        Metric::Specificity => (tn, tn + fp),
        Metric::Precision => {
            let floors = case.options.floors;
            let cap = floors.max_flagged.filter(|_| floors.min_sensitivity.is_none());
            let percent = (100.0 * cap.unwrap_or(0.0)).round() as i128;
            (200 * tp, (200 * (tp + fp)).max(percent * rows))
        }
        Metric::BalancedAccuracy | Metric::Youden => {
            let (events, others) = ((tp + missed).max(1), (tn + fp).max(1));
            (tp * others + tn * events, events * others)
        }
        Metric::Mcc => {
            let top = tp * tn - fp * missed;
            (top * top.abs(), (tp + fp) * (tp + missed) * (tn + fp) * (tn + missed))
        }
        Metric::Cost { false_alarm, miss } => {
            (-quarters(false_alarm) * fp - quarters(miss) * missed, rows)
        }
        Metric::NetBenefit { threshold } => {
            (tp * quarters(1.0 - threshold) - fp * quarters(threshold), rows)
        }
    };
    let one_sided = [Metric::Sensitivity, Metric::Specificity, Metric::Precision];
    let counted = i128::from(one_sided.contains(&case.options.metric));
    let score = [(top, bottom), (counted * tp, tp + missed), (-counted * fp, tn + fp)];
    case.options.floors.met_by(counts).then_some(score.map(|(top, bottom)| (top, bottom.max(1))))
}
