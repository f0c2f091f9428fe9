//! Damaged rule text and models give an answer or a message, and never a panic. `FUZZ_ROUNDS`
//! makes the run longer.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use thumbrule::host::export_rule;
use thumbrule::{
    ExportOptions, Exported, Language, Model, PatternsOptions, Predicate, Silent, TreeModel,
};

use crate::tables::*;

const LANGUAGES: [Language; 4] = [Language::Sql, Language::Excel, Language::Python, Language::R];
const NUMBERS: [&str; 8] = ["0", "-1", "1", "2", "64", "1e308", "4294967295", "0.0001"];

/// Runs `attempt` on changed copies of `texts`. It says whether it accepted the text.
fn fuzz(texts: &[String], pieces: &[&str], attempt: impl Fn(&str) -> bool) {
    let rounds = std::env::var("FUZZ_ROUNDS").map_or(500, |rounds| rounds.parse().unwrap());
    let mut accepted = 0;
    for (seed, text) in (0..rounds).flat_map(|seed| texts.iter().map(move |text| (seed, text))) {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let chars = Vec::from_iter(text.chars());
        let is_word = |c: &char| c.is_alphanumeric() || *c == '.';
        let mut words =
            Vec::from_iter(chars.chunk_by(|a, b| is_word(a) && is_word(b)).map(String::from_iter));
        words.dedup_by(|a, b| a == " " && b == " ");
        for _ in 0..random.random_range(1..3) {
            let at = random.random_range(0..words.len());
            words[at] = match random.random_range(0..4) {
                _ if words[at].parse::<f64>().is_ok() => {
                    (*NUMBERS.choose(&mut random).unwrap()).to_owned()
                }
                0 => String::new(),
                1 => words.choose(&mut random).unwrap().clone(),
                _ => format!("{}{}", words[at], pieces.choose(&mut random).unwrap()),
            };
        }
        let text = words.concat();
        let outcome = catch_unwind(AssertUnwindSafe(|| attempt(&text)));
        accepted += u64::from(outcome.unwrap_or_else(|_| panic!("seed {seed}: {text}")));
    }
    assert!(accepted > rounds / 20, "only {accepted} were accepted");
}

#[test]
fn rule_text_that_parses_prints_as_the_same_rule() {
    let texts = [
        r#"at least 2 of (age > 60, smoker != "it""s", not `a b` is missing)"#,
        r#"36 < temp <= 38 or (r > 1e3 and a >= b) where r = (a - -2) / b"#,
        r#"at least 4 points of (3: ward in ("a", "b"), -1.5: x not in (1, 2) and y = 0)"#,
    ];
    let pieces =
        ["(", ")", "\"", "`", ",", ":", " not ", " and ", " or ", "-", "é", "≤", " * 2", "<"];
    fuzz(&texts.map(String::from), &pieces, |text| {
        let Ok(rule) = text.parse::<Predicate>() else { return false };
        assert_eq!(rule.to_string().parse::<Predicate>().unwrap().to_string(), rule.to_string());
        for to in LANGUAGES {
            let options = ExportOptions { value: Exported::DependsOnBlank, ..to.into() };
            drop(export_rule(&rule, ["yes", "no"], options));
        }
        true
    });
}

#[test]
fn a_model_that_opens_can_be_used() {
    let table = clinic(40, 0.1, 1);
    let mut models = vec![Model::Rules(fit(&table, |options| options.validation.folds = 0).model)];
    for stream in [false, true] {
        let options = PatternsOptions { stream, ..PatternsOptions::default() };
        models.push(Model::Tree(TreeModel::fit(&table, &options, &Silent).unwrap()));
    }
    fuzz(
        &Vec::from_iter(models.iter().map(Model::to_json)),
        &["A", ", 1", ", null", ", []", "é"],
        |text| {
            match Model::from_json(text.as_bytes()) {
                Ok(Model::Rules(model)) => {
                    drop(
                        model
                            .predict(&table)
                            .map(|all| (all.why(0), all.probability(0, 0), all.notes())),
                    );
                    for to in LANGUAGES {
                        drop(model.export(ExportOptions { value: Exported::Rate, ..to.into() }));
                    }
                }
                Ok(Model::Tree(model)) => {
                    drop((model.predict(&table, Some(1)), model.describe(Some(1))))
                }
                Err(_) => return false,
            }
            true
        },
    );
}
