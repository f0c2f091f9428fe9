//! Seeded tables, and short ways to run the library on them.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use thumbrule::table::{Argument, Mention};
use thumbrule::{
    Column, Message, ReferenceChoice, RulesOptions, RulesResult, Silent, Table, find_rules,
};

pub fn seeded(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

pub fn pick<T: Clone>(random: &mut ChaCha8Rng, items: &[T]) -> T {
    items[random.random_range(0..items.len())].clone()
}

pub fn numbers(name: &str, rows: usize, value: impl FnMut(usize) -> f64) -> Column {
    Column::number(name, (0..rows).map(value).collect::<Vec<f64>>())
}

pub fn labels(name: &str, rows: usize, label: impl FnMut(usize) -> &'static str) -> Column {
    Column::category(name, (0..rows).map(label).map(|label| (!label.is_empty()).then_some(label)))
}

pub fn table(columns: impl IntoIterator<Item = Column>) -> Table {
    Table::new(columns.into_iter().collect()).unwrap()
}

/// `y` is `age > 60 and smoker = "yes"`, but for a share `noise` of the rows.
pub fn clinic(rows: usize, noise: f64, seed: u64) -> Table {
    let mut random = seeded(seed);
    let age: Vec<f64> = (0..rows).map(|_| f64::from(random.random_range(4..9) * 10)).collect();
    let smokes: Vec<bool> = (0..rows).map(|_| random.random_bool(0.6)).collect();
    let word = |yes| if yes { "yes" } else { "no" };
    table([
        numbers("age", rows, |row| age[row]),
        labels("smoker", rows, |row| word(smokes[row])),
        numbers("pulse", rows, |_| random.random_range(50.0..120.0)),
        numbers("lactate", rows, |row| if row % 4 == 0 { f64::NAN } else { random.random() }),
        labels("ward", rows, |_| pick(&mut random, &["A", "B", "C", ""])),
        labels("y", rows, |row| {
            word((age[row] > 60.0 && smokes[row]) != random.random_bool(noise))
        }),
    ])
}

/// `table` with `column` added, in place of any of its name.
pub fn with(table: &Table, column: Column) -> Table {
    let others = table.columns().iter().filter(|other| other.name() != column.name()).cloned();
    Table::new(others.chain([column.clone()]).collect()).unwrap()
}

/// Options for the target `y`, changed by `change`.
pub fn options(change: impl FnOnce(&mut RulesOptions)) -> RulesOptions {
    let mut options = RulesOptions::for_target("y");
    options.search.max_conditions = 3;
    options.reference = ReferenceChoice::None;
    change(&mut options);
    options
}

pub fn fit(table: &Table, change: impl FnOnce(&mut RulesOptions)) -> RulesResult {
    find_rules(table, None, &options(change), &Silent).unwrap()
}

pub fn refusal(table: &Table, change: impl FnOnce(&mut RulesOptions)) -> String {
    find_rules(table, None, &options(change), &Silent).unwrap_err().message().spelt(flag)
}

/// Options much as the command spells them.
pub fn flag(Mention { setting, argument }: &Mention) -> String {
    let value =
        argument.iter().map(|(Argument::Text(value) | Argument::Bare(value))| format!(" {value}"));
    format!("--{}{}", setting.name().replace('_', "-"), value.collect::<String>())
}

pub fn said(notes: &[Message]) -> String {
    notes.iter().map(|note| note.spelt(flag)).collect()
}

pub fn recommended(result: &RulesResult) -> String {
    result.outcomes[0].recommended.as_ref().unwrap().text.to_string()
}

#[track_caller]
pub fn assert_says(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text:?}");
}

#[track_caller]
pub fn assert_near(value: f64, expected: f64, tolerance: f64) {
    assert!(
        (value - expected).abs() <= tolerance,
        "{value} is not within {tolerance} of {expected}"
    );
}

/// `text` with a few pieces cut out, repeated, or replaced by one of `pieces`.
pub fn mutated(random: &mut ChaCha8Rng, text: &str, pieces: &[&str]) -> String {
    let mut chars: Vec<char> = text.chars().collect();
    for _ in 0..random.random_range(1..4) {
        let start = random.random_range(0..=chars.len());
        let end = (start + random.random_range(0..6)).min(chars.len());
        let new: Vec<char> = match random.random_range(0..4) {
            0 => Vec::new(),
            1 => chars[start..end].repeat(2),
            _ => pick(random, pieces).chars().collect(),
        };
        chars.splice(start..end, new);
    }
    chars.into_iter().collect()
}
