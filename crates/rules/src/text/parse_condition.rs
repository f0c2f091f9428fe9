//! The part of the grammar below a rule: conditions and their arithmetic.

use super::parse::{Parsed, Parser, reads_as};
use super::tokens::{Token, is_reserved};
use super::{MAX_NESTING, MAX_TYPED_CONDITIONS};
use crate::{Condition, Derived, Expression, Operator, Test};

type Comparison = fn(f64) -> Test;

/// Each sign, what it means after a column, and what it means before one.
const SIGNS: [(&str, Comparison, Comparison); 4] = [
    (">", Test::Above, Test::Below),
    ("<=", Test::AtMost, Test::AtLeast),
    ("<", Test::Below, Test::Above),
    (">=", Test::AtLeast, Test::AtMost),
];

impl Parser<'_> {
    /// One condition, or the lower and the upper end of a range.
    pub(super) fn conditions(&mut self) -> Parsed<Vec<Condition>> {
        let (start, left) = (self.next, self.expression(0)?);
        let sign = SIGNS.into_iter().find(|(sign, ..)| self.take(sign));
        match (left, sign) {
            (Expression::Number(cut), Some((sign, _, test))) => self.range(sign, test(cut)),
            (left, _) if left.columns().is_empty() => {
                self.next = start;
                self.fail("expected a column first, as in age > 60")
            }
            (left, Some((_, test, _))) => Ok(vec![self.comparison(left, test)?]),
            (left, None) => Ok(vec![Condition { column: self.named(left), test: self.test()? }]),
        }
    }

    /// What follows `36 <`, which is the `first` test.
    fn range(&mut self, sign: &str, first: Test) -> Parsed<Vec<Condition>> {
        let column = self.expression_of_columns().map(|expression| self.named(expression))?;
        let same_way = |(next, ..): &(&str, _, _)| next[..1] == sign[..1] && self.take(next);
        let (second, place) = (SIGNS.into_iter().find(same_way), self.next);
        let mut tests = vec![first];
        if let Some((_, test, _)) = second {
            tests.insert(usize::from(sign.starts_with('<')), test(self.number()?));
            if tests[0].cut() > tests[1].cut() {
                self.next = place;
                return self.fail("no value lies in this range");
            }
        }
        Ok(tests.into_iter().map(|test| Condition { column: column.clone(), test }).collect())
    }

    /// What follows `left >`: a number, or another column.
    fn comparison(&mut self, left: Expression, test: Comparison) -> Parsed<Condition> {
        let start = self.next;
        let is_operand = match self.peek() {
            Token::Word(word) => !is_reserved(word) || reads_as(self.peek(), "inf"),
            token => !matches!(token, Token::Quoted(_) | Token::End),
        };
        match is_operand.then(|| self.expression(0)).transpose()? {
            Some(Expression::Number(cut)) => {
                Ok(Condition { column: self.named(left), test: test(cut) })
            }
            Some(right) if !right.columns().is_empty() => {
                let both = self.bounded(Expression::binary(Operator::Versus, left, right))?;
                Ok(Condition { column: self.named(both), test: test(0.0) })
            }
            _ => {
                self.next = start;
                self.fail("expected a number, such as 37.5, or a column; labels take = or `in`")
            }
        }
    }

    /// The column that a condition on `expression` asks about.
    fn named(&mut self, expression: Expression) -> String {
        if let Expression::Column(name) = expression {
            return name;
        }
        let derived = Derived::unnamed(expression);
        let name = derived.name.clone();
        self.derived.push(derived);
        name
    }

    fn test(&mut self) -> Parsed<Test> {
        let equal = self.take("=");
        if equal || self.take("!=") {
            let is_number = matches!(self.peek(), Token::Number(_) | Token::Symbol("-"));
            let test = self.level().map(if is_number { Test::Equals } else { Test::Is })?;
            return Ok(if equal { test } else { test.negated() });
        }
        let (is, negate) = (self.take("is"), self.take("not"));
        let test = if self.take("in") {
            let levels = self.list(Self::level)?;
            if levels.len() > MAX_TYPED_CONDITIONS {
                return self.fail(format!("a set can have at most {MAX_TYPED_CONDITIONS} labels"));
            }
            Test::In(levels)
        } else if !is {
            return self.fail(
                "expected >, <=, <, >=, =, !=, `in`, `is missing` or `is present`; \
                 put a name with spaces or signs in `backticks`",
            );
        } else if self.take("present") {
            Test::Present
        } else if ["missing", "blank", "null"].iter().any(|word| self.take(word)) {
            Test::Missing
        } else {
            return self.fail("expected `missing` or `present`; compare with a label by =");
        };
        Ok(if negate { test.negated() } else { test })
    }

    pub(super) fn number(&mut self) -> Parsed<f64> {
        let sign = if self.take("-") { -1.0 } else { 1.0 };
        self.take("+");
        if self.take("inf") {
            return Ok(sign * f64::INFINITY);
        }
        match self.peek() {
            Token::Number(digits) => digits.parse::<f64>().ok(),
            _ => None,
        }
        .map(|value| self.step(sign * value))
        .map_or_else(|| self.fail("expected a number, such as 37.5"), Ok)
    }

    fn level(&mut self) -> Parsed<String> {
        let negative = self.take("-");
        let level = match self.peek() {
            Token::Number(digits) if negative => format!("-{digits}"),
            Token::Quoted(text) | Token::Number(text) if !negative => text.clone(),
            Token::Word(word) if !negative && !is_reserved(word) => word.clone(),
            _ => return self.fail("expected a label in \"quotes\" or a number"),
        };
        Ok(self.step(level))
    }

    pub(super) fn expression_of_columns(&mut self) -> Parsed<Expression> {
        let start = self.next;
        let expression = self.expression(0)?;
        if expression.columns().is_empty() {
            self.next = start;
            return self.fail("expected a column first, as in age > 60");
        }
        Ok(expression)
    }

    fn expression(&mut self, least_precedence: u8) -> Parsed<Expression> {
        let mut left = self.operand()?;
        while let Some(operator) = Operator::ALL.into_iter().find(|operator| {
            operator.precedence() >= least_precedence && self.take(operator.symbol())
        }) {
            let right = self.expression(operator.precedence() + 1)?;
            left = self.bounded(Expression::binary(operator, left, right))?;
        }
        Ok(left)
    }

    fn operand(&mut self) -> Parsed<Expression> {
        if self.take("(") {
            let inner = self.nested(|parser| parser.expression(0))?;
            return self.expect(")").map(|()| inner);
        }
        if self.take("-") {
            return match self.nested(Self::operand)? {
                Expression::Number(value) => Ok(Expression::Number(-value)),
                other => self.bounded(Expression::binary(
                    Operator::Times,
                    Expression::Number(-1.0),
                    other,
                )),
            };
        }
        if matches!(self.peek(), Token::Number(_) | Token::Symbol("+"))
            || reads_as(self.peek(), "inf")
        {
            return self.number().map(Expression::Number);
        }
        self.column_name().map(Expression::Column)
    }

    pub(super) fn column_name(&mut self) -> Parsed<String> {
        let name = match self.peek() {
            Token::Name(name) | Token::Quoted(name) => name.clone(),
            Token::Word(word) if !is_reserved(word) => word.clone(),
            _ => return self.fail("expected a column's name"),
        };
        Ok(self.step(name))
    }

    fn bounded(&self, expression: Expression) -> Parsed<Expression> {
        if expression.depth() > MAX_NESTING { self.too_deep() } else { Ok(expression) }
    }
}
