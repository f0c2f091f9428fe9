//! The risk table of a score, and how its risks hold on unseen rows.

use thumbrule_evidence::{Answers, Candidate, Cohort, Contest, Fold, Forecasts, Level, Question};
use thumbrule_rules::{Floors, Predicate, Rule};
use thumbrule_table::Table;

use super::fit::by_total;
use super::result::{Band, ScoreFigures, ScoreItem};
use super::risk;
use super::table::RiskTable;
use super::totals::Totals;
use crate::error::Result;
use crate::model::ScoreModel;
use crate::rules::applied::Applied;

/// The chosen score of a contest, with those of its folds.
pub(crate) struct ScoreFits<'a> {
    contest: &'a Contest<'a, Applied>,
    cohort: &'a Cohort,
    folds: &'a [Fold],
    asked: Question,
    rule: &'a Predicate,
    totals: &'a Totals,
    /// The risk at each total, as the model keeps it.
    risks: Vec<f64>,
}

impl<'a> ScoreFits<'a> {
    /// `None` unless the contest chose a score.
    pub fn new(
        contest: &'a Contest<'a, Applied>,
        (cohort, folds): (&'a Cohort, &'a [Fold]),
        asked: Question,
    ) -> Option<Self> {
        let chosen = contest.chosen().candidate?;
        let (rule, totals) = (&chosen.rule, chosen.totals.as_ref()?);
        let own = Self { contest, cohort, folds, asked, rule, totals, risks: Vec::new() };
        let alike = |fold: usize, row: u32| own.alike_in(fold)?.risk(row);
        let slope = Forecasts::of_folds((cohort, asked.event), folds, alike).calibration().slope;
        let levels = own.training_levels(totals, &cohort.rows);
        Some(Self { risks: risk::tempered(&totals.risks, &levels, slope.unwrap_or(1.0)), ..own })
    }

    pub fn model(&self) -> ScoreModel {
        let rule_in = self.totals.has_tiers().then_some(self.totals.rule_in.into());
        ScoreModel { risks: self.risks.clone(), rule_in }
    }

    /// The score that a fold fitted with the size and margin of the final one.
    fn alike_in(&self, fold: usize) -> Option<&'a Totals> {
        self.contest.entry_in(fold, self.contest.place()).candidate?.totals.as_ref()
    }

    fn training_levels(&self, of: &Totals, rows: &[u32]) -> Vec<Level> {
        let is_event = |row| self.cohort.class(row) == self.asked.event;
        by_total(&of.of_rows, of.risks.len() - 1, (self.cohort, rows), is_event)
    }

    fn risk(&self, row: u32) -> Option<f64> {
        self.risks.get(usize::from(self.totals.total(row)?)).copied()
    }

    /// The risks of the rows behind the headline, which rise with their points.
    pub fn unseen_risks(&self) -> Option<Forecasts<'a>> {
        let of = (self.cohort, self.asked.event);
        let in_fold = |fold: usize, row: u32| {
            let entry = self.contest.chosen_in(fold);
            let totals = entry.candidate.and_then(|own| own.totals.as_ref());
            totals.map_or(entry.training.always(true).precision(), |totals| totals.risk(row))
        };
        match self.cohort.test_rows.as_slice() {
            [] => self.folds.first().map(|_| Forecasts::of_folds(of, self.folds, in_fold)),
            rows => Some(Forecasts::of_rows(of, rows, |row| self.risk(row))),
        }
    }

    /// Unseen rows with their totals. A fold's score has its own items, so its held-out rows take
    /// the total of the final score that stands as high among the training rows.
    fn unseen_totals(&self, rows: &[u32]) -> Forecasts<'a> {
        let of = (self.cohort, self.asked.event);
        if self.folds.is_empty() || !self.cohort.test_rows.is_empty() {
            return Forecasts::of_rows(of, rows, |row| self.totals.total(row).map(f64::from));
        }
        let tops = shares_up_to(&self.training_levels(self.totals, rows));
        let matched = |(at, fold): (usize, &Fold)| {
            let own = self.alike_in(at)?;
            let own_tops = shares_up_to(&self.training_levels(own, &fold.train));
            let middles = [0.0].iter().chain(&own_tops).zip(&own_tops).map(|(a, b)| a.midpoint(*b));
            let total = |middle: f64| tops.partition_point(|&top| top < middle).min(tops.len() - 1);
            Some((own, Vec::from_iter(middles.map(|middle| total(middle) as f64))))
        };
        let matched: Vec<_> = self.folds.iter().enumerate().map(matched).collect();
        Forecasts::of_folds(of, self.folds, |fold, row| {
            let (own, totals) = matched[fold].as_ref()?;
            totals.get(usize::from(own.total(row)?)).copied()
        })
    }

    /// Whether each row behind the headline is ruled in.
    fn ruled_in(&self) -> Option<Answers<Option<bool>>> {
        let says = |of: Option<&Applied>, row: u32| match of.and_then(|of| of.totals.as_ref()) {
            Some(totals) => totals.total(row).map(|total| total >= totals.rule_in),
            None => Some(false),
        };
        let in_fold = |fold: usize| {
            let chosen = self.contest.chosen_in(fold).candidate;
            self.folds[fold].test.iter().map(move |&row| says(chosen, row))
        };
        match self.cohort.test_rows.as_slice() {
            [] => self.folds.first().map(|_| Answers::of_folds(self.folds, in_fold)),
            rows => Some(Answers::of_rows(rows, |row| says(self.contest.chosen().candidate, row))),
        }
    }

    /// `widening` is that of the answers behind the headline.
    pub fn figures(&self, widening: f64) -> ScoreFigures {
        let Self { cohort, totals, asked, .. } = *self;
        let rows = if cohort.test_rows.is_empty() { &cohort.rows } else { &cohort.test_rows };
        let own =
            |&row: &u32| Some((f64::from(totals.total(row)?), cohort.weight(row), self.risk(row)));
        let table = RiskTable {
            cohort,
            rows: rows.iter().filter_map(own).collect(),
            unseen: self.unseen_totals(rows),
            most: Some((totals.risks.len() - 1) as f64),
        };
        let cuts = [totals.threshold, totals.rule_in].map(f64::from);
        let mut figures = figures(self.rule, table.bands(&cuts), self.unseen_risks(), widening);
        if totals.has_tiers() {
            let floors =
                Floors { min_specificity: asked.floors.min_specificity, ..Floors::default() };
            let check = |answers| Question { floors, ..asked }.widened(cohort, &answers, widening);
            figures.rule_in_floor = self.ruled_in().and_then(|answers| check(answers).floors.pop());
            figures.tiers = table.starting_at(&[0.0, cuts[0], cuts[1]]);
        }
        figures
    }
}

/// The figures of a score that was not learned from `table`; `None` for any other rule.
pub(crate) fn of_given(
    rule: &Applied,
    model: Option<&ScoreModel>,
    table: &Table,
    (cohort, event): (&Cohort, usize),
) -> Result<Option<ScoreFigures>> {
    let (Some(points), Rule::Points { threshold, .. }) =
        (rule.rule.apply(table)?.points(), rule.rule.rule())
    else {
        return Ok(None);
    };
    let total = |row: u32| rule.answer(row).map(|_| points[row as usize]);
    let risk = |row: u32| model?.risk(total(row)?);
    let own = |&row: &u32| Some((total(row)?, cohort.weight(row), risk(row)));
    let table = RiskTable {
        cohort,
        rows: cohort.rows.iter().filter_map(own).collect(),
        unseen: Forecasts::of_rows((cohort, event), &cohort.rows, total),
        most: model.map(|model| (model.risks.len() - 1) as f64),
    };
    let rule_in = model.and_then(|model| model.rule_in).map(f64::from);
    let bands = table.bands(&[*threshold, rule_in.unwrap_or(*threshold)]);
    let risks = model.map(|_| Forecasts::of_rows((cohort, event), &cohort.rows, risk));
    Ok(Some(ScoreFigures {
        auc: table.unseen.auc(1.0),
        concordance: table.unseen.concordance(1.0),
        tiers: rule_in.map_or(Vec::new(), |rule_in| table.starting_at(&[0.0, *threshold, rule_in])),
        ..figures(&rule.rule, bands, risks, 1.0)
    }))
}

fn figures(
    rule: &Predicate,
    bands: Vec<Band>,
    risks: Option<Forecasts>,
    widening: f64,
) -> ScoreFigures {
    let (items, threshold) = ScoreItem::all_of(rule);
    let rate = risks.as_ref().and_then(|risks| risks.rate(|_| true));
    let risks = risks.filter(|_| rate.is_some());
    ScoreFigures {
        items,
        threshold,
        bands,
        tiers: Vec::new(),
        rule_in_floor: None,
        auc: risks.as_ref().and_then(|risks| risks.auc(widening)),
        concordance: risks.as_ref().and_then(|risks| risks.concordance(widening)),
        brier: risks.as_ref().map(|risks| risks.brier(widening)),
        brier_baseline: rate.map(|rate| rate.score * (1.0 - rate.score)),
        calibration: risks.as_ref().map(Forecasts::calibration),
    }
}

/// The share of the weight at or below each level.
fn shares_up_to(levels: &[Level]) -> Vec<f64> {
    let (all, mut below) = (levels.iter().map(|level| level.weight()).sum::<f64>(), 0.0);
    let up_to = |level: &Level| {
        below += level.weight();
        below / all
    };
    levels.iter().map(up_to).collect()
}
