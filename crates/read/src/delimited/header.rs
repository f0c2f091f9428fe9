//! Where the table starts, and whether its first row names the columns.

use foldhash::HashSet;

use super::dialect::usual_width;
use super::fields::SplitRow;
use super::profile::Profile;
use crate::ReadOptions;
use crate::spelling::{blank, number};

/// Positions among the non-empty rows of the head.
#[derive(Debug)]
pub struct Start {
    /// The table's first row; those before it are titles.
    pub top: usize,
    pub has_header: bool,
    pub has_units: bool,
    /// The header has no cell for the first column, as R writes it.
    pub has_row_names: bool,
}

impl Start {
    pub fn first_data_row(&self) -> usize {
        self.top + usize::from(self.has_header) + usize::from(self.has_units)
    }
}

struct FirstRows<'a> {
    rows: &'a [SplitRow<'a>],
    profile: Profile<'a>,
    width: usize,
    expected: HashSet<&'a str>,
}

pub fn is_comment(row: &SplitRow) -> bool {
    row.cells[0].starts_with(['#', '!', '`'])
}

/// `rows` must not be empty, nor hold an empty row.
pub fn find(rows: &[SplitRow], options: &ReadOptions) -> Start {
    let skipped = rows.iter().position(|row| !is_comment(row)).unwrap_or(0);
    let width = usual_width(&rows[skipped..]);
    let expected = options.expected_names().filter(|name| number::parse(name).is_none()).collect();
    let first = FirstRows { rows, profile: Profile::new(&rows[skipped..], width), width, expected };
    let heading = match (options.skip_rows, options.header) {
        (Some(_), _) => (!first.is_data(0)).then_some(0),
        (_, Some(false)) => None,
        _ => first.best_heading(skipped),
    };
    let top = match options.skip_rows {
        Some(_) => 0,
        None => heading.unwrap_or_else(|| first.first_full_row()),
    };
    let guess = || heading.is_some() || options.transpose || first.could_be_header(top);
    let has_header = options.header.unwrap_or_else(guess);
    Start {
        top,
        has_header,
        has_units: has_header && rows.len() > top + 2 && first.is_units(&rows[top + 1]),
        has_row_names: has_header && has_row_names(&rows[top], &rows[top + 1..]),
    }
}

impl FirstRows<'_> {
    fn is_data(&self, at: usize) -> bool {
        let (row, votes) = (&self.rows[at], self.profile.votes(&self.rows[at]));
        let named = row.filled().any(|(column, cell)| {
            self.expected.contains(cell) && !self.profile.is_familiar(column, cell)
        });
        let numbered = || counts_up(row) && !self.rows.get(at + 1).is_some_and(counts_up);
        let is_caption = row.cells[0].ends_with(':');
        votes.for_data() > votes.for_header() && !is_caption && !named && !numbered()
    }

    fn is_full(&self, row: &SplitRow) -> bool {
        self.profile.coverage(&row.cells, 0) > 0.5
    }

    /// Of the rows above the data, the first that names about as many columns as any.
    fn best_heading(&self, comments: usize) -> Option<usize> {
        const TITLE_ROWS: usize = 50;
        let mut worded = false;
        let above = (comments..self.rows.len().min(comments + TITLE_ROWS)).take_while(|&at| {
            let (row, votes) = (&self.rows[at], self.profile.votes(&self.rows[at]));
            // Below a header of words, numbers are data however they are ordered.
            let data = self.is_data(at) || (worded && votes.for_data() > votes.for_header());
            worded |= votes.misplaced > 1 && self.is_full(row);
            !(data && self.is_full(row))
        });
        // A header may itself start with #, but a plain row is preferred.
        let candidates: Vec<(usize, f64)> = above
            .chain(comments.checked_sub(1).filter(|&at| self.rows[at].cells.len() == self.width))
            .filter(|&at| !self.is_data(at))
            .filter_map(|at| Some((at, self.naming(&self.rows[at])?)))
            .collect();
        let best = candidates.iter().map(|&(_, share)| share).fold(0.0, f64::max);
        let first = candidates.iter().find(|&&(_, share)| share >= 0.9 * best)?.0;
        let commented = candidates.last().filter(|&&(at, share)| {
            let votes = |at: usize| self.profile.votes(&self.rows[at]);
            let is_prose = self.rows[at].line.starts_with("# ");
            let likelier = votes(at).misplaced > votes(first).misplaced
                || (!is_prose && votes(first).for_header() == 0);
            at < first && share >= best && likelier
        });
        Some(commented.map_or(first, |&(at, _)| at))
    }

    /// The share of the columns that `row` could name. The first may go without.
    fn naming(&self, row: &SplitRow) -> Option<f64> {
        let shifted = row.cells.len() + 1 == self.width && row.cells.len() > 1;
        let share = self.profile.coverage(&row.cells[usize::from(!shifted)..], 1);
        (share >= 0.5 || self.is_full(row) && row.filled().count() > 1).then_some(share)
    }

    fn first_full_row(&self) -> usize {
        let starts = |at: usize| self.is_full(&self.rows[at]) || self.is_data(at);
        (0..self.rows.len()).find(|&at| starts(at) && !is_comment(&self.rows[at])).unwrap_or(0)
    }

    /// A row of mostly numbers is still a header if its words are out of place.
    fn could_be_header(&self, at: usize) -> bool {
        let votes = self.profile.votes(&self.rows[at]);
        votes.for_data() == 0 || (votes.misplaced + votes.unique > 0 && votes.familiar == 0)
    }

    /// Units under the names of numeric columns, and nothing under the others.
    fn is_units(&self, row: &SplitRow) -> bool {
        let votes = self.profile.votes(row);
        let fits = |(column, cell): (usize, &str)| {
            cell == "-"
                || (self.profile.is_measured(column) && !self.profile.is_familiar(column, cell))
        };
        votes.for_data() + votes.rounded == 0
            && row.filled().all(fits)
            && row.filled().any(|(_, cell)| is_unit(cell))
    }
}

fn is_unit(cell: &str) -> bool {
    const USUAL: &str =
        "kg g mg µg km m cm mm l ml s ms min h days months years mmhg bpm $ € £ usd eur";
    let marked = cell.starts_with(['(', '[', '%', '°']) || cell.contains('/');
    (marked && !blank::is_blank(cell)) || USUAL.split(' ').any(|unit| unit == cell.to_lowercase())
}

/// Whether a row's numbers look like names: 0, 1, 2, or years, or wavelengths.
fn counts_up(row: &SplitRow) -> bool {
    let numbers: Vec<f64> = row.filled().filter_map(|(_, cell)| cell.parse().ok()).collect();
    let steps = || numbers.windows(2).map(|pair| pair[1] - pair[0]);
    let years = numbers.iter().all(|&n| n.fract() == 0.0 && (1900.0..2100.0).contains(&n));
    let consecutive = steps().all(|step| step == 1.0) && numbers.len() >= 3;
    numbers.len() >= 2
        && steps().all(|step| step > 0.0)
        && (years || consecutive || numbers.len() >= 8)
}

fn has_row_names(header: &SplitRow, body: &[SplitRow]) -> bool {
    let width = header.cells.len() + 1;
    let longer: Vec<&SplitRow> = body.iter().filter(|row| row.cells.len() == width).collect();
    let names: HashSet<&str> = longer.iter().map(|row| &*row.cells[0]).collect();
    let is_name = |(at, row): (usize, &&SplitRow)| {
        row.line.starts_with('"')
            || row.cells[0].parse::<f64>().map_or(true, |n| n == at as f64 + 1.0)
    };
    longer.len() >= 2
        && 10 * longer.len() >= 9 * body.len()
        && names.len() == longer.len()
        && longer.iter().any(|row| !row.cells[width - 1].is_empty())
        && longer.iter().enumerate().all(is_name)
}
