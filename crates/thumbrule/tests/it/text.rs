use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use thumbrule::host::typed_rule;
use thumbrule::results::{Condition, Derived, Expression, Item, Operator, Rule, Test};
use thumbrule::{Metric, Predicate};

use crate::tables::*;

const PIECES: [&str; 50] = [
    "a",
    "b1",
    "é",
    "年",
    "_",
    ".",
    " ",
    "\n",
    "`",
    "``",
    "\"",
    "'",
    "“",
    "”",
    "(",
    ")",
    ",",
    "<",
    ">",
    "=",
    "!",
    "-",
    "+",
    "*",
    "/",
    "≤",
    "\\",
    "0",
    "1",
    "2.5",
    "1e",
    "e9",
    "and",
    " and ",
    " or ",
    "not ",
    "is",
    " is missing",
    "at",
    "at least 2 of (",
    " where ",
    "inf",
    "nan",
    "of",
    " in (",
    " vs ",
    ":",
    " points ",
    "1 < ",
    " > a",
];

fn awkward_text(random: &mut ChaCha8Rng) -> String {
    (0..random.random_range(0..4)).map(|_| pick(random, &PIECES)).collect()
}

fn any_number(random: &mut ChaCha8Rng) -> f64 {
    let any_bits = Some(f64::from_bits(random.random())).filter(|value| !value.is_nan());
    pick(random, &[0.0, -1.5, 0.1, 1e21, -3e-9, f64::NEG_INFINITY, any_bits.unwrap_or(1.0)])
}

fn any_expression(random: &mut ChaCha8Rng, depth: usize) -> Expression {
    let side = |random: &mut ChaCha8Rng| match random.random_range(0..4) {
        0 if depth > 0 => any_expression(random, depth - 1),
        1 => Expression::Number(any_number(random)),
        _ => Expression::Column(awkward_text(random)),
    };
    let operator = pick(
        random,
        &[Operator::Plus, Operator::Minus, Operator::Times, Operator::Over, Operator::Versus],
    );
    let expression = Expression::binary(operator, side(random), side(random));
    if expression.columns().is_empty() { any_expression(random, depth) } else { expression }
}

/// A rule of any shape, with conditions from `condition`.
pub fn any_rule(
    random: &mut ChaCha8Rng,
    depth: usize,
    condition: &impl Fn(&mut ChaCha8Rng) -> Condition,
) -> Rule {
    if depth == 0 || random.random_bool(0.3) {
        return Rule::Condition(condition(random));
    }
    let parts = random.random_range(2..4);
    let of: Vec<Rule> = (0..parts).map(|_| any_rule(random, depth - 1, condition)).collect();
    if random.random_bool(0.2) {
        let item = |rule| Item { points: pick(random, &[1.0, 2.0, 0.1, 0.2, -1.0]), rule };
        let items = of.into_iter().map(item).collect();
        return Rule::Points { threshold: pick(random, &[0.3, 1.0, 2.0, 0.0]), items };
    }
    Rule::AtLeast { count: random.random_range(1..=parts), of }
}

fn any_predicate(random: &mut ChaCha8Rng) -> Predicate {
    let named = Derived { name: "my ratio".into(), expression: any_expression(random, 2) };
    let derived = [named, Derived::unnamed(any_expression(random, 2))];
    let condition = |random: &mut ChaCha8Rng| {
        let (cut, level, name) = (any_number(random), awkward_text(random), awkward_text(random));
        let test = pick(
            random,
            &[
                Test::Above(cut),
                Test::Below(cut),
                Test::In(vec![level.clone(), name.clone()]),
                Test::Is(level),
                Test::Equals("-1.50".into()),
                Test::Missing,
            ],
        );
        let column = pick(random, &[&name, &name, &derived[0].name, &derived[1].name]).clone();
        Condition { column, test: if random.random() { test.negated() } else { test } }
    };
    Predicate::new(any_rule(random, 3, &condition), &derived)
}

#[test]
fn printed_rules_parse_back() {
    let mut random = seeded(1);
    for _ in 0..3000 {
        let rule = any_predicate(&mut random);
        assert_eq!(rule.to_string().parse(), Ok(rule.clone()), "{rule}");
    }
}

#[test]
fn mangled_text_is_refused_or_means_what_it_prints() {
    let mut random = seeded(2);
    let names = table(["a b", "a-", "1", "(", "é."].map(|name| numbers(name, 1, |_| 0.0)));
    let mut accepted = 0;
    for _ in 0..20_000 {
        let text = any_predicate(&mut random).to_string();
        let text = mutated(&mut random, &text, &PIECES);
        for rule in [text.parse(), Predicate::parse_for(&text, &names)].into_iter().flatten() {
            accepted += 1;
            assert_eq!(rule.to_string().parse(), Ok(rule), "{text}");
        }
    }
    assert!(accepted > 1000);
}

#[test]
fn rules_are_read_as_people_type_them() {
    for (typed, printed) in [
        ("a>=1 AND NOT b<2", "a >= 1 and b >= 2"),
        ("a > 1 or b > 2 and c > 3", "a > 1 or (b > 2 and c > 3)"),
        (
            "At Least 2 Of (a ≥ 22; b ≤ 100; c ≠ x)",
            r#"at least 2 of (a >= 22, b <= 100, c != "x")"#,
        ),
        (
            "not at least 2 of (a > 1, b > 1, c > 1, d > 1)",
            "at least 3 of (a <= 1, b <= 1, c <= 1, d <= 1)",
        ),
        ("smoker = “yes” & ward <> ‘B’", r#"smoker = "yes" and ward != "B""#),
        ("a is not missing || b IS NULL", "a is present or b is missing"),
        ("c == 1 or c = -1", "c = 1 or c = -1"),
        ("r IN (n, 'w') and r is not in (2)", r#"r in ("n", "w") and r not in ("2")"#),
        ("not (a + b) in (1, -2)", r#"a + b not in ("1", "-2")"#),
        ("a>b or not 2*a<=b+1", "a > b or 2 * a > b + 1"),
        ("1 < a or 2 >= b", "a > 1 or b <= 2"),
        ("38 >= t > 36 or a > 1", "36 < t <= 38 or a > 1"),
        ("a > 1 and t >= 36 and t < 38", "a > 1 and 36 <= t < 38"),
        ("not 36 < t <= 38", "t <= 36 or t > 38"),
        (
            "at least 4.5 Points of (3: a > 0; -2: b = x and c > 1, +1.5: 1 < d < 2)",
            r#"at least 4.5 points of (3: a > 0, -2: b = "x" and c > 1, 1.5: 1 < d < 2)"#,
        ),
        (
            "not at least 3 points of (3: a > 0, 2: b > 0, 1: c > 0)",
            "at least 4 points of (3: a <= 0, 2: b <= 0, 1: c <= 0)",
        ),
        ("(a + b) ÷ c > −.5", "(a + b) / c > -0.5"),
        ("((a × 2 > 1e3))", "a * 2 > 1000"),
        ("r > 1 where r = a / b, unused = a", "r > 1 where r = a / b"),
    ] {
        assert_eq!(typed.parse::<Predicate>().unwrap().to_string(), printed);
    }
}

#[test]
fn a_tables_own_names_and_labels_need_no_care() {
    let columns =
        ["blood pressure", "capital-gain", "2nd", "a", "b"].map(|name| numbers(name, 1, |_| 0.0));
    let table = with(&table(columns), labels("sex", 1, |_| "Male"));
    let rule = typed_rule("blood pressure<90 or capital-gain>2 or a-b>2 or sex=MALE", &table, &[]);
    let printed = r#"`blood pressure` < 90 or `capital-gain` > 2 or a - b > 2 or sex = "Male""#;
    assert_eq!(rule.unwrap().to_string(), printed);
    let rule = typed_rule("a > blood pressure or sex not in (male, other)", &table, &[]);
    assert_eq!(
        rule.unwrap().to_string(),
        r#"a > `blood pressure` or sex not in ("Male", "other")"#
    );
}

#[test]
fn errors_name_the_place_and_the_cause() {
    for (text, message) in [
        ("", "at its end: expected a column's name"),
        ("a > 1 and", "at its end"),
        ("a > 1,5", "at character 6 (,5)"),
        ("a > \"high\"", "expected a number"),
        ("38 < t < 36", "no value lies"),
        ("a in ()", "expected a label"),
        ("at least 2 points of (a > 1)", "expected points"),
        ("at least 2 points of (0.0001: a > 1)", "at most 3 decimals"),
        ("a = \"x", "never closed"),
        ("1 = a", "expected a column first"),
        ("at least 3 of (a > 1, b > 1)", "from 1 to 2"),
    ] {
        assert_says(&text.parse::<Predicate>().unwrap_err().to_string(), message);
    }
}

#[test]
fn depth_and_length_are_limited() {
    let many = 100_000;
    let refused = |text: String| text.parse::<Predicate>().unwrap_err().to_string();
    for opening in ["(", "not ", "-", "a + ", "a * (", "at least 1 of ("] {
        assert_says(&refused(opening.repeat(many) + "a > 1"), "at most 64 deep");
    }
    assert_says(&refused("a > 1 or ".repeat(many) + "a > 1"), "at most 1000 conditions");
    let deep = "a > 1 or (".repeat(64) + "a > 1" + &")".repeat(64);
    assert_eq!(deep.parse::<Predicate>().unwrap().rule().size(), 65);
}

#[test]
fn metrics_have_names() {
    for name in [
        "f1",
        "f0.5",
        "accuracy",
        "balanced-accuracy",
        "mcc",
        "youden",
        "precision",
        "cost:fp=1,fn=5",
        "net-benefit:0.1",
    ] {
        assert_eq!(name.parse::<Metric>().unwrap().name(), name);
    }
    assert_says(&"cost".parse::<Metric>().unwrap_err(), "cost:fp=1,fn=5");
}
