use std::fmt::{self, Display, Formatter};

use thumbrule_table::format_number;

use super::tokens::is_plain_name;
use crate::{Clause, Condition, Derived, Expression, Predicate, Rule, Test};

/// A column's name as rule text.
fn name_text(name: &str) -> String {
    if is_plain_name(name) { name.to_owned() } else { format!("`{}`", name.replace('`', "``")) }
}

impl Test {
    /// The words or the sign before the number or labels.
    pub(crate) fn sign(&self) -> &'static str {
        match self {
            Self::Above(_) => ">",
            Self::AtMost(_) => "<=",
            Self::Below(_) => "<",
            Self::AtLeast(_) => ">=",
            Self::Is(_) | Self::Equals(_) => "=",
            Self::IsNot(_) | Self::Differs(_) => "!=",
            Self::In(_) => "in",
            Self::NotIn(_) => "not in",
            Self::Missing => "is missing",
            Self::Present => "is present",
        }
    }
}

impl Display for Test {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let quoted = |level: &String| format!("\"{}\"", level.replace('"', "\"\""));
        let operand = match self {
            Self::Above(cut) | Self::AtMost(cut) | Self::Below(cut) | Self::AtLeast(cut) => {
                format_number(*cut)
            }
            Self::Is(level) | Self::IsNot(level) => quoted(level),
            Self::Equals(number) | Self::Differs(number) => number.clone(),
            Self::In(levels) | Self::NotIn(levels) => {
                format!("({})", Vec::from_iter(levels.iter().map(quoted)).join(", "))
            }
            Self::Missing | Self::Present => return f.write_str(self.sign()),
        };
        write!(f, "{} {operand}", self.sign())
    }
}

impl Display for Condition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", name_text(&self.column), self.test)
    }
}

impl Display for Rule {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Predicate::from(self.clone()).fmt(f)
    }
}

fn joining_word(rule: &Rule) -> Option<&'static str> {
    match rule {
        Rule::AtLeast { count, of } if of.len() > 1 && *count == of.len() => Some(" and "),
        Rule::AtLeast { count: 1, of } if of.len() > 1 => Some(" or "),
        Rule::AtLeast { .. } | Rule::Condition(_) | Rule::Points { .. } => None,
    }
}

impl Predicate {
    fn column_text(&self, name: &str) -> String {
        let is_arithmetic = self.definition(name).is_some_and(|derived| !derived.is_named());
        if is_arithmetic { name.to_owned() } else { name_text(name) }
    }

    /// One of this rule's conditions as the rule prints it.
    pub fn condition_text(&self, condition: &Condition) -> String {
        match self.compared(condition) {
            Some([left, right]) => format!("{left} {} {right}", condition.test.sign()),
            None => format!("{} {}", self.column_text(&condition.column), condition.test),
        }
    }

    /// One of the clauses of a part of this rule as the rule prints it, without its points.
    pub fn clause_text(&self, clause: &Clause<'_>) -> String {
        let Some([lower, upper]) = clause.range else { return self.part_text(clause.rule) };
        let (low, sign) =
            (lower.test.cut().unwrap_or_default(), lower.test.sign().replace('>', "<"));
        format!("{} {sign} {} {}", format_number(low), self.column_text(&upper.column), upper.test)
    }

    /// A part of this rule as the rule prints it, without the definitions after `where`.
    pub fn part_text(&self, part: &Rule) -> String {
        let word = joining_word(part);
        let text = |clause: &Clause<'_>| {
            let text = self.clause_text(clause);
            // Among alternatives, a range needs no brackets.
            let is_group = joining_word(clause.rule).is_some()
                && (word == Some(" and ") || clause.rule.clauses().len() > 1);
            match clause.points {
                Some(points) => format!("{}: {text}", format_number(points)),
                None if word.is_some() && is_group => format!("({text})"),
                None => text,
            }
        };
        let clauses = || Vec::from_iter(part.clauses().iter().map(text)).join(word.unwrap_or(", "));
        match part {
            Rule::Condition(condition) => self.condition_text(condition),
            Rule::AtLeast { .. } if word.is_some() => clauses(),
            Rule::AtLeast { count, .. } => format!("at least {count} of ({})", clauses()),
            Rule::Points { threshold, .. } => {
                let points = if *threshold == 1.0 { "point" } else { "points" };
                format!("at least {} {points} of ({})", format_number(*threshold), clauses())
            }
        }
    }
}

impl Display for Predicate {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.part_text(self.rule()))?;
        let mut lead = " where";
        for derived in self.derived().iter().filter(|derived| derived.is_named()) {
            write!(f, "{lead} {derived}")?;
            lead = ",";
        }
        Ok(())
    }
}

impl Display for Derived {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.is_named() {
            write!(f, "{} = ", name_text(&self.name))?;
        }
        self.expression.fmt(f)
    }
}

impl Display for Expression {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (operator, left, right) = match self {
            Self::Column(name) => return f.write_str(&name_text(name)),
            Self::Number(value) => return f.write_str(&format_number(*value)),
            Self::Binary(operator, left, right) => (operator, left, right),
        };
        let side = |side: &Self, least: u8| match side {
            Self::Binary(inner, ..) if inner.precedence() < least => format!("({side})"),
            _ => side.to_string(),
        };
        // Floating-point arithmetic is not associative, so `a * (b * c)` keeps its brackets.
        let level = operator.precedence();
        write!(f, "{} {} {}", side(left, level), operator.symbol(), side(right, level + 1))
    }
}
