//! Figures for each level, range or period.

use thumbrule::results::Counts;
use thumbrule::table::Values;
use thumbrule::{Column, RulesOptions, RulesResult};

use crate::tables::*;

fn by(column: &str) -> impl FnOnce(&mut RulesOptions) {
    move |options| options.by = Some(column.into())
}

fn levels(result: &RulesResult) -> Vec<&str> {
    result.outcomes[0].by.iter().map(|of| of.level.as_str()).collect()
}

#[test]
fn the_levels_share_out_the_unseen_answers() {
    let table = clinic(400, 0.1, 1);
    let result = fit(&table, by("ward"));
    let outcome = &result.outcomes[0];
    assert_eq!(levels(&result), ["A", "B", "C", "(blank)"]);
    let counts: Counts = outcome.by.iter().map(|of| of.performance.counts).sum();
    assert_eq!(counts, outcome.performance.as_ref().unwrap().counts);
    assert_eq!(result.model, fit(&table, |_| ()).model);
    assert_eq!(levels(&fit(&table, by("age"))), ["40", "50", "60", "70", "80"]);
    assert!(fit(&table, by("pulse")).outcomes[0].by.iter().all(|of| of.rows == 80));
    assert_says(&refusal(&table, by("wart")), "did you mean");
}

#[test]
fn dates_go_by_month_and_time_by_the_periods_that_were_tested() {
    let days = Vec::from_iter((0..360).map(|row| f64::from(row / 4) * 86_400.0));
    let table = with(&clinic(360, 0.1, 1), Column::new("seen", Values::Date(days.into())));
    assert_eq!(levels(&fit(&table, by("seen"))), ["1970-01", "1970-02", "1970-03"]);
    let forward = fit(&table, |options| options.data.time = Some("seen".into()));
    assert_eq!((levels(&forward).len(), levels(&forward)[0]), (5, "1970-01-16 to 1970-01-30"));
}
