use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{Categories, Numbers, Origin, format_number};

/// What a column holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Numbers.
    Number,
    /// Labels that repeat.
    Category,
    /// Points in time. They order rows and are not predictors.
    Date,
    /// Free text or identifiers. Not predictors.
    Text,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Number => "number",
            Self::Category => "category",
            Self::Date => "date",
            Self::Text => "text",
        })
    }
}

/// A column's cells.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// See [`Kind::Number`].
    Number(Numbers),
    /// See [`Kind::Category`].
    Category(Categories),
    /// Seconds since 1970-01-01 00:00 UTC.
    Date(Numbers),
    /// See [`Kind::Text`].
    Text(Categories),
}

impl Values {
    /// Labels as a category, or as text where most of many labels are distinct.
    pub fn from_labels(labels: Categories) -> Self {
        const FEW_LEVELS: usize = 20;
        let known = labels.codes().iter().filter(|&&code| code != Categories::BLANK).count();
        let levels = labels.levels().len();
        if levels > FEW_LEVELS && 2 * levels > known {
            Self::Text(labels)
        } else {
            Self::Category(labels)
        }
    }
}

/// Named cells of one kind.
#[derive(Clone, Debug)]
pub struct Column {
    name: Arc<str>,
    values: Values,
    spellings: Option<Arc<[(f64, String)]>>,
    origin: Option<Arc<Origin>>,
}

/// Columns with the same name and cells are equal, wherever they came from.
impl PartialEq for Column {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.values == other.values && self.spellings == other.spellings
    }
}

impl Column {
    /// A column of any kind.
    pub fn new(name: impl Into<Arc<str>>, values: Values) -> Self {
        Self { name: name.into(), values, spellings: None, origin: None }
    }

    /// A column of numbers; NaN is a blank.
    pub fn number(name: impl Into<Arc<str>>, values: impl Into<Numbers>) -> Self {
        Self::new(name, Values::Number(values.into()))
    }

    /// A column of labels; `None` is a blank.
    pub fn category<S: AsRef<str>>(
        name: impl Into<Arc<str>>,
        labels: impl IntoIterator<Item = Option<S>>,
    ) -> Self {
        Self::new(name, Values::Category(labels.into_iter().collect()))
    }

    /// Records how the source wrote this column's numbers (`01`, `1.0`), for [`Self::labels`].
    #[must_use]
    pub fn with_spellings(self, spellings: Vec<(f64, String)>) -> Self {
        Self { spellings: Some(spellings.into()), ..self }
    }

    /// Records what reading changed.
    #[must_use]
    pub fn with_origin(self, origin: Origin) -> Self {
        Self { origin: (!origin.is_plain()).then(|| origin.into()), ..self }
    }

    /// What reading changed, if anything.
    pub fn origin(&self) -> Option<&Origin> {
        self.origin.as_deref()
    }

    /// Other cells, under this column's name and origin.
    #[must_use]
    pub fn with_values(&self, values: Values) -> Self {
        Self { origin: self.origin.clone(), ..Self::new(self.name.clone(), values) }
    }

    /// The same cells under another name.
    #[must_use]
    pub fn renamed(self, name: impl Into<Arc<str>>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The column's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The column's cells.
    pub fn values(&self) -> &Values {
        &self.values
    }

    /// What the column holds.
    pub fn kind(&self) -> Kind {
        match self.values {
            Values::Number(_) => Kind::Number,
            Values::Category(_) => Kind::Category,
            Values::Date(_) => Kind::Date,
            Values::Text(_) => Kind::Text,
        }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        match &self.values {
            Values::Number(numbers) | Values::Date(numbers) => numbers.len(),
            Values::Category(labels) | Values::Text(labels) => labels.codes().len(),
        }
    }

    /// Whether one cell is blank.
    pub fn is_blank(&self, row: usize) -> bool {
        match &self.values {
            Values::Number(numbers) | Values::Date(numbers) => numbers.get(row).is_nan(),
            Values::Category(labels) | Values::Text(labels) => labels.get(row).is_none(),
        }
    }

    /// The number of blank cells.
    pub fn blanks(&self) -> usize {
        (0..self.rows()).filter(|&row| self.is_blank(row)).count()
    }

    /// The cells as labels. Numbers keep the source's spelling where it was recorded.
    pub fn labels(&self) -> Categories {
        let numbers = match &self.values {
            Values::Category(labels) | Values::Text(labels) => return labels.clone(),
            Values::Number(numbers) | Values::Date(numbers) => numbers,
        };
        let spellings = self.spellings.as_deref().unwrap_or_default();
        let spellings: HashMap<_, _> =
            spellings.iter().map(|(value, text)| (identity(*value), text)).collect();
        let spell = |value: f64| match spellings.get(&identity(value)) {
            Some(&text) => text.clone(),
            None => format_number(numbers.written(value)),
        };
        let mut levels = Vec::new();
        let mut known = HashMap::new();
        let mut code_of = |value: f64| {
            *known.entry(identity(value)).or_insert_with(|| {
                levels.push(spell(value));
                levels.len() as u32 - 1
            })
        };
        let code = |&value: &f64| if value.is_nan() { Categories::BLANK } else { code_of(value) };
        let codes = numbers.to_f64().iter().map(code).collect();
        Categories::from_codes(levels, codes)
    }

    /// A column of `rows` alone, in that order.
    #[must_use]
    pub fn take(&self, rows: &[u32]) -> Self {
        let values = match &self.values {
            Values::Number(numbers) => Values::Number(numbers.take(rows)),
            Values::Date(numbers) => Values::Date(numbers.take(rows)),
            Values::Category(labels) => Values::Category(labels.take(rows)),
            Values::Text(labels) => Values::Text(labels.take(rows)),
        };
        Self { spellings: self.spellings.clone(), ..self.with_values(values) }
    }
}

/// A key under which zero and minus zero are one.
fn identity(value: f64) -> u64 {
    (value + 0.0).to_bits()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_keep_the_spelling_of_numbers() {
        let column = Column::number("y", vec![1.0, f64::NAN, 2.0]);
        let column = column.with_spellings(vec![(1.0, "01".to_owned())]);
        assert_eq!(column.labels(), [Some("01"), None, Some("2")].into_iter().collect());
    }
}
