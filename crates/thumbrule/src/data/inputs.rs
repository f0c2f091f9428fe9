use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use thumbrule_read::{Censored, ReadOptions};
use thumbrule_table::{
    Categories, Column, Kind, Message, Numbers, Origin, Table, Values, counted, listed, message,
    quoted,
};

use super::conform::{conformed, without_codes};
use super::dictionary::Dictionary;
use super::options::DataOptions;
use crate::error::{Error, Result};

/// The columns that a model needs, and what they meant when it was fitted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Inputs {
    /// The columns.
    pub columns: Vec<Input>,
    /// Values that mean a blank: `-999` in any column, or `age=-999` in one.
    #[serde(default)]
    pub missing_codes: Vec<String>,
    /// What a cell such as `<0.01` was read as.
    #[serde(default)]
    pub censored: Option<Censored>,
    /// The columns' labels and units.
    #[serde(default, skip_serializing_if = "Dictionary::is_empty")]
    pub dictionary: Dictionary,
}

/// One column that a model needs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Input {
    /// Its name.
    pub name: String,
    /// What it held.
    pub kind: Kind,
    /// For a category, the levels that the training rows had.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub levels: Vec<String>,
    /// How it stood in its file, where that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub origin: Option<Box<Origin>>,
}

impl Input {
    /// A column as the training `rows` have it, with all that exported code needs.
    pub(crate) fn new(column: &Column, rows: &[u32]) -> Self {
        Self { origin: Some(origin_of(column).into()), ..Self::untraced(column, rows) }
    }

    /// The same for a model that is never exported.
    pub(crate) fn untraced(column: &Column, rows: &[u32]) -> Self {
        let mut levels = Vec::new();
        if let Values::Category(labels) = column.values() {
            let seen = labels.levels().iter().zip(level_rows(&labels.take(rows)));
            levels.extend(seen.filter(|&(_, rows)| rows > 0).map(|(level, _)| level.clone()));
        }
        Self { name: column.name().to_owned(), kind: column.kind(), levels, origin: None }
    }

    /// Refuses numbers where training had words alone: they are other codes, and not new levels.
    pub(super) fn check_kind(&self, new: &Column) -> Result<()> {
        let is_number = |label: &String| label.trim().parse::<f64>().is_ok();
        if self.levels.is_empty() || self.levels.iter().any(is_number) {
            return Ok(());
        }
        let labels = new.labels();
        if labels.levels().is_empty() || !labels.levels().iter().all(is_number) {
            return Ok(());
        }
        Err(Error::Data(message!(
            "column {} holds numbers ({}), but in training it held labels ({}); code it the same way",
            quoted(&self.name),
            listed(labels.levels()),
            listed(&self.levels)
        )))
    }
}

impl Inputs {
    /// Each of `columns` once.
    pub(crate) fn new(columns: impl IntoIterator<Item = Input>, options: &DataOptions) -> Self {
        let mut seen = HashSet::new();
        let columns = columns.into_iter().filter(|input| seen.insert(input.name.clone())).collect();
        let (missing_codes, censored) = (options.missing_codes.clone(), options.censored);
        let mut own = Self { columns, missing_codes, censored, ..Self::default() };
        own.describe(&options.dictionary);
        own
    }

    /// Takes what `dictionary` says of these columns.
    pub(crate) fn describe(&mut self, dictionary: &Dictionary) {
        let known = self.columns.iter().filter_map(|input| dictionary.0.get_key_value(&input.name));
        self.dictionary.0.extend(known.map(|(name, of)| (name.clone(), of.clone())));
    }

    /// Every column of `table`, for reading another file like it.
    pub fn of_table(table: &Table) -> Self {
        let input = |column: &Column| {
            let levels = match column.values() {
                Values::Category(labels) => labels.levels().to_vec(),
                _ => Vec::new(),
            };
            Input { name: column.name().to_owned(), kind: column.kind(), levels, origin: None }
        };
        Self { columns: table.columns().iter().map(input).collect(), ..Self::default() }
    }

    /// `options` for reading a file so that these columns keep their meaning, and others cause
    /// no error.
    pub fn read_options(&self, mut options: ReadOptions) -> ReadOptions {
        let needed = options.needed.get_or_insert_default();
        for Input { name, kind, levels, .. } in &self.columns {
            options.kinds.insert(name.clone(), *kind);
            options.levels.extend((!levels.is_empty()).then(|| (name.clone(), levels.clone())));
            needed.push(name.clone());
        }
        options.missing_codes.extend(self.missing_codes.iter().cloned());
        ReadOptions { censored: options.censored.or(self.censored), ..options }
    }

    /// These columns of `table`, found by name, with the kinds and blanks of training.
    pub(crate) fn conform(&self, table: &Table) -> Result<Table> {
        let positions = self.columns.iter().map(|input| table.position(&input.name));
        let own = table.select(&positions.collect::<Result<Vec<_>, _>>()?)?;
        if self.columns.is_empty() {
            return Ok(own);
        }
        let own = without_codes(&own, &self.missing_codes, |_| true)?;
        let conform = |(input, column): (&Input, &Column)| {
            input.check_kind(column).and_then(|()| conformed(column, input.kind, &input.levels))
        };
        Ok(Table::new(self.columns.iter().zip(own.columns()).map(conform).collect::<Result<_>>()?)?)
    }

    /// A note for each category of a conformed table that has levels never seen in training.
    pub(crate) fn unseen_levels(&self, table: &Table) -> Vec<Message> {
        let note = |input: &Input| {
            let Values::Category(labels) = table.get(&input.name)?.values() else { return None };
            let known: HashSet<&String> = input.levels.iter().collect();
            let is_new = |&(level, rows): &(&String, usize)| rows > 0 && !known.contains(level);
            let (new, rows): (Vec<_>, Vec<_>) =
                labels.levels().iter().zip(level_rows(labels)).filter(is_new).unzip();
            (input.kind == Kind::Category && !new.is_empty()).then(|| {
                message!(
                    "{} holds {}, never seen in training ({}); such a level equals no known one.",
                    quoted(&input.name),
                    listed(&new),
                    counted(rows.iter().sum(), "row")
                )
            })
        };
        self.columns.iter().filter_map(note).collect()
    }
}

/// The number of rows of each level.
fn level_rows(labels: &Categories) -> Vec<usize> {
    let mut rows = vec![0; labels.levels().len()];
    for &code in labels.codes().iter().filter(|&&code| code != Categories::BLANK) {
        rows[code as usize] += 1;
    }
    rows
}

/// What reading recorded of `column`, and what its values show.
fn origin_of(column: &Column) -> Origin {
    let mut origin = column.origin().cloned().unwrap_or_default();
    match column.values() {
        Values::Number(numbers) => {
            origin.is_single = matches!(numbers, Numbers::F32(_));
            // Not every database reads these, and all read a huge number.
            if numbers.to_f64().iter().any(|value| value.is_infinite()) {
                let spellings = ["", "-"].into_iter().flat_map(|sign| {
                    ["inf", "Inf", "Infinity"]
                        .map(|word| (format!("{sign}{word}"), format!("{sign}1e300")))
                });
                origin.aliases.extend(spellings);
            }
        }
        Values::Category(labels) => {
            origin.is_none_a_level = labels.code_of("None").is_some() && column.blanks() == 0;
        }
        Values::Date(_) | Values::Text(_) => {}
    }
    origin
}
