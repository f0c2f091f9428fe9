//! The walk over a rule that every language shares.

use super::source::single_span;
use super::syntax::{Level, Syntax, as_number, distinct};
use super::{Program, Source};
use crate::condition::Meaning;
use crate::rule::WholePoints;
use crate::{Condition, Expression, Operator, Predicate, Rule};

pub(super) struct Writer<'a, S> {
    pub syntax: &'a S,
    pub program: &'a Program<'a>,
    pub predicate: &'a Predicate,
}

impl<S: Syntax> Writer<'_, S> {
    pub fn rule(&self, rule: &Rule) -> String {
        self.combine(rule, &mut |condition| self.condition(condition))
    }

    /// `rule` with each of its conditions, in order, as `write` has it.
    pub fn combine(&self, rule: &Rule, write: &mut dyn FnMut(&Condition) -> String) -> String {
        match rule {
            Rule::Condition(condition) => write(condition),
            Rule::AtLeast { count, of } => {
                self.join(*count, of.iter().map(|part| self.combine(part, write)).collect())
            }
            Rule::Points { threshold, items } => {
                let WholePoints { needed, points, .. } = WholePoints::new(*threshold, items);
                let tests = items.iter().map(|item| self.combine(&item.rule, write));
                self.syntax.reaches(
                    &self.syntax.sum(&Vec::from_iter(points.into_iter().zip(tests))),
                    needed,
                )
            }
        }
    }

    pub fn join(&self, count: usize, mut parts: Vec<String>) -> String {
        match (count, parts.len()) {
            (1, 1) => parts.remove(0),
            _ => self.syntax.at_least(count, &parts),
        }
    }

    fn source<'s>(&'s self, name: &'s str) -> Source<'s> {
        let known = self.program.sources.iter().find(|source| source.name == name);
        known.cloned().unwrap_or(Source { name, numeric: true, ..Source::default() })
    }

    fn is_numeric(&self, name: &str) -> bool {
        self.predicate.definition(name).is_some() || self.source(name).numeric
    }

    pub fn is_blank(&self, name: &str) -> String {
        let numeric = self.is_numeric(name);
        let value = if numeric { self.number(name) } else { self.syntax.label(&self.source(name)) };
        self.syntax.is_blank(&value, numeric)
    }

    fn number(&self, name: &str) -> String {
        match self.predicate.definition(name) {
            Some(derived) => self.expression(&derived.expression),
            None => self.syntax.number(&self.source(name)),
        }
    }

    fn expression(&self, expression: &Expression) -> String {
        let syntax = self.syntax;
        match expression {
            Expression::Column(name) => syntax.operand(syntax.number(&self.source(name)), false),
            Expression::Number(value) => syntax.operand(syntax.constant(*value), true),
            Expression::Binary(operator, left, right) => {
                let (left, right) = (self.expression(left), self.expression(right));
                match operator {
                    Operator::Over => syntax.divide(&left, &right),
                    Operator::Versus => format!("({left} - {right})"),
                    Operator::Plus | Operator::Minus | Operator::Times => {
                        format!("({left} {} {right})", operator.symbol())
                    }
                }
            }
        }
    }

    fn level(&self, source: &Source, level: &str) -> Level {
        let caseless = source.caseless.contains(&level) && as_number(level).is_none();
        let lower = level.to_lowercase();
        let aliases = source.origin.aliases.iter().filter(|(_, meant)| meant == level);
        let all = source.spellings(level).into_iter().chain(aliases.map(|(cell, _)| cell.clone()));
        let mut spellings =
            distinct(all.map(|text| if caseless { text.to_lowercase() } else { text }));
        let is_free =
            |text: &&str| !source.levels.iter().any(|other| other.eq_ignore_ascii_case(text));
        let could_be_truth = caseless || matches!(&*lower, "true" | "false");
        let truth_value =
            self.syntax.truth_value(&lower).filter(|_| could_be_truth).filter(is_free);
        spellings.extend(truth_value.map(str::to_owned));
        let mut blanks = self.program.blanks.iter().chain(&source.codes);
        let like_blank = blanks
            .any(|blank| spellings.iter().any(|own| own.to_lowercase() == blank.to_lowercase()));
        Level { spellings, caseless, codes: Vec::from_iter(source.as_code(level)), like_blank }
    }

    pub fn condition(&self, condition: &Condition) -> String {
        let Condition { column, test } = condition;
        if let Some(sides) = self.predicate.compared(condition) {
            let [left, right] = sides.map(|side| self.expression(side));
            return self.syntax.compare_columns(&left, test.sign(), &right);
        }
        match test.meaning() {
            Meaning::Cut { cut, low, .. } => {
                self.compare(column, test.sign(), self.span(column, cut)[usize::from(low)])
            }
            Meaning::Among(levels, wanted) => self.among(column, levels, wanted),
            Meaning::Known(false) => self.is_blank(column),
            Meaning::Known(true) => self.syntax.not(&self.is_blank(column)),
        }
    }

    /// The ends of the numbers that stand for `value` in a column.
    fn span(&self, column: &str, value: f64) -> [f64; 2] {
        let is_single =
            self.predicate.definition(column).is_none() && self.source(column).origin.is_single;
        if is_single { single_span(value) } else { [value; 2] }
    }

    fn equals(&self, column: &str, value: f64, wanted: bool) -> String {
        let [low, high] = self.span(column, value);
        let (count, tests) = match wanted {
            _ if low == high => (1, vec![(S::EQUALITY[usize::from(!wanted)], value)]),
            true => (2, vec![(">=", low), ("<=", high)]),
            false => (1, vec![("<", low), (">", high)]),
        };
        self.join(
            count,
            tests.into_iter().map(|(sign, end)| self.compare(column, sign, end)).collect(),
        )
    }

    fn compare(&self, column: &str, sign: &str, cut: f64) -> String {
        let is_derived = self.predicate.definition(column).is_some();
        self.syntax.compare(&self.number(column), sign, cut, is_derived)
    }

    fn among(&self, column: &str, levels: &[String], wanted: bool) -> String {
        let source = self.source(column);
        let (mut tests, mut labels) = (Vec::new(), Vec::<Level>::new());
        for level in levels {
            if let Some(number) = as_number(level).filter(|_| self.is_numeric(column)) {
                tests.push(self.equals(column, number, wanted));
                continue;
            }
            let level = self.level(&source, level);
            match labels.iter_mut().find(|alike| alike.caseless == level.caseless) {
                Some(alike) => {
                    alike.spellings.extend(level.spellings);
                    alike.codes.extend(level.codes);
                    alike.like_blank |= level.like_blank;
                }
                None => labels.push(level),
            }
        }
        tests.extend(labels.iter().map(|level| self.syntax.matches(&source, level, wanted)));
        self.join(if wanted { 1 } else { tests.len() }, tests)
    }
}
