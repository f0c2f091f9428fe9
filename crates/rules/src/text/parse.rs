use super::tokens::{Token, tokens};
use super::{MAX_NESTING, MAX_TYPED_CONDITIONS, ParseError};
use crate::rule::WholePoints;
use crate::{Derived, Item, Predicate, Rule};

pub(super) type Parsed<T> = Result<T, ParseError>;

/// Recursive descent over the tokens of one text.
pub(super) struct Parser<'a> {
    text: &'a str,
    tokens: Vec<(Token, usize)>,
    pub(super) next: usize,
    depth: usize,
    conditions: usize,
    pub(super) derived: Vec<Derived>,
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
        Ok(all_of(self.separated("and", Self::part)?.concat()))
    }

    pub(super) fn separated<T>(
        &mut self,
        by: &str,
        item: fn(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut parts = vec![item(self)?];
        while self.take(by) {
            parts.push(item(self)?);
        }
        Ok(parts)
    }

    /// Items with commas between, in brackets.
    pub(super) fn list<T>(&mut self, item: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect("(")?;
        let items = self.separated(",", item)?;
        self.expect(")").map(|()| items)
    }

    /// One rule, or the two ends of a range.
    fn part(&mut self) -> Parsed<Vec<Rule>> {
        let rule = if self.take("not") {
            all_of(self.nested(Self::part)?).negated()
        } else if self.take("at") {
            self.nested(Self::at_least)?
        } else if self.brackets_hold_a_rule() && self.take("(") {
            let rule = self.nested(Self::any)?;
            self.expect(")").map(|()| rule)?
        } else {
            let conditions = self.conditions()?;
            self.conditions += conditions.len();
            if self.conditions > MAX_TYPED_CONDITIONS {
                return self
                    .fail(format!("a rule can have at most {MAX_TYPED_CONDITIONS} conditions"));
            }
            return Ok(conditions.into_iter().map(Rule::Condition).collect());
        };
        Ok(vec![rule])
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
                        after => {
                            !["is", "in", "not", "vs"].iter().any(|word| reads_as(after, word))
                        }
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
        let (place, count) = (self.next, self.number()?);
        if self.take("points") || self.take("point") {
            self.next = place;
            let threshold = self.points()?;
            self.next += 1;
            self.expect("of")?;
            return Ok(Rule::Points { threshold, items: self.list(Self::item)? });
        }
        self.expect("of")?;
        let parts = self.list(Self::any)?;
        if count.fract() != 0.0 || count < 1.0 || count > parts.len() as f64 {
            self.next = place;
            return self.fail(format!("expected a whole number from 1 to {}", parts.len()));
        }
        Ok(joined(count as usize, parts))
    }

    fn item(&mut self) -> Parsed<Item> {
        let points = self.points()?;
        self.expect(":")?;
        Ok(Item { points, rule: self.any()? })
    }

    fn points(&mut self) -> Parsed<f64> {
        let (place, number) = (self.next, self.number());
        let is_short = |p: &f64| (p * WholePoints::FINEST).round() / WholePoints::FINEST == *p;
        number.ok().filter(|points| points.abs() <= 1e9 && is_short(points)).map_or_else(
            || {
                self.next = place;
                self.fail(
                    "expected points, as in `2: age > 60`: up to 1e9, with at most 3 decimals",
                )
            },
            Ok,
        )
    }

    pub(super) fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        // A rule and its arithmetic may each print with `MAX_NESTING` brackets.
        if self.depth > 2 * MAX_NESTING {
            return self.too_deep();
        }
        self.depth += 1;
        let parsed = inner(self);
        self.depth -= 1;
        parsed
    }

    pub(super) fn too_deep<T>(&self) -> Parsed<T> {
        self.fail(format!("a rule can nest at most {MAX_NESTING} deep"))
    }

    pub(super) fn peek(&self) -> &Token {
        &self.tokens[self.next].0
    }

    pub(super) fn step<T>(&mut self, value: T) -> T {
        self.next += 1;
        value
    }

    /// Moves past the keyword or symbol `text`, if it comes next.
    pub(super) fn take(&mut self, text: &str) -> bool {
        reads_as(self.peek(), text) && self.step(true)
    }

    pub(super) fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.take(text) { Ok(()) } else { self.fail(format!("expected `{text}`")) }
    }

    fn finish(&self, problem: &str) -> Parsed<()> {
        if *self.peek() == Token::End { Ok(()) } else { self.fail(problem) }
    }

    pub(super) fn fail<T>(&self, problem: impl Into<String>) -> Parsed<T> {
        Err(ParseError::new(self.text, self.tokens[self.next].1, problem))
    }
}

pub(super) fn reads_as(token: &Token, text: &str) -> bool {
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

fn all_of(parts: Vec<Rule>) -> Rule {
    joined(parts.len(), parts)
}

fn depth(rule: &Rule) -> usize {
    match rule {
        Rule::Condition(_) => 0,
        Rule::AtLeast { of, .. } => 1 + of.iter().map(depth).max().unwrap_or(0),
        Rule::Points { items, .. } => 1 + items.iter().map(|of| depth(&of.rule)).max().unwrap_or(0),
    }
}
