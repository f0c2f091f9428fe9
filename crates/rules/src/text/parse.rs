use super::tokens::{Token, is_reserved, tokens};
use super::{MAX_NESTING, MAX_TYPED_CONDITIONS, ParseError};
use crate::{Condition, Derived, Expression, Operator, Predicate, Rule, Test};

type Parsed<T> = Result<T, ParseError>;

/// Recursive descent over the tokens of one text.
pub(super) struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token, usize)>,
    next: usize,
    depth: usize,
    conditions: usize,
    derived: Vec<Derived>,
}

impl<'a> Parser<'a> {
    pub(super) fn new(text: &'a str, names: &[&str]) -> Parsed<Self> {
        let tokens = tokens(text, names)?;
        Ok(Self { text, tokens, next: 0, depth: 0, conditions: 0, derived: Vec::new() })
    }

    pub(super) fn predicate(mut self) -> Parsed<Predicate> {
        let rule = self.any()?;
        let mut more = self.take("where");
        while more {
            let name = self.column_name()?;
            if self.derived.iter().any(|derived| derived.name == name) {
                return self.fail(format!("{name} is defined twice"));
            }
            self.expect("=")?;
            let expression = self.expression_of_columns()?;
            self.derived.push(Derived { name, expression });
            more = self.take(",");
        }
        self.finish("expected `and`, `or` or the end of the rule")?;
        if depth(&rule) > MAX_NESTING {
            return self.too_deep();
        }
        Ok(Predicate::new(rule, &self.derived))
    }

    pub(super) fn lone_definition(mut self) -> Parsed<Derived> {
        let named = matches!(self.tokens.get(1), Some((Token::Symbol("="), _)));
        let name = named.then(|| self.column_name()).transpose()?;
        self.take("=");
        let unnamed = Derived::unnamed(self.expression_of_columns()?);
        self.finish("expected +, -, *, / or the end of the definition")?;
        Ok(match name {
            Some(name) => Derived { name, ..unnamed },
            None => unnamed,
        })
    }

    fn any(&mut self) -> Parsed<Rule> {
        let parts = self.separated("or", Self::all)?;
        Ok(joined(1, parts))
    }

    fn all(&mut self) -> Parsed<Rule> {
        let parts = self.separated("and", Self::part)?;
        Ok(joined(parts.len(), parts))
    }

    fn separated(&mut self, by: &str, item: fn(&mut Self) -> Parsed<Rule>) -> Parsed<Vec<Rule>> {
        let mut parts = vec![item(self)?];
        while self.take(by) {
            parts.push(item(self)?);
        }
        Ok(parts)
    }

    fn part(&mut self) -> Parsed<Rule> {
        if self.take("not") {
            self.nested(Self::part).map(Rule::negated)
        } else if self.take("at") {
            self.nested(Self::at_least)
        } else if self.brackets_hold_a_rule() && self.take("(") {
            let rule = self.nested(Self::any)?;
            self.expect(")").map(|()| rule)
        } else {
            self.condition()
        }
    }

    /// Tells `(a > 1 or b > 1)` from the start of `(a + b) / c > 1`, by what follows.
    fn brackets_hold_a_rule(&self) -> bool {
        let mut open = 0_usize;
        for (position, (token, _)) in self.tokens.iter().enumerate().skip(self.next) {
            match token {
                Token::Symbol("(") => open += 1,
                _ if open == 0 => return false,
                Token::Symbol(")") if open == 1 => {
                    return match &self.tokens[position + 1].0 {
                        Token::Symbol(symbol) => ["and", "or", ")", ","].contains(symbol),
                        after => !reads_as(after, "is"),
                    };
                }
                Token::Symbol(")") => open -= 1,
                _ => {}
            }
        }
        true
    }

    fn at_least(&mut self) -> Parsed<Rule> {
        self.expect("least")?;
        let (count, place) = (self.number()?, self.next - 1);
        self.expect("of")?;
        self.expect("(")?;
        let parts = self.separated(",", Self::any)?;
        self.expect(")")?;
        if count.fract() != 0.0 || count < 1.0 || count > parts.len() as f64 {
            self.next = place;
            return self.fail(format!("expected a whole number from 1 to {}", parts.len()));
        }
        Ok(joined(count as usize, parts))
    }

    fn condition(&mut self) -> Parsed<Rule> {
        self.conditions += 1;
        if self.conditions > MAX_TYPED_CONDITIONS {
            return self.fail(format!("a rule can have at most {MAX_TYPED_CONDITIONS} conditions"));
        }
        let column = match self.expression_of_columns()? {
            Expression::Column(name) => name,
            expression => {
                let derived = Derived::unnamed(expression);
                let name = derived.name.clone();
                self.derived.push(derived);
                name
            }
        };
        Ok(Rule::Condition(Condition { column, test: self.test()? }))
    }

    fn test(&mut self) -> Parsed<Test> {
        type Comparison = fn(f64) -> Test;
        let comparisons: [(&str, Comparison); 4] =
            [(">", Test::Above), ("<=", Test::AtMost), ("<", Test::Below), (">=", Test::AtLeast)];
        if let Some((_, test)) = comparisons.iter().find(|(symbol, _)| self.take(symbol)) {
            return self.number().map(test);
        }
        if self.take("=") {
            return self.level().map(Test::Is);
        }
        if self.take("!=") {
            return self.level().map(Test::IsNot);
        }
        if !self.take("is") {
            return self.fail(
                "expected >, <=, <, >=, =, !=, `is missing` or `is present`; \
                 put a name with spaces or signs in `backticks`",
            );
        }
        let negate = self.take("not");
        let test = if self.take("present") {
            Test::Present
        } else if ["missing", "blank", "null"].iter().any(|word| self.take(word)) {
            Test::Missing
        } else {
            return self.fail("expected `missing` or `present`; compare with a label by =");
        };
        Ok(if negate { test.negated() } else { test })
    }

    fn number(&mut self) -> Parsed<f64> {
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

    fn expression_of_columns(&mut self) -> Parsed<Expression> {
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
        if matches!(self.peek(), Token::Number(_)) || reads_as(self.peek(), "inf") {
            return self.number().map(Expression::Number);
        }
        self.column_name().map(Expression::Column)
    }

    fn column_name(&mut self) -> Parsed<String> {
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

    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        // A rule and its arithmetic may each print with `MAX_NESTING` brackets.
        if self.depth > 2 * MAX_NESTING {
            return self.too_deep();
        }
        self.depth += 1;
        let parsed = inner(self);
        self.depth -= 1;
        parsed
    }

    fn too_deep<T>(&self) -> Parsed<T> {
        self.fail(format!("a rule can nest at most {MAX_NESTING} deep"))
    }

    fn peek(&self) -> &Token {
        &self.tokens[self.next].0
    }

    fn step<T>(&mut self, value: T) -> T {
        self.next += 1;
        value
    }

    /// Moves past the keyword or symbol `text`, if it comes next.
    fn take(&mut self, text: &str) -> bool {
        reads_as(self.peek(), text) && self.step(true)
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.take(text) { Ok(()) } else { self.fail(format!("expected `{text}`")) }
    }

    fn finish(&self, problem: &str) -> Parsed<()> {
        if *self.peek() == Token::End { Ok(()) } else { self.fail(problem) }
    }

    fn fail<T>(&self, problem: impl Into<String>) -> Parsed<T> {
        Err(ParseError::new(self.text, self.tokens[self.next].1, problem))
    }
}

fn reads_as(token: &Token, text: &str) -> bool {
    match token {
        Token::Word(word) => word.eq_ignore_ascii_case(text),
        Token::Symbol(symbol) => *symbol == text,
        _ => false,
    }
}

fn joined(count: usize, of: Vec<Rule>) -> Rule {
    match <[Rule; 1]>::try_from(of) {
        Ok([only]) => only,
        Err(of) => Rule::AtLeast { count, of },
    }
}

fn depth(rule: &Rule) -> usize {
    match rule {
        Rule::Condition(_) => 0,
        Rule::AtLeast { of, .. } => 1 + of.iter().map(depth).max().unwrap_or(0),
    }
}
