use proptest::prelude::*;
use rand::RngExt;
use thumbrule_table::{Column, Silent, Table};

use super::{all_rows, cases, labels, mixed, noise, numeric, on_threads, random};
use crate::settled::groups::groups;
use crate::settled::matrix::{Matrix, cheapest, into_shares};
use crate::{FEWEST_ROWS, Partition, Target, Voters};

fn settled(table: &Table) -> (Vec<u32>, Vec<f64>) {
    let (partition, stability) = Partition::learn(table, &all_rows(table), 0, &Silent).unwrap();
    assert!(partition.is_sound());
    let assigned = partition.assign(table, &all_rows(table)).unwrap();
    (assigned.iter().map(|own| own.pattern).collect(), stability)
}

/// The patterns are the kinds, but for one row in fifty.
fn assert_finds(table: &Table, count: usize, kind: impl Fn(usize) -> usize) {
    let (patterns, stability) = settled(table);
    assert_eq!(stability.len(), count);
    let mut both = vec![vec![0; count]; count];
    patterns.iter().enumerate().for_each(|(row, &own)| both[kind(row)][own as usize] += 1);
    let agreeing: usize = both.iter().filter_map(|counts| counts.iter().max()).sum();
    assert!(
        50 * agreeing >= 49 * table.rows() && stability.iter().all(|&own| own > 0.8),
        "{both:?}"
    );
}

proptest! {
    #![proptest_config(cases(30))]

    #[test]
    fn the_kernels_agree_with_plain_sums(rows in 1..70_usize, width in 0..40_usize, seed: u64) {
        let mut random = random(seed);
        let mut lists = |count, length| -> Vec<Vec<f32>> {
            (0..count).map(|_| (0..length).map(|_| noise(&mut random) as f32).collect()).collect()
        };
        let (points, centres) = (Matrix { rows, columns: lists(width, rows) }, lists(3, width));
        let distances = points.distances(&centres);
        let (nearest, mut shares) = (cheapest(&distances), distances);
        into_shares(&mut shares);
        for row in 0..rows {
            let plain = Vec::from_iter(centres.iter().map(|centre| {
                let squares = points.columns.iter().zip(centre).map(|(of, at)| (of[row] - at).powi(2));
                squares.map(f64::from).sum::<f64>()
            }));
            prop_assert!(plain.iter().all(|other| plain[nearest[row] as usize] < other + 1e-3));
            for (shares, own) in shares.iter().zip(&plain) {
                let expected = plain.iter().map(|other| (own - other).exp()).sum::<f64>().recip();
                prop_assert!((f64::from(shares[row]) - expected).abs() < 1e-3);
            }
        }
        let found = groups(&points, 9);
        prop_assert!(found.len() == 1 || found.iter().all(|own| own.len() >= FEWEST_ROWS));
        prop_assert_eq!(found.concat().len(), rows);
    }

    #[test]
    fn any_table_settles_into_patterns_that_can_be_stored(
        rows in 1..150_usize, columns in 1..8_usize, seed: u64,
    ) {
        let (table, classes) = (mixed(rows, columns, seed), labels(rows, 3, seed));
        let (patterns, stability) = settled(&table);
        for at in 0..stability.len() as u32 {
            prop_assert!(patterns.iter().filter(|&&own| own == at).count() >= FEWEST_ROWS.min(rows));
        }
        let voters = Voters::learn(&table, &all_rows(&table), Target::Classes(&classes), 0, &Silent);
        let totals = voters.unwrap().vote(&table, &all_rows(&table), |_, of| of.iter().sum::<f64>());
        prop_assert!(totals.unwrap().iter().all(|total| (total - 1.0).abs() < 1e-4));
    }
}

#[test]
fn groups_are_found_among_columns_of_noise_and_categories() {
    for (rows, count, columns) in [(60, 3, 4), (600, 5, 30), (90, 3, 1000), (900, 11, 13)] {
        let (mut random, kind) = (random(1), |row: usize| row * count / rows);
        let is_raised = |row, column: usize| column % (count + 2) == kind(row);
        let cell = |row, column| 9.0 * f64::from(is_raised(row, column)) + noise(&mut random);
        let coin = labels(rows, 2, 2).into_iter().map(|side| Some(side.to_string()));
        let table = numeric(rows, columns, cell).extended([Column::category("coin", coin)]);
        assert_finds(&table.unwrap(), count, kind);
    }
}

#[test]
fn one_column_or_categories_alone_can_hold_the_groups() {
    let mut random = random(2);
    let cell = |row, column| 8.0 * f64::from(column == 0 && row < 80) + noise(&mut random);
    assert_finds(&numeric(300, 6, cell), 2, |row| usize::from(row < 80));
    let answers = |column| {
        let mut answer =
            |row| if random.random_bool(0.85) { row % 3 } else { random.random_range(0..3) };
        Column::category(format!("q{column}"), (0..450).map(|row| Some(answer(row).to_string())))
    };
    assert_finds(&Table::new((0..8).map(answers).collect()).unwrap(), 3, |row| row % 3);
}

#[test]
fn noise_of_any_shape_is_one_pattern() {
    let shapes: [fn(f64) -> f64; 5] =
        [|x| x, f64::exp, f64::round, |x| x.powi(3), |x| (9.0 * x).rem_euclid(1.0)];
    for (seed, shape) in (0..).zip(shapes) {
        for (rows, columns) in [(40, 3), (2500, 2), (500, 12), (60, 500)] {
            let mut random = random(seed);
            let table = numeric(rows, columns, |_, _| shape(noise(&mut random)));
            assert_eq!(settled(&table).1.len(), 1, "shape {seed}, {rows} by {columns}");
        }
    }
    let mut random = random(9);
    let shared = Vec::from_iter((0..800).map(|_| noise(&mut random)));
    assert_eq!(settled(&numeric(800, 5, |row, _| shared[row] + noise(&mut random))).1.len(), 1);
}

#[test]
fn groups_vote_for_a_class_that_no_single_column_shows_alike_on_any_threads() {
    let mut random = random(3);
    let classes = Vec::from_iter((0..400).map(|row| (row ^ (row >> 1)) & 1));
    let table = numeric(400, 2, |row, bit| 7.0 * (row >> bit & 1) as f64 + noise(&mut random));
    let (learned, asked) = (Vec::from_iter(0..300), Vec::from_iter(300..400));
    let votes = || {
        let voters =
            Voters::learn(&table, &learned, Target::Classes(&classes), 0, &Silent).unwrap();
        (
            voters.vote(&table, &asked, |_, shares| u32::from(shares[1] > 0.5)).unwrap(),
            settled(&table),
        )
    };
    assert_eq!(votes().0, classes[300..]);
    assert_eq!(on_threads(1, votes), on_threads(3, votes));
}
