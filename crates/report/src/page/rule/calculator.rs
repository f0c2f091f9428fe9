//! The calculator: a form, and what its script needs to answer as `predict` does.

use maud::{Markup, html};
use serde_json::json;
use thumbrule::read::{BLANK_MEASUREMENTS, BLANKS};
use thumbrule::results::{Condition, Input, Profile, Verdict};
use thumbrule::{Kind, Predicate, RulesModel};

use super::alarm;
use super::card::{Rates, card};
use super::statement::{claim, condition, letter};
use crate::page::frame::section;

/// A category with more levels offers only those that the rules name.
const MAX_CHOICES: usize = 12;
/// The values of a column of numbers that records a finding.
const FINDING: [&str; 2] = ["0", "1"];
/// In brackets, so that no level passes for it.
const BLANK: &str = "(not known)";

pub fn calculator(model: &RulesModel, verdict: Verdict, rates: Rates) -> Markup {
    let body = html! { .pair.tools { (form(model, verdict, rates)) (card(model, rates)) } };
    html! { @if !model.rules.is_empty() { .using { (section("Use the rule", "", &body)) } } }
}

fn conditions(model: &RulesModel) -> impl Iterator<Item = (&Predicate, &Condition)> {
    let rules = model.rules.iter().map(|step| &step.rule);
    rules.flat_map(|rule| rule.rule().conditions().into_iter().map(move |of| (rule, of)))
}

/// The levels to choose from; `None` where a number is typed.
fn choices<'a>(model: &'a RulesModel, input: &'a Input) -> Option<Vec<&'a str>> {
    let mut levels = Vec::new();
    for (rule, of) in conditions(model) {
        if rule.sources_of(&of.column).contains(&input.name.as_str()) {
            if of.test.cut().is_some() || rule.definition(&of.column).is_some() {
                return None;
            }
            levels.extend(of.test.levels().iter().map(String::as_str));
        }
    }
    if input.levels.len() <= MAX_CHOICES {
        levels.extend(input.levels.iter().map(String::as_str));
    }
    levels.sort_unstable();
    levels.dedup();
    if input.kind != Kind::Number {
        return Some(levels);
    }
    let is_finding = range(model, input) == Some([0.0, 1.0])
        && !levels.is_empty()
        && levels.iter().all(|level| FINDING.contains(level));
    is_finding.then(|| FINDING.to_vec())
}

/// The range of a column of numbers in training.
fn range(model: &RulesModel, input: &Input) -> Option<[f64; 2]> {
    model.rules.iter().find_map(|step| step.profile.ranges.get(&input.name).copied())
}

/// The text that stood beside the numbers in the file, such as `kg` or the `<` of a limit.
fn dressing(input: &Input) -> impl Iterator<Item = &str> {
    let repairs = input.origin.iter().flat_map(|origin| &origin.repairs);
    let dropped = repairs.filter(|(_, to)| to.is_empty()).map(|(from, _)| from.trim());
    dropped.filter(|text| !text.chars().all(|sign| ",.'’)".contains(sign)))
}

/// The column's label and unit: the dictionary's, or else the file's.
fn title(model: &RulesModel, input: &Input) -> String {
    let names = &model.inputs.dictionary;
    let written = dressing(input).find(|text| !text.starts_with(['<', '>', '≤', '≥']));
    let unit =
        written.filter(|_| names.unit(&input.name).is_none()).map(|unit| format!(" ({unit})"));
    names.title(&input.name) + &unit.unwrap_or_default()
}

fn field(model: &RulesModel, at: usize, input: &Input) -> Markup {
    let name = html! { span { (title(model, input)) } };
    let tick = |value: usize, text: &str| {
        html! { label { input type="radio" name={ "field" (at) } value=(value) checked[value == 0]; (text) } }
    };
    let word = |level| match (input.kind, level) {
        (Kind::Number, "1") => "yes",
        (Kind::Number, _) => "no",
        _ => level,
    };
    // A phone's number keyboard may have no minus.
    let is_unsigned = range(model, input).is_some_and(|[low, _]| low >= 0.0);
    match choices(model, input) {
        Some(levels) if levels.len() == 2 && input.levels.len() <= 2 => html! {
            .field role="radiogroup" aria-label=(title(model, input)) {
                (name) .ticks { (tick(2, word(levels[1]))) (tick(1, word(levels[0]))) (tick(0, BLANK)) }
            }
        },
        Some(levels) => html! {
            label.field { (name) select {
                option { (BLANK) }
                @for level in levels { option { (level) } }
                option { "(something else)" }
            } }
        },
        None => html! {
            label.field { (name)
                input type="text" inputmode=[is_unsigned.then_some("decimal")] placeholder=(BLANK) spellcheck="false";
            }
        },
    }
}

/// What the script needs to answer as the model does.
fn program(model: &RulesModel) -> String {
    let step = |step: &thumbrule::results::ClassRule| {
        let (rule, derived) = (step.rule.rule(), step.rule.derived());
        let claim = claim(model, &step.label);
        json!({ "label": step.label, "claim": claim, "rule": rule, "derived": derived })
    };
    let inputs = model.inputs.columns.iter().zip(model.inputs.sources()).map(|(input, source)| {
        let range = range(model, input);
        json!({
            "name": input.name, "levels": choices(model, input), "codes": source.codes,
            "label": model.inputs.dictionary.label(&input.name),
            "dressing": Vec::from_iter(dressing(input).chain(model.inputs.dictionary.unit(&input.name))), "range": range,
            "plausible": range.map(Profile::plausible),
        })
    });
    let program = json!({
        "steps": Vec::from_iter(model.rules.iter().map(step)),
        "otherwise": { "label": model.default, "claim": claim(model, &model.default) },
        "inputs": Vec::from_iter(inputs),
        "others": model.other_than_default().map(|of| json!({ "rule": of.rule(), "derived": of.derived() })),
        "omit": model.omit_missing,
        "blanks": Vec::from_iter(BLANKS.iter().chain(BLANK_MEASUREMENTS).map(|text| text.to_lowercase())),
    });
    program.to_string()
}

fn form(model: &RulesModel, verdict: Verdict, rates: Rates) -> Markup {
    html! {
        form #calculator.panel hidden autocomplete="off" data-program=(program(model))
            data-by=(if rates.score.is_some() { "points" } else if rates.patterns.is_empty() { "step" } else { "pattern" }) {
            h3 { "Calculator" button type="reset" { "Clear" } }
            @for (at, input) in model.inputs.columns.iter().enumerate() { (field(model, at, input)) }
            ul.checks {
                @for (place, (rule, of)) in conditions(model).enumerate() {
                    li { span.letter { (letter(place)) } (condition((rule, &model.inputs.dictionary), of)) em {} }
                }
            }
            output aria-live="polite" { strong {} span {} }
            @if let Some(alarm) = alarm(model, verdict) { p.caution { (alarm) } }
        }
    }
}
