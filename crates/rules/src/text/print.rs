use std::fmt::{self, Display, Formatter};

use thumbrule_table::format_number;

use super::tokens::is_plain_name;
use crate::{Condition, Derived, Expression, Predicate, Rule, Test};

/// A column's name as rule text.
fn name_text(name: &str) -> String {
    if is_plain_name(name) { name.to_owned() } else { format!("`{}`", name.replace('`', "``")) }
}

impl Display for Test {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let quoted = |level: &str| format!("\"{}\"", level.replace('"', "\"\""));
        match self {
            Self::Above(cut) => write!(f, "> {}", format_number(*cut)),
            Self::AtMost(cut) => write!(f, "<= {}", format_number(*cut)),
            Self::Below(cut) => write!(f, "< {}", format_number(*cut)),
            Self::AtLeast(cut) => write!(f, ">= {}", format_number(*cut)),
            Self::Is(level) => write!(f, "= {}", quoted(level)),
            Self::IsNot(level) => write!(f, "!= {}", quoted(level)),
            Self::Missing => f.write_str("is missing"),
            Self::Present => f.write_str("is present"),
        }
    }
}

impl Display for Condition {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", name_text(&self.column), self.test)
    }
}

impl Display for Rule {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&rule_text(self, &Condition::to_string))
    }
}

fn rule_text(rule: &Rule, condition_text: &dyn Fn(&Condition) -> String) -> String {
    let (count, of) = match rule {
        Rule::Condition(condition) => return condition_text(condition),
        Rule::AtLeast { count, of } => (count, of),
    };
    let Some(word) = joining_word(rule) else {
        let parts: Vec<String> = of.iter().map(|part| rule_text(part, condition_text)).collect();
        return format!("at least {count} of ({})", parts.join(", "));
    };
    let bracketed = |part| match rule_text(part, condition_text) {
        text if joining_word(part).is_some() => format!("({text})"),
        text => text,
    };
    of.iter().map(bracketed).collect::<Vec<_>>().join(word)
}

fn joining_word(rule: &Rule) -> Option<&'static str> {
    match rule {
        Rule::AtLeast { count, of } if of.len() > 1 && *count == of.len() => Some(" and "),
        Rule::AtLeast { count: 1, of } if of.len() > 1 => Some(" or "),
        _ => None,
    }
}

impl Predicate {
    /// One of this rule's conditions as the rule prints it.
    pub fn condition_text(&self, condition: &Condition) -> String {
        match self.definition(&condition.column) {
            Some(derived) if !derived.is_named() => format!("{} {}", derived.name, condition.test),
            _ => condition.to_string(),
        }
    }

    /// A part of this rule as the rule prints it, without the definitions after `where`.
    pub fn part_text(&self, part: &Rule) -> String {
        rule_text(part, &|condition| self.condition_text(condition))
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
