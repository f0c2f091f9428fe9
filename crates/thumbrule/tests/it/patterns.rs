//! Trees, selection and discovery, from table to result.

use rand::RngExt;
use thumbrule::results::{Basis, Change, Value};
use thumbrule::{
    Column, DiscoverOptions, Discovery, Metric, Model, PatternsOptions, RulesOptions,
    SelectOptions, SelectResult, Silent, Table, TreeModel, discover, find_patterns, select,
};

use crate::tables::{assert_near, assert_says, clinic, labels, mutated, numbers, options};
use crate::tables::{seeded, table, with};

/// The first `planted` genes follow `y`.
fn genes(rows: usize, columns: usize, planted: usize, seed: u64) -> Table {
    let mut random = seeded(seed);
    let gene = |gene: usize| {
        let shift = |row: usize| if gene < planted { (row % 2) as f64 } else { 0.0 };
        numbers(&format!("g{gene}"), rows, |row| shift(row) + random.random::<f64>())
    };
    table((0..columns).map(gene).chain([labels("y", rows, |row| ["no", "yes"][row % 2])]))
}

/// Six of 300 genes are six times as high or low in `yes`, which is sequenced `bias` times as deep.
fn counts(seed: u64, depth: f64, bias: f64) -> Table {
    let mut random = seeded(seed);
    let depth = |row: usize| depth * [1.0, bias][row % 2] * 4_f64.powf(random.random());
    let depths = Vec::from_iter((0..80).map(depth));
    let gene = |gene: usize| {
        let change = |row: usize| if gene < 6 && (row + gene) % 2 == 1 { 6.0 } else { 1.0 };
        let level = 10.0 + (gene * 37 % 200) as f64;
        let mut count =
            |row: usize| level * depths[row] * change(row) * 5_f64.powf(random.random());
        numbers(&format!("g{gene}"), 80, |row| count(row).round())
    };
    table((0..300).map(gene).chain([labels("y", 80, |row| ["no", "yes"][row % 2])]))
}

fn selected(table: &Table, change: impl FnOnce(&mut SelectOptions)) -> SelectResult {
    let mut options = SelectOptions::for_target("y");
    (options.selection.orders, options.selection.resamples) = (20, 4);
    change(&mut options);
    select(table, None, &options, &Silent).unwrap()
}

fn names(result: &SelectResult) -> Vec<&str> {
    let mut names = Vec::from_iter(result.features.iter().map(|feature| feature.name.as_str()));
    names.sort_unstable();
    names
}

fn discovered(table: &Table, change: impl FnOnce(&mut RulesOptions)) -> Discovery {
    let rules = options(|options| {
        options.search.max_conditions = 2;
        options.search.metric = Metric::BalancedAccuracy;
        change(options);
    });
    let mut options = DiscoverOptions { rules, ..DiscoverOptions::default() };
    (options.selection.orders, options.selection.resamples) = (10, 0);
    discover(table, None, &options, &Silent).unwrap()
}

fn for_y() -> PatternsOptions {
    PatternsOptions { data: SelectOptions::for_target("y").data, ..PatternsOptions::default() }
}

fn streaming(options: PatternsOptions) -> PatternsOptions {
    PatternsOptions { stream: true, ..options }
}

/// Three kinds, one after another, each 20 up in a column of its own.
fn blobs() -> Table {
    let mut random = seeded(3);
    let cell = |row: usize, column| 20.0 * f64::from(row / 70 == column);
    table(
        (0..4).map(|at| {
            numbers(&format!("x{at}"), 200, |row| cell(row, at) + random.random::<f64>())
        }),
    )
}

fn reopened(tree: &TreeModel) -> TreeModel {
    match Model::from_json(Model::Tree(tree.clone()).to_json().as_bytes()).unwrap() {
        Model::Tree(tree) => tree,
        Model::Rules(_) => panic!("a tree came back as rules"),
    }
}

fn rows(table: &Table, range: std::ops::Range<u32>) -> Table {
    table.take(&Vec::from_iter(range))
}

#[test]
fn streamed_patterns_are_in_the_tables_units_and_outliers_are_named_by_row() {
    let dose = |row: usize| if row == 17 { 9000.0 } else { [100.0, 300.0][row % 2] };
    let site = |row: usize| if row == 17 { "" } else { ["A", "B"][row % 2] };
    let table = table([numbers("dose", 40, dose), labels("site", 40, site)]);
    let (result, _) =
        find_patterns(&table, None, &streaming(PatternsOptions::default()), &Silent).unwrap();
    assert_eq!(Vec::from_iter(result.patterns.iter().map(|one| one.rows)), [20, 19, 1]);
    let values = Vec::from_iter(result.patterns[1].values.iter().map(|(_, value)| value.clone()));
    assert_eq!(values, [Value::Number(300.0), Value::Level("B".into())]);
    assert_eq!(result.patterns[2].telling[0].column, "dose");
    assert_eq!((result.outliers[0].row, result.row_patterns[17]), (18, (17, 2)));
}

#[test]
fn settled_patterns_are_named_and_do_not_depend_on_order() {
    let found = |table: &Table| find_patterns(table, None, &Default::default(), &Silent).unwrap().0;
    let (table, result) = (blobs(), found(&blobs()));
    assert_eq!(Vec::from_iter(result.patterns.iter().map(|one| one.rows)), [70, 70, 60]);
    let (last, rule) = (&result.patterns[2], result.patterns[2].rule.as_ref().unwrap());
    assert_eq!((last.stability, rule.precision, rule.recall), (Some(1.0), 1.0, 1.0));
    let meets = rule.text.parse::<thumbrule::Predicate>().unwrap().apply(&table).unwrap().yes();
    assert_eq!(meets, Vec::from_iter((0..200).map(|row| row >= 140)));
    assert_eq!(found(&table.take(&Vec::from_iter((0..200).rev()))).patterns, result.patterns);
    assert_eq!(found(&table.select(&[3, 1, 2, 0]).unwrap()).row_patterns, result.row_patterns);
}

#[test]
fn noise_has_no_structure_and_a_remote_row_is_an_outlier() {
    let table = genes(200, 6, 0, 1).select(&[0, 1, 2, 3, 4, 5]).unwrap();
    let table =
        with(&table, numbers("dose", 200, |row| if row == 17 { 9e3 } else { row as f64 % 9.0 }));
    let (result, _) = find_patterns(&table, None, &PatternsOptions::default(), &Silent).unwrap();
    assert!(result.has_no_structure());
    assert_says(&result.notes[0].to_string(), "no structure");
    let [outlier] = &result.outliers[..] else { panic!("{:?}", result.outliers) };
    assert_eq!((outlier.row, outlier.columns[0].as_str()), (18, "dose"));
}

#[test]
fn a_saved_model_holds_no_cell_and_keeps_its_answers() {
    let table = with(&blobs(), labels("y", 200, |row| ["a", "b", "rare"][row / 99]));
    let (result, mut tree) = find_patterns(&table, None, &for_y(), &Silent).unwrap();
    assert_says(&result.notes.last().unwrap().to_string(), "too small to store");
    let text = Model::Tree(tree.clone()).to_json();
    for column in &table.columns()[..4] {
        assert!(column.labels().levels().iter().all(|cell| !text.contains(&cell[..11])));
    }
    let mut saved = reopened(&tree);
    assert_eq!(saved.predict(&table, None).unwrap(), tree.predict(&table, None).unwrap());
    assert_eq!(saved.describe(None).unwrap().patterns, result.patterns);
    assert_says(&saved.extend(&table, None).unwrap_err().to_string(), "without its rows");
    assert_says(&tree.extend(&table, None).unwrap()[0].to_string(), "holds its training rows");

    let mut random = seeded(1);
    for _ in 0..300 {
        let text = mutated(&mut random, &text, &["0", "9", " ", "null", "[]", ",", "-1", "e30"]);
        if let Ok(Model::Tree(tree)) = Model::from_json(text.as_bytes()) {
            let answered = tree.predict(&table, None).map_or(200, |found| found.patterns.len());
            assert_eq!((answered, tree.describe(None).unwrap().rows), (200, tree.rows()));
        }
    }
}

#[test]
fn batches_and_saving_leave_the_tree_as_it_is() {
    let all = clinic(700, 0.1, 1);
    let mut at_once = TreeModel::fit(&rows(&all, 0..300), &streaming(for_y()), &Silent).unwrap();
    let mut in_steps = reopened(&at_once);
    at_once.extend(&rows(&all, 300..700), None).unwrap();
    for start in (300..700).step_by(40) {
        in_steps.predict(&all, None).unwrap();
        in_steps.extend(&rows(&all, start..start + 40), None).unwrap();
    }
    for other in [reopened(&in_steps), in_steps] {
        assert_eq!(other, at_once);
        assert_eq!(other.describe(None).unwrap(), at_once.describe(None).unwrap());
        assert_eq!(other.predict(&all, None).unwrap(), at_once.predict(&all, None).unwrap());
    }
}

#[test]
fn a_later_batch_may_bring_the_second_class() {
    let batch = |x: f32, y| table([Column::number("x", vec![x, x + 0.1]), labels("y", 2, |_| y)]);
    let mut tree = TreeModel::fit(&batch(0.3, "cat"), &for_y(), &Silent).unwrap();
    tree.extend(&batch(5.3, "dog"), None).unwrap();
    let tree = reopened(&tree);
    assert_eq!(tree.classes().unwrap().labels, ["cat", "dog"]);
    assert_eq!(tree.predict(&batch(5.2, ""), None).unwrap().classes, [1, 1]);
}

#[test]
fn a_tree_saved_in_the_first_format_opens_and_a_damaged_one_is_refused() {
    let text = include_str!("tree_format_1.json");
    let Model::Tree(tree) = Model::from_json(text.as_bytes()).unwrap() else { panic!() };
    let new =
        table([Column::number("dose", vec![1.5, 9.0]), labels("site", 2, |at| ["A", "B"][at])]);
    assert_eq!(tree.predict(&new, None).unwrap().classes, [1, 0]);
    let mut random = seeded(1);
    for _ in 0..2000 {
        let text = mutated(&mut random, text, &["0", "9", " ", "null", "inf", ",", "-1"]);
        if let Ok(Model::Tree(tree)) = Model::from_json(text.as_bytes()) {
            assert_eq!(tree.describe(None).unwrap().rows, tree.rows());
        }
    }
}

#[test]
fn selection_keeps_the_planted_columns_and_helps() {
    let result = selected(&genes(80, 600, 4, 1), |_| {});
    assert_eq!(names(&result), ["g0", "g1", "g2", "g3"]);
    let first = &result.features[0];
    assert!(first.correlation > 0.6 && first.class.as_deref() == Some("yes"));
    assert_eq!(first.stability, Some(1.0));
    let both = result.comparison.unwrap();
    assert_eq!(both.verdict, Change::Helped);
    assert_near(both.gain.score, both.after.score.score - both.before.score.score, 1e-9);
    let flipped =
        selected(&genes(80, 600, 4, 1), |options| options.data.positive = Some("no".into()));
    assert_near(flipped.features[0].correlation, -first.correlation, 1e-6);
}

#[test]
fn a_numeric_target_is_scored_by_r_squared() {
    let table = genes(120, 30, 0, 2);
    let thumbrule::table::Values::Number(gene) = table.columns()[3].values() else { panic!() };
    let result = selected(&with(&table, numbers("y", 120, |row| 1e9 - gene.get(row))), |_| {});
    assert_eq!(names(&result), ["g3"]);
    assert_near(result.after.unwrap().score, 1.0, 0.01);
    assert!(result.before.unwrap().high < 0.9);
}

#[test]
fn an_empty_selection_says_why_and_a_panel_is_still_full() {
    let noise = genes(60, 300, 0, 3);
    let result = selected(&noise, |_| {});
    assert!(result.features.is_empty() && result.nearest.len() == 5);
    assert_says(&result.reason.unwrap(), "more than chance would");
    let strict = selected(&noise, |options| options.selection.confidence = Some(0.5));
    assert_says(&strict.reason.unwrap(), "must be above 0.6");
    assert_eq!(selected(&noise, |options| options.selection.size = Some(7)).features.len(), 7);
}

#[test]
fn weak_columns_that_add_up_are_all_kept_unless_a_threshold_is_given() {
    let table = genes(400, 40, 0, 7);
    let cell = |row, at: usize| match table.columns()[at].values() {
        thumbrule::table::Values::Number(gene) => gene.get(row) - 0.5,
        _ => panic!(),
    };
    let answering = |is_yes: &dyn Fn(usize) -> bool| {
        with(&table, labels("y", 400, |row| ["no", "yes"][usize::from(is_yes(row))]))
    };
    let sums = answering(&|row| (0..5).map(|at| cell(row, at)).sum::<f64>() > 0.0);
    let result = selected(&sums, |_| {});
    assert_eq!((names(&result), result.basis), (vec!["g0", "g1", "g2", "g3", "g4"], Basis::Panel));
    assert!(result.features.iter().all(|of| of.fdr < 1e-3 && of.row_correlation > 0.2));
    assert!(selected(&sums, |options| options.selection.max_p = Some(0.01)).features.is_empty());

    let crossed = answering(&|row| cell(row, 0) * cell(row, 1) > 0.0).select(&[0, 1, 2, 40]);
    assert!(names(&selected(&crossed.unwrap(), |_| {})).starts_with(&["g0", "g1"]));
}

#[test]
fn counts_are_not_selected_on_their_depth() {
    let table =
        with(&counts(1, 1.0, 3.0), numbers("age", 80, |row| (50 + row % 2 * 15 + row % 11) as f64));
    let result = selected(&table, |_| {});
    assert_says(&result.notes.last().unwrap().to_string(), "300 columns look like raw counts");
    assert_eq!(names(&result), ["age", "g0", "g1", "g2", "g3", "g4", "g5"]);
    let ratings =
        (0..60).map(|at| numbers(&format!("q{at}"), 80, |row| (row * (at + 3) % 31) as f64));
    let ratings = crate::tables::table(ratings.chain([table.column("y").unwrap().clone()]));
    assert!(selected(&ratings, |_| {}).notes.iter().all(|of| !of.to_string().contains("counts")));
}

#[test]
fn selection_does_not_depend_on_the_order_of_rows_or_on_threads() {
    let table = genes(60, 200, 3, 4);
    let reversed = table.take(&Vec::from_iter((0..60).rev()));
    let on = |table, threads| selected(table, |options| options.threads = Some(threads)).features;
    assert_eq!(on(&table, 1), on(&reversed, 3));
}

#[test]
fn discovery_finds_a_rule_in_the_planted_columns() {
    let found = discovered(&genes(80, 300, 2, 5), |_| {});
    assert_eq!(found.shortlist, ["g0", "g1"]);
    assert_eq!(found.patterns.columns, 2);
    assert!(found.rules.outcomes[0].held_out.unwrap().score > 0.9);
}

#[test]
fn a_gene_rule_and_its_score_survive_another_depth_and_a_logarithm() {
    let found = discovered(&counts(1, 1.0, 1.0), |options| {
        (options.search.max_conditions, options.reference) = (3, Default::default());
    });
    let outcome = &found.rules.outcomes[0];
    assert!(outcome.by_margin && !outcome.proven);
    assert!(found.rules.notes.iter().all(|note| !note.to_string().contains("Nearly equal")));
    let rule = &outcome.recommended.as_ref().unwrap().text;
    assert_says(&rule.to_string(), "at least 2 of (g");
    let deeper = counts(2, 4.0, 1.0);
    let log = |column: &Column| match column.values() {
        thumbrule::table::Values::Number(of) => {
            numbers(column.name(), 80, |row| of.get(row).ln_1p())
        }
        _ => column.clone(),
    };
    for cohort in [&deeper, &table(deeper.columns().iter().map(log))] {
        for rule in [rule, outcome.reference.as_ref().unwrap().score_text.as_ref().unwrap()] {
            let says = rule.apply(cohort).unwrap().yes();
            assert!((0..80).filter(|&row| says[row] == (row % 2 == 1)).count() >= 76, "{rule}");
        }
    }
}

#[test]
fn a_cut_that_is_clearly_better_is_kept_and_a_copy_of_the_target_is_still_a_leak() {
    let table = with(&genes(80, 200, 0, 6), numbers("treated", 80, |row| (row % 2) as f64));
    let found = discovered(&table, |_| {}).rules;
    assert_eq!(found.outcomes[0].recommended.as_ref().unwrap().columns, ["treated"]);
    assert!(found.notes.iter().any(|note| note.to_string().contains("Nearly equal")));
}

#[test]
fn discovery_on_noise_reports_chance() {
    let (mut rule, mut tree, mut empty) = (0.0, 0.0, 0);
    for seed in 0..8 {
        let found = discovered(&genes(60, 400, 0, seed), |_| {});
        empty += usize::from(found.select.reason.is_some() && found.select.features.len() == 20);
        rule += found.rules.outcomes[0].held_out.unwrap().score / 8.0;
        tree += found.select.after.unwrap().score / 8.0;
    }
    assert!(empty >= 7);
    assert_near(rule, 0.5, 0.07);
    assert_near(tree, 0.5, 0.07);
}
