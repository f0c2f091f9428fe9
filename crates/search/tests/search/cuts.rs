//! Where numbers are cut.

use thumbrule_rules::Test;
use thumbrule_search::SearchOptions;
use thumbrule_table::{Column, Numbers, Table};

use crate::cases::Case;

fn cuts_of(column: impl Into<Numbers>, is_event: fn(usize) -> bool, cuts: usize) -> Vec<f64> {
    let table = Table::new(vec![Column::number("x", column)]).unwrap();
    let events = (0..table.rows()).map(is_event).collect();
    let options = SearchOptions { cuts, plain: true, ..SearchOptions::default() };
    let conditions =
        Case { table, events, options, ..Case::new(0, 2, 1, 1) }.search().condition_list();
    let above = conditions.into_iter().filter(|condition| matches!(condition.test, Test::Above(_)));
    above.filter_map(|condition| condition.test.cut()).collect()
}

fn odd(row: usize) -> bool {
    row % 2 == 1
}

#[test]
fn few_values_get_every_cut() {
    let values = vec![0.0, -0.0, 1.0, 2.37, 2.38, f64::NAN, 97.0, f64::INFINITY];
    assert_eq!(cuts_of(values, odd, 9), [0.0, 2.0, 2.37, 50.0, 100.0]);
    assert_eq!(cuts_of(vec![0.1_f32, 0.2, 0.3], odd, 9), [0.1, 0.2]);
}

#[test]
fn quantiles_move_to_round_numbers() {
    let values: Vec<f64> = (0..1000).map(|row| 13.7 + f64::from(row)).collect();
    assert_eq!(cuts_of(values, odd, 4), [200.0, 400.0, 600.0, 800.0]);
}

#[test]
fn a_rare_class_gets_half_the_cuts() {
    let values: Vec<f64> = (0..1000).map(f64::from).collect();
    assert_eq!(cuts_of(values, |row| row >= 900, 3), [400.0, 900.0, 950.0]);
}

#[test]
fn a_spike_counts_for_one_bin() {
    let values: Vec<f64> = (0..1000).map(|row| f64::from(row - 699).max(0.0)).collect();
    assert_eq!(cuts_of(values, odd, 3), [0.0, 100.0, 200.0]);
}

#[test]
fn neighbouring_numbers_are_still_parted() {
    for low in [1e9 + 0.1, 1e-300, -1e300, 4e15, 5e-324, f64::MIN] {
        assert_eq!(cuts_of(vec![low, low.next_up()], odd, 9), [low]);
    }
}
