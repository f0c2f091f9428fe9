//! Exact scoring of the few subsets that pass the bounds. Only this puts rules in the ranking.

mod padding;
mod pass;
mod ranking;
mod shapes;
mod sieve;
mod ties;

use std::cmp::Ordering;
use std::sync::{LazyLock, PoisonError, RwLock, RwLockReadGuard};

use crate::MAX_CONDITIONS;
use crate::objective::{Mass, Objective, Score};
use crate::space::{Cells, Side, Space};
use padding::is_padded;
pub(crate) use pass::{Covered, Pass, for_each_task, scattered, share_out, with_lanes};
pub(crate) use ranking::{Candidate, Ranking, SmallSet};
pub(crate) use shapes::Shapes;
use shapes::{Formula, MAX_FUNCTIONS, partitions};
pub(crate) use sieve::Sieve;
pub(crate) use ties::PerfectBar;

/// The search for the rules of one size, shared by all threads.
pub(crate) struct Judge<'a> {
    pub space: &'a Space,
    pub size: usize,
    pub objective: Objective,
    /// How many of the required columns a rule must use.
    pub required: usize,
    pub shapes: &'static Shapes,
    ranking: RwLock<Ranking>,
}

impl<'a> Judge<'a> {
    pub fn new(space: &'a Space, size: usize, required: usize, ranking: Ranking) -> Self {
        let (objective, shapes) = (ranking.objective, Shapes::of_size(size));
        Self { space, size, objective, required, shapes, ranking: RwLock::new(ranking) }
    }

    pub fn ranking(&self) -> RwLockReadGuard<'_, Ranking> {
        self.ranking.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Whether the list is full of rules that can only be tied.
    pub fn is_settled(&self) -> bool {
        self.bar_for(None).is_some_and(|bar| self.objective.is_unbeatable(&bar.score))
    }

    /// The splits behind a rule, as the sides that it uses.
    pub fn sides_of(&self, candidate: &Candidate) -> SmallSet {
        let side = |&number: &u32| self.space.conditions[number as usize].side;
        SmallSet::sorted(candidate.conditions.iter().map(side))
    }

    /// The columns of any rule over `sides`, unless one of the splits has a choice of columns.
    #[inline]
    pub fn columns_of(&self, sides: &[Side]) -> Option<SmallSet> {
        let splits = || sides.iter().map(|&side| self.space.split_of(side));
        splits().all(|split| !split.shared).then(|| SmallSet::distinct(splits().map(|s| s.column)))
    }

    pub fn permits(&self, columns: &SmallSet) -> bool {
        let constraints = &self.space.constraints;
        constraints.is_free()
            || constraints.required_among(columns) >= self.required && constraints.affords(columns)
    }

    /// The rule that any rule over splits with these columns must beat.
    pub fn bar_for(&self, columns: Option<&SmallSet>) -> Option<Candidate> {
        let ranking = self.ranking();
        columns.map_or(ranking.bar(), |columns| ranking.bar_for(columns)).copied()
    }

    /// Ranks the rules over `sides`, taking the other side of those marked by the bits of
    /// `negation`. `bar` is the one for their columns, and `cells` keeps those of `sides`.
    pub fn consider(
        &self,
        sides: &[Side],
        negation: usize,
        bar: Option<Candidate>,
        cells: &mut Option<Box<Cells>>,
    ) {
        let mut chosen = [0; MAX_CONDITIONS];
        for (variable, side) in sides.iter().enumerate() {
            chosen[variable] = side ^ (negation as u32 >> variable & 1);
        }
        let chosen = &chosen[..self.size];
        // A side that repeats would only pad a shorter rule.
        if SmallSet::distinct(chosen.iter().copied()).len() < self.size
            || bar.is_some_and(|bar| PerfectBar::beats(self, &bar, chosen))
        {
            return;
        }
        let cells = cells.get_or_insert_with(|| Box::new(self.space.cells(sides)));
        let cells = std::array::from_fn(|cell| cells[cell ^ negation]);
        for (formula, score) in self.best_formulas(chosen, &cells, bar.map(|bar| bar.score)) {
            Naming { judge: self, sides: chosen, formula, score }.offer_all();
        }
    }

    /// To earn its place a condition must let in an event and keep out another row, or any row
    /// where the share flagged is capped.
    fn is_hopeful(&self, cells: &Cells) -> impl Fn(&Formula) -> bool {
        let capped = self.objective.floors.max_flagged.is_some();
        let (mut to_let_in, mut to_keep_out) = (0_u16, 0_u16);
        for (cell, mass) in cells.iter().enumerate() {
            to_let_in |= u16::from(mass.events > 0) << cell;
            to_keep_out |= u16::from(mass.others > 0 || capped && mass.events > 0) << cell;
        }
        let meet = |regions: [u16; MAX_CONDITIONS], cells: u16| {
            regions.iter().fold(true, |all, region| all & (region & cells != 0))
        };
        move |formula| meet(formula.pivotal[0], to_let_in) & meet(formula.pivotal[1], to_keep_out)
    }

    /// The formulas, all of one score, that are best among those that earn every condition, equal
    /// no shorter rule and reach `bar`.
    fn best_formulas(
        &self,
        sides: &[Side],
        cells: &Cells,
        mut bar: Option<Score>,
    ) -> Vec<(usize, Score)> {
        let mut best = Vec::new();
        let mut flagged = [Mass::default(); MAX_FUNCTIONS];
        for (index, growth) in self.shapes.growths.iter().enumerate() {
            flagged[index + 1] = flagged[growth.from as usize] + cells[growth.cell as usize];
        }
        let covered = flagged[self.shapes.growths.len()];
        if !self.space.covers_enough(covered) {
            return best;
        }
        let score_of = |function: usize| self.objective.score(flagged[function], covered);
        let (may_reach, is_hopeful) =
            (self.objective.may_reach(bar, covered), self.is_hopeful(cells));
        for (index, formula) in self.shapes.formulas.iter().enumerate() {
            if !may_reach(flagged[formula.function]) || !is_hopeful(formula) {
                continue;
            }
            let Some(score) = score_of(formula.function) else { continue };
            if bar.is_some_and(|bar| score.value < bar.value - self.objective.tolerance) {
                continue;
            }
            let is_lower = |&function: &usize| {
                score_of(function)
                    .is_none_or(|fixed| self.objective.compare(&fixed, &score).is_lt())
            };
            if !formula.restrictions.as_flattened().iter().all(is_lower) {
                continue;
            }
            let order = bar.map_or(Ordering::Greater, |bar| self.objective.compare(&score, &bar));
            if order.is_lt() || is_padded(self.space, sides, cells, formula.table) {
                continue;
            }
            if order.is_gt() {
                best.clear();
            }
            bar = Some(score);
            best.push((index, score));
        }
        best
    }
}

/// One formula over splits, to be offered under every choice of conditions that could rank.
/// Copies of columns multiply the choices, so they are tried in the order that breaks ties.
struct Naming<'a> {
    judge: &'a Judge<'a>,
    sides: &'a [Side],
    formula: usize,
    score: Score,
}

type Conditions = [u32; MAX_CONDITIONS];

impl Naming<'_> {
    fn offer_all(&self) {
        static GROUPINGS: LazyLock<Vec<Vec<Vec<Vec<usize>>>>> = LazyLock::new(|| {
            (0..=MAX_CONDITIONS).map(|size| partitions(&(0..size).collect::<Vec<_>>())).collect()
        });
        let mut first = [u32::MAX; MAX_CONDITIONS];
        for (slot, &side) in first.iter_mut().zip(self.sides) {
            *slot = self.judge.space.conditions_of(side)[0];
        }
        if self.sides.iter().all(|&side| self.judge.space.conditions_of(side).len() == 1) {
            return self.offer(first);
        }
        for groups in &GROUPINGS[self.sides.len()] {
            self.choose(groups, groups.len(), first);
        }
    }

    /// Gives each group of variables one column. Variables still to choose hold their first
    /// condition, so `conditions` is at least as good as any completion.
    fn choose(&self, groups: &[Vec<usize>], columns: usize, mut conditions: Conditions) {
        let Some((group, later)) = groups.split_first() else { return self.offer(conditions) };
        let space = self.judge.space;
        let column_of = |number: u32| space.conditions[number as usize].column;
        'columns: for &leader in space.conditions_of(self.sides[group[0]]) {
            for &variable in group {
                let choices = space.conditions_of(self.sides[variable]);
                match choices.binary_search_by_key(&column_of(leader), |&n| column_of(n)) {
                    Ok(found) => conditions[variable] = choices[found],
                    Err(_) => continue 'columns,
                }
            }
            let loses_to = |bar: Candidate| {
                let by_names = || (columns, SmallSet::sorted(conditions), 0).cmp(&bar.tie_break());
                self.judge.objective.compare(&bar.score, &self.score).then_with(by_names).is_gt()
            };
            if self.judge.bar_for(None).is_some_and(loses_to) {
                break;
            }
            self.choose(later, columns, conditions);
        }
    }

    fn offer(&self, conditions: Conditions) {
        let (judge, size) = (self.judge, self.sides.len());
        let column_of = |&number: &u32| judge.space.conditions[number as usize].column;
        let columns = SmallSet::distinct(conditions[..size].iter().map(column_of));
        let distinct = SmallSet::sorted(conditions);
        if !judge.permits(&columns) {
            return;
        }
        let mut order = [0, 1, 2, 3];
        order.sort_unstable_by_key(|&variable| conditions[variable]);
        let formula = judge.shapes.renamed(self.formula, &order[..size]);
        let candidate = Candidate { score: self.score, columns, conditions: distinct, formula };
        if judge.ranking().would_take(&candidate) {
            judge.ranking.write().unwrap_or_else(PoisonError::into_inner).offer(candidate);
        }
    }
}
