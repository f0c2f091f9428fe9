//! The choice of columns where the user gives neither thresholds nor a size.
//!
//! Sets of columns are compared on inner folds of the rows that they came from, which flatters them
//! all. That only steers the choice: a held-out figure repeats the whole of it in each outer fold.

use rayon::prelude::*;
use thumbrule_evidence::{Cohort, Fold, ValidationOptions, folds};
use thumbrule_patterns::{Association, PanelMember, Substitutes, Voters, panel, sample_by_class};

use super::selector::{Choice, Sample, Selector};
use crate::error::Result;
use crate::patterns::learning_target;

/// A column has signal up to this false discovery rate.
pub(super) const MAX_FDR: f64 = 0.01;
/// So few columns with signal are all worth a look, even if fewer would predict as well.
const FEW: usize = 10;
const SIZES: [usize; 12] = [1, 2, 3, 5, 8, 12, 20, 32, 50, 80, 128, 200];
/// A wider table, or one with fewer than two rows to a column, offers only columns with signal:
/// among the rest, chance would find some that seem to help.
const NARROW: usize = 300;
const LARGEST_OF_WIDE: usize = 80;
const INNER_ROWS: usize = 4000;
const INNER_FOLDS: usize = 3;
/// Few rows are dealt again, up to three times, until this many answers are in.
const INNER_ANSWERS: usize = 3000;
/// The standard errors by which all columns together must beat none, if no single one has signal.
const JOINT_SIGNAL: f64 = 3.5;
/// A set does as well as the best if it is within this many standard errors of it, as all the rows
/// would measure them: one for the sets that come first, and half for a panel,
const DOUBT: [f64; 2] = [1.0, 0.5];
/// and this share of the error without any column, which settles near ties.
const SLACK: [f64; 2] = [3e-3, 1e-4];

/// Each inner row's squared error.
struct Errors(Vec<f64>);

impl Errors {
    fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len().max(1) as f64
    }

    /// That of the difference between the two means.
    fn standard_error(&self, other: &Self) -> f64 {
        let gap = self.mean() - other.mean();
        let squares: f64 = self.0.iter().zip(&other.0).map(|(a, b)| (a - b - gap).powi(2)).sum();
        squares.sqrt() / self.0.len().max(1) as f64
    }
}

impl Selector<'_> {
    /// Nothing without signal. Otherwise the first of these that does well: the columns that have
    /// `passed` over the patterns, a few that have signal, or ever larger panels, which begin with
    /// the columns that have signal.
    pub(super) fn validated(
        &self,
        sample: Sample,
        passed: &[usize],
        associations: &[Association],
    ) -> Result<Choice> {
        let all = Vec::from_iter(0..associations.len());
        let telling = Vec::from_iter(
            all.iter().copied().filter(|&at| associations[at].robust_fdr <= MAX_FDR),
        );
        let is_narrow = all.len() <= NARROW.min(sample.0.len() / 2);
        let folds = self.inner_folds(sample);
        let errors = |columns: &[usize]| self.errors(sample, &folds, columns);
        let none = errors(&[])?;
        let beats_none =
            |own: Errors| none.mean() - own.mean() > JOINT_SIGNAL * own.standard_error(&none);
        if telling.is_empty() && !(is_narrow && beats_none(errors(&all)?)) {
            return Ok(Choice::of_patterns(&[]));
        }
        let mut offers = Vec::new();
        offers.extend((!passed.is_empty()).then(|| Choice::of_patterns(passed)));
        if (1..=FEW).contains(&telling.len()) {
            offers.push(Choice::of_panel(self.panel_of(&telling, sample, telling.len())?));
        }
        let preferred = offers.len();
        let most = if is_narrow { NARROW } else { LARGEST_OF_WIDE };
        let mut longest = self.panel_of(&telling, sample, telling.len().min(most))?;
        if is_narrow {
            let others = self.panel_of(&all, sample, all.len())?.into_iter();
            longest.extend(others.filter(|member| !telling.contains(&member.column)));
        }
        let sizes = SIZES.into_iter().filter(|&size| size < longest.len()).chain([longest.len()]);
        offers.extend(sizes.map(|size| Choice::of_panel(longest[..size].to_vec())));

        let tried: Result<Vec<_>> = offers.par_iter().map(|own| errors(&own.columns())).collect();
        let tried = tried?;
        let best = tried.iter().min_by(|a, b| a.mean().total_cmp(&b.mean())).unwrap_or(&none);
        let sampled = (none.0.len() as f64 / sample.0.len() as f64).sqrt();
        let does_well = |&at: &usize| {
            let kind = usize::from(at >= preferred);
            let doubt = DOUBT[kind] * tried[at].standard_error(best);
            tried[at].mean() <= best.mean() + sampled * doubt + SLACK[kind] * none.mean()
        };
        let chosen = (0..offers.len()).find(does_well).unwrap_or(0);
        let size = offers[chosen].members.len();
        if chosen < preferred || size > telling.len() {
            return Ok(offers.swap_remove(chosen));
        }
        // Made again, since the members that were cut off can now be substitutes.
        Ok(Choice::of_panel(self.panel_of(&telling, sample, size)?))
    }

    /// A panel from these of the predictors. It is to predict, so a strong column may repeat another.
    fn panel_of(&self, columns: &[usize], sample: Sample, size: usize) -> Result<Vec<PanelMember>> {
        let (table, target) =
            (self.predictors.select(columns)?, learning_target(self.dataset, sample.1));
        let mut members =
            panel(&table, sample.0, target, (size, Substitutes::Compete), self.seed, self.monitor)?;
        for PanelMember { column, substitutes } in &mut members {
            *column = columns[*column];
            substitutes.iter_mut().for_each(|(other, _)| *other = columns[*other]);
        }
        Ok(members)
    }

    /// There are none for a single subject.
    fn inner_folds(&self, (rows, classes): Sample) -> Vec<Fold> {
        let target = learning_target(self.dataset, classes);
        let rows = sample_by_class(rows, target, INNER_ROWS, self.seed);
        let repeats = (INNER_ANSWERS / rows.len()).clamp(1, 3);
        let groups = self.dataset.cohort.groups.clone();
        let cohort = Cohort { rows, classes: classes.to_vec(), groups, ..Cohort::default() };
        let options = ValidationOptions { folds: INNER_FOLDS, repeats, seed: self.seed };
        folds(&cohort, &options, &mut Vec::new()).unwrap_or_default()
    }

    fn errors(&self, (_, classes): Sample, folds: &[Fold], columns: &[usize]) -> Result<Errors> {
        let (table, target) =
            (self.predictors.select(columns)?, learning_target(self.dataset, classes));
        let mut errors: Vec<(u32, f64)> = Vec::new();
        for Fold { train, test, .. } in folds {
            let voters = Voters::learn(&table, train, target, self.seed, self.monitor)?;
            errors.extend(voters.vote(&table, test, |row, votes| (row, target.error(row, votes)))?);
        }
        // A row that was dealt several times is still one row.
        errors.sort_by_key(|&(row, _)| row);
        let total = |own: &[(u32, f64)]| own.iter().map(|&(_, error)| error).sum();
        Ok(Errors(errors.chunk_by(|a, b| a.0 == b.0).map(total).collect()))
    }
}
