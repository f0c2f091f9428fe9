//! Figures and verdicts, worded once for the page and the terminal.

use thumbrule::Metric;
use thumbrule::results::{Estimate, Feature, Rule, Telling, Value, Verdict};
use thumbrule::table::format_number;

pub use thumbrule::table::counted;

/// A whole percentage, with a decimal where it would pass for none or all.
pub fn percent(share: f64) -> String {
    let is_extreme = (0.0 < share && share < 0.02) || (0.98 < share && share < 1.0);
    format!("{:.*}%", usize::from(is_extreme), share * 100.0)
}

/// A number of rows, which weights and repeats can make a fraction.
pub fn count(count: f64) -> String {
    format!("{count:.*}", usize::from(count.fract() != 0.0))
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
    format!("{:.3}", signed(metric, score))
}

/// `0.810 (0.760 to 0.860)`
pub fn estimate(metric: Metric, of: &Estimate) -> String {
    let Estimate { score, low, high } = signed_estimate(metric, of);
    format!("{score:.3} ({low:.3} to {high:.3})")
}

/// `always saying yes scores 0.630`
pub fn baseline(metric: Metric, value: f64, says_yes: bool) -> String {
    let (answer, verb) =
        (if says_yes { "yes" } else { "no" }, if is_cost(metric) { "costs" } else { "scores" });
    format!("always saying {answer} {verb} {}", score(metric, value))
}

/// `leads by 0.050 (0.010 to 0.090)`
pub fn lead(lead: Estimate) -> String {
    let Estimate { score, low, high } = lead;
    let (verb, low, high) =
        if score < 0.0 { ("trails", -high, -low) } else { ("leads", low, high) };
    format!("{verb} by {:.3} ({low:.3} to {high:.3})", score.abs())
}

/// What must hold of a rule's clauses, such as `at least 2 of these hold`.
pub fn requirement(rule: &Rule) -> String {
    match (rule, rule.clauses().len()) {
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

/// What to say before "than the baseline", if anything.
pub fn warning(verdict: Verdict) -> Option<&'static str> {
    match verdict {
        Verdict::Holds | Verdict::NotTested => None,
        Verdict::BarelyBetter => Some("Barely better"),
        Verdict::NotClearlyBetter => Some("Not clearly better"),
        Verdict::NoBetter => Some("No better"),
    }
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
    let level = feature.level.as_ref().map(|level| format!(" = {level}")).unwrap_or_default();
    format!("{}{level}", feature.name)
}

/// The first `shown` names, and how many more there are.
pub fn first_few<'a>(names: impl ExactSizeIterator<Item = &'a str>, shown: usize) -> String {
    let more = names.len().saturating_sub(shown);
    let first = names.take(shown).collect::<Vec<_>>().join(", ");
    if more == 0 { first } else { format!("{first} and {more} more") }
}
