use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rand::RngExt;
use rand::seq::SliceRandom;
use thumbrule::results::{Outcome, Stop};
use thumbrule::{
    EvaluateOptions, Metric, Missing, Monitor, Silent, Subject, Table, evaluate, find_rules,
};

use crate::tables::*;

#[test]
fn a_planted_rule_is_recommended_at_its_own_size() {
    let result = fit(&clinic(600, 0.08, 1), |options| options.shuffles = 19);
    let outcome = &result.outcomes[0];
    assert_eq!(recommended(&result), r#"age > 60 and smoker = "yes""#);
    assert!(outcome.proven && outcome.performance.as_ref().unwrap().beats_baseline);
    assert_eq!(outcome.shuffled.as_ref().unwrap().p_value, 0.05);
    assert_eq!((outcome.recurrence[0].column.as_str(), outcome.recurrence[0].share), ("age", 1.0));
    assert_eq!(outcome.sizes[1].splits.len(), 5);
}

/// Columns that say nothing about `y`, with `copies` near-equal rows for each subject.
fn noise(subjects: usize, copies: usize, columns: usize, seed: u64) -> Table {
    let (mut random, rows) = (seeded(seed), subjects * copies);
    let column = |number: usize| {
        let own: Vec<f64> = (0..subjects).map(|_| random.random()).collect();
        numbers(&format!("g{number}"), rows, |row| own[row / copies] + random.random::<f64>() / 1e3)
    };
    let subject = numbers("subject", rows, |row| (row / copies) as f64);
    table(
        (0..columns)
            .map(column)
            .chain([subject, numbers("y", rows, |row| (row / copies % 2) as f64)]),
    )
}

fn on_noise(table: &Table, group: Option<&str>) -> Outcome {
    let mut result = fit(table, |options| {
        options.search.metric = Metric::BalancedAccuracy;
        options.search.max_conditions = 2;
        options.data.group = group.map(Into::into);
    });
    result.outcomes.remove(0)
}

#[test]
fn noise_scores_chance_on_unseen_rows() {
    for (subjects, copies) in [(60, 1), (40, 5)] {
        let runs = (0..40).map(|seed| on_noise(&noise(subjects, copies, 40, seed), None));
        let runs: Vec<Outcome> = runs.collect();
        let mean = |figure: fn(&Outcome) -> f64| runs.iter().map(figure).sum::<f64>() / 40.0;
        assert!(mean(|run| run.sizes[1].rules[0].score) > 0.75);
        assert_near(mean(|run| run.held_out.unwrap().score), 0.5, 0.04);
        let covers =
            |run: &Outcome| run.held_out.is_some_and(|of| of.low <= 0.5 && 0.5 <= of.high).into();
        assert!(mean(covers) >= 0.9, "{}", mean(covers));
    }
    let ungrouped = on_noise(&noise(40, 5, 40, 0), Some("none"));
    assert!(ungrouped.held_out.unwrap().low > 0.6);
}

#[test]
fn the_result_ignores_threads_and_the_order_of_rows_and_columns() {
    let weights = numbers("w", 300, |row| 0.1 * (row % 7) as f64);
    let table =
        with(&with(&clinic(300, 0.2, 2), weights), numbers("patient", 300, |row| (row / 3) as f64));
    let mut rows: Vec<u32> = (0..300).collect();
    rows.shuffle(&mut seeded(1));
    let moved = table.take(&rows).select(&[7, 3, 5, 0, 4, 6, 2, 1]).unwrap();
    let [first, second] = [(&table, 1), (&moved, 3)].map(|(table, threads)| {
        fit(table, |options| {
            (options.threads, options.shuffles) = (Some(threads), 2);
            options.data.weight = Some("w".into());
            options.derive = vec!["auto".into()];
        })
    });
    assert_eq!(first, second);
}

#[test]
fn a_test_table_gives_the_headline_and_changes_nothing_else() {
    let (train, test) = (clinic(300, 0.1, 1), clinic(200, 0.3, 2));
    let compare = options(|options| options.compare = vec!["age >= 70".into()]);
    let tested = find_rules(&train, Some(&test), &compare, &Silent).unwrap();
    let (outcome, alone) = (&tested.outcomes[0], fit(&train, |_| ()));
    assert_eq!((&outcome.sizes, &tested.model), (&alone.outcomes[0].sizes, &alone.model));
    let scored = |subject| {
        let options = EvaluateOptions { data: compare.data.clone(), ..EvaluateOptions::default() };
        evaluate(&test, subject, &options).unwrap().outcomes.remove(0).performance
    };
    let (new, typed) = (scored(Subject::Model(&tested.model)), scored(Subject::Text("age >= 70")));
    assert_eq!(outcome.performance.as_ref(), Some(&new));
    assert_eq!(outcome.compared[0].performance.as_ref(), Some(&typed));
    assert_near(
        outcome.compared[0].lead.unwrap().score,
        new.score.score - typed.score.score,
        1e-12,
    );
}

#[test]
fn derived_columns_are_found_and_their_rules_stand_alone() {
    let mut random = seeded(5);
    let mut column = || (0..500).map(|_| random.random_range(-1.0..1.0)).collect::<Vec<f64>>();
    let (a, b, c) = (column(), column(), column());
    let table = table([
        numbers("a", 500, |row| a[row]),
        numbers("b b", 500, |row| b[row]),
        numbers("c", 500, |row| c[row]),
        numbers("y", 500, |row| f64::from(a[row] * b[row] > 0.2)),
    ]);
    for (derive, part) in [("auto", "a * `b b` > 0.2"), ("p = a × b b", "where p = a * `b b`")] {
        let result = fit(&table, |options| options.derive = vec![derive.into()]);
        assert_says(&recommended(&result), part);
        let options =
            EvaluateOptions { data: result.options.data.clone(), ..EvaluateOptions::default() };
        let again = evaluate(&table, Subject::Text(&recommended(&result)), &options).unwrap();
        assert_eq!(again.rule, result.outcomes[0].recommended);
    }
    assert_says(
        &refusal(&table, |options| options.derive = vec!["a * y".into()]),
        "uses the target",
    );
}

#[test]
fn omitting_blanks_leaves_rows_unanswered() {
    let table = clinic(400, 0.0, 1);
    let table = with(&table, numbers("y", 400, |row| f64::from(row % 2 == 0)));
    let table = with(
        &table,
        numbers("marker", 400, |row| if row % 5 == 0 { f64::NAN } else { (row % 2) as f64 }),
    );
    let result =
        fit(&table, |options| options.search.missing = Missing::Omit { min_coverage: 0.5 });
    let unseen = result.outcomes[0].performance.as_ref().unwrap();
    assert_eq!((unseen.score.score, unseen.coverage), (1.0, 0.8));
    let prediction = result.model.predict(&table).unwrap();
    assert_eq!([0, 1, 2].map(|row| prediction.label(row)), [None, Some("0"), Some("1")]);
}

/// Cancels once any work is done.
struct Impatient(AtomicU64);

impl Monitor for Impatient {
    fn advance(&self, work: u64) {
        self.0.fetch_add(work, Relaxed);
    }

    fn cancelled(&self) -> bool {
        self.0.load(Relaxed) > 0
    }
}

#[test]
fn a_stopped_run_gives_the_best_so_far_and_no_half_evidence() {
    let (table, one_thread) = (clinic(300, 0.1, 1), options(|options| options.threads = Some(1)));
    let result = find_rules(&table, None, &one_thread, &Impatient(AtomicU64::new(0))).unwrap();
    assert_eq!((result.stop, result.outcomes[0].held_out), (Some(Stop::Interrupted), None));
    assert!(result.outcomes[0].recommended.is_some());
    let late = fit(&table, |options| options.time_limit = Some(1e-9));
    assert_eq!((late.stop, late.outcomes[0].proven), (Some(Stop::TimeLimit), false));
}

/// Says to stop at one poll only.
struct Blink(AtomicU64, u64);

impl Monitor for Blink {
    fn cancelled(&self) -> bool {
        self.0.fetch_add(1, Relaxed) == self.1
    }
}

#[test]
fn a_stop_in_any_phase_is_reported() {
    let table = clinic(200, 0.1, 1);
    let options = options(|options| {
        (options.threads, options.full_report) = (Some(1), true);
        (options.reference, options.validation.folds) = (thumbrule::ReferenceChoice::Auto, 2);
    });
    let never = Blink(AtomicU64::new(0), u64::MAX);
    assert_eq!(find_rules(&table, None, &options, &never).unwrap().stop, None);
    let polls = never.0.into_inner();
    for at in (0..polls).step_by(polls as usize / 40) {
        let result = find_rules(&table, None, &options, &Blink(AtomicU64::new(0), at)).unwrap();
        assert_eq!(result.stop, Some(Stop::Interrupted), "at poll {at} of {polls}");
    }
}

#[test]
fn past_the_time_limit_discover_only_selects() {
    let rules = options(|options| (options.time_limit, options.shuffles) = (Some(1e-9), 2));
    let options = thumbrule::DiscoverOptions { rules, ..Default::default() };
    let found = thumbrule::discover(&clinic(300, 0.1, 1), None, &options, &Silent).unwrap();
    assert_eq!((found.rules.stop, found.select.comparison), (Some(Stop::TimeLimit), None));
    assert!(found.select.features.iter().all(|kept| kept.stability.is_none()));
    assert!(found.shortlist.contains(&"age".to_owned()));
}
