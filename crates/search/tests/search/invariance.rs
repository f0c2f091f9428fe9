//! Tables too large for the oracle: the answer must not depend on how it is reached.

use std::sync::atomic::{AtomicU64, Ordering};

use rand::prelude::*;
use thumbrule_search::{Found, Plan, Shard};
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
        let case = Case::new(seed, 200, 18, 9).steered();
        let search = case.search();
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

#[test]
fn weights_that_are_not_decimals_rank_as_their_ratios() {
    let mut case = Case::new(2, 150, 8, 4);
    let weights: Vec<f64> =
        (0..150).map(|_| case.random.random_range(1e5..1e6_f64).round()).collect();
    let mut rules_with = |scale: f64| {
        case.weights = Some(weights.iter().map(|weight| weight * scale).collect());
        let lists = on_threads(2, &case, Plan::EXACT).sizes.into_iter();
        lists.flat_map(|list| list.rules).map(|scored| scored.rule).collect::<Vec<_>>()
    };
    assert_eq!(rules_with(1.0), rules_with(1e-9 / 3.0));
}

#[test]
fn the_estimate_sees_a_loose_bound() {
    let search = Case::new(3, 300, 120, 9).search();
    let (warm, without_a_bar) = (search.run(Plan::QUICK, None, &Silent), cold(&search));
    let seconds = |found: &Found| search.exact_seconds(&found.sizes[3]);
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
    let watcher = Watcher::default();
    let search = Case::new(1, 200, 18, 9).search();
    search.run(Plan::EXACT, Some(&cold(&search)), &watcher);
    let (total, done) = (watcher.total.into_inner(), watcher.done.into_inner());
    assert!(total > 0 && total.abs_diff(done) <= 4, "{done} of {total}");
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
    let (search, mut interrupted) = (case.search(), 0);
    assert!(search.splits() > 256, "a tile must be long enough to poll");
    let cold = cold(&search);
    for at in 0..100 {
        let blink = Blink { polls: AtomicU64::new(0), at };
        let proven = search.run(Plan::EXACT, Some(&cold), &blink).sizes[1].proven;
        assert_eq!(proven, blink.polls.into_inner() <= at, "at poll {at}");
        interrupted += u32::from(!proven);
    }
    assert!(interrupted > 10);
}
