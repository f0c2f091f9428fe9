//! One fit of a score: the search's cards, with a threshold for each margin of the floors.

use std::collections::HashMap;
use std::sync::Arc;

use thumbrule_evidence::{Cohort, Level, Question};
use thumbrule_rules::{Counts, Derived, Floors, Item, Metric, Predicate, Rule};
use thumbrule_search::{Form, Found, Missing, ScoreOptions, Scorecard, ScoredRule, SizeRules};
use thumbrule_table::Monitor;

use super::risk;
use super::totals::{NO_TOTAL, Totals};
use crate::error::Result;
use crate::rules::applied::Applied;
use crate::rules::comparisons::Vote;
use crate::rules::fit::{Fit, Lesson, Scope, Split};
use crate::rules::options::Strategy;

/// The most comparisons of genes in a score; more were no better on public tables.
const VOTERS: usize = 7;

/// A card, set against the table.
struct Tallied {
    card: Scorecard,
    of_rows: Arc<[u8]>,
    /// The training rows at each total that can be cut at.
    levels: Vec<Level>,
    risks: Vec<f64>,
}

/// Where a card says yes, and where it rules in.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub threshold: f64,
    rule_in: f64,
    counts: Counts,
}

impl Lesson<'_> {
    /// The scores of each size, at each margin.
    pub(in crate::rules) fn scores(
        &self,
        options: &ScoreOptions,
        monitor: &dyn Monitor,
    ) -> Result<Vec<Fit>> {
        let search = self.learn(self.options.derives_automatically(), monitor)?;
        if monitor.abandoned() {
            return Ok(Vec::new());
        }
        let derived = search.derived().to_vec();
        let proof_seconds = match self.options.strategy {
            Strategy::Quick => 0.0,
            Strategy::Auto => 0.1,
            Strategy::Exact => 60.0,
        };
        let found = search.scores(options, proof_seconds, monitor);
        let mut known = HashMap::new();
        let tallied = |card| self.tallied(card, options.form, &derived, &mut known);
        let cards: Vec<Tallied> = found.cards.into_iter().map(tallied).collect::<Result<_>>()?;
        let vote = self.vote(VOTERS.min(options.items)).filter(|_| options.form != Form::Any);
        let asked = self.options.question(self.class);
        let margins = self.margins(|floors| {
            let asked = Question { metric: Metric::Sensitivity, floors, ..asked };
            let best = cards.iter().filter_map(|card| asked.threshold(&card.levels));
            Ok(best.filter_map(|(_, counts)| counts.sensitivity()).reduce(f64::max))
        })?;
        let everyone = asked.counts(&self.cohort, self.rows, |_| Some(true));
        let scope = Scope { rule_counts: vec![0.0; options.items], ..self.scope(&search) };
        let fit = |(margin, &floors): (usize, &Floors)| {
            // The folds choose a margin by the rule-out floor alone, so the other always has one.
            let rule_in = margins[margin.max(1).min(margins.len() - 1)].min_specificity;
            let rule_in = rule_in.filter(|_| self.options.may_have_tiers());
            let (mut sizes, mut best) = (Vec::new(), Vec::new());
            for size in 1..=options.items {
                let own = cards.iter().filter(|of| of.card.items.len() == size);
                let cuts = own.filter_map(|of| {
                    Some((of, cut(Question { floors, ..asked }, &of.levels, rule_in)?))
                });
                let score = |cut: &Cut| asked.metric.score(&cut.counts);
                let chosen = cuts.rev().max_by(|a, b| score(&a.1).total_cmp(&score(&b.1)));
                let listed = |(of, cut): (&Tallied, Cut)| {
                    let coverage = (cut.counts.total() / everyone.total() * 1e12).round() / 1e12;
                    ScoredRule::unranked(
                        rule(&of.card, cut.threshold),
                        cut.counts,
                        score(&cut),
                        coverage,
                    )
                };
                sizes.push(SizeRules {
                    size,
                    proven: found.proven,
                    rules: Vec::from_iter(chosen.map(listed)),
                });
                best.push(
                    chosen
                        .map(|(of, cut)| self.applied(of, cut, options.form, &derived))
                        .transpose()?,
                );
            }
            let voted =
                |vote| self.voted(vote, options.form, Question { floors, ..asked }, rule_in);
            best.extend(vote.as_ref().map(voted).transpose()?);
            Ok(Fit {
                margin,
                best,
                scope: scope.clone(),
                ..self.fit(floors, &derived, Found { sizes })
            })
        };
        margins.iter().enumerate().map(fit).collect()
    }

    /// A point for each comparison. It says yes to a majority, unless there are floors to keep.
    fn voted(
        &self,
        vote: &Vote,
        form: Form,
        asked: Question,
        rule_in: Option<f64>,
    ) -> Result<Option<Applied>> {
        /// The log odds of a point, before the rows and the folds correct it.
        const SLOPE: f64 = 1.0;
        let items = Vec::from_iter(vote.conditions().into_iter().map(|condition| (1, condition)));
        let everyone = asked.counts(&self.cohort, self.rows, |_| Some(true));
        let intercept = (everyone.tp / everyone.fp).ln() - SLOPE * items.len() as f64 / 2.0;
        if items.is_empty() {
            return Ok(None);
        }
        let card = Scorecard { items, intercept, slope: SLOPE, loss: 0.0 };
        let own = self.tallied(card, form, &vote.0, &mut HashMap::new())?;
        let threshold = vote.majority() as f64;
        let says_yes = |row: u32| {
            Some(own.of_rows[row as usize])
                .filter(|&total| total != NO_TOTAL)
                .map(|total| f64::from(total) >= threshold)
        };
        let counts = asked.counts(&self.cohort, self.rows, says_yes);
        let chosen = match asked.floors == Floors::default() {
            true => Some(Cut { threshold, rule_in: threshold, counts }),
            false => cut(asked, &own.levels, rule_in),
        };
        chosen.map(|cut| Ok(self.applied(&own, cut, form, &vote.0)?.preferred())).transpose()
    }

    /// `known` has the answers of the items so far, by their text: most recur from size to size.
    fn tallied(
        &self,
        card: Scorecard,
        form: Form,
        derived: &[Derived],
        known: &mut HashMap<String, Vec<Option<bool>>>,
    ) -> Result<Tallied> {
        let (table, omits) = (&self.dataset.table, self.options.search.missing != Missing::NotMet);
        let mut totals = vec![0_u8; table.rows()];
        for (points, rule) in &card.items {
            let (item, text) = (Predicate::new(rule.clone(), derived), rule.to_string());
            if !known.contains_key(&text) {
                let found = item.apply(table)?;
                let rows = found.yes().into_iter().zip(found.covered());
                known.insert(
                    text.clone(),
                    rows.map(|(yes, covered)| (covered || !omits).then_some(yes)).collect(),
                );
            }
            for (total, answer) in totals.iter_mut().zip(&known[&text]) {
                *total = total
                    .saturating_add(answer.map_or(NO_TOTAL, |yes| u8::from(yes) * *points as u8));
            }
        }
        let (cohort, most) = (&*self.cohort, card.items.iter().map(|of| of.0 as usize).sum());
        let mut levels =
            by_total(&totals, most, (cohort, self.rows), |row| self.events[row as usize]);
        let risks = risk::fitted(&in_rows(&levels, cohort), card.intercept, card.slope);
        if form == Form::Any {
            levels = Level::pooled(
                levels.into_iter().map(|of| Level { value: of.value.min(1.0), ..of }),
            );
        }
        levels.retain(|level| level.weight() > 0.0);
        Ok(Tallied { card, of_rows: totals.into(), levels, risks })
    }

    fn applied(&self, of: &Tallied, cut: Cut, form: Form, derived: &[Derived]) -> Result<Applied> {
        let totals = Totals {
            of_rows: of.of_rows.clone(),
            risks: of.risks.clone(),
            threshold: cut.threshold as u8,
            rule_in: cut.rule_in as u8,
            is_graded: form != Form::Any,
        };
        let rule = Predicate::new(rule(&of.card, cut.threshold), derived);
        let applied = Applied::of_score(rule, cut.counts, totals);
        match self.split {
            Split::All => applied.with_rates(
                self.options.question(self.class),
                self.dataset,
                self.options.search.missing,
            ),
            _ => Ok(applied),
        }
    }
}

fn rule(card: &Scorecard, threshold: f64) -> Rule {
    let item =
        |(points, rule): &(u32, Rule)| Item { points: f64::from(*points), rule: rule.clone() };
    Rule::Points { threshold, items: card.items.iter().map(item).collect() }
}

/// The best threshold. Failing one, and given the specificity to `rule_in` with, it is the highest
/// that keeps the other floors, and a second rules in.
pub(super) fn cut(asked: Question, levels: &[Level], rule_in: Option<f64>) -> Option<Cut> {
    let single = |(threshold, counts)| Cut { threshold, rule_in: threshold, counts };
    asked.threshold(levels).map(single).or_else(|| {
        let only = |floors, metric| Question { floors, metric, ..asked }.threshold(levels);
        let out =
            single(only(Floors { min_specificity: None, ..asked.floors }, Metric::Specificity)?);
        let floors = Floors { min_specificity: Some(rule_in?), ..Floors::default() };
        Some(Cut { rule_in: only(floors, Metric::Sensitivity)?.0.max(out.threshold), ..out })
    })
}

/// The weights of those of `rows` that have each total from 0 to `most`.
pub(super) fn by_total(
    totals: &[u8],
    most: usize,
    (cohort, rows): (&Cohort, &[u32]),
    is_event: impl Fn(u32) -> bool,
) -> Vec<Level> {
    let mut levels =
        Vec::from_iter((0..=most).map(|total| Level::of_row(total as f64, false, 0.0)));
    for &row in rows {
        if let Some(level) = levels.get_mut(usize::from(totals[row as usize])) {
            *level = level.with(Level::of_row(0.0, is_event(row), cohort.weight(row)));
        }
    }
    levels
}

/// Sums of weights as the numbers of equal rows that would tell as much.
pub(super) fn in_rows(levels: &[Level], cohort: &Cohort) -> Vec<Level> {
    let unit = cohort.typical_weight(cohort.rows.iter().copied());
    levels
        .iter()
        .map(|of| Level { events: of.events / unit, others: of.others / unit, ..*of })
        .collect()
}
