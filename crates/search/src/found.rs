//! What a search returns.

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};
use thumbrule_rules::{Counts, Metric, Rule};

use crate::SearchOptions;
use crate::judge::{Candidate, Ranking, Shapes};
use crate::objective::{Objective, counts};
use crate::space::Space;

/// A rule and how it does on the training rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ScoredRule {
    /// The rule.
    pub rule: Rule,
    /// Its 2 × 2 table on the rows that it covers.
    pub counts: Counts,
    /// Its score by the search's metric.
    pub score: f64,
    /// The share of the rows' weight that it covers: 1 unless blanks are omitted.
    pub coverage: f64,
    /// Its exact score and names, by which lists from different shards are merged.
    pub(crate) rank: Candidate,
}

impl ScoredRule {
    /// A rule that no search ranked, such as a score. Lists of these cannot be merged.
    pub fn unranked(rule: Rule, counts: Counts, score: f64, coverage: f64) -> Self {
        Self { rule, counts, score, coverage, rank: Candidate::default() }
    }

    pub(crate) fn new(space: &Space, metric: Metric, rank: Candidate) -> Self {
        let condition = |&number: &u32| Rule::Condition(space.condition(number));
        let conditions: Vec<Rule> = rank.conditions.iter().map(condition).collect();
        let formula = &Shapes::of_size(conditions.len()).formulas[rank.formula];
        let counts = match space.training.unrounded.is_empty() {
            true => counts(rank.score.flagged, rank.score.covered, space.training.unit),
            false => unrounded_counts(space, &rank),
        };
        Self {
            rule: formula.spelling.to_rule(&conditions),
            counts,
            score: metric.score(&counts),
            coverage: space.coverage(rank.score.covered),
            rank,
        }
    }
}

/// Beside one huge weight, whole units are too coarse to count the other rows in.
fn unrounded_counts(space: &Space, rank: &Candidate) -> Counts {
    let table = Shapes::of_size(rank.conditions.len()).formulas[rank.formula].table;
    let sides = || rank.conditions.iter().map(|&number| space.conditions[number as usize].side);
    let mut counts = Counts::default();
    for &(weight, place) in &space.training.unrounded {
        let cell = sides()
            .rev()
            .try_fold(0, |cell, side| Some(2 * cell + u16::from(space.answer(side, place)?)));
        if let Some(cell) = cell {
            counts.add(place < space.training.events, table >> cell & 1 == 1, weight);
        }
    }
    counts
}

/// The best rules with one number of conditions.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SizeRules {
    /// The number of conditions.
    pub size: usize,
    /// Whether trying every rule gives exactly this list. For a shard: whether it finished.
    pub proven: bool,
    /// Best first, one for each set of columns. The list may be short or empty.
    pub rules: Vec<ScoredRule>,
}

/// The best rules of each size, smallest size first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Found {
    /// One list for each size.
    pub sizes: Vec<SizeRules>,
}

impl Found {
    /// Joins all the shards of one search into what a single run gives.
    pub fn merge(parts: Vec<Self>, options: &SearchOptions) -> Self {
        let objective = Objective::new(options.metric, options.floors);
        let merged = |size: usize| {
            let lists = || parts.iter().flat_map(|part| &part.sizes).filter(|l| l.size == size);
            let rules = || lists().flat_map(|list| &list.rules);
            let name = |rank: &Candidate| (rank.conditions, rank.formula);
            let by_name: HashMap<_, _> = rules().map(|rule| (name(&rule.rank), rule)).collect();
            let ranking = Ranking::new(objective, options.top, rules().map(|rule| rule.rank));
            let best = ranking.best_first().into_iter().map(|rank| by_name[&name(&rank)].clone());
            let proven = lists().filter(|list| list.proven).count() == parts.len().max(1);
            SizeRules { size, proven, rules: best.collect() }
        };
        Self { sizes: (1..=options.max_conditions).map(merged).collect() }
    }
}
