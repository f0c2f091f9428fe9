use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashMap;
use thumbrule_table::quoted;

/// One of the first or last rows, which are looked at closely.
#[derive(Debug)]
pub struct SplitRow<'a> {
    /// Where it is: in bytes of text, or in rows of a sheet.
    pub span: Range<usize>,
    pub cells: Vec<Cow<'a, str>>,
    /// Whether the first cell is in quotes.
    pub is_quoted: bool,
}

impl SplitRow<'_> {
    /// One cell without its padding; empty past the end of the row.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).map_or("", |cell| cell.trim())
    }

    /// The cells that hold something, with their positions.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> {
        self.cells.iter().map(|cell| cell.trim()).enumerate().filter(|(_, cell)| !cell.is_empty())
    }

    pub fn is_empty(&self) -> bool {
        self.filled().next().is_none()
    }

    /// Whether it holds nothing and is a row of the table all the same, since it has the `least`
    /// number of cells that make one. A bare line end has none.
    pub fn is_blank_row(&self, least: Option<usize>) -> bool {
        let cells = if self.span.is_empty() { 0 } else { self.cells.len() };
        least.is_some_and(|least| cells >= least && self.is_empty())
    }

    pub fn is_comment(&self) -> bool {
        self.cells[0].starts_with(['#', '!', '`'])
    }

    /// Its start, for a note.
    pub fn shown(&self) -> String {
        quoted(&self.filled().map(|(_, cell)| cell).collect::<Vec<_>>().join(" "))
    }
}

/// The commonest number of cells; the earliest on a tie, unless that is one cell.
pub fn usual_width<'a>(rows: impl IntoIterator<Item = &'a SplitRow<'a>>) -> usize {
    let mut seen = HashMap::default();
    for (at, row) in rows.into_iter().enumerate() {
        seen.entry(row.cells.len()).or_insert((0, row.cells.len() > 1, Reverse(at))).0 += 1;
    }
    seen.into_iter().max_by_key(|&(_, rank)| rank).map_or(0, |(width, _)| width)
}
