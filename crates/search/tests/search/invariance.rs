//! Tables too large for the oracle: the answer must not depend on how it is reached.

use std::sync::atomic::{AtomicU64, Ordering};

use rand::prelude::*;
use thumbrule_rules::{Floors, Metric};
use thumbrule_search::{Found, Plan, Route, SearchOptions, Shard};
use thumbrule_table::{Monitor, Silent};

use crate::agreement::cold;
use crate::cases::Case;

fn on_threads(threads: usize, case: &Case, plan: Plan) -> Found {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
    pool.install(|| case.search().run(plan, None, &Silent))
}

fn shuffled(case: &Case) -> Case {
    let mut other = case.clone();
    let mut rows: Vec<u32> = (0..case.table.rows() as u32).collect();
    let mut columns: Vec<usize> = (0..case.table.columns().len()).collect();
    rows.shuffle(&mut other.random);
    columns.shuffle(&mut other.random);
    other.table = case.table.take(&rows).select(&columns).unwrap();
    other.events = rows.iter().map(|&row| case.events[row as usize]).collect();
    let reorder = |weights: &Vec<f64>| rows.iter().map(|&row| weights[row as usize]).collect();
    other.weights = case.weights.as_ref().map(reorder);
    other
}

#[test]
fn threads_and_order_do_not_matter() {
    for seed in 0..8 {
        let case = Case::new(seed, 300, 18, 9).steered();
        assert_eq!(on_threads(1, &case, Plan::EXACT), on_threads(3, &shuffled(&case), Plan::EXACT));
    }
}

#[test]
fn the_quick_search_is_deterministic() {
    let case = Case::new(3, 200, 400, 9);
    let found = on_threads(1, &case, Plan::QUICK);
    assert!(!found.sizes[3].proven && !found.sizes[3].rules.is_empty());
    assert_eq!(found, on_threads(3, &shuffled(&case), Plan::QUICK));
}

#[test]
fn shards_merge_into_the_single_run() {
    for seed in 0..6 {
        let (route, columns) = [(Route::Bounds, 18), (Route::Parts, 5)][seed as usize % 3 / 2];
        let case = Case::new(seed, 200, columns, 9).steered();
        let search = case.search().taking(route);
        let cold = cold(&search);
        let shard = |index| {
            let plan = Plan { shard: Some(Shard { index, count: 5 }), ..Plan::EXACT };
            let saved = serde_json::to_string(&search.run(plan, Some(&cold), &Silent)).unwrap();
            serde_json::from_str(&saved).unwrap()
        };
        let merged = Found::merge((0..5).rev().map(shard).collect(), &case.options);
        assert_eq!(merged, search.run(Plan::EXACT, None, &Silent), "seed {seed}");
    }
}

#[test]
fn whole_weights_equal_repeated_rows() {
    let mut case = Case::new(5, 150, 8, 4);
    let times: Vec<usize> = (0..150).map(|_| case.random.random_range(0..4)).collect();
    let rows: Vec<u32> = (0..150).flat_map(|row| vec![row; times[row as usize]]).collect();
    let mut repeated = case.clone();
    repeated.table = case.table.take(&rows);
    repeated.events = rows.iter().map(|&row| case.events[row as usize]).collect();
    case.weights = Some(times.iter().map(|&times| times as f64).collect());
    assert_eq!(on_threads(2, &case, Plan::EXACT), on_threads(2, &repeated, Plan::EXACT));
}

/// A long table is probed by its bits, and a weighted one row by row.
#[test]
fn long_tables_are_probed_as_their_weighted_rows_are() {
    for seed in 0..6 {
        let mut case = Case::new(seed, 1500, 9, 3).steered();
        let times: Vec<usize> = (0..1500).map(|_| case.random.random_range(2..5)).collect();
        let rows: Vec<u32> = (0..1500).flat_map(|row| vec![row; times[row as usize]]).collect();
        (case.options.plain, case.options.max_conditions, case.weights) = (true, 1, None);
        case.options.required.truncate(1);
        let mut repeated = case.clone();
        repeated.table = case.table.take(&rows);
        repeated.events = rows.iter().map(|&row| case.events[row as usize]).collect();
        case.weights = Some(times.iter().map(|&times| times as f64).collect());
        assert_eq!(on_threads(1, &case, Plan::QUICK), on_threads(1, &repeated, Plan::QUICK));
    }
}

#[test]
fn scaling_the_weights_changes_nothing() {
    for seed in 0..22 {
        let mut case = Case::new(seed, 100, 8, 4).steered();
        let most = [5, 1_000_000][seed as usize % 2];
        let weights: Vec<f64> =
            (0..100).map(|_| f64::from(case.random.random_range(most / 5..most))).collect();
        let mut rules_with = |scale: f64| {
            case.weights = Some(weights.iter().map(|weight| weight * scale).collect());
            let lists = case.search().run(Plan::EXACT, None, &Silent).sizes.into_iter();
            let rounded = |score: f64| (score * 1e9 + 0.123).floor();
            Vec::from_iter(lists.flat_map(|list| list.rules).map(|of| (of.rule, rounded(of.score))))
        };
        let expected = rules_with(1.0);
        for scale in [1e-100, 1e-9 / 3.0, 1e9, 1e90] {
            assert_eq!(rules_with(scale), expected, "seed {seed} at {scale}");
        }
    }
}

#[test]
fn one_huge_weight_gives_no_false_count() {
    let mut case = Case::new(1, 100, 4, 4);
    let huge = case.events.iter().position(|&event| !event).unwrap();
    let events = case.events.iter().filter(|&&event| event).count() as f64;
    for weight in [1e15, 1e17, 1e60] {
        case.weights = Some((0..100).map(|row| if row == huge { weight } else { 1.0 }).collect());
        let found = case.search().run(Plan::EXACT, None, &Silent);
        let counts = found.sizes[0].rules[0].counts;
        assert_eq!((counts.tp.fract(), counts.tp + counts.fn_), (0.0, events), "{weight}");
    }
}

#[test]
fn floors_can_be_replaced() {
    let mut case = Case::new(2, 150, 8, 4);
    let floors = |floor| Floors { min_sensitivity: Some(floor), ..Floors::default() };
    (case.options.metric, case.options.floors) = (Metric::Specificity, floors(0.5));
    let raised = case.search().with_floors(floors(0.97)).run(Plan::EXACT, None, &Silent);
    case.options.floors = floors(0.97);
    assert_eq!(raised, case.search().run(Plan::EXACT, None, &Silent));
}

#[test]
fn a_one_sided_metric_needs_a_limit_against_it() {
    let refusal = |metric, floors| {
        let options = SearchOptions { metric, floors, ..SearchOptions::default() };
        options.check().err().map(|error| error.message().for_reader())
    };
    let capped = Floors { max_flagged: Some(0.1), ..Floors::default() };
    assert!(refusal(Metric::Specificity, capped).unwrap().contains("needs min sensitivity"));
    assert!(refusal(Metric::Precision, Floors::default()).unwrap().contains("max flagged"));
    assert!(refusal(Metric::Sensitivity, Floors::default()).unwrap().contains("every row"));
    assert_eq!(refusal(Metric::Precision, capped).or(refusal(Metric::Sensitivity, capped)), None);
}

#[test]
fn the_estimate_sees_a_loose_bound() {
    let search = Case::new(3, 300, 120, 9).search();
    let (warm, without_a_bar) = (search.run(Plan::QUICK, None, &Silent), cold(&search));
    let seconds = |found: &Found| search.exact_seconds(&found.sizes[3], f64::INFINITY);
    assert!(seconds(&without_a_bar) > 5.0 * seconds(&warm));
}

#[derive(Default)]
struct Watcher {
    total: AtomicU64,
    done: AtomicU64,
    stop_early: bool,
}

impl Monitor for Watcher {
    fn begin(&self, _: &str, work: u64) {
        self.total.store(work, Ordering::Relaxed);
    }

    fn advance(&self, work: u64) {
        self.done.fetch_add(work, Ordering::Relaxed);
    }

    fn cancelled(&self) -> bool {
        self.stop_early && self.done.load(Ordering::Relaxed) > 0
    }
}

#[test]
fn progress_adds_up() {
    for (route, columns) in [(Route::Bounds, 18), (Route::Parts, 5)] {
        let (watcher, search) =
            (Watcher::default(), Case::new(1, 200, columns, 9).search().taking(route));
        search.run(Plan::EXACT, Some(&cold(&search)), &watcher);
        let (total, done) = (watcher.total.into_inner(), watcher.done.into_inner());
        assert!(total > 0 && total.abs_diff(done) <= 4, "{done} of {total}");
    }
}

#[test]
fn a_cancelled_search_keeps_its_best_and_claims_no_proof() {
    let watcher = Watcher { stop_early: true, ..Watcher::default() };
    let found = Case::new(3, 200, 400, 9).search().run(Plan::EXACT, None, &watcher);
    assert!(!found.sizes[3].proven && !found.sizes[3].rules.is_empty());
}

/// Says to stop at one poll only.
struct Blink {
    polls: AtomicU64,
    at: u64,
}

impl Monitor for Blink {
    fn cancelled(&self) -> bool {
        self.polls.fetch_add(1, Ordering::Relaxed) == self.at
    }
}

#[test]
fn a_monitor_that_cancels_once_gets_no_proof() {
    let mut case = Case::new(3, 200, 200, 9);
    case.options.max_conditions = 2;
    for route in [Route::Bounds, Route::Parts] {
        let (search, mut interrupted) = (case.search().taking(route), 0);
        let cold = cold(&search);
        for at in 0..30 {
            let blink = Blink { polls: AtomicU64::new(0), at };
            let proven = search.run(Plan::EXACT, Some(&cold), &blink).sizes[1].proven;
            assert_eq!(proven, blink.polls.into_inner() <= at, "at poll {at}");
            interrupted += u32::from(!proven);
        }
        assert!(interrupted >= 2, "{interrupted} by {route:?}");
    }
}
