use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use thumbrule::results::{Condition, Rule, Test};
use thumbrule::{Column, Predicate, Table};

use crate::tables::*;
use crate::text::any_rule;

/// The values that a cell can take; the rules below cut at 1, 2 and 3.
const NUMBERS: [f64; 8] = [f64::NAN, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 3.5];
const LABELS: [&str; 4] = ["", "p", "q", "r"];

fn condition(random: &mut ChaCha8Rng) -> Condition {
    let (cut, level) = (f64::from(random.random_range(1..4)), pick(random, &["p", "q"]));
    let (column, test) = match pick(random, &["a", "b", "c"]) {
        column if random.random_bool(0.15) => (column, Test::Missing),
        "c" if random.random() => ("c", Test::In(vec!["p".into(), "q".into()])),
        "a" if random.random_bool(0.3) => ("a", Test::In(vec!["1".into(), cut.to_string()])),
        "c" => ("c", Test::Is(level.into())),
        column => (column, pick(random, &[Test::Above(cut), Test::Below(cut)])),
    };
    Condition { column: column.into(), test: if random.random() { test.negated() } else { test } }
}

/// The answer for the cells `NUMBERS[a]`, `NUMBERS[b]` and `LABELS[c]`, one condition at a time.
fn naive(rule: &Rule, [a, b, c]: [usize; 3]) -> bool {
    let met = |condition: &Condition| match condition.column.as_str() {
        "a" => condition.test.met_by_number(NUMBERS[a]),
        "b" => condition.test.met_by_number(NUMBERS[b]),
        _ => condition.test.met_by_label((c > 0).then_some(LABELS[c])),
    };
    rule.answer(&mut rule.conditions().into_iter().map(met))
}

#[test]
fn answers_and_blank_flags_agree_with_trying_every_value() {
    let rows: Vec<[usize; 3]> = (0..256).map(|row| [row % 8, row / 8 % 8, row / 64]).collect();
    let single: Vec<f32> = rows.iter().map(|row| NUMBERS[row[1]] as f32).collect();
    let table = table([
        numbers("a", rows.len(), |row| NUMBERS[rows[row][0]]),
        Column::number("b", single),
        labels("c", rows.len(), |row| LABELS[rows[row][2]]),
    ]);
    let mut random = seeded(3);
    for _ in 0..300 {
        let rule = Predicate::from(any_rule(&mut random, 2, &condition));
        let answers = rule.apply(&table).unwrap();
        let (yes, depends) = (answers.yes(), answers.depends_on_blank());
        let expected: Vec<bool> = rows.iter().map(|&row| naive(rule.rule(), row)).collect();
        assert_eq!(yes, expected, "{rule}");
        for (row, cells) in rows.iter().enumerate() {
            let fills = |full: &[usize; 3]| {
                (0..3).all(|at| full[at] > 0 && [0, full[at]].contains(&cells[at]))
            };
            let could =
                rows.iter().zip(&yes).any(|(full, &other)| fills(full) && other != yes[row]);
            let may_err_safely = rule.rule().size() > 4 && depends[row];
            assert!(depends[row] == could || may_err_safely, "{rule} on {cells:?}");
        }
    }
}

fn answer(text: &str, table: &Table) -> Result<Vec<bool>, String> {
    let rule: Predicate = text.parse().unwrap();
    rule.apply(table).map(|answers| answers.yes()).map_err(|error| error.to_string())
}

#[test]
fn cells_are_compared_as_they_were_written() {
    let table = table([
        Column::number("single", vec![0.1_f32, 0.2]),
        Column::number("account", vec![16_777_217.0, 16_777_216.0]),
        Column::number("code", vec![1.0, f64::NAN]),
        Column::category("digits", [Some("10"), Some("9")]),
    ]);
    for text in [
        "single <= 0.1",
        "single = 0.1",
        "account > 16777216",
        "code = 1.0",
        "code != 2",
        "digits > 9",
    ] {
        assert_eq!(answer(text, &table), Ok(vec![true, false]), "{text}");
    }
    assert_eq!(answer("code > 5 or not code > 5", &table), Ok(vec![true, false]));
}

#[test]
fn columns_compare_with_each_other() {
    let table = table([
        Column::number("a", vec![2.0, 1.0, f64::NEG_INFINITY, f64::NAN]),
        Column::number("b", vec![1.0, 1.0, f64::NEG_INFINITY, 1.0]),
    ]);
    assert_eq!(answer("a > b", &table), Ok(vec![true, false, false, false]));
    assert_eq!(answer("a <= b", &table), Ok(vec![false, true, true, false]));
    assert_eq!(answer("1 <= a < 2", &table), Ok(vec![false, true, false, false]));
    assert_eq!(answer("a not in (1, 3)", &table), Ok(vec![true, false, true, false]));
}

#[test]
fn points_add_up_exactly() {
    let table = table([Column::number("a", vec![0.0, 1.0, 2.0, f64::NAN])]);
    let rule: Predicate =
        "at least 0.8 points of (0.1: a >= 0, 0.7: a >= 1, -2: a >= 2)".parse().unwrap();
    let found = rule.apply(&table).unwrap();
    assert_eq!(found.points(), Some(vec![0.1, 0.8, -1.2, 0.0]));
    assert_eq!(found.yes(), [false, true, false, false]);
}

#[test]
fn division_by_zero_is_a_blank() {
    let table = table([
        Column::number("a", vec![1.0, 1.0, f64::NAN]),
        Column::number("b", vec![2.0, 0.0, 1.0]),
    ]);
    assert_eq!(answer("a / b > 0", &table), Ok(vec![true, false, false]));
    assert_eq!(answer("1 / (a / b) is missing", &table), Ok(vec![false, true, true]));
}

#[test]
fn a_rule_that_does_not_fit_the_table_is_refused() {
    let table = clinic(20, 0.0, 1);
    assert_says(&answer("agee > 1", &table).unwrap_err(), "did you mean \"age\"");
    assert_says(
        &answer("smoker > 1", &table).unwrap_err(),
        "needs numbers in column \"smoker\", but row 1",
    );
    assert_says(&answer("age = old", &table).unwrap_err(), "holds numbers");
}
