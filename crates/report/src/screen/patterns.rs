use thumbrule::results::{Outlier, Pattern, Skill, Telling, Value};
use thumbrule::{Metric, PatternsResult};

use super::figures::class_score;
use super::layout::{blocks, fact, grid};
use crate::words::{contrast, counted, estimate, value};

/// How many patterns and outliers are printed unless the user says otherwise.
pub const PATTERNS: usize = 10;

pub fn largest_patterns(result: &PatternsResult) -> String {
    patterns(result.data.as_ref().map_or("Table", |data| &data.name), result, PATTERNS)
}

/// The screen of `patterns`, with the `top` largest patterns and strangest outliers.
pub fn patterns(name: &str, result: &PatternsResult, top: usize) -> String {
    let (rows, columns) = (counted(result.rows, "row"), counted(result.columns, "column"));
    let title = format!("{name}: {rows}, {columns}. {}.\n", summary(result));
    let unseen = fact("On unseen rows", result.performance.iter().flat_map(tree_score));
    blocks([title, typical(result, top), outliers(result, top), unseen])
}

/// `40 patterns of diagnosis, 12 of them single rows`
pub fn summary(result: &PatternsResult) -> String {
    let of = result.target.as_ref().map(|target| format!(" of {target}")).unwrap_or_default();
    let single = match result.outliers.len() {
        0 => String::new(),
        1 => ", 1 of them a single row".into(),
        count => format!(", {count} of them single rows"),
    };
    format!("{}{of}{single}", counted(result.patterns.len(), "pattern"))
}

/// The largest patterns of more than one row. Each class's largest is among them if there is room.
pub fn typical(result: &PatternsResult, top: usize) -> String {
    let several = &result.patterns[..result.patterns.len() - result.outliers.len()];
    let mut labels = Vec::new();
    let mut shown: Vec<usize> = (0..several.len()).collect();
    shown.sort_by_cached_key(|&at| {
        let label = &several[at].label;
        let is_first = matches!(label, Value::Level(_)) && !labels.contains(&label);
        labels.extend(is_first.then_some(label));
        !is_first
    });
    shown.truncate(top);
    shown.sort_unstable();
    let line =
        |&at: &usize| (vec![(at + 1).to_string(), several[at].rows.to_string()], &several[at]);
    let table = listing(result, &["Pattern", "Rows"], shown.iter().map(line).collect());
    let rows =
        |patterns: &mut dyn Iterator<Item = &Pattern>| patterns.map(|one| one.rows).sum::<usize>();
    let unseen = rows(&mut several.iter()) - rows(&mut shown.iter().map(|&at| &several[at]));
    match several.len() - shown.len() {
        0 => table,
        more => format!("{table}  and {more} more, with {}\n", counted(unseen, "row")),
    }
}

fn outliers(result: &PatternsResult, top: usize) -> String {
    let line =
        |one: &Outlier| (vec![format!("row {}", one.row)], &result.patterns[one.pattern - 1]);
    let table = listing(result, &["Outlier"], result.outliers.iter().take(top).map(line).collect());
    match result.outliers.len().saturating_sub(top) {
        0 => table,
        more => format!("{table}  and {more} more\n"),
    }
}

/// A table whose lines begin with the given cells, and go on to describe a pattern.
fn listing(result: &PatternsResult, first: &[&str], lines: Vec<(Vec<String>, &Pattern)>) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let last = "What sets it apart (whole table in brackets)";
    let header: Vec<&str> =
        first.iter().copied().chain(result.target.as_deref()).chain([last]).collect();
    let line = |(mut cells, pattern): (Vec<String>, &Pattern)| {
        cells.extend(result.target.as_ref().map(|_| value(&pattern.label, 4)));
        cells.push(pattern.telling.iter().map(telling).collect::<Vec<_>>().join(", "));
        cells
    };
    grid(&header, lines.into_iter().map(line))
}

fn telling(of: &Telling) -> String {
    let [own, all] = contrast(of);
    format!("{} {own} ({all})", of.column)
}

fn tree_score(of: &Skill) -> Vec<String> {
    let of_numbers = || {
        let score = estimate(Metric::Accuracy, &of.score);
        vec![format!("{} {score}; always naming the mean scores 0", of.metric)]
    };
    of.classes.as_ref().map_or_else(of_numbers, class_score)
}
