//! A tree's patterns in the table's own units.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Serialize, Serializer};
use thumbrule_evidence::Skill;
use thumbrule_patterns::{
    Branch, Contrast, Value, commonest, contrasts, level_shares, typical_values,
};
use thumbrule_table::{Categories, Column, Message, Table, Values};

use super::learner::answer;
use super::model::TreeModel;
use super::options::PatternsOptions;
use crate::VERSION;
use crate::data::DataSummary;
use crate::error::Result;
use crate::pool::with_threads;

const TELLING_COLUMNS: usize = 3;
/// A wider table's patterns give values for this many of the most telling columns.
const VALUE_COLUMNS: usize = 100;
/// The most patterns, and columns, of the heat map.
const HEAT_MAP_SIDE: usize = 20;
/// Fewer rows than this come too close to showing an individual.
const SHAREABLE_ROWS: usize = 5;
/// The most branches listed under one, at the top of the tree.
const TOP_WIDTH: usize = 8;
const TOP_DEPTH: usize = 3;

/// The patterns of a table. A pattern of few rows gives away their values.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct PatternsResult {
    /// The number of rows learned.
    pub rows: usize,
    /// The number of columns in the tree.
    pub columns: usize,
    /// The target, if any.
    pub target: Option<String>,
    /// Every pattern, the largest first. Each row is in exactly one.
    pub patterns: Vec<Pattern>,
    /// The patterns of a single row, the most unusual first.
    pub outliers: Vec<Outlier>,
    /// The largest patterns by their telling columns.
    pub heat_map: HeatMap,
    /// The top of the tree.
    pub tree: Branching,
    /// How trees like this one did on unseen rows.
    pub performance: Option<Skill>,
    /// The data behind the result, unless it began with a saved tree.
    pub data: Option<DataSummary>,
    /// The options behind it, if it comes from [`find_patterns`](crate::find_patterns).
    pub options: Option<PatternsOptions>,
    /// The version of thumbrule that made it.
    pub version: String,
    /// What the user should know.
    pub notes: Vec<Message>,
    /// Each row learned, with its position in `patterns`. Rows count from 0 here.
    #[serde(skip)]
    pub row_patterns: Vec<(u32, usize)>,
}

/// A set of similar rows.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Pattern {
    /// How many.
    pub rows: usize,
    /// Their class or mean target; blank without a target.
    pub label: Value,
    /// Their mean or commonest level in each column, or in a wide table's most telling ones.
    #[serde(serialize_with = "as_map")]
    pub values: Vec<(Arc<str>, Value)>,
    /// The few columns that most set them apart, the strongest first.
    pub telling: Vec<Telling>,
}

fn as_map<S: Serializer>(values: &[(Arc<str>, Value)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_map(values.iter().map(|(name, value)| (name, value)))
}

/// A column that sets a pattern apart.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Telling {
    /// Its name.
    pub column: String,
    /// The pattern's value.
    pub value: Value,
    /// The whole table's.
    pub overall: Value,
    /// The number of the pattern's rows in which the column is not blank.
    pub known: usize,
    /// In a category, the share of `value` among the pattern's known cells, and the table's.
    pub shares: Option<[f64; 2]>,
    /// The difference, in standard deviations. For a level it is that of its share.
    pub effect: f64,
}

/// A row that is a pattern by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Outlier {
    /// Its number, from 1.
    pub row: u32,
    /// Its pattern's number, from 1.
    pub pattern: usize,
    /// At 1 it is unlike the whole table. Deeper, it is only unlike its neighbours' class.
    pub depth: usize,
}

/// The first patterns, as long as they have five rows or more.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct HeatMap {
    /// Their telling columns.
    pub columns: Vec<String>,
    /// For each pattern and each of those columns, its value and [`Telling::effect`]. A value
    /// that fewer than five rows have known is left blank.
    pub cells: Vec<Vec<(Value, f64)>>,
}

/// A branch of the tree, with its largest children of five rows or more.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Branching {
    /// The number of rows.
    pub rows: usize,
    /// Their commonest class or mean target; blank without a target.
    pub label: Value,
    /// The share of that class.
    pub share: Option<f64>,
    /// Those children. Rows of the others are only counted in `rows`.
    pub children: Vec<Branching>,
}

impl TreeModel {
    /// The patterns of the rows learned so far, which are numbered in the order of learning.
    pub fn describe(&self, threads: Option<usize>) -> Result<PatternsResult> {
        with_threads(threads, || describe(self, &Vec::from_iter(0..self.rows() as u32)))
    }

    fn label(&self, rows: &[u32]) -> Value {
        let Some(known) = self.known() else { return Value::Blank };
        let answer = answer(known, rows.iter().copied());
        let label = |labels: &[String]| Value::Level(labels[answer as usize].clone());
        self.classes().map_or(Value::Number(answer), |classes| label(&classes.labels))
    }

    fn branching(&self, branch: Branch) -> Branching {
        let rows = branch.rows();
        let largest =
            self.codes().and_then(|all| commonest(rows.iter().map(|&row| all[row as usize])));
        let share = largest.map(|(_, count)| count as f64 / rows.len() as f64);
        let goes_on = branch.depth() == 0 || (branch.depth() < TOP_DEPTH && share != Some(1.0));
        let shown = |child: &Branch| goes_on && child.rows().len() >= SHAREABLE_ROWS;
        let mut children: Vec<Branch> = branch.children().filter(shown).collect();
        children.sort_by_key(|child| Reverse(child.rows().len()));
        let children = children.into_iter().take(TOP_WIDTH).map(|child| self.branching(child));
        Branching { rows: rows.len(), label: self.label(rows), share, children: children.collect() }
    }
}

/// `sources` gives each of the model's rows its place in the user's table.
pub(super) fn describe(model: &TreeModel, sources: &[u32]) -> Result<PatternsResult> {
    let (table, branches) = (model.training.whole()?, model.patterns()?);
    let sets: Vec<&[u32]> = branches.iter().map(|branch| branch.rows()).collect();
    let contrasts = contrasts(&table, &sets, TELLING_COLUMNS);
    let mut patterns: Vec<Pattern> = (sets.iter().zip(telling(&table, &sets, &contrasts)))
        .map(|(rows, telling)| Pattern {
            rows: rows.len(),
            label: model.label(rows),
            values: Vec::new(),
            telling,
        })
        .collect();
    let shown = match table.columns().len() {
        all @ ..=VALUE_COLUMNS => (0..all).collect(),
        _ => first_columns(&contrasts, VALUE_COLUMNS),
    };
    for column in shown.into_iter().map(|position| &table.columns()[position]) {
        let name: Arc<str> = column.name().into();
        for (pattern, (value, _)) in patterns.iter_mut().zip(typical_values(column, &sets)) {
            pattern.values.push((name.clone(), value));
        }
    }
    Ok(PatternsResult {
        rows: table.rows(),
        columns: table.columns().len(),
        target: model.target.clone(),
        patterns,
        outliers: outliers(&branches, &contrasts, sources),
        heat_map: heat_map(&table, &sets, &contrasts),
        tree: model.branching(model.tree()?.root()),
        performance: None,
        data: None,
        options: None,
        version: VERSION.to_owned(),
        notes: Vec::new(),
        row_patterns: sources.iter().copied().zip(model.membership()?.pattern_of.clone()).collect(),
    })
}

fn telling(table: &Table, sets: &[&[u32]], contrasts: &[Vec<Contrast>]) -> Vec<Vec<Telling>> {
    let mut wanted: HashMap<usize, Vec<&[u32]>> = HashMap::new();
    for (rows, contrasts) in sets.iter().zip(contrasts) {
        contrasts.iter().for_each(|one| wanted.entry(one.column).or_default().push(rows));
    }
    let tell = |(at, sets): (usize, Vec<_>)| (at, told(&table.columns()[at], &sets).into_iter());
    let mut by_column: HashMap<_, _> = wanted.into_par_iter().map(tell).collect();
    let mut next = |contrast: &Contrast| by_column.get_mut(&contrast.column)?.next();
    contrasts.iter().map(|contrasts| contrasts.iter().filter_map(&mut next).collect()).collect()
}

fn known_cells(column: &Column, rows: &[u32]) -> usize {
    rows.iter().filter(|&&row| !column.is_blank(row as usize)).count()
}

/// What `column` says of each set of rows.
fn told(column: &Column, sets: &[&[u32]]) -> Vec<Telling> {
    let everyone: Vec<u32> = (0..column.rows() as u32).collect();
    let (overall, _) = typical_values(column, &[&everyone]).remove(0);
    let categories = match column.values() {
        Values::Category(labels) => Some((labels, level_shares(labels, &everyone))),
        _ => None,
    };
    let shares = |rows: &[u32]| {
        let (labels, overall) = categories.as_ref()?;
        let known = || {
            rows.iter()
                .map(|&row| labels.codes()[row as usize])
                .filter(|&code| code != Categories::BLANK)
        };
        let (code, count) = commonest(known())?;
        Some([count as f64 / known().count() as f64, overall[code as usize]])
    };
    let tell = |((value, effect), rows): ((Value, f64), &&[u32])| Telling {
        column: column.name().to_owned(),
        value,
        overall: overall.clone(),
        known: known_cells(column, rows),
        shares: shares(rows),
        effect,
    };
    typical_values(column, sets).into_iter().zip(sets).map(tell).collect()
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

fn outliers(patterns: &[Branch], contrasts: &[Vec<Contrast>], sources: &[u32]) -> Vec<Outlier> {
    let mut single: Vec<usize> =
        (0..patterns.len()).filter(|&at| patterns[at].rows().len() == 1).collect();
    let oddness = |at: usize| contrasts[at].iter().map(|one| one.effect.powi(2)).sum::<f64>();
    single.sort_by(|&a, &b| {
        patterns[a].depth().cmp(&patterns[b].depth()).then(oddness(b).total_cmp(&oddness(a)))
    });
    let outlier = |at: usize| Outlier {
        row: sources[patterns[at].rows()[0] as usize] + 1,
        pattern: at + 1,
        depth: patterns[at].depth(),
    };
    single.into_iter().map(outlier).collect()
}

fn heat_map(table: &Table, sets: &[&[u32]], contrasts: &[Vec<Contrast>]) -> HeatMap {
    let count = sets.iter().take(HEAT_MAP_SIDE).filter(|rows| rows.len() >= SHAREABLE_ROWS).count();
    let mut map = HeatMap { columns: Vec::new(), cells: vec![Vec::new(); count] };
    for position in first_columns(&contrasts[..count], HEAT_MAP_SIDE) {
        let column = &table.columns()[position];
        map.columns.push(column.name().to_owned());
        let cells = map.cells.iter_mut().zip(typical_values(column, &sets[..count]));
        for ((row, cell), rows) in cells.zip(sets) {
            let is_shareable = known_cells(column, rows) >= SHAREABLE_ROWS;
            row.push(if is_shareable { cell } else { (Value::Blank, 0.0) });
        }
    }
    map
}
