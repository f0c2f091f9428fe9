//! Where the table lies among the rows of a text file or a sheet, and what its columns are called.

pub mod footer;
mod header;
mod profile;
pub mod row;
mod tiers;

use thumbrule_table::{Setting, counted, message, quoted};

use crate::error::{Result, refuse};
use crate::notes::{Notes, overruled_by};
use crate::raw::RawColumn;
use crate::{ReadOptions, limits, names};
use footer::Footer;
use header::Start;
use profile::Profile;
use row::{SplitRow, usual_width};

/// The first of `rows` that hold something, enough to show the layout.
pub fn sample<'a>(rows: impl Iterator<Item = SplitRow<'a>>) -> Result<Vec<SplitRow<'a>>> {
    const COMMENTS: usize = 100_000;
    const ROWS: usize = 500;
    let mut rows = rows.filter(|row| !row.is_empty()).peekable();
    let mut sample: Vec<_> =
        std::iter::from_fn(|| rows.next_if(SplitRow::is_comment)).take(COMMENTS).collect();
    sample.extend(rows.take(ROWS));
    if sample.is_empty() {
        refuse!("the file is empty");
    }
    Ok(sample)
}

pub struct Layout<'a> {
    /// The rows above the data, titles included.
    pub above: &'a [SplitRow<'a>],
    pub header: &'a [SplitRow<'a>],
    pub data: &'a [SplitRow<'a>],
    /// What the header calls each column; all empty if there is none.
    pub headings: Vec<String>,
    pub names: Vec<String>,
    options: &'a ReadOptions,
}

impl<'a> Layout<'a> {
    /// Judges the `rows` of a [`sample`], whose cells may have been split at commas.
    pub fn find(
        rows: &'a [SplitRow<'a>],
        has_commas: bool,
        options: &'a ReadOptions,
        notes: &mut Notes,
    ) -> Result<Self> {
        limits::check_columns(usual_width(rows))?;
        let start = header::find(rows, options, has_commas);
        let (above, data) = rows.split_at(start.data);
        let header = &above[start.top..];
        let mut headings = match header {
            [] => vec![String::new(); usual_width(data)],
            [row] => row.cells.iter().map(|cell| cell.to_string()).collect(),
            tiers => tiers::names(tiers),
        };
        if start.has_row_names {
            headings.insert(0, String::new());
        }
        limits::check_columns(headings.len())?;
        describe(&start, rows, &headings, notes);
        let names = match header {
            [] => (0..headings.len()).map(names::numbered).collect(),
            _ => names::settle(&headings, options, notes),
        };
        Ok(Self { above, header, data, headings, names, options })
    }

    pub fn footer(&self, least_blank_width: Option<usize>) -> Footer<'a> {
        let (width, is_new_data) = (self.names.len(), self.options.needed.is_some());
        let (profile, rows) = (Profile::new(self.data, width), self.options.skip_footer);
        Footer { profile, least_blank_width, width, rows, is_new_data }
    }

    /// Names the columns, and leaves out those with neither name nor cells.
    pub fn assemble(&self, mut columns: Vec<RawColumn>, notes: &mut Notes) -> Vec<RawColumn> {
        names::give(&mut columns, &self.names, &self.headings);
        let (mut positions, mut is_index) = (0.., !self.header.is_empty());
        columns.retain_mut(|column| {
            let at = positions.next().unwrap_or_default();
            let is_unnamed = names::is_unnamed(self.headings[at].trim())
                && !self.options.kinds.contains_key(&names::numbered(at));
            let is_kept = !(is_unnamed && column.cells.texts().all(|cell| cell.is_empty()));
            is_index &= is_unnamed;
            column.is_index = is_index;
            is_kept
        });
        if columns.len() < self.names.len() {
            let empty = counted(self.names.len() - columns.len(), "empty column");
            notes.tell(format!("Left out {empty} with no name."));
        }
        columns
    }
}

fn describe(start: &Start, rows: &[SplitRow], headings: &[String], notes: &mut Notes) {
    if start.top > 0 {
        let (count, first) = (counted(start.top, "row"), rows[0].shown());
        let advice = overruled_by(Setting::SkipRows);
        let text = message!("Left out {count} above the table, from {first}{}.", advice);
        notes.add(!rows[..start.top].iter().all(SplitRow::is_comment), text);
    }
    match &rows[start.top..start.data] {
        [] => {
            let text = "There is no header, so the columns are column_1, column_2 and so on";
            notes.warn(message!("{text}{}.", overruled_by(Setting::Header)));
        }
        [_] => {}
        tiers => {
            let is_joined =
                |&(at, name): &(usize, &String)| tiers.iter().all(|row| row.cell(at) != *name);
            notes.warn(match headings.iter().enumerate().find(is_joined) {
                Some((_, name)) => format!(
                    "The header has {}, joined as in {}.",
                    counted(tiers.len(), "row"),
                    quoted(name)
                ),
                None => format!(
                    "Left out {} of units or other names under the header, from {}.",
                    counted(tiers.len() - 1, "row"),
                    tiers[1].shown()
                ),
            });
        }
    }
    if start.has_row_names {
        notes.warn("The header is one cell short, so the first column is taken as row names.");
    }
}

/// Says how many empty rows and repeats of the header were passed over.
pub fn describe_skipped(empty: usize, headers: usize, notes: &mut Notes) {
    if empty > 0 {
        notes.warn(format!("Left out {} inside the table.", counted(empty, "empty row")));
    }
    if headers > 0 {
        notes.warn(format!("Left out {} of the header.", counted(headers, "repeat")));
    }
}
