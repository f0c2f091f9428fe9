//! The walk over a rule that every language shares.

use thumbrule_table::format_number;

use super::{Program, Source};
use crate::condition::Meaning;
use crate::rule::WholePoints;
use crate::{Condition, Expression, Operator, Predicate, Rule};

/// How one language spells each piece. A test may be unknown on a blank, as long as
/// [`Self::at_least`] and the language's own "if" take that as not met.
pub(super) trait Dialect {
    /// The signs for equal and unequal numbers.
    const EQUALITY: [&str; 2];

    fn number(&self, source: &Source) -> String;
    fn label(&self, source: &Source) -> String;
    fn is_blank(&self, value: &str, numeric: bool) -> String;
    fn not(&self, test: &str) -> String;
    fn at_least(&self, count: usize, parts: &[String]) -> String;
    /// Whether the points of the tests that hold add up to `needed`.
    fn points(&self, needed: i64, items: &[(i64, String)]) -> String;
    /// Whether a label that is not blank is, or is not, one of the `level`'s spellings.
    fn matches(&self, source: &Source, level: &Level, wanted: bool) -> String;
    /// A blank where `right` is zero.
    fn divide(&self, left: &str, right: &str) -> String;

    /// What the language prints for a `level`, in lower case, that it took for a truth value.
    fn truth_value(&self, _level: &str) -> Option<&'static str> {
        None
    }

    fn constant(&self, value: f64) -> String {
        format_number(value)
    }

    /// A number as an operand of arithmetic in double precision.
    fn operand(&self, number: String) -> String {
        number
    }

    fn compare(&self, value: &str, sign: &str, cut: f64, _is_derived: bool) -> String {
        format!("{value} {sign} {}", self.constant(cut))
    }

    fn compare_columns(&self, left: &str, sign: &str, right: &str) -> String {
        format!("{left} {sign} {right}")
    }
}

/// The texts that count as one level.
pub(super) struct Level {
    /// In lower case if `caseless`.
    pub spellings: Vec<String>,
    pub caseless: bool,
    /// Whether a blank could pass for one of them.
    pub like_blank: bool,
}

pub(super) fn as_number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// A code such as `01` reaches other programs as a number, which they print their own way.
pub(super) fn spellings(level: &str) -> Vec<String> {
    let mut all = vec![level.trim().to_owned()];
    let number = as_number(level).filter(|number| number.abs() < 1e15);
    for spelling in number.iter().flat_map(|&n| [format_number(n), format!("{n:?}")]) {
        all.extend((!all.contains(&spelling)).then_some(spelling));
    }
    all
}

/// Each test in order, with the label that it gives; `None` is no answer.
pub(super) fn branches<'a>(
    dialect: &impl Dialect,
    program: &Program<'a>,
) -> Vec<(String, Option<&'a str>)> {
    let mut branches = Vec::new();
    for &(predicate, label) in &program.steps {
        let writer = Writer { dialect, program, predicate };
        if program.omit_missing {
            let columns = predicate.rule().columns();
            let blanks: Vec<String> = columns.iter().map(|name| writer.is_blank(name)).collect();
            branches.push((writer.join(1, blanks), None));
        }
        branches.push((writer.rule(predicate.rule()), Some(label)));
    }
    branches
}

/// `parts` between brackets, one to a line, each but the first after `before` and each but the
/// last followed by `after`.
pub(super) fn stacked(parts: &[String], [before, after]: [&str; 2], indent: &str) -> String {
    let lines = parts.join(&format!("{after}\n{before}"));
    format!("(\n{indent}{}\n)", lines.replace('\n', &format!("\n{indent}")))
}

/// The items, each written by `write`, with commas between.
pub(super) fn commas<T>(items: impl IntoIterator<Item = T>, write: impl Fn(T) -> String) -> String {
    items.into_iter().map(write).collect::<Vec<_>>().join(", ")
}

/// A string in Python or R. It is plain ASCII, so that it means the same in any encoding.
pub(super) fn escaped(text: impl AsRef<str>) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        ' '..='~' => c.to_string(),
        ..='\u{ffff}' => format!("\\u{:04x}", u32::from(c)),
        _ => format!("\\U{:08x}", u32::from(c)),
    };
    format!("\"{}\"", text.as_ref().chars().map(escape).collect::<String>())
}

struct Writer<'a, D> {
    dialect: &'a D,
    program: &'a Program<'a>,
    predicate: &'a Predicate,
}

impl<D: Dialect> Writer<'_, D> {
    fn rule(&self, rule: &Rule) -> String {
        match rule {
            Rule::Condition(condition) => self.condition(condition),
            Rule::AtLeast { count, of } => {
                self.join(*count, of.iter().map(|part| self.rule(part)).collect())
            }
            Rule::Points { threshold, items } => {
                let WholePoints { needed, points, .. } = WholePoints::new(*threshold, items);
                let tests = items.iter().map(|item| self.rule(&item.rule));
                self.dialect.points(needed, &Vec::from_iter(points.into_iter().zip(tests)))
            }
        }
    }

    fn join(&self, count: usize, mut parts: Vec<String>) -> String {
        match (count, parts.len()) {
            (1, 1) => parts.remove(0),
            _ => self.dialect.at_least(count, &parts),
        }
    }

    fn source<'s>(&'s self, name: &'s str) -> Source<'s> {
        let known = self.program.sources.iter().find(|source| source.name == name);
        known.cloned().unwrap_or(Source { name, numeric: true, ..Source::default() })
    }

    fn is_numeric(&self, name: &str) -> bool {
        self.predicate.definition(name).is_some() || self.source(name).numeric
    }

    fn is_blank(&self, name: &str) -> String {
        let numeric = self.is_numeric(name);
        let value =
            if numeric { self.number(name) } else { self.dialect.label(&self.source(name)) };
        self.dialect.is_blank(&value, numeric)
    }

    fn number(&self, name: &str) -> String {
        match self.predicate.definition(name) {
            Some(derived) => self.expression(&derived.expression),
            None => self.dialect.number(&self.source(name)),
        }
    }

    fn expression(&self, expression: &Expression) -> String {
        let dialect = self.dialect;
        match expression {
            Expression::Column(name) => dialect.operand(dialect.number(&self.source(name))),
            Expression::Number(value) => dialect.operand(dialect.constant(*value)),
            Expression::Binary(operator, left, right) => {
                let (left, right) = (self.expression(left), self.expression(right));
                match operator {
                    Operator::Over => dialect.divide(&left, &right),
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
        let mut spellings = spellings(if caseless { &lower } else { level });
        let is_free =
            |text: &&str| !source.caseless.iter().any(|other| other.eq_ignore_ascii_case(text));
        let truth_value = self.dialect.truth_value(&lower).filter(|_| caseless).filter(is_free);
        spellings.extend(truth_value.map(str::to_owned));
        let mut blanks = self.program.blanks.iter().chain(&source.codes);
        let like_blank = blanks
            .any(|blank| spellings.iter().any(|own| own.to_lowercase() == blank.to_lowercase()));
        Level { spellings, caseless, like_blank }
    }

    fn condition(&self, condition: &Condition) -> String {
        let Condition { column, test } = condition;
        if let Some(sides) = self.predicate.compared(condition) {
            let [left, right] = sides.map(|side| self.expression(side));
            return self.dialect.compare_columns(&left, test.sign(), &right);
        }
        match test.meaning() {
            Meaning::Cut { cut, .. } => self.compare(column, test.sign(), cut),
            Meaning::Among(levels, wanted) => self.among(column, levels, wanted),
            Meaning::Known(false) => self.is_blank(column),
            Meaning::Known(true) => self.dialect.not(&self.is_blank(column)),
        }
    }

    fn compare(&self, column: &str, sign: &str, cut: f64) -> String {
        let is_derived = self.predicate.definition(column).is_some();
        self.dialect.compare(&self.number(column), sign, cut, is_derived)
    }

    fn among(&self, column: &str, levels: &[String], wanted: bool) -> String {
        let source = self.source(column);
        let (mut tests, mut labels) = (Vec::new(), Vec::<Level>::new());
        for level in levels {
            if let Some(number) = as_number(level).filter(|_| self.is_numeric(column)) {
                tests.push(self.compare(column, D::EQUALITY[usize::from(!wanted)], number));
                continue;
            }
            let level = self.level(&source, level);
            match labels.iter_mut().find(|alike| alike.caseless == level.caseless) {
                Some(alike) => {
                    alike.spellings.extend(level.spellings);
                    alike.like_blank |= level.like_blank;
                }
                None => labels.push(level),
            }
        }
        tests.extend(labels.iter().map(|level| self.dialect.matches(&source, level, wanted)));
        self.join(if wanted { 1 } else { tests.len() }, tests)
    }
}
