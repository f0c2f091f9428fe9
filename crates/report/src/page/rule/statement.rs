//! A rule in plain words.

use maud::{Markup, html};
use thumbrule::results::{Clause, Condition, Expression, Rule, Test};
use thumbrule::table::format_number;
use thumbrule::{Dictionary, Predicate, RulesModel};

use crate::words::{is_checklist, requirement};

/// The rule that a part belongs to, and what its columns are called.
type Whole<'a> = (&'a Predicate, &'a Dictionary);

/// A label as a statement about the target: `disease = yes` or `quality > 7`.
pub fn claim(model: &RulesModel, label: &str) -> String {
    let described = model.classes.describe(&model.target, model.class_of(label).unwrap_or(0));
    let quoted = format!("{} {}", model.target, Test::Is(label.into()));
    described
        .strip_prefix(&quoted)
        .map_or(described.clone(), |rest| format!("{} = {label}{rest}", model.target))
}

/// What the page calls the condition at `place`.
pub fn letter(place: usize) -> String {
    ('A'..='Z').nth(place).map_or_else(|| (place + 1).to_string(), String::from)
}

pub fn statement(model: &RulesModel) -> Markup {
    let mut place = 0;
    html! {
        .rule {
            @for (line, step) in model.rules.iter().enumerate() {
                @let heading = requirement(step.rule.rule());
                p.say {
                    (if line == 0 { "Predict " } else { "If not, predict " })
                    mark { (claim(model, &step.label)) } " " span { "when " b { (heading) } ":" }
                }
                (list((&step.rule, &model.inputs.dictionary), step.rule.rule(), &mut place))
                (definitions(&step.rule))
            }
            p.say.otherwise {
                (if model.rules.is_empty() { "Always predict " } else { "Otherwise predict " })
                mark { (claim(model, &model.default)) }
            }
            p.small {
                @if model.omit_missing {
                    "A rule gives no answer when one of its values is unknown."
                } @else {
                    "A comparison with an unknown value does not hold."
                }
            }
        }
    }
}

fn list(whole: Whole, rule: &Rule, place: &mut usize) -> Markup {
    let shown = |of: Clause<'_>| of.points.filter(|_| !is_checklist(rule));
    html! { ul.conditions { @for of in rule.clauses() { (line(whole, Clause { points: shown(of), ..of }, place)) } } }
}

fn line(whole: Whole, clause: Clause, place: &mut usize) -> Markup {
    let points = html! {
        @if let Some(points) = clause.points {
            b { (format_number(points)) (if points == 1.0 { " point: " } else { " points: " }) }
        }
    };
    // A part that is nothing but a range takes one line too.
    let range = clause.range.or(match clause.rule.clauses()[..] {
        [only] => only.range,
        _ => None,
    });
    let mut lettered =
        || html! { span.letter { (letter(std::mem::replace(place, *place + 1))) } " " };
    match (range, clause.rule) {
        (Some([lower, upper]), _) => html! {
            li { (lettered()) (lettered()) span { (points) (condition(whole, lower)) " and " (test(&upper.test, None, whole.1.unit(&upper.column))) } }
        },
        (None, Rule::Condition(of)) => {
            html! { li { (lettered()) span { (points) (condition(whole, of)) } } }
        }
        (None, part @ (Rule::AtLeast { .. } | Rule::Points { .. })) => html! {
            li.nested { (points) b { (requirement(part)) ":" } (list(whole, part, place)) }
        },
    }
}

fn definitions(rule: &Predicate) -> Markup {
    html! {
        @for derived in rule.derived().iter().filter(|derived| derived.is_named()) {
            p.small { "where " code { (derived) } }
        }
    }
}

pub fn condition((whole, names): Whole, of: &Condition) -> Markup {
    let (subject, other) = match whole.compared(of) {
        Some(sides) => {
            let [left, right] = sides.map(|side| match side {
                Expression::Column(name) => names.label(name).to_owned(),
                arithmetic => arithmetic.to_string(),
            });
            (left, Some(right))
        }
        None => (names.label(&of.column).to_owned(), None),
    };
    html! { span { b { (subject) } " " (test(&of.test, other, names.unit(&of.column))) } }
}

/// What is asked of a column, with the `other` column in place of a cut.
fn test(test: &Test, other: Option<String>, unit: Option<&str>) -> Markup {
    let unit = unit.map(|unit| format!(" {unit}")).unwrap_or_default();
    let number = |cut: &f64| other.clone().unwrap_or_else(|| format_number(*cut) + &unit);
    let labels =
        || Vec::from_iter(test.levels().iter().map(|level| format!("“{level}”"))).join(", ");
    let (before, value, after) = match test {
        Test::Above(cut) => ("is above ", number(cut), ""),
        Test::AtMost(cut) => ("is ", number(cut), " or less"),
        Test::Below(cut) => ("is below ", number(cut), ""),
        Test::AtLeast(cut) => ("is ", number(cut), " or more"),
        Test::Is(_) => ("is ", labels(), ""),
        Test::IsNot(_) => ("is not ", labels(), ""),
        Test::Equals(number) => ("is ", number.clone(), ""),
        Test::Differs(number) => ("is not ", number.clone(), ""),
        Test::In(_) => ("is one of ", labels(), ""),
        Test::NotIn(_) => ("is none of ", labels(), ""),
        Test::Missing => ("is ", "unknown".into(), ""),
        Test::Present => ("is ", "known".into(), ""),
    };
    html! { (before) b { (value) } (after) }
}
