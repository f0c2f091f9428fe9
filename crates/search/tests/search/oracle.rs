//! Tries every formula on every subset of conditions, straight from the definitions.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use num_bigint::BigInt;
use thumbrule_rules::{Condition, Counts, Derived, Metric, Test};
use thumbrule_search::{Missing, Search};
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

pub fn best_rules(case: &Case, search: &Search, size: usize) -> Vec<Best> {
    let (formulas, conditions) = (formulas(size), &search.condition_list());
    let rows = distinct_rows(case, conditions, search.derived());
    let mut by_columns: BTreeMap<BTreeSet<&str>, Best> = BTreeMap::new();
    for subset in subsets(conditions.len(), size) {
        let columns: BTreeSet<&str> =
            subset.iter().map(|&c| conditions[c].column.as_str()).collect();
        let Some(cells) =
            cells(case, &rows, &subset).filter(|_| allowed(case, &columns, search.derived()))
        else {
            continue;
        };
        let mut best = by_columns.remove(&columns);
        for &formula in &formulas {
            let counts = counts(&cells, |cell| formula >> cell & 1 == 1);
            let Some(score) = score(case, &counts) else { continue };
            let against_best = best.as_ref().map_or(Ordering::Greater, |b| compare(score, b.score));
            if against_best.is_lt()
                || !earns_every_place(case, &cells, formula, size, score)
                || is_padded(case, (&rows, conditions), &subset, &cells, formula)
            {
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
fn distinct_rows(
    case: &Case,
    conditions: &[Condition],
    derived: &[Derived],
) -> Vec<(Answers, [f64; 2])> {
    let table =
        case.table.extended(derived.iter().map(|of| of.compute(&case.table).unwrap())).unwrap();
    let mut rows: BTreeMap<Answers, [f64; 2]> = BTreeMap::new();
    for (row, &event) in case.events.iter().enumerate() {
        let answer = |condition: &Condition| {
            let column = table.column(&condition.column).unwrap();
            let blank = column.is_blank(row);
            let met = match (&condition.test, column.values()) {
                (Test::Missing, _) => blank,
                _ if blank => false,
                (Test::Present, _) => true,
                (Test::Above(cut), Values::Number(numbers)) => numbers.get(row) > *cut,
                (Test::AtMost(cut), Values::Number(numbers)) => numbers.get(row) <= *cut,
                (Test::Is(level), Values::Category(labels)) => labels.get(row) == Some(level),
                (Test::IsNot(level), Values::Category(labels)) => labels.get(row) != Some(level),
                (Test::Equals(code), Values::Number(numbers)) => {
                    code.parse() == Ok(numbers.get(row))
                }
                (Test::In(set), Values::Category(labels)) => {
                    set.iter().any(|l| labels.get(row) == Some(l))
                }
                (Test::NotIn(set), Values::Category(labels)) => {
                    set.iter().all(|l| labels.get(row) != Some(l))
                }
                other => panic!("the search made the condition {other:?}"),
            };
            (met, blank)
        };
        let weights = rows.entry(conditions.iter().map(answer).collect()).or_default();
        weights[usize::from(event)] += case.weights.as_ref().map_or(1.0, |weights| weights[row]);
    }
    rows.into_iter().filter(|(_, weights)| *weights != [0.0; 2]).collect()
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

fn allowed(case: &Case, columns: &BTreeSet<&str>, derived: &[Derived]) -> bool {
    let options = &case.options;
    let sources = |&name: &&str| match derived.iter().find(|derived| derived.name == name) {
        Some(derived) => derived.expression.columns().into_iter().map(str::to_owned).collect(),
        None => vec![name.to_owned()],
    };
    options.required.iter().all(|name| columns.contains(name.as_str()))
        && options.budget.is_none_or(|budget| {
            BTreeSet::from_iter(columns.iter().flat_map(sources))
                .iter()
                .map(|name| options.costs[name])
                .sum::<f64>()
                <= budget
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

/// Whether some shorter rule gives the same answer to every row.
fn is_padded(
    case: &Case,
    (rows, conditions): (&[(Answers, [f64; 2])], &[Condition]),
    subset: &[usize],
    cells: &[[f64; 2]; 16],
    formula: u16,
) -> bool {
    let size = subset.len();
    let occupied = truth_table(size, |cell| cells[usize::from(cell)] != [0.0; 2]);
    let some_rule_of = |parts: Vec<u16>| {
        let chosen = (1..=parts.len()).flat_map(|count| subsets(parts.len(), count));
        let rules =
            chosen.flat_map(|chosen| joinings(chosen.iter().map(|&at| parts[at]).collect(), size));
        rules.chain([0, u16::MAX]).any(|rule| (rule ^ formula) & occupied == 0)
    };
    let variable = |v: usize| truth_table(size, |cell| cell >> v & 1 == 1);
    let without =
        |gone: &[usize]| Vec::from_iter((0..size).filter(|v| !gone.contains(v)).map(variable));
    let twins = |own: usize| {
        let blanks_count = case.options.missing != Missing::NotMet;
        let same =
            move |a: (bool, bool), b: (bool, bool)| a.0 == b.0 && (a.1 == b.1 || !blanks_count);
        let is_twin = move |&other: &usize| rows.iter().all(|(row, _)| same(row[own], row[other]));
        (0..conditions.len()).filter(is_twin).map(|twin| &conditions[twin])
    };
    let merges = |pair: &[usize], by_or: bool| {
        let [a, b] = [pair[0], pair[1]].map(variable);
        twins(subset[pair[0]]).any(|a| twins(subset[pair[1]]).any(|b| are_one(case, [a, b], by_or)))
            && some_rule_of([without(pair), vec![if by_or { a | b } else { a & b }]].concat())
    };
    (0..size).any(|v| some_rule_of(without(&[v])))
        || subsets(size, 2).iter().any(|pair| merges(pair, true) || merges(pair, false))
}

/// Whether two conditions, joined, can be written as one.
fn are_one(case: &Case, [a, b]: [&Condition; 2], by_or: bool) -> bool {
    match (&a.test, &b.test) {
        _ if a.column != b.column => false,
        (Test::Above(low), Test::AtMost(high)) | (Test::AtMost(high), Test::Above(low)) => {
            by_or && low <= high
        }
        (left, right) if !left.levels().is_empty() && !right.levels().is_empty() => {
            let labels = case.table.column(&a.column).unwrap().labels();
            let counts =
                |&row: &usize| case.weights.as_ref().is_none_or(|weights| weights[row] > 0.0);
            let seen = BTreeSet::from_iter(
                (0..case.events.len()).filter(counts).filter_map(|row| labels.get(row)),
            );
            let holding = |label: &str| {
                [left, right].iter().filter(|test| test.met_by_label(Some(label))).count()
            };
            let met = seen.iter().filter(|label| holding(label) > usize::from(!by_or)).count();
            !case.options.plain || met.min(seen.len() - met) <= 1
        }
        _ => false,
    }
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
