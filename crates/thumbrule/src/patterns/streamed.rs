//! The paper's tree: one pass over the rows in their order, which more rows can follow.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use thumbrule_patterns::{
    Branch, Contrast, FEWEST_ROWS, Target as Known, Tree, commonest, contrasts,
};
use thumbrule_table::{Column, Monitor, Silent, Table};

use super::cache::Cache;
use super::describe::{self, TELLING_COLUMNS};
use super::learner::{answer, in_table_order, leaf_answers};
use super::outcomes::Outcomes;
use super::result::{Branching, Outlier, Pattern, PatternsResult, Telling, TreePrediction};
use super::stored::Batches;
use crate::data::Dataset;
use crate::error::Result;

/// The most branches listed under one, at the top of the tree.
const TOP_WIDTH: usize = 8;
const TOP_DEPTH: usize = 3;

/// The training rows. Nothing else is saved: the tree is grown again from them when needed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Streamed {
    pub outcomes: Outcomes,
    /// The scale is that of this many first rows.
    scale_rows: usize,
    training: Batches,
    #[serde(skip)]
    tree: Cache<Tree>,
    #[serde(skip)]
    membership: Cache<Membership>,
}

/// The patterns by size, as prediction needs them.
struct Membership {
    /// Each training row's pattern.
    pattern_of: Vec<usize>,
    /// Each pattern's rows.
    members: Vec<Vec<u32>>,
}

impl Streamed {
    /// The dataset's rows in the columns of `table`, with no tree as yet.
    pub fn new(dataset: &Dataset, table: Table) -> Self {
        let rows = in_table_order(&dataset.cohort.rows);
        Self {
            outcomes: Outcomes::of(dataset, &rows),
            scale_rows: rows.len(),
            training: Batches::new(if rows.len() < table.rows() {
                table.take(&rows)
            } else {
                table
            }),
            tree: Cache::default(),
            membership: Cache::default(),
        }
    }

    /// Learns `rows`, and returns them as they are kept. An error adds none.
    pub fn add(&mut self, rows: &Table, outcomes: Outcomes) -> Result<Table> {
        let batch = self.training.alike(rows)?;
        if let Some(tree) = self.tree.0.get_mut() {
            tree.extend(&batch, &Vec::from_iter(0..batch.rows() as u32))?;
        }
        self.training.push(batch.clone())?;
        self.membership = Cache::default();
        self.outcomes.append(outcomes);
        Ok(batch)
    }

    pub fn rows(&self) -> usize {
        self.training.rows()
    }

    pub fn columns(&self) -> &[Column] {
        self.training.columns()
    }

    pub fn tree(&self, monitor: &dyn Monitor) -> Result<&Tree> {
        self.tree.get(|| {
            let table = self.training.whole()?;
            let rows: Vec<u32> = (0..table.rows() as u32).collect();
            let (first, later) = rows.split_at(self.scale_rows);
            let mut tree = Tree::grow(&table, first, monitor)?;
            tree.extend(&table, later)?;
            Ok(tree)
        })
    }

    /// The largest first, and the oldest on ties.
    fn patterns(&self) -> Result<Vec<Branch<'_>>> {
        let mut patterns = self.tree(&Silent)?.patterns(self.outcomes.codes());
        patterns.sort_by_key(|pattern| (Reverse(pattern.rows().len()), pattern.rows()[0]));
        Ok(patterns)
    }

    fn membership(&self) -> Result<&Membership> {
        self.membership.get(|| {
            let members: Vec<_> = self.patterns()?.iter().map(|one| one.rows().to_vec()).collect();
            let mut pattern_of = vec![0; self.rows()];
            for (pattern, rows) in members.iter().enumerate() {
                rows.iter().for_each(|&row| pattern_of[row as usize] = pattern);
            }
            Ok(Membership { pattern_of, members })
        })
    }

    pub fn row_patterns(&self) -> Result<&[usize]> {
        Ok(&self.membership()?.pattern_of)
    }

    pub fn centres(&self) -> Result<Table> {
        let sets = Vec::from_iter(self.membership()?.members.iter().map(Vec::as_slice));
        describe::centres(&self.training.whole()?, &sets, 0)
    }

    pub fn predict(&self, table: &Table, rows: &[u32]) -> Result<TreePrediction> {
        let (places, membership) = (self.tree(&Silent)?.locate(table, rows)?, self.membership()?);
        let answers = |known| leaf_answers(&places, |leaf| answer(known, leaf.iter().copied()));
        let (classes, numbers) = match self.outcomes.known() {
            Some(known @ Known::Classes(_)) => (answers(known), Vec::new()),
            known => (Vec::new(), known.map(answers).unwrap_or_default()),
        };
        let patterns = places.iter().map(|place| membership.pattern_of[place.leaf[0] as usize]);
        let shares = Vec::from_iter(membership.members.iter().map(|rows| self.class_shares(rows)));
        Ok(TreePrediction {
            pattern_rows: patterns.clone().map(|at| membership.members[at].len()).collect(),
            shares: patterns.clone().flat_map(|at| &shares[at]).copied().collect(),
            patterns: patterns.collect(),
            unfamiliar: places.iter().map(|place| place.unfamiliar).collect(),
            classes: classes.into_iter().map(|class| class as usize).collect(),
            numbers,
            ..TreePrediction::default()
        })
    }

    /// One more row is spread evenly over the classes, so that a small pattern is not certain.
    fn class_shares(&self, rows: &[u32]) -> Vec<f64> {
        let Outcomes::Classes { classes, codes } = &self.outcomes else { return Vec::new() };
        let mut counts = vec![1.0 / classes.labels.len() as f64; classes.labels.len()];
        rows.iter().for_each(|&row| counts[codes[row as usize] as usize] += 1.0);
        counts.into_iter().map(|count| count / (rows.len() + 1) as f64).collect()
    }

    /// `sources` gives each of the model's rows its place in the user's table.
    pub fn describe(&self, sources: &[u32]) -> Result<PatternsResult> {
        let (table, branches) = (self.training.whole()?, self.patterns()?);
        let sets: Vec<&[u32]> = branches.iter().map(|branch| branch.rows()).collect();
        let contrasts = contrasts(&table, &sets, TELLING_COLUMNS);
        let mut patterns = describe::patterns(&table, &sets, &contrasts);
        patterns.iter_mut().zip(&sets).for_each(|(of, rows)| of.label = self.outcomes.label(rows));
        let (map, top) =
            (describe::heat_map(&table, &sets, &contrasts), self.tree(&Silent)?.root());
        let mut shown = Vec::new();
        let mut tree = self.branching(top, &mut shown);
        let apart = thumbrule_patterns::contrasts(&table, &shown, TOP_DEPTH + 1);
        name_branches(&mut tree, &mut describe::patterns(&table, &shown, &apart).into_iter(), &[]);
        Ok(PatternsResult {
            streamed: true,
            outliers: outliers(&table, &branches, &contrasts, sources),
            row_patterns: sources.iter().copied().zip(self.row_patterns()?.to_vec()).collect(),
            ..PatternsResult::new(table.columns().len(), patterns, map, tree)
        })
    }

    /// `sets` gets the rows of each branch, parents first.
    fn branching<'a>(&self, branch: Branch<'a>, sets: &mut Vec<&'a [u32]>) -> Branching {
        let rows = branch.rows();
        sets.push(rows);
        let codes = self.outcomes.codes();
        let largest = codes.and_then(|all| commonest(rows.iter().map(|&row| all[row as usize])));
        let share = largest.map(|(_, count)| count as f64 / rows.len() as f64);
        let goes_on = branch.depth() == 0 || (branch.depth() < TOP_DEPTH && share != Some(1.0));
        let shown = |child: &Branch| goes_on && child.rows().len() >= FEWEST_ROWS;
        let mut children: Vec<Branch> = branch.children().filter(shown).collect();
        children.sort_by_key(|child| Reverse(child.rows().len()));
        let children =
            children.into_iter().take(TOP_WIDTH).map(|child| self.branching(child, sets));
        let label = self.outcomes.label(rows);
        Branching { rows: rows.len(), label, share, telling: None, children: children.collect() }
    }

    pub fn is_sound(&self, has_target: bool) -> bool {
        (1..=self.rows()).contains(&self.scale_rows)
            && self.outcomes.is_sound(self.rows())
            && self.outcomes.known().is_some() == has_target
    }
}

/// `described` has the branches, parents first, and `above` the columns that name their ancestors.
fn name_branches(
    branch: &mut Branching,
    described: &mut impl Iterator<Item = Pattern>,
    above: &[&str],
) {
    let telling = described.next().into_iter().flat_map(|pattern| pattern.telling);
    let is_new = |of: &Telling| of.known >= FEWEST_ROWS && !above.contains(&&*of.column);
    branch.telling = { telling }.find(is_new);
    let own = branch.telling.iter().map(|of| &*of.column);
    let above = Vec::from_iter(above.iter().copied().chain(own));
    branch.children.iter_mut().for_each(|child| name_branches(child, described, &above));
}

fn outliers(
    table: &Table,
    patterns: &[Branch],
    contrasts: &[Vec<Contrast>],
    sources: &[u32],
) -> Vec<Outlier> {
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
        columns: describe::names(table, &contrasts[at]),
    };
    single.into_iter().map(outlier).collect()
}
