use thumbrule::results::{Outlier, Pattern, Skill, Telling, Value};
use thumbrule::{Metric, PatternsResult};

use super::figures::class_score;
use super::layout::{blocks, fact, grid, one_line};
use crate::words::{contrast, counted, estimate, percent, value};

/// How many patterns and outliers are printed unless the user says otherwise.
pub const PATTERNS: usize = 10;
const APART: &str = "What sets it apart (whole table in brackets)";

pub fn largest_patterns(result: &PatternsResult) -> String {
    patterns(result.data.as_ref().map_or("Table", |data| &data.name), result, PATTERNS)
}

/// The screen of `patterns`, with the `top` largest patterns and strangest outliers.
pub fn patterns(name: &str, result: &PatternsResult, top: usize) -> String {
    let (rows, columns) = (counted(result.rows, "row"), counted(result.columns, "column"));
    let title = one_line(&format!("{name}: {rows}, {columns}. {}.", summary(result)));
    let unseen = fact("On unseen rows", result.performance.iter().flat_map(tree_score));
    blocks([title, typical(result, top), contrasts(result, top), outliers(result, top), unseen])
}

/// `40 patterns of diagnosis, 12 of them single rows`
pub fn summary(result: &PatternsResult) -> String {
    let of = result.target.as_ref().map(|target| format!(" of {target}")).unwrap_or_default();
    if result.has_no_structure() {
        return "No structure: 1 pattern".into();
    }
    let single = match singles(result) {
        0 => String::new(),
        1 => ", 1 of them a single row".into(),
        count => format!(", {count} of them single rows"),
    };
    format!("{}{of}{single}", counted(result.patterns.len(), "pattern"))
}

/// In a stream each outlier is a pattern, and they come last.
fn singles(result: &PatternsResult) -> usize {
    if result.streamed { result.outliers.len() } else { 0 }
}

/// The largest patterns, outliers apart. Each class's largest is among them if there is room.
pub fn typical(result: &PatternsResult, top: usize) -> String {
    let several = &result.patterns[..result.patterns.len() - singles(result)];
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
    let table = match result.streamed {
        true => {
            let first = |at: usize| vec![(at + 1).to_string(), several[at].rows.to_string()];
            let lines = shown.iter().map(|&at| (first(at), &several[at]));
            listing(result, &["Pattern", "Rows"], lines.collect())
        }
        false => named(result, &shown),
    };
    let rows =
        |patterns: &mut dyn Iterator<Item = &Pattern>| patterns.map(|one| one.rows).sum::<usize>();
    let unseen = rows(&mut several.iter()) - rows(&mut shown.iter().map(|&at| &several[at]));
    match several.len() - shown.len() {
        0 => table,
        more => format!("{table}  and {more} more, with {}\n", counted(unseen, "row")),
    }
}

/// Settled patterns by their rules.
fn named(result: &PatternsResult, shown: &[usize]) -> String {
    if result.patterns.len() < 2 || shown.is_empty() {
        return String::new();
    }
    let figures = ["Stability", "Precision", "Recall", "Rule"];
    let header = ["Pattern", "Rows"].into_iter().chain(result.target.as_deref()).chain(figures);
    let line = |&at: &usize| {
        let Pattern { rows, label, stability, rule, .. } = &result.patterns[at];
        let mut cells = vec![(at + 1).to_string(), rows.to_string()];
        cells.extend(result.target.as_ref().map(|_| value(label, 4)));
        cells.extend(stability.map(percent));
        let rule =
            rule.iter().map(|of| [percent(of.precision), percent(of.recall), of.text.clone()]);
        cells.into_iter().chain(rule.flatten()).collect()
    };
    grid(&Vec::from_iter(header), shown.iter().map(line))
}

/// What sets each of the `top` largest settled patterns apart.
fn contrasts(result: &PatternsResult, top: usize) -> String {
    let told = (1..).zip(&result.patterns).take(top).filter(|(_, of)| !of.telling.is_empty());
    let lines = Vec::from_iter(told.map(|(number, of)| vec![format!("{number}"), telling(of)]));
    if result.streamed || lines.is_empty() {
        String::new()
    } else {
        grid(&["Pattern", APART], lines)
    }
}

fn outliers(result: &PatternsResult, top: usize) -> String {
    let (shown, row) = (result.outliers.iter().take(top), |of: &Outlier| format!("row {}", of.row));
    let table = if result.streamed || shown.len() == 0 {
        let line = |of: &Outlier| (vec![row(of)], &result.patterns[of.pattern - 1]);
        listing(result, &["Outlier"], shown.map(line).collect())
    } else {
        let line = |of: &Outlier| vec![row(of), of.pattern.to_string(), of.columns.join(", ")];
        grid(&["Outlier", "Pattern", "Most unusual in"], shown.map(line))
    };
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
    let header: Vec<&str> =
        first.iter().copied().chain(result.target.as_deref()).chain([APART]).collect();
    let line = |(mut cells, pattern): (Vec<String>, &Pattern)| {
        cells.extend(result.target.as_ref().map(|_| value(&pattern.label, 4)));
        cells.push(telling(pattern));
        cells
    };
    grid(&header, lines.into_iter().map(line))
}

fn telling(pattern: &Pattern) -> String {
    let told = |of: &Telling| {
        let [own, all] = contrast(of);
        format!("{} {own} ({all})", of.column)
    };
    Vec::from_iter(pattern.telling.iter().map(told)).join(", ")
}

fn tree_score(of: &Skill) -> Vec<String> {
    let of_numbers = || {
        let score = estimate(Metric::Accuracy, &of.score);
        vec![format!("{} {score}; always naming the mean scores 0", of.metric)]
    };
    of.classes.as_ref().map_or_else(of_numbers, class_score)
}
