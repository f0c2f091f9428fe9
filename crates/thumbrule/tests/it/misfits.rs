//! New rows, models and rules that are not what they seem.

use thumbrule::{EvaluateOptions, Metric, Model, Silent, Subject, Table, evaluate, find_rules};

use crate::tables::*;

fn aged(table: &Table, age: fn(usize) -> f64) -> Table {
    with(table, numbers("age", table.rows(), age))
}

#[test]
fn another_scale_is_pointed_out_wherever_a_rule_is_used() {
    let (train, new) = (clinic(300, 0.05, 1), clinic(72, 0.05, 2));
    let model = fit(&train, |_| ()).model;
    assert_eq!(model.predict(&new).unwrap().notes(), []);
    assert_eq!(model.predict(&new.take(&[0])).unwrap().notes(), []);
    let logged = aged(&new, |row| 50.0 + row as f64 / 100.0);
    let scored = evaluate(&logged, Subject::Model(&model), &EvaluateOptions::default()).unwrap();
    let tested = find_rules(&train, Some(&logged), &options(|_| ()), &Silent).unwrap();
    for notes in [model.predict(&logged).unwrap().notes(), scored.notes, tested.notes] {
        assert_says(&said(&notes), "age > 60 holds in 0 of 72 rows");
    }
    let typo = aged(&new.take(&[0, 1]), |row| [-5.0, 650.0][row]);
    assert_says(
        &said(&model.predict(&typo).unwrap().notes()),
        "In 2 of 2 rows, \"age\" is far outside its training range, 40 to 80",
    );
}

#[test]
fn numbers_in_place_of_labels_are_refused() {
    let train = clinic(200, 0.05, 1);
    let coded = with(&clinic(50, 0.05, 2), numbers("smoker", 50, |row| (row % 2) as f64));
    let predicted = fit(&train, |_| ()).model.predict(&coded).unwrap_err();
    for error in
        [predicted, find_rules(&train, Some(&coded), &options(|_| ()), &Silent).unwrap_err()]
    {
        assert_says(&error.to_string(), "\"smoker\" holds numbers");
    }
}

#[test]
fn an_edited_rule_does_not_keep_the_old_rates() {
    let saved = Model::Rules(fit(&clinic(200, 0.05, 1), |_| ()).model).to_json();
    let edited = Model::from_json(saved.replace("age > 60", "age > 70").as_bytes());
    assert_says(&edited.unwrap_err().to_string(), "was edited");
}

#[test]
fn blanks_and_levels_that_decide_unnamed_are_named() {
    let urine = labels("urine", 200, |row| {
        ["normal", "", "normal", "", "normal", "", "normal", "cloudy"][row % 8]
    });
    let state = labels("state", 200, |row| {
        ["ok", "unknown", "ok", "unknown", "ok", "unknown", "ok", "bad"][row % 8]
    });
    let table = table([urine, state, numbers("y", 200, |row| (row % 2) as f64)]);
    let options = EvaluateOptions { data: options(|_| ()).data, ..EvaluateOptions::default() };
    let notes = |text| said(&evaluate(&table, Subject::Text(text), &options).unwrap().notes);
    assert_says(&notes("urine = normal"), "0% of the rule's yes answers and 75% of its no answers");
    assert_says(&notes("state != ok"), "\"unknown\", behind state != \"ok\", decides 75%");
    assert_eq!(notes("state = ok"), "");
}

#[test]
fn scaling_all_weights_changes_nothing() {
    let weighted = |scale: f64| {
        let table =
            with(&clinic(200, 0.1, 1), numbers("w", 200, |row| scale * (1 + row % 3) as f64));
        fit(&table, |options| {
            (options.data.weight, options.search.metric) = (Some("w".into()), Metric::Mcc)
        })
    };
    let plain = weighted(1.0);
    for scaled in [1e-100, 0.1, 1e90].map(weighted) {
        assert_eq!(recommended(&scaled), recommended(&plain));
        let [own, other] = [&scaled, &plain].map(|of| of.outcomes[0].held_out.unwrap());
        assert_near(own.low, other.low, 1e-9);
        assert_near(scaled.model.default_shares[0], plain.model.default_shares[0], 1e-9);
    }
}
