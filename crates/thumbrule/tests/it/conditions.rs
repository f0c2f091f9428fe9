//! Derived columns, the plain rule beside them, and the choice of size.

use rand::RngExt;
use thumbrule::{Model, ReferenceChoice, Table};

use crate::tables::*;

/// Five uniform columns, and a `y` that follows `truth` in nine rows of ten.
fn planted(seed: u64, truth: fn(f64, f64) -> bool) -> Table {
    let mut random = seeded(seed);
    let cells =
        [0; 5].map(|_| Vec::from_iter((0..500).map(|_| f64::from(random.random_range(0..100)))));
    let columns = ["a", "b", "c", "d", "e"].into_iter().zip(&cells);
    let y = |row: usize| f64::from(truth(cells[0][row], cells[1][row]) != random.random_bool(0.1));
    table(
        columns
            .map(|(name, cells)| numbers(name, 500, |row| cells[row]))
            .chain([numbers("y", 500, y)]),
    )
}

#[test]
fn a_comparison_comes_with_the_best_plain_rule() {
    let table = planted(1, |a, b| a > b);
    let (result, without) =
        (fit(&table, |_| ()), fit(&table, |of| of.derive = vec!["none".into()]));
    assert_eq!(recommended(&result), "a > b");
    let (outcome, without) = (&result.outcomes[0], &without.outcomes[0]);
    assert_eq!(outcome.recommended.as_ref().unwrap().columns, ["a", "b"]);
    let plain = outcome.plain.as_ref().unwrap();
    assert_eq!(
        (Some(&plain.rule), plain.held_out),
        (without.recommended.as_ref(), without.held_out)
    );
    assert!(without.plain.is_none() && without.search.derived.is_empty());
    let model = Model::Rules(result.model);
    assert_eq!(Model::from_json(model.to_json().as_bytes()).unwrap(), model);
}

#[test]
fn plain_conditions_exclude_automatic_columns() {
    let table = planted(1, |a, b| a > b);
    assert!(fit(&table, |of| of.search.plain = true).outcomes[0].search.derived.is_empty());
    let both = refusal(&table, |of| (of.search.plain, of.derive) = (true, vec!["auto".into()]));
    assert_says(&both, "--derive auto and --plain exclude each other");
}

#[test]
fn a_planted_rule_seldom_gains_a_condition() {
    let truths: [fn(f64, f64) -> bool; 2] = [|a, _| a > 63.0, |a, b| a > 35.0 && b <= 70.0];
    for (size, truth) in (1..).zip(truths) {
        let found = |seed| {
            fit(&planted(seed, truth), |of| {
                (of.search.max_conditions, of.reference) = (4, ReferenceChoice::None)
            })
        };
        let sizes = Vec::from_iter(
            (0..10).map(|seed| found(seed).outcomes[0].recommended.as_ref().unwrap().size),
        );
        assert!(sizes.iter().filter(|&&own| own == size).count() >= 8, "{sizes:?}");
    }
}
