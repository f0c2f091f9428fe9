//! Turns the fits of one class into its part of the result.

use std::collections::{BTreeMap, BTreeSet};

use thumbrule_evidence::{
    Candidate, Cohort, Contest, Fold, Offer, Place, Question, Risks, Shuffled, Unseen, Verdict,
};
use thumbrule_rules::Derived;
use thumbrule_search::{ScoredRule, SizeRules};

use super::applied::Applied;
use super::fit::{Fit, Split};
use super::notes::why_no_rule;
use super::options::RulesOptions;
use super::result::{
    Comparison, Outcome, PlainRule, Recurrence, RuleSummary, SearchSummary, SizeResult, Stop,
};
use super::score::figures::ScoreFits;
use super::score::totals::Totals;
use crate::data::{Classes, Strata};

/// How many alternatives are named.
const ALTERNATIVES: usize = 3;
/// How far below the best an alternative may score, as a share of the best's lead on the baseline.
const NEARLY: f64 = 0.1;

/// The folds, if all were fitted. Some alone would be half the evidence.
pub(super) fn finished<'a>(folds: &'a [Fold], fits: &[Fit]) -> &'a [Fold] {
    let first = |of: &&Fit| of.margin == 0 && matches!(of.split, Split::Fold(_));
    let classes = BTreeSet::from_iter(fits.iter().map(|fit| fit.class));
    if fits.iter().filter(first).count() < folds.len() * classes.len() { &[] } else { folds }
}

/// Keeps, of each class's final fits, the one whose margin the folds choose.
pub(super) fn settle_margins(
    mut fits: Vec<Fit>,
    (cohort, folds): (&Cohort, &[Fold]),
    options: &RulesOptions,
) -> Vec<Fit> {
    let with_margins = fits.iter().filter(|fit| fit.split == Split::All && fit.margin == 1);
    let margin = |fit: &Fit| {
        let own = ClassFits::new(fit, &fits, (cohort, finished(folds, &fits)), options);
        (fit.class, own.contest.place().map_or(0, |place| place.margin))
    };
    let margins = BTreeMap::from_iter(with_margins.map(margin));
    fits.retain(|fit| {
        fit.split != Split::All || margins.get(&fit.class).is_none_or(|&of| of == fit.margin)
    });
    fits
}

/// The best rules of one split's fits, by margin.
fn offer<'a>(fits: &[&'a Fit]) -> Offer<'a, Applied> {
    let best =
        |margin| fits.iter().find(|fit| fit.margin == margin).map_or(&[][..], |fit| &fit.best);
    (0..fits.last().map_or(0, |fit| fit.margin + 1)).map(best).collect()
}

/// One class's fits, with the sizes chosen.
pub(super) struct ClassFits<'a> {
    pub fit: &'a Fit,
    pub contest: Contest<'a, Applied>,
    cohort: &'a Cohort,
    folds: &'a [Fold],
    options: &'a RulesOptions,
    pub asked: Question,
    /// One for each fold, at the margin of the final fit.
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
        let of = |wanted: fn(Split) -> bool| {
            Vec::from_iter(
                fits.iter().filter(|other| other.class == fit.class && wanted(other.split)),
            )
        };
        let mut fold_fits =
            if folds.is_empty() { Vec::new() } else { of(|split| matches!(split, Split::Fold(_))) };
        let in_folds = fold_fits.chunk_by(|a, b| a.split == b.split).map(offer);
        let (first, all) =
            (options.first_question(fit.class), offer(&of(|split| split == Split::All)));
        let contest = Contest::new((cohort, folds), first, all, in_folds);
        let totals = contest.chosen().candidate.and_then(|chosen| chosen.totals.as_ref());
        let asked =
            if totals.is_some_and(Totals::has_tiers) { first } else { options.question(fit.class) };
        fold_fits.retain(|other| other.margin == fit.margin);
        let shuffle_fits = of(|split| matches!(split, Split::Shuffle(_)));
        Self { fit, contest, cohort, folds, options, asked, fold_fits, shuffle_fits }
    }

    /// The fitted score, if that is what was chosen.
    pub fn score(&self) -> Option<ScoreFits<'_>> {
        ScoreFits::new(
            &self.contest,
            (self.cohort, self.folds),
            self.options.question(self.fit.class),
        )
    }

    pub fn outcome(
        &self,
        classes: &Classes,
        typed: &[Applied],
        strata: Option<&Strata>,
        stop: Option<Stop>,
    ) -> Outcome {
        let Self { fit, contest, cohort, options, asked, .. } = self;
        let sizes: Vec<SizeResult> = fit.found.sizes.iter().map(|list| self.size(list)).collect();
        let vote = contest.chosen().candidate.filter(|chosen| chosen.is_preferred());
        let vote = Vec::from_iter(vote.map(|of| of.summary(*asked, self.coverage(of))));
        let listed = contest.place().and_then(|place| sizes.get(place.step));
        let best = listed.map_or(&vote[..], |list| &list.rules);
        let unseen = contest.unseen();
        let performance = unseen.as_ref().map(|of| asked.widened(cohort, &of.answers, of.widening));
        let by = strata.zip(unseen.as_ref()).map(|(strata, of)| {
            strata.figures(&of.answers, |part| asked.widened(cohort, part, of.widening))
        });
        let everyone = asked.counts(cohort, &cohort.rows, |_| Some(true));
        let (baseline, baseline_flagged) =
            (asked.baseline(&everyone), asked.baseline_rate(&everyone));
        let (proven, conditions) = (sizes.iter().all(|list| list.proven), fit.scope.conditions);
        let score =
            self.score().map(|of| of.figures(unseen.as_ref().map_or(1.0, |of| of.widening)));
        let verdict = performance.as_ref().map_or(Verdict::NotTested, |unseen| unseen.verdict);
        Outcome {
            positive: classes.labels[fit.class].clone(),
            event: classes.describe(options.data.target.as_deref().unwrap_or_default(), fit.class),
            events: self.cohort.rows_of(fit.class),
            baseline,
            baseline_flagged,
            event_share: asked.event_share(cohort),
            risk: unseen.as_ref().and_then(|of| Risks::new(cohort, &of.answers, of.widening)),
            baseline_says_yes: baseline_flagged == 1.0,
            by: by.unwrap_or_default(),
            proven: proven && vote.is_empty(),
            by_margin: !vote.is_empty(),
            conditions,
            recommended: best.first().cloned(),
            reason: best.is_empty().then(|| why_no_rule(&options.search, proven, conditions, stop)),
            held_out: performance.as_ref().map(|performance| performance.score),
            verdict: score.as_ref().map_or(verdict, |score| score.with_tiers(verdict)),
            score,
            reference: None,
            verdict_at_best: asked.verdict_at_best(&contest.chosen().training),
            performance,
            alternatives: alternatives(best, baseline),
            plain: best.first().filter(|_| vote.is_empty()).and_then(|rule| self.plain(rule)),
            recurrence: self.recurrence(),
            shuffled: self.shuffled(baseline),
            compared: typed.iter().map(|typed| self.compared(typed, unseen.as_ref())).collect(),
            search: self.search(),
            singles: fit.scope.singles.iter().copied().collect(),
            sizes,
        }
    }

    fn coverage(&self, rule: &Applied) -> f64 {
        let everyone = self.asked.counts(self.cohort, &self.cohort.rows, |_| Some(true));
        rule.training.total() / everyone.total()
    }

    fn size(&self, list: &SizeRules) -> SizeResult {
        let summary = |of: &ScoredRule| {
            RuleSummary::new(self.fit.predicate(of), of.score, of.counts, of.coverage)
        };
        let place = Place { margin: self.fit.margin, step: list.size - 1 };
        let (splits, unseen) = (self.contest.splits_at(place), self.contest.held_out_at(place));
        let gaps = splits.iter().map(|of| ((of.training - of.held_out) / of.training).abs());
        let gaps: Vec<f64> = gaps.filter(|gap| gap.is_finite()).collect();
        SizeResult {
            size: list.size,
            proven: list.proven,
            held_out: unseen.as_ref().map(|of| of.score),
            floors: unseen.map(|of| of.floors).unwrap_or_default(),
            stability: (!gaps.is_empty()).then(|| gaps.iter().sum::<f64>() / gaps.len() as f64),
            splits,
            rules: list.rules.iter().map(summary).collect(),
        }
    }

    fn plain(&self, recommended: &RuleSummary) -> Option<PlainRule> {
        let Self { fit, cohort, asked, folds, .. } = *self;
        // A fold that derived nothing was plain already, but for its vote of comparisons.
        let offer = |fit: &'a Fit| match &fit.plain {
            None if !fit.automatic.is_empty() => None,
            plain => Some(vec![plain.as_deref().unwrap_or(&fit.best[..fit.found.sizes.len()])]),
        };
        let in_folds: Vec<_> =
            self.fold_fits.iter().map(|fit| offer(fit)).collect::<Option<_>>()?;
        let contest = Contest::new((cohort, folds), asked, offer(fit)?, in_folds);
        let rule = contest.chosen().candidate?;
        let is_automatic = |derived: &Derived| fit.automatic.contains(&derived.name);

        recommended.text.derived().iter().any(is_automatic).then(|| PlainRule {
            rule: rule.summary(asked, self.coverage(rule)),
            held_out: contest
                .unseen()
                .map(|of| asked.widened(cohort, &of.answers, of.widening).score),
        })
    }

    fn recurrence(&self) -> Vec<Recurrence> {
        let (mut folds, count) = (BTreeMap::<&str, f64>::new(), self.fold_fits.len());
        let chosen = (0..count).filter_map(|fold| self.contest.chosen_in(fold).candidate);
        for name in chosen.flat_map(|own| own.rule.named_columns()) {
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

    fn compared(&self, typed: &Applied, unseen: Option<&Unseen>) -> Comparison {
        let Self { cohort, asked, .. } = *self;
        let instead = |own: &Unseen| own.answers.map(|row, own| own.and(typed.answer(row)));
        let says_yes = |row| typed.answer(row) == Some(true);
        let lead = unseen.map(|own| asked.lead(cohort, &own.answers, says_yes, own.widening));
        Comparison {
            rule: typed.summary(asked, 1.0),
            performance: unseen.map(|own| asked.performance(cohort, &instead(own))),
            lead: lead.map(|lead| lead.by),
            verdict: lead.map(|lead| lead.verdict),
        }
    }

    fn search(&self) -> SearchSummary {
        let (scope, proven_up_to) = (&self.fit.scope, self.fit.proven_up_to());
        let in_folds = self.fold_fits.iter().map(|fit| fit.proven_up_to());
        SearchSummary {
            proven_up_to,
            training_floors: self.fit.floors,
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
