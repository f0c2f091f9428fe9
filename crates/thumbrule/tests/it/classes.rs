use thumbrule::{Column, EvaluateOptions, Subject, Table, evaluate};

use crate::tables::*;

fn with_target(label: impl FnMut(usize) -> &'static str) -> Table {
    with(&clinic(120, 0.0, 1), labels("y", 120, label))
}

fn event(table: &Table, positive: Option<&str>) -> (String, usize) {
    let mut result = fit(table, |options| options.data.positive = positive.map(Into::into));
    let outcome = result.outcomes.remove(0);
    (outcome.event, outcome.events)
}

#[test]
fn the_event_is_named_or_evident_or_rare() {
    for ([rare, common], expected) in [
        (["No", "Yes"], "Yes"),
        (["0", "1"], "1"),
        (["sick", "well"], "sick"),
        (["notckd", "ckd"], "ckd"),
        (["0:LIVING", "1:DECEASED"], "1:DECEASED"),
        (["Control", "tumour"], "tumour"),
        (["Non-smoker", "Smoker"], "Smoker"),
        (["unhealthy", "healthy"], "unhealthy"),
        (["b", "a"], "b"),
    ] {
        let table = with_target(|row| if row < 30 { rare } else { common });
        assert_eq!(event(&table, None).0, format!("y = \"{expected}\""));
    }
    let stays = with_target(|row| ["<30", ">30", "NO"][row % 3]);
    assert_eq!(event(&stays, Some("<30")), ("y = \"<30\"".into(), 40));
    assert_eq!(event(&stays, Some(">30, <30")), ("y in (\"<30\", \">30\")".into(), 80));
    assert_says(
        &refusal(&stays, |options| options.data.positive = Some("yes".into())),
        "has no label \"yes\"",
    );
}

#[test]
fn a_numeric_target_needs_a_condition() {
    let table = with(&clinic(120, 0.0, 1), numbers("y", 120, |row| row as f64 / 10.0));
    assert_says(&refusal(&table, |_| ()), "--positive > 5.9");
    assert_eq!(event(&table, Some(">7")), ("y > 7".into(), 49));
    assert_eq!(event(&table, Some("y >= 7")), ("y >= 7".into(), 50));
    assert_says(
        &refusal(&table, |options| options.data.positive = Some("> 99".into())),
        "only one class",
    );
}

#[test]
fn blank_targets_are_counted_and_one_class_is_refused() {
    let result = fit(&with_target(|row| ["a", "b", ""][row % 3]), |_| ());
    assert_eq!((result.rows, result.data.unused_rows), (80, 40));
    assert_says(&said(&result.notes), "Left out 40 rows with a blank target");
    assert_says(&refusal(&with_target(|_| "yes"), |_| ()), "only one class");
    assert_says(&refusal(&with_target(|_| ""), |_| ()), "blank in every row");
}

#[test]
fn several_classes_make_a_list_with_the_most_precise_rule_first() {
    let size = |row: usize| (row % 6) as f64;
    let class = |row: usize| match row % 6 {
        0 | 1 => "small",
        2 if row.is_multiple_of(4) => "small",
        2..=4 => "medium",
        _ => "large",
    };
    let table = table([numbers("size", 240, size), labels("y", 240, class)]);
    let result = fit(&table, |_| ());
    let order: Vec<&str> = result.model.rules.iter().map(|step| step.label.as_str()).collect();
    assert_eq!(order, ["large", "medium", "small"]);
    assert_near(result.held_out.unwrap().score, 11.0 / 12.0, 0.04);
    let scored =
        evaluate(&table, Subject::Model(&result.model), &EvaluateOptions::default()).unwrap();
    assert_eq!(scored.list.unwrap().accuracy.score, 11.0 / 12.0);
    let new = crate::tables::table([Column::number("size", vec![5.0, 0.0, f64::NAN])]);
    let prediction = result.model.predict(&new).unwrap();
    assert_eq!([0, 1].map(|row| prediction.label(row)), [Some("large"), Some("small")]);
    assert_eq!(prediction.depends_on_blank(), [false, false, true]);

    // The last line and the default agree, so a blank that only that line asks about changes nothing.
    let mut model = result.model.clone();
    (model.rules[2].rule, model.default) = ("other > 1".parse().unwrap(), "small".into());
    model.inputs.columns.push(thumbrule::results::Input {
        name: "other".into(),
        ..model.inputs.columns[0].clone()
    });
    let new = with(&new, Column::number("other", vec![f64::NAN; 3]));
    assert_eq!(model.predict(&new).unwrap().depends_on_blank(), [false, false, true]);
}

#[test]
fn a_model_is_scored_on_its_own_event_whatever_is_rarer_here() {
    let model = fit(&with_target(|row| if row < 30 { "sick" } else { "well" }), |_| ()).model;
    let scored =
        |table: &Table| evaluate(table, Subject::Model(&model), &EvaluateOptions::default());
    let events = |table: &Table| scored(table).unwrap().outcomes[0].events;
    assert_eq!(events(&with_target(|row| if row < 100 { "SICK" } else { "well" })), 100);
    assert_eq!(events(&with_target(|_| "well")), 0);
    assert_says(
        &scored(&with_target(|_| "dead")).unwrap_err().message().spelt(flag),
        "\"dead\", which is none of",
    );
}
