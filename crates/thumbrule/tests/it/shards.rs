use rand::RngExt;
use thumbrule::{RulesResult, Shard, Silent, Strategy, Study, Table, Work};

use crate::tables::*;

/// Columns that each lean towards the class.
fn leaning(classes: usize, columns: usize) -> Table {
    let mut random = seeded(4);
    let class = |row: usize| (row % classes) as f64;
    let column = |at: usize| {
        let lean = 0.5 / (at + 1) as f64;
        numbers(&format!("x{at}"), 400, |row| lean * class(row) + random.random::<f64>())
    };
    table((0..columns).map(column).chain([numbers("y", 400, class)]))
}

fn study(table: &Table, seed: u64) -> Study {
    let options = options(|options| {
        (options.strategy, options.search.max_conditions) = (Strategy::Exact, 4);
        (options.validation.folds, options.validation.seed) = (2, seed);
    });
    Study::new(table, None, &options).unwrap()
}

#[test]
fn merged_shards_equal_the_single_run() {
    // The first table is wide enough that the quick search leaves the proof to the shards.
    for (classes, columns) in [(2, 42), (3, 5)] {
        let study = study(&leaning(classes, columns), 0);
        let sent = |work: Work| Work::from_json(work.to_json().as_bytes()).unwrap();
        let warm = sent(Work::warm(&study, &Silent).unwrap());
        assert!(classes == 3 || warm.planned_seconds() > 0.0);
        let part =
            |index| sent(warm.clone().prove(&study, Shard { index, count: 3 }, &Silent).unwrap());
        let merged = Work::merge([2, 0, 1].map(part).to_vec()).unwrap();
        let single = study.run(&Silent).unwrap();
        let json = serde_json::to_string(&single).unwrap();
        assert_eq!(serde_json::to_string(&merged).unwrap(), json);
        assert_eq!(serde_json::from_str::<RulesResult>(&json).unwrap(), single);
        assert!(single.outcomes.iter().all(|outcome| outcome.proven && outcome.held_out.is_some()));
    }
}

#[test]
fn merge_refuses_what_does_not_belong() {
    let table = clinic(60, 0.1, 1);
    let part = |table: &Table, seed, index, count| {
        let study = study(table, seed);
        Work::warm(&study, &Silent).unwrap().prove(&study, Shard { index, count }, &Silent).unwrap()
    };
    let first = part(&table, 0, 0, 2);
    let reversed = table.take(&(0..60).rev().collect::<Vec<_>>());
    for (other, message) in [
        (None, "shard 2/2 is missing"),
        (Some(first.clone()), "shard 1/2 is given twice"),
        (Some(part(&table, 0, 1, 3)), "another split"),
        (Some(part(&table, 1, 1, 2)), "other data or options"),
        (Some(part(&clinic(60, 0.1, 2), 0, 1, 2)), "other data or options"),
        (Some(part(&reversed, 0, 1, 2)), "other data or options"),
    ] {
        let parts = [first.clone()].into_iter().chain(other).collect();
        assert_says(&Work::merge(parts).unwrap_err().message().spelt(flag), message);
    }
    let edited = first.to_json().replacen("\"tp\":", "\"tp\":1", 1);
    assert_says(&Work::from_json(edited.as_bytes()).unwrap_err().message().spelt(flag), "damaged");
}
