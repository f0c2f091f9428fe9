//! Folds, shuffles and intervals, on cohorts made by hand.

use std::collections::BTreeSet;

use thumbrule_evidence::{
    Answers, Cohort, Fold, Refusal, Tally, ValidationOptions, folds, shuffled,
};

fn cohort(rows: u32) -> Cohort {
    let classes = (0..rows).map(|row| u32::from(row < 60)).collect();
    Cohort { rows: (0..rows).collect(), classes, ..Cohort::default() }
}

fn visits(rows: u32, per_patient: u32) -> Cohort {
    Cohort { groups: Some((0..rows).map(|row| row / per_patient).collect()), ..cohort(rows) }
}

fn dealt(cohort: &Cohort, repeats: usize) -> Result<Vec<Fold>, Refusal> {
    folds(cohort, &ValidationOptions { repeats, ..ValidationOptions::default() }, &mut Vec::new())
}

#[track_caller]
fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!((value - expected).abs() <= tolerance, "{value} is not near {expected}");
}

#[test]
fn each_repeat_tests_every_row_once_with_classes_spread_evenly() {
    let cohort = cohort(203);
    let folds = dealt(&cohort, 2).unwrap();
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
    for time in [None, Some(Vec::from_iter((0..200).map(|row| row / 3)))] {
        let folds = dealt(&Cohort { times: time.clone(), ..visits(200, 7) }, 1).unwrap();
        assert_eq!(folds.len(), 5);
        for Fold { train, test, .. } in &folds {
            assert!(train.iter().all(|a| test.iter().all(|b| a / 7 != b / 7)));
            assert!(time.is_none() || train.iter().all(|a| test.iter().all(|b| a / 3 < b / 3)));
        }
    }
    let panel = Cohort { times: Some((0..196).map(|row| row % 7).collect()), ..visits(196, 7) };
    assert!(matches!(dealt(&panel, 1), Err(Refusal::Rows(_))));
}

#[test]
fn shuffles_move_a_subjects_outcome_whole() {
    let cohort = visits(200, 5);
    let classes = shuffled(&cohort, 0, 1).classes;
    assert_ne!(classes, cohort.classes);
    assert_eq!(classes.iter().sum::<u32>(), 60);
    assert!(classes.chunks(5).all(|subject| subject.iter().all(|&class| class == subject[0])));
}

#[test]
fn shares_get_wilsons_interval_and_copies_do_not_narrow_it() {
    let interval = |cohort: &Cohort, hits: u32, repeats: usize| {
        let answers = cohort.rows.iter().map(|&row| (row, f64::from(row < hits))).collect();
        Tally::new(cohort, &Answers(vec![answers; repeats]), |_, hit| [1.0 - hit, hit]).share()
    };
    // SciPy: binomtest(k, 50).proportion_ci(method="wilson")
    for (hits, low, high) in [(40, 0.669_63, 0.887_56), (50, 0.928_65, 1.0), (0, 0.0, 0.071_35)] {
        for repeats in [1, 3] {
            let plain = interval(&cohort(50), hits, repeats);
            assert_near(plain.low, low, 1e-5);
            assert_near(plain.high, high, 1e-5);
        }
        let copied = interval(&visits(500, 10), hits * 10, 1);
        assert_near(copied.low, low, 0.01);
        assert_near(copied.high, high, 0.01);
    }
}
