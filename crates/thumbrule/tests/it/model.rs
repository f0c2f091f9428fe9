use std::fs;

use thumbrule::host::{check_outputs, write_atomically};
use thumbrule::{Column, EvaluateOptions, Model, RulesModel, Subject, Table, evaluate};

use crate::tables::*;

/// Never edit this file: every release must open it, whole.
const FORMAT_1: &str = include_str!("model_format_1.json");

fn rules_of(text: &str) -> Option<RulesModel> {
    match Model::from_json(text.as_bytes()) {
        Ok(Model::Rules(model)) => Some(model),
        _ => None,
    }
}

fn new_patients() -> Table {
    table([
        Column::number("ward", vec![1.0, 1.0, 3.0, 1.0]),
        Column::number("height", vec![2.0, 2.0, 2.0, 0.0]),
        Column::number("weight", vec![100.0, -999.0, 100.0, 100.0]),
        Column::number("y", vec![1.0, 0.0, 0.0, 1.0]),
    ])
}

#[test]
fn a_model_of_format_1_opens_whole() {
    let model = rules_of(FORMAT_1).unwrap();
    assert_eq!(
        model.rules[0].rule.to_string(),
        r#"load > 40 and ward = "01" where load = weight / height"#
    );
    let prediction = model.predict(&new_patients()).unwrap();
    assert_eq!([0, 1, 2, 3].map(|row| prediction.label(row).unwrap()), ["1", "0", "0", "0"]);
    assert_eq!(prediction.depends_on_blank(), [false, true, false, true]);
    assert_eq!(prediction.why(1), r#"met: ward = "01"; not met: load > 40; blank: load"#);
    assert_eq!(prediction.probability(0, 1), Some(0.875));
    assert_says(&said(&prediction.notes()), r#""ward" holds "3", never seen in training (1 row)"#);
}

#[test]
fn a_saved_model_gives_the_counts_that_were_printed() {
    let table = clinic(300, 0.2, 1);
    let result = fit(&table, |options| options.validation.folds = 0);
    let folder = tempfile::tempdir().unwrap();
    let (path, model) = (folder.path().join("model.json"), Model::Rules(result.model.clone()));
    model.save(&path).unwrap();
    assert_eq!(Model::load(&path).unwrap(), model);
    let scored =
        evaluate(&table, Subject::Model(&result.model), &EvaluateOptions::default()).unwrap();
    assert_eq!(scored.rule, result.outcomes[0].recommended);
    let prediction = result.model.predict(&table).unwrap();
    let expected: f64 = (0..300).filter_map(|row| prediction.probability(row, 1)).sum();
    assert_near(expected, result.outcomes[0].events as f64, 3.0);
    let without_age = table.select(&[1, 2, 3, 4]).unwrap();
    assert_says(
        &result.model.predict(&without_age).unwrap_err().message().spelt(flag),
        "no column \"age\"",
    );
}

#[test]
fn a_mangled_model_is_refused_or_works() {
    let pieces = [
        "0",
        "1",
        "7",
        "-1",
        "1e999",
        "null",
        "true",
        "[]",
        "{}",
        "\"",
        ",",
        "[",
        "(",
        " or a > 1",
    ];
    let (mut random, table, mut opened) = (seeded(6), new_patients(), 0);
    let compact = serde_json::from_str::<serde_json::Value>(FORMAT_1).unwrap().to_string();
    for _ in 0..20_000 {
        let Some(model) = rules_of(&mutated(&mut random, &compact, &pieces)) else { continue };
        let Ok(prediction) = model.predict(&table) else { continue };
        opened += 1;
        for (row, depends) in prediction.depends_on_blank().into_iter().enumerate() {
            assert!(prediction.label(row).is_some() || depends);
            assert!(!prediction.why(row).is_empty());
            assert!(
                prediction.probability(row, 0).is_none_or(|share| (0.0..=1.0).contains(&share))
            );
        }
    }
    assert!(opened > 100);
}

#[test]
fn damage_and_newer_formats_are_named() {
    let refused = |text: &str| Model::from_json(text.as_bytes()).unwrap_err().message().spelt(flag);
    for text in ["", "a,b\n1,2", "{}", &FORMAT_1[..300], &"[".repeat(100_000)] {
        assert_says(&refused(text), "not a whole thumbrule model");
    }
    assert_says(&refused(&FORMAT_1.replace("\"default\": \"0\"", "\"default\": \"2\"")), "labels");
    assert_says(&refused(&FORMAT_1.replace("format\": 1", "format\": 99")), "upgrade");
}

#[test]
fn files_are_written_whole_and_never_over_an_input() {
    let folder = tempfile::tempdir().unwrap();
    let [input, link, new] =
        ["in.csv", "link.csv", "new.json"].map(|name| folder.path().join(name));
    fs::write(&input, "old").unwrap();
    fs::hard_link(&input, &link).unwrap();
    let failing = write_atomically(&input, |out| {
        out.write_all(b"half").and(Err(std::io::Error::other("full")))
    });
    assert!(failing.is_err());
    assert_eq!(fs::read_to_string(&input).unwrap(), "old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    assert!(check_outputs(&[&input], &[&new]).is_ok());
    for outputs in
        [&[&*link][..], &[&folder.path().join("./in.csv")], &[&new, &new], &[&new.join("x")]]
    {
        assert!(check_outputs(&[&input], outputs).is_err(), "{outputs:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_has_no_name_until_it_is_whole() {
    let folder = tempfile::tempdir().unwrap();
    let write = |out: &mut dyn std::io::Write| {
        out.write_all(&[0; 1 << 16])?;
        assert_eq!(fs::read_dir(&folder)?.count(), 0);
        Ok(())
    };
    write_atomically(&folder.path().join("model.json"), write).unwrap();
}
