//! A rule in plain words.

use maud::{Markup, html};
use thumbrule::results::{Condition, Rule, Test};
use thumbrule::table::format_number;
use thumbrule::{Predicate, RulesModel};

use crate::words::requirement;

/// A label as a statement about the target: `disease = yes` or `quality > 7`.
pub fn claim(model: &RulesModel, label: &str) -> String {
    let described = model.classes.describe(&model.target, model.class_of(label).unwrap_or(0));
    let quoted = Test::Is(label.into()).to_string();
    described.strip_suffix(&quoted).map_or(described.clone(), |target| format!("{target}= {label}"))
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
                @let (heading, parts) = requirement(step.rule.rule());
                p.say {
                    (if line == 0 { "Predict " } else { "If not, predict " })
                    mark { (claim(model, &step.label)) } " " span { "when " b { (heading) } ":" }
                }
                (list(parts, &mut place))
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

fn list(parts: &[Rule], place: &mut usize) -> Markup {
    html! {
        ul.conditions {
            @for part in parts {
                @if let Rule::Condition(of) = part {
                    li {
                        span.letter { (letter(std::mem::replace(place, *place + 1))) } " "
                        (condition(of))
                    }
                } @else {
                    @let (heading, parts) = requirement(part);
                    li.nested { b { (heading) ":" } (list(parts, place)) }
                }
            }
        }
    }
}

fn definitions(rule: &Predicate) -> Markup {
    html! {
        @for derived in rule.derived().iter().filter(|derived| derived.is_named()) {
            p.small { "where " code { (derived) } }
        }
    }
}

pub fn condition(of: &Condition) -> Markup {
    let number = |cut: &f64| format_number(*cut);
    let (before, value, after) = match &of.test {
        Test::Above(cut) => ("is above ", number(cut), ""),
        Test::AtMost(cut) => ("is ", number(cut), " or less"),
        Test::Below(cut) => ("is below ", number(cut), ""),
        Test::AtLeast(cut) => ("is ", number(cut), " or more"),
        Test::Is(level) => ("is ", format!("“{level}”"), ""),
        Test::IsNot(level) => ("is not ", format!("“{level}”"), ""),
        Test::Missing => ("is ", "unknown".into(), ""),
        Test::Present => ("is ", "known".into(), ""),
    };
    html! { span { b { (of.column) } " " (before) b { (value) } (after) } }
}
