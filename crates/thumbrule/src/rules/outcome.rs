//! Turns the fits of one class into its part of the result.

use std::collections::BTreeMap;

use thumbrule_rules::Metric;
use thumbrule_search::{ScoredRule, SizeRules};

use super::fit::Fit;
use super::trial::{Choice, Choices, Trial, by_repeat};
use super::work::{Setting, Work, damaged};
use super::{
    Comparison, Outcome, Recurrence, RuleSummary, SearchSummary, Shuffled, SizeResult, Split,
    SplitScore,
};
use crate::validation::Fold;
use crate::{Performance, Result};

/// How many alternatives are named.
const ALTERNATIVES: usize = 3;
/// How far below the best an alternative may score, as a share of the best's lead on the baseline.
const NEARLY: f64 = 0.1;

type Answers = Vec<Vec<(u32, Option<bool>)>>;

/// One class's fits, with the sizes chosen.
pub(super) struct Judged<'a> {
    pub fit: &'a Fit,
    pub trials: Vec<Trial<'a>>,
    setting: &'a Setting,
    folds: &'a [Fold],
    fold_fits: Vec<&'a Fit>,
    shuffle_fits: Vec<&'a Fit>,
    choices: Choices<'a>,
    /// The recommended size; 0 without any rule.
    size: usize,
}

impl<'a> Judged<'a> {
    pub fn new(
        work: &'a Work,
        setting: &'a Setting,
        folds: &'a [Fold],
        class: usize,
    ) -> Result<Self> {
        let fits = |wanted: fn(Split) -> bool| -> Vec<&Fit> {
            work.fits.iter().filter(|fit| fit.class == class && wanted(fit.split)).collect()
        };
        let fit = *fits(|split| split == Split::All).first().ok_or_else(damaged)?;
        let fold_fits = fits(|split| matches!(split, Split::Fold(_)));
        let shuffle_fits = fits(|split| matches!(split, Split::Shuffle(_)));
        let trials = Trial::all(work, setting, folds, &fold_fits)?;
        let choices = Choices::new(work, setting, fit, &setting.cohort.rows)?;
        let (metric, repeats) = (setting.options.search.metric, setting.options.validation.repeats);
        let size = choices.recommend(metric, &trials.iter().collect::<Vec<_>>(), repeats);
        Ok(Self { fit, trials, setting, folds, fold_fits, shuffle_fits, choices, size })
    }

    pub fn chosen(&self) -> &Choice<'a> {
        self.choices.of_size(self.size)
    }

    fn metric(&self) -> Metric {
        self.setting.options.search.metric
    }

    pub fn outcome(&self) -> Outcome {
        let Setting { cohort, classes, options, .. } = self.setting;
        let (class, constant) = (self.fit.class, self.choices.of_size(0).training);
        let sizes: Vec<SizeResult> =
            self.fit.found.sizes.iter().map(|list| self.size(list)).collect();
        let best =
            sizes.iter().find(|list| list.size == self.size).map_or(&[][..], |list| &list.rules);
        let unseen = self.unseen_answers();
        let performance = unseen.as_ref().map(|answers| match cohort.test_rows.len() {
            0 => self.cross_validated(answers, self.size),
            _ => self.performance(answers),
        });
        let baseline = self.metric().score(&constant);
        Outcome {
            positive: classes.labels[class].clone(),
            event: classes.describe(options.data.target.as_deref().unwrap_or_default(), class),
            events: cohort.rows.iter().filter(|&&row| cohort.class(row) == class).count(),
            baseline,
            baseline_says_yes: self.metric().prefers_yes(&constant),
            proven: sizes.iter().all(|list| list.proven),
            conditions: self.fit.scope.conditions,
            recommended: best.first().cloned(),
            held_out: performance.as_ref().map(|performance| performance.score),
            performance,
            alternatives: alternatives(best, baseline),
            recurrence: self.recurrence(),
            shuffled: self.shuffled(baseline),
            compared: self.compared(unseen.as_ref()),
            search: self.search(),
            singles: self.fit.scope.singles.iter().copied().collect(),
            sizes,
        }
    }

    fn performance(&self, answers: &Answers) -> Performance {
        Performance::new(&self.setting.cohort, self.fit.class, self.metric(), answers)
    }

    fn cross_validated(&self, answers: &Answers, size: usize) -> Performance {
        let (cohort, refit) = (&self.setting.cohort, |row| self.choices.of_size(size).answer(row));
        Performance::cross_validated(cohort, self.fit.class, self.metric(), answers, refit)
    }

    /// The answers behind the headline figure.
    fn unseen_answers(&self) -> Option<Answers> {
        match self.setting.cohort.test_rows.as_slice() {
            [] => self.out_of_fold(|trial| trial.size),
            test_rows => Some(vec![self.chosen().answers(test_rows)]),
        }
    }

    fn out_of_fold(&self, size: impl Fn(&Trial<'_>) -> usize) -> Option<Answers> {
        let answers =
            |trial: &Trial<'_>| trial.choices.of_size(size(trial)).answers(&trial.fold.test);
        (!self.trials.is_empty()).then(|| by_repeat(self.folds, |fold| answers(&self.trials[fold])))
    }

    fn size(&self, list: &SizeRules) -> SizeResult {
        let summary = |scored: &ScoredRule| {
            RuleSummary::new(
                self.fit.predicate(scored),
                scored.score,
                scored.counts,
                scored.coverage,
            )
        };
        let splits: Vec<SplitScore> =
            self.trials.iter().map(|trial| trial.split_score(self.metric(), list.size)).collect();
        let gaps =
            splits.iter().map(|split| ((split.training - split.held_out) / split.training).abs());
        let gaps: Vec<f64> = gaps.filter(|gap| gap.is_finite()).collect();
        SizeResult {
            size: list.size,
            proven: list.proven,
            held_out: self
                .out_of_fold(|_| list.size)
                .map(|answers| self.cross_validated(&answers, list.size).score),
            stability: (!gaps.is_empty()).then(|| gaps.iter().sum::<f64>() / gaps.len() as f64),
            splits,
            rules: list.rules.iter().map(summary).collect(),
        }
    }

    fn recurrence(&self) -> Vec<Recurrence> {
        let mut folds: BTreeMap<&str, f64> = BTreeMap::new();
        for (rule, _) in self.trials.iter().filter_map(|trial| trial.chosen().rule.as_ref()) {
            rule.rule()
                .columns()
                .into_iter()
                .for_each(|name| *folds.entry(name).or_default() += 1.0);
        }
        let recurrence = |(name, folds): (&str, f64)| Recurrence {
            column: name.to_owned(),
            share: folds / self.trials.len() as f64,
        };
        let mut all: Vec<Recurrence> = folds.into_iter().map(recurrence).collect();
        all.sort_by(|a, b| b.share.total_cmp(&a.share));
        all
    }

    fn shuffled(&self, baseline: f64) -> Option<Shuffled> {
        let best = |fit: &&Fit| {
            let scores = fit.best_of_each_size().flatten().map(|(_, scored)| scored.score);
            scores.reduce(f64::max).unwrap_or(baseline)
        };
        let (real, shuffles) = self.shuffle_fits.split_first()?;
        if shuffles.len() < self.setting.options.shuffles {
            return None;
        }
        let (real, mut scores) = (best(real), shuffles.iter().map(best).collect::<Vec<_>>());
        scores.sort_by(f64::total_cmp);
        let reached = scores.iter().filter(|&&score| score >= real).count();
        Some(Shuffled { p_value: (reached + 1) as f64 / (scores.len() + 1) as f64, scores, real })
    }

    fn compared(&self, unseen: Option<&Answers>) -> Vec<Comparison> {
        let (cohort, class, metric) = (&self.setting.cohort, self.fit.class, self.metric());
        let compare = |(rule, marks): &(_, super::Marks)| {
            let instead = |&(row, own): &(u32, Option<bool>)| (row, own.and(marks.answer(row)));
            let typed =
                |own: &Answers| own.iter().map(|rows| rows.iter().map(instead).collect()).collect();
            let says_yes = |row| marks.answer(row) == Some(true);
            Comparison {
                rule: RuleSummary::of_answers(
                    rule,
                    cohort,
                    (class, metric),
                    &marks.answers(&cohort.rows),
                ),
                performance: unseen.map(|own| self.performance(&typed(own))),
                lead: unseen
                    .map(|own| Performance::lead_over(cohort, class, metric, own, says_yes)),
            }
        };
        self.setting.compared.iter().map(compare).collect()
    }

    fn search(&self) -> SearchSummary {
        let (scope, proven_up_to) = (&self.fit.scope, self.fit.proven_up_to());
        let in_folds = self.fold_fits.iter().take(self.trials.len()).map(|fit| fit.proven_up_to());
        SearchSummary {
            proven_up_to,
            rules_proven: scope
                .rule_counts
                .iter()
                .take(proven_up_to)
                .fold(0.0, |sum, rules| sum + rules),
            rules: scope.rule_counts.iter().sum(),
            folds_proven_up_to: in_folds.min(),
            exact_core_seconds: scope.exact_seconds,
            derived: self.fit.derived.iter().map(ToString::to_string).collect(),
        }
    }
}

/// The runners-up that share at most half of their columns with each rule named before them.
fn alternatives(rules: &[RuleSummary], baseline: f64) -> Vec<RuleSummary> {
    let Some(best) = rules.first() else { return Vec::new() };
    let least = best.score - NEARLY * (best.score - baseline).abs();
    let mut named = vec![best];
    for rule in rules[1..].iter().filter(|rule| rule.score >= least) {
        let differs = |other: &&RuleSummary| {
            2 * rule.columns.iter().filter(|name| other.columns.contains(name)).count()
                <= rule.columns.len()
        };
        if named.iter().all(differs) {
            named.push(rule);
        }
    }
    named.into_iter().skip(1).take(ALTERNATIVES).cloned().collect()
}
