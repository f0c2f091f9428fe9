//! Turns the fits of one class into its part of the result.

use std::collections::BTreeMap;

use thumbrule_evidence::{
    Answers, Candidate, Change, Cohort, Contest, Fold, Question, Shuffled, Verdict,
};
use thumbrule_search::{ScoredRule, SizeRules};

use super::applied::Applied;
use super::fit::{Fit, Split};
use super::notes::why_no_rule;
use super::options::RulesOptions;
use super::result::{
    Comparison, Outcome, Recurrence, RuleSummary, SearchSummary, SizeResult, Stop,
};
use crate::data::Classes;

/// How many alternatives are named.
const ALTERNATIVES: usize = 3;
/// How far below the best an alternative may score, as a share of the best's lead on the baseline.
const NEARLY: f64 = 0.1;

/// One class's fits, with the sizes chosen.
pub(super) struct ClassFits<'a> {
    pub fit: &'a Fit,
    pub contest: Contest<'a, Applied>,
    cohort: &'a Cohort,
    options: &'a RulesOptions,
    asked: Question,
    fold_fits: Vec<&'a Fit>,
    shuffle_fits: Vec<&'a Fit>,
}

impl<'a> ClassFits<'a> {
    /// The final `fit`, with those of `fits` that are for its class.
    pub fn new(
        fit: &'a Fit,
        fits: &'a [Fit],
        (cohort, folds): (&'a Cohort, &'a [Fold]),
        options: &'a RulesOptions,
    ) -> Self {
        let others =
            fits.iter().filter(|other| other.class == fit.class && other.split != Split::All);
        let (mut fold_fits, shuffle_fits): (Vec<&Fit>, _) =
            others.partition(|other| matches!(other.split, Split::Fold(_)));
        fold_fits.truncate(folds.len());
        let (asked, in_folds) =
            (options.question(fit.class), fold_fits.iter().map(|of| &of.best[..]));
        let contest = Contest::new((cohort, folds), asked, &fit.best, in_folds);
        Self { fit, contest, cohort, options, asked, fold_fits, shuffle_fits }
    }

    pub fn outcome(&self, classes: &Classes, typed: &[Applied], stop: Option<Stop>) -> Outcome {
        let Self { fit, contest, options, asked, .. } = self;
        let sizes: Vec<SizeResult> = fit.found.sizes.iter().map(|list| self.size(list)).collect();
        let best = contest.place().map_or(&[][..], |place| &sizes[place].rules);
        let unseen = contest.unseen_answers();
        let performance = unseen.as_ref().map(|answers| contest.headline(answers));
        let baseline = asked.metric.score(&contest.constant());
        let (proven, conditions) = (sizes.iter().all(|list| list.proven), fit.scope.conditions);
        Outcome {
            positive: classes.labels[fit.class].clone(),
            event: classes.describe(options.data.target.as_deref().unwrap_or_default(), fit.class),
            events: self.cohort.rows_of(fit.class),
            baseline,
            baseline_says_yes: asked.metric.prefers_yes(&contest.constant()),
            proven,
            conditions,
            recommended: best.first().cloned(),
            reason: best.is_empty().then(|| why_no_rule(&options.search, proven, conditions, stop)),
            held_out: performance.as_ref().map(|performance| performance.score),
            verdict: performance.as_ref().map_or(Verdict::NotTested, |unseen| unseen.verdict),
            verdict_at_best: asked.verdict_at_best(&contest.chosen().training),
            performance,
            alternatives: alternatives(best, baseline),
            recurrence: self.recurrence(),
            shuffled: self.shuffled(baseline),
            compared: typed.iter().map(|typed| self.compared(typed, unseen.as_ref())).collect(),
            search: self.search(),
            singles: fit.scope.singles.iter().copied().collect(),
            sizes,
        }
    }

    fn size(&self, list: &SizeRules) -> SizeResult {
        let summary = |of: &ScoredRule| {
            RuleSummary::new(self.fit.predicate(of), of.score, of.counts, of.coverage)
        };
        let splits = self.contest.splits_at(list.size - 1);
        let gaps = splits.iter().map(|of| ((of.training - of.held_out) / of.training).abs());
        let gaps: Vec<f64> = gaps.filter(|gap| gap.is_finite()).collect();
        SizeResult {
            size: list.size,
            proven: list.proven,
            held_out: self.contest.held_out_at(list.size - 1).map(|unseen| unseen.score),
            stability: (!gaps.is_empty()).then(|| gaps.iter().sum::<f64>() / gaps.len() as f64),
            splits,
            rules: list.rules.iter().map(summary).collect(),
        }
    }

    fn recurrence(&self) -> Vec<Recurrence> {
        let (mut folds, count) = (BTreeMap::<&str, f64>::new(), self.fold_fits.len());
        let chosen = (0..count).filter_map(|fold| self.contest.chosen_in(fold).candidate);
        for name in chosen.flat_map(|own| own.rule.rule().columns()) {
            *folds.entry(name).or_default() += 1.0;
        }
        let recurrence = |(name, folds): (&str, f64)| Recurrence {
            column: name.to_owned(),
            share: folds / count as f64,
        };
        let mut all: Vec<Recurrence> = folds.into_iter().map(recurrence).collect();
        all.sort_by(|a, b| b.share.total_cmp(&a.share));
        all
    }

    fn shuffled(&self, baseline: f64) -> Option<Shuffled> {
        let best = |fit: &&Fit| {
            let best = fit.found.sizes.iter().filter_map(|list| list.rules.first());
            best.map(|scored| scored.score).reduce(f64::max).unwrap_or(baseline)
        };
        let (real, shuffles) = self.shuffle_fits.split_first()?;
        let is_whole = shuffles.len() == self.options.shuffles;
        is_whole.then(|| Shuffled::new(best(real), shuffles.iter().map(best).collect()))
    }

    fn compared(&self, typed: &Applied, unseen: Option<&Answers<Option<bool>>>) -> Comparison {
        let Self { cohort, asked, .. } = *self;
        let instead = |own: &Answers<Option<bool>>| own.map(|row, own| own.and(typed.answer(row)));
        let lead = unseen.map(|own| asked.lead(cohort, own, |row| typed.answer(row) == Some(true)));
        Comparison {
            rule: typed.summary(asked, 1.0),
            performance: unseen.map(|own| asked.performance(cohort, &instead(own))),
            verdict: lead.map(Change::from),
            lead,
        }
    }

    fn search(&self) -> SearchSummary {
        let (scope, proven_up_to) = (&self.fit.scope, self.fit.proven_up_to());
        let in_folds = self.fold_fits.iter().map(|fit| fit.proven_up_to());
        SearchSummary {
            proven_up_to,
            rules_proven: scope.rule_counts[..proven_up_to].iter().fold(0.0, |sum, of| sum + of),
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
