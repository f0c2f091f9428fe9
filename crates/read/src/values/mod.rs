//! Settles what each column holds.

pub mod codes;
mod context;
mod dates;
pub mod label;
mod numeric;

use std::cmp::Reverse;

use foldhash::HashSet;
use rayon::prelude::*;
use thumbrule_table::{
    Column, Kind, Numbers, Setting, Table, Values, advice, format_number, message, quoted,
};

use crate::ReadOptions;
use crate::error::{Refusal, Result};
use crate::notes::Notes;
use crate::raw::{RawCells, RawTable, Texts};
use crate::spelling::{blank, label::tidy};
use codes::{Codes, MissingCodes};
use context::Context;

pub fn settle(mut raw: RawTable, options: &ReadOptions, notes: &mut Notes) -> Result<Table> {
    drop_row_numbers(&mut raw, options, notes);
    let names: Vec<String> = raw.columns.iter().map(|column| column.name.clone()).collect();
    if options.needed.is_none() {
        options
            .category
            .iter()
            .try_for_each(|c| codes::check_exists(c, &names, Setting::Category))?;
    }
    let missing = MissingCodes::new(options, &names)?;
    let needed: Option<HashSet<_>> = options.needed.as_ref().map(|names| names.iter().collect());
    let unused: HashSet<_> = options.unused.iter().collect();
    let typed = raw.columns.into_par_iter().zip(&names).map(|(column, name)| {
        let is_label = options.is_label(name);
        let wanted = needed.as_ref().is_none_or(|n| n.contains(name)) && !unused.contains(name);
        let in_use = wanted || is_label;
        let declared = column.declared.filter(|&kind| !is_label || kind != Kind::Text);
        let (kind, codes) = (options.kind_of(name).or(declared), missing.of(name, &column.cells));
        let context = Context { name, options, marks: raw.marks, kind, codes, is_label, in_use };
        let mut notes = Notes::default();
        let column = settle_column(column.cells, &context, &mut notes).map_err(|refusal| {
            Refusal::new(message!("column {} {}", quoted(name), refusal.text))
        })?;
        Ok((column, if in_use { notes } else { Notes::default() }))
    });
    // Collected in two steps, so that the error is the first column's at any thread count.
    let typed: Vec<Result<(Column, Notes)>> = typed.collect();
    let (columns, remarks): (Vec<_>, Vec<_>) = typed.into_iter().collect::<Result<_>>()?;
    notes.gather(names.iter().map(String::as_str).zip(remarks));
    Ok(Table::new(columns)?)
}

/// An unnamed index goes if it counts the rows, and is no predictor if it names rows or subjects.
fn drop_row_numbers(raw: &mut RawTable, options: &ReadOptions, notes: &mut Notes) {
    let rows = raw.rows();
    raw.columns.retain_mut(|column| {
        // A test table's row numbers name none of the subjects in the first table's index.
        let is_wanted = |name: &str| {
            let is_text = options.kinds.get(name) == Some(&Kind::Text) && options.needed.is_none();
            options.is_label(name) || (!is_text && options.expected_names().any(|n| n == name))
        };
        if !column.is_index || is_wanted(&column.name) {
            return true;
        }
        let (numbers, is_names) = match &column.cells {
            RawCells::Numbers(numbers) => (Some(numbers.clone()), false),
            RawCells::Texts(texts) => {
                (bare_numbers(texts), texts.levels.len() == rows && !dates::look_like_dates(texts))
            }
            RawCells::Dates(_) => return true,
        };
        let values = numbers.as_ref().map(Numbers::to_f64);
        let counts_from = |first: u32| {
            values.as_ref().is_some_and(|v| v.iter().zip(first..).all(|(&v, n)| v == f64::from(n)))
        };
        if counts_from(0) || counts_from(1) {
            notes.tell("An unnamed column of row numbers is left out.");
            return false;
        }
        if is_names || values.is_some_and(|v| v.iter().all(|v| v.is_nan() || v.fract() == 0.0)) {
            column.declared = Some(Kind::Text);
        }
        true
    });
}

/// The cells as numbers, if all are bare numbers or empty.
fn bare_numbers(texts: &Texts) -> Option<Numbers> {
    let value = |level: &String| if level.is_empty() { Some(f64::NAN) } else { level.parse().ok() };
    let values: Vec<f64> = texts.levels.iter().map(value).collect::<Option<_>>()?;
    Some(texts.spread(&values).into())
}

fn settle_column(cells: RawCells, context: &Context, notes: &mut Notes) -> Result<Column> {
    match (cells, context.kind) {
        (RawCells::Numbers(numbers), None | Some(Kind::Number)) => {
            Ok(measured(numbers, context, notes))
        }
        (RawCells::Dates(seconds), None | Some(Kind::Date)) if !context.is_label => {
            Ok(Column::new(context.name, Values::Date(seconds)))
        }
        (cells, _) => {
            let texts = tidied(cells.into_texts(), &context.codes);
            match parsed(&texts, context, notes) {
                Ok(Some(column)) => Ok(column),
                Ok(None) => Ok(labelled(texts, context, notes)),
                Err(refusal) if context.in_use => Err(refusal),
                Err(_) => Ok(Column::new(context.name, Values::Text(texts.into_categories()))),
            }
        }
    }
}

fn tidied(mut texts: Texts, codes: &Codes) -> Texts {
    for level in &mut texts.levels {
        let tidy = tidy(level);
        if blank::is_blank(&tidy) || codes.contains(&tidy) {
            level.clear();
        } else if tidy != *level {
            *level = tidy.into_owned();
        }
    }
    texts
}

fn measured(numbers: Numbers, context: &Context, notes: &mut Notes) -> Column {
    let numbers = context.codes.blanked(numbers);
    if context.kind.is_none()
        && !context.is_label
        && let Some((seconds, form)) = dates::from_numbers(context.name, &numbers)
    {
        notes.warn(format!("its numbers are read as {form}; rename it if they are not."));
        return Column::new(context.name, Values::Date(seconds));
    }
    if let Some(code) = codes::suspected_code(&numbers.to_f64()) {
        let option = match context.is_label {
            true => Setting::MissingCode.to(format!("{}={code}", context.name)),
            false => Setting::MissingCode.to_bare(code),
        };
        let advice = advice!("; if it means a blank, use {}", option);
        notes.warn(message!("{code} lies far from the other values{}.", advice));
    }
    Column::number(context.name, numbers)
}

/// The column as numbers or dates, or `None` if it holds labels.
fn parsed(texts: &Texts, context: &Context, notes: &mut Notes) -> Result<Option<Column>> {
    let is_label = context.is_label;
    if context.kind == Some(Kind::Date)
        && let Some(numbers) = bare_numbers(texts)
        && let Some((seconds, _)) = dates::from_numbers(context.name, &numbers)
    {
        return Ok(Some(Column::new(context.name, Values::Date(seconds))));
    }
    let (column, values) = match context.kind {
        Some(Kind::Category | Kind::Text) => return Ok(None),
        kind if kind == Some(Kind::Date) || (kind.is_none() && dates::look_like_dates(texts)) => {
            let values = match dates::values(texts, context, notes) {
                // Dates are not predictors, so a flaw stops only those who asked for the column.
                Err(refusal) if kind.is_none() && !is_label => {
                    notes.warn(message!("read as text, since it {}.", refusal.text));
                    let text = Values::Text(texts.clone().into_categories());
                    return Ok(Some(Column::new(context.name, text)));
                }
                values => values?,
            };
            (Column::new(context.name, Values::Date(texts.spread(&values).into())), values)
        }
        _ => match numeric::values(texts, context, notes)? {
            Some(values) => (measured(texts.spread(&values).into(), context, notes), values),
            None => return Ok(None),
        },
    };
    Ok(Some(if is_label { column.with_spellings(spellings(texts, &values)) } else { column }))
}

/// Each value's commonest spelling, where that is not the plain one.
fn spellings(texts: &Texts, values: &[f64]) -> Vec<(f64, String)> {
    let counts = texts.counts();
    let mut levels: Vec<usize> = (0..values.len()).filter(|&l| !values[l].is_nan()).collect();
    let rank = |level: usize| (Reverse(counts[level]), &texts.levels[level]);
    levels.sort_by(|&a, &b| values[a].total_cmp(&values[b]).then_with(|| rank(a).cmp(&rank(b))));
    levels.dedup_by_key(|level| values[*level]);
    levels.retain(|&level| texts.levels[level] != format_number(values[level]));
    levels.into_iter().map(|level| (values[level], texts.levels[level].clone())).collect()
}

fn labelled(mut texts: Texts, context: &Context, notes: &mut Notes) -> Column {
    if let Some(known) = context.options.levels.get(context.name) {
        label::match_known(&mut texts, known, notes);
    }
    // Identifiers that differ in case are different.
    let repeats = texts.levels.len() <= 20 || 2 * texts.levels.len() <= texts.codes.len();
    if repeats
        && context.kind != Some(Kind::Text)
        && !context.options.levels.contains_key(context.name)
    {
        label::merge_spellings(&mut texts, notes);
    }
    let labels = texts.into_categories();
    let values = match context.kind {
        Some(Kind::Category) => Values::Category(labels),
        Some(Kind::Text) => Values::Text(labels),
        _ => Values::from_labels(labels),
    };
    Column::new(context.name, values)
}
