//! Rule text: what is printed parses back to the same rule.

mod parse;
mod parse_condition;
mod print;
mod tokens;

use std::str::FromStr;

use thumbrule_table::{Column, Table};

use crate::{Derived, Predicate};
use parse::Parser;

/// The deepest that brackets, `not` and arithmetic may nest in rule text.
pub const MAX_NESTING: usize = 64;
/// The most conditions that a typed rule may have.
pub const MAX_TYPED_CONDITIONS: usize = 1000;

/// Why text is not a rule.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot read the rule {place}: {problem}")]
pub struct ParseError {
    place: String,
    problem: String,
}

impl ParseError {
    fn new(text: &str, offset: usize, problem: impl Into<String>) -> Self {
        let rest: String = text[offset..].chars().take(24).collect();
        let place = match text[..offset].chars().count() {
            _ if rest.is_empty() => "at its end".to_owned(),
            before => format!("at character {} ({rest})", before + 1),
        };
        Self { place, problem: problem.into() }
    }
}

impl FromStr for Predicate {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Parser::new(text, &[])?.predicate()
    }
}

impl FromStr for Derived {
    type Err = ParseError;

    /// Reads `ratio = a / b`, or `a / b` alone.
    fn from_str(text: &str) -> Result<Self, ParseError> {
        Parser::new(text, &[])?.lone_definition()
    }
}

impl Predicate {
    /// Parses text meant for `table`, whose column names then need no backticks.
    pub fn parse_for(text: &str, table: &Table) -> Result<Self, ParseError> {
        parse_for(text, table, Parser::predicate, |rule| has_all(table, &rule.sources()))
    }
}

impl Derived {
    /// Parses a definition meant for `table`, whose column names then need no backticks.
    pub fn parse_for(text: &str, table: &Table) -> Result<Self, ParseError> {
        let fits = |derived: &Self| has_all(table, &derived.expression.columns());
        parse_for(text, table, Parser::lone_definition, fits)
    }
}

fn has_all(table: &Table, names: &[&str]) -> bool {
    names.iter().all(|name| table.get(name).is_some())
}

/// The strict reading wins where it fits the table, so that printed text never changes meaning.
fn parse_for<'a, T>(
    text: &'a str,
    table: &Table,
    parse: impl Fn(Parser<'a>) -> Result<T, ParseError>,
    fits: impl Fn(&T) -> bool,
) -> Result<T, ParseError> {
    let strict = Parser::new(text, &[]).and_then(&parse);
    if strict.as_ref().is_ok_and(fits) {
        return strict;
    }
    let awkward = |name: &&str| !tokens::is_plain_name(name) && text.contains(name);
    let names: Vec<&str> = table.columns().iter().map(Column::name).filter(awkward).collect();
    let lenient = Parser::new(text, &names).and_then(parse);
    if lenient.is_err() && strict.is_ok() { strict } else { lenient }
}
