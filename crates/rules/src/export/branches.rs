//! A program as tests that are tried in order, each with its answer.

use super::syntax::{Syntax, distinct};
use super::writer::Writer;
use super::{Output, Program};
use crate::cases::{fillings, helps};
use crate::condition::Meaning;
use crate::{Condition, Item};

pub(super) struct Branches {
    /// Each test, and its answer.
    pub tried: Vec<(String, String)>,
    pub otherwise: String,
}

pub(super) fn branches(syntax: &impl Syntax, program: &Program) -> Branches {
    let text = |label| syntax.answer(Some(label));
    let decided = |step: usize| match &program.output {
        Output::ByStep(values) => syntax.constant(values[step]),
        Output::DependsOnBlank => text("no"),
        Output::Label | Output::Sum(_) | Output::BySum { .. } => {
            text(program.steps.get(step).map_or(program.default, |step| step.1))
        }
    };
    let (mut tried, mut otherwise) = (Vec::new(), decided(program.steps.len()));
    for (step, &(predicate, _)) in program.steps.iter().enumerate() {
        let writer = Writer { syntax, program, predicate };
        let is_flag = matches!(program.output, Output::DependsOnBlank);
        if program.omit_missing {
            let blanks = predicate.rule().columns().into_iter().map(|name| writer.is_blank(name));
            tried.push((writer.join(1, blanks.collect()), syntax.answer(is_flag.then_some("yes"))));
        }
        let holds = writer.rule(predicate.rule());
        let sum = |items: &[Item]| {
            let term = |item: &Item| (item.points as i64, writer.rule(&item.rule));
            syntax.sum(&Vec::from_iter(items.iter().map(term)))
        };
        match &program.output {
            Output::Sum(items) => otherwise = sum(items),
            Output::BySum { items, values } => otherwise = syntax.pick(&sum(items), values),
            Output::DependsOnBlank if !program.omit_missing => {
                let (filled, only_helps) = filled_rules(&writer);
                if !only_helps {
                    let against = Vec::from_iter(filled.iter().map(|rule| (-1, rule.clone())));
                    let some_fail = syntax.reaches(&syntax.sum(&against), 1 - against.len() as i64);
                    tried.push((writer.join(2, vec![holds.clone(), some_fail]), text("yes")));
                }
                tried.extend([(holds, text("no")), (writer.join(1, filled), text("yes"))]);
            }
            Output::Label | Output::ByStep(_) | Output::DependsOnBlank => {
                tried.push((holds, decided(step)))
            }
        }
    }
    Branches { tried, otherwise }
}

/// The rule under each way of filling its blanks, and whether a value can only help it to hold.
fn filled_rules<S: Syntax>(writer: &Writer<S>) -> (Vec<String>, bool) {
    let rule = writer.predicate.rule();
    let asks_blank = |condition: &Condition| matches!(condition.test.meaning(), Meaning::Known(_));
    let only_helps =
        !rule.conditions().into_iter().any(asks_blank) && !helps(rule).contains(&false);
    let all = distinct(fillings(rule, &vec![true; rule.size()]));
    let is_outdone = |own: &Vec<bool>| {
        only_helps
            && all.iter().any(|other| other != own && own.iter().zip(other).all(|(a, b)| a <= b))
    };
    let filled = |filling: &Vec<bool>| {
        let mut fills = filling.iter();
        writer.combine(rule, &mut |condition| match fills.next() == Some(&true) {
            fill if asks_blank(condition) => format!("(1 {} {})", S::EQUALITY[0], u8::from(fill)),
            true => writer
                .join(1, vec![writer.condition(condition), writer.is_blank(&condition.column)]),
            false => writer.condition(condition),
        })
    };
    (all.iter().filter(|filling| !is_outdone(filling)).map(filled).collect(), only_helps)
}
