//! Figures and verdicts, worded once for the page and the terminal.

use thumbrule::results::{
    Change, Comparison, Estimate, Feature, Figure, FloorCheck, FloorStatus, Limit, Performance,
    PlainRule, Rule, Telling, Value, Verdict,
};
use thumbrule::table::format_number;
use thumbrule::{Metric, RulesResult};

pub use thumbrule::table::counted;

/// `value` in `decimals` decimals, or in more where it would pass for 0 or for `whole`.
fn unrounded(value: f64, whole: f64, decimals: usize) -> String {
    let passes = |text: &String| {
        text.parse().is_ok_and(|shown: f64| shown != value && (shown == 0.0 || shown == whole))
    };
    let mut spellings = (decimals..10).map(|decimals| format!("{value:.decimals$}"));
    spellings.find(|text| !passes(text)).unwrap_or(format!("{value:.decimals$}"))
}

/// How a vote of comparisons came to be recommended.
pub const BY_MARGIN: &str =
    "the pairs whose order flips most surely, since no searched rule is clearly better";

/// A whole percentage, with decimals near none or all.
pub fn percent(share: f64) -> String {
    let is_extreme = (0.0 < share && share < 0.02) || (0.98 < share && share < 1.0);
    unrounded(share * 100.0, 100.0, usize::from(is_extreme)) + "%"
}

/// A share in two decimals, or more where it would pass for none or all.
pub fn share(share: f64) -> String {
    unrounded(share, 1.0, 2)
}

/// A ratio in two significant digits, or more from 100 up.
pub fn ratio(ratio: f64) -> String {
    unrounded(ratio, 1.0, usize::from(ratio < 10.0) + usize::from(ratio < 1.0))
}

/// `0.81 (0.76 to 0.86)`, with each number as `spell` writes it.
pub fn with_interval(of: Option<Estimate>, spell: fn(f64) -> String) -> String {
    let text =
        |of: Estimate| format!("{} ({} to {})", spell(of.score), spell(of.low), spell(of.high));
    of.map_or("undefined".into(), text)
}

/// A number of rows, which weights and repeats can make a fraction.
pub fn count(count: f64) -> String {
    match count {
        0.0 | 1.0..1e15 => format!("{count:.*}", usize::from(count.fract() != 0.0)),
        _ => format_number(format!("{count:.2e}").parse().unwrap_or(count)),
    }
}

/// A whole number with its thousands marked.
pub fn grouped(count: usize) -> String {
    match count / 1000 {
        0 => count.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), count % 1000),
    }
}

/// "2.1 billion".
pub fn in_words(count: f64) -> String {
    let names = ["million", "billion", "trillion"];
    let large = |at: usize| {
        Some((count / 1e3_f64.powi(at as i32 + 2), names[at])).filter(|(n, _)| *n >= 1.0)
    };
    match (0..names.len()).rev().find_map(large) {
        Some((1000.0.., _)) => format!("{count:.1e}"),
        Some((count, name)) => format!("{count:.*} {name}", usize::from(count < 10.0)),
        None => grouped(count as usize),
    }
}

/// Whether people read the metric as a cost, where lower is better.
pub fn is_cost(metric: Metric) -> bool {
    matches!(metric, Metric::Cost { .. })
}

/// A score as people read it: a cost as a positive number.
pub fn signed(metric: Metric, score: f64) -> f64 {
    if is_cost(metric) { 0.0 - score } else { score }
}

/// The same for a score with its interval.
pub fn signed_estimate(metric: Metric, of: &Estimate) -> Estimate {
    let [score, a, b] = [of.score, of.low, of.high].map(|value| signed(metric, value));
    Estimate { score, low: a.min(b), high: a.max(b) }
}

/// A score in three decimals.
pub fn score(metric: Metric, score: f64) -> String {
    unrounded(signed(metric, score), 1.0, 3)
}

/// `0.810 (0.760 to 0.860)`
pub fn estimate(metric: Metric, of: &Estimate) -> String {
    with_interval(Some(signed_estimate(metric, of)), |value| unrounded(value, 1.0, 3))
}

/// `always saying yes scores 0.630`, where the baseline flags a share `flagged` of the rows.
pub fn baseline(metric: Metric, value: f64, flagged: f64) -> String {
    let verb = if is_cost(metric) { "costs" } else { "scores" };
    let subject = match flagged {
        0.0 => "always saying no".to_owned(),
        1.0 => "always saying yes".to_owned(),
        _ => format!("flagging {} at random", percent(flagged)),
    };
    format!("{subject} {verb} {}", score(metric, value))
}

/// What the baseline does, where it flags a share `flagged` of the rows.
pub fn baseline_act(flagged: f64) -> &'static str {
    if flagged.fract() == 0.0 { "giving every row the same answer" } else { "flagging at random" }
}

/// How the `own` rule stands against a `typed` one: `leads by 0.050 (0.010 to 0.090)`.
pub fn lead(own: &Performance, typed: &Comparison) -> Option<String> {
    let missed = |of: &Performance| {
        of.floors.iter().find(|floor| !floor.is_met).map(|floor| limit(floor.limit))
    };
    let Estimate { score, low, high } = typed.lead?;
    Some(match (missed(own), missed(typed.performance.as_ref()?)) {
        (Some(own), None) => format!("trails: it misses {own}, and the given rule does not"),
        (None, Some(other)) => format!("leads: the given rule misses {other}"),
        (Some(own), Some(_)) => format!("misses {own}; the given rule falls short too"),
        (None, None) => {
            let (verb, low, high) =
                if score < 0.0 { ("trails", -high, -low) } else { ("leads", low, high) };
            let doubt =
                if typed.verdict == Some(Change::Unclear) { ", which could be chance" } else { "" };
            format!("{verb} by {:.3} ({low:.3} to {high:.3}){doubt}", score.abs())
        }
    })
}

/// `the sensitivity floor of 0.95`
pub fn limit(Limit { figure, share }: Limit) -> String {
    match figure {
        Figure::Sensitivity => format!("the sensitivity floor of {share}"),
        Figure::Specificity => format!("the specificity floor of {share}"),
        Figure::Precision => format!("the PPV floor of {share}"),
        Figure::Flagged => format!("the cap of {share} flagged"),
    }
}

/// The floors that a lone rule kept in training, where they are not those asked for.
pub fn margin(result: &RulesResult) -> Option<String> {
    let [only] = result.outcomes.as_slice() else { return None };
    let kept = only.search.training_floors;
    let limits = Vec::from_iter(Limit::all(kept).map(|of| limit(of).replacen("the", "a", 1)));
    (kept != result.options.search.floors)
        .then(|| format!("trained under {}, to hold on unseen rows", limits.join(" and ")))
}

/// The column that a result's figures are given by.
pub fn by_column(result: &RulesResult) -> &str {
    let options = &result.options;
    options.by.as_deref().or(options.data.time.as_deref()).unwrap_or_default()
}

/// What the unseen rows say of a floor or cap, and how many it would take to show it.
pub fn floor(of: &FloorCheck) -> String {
    let (limit, reached) = (limit(of.limit), reached(of));
    let noun = match of.limit.figure {
        Figure::Sensitivity => "event",
        Figure::Specificity => "non-event",
        Figure::Precision => "flagged row",
        Figure::Flagged => "row",
    };
    let (rows, needed) = (counted(of.rows, noun), of.needed.map(grouped));
    match (of.status, needed) {
        (FloorStatus::Shown, _) => format!("{limit} is met at {reached}, beyond chance"),
        (FloorStatus::Met, Some(needed)) => format!(
            "{limit} is met at {reached}; to show that beyond chance would take about {needed} {noun}s"
        ),
        (FloorStatus::Met, None) => format!("{limit} is met at {reached}, with nothing to spare"),
        (FloorStatus::Missed, _) => format!("{limit} is missed, at {reached}"),
        (FloorStatus::TooFewRows, Some(needed)) => format!(
            "{limit} cannot be shown with {rows} (it reaches {reached}); that takes {needed} without an error"
        ),
        (FloorStatus::TooFewRows, None) => {
            format!("no number of {noun}s can show {limit} (it reaches {reached})")
        }
    }
}

/// How the rule without derived columns does.
pub fn plain(metric: Metric, plain: &PlainRule) -> String {
    let figure = match &plain.held_out {
        Some(unseen) => format!("{} on unseen rows", estimate(metric, unseen)),
        None => format!("{} in training", score(metric, plain.rule.score)),
    };
    format!("{metric} {figure}, with no comparison or arithmetic")
}

/// What must hold of a rule's clauses, such as `at least 2 of these hold`.
pub fn requirement(rule: &Rule) -> String {
    match (rule, rule.clauses().len()) {
        (Rule::Points { threshold, .. }, count)
            if is_checklist(rule) && threshold.fract() == 0.0 =>
        {
            let of = vec![Rule::AtLeast { count: 1, of: Vec::new() }; count];
            requirement(&Rule::AtLeast { count: *threshold as usize, of })
        }
        (Rule::Points { threshold, .. }, _) => {
            format!("the points add up to {} or more", format_number(*threshold))
        }
        (Rule::Condition(_), _) | (Rule::AtLeast { .. }, 1) => "this holds".to_owned(),
        (Rule::AtLeast { count: 1, .. }, _) => "any of these holds".to_owned(),
        (Rule::AtLeast { count, of }, _) if *count < of.len() => {
            format!("at least {count} of these hold")
        }
        (Rule::AtLeast { .. }, 2) => "both of these hold".to_owned(),
        (Rule::AtLeast { .. }, _) => "all of these hold".to_owned(),
    }
}

/// What is wrong, if anything, where the score was set against `baseline`.
pub fn warning(verdict: Verdict, baseline: &str) -> Option<(&'static str, String)> {
    let lead = match verdict {
        Verdict::Holds | Verdict::NotTested => return None,
        Verdict::FloorNotShown => return Some(("Floor not shown", String::new())),
        Verdict::BarelyBetter => "Barely better",
        Verdict::NotClearlyBetter => "Not clearly better",
        Verdict::NoBetter => "No better",
    };
    Some((lead, format!(" than {baseline}")))
}

/// A pattern's value, with a number rounded to `digits` significant digits.
pub fn value(value: &Value, digits: usize) -> String {
    match value {
        Value::Number(number) => {
            let rounded = format!("{number:.*e}", digits - 1).parse().unwrap_or(*number);
            let is_whole = number.abs() >= 10_f64.powi(digits as i32) && number.abs() < 1e15;
            format_number(if is_whole { number.round() } else { rounded })
        }
        Value::Level(level) => level.clone(),
        Value::Blank => "blank".into(),
    }
}

/// A pattern's value and the whole table's, with as many digits as it takes to tell them apart.
/// A level comes with its share of each.
pub fn contrast(of: &Telling) -> [String; 2] {
    if let (Value::Level(level), Some([own, all])) = (&of.value, of.shares) {
        return [format!("{level} {}", percent(own)), percent(all)];
    }
    let digits = match (&of.value, &of.overall) {
        (Value::Number(own), Value::Number(all)) => (own.abs() / (own - all).abs()).log10().ceil(),
        _ => 0.0,
    };
    [&of.value, &of.overall].map(|one| value(one, digits.clamp(1.0, 15.0) as usize + 2))
}

/// A column, with the level that its correlation is of.
pub fn feature_name(feature: &Feature) -> String {
    let level = feature.row_level.as_ref().map(|level| format!(" = {level}")).unwrap_or_default();
    format!("{}{level}", feature.name)
}

/// A false discovery rate.
pub fn fdr(rate: f64) -> String {
    if rate < 0.001 { "<0.001".into() } else { format!("{rate:.3}") }
}

/// The first `shown` names, and how many more there are.
pub fn first_few<'a>(names: impl ExactSizeIterator<Item = &'a str>, shown: usize) -> String {
    let more = names.len().saturating_sub(shown);
    let first = names.take(shown).collect::<Vec<_>>().join(", ");
    if more == 0 { first } else { format!("{first} and {more} more") }
}

/// Whether every item counts once, so that items are counted and points need no mention.
pub fn is_checklist(rule: &Rule) -> bool {
    rule.clauses().iter().all(|clause| clause.points == Some(1.0))
}

/// A limit's figure on unseen rows, never rounded onto the limit.
pub fn reached(of: &FloorCheck) -> String {
    unrounded(of.estimate.score, of.limit.share, 3)
}
