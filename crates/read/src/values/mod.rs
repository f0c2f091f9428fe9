//! Settles what each column holds.

pub mod codes;
mod context;
mod dates;
pub mod label;
mod numeric;
mod suspects;
mod trace;

use std::cmp::Reverse;
use std::collections::BTreeSet;

use foldhash::HashSet;
use rayon::iter::Either;
use rayon::prelude::*;
use thumbrule_table::{
    Column, Kind, Message, Numbers, Setting, Table, Values, advice, format_number, listed, message,
    quoted,
};

use crate::error::{Refusal, Result};
use crate::notes::Notes;
use crate::raw::{RawCells, RawColumn, RawTable, Texts};
use crate::spelling::{blank, label::tidy};
use crate::{ReadOptions, names};
use codes::MissingCodes;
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
        let column =
            settle_column(column, &context, &mut notes).map_err(|refusal| (name, refusal))?;
        Ok((column, if in_use { notes } else { Notes::default() }))
    });
    let (typed, refused): (Vec<_>, Vec<_>) =
        typed.partition_map(|column| Either::from(column).flip());
    if !refused.is_empty() {
        return Err(all_at_once(refused));
    }
    let (columns, remarks): (Vec<Column>, Vec<_>) = typed.into_iter().unzip();
    notes.gather(names.iter().map(String::as_str).zip(remarks));
    let blanks = columns.iter().filter_map(Column::origin).flat_map(|origin| &origin.blanks);
    let reasoned: BTreeSet<_> =
        blanks.filter(|cell| blank::REASONED.contains(&cell.as_str())).collect();
    if !reasoned.is_empty() {
        notes.warn(format!("Read as blank: {}.", listed(&Vec::from_iter(reasoned))));
    }
    Ok(Table::new(columns)?)
}

/// One refusal for every column that needs a decision, so that one more run is enough.
fn all_at_once(refused: Vec<(&String, Refusal)>) -> Refusal {
    const IN_FULL: usize = 12;
    let line = |(name, refusal): &(&String, Refusal)| {
        message!("column {} {}", quoted(name), refusal.text.clone())
    };
    if let [only] = &refused[..] {
        return Refusal::new(line(only));
    }
    let mut parts = vec![format!("{} columns need a decision:", refused.len()).into()];
    parts.extend(refused.iter().take(IN_FULL).map(|column| message!("\n  {}", line(column))));
    if refused.len() > IN_FULL {
        let others = refused[IN_FULL..].iter().take(200).map(|(name, _)| quoted(name));
        parts.push(format!("\n  and so do {}", others.collect::<Vec<_>>().join(", ")).into());
    }
    Refusal::new(Message::Parts(parts))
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
                let numbers = bare_numbers(texts);
                let is_names = numbers.is_none() || texts.levels.len() == rows;
                (numbers, is_names && !dates::look_like_dates(texts))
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

fn settle_column(raw: RawColumn, context: &Context, notes: &mut Notes) -> Result<Column> {
    let RawColumn { cells, is_literal, flaw, order, mut origin, .. } = raw;
    if let Some(flaw) = flaw.filter(|_| context.in_use) {
        return Err(Refusal::new(flaw));
    }
    let mut column = match (cells, context.kind) {
        (RawCells::Numbers(numbers), None | Some(Kind::Number)) => {
            origin.blanks.extend(context.codes.among(&numbers).into_iter().map(format_number));
            measured(numbers, context, notes)
        }
        (RawCells::Dates(seconds), None | Some(Kind::Date)) if !context.is_label => {
            Column::new(context.name, Values::Date(seconds))
        }
        (cells, _) => {
            let spelt = cells.into_texts();
            let column = settle_texts(tidied(spelt.clone(), is_literal, context), context, notes)?;
            trace::trace(&spelt, &column, &mut origin);
            column
        }
    };
    if let (Some(order), Values::Category(labels)) = (order, column.values()) {
        let ranked = labels.clone().ordered(order.iter().map(|level| tidy(level)));
        column = column.with_values(Values::Category(ranked));
    }
    origin.blanks.sort();
    origin.blanks.dedup();
    Ok(column.with_origin(origin))
}

fn settle_texts(texts: Texts, context: &Context, notes: &mut Notes) -> Result<Column> {
    match parsed(&texts, context, notes) {
        Ok(Some(column)) => Ok(column),
        Ok(None) => Ok(labelled(texts, context, notes)),
        Err(_) if !context.in_use => {
            Ok(Column::new(context.name, Values::Text(texts.into_categories())))
        }
        // An identifier measures nothing, so its odd cells need no decision.
        Err(_) if context.kind.is_none() && names::is_identifier(context.name) => {
            Ok(labelled(texts, context, notes))
        }
        Err(refusal) => Err(refusal),
    }
}

fn tidied(mut texts: Texts, is_literal: bool, context: &Context) -> Texts {
    let known = context.options.levels.get(context.name).map_or(&[][..], Vec::as_slice);
    // Beside `.py`, `.c` is no blank of Stata's.
    let is_extension = |cell: &String| {
        cell.starts_with('.') && cell[1..].starts_with(char::is_alphabetic) && cell.len() > 2
    };
    let has_extensions = texts.levels.iter().any(is_extension);
    let is_level = |cell: &str| {
        is_literal
            || known.iter().any(|level| level == cell)
            || (has_extensions && cell.starts_with('.') && cell.len() == 2)
    };
    for level in &mut texts.levels {
        let tidy = tidy(level);
        if (blank::is_blank(&tidy) && !is_level(&tidy)) || context.codes.contains(&tidy) {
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
    remark_on_codes(&suspects::suspected_codes(&numbers.to_f64()), context, notes);
    Column::number(context.name, numbers)
}

fn remark_on_codes(suspects: &[f64], context: &Context, notes: &mut Notes) {
    let spelt: Vec<String> = suspects.iter().map(|&code| format_number(code)).collect();
    let (lie, they_mean) = match spelt.len() {
        0 => return,
        1 => ("lies", "it means"),
        _ => ("lie", "they mean"),
    };
    let list = spelt.join(if codes::split_codes(&spelt.join(",")) == spelt { "," } else { ", " });
    let option = match suspects {
        _ if context.is_label => Setting::MissingCode.to(format!("{}={list}", context.name)),
        // Other columns may hold a true 9.
        _ if suspects.iter().any(|code| (0.0..10.0).contains(code)) => {
            Setting::MissingCode.to(format!("COLUMN={list}"))
        }
        [_] => Setting::MissingCode.to_bare(list),
        _ => Setting::MissingCode.to(list),
    };
    let advice = advice!("; if {they_mean} a blank, use {}", option);
    notes.warn(message!("{} {lie} far from the other values{}.", spelt.join(", "), advice));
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
