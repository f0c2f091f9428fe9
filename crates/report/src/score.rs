//! A point score and the price of simplicity, worded once for the page and the terminal.

use thumbrule::results::{Band, Clause, Condition, Estimate, Outcome, Rule, ScoreFigures, Test};
use thumbrule::table::format_number;
use thumbrule::{Form, Metric, Predicate, RulesResult};

use crate::words::{counted, is_checklist, percent, ratio, score, share, with_interval};

/// One line of a card.
pub struct Line {
    pub points: f64,
    pub text: String,
    /// Whether it is a further band of the column above, so that only one of them can hold.
    pub continues: bool,
}

/// The lines of a score. Its cuts on one column become bands, each with all that it earns.
pub fn lines(rule: &Predicate) -> Vec<Line> {
    let clauses = rule.rule().clauses();
    let column = |clause: &Clause| match clause.rule {
        Rule::Condition(of) if of.test.cut().is_some() && rule.compared(of).is_none() => {
            Some(of.column.clone())
        }
        _ => None,
    };
    let mut lines = Vec::new();
    for (at, clause) in clauses.iter().enumerate() {
        let own = column(clause).filter(|_| !is_checklist(rule.rule()));
        let is_kin = |other: &&Clause| own.is_some() && column(other) == own;
        let kin = Vec::from_iter(clauses.iter().filter(is_kin));
        if kin.len() < 2 {
            let points = clause.points.unwrap_or(1.0);
            lines.push(Line { points, text: rule.clause_text(clause), continues: false });
        } else if !clauses[..at].iter().any(|other| is_kin(&other)) {
            lines.extend(bands(rule, &kin));
        }
    }
    lines
}

/// The ranges between the cuts of one column's `clauses`, apart from those that earn nothing.
fn bands(whole: &Predicate, clauses: &[&Clause]) -> Vec<Line> {
    let condition = |clause: &Clause| clause.rule.conditions()[0].clone();
    // Each cut as the test that the values above it meet.
    let upper = |test: Test| if test.met_by_number(f64::INFINITY) { test } else { test.negated() };
    let lowest = |test: &Test| {
        let cut = test.cut().unwrap_or_default();
        if test.met_by_number(cut) { cut } else { cut.next_up() }
    };
    let mut cuts = Vec::from_iter(clauses.iter().map(|clause| upper(condition(clause).test)));
    cuts.sort_by(|a, b| lowest(a).total_cmp(&lowest(b)));
    cuts.dedup();
    let mut lines = Vec::new();
    for at in 0..=cuts.len() {
        let (from, to) = (at.checked_sub(1).map(|at| cuts[at].clone()), cuts.get(at));
        let value = from.as_ref().map_or(f64::NEG_INFINITY, lowest);
        let met = clauses.iter().filter(|clause| condition(clause).test.met_by_number(value));
        let points = (met.filter_map(|clause| clause.points).sum::<f64>() * 1e3).round() / 1e3;
        let ends = from.into_iter().chain(to.cloned().map(Test::negated));
        let end = |test| Rule::Condition(Condition { test, ..condition(clauses[0]) });
        let of = Vec::from_iter(ends.map(end));
        let range = Rule::AtLeast { count: of.len(), of };
        if points != 0.0 {
            let text = whole.clause_text(&range.clauses()[0]);
            lines.push(Line { points, text, continues: !lines.is_empty() });
        }
    }
    lines
}

/// What the totals of `rule` count.
pub fn unit(rule: &Rule) -> &'static str {
    if is_checklist(rule) { "Items" } else { "Points" }
}

/// `3 to 4`, or `3`.
pub fn totals(band: &Band) -> String {
    let [from, to] = [band.from, band.to].map(format_number);
    if from == to { from } else { format!("{from} to {to}") }
}

/// `38% (27 to 51)`
pub fn risk(band: &Band) -> String {
    let Some(risk) = band.risk else { return "unknown".into() };
    format!("{} ({})", percent(risk.score), risk_interval(risk))
}

/// `27 to 51`
pub fn risk_interval(risk: Estimate) -> String {
    let [low, high] = [risk.low, risk.high].map(percent);
    format!("{} to {}", low.trim_end_matches('%'), high.trim_end_matches('%'))
}

/// The AUC, the Brier score and the calibration, as far as they are known.
pub fn grades(of: &ScoreFigures) -> Vec<String> {
    let fine = |value: f64| format!("{value:.3}");
    let auc = of.auc.map(|auc| format!("AUC {}", with_interval(Some(auc), share)));
    let brier = of.brier.zip(of.brier_baseline).map(|(own, baseline)| {
        format!("Brier score {} ({} with one risk for all)", fine(own.score), fine(baseline))
    });
    let calibration = of.calibration.map(|of| {
        let slope = of.slope.map(|slope| format!(", slope {slope:.2}")).unwrap_or_default();
        let events = with_interval(of.observed_to_expected, |value| {
            if value < 10.0 { format!("{value:.2}") } else { ratio(value) }
        });
        format!("calibration: {events} events for each one forecast{slope}")
    });
    let concordance = of.concordance.map(|own| {
        format!("Harrell's C over the whole follow-up {}", with_interval(Some(own), share))
    });
    let first = Vec::from_iter(auc.into_iter().chain(brier)).join(", ");
    let first = Some(first).filter(|line| !line.is_empty());
    [first, concordance, calibration].into_iter().flatten().collect()
}

/// What a result's model is called.
pub fn noun(result: &RulesResult) -> &'static str {
    match result.options.score.map(|score| score.form) {
        None => "rule",
        Some(Form::Points) => "score",
        Some(Form::Checklist) => "checklist",
        Some(Form::Any) => "list",
    }
}

/// What a result's sizes count.
pub fn size_noun(result: &RulesResult) -> &'static str {
    if result.options.score.is_some() { "item" } else { "condition" }
}

/// `F1: this rule 0.700, a score of 8 items 0.740, a black box 0.750`
pub fn price(result: &RulesResult, outcome: &Outcome) -> Option<String> {
    let (metric, reference): (Metric, _) =
        (result.options.search.metric, outcome.reference.as_ref()?);
    let own = format!("{metric}: this {} {}", noun(result), score(metric, outcome.held_out?.score));
    let points = reference.score.zip(reference.score_items).map(|(of, items)| {
        format!(", a score of {} {}", counted(items, "item"), score(metric, of.score))
    });
    let black_box =
        reference.black_box.map(|of| format!(", a black box {}", score(metric, of.score)));
    let aucs = outcome.score.as_ref().and_then(|of| of.auc).zip(reference.black_box_auc);
    let aucs =
        aucs.map(|(own, other)| format!("; AUC {} and {}", share(own.score), share(other.score)));
    let others = String::from_iter(points.into_iter().chain(black_box).chain(aucs));
    (!others.is_empty()).then(|| own + &others)
}

/// What the search for a score did and did not prove.
pub fn proof(result: &RulesResult) -> String {
    let [only] = result.outcomes.as_slice() else { return String::new() };
    let (noun, conditions) = (noun(result), counted(only.conditions, "condition"));
    match only.proven {
        true => format!("proven the most likely {noun} of its size, over {conditions}"),
        false => format!("not proven: the most likely {noun} found over {conditions}"),
    }
}

/// The rows that a result's risk table is from, as they follow "Risk".
pub fn risk_rows(result: &RulesResult) -> &'static str {
    match (result.data.test_rows, result.folds) {
        (0, 0) => "on the training rows",
        (0, _) => "on unseen rows",
        _ => "on the test table",
    }
}
