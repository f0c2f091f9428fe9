//! Sets of rows in the table's own units.

use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;
use thumbrule_patterns::{
    Contrast, FEWEST_ROWS, Value, commonest, effects, level_shares, typical_values,
};
use thumbrule_table::{Categories, Column, Kind, Table, Values};

use super::result::{Dot, HeatMap, Pattern, Telling};
use crate::error::Result;

pub(super) const TELLING_COLUMNS: usize = 3;
/// A wider table's patterns give values for this many of the most telling columns.
const VALUE_COLUMNS: usize = 100;
/// The most patterns, and columns, of the heat map.
const HEAT_MAP_SIDE: usize = 20;

/// The patterns of `sets`, the largest first, as yet without labels. `contrasts` has the
/// [`TELLING_COLUMNS`] of each.
pub(super) fn patterns(
    table: &Table,
    sets: &[&[u32]],
    contrasts: &[Vec<Contrast>],
) -> Vec<Pattern> {
    let mut patterns: Vec<Pattern> = (sets.iter().zip(telling(table, sets, contrasts)))
        .map(|(rows, telling)| Pattern {
            rows: rows.len(),
            label: Value::Blank,
            rule: None,
            stability: None,
            values: Vec::new(),
            telling,
        })
        .collect();
    let shown = match table.columns().len() {
        all @ ..=VALUE_COLUMNS => (0..all).collect(),
        _ => first_columns(contrasts, VALUE_COLUMNS),
    };
    let values: Vec<_> =
        shown.par_iter().map(|&at| typical_values(&table.columns()[at], sets)).collect();
    for (at, values) in shown.into_iter().zip(values) {
        let name: Arc<str> = table.columns()[at].name().into();
        for (pattern, value) in patterns.iter_mut().zip(values) {
            pattern.values.push((name.clone(), value));
        }
    }
    patterns
}

/// A row for each set, with its mean or commonest level in every column. A value that fewer than
/// `fewest` of its rows have known is left blank.
pub(super) fn centres(table: &Table, sets: &[&[u32]], fewest: usize) -> Result<Table> {
    let centre = |column: &Column| {
        let values = typical_values(column, sets).into_iter().zip(sets);
        let values = values.map(|(value, rows)| is_known(column, rows, fewest).then_some(value));
        if column.kind() == Kind::Number {
            let number = |of| if let Some(Value::Number(mean)) = of { mean } else { f64::NAN };
            return Column::number(column.name(), Vec::from_iter(values.map(number)));
        }
        let level = |of| if let Some(Value::Level(level)) = of { Some(level) } else { None };
        Column::category(column.name(), values.map(level))
    };
    Ok(Table::new(table.columns().par_iter().map(centre).collect())?)
}

/// Whether at least `fewest` of `rows` are not blank.
pub(super) fn is_known(column: &Column, rows: &[u32], fewest: usize) -> bool {
    rows.iter().filter(|&&row| !column.is_blank(row as usize)).take(fewest).count() == fewest
}

pub(super) fn names(table: &Table, contrasts: &[Contrast]) -> Vec<String> {
    contrasts.iter().map(|one| table.columns()[one.column].name().to_owned()).collect()
}

fn telling(table: &Table, sets: &[&[u32]], contrasts: &[Vec<Contrast>]) -> Vec<Vec<Telling>> {
    let mut wanted: HashMap<usize, Vec<(&[u32], f64)>> = HashMap::new();
    for (rows, contrasts) in sets.iter().zip(contrasts) {
        contrasts
            .iter()
            .for_each(|of| wanted.entry(of.column).or_default().push((rows, of.effect)));
    }
    let tell = |(at, sets): (usize, Vec<_>)| (at, told(&table.columns()[at], &sets).into_iter());
    let mut by_column: HashMap<_, _> = wanted.into_par_iter().map(tell).collect();
    let mut next = |contrast: &Contrast| by_column.get_mut(&contrast.column)?.next();
    contrasts.iter().map(|contrasts| contrasts.iter().filter_map(&mut next).collect()).collect()
}

/// Of a category, the commonest level among `rows`, with its share of their known cells.
fn commonest_level(column: &Column, rows: &[u32]) -> Option<(u32, f64)> {
    let Values::Category(labels) = column.values() else { return None };
    let codes = || rows.iter().map(|&row| labels.codes()[row as usize]);
    let known = || codes().filter(|&code| code != Categories::BLANK);
    commonest(known()).map(|(code, count)| (code, count as f64 / known().count() as f64))
}

/// What `column` says of each set of rows, given with its effect.
fn told(column: &Column, sets: &[(&[u32], f64)]) -> Vec<Telling> {
    let everyone: Vec<u32> = (0..column.rows() as u32).collect();
    let overall = typical_values(column, &[&everyone]).remove(0);
    let all = match column.values() {
        Values::Category(labels) => level_shares(labels, &everyone),
        _ => Vec::new(),
    };
    let shares =
        |rows: &[u32]| commonest_level(column, rows).map(|(code, own)| [own, all[code as usize]]);
    let tell = |(value, &(rows, effect)): (Value, &(&[u32], f64))| Telling {
        column: column.name().to_owned(),
        value,
        overall: overall.clone(),
        known: rows.iter().filter(|&&row| !column.is_blank(row as usize)).count(),
        shares: shares(rows),
        effect,
    };
    let rows = Vec::from_iter(sets.iter().map(|&(rows, _)| rows));
    typical_values(column, &rows).into_iter().zip(sets).map(tell).collect()
}

/// The telling columns of the first patterns, each once.
fn first_columns(contrasts: &[Vec<Contrast>], limit: usize) -> Vec<usize> {
    let mut columns = Vec::new();
    for contrast in contrasts.iter().flatten() {
        if columns.len() < limit && !columns.contains(&contrast.column) {
            columns.push(contrast.column);
        }
    }
    columns
}

pub(super) fn heat_map(table: &Table, sets: &[&[u32]], contrasts: &[Vec<Contrast>]) -> HeatMap {
    let count = sets.iter().take(HEAT_MAP_SIDE).filter(|rows| rows.len() >= FEWEST_ROWS).count();
    let mut map = HeatMap {
        columns: Vec::new(),
        cells: vec![Vec::new(); count],
        shares: vec![Vec::new(); count],
    };
    for position in first_columns(&contrasts[..count], HEAT_MAP_SIDE) {
        let column = &table.columns()[position];
        map.columns.push(column.name().to_owned());
        let sets = &sets[..count];
        let cells = typical_values(column, sets).into_iter().zip(effects(column, sets));
        for ((row, cell), rows) in map.cells.iter_mut().zip(cells).zip(sets) {
            row.push(if is_known(column, rows, FEWEST_ROWS) { cell } else { (Value::Blank, 0.0) });
        }
        for (shares, rows) in map.shares.iter_mut().zip(sets) {
            let own = commonest_level(column, rows).filter(|_| is_known(column, rows, FEWEST_ROWS));
            shares.push(own.map(|(_, share)| share));
        }
    }
    map
}

/// The patterns of the heat map, in the plane of its columns.
pub(super) fn dots(table: &Table, sets: &[&[u32]], of: &HeatMap, seed: u64) -> Result<Vec<Dot>> {
    let columns = of.columns.iter().map(|name| table.position(name));
    let table = table.select(&columns.collect::<Result<Vec<_>, _>>()?)?;
    let places = thumbrule_patterns::map(&table, &sets[..of.cells.len()], seed)?.into_iter();
    let own = |(pattern, places): (usize, Vec<_>)| {
        places.into_iter().map(move |place| Dot { pattern, place })
    };
    Ok(places.enumerate().flat_map(own).collect())
}
