use thumbrule::{Column, Silent, find_rules};

use crate::tables::*;

#[test]
fn row_numbers_of_a_sorted_table_are_left_out() {
    let sorted = with(&clinic(100, 0.0, 1), numbers("y", 100, |row| f64::from(row < 50)));
    let table = with(&sorted, numbers("n", 100, |row| row as f64));
    let result = fit(&table, |_| ());
    assert_eq!(result.data.left_out, ["n"]);
    assert_says(&said(&result.notes), "identifiers or row numbers: \"n\"");
    let kept = fit(&table, |options| options.data.keep = vec!["n".into()]);
    assert!(recommended(&kept).starts_with("n <= "));
}

#[test]
fn a_subject_identifier_becomes_the_group_even_when_dropped() {
    let table = with(&clinic(100, 0.1, 1), numbers("Patient ID", 100, |row| (row / 4) as f64));
    let dropped = fit(&table, |options| options.data.drop = vec!["Patient ID".into()]);
    assert_eq!(
        (dropped.data.group.as_deref(), dropped.data.groups),
        (Some("Patient ID"), Some(25))
    );
    let none = fit(&table, |options| options.data.group = Some("none".into()));
    assert_eq!((none.data.group, none.data.columns), (None, 5));
    let overlap = find_rules(&table, Some(&table), &options(|_| ()), &Silent);
    assert_says(
        &overlap.unwrap_err().message().spelt(flag),
        "in the test table, row 1 shares its group",
    );
}

#[test]
fn a_column_that_gives_the_target_away_is_pointed_out() {
    let table = with(&clinic(200, 0.0, 1), numbers("y", 200, |row| (row % 2) as f64));
    let table =
        with(&table, labels("discharge", 200, |row| ["home", "died", "rehab", "hospice"][row % 4]));
    let table = with(&table, numbers("bill", 200, |row| if row % 2 == 0 { f64::NAN } else { 5.0 }));
    assert_says(&said(&fit(&table, |_| ()).notes), "\"bill\", \"discharge\"");
    assert_eq!(fit(&clinic(200, 0.1, 1), |_| ()).notes, []);
}

#[test]
fn missing_codes_are_blanks_in_training_and_in_prediction() {
    let dose = |row: usize| [-999.0, 1.0, 2.0][row % 3];
    let table = table([numbers("dose", 90, dose), numbers("y", 90, |row| f64::from(row % 3 == 1))]);
    let result = fit(&table, |options| options.data.missing_codes = vec!["dose=-999".into()]);
    assert_eq!(recommended(&result), "dose = 1");
    let prediction = result.model.predict(&table).unwrap();
    assert_eq!((prediction.label(0), prediction.depends_on_blank()[0]), (Some("0"), true));
}

#[test]
fn a_general_code_is_a_blank_in_the_target_unless_it_is_one_of_two_classes() {
    let y = numbers("y", 90, |row| [-999.0, 0.0, 1.0][row % 3]);
    let table = table([numbers("dose", 90, |row| (1 + row % 3) as f64), y]);
    let result =
        fit(&table, |options| options.data.missing_codes = vec!["0".into(), "-999".into()]);
    assert_eq!((result.data.rows, result.data.unused_rows), (60, 30));
    assert_says(&said(&result.notes), "\"0\" is not a blank in the target");
}

#[test]
fn bad_roles_are_refused() {
    let table = with(&clinic(3, 0.0, 1), Column::number("w", vec![1.0, -2.0, 1.0]));
    let table = with(&table, Column::number("y", vec![0.0, 1.0, 1.0]));
    assert_says(&refusal(&table, |options| options.data.weight = Some("w".into())), "-2 in row 2");
    assert_says(
        &refusal(&table, |options| options.data.time = Some("smoker".into())),
        "numbers or dates",
    );
    assert_says(&refusal(&table, |options| options.data.group = Some("y".into())), "is the target");
    assert_says(
        &refusal(&table, |options| options.data.drop = vec!["puls".into()]),
        "did you mean",
    );
    assert_says(&refusal(&table, |options| options.validation.folds = 1), "--folds");
    assert_says(&refusal(&table.take(&[]), |_| ()), "no rows");
    assert_says(&said(&fit(&table, |_| ()).notes), "only 3 of the 5 folds");
}
