//! Floors and caps, which must hold on unseen rows.

use rand::RngExt;
use thumbrule::results::{Change, FloorStatus, Performance, Verdict};
use thumbrule::{EvaluateOptions, Floors, RulesOptions, RulesResult, Subject, Table, evaluate};

use crate::tables::*;

/// Four bell-shaped columns, which are higher in the first `events` rows by `lean` and less.
fn study(events: usize, others: usize, lean: f64, seed: u64) -> Table {
    let (mut random, rows) = (seeded(seed), events + others);
    let column = |at: usize| {
        let cell = |row| {
            let noise: f64 = (0..3).map(|_| random.random_range(-1.0..1.0)).sum();
            noise + f64::from(row < events) * lean / (1.0 + 0.3 * at as f64)
        };
        numbers(&format!("x{at}"), rows, cell)
    };
    table((0..4).map(column).chain([numbers("y", rows, |row| f64::from(row < events))]))
}

fn under(floors: Floors) -> impl FnOnce(&mut RulesOptions) {
    move |options| {
        (options.search.floors, options.search.metric) = (floors, floors.default_metric())
    }
}

fn sensitive() -> Floors {
    Floors { min_sensitivity: Some(0.95), ..Floors::default() }
}

fn unseen(result: &RulesResult) -> &Performance {
    result.outcomes[0].performance.as_ref().unwrap()
}

fn on_fresh_rows(result: &RulesResult, fresh: &Table) -> Performance {
    let scored = evaluate(fresh, Subject::Model(&result.model), &EvaluateOptions::default());
    scored.unwrap().outcomes.remove(0).performance
}

#[test]
fn a_floor_holds_on_fresh_rows_in_most_studies() {
    let fresh = study(8000, 2000, 1.3, 99);
    let tested =
        |seed| on_fresh_rows(&fit(&study(200, 300, 1.3, seed), under(sensitive())), &fresh);
    let all = Vec::from_iter((0..20).map(tested));
    assert!(all.iter().filter(|of| of.floors[0].is_met).count() >= 13);
    assert!(all.iter().map(|of| of.score.score).sum::<f64>() / 20.0 > 0.2);
    assert_near(all[0].baseline, 0.05, 1e-9);
}

#[test]
fn a_cap_is_used_and_judged_against_flagging_at_random() {
    let floors = Floors { max_flagged: Some(0.05), ..Floors::default() };
    let result = fit(&study(600, 2400, 1.0, 1), under(floors));
    assert_eq!((result.metric.as_str(), result.verdict), ("precision", Verdict::Holds));
    assert_near(unseen(&result).baseline, 0.2, 1e-9);
    let fresh = on_fresh_rows(&result, &study(4000, 16_000, 1.0, 2));
    assert!(
        (0.02..0.052).contains(&fresh.flagged.unwrap().score) && fresh.lift.unwrap().score > 3.0
    );
}

#[test]
fn few_events_cannot_show_a_floor_and_noise_never_holds() {
    let result = fit(&study(12, 200, 3.0, 1), under(sensitive()));
    let check = unseen(&result).floors[0];
    assert_eq!((result.verdict, check.status), (Verdict::FloorNotShown, FloorStatus::TooFewRows));
    // Wilson's lower end for n of n is n / (n + 3.84).
    assert_eq!((check.rows, check.needed), (12, Some(73)));
    let holds = |&seed: &u64| {
        fit(&study(100, 100, 0.0, seed), under(sensitive())).verdict == Verdict::Holds
    };
    assert!((0..10).filter(holds).count() <= 1);
}

#[test]
fn floors_that_no_rule_meets_are_named() {
    let floors = Floors { min_specificity: Some(0.99), ..sensitive() };
    let impossible = fit(&study(100, 100, 0.5, 1), under(floors));
    assert_eq!(impossible.outcomes[0].recommended, None);
    assert_says(&said(&impossible.notes), "meets the floors and beats a constant answer");
}

#[test]
fn a_rule_that_misses_the_floor_does_not_lead() {
    let result = fit(&study(400, 400, 1.5, 1), |options| {
        under(sensitive())(options);
        options.compare = vec!["x0 > 1.5".into()];
    });
    let typed = &result.outcomes[0].compared[0];
    assert!(typed.lead.unwrap().high < 0.0 && unseen(&result).floors[0].is_met);
    assert_eq!(typed.verdict, Some(Change::Helped));
}
