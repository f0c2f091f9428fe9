//! Columns computed from others by arithmetic.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use thumbrule_table::{Column, Table};

use crate::findings::numbers_of;
use crate::rule::distinct;
use crate::{ApplyError, ParseError};

/// One of the four operations of arithmetic, or a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Operator {
    /// `a + b`
    Plus,
    /// `a - b`
    Minus,
    /// `a * b`
    Times,
    /// `a / b`; a blank where `b` is zero.
    Over,
    /// `a vs b`: as `a - b`, but 0 for equal infinities. Against 0 it is written `a > b`.
    Versus,
}

impl Operator {
    /// All of them.
    pub const ALL: [Self; 5] = [Self::Plus, Self::Minus, Self::Times, Self::Over, Self::Versus];

    /// How rule text writes it.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Plus => "+",
            Self::Minus => "-",
            Self::Times => "*",
            Self::Over => "/",
            Self::Versus => "vs",
        }
    }

    /// Higher binds tighter.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Versus => 0,
            Self::Plus | Self::Minus => 1,
            Self::Times | Self::Over => 2,
        }
    }

    /// The result for one row; NaN is a blank.
    #[inline]
    pub fn apply(self, left: f64, right: f64) -> f64 {
        match self {
            Self::Plus => left + right,
            Self::Versus if left == right => 0.0,
            Self::Minus | Self::Versus => left - right,
            Self::Times => left * right,
            Self::Over if right == 0.0 => f64::NAN,
            Self::Over => left / right,
        }
    }
}

/// Arithmetic on a row's numbers, in double precision. Any blank makes the result a blank.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Expression {
    /// A column of the table.
    Column(String),
    /// A constant.
    Number(f64),
    /// An operation on a left and a right side.
    Binary(Operator, Box<Expression>, Box<Expression>),
}

impl Expression {
    /// `left operator right`.
    pub fn binary(operator: Operator, left: Self, right: Self) -> Self {
        Self::Binary(operator, Box::new(left), Box::new(right))
    }

    /// The columns in use, each once, in order of appearance.
    pub fn columns(&self) -> Vec<&str> {
        match self {
            Self::Column(name) => vec![name],
            Self::Number(_) => Vec::new(),
            Self::Binary(_, left, right) => {
                distinct(left.columns().into_iter().chain(right.columns()))
            }
        }
    }

    fn expanded(&self, derived: &[Derived]) -> Self {
        match self {
            Self::Binary(operator, left, right) => {
                Self::binary(*operator, left.expanded(derived), right.expanded(derived))
            }
            Self::Column(name) => {
                let definition = derived.iter().find(|column| column.name == *name);
                definition.map_or(self, |column| &column.expression).clone()
            }
            Self::Number(_) => self.clone(),
        }
    }

    pub(crate) fn depth(&self) -> usize {
        match self {
            Self::Binary(_, left, right) => 1 + left.depth().max(right.depth()),
            _ => 0,
        }
    }

    fn compute<'t>(&self, table: &'t Table) -> Result<Cow<'t, [f64]>, ApplyError> {
        Ok(match self {
            Self::Column(name) => numbers_of(table.column(name)?)?,
            Self::Number(value) => vec![*value; table.rows()].into(),
            Self::Binary(operator, left, right) => {
                let (left, right) = (left.compute(table)?, right.compute(table)?);
                left.iter().zip(right.iter()).map(|(&a, &b)| operator.apply(a, b)).collect()
            }
        })
    }
}

/// A column defined by arithmetic on the table's own columns.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Derived {
    /// What conditions call it.
    pub name: String,
    /// How it is computed.
    pub expression: Expression,
}

impl Derived {
    /// A column that goes by the text of its expression.
    pub fn unnamed(expression: Expression) -> Self {
        Self { name: expression.to_string(), expression }
    }

    /// `left operator right`, for two columns. With [`Operator::Versus`], a condition that it is
    /// above 0 reads `left > right`.
    pub fn of_pair(left: &str, operator: Operator, right: &str) -> Self {
        let [left, right] = [left, right].map(|name| Expression::Column(name.to_owned()));
        Self::unnamed(Expression::binary(operator, left, right))
    }

    /// Whether it sets two things against each other, so that 0 is its only cut.
    pub fn is_comparison(&self) -> bool {
        matches!(self.expression, Expression::Binary(Operator::Versus, ..))
    }

    /// Whether it has a name of its own, which rule text defines after `where`.
    pub fn is_named(&self) -> bool {
        self.name != self.expression.to_string()
    }

    /// The same column with each of the `earlier` ones that it uses written out.
    pub fn expanded(&self, earlier: &[Self]) -> Result<Self, ParseError> {
        let expression = self.expression.expanded(earlier);
        let name = if self.is_named() { self.name.clone() } else { expression.to_string() };
        // Reading it back holds it to the limits of rule text, in which it will be saved.
        Self { name, expression }.to_string().parse()
    }

    /// Its value in every row of `table`.
    pub fn compute(&self, table: &Table) -> Result<Column, ApplyError> {
        Ok(Column::number(self.name.as_str(), self.expression.compute(table)?.into_owned()))
    }
}
