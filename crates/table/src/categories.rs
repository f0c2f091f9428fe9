use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::numbers::{Buffer, pick};

/// A column of labels. Levels are distinct and sorted, so codes do not depend on row order.
/// A level need not occur in any row.
#[derive(Clone, Debug)]
pub struct Categories {
    levels: Arc<[String]>,
    codes: Buffer<u32>,
    order: Option<Arc<[u32]>>,
}

impl Categories {
    /// The code of a blank.
    pub const BLANK: u32 = u32::MAX;

    /// Builds a column from indexes into `levels`, which may repeat and come in any order.
    /// An index past the end is a blank.
    pub fn from_codes(levels: Vec<String>, mut codes: Vec<u32>) -> Self {
        let mut recoded = vec![0; levels.len()];
        let mut numbered: Vec<(String, usize)> = levels.into_iter().zip(0..).collect();
        numbered.sort_unstable();
        let mut sorted = Vec::new();
        for (level, code) in numbered {
            if sorted.last() != Some(&level) {
                sorted.push(level);
            }
            recoded[code] = sorted.len() as u32 - 1;
        }
        for code in &mut codes {
            *code = recoded.get(*code as usize).copied().unwrap_or(Self::BLANK);
        }
        Self { levels: sorted.into(), codes: Buffer::new(codes), order: None }
    }

    /// The same labels, ranked from lowest to highest as in `order`. A level that `order` lacks
    /// has no rank.
    #[must_use]
    pub fn ordered<S: AsRef<str>>(self, order: impl IntoIterator<Item = S>) -> Self {
        let mut seen = HashSet::new();
        let codes = order.into_iter().filter_map(|level| self.code_of(level.as_ref()));
        Self { order: Some(codes.filter(|&code| seen.insert(code)).collect()), ..self }
    }

    /// The codes from lowest to highest, if the source gave the levels an order.
    pub fn order(&self) -> Option<&[u32]> {
        self.order.as_deref()
    }

    /// These labels with the order of `other`, if that has one.
    #[must_use]
    pub fn ordered_like(self, other: &Self) -> Self {
        match other.order() {
            Some(order) => self.ordered(order.iter().map(|&code| &other.levels[code as usize])),
            None => self,
        }
    }

    /// The distinct labels, sorted.
    pub fn levels(&self) -> &[String] {
        &self.levels
    }

    /// Each row's index into [`Self::levels`], or [`Self::BLANK`].
    pub fn codes(&self) -> &[u32] {
        &self.codes
    }

    /// The code of `level`, if the column has it.
    pub fn code_of(&self, level: &str) -> Option<u32> {
        let found = self.levels.binary_search_by(|other| other.as_str().cmp(level));
        found.ok().map(|code| code as u32)
    }

    /// One row's label, or `None` for a blank.
    pub fn get(&self, row: usize) -> Option<&str> {
        self.levels.get(self.codes[row] as usize).map(String::as_str)
    }

    /// A column of `rows` alone, in that order, with the same levels.
    pub fn take(&self, rows: &[u32]) -> Self {
        let codes: Vec<u32> = pick(&self.codes, rows).collect();
        Self { codes: Buffer::new(codes), ..self.clone() }
    }
}

impl PartialEq for Categories {
    fn eq(&self, other: &Self) -> bool {
        self.codes.len() == other.codes.len()
            && (0..self.codes.len()).all(|row| self.get(row) == other.get(row))
    }
}

impl<S: AsRef<str>> FromIterator<Option<S>> for Categories {
    fn from_iter<I: IntoIterator<Item = Option<S>>>(labels: I) -> Self {
        let mut builder = CategoriesBuilder::default();
        for label in labels {
            builder.push(label.as_ref().map(AsRef::as_ref));
        }
        builder.finish()
    }
}

/// Collects labels row by row, storing each distinct one once.
#[derive(Debug, Default)]
pub struct CategoriesBuilder {
    known: HashMap<String, u32>,
    codes: Vec<u32>,
}

impl CategoriesBuilder {
    /// Adds a row; `None` is a blank.
    pub fn push(&mut self, label: Option<&str>) {
        let code = label.map_or(Categories::BLANK, |label| {
            self.known.get(label).copied().unwrap_or_else(|| {
                let code = self.known.len() as u32;
                self.known.insert(label.to_owned(), code);
                code
            })
        });
        self.codes.push(code);
    }

    /// The finished column.
    pub fn finish(self) -> Categories {
        let mut levels = vec![String::new(); self.known.len()];
        for (level, code) in self.known {
            levels[code as usize] = level;
        }
        Categories::from_codes(levels, self.codes)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_are_sorted_and_merged() {
        let levels = ["b", "a", "b"].map(String::from).to_vec();
        let column = Categories::from_codes(levels, vec![0, 1, 2, 9]);
        assert_eq!(column.levels(), ["a", "b"]);
        assert_eq!(column.codes(), [1, 0, 1, Categories::BLANK]);
        assert_eq!(column, [Some("b"), Some("a"), Some("b"), None].into_iter().collect());
    }
}
