//! Columns as a format gives them, before their kinds are settled.

use indexmap::IndexSet;
use thumbrule_table::{Categories, Kind, Message, Numbers, Origin, format_number, quoted};

use crate::spelling::number::DecimalMarks;
use crate::spelling::{blank, date};

#[derive(Debug)]
pub struct RawTable {
    pub columns: Vec<RawColumn>,
    pub marks: DecimalMarks,
}

impl RawTable {
    pub fn rows(&self) -> usize {
        self.columns.first().map_or(0, |column| column.cells.rows())
    }
}

#[derive(Debug)]
pub struct RawColumn {
    pub name: String,
    pub cells: RawCells,
    /// The kind that the format gives the column.
    pub declared: Option<Kind>,
    /// Whether this is the unnamed index of R or pandas.
    pub is_index: bool,
    /// Whether the format has its own mark for a blank and lists the levels, so `NA` is one.
    pub is_literal: bool,
    /// Why the column cannot be used as it is, in words that follow its name.
    pub flaw: Option<Message>,
    /// The levels from lowest to highest, where the format ranks them.
    pub order: Option<Vec<String>>,
    pub origin: Origin,
}

impl RawColumn {
    pub fn new(name: impl Into<String>, cells: RawCells) -> Self {
        let (name, origin) = (name.into(), Origin::default());
        Self {
            name,
            cells,
            declared: None,
            is_index: false,
            is_literal: false,
            flaw: None,
            order: None,
            origin,
        }
    }
}

#[derive(Debug)]
pub enum RawCells {
    Numbers(Numbers),
    Dates(Numbers),
    Texts(Texts),
}

impl RawCells {
    pub fn rows(&self) -> usize {
        match self {
            Self::Numbers(numbers) | Self::Dates(numbers) => numbers.len(),
            Self::Texts(texts) => texts.codes.len(),
        }
    }

    /// One cell as text; empty for a blank.
    pub fn text(&self, row: usize) -> String {
        match self {
            Self::Numbers(numbers) | Self::Dates(numbers) if numbers.get(row).is_nan() => {
                String::new()
            }
            Self::Numbers(numbers) => format_number(numbers.written(numbers.get(row))),
            Self::Dates(seconds) => date::format(seconds.get(row)),
            Self::Texts(texts) => texts.get(row).to_owned(),
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = String> {
        (0..self.rows()).map(|row| self.text(row))
    }

    pub fn is_blank(&self, row: usize) -> bool {
        match self {
            Self::Numbers(numbers) | Self::Dates(numbers) => numbers.get(row).is_nan(),
            Self::Texts(texts) => blank::is_blank(texts.get(row)),
        }
    }

    /// The cells of `rows`, in that order.
    pub fn take(&self, rows: &[u32]) -> Self {
        match self {
            Self::Numbers(numbers) => Self::Numbers(numbers.take(rows)),
            Self::Dates(seconds) => Self::Dates(seconds.take(rows)),
            Self::Texts(texts) => {
                Self::Texts(rows.iter().map(|&row| texts.get(row as usize)).collect())
            }
        }
    }

    pub fn into_texts(self) -> Texts {
        match self {
            Self::Texts(texts) => texts,
            _ => self.texts().collect(),
        }
    }
}

/// Cells of text, each spelling stored once or a few times. An empty level is a blank.
#[derive(Clone, Debug, Default)]
pub struct Texts {
    pub levels: Vec<String>,
    pub codes: Vec<u32>,
}

impl Texts {
    pub fn get(&self, row: usize) -> &str {
        &self.levels[self.codes[row] as usize]
    }

    /// A level and the first row that holds it, for messages.
    pub fn place(&self, level: usize) -> String {
        let row = self.codes.iter().position(|&code| code as usize == level).unwrap_or_default();
        format!("{} (row {})", quoted(&self.levels[level]), row + 1)
    }

    /// How many rows hold each level.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.levels.len()];
        for &code in &self.codes {
            counts[code as usize] += 1;
        }
        counts
    }

    /// A row that holds each level.
    pub fn examples(&self) -> Vec<usize> {
        let mut rows = vec![0; self.levels.len()];
        self.codes.iter().enumerate().for_each(|(row, &code)| rows[code as usize] = row);
        rows
    }

    /// Each row's entry in `per_level`.
    pub fn spread<T: Copy>(&self, per_level: &[T]) -> Vec<T> {
        self.codes.iter().map(|&code| per_level[code as usize]).collect()
    }

    pub fn into_categories(self) -> Categories {
        let mut kept = 0..;
        let mut code = |level: &String| if level.is_empty() { None } else { kept.next() };
        let codes: Vec<u32> =
            self.levels.iter().map(|level| code(level).unwrap_or(Categories::BLANK)).collect();
        let codes = self.spread(&codes);
        Categories::from_codes(self.levels.into_iter().filter(|l| !l.is_empty()).collect(), codes)
    }
}

impl From<&Categories> for Texts {
    /// Keeps the levels that occur, in order of appearance, without reading any text twice.
    fn from(labels: &Categories) -> Self {
        let blank = labels.levels().len();
        let (mut levels, mut recoded) = (Vec::new(), vec![None; blank + 1]);
        let recode = |&code: &u32| {
            *recoded[blank.min(code as usize)].get_or_insert_with(|| {
                levels.push(labels.levels().get(code as usize).cloned().unwrap_or_default());
                levels.len() as u32 - 1
            })
        };
        let codes = labels.codes().iter().map(recode).collect();
        Self { levels, codes }
    }
}

impl<S: AsRef<str>> FromIterator<S> for Texts {
    fn from_iter<I: IntoIterator<Item = S>>(cells: I) -> Self {
        let mut builder = TextsBuilder::default();
        cells.into_iter().for_each(|cell| builder.push(cell.as_ref()));
        builder.finish()
    }
}

#[derive(Debug, Default)]
pub struct TextsBuilder {
    levels: IndexSet<String, foldhash::fast::RandomState>,
    pub codes: Vec<u32>,
}

impl TextsBuilder {
    pub fn push(&mut self, cell: &str) {
        let known = self.levels.get_index_of(cell);
        let code = known.unwrap_or_else(|| self.levels.insert_full(cell.to_owned()).0);
        self.codes.push(code as u32);
    }

    pub fn finish(self) -> Texts {
        Texts { levels: self.levels.into_iter().collect(), codes: self.codes }
    }
}
