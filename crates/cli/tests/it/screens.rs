//! What each command prints on the example tables. `INSTA_UPDATE=always cargo test` records a
//! change that is meant.

use crate::shell::Shell;

const RUNS: [(&str, &str); 11] = [
    ("rules", "rules breast_cancer.csv --target diagnosis --max-conditions 3 --top 2"),
    ("list", "rules penguins.csv --target species --max-conditions 2 --top 1"),
    (
        "options",
        "rules penguins.csv --target sex --max-conditions 2 --top 1 --min-sensitivity 0.9 \
         --missing omit --shuffles 3 --repeats 2 --compare 'body_mass_g <= 3800'",
    ),
    ("training", "rules penguins.csv --target sex --max-conditions 2 --top 1 --folds 0"),
    ("score", "score breast_cancer.csv --target diagnosis --items 4"),
    (
        "tiers",
        "score penguins.csv --target sex --drop bill_depth_mm,bill_length_mm --form checklist \
         --min-sensitivity 0.9 --min-specificity 0.9 --reference none",
    ),
    ("evaluate", "evaluate penguins.csv --target sex --positive male --rule 'body_mass_g > 4000'"),
    ("patterns", "patterns penguins.csv --target species --drop island,sex,year"),
    ("select", "select penguins.csv --target body_mass_g --orders 5 --resamples 2"),
    (
        "discover",
        "discover penguins.csv --target species --positive Gentoo --size 2 --orders 5 \
         --resamples 2 --max-conditions 2 --top 1",
    ),
    ("inspect", "inspect penguins.csv"),
];

#[test]
fn screens_are_as_recorded() {
    let shell = Shell::new();
    for (name, line) in RUNS {
        let (screen, notes) = shell.run(line);
        insta::assert_snapshot!(name, screen + &notes, line);
    }
}

#[test]
fn json_is_as_recorded() {
    let shell = Shell::new();
    for (name, line) in RUNS {
        let mut lines = String::new();
        outline(&shell.json(line), "", &mut lines);
        insta::assert_snapshot!(format!("{name}_json"), lines, line);
    }
}

/// A line for each value, in six digits, and of a long list its length and first entries.
fn outline(value: &serde_json::Value, path: &str, lines: &mut String) {
    use serde_json::Value::{Array, Number, Object};
    match value {
        Object(fields) => {
            fields.iter().for_each(|(key, field)| outline(field, &format!("{path}.{key}"), lines))
        }
        Array(items) => {
            *lines += &format!("{path}: {} entries\n", items.len());
            for (at, item) in items.iter().enumerate().take(if items.len() > 2 { 1 } else { 2 }) {
                outline(item, &format!("{path}[{at}]"), lines);
            }
        }
        Number(number) if number.is_f64() => {
            *lines += &format!("{path}: {:.5e}\n", number.as_f64().unwrap())
        }
        other => *lines += &format!("{path}: {other}\n"),
    }
}
