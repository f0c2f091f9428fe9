use proptest::prelude::*;
use thumbrule_table::{Column, Silent, Table};

use super::{all_rows, cases, labels, mixed, noise, numeric, on_threads, oracle, random};
use crate::select::order::{draw, mine};
use crate::tree::encode::Encoder;
use crate::{
    Filter, Selection, Substitutes, Target, associations, commonest, p_value, panel, select,
};

const FILTER: Filter =
    Filter { orders: 20, min_correlation: 0.6, max_p: 0.01, order_rows: 2000, seed: 0 };

fn run(table: &Table, target: Target, filter: Filter) -> Selection {
    select(table, &all_rows(table), target, &filter, &Silent).unwrap()
}

fn kept(table: &Table, target: Target) -> Vec<usize> {
    let columns = run(table, target, FILTER).columns;
    (0..columns.len()).filter(|&column| columns[column].confidence >= 0.5).collect()
}

/// Sorted by class, which the first `planted` columns follow.
fn planted(rows: usize, columns: usize, planted: usize, shift: f64) -> (Table, Vec<u32>) {
    let classes: Vec<u32> = (0..rows).map(|row| u32::from(2 * row >= rows)).collect();
    let mut random = random(5);
    let signal = |row: usize, column| f64::from(classes[row]) * f64::from(column < planted) * shift;
    (numeric(rows, columns, |row, column| signal(row, column) + noise(&mut random)), classes)
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn one_order_is_pearson_over_its_patterns(
        rows in 12..90_usize, columns in 1..50_usize, numeric: bool, seed: u64,
    ) {
        let (table, classes) = (mixed(rows, columns, seed), labels(rows, 3, seed));
        let numbers: Vec<f64> = labels(rows, 1000, seed).into_iter().map(f64::from).collect();
        let target = if numeric { Target::Numbers(&numbers) } else { Target::Classes(&classes) };
        let all = all_rows(&table);
        prop_assume!(target.class_sizes(&all).iter().all(|&size| size > 3));
        let pool = draw(&all, target, 2000, 0, 0);
        let pooled = Vec::from_iter(pool.iter().map(|&row| target.class(row) as u32));
        let vectors = Encoder::learn(&table, &pool).encode(&table, &pool).unwrap();
        let mined = mine(&vectors, draw(&all, target, 2000, 0, 1), Target::Classes(&pooled));
        let in_table = |rows: &[u32]| Vec::from_iter(rows.iter().map(|&row| pool[row as usize]));
        let patterns = Vec::from_iter(mined.iter().map(|(_, rows)| in_table(rows)));
        prop_assert!(patterns.len() >= rows.min(18));
        let means = |values: &[f64]| -> Vec<f64> {
            let sum = |rows: &Vec<u32>| rows.iter().map(|&row| values[row as usize]).sum::<f64>();
            patterns.iter().map(|rows| sum(rows) / rows.len() as f64).collect()
        };
        let label = |rows: &Vec<u32>| commonest(rows.iter().map(|&row| classes[row as usize]));
        let against_rest = |class| patterns.iter().map(|rows| f64::from(label(rows).unwrap().0 == class)).collect();
        let outcomes = if numeric { vec![means(&numbers)] } else { (0..3).map(against_rest).collect() };

        let filter = Filter { orders: 1, min_correlation: 0.2, max_p: 0.1, ..FILTER };
        for (found, features) in run(&table, target, filter).columns.iter().zip(oracle::dense(&table, rows)) {
            let each = |feature| outcomes.iter().map(move |y| oracle::pearson(&means(feature), y).abs());
            let r = features.iter().map(Vec::as_slice).flat_map(each).fold(0.0, f64::max);
            prop_assert!((found.correlation.abs() - r).abs() < 1e-4, "{found:?} against {r}");
            prop_assert_eq!(found.confidence, f64::from(r > 0.2 && p_value(r, patterns.len()) < 0.1));
        }
    }
}

proptest! {
    #![proptest_config(cases(40))]

    #[test]
    fn an_association_is_pearson_over_the_known_rows(
        rows in 40..90_usize, columns in 1..12_usize, numeric: bool, seed: u64,
    ) {
        let (table, classes) = (mixed(rows, columns, seed), labels(rows, 3, seed));
        let numbers = Vec::from_iter(labels(rows, 1000, seed).into_iter().map(f64::from));
        let target = if numeric { Target::Numbers(&numbers) } else { Target::Classes(&classes) };
        let found = associations(&table, &all_rows(&table), target, rows);
        for (at, features) in oracle::dense(&table, rows).iter().enumerate() {
            let known = Vec::from_iter((0..rows).filter(|&row| !table.columns()[at].is_blank(row)));
            let of_known = |value: &dyn Fn(usize) -> f64| Vec::from_iter(known.iter().map(|&row| value(row)));
            let against_rest = |class| of_known(&|row| f64::from(classes[row] == class));
            let outcomes = if numeric { vec![of_known(&|row| numbers[row])] } else { (0..3).map(against_rest).collect() };
            let each = |feature: &Vec<f64>| Vec::from_iter(outcomes.iter().map(|y| oracle::pearson(&of_known(&|row| feature[row]), y).abs()));
            let r = features.iter().flat_map(each).fold(0.0, f64::max);
            prop_assert!((found[at].correlation.abs() - r).abs() < 1e-5, "{:?} against {r}", found[at]);
        }
    }
}

#[test]
fn false_discovery_rates_are_benjamini_and_hochbergs() {
    let (table, classes) = planted(60, 30, 5, 0.8);
    let found = associations(&table, &all_rows(&table), Target::Classes(&classes), 60);
    let p = Vec::from_iter(found.iter().map(|own| p_value(own.correlation, 60)));
    let rate = |cut: &f64| cut * 30.0 / p.iter().filter(|&other| other <= cut).count() as f64;
    for (own, found) in p.iter().zip(found) {
        let least = p.iter().filter(|&cut| cut >= own).map(rate).fold(1.0, f64::min);
        assert!((found.fdr - least).abs() < 1e-12);
    }
}

#[test]
fn r_and_p_agree_with_scipy() {
    let from_scipy = [
        (0.6, 18, 0.008479499419647998),
        (0.6, 17, 0.01088954705835478),
        (-0.3, 100, 0.002425733462583033),
        (0.99, 3, 0.09010682728882427),
        (0.05, 5000, 0.00040491100765611325),
        (0.9, 200, 2.482648364818532e-73),
        (0.005, 400000, 0.001565349130488819),
    ];
    for (r, count, p) in from_scipy {
        assert!((p_value(r, count) / p - 1.0).abs() < 1e-6, "{r} over {count}");
    }
    // So few rows are each a pattern.
    let table = numeric(7, 1, |row, _| [1.0, 4.0, 2.0, 8.0, 5.0, 7.0, 3.0][row]);
    let found = run(&table, Target::Numbers(&[2.0, 3.0, 1.0, 9.0, 4.0, 4.0, 5.0]), FILTER);
    assert!((found.columns[0].correlation - 0.780595).abs() < 1e-5);
}

#[test]
fn planted_columns_are_recovered() {
    let cases = [(120, 1000, 20, 2.5), (600, 12, 3, 4.0), (80, 200, 100, 100.0), (200, 3, 3, 1e6)];
    for (rows, columns, count, shift) in cases {
        let (table, classes) = planted(rows, columns, count, shift);
        assert_eq!(kept(&table, Target::Classes(&classes)), Vec::from_iter(0..count), "{rows}");
    }
}

#[test]
fn a_class_that_is_one_pattern_among_many_keeps_its_columns() {
    let classes: Vec<u32> = (0..150).map(|row| row % 3).collect();
    let mut random = random(4);
    // The first class stands apart, and the other two mingle in dozens of patterns.
    let signal = |row: usize, column| if column < 100 && classes[row] == 0 { 2.5 } else { 0.0 };
    let table = numeric(150, 300, |row, column| signal(row, column) + noise(&mut random));
    assert_eq!(kept(&table, Target::Classes(&classes)), Vec::from_iter(0..100));
}

#[test]
fn a_numeric_target_finds_its_columns() {
    let mut random = random(3);
    let outcome: Vec<f64> = (0..150).map(|_| noise(&mut random)).collect();
    let signal = |row: usize, column| if column < 5 { -2.0 * outcome[row] } else { 0.0 };
    let table = numeric(150, 300, |row, column| signal(row, column) + noise(&mut random));
    assert_eq!(kept(&table, Target::Numbers(&outcome)), [0, 1, 2, 3, 4]);
}

#[test]
fn shuffled_targets_select_nothing() {
    let (table, _) = planted(80, 500, 20, 3.0);
    for seed in 0..10 {
        assert_eq!(kept(&table, Target::Classes(&labels(80, 2, seed))), [0_usize; 0]);
    }
}

#[test]
fn a_lone_yes_or_no_column_is_kept_only_if_it_tells() {
    let classes = labels(400, 2, 1);
    let column = Column::category("c", classes.iter().map(|class| Some(class.to_string())));
    let table = Table::new(vec![column]).unwrap();
    assert_eq!(kept(&table, Target::Classes(&classes)), [0]);
    for seed in 2..12 {
        assert_eq!(kept(&table, Target::Classes(&labels(400, 2, seed))), [0_usize; 0]);
    }
}

#[test]
fn a_class_of_one_row_selects_nothing_for_itself() {
    let table = numeric(40, 2, |row, column| if column == 0 { f64::from(row == 0) } else { 1.0 });
    let mut classes = labels(40, 2, 1);
    classes[0] = 2;
    assert_eq!(kept(&table, Target::Classes(&classes)), [0_usize; 0]);
}

#[test]
fn long_tables_are_sampled_and_keep_their_rare_class() {
    let classes: Vec<u32> = (0..50_000).map(|row| u32::from(row % 1000 == 0)).collect();
    let rows: Vec<u32> = (0..50_000).collect();
    let drawn = draw(&rows, Target::Classes(&classes), 400, 0, 1);
    assert_eq!(Target::Classes(&classes).class_sizes(&drawn), [400, 10]);
}

#[test]
fn threads_do_not_change_the_selection() {
    let (table, classes) = planted(40, 2000, 10, 1.0);
    let both = || {
        let target = Target::Classes(&classes);
        (
            run(&table, target, FILTER),
            panel(&table, &all_rows(&table), target, (5, Substitutes::Wait), 0, &Silent),
        )
    };
    assert_eq!(on_threads(1, both), on_threads(3, both));
}

#[test]
fn a_panel_takes_one_of_each_family_and_lists_the_rest() {
    let (sources, classes) = planted(200, 40, 3, 1.5);
    let mut random = random(8);
    let source = |row, column: usize| cell(&sources, row, column % 40);
    let table = numeric(200, 120, |row, column| source(row, column) + 0.1 * noise(&mut random));
    let members = |size| {
        panel(
            &table,
            &all_rows(&table),
            Target::Classes(&classes),
            (size, Substitutes::Wait),
            0,
            &Silent,
        )
        .unwrap()
    };
    let mut families = Vec::new();
    for member in members(3) {
        let substitutes = member.substitutes.iter().map(|&(column, _)| column % 40);
        assert_eq!(Vec::from_iter(substitutes), [member.column % 40; 2]);
        families.push(member.column % 40);
    }
    families.sort_unstable();
    assert_eq!(families, [0, 1, 2]);
    assert_eq!([50, 500].map(|size| members(size).len()), [50, 120]);
}

fn cell(table: &Table, row: usize, column: usize) -> f64 {
    crate::tree::encode::numbers(&table.columns()[column]).unwrap().get(row)
}
