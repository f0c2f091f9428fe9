use serde::{Deserialize, Serialize};
use thumbrule_table::{Column, Table};

use crate::rule::distinct;
use crate::{ApplyError, Condition, Derived, Expression, Operator, ParseError, Rule};

/// A rule with the definitions of its derived columns: all that it takes to answer a row.
/// It prints, parses and is saved as rule text.
///
/// ```
/// use thumbrule_rules::Predicate;
///
/// let rule: Predicate = "NOT (age < 60 or weight / height <= 0.5)".parse()?;
/// assert_eq!(rule.to_string(), "age >= 60 and weight / height > 0.5");
/// assert_eq!(rule.sources(), ["age", "weight", "height"]);
/// # Ok::<(), thumbrule_rules::ParseError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Predicate {
    rule: Rule,
    derived: Vec<Derived>,
}

impl Predicate {
    /// Joins `rule` with those of the `derived` columns that it uses.
    pub fn new(rule: Rule, derived: &[Derived]) -> Self {
        let definition = |name| derived.iter().find(|column| column.name == name).cloned();
        let derived = rule.columns().into_iter().filter_map(definition).collect();
        Self { rule, derived }
    }

    /// The conditions and how they are joined.
    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// The derived columns that the conditions ask about.
    pub fn derived(&self) -> &[Derived] {
        &self.derived
    }

    /// The definition of the column `name`, if it is derived.
    pub fn definition(&self, name: &str) -> Option<&Derived> {
        self.derived.iter().find(|column| column.name == name)
    }

    /// The two sides of `condition`, if it compares them with each other, as `a > b` does.
    pub fn compared(&self, condition: &Condition) -> Option<[&Expression; 2]> {
        let derived = self.definition(&condition.column)?;
        let Expression::Binary(Operator::Versus, left, right) = &derived.expression else {
            return None;
        };
        let sides = [&**left, &**right];
        let has_columns = sides.iter().all(|side| !side.columns().is_empty());
        (condition.test.cut() == Some(0.0) && has_columns && !derived.is_named()).then_some(sides)
    }

    /// The columns that a table must have, each once, in order of appearance.
    pub fn sources(&self) -> Vec<&str> {
        distinct(self.rule.columns().into_iter().flat_map(|name| self.sources_of(name)))
    }

    /// As [`Self::sources`], but a derived column that has a name of its own goes by that.
    pub fn named_columns(&self) -> Vec<&str> {
        let names = |name| match self.definition(name).filter(|derived| !derived.is_named()) {
            Some(derived) => derived.expression.columns(),
            None => vec![name],
        };
        distinct(self.rule.columns().into_iter().flat_map(names))
    }

    /// The table's columns behind the column `name` of a condition.
    pub fn sources_of<'a>(&'a self, name: &'a str) -> Vec<&'a str> {
        self.definition(name).map_or_else(|| vec![name], |column| column.expression.columns())
    }

    /// The column `name` of a condition: computed if it is derived, else the table's own.
    pub fn column(&self, name: &str, table: &Table) -> Result<Column, ApplyError> {
        match self.definition(name) {
            Some(derived) => derived.compute(table),
            None => Ok(table.column(name)?.clone()),
        }
    }
}

impl From<Rule> for Predicate {
    fn from(rule: Rule) -> Self {
        Self::new(rule, &[])
    }
}

impl From<Predicate> for String {
    fn from(predicate: Predicate) -> Self {
        predicate.to_string()
    }
}

impl TryFrom<String> for Predicate {
    type Error = ParseError;

    fn try_from(text: String) -> Result<Self, ParseError> {
        text.parse()
    }
}
