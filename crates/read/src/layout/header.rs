//! Where the table starts, and whether its first row names the columns.

use foldhash::HashSet;

use super::profile::Profile;
use super::row::{SplitRow, usual_width};
use super::tiers;
use crate::ReadOptions;
use crate::spelling::number;

/// How far down a table may start.
const TITLE_ROWS: usize = 50;

/// Positions among the non-empty rows of the head.
#[derive(Debug)]
pub struct Start {
    /// The table's first row; those before it are titles.
    pub top: usize,
    /// The first row of data, which is `top` if there is no header.
    pub data: usize,
    /// The header has no cell for the first column, as R writes it.
    pub has_row_names: bool,
}

struct FirstRows<'a> {
    rows: &'a [SplitRow<'a>],
    profile: Profile<'a>,
    width: usize,
    expected: HashSet<&'a str>,
}

/// `rows` must not be empty, nor hold an empty row.
pub fn find(rows: &[SplitRow], options: &ReadOptions, has_commas: bool) -> Start {
    let skipped = rows.iter().position(|row| !row.is_comment()).unwrap_or(0);
    let width = usual_width(&rows[skipped..]);
    let expected = options.expected_names().filter(|name| number::parse(name).is_none()).collect();
    let mut profile = Profile::new(&rows[skipped..], width);
    profile.forget_echoes(&rows[skipped..rows.len().min(skipped + TITLE_ROWS)]);
    let first = FirstRows { rows, profile, width, expected };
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
    if !options.header.unwrap_or_else(guess) {
        return Start { top, data: top, has_row_names: false };
    }
    let has_row_names = has_row_names(&rows[top], &rows[top + 1..], has_commas);
    let header = if has_row_names {
        top..top + 1
    } else {
        tiers::around(top, rows, &first.profile, options)
    };
    Start { top: header.start, data: header.end, has_row_names }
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
            let is_prose = self.rows[at].cells[0].starts_with("# ");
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
        (0..self.rows.len()).find(|&at| starts(at) && !self.rows[at].is_comment()).unwrap_or(0)
    }

    /// A row of mostly numbers is still a header if its words are out of place.
    fn could_be_header(&self, at: usize) -> bool {
        let votes = self.profile.votes(&self.rows[at]);
        votes.for_data() == 0 || (votes.misplaced + votes.unique > 0 && votes.familiar == 0)
    }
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

fn has_row_names(header: &SplitRow, body: &[SplitRow], has_commas: bool) -> bool {
    let width = header.cells.len() + 1;
    let longer: Vec<&SplitRow> = body.iter().filter(|row| row.cells.len() == width).collect();
    let names: HashSet<&str> = longer.iter().map(|row| &*row.cells[0]).collect();
    let is_name = |(at, row): (usize, &&SplitRow)| {
        // Among commas, a number may have been split at its decimal mark.
        let is_key = |n: f64| n == at as f64 + 1.0 || (!has_commas && n.fract() == 0.0);
        row.is_quoted || row.cells[0].parse().map_or(true, is_key)
    };
    longer.len() >= 2
        && 10 * longer.len() >= 9 * body.len()
        && names.len() == longer.len()
        && longer.iter().any(|row| !row.cells[width - 1].is_empty())
        && longer.iter().enumerate().all(is_name)
}
