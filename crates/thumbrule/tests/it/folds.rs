use std::collections::BTreeSet;

use thumbrule::data::{Cohort, Dataset, Goal};
use thumbrule::validation::{Fold, Tally, folds, shuffled_classes};
use thumbrule::{RulesOptions, Table};

use crate::tables::*;

fn dealt(table: &Table, change: impl FnOnce(&mut RulesOptions)) -> (Cohort, Vec<Fold>) {
    let options = options(change);
    let cohort = Dataset::prepare(table, None, &options.data, Goal::Classes).unwrap().cohort;
    let folds = folds(&cohort, &options.validation, &mut Vec::new()).unwrap();
    (cohort, folds)
}

fn visits(rows: usize, per_patient: usize) -> Table {
    with(&clinic(rows, 0.1, 1), numbers("patient_id", rows, |row| (row / per_patient) as f64))
}

#[test]
fn each_repeat_tests_every_row_once_with_classes_spread_evenly() {
    let (cohort, folds) = dealt(&clinic(203, 0.1, 1), |options| options.validation.repeats = 2);
    let events = |rows: &[u32]| rows.iter().filter(|&&row| cohort.class(row) == 1).count();
    for repeat in folds.chunks(5) {
        let mut tested: Vec<u32> = repeat.iter().flat_map(|fold| fold.test.clone()).collect();
        tested.sort_unstable();
        assert_eq!(tested, (0..203).collect::<Vec<_>>());
        for fold in repeat {
            assert_eq!(fold.train.iter().chain(&fold.test).collect::<BTreeSet<_>>().len(), 203);
            assert!(
                (40..=41).contains(&fold.test.len()) && fold.train.len() + fold.test.len() == 203
            );
            assert_near(events(&fold.test) as f64, events(&cohort.rows) as f64 / 5.0, 0.99);
        }
    }
    assert_ne!(folds[0].test, folds[5].test);
}

#[test]
fn a_group_is_never_on_both_sides_and_time_runs_forward() {
    let table = with(&visits(200, 7), numbers("day", 200, |row| (row / 3) as f64));
    for time in [None, Some("day")] {
        let (_, folds) = dealt(&table, |options| options.data.time = time.map(Into::into));
        assert_eq!(folds.len(), 5);
        for Fold { train, test, .. } in &folds {
            assert!(train.iter().all(|a| test.iter().all(|b| a / 7 != b / 7)));
            assert!(time.is_none() || train.iter().all(|a| test.iter().all(|b| a / 3 < b / 3)));
        }
    }
    let panel = with(&table, numbers("day", 200, |row| (row % 7) as f64));
    let panel = panel.take(&(0..196).collect::<Vec<_>>());
    assert_says(&refusal(&panel, |options| options.data.time = Some("day".into())), "--group none");
}

#[test]
fn shuffles_move_a_subjects_outcome_whole() {
    let table = with(&visits(200, 5), numbers("y", 200, |row| f64::from(row < 60)));
    let (cohort, _) = dealt(&table, |_| ());
    let classes = shuffled_classes(&cohort, 0, 1);
    assert_ne!(classes, cohort.classes);
    assert_eq!(classes.iter().sum::<u32>(), 60);
    assert!(classes.chunks(5).all(|subject| subject.iter().all(|&class| class == subject[0])));
}

#[test]
fn shares_get_wilsons_interval_and_copies_do_not_narrow_it() {
    let interval = |table: &Table, hits: u32, repeats: usize| {
        let (cohort, _) = dealt(table, |_| ());
        let answers = cohort.rows.iter().map(|&row| (row, usize::from(row < hits))).collect();
        Tally::<2>::new(&cohort, &vec![answers; repeats]).share()
    };
    // SciPy: binomtest(k, 50).proportion_ci(method="wilson")
    for (hits, low, high) in [(40, 0.669_63, 0.887_56), (50, 0.928_65, 1.0), (0, 0.0, 0.071_35)] {
        for repeats in [1, 3] {
            let plain = interval(&clinic(50, 0.1, 1), hits, repeats);
            assert_near(plain.low, low, 1e-5);
            assert_near(plain.high, high, 1e-5);
        }
        let copied = interval(&visits(500, 10), hits * 10, 1);
        assert_near(copied.low, low, 0.005);
        assert_near(copied.high, high, 0.005);
    }
}
