//! Point scores, and the black box beside them.

use rand::RngExt;
use thumbrule::results::{Outcome, ScoreFigures, Verdict};
use thumbrule::{
    EvaluateOptions, Form, Metric, Missing, Model, ReferenceChoice, RulesOptions, RulesResult,
    ScoreOptions, Silent, Subject, Table, evaluate, find_score,
};

use crate::tables::*;

/// The log odds of `y` are `strength` × (3a + 2b + c + d − 4), where each column is 0 or 1.
fn planted(rows: usize, strength: f64, seed: u64) -> Table {
    let mut random = seeded(seed);
    let cells =
        Vec::from_iter((0..rows).map(|_| [(); 4].map(|()| f64::from(random.random_bool(0.4)))));
    let event = |row: usize| {
        let [a, b, c, d] = cells[row];
        let odds = strength * (3.0 * a + 2.0 * b + c + d - 4.0);
        if random.random_bool(1.0 / (1.0 + (-odds).exp())) { "yes" } else { "no" }
    };
    let y = labels("y", rows, event);
    let causes =
        (0..).zip(["a", "b", "c", "d"]).map(|(at, name)| numbers(name, rows, |row| cells[row][at]));
    let mut noise = |name| numbers(name, rows, |_| random.random());
    table(causes.chain([noise("u"), noise("v"), noise("w"), y]))
}

fn score(table: &Table, change: impl FnOnce(&mut RulesOptions)) -> RulesResult {
    fit(table, |options| {
        (options.score, options.reference) = (Some(ScoreOptions::default()), ReferenceChoice::None);
        change(options);
    })
}

fn figures(result: &RulesResult) -> (&Outcome, &ScoreFigures) {
    (&result.outcomes[0], result.outcomes[0].score.as_ref().unwrap())
}

#[test]
fn a_planted_score_is_found_with_its_risks() {
    let result = score(&planted(6000, 0.9, 1), |_| ());
    let (outcome, found) = figures(&result);
    let items = Vec::from_iter(found.items.iter().map(|item| (&item.text[..1], item.points)));
    assert_eq!(items, [("a", 3.0), ("b", 2.0), ("c", 1.0), ("d", 1.0)]);
    assert_eq!((outcome.verdict, found.threshold), (Verdict::Holds, 4.0));
    for (total, risk) in result.model.score.as_ref().unwrap().risks.iter().enumerate() {
        assert_near(*risk, 1.0 / (1.0 + (-0.9 * (total as f64 - 4.0)).exp()), 0.04);
    }
    assert_eq!(found.bands.iter().map(|band| band.rows).sum::<usize>(), 6000);
    assert_eq!((found.bands[0].from, found.bands.last().unwrap().to), (0.0, 7.0));
    for pair in found.bands.windows(2) {
        assert!(
            pair[0].to + 1.0 == pair[1].from
                && pair[0].risk.unwrap().score < pair[1].risk.unwrap().score
        );
        assert_near(pair[1].risk.unwrap().score, pair[1].forecast.unwrap(), 0.02);
    }
    let options = EvaluateOptions::default();
    let fresh =
        evaluate(&planted(20_000, 0.9, 2), Subject::Model(&result.model), &options).unwrap();
    let fresh = fresh.outcomes[0].score.as_ref().unwrap();
    assert_near(fresh.auc.unwrap().score, found.auc.unwrap().score, 0.015);
    assert_near(fresh.brier.unwrap().score, found.brier.unwrap().score, 0.008);
    assert_near(fresh.calibration.unwrap().slope.unwrap(), 1.0, 0.08);
}

#[test]
fn noise_has_an_auc_of_a_half_and_risks_that_say_little() {
    let results = Vec::from_iter((0..30).map(|seed| score(&planted(300, 0.0, seed), |_| ())));
    let aucs = Vec::from_iter(results.iter().filter_map(|of| of.outcomes[0].score.as_ref()?.auc));
    assert_near(aucs.iter().map(|auc| auc.score).sum::<f64>() / aucs.len() as f64, 0.5, 0.02);
    assert!(results.iter().filter(|of| of.verdict == Verdict::Holds).count() <= 1);
    let risks = results.iter().filter_map(|of| Some(&of.model.score.as_ref()?.risks));
    assert!(risks.map(|risks| risks[risks.len() - 1] - risks[0]).sum::<f64>() / 30.0 < 0.1);
}

#[test]
fn checklists_and_lists_count_items() {
    let table = planted(3000, 1.5, 3);
    for (form, metric) in [(Form::Checklist, Metric::Accuracy), (Form::Any, Metric::FBeta(2.0))] {
        let result = score(&table, |options| {
            (options.score, options.search.metric) =
                (Some(ScoreOptions { form, ..Default::default() }), metric);
        });
        let (outcome, found) = figures(&result);
        assert!(
            found.items.iter().all(|item| item.points == 1.0) && outcome.verdict == Verdict::Holds
        );
        assert_eq!(found.threshold == 1.0, form == Form::Any);
    }
}

#[test]
fn two_floors_that_no_threshold_meets_give_three_tiers() {
    let (table, fresh) = (planted(4000, 0.9, 4), planted(20_000, 0.9, 5));
    let with_floors = |floor: f64| {
        score(&table, |options| {
            let floors = &mut options.search.floors;
            (floors.min_sensitivity, floors.min_specificity) = (Some(floor), Some(floor));
            options.search.metric = Metric::Specificity;
        })
    };
    assert!(figures(&with_floors(0.6)).1.tiers.is_empty());
    let result = with_floors(0.9);
    let (outcome, found) = figures(&result);
    assert!(outcome.verdict == Verdict::Holds && found.rule_in_floor.unwrap().is_met);
    assert_eq!(Vec::from_iter(found.tiers.iter().map(|tier| tier.rows > 100)), [true; 3]);
    let (answers, y) = (result.model.predict(&fresh).unwrap(), fresh.column("y").unwrap().labels());
    for (label, wrong) in [("yes", "rule out"), ("no", "rule in")] {
        let rows = Vec::from_iter((0..20_000).filter(|&row| y.get(row) == Some(label)));
        assert!(
            10 * rows.iter().filter(|&&row| answers.tier(row) == Some(wrong)).count() < rows.len()
        );
    }
}

#[test]
fn a_saved_score_predicts_its_counts_and_keeps_the_options_of_rules() {
    let table = clinic(800, 0.15, 6);
    let result = score(&table, |options| {
        options.search.required = vec!["lactate".into()];
        options.search.missing = Missing::Omit { min_coverage: 0.6 };
    });
    let rule = result.outcomes[0].recommended.as_ref().unwrap();
    assert!(rule.columns.contains(&"lactate".into()) && (0.6..=0.75).contains(&rule.coverage));
    let text = Model::Rules(result.model.clone()).to_json();
    let Model::Rules(model) = Model::from_json(text.as_bytes()).unwrap() else { panic!() };
    let (answers, threshold) = (model.predict(&table).unwrap(), figures(&result).1.threshold);
    let flagged = (0..800).filter(|&row| answers.points(row) >= Some(threshold));
    assert!(
        flagged.clone().all(|row| answers.label(row) == Some("yes")) && answers.points(0).is_none()
    );
    assert_eq!(flagged.count() as f64, rule.counts.tp + rule.counts.fp);
    assert!(Model::from_json(text.replace("\"risks\": [", "\"risks\": [0.0,").as_bytes()).is_err());
}

#[test]
fn a_test_table_changes_nothing_that_is_learned() {
    let (table, options) = (planted(600, 0.9, 7), RulesOptions::for_target("y"));
    let [a, b] = [0.9, -0.9].map(|strength| {
        find_score(&table, Some(&planted(400, strength, 8)), &options, &Silent).unwrap()
    });
    assert_eq!(a.model, b.model);
    assert!(figures(&a).1.auc.unwrap().score > 0.8 && figures(&b).1.auc.unwrap().score < 0.2);
    assert!(b.outcomes[0].reference.as_ref().unwrap().black_box_auc.unwrap().score < 0.2);
}

#[test]
fn a_typed_score_gets_a_risk_table() {
    let text = "at least 2.5 points of (3: a > 0, 2: b > 0, -0.5: c <= 0)";
    let options = EvaluateOptions { data: options(|_| ()).data, ..Default::default() };
    let result = evaluate(&planted(2000, 0.9, 9), Subject::Text(text), &options).unwrap();
    let found = result.outcomes[0].score.as_ref().unwrap();
    assert_eq!((found.bands[0].from, found.bands.last().unwrap().to), (-0.5, 5.0));
    assert!(found.auc.unwrap().low > 0.8 && found.brier.is_none());
}

#[test]
fn the_black_box_sees_what_no_short_rule_can_and_nothing_in_noise() {
    let mut random = seeded(10);
    let cells =
        Vec::from_iter((0..1500).map(|_| [(); 10].map(|()| random.random_range(-1.0..1.0))));
    let columns = (0..10).map(|at| numbers(&format!("x{at}"), 1500, |row| cells[row][at]));
    let word = |row: usize| if cells[row].iter().sum::<f64>() > 0.5 { "yes" } else { "no" };
    let sum = table(columns.chain([labels("y", 1500, word)]));
    let run = |table: &Table, threads| {
        fit(table, |options| {
            (options.reference, options.threads) = (ReferenceChoice::Auto, Some(threads))
        })
    };
    let result = run(&sum, 1);
    let (own, reference) =
        (result.outcomes[0].held_out.unwrap(), result.outcomes[0].reference.clone().unwrap());
    assert!(
        own.score < reference.score.unwrap().score
            && reference.score.unwrap().high < reference.black_box.unwrap().low
    );
    let backwards = Vec::from_iter((0..1500).rev());
    let turned = table(sum.columns().iter().rev().map(|column| column.take(&backwards)));
    assert_eq!(run(&turned, 3).outcomes[0].reference, Some(reference));
    let noise = run(&clinic(1500, 0.5, 11), 1).outcomes[0].reference.clone().unwrap();
    assert_near(noise.black_box_auc.unwrap().score, 0.5, 0.04);
}

#[test]
fn a_rule_out_score_keeps_its_floor_with_findings_that_are_present() {
    let (table, fresh) = (planted(3000, 0.9, 12), planted(20_000, 0.9, 13));
    for form in [Form::Points, Form::Any] {
        let result = score(&table, |options| {
            options.score = Some(ScoreOptions { form, ..Default::default() });
            options.search.floors.min_sensitivity = Some(0.9);
            options.search.metric = Metric::Specificity;
        });
        assert!(figures(&result).1.items.iter().all(|item| !item.text.contains("= 0")));
        let options = EvaluateOptions::default();
        let fresh = evaluate(&fresh, Subject::Model(&result.model), &options).unwrap();
        let counts = fresh.outcomes[0].performance.counts;
        assert!(
            counts.sensitivity() >= Some(0.9) && counts.specificity() > Some(0.4),
            "{counts:?}"
        );
    }
}
