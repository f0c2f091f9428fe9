use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use thumbrule_rules::{Condition, Predicate, Rule, Test};
use thumbrule_table::{
    Categories, Column, Kind, Message, Setting, Table, Values, format_number, listed, message,
};

use super::conform::find_label;
use super::event::{NO_AND_YES, evident_event};
use super::horizon::FollowUpOptions;
use crate::error::{Error, Result};

/// A target of more distinct integers than this is a number.
const MAX_INTEGER_CLASSES: usize = 20;
/// The most classes that a target of labels may have.
const MAX_CLASSES: usize = 100;
/// The classes of a target, and how a cell is put in one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Classes {
    /// The labels, as the user spelt them.
    pub labels: Vec<String>,
    /// Which of two labels is the event; `None` with three or more.
    pub event: Option<usize>,
    by: Sorting,
    /// The labels that make up the event, where they are several.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    members: Vec<String>,
    /// Where the target is a status, by what time the event counts.
    #[serde(default, skip_serializing_if = "FollowUpOptions::is_unset")]
    pub follow_up: FollowUpOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Sorting {
    /// Each label is a class.
    Label,
    /// The event's label or labels, against all others.
    Event,
    /// The only label, against the blanks.
    Flag,
    /// The event's label is a condition, such as `> 7`.
    Condition,
}

/// Whether a column of numbers is a set of classes.
pub(super) fn holds_classes(column: &Column) -> bool {
    let Values::Number(numbers) = column.values() else { return false };
    let (mut seen, mut whole) = (HashSet::new(), true);
    (0..numbers.len()).map(|row| numbers.get(row)).filter(|value| !value.is_nan()).all(|value| {
        whole &= value.fract() == 0.0;
        seen.insert((value + 0.0).to_bits());
        seen.len() <= if whole { MAX_INTEGER_CLASSES } else { 2 }
    })
}

impl Classes {
    /// The classes of `column`. The event is `positive`; else the one that the
    /// labels themselves point to; else the rarer class.
    pub(crate) fn learn(column: &Column, positive: Option<&str>) -> Result<Self> {
        let name = column.name();
        let fail = |problem: Message| Err(Error::Data(message!("the target {name:?} {}", problem)));
        if column.kind() == Kind::Date {
            return fail("holds dates; name a column of classes".into());
        }
        let (labels, rows) = occurring_labels(column);
        if labels.is_empty() {
            return fail("is blank in every row".into());
        }
        let Some(positive) = positive else {
            return match column.values() {
                Values::Number(numbers) if !holds_classes(column) => {
                    let cut = format_number(numbers.written(typical_cut(&numbers.to_f64())));
                    let example = Setting::Positive.to(format!("> {cut}"));
                    fail(message!("is a number; say which values are the event, as in {}", example))
                }
                _ if labels.len() > MAX_CLASSES || column.kind() == Kind::Text => fail(message!(
                    "has {} labels, too many to be classes; name the event with {}",
                    labels.len(),
                    Setting::Positive
                )),
                _ => Ok(Self::with_evident_event(labels, &rows)),
            };
        };
        if let Some(event) = find_label(&labels, positive) {
            return Ok(match labels.len() {
                2 => Self::new(labels, Some(event), Sorting::Label),
                1 if column.blanks() > 0 => {
                    Self { by: Sorting::Flag, ..Self::against_rest(&labels[0]) }
                }
                _ => Self::against_rest(&labels[event]),
            });
        }
        if let Some(members) = several_labels(&labels, positive) {
            let event = members.join(" or ");
            let labels = vec![format!("neither {}", members.join(" nor ")), event];
            return Ok(Self { members, ..Self::new(labels, Some(1), Sorting::Event) });
        }
        match condition(positive.trim().strip_prefix(name).unwrap_or(positive)) {
            Some(test) => {
                let labels = vec![test.clone().negated().to_string(), test.to_string()];
                Ok(Self::new(labels, Some(1), Sorting::Condition))
            }
            None => fail(message!("has no label {positive:?}; it holds {}", listed(&labels))),
        }
    }

    /// The classes of a status. Its event is never guessed from how rare it is: `2` is usually
    /// death beside `1`, and the labels that are not the event mean censoring.
    pub(crate) fn of_status(
        column: &Column,
        positive: Option<&str>,
        follow_up: &FollowUpOptions,
    ) -> Result<Self> {
        let (name, mut labels) = (column.name(), occurring_labels(column).0);
        let fail = |problem: Message| Err(Error::Data(message!("the target {name:?} {}", problem)));
        let mut competing = Vec::new();
        for label in &follow_up.competing {
            let own = find_label(&labels, label).map(|at| vec![labels[at].clone()]);
            let Some(own) = own.or_else(|| several_labels(&labels, label)) else {
                return fail(message!(
                    "has no label {label:?} to compete; it holds {}",
                    listed(&labels)
                ));
            };
            competing.extend(own);
        }
        let all = listed(&labels);
        labels.retain(|label| !competing.contains(label));
        let are_numbers = labels.iter().all(|label| label.parse::<f64>().is_ok());
        // In a column of this name, some write 1 for an event and some for its absence.
        let is_ambiguous = ["cens", "cnsr"].iter().any(|part| name.to_lowercase().contains(part));
        let evident = match labels.len() {
            _ if is_ambiguous => None,
            1 => (labels[0] != "0").then_some(0),
            2 => evident_event(&labels).or(are_numbers.then_some(1)),
            _ => None,
        };
        let Some(positive) = positive.or(evident.map(|event| labels[event].as_str())) else {
            return fail(message!(
                "holds {all}; name the event with {}, and any outcome that rules it out with {}",
                Setting::Positive,
                Setting::Competing
            ));
        };
        let classes = Self::learn(column, Some(positive))?;
        let events =
            classes.members.iter().chain(classes.event.map(|event| &classes.labels[event]));
        if let Some(label) = events.clone().find(|label| competing.contains(label)) {
            return fail(message!("cannot have {label:?} as the event and as a competing outcome"));
        }
        Ok(Self { follow_up: FollowUpOptions { competing, ..follow_up.clone() }, ..classes })
    }

    fn new(labels: Vec<String>, event: Option<usize>, by: Sorting) -> Self {
        Self { labels, event, by, members: Vec::new(), follow_up: FollowUpOptions::default() }
    }

    fn against_rest(label: &str) -> Self {
        let labels = vec![format!("not {label}"), label.to_owned()];
        Self::new(labels, Some(1), Sorting::Event)
    }

    fn with_evident_event(mut labels: Vec<String>, rows: &[usize]) -> Self {
        let places = |pair: &[&str; 2]| pair.map(|label| find_label(&labels, label));
        let event = match labels.len() {
            1 => NO_AND_YES.iter().find_map(|pair| match places(pair) {
                [Some(_), None] => Some((1, pair[1])),
                [None, Some(_)] => Some((0, pair[0])),
                _ => None,
            }),
            2 => {
                let event = evident_event(&labels).unwrap_or(usize::from(rows[1] <= rows[0]));
                return Self::new(labels, Some(event), Sorting::Label);
            }
            _ => None,
        };
        // A lone "no" or "yes" implies its partner, so that a rule can be scored on it.
        labels.extend(event.map(|(_, partner)| partner.to_owned()));
        Self::new(labels, event.map(|(event, _)| event), Sorting::Label)
    }

    /// These classes and, where each label is a class, any new ones that `column` has.
    pub(crate) fn with_labels_of(&self, column: &Column) -> Self {
        let mut all = self.clone();
        for label in occurring_labels(column).0 {
            if self.by == Sorting::Label && find_label(&all.labels, &label).is_none() {
                all.labels.push(label);
                all.event = None;
            }
        }
        all
    }

    /// A note if a blank target is a class.
    pub(crate) fn note_on_blanks(&self) -> Option<Message> {
        let rest = &self.labels[0];
        (self.by == Sorting::Flag).then(|| message!("A blank target counts as {rest:?}."))
    }

    /// The classes that get a rule: the event, or else every one.
    pub(crate) fn with_rules(&self) -> Vec<usize> {
        self.event.map_or_else(|| (0..self.labels.len()).collect(), |event| vec![event])
    }

    /// A class as a statement about the column `target`: `disease = "yes"` or `quality > 7`.
    pub fn describe(&self, target: &str, class: usize) -> String {
        let label = match self.by {
            Sorting::Condition => format!("{target} {}", self.labels[class]),
            Sorting::Event if class == 1 && !self.members.is_empty() => {
                format!("{target} {}", Test::In(self.members.clone()))
            }
            _ => format!("{target} {}", Test::Is(self.labels[class].clone())),
        };
        self.follow_up.describe().map_or(label.clone(), |horizon| format!("{label} {horizon}"))
    }

    /// Whether the labels and the event fit together, as a saved file's may not.
    pub(crate) fn is_sound(&self) -> bool {
        match (self.event, self.by) {
            (None, by) => {
                by == Sorting::Label
                    && self.follow_up.is_unset()
                    && (1..=MAX_CLASSES).contains(&self.labels.len())
            }
            (Some(event), _) if event > 1 || self.labels.len() != 2 => false,
            (Some(_), Sorting::Label) => true,
            (Some(event), Sorting::Event | Sorting::Flag) => event == 1,
            (Some(event), Sorting::Condition) => event == 1 && condition(&self.labels[1]).is_some(),
        }
    }

    /// Each row's class, or [`Categories::BLANK`].
    pub fn encode(&self, column: &Column) -> Result<Vec<u32>> {
        let is_condition = self.by == Sorting::Condition;
        if let Some(test) = is_condition.then(|| condition(&self.labels[1])).flatten() {
            let column_name = column.name().to_owned();
            let event = Predicate::from(Rule::Condition(Condition { column: column_name, test }));
            let answers = event.apply(&Table::new(vec![column.clone()])?)?;
            let class =
                |(yes, known): (bool, bool)| if known { yes.into() } else { Categories::BLANK };
            return Ok(answers.yes().into_iter().zip(answers.covered()).map(class).collect());
        }
        let cells = column.labels();
        let members = self.members.iter().chain(self.labels.get(1));
        let events = Vec::from_iter(members.filter_map(|event| find_label(cells.levels(), event)));
        let class_of = |(level, label): (usize, &String)| match self.by {
            Sorting::Label => find_label(&self.labels, label).map(|class| class as u32),
            _ => Some(events.contains(&level).into()),
        };
        let classes: Vec<Option<u32>> = cells.levels().iter().enumerate().map(class_of).collect();
        let blank = Some(if self.by == Sorting::Flag { 0 } else { Categories::BLANK });
        let class = |&code: &u32| {
            classes.get(code as usize).unwrap_or(&blank).ok_or_else(|| {
                let (name, label) = (column.name(), &cells.levels()[code as usize]);
                let known = listed(&self.labels);
                Error::Data(message!(
                    "the target {name:?} holds {label:?}, which is none of {known}"
                ))
            })
        };
        cells.codes().iter().map(class).collect()
    }
}

/// The labels that `text` lists with commas between, if it lists several. They may hold commas too.
fn several_labels(labels: &[String], text: &str) -> Option<Vec<String>> {
    let (mut found, mut start) = (Vec::new(), 0);
    for end in text.match_indices(',').map(|(at, _)| at).chain([text.len()]) {
        if let Some(at) = find_label(labels, &text[start..end]) {
            found.push(at);
            start = end + 1;
        }
    }
    found.sort_unstable();
    found.dedup();
    (start > text.len() && found.len() > 1)
        .then(|| found.into_iter().map(|at| labels[at].clone()).collect())
}

/// The labels that occur, numbers in numeric order, and the rows of each.
fn occurring_labels(column: &Column) -> (Vec<String>, Vec<usize>) {
    let cells = column.labels();
    let mut labels: Vec<(String, usize)> = cells.levels().iter().map(|l| (l.clone(), 0)).collect();
    for &code in cells.codes().iter().filter(|&&code| code != Categories::BLANK) {
        labels[code as usize].1 += 1;
    }
    labels.retain(|&(_, rows)| rows > 0);
    let value = |label: &str| label.parse().unwrap_or(f64::INFINITY);
    labels.sort_by(|a, b| value(&a.0).total_cmp(&value(&b.0)));
    labels.into_iter().unzip()
}

/// The comparison that text such as `> 7` states.
fn condition(text: &str) -> Option<Test> {
    match format!("target {text}").parse::<Predicate>().ok()?.rule() {
        Rule::Condition(Condition { column, test }) if column == "target" => {
            (test.cut().is_some() || !test.levels().is_empty()).then(|| test.clone())
        }
        _ => None,
    }
}

/// The middle one of the distinct values, which leaves rows on both sides.
fn typical_cut(values: &[f64]) -> f64 {
    let mut known: Vec<f64> = values.iter().copied().filter(|value| !value.is_nan()).collect();
    known.sort_unstable_by(f64::total_cmp);
    known.dedup();
    known[(known.len() - 1) / 2]
}
