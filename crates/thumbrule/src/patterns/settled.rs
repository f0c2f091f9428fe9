//! The default model: settled patterns, and only groups of five rows or more.

use std::cmp::Reverse;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use thumbrule_patterns::{Assignment, FEWEST_ROWS, Partition, Value, Voters, contrasts};
use thumbrule_table::{Column, Monitor, Table};

use super::cache::Cache;
use super::describe::{self, TELLING_COLUMNS, is_known};
use super::learner::most_voted;
use super::naming::{NAMING_COLUMNS, name};
use super::outcomes::Outcomes;
use super::result::{Branching, HeatMap, Outlier, Pattern, PatternsResult, TreePrediction};
use super::stored::Batches;
use super::streamed::Streamed;
use crate::data::{Classes, Dataset};
use crate::error::Result;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Settled {
    pub classes: Option<Classes>,
    /// The largest first.
    patterns: Vec<Pattern>,
    heat_map: HeatMap,
    centres: Batches,
    /// One for each class that occurs, or one for all rows.
    parts: Vec<Part>,
    /// They predict the target, if there is one.
    voters: Option<Voters>,
    #[serde(skip)]
    pub training: Cache<Training>,
}

/// What a model knows of its rows until it is saved.
pub(super) struct Training {
    /// More rows turn the model into this.
    pub streamed: Streamed,
    /// In the table's order.
    pub row_patterns: Vec<usize>,
}

/// The patterns of one class.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Part {
    class: usize,
    partition: Partition,
    /// The position of each among all the patterns.
    places: Vec<usize>,
}

/// One pattern while the model is made.
struct Members {
    part: usize,
    rows: Vec<u32>,
    stability: f64,
    /// Its outliers, with their remoteness.
    remote: Vec<(u32, f32)>,
}

impl Settled {
    /// Learns the dataset's rows in the columns of `all`, and describes them.
    pub fn learn(
        dataset: &Dataset,
        all: Table,
        seed: u64,
        monitor: &dyn Monitor,
    ) -> Result<(Self, PatternsResult)> {
        // In the cohort's order even the last digit of a mean is the same for any order of the file.
        let sources = &dataset.cohort.rows;
        let table = Table::new(all.columns().par_iter().map(|of| of.take(sources)).collect())?;
        let outcomes = Outcomes::of(dataset, sources);
        let rows = Vec::from_iter(0..sources.len() as u32);
        let (parts, members) = settle(&table, by_class(&rows, outcomes.codes()), seed, monitor)?;
        let voters = outcomes.known().map(|of| Voters::learn(&table, &rows, of, seed, monitor));
        let (mut patterns, heat_map, outliers) = described(&table, &members, seed, monitor)?;
        for (pattern, own) in patterns.iter_mut().zip(&members) {
            let is_shareable = own.rows.len() >= FEWEST_ROWS || outcomes.classes().is_some();
            pattern.label = if is_shareable { outcomes.label(&own.rows) } else { Value::Blank };
        }
        let mut placed = vec![None; all.rows()];
        for (pattern, own) in members.iter().enumerate() {
            own.rows.iter().for_each(|&row| placed[sources[row as usize] as usize] = Some(pattern));
        }
        let row_patterns =
            Vec::from_iter((0..).zip(placed).filter_map(|(row, at)| Some((row, at?))));
        let sets = Vec::from_iter(members.iter().map(|own| own.rows.as_slice()));
        let map = describe::dots(&table, &sets, &heat_map, seed)?;
        let model = Self {
            classes: outcomes.classes().cloned(),
            patterns,
            heat_map,
            centres: Batches::new(describe::centres(&table, &sets, FEWEST_ROWS)?),
            parts,
            voters: voters.transpose()?,
            training: Cache::of(Training {
                streamed: Streamed::new(dataset, all),
                row_patterns: row_patterns.iter().map(|&(_, pattern)| pattern).collect(),
            }),
        };
        let in_source = |own: Outlier| Outlier { row: sources[own.row as usize] + 1, ..own };
        let outliers = outliers.into_iter().map(in_source).collect();
        let result = PatternsResult { outliers, map, row_patterns, ..model.describe() };
        Ok((model, result))
    }

    pub fn rows(&self) -> usize {
        self.patterns.iter().fold(0, |sum, pattern| sum.saturating_add(pattern.rows))
    }

    pub fn columns(&self) -> &[Column] {
        self.centres.columns()
    }

    pub fn centres(&self) -> Result<Table> {
        self.centres.whole()
    }

    pub fn describe(&self) -> PatternsResult {
        let branch = |rows, label, telling, children| Branching {
            rows,
            label,
            share: None,
            telling,
            children,
        };
        let shown = self.patterns.iter().filter(|pattern| pattern.rows >= FEWEST_ROWS);
        let leaf = |of: &Pattern| {
            branch(of.rows, of.label.clone(), of.telling.first().cloned(), Vec::new())
        };
        let tree = branch(self.rows(), Value::Blank, None, shown.map(leaf).collect());
        PatternsResult::new(
            self.columns().len(),
            self.patterns.clone(),
            self.heat_map.clone(),
            tree,
        )
    }

    /// The votes name a row's class, and that class's part its pattern.
    pub fn predict(&self, table: &Table, rows: &[u32]) -> Result<TreePrediction> {
        let mut found = TreePrediction::default();
        let votes = self.voters.as_ref().map(|of| of.vote(table, rows, |_, votes| votes.to_vec()));
        for votes in votes.transpose()?.into_iter().flatten() {
            let Some(classes) = &self.classes else {
                found.numbers.extend(votes);
                continue;
            };
            found.classes.push(most_voted(&votes));
            found.shares.extend(votes);
            found.shares.resize(found.classes.len() * classes.labels.len(), 0.0);
        }
        (found.patterns, found.unfamiliar) = (vec![0; rows.len()], vec![true; rows.len()]);
        for Part { class, partition, places } in &self.parts {
            let is_own = |&row: &u32| found.classes.get(row as usize).is_none_or(|of| of == class);
            let own = Vec::from_iter(rows.iter().copied().filter(is_own));
            for (&row, assigned) in own.iter().zip(partition.assign(table, &own)?) {
                found.patterns[row as usize] = places[assigned.pattern as usize];
                found.unfamiliar[row as usize] = assigned.remoteness > 1.0;
            }
        }
        found.pattern_rows = found.patterns.iter().map(|&at| self.patterns[at].rows).collect();
        Ok(found)
    }

    pub fn is_sound(&self, has_target: bool) -> bool {
        let (count, map) = (self.patterns.len(), &self.heat_map);
        let fits = |Part { partition, places, .. }: &Part| {
            partition.is_sound()
                && places.len() == partition.patterns()
                && places.iter().all(|&place| place < count)
        };
        let classes = self.classes.as_ref().map_or(1, |classes| classes.labels.len());
        count > 0
            && self.parts.iter().all(fits)
            && self.voters.as_ref().map_or(!has_target, |of| has_target && of.is_sound(classes))
            && self.classes.as_ref().is_none_or(|classes| has_target && classes.is_sound())
            && self.patterns.is_sorted_by_key(|pattern| Reverse(pattern.rows))
            && map.cells.iter().all(|cells| cells.len() == map.columns.len())
    }
}

fn by_class(rows: &[u32], codes: Option<&[u32]>) -> Vec<Vec<u32>> {
    let mut classes = Vec::new();
    for &row in rows {
        let class = codes.map_or(0, |codes| codes[row as usize] as usize);
        classes.resize(classes.len().max(class + 1), Vec::new());
        classes[class].push(row);
    }
    classes
}

/// The patterns of each class's rows, and all of them together, the largest first.
fn settle(
    table: &Table,
    classes: Vec<Vec<u32>>,
    seed: u64,
    monitor: &dyn Monitor,
) -> Result<(Vec<Part>, Vec<Members>)> {
    let (mut parts, mut all) = (Vec::new(), Vec::new());
    for (class, rows) in classes.iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
        let (partition, stability) = Partition::learn(table, rows, seed, monitor)?;
        let part = parts.len();
        let empty = |stability| Members { part, rows: Vec::new(), stability, remote: Vec::new() };
        let mut members = Vec::from_iter(stability.into_iter().map(empty));
        for (&row, assigned) in rows.iter().zip(partition.assign(table, rows)?) {
            let Assignment { pattern, remoteness } = assigned;
            members[pattern as usize].rows.push(row);
            members[pattern as usize]
                .remote
                .extend((remoteness > 1.0).then_some((row, remoteness)));
        }
        parts.push(Part { class, partition, places: vec![0; members.len()] });
        all.extend(members.into_iter().enumerate());
    }
    all.sort_by_key(|(_, own)| (Reverse(own.rows.len()), own.rows.first().copied()));
    for (place, (within, own)) in all.iter().enumerate() {
        parts[own.part].places[*within] = place;
    }
    Ok((parts, all.into_iter().map(|(_, own)| own).collect()))
}

/// Shows no value of fewer than five rows. An outlier's `row` is its position in `table`.
fn described(
    table: &Table,
    members: &[Members],
    seed: u64,
    monitor: &dyn Monitor,
) -> Result<(Vec<Pattern>, HeatMap, Vec<Outlier>)> {
    let mut remote: Vec<(u32, f32, usize)> = Vec::new();
    for (at, own) in members.iter().enumerate() {
        remote.extend(own.remote.iter().map(|&(row, remoteness)| (row, remoteness, at + 1)));
    }
    remote.sort_by(|a, b| b.1.total_cmp(&a.1));
    let singles = remote.iter().map(|(row, ..)| std::slice::from_ref(row));
    let sets = Vec::from_iter(members.iter().map(|own| own.rows.as_slice()).chain(singles));
    let mut strongest = contrasts(table, &sets, NAMING_COLUMNS);
    let sets = &sets[..members.len()];
    let named = |(rows, contrasts): (_, &Vec<_>)| name(table, rows, contrasts, seed, monitor);
    let rules: Vec<_> = sets.par_iter().copied().zip(&strongest).map(named).collect();
    for (contrasts, rows) in strongest.iter_mut().zip(sets) {
        // Nothing sets the whole table apart from itself.
        let is_part = rows.len() < table.rows();
        contrasts.retain(|of| is_part && is_known(&table.columns()[of.column], rows, FEWEST_ROWS));
    }
    strongest.iter_mut().for_each(|contrasts| contrasts.truncate(TELLING_COLUMNS));
    let (telling, unusual) = strongest.split_at(sets.len());
    let mut patterns = describe::patterns(table, sets, telling);
    for ((pattern, own), rule) in patterns.iter_mut().zip(members).zip(rules) {
        pattern.rule = rule?;
        pattern.stability = (own.rows.len() >= FEWEST_ROWS).then_some(own.stability);
        for (name, value) in &mut pattern.values {
            if !is_known(table.column(name)?, &own.rows, FEWEST_ROWS) {
                *value = Value::Blank;
            }
        }
    }
    let outlier = |(&(row, _, pattern), contrasts): (_, &Vec<_>)| Outlier {
        row,
        pattern,
        depth: 1,
        columns: describe::names(table, contrasts),
    };
    let outliers = remote.iter().zip(unusual).map(outlier).collect();
    Ok((patterns, describe::heat_map(table, sets, telling), outliers))
}
