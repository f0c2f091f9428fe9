//! The training rows of a tree, in memory and in its file.

use serde::de::Error as _;
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use thumbrule_table::{Categories, Column, Numbers, Table, Values};

use crate::data::stacked;
use crate::error::Result;

/// Tables to be read one below the other. Each is over twice as long as the next, so that adding
/// many small batches copies a row only a few times.
#[derive(Clone, Debug)]
pub(super) struct Batches(Vec<Table>);

impl Batches {
    pub fn new(first: Table) -> Self {
        Self(vec![first])
    }

    pub fn rows(&self) -> usize {
        self.0.iter().map(Table::rows).sum()
    }

    pub fn columns(&self) -> &[Column] {
        self.0[0].columns()
    }

    /// `batch` in the precision in which it would be kept.
    pub fn alike(&self, batch: &Table) -> Result<Table> {
        joined(&self.0[0].take(&[]), batch)
    }

    pub fn push(&mut self, mut batch: Table) -> Result<()> {
        while let Some(last) = self.0.pop_if(|last| last.rows() <= 2 * batch.rows()) {
            batch = joined(&last, &batch)?;
        }
        self.0.push(batch);
        Ok(())
    }

    pub fn whole(&self) -> Result<Table> {
        self.0[1..].iter().try_fold(self.0[0].clone(), |above, below| joined(&above, below))
    }
}

fn joined(above: &Table, below: &Table) -> Result<Table> {
    let columns = above.columns().iter().zip(below.columns());
    Ok(Table::new(columns.map(|(above, below)| stacked(above, below)).collect::<Result<_>>()?)?)
}

impl PartialEq for Batches {
    fn eq(&self, other: &Self) -> bool {
        self.whole().ok() == other.whole().ok()
    }
}

/// Cells are words of one string, since JSON numbers cannot be blank or infinite.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Stored {
    F64 {
        name: String,
        cells: String,
    },
    F32 {
        name: String,
        cells: String,
    },
    /// A cell is a position in `levels`, or one past the end for a blank.
    Category {
        name: String,
        levels: Vec<String>,
        cells: String,
    },
}

impl Stored {
    fn new(column: &Column) -> Self {
        let name = column.name().to_owned();
        match column.values() {
            Values::Number(Numbers::F64(values)) => Self::F64 { name, cells: words(values.iter()) },
            Values::Number(Numbers::F32(values)) => Self::F32 { name, cells: words(values.iter()) },
            _ => {
                let labels = column.labels();
                let levels = labels.levels().to_vec();
                let cells = words(labels.codes().iter().map(|&code| code.min(levels.len() as u32)));
                Self::Category { name, levels, cells }
            }
        }
    }

    fn into_column(self) -> Option<Column> {
        Some(match self {
            Self::F64 { name, cells } => Column::number(name, parsed::<f64>(&cells)?),
            Self::F32 { name, cells } => Column::number(name, parsed::<f32>(&cells)?),
            Self::Category { name, levels, cells } => {
                Column::new(name, Values::Category(Categories::from_codes(levels, parsed(&cells)?)))
            }
        })
    }
}

fn words(cells: impl Iterator<Item = impl ToString>) -> String {
    cells.map(|cell| cell.to_string()).collect::<Vec<_>>().join(" ")
}

fn parsed<T: std::str::FromStr>(words: &str) -> Option<Vec<T>> {
    words.split(' ').map(|word| word.parse().ok()).collect()
}

impl Serialize for Batches {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer
            .collect_seq(self.whole().map_err(S::Error::custom)?.columns().iter().map(Stored::new))
    }
}

impl<'de> Deserialize<'de> for Batches {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let columns = Vec::deserialize(deserializer)?.into_iter().map(Stored::into_column);
        let columns = columns.collect::<Option<_>>();
        let columns = columns.ok_or_else(|| D::Error::custom("a training row is unreadable"))?;
        Table::new(columns).map(Self::new).map_err(D::Error::custom)
    }
}
